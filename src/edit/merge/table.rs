//! Lining up the three versions of a collection's entries, so that each row is one entry.
//!
//! ```text
//! base     a  b  c  .  .
//! ours     a  .  c  x  y      ours deleted b, theirs edited c,
//! theirs   a  b  C  x  .      and both added x
//! ```
//!
//! First each side is paired with the base. `pairing` tries ever weaker signs on what is left:
//!
//! | Pass | Takes for one entry |
//! |---|---|
//! | `by_id` | Two with one key or name, or with no name and the same data. [`Naming`] says which |
//! | `by_flag` | `--max=1` and `--max=2` |
//! | `by_content` | `prod/db` and `test/db`, or two that `reconcile` finds alike and [`Naming::continues`] allows |
//! | `by_group` | Two steps of a Kptfile that run one function |
//! | `by_place` | Whatever stands where another has gone |
//!
//! Then the two sides are looked at together:
//!
//! | Pass | For example |
//! |---|---|
//! | `unpair_rivals` | Ours renamed `a` to `x`, and theirs added an `x`: ours has deleted `a` and added `x` |
//! | `unpair_guesses` | Ours has a rule elsewhere that is like the one theirs edited: ours is a new rule |
//! | `join_additions`, by name | Both added an `x`: one row |
//! | `settle_insertions` | Both put unnamed items in one gap: the same rows if they are equal, and else a conflict |
//! | `join_additions`, by data | Both added `- --debug`, in different places: one row |
//! | `keep_last_copies` | `x` stood twice, and each side removed another copy: one row, or a conflict |

use std::collections::BTreeMap;
use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use super::conflict::ConflictResolver;
use super::entry_text::EntryText;
use super::identity::{Id, Naming, tells_apart};
use super::pairing::Pairing;
use super::plan::same_data;
use super::{Cause, Conflict, Side, Sides};

/// One entry's versions.
pub(super) type Row<'t> = Sides<Option<EntryText<'t>>>;

/// Where an entry that only one side has stands among the rows that both have.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    Start,
    After(usize),
    End,
}

pub(super) struct Table<'a, 't> {
    pub entries: Sides<&'a [EntryText<'t>]>,
    /// Each entry's index on each side: the base's entries in order, and then the additions.
    rows: Vec<Sides<Option<usize>>>,
}

