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

mod sources;
mod twins;

use foldhash::{HashMap, HashSet};

use super::Slot;
use super::aliases::{Planned, Settler, WantedPairs};
use crate::text::Result;
use crate::yaml::{Audience, Entry, Fields, Kind, Node, NodeId, Reading, Value};
use sources::MergedField;

/// One map, as far as it has been walked. A field is known by its index among the wanted pairs.
struct MergingMap<'t, 'v> {
    wanted: WantedPairs<'v>,
    /// The fields that Kubernetes read before the edit.
    old_fields: Fields<'t>,
    /// The entries down to the last `<<`.
    upper: Vec<Planned<'t>>,
    /// The entries below that, which nothing overrides.
    lower: Vec<Planned<'t>>,
    /// The fields that have an entry of their own.
    own: HashSet<usize>,
    /// The fields that a `<<` brings in.
    inherited: HashMap<usize, Inherited>,
}

/// What all of a map's `<<` keys together make of one field.
struct Inherited {
    key: Value,
    /// Whether they give the wanted value, so that the field needs no entry of its own.
    is_right: bool,
    /// Whether one of them stands below the field's own entry.
    overrides_own: bool,
    /// The values of those that override that entry with a wrong value.
    wrong_merges: Vec<NodeId>,
}

/// An entry's value that Kubernetes did not read before the edit, because a `<<` overrode it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Overridden {
    ByEqualValue,
    ByOtherValue,
}

