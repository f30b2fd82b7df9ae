//! Which of the base's entries each entry of a side is. Ever weaker signs are tried on what is left:
//!
//! | Pass | Takes for one entry |
//! |---|---|
//! | `by_id` | Two with one key or name, or with no name and the same data. [`Naming`] says which |
//! | `by_flag` | `--max=1` and `--max=2` |
//! | `by_content` | `prod/db` and `test/db`, or two that `reconcile` finds alike and [`Naming::continues`] allows |
//! | `by_group` | Two steps of a Kptfile that run one function |
//! | `by_place` | Whatever stands where another has gone |

use std::cmp::Reverse;
use std::hash::Hash;

use foldhash::HashMap;

use super::entry_text::EntryText;
use super::flags::{self, Role};
use super::identity::{Id, Naming, name_of, upstream_name};
use super::steps::function_of;
use super::{Side, Sides};
use crate::edit::reconcile::{self, Group, Partners};
use crate::text::{self, Hunk};
use crate::yaml::{Audience, Node, Reading, Value};

/// Beyond so many entries of one name, they pair in their order.
const MOST_NAMESAKES: usize = 100;

/// Each entry's index on each side: the base's entries in order, our additions, and then theirs.
/// `names` are the ids of a second field that tells the entries apart, if they have one.
pub(super) fn pair_with_base(
    entries: Sides<&[EntryText<'_>]>,
    naming: &Naming,
    ids: &Sides<Vec<Id>>,
    names: &Option<Sides<Vec<Id>>>,
) -> Vec<Sides<Option<usize>>> {
    let mut pairings = Side::BOTH.map(|side| {
        // A port that keeps its name is the same port, even if it takes another's number.
        let first = names.as_ref().unwrap_or(ids);
        let mut pairing = Pairing::by_id(&first.base, &first[side]);
        pairing.partners.by_key(|old| Some(ids.base[old]), |new| Some(ids[side][new]));
        pairing.by_likeness(naming, entries.base, entries[side]);
        (side, pairing)
    });
    for ids in [ids].into_iter().chain(names) {
        unpair_contested_names(&mut pairings, ids);
    }
    unpair_guesses(&mut pairings, ids, entries.base);

    let old_row = |at| Sides { base: Some(at), ..Sides::default() };
    let mut rows = Vec::from_iter((0..entries.base.len()).map(old_row));
    for (side, pairing) in pairings {
        for (at, &partner) in pairing.partners.of_new().iter().enumerate() {
            let row = partner.unwrap_or(rows.len());
            if partner.is_none() {
                rows.push(Sides::default());
            }
            rows[row][side] = Some(at);
        }
    }
    rows
}

/// If both sides came by one name in different ways, it must not stand twice. A renaming then counts
/// as a deletion and an addition, which meets the other side's.
///
/// ```yaml
/// # Base       # Ours       # Theirs     # Ours has deleted `a`, and both have added an `x`
/// - name: a    - name: x    - name: a
///                           - name: x
/// ```
fn unpair_contested_names(pairings: &mut [(Side, Pairing); 2], ids: &Sides<Vec<Id>>) {
    // Each name that a side has brought in, with the old entry that it gave it to.
    let [ours, theirs] = pairings.each_ref().map(|(side, pairing)| {
        HashMap::from_iter(pairing.new_ids(*side, ids).filter(|(id, _)| id.is_name))
    });
    for (side, pairing) in pairings {
        for (new, id) in ids[*side].iter().enumerate() {
            if is_disputed(id, &ours, &theirs) {
                pairing.partners.unlink(new);
            }
        }
    }
}

/// An unnamed item that is only like one that has gone from another place may well be new, as RBAC
/// rules are all alike. The other side's edit to the old one must not land on it.
fn unpair_guesses(
    pairings: &mut [(Side, Pairing); 2],
    ids: &Sides<Vec<Id>>,
    base: &[EntryText<'_>],
) {
    // Each old item that a side has edited, with what it has become.
    let [ours, theirs] = pairings.each_ref().map(|(side, pairing)| {
        let unnamed = pairing.new_ids(*side, ids).filter(|(id, _)| !id.is_name);
        HashMap::from_iter(unnamed.filter_map(|(id, old)| Some((old?, id))))
    });
    for (side, pairing) in pairings {
        for new in 0..ids[*side].len() {
            if let Some(old) = pairing.partners.of_new()[new]
                && is_disputed(&old, &ours, &theirs)
                && base[old].value().kind().is_collection()
                && pairing.hunk_of_old(old) != pairing.hunk_of_new(new)
            {
                pairing.partners.unlink(new);
            }
        }
    }
}

/// Whether both sides have `key`, with different values.
fn is_disputed<K: Hash + Eq, V: Eq>(key: &K, ours: &HashMap<K, V>, theirs: &HashMap<K, V>) -> bool {
    ours.get(key).zip(theirs.get(key)).is_some_and(|(ours, theirs)| ours != theirs)
}

/// One side's entries, paired with the base's.
struct Pairing {
    partners: Partners,
    /// The stretches of old and of new entries in which a diff of the ids finds a change.
    hunks: Vec<Hunk>,
}

impl Pairing {
    fn by_id(old: &[Id], new: &[Id]) -> Pairing {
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
    fn by_likeness(&mut self, naming: &Naming, old: &[EntryText<'_>], new: &[EntryText<'_>]) {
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

    /// The id and the partner of each entry that is an addition, or whose id has changed.
    fn new_ids(
        &self,
        side: Side,
        ids: &Sides<Vec<Id>>,
    ) -> impl Iterator<Item = (Id, Option<usize>)> {
        let all = ids[side].iter().copied().zip(self.partners.of_new().iter().copied());
        all.filter(|&(id, old)| old.is_none_or(|old| ids.base[old] != id))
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
