//! Scalars: their quotes, and the indentation of their later lines. Their text never changes.

use std::borrow::Cow;

use unicode_width::UnicodeWidthStr;

use super::gaps::has_marker;
use super::options::{LineWidth, Placement, Quotes};
use super::printer::{Level, Place, Printer, Slot};
use crate::syntax::{BlockHeader, Kind, Node};
use crate::text;

/// How the later lines of a scalar or flow collection move.
#[derive(Clone, Copy)]
pub(super) struct Shift {
    parent: Level,
    /// The old and the new step, if every line is a whole number of steps from the parent.
    steps: Option<(usize, usize)>,
}

impl Shift {
    pub fn column(self, old: usize) -> usize {
        match (old.checked_sub(self.parent.old), self.steps) {
            (Some(offset), Some((old_step, new_step))) => {
                self.parent.new + offset / old_step * new_step
            }
            _ => (old + self.parent.new).saturating_sub(self.parent.old),
        }
    }

    /// Kubernetes accepts content that is no deeper than its parent, except in column 0.
    pub fn content_column(self, old: usize) -> usize {
        self.column(old).max(usize::from(old > 0))
    }
}

impl<'t> Printer<'t> {
    pub fn shift_of(&self, node: Node<'t>, slot: Slot) -> Shift {
        let is_whole = |step: &usize| {
            let lines = node.source().lines().skip(1).filter(|line| !text::is_blank(line));
            lines.map(text::indentation).all(|old| {
                old.checked_sub(slot.parent.old).is_some_and(|offset| offset % step == 0)
            })
        };
        let step = self.old_indent.filter(|_| node.is_multiline() && slot.place == Place::Value);
        Shift { parent: slot.parent, steps: step.filter(is_whole).map(|old| (old, self.indent)) }
    }

    /// Whether Prettier starts `node` on the line below its key, or below its `---`.
    pub fn wants_own_line(&self, node: Node<'t>, slot: Slot) -> bool {
        if self.options.placement != Placement::Prettier {
            return false;
        }
        if slot.place == Place::Root {
            return (node.kind() != Kind::Empty || node.has_properties())
                && self.exemptions.is_empty();
        }
        let is_inline = matches!(node.kind(), Kind::Plain | Kind::Alias) || node.kind().is_quoted();
        if slot.place != Place::Value || !is_inline {
            return false;
        }
        let first_line = || {
            let properties: usize = node.property_spans().map(|span| span.len() + 1).sum();
            let source = self.requoted(node);
            properties + source.lines().next().unwrap_or_default().trim_end().width()
        };
        node.is_multiline() && !self.fits(self.output.column() + 1 + first_line())
            || self.has_comment_below(node, slot)
    }

    /// Whether the next comment is on a line of its own and deeper than the node's key.
    pub fn has_comment_below(&self, node: Node<'t>, slot: Slot) -> bool {
        let mut below = text::lines_from(self.text, node.end());
        // A setter or image marker stays on its key's line, where every tool finds it.
        let is_marked = below.next().is_some_and(|(_, rest)| has_marker(rest));
        let next = below.find(|(_, line)| !text::is_blank(line));
        !is_marked
            && next.is_some_and(|(_, line)| {
                text::is_blank_or_comment(line) && line.find('#') > Some(slot.parent.old)
            })
    }

    pub fn fits(&self, width: usize) -> bool {
        match self.options.line_width {
            LineWidth::Unlimited => true,
            LineWidth::Count(most) => width <= most,
        }
    }

    /// Writes a plain or quoted scalar, or an alias.
    pub fn flow_scalar(&mut self, node: Node<'t>, slot: Slot, shift: Shift, placement: Placement) {
        if !node.is_multiline() {
            return match self.requoted(node) {
                Cow::Borrowed(_) => self.output.keep(node.end()),
                Cow::Owned(requoted) => self.output.replace(node.end(), &requoted),
            };
        }
        let column = self.child_column(slot);
        let written = match placement {
            Placement::Keep => {
                reindent(&self.requoted(node), false, |old| shift.content_column(old))
            }
            _ if slot.place == Place::Root => self.requoted(node).into_owned(),
            Placement::Kustomize if let Some(line) = joined(node.kind(), &self.requoted(node)) => {
                line
            }
            _ => reindent(&self.requoted(node), true, |_| column),
        };
        self.output.replace(node.end(), &written);
    }

