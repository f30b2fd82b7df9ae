//! The parsed form of a text: one flat array of nodes, and side tables for what few nodes have.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::{Exemptions, Expansion, Node};
use crate::text::Span;

/// Stands for "none" in a stored offset or index.
pub(super) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A key or value with no text, such as the value in `a:`.
    Empty,
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Literal,
    Folded,
    Alias,
    BlockMap,
    FlowMap,
    /// A map of one entry with no braces, as in `[a: b]`.
    FlowPair,
    BlockSeq,
    FlowSeq,
}

impl Kind {
    #[inline]
    pub fn is_scalar(self) -> bool {
        (self as u8) < Kind::Alias as u8
    }

    #[inline]
    pub fn is_collection(self) -> bool {
        (self as u8) > Kind::Alias as u8
    }

    #[inline]
    pub fn is_map(self) -> bool {
        matches!(self, Kind::BlockMap | Kind::FlowMap | Kind::FlowPair)
    }

    #[inline]
    pub fn is_seq(self) -> bool {
        matches!(self, Kind::BlockSeq | Kind::FlowSeq)
    }

    #[inline]
    pub fn is_block_collection(self) -> bool {
        matches!(self, Kind::BlockMap | Kind::BlockSeq)
    }

    #[inline]
    pub fn is_flow_collection(self) -> bool {
        matches!(self, Kind::FlowMap | Kind::FlowPair | Kind::FlowSeq)
    }

    #[inline]
    pub fn is_block_scalar(self) -> bool {
        matches!(self, Kind::Literal | Kind::Folded)
    }

    #[inline]
    pub fn is_quoted(self) -> bool {
        matches!(self, Kind::SingleQuoted | Kind::DoubleQuoted)
    }
}

/// A node's place in its tree. Ids follow the order of the text, parents first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(super) u32);

#[derive(Clone, Copy, Debug)]
pub(super) struct Record {
    /// The node's own text, without its anchor and tag.
    pub start: u32,
    pub end: u32,
    /// Where the `-`, `?` or `:` that introduces the node stands.
    pub indicator: u32,
    /// For a collection, the size of its subtree; for an alias, its target; for a block scalar, the
    /// indentation of its content.
    pub detail: u32,
    pub kind: Kind,
    pub has_properties: bool,
    /// Set for a scalar or flow collection whose text holds a line break.
    pub multiline: bool,
}

/// A [`Span`] in half the space. An empty one stands for "none".
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct StoredSpan {
    start: u32,
    end: u32,
}

impl StoredSpan {
    #[inline]
    pub fn new(start: usize, end: usize) -> StoredSpan {
        StoredSpan { start: start as u32, end: end as u32 }
    }

    #[inline]
    pub fn span(self) -> Span {
        self.start as usize..self.end as usize
    }

    #[inline]
    pub fn get(self) -> Option<Span> {
        (self.start != self.end).then(|| self.span())
    }
}

/// A node's anchor and tag, each with its `&` or `!`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Properties {
    pub anchor: StoredSpan,
    pub tag: StoredSpan,
}

#[derive(Clone, Debug)]
pub struct Document {
    /// Where the document's first directive or its `---` stands, or else where the previous
    /// document's `...` line ends.
    pub start: usize,
    pub start_marker: Option<usize>,
    pub end_marker: Option<usize>,
    pub root: NodeId,
    /// Each handle that a `%TAG` directive declares, and where its prefix stands.
    pub(super) tag_handles: BTreeMap<String, Span>,
}

/// What the parser fills in.
#[derive(Clone, Debug, Default)]
pub(super) struct Tables {
    /// In text order, each collection before its children, a map's keys and values alternating.
    pub records: Vec<Record>,
    /// Sorted by node.
    pub properties: Vec<(NodeId, Properties)>,
    /// Sorted. Each runs from its `#` to its last character that is not white space.
    pub comments: Vec<StoredSpan>,
    /// Every directive, `---` and `...`, sorted.
    pub markers: Vec<StoredSpan>,
    pub documents: Vec<Document>,
}

