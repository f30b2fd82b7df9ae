//! What lies between the last token of one line and the first of the next: blank lines and comments.
//!
//! A comment on a line of its own has no place in the tree, so its column is worked out from the
//! columns around it:
//!
//! ```yaml
//! spec:
//!     a: 1  # a remark
//!           # that goes on: stays below the comment that it continues
//!       # between levels: keeps its distance from the level on its left
//!     # level with an ended block: moves with that block
//! # level with the next entry: moves with that entry
//! b: 2
//! ```
//!
//! Every rule maps a column to itself once nothing moves, which is why a second run is quiet.

use unicode_width::UnicodeWidthStr;

use super::options::{BlankLines, CommentGap, Placement};
use super::printer::{Level, Printer};
use crate::syntax::is_document_marker;
use crate::text::{self, Span};

/// What a line break leads to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Break {
    /// An entry that follows another.
    Entry,
    /// A value, or its first entry.
    First,
    /// The same, with a comment in between moved up to end the previous line.
    LiftingComment,
    /// The same, unless there are several comments.
    LiftingOnlyComment,
    /// A document's content.
    Root,
    /// A directive, `---` or `...`.
    Marker,
    End,
}

/// White space, and the comment after it if one comes before the gap's end.
pub(super) struct Step {
    pub breaks: usize,
    pub end: usize,
    pub comment: Option<Span>,
}

