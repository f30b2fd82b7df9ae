//! A handle on one node of a tree.

use std::borrow::Cow;
use std::ops::Range;

use super::tree::stored::{Properties, StoredIndex, StoredNode};
use super::{DocumentBounds, Kind, NodeId, Tree};
use crate::text::{self, Report, Span};

#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree<'t>,
    stored: &'t StoredNode,
    id: NodeId,
}

/// One entry of a collection: a map's key and value, or a list's item.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'t> {
    pub key: Option<Node<'t>>,
    pub value: Node<'t>,
}

impl<'t> Node<'t> {
    #[inline]
    pub(super) fn new(tree: &'t Tree<'t>, id: NodeId) -> Node<'t> {
        Node { tree, stored: &tree.tables.nodes[id.0 as usize], id }
    }

    #[inline]
    pub fn id(self) -> NodeId {
        self.id
    }

    #[inline]
    pub fn tree(self) -> &'t Tree<'t> {
        self.tree
    }

    #[inline]
    pub fn kind(self) -> Kind {
        self.stored.kind
    }

    /// Where the node's own text starts, after any anchor and tag.
    #[inline]
    pub fn start(self) -> usize {
        self.stored.start as usize
    }

    /// Where the node's own text ends. A trailing comment or line break is not part of it.
    #[inline]
    pub fn end(self) -> usize {
        self.stored.end as usize
    }

    #[inline]
    pub fn span(self) -> Span {
        self.start()..self.end()
    }

    /// The node as written, without its anchor and tag.
    #[inline]
    pub fn source(self) -> &'t str {
        &self.tree.text()[self.span()]
    }

    /// As [`Node::source`], without the cost of checking that it is whole characters.
    #[inline]
    pub fn bytes(self) -> &'t [u8] {
        &self.tree.text().as_bytes()[self.span()]
    }

    /// Where the node starts, counting its anchor and tag.
    #[inline]
    pub fn outer_start(self) -> usize {
        if !self.has_properties() {
            return self.start();
        }
        self.property_spans().next().map_or(self.start(), |property| property.start)
    }

    /// The column of [`Node::start`]. For a block collection, this is its indentation.
    pub fn column(self) -> usize {
        text::column(self.tree.text(), self.start())
    }

    /// Where the `-`, `?` or `:` that introduces the node stands.
    #[inline]
    pub fn indicator(self) -> Option<usize> {
        self.stored.indicator.map(StoredIndex::get)
    }

    /// Whether a scalar or flow collection runs over several lines.
    #[inline]
    pub fn is_multiline(self) -> bool {
        self.stored.multiline
    }

    /// For a block scalar, how many spaces of each line are indentation.
    pub fn content_indent(self) -> usize {
        self.stored.content_indent()
    }

    #[inline]
    pub fn has_properties(self) -> bool {
        self.stored.has_properties
    }

    #[inline]
    fn properties(self) -> Properties {
        if !self.has_properties() {
            return Properties::default();
        }
        let table = &self.tree.tables.properties;
        table
            .binary_search_by_key(&self.id, |(id, _)| *id)
            .map(|at| table[at].1)
            .unwrap_or_default()
    }

    /// The anchor and the tag, in the order written.
    #[inline]
    pub fn property_spans(self) -> impl DoubleEndedIterator<Item = Span> + use<> {
        self.properties().spans()
    }

    /// The anchor's name, without its `&`.
    #[inline]
    pub fn anchor(self) -> Option<&'t str> {
        let span = self.properties().anchor?.span();
        Some(&self.tree.text()[span.start + 1..span.end])
    }

    /// The tag as written.
    #[inline]
    pub fn tag(self) -> Option<&'t str> {
        Some(&self.tree.text()[self.properties().tag?.span()])
    }

    /// The tag with its handle expanded, such as `tag:yaml.org,2002:str` for `!!str`.
    #[inline]
    pub fn full_tag(self) -> Option<Cow<'t, str>> {
        if self.has_properties() { self.tag().map(|tag| self.expand(tag)) } else { None }
    }

    fn expand(self, tag: &'t str) -> Cow<'t, str> {
        if let Some(verbatim) = tag.strip_prefix("!<") {
            return verbatim.trim_end_matches('>').into();
        }
        let (handle, suffix) = split_tag(tag);
        let prefix = match self.document().tag_handles.get(handle) {
            Some(prefix) if !suffix.is_empty() => &self.tree.text()[prefix.clone()],
            _ if handle == "!!" => "tag:yaml.org,2002:",
            _ => handle,
        };
        format!("{prefix}{}", super::scalar::percent_decode(suffix)).into()
    }

    /// The node that an alias refers to; any other node itself.
    #[inline]
    pub fn resolve(self) -> Node<'t> {
        match self.stored.alias_target() {
            Some(target) => self.tree.node(target),
            None => self,
        }
    }

    /// The id that follows this one in text order.
    pub fn next_id(self) -> NodeId {
        NodeId(self.id.0 + 1)
    }

    /// The ids of this node and all below it.
    #[inline]
    pub fn subtree(self) -> Range<NodeId> {
        self.id..NodeId(self.id.0 + self.stored.subtree_size())
    }

    /// This node and all below it, in text order. Aliases are not followed.
    #[inline]
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Node<'t>> + ExactSizeIterator {
        (self.id.0..self.subtree().end.0).map(move |index| self.tree.node(NodeId(index)))
    }

    /// A list's items, or a map's keys and values alternating.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = Node<'t>> + Clone {
        let mut next = NodeId(self.id.0 + 1);
        let end = self.subtree().end;
        std::iter::from_fn(move || {
            if next >= end {
                return None;
            }
            let child = self.tree.node(next);
            next = child.subtree().end;
            Some(child)
        })
    }

    /// A collection's entries, as written.
    #[inline]
    pub fn entries(self) -> impl Iterator<Item = Entry<'t>> + Clone {
        let mut children = self.children();
        let is_map = self.kind().is_map();
        std::iter::from_fn(move || {
            let key = if is_map { children.next() } else { None };
            Some(Entry { key, value: children.next()? })
        })
    }

    /// A map's keys and values, as written. Nothing, for any other node.
    #[inline]
    pub fn pairs(self) -> impl Iterator<Item = (Node<'t>, Node<'t>)> + Clone {
        self.entries().map_while(|entry| Some((entry.key?, entry.value)))
    }

    pub fn parent(self) -> Option<Node<'t>> {
        self.tree.parent_of(self.id).map(|(id, _)| self.tree.node(id))
    }

    /// How many of its parent's children come before this node.
    pub fn place(self) -> usize {
        self.tree.parent_of(self.id).map_or(0, |(_, place)| place)
    }

    pub fn is_key(self) -> bool {
        self.parent().is_some_and(|parent| parent.kind().is_map()) && self.place().is_multiple_of(2)
    }

    /// The nodes that enclose this one, nearest first.
    pub fn ancestors(self) -> impl Iterator<Item = Node<'t>> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// The top of this node's document.
    pub fn root(self) -> Node<'t> {
        self.tree.node(self.document().root)
    }

    fn document(self) -> &'t DocumentBounds {
        let documents = self.tree.documents();
        &documents[documents.partition_point(|it| it.root <= self.id) - 1]
    }

    /// The key that this node is the value of.
    pub fn key(self) -> Option<Node<'t>> {
        let parent = self.parent()?;
        if !parent.kind().is_map() || self.is_key() {
            return None;
        }
        // The node just before a value is its key, or lies inside its key.
        let before = self.tree.node(NodeId(self.id.0 - 1));
        std::iter::once(before).chain(before.ancestors()).find(|node| node.parent() == Some(parent))
    }

    /// The last scalar, alias or empty collection in this node's text.
    pub fn last_leaf(self) -> Node<'t> {
        self.descendants().next_back().unwrap_or(self)
    }

    /// An error that points at this node.
    pub fn error(self, message: impl Into<String>) -> Report {
        Report::error(message).over(self.tree.text(), self.span())
    }
}

/// Splits a tag that is not verbatim into its handle (`!`, `!!` or `!name!`) and the rest.
pub(super) fn split_tag(tag: &str) -> (&str, &str) {
    tag.split_at(tag[1..].find('!').map_or(1, |at| at + 2))
}

impl<'t> Entry<'t> {
    /// The key, or the item itself.
    #[inline]
    pub fn head(self) -> Node<'t> {
        self.key.unwrap_or(self.value)
    }

    /// Where the entry's dash, question mark or key starts.
    #[inline]
    pub fn start(self) -> usize {
        self.head().indicator().unwrap_or_else(|| self.head().outer_start())
    }

    #[inline]
    pub fn end(self) -> usize {
        self.value.end()
    }

    /// The last leaf that has a place in the text. For a `? key` with no value, it is the key's.
    pub fn last_leaf(self) -> Node<'t> {
        let has_place = |node: &Node<'t>| {
            node.kind() != Kind::Empty || node.indicator().is_some() || node.has_properties()
        };
        self.head()
            .descendants()
            .chain(self.value.descendants())
            .rfind(has_place)
            .unwrap_or(self.value)
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.stored, other.stored)
    }
}

impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?}@{:?}", self.kind(), self.span())
    }
}
