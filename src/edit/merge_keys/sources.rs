//! What one `<<` will bring in, once the anchors that it names have their new values.

use foldhash::HashSet;

use super::MergingMap;
use super::twins::{are_twins, key_named};
use crate::edit::aliases::Settler;
use crate::text::Result;
use crate::yaml::{Entry, Kind, Node, Reading, Value, Walkable};

/// A wanted pair that one `<<` brings in.
pub(super) struct MergedField {
    pub pair: usize,
    pub key: Value,
    /// Whether it comes with the wanted value.
    pub is_right: bool,
}

impl<'t, 'v> Settler<'_, 't, 'v> {
    /// The value that a `<<` will have. `None` if an anchor of it is gone or holds a map no more.
    pub(super) fn merged_value(&self, entry: Entry<'t>) -> Result<Option<Value>> {
        let mut values = Vec::new();
        for source in written_sources(entry) {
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

    /// The fields of `merged`, which is the value of `entry`. `None` if the map must not have one.
    pub(super) fn merged_fields(
        &self,
        entry: Entry<'t>,
        merged: &Value,
        map: &mut MergingMap<'t, 'v>,
    ) -> Option<Vec<MergedField>> {
        let values =
            if entry.value.kind().is_seq() { merged.items() } else { std::slice::from_ref(merged) };
        let (mut fields, mut seen) = (Vec::new(), HashSet::default());
        for (source, value) in written_sources(entry).into_iter().zip(values) {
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
                    fields.push(MergedField { pair, key, is_right });
                }
            }
        }
        Some(fields)
    }

    /// Walks a `<<` that stays, for the anchors and aliases that are written in it.
    pub(super) fn preserve_merge(&mut self, entry: Entry<'t>, mut merged: Value) -> Result<()> {
        self.preserve(entry.head())?;
        if entry.value.kind().is_seq()
            && let Some(name) = entry.value.anchor()
        {
            merged.notes_mut().tag = entry.value.custom_tag();
            self.anchors.insert(name, (entry.value.id(), self.unchanged.alloc(merged)));
        }
        let mut inside = written_sources(entry).into_iter().filter(|it| !looks_outside(*it, entry));
        inside.try_for_each(|source| self.preserve(source))
    }
}

/// The items of a `<<` that is written as a list, or else its one value.
fn written_sources(merge: Entry<'_>) -> Vec<Node<'_>> {
    if merge.value.kind().is_seq() { merge.value.items().collect() } else { vec![merge.value] }
}

/// Such a source follows its anchor. All else in a `<<` keeps its data.
fn looks_outside(source: Node<'_>, merge: Entry<'_>) -> bool {
    source.kind() == Kind::Alias && source.resolve().id() < merge.head().id()
}