impl<'a, 't> Table<'a, 't> {
    pub fn new(
        entries: Sides<&'a [EntryText<'t>]>,
        naming: &Naming,
        resolver: &mut ConflictResolver<'_>,
    ) -> Self {
        let ids_by = |naming: &Naming| entries.map(|entries| naming.ids(entries));
        let ids = ids_by(naming);
        // Ports go by their numbers, but no two can have one name either.
        let has_second_key = matches!(naming, Naming::Fields(fields) if *fields != ["name"]);
        let names = (has_second_key && tells_apart("name", entries))
            .then(|| ids_by(&Naming::Fields(vec!["name".to_owned()])));
        let all_ids = || [&ids].into_iter().chain(&names);

        let mut pairings = Side::BOTH.map(|side| {
            // A port that keeps its name is the same port, even if it takes another's number.
            let first = names.as_ref().unwrap_or(&ids);
            let mut pairing = Pairing::by_id(&first.base, &first[side]);
            pairing.partners.by_key(|old| Some(ids.base[old]), |new| Some(ids[side][new]));
            pairing.by_likeness(naming, entries.base, entries[side]);
            pairing
        });
        for ids in all_ids() {
            unpair_rivals(&mut pairings, ids);
        }
        unpair_guesses(&mut pairings, &ids, entries);

        let mut table = Table::of_pairs(entries, &pairings);
        for ids in all_ids() {
            table.join_additions(|side, at| Some(ids[side][at]).filter(|id| id.is_name));
        }
        table.settle_insertions(&ids, naming, resolver);
        // Where nothing stands twice, one item that both added in different places is wanted once.
        if ids.ours.iter().any(|id| !id.is_name)
            && ids.as_ref().all().into_iter().all(|ids| are_distinct(ids))
        {
            table.join_additions(|side, at| Some(ids[side][at]));
        }
        table.keep_last_copies(&ids.base, resolver);
        table
    }

    fn of_pairs(entries: Sides<&'a [EntryText<'t>]>, pairings: &[Pairing; 2]) -> Self {
        let old_row = |at| Sides { base: Some(at), ..Sides::default() };
        let mut rows: Vec<_> = (0..entries.base.len()).map(old_row).collect();
        for (side, pairing) in Side::BOTH.into_iter().zip(pairings) {
            for (at, partner) in pairing.partners.of_new().iter().enumerate() {
                let row = partner.unwrap_or(rows.len());
                if partner.is_none() {
                    rows.push(Sides::default());
                }
                rows[row][side] = Some(at);
            }
        }
        Table { entries, rows }
    }

    /// Makes one row of two additions that have one key, wherever they stand.
    fn join_additions<K: Hash + Eq>(&mut self, key: impl Fn(Side, usize) -> Option<K>) {
        let mut ours = HashMap::default();
        for row in self.entries.base.len()..self.rows.len() {
            match (self.rows[row].ours, self.rows[row].theirs) {
                (Some(at), None) => ours.extend(key(Side::Ours, at).map(|key| (key, row))),
                (None, Some(at))
                    if let Some(twin) = key(Side::Theirs, at).and_then(|it| ours.remove(&it)) =>
                {
                    self.rows[twin].theirs = self.rows[row].theirs.take();
                }
                _ => {}
            }
        }
    }

    /// Where both sides put unnamed items in one place, they are the same or else a conflict.
    fn settle_insertions(
        &mut self,
        ids: &Sides<Vec<Id>>,
        naming: &Naming,
        resolver: &mut ConflictResolver<'_>,
    ) {
        let [our_gaps, mut their_gaps] = Side::BOTH.map(|side| self.gaps(side));
        for (gap, our_rows) in our_gaps {
            let their_rows = their_gaps.remove(&gap).unwrap_or_default();
            let mut runs = Sides { base: vec![], ours: our_rows, theirs: their_rows };
            for side in Side::BOTH {
                let is_unnamed =
                    |row: usize| self.rows[row][side].is_some_and(|at| !ids[side][at].is_name);
                runs[side].retain(|&row| !self.is_old(row) && is_unnamed(row));
            }
            if runs.ours.is_empty() || runs.theirs.is_empty() {
                continue;
            }
            let [our_data, their_data] = Side::BOTH.map(|side| {
                let entries = runs[side].iter().filter_map(|&row| self.row(row)[side]);
                entries.map(|entry| naming.id(entry.nodes)).collect::<Vec<_>>()
            });
            if our_data == their_data {
                for (&our_row, &their_row) in runs.ours.iter().zip(&runs.theirs) {
                    self.rows[our_row].theirs = self.rows[their_row].theirs.take();
                }
                continue;
            }
            let [ours, theirs] =
                Side::BOTH.map(|side| self.row(runs[side][0])[side].map(EntryText::value));
            let loser =
                resolver.resolve(Conflict { cause: Cause::Insertions, ours, theirs }).other();
            for &row in &runs[loser] {
                self.rows[row][loser] = None;
            }
        }
    }

    /// An entry that both sides still have must not go because they removed different copies of it.
    fn keep_last_copies(&mut self, ids: &[Id], resolver: &mut ConflictResolver<'_>) {
        // For each id, a row that only ours has left, and one that only theirs has.
        let mut left: HashMap<Id, Sides<Option<usize>>> = HashMap::default();
        for (row, &id) in ids.iter().enumerate().filter(|(row, _)| !self.is_shared(*row)) {
            for side in Side::BOTH.into_iter().filter(|&side| self.rows[row][side].is_some()) {
                left.entry(id).or_default()[side] = Some(row);
            }
        }
        for (_, id) in ids.iter().enumerate().filter(|(row, _)| self.is_shared(*row)) {
            left.remove(id);
        }
        let mut copies: Vec<_> =
            left.into_values().filter_map(|it| it.ours.zip(it.theirs)).collect();
        copies.sort_unstable();
        for (our_row, their_row) in copies {
            let [one, other] = [our_row, their_row].map(|row| self.entries.base[row].value());
            // Which copy of an unnamed item stays is data, as its place is all that it has.
            if ids[our_row].is_name && same_data(one, other) {
                self.rows[our_row].theirs = self.rows[their_row].theirs.take();
                continue;
            }
            let ours = self.row(our_row).ours.map(EntryText::value);
            let theirs = self.row(their_row).theirs.map(EntryText::value);
            let winner = resolver.resolve(Conflict { cause: Cause::Copies, ours, theirs });
            let (kept, lost) =
                if winner == Side::Ours { (our_row, their_row) } else { (their_row, our_row) };
            self.rows[kept].base = None;
            self.rows[lost][winner.other()] = None;
        }
    }

    pub fn row(&self, row: usize) -> Row<'t> {
        let Sides { base, ours, theirs } = self.rows[row];
        Sides {
            base: base.map(|at| self.entries.base[at]),
            ours: ours.map(|at| self.entries.ours[at]),
            theirs: theirs.map(|at| self.entries.theirs[at]),
        }
    }

    /// The rows that only `side` has, by where they stand there.
    pub fn gaps(&self, side: Side) -> BTreeMap<Gap, Vec<usize>> {
        let (mut gaps, mut gap) = (BTreeMap::<_, Vec<usize>>::new(), Gap::Start);
        for row in self.rows_on(side) {
            if self.is_shared(row) {
                gap = Gap::After(row);
            } else {
                gaps.entry(gap).or_default().push(row);
            }
        }
        // What was appended stays last, wherever the other side moves the entry before it.
        if let Some(last) = gaps.remove(&gap) {
            gaps.insert(Gap::End, last);
        }
        gaps
    }

    /// In that side's order.
    pub fn rows_on(&self, side: Side) -> Vec<usize> {
        let mut rows = vec![None; self.entries[side].len()];
        for (row, places) in self.rows.iter().enumerate() {
            if let Some(at) = places[side] {
                rows[at] = Some(row);
            }
        }
        rows.into_iter().flatten().collect()
    }

    pub fn is_shared(&self, row: usize) -> bool {
        self.rows[row].ours.is_some() && self.rows[row].theirs.is_some()
    }

    pub fn is_old(&self, row: usize) -> bool {
        self.rows[row].base.is_some()
    }
}

