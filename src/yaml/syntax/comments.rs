//! Which node a comment belongs to. This is the only place that decides, with `header` for the
//! comments that belong to no node but to the file.
//!
//! ```yaml
//! # The file's header stays on top.
//! a: 1
//!
//! # A block with a blank line below it is detached, and stays where it is.
//!
//! # Directly above `b`: moves with it.
//! b: # on its line: belongs to the value, here the list
//!   - x
//!   # Deeper than `b` and below it: moves with it.
//! ```

use super::{BlockHeader, Entry, Kind, Node, Tree};
use crate::text::{self, Span};

impl Tree<'_> {
    /// The comments that start inside `span`.
    pub fn comment_texts_in(&self, span: Span) -> impl DoubleEndedIterator<Item = &str> {
        self.comments_in(span).map(|comment| &self.text()[comment])
    }
}

impl<'t> Node<'t> {
    /// The offset after which only this node's line comment can follow on the line, if there is
    /// such a place. In `[a, b]` and `- a: 1` there is none for `a` or for the map.
    pub fn comment_site(self) -> Option<usize> {
        let text = self.tree().text();
        let site = match self.kind() {
            Kind::Literal | Kind::Folded => self.start() + BlockHeader::read(self.source()).length,
            Kind::BlockMap | Kind::BlockSeq => {
                let indicator = self.indicator()?;
                let on_line =
                    self.property_spans().rfind(|span| !text[indicator..span.start].contains('\n'));
                on_line.map_or(indicator + 1, |property| property.end)
            }
            Kind::FlowPair => return None,
            Kind::Empty if self.indicator().is_none() => return None,
            _ => {
                let rest = text[self.end()..].trim_start_matches([' ', '\t']);
                if rest.starts_with(',') { text.len() - rest.len() + 1 } else { self.end() }
            }
        };
        let rest = text[site..].trim_start_matches([' ', '\t']);
        (rest.is_empty() || rest.starts_with(['\n', '#'])).then_some(site)
    }

    /// The comment that ends this node's line, or for a block collection its key's.
    pub fn line_comment(self) -> Option<Span> {
        let (text, site) = (self.tree().text(), self.comment_site()?);
        let start = text.len() - text[site..].trim_start_matches([' ', '\t']).len();
        if !text[start..].starts_with('#') {
            return None;
        }
        self.tree().comments_in(start..start + 1).next()
    }

    pub fn line_comment_text(self) -> Option<&'t str> {
        self.line_comment().map(|comment| &self.tree().text()[comment])
    }

    /// The comment lines above the entry whose value this is, or above a document's root.
    pub fn comments_above(self) -> Option<Span> {
        match self.parent() {
            Some(parent) => Entry::of_value(self).comments_above(parent),
            None => self.comments_above_root(),
        }
    }

    /// For a document's root, the comment lines directly above it.
    pub fn comments_above_root(self) -> Option<Span> {
        lines_above(self, self.outer_start(), None)
    }
}

impl<'t> Entry<'t> {
    /// The entry that `value` is the value of.
    pub fn of_value(value: Node<'t>) -> Entry<'t> {
        Entry { key: value.key(), value }
    }

    /// The key and the value, with all below them.
    pub fn nodes(self) -> impl Iterator<Item = Node<'t>> {
        self.key.into_iter().chain([self.value]).flat_map(Node::descendants)
    }

    /// Comments above a root's first entry are the document's, and not that entry's.
    pub fn can_have_comments_above(self, collection: Node<'_>) -> bool {
        let opens_document = collection.indicator().is_none() && self.start() == collection.start();
        self.starts_line() && !opens_document
    }

    /// Whether only white space precedes the entry on its line, which is not so in `- a: 1`.
    pub fn starts_line(self) -> bool {
        starts_line(self.value.tree().text(), self.start())
    }

    /// The whole lines of comment that belong above this entry, without the last newline.
    pub fn comments_above(self, collection: Node<'_>) -> Option<Span> {
        if !self.can_have_comments_above(collection) {
            return None;
        }
        let follows_sibling =
            collection.kind().is_block_collection() && self.start() != collection.start();
        let column = text::column(self.value.tree().text(), self.start());
        lines_above(self.value, self.start(), follows_sibling.then_some(column))
    }

    /// A block entry with all its comments: from the start of its first line, or from the entry
    /// itself if it shares that line, to the end of its last line.
    pub fn extent(self, collection: Node<'_>) -> Span {
        let text = self.value.tree().text();
        let line_start = text::line_start(text, self.start());
        let start = match self.comments_above(collection) {
            Some(comments) => comments.start,
            None if self.starts_line() => line_start,
            None => self.start(),
        };
        let column = self.start() - line_start;
        let mut end = text::line_end(text, self.end());
        for (at, line) in text::lines_from(text, end).filter(|(_, line)| !text::is_blank(line)) {
            if !text::is_blank_or_comment(line) || text::indentation(line) <= column {
                break;
            }
            end = at + line.len();
        }
        start..end
    }
}

fn starts_line(text: &str, offset: usize) -> bool {
    let before = text.as_bytes()[..offset].iter().rfind(|&&byte| byte != b' ' && byte != b'\t');
    before.is_none_or(|&byte| byte == b'\n')
}

/// The unbroken run of comment lines above `offset`. Lines that open the run deeper than `column`,
/// if one is given, belong to the entry before.
fn lines_above(node: Node<'_>, offset: usize, column: Option<usize>) -> Option<Span> {
    let (tree, text) = (node.tree(), node.tree().text());
    if !starts_line(text, offset) {
        return None;
    }
    let end = text::line_start(text, offset).checked_sub(1)?;
    let (mut next_line, mut start) = (end + 1, None);
    for comment in tree.comments_in(0..offset).rev() {
        if text::line_end(text, comment.end) + 1 != next_line || !starts_line(text, comment.start) {
            break;
        }
        next_line = text::line_start(text, comment.start);
        if column.is_none_or(|column| text::indentation(&text[next_line..]) <= column) {
            start = Some(next_line);
        }
    }
    Some(start?..end)
}
