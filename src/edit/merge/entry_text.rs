//! One side's version of an entry or a document, with all the text that goes with it.
//!
//! ```yaml
//! a: 1
//!                  # `above`: all lines since the entry before
//! # About b.
//! b: &x |  # note  # `key` is `b:`, `value` is ` &x |`, and then the `comment`
//!   text           # `BlockText`
//!  # More of b.    # `below`
//! ```

use std::borrow::Cow;

use super::flags;
use crate::edit::DocumentText;
use crate::text::{self, Span};
use crate::yaml::{BlockHeader, Entry, Node};

const MARKER: &str = "---\n";

#[derive(Clone, Copy)]
pub(super) struct EntryText<'t> {
    pub nodes: Entry<'t>,
    pub parent: Parent,
    /// Of its key or dash.
    pub column: usize,
    /// The value of this flag, or the flag of this value, in a list such as `args`.
    pub companion: Option<Node<'t>>,
    /// Whether a line with `---` alone opens this document.
    has_marker: bool,
    above_start: usize,
    start: usize,
    /// Outside brackets, this is past a newline.
    end: usize,
}

/// What an entry is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Parent {
    File,
    Block,
    Flow,
}

/// The pieces of an entry's text that are merged each by itself. A block collection's entries stand
/// between `comment` and `below`.
#[derive(Default)]
pub(super) struct Parts<'t> {
    pub above: &'t str,
    pub key: Cow<'t, str>,
    pub value: Cow<'t, str>,
    pub comment: Cow<'t, str>,
    pub below: &'t str,
}

impl<'t> EntryText<'t> {
    pub fn of_document(document: &DocumentText<'t>) -> EntryText<'t> {
        let (value, end) = (document.root, document.span.end);
        // That line comes and goes with a document's place in the file, so it is not merged.
        let has_marker = document.text().starts_with(MARKER);
        let above_start = document.span.start + if has_marker { MARKER.len() } else { 0 };
        let first =
            if value.kind().is_block_collection() { value.start() } else { value.outer_start() };
        let start = text::line_start(value.tree().text(), first).clamp(above_start, end);
        let nodes = Entry { key: None, value };
        EntryText { has_marker, above_start, ..EntryText::new(nodes, Parent::File, start..end) }
    }

    /// In column 0, and with nothing above it.
    fn new(nodes: Entry<'t>, parent: Parent, Span { start, end }: Span) -> EntryText<'t> {
        let (column, companion, has_marker) = (0, None, false);
        EntryText { nodes, parent, column, companion, has_marker, above_start: start, start, end }
    }

    /// The entries of a collection.
    pub fn all_in(collection: Node<'t>) -> Vec<EntryText<'t>> {
        let mut entries = if collection.kind().is_block_collection() {
            EntryText::all_in_block(collection)
        } else {
            collection.entries().map(|entry| EntryText::in_flow(entry, collection)).collect()
        };
        if collection.kind().is_seq() {
            let companions = flags::companions(&EntryText::values(&entries));
            for (entry, companion) in entries.iter_mut().zip(companions) {
                entry.companion = companion;
            }
        }
        entries
    }

    fn all_in_block(collection: Node<'t>) -> Vec<EntryText<'t>> {
        let text = collection.tree().text();
        let column = collection.column();
        let mut above_start = match collection.comment_site() {
            Some(site) => past_line(text, site),
            None => collection.start(),
        };
        let mut entries = Vec::new();
        for entry in collection.entries() {
            let end = past_line(text, entry.extent(collection).end);
            let bare = EntryText::new(entry, Parent::Block, entry.start()..end);
            entries.push(EntryText { column, above_start, ..bare });
            above_start = end;
        }
        entries
    }

    fn in_flow(entry: Entry<'t>, collection: Node<'t>) -> EntryText<'t> {
        let (start, end) = (entry.start(), entry.end());
        let text = collection.tree().text();
        let column = if entry.starts_line() { text::column(text, start) } else { 0 };
        let above_start = entry.comments_above(collection).map_or(start, |lines| lines.start);
        EntryText { column, above_start, ..EntryText::new(entry, Parent::Flow, start..end) }
    }

    pub fn value(self) -> Node<'t> {
        self.nodes.value
    }

    /// Its value's anchor and tag.
    pub fn properties(self) -> (Option<&'t str>, Option<&'t str>) {
        (self.value().anchor(), self.value().tag())
    }

    pub fn values(entries: &[EntryText<'t>]) -> Vec<Node<'t>> {
        entries.iter().map(|entry| entry.value()).collect()
    }

    pub fn without_lines_above(self) -> EntryText<'t> {
        EntryText { above_start: self.start.saturating_sub(self.column), ..self }
    }

    pub fn marker(self) -> &'static str {
        if self.has_marker { MARKER } else { "" }
    }

    pub fn above(self) -> &'t str {
        self.cut(self.above_start, self.start.saturating_sub(self.column))
    }

    /// All but the lines above it.
    pub fn text(self) -> &'t str {
        self.cut(self.start, self.end)
    }

