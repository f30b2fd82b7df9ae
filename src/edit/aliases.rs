//! Making aliases and `<<` keys give the data that is wanted.
//!
//! Each stays for exactly as long as it still does, and is written out otherwise:
//!
//! ```yaml
//! # Before        # After `a` and `b` have become 2, and `c` has not
//! a: &x 1         a: &x 2
//! b: *x           b: *x
//! c: *x           c: 1
//! ```
//!
//! This runs once all other changes are recorded. It walks the document in the order that it will
//! have, beside the wanted data, and so knows at each alias what its anchor will stand for.

use foldhash::HashMap;
use typed_arena::Arena;

use super::{Content, Editor, Slot};
use crate::diagnostic::Result;
use crate::syntax::{Entry, Kind, Node, NodeId};
use crate::value::{Audience, KeyIndex, Reading, Value};

pub(super) fn settle<'t>(editor: &mut Editor<'t>, root: Node<'t>, wanted: &Value) -> Result<()> {
    let unchanged = Arena::new();
    let audience = Audience::of(root);
    Settler { editor, audience, anchors: HashMap::default(), unchanged: &unchanged }
        .node(root, wanted)
}

struct Settler<'e, 't, 'v> {
    editor: &'e mut Editor<'t>,
    audience: Audience,
    /// For each name, the last anchor that the new text has so far, and its value there.
    anchors: HashMap<&'t str, (NodeId, &'v Value)>,
    /// The values of nodes that are no part of the wanted data, such as keys.
    unchanged: &'v Arena<Value>,
}

/// One entry of a map as it is to be.
struct Planned<'t> {
    slot: Slot<'t>,
    /// Which of the wanted pairs it gives. `None` for a `<<`, and for the first of two duplicates.
    pair: Option<usize>,
}

