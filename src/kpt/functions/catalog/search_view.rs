//! A document as search-replace's `by-path` sees it.
//!
//! Upstream joins the keys on the way to a value with dots, and splits the result again. So the key
//! `app.kubernetes.io/name` is three steps, and a `*` stands for just one of them. Aliases and `<<`
//! are not followed.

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
    fn piece(key: Node<'t>, start: usize, value: Node<'t>) -> (String, SearchView<'t>) {
        let name = key.scalar().unwrap_or_default();
        match name[start..].split_once('.') {
            Some((piece, _)) => {
                let pending = Some((key, start + piece.len() + 1));
                (piece.to_owned(), SearchView { value, pending })
            }
            None => (name[start..].to_owned(), SearchView::of(value)),
        }
    }
}

impl Walkable for SearchView<'_> {
    fn keyed(self) -> Vec<(String, Self)> {
        match self.pending {
            Some((key, start)) => vec![SearchView::piece(key, start, self.value)],
            None => {
                self.value.pairs().map(|(key, value)| SearchView::piece(key, 0, value)).collect()
            }
        }
    }

    fn listed(self) -> Option<Vec<Self>> {
        let list = self.node().filter(|node| node.kind().is_seq())?;
        Some(list.items().map(SearchView::of).collect())
    }

    fn scalar_text(self) -> Option<String> {
        self.node()?.scalar_text()
    }

    fn is_absent(self) -> bool {
        self.node().is_some_and(Node::is_null)
    }

    fn address(self) -> (usize, usize) {
        self.pending.map_or(self.value.address(), |(key, start)| (key.id().index(), start))
    }
}
