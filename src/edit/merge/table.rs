//! Lining up the three versions of a collection's entries, so that each row is one entry.
//!
//! ```text
//! base     a  b  c  .  .
//! ours     a  .  c  x  y      ours deleted b, theirs edited c,
//! theirs   a  b  C  x  .      and both added x
//! ```
//!
//! `pairing` says which of the base's entries each side still has. This file deals with what only
//! shows when both sides are looked at: what both added, and what both removed a copy of.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::conflict::ConflictResolver;
use super::entry_text::EntryText;
use super::identity::{Id, Naming, tells_apart};
use super::pairing::pair_with_base;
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
    /// Each entry's index on each side: the base's entries in order, our additions, and then theirs.
    rows: Vec<Sides<Option<usize>>>,
}

impl<'a, 't> Table<'a, 't> {
    pub fn new(
        entries: Sides<&'a [EntryText<'t>]>,
        naming: &Naming,
        resolver: &mut ConflictResolver<'_>,
    ) -> Self {
        let ids = entries.map(|entries| naming.ids(entries));
        let names = second_ids(naming, entries);
        let mut table = Table { entries, rows: pair_with_base(entries, naming, &ids, &names) };
        table.join_additions(&ids, |id| id.is_name);
        if let Some(names) = &names {
            table.join_additions(names, |id| id.is_name);
        }
        table.resolve_insertions(&ids, naming, resolver);
        // Where nothing stands twice, one item that both added in different places is wanted once.
        if ids.ours.iter().any(|id| !id.is_name) && !has_repeats(&ids) {
            table.join_additions(&ids, |_| true);
        }
        table.keep_last_copies(&ids.base, resolver);
        table
    }

    /// Makes one row of two additions that have one id, wherever they stand.
    ///
    /// ```yaml
    /// # Base    # Ours    # Theirs    # Merged
    /// a: 1      x: 2      a: 1        x: 2
    ///           a: 1      x: 2        a: 1
    /// ```
    fn join_additions(&mut self, ids: &Sides<Vec<Id>>, may_join: fn(Id) -> bool) {
        let mut our_rows = HashMap::default();
        for row in self.entries.base.len()..self.rows.len() {
            match (self.rows[row].ours, self.rows[row].theirs) {
                (Some(at), None) if may_join(ids.ours[at]) => {
                    our_rows.insert(ids.ours[at], row);
                }
                (None, Some(at)) if let Some(our_row) = our_rows.remove(&ids.theirs[at]) => {
                    self.join(our_row, row);
                }
                _ => {}
            }
        }
    }

    /// Where both sides put unnamed items in one gap, they are the same items or else a conflict.
    ///
    /// ```yaml
    /// # Base    # Ours       # Theirs     # A conflict, since the order of `x` and `y` is data
    /// [a, b]    [a, x, b]    [a, y, b]
    /// ```
    fn resolve_insertions(
        &mut self,
        ids: &Sides<Vec<Id>>,
        naming: &Naming,
        resolver: &mut ConflictResolver<'_>,
    ) {
        let their_gaps = self.gaps(Side::Theirs);
        for (gap, our_rows) in self.gaps(Side::Ours) {
            let Some(their_rows) = their_gaps.get(&gap) else { continue };
            let ours = self.unnamed_additions(Side::Ours, &our_rows, ids);
            let theirs = self.unnamed_additions(Side::Theirs, their_rows, ids);
            if ours.is_empty() || theirs.is_empty() {
                continue;
            }
            let data = |side: Side, row: usize| self.row(row)[side].map(|it| naming.id(it.nodes));
            let our_data = ours.iter().map(|&row| data(Side::Ours, row));
            if our_data.eq(theirs.iter().map(|&row| data(Side::Theirs, row))) {
                for (our_row, their_row) in ours.into_iter().zip(theirs) {
                    self.join(our_row, their_row);
                }
            } else {
                let winner = resolver.resolve(self.conflict(Cause::Insertions, ours[0], theirs[0]));
                for row in if winner == Side::Ours { theirs } else { ours } {
                    self.rows[row][winner.other()] = None;
                }
            }
        }
    }

    fn unnamed_additions(&self, side: Side, rows: &[usize], ids: &Sides<Vec<Id>>) -> Vec<usize> {
        let is_unnamed = |row: usize| self.rows[row][side].is_some_and(|at| !ids[side][at].is_name);
        rows.iter().copied().filter(|&row| !self.is_old(row) && is_unnamed(row)).collect()
    }

    /// An entry that both sides still have must not go because they removed different copies of it.
    ///
    /// ```yaml
    /// # Base       # Ours    # Theirs    # A conflict, and not `[a]`
    /// [x, a, x]    [x, a]    [a, x]
    /// ```
    fn keep_last_copies(&mut self, ids: &[Id], resolver: &mut ConflictResolver<'_>) {
        for (our_row, their_row) in self.last_copies(ids) {
            let [one, other] = [our_row, their_row].map(|row| self.entries.base[row].value());
            // Which copy of an unnamed item stays is data, as its place is all that it has.
            if ids[our_row].is_name && same_data(one, other) {
                self.join(our_row, their_row);
                continue;
            }
            let winner = resolver.resolve(self.conflict(Cause::Copies, our_row, their_row));
            let (kept, lost) =
                if winner == Side::Ours { (our_row, their_row) } else { (their_row, our_row) };
            // As an addition, it is safe from the other side's deletion.
            self.rows[kept].base = None;
            self.rows[lost][winner.other()] = None;
        }
    }

    /// For each of the base's `ids` that both sides have, but in no one row: our row and theirs.
    fn last_copies(&self, ids: &[Id]) -> Vec<(usize, usize)> {
        let mut rows_by_id: HashMap<Id, Sides<Option<usize>>> = HashMap::default();
        for row in (0..ids.len()).filter(|&row| !self.is_shared(row)) {
            if let Some(side) = Side::BOTH.into_iter().find(|&it| self.rows[row][it].is_some()) {
                rows_by_id.entry(ids[row]).or_default()[side] = Some(row);
            }
        }
        for row in (0..ids.len()).filter(|&row| self.is_shared(row)) {
            rows_by_id.remove(&ids[row]);
        }
        let mut copies =
            Vec::from_iter(rows_by_id.into_values().filter_map(|it| it.ours.zip(it.theirs)));
        copies.sort_unstable();
        copies
    }

    fn join(&mut self, our_row: usize, their_row: usize) {
        self.rows[our_row].theirs = self.rows[their_row].theirs.take();
    }

    fn conflict(&self, cause: Cause, our_row: usize, their_row: usize) -> Conflict<'t> {
        Conflict::of_row(cause, Sides { theirs: self.row(their_row).theirs, ..self.row(our_row) })
    }

    pub fn row(&self, row: usize) -> Row<'t> {
        self.rows[row].zip(self.entries).map(|(at, entries)| Some(entries[at?]))
    }

    /// The rows that only `side` has, by where they stand there.
    pub fn gaps(&self, side: Side) -> BTreeMap<Gap, Vec<usize>> {
        let mut gaps: BTreeMap<Gap, Vec<usize>> = BTreeMap::new();
        let mut gap = Gap::Start;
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
        let mut rows =
            Vec::from_iter((0..self.rows.len()).filter(|&row| self.rows[row][side].is_some()));
        rows.sort_by_key(|&row| self.rows[row][side]);
        rows
    }

    pub fn is_shared(&self, row: usize) -> bool {
        self.rows[row].ours.is_some() && self.rows[row].theirs.is_some()
    }

    pub fn is_old(&self, row: usize) -> bool {
        self.rows[row].base.is_some()
    }
}

/// Ports go by their numbers, but no two can have one name either. Gives the ids of such names.
fn second_ids(naming: &Naming, entries: Sides<&[EntryText<'_>]>) -> Option<Sides<Vec<Id>>> {
    let goes_by_other_fields = matches!(naming, Naming::Fields(fields) if *fields != ["name"]);
    if !goes_by_other_fields || !tells_apart("name", entries) {
        return None;
    }
    let by_name = Naming::Fields(vec!["name".to_owned()]);
    Some(entries.map(|entries| by_name.ids(entries)))
}

fn has_repeats(ids: &Sides<Vec<Id>>) -> bool {
    ids.as_ref().all().iter().any(|ids| HashSet::from_iter(ids.iter()).len() < ids.len())
}