    /// Its text down to the last line of `node`, and the rest.
    pub fn split_below(self, node: Node<'t>) -> (&'t str, &'t str) {
        let middle = past_line(node.tree().text(), node.end()).clamp(self.start, self.end);
        (self.cut(self.start, middle), self.cut(middle, self.end))
    }

    pub fn has_text_of(self, other: EntryText<'_>) -> bool {
        (self.column, self.above(), self.text()) == (other.column, other.above(), other.text())
    }

    /// All that it has, with those above it.
    pub fn comments(self) -> impl Iterator<Item = &'t str> {
        self.value()
            .tree()
            .comment_texts_in(self.above_start.min(self.start)..self.end.max(self.start))
    }

    /// Whether its value is a block collection that starts on its own line, as in `- a: 1`.
    pub fn is_compact(self) -> bool {
        let value = self.value();
        self.parent == Parent::Block
            && value.kind().is_block_collection()
            && value.comment_site().is_none()
    }

    pub fn parts(self) -> Parts<'t> {
        let (value, above) = (self.value(), self.above());
        let text = value.tree().text();
        let last_entry = value.entries().last().filter(|_| value.kind().is_block_collection());
        let value_end = past_line(text, last_entry.map_or(value.end(), |it| it.extent(value).end));
        let below = self.cut(value_end, self.end);
        match self.parent {
            Parent::File if last_entry.is_some() => Parts { above, below, ..Parts::default() },
            Parent::File => {
                let value = self.cut(self.start, value_end.min(self.end)).into();
                Parts { above, value, below, ..Parts::default() }
            }
            Parent::Block => {
                let key_end = value.indicator().map_or(self.nodes.head().end(), |at| at + 1);
                let key = self.cut(self.start, key_end).into();
                let Some(site) = value.comment_site() else {
                    return Parts { above, key, below, ..Parts::default() };
                };
                let comment = self.cut(site, text::line_end(text, site)).into();
                Parts { above, key, value: self.cut(key_end, site).into(), comment, below }
            }
            // As they would be in a block.
            Parent::Flow => {
                let written = |node: Node<'t>| self.cut(node.outer_start(), node.end());
                let key = self.nodes.key.map_or("-".to_owned(), |key| format!("{}:", written(key)));
                let spaced =
                    |text: &str| if text.is_empty() { String::new() } else { format!(" {text}") };
                let comment = spaced(value.line_comment_text().unwrap_or_default()).into();
                let value = spaced(written(value)).into();
                Parts { above, key: key.into(), value, comment, below: "" }
            }
        }
    }

    fn cut(self, start: usize, end: usize) -> &'t str {
        self.value().tree().text().get(start..end).unwrap_or_default()
    }
}

fn past_line(text: &str, offset: usize) -> usize {
    (text::line_end(text, offset) + 1).min(text.len())
}

/// A block scalar as it is written, but for its indentation.
#[derive(PartialEq)]
pub(super) struct BlockText<'t> {
    pub header: &'t str,
    pub lines: Vec<&'t str>,
}

impl<'t> BlockText<'t> {
    pub fn of(node: Node<'t>) -> Option<BlockText<'t>> {
        if !node.kind().is_block_scalar() {
            return None;
        }
        let header = &node.source()[..BlockHeader::read(node.source()).length];
        let unindented = |line: &'t str| text::dedented(line, node.content_indent());
        Some(BlockText { header, lines: node.block_lines().map(unindented).collect() })
    }
}
