//! Changing one field of a document's data, wherever its text is.
//!
//! The editor's other operations change text, and so every alias of what they change. These change
//! the data in one place alone. Where that text is shared, `aliases` keeps the other places as they
//! were:
//!
//! ```yaml
//! # Before                    # After `set_at(["b", "size"], large)`
//! a: &a {size: small}         a: &a {size: small}
//! b:                          b:
//!   <<: *a                      <<: *a
//!                               size: large
//! ```

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::{Content, Editor, Slot};
use crate::text::{Report, Result};
use crate::yaml::{Audience, Data, Field, Kind, Node, Path, Reading, Segment, Value};

/// What has been asked of fields, in a document that has aliases or merges.
#[derive(Default)]
pub(super) struct FieldChanges {
    root: FieldChange,
    /// If none does, the changes of text that have been recorded say it all.
    touches_shared_text: bool,
}

impl<'t> Editor<'t> {
    /// Sets the field below `keys`, and makes the maps on the way that are missing or null.
    pub fn set_at(&mut self, keys: &[&str], value: Value) -> Result<()> {
        self.set_field(&Field::root(self.root()?), keys, value)
    }

    /// As [`Editor::set_at`], from a field that a path has found or can make.
    pub fn set_field(
        &mut self,
        start: &Field<Node<'t>>,
        keys: &[&str],
        value: Value,
    ) -> Result<()> {
        let mut all_keys = Vec::new();
        for segment in &start.missing {
            let Segment::Key(key) = segment else {
                return Err(Report::bug("only keys can be made"));
            };
            all_keys.push(key.as_str());
        }
        all_keys.extend(keys);
        let (node, missing) = descend(start.value, &all_keys, self.reading()?);
        match missing.first() {
            None if self.holds(node, &value) => return Ok(()),
            Some(key) if !node.is_map() && !node.is_null() => {
                let message = format!("`{key}` cannot be set here, because this is not a map");
                return Err(node.error(message));
            }
            _ => {}
        }
        if self.shares_data() {
            let found = &all_keys[..all_keys.len() - missing.len()];
            let path = start.path.clone().with_keys(found);
            let is_behind_alias = node.kind() == Kind::Alias && !missing.is_empty();
            let is_written_here = is_written_at(node, &path) && !is_behind_alias;
            self.fields.touches_shared_text |= !is_written_here || is_anchored(node, missing);
            *self.fields.root.at(path.with_keys(missing))? = FieldChange::to(value.clone());
            if !is_written_here {
                // Its text is elsewhere, and `aliases::settle` writes it from the wanted data.
                return Ok(());
            }
        }
        self.set_below(node, missing, value);
        Ok(())
    }

    /// Removes the field below `keys`, if there is one.
    pub fn remove_at(&mut self, keys: &[&str]) -> Result<()> {
        let (node, []) = descend(self.root()?, keys, self.reading()?) else { return Ok(()) };
        if self.shares_data() {
            let path = Path::of_keys(keys);
            let is_written_here = is_written_at(node, &path);
            // A `<<` beside the field may have one of that name as well.
            let may_return = node.parent().is_some_and(Node::has_merge);
            self.fields.touches_shared_text |=
                !is_written_here || is_anchored(node, &[]) || may_return;
            *self.fields.root.at(path)? = FieldChange { is_removed: true, ..Default::default() };
            if !is_written_here {
                return Ok(());
            }
        }
        self.remove(node);
        Ok(())
    }

    /// The document's data as it is to be, if shared text stands in the way of a field's change.
    pub(super) fn data_after_field_changes(&mut self) -> Result<Option<Value>> {
        let changes = std::mem::take(&mut self.fields);
        if changes.root.keys.is_empty() && changes.root.items.is_empty() {
            return Ok(None);
        }
        let reading = self.reading()?;
        // YAML 1.2 can lead to a value that a `<<` overrides for Kubernetes.
        let may_be_overridden =
            reading == Reading::Core && self.tree.nodes().any(Node::is_merge_key);
        if !changes.touches_shared_text && !may_be_overridden {
            return Ok(None);
        }
        let mut data = Value::of(self.root()?, reading)?;
        changes.root.apply(&mut data, reading)?;
        Ok(Some(data))
    }

    fn reading(&self) -> Result<Reading> {
        let root = self.root()?;
        Ok(self.audience.get_or_init(|| Audience::of(root)).reading())
    }

    pub(super) fn shares_data(&self) -> bool {
        *self.shares_data.get_or_init(|| self.tree.shares_data())
    }