impl Printer<'_> {
    /// Writes the gap up to a token that starts a line at `next`, inside `depth` collections.
    #[inline]
    pub fn break_line(&mut self, to: usize, next: Level, depth: usize, kind: Break) {
        let from = self.output.position();
        let is_bare = to == from + 1 + next.old && from > 0 && self.text.as_bytes()[from] == b'\n';
        if !is_bare || !matches!(kind, Break::Entry | Break::First) {
            self.break_with_comments(to, next, depth, kind);
        } else if next.old == next.new && (kind == Break::Entry || self.is_indented(to, next.old)) {
            self.output.keep(to);
        } else {
            self.output.new_white(to, 1, next.new);
        }
        self.levels.truncate(depth);
        self.value_column = None;
    }

    /// Whether the `width` bytes before `offset` are spaces, and not tabs.
    #[inline]
    fn is_indented(&self, offset: usize, width: usize) -> bool {
        width == 0 || !self.text.as_bytes()[offset - width..offset].contains(&b'\t')
    }

    fn break_with_comments(&mut self, to: usize, next: Level, depth: usize, kind: Break) {
        let start = self.output.position();
        let mut content_column = self.block_scalar.filter(|(end, _)| *end == start).map(|it| it.1);
        if kind == Break::End && start == to && content_column.is_some() && self.ends_in_content() {
            return;
        }
        let mut step = self.step(to);
        // The columns of the comment that ended the line above, in the source and the output.
        let mut continued = None;
        if let Some(comment) = step.comment.clone().filter(|_| self.ends_line(&step, to, kind)) {
            self.space_before_comment(&step);
            let (start, column) = (comment.start, self.output.position());
            self.output.keep(comment.end);
            step = self.step(to);
            if step.comment.is_some() && step.breaks == 1 && start == column {
                let width = self.text[comment].width();
                continued = Some(Level {
                    old: self.width_before(start),
                    new: self.output.column() - width,
                });
            }
        }
        let (mut deepest, mut last_column) = (self.levels.len(), None);
        while let Some(comment) = step.comment.clone() {
            let old = text::column(self.text, comment.start);
            continued = continued.filter(|above| above.old == old && step.breaks == 1);
            let mut column = match (self.options.placement, continued) {
                _ if self.exempt_end == Some(start) || self.exemptions.covers(comment.start) => {
                    self.column_by_offset(old, next, kind)
                }
                (Placement::Keep, Some(above)) if old != next.old => above.new,
                (Placement::Keep, _) => self.column_by_offset(old, next, kind),
                _ => self.column_by_level(old, next, depth, &mut deepest, kind),
            };
            if let Some(content) = content_column.take() {
                column = column.min(content.saturating_sub(1));
            }
            let allows_blank = last_column.is_some() || self.allows_blank_after_token(start, kind);
            self.output.white(comment.start, self.breaks(&step, allows_blank), column);
            self.output.keep(comment.end);
            (step, last_column) = (self.step(to), Some(column));
        }
        let allows_blank = match (kind, last_column) {
            (Break::End, _) => false,
            (Break::Marker, _) if self.options.placement == Placement::Prettier => {
                last_column == Some(0) && !self.levels.is_empty()
            }
            (_, Some(_)) => true,
            (_, None) => self.allows_blank_after_token(start, kind),
        };
        self.output.white(to, self.breaks(&step, allows_blank), next.new);
    }

    /// Parsers disagree on whether such a scalar ends in a newline, so adding one could change it.
    fn ends_in_content(&self) -> bool {
        let last = self.tree.nodes().rfind(|node| node.kind().is_block_scalar());
        last.is_some_and(|scalar| {
            let is_stripped =
                scalar.source().lines().next().is_some_and(|header| header[1..].starts_with('-'));
            scalar.is_multiline() && !(is_stripped && self.options.placement != Placement::Keep)
        })
    }

    /// Reads the source from the cursor to the next comment, or to `to`.
    pub fn step(&self, to: usize) -> Step {
        let (mut end, mut breaks) = (self.output.position(), 0);
        let bytes = &self.text.as_bytes()[..to];
        while let Some(&byte) = bytes.get(end) {
            if byte == b'#' {
                let line = &self.text[end..text::line_end(self.text, end)];
                let comment = end..end + line.trim_end_matches([' ', '\t']).len();
                return Step { breaks, end, comment: Some(comment) };
            }
            breaks += usize::from(byte == b'\n');
            end += 1;
        }
        Step { breaks, end, comment: None }
    }

    /// Whether the gap's first comment goes at the end of the last token's line.
    fn ends_line(&self, step: &Step, to: usize, kind: Break) -> bool {
        // Lifting a marker would bind it to a node that it was not on.
        let is_inert = || !has_marker(&self.text[step.end..to]);
        match kind {
            _ if self.output.position() == 0 => false,
            _ if step.breaks == 0 => true,
            Break::LiftingComment => is_inert(),
            Break::LiftingOnlyComment => {
                self.tree.comments_in(step.end..to).len() == 1 && is_inert()
            }
            _ => false,
        }
    }

    pub fn space_before_comment(&mut self, step: &Step) {
        let position = self.output.position();
        match self.options.comment_gap {
            _ if step.breaks > 0 => self.output.white(step.end, 0, 1),
            CommentGap::Count(spaces) if self.exempt_end != Some(position) => {
                // Prettier prints an empty item as a dash and a space.
                let after_empty_item =
                    self.options.placement == Placement::Prettier && self.is_empty_item(position);
                self.output.white(step.end, 0, spaces + usize::from(after_empty_item));
            }
            _ => self.output.keep(step.end),
        }
    }

    fn is_empty_item(&self, end: usize) -> bool {
        self.text.as_bytes()[end - 1] == b'-'
            && self.tree.empty_node_at(end).is_some_and(|node| node.indicator() == Some(end - 1))
    }

    fn allows_blank_after_token(&self, token_end: usize, kind: Break) -> bool {
        let follows_marker = || {
            is_document_marker(
                &self.text.as_bytes()[text::line_start(self.text, token_end)..token_end],
            )
        };
        match (self.options.placement, kind) {
            (Placement::Keep, _) | (_, Break::Entry) => true,
            (_, Break::Marker | Break::End) => !follows_marker(),
            _ => false,
        }
    }

    /// How many line breaks stand for those of `step`.
    pub fn breaks(&self, step: &Step, allows_blank: bool) -> usize {
        let most = match self.options.max_blank_lines {
            _ if self.output.position() == 0 => return 0,
            _ if step.end < self.text.len() && self.exemptions.covers(self.output.position()) => {
                usize::MAX
            }
            _ if !allows_blank => 1,
            BlankLines::Keep => usize::MAX,
            BlankLines::Count(count) => count + 1,
        };
        step.breaks.clamp(1, most)
    }

    fn width_before(&self, offset: usize) -> usize {
        self.text[text::line_start(self.text, offset)..offset].width()
    }

    /// The column that keeps a comment's distance from the level on its left.
    fn column_by_offset(&self, old: usize, next: Level, kind: Break) -> usize {
        if old == next.old {
            return next.new;
        }
        let value =
            Some(next).filter(|_| !matches!(kind, Break::Entry | Break::Marker | Break::End));
        let (mut left, mut right) = (Level::default(), None);
        for level in self.levels.iter().copied().chain(value) {
            if level.old > old {
                right = Some(level);
                break;
            }
            left = level;
        }
        let column = left.new + (old - left.old);
        right.map_or(column, |right| column.min(right.new.saturating_sub(1)).max(left.new))
    }

    /// The column of the ended value that a comment is indented into, or else of the next token.
    /// Once one comment has gone outward, those after it follow. `deepest` is an index into the
    /// levels, and one past them stands for the last value itself.
    fn column_by_level(
        &self,
        old: usize,
        next: Level,
        depth: usize,
        deepest: &mut usize,
        kind: Break,
    ) -> usize {
        if !matches!(kind, Break::Entry | Break::Marker | Break::End) {
            return next.new;
        }
        let innermost = self.levels.len().saturating_sub(usize::from(self.value_column.is_none()));
        let entered = self.levels.partition_point(|level| level.old < old);
        *deepest = entered.min(*deepest).min(innermost);
        match self.levels.get(*deepest) {
            _ if *deepest < depth || self.levels.is_empty() => next.new,
            Some(level) => level.new,
            None => self.value_column.unwrap_or(next.new),
        }
    }
}

/// Whether text holds a comment that means something by its line, to kpt, Flux, ytt or us.
pub(super) fn has_marker(text: &str) -> bool {
    ["kpt-set:", "\"$", "#@", "yamlkeep:", "prettier-ignore"]
        .iter()
        .any(|marker| text.contains(marker))
}
