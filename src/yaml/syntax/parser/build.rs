//! Adding nodes to the tree, within the limits on its depth and size.

use super::{MAX_DEPTH, Parser};
use crate::text::{Result, Span};
use crate::yaml::syntax::Kind;
use crate::yaml::syntax::tree::stored::{StoredIndex, StoredNode};

/// The most nodes in one text. Real YAML of the largest size has half as many; this bounds the
/// memory of a text that is nothing but brackets and commas.
const MAX_NODES: usize = 1 << 25;

impl Parser<'_> {
    /// Adds a node, and returns its index.
    #[inline(always)]
    pub(super) fn push(&mut self, kind: Kind, span: Span, indicator: Option<StoredIndex>) -> usize {
        self.tables.nodes.push(StoredNode::new(kind, span, indicator));
        self.tables.nodes.len() - 1
    }

    /// Puts a map in front of the node at `index`, which has turned out to be its first key.
    ///
    /// ```text
    /// - name: web     before the colon is seen:  BlockSeq, Plain
    ///                 after:                     BlockSeq, BlockMap, Plain
    /// ```
    #[inline]
    pub(super) fn wrap_in_map(&mut self, index: usize, kind: Kind, start: usize) -> Result<()> {
        let indicator = self.tables.nodes[index].indicator.take();
        self.tables.nodes.insert(index, StoredNode::new(kind, start..start, indicator));
        let latest_first = self.tables.properties.iter_mut().rev();
        for (id, _) in latest_first.take_while(|(id, _)| id.0 as usize >= index) {
            id.0 += 1;
        }
        // A collection as a key was parsed one level too high.
        let key = &self.tables.nodes[index + 1..];
        if key.len() + self.depth >= MAX_DEPTH && self.depth + height(key) >= MAX_DEPTH {
            return Err(self.too_deep(start));
        }
        self.enter(start)
    }

    /// Starts a collection at the cursor. The nodes added until [`Parser::close`] lie inside it.
    #[inline]
    pub(super) fn open(&mut self, kind: Kind, indicator: Option<StoredIndex>) -> Result<usize> {
        self.enter(self.position)?;
        Ok(self.push(kind, self.position..self.position, indicator))
    }

    #[inline]
    fn enter(&mut self, start: usize) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH { Err(self.too_deep(start)) } else { Ok(()) }
    }

    #[inline]
    pub(super) fn close(&mut self, index: usize, end: u32) {
        self.depth -= 1;
        let size = self.tables.nodes.len() - index;
        let node = &mut self.tables.nodes[index];
        node.end = end;
        node.set_subtree_size(size);
    }

    #[inline(always)]
    pub(super) fn check_room(&self) -> Result<()> {
        // A document costs as much as four nodes, and a little room is left for the next entry.
        let cost = self.tables.nodes.len() + 4 * self.tables.documents.len();
        if cost < MAX_NODES - 2 * MAX_DEPTH { Ok(()) } else { Err(self.too_many_nodes()) }
    }
}

/// How deep the collections in a finished subtree nest.
fn height(subtree: &[StoredNode]) -> usize {
    let mut open_until = Vec::new();
    let mut height = 0;
    for (index, node) in subtree.iter().enumerate().filter(|(_, node)| node.kind.is_collection()) {
        while open_until.pop_if(|end| *end <= index).is_some() {}
        open_until.push(index + node.subtree_size() as usize);
        height = height.max(open_until.len());
    }
    height
}
