//! What lies between the last token of one line and the first of the next: blank lines and comments.

mod document_ends;

use unicode_width::UnicodeWidthStr;

use super::options::{BlankLines, CommentGap};
use super::printer::{Column, Printer};
use crate::text::{self, Span};
use crate::yaml::is_document_marker;

/// What comes after a line break.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BreakBefore {
    /// An entry that follows another.
    NextEntry,
    /// A value, or its first entry.
    Value,
    /// The same, and the first comment in between moves up to end the previous line.
    ValuePullingComment,
    /// The same for a lone comment. Several all get lines of their own.
    ValuePullingLoneComment,
    /// A document's content.
    Root,
    /// A directive, `---` or `...`.
    Marker,
    /// The end of the file.
    End,
}

impl BreakBefore {
    /// Whether the gap leads into a value, as opposed to following one that is complete.
    pub fn opens_value(self) -> bool {
        !matches!(self, BreakBefore::NextEntry | BreakBefore::Marker | BreakBefore::End)
    }
}

/// The line that has just been written, at some point in a gap.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LineAbove {
    Token,
    TokenAndComment,
    Comment { column: usize },
}

/// A run of white space in a gap, and the comment after it if one comes before the gap's end.
pub(super) struct GapPart {
    pub line_breaks: usize,
    /// Where the white space ends.
    pub end: usize,
    pub comment: Option<Span>,
}

