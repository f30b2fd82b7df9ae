//! The parsed form of a text: one flat array of nodes, and side tables for what few nodes have.

mod kind;
pub(super) mod stored;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::OnceLock;

pub use kind::Kind;

use super::{Exemptions, Expansion, Node};
use crate::text::Span;
use stored::{Properties, StoredIndex, StoredNode, StoredSpan};

/// A node's place in its tree. Ids follow the order of the text, parents first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(super) u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct DocumentBounds {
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
    pub nodes: Vec<StoredNode>,
    /// Sorted by node.
    pub properties: Vec<(NodeId, Properties)>,
    /// Sorted. Each runs from its `#` to its last character that is not white space.
    pub comments: Vec<StoredSpan>,
    /// Every directive, `---` and `...`, sorted.
    pub markers: Vec<StoredSpan>,
    pub documents: Vec<DocumentBounds>,
}

#[derive(Clone, Debug)]
pub struct Tree<'t> {
    text: Cow<'t, str>,
    pub(super) tables: Tables,
    /// For each node but the roots. Built on first use, because formatting never looks upward.
    parents: OnceLock<Vec<Option<ParentLink>>>,
    expansion: OnceLock<Expansion>,
    exemptions: OnceLock<Exemptions>,
}

#[derive(Clone, Copy, Debug)]
struct ParentLink {
    parent: NodeId,
    /// How many of the parent's children come before the node.
    place: StoredIndex,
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
        (0..self.tables.nodes.len() as u32).map(|index| self.node(NodeId(index)))
    }

    pub fn documents(&self) -> &[DocumentBounds] {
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
        let index = self.tables.nodes.partition_point(|stored| (stored.start as usize) < offset);
        let stored = self.tables.nodes.get(index)?;
        if stored.kind != Kind::Empty || stored.start as usize != offset {
            return None;
        }
        Some(self.node(NodeId(index as u32)))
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

    /// A node's parent, and how many of its children come before the node.
    pub(super) fn parent_of(&self, id: NodeId) -> Option<(NodeId, usize)> {
        let parents = self.parents.get_or_init(|| {
            let mut parents = vec![None; self.tables.nodes.len()];
            for node in self.nodes().filter(|node| node.kind().is_collection()) {
                for (place, child) in node.children().enumerate() {
                    parents[child.id().0 as usize] =
                        Some(ParentLink { parent: node.id(), place: StoredIndex::new(place) });
                }
            }
            parents
        });
        let link = parents[id.0 as usize]?;
        Some((link.parent, link.place.get()))
    }
}
