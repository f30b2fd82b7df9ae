//! Reconciling a map, whose entries pair by key.

use super::Reconciler;
use crate::edit::Slot;
use crate::text::Result;
use crate::yaml::{Audience, Entry, Fields, KeyIndex, Kind, Node, Reading, Value, Walkable};

/// A longer name in the place of a key is more likely to be other data than a new name.
const LONGEST_NEW_NAME: usize = 200;

/// Which entries of a map are which wanted pairs.
struct KeyPairing {
    /// For each entry, its pair. A `<<` has none.
    pair_of: Vec<Option<usize>>,
    /// For each pair, its entry. Of duplicates that is the last, which is the one that counts.
    entry_of: Vec<Option<usize>>,
}

impl KeyPairing {
    fn link(&mut self, entry: usize, pair: usize) {
        self.pair_of[entry] = Some(pair);
        self.entry_of[pair] = Some(entry);
    }
}

impl<'t> Reconciler<'t, '_> {
    pub(super) fn map(
        &mut self,
        old: Node<'t>,
        current: Option<&Value>,
        wanted: &Value,
    ) -> Result<()> {
        let entries: Vec<Entry<'t>> = old.entries().collect();
        let pairs = wanted.pairs();
        let pairing = self.pair_keys(&entries, pairs)?;
        let current = current.map(Value::pairs).unwrap_or_default();
        let mut current_index = KeyIndex::new(self.audience.reading());
        let is_overridable = self.audience == Audience::Kubernetes && old.has_merge();
        let in_force =
            if is_overridable { old.fields(Reading::Kubernetes) } else { Fields::default() };

        let mut kept: Vec<(Option<usize>, Slot<'t>)> = Vec::with_capacity(entries.len());
        for (at, &entry) in entries.iter().enumerate() {
            let Some(pair) = pairing.pair_of[at] else {
                if entry.is_merge() {
                    kept.push((None, Slot::Keep(entry)));
                }
                continue;
            };
            let (key, value) = &pairs[pair];
            if pairing.entry_of[pair] != Some(at) {
                kept.push((None, Slot::Keep(entry)));
            } else if self.is_rightly_overridden(entry, &in_force, value)? {
                kept.push((Some(pair), Slot::Keep(entry)));
            } else {
                // In a map with a `<<`, a field's data need not be its entry's.
                let found = if is_overridable { None } else { current_index.find(current, key) };
                let slot = self.entry(entry, old, found.map(|at| &current[at].1), value)?;
                kept.push((Some(pair), slot));
            }
        }
        let added = (0..pairs.len()).filter(|&pair| pairing.entry_of[pair].is_none());
        let added =
            added.map(|pair| (pair, self.editor.new_slot(Some(&pairs[pair].0), &pairs[pair].1)));
        let slots = interleave(kept, added);
        self.editor.set_entries(old, slots);
        Ok(())
    }

    /// Pairs by name, and records the changes of keys that are respelt or renamed.
    fn pair_keys(&mut self, entries: &[Entry<'t>], pairs: &[(Value, Value)]) -> Result<KeyPairing> {
        let reading = self.audience.reading();
        let mut pairing =
            KeyPairing { pair_of: vec![None; entries.len()], entry_of: vec![None; pairs.len()] };
        let mut by_name = KeyIndex::new(reading);
        let mut by_text = KeyIndex::new(Reading::Core);
        let mut keys = Vec::with_capacity(entries.len());
        let mut unpaired = Vec::new();
        for (at, entry) in entries.iter().enumerate() {
            let key = Value::of_key(entry.head(), reading)?;
            match by_name.find(pairs, &key) {
                _ if entry.is_merge() => {}
                Some(pair) => pairing.link(at, pair),
                None => unpaired.push(at),
            }
            keys.push(key);
        }
        // `on` and `"on"` are two keys to Kubernetes, but surely one entry to their author.
        for at in unpaired {
            if let Some(pair) = by_text.find(pairs, &keys[at])
                && pairing.entry_of[pair].is_none()
            {
                pairing.link(at, pair);
            }
        }
        if let Some((at, pair)) = self.renaming(entries, pairs, &pairing)? {
            pairing.link(at, pair);
        }

        for (at, entry) in entries.iter().enumerate() {
            let Some(pair) = pairing.pair_of[at] else { continue };
            let (key, value) = &pairs[pair];
            // An `on` above an `"on"` is a duplicate to YAML 1.2, but a key of its own to Kubernetes.
            if pairing.entry_of[pair] != Some(at) && keys[at].same_key(key, Reading::Core) {
                continue;
            }
            // A plain `<<` is an ordinary key only until its value is a map, or a list of maps.
            let becomes_merge =
                entry.head().is_merge_key() && value.merge_sources().next().is_some();
            if becomes_merge || !self.audience.accepts_key(&keys[at], key) {
                self.editor.replace(entry.head(), key.clone().restyled());
            }
        }
        Ok(pairing)
    }

    /// If one key went and one came with the same value, the entry and the pair that are.
    fn renaming(
        &self,
        entries: &[Entry<'t>],
        pairs: &[(Value, Value)],
        pairing: &KeyPairing,
    ) -> Result<Option<(usize, usize)>> {
        let (Some(gone), Some(came)) = (only_gap(&pairing.pair_of), only_gap(&pairing.entry_of))
        else {
            return Ok(None);
        };
        let key = entries[gone].head();
        let (name, value) = &pairs[came];
        let is_renamed = (key.kind() == Kind::Plain || key.kind().is_quoted())
            && !key.has_properties()
            && !key.is_merge_key()
            && name.text().is_some_and(|name| (1..LONGEST_NEW_NAME).contains(&name.len()))
            && self.audience.accepts(&self.read(entries[gone].value)?, value);
        Ok(if is_renamed { Some((gone, came)) } else { None })
    }

    /// Whether a `<<` below this entry gives its field the wanted value, so that the entry's own
    /// value, which Kubernetes never reads, can be left alone.
    fn is_rightly_overridden(
        &self,
        entry: Entry<'t>,
        in_force: &Fields<'t>,
        wanted: &Value,
    ) -> Result<bool> {
        if in_force.is_empty() {
            return Ok(false);
        }
        match entry.head().key_name(Reading::Kubernetes).and_then(|name| in_force.get(&name)) {
            Some(&winner) if winner != entry.value => {
                Ok(self.audience.accepts(&self.read(winner)?, wanted))
            }
            _ => Ok(false),
        }
    }
}

/// The place of the one `None`, if there is just one.
fn only_gap(links: &[Option<usize>]) -> Option<usize> {
    let first = links.iter().position(Option::is_none)?;
    let last = links.iter().rposition(Option::is_none)?;
    if first == last { Some(first) } else { None }
}

/// Places new entries among the kept ones, each given with the number of its wanted pair. If the
/// wanted map still has the old order, its author chose their places too. If it was sorted or
/// shuffled, they go last.
fn interleave<'t>(
    kept: Vec<(Option<usize>, Slot<'t>)>,
    added: impl Iterator<Item = (usize, Slot<'t>)>,
) -> Vec<Slot<'t>> {
    let keeps_order = kept.iter().filter_map(|(pair, _)| *pair).is_sorted();
    let mut added = added.peekable();
    let mut slots = Vec::with_capacity(kept.len());
    for (pair, slot) in kept {
        if keeps_order && let Some(pair) = pair {
            while let Some((_, new)) = added.next_if(|(at, _)| *at < pair) {
                slots.push(new);
            }
        }
        slots.push(slot);
    }
    slots.extend(added.map(|(_, new)| new));
    slots
}
