//! Reconciling a map: its entries pair by key, and a `<<` stays while it gives the wanted data.

use super::Walk;
use crate::diagnostic::Result;
use crate::edit::Slot;
use crate::syntax::{Entry, Kind, Node};
use crate::value::{KeyIndex, Value};

impl<'t, 'v> Walk<'t, 'v> {
    pub(super) fn map(
        &mut self,
        old: Node<'t>,
        held: Option<&Value>,
        wanted: &'v Value,
    ) -> Result<()> {
        let (pairs, mut index) = (wanted.pairs(), KeyIndex::default());
        let entries: Vec<Entry<'t>> = old.entries().collect();
        // For each old entry its wanted pair, and for each wanted pair the last entry with its key.
        let mut partners: Vec<Option<usize>> = Vec::with_capacity(entries.len());
        let mut holders: Vec<Option<usize>> = vec![None; pairs.len()];
        for (at, entry) in entries.iter().enumerate() {
            let partner =
                if is_merge(*entry) { None } else { index.find(pairs, &Value::of(entry.head())?) };
            partner.into_iter().for_each(|partner| holders[partner] = Some(at));
            partners.push(partner);
        }
        let renamed = renaming(&entries, pairs, &partners, &holders)?;
        if let Some((at, partner)) = renamed {
            (partners[at], holders[partner]) = (Some(partner), Some(at));
        }

        // For each wanted pair that a merge brings in, whether that has the wanted value.
        let mut inherited: Vec<Option<bool>> = vec![None; pairs.len()];
        let (held, mut held_index) =
            (held.map(Value::pairs).unwrap_or_default(), KeyIndex::default());
        let mut kept: Vec<(Option<usize>, Slot<'t>)> = Vec::with_capacity(entries.len());
        for (at, (entry, partner)) in entries.iter().zip(partners).enumerate() {
            match partner {
                Some(partner) if renamed == Some((at, partner)) => {
                    self.editor.replace(entry.head(), pairs[partner].0.clone().restyled())
                }
                Some(_) => self.retain(entry.head())?,
                None if is_merge(*entry)
                    && self.merge(*entry, pairs, &mut index, &mut inherited)? => {}
                None => continue,
            }
            match partner.filter(|&partner| holders[partner] == Some(at)) {
                Some(partner) => {
                    let (key, item) = &pairs[partner];
                    // A plain `<<` is an ordinary key only until its value holds a map.
                    if entry.head().is_merge_key() && item.merge_sources().next().is_some() {
                        self.editor.replace(entry.head(), Value::string("<<"));
                    }
                    let held = held_index.find(held, key).map(|at| &held[at].1);
                    kept.push((Some(partner), self.entry(*entry, old, held, item)?))
                }
                None if is_merge(*entry) => kept.push((None, Slot::Keep(*entry))),
                None => kept.push((None, self.retain(entry.value).map(|()| Slot::Keep(*entry))?)),
            }
        }
        let added =
            (0..pairs.len()).filter(|&at| holders[at].is_none() && inherited[at] != Some(true));
        let slots = interleave(kept, added, |at| {
            Slot::New(Some(pairs[at].0.clone().restyled()), pairs[at].1.clone().restyled())
        });
        self.editor.set_entries(old, slots);
        Ok(())
    }

    /// Whether a `<<` can stay: it brings in no key that is unwanted. Notes, for each key that it
    /// brings, whether its value is the wanted one.
    fn merge(
        &mut self,
        entry: Entry<'t>,
        pairs: &[(Value, Value)],
        index: &mut KeyIndex,
        inherited: &mut [Option<bool>],
    ) -> Result<bool> {
        let is_list = entry.value.kind().is_seq();
        let parts: Vec<Node<'t>> =
            if is_list { entry.value.items().collect() } else { vec![entry.value] };
        // These follow their anchors. All else in the entry keeps its data.
        let looks_outside =
            |part: &Node<'t>| part.kind() == Kind::Alias && part.resolve().id() < entry.head().id();
        let mut values = Vec::with_capacity(parts.len());
        for part in &parts {
            let value = if looks_outside(part) {
                self.binding(*part).cloned()
            } else {
                Some(Value::of(*part)?)
            };
            let Some(value) = value else { return Ok(false) };
            values.push(value);
        }
        let mut merged = if is_list { Value::seq(values) } else { values.swap_remove(0) };

        let fit = |(key, item): &(Value, Value)| {
            index.find(pairs, key).map(|at| (at, *item == pairs[at].1))
        };
        let brought: Option<Vec<(usize, bool)>> =
            merged.merge_sources().flat_map(Value::pairs).map(fit).collect();
        let Some(brought) = brought.filter(|_| merged.merge_sources().next().is_some()) else {
            return Ok(false);
        };
        brought.into_iter().for_each(|(at, is_wanted)| _ = inherited[at].get_or_insert(is_wanted));

        self.retain(entry.head())?;
        if let Some(name) = entry.value.anchor().filter(|_| is_list) {
            merged.notes_mut().tag = entry.value.custom_tag();
            self.anchors.insert(name, (entry.value.id(), self.retained.alloc(merged)));
        }
        parts
            .into_iter()
            .filter(|part| !looks_outside(part))
            .try_for_each(|part| self.retain(part))?;
        Ok(true)
    }
}

fn is_merge(entry: Entry<'_>) -> bool {
    entry.head().is_merge_key() && entry.value.merge_sources().next().is_some()
}

/// If one key went and one came with the same value, the entry and the pair that are.
fn renaming(
    entries: &[Entry<'_>],
    pairs: &[(Value, Value)],
    partners: &[Option<usize>],
    holders: &[Option<usize>],
) -> Result<Option<(usize, usize)>> {
    let only_gap = |links: &[Option<usize>]| {
        let first = links.iter().position(Option::is_none)?;
        (links.iter().rposition(Option::is_none) == Some(first)).then_some(first)
    };
    let Some((gone, came)) = only_gap(partners).zip(only_gap(holders)) else { return Ok(None) };
    let (key, value) = (entries[gone].head(), entries[gone].value);
    let is_simple = (key.kind() == Kind::Plain || key.kind().is_quoted())
        && !key.has_properties()
        && !key.is_merge_key();
    let fits = pairs[came].0.text().is_some_and(|name| (1..200).contains(&name.len()));
    Ok((is_simple && fits && Value::of(value)? == pairs[came].1).then_some((gone, came)))
}

/// Places new entries among the kept ones. If the wanted map still has the old order, its author
/// chose their places too. If it was sorted or shuffled, they go last.
fn interleave<'t>(
    kept: Vec<(Option<usize>, Slot<'t>)>,
    added: impl Iterator<Item = usize>,
    new: impl Fn(usize) -> Slot<'t>,
) -> Vec<Slot<'t>> {
    let keeps_order = kept.iter().filter_map(|(partner, _)| *partner).is_sorted();
    let mut added = added.peekable();
    let mut slots = Vec::with_capacity(kept.len());
    for (partner, slot) in kept {
        while let Some(at) =
            added.next_if(|&at| keeps_order && partner.is_some_and(|partner| at < partner))
        {
            slots.push(new(at));
        }
        slots.push(slot);
    }
    slots.extend(added.map(new));
    slots
}
