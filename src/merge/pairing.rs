//! Which of the base's entries each entry of one side is.

use std::collections::VecDeque;
use std::hash::Hash;

use foldhash::HashMap;

use super::identity::{Id, Naming, name_of, upstream_name};
use crate::reconcile;
use crate::syntax::{Entry, Node};
use crate::text;
use crate::value::{Audience, Reading, Value};

/// For each of the `new` resources, the index of the `old` one that it is, wherever it stands and
/// perhaps under another name.
pub fn pair_resources(old: &[Node<'_>], new: &[Node<'_>]) -> Vec<Option<usize>> {
    let ids = |roots: &[Node<'_>]| -> Vec<Id> {
        roots.iter().map(|&value| Naming::Resources.id(Entry { key: None, value })).collect()
    };
    let mut pairing = Pairing::by_id(&ids(old), &ids(new));
    pairing.by_content(&Naming::Resources, old, new);
    pairing.partners
}

pub(super) struct Pairing {
    /// For each new entry, the index of its old one.
    pub partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Pairing {
    pub fn by_id(old: &[Id], new: &[Id]) -> Pairing {
        let mut pairing =
            Pairing { partners: vec![None; new.len()], is_taken: vec![false; old.len()] };
        // Of entries with one id, a diff knows best which is which.
        let ends = (old.len()..old.len(), new.len()..new.len());
        let (mut old_at, mut new_at) = (0, 0);
        for (removed, added) in text::changed_ranges(old, new).into_iter().chain([ends]) {
            for (old, new) in (old_at..removed.start).zip(new_at..) {
                pairing.link(old, new);
            }
            (old_at, new_at) = (removed.end, added.end);
        }
        pairing.by_key(|at| Some(old[at]), |at| Some(new[at]));
        pairing
    }

    /// Pairs what is left, where one is plainly an edit of the other.
    pub fn by_content(&mut self, naming: &Naming, old: &[Node<'_>], new: &[Node<'_>]) {
        let upstream = |node: Node<'_>| {
            Some(node).filter(|it| it.is_resource() && !name_of(*it).is_empty()).map(upstream_name)
        };
        self.by_key(|at| upstream(old[at]), |at| upstream(new[at]));
        let name = |node: Node<'_>| {
            let name = Some(name_of(node)).filter(|it| !it.is_empty())?;
            Some([node.text_at(&["kind"]).into_owned(), name.into_owned()])
        };
        self.by_key(|at| name(old[at]), |at| name(new[at]));

        let (old_left, new_left) = self.leftovers();
        if old_left.is_empty() || new_left.is_empty() {
            return;
        }
        let read = |nodes: &[Node<'_>], left: &[usize]| -> Vec<Value> {
            let values = left.iter().map(|&at| Value::of(nodes[at], Reading::Kubernetes));
            values.map(|value| value.unwrap_or_else(|_| Value::null())).collect()
        };
        let guesses = reconcile::pair(
            &read(old, &old_left),
            &read(new, &new_left),
            &[],
            Audience::Kubernetes,
        );
        for (guess, new_at) in guesses.into_iter().zip(new_left) {
            if let Some(old_at) = guess.map(|at| old_left[at])
                && naming.continues(old[old_at], new[new_at])
            {
                self.link(old_at, new_at);
            }
        }
    }

    /// An entry that stands where one has gone has replaced that, so that the other side's change to
    /// the old one is a conflict.
    pub fn by_place(&mut self) {
        let mut next = 0;
        for at in 0..self.partners.len() {
            if self.partners[at].is_none() && self.is_taken.get(next) == Some(&false) {
                self.link(next, at);
            }
            next = self.partners[at].map_or(next, |old| old + 1);
        }
    }

    fn by_key<K: Hash + Eq>(
        &mut self,
        old_key: impl Fn(usize) -> Option<K>,
        new_key: impl Fn(usize) -> Option<K>,
    ) {
        let (old, new) = self.leftovers();
        if old.is_empty() || new.is_empty() {
            return;
        }
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::default();
        for (key, at) in old.into_iter().filter_map(|at| Some((old_key(at)?, at))) {
            waiting.entry(key).or_default().push_back(at);
        }
        for at in new {
            if let Some(old) = new_key(at).and_then(|key| waiting.get_mut(&key)?.pop_front()) {
                self.link(old, at);
            }
        }
    }

    fn link(&mut self, old: usize, new: usize) {
        self.partners[new] = Some(old);
        self.is_taken[old] = true;
    }

    fn leftovers(&self) -> (Vec<usize>, Vec<usize>) {
        let old = (0..self.is_taken.len()).filter(|&at| !self.is_taken[at]).collect();
        (old, (0..self.partners.len()).filter(|&at| self.partners[at].is_none()).collect())
    }
}
