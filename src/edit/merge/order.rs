//! The order of a merged collection's entries.
//!
//! ```text
//! base     a  b  c
//! ours     a  x  b  c      each addition follows the entry that it followed,
//! theirs   c  a  y  b      and the side that reordered gives the order
//! merged   c  a  x  y  b
//! ```

use super::conflict::ConflictResolver;
use super::entry_text::{EntryText, Parent};
use super::table::{Gap, Row, Table};
use super::{Cause, Conflict, Side, Sides, lines};

/// Every entry that either side has.
pub(super) fn in_order<'t>(
    table: &Table<'_, 't>,
    resolver: &mut ConflictResolver<'_>,
) -> Vec<Row<'t>> {
    let gaps = Side::BOTH.map(|side| table.gaps(side));
    let rows_in = |gap: Gap| gaps.iter().filter_map(move |gaps| gaps.get(&gap)).flatten().copied();
    let mut order: Vec<usize> = rows_in(Gap::Start).collect();
    for row in shared_rows(table, resolver) {
        order.push(row);
        order.extend(rows_in(Gap::After(row)));
    }
    order.extend(rows_in(Gap::End));
    let mut rows: Vec<Row<'t>> = order.into_iter().map(|row| table.row(row)).collect();
    drop_repeated_headings(&mut rows);
    rows
}

/// The rows that both sides have, in the order that they are to have.
fn shared_rows(table: &Table<'_, '_>, resolver: &mut ConflictResolver<'_>) -> Vec<usize> {
    let [ours, theirs] = Side::BOTH.map(|side| {
        table.rows_on(side).into_iter().filter(|&row| table.is_shared(row)).collect::<Vec<_>>()
    });
    let base = (0..table.entries.base.len()).filter(|&row| table.is_shared(row)).collect();
    let orders = Sides { base, ours, theirs };
    let old_rows = orders
        .as_ref()
        .map(|rows| rows.iter().filter(|&&row| table.is_old(row)).collect::<Vec<_>>());
    if let Some(side) = old_rows.winner() {
        return orders[side].clone();
    }
    if let Some(order) = with_both_moves(&orders) {
        return order;
    }
    let [ours, theirs] = Side::BOTH.map(|side| table.entries[side][0]);
    // The order of keys and of documents is no data.
    if ours.nodes.key.is_some() || ours.parent == Parent::File {
        return orders.ours;
    }
    let row = Sides { base: None, ours: Some(ours), theirs: Some(theirs) };
    orders[resolver.resolve(Conflict::of_row(Cause::Order, row))].clone()
}

/// `None` unless the sides moved different rows, in different places.
fn with_both_moves(orders: &Sides<Vec<usize>>) -> Option<Vec<usize>> {
    let merged = lines::merge_cleanly(orders.as_slices())?;
    let [found, wanted] = [&merged, &orders.ours].map(|rows| {
        let mut rows = rows.clone();
        rows.sort_unstable();
        rows
    });
    (found == wanted).then_some(merged)
}

/// An entry that is added right below a comment takes that over from the next entry. If both sides
/// did so, the comment stays above ours alone.
fn drop_repeated_headings(rows: &mut [Row<'_>]) {
    for run in rows.split_inclusive_mut(|row| row.base.is_some()) {
        let [additions @ .., Sides { base: Some(base), ours: Some(ours), theirs: Some(theirs) }] =
            run
        else {
            continue;
        };
        let heading = base.above().trim();
        let has_heading = |entry: &EntryText<'_>| entry.above().trim() == heading;
        let is_ours = |row: &Row<'_>| row.ours.as_ref().is_some_and(has_heading);
        if has_heading(ours) || has_heading(theirs) || !additions.iter().any(is_ours) {
            continue;
        }
        for row in additions.iter_mut().filter(|row| row.ours.is_none() && !heading.is_empty()) {
            row.theirs =
                row.theirs.map(|it| if has_heading(&it) { it.without_lines_above() } else { it });
        }
    }
}
