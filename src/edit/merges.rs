//! Making a map with `<<` keys give the data that is wanted.
//!
//! A `<<` stays unless it brings in an unwanted key. The map gets an entry of its own for just those
//! fields that no `<<` gives rightly. To Kubernetes a `<<` beats the keys above it, so such an entry
//! goes below:
//!
//! ```yaml
//! # Before, with size: small in *base      # After `size` has become `medium`
//! size: large                              <<: *base
//! <<: *base                                size: medium
//! ```

use foldhash::{HashMap, HashSet};

use super::aliases::{Planned, Settler, WantedPairs};
use super::{Editor, Slot};
use crate::text::Result;
use crate::yaml::{Audience, Entry, Fields, Kind, Node, NodeId, Reading, Value};

/// One map, as far as it has been walked.
struct MergingMap<'t, 'v> {
    wanted: WantedPairs<'v>,
    audience: Audience,
    /// The fields that Kubernetes read before the edit.
    old_fields: Fields<'t>,
    entries: Vec<Planned<'t>>,
    /// For each wanted pair that is merged in, what the `<<` keys make of it.
    inherited: HashMap<usize, Inherited>,
    /// How many of `entries` must stay above any that is added or moved.
    end_of_merges: usize,
}

/// A wanted pair that one `<<` brings in.
struct Brought {
    pair: usize,
    key: Value,
    is_right: bool,
}

/// A wanted pair that some `<<` keys bring in.
struct Inherited {
    key: Value,
    /// Whether the map needs no entry of its own for it.
    is_right: bool,
    /// The place in `entries` of the last that brings it in.
    last_place: usize,
    /// Those that would override an entry above them with a wrong value, each with its place.
    wrong_merges: Vec<(usize, NodeId)>,
}

