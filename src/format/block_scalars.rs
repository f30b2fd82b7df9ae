//! Block scalars, which start with `|` or `>`. Their value never changes.

use super::printer::{BlockContext, Column, Printer, Role};
use crate::text;
use crate::yaml::{BlockHeader, Node};

/// What the gap below a block scalar needs to know of it.
#[derive(Clone, Copy)]
pub(super) struct LastBlockScalar {
    /// Where it ends in the source.
    pub end: usize,
    /// In the output, the column from which a line below it would be its content.
    pub content_column: usize,
}

impl<'t> Printer<'t> {
    /// Moves a block scalar's text as one piece. A digit in the header fixes its distance from the
    /// parent.
    ///
    /// ```yaml
    /// spec:
    ///     script: |
    ///           if true; then
    ///               make
    ///     art: |4
    ///           /\
    /// ```
    /// This becomes:
    /// ```yaml
    /// spec:
    ///   script: |
    ///     if true; then
    ///         make
    ///   art: |4
    ///         /\
    /// ```
    pub fn block_scalar(&mut self, node: Node<'t>, context: BlockContext) {
        let header = BlockHeader::read(node.source());
        let old = node.content_indent();
        let new = match (header.indent, context.role) {
            (Some(digit), _) => context.parent.new + digit,
            (None, Role::Root) if self.rules.indents_root_block_scalar => self.indent,
            (None, Role::Root) => old,
            (None, _) => self.child_column(context),
        };
        self.block_header(node, header);

        let body = &self.text[self.output.position()..node.end()];
        if old == new && !has_trailing_space(body) {
            self.output.keep(node.end());
        } else if node.is_multiline() {
            self.block_body(node, Column { old, new });
        }

        // With no content to set the indentation, any line deeper than the parent would.
        let is_unset = header.indent.is_none() && text::is_blank(body);
        let content_column = if is_unset { context.parent.new + 1 } else { new };
        self.last_block_scalar = Some(LastBlockScalar { end: node.end(), content_column });
    }

    fn block_header(&mut self, node: Node<'t>, header: BlockHeader) {
        let end = node.start() + header.length;
        if self.rules.puts_header_digit_first
            && let &[style, sign, digit] = &self.text.as_bytes()[node.start()..end]
            && digit.is_ascii_digit()
        {
            self.output.replace(end, &String::from_iter([style, digit, sign].map(char::from)));
        } else {
            self.output.keep(end);
        }
        if node.is_multiline() {
            let line_end = text::line_end(self.text, end);
            let part = self.gap_part(line_end);
            if let Some(comment) = &part.comment {
                self.space_before_comment(&part);
                self.output.keep(comment.end);
            }
            self.output.drop(line_end);
        }
    }

    fn block_body(&mut self, node: Node<'t>, content: Column) {
        while self.output.position() < node.end() {
            let start = self.output.position() + 1;
            let end = text::line_end(self.text, start);
            if end - start > content.old {
                self.output.whitespace(start + content.old, 1, content.new);
                self.output.keep(end);
            } else {
                // A last line with no newline exists only through its spaces.
                let spaces = if end == self.text.len() { 1 } else { 0 };
                self.output.whitespace(end, 1, spaces);
            }
        }
    }

    /// For a file that ends inside a block scalar. Parsers disagree on whether that scalar ends in
    /// a newline, so adding one could change it.
    pub fn final_newline_could_change_value(&self) -> bool {
        let Some(scalar) = self.tree.nodes().rfind(|node| node.kind().is_block_scalar()) else {
            return false;
        };
        let is_stripped = scalar.source()[1..].starts_with('-');
        scalar.is_multiline() && !(is_stripped && self.rules.adds_newline_after_stripped_scalar)
    }
}

fn has_trailing_space(lines: &str) -> bool {
    memchr::memmem::find(lines.as_bytes(), b" \n").is_some() || lines.ends_with(' ')
}