#[derive(Clone, Debug)]
pub struct Tree<'t> {
    text: Cow<'t, str>,
    pub(super) tables: Tables,
    /// Each node's parent and its place among that parent's children. Built on first use, because
    /// formatting never looks upward.
    parents: OnceLock<Vec<(u32, u32)>>,
    expansion: OnceLock<Expansion>,
    exemptions: OnceLock<Exemptions>,
}

impl<'t> Tree<'t> {
    pub(super) fn new(text: Cow<'t, str>, tables: Tables) -> Tree<'t> {
        Tree {
            text,
            tables,
            parents: OnceLock::new(),
            expansion: OnceLock::new(),
            exemptions: OnceLock::new(),
        }
    }

    #[inline]
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn into_text(self) -> String {
        self.text.into_owned()
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node::new(self, id)
    }

    /// Every node of every document, in text order.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'_>> + ExactSizeIterator {
        (0..self.tables.records.len() as u32).map(|index| self.node(NodeId(index)))
    }

    pub fn documents(&self) -> &[Document] {
        &self.tables.documents
    }

    pub fn roots(&self) -> impl DoubleEndedIterator<Item = Node<'_>> + ExactSizeIterator {
        self.documents().iter().map(|document| self.node(document.root))
    }

    /// The first document's root.
    pub fn root(&self) -> Option<Node<'_>> {
        self.roots().next()
    }

    /// The node with no text that stands at `offset`.
    pub fn empty_node_at(&self, offset: usize) -> Option<Node<'_>> {
        let index = self.tables.records.partition_point(|record| (record.start as usize) < offset);
        let node = (index < self.tables.records.len()).then(|| self.node(NodeId(index as u32)))?;
        (node.kind() == Kind::Empty && node.start() == offset).then_some(node)
    }

    pub fn comments(&self) -> impl ExactSizeIterator<Item = Span> {
        self.tables.comments.iter().map(|comment| comment.span())
    }

    pub fn comment_texts(&self) -> impl ExactSizeIterator<Item = &str> {
        self.comments().map(|comment| &self.text[comment])
    }

    /// The comments that start inside `span`.
    pub fn comments_in(
        &self,
        span: Span,
    ) -> impl DoubleEndedIterator<Item = Span> + ExactSizeIterator + use<'_> {
        let comments = &self.tables.comments;
        let first = comments.partition_point(|comment| comment.span().start < span.start);
        let count = comments[first..].partition_point(|comment| comment.span().start < span.end);
        comments[first..first + count].iter().map(|comment| comment.span())
    }

    /// Every directive, `---` and `...`, in order.
    pub fn markers(&self) -> impl Iterator<Item = Span> {
        self.tables.markers.iter().map(|marker| marker.span())
    }

    pub fn has_tag_directive(&self) -> bool {
        self.documents().iter().any(|document| !document.tag_handles.is_empty())
    }

    /// Whether any node has an anchor or a tag. If none does, there is no alias either.
    pub fn has_properties(&self) -> bool {
        !self.tables.properties.is_empty()
    }

    pub fn exemptions(&self) -> &Exemptions {
        self.exemptions.get_or_init(|| Exemptions::of(self))
    }

    pub fn expansion(&self) -> Expansion {
        *self.expansion.get_or_init(|| Expansion::of(self))
    }

    pub(super) fn parent_of(&self, id: NodeId) -> Option<(NodeId, usize)> {
        let parents = self.parents.get_or_init(|| {
            let mut parents = vec![(NONE, 0); self.tables.records.len()];
            for node in self.nodes().filter(|node| node.kind().is_collection()) {
                for (child, place) in node.children().zip(0..) {
                    parents[child.id().0 as usize] = (node.id().0, place);
                }
            }
            parents
        });
        let (parent, place) = parents[id.0 as usize];
        (parent != NONE).then_some((NodeId(parent), place as usize))
    }
}
