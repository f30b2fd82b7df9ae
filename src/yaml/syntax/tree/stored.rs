//! The compact forms in which a tree keeps its nodes and spans. The packing stays in this file.
//!
//! No text is longer than [`crate::text::MAX_SIZE`], so every offset and count fits in 31 bits.

use std::num::NonZeroU32;

use super::{Kind, NodeId};
use crate::text::Span;

/// One node. Speed depends on how many of these fit in the cache.
#[derive(Clone, Copy, Debug)]
pub struct StoredNode {
    /// The node's own text, without its anchor and tag.
    pub start: u32,
    pub end: u32,
    /// Where the `-`, `?` or `:` that introduces the node stands.
    pub indicator: Option<StoredIndex>,
    /// A collection's subtree size, an alias's target or a block scalar's content indentation. No
    /// node has two of them, so they share the space, and each has its own methods.
    detail: u32,
    pub kind: Kind,
    pub has_properties: bool,
    /// Set for a scalar or flow collection whose text holds a line break.
    pub multiline: bool,
}

const _: () = assert!(size_of::<StoredNode>() == 20);

impl StoredNode {
    #[inline(always)]
    pub fn new(kind: Kind, span: Span, indicator: Option<StoredIndex>) -> StoredNode {
        StoredNode {
            start: span.start as u32,
            end: span.end as u32,
            indicator,
            detail: 0,
            kind,
            has_properties: false,
            multiline: false,
        }
    }

    /// The number of nodes in this subtree, counting this one.
    #[inline]
    pub fn subtree_size(&self) -> u32 {
        if self.kind.is_collection() { self.detail } else { 1 }
    }

    #[inline]
    pub fn set_subtree_size(&mut self, size: usize) {
        debug_assert!(self.kind.is_collection());
        self.detail = size as u32;
    }

    #[inline]
    pub fn alias_target(&self) -> Option<NodeId> {
        if self.kind == Kind::Alias { Some(NodeId(self.detail)) } else { None }
    }

    pub fn set_alias_target(&mut self, target: NodeId) {
        debug_assert!(self.kind == Kind::Alias);
        self.detail = target.0;
    }

    /// How many spaces of each line are indentation. Only a block scalar has any.
    #[inline]
    pub fn content_indent(&self) -> usize {
        if self.kind.is_block_scalar() { self.detail as usize } else { 0 }
    }

    pub fn set_content_indent(&mut self, spaces: usize) {
        debug_assert!(self.kind.is_block_scalar());
        self.detail = spaces as u32;
    }
}

/// A node's anchor and tag, each with its `&` or `!`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Properties {
    pub anchor: Option<StoredSpan>,
    pub tag: Option<StoredSpan>,
}

impl Properties {
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.anchor.is_none() && self.tag.is_none()
    }

    /// In the order written.
    #[inline]
    pub fn spans(self) -> impl DoubleEndedIterator<Item = Span> {
        let in_order = match (self.anchor, self.tag) {
            (Some(anchor), Some(tag)) if tag.start < anchor.start => [self.tag, self.anchor],
            _ => [self.anchor, self.tag],
        };
        in_order.into_iter().filter_map(|stored| stored.map(StoredSpan::span))
    }

    /// Where the later of the two ends.
    pub fn end(self) -> Option<usize> {
        self.spans().next_back().map(|span| span.end)
    }
}

/// A [`Span`] in eight bytes, also inside an `Option`.
#[derive(Clone, Copy, Debug)]
pub struct StoredSpan {
    start: u32,
    end: StoredIndex,
}

impl StoredSpan {
    #[inline]
    pub fn new(start: usize, end: usize) -> StoredSpan {
        StoredSpan { start: start as u32, end: StoredIndex::new(end) }
    }

    #[inline]
    pub fn span(self) -> Span {
        self.start as usize..self.end.get()
    }
}

/// An offset or index in four bytes, also inside an `Option`. Its top bit is always set, which
/// leaves zero for the compiler to use as `None`.
#[derive(Clone, Copy, Debug)]
pub struct StoredIndex(NonZeroU32);

impl StoredIndex {
    const TOP_BIT: NonZeroU32 = NonZeroU32::new(1 << 31).unwrap();

    #[inline(always)]
    pub fn new(index: usize) -> StoredIndex {
        StoredIndex(StoredIndex::TOP_BIT | index as u32)
    }

    #[inline(always)]
    pub fn get(self) -> usize {
        (self.0.get() & !StoredIndex::TOP_BIT.get()) as usize
    }
}