impl<'t, 'v> Settler<'_, 't, 'v> {
    pub fn map_with_merges(
        &mut self,
        node: Node<'t>,
        planned: Vec<Planned<'t>>,
        wanted: WantedPairs<'v>,
    ) -> Result<()> {
        let mut map = MergingMap::new(node, wanted, self.audience);
        let overridden = self.overridden_values(node, &map.old_fields);
        for next in planned {
            match next.slot {
                Slot::Keep(entry) if entry.is_merge() => {
                    self.merge(entry, &mut map)?;
                    continue;
                }
                Slot::Keep(entry) if overridden.contains_key(&entry.value.id()) => {
                    self.entry(entry, None)?
                }
                Slot::Keep(entry) => self.entry(entry, next.pair.map(|it| map.wanted.value(it)))?,
                Slot::New(..) => {}
            }
            map.entries.push(next);
        }
        // The first two read places in `entries`, which the second then changes.
        self.revive_overridden(&map, &overridden)?;
        self.move_overridden_below_merges(&mut map);
        // `end_of_merges` is still below every `<<`, since those have only moved up.
        map.own_what_is_not_inherited(self.editor);
        // Last, when all new keys are known.
        self.avoid_twins(&mut map);
        self.editor.forget_content(node);
        self.editor.set_entries(node, map.entries.into_iter().map(|it| it.slot).collect());
        Ok(())
    }

    /// The map's own values that a `<<` overrides and that nothing has changed. The wanted data does
    /// not speak of them. With each, whether it equals the value that beats it.
    fn overridden_values(&self, map: Node<'t>, in_force: &Fields<'t>) -> HashMap<NodeId, bool> {
        let mut overridden = HashMap::default();
        if self.audience != Audience::Kubernetes {
            return overridden;
        }
        let read = |node: Node<'t>| Value::of(node, Reading::Kubernetes).ok();
        for (key, value) in map.pairs() {
            if let Some(name) = key.key_name(Reading::Kubernetes)
                && let Some(&winner) = in_force.get(&name)
                && winner.parent() != Some(map)
                && self.recorded.range(value.subtree()).next().is_none()
                && self.editor.replacement(value).is_none()
            {
                overridden.insert(value.id(), read(value) == read(winner));
            }
        }
        overridden
    }

    /// An overridden value changes if it counts again, or if it has repeated the one that counts.
    fn revive_overridden(
        &mut self,
        map: &MergingMap<'t, 'v>,
        overridden: &HashMap<NodeId, bool>,
    ) -> Result<()> {
        for (place, planned) in map.entries.iter().enumerate() {
            let Planned { slot: Slot::Keep(entry), pair: Some(pair) } = *planned else { continue };
            let Some(&was_repetition) = overridden.get(&entry.value.id()) else { continue };
            let stays_overridden =
                map.inherited.get(&pair).is_some_and(|it| it.is_right && it.last_place > place);
            if stays_overridden && (!was_repetition || holds_anchor(entry)) {
                continue;
            }
            let wanted = map.wanted.value(pair);
            if self.audience.accepts(&Value::of(entry.value, Reading::Kubernetes)?, wanted) {
                continue;
            }
            if holds_anchor(entry) {
                self.hindsight.rewrites.push((entry.value, self.editor.styled(wanted)));
            } else {
                self.editor.overwrite(entry.value, self.editor.styled(wanted));
            }
        }
        Ok(())
    }

    /// Moves below the last `<<` each entry that one would override wrongly. If the entry cannot
    /// move, such a `<<` has to go.
    fn move_overridden_below_merges(&mut self, map: &mut MergingMap<'t, 'v>) {
        let below = map.entries.split_off(map.end_of_merges);
        let mut moved = Vec::new();
        for (place, planned) in std::mem::take(&mut map.entries).into_iter().enumerate() {
            let culprits = map.wrong_merges_below(place, planned.pair);
            if culprits.is_empty() {
                map.entries.push(planned);
                continue;
            }
            if let Slot::Keep(entry) = planned.slot
                && !self.can_move_down(entry)
            {
                self.hindsight.dropped_merges.extend(culprits);
            }
            moved.push(planned);
        }
        map.entries.extend(moved);
        map.entries.extend(below);
    }

    /// No anchor may pass what uses it, and no alias another anchor of its name.
    fn can_move_down(&self, entry: Entry<'t>) -> bool {
        let is_rebound = |node: Node<'t>| {
            node.kind() == Kind::Alias
                && self.editor.replacement(node).is_none()
                && self.binding(node).is_none()
        };
        !holds_anchor(entry) && !entry.nodes().any(is_rebound)
    }

    /// Adds a `<<` to `map`, if it can stay.
    fn merge(&mut self, entry: Entry<'t>, map: &mut MergingMap<'t, 'v>) -> Result<()> {
        if !self.hindsight.dropped_merges.contains(&entry.value.id())
            && let Some(merged) = self.merged_value(entry)?
            && let Some(brought) = self.brought_pairs(entry, &merged, map)
        {
            self.preserve_merge(entry, merged)?;
            map.push_merge(entry, brought);
        }
        map.end_of_merges = map.entries.len();
        Ok(())
    }

    /// The value that a `<<` will have. `None` if an anchor of it is gone or holds a map no more.
    fn merged_value(&self, entry: Entry<'t>) -> Result<Option<Value>> {
        let mut values = Vec::new();
        for source in sources(entry) {
            if !looks_outside(source, entry) {
                values.push(Value::of(source, self.audience.reading())?);
                continue;
            }
            match self.binding(source) {
                // kubectl refuses a whole file in which a `<<` names anything but maps.
                Some(bound) if bound.is_map() || !source.is_map() => values.push(bound.clone()),
                _ => return Ok(None),
            }
        }
        let merged =
            if entry.value.kind().is_seq() { Some(Value::seq(values)) } else { values.pop() };
        Ok(merged.filter(|merged| merged.merge_sources().next().is_some()))
    }

    /// `None` if `merged` brings in a key that the map must not have.
    fn brought_pairs(
        &self,
        entry: Entry<'t>,
        merged: &Value,
        map: &mut MergingMap<'t, 'v>,
    ) -> Option<Vec<Brought>> {
        let values =
            if entry.value.kind().is_seq() { merged.items() } else { std::slice::from_ref(merged) };
        let mut brought = Vec::new();
        let mut seen = HashSet::default();
        for (source, value) in sources(entry).into_iter().zip(values) {
            let brought_before = source.fields(Reading::Kubernetes);
            for (key, value) in value.merge_sources().flat_map(Value::pairs) {
                let pair = map.wanted.find(key)?;
                let (wanted_key, wanted_value) = &map.wanted.pairs[pair];
                if !self.audience.accepts_key(key, wanted_key) {
                    return None;
                }
                // A key that stays in its source stays as it is written.
                let key = match key_named(key, &brought_before) {
                    Some(old) if self.audience.accepts_key(&old, key) => old,
                    _ if key_named(key, &map.old_fields).is_some_and(|it| are_twins(&it, key)) => {
                        return None;
                    }
                    _ => key.clone(),
                };
                // In a list, earlier maps win.
                if seen.insert(pair) {
                    let is_right = self.audience.accepts(value, wanted_value);
                    brought.push(Brought { pair, key, is_right });
                }
            }
        }
        Some(brought)
    }

    /// Gives each key that is written anew the type of the one that it overrides or stands in for.
    fn avoid_twins(&mut self, map: &mut MergingMap<'t, 'v>) {
        for Planned { slot, pair } in &mut map.entries {
            let key = match slot {
                Slot::New(key, _) => key.as_ref(),
                Slot::Keep(entry) => self.editor.replacement(entry.head()),
            };
            let Some(key) = key else { continue };
            let model = match pair.and_then(|pair| map.inherited.get(&pair)) {
                Some(inherited) => Some(inherited.key.clone()),
                None => key_named(key, &map.old_fields),
            };
            if let Some(model) = model
                && are_twins(&model, key)
                && self.audience.accepts_key(&model, key)
            {
                match slot {
                    Slot::New(key, _) => *key = Some(model),
                    Slot::Keep(entry) => self.editor.overwrite(entry.head(), model),
                }
            }
        }
    }

    /// Walks a `<<` that stays, for the anchors and aliases that are written in it.
    fn preserve_merge(&mut self, entry: Entry<'t>, mut merged: Value) -> Result<()> {
        self.preserve(entry.head())?;
        if entry.value.kind().is_seq()
            && let Some(name) = entry.value.anchor()
        {
            merged.notes_mut().tag = entry.value.custom_tag();
            self.anchors.insert(name, (entry.value.id(), self.unchanged.alloc(merged)));
        }
        for source in sources(entry) {
            if !looks_outside(source, entry) {
                self.preserve(source)?;
            }
        }
        Ok(())
    }
}