impl<'t, 'v> Settler<'_, 't, 'v> {
    fn node(&mut self, node: Node<'t>, wanted: &'v Value) -> Result<()> {
        if let Some(name) = node.anchor() {
            self.anchors.insert(name, (node.id(), wanted));
        }
        if self.editor.replacement(node).is_some() {
            return Ok(());
        }
        if node.kind() == Kind::Alias && !self.still_gives(node, wanted) {
            self.editor.replace(node, wanted.clone().restyled());
        } else if node.kind().is_map() {
            self.map(node, wanted.pairs())?;
        } else if node.kind().is_seq() {
            for (slot, item) in self.editor.planned_slots(node).iter().zip(wanted.items()) {
                if let Slot::Keep(entry) = slot {
                    self.node(entry.value, item)?;
                }
            }
        }
        Ok(())
    }

    /// Walks a node whose data is to stay, since anchors may have changed around it.
    fn preserve(&mut self, node: Node<'t>) -> Result<()> {
        if node.kind().is_scalar() && !node.has_properties() {
            return Ok(());
        }
        let value = self.unchanged.alloc(Value::of(node, self.audience.reading())?);
        self.node(node, value)
    }

    /// What an alias will stand for, unless its anchor is gone or comes too late.
    fn binding(&self, alias: Node<'t>) -> Option<&'v Value> {
        let (id, value) = self.anchors.get(&alias.source()[1..])?;
        (*id == alias.resolve().id()).then_some(*value)
    }

    fn still_gives(&self, alias: Node<'t>, wanted: &Value) -> bool {
        let Some(bound) = self.binding(alias) else { return false };
        // `1.2` and `1.20` are one number, but two keys.
        self.audience.accepts(bound, wanted)
            && (!alias.is_key() || self.audience.accepts_key(bound, wanted))
    }

    fn map(&mut self, map: Node<'t>, wanted: &'v [(Value, Value)]) -> Result<()> {
        let mut index = KeyIndex::new(self.audience.reading());
        let planned = self.pair_up(map, wanted, &mut index)?;
        if map.has_merge() {
            return self.map_with_merges(map, planned, wanted, &mut index);
        }
        for Planned { slot, pair } in planned {
            if let Slot::Keep(entry) = slot {
                self.entry(entry, pair.map(|at| &wanted[at].1))?;
            }
        }
        Ok(())
    }

    fn entry(&mut self, entry: Entry<'t>, wanted: Option<&'v Value>) -> Result<()> {
        match self.editor.replacement(entry.head()) {
            Some(key) => self.node(entry.head(), self.unchanged.alloc(key.clone()))?,
            None => self.preserve(entry.head())?,
        }
        match wanted {
            Some(wanted) => self.node(entry.value, wanted),
            None => self.preserve(entry.value),
        }
    }

    /// A map's entries as they are to be, each with its wanted pair.
    fn pair_up(
        &self,
        map: Node<'t>,
        wanted: &[(Value, Value)],
        index: &mut KeyIndex,
    ) -> Result<Vec<Planned<'t>>> {
        let mut is_taken = vec![false; wanted.len()];
        let mut planned = Vec::new();
        // From the end, because the last of two duplicates is the one that counts.
        for slot in self.editor.planned_slots(map).into_iter().rev() {
            let key = match &slot {
                Slot::New(key, _) => key.clone(),
                Slot::Keep(entry) if entry.is_merge() => None,
                Slot::Keep(entry) => Some(match self.editor.replacement(entry.head()) {
                    Some(key) => key.clone(),
                    None => Value::of_key(entry.head(), self.audience.reading())?,
                }),
            };
            let pair = key.and_then(|key| index.find(wanted, &key)).filter(|&at| !is_taken[at]);
            if let Some(at) = pair {
                is_taken[at] = true;
            }
            planned.push(Planned { slot, pair });
        }
        planned.reverse();
        Ok(planned)
    }

    /// Keeps each `<<` that brings in no unwanted key, and gives the map an entry of its own for
    /// just those fields that no `<<` gives rightly. To Kubernetes a `<<` beats the keys above it, so
    /// such an entry goes below:
    ///
    /// ```yaml
    /// # Before, with size: small in *base      # After `size` has become `medium`
    /// size: large                              <<: *base
    /// <<: *base                                size: medium
    /// ```
    fn map_with_merges(
        &mut self,
        map: Node<'t>,
        planned: Vec<Planned<'t>>,
        wanted: &'v [(Value, Value)],
        index: &mut KeyIndex,
    ) -> Result<()> {
        let overridden = self.overridden_values(map);
        // For each wanted pair that the merges bring in, whether they give the wanted value.
        let mut is_inherited: Vec<Option<bool>> = vec![None; wanted.len()];
        let mut settled: Vec<Planned<'t>> = Vec::new();
        let mut after_merges = 0;
        for next in planned {
            match next.slot {
                Slot::Keep(entry) if entry.is_merge() => {
                    if let Some(brought) = self.keep_merge(entry, wanted, index, &settled)? {
                        let beaten = take_beaten(&mut settled, &brought, wanted);
                        self.note_inherited(&brought, wanted, &mut is_inherited);
                        settled.push(next);
                        settled.extend(beaten);
                    }
                    after_merges = settled.len();
                }
                Slot::Keep(entry) => {
                    let pair = next.pair.filter(|_| !overridden.contains_key(&entry.value.id()));
                    self.entry(entry, pair.map(|at| &wanted[at].1))?;
                    settled.push(next);
                }
                Slot::New(..) => settled.push(next),
            }
        }

        let mut lacking: Vec<bool> = is_inherited.iter().map(|it| *it != Some(true)).collect();
        let mut slots = Vec::with_capacity(settled.len());
        let mut insertion = 0;
        for (position, Planned { slot, pair }) in settled.into_iter().enumerate() {
            if let Some(at) = pair {
                let is_needed = std::mem::take(&mut lacking[at]);
                match &slot {
                    Slot::New(..) if !is_needed => continue,
                    Slot::Keep(entry) => {
                        let was_read_alike = overridden.get(&entry.value.id());
                        if was_read_alike.is_some_and(|&alike| alike || is_needed) {
                            self.rewrite(entry.value, &wanted[at].1)?;
                        }
                    }
                    Slot::New(..) => {}
                }
            }
            slots.push(slot);
            if position < after_merges {
                insertion = slots.len();
            }
        }
        let added = wanted.iter().zip(lacking).filter(|(_, lacks)| *lacks);
        let added = added.map(|((key, value), _)| Slot::restyled(Some(key), value));
        slots.splice(insertion..insertion, added);
        self.editor.forget_content(map);
        self.editor.set_entries(map, slots);
        Ok(())
    }

    /// In a resource, the map's own values that a `<<` overrides and that nothing has changed. The
    /// wanted data does not speak of them. With each, whether it equals the value that beats it.
    fn overridden_values(&self, map: Node<'t>) -> HashMap<NodeId, bool> {
        let mut overridden = HashMap::default();
        if self.audience != Audience::Kubernetes {
            return overridden;
        }
        let read = |node: Node<'t>| Value::of(node, Reading::Kubernetes).ok();
        let in_force = map.fields(Reading::Kubernetes);
        for (key, value) in map.pairs() {
            let winner = key.key_name(Reading::Kubernetes).and_then(|name| in_force.get(&name));
            if let Some(&winner) = winner
                && winner.parent() != Some(map)
                && self.editor.changes.range(value.subtree()).next().is_none()
            {
                overridden.insert(value.id(), read(value) == read(winner));
            }
        }
        overridden
    }

    /// Gives a node that was being preserved the wanted value after all.
    fn rewrite(&mut self, node: Node<'t>, wanted: &Value) -> Result<()> {
        if !self.audience.accepts(&Value::of(node, self.audience.reading())?, wanted) {
            for inner in node.descendants() {
                self.editor.changes.remove(&inner.id());
            }
            self.editor.replace(node, wanted.clone().restyled());
        }
        Ok(())
    }

    /// If a `<<` can stay, the wanted pairs that it brings in, each with whether its value is right.
    fn keep_merge(
        &mut self,
        entry: Entry<'t>,
        wanted: &[(Value, Value)],
        index: &mut KeyIndex,
        above: &[Planned<'t>],
    ) -> Result<Option<HashMap<usize, bool>>> {
        let is_list = entry.value.kind().is_seq();
        let sources: Vec<Node<'t>> =
            if is_list { entry.value.items().collect() } else { vec![entry.value] };
        // These follow their anchors. All else in the entry keeps its data.
        let looks_outside =
            |node: Node<'t>| node.kind() == Kind::Alias && node.resolve().id() < entry.head().id();
        let mut values = Vec::with_capacity(sources.len());
        for &source in &sources {
            if looks_outside(source) {
                let Some(bound) = self.binding(source) else { return Ok(None) };
                values.push(bound.clone());
            } else {
                values.push(Value::of(source, self.audience.reading())?);
            }
        }
        let mut merged = if is_list { Value::seq(values) } else { values.swap_remove(0) };
        if merged.merge_sources().next().is_none() {
            return Ok(None);
        }

        let mut brought = HashMap::default();
        for (key, value) in merged.merged_pairs(self.audience.reading()) {
            match index.find(wanted, &key) {
                Some(at) if self.audience.accepts_key(&key, &wanted[at].0) => {
                    brought.insert(at, self.audience.accepts(&value, &wanted[at].1));
                }
                _ => return Ok(None),
            }
        }
        // An entry that holds an anchor cannot move below what may use it.
        let is_fixed = |planned: &Planned<'t>| match planned.slot {
            Slot::Keep(entry) => entry.nodes().any(|node| node.anchor().is_some()),
            Slot::New(..) => false,
        };
        if above.iter().any(|planned| is_beaten(planned, &brought, wanted) && is_fixed(planned)) {
            return Ok(None);
        }

        self.preserve(entry.head())?;
        if is_list && let Some(name) = entry.value.anchor() {
            merged.notes_mut().tag = entry.value.custom_tag();
            self.anchors.insert(name, (entry.value.id(), self.unchanged.alloc(merged)));
        }
        for source in sources {
            if !looks_outside(source) {
                self.preserve(source)?;
            }
        }
        Ok(Some(brought))
    }

    /// Of two `<<` keys, Kubernetes takes the last and YAML 1.2 the first.
    fn note_inherited(
        &self,
        brought: &HashMap<usize, bool>,
        wanted: &[(Value, Value)],
        is_inherited: &mut [Option<bool>],
    ) {
        for (&at, &is_right) in brought {
            is_inherited[at] = Some(match is_inherited[at] {
                Some(first_is_right) if self.audience != Audience::Kubernetes => {
                    first_is_right && (is_right || wanted[at].1.notes().is_overridden)
                }
                _ => is_right,
            });
        }
    }
}

