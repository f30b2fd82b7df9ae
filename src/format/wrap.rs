//! Flow collections wrapped to the line width, as Prettier does it.

use unicode_width::UnicodeWidthStr;

use super::flow_scalars::align_lines;
use super::options::{BlankLines, CommentGap};
use super::printer::Printer;
use crate::text::{self, Span};
use crate::yaml::{Entry, Kind, Node};

/// The width of the comma that follows each entry of a wrapped collection.
const COMMA: usize = 1;

impl<'t> Printer<'t> {
    /// Writes a node on one line if it fits, and else with one entry on each line.
    ///
    /// ```yaml
    /// - {name: web, ports: [80, 443], args: [--verbose]}
    /// ```
    /// With `--flow wrap --line-width 21`, this becomes:
    /// ```yaml
    /// - {
    ///     name: web,
    ///     ports: [80, 443],
    ///     args:
    ///       [--verbose],
    ///   }
    /// ```
    ///
    /// The node starts in `column`, has its later lines at `indent` or deeper, and has `suffix`
    /// characters after it on its last line.
    pub fn push_wrapped(
        &self,
        out: &mut String,
        node: Node<'t>,
        column: usize,
        indent: usize,
        suffix: usize,
    ) {
        let is_leaf = node.descendants().len() == 1;
        if let Some(line) = self.one_line(node)
            && (is_leaf || self.fits(column + line.width() + suffix))
        {
            out.push_str(&line);
            return;
        }
        self.push_properties(out, node);
        match node.kind() {
            Kind::FlowPair => {
                for entry in node.entries() {
                    self.push_wrapped_entry(out, entry, node.kind(), indent);
                }
            }
            Kind::FlowMap | Kind::FlowSeq => self.push_entry_per_line(out, node, indent),
            _ => out.push_str(&align_lines(&self.requoted(node), indent.max(1))),
        }
    }

    /// Whether a comment or a scalar of several lines keeps a collection from being one line.
    pub fn must_break(&self, node: Node<'t>) -> bool {
        node.is_multiline()
            && (self.remaining_comments(node.span()).next().is_some()
                || node.descendants().any(|inner| inner.kind().is_scalar() && inner.is_multiline()))
    }

    fn push_entry_per_line(&self, out: &mut String, node: Node<'t>, indent: usize) {
        let inner = indent + self.indent;
        out.push_str(&node.source()[..1]);
        let mut previous_end = node.start() + 1;
        let mut follows_entry = false;
        for entry in node.entries() {
            let end = self.push_comments(out, previous_end..entry.start(), inner, follows_entry);
            let follows_comment = end > previous_end;
            if (follows_entry || follows_comment) && self.keeps_blank_line(end..entry.start()) {
                out.push('\n');
            }
            push_break(out, inner);
            self.push_wrapped_entry(out, entry, node.kind(), inner);
            out.push(',');
            previous_end = entry.end();
            follows_entry = true;
        }
        let end = self.push_comments(out, previous_end..node.end(), inner, false);
        if end > previous_end && self.keeps_blank_line(end..node.end()) {
            out.push('\n');
        }
        push_break(out, indent);
        out.push_str(&self.text[node.end() - 1..node.end()]);
    }

    fn push_wrapped_entry(&self, out: &mut String, entry: Entry<'t>, parent: Kind, indent: usize) {
        if entry.key.is_none() {
            self.push_wrapped(out, entry.value, indent, indent, COMMA);
            return;
        }
        let key_start = out.len();
        if !self.push_key(out, entry, parent) {
            return;
        }
        let beside_key = indent + out[key_start..].width() + 1;
        let deeper = indent + self.indent;
        let fits = |line: String| self.fits(beside_key + line.width() + COMMA);
        let stays_beside_key = !entry.value.kind().is_collection()
            || self.must_break(entry.value)
            || self.one_line(entry.value).is_some_and(fits);
        if stays_beside_key {
            out.push(' ');
            self.push_wrapped(out, entry.value, beside_key, deeper, COMMA);
        } else {
            push_break(out, deeper);
            self.push_wrapped(out, entry.value, deeper, deeper, COMMA);
        }
    }

    /// Writes the comments of a gap between entries. Returns where the last one ends.
    fn push_comments(
        &self,
        out: &mut String,
        gap: Span,
        indent: usize,
        mut allows_blank: bool,
    ) -> usize {
        let mut end = gap.start;
        for comment in self.remaining_comments(gap) {
            let before = &self.text[end..comment.start];
            if before.contains('\n') {
                if allows_blank && self.keeps_blank_line(end..comment.start) {
                    out.push('\n');
                }
                push_break(out, indent);
            } else if let CommentGap::Count(spaces) = self.options.comment_gap {
                text::push_spaces(out, spaces);
            } else {
                out.push_str(&before[before.trim_end().len()..]);
            }
            end = comment.end;
            out.push_str(&self.text[comment]);
            allows_blank = true;
        }
        end
    }

    fn keeps_blank_line(&self, gap: Span) -> bool {
        self.options.max_blank_lines != BlankLines::Count(0)
            && text::has_blank_line(&self.text[gap])
    }
}

pub(super) fn push_break(out: &mut String, indent: usize) {
    out.push('\n');
    text::push_spaces(out, indent);
}