impl Printer<'_> {
    /// Writes the gap up to the token at `to`, which starts a line in column `next`, inside `depth`
    /// collections.
    #[inline]
    pub fn break_line(&mut self, to: usize, next: Column, depth: usize, before: BreakBefore) {
        let from = self.output.position();
        // Nearly every gap is one line break and the next line's indentation.
        let is_bare = to == from + 1 + next.old && from > 0 && self.text.as_bytes()[from] == b'\n';
        if !is_bare || !matches!(before, BreakBefore::NextEntry | BreakBefore::Value) {
            self.break_with_comments(to, next, depth, before);
        } else if next.old == next.new
            && (before == BreakBefore::NextEntry || self.has_no_tab_before(to, next.old))
        {
            self.output.keep(to);
        } else {
            self.output.new_whitespace(to, 1, next.new);
        }
        self.open_blocks.truncate(depth);
        self.value_column = None;
    }

    #[inline]
    fn has_no_tab_before(&self, offset: usize, width: usize) -> bool {
        width == 0 || !self.text.as_bytes()[offset - width..offset].contains(&b'\t')
    }

    /// Writes any gap: the comment that ends the last token's line, the comments on lines of their
    /// own, and the blank lines among them.
    ///
    /// ```yaml
    /// spec:
    ///     replicas: 1  # for now,
    ///                  # until May
    ///
    ///
    ///     # The port.
    ///     port: 80
    /// ```
    /// This becomes:
    /// ```yaml
    /// spec:
    ///   replicas: 1  # for now,
    ///                # until May
    ///
    ///   # The port.
    ///   port: 80
    /// ```
    fn break_with_comments(&mut self, to: usize, next: Column, depth: usize, before: BreakBefore) {
        let start = self.output.position();
        let mut scalar_above = self.last_block_scalar.filter(|scalar| scalar.end == start);
        if before == BreakBefore::End
            && start == to
            && scalar_above.is_some()
            && self.final_newline_could_change_value()
        {
            return;
        }

        let mut part = self.gap_part(to);
        // The column of the comment that ends the token's line, while those below continue it.
        let mut continued = None;
        let mut above = LineAbove::Token;
        if let Some(comment) = part.comment.clone()
            && self.comment_ends_line(&part, to, before)
        {
            self.space_before_comment(&part);
            self.output.keep(comment.end);
            above = LineAbove::TokenAndComment;
            part = self.gap_part(to);
            if part.comment.is_some() && part.line_breaks == 1 {
                continued = Some(self.column_of_last_comment(comment));
            }
        }

        let mut deepest = self.open_blocks.len();
        while let Some(comment) = part.comment.clone() {
            let old = text::column(self.text, comment.start);
            continued = continued.filter(|first| first.old == old && part.line_breaks == 1);
            let is_exempt = self.exempt_end == Some(start) || self.exemptions.covers(comment.start);
            let mut column = if is_exempt {
                self.column_keeping_distance(old, next, before)
            } else if self.rules.aligns_comments_with_blocks {
                self.column_of_block(old, next, depth, &mut deepest, before)
            } else if let Some(first) = continued
                && old != next.old
            {
                first.new
            } else {
                self.column_keeping_distance(old, next, before)
            };
            // Any deeper, the first comment below a block scalar would be a part of its text.
            if let Some(scalar) = scalar_above.take() {
                column = column.min(scalar.content_column.saturating_sub(1));
            }
            let line_breaks = if self.is_prettier_document_end(before) {
                self.breaks_above_last_comments(&part, above, column, to, before)
            } else {
                self.line_breaks(&part, self.allows_blank(above, start, before))
            };
            self.output.whitespace(comment.start, line_breaks, column);
            self.output.keep(comment.end);
            above = LineAbove::Comment { column };
            part = self.gap_part(to);
        }

        let allows_blank = if self.is_prettier_document_end(before) {
            self.ends_with_blank_line(above, to, before)
        } else {
            before != BreakBefore::End && self.allows_blank(above, start, before)
        };
        self.output.whitespace(to, self.line_breaks(&part, allows_blank), next.new);
    }

    /// Reads the source from the cursor to the next comment, or to `to`.
    pub fn gap_part(&self, to: usize) -> GapPart {
        let mut end = self.output.position();
        let mut line_breaks = 0;
        let bytes = &self.text.as_bytes()[..to];
        while let Some(&byte) = bytes.get(end) {
            if byte == b'#' {
                let line = &self.text[end..text::line_end(self.text, end)];
                let comment = end..end + line.trim_end_matches([' ', '\t']).len();
                return GapPart { line_breaks, end, comment: Some(comment) };
            }
            line_breaks += usize::from(byte == b'\n');
            end += 1;
        }
        GapPart { line_breaks, end, comment: None }
    }

    /// Whether the gap's first comment goes at the end of the last token's line.
    fn comment_ends_line(&self, part: &GapPart, to: usize, before: BreakBefore) -> bool {
        if self.output.position() == 0 {
            return false;
        }
        let ends_line_now = part.line_breaks == 0;
        let should_end_line = match before {
            BreakBefore::ValuePullingComment => true,
            BreakBefore::ValuePullingLoneComment => self.tree.comments_in(part.end..to).len() == 1,
            _ => return ends_line_now,
        };
        // On another line, a tool would apply its comment to another node.
        if has_tool_comment(&self.text[part.end..to]) { ends_line_now } else { should_end_line }
    }

    /// Writes the spaces before a comment that ends a line.
    pub fn space_before_comment(&mut self, part: &GapPart) {
        let position = self.output.position();
        if part.line_breaks > 0 {
            self.output.whitespace(part.end, 0, 1);
        } else if let CommentGap::Count(mut spaces) = self.options.comment_gap
            && self.exempt_end != Some(position)
        {
            if self.rules.pads_empty_items && self.is_empty_item(position) {
                spaces += 1;
            }
            self.output.whitespace(part.end, 0, spaces);
        } else {
            self.output.keep(part.end);
        }
    }

    fn is_empty_item(&self, end: usize) -> bool {
        self.text.as_bytes()[end - 1] == b'-'
            && self.tree.empty_node_at(end).is_some_and(|node| node.indicator() == Some(end - 1))
    }

    /// The column on screen of the comment that has just been written.
    fn column_of_last_comment(&self, comment: Span) -> Column {
        let line_start = text::line_start(self.text, comment.start);
        Column {
            old: self.text[line_start..comment.start].width(),
            new: self.output.column() - self.text[comment].width(),
        }
    }

    /// Whether a blank line may follow `above`, in a gap that starts at `token_end`.
    fn allows_blank(&self, above: LineAbove, token_end: usize, before: BreakBefore) -> bool {
        let follows_comment = match above {
            LineAbove::Token => false,
            LineAbove::TokenAndComment => {
                self.rules.keeps_blank_line_below_comment && before != BreakBefore::Value
            }
            LineAbove::Comment { .. } => true,
        };
        if follows_comment || !self.rules.drops_blank_lines_before_values {
            return true;
        }
        match before {
            BreakBefore::NextEntry => true,
            BreakBefore::Marker | BreakBefore::End => {
                let line_start = text::line_start(self.text, token_end);
                !is_document_marker(&self.text.as_bytes()[line_start..token_end])
            }
            _ => false,
        }
    }

    /// How many line breaks to write for those of `part`.
    pub fn line_breaks(&self, part: &GapPart, allows_blank: bool) -> usize {
        let position = self.output.position();
        if position == 0 {
            return 0;
        }
        let as_written = part.line_breaks.max(1);
        if part.end < self.text.len() && self.exemptions.covers(position) {
            return as_written;
        }
        if !allows_blank {
            return 1;
        }
        match self.options.max_blank_lines {
            BlankLines::Keep => as_written,
            BlankLines::Count(blank_lines) => as_written.min(blank_lines + 1),
        }
    }
}

/// Whether text holds a comment that means something by its line, to kpt, Flux, ytt or us.
pub(super) fn has_tool_comment(text: &str) -> bool {
    ["kpt-set:", "\"$", "#@", "yamlkeep:", "prettier-ignore"].iter().any(|sign| text.contains(sign))
}