    /// Records the change of text. `node` has none of `keys`, but an earlier change may have.
    fn set_below(&mut self, node: Node<'t>, keys: &[&str], value: Value) {
        let Some((key, rest)) = keys.split_first() else { return self.replace(node, value) };
        if node.is_null() {
            let empty = Content::Value { value: Value::empty_map(), as_block: false };
            match self.change(node).content.get_or_insert(empty) {
                Content::Value { value: made, .. } => made.set(keys, value),
                Content::Entries(_) => self.conflict = Some(node),
            }
            return;
        }
        let Some(slots) = self.slots(node) else { return };
        for slot in slots.iter_mut().rev() {
            let Slot::New(name, made) = slot else { break };
            if name.as_ref().and_then(Value::text) == Some(key) {
                return made.set(rest, value);
            }
        }
        let mut made = Value::null();
        made.set(rest, value);
        slots.push(Slot::New(Some(Value::string(*key)), made));
    }
}

/// What is to become of one field and of those below it. Since these form a tree, any number of them
/// are made in one walk of the data.
#[derive(Default)]
struct FieldChange {
    is_removed: bool,
    value: Option<Value>,
    keys: IndexMap<String, FieldChange, foldhash::fast::RandomState>,
    items: IndexMap<usize, FieldChange, foldhash::fast::RandomState>,
}

impl FieldChange {
    fn to(value: Value) -> FieldChange {
        FieldChange { value: Some(value), ..FieldChange::default() }
    }

    fn at(&mut self, path: Path) -> Result<&mut FieldChange> {
        let mut change = self;
        for segment in path.segments {
            change = match segment {
                Segment::Key(key) => change.keys.entry(key).or_default(),
                Segment::Index(index) => change.items.entry(index).or_default(),
                _ => return Err(Report::bug("a field's path names no one place")),
            };
        }
        Ok(change)
    }

    fn apply(self, data: &mut Value, reading: Reading) -> Result<()> {
        let collision = || Report::bug("two changes collide");
        if let Some(value) = self.value {
            *data = value;
        }
        for (index, change) in self.items {
            let Data::Seq(items) = data.data_mut() else { return Err(collision()) };
            change.apply(items.get_mut(index).ok_or_else(collision)?, reading)?;
        }
        if self.keys.is_empty() {
            return Ok(());
        }
        if data.is_null() {
            *data.data_mut() = Data::Map(Vec::new());
        }
        let Data::Map(pairs) = data.data_mut() else { return Err(collision()) };
        let places = places_by_name(pairs, reading);
        let mut removed = HashSet::default();
        for (key, change) in self.keys {
            let place = places.get(&key).copied().unwrap_or(pairs.len());
            if place == pairs.len() {
                pairs.push((Value::string(key), Value::null()));
            }
            if change.is_removed {
                removed.insert(place);
            }
            change.apply(&mut pairs[place].1, reading)?;
        }
        for (place, pair) in std::mem::take(pairs).into_iter().enumerate() {
            if !removed.contains(&place) {
                pairs.push(pair);
            }
        }
        Ok(())
    }
}

/// A key answers to its name, and to its text unless that is another's name: `on` to `true` and `on`.
fn places_by_name(pairs: &[(Value, Value)], reading: Reading) -> HashMap<String, usize> {
    let mut places = HashMap::default();
    for (place, (key, _)) in pairs.iter().enumerate() {
        if let Some(key) = key.as_scalar() {
            places.entry(key.text.to_string()).or_insert(place);
            places.insert(key.key_name(reading).into_owned(), place);
        }
    }
    places
}

/// The last node that exists along `keys`, and the keys that are left.
fn descend<'t, 'k>(
    mut node: Node<'t>,
    mut keys: &'k [&'k str],
    reading: Reading,
) -> (Node<'t>, &'k [&'k str]) {
    while let Some((key, rest)) = keys.split_first()
        && let Some(value) = value_in_force(node, key, reading)
    {
        node = value;
        keys = rest;
    }
    (node, keys)
}

/// As [`Node::get`], where the reading decides between entries that give the same field.
fn value_in_force<'t>(map: Node<'t>, key: &str, reading: Reading) -> Option<Node<'t>> {
    if map.resolve().may_give_a_field_twice()
        && let Some(&value) = map.fields(reading).get(key)
    {
        return Some(value);
    }
    map.get(key)
}

/// Whether `path` leads to `node` through no alias and no `<<`.
fn is_written_at(mut node: Node<'_>, path: &Path) -> bool {
    for segment in path.segments.iter().rev() {
        let is_last_segment = match (segment, node.key()) {
            (Segment::Key(name), Some(key)) => {
                Reading::BOTH.iter().any(|&it| key.key_name(it).as_deref() == Some(name))
            }
            (Segment::Index(index), None) => node.place() == *index,
            _ => false,
        };
        match node.parent() {
            Some(parent) if is_last_segment => node = parent,
            _ => return false,
        }
    }
    node.parent().is_none()
}

/// Whether an alias could see a change below `node`. With no `missing` keys, all of it is replaced.
fn is_anchored(node: Node<'_>, missing: &[&str]) -> bool {
    let has_anchor = |node: Node<'_>| node.anchor().is_some();
    has_anchor(node)
        || node.ancestors().any(has_anchor)
        || missing.is_empty() && node.descendants().any(has_anchor)
}