impl<'t, 'v> MergingMap<'t, 'v> {
    fn new(node: Node<'t>, wanted: WantedPairs<'v>, audience: Audience) -> Self {
        MergingMap {
            wanted,
            old_fields: node.fields(Reading::Kubernetes),
            audience,
            entries: Vec::new(),
            inherited: HashMap::default(),
            end_of_merges: 0,
        }
    }

    /// If the wanted data comes from a text in which a `<<` overrides this field, that is meant.
    fn may_be_overridden(&self, pair: usize) -> bool {
        self.wanted.value(pair).notes().is_overridden
    }

    /// Of two `<<` keys, Kubernetes takes the last and YAML 1.2 the first.
    fn push_merge(&mut self, entry: Entry<'t>, brought: Vec<Brought>) {
        let place = self.entries.len();
        self.entries.push(Planned { slot: Slot::Keep(entry), pair: None });
        for Brought { pair, key, is_right } in brought {
            let is_harmless = is_right || self.may_be_overridden(pair);
            let first = || Inherited {
                key: key.clone(),
                is_right,
                last_place: place,
                wrong_merges: Vec::new(),
            };
            let inherited = self.inherited.entry(pair).or_insert_with(first);
            inherited.last_place = place;
            if self.audience == Audience::Kubernetes && is_right {
                *inherited = first();
            } else if !is_harmless {
                inherited.is_right = false;
                inherited.wrong_merges.push((place, entry.value.id()));
            }
        }
    }

    fn wrong_merges_below(&self, place: usize, pair: Option<usize>) -> Vec<NodeId> {
        let Some(inherited) = pair.and_then(|pair| self.inherited.get(&pair)) else {
            return Vec::new();
        };
        inherited.wrong_merges.iter().filter(|(at, _)| *at > place).map(|(_, id)| *id).collect()
    }

    /// Leaves the map with a new entry for just those pairs that are not inherited rightly.
    fn own_what_is_not_inherited(&mut self, editor: &Editor<'_>) {
        let owned: HashSet<usize> = self.entries.iter().filter_map(|it| it.pair).collect();
        let mut lacking = Vec::new();
        for (pair, (key, value)) in self.wanted.pairs.iter().enumerate() {
            if !owned.contains(&pair) {
                lacking.push(Planned { slot: editor.new_slot(Some(key), value), pair: Some(pair) });
            }
        }
        self.entries.splice(self.end_of_merges..self.end_of_merges, lacking);
        self.entries.retain(|Planned { slot, pair }| {
            let inherited = pair.and_then(|pair| self.inherited.get(&pair));
            matches!(slot, Slot::Keep(_)) || !inherited.is_some_and(|it| it.is_right)
        });
    }
}

fn holds_anchor(entry: Entry<'_>) -> bool {
    entry.nodes().any(|node| node.anchor().is_some())
}

/// The items of a `<<` that is written as a list, or else its one value.
fn sources(merge: Entry<'_>) -> Vec<Node<'_>> {
    if merge.value.kind().is_seq() { merge.value.items().collect() } else { vec![merge.value] }
}

/// Such a source follows its anchor. All else in a `<<` keeps its data.
fn looks_outside(source: Node<'_>, merge: Entry<'_>) -> bool {
    source.kind() == Kind::Alias && source.resolve().id() < merge.head().id()
}

/// The key among `fields` that, to Kubernetes, has the name of `key`.
fn key_named(key: &Value, fields: &Fields<'_>) -> Option<Value> {
    let value = fields.get(&*key.as_scalar()?.key_name(Reading::Kubernetes))?;
    Value::of_key(value.key()?, Reading::Kubernetes).ok()
}

/// Whether two keys of one name have different types, as `on` and `"true"` do. Neither of such twins
/// overrides the other: kubectl takes one at random.
fn are_twins(one: &Value, other: &Value) -> bool {
    let type_of = |key: &Value| Some(key.as_scalar()?.meaning(Reading::Kubernetes).value_type());
    type_of(one) != type_of(other)
}