impl<'t, 'v> Settler<'_, 't, 'v> {
    /// Settles the map `node`, whose entries are to be `planned` as far as its `<<` keys allow.
    pub fn map_with_merges(
        &mut self,
        node: Node<'t>,
        planned: Vec<Planned<'t>>,
        wanted: WantedPairs<'v>,
    ) -> Result<()> {
        let mut map = MergingMap::new(node, wanted);
        let overridden = self.overridden_values(node, &map.old_fields);
        for next in planned {
            match next.slot {
                Slot::Keep(entry) if entry.is_merge() => {
                    self.merge_key(entry, &mut map)?;
                    continue;
                }
                // The wanted data does not speak of such a value.
                Slot::Keep(entry) if overridden.contains_key(&entry.value.id()) => {
                    self.entry(entry, None)?
                }
                Slot::Keep(entry) => self.entry(entry, next.pair.map(|it| map.wanted.value(it)))?,
                Slot::New(..) => {}
            }
            map.own.extend(next.pair);
            map.lower.push(next);
        }
        self.update_overridden(&map, &overridden)?;
        let mut entries = self.arrange(&mut map);
        self.avoid_twins(&mut entries, &map);
        self.editor.forget_content(node);
        self.editor.set_entries(node, entries.into_iter().map(|it| it.slot).collect());
        Ok(())
    }

    /// The map's own values that a `<<` overrides and that nothing has changed.
    fn overridden_values(&self, map: Node<'t>, fields: &Fields<'t>) -> HashMap<NodeId, Overridden> {
        let mut overridden = HashMap::default();
        if self.audience != Audience::Kubernetes {
            return overridden;
        }
        let read = |node: Node<'t>| Value::of(node, Reading::Kubernetes).ok();
        for (key, value) in map.pairs() {
            if let Some(name) = key.key_name(Reading::Kubernetes)
                && let Some(&winner) = fields.get(&name)
                && winner.parent() != Some(map)
                && self.recorded.range(value.subtree()).next().is_none()
                && self.editor.replacement(value).is_none()
            {
                let is_equal = read(value) == read(winner);
                let how =
                    if is_equal { Overridden::ByEqualValue } else { Overridden::ByOtherValue };
                overridden.insert(value.id(), how);
            }
        }
        overridden
    }

    /// Adds a `<<` to `map`, if it can stay.
    fn merge_key(&mut self, entry: Entry<'t>, map: &mut MergingMap<'t, 'v>) -> Result<()> {
        map.upper.append(&mut map.lower);
        if !self.hindsight.dropped_merges.contains(&entry.value.id())
            && let Some(merged) = self.merged_value(entry)?
            && let Some(fields) = self.merged_fields(entry, &merged, map)
        {
            self.preserve_merge(entry, merged)?;
            map.upper.push(Planned { slot: Slot::Keep(entry), pair: None });
            for field in fields {
                map.inherit(field, entry, self.audience);
            }
        }
        Ok(())
    }

    /// Gives an overridden value the wanted data if it counts again, or if it has repeated the value
    /// that counts. Any other stays as it is.
    ///
    /// ```yaml
    /// # Before, with {a: 1, b: 1} in *base     # After both have become 2 in *base
    /// a: 1                                     a: 2
    /// b: 0                                     b: 0
    /// <<: *base                                <<: *base
    /// ```
    fn update_overridden(
        &mut self,
        map: &MergingMap<'t, 'v>,
        overridden: &HashMap<NodeId, Overridden>,
    ) -> Result<()> {
        for planned in map.upper.iter().chain(&map.lower) {
            let Planned { slot: Slot::Keep(entry), pair: Some(pair) } = *planned else { continue };
            let Some(&how) = overridden.get(&entry.value.id()) else { continue };
            let stays_overridden =
                map.inherited.get(&pair).is_some_and(|it| it.is_right && it.overrides_own);
            if stays_overridden && (how == Overridden::ByOtherValue || holds_anchor(entry)) {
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

    /// Takes the map's entries, in their last order:
    ///
    /// ```yaml
    /// kept: 1      # What may stay above a `<<`,
    /// <<: *base
    /// moved: 2     # what it would override wrongly,
    /// added: 3     # what it does not give rightly and had no entry,
    /// last: 4      # and what was below it.
    /// ```
    fn arrange(&mut self, map: &mut MergingMap<'t, 'v>) -> Vec<Planned<'t>> {
        let (mut entries, mut moved) = (Vec::new(), Vec::new());
        for planned in std::mem::take(&mut map.upper) {
            let wrong_merges = map.inherited_for(&planned).map_or(&[][..], |it| &it.wrong_merges);
            if wrong_merges.is_empty() {
                entries.push(planned);
                continue;
            }
            if let Slot::Keep(entry) = planned.slot
                && !self.can_move_down(entry)
            {
                self.hindsight.dropped_merges.extend(wrong_merges);
            }
            moved.push(planned);
        }
        entries.append(&mut moved);
        for (pair, (key, value)) in map.wanted.pairs.iter().enumerate() {
            if !map.own.contains(&pair) {
                let slot = self.editor.new_slot(Some(key), value);
                entries.push(Planned { slot, pair: Some(pair) });
            }
        }
        entries.append(&mut map.lower);
        // No new entry repeats what a `<<` gives.
        entries.retain(|planned| {
            let is_inherited = map.inherited_for(planned).is_some_and(|it| it.is_right);
            matches!(planned.slot, Slot::Keep(_)) || !is_inherited
        });
        entries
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
}

impl<'t, 'v> MergingMap<'t, 'v> {
    fn new(node: Node<'t>, wanted: WantedPairs<'v>) -> Self {
        let (upper, lower, own, inherited) = Default::default();
        let old_fields = node.fields(Reading::Kubernetes);
        MergingMap { wanted, old_fields, upper, lower, own, inherited }
    }

    /// Notes a field that `merge` brings in. Of two `<<` keys, Kubernetes takes the last and YAML 1.2
    /// the first.
    fn inherit(&mut self, field: MergedField, merge: Entry<'t>, audience: Audience) {
        let MergedField { pair, key, is_right } = field;
        if audience == Audience::Kubernetes && is_right {
            self.inherited.remove(&pair);
        }
        let first = Inherited { key, is_right, overrides_own: false, wrong_merges: Vec::new() };
        let inherited = self.inherited.entry(pair).or_insert(first);
        inherited.overrides_own = self.own.contains(&pair);
        // If the wanted data comes from a text in which a `<<` overrides this field, that is meant.
        if !is_right && !self.wanted.value(pair).notes().is_overridden {
            inherited.is_right = false;
            if inherited.overrides_own {
                inherited.wrong_merges.push(merge.value.id());
            }
        }
    }

    fn inherited_for(&self, entry: &Planned<'t>) -> Option<&Inherited> {
        self.inherited.get(&entry.pair?)
    }
}

fn holds_anchor(entry: Entry<'_>) -> bool {
    entry.nodes().any(|node| node.anchor().is_some())
}
