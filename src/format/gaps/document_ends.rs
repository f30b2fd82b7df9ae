//! The blank lines that Prettier leaves between a document's last token and the next marker, or the
//! end of the file.
//!
//! Prettier keeps the blank line below a comment, and below a block collection unless that is the
//! last thing in the file. It does so only in a document that it has had to break into lines, which
//! is here called *tall*.

use unicode_width::UnicodeWidthStr;

use super::{BreakBefore, GapPart, LineAbove};
use crate::format::options::BlankLines;
use crate::format::printer::{Printer, properties_length};
use crate::text::{self, Span};
use crate::yaml::{BlockHeader, Chomping, Kind, Node};

impl<'t> Printer<'t> {
    pub(super) fn is_prettier_document_end(&self, before: BreakBefore) -> bool {
        self.rules.ends_documents_as_prettier
            && matches!(before, BreakBefore::Marker | BreakBefore::End)
    }

    /// How many line breaks go above a comment in `column`, in the gap that ends at `to`.
    pub(super) fn breaks_above_last_comments(
        &self,
        part: &GapPart,
        above: LineAbove,
        column: usize,
        to: usize,
        before: BreakBefore,
    ) -> usize {
        let Some(root) = self.last_root else {
            return self.line_breaks(part, above != LineAbove::Token);
        };
        let follows_document_comment = above == LineAbove::Comment { column: 0 };
        if column > 0 || follows_document_comment {
            return self.line_breaks(part, true);
        }
        let root_keeps_blank = self.keeps_blank_below(root, to, before);
        if self.sets_comments_apart(root.last_leaf()) {
            // The blank line that Prettier adds comes on top of the one that it keeps.
            return if root_keeps_blank { 3 } else { 2 };
        }
        let allows_blank = root_keeps_blank
            || root.kind() == Kind::BlockMap
            || above == LineAbove::TokenAndComment;
        self.line_breaks(part, allows_blank)
    }

    /// Whether a blank line is put between a document's last value and the comments that follow.
    fn sets_comments_apart(&self, last_leaf: Node<'t>) -> bool {
        last_leaf.kind().is_block_scalar()
            && BlockHeader::read(last_leaf.source()).chomping != Chomping::Keep
            && self.options.max_blank_lines != BlankLines::Count(0)
            && self.exemptions.is_empty()
    }

    /// Whether a blank line may stand directly above `to`, where the document ends.
    pub(super) fn ends_with_blank_line(
        &self,
        above: LineAbove,
        to: usize,
        before: BreakBefore,
    ) -> bool {
        let Some(root) = self.last_root else {
            return above != LineAbove::Token && self.is_tall_without_content(to);
        };
        match above {
            LineAbove::Comment { column: 0 } => true,
            _ if !self.keeps_blank_below(root, to, before) => above == LineAbove::TokenAndComment,
            _ => self.has_comment_above(root) || self.is_tall(root, 0),
        }
    }

    /// Whether `root` is a block collection that another document follows.
    fn keeps_blank_below(&self, root: Node<'t>, to: usize, before: BreakBefore) -> bool {
        let is_last_document = before == BreakBefore::End
            || self.text[to..].starts_with("...") && self.tree.roots().next_back() == Some(root);
        root.kind().is_block_collection() && !is_last_document
    }

    fn has_comment_above(&self, root: Node<'t>) -> bool {
        self.own_line_comments(self.body_start..root.start()).next().is_some()
    }

    /// Whether the directives and comments that end at `to` need more than one line.
    fn is_tall_without_content(&self, to: usize) -> bool {
        let marker_line = text::line_start(self.text, self.body_start);
        let mut comments = self.own_line_comments(self.body_start..to);
        self.text[marker_line..self.body_start].starts_with('%')
            || comments.next().is_some_and(|first| !self.fits(self.text[first].width()))
            || comments.next().is_some()
    }

    /// The comments in `span`, but for one on the line of the marker at its start.
    fn own_line_comments(&self, span: Span) -> impl Iterator<Item = Span> {
        let start = if span.start == 0 { 0 } else { text::line_end(self.text, span.start) };
        self.tree.comments_in(start.min(span.end)..span.end)
    }

    /// Whether a node that starts in `column` makes its document tall. Lines below a key do not.
    fn is_tall(&self, node: Node<'t>, column: usize) -> bool {
        if !node.kind().is_block_collection() {
            return self.flat_width(node).is_none_or(|width| !self.fits(column + width));
        }
        let mut entries = node.entries();
        let (Some(only), None) = (entries.next(), entries.next()) else { return true };
        if node.has_properties() {
            return true;
        }
        let Some(key) = only.key else {
            let has_comments = self.tree.comments_in(only.start()..only.value.start()).len() > 0
                || !only.value.kind().is_block_collection() && self.has_comment_after(only.value);
            return has_comments || self.is_tall(only.value, column + "- ".len());
        };
        let is_simple = !only.value.kind().is_collection() && self.flat_width(only.value).is_some();
        if is_simple && self.text[only.end()..].trim_start_matches([' ', '\t']).starts_with('#') {
            return true;
        }
        let Some(key_width) = self.flat_width(key) else { return true };
        let value_width = self.flat_width(only.value).map_or(0, |width| 1 + width);
        !self.fits(column + key_width + ":".len() + value_width)
    }

    fn has_comment_after(&self, node: Node<'t>) -> bool {
        self.text[node.end()..].trim_start().starts_with('#')
    }

    /// The width of a node on one line, if it can be written on one.
    fn flat_width(&self, node: Node<'t>) -> Option<usize> {
        let kind = node.kind();
        if kind.is_flow_collection() {
            Some(self.one_line(node)?.width())
        } else if kind.is_block_collection() || kind.is_block_scalar() || node.is_multiline() {
            None
        } else {
            Some(properties_length(node) + self.requoted(node).width())
        }
    }
}
