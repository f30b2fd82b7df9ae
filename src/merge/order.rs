//! Lining up the three versions of a collection's entries, in the order that they are to have.
//!
//! ```text
//! base     a  b  c
//! ours     a  x  b  c      each addition follows the entry that it followed,
//! theirs   c  a  y  b      and the side that reordered gives the order
//! merged   c  a  x  y  b
//! ```

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::conflict::Referee;
use super::identity::{Id, Naming, name_of, tells_apart};
use super::item::{Home, Item};
use super::pairing::Pairing;
use super::{Cause, Clash, Side, Sides};
use crate::syntax::Node;

/// One entry's versions.
pub(super) type Row<'t> = Sides<Option<Item<'t>>>;

/// Every entry that either side has.
pub(super) fn line_up<'t>(
    items: Sides<&[Item<'t>]>,
    naming: &Naming,
    referee: &mut Referee<'_>,
) -> Vec<Row<'t>> {
    let ids = items.map(|items| items.iter().map(|item| naming.id(item.entry)).collect::<Vec<_>>());
    let mut table = Table { items, rows: rows_of(items, &ids, naming), ids };
    table.join_named_additions(naming);
    table.join_unnamed_additions(referee);
    let rows = table.in_order(naming, referee).into_iter();
    let item = |items: &[Item<'t>], at: Option<usize>| at.map(|at| items[at]);
    rows.map(|row| Sides {
        base: item(items.base, row.base),
        ours: item(items.ours, row.ours),
        theirs: item(items.theirs, row.theirs),
    })
    .collect()
}

/// An entry's index on each side.
type Places = Sides<Option<usize>>;

struct Table<'a, 't> {
    items: Sides<&'a [Item<'t>]>,
    ids: Sides<Vec<Id>>,
    /// The base's entries in order, and then the additions.
    rows: Vec<Places>,
}