    /// The scalar's source, in the quotes that the options ask for unless those need escapes.
    pub fn requoted(&self, node: Node<'t>) -> Cow<'t, str> {
        let source = node.source();
        if self.options.quotes == Quotes::Keep || !node.kind().is_quoted() {
            return Cow::Borrowed(source);
        }
        let inner = &source[1..source.len() - 1];
        let bare = match node.kind() {
            Kind::SingleQuoted => inner.replace("''", "'"),
            _ => inner.replace("\\\"", "\""),
        };
        let wants_single =
            bare.contains('"') || !bare.contains('\'') && self.options.quotes == Quotes::Single;
        match (wants_single, node.kind() == Kind::SingleQuoted) {
            _ if bare.contains('\\') => Cow::Borrowed(source),
            (true, false) => Cow::Owned(format!("'{}'", bare.replace('\'', "''"))),
            (false, true) => Cow::Owned(format!("\"{bare}\"")),
            _ => Cow::Borrowed(source),
        }
    }

    pub fn block_scalar(&mut self, node: Node<'t>, slot: Slot) {
        let header = BlockHeader::read(node.source());
        let old = node.content_indent();
        let new = match header.indent {
            Some(digit) => slot.parent.new + digit,
            None if slot.place == Place::Root && self.options.placement == Placement::Keep => old,
            None if slot.place == Place::Root => self.indent,
            None => self.child_column(slot),
        };
        self.block_header(node, header);
        let body = &self.text[self.output.position()..node.end()];
        if old == new
            && memchr::memmem::find(body.as_bytes(), b" \n").is_none()
            && !body.ends_with(' ')
        {
            self.output.keep(node.end());
        } else if node.is_multiline() {
            self.block_body(node, Level { old, new });
        }
        // With no content to set the indentation, any line deeper than the parent would.
        let is_open = header.indent.is_none() && text::is_blank(body);
        self.block_scalar = Some((node.end(), if is_open { slot.parent.new + 1 } else { new }));
    }

    fn block_header(&mut self, node: Node<'t>, header: BlockHeader) {
        let end = node.start() + header.length;
        match &self.text.as_bytes()[node.start()..end] {
            &[style, sign, digit]
                if digit.is_ascii_digit() && self.options.placement != Placement::Keep =>
            {
                self.output.replace(end, &String::from_iter([style, digit, sign].map(char::from)));
            }
            _ => self.output.keep(end),
        }
        if node.is_multiline() {
            let line_end = text::line_end(self.text, end);
            let step = self.step(line_end);
            if let Some(comment) = step.comment.clone() {
                self.space_before_comment(&step);
                self.output.keep(comment.end);
            }
            self.output.drop(line_end);
        }
    }

    fn block_body(&mut self, node: Node<'t>, content: Level) {
        while self.output.position() < node.end() {
            let start = self.output.position() + 1;
            let end = text::line_end(self.text, start);
            if end - start > content.old {
                self.output.white(start + content.old, 1, content.new);
                self.output.keep(end);
            } else {
                // A last line with no newline exists only through its spaces.
                self.output.white(end, 1, usize::from(end == self.text.len()));
            }
        }
    }
}

/// Gives the later lines of a flow scalar new columns. White space around a line break is not part
/// of the value, unless a backslash escapes it.
pub(super) fn reindent(source: &str, trims: bool, column: impl Fn(usize) -> usize) -> String {
    let mut out = String::with_capacity(source.len());
    let mut lines = source.split('\n').enumerate().peekable();
    while let Some((index, mut line)) = lines.next() {
        if index > 0 {
            out.push('\n');
            let old = text::indentation(line);
            line = if trims { line.trim_start_matches([' ', '\t']) } else { &line[old..] };
            if !line.is_empty() {
                text::push_spaces(&mut out, column(old));
            }
        }
        let trimmed = line.trim_end_matches([' ', '\t']);
        let may_trim = trims && lines.peek().is_some() && !trimmed.ends_with('\\');
        out.push_str(if may_trim { trimmed } else { line });
    }
    out
}

/// A flow scalar on one line, if it has no empty line in it.
pub(super) fn joined(kind: Kind, source: &str) -> Option<String> {
    let mut out = String::with_capacity(source.len());
    let mut lines = source.split('\n').peekable();
    while let Some(line) = lines.next() {
        let line = if out.is_empty() { line } else { line.trim_start_matches([' ', '\t']) };
        let trimmed = line.trim_end_matches([' ', '\t']);
        if lines.peek().is_none() {
            out.push_str(line);
        } else if trimmed.is_empty() {
            return None;
        } else if kind == Kind::DoubleQuoted
            && (trimmed.len() - trimmed.trim_end_matches('\\').len()) % 2 == 1
        {
            // The backslash escapes either the line break or a space before it.
            out.push_str(line.strip_suffix('\\')?);
        } else {
            out.push_str(trimmed);
            out.push(' ');
        }
    }
    Some(out)
}