/// Whether a `<<` below this entry would override it with a wrong value. If the wanted data comes
/// from a text that has such an override too, it is meant.
fn is_beaten(
    entry: &Planned<'_>,
    brought: &HashMap<usize, bool>,
    wanted: &[(Value, Value)],
) -> bool {
    entry
        .pair
        .is_some_and(|at| brought.get(&at) == Some(&false) && !wanted[at].1.notes().is_overridden)
}

fn take_beaten<'t>(
    above: &mut Vec<Planned<'t>>,
    brought: &HashMap<usize, bool>,
    wanted: &[(Value, Value)],
) -> Vec<Planned<'t>> {
    above.extract_if(.., |entry| is_beaten(entry, brought, wanted)).collect()
}

impl<'t> Editor<'t> {
    /// The value that is to take the place of `node`, if any is.
    fn replacement(&self, node: Node<'t>) -> Option<&Value> {
        match self.changes.get(&node.id())?.content.as_ref()? {
            Content::Value { value, .. } => Some(value),
            Content::Entries(_) => None,
        }
    }

    fn planned_slots(&self, collection: Node<'t>) -> Vec<Slot<'t>> {
        match self.changes.get(&collection.id()).and_then(|change| change.content.as_ref()) {
            Some(Content::Entries(slots)) => slots.clone(),
            _ => collection.entries().map(Slot::Keep).collect(),
        }
    }
}
