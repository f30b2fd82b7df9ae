//! Which of the base's entries each entry of one side is.

use std::cmp::Reverse;
use std::hash::Hash;

use super::entry_text::EntryText;
use super::flags::{self, Role};
use super::identity::{Id, Naming, name_of, upstream_name};
use super::steps::function_of;
use crate::edit::reconcile::{self, Group, Partners};
use crate::text::{self, Hunk};
use crate::yaml::{Audience, Node, Reading, Value};

/// Beyond so many entries of one name, they pair in their order.
const MOST_NAMESAKES: usize = 100;

pub(super) struct Pairing {
    pub partners: Partners,
    /// The stretches of old and of new entries in which a diff of the ids finds a change.
    hunks: Vec<Hunk>,
}

impl Pairing {
    pub fn by_id(old: &[Id], new: &[Id]) -> Pairing {
        // Of entries with one id, a diff knows best which is which.
        let hunks = text::changed_ranges(old, new);
        let mut partners = Partners::none(old.len(), new.len());
        let ends = Hunk { removed: old.len()..old.len(), added: new.len()..new.len() };
        let (mut old_at, mut new_at) = (0, 0);
        for Hunk { removed, added } in hunks.iter().chain([&ends]) {
            for (old, new) in (old_at..removed.start).zip(new_at..) {
                partners.link(old, new);
            }
            (old_at, new_at) = (removed.end, added.end);
        }
        partners.by_key(|at| Some(old[at]), |at| Some(new[at]));
        Pairing { partners, hunks }
    }

    /// Pairs the items that ids have left over. A map's key is never guessed at.
    pub fn by_likeness(&mut self, naming: &Naming, old: &[EntryText<'_>], new: &[EntryText<'_>]) {
        if matches!(naming, Naming::Keys) {
            return;
        }
        self.by_flag(old, new);
        let (old, new) = (EntryText::values(old), EntryText::values(new));
        self.by_content(naming, &old, &new);
        if matches!(naming, Naming::Steps(_)) {
            self.by_group(naming, &old, &new, |step| Some(function_of(step)));
        }
        self.by_place(&old, &new);
    }

    /// Whether both lie in one changed stretch, so that nothing has moved.
    pub fn is_in_place(&self, old: usize, new: usize) -> bool {
        self.hunk_of_old(old) == self.hunk_of_new(new)
    }

    fn hunk_of_old(&self, at: usize) -> usize {
        self.hunks.partition_point(|hunk| hunk.removed.end <= at)
    }

    fn hunk_of_new(&self, at: usize) -> usize {
        self.hunks.partition_point(|hunk| hunk.added.end <= at)
    }

    /// Pairs a flag that has a new value, and then a word that has a new flag before it.
    fn by_flag(&mut self, old: &[EntryText<'_>], new: &[EntryText<'_>]) {
        let old_hunks: Vec<_> = (0..old.len()).map(|at| self.hunk_of_old(at)).collect();
        let new_hunks: Vec<_> = (0..new.len()).map(|at| self.hunk_of_new(at)).collect();
        // Only a flag that holds its value can move without parting from it.
        fn role<'t>(item: EntryText<'t>, hunk: usize) -> Option<(Option<usize>, Role<'t>)> {
            let role = flags::role(item.value(), item.companion)?;
            Some((Some(hunk).filter(|_| !matches!(role, Role::Setting(_))), role))
        }
        self.partners.by_key(|at| role(old[at], old_hunks[at]), |at| role(new[at], new_hunks[at]));
        self.partners.by_key(
            |at| Some((old_hunks[at], old[at].value().scalar()?)),
            |at| Some((new_hunks[at], new[at].value().scalar()?)),
        );
    }

    /// Pairs collections, where one is plainly an edit of the other.
    fn by_content(&mut self, naming: &Naming, old: &[Node<'_>], new: &[Node<'_>]) {
        let upstream = |node: Node<'_>| {
            Some(node).filter(|it| it.is_resource() && !name_of(*it).is_empty()).map(upstream_name)
        };
        self.partners.by_key(|at| upstream(old[at]), |at| upstream(new[at]));
        let name = |node: Node<'_>| {
            let name = Some(name_of(node)).filter(|it| !it.is_empty())?;
            Some([node.text_at(&["kind"]).into_owned(), name.into_owned()])
        };
        self.by_group(naming, old, new, name);

        let Group { old: mut old_left, new: mut new_left } = self.partners.leftovers();
        old_left.retain(|&at| old[at].scalar().is_none());
        new_left.retain(|&at| new[at].scalar().is_none());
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
                self.partners.link(old_at, new_at);
            }
        }
    }

    /// Pairs those with one key. Of several, such as a resource in each of some namespaces that were
    /// all renamed, the most alike go together.
    fn by_group<K: Hash + Eq>(
        &mut self,
        naming: &Naming,
        old: &[Node<'_>],
        new: &[Node<'_>],
        key: impl Fn(Node<'_>) -> Option<K>,
    ) {
        for Group { old: olds, new: news } in
            self.partners.groups(|at| key(old[at]), |at| key(new[at]))
        {
            if !(2..=MOST_NAMESAKES).contains(&olds.len().max(news.len())) {
                continue;
            }
            let new_leaves: Vec<_> = news.iter().map(|&at| naming.leaves(new[at])).collect();
            let mut pairs = Vec::new();
            for old_at in olds {
                let old_leaves = naming.leaves(old[old_at]);
                for (&new_at, leaves) in news.iter().zip(&new_leaves) {
                    let shared = old_leaves.intersection(leaves).count();
                    let [was, is] =
                        [old[old_at], new[new_at]].map(|it| it.text_at(&["metadata", "namespace"]));
                    pairs.push((Reverse((shared, is.contains(&*was))), old_at, new_at));
                }
            }
            pairs.sort_unstable();
            for (_, old_at, new_at) in pairs {
                self.partners.link(old_at, new_at);
            }
        }
        self.partners.by_key(|at| key(old[at]), |at| key(new[at]));
    }

    /// An entry that stands where one has gone has replaced that, so that the other side's change to
    /// the old one is a conflict.
    fn by_place(&mut self, old: &[Node<'_>], new: &[Node<'_>]) {
        let kind =
            |node: Node<'_>| node.is_resource().then(|| node.text_at(&["kind"]).into_owned());
        self.partners.by_place(|old_at, new_at| kind(old[old_at]) == kind(new[new_at]));
    }
}
