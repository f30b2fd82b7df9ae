//! The record that every pairing keeps, and the passes that they share.

use std::hash::Hash;

use foldhash::HashMap;

use crate::kube::{IDENTITY_FIELDS, item_identity};
use crate::yaml::Walkable;

/// Which of some old things each of some new ones is. A pass looks only at those that have no
/// partner yet, so the surest sign goes first.
pub struct Partners {
    of_new: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

/// Indexes of old things and of new ones, each in order.
#[derive(Default)]
pub struct Group {
    pub old: Vec<usize>,
    pub new: Vec<usize>,
}

impl Partners {
    pub fn none(old_count: usize, new_count: usize) -> Partners {
        Partners { of_new: vec![None; new_count], is_taken: vec![false; old_count] }
    }

    /// For each new thing, the index of its old one.
    pub fn of_new(&self) -> &[Option<usize>] {
        &self.of_new
    }

    pub fn into_vec(self) -> Vec<Option<usize>> {
        self.of_new
    }

    /// An earlier link of either stands.
    pub fn link(&mut self, old: usize, new: usize) {
        if self.of_new[new].is_none() && !self.is_taken[old] {
            self.of_new[new] = Some(old);
            self.is_taken[old] = true;
        }
    }

    pub fn unlink(&mut self, new: usize) {
        if let Some(old) = self.of_new[new].take() {
            self.is_taken[old] = false;
        }
    }

    pub fn leftovers(&self) -> Group {
        Group {
            old: (0..self.is_taken.len()).filter(|&at| !self.is_taken[at]).collect(),
            new: (0..self.of_new.len()).filter(|&at| self.of_new[at].is_none()).collect(),
        }
    }

    /// The leftovers of each key that both old and new ones have. The groups come in any order.
    pub fn groups<K: Hash + Eq>(
        &self,
        old_key: impl Fn(usize) -> Option<K>,
        new_key: impl Fn(usize) -> Option<K>,
    ) -> Vec<Group> {
        let Group { old, new } = self.leftovers();
        if old.is_empty() || new.is_empty() {
            return Vec::new();
        }
        let mut groups: HashMap<K, Group> = HashMap::default();
        for (key, at) in old.into_iter().filter_map(|at| Some((old_key(at)?, at))) {
            groups.entry(key).or_default().old.push(at);
        }
        for at in new {
            if let Some(group) = new_key(at).and_then(|key| groups.get_mut(&key)) {
                group.new.push(at);
            }
        }
        groups.into_values().filter(|group| !group.new.is_empty()).collect()
    }

    /// Those with one key pair in their order.
    pub fn by_key<K: Hash + Eq>(
        &mut self,
        old_key: impl Fn(usize) -> Option<K>,
        new_key: impl Fn(usize) -> Option<K>,
    ) {
        for Group { old, new } in self.groups(old_key, new_key) {
            for (old, new) in old.into_iter().zip(new) {
                self.link(old, new);
            }
        }
    }

    /// Pairs a list's items by what names them: the `list_keys` of its type, a resource's name, and
    /// last the fields that tend to.
    pub fn by_identity<'t, Item: Walkable<'t>>(
        &mut self,
        old: impl Fn(usize) -> Item,
        new: impl Fn(usize) -> Item,
        list_keys: &[String],
    ) {
        self.by_key(|at| item_identity(old(at), list_keys), |at| item_identity(new(at), list_keys));
        // Without the group, since a tool that migrates a kind to another has edited the same item.
        let resource = |item: Item| {
            let metadata = |key| item.text_below(&["metadata", key]);
            Some((item.text_below(&["kind"])?, metadata("name")?, metadata("namespace")))
        };
        self.by_key(|at| resource(old(at)), |at| resource(new(at)));
        for keys in IDENTITY_FIELDS.chunks(1) {
            self.by_key(|at| item_identity(old(at), keys), |at| item_identity(new(at), keys));
        }
    }

    /// A new thing has replaced the old one in whose place it stands, if `fits(old, new)`.
    pub fn by_place(&mut self, fits: impl Fn(usize, usize) -> bool) {
        let mut next = 0;
        for new in 0..self.of_new.len() {
            let is_free = self.is_taken.get(next) == Some(&false);
            if self.of_new[new].is_none() && is_free && fits(next, new) {
                self.link(next, new);
            }
            next = self.of_new[new].map_or(next, |old| old + 1);
        }
    }
}
