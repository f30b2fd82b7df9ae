//! A document as search-replace's `by-path` sees it.
//!
//! Upstream joins the keys on the way to a value with dots, and splits the result again. So the key
//! `app.kubernetes.io/name` is three segments, and a `*` stands for just one of them. Aliases and `<<`
//! are not followed.

use std::borrow::Cow;

use crate::yaml::{Node, Walkable};

#[derive(Clone, Copy)]
pub(super) struct SearchView<'t> {
    value: Node<'t>,
    /// On the way through a key that has dots, the key and where its next piece starts.
    pending: Option<(Node<'t>, usize)>,
}

impl<'t> SearchView<'t> {
    pub fn of(value: Node<'t>) -> SearchView<'t> {
        SearchView { value, pending: None }
    }

    /// The node here, unless this is the middle of a key.
    pub fn node(self) -> Option<Node<'t>> {
        if self.pending.is_none() { Some(self.value) } else { None }
    }

    /// The piece of `key` that begins at `start`, and where it leads.
    fn piece(key: Node<'t>, start: usize, value: Node<'t>) -> (Cow<'t, str>, SearchView<'t>) {
        let name = key.scalar().unwrap_or_default();
        match name[start..].split_once('.') {
            Some((piece, _)) => {
                let pending = Some((key, start + piece.len() + 1));
                (piece.to_owned().into(), SearchView { value, pending })
            }
            None => (name[start..].to_owned().into(), SearchView::of(value)),
        }
    }
}

impl<'t> Walkable<'t> for SearchView<'t> {
    fn children_named(self, key: &str) -> impl Iterator<Item = Self> {
        self.keyed().filter(move |(name, _)| name == key).map(|(_, value)| value)
    }

    fn keyed(self) -> impl Iterator<Item = (Cow<'t, str>, Self)> {
        let rest = self.pending.map(|(key, start)| SearchView::piece(key, start, self.value));
        let pairs = self.node().into_iter().flat_map(Node::pairs);
        rest.into_iter().chain(pairs.map(|(key, value)| SearchView::piece(key, 0, value)))
    }

    fn listed(self) -> impl Iterator<Item = Self> {
        self.value.items().take_while(move |_| self.is_list()).map(SearchView::of)
    }

    fn is_list(self) -> bool {
        self.node().is_some_and(|node| node.kind().is_seq())
    }

    fn scalar_text(self) -> Option<Cow<'t, str>> {
        self.node()?.text()
    }

    fn is_absent(self) -> bool {
        self.node().is_some_and(Node::is_null)
    }

    /// A node's id fits in the lower half.
    fn address(self) -> u64 {
        self.pending
            .map_or(self.value.address(), |(key, start)| key.address() | (start as u64) << 32)
    }
}
