//! Putting a collection's entries in an order, as far as that changes no data.
//!
//! ```yaml
//! # Before      # In alphabetical order, but for `a`, which waits for its anchor
//! z: &z 1       b: 2
//! b: 2          z: &z 1
//! a: *z         a: *z
//! ```

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use crate::edit::{Editor, Slot};
use crate::yaml::{Entry, Kind, Node, Reading};

/// `wanted` lists the entries' indexes. An entry that must follow others waits for them.
pub fn reorder<'t>(editor: &mut Editor<'t>, collection: Node<'t>, wanted: &[usize]) {
    // Which fields a `<<` gives is too costly to find out where aliases expand beyond the limit.
    if collection.has_merge() && !collection.tree().expansion().is_within_limit() {
        return;
    }
    let entries: Vec<Entry<'t>> = collection.entries().collect();
    let mut precedences = anchors_before_aliases(collection, &entries);
    precedences.extend(overriding_entries_last(collection, &entries));
    let order = if precedences.is_empty() { wanted } else { &nearest_order(wanted, &precedences) };
    editor.set_entries(collection, order.iter().map(|&index| Slot::Keep(entries[index])).collect());
}

/// The indexes of two entries that must stay in this order.
struct Precedence {
    earlier: usize,
    later: usize,
}

fn anchors_before_aliases(collection: Node<'_>, entries: &[Entry<'_>]) -> Vec<Precedence> {
    if !collection.tree().has_properties() {
        return Vec::new();
    }
    let entry_of =
        |node: Node<'_>| entries.partition_point(|entry| entry.value.subtree().end <= node.id());
    let is_inner_alias =
        |node: &Node<'_>| node.kind() == Kind::Alias && node.resolve().id() > collection.id();
    let aliases = collection.descendants().filter(is_inner_alias);
    aliases
        .map(|alias| Precedence { earlier: entry_of(alias.resolve()), later: entry_of(alias) })
        .filter(|it| it.earlier != it.later)
        .collect()
}

/// Of two entries that give one field, Kubernetes takes the later. One may be a `<<`.
fn overriding_entries_last(map: Node<'_>, entries: &[Entry<'_>]) -> Vec<Precedence> {
    let mut precedences = Vec::new();
    if !map.may_give_a_field_twice() {
        return precedences;
    }
    for reading in Reading::BOTH {
        let mut last_to_give = HashMap::default();
        for (later, entry) in entries.iter().enumerate() {
            for (name, _) in entry.fields(reading) {
                if let Some(earlier) = last_to_give.insert(name, later) {
                    precedences.push(Precedence { earlier, later });
                }
            }
        }
    }
    precedences
}

/// At each turn, the first entry of `wanted` that waits for no other.
fn nearest_order(wanted: &[usize], precedences: &[Precedence]) -> Vec<usize> {
    let mut waits_for = vec![0; wanted.len()];
    let mut followers = vec![Vec::new(); wanted.len()];
    for &Precedence { earlier, later } in precedences {
        waits_for[later] += 1;
        followers[earlier].push(later);
    }
    let mut place = vec![0; wanted.len()];
    for (at, &index) in wanted.iter().enumerate() {
        place[index] = at;
    }
    let free = (0..wanted.len()).filter(|&index| waits_for[index] == 0);
    let mut ready: BinaryHeap<Reverse<usize>> = free.map(|index| Reverse(place[index])).collect();
    let mut order = Vec::with_capacity(wanted.len());
    while let Some(Reverse(at)) = ready.pop() {
        order.push(wanted[at]);
        for &follower in &followers[wanted[at]] {
            waits_for[follower] -= 1;
            if waits_for[follower] == 0 {
                ready.push(Reverse(place[follower]));
            }
        }
    }
    order
}