fn rows_of(items: Sides<&[Item<'_>]>, ids: &Sides<Vec<Id>>, naming: &Naming) -> Vec<Places> {
    let values =
        items.map(|items| items.iter().map(|item| item.value()).collect::<Vec<Node<'_>>>());
    let partners = Side::BOTH.map(|side| {
        let mut pairing = Pairing::by_id(&ids.base, &ids[side]);
        if !matches!(naming, Naming::Keys) {
            pairing.by_content(naming, &values.base, &values[side]);
            pairing.by_place();
        }
        pairing.partners
    });
    let mut rows: Vec<Places> =
        (0..ids.base.len()).map(|at| Sides { base: Some(at), ..Sides::default() }).collect();
    for (side, own, others) in
        [(Side::Ours, &partners[0], &partners[1]), (Side::Theirs, &partners[1], &partners[0])]
    {
        // For each name that is new on the other side, the entry that has it there.
        let renamed_there = ids[side.other()].iter().zip(others);
        let renamed_there: HashMap<Id, Option<usize>> = renamed_there
            .filter(|(id, old)| id.is_name && old.is_none_or(|old| ids.base[old] != **id))
            .map(|(id, old)| (*id, *old))
            .collect();
        for (at, (id, &partner)) in ids[side].iter().zip(own).enumerate() {
            // If both sides came by one name in different ways, it must not stand twice.
            let is_rival = |old: &usize| {
                ids.base[*old] != *id && renamed_there.get(id).is_some_and(|it| *it != partner)
            };
            let row = partner.filter(|old| !is_rival(old)).unwrap_or_else(|| {
                rows.push(Sides::default());
                rows.len() - 1
            });
            rows[row][side] = Some(at);
        }
    }
    rows
}

impl<'t> Table<'_, 't> {
    /// Makes one row of two additions that have one name, wherever they stand.
    fn join_named_additions(&mut self, naming: &Naming) {
        let ids = self.ids.clone();
        self.join_by(|side, at| Some(ids[side][at]).filter(|id| id.is_name));
        // Two ports with different numbers cannot have one name either.
        let items = self.items;
        if matches!(naming, Naming::Fields(_)) && tells_apart("name", items) {
            self.join_by(|side, at| Some(name_of(items[side][at].value())));
        }
    }

    fn join_by<K: std::hash::Hash + Eq>(&mut self, key: impl Fn(Side, usize) -> Option<K>) {
        let mut ours = HashMap::default();
        for row in self.ids.base.len()..self.rows.len() {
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
    fn join_unnamed_additions(&mut self, referee: &mut Referee<'_>) {
        let [ours, mut theirs] = Side::BOTH.map(|side| self.gaps(side));
        for (anchor, our_rows) in ours {
            let their_rows = theirs.remove(&anchor).unwrap_or_default();
            let unnamed = |rows: &[usize], side: Side| -> Vec<(usize, usize)> {
                let added = rows.iter().filter(|&&row| self.rows[row].base.is_none());
                let places = added.filter_map(|&row| Some((row, self.rows[row][side]?)));
                places.filter(|&(_, at)| !self.ids[side][at].is_name).collect()
            };
            let runs = Sides {
                base: vec![],
                ours: unnamed(&our_rows, Side::Ours),
                theirs: unnamed(&their_rows, Side::Theirs),
            };
            let (Some(&(_, our_first)), Some(&(_, their_first))) =
                (runs.ours.first(), runs.theirs.first())
            else {
                continue;
            };
            let ids = |side: Side| {
                runs[side].iter().map(|&(_, at)| self.ids[side][at]).collect::<Vec<_>>()
            };
            if ids(Side::Ours) == ids(Side::Theirs) {
                for (&(our_row, _), &(their_row, _)) in runs.ours.iter().zip(&runs.theirs) {
                    self.rows[our_row].theirs = self.rows[their_row].theirs.take();
                }
            } else {
                let loser =
                    referee.settle(self.clash(Cause::Insertions, our_first, their_first)).other();
                for &(row, _) in &runs[loser] {
                    self.rows[row][loser] = None;
                }
            }
        }
    }

    fn in_order(&self, naming: &Naming, referee: &mut Referee<'_>) -> Vec<Places> {
        let [ours, theirs] = Side::BOTH.map(|side| {
            self.rows_on(side).into_iter().filter(|&row| self.is_shared(row)).collect::<Vec<_>>()
        });
        let shared = Sides {
            base: (0..self.rows.len()).filter(|&row| self.is_shared(row)).collect(),
            ours,
            theirs,
        };
        let old_rows = shared
            .as_ref()
            .map(|rows| rows.iter().filter(|&&row| row < self.ids.base.len()).collect::<Vec<_>>());
        // The order of keys and of documents is no data.
        let is_list = !matches!(naming, Naming::Keys)
            && self.items.ours.iter().any(|it| it.home != Home::File);
        let leader = match old_rows.winner() {
            Some(side) => side,
            None if is_list => referee.settle(self.clash(Cause::Order, 0, 0)),
            None => Side::Ours,
        };
        let gaps = Side::BOTH.map(|side| self.gaps(side));
        let mut order = Vec::with_capacity(self.rows.len());
        for anchor in [None].into_iter().chain(shared[leader].iter().copied().map(Some)) {
            order.extend(anchor);
            order.extend(gaps.iter().filter_map(|gaps| gaps.get(&anchor)).flatten());
        }
        order.into_iter().map(|row: usize| self.rows[row]).collect()
    }

    /// The rows that only `side` has, by the shared row that they follow there.
    fn gaps(&self, side: Side) -> BTreeMap<Option<usize>, Vec<usize>> {
        let (mut gaps, mut anchor) = (BTreeMap::<_, Vec<usize>>::new(), None);
        for row in self.rows_on(side) {
            if self.is_shared(row) {
                anchor = Some(row);
            } else {
                gaps.entry(anchor).or_default().push(row);
            }
        }
        gaps
    }

    /// In that side's order.
    fn rows_on(&self, side: Side) -> Vec<usize> {
        let mut rows = vec![None; self.items[side].len()];
        for (row, places) in self.rows.iter().enumerate() {
            if let Some(at) = places[side] {
                rows[at] = Some(row);
            }
        }
        rows.into_iter().flatten().collect()
    }

    fn is_shared(&self, row: usize) -> bool {
        self.rows[row].ours.is_some() && self.rows[row].theirs.is_some()
    }

    fn clash(&self, cause: Cause, ours: usize, theirs: usize) -> Clash<'t> {
        Clash {
            cause,
            ours: Some(self.items.ours[ours].value()),
            theirs: Some(self.items.theirs[theirs].value()),
        }
    }
}
