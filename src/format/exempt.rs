//! Entries that an ignore comment exempts from formatting.

use super::block_scalars::LastBlockScalar;
use super::printer::{Column, Printer};
use crate::text;
use crate::yaml::{Entry, Node};

impl<'t> Printer<'t> {
    /// Copies an entry. It still moves with its collection, or the text would not parse.
    ///
    /// ```yaml
    /// spec:
    ///     # yamlkeep: ignore
    ///     grid:   [1,   0,
    ///              0,   1]
    ///     name:   web
    /// ```
    /// This becomes:
    /// ```yaml
    /// spec:
    ///   # yamlkeep: ignore
    ///   grid:   [1,   0,
    ///            0,   1]
    ///   name: web
    /// ```
    pub fn exempt_entry(&mut self, entry: Entry<'t>, column: Column) {
        if column.old != column.new {
            self.move_later_lines(entry, column);
        }
        self.finish_exempt(entry.end(), entry.last_leaf(), column);
    }

    fn move_later_lines(&mut self, entry: Entry<'t>, column: Column) {
        let nodes = entry.head().descendants().chain(entry.value.descendants());
        let flow_nodes: Vec<Node<'t>> =
            nodes.filter(|node| node.is_multiline() && !node.kind().is_block_scalar()).collect();
        let lines = text::lines_from(&self.text[..entry.end()], self.output.position());
        for (line_start, line) in lines.skip(1).filter(|(_, line)| !line.is_empty()) {
            let old = text::indentation(line);
            let mut new = column.carry(old);
            // Inside a flow node, only a closing bracket or a comment may stand in column 0.
            let forbids_column_0 = |node: &Node<'t>| {
                node.span().contains(&line_start)
                    && (node.kind().is_scalar() || !line[old..].starts_with([']', '}', '#']))
            };
            // A last line with no newline may exist only through its spaces.
            let is_last = line_start + old == self.text.len();
            if new == 0 && (is_last || old > 0 && flow_nodes.iter().any(forbids_column_0)) {
                new = 1;
            }
            self.output.keep(line_start);
            self.output.whitespace(line_start + old, 0, new);
        }
    }

    /// Keeps the rest of an exempt node, and notes what the comments below it need to know.
    pub fn finish_exempt(&mut self, end: usize, last_leaf: Node<'t>, parent: Column) {
        self.output.keep(end);
        self.exempt_end = Some(end);
        if last_leaf.kind().is_block_scalar() {
            let content_column = if last_leaf.block_lines().all(text::is_blank) {
                parent.new + 1
            } else {
                parent.carry(last_leaf.content_indent())
            };
            self.last_block_scalar = Some(LastBlockScalar { end: last_leaf.end(), content_column });
        }
    }
}