/// If both sides came by one name in different ways, it must not stand twice. A renaming then counts
/// as a deletion and an addition, which meets the other side's.
fn unpair_rivals(pairings: &mut [Pairing; 2], ids: &Sides<Vec<Id>>) {
    // Each name that a side has brought in, with the old entry that it gave it to.
    let new_names = |side: Side, pairing: &Pairing| {
        let mut names = HashMap::default();
        for (&id, &old) in ids[side].iter().zip(pairing.partners.of_new()) {
            if id.is_name && old.is_none_or(|old| ids.base[old] != id) {
                names.insert(id, old);
            }
        }
        names
    };
    let [ours, theirs] = &*pairings;
    let rivals = disputed(new_names(Side::Ours, ours), new_names(Side::Theirs, theirs));
    for (side, pairing) in Side::BOTH.into_iter().zip(pairings) {
        for (new, id) in ids[side].iter().enumerate() {
            if rivals.contains(id) {
                pairing.partners.unlink(new);
            }
        }
    }
}

/// An unnamed item that is only like one that has gone from another place may well be new, as RBAC
/// rules are all alike. The other side's edit to the old one must not land on it.
fn unpair_guesses(
    pairings: &mut [Pairing; 2],
    ids: &Sides<Vec<Id>>,
    entries: Sides<&[EntryText<'_>]>,
) {
    // Each old item that a side has edited, with what it has become.
    let edits = |side: Side, pairing: &Pairing| {
        let mut edits = HashMap::default();
        for (&id, &old) in ids[side].iter().zip(pairing.partners.of_new()) {
            if let Some(old) = old
                && !id.is_name
                && ids.base[old] != id
            {
                edits.insert(old, id);
            }
        }
        edits
    };
    let [ours, theirs] = &*pairings;
    let edited_two_ways = disputed(edits(Side::Ours, ours), edits(Side::Theirs, theirs));
    for pairing in pairings {
        for new in 0..pairing.partners.of_new().len() {
            if let Some(old) = pairing.partners.of_new()[new]
                && edited_two_ways.contains(&old)
                && entries.base[old].value().kind().is_collection()
                && !pairing.is_in_place(old, new)
            {
                pairing.partners.unlink(new);
            }
        }
    }
}

/// The keys that both have, with different values.
fn disputed<K: Hash + Eq, V: PartialEq>(
    mut ours: HashMap<K, V>,
    theirs: HashMap<K, V>,
) -> HashSet<K> {
    ours.retain(|key, value| theirs.get(key).is_some_and(|other| other != value));
    ours.into_keys().collect()
}

fn are_distinct(ids: &[Id]) -> bool {
    ids.iter().collect::<HashSet<_>>().len() == ids.len()
}
