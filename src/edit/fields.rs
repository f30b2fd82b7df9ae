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

use super::{Content, Editor, Slot};
use crate::diagnostic::{Report, Result};
use crate::syntax::{Kind, Node};
use crate::value::{Audience, Field, Path, Step, Value};

/// What has been asked of fields, in a document that has aliases or merges.
#[derive(Default)]
pub(super) struct FieldChanges {
    /// Each field with its new value, or with `None` if it goes.
    all: Vec<(Path, Option<Value>)>,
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
        for step in &start.missing {
            let Step::Key(key) = step else { return Err(Report::bug("only keys can be made")) };
            all_keys.push(key.as_str());
        }
        all_keys.extend(keys);
        let (node, missing) = descend(start.value, &all_keys);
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
            let is_written_here = node.path() == path && !is_behind_alias;
            self.fields.touches_shared_text |= !is_written_here || is_anchored(node, missing);
            self.fields.all.push((path.with_keys(missing), Some(value.clone())));
            if !is_written_here {
                return Ok(());
            }
        }
        self.set_below(node, missing, value);
        Ok(())
    }

    /// Removes the field below `keys`, if there is one.
    pub fn remove_at(&mut self, keys: &[&str]) -> Result<()> {
        let Some(node) = self.root()?.at(keys) else { return Ok(()) };
        if self.shares_data() {
            let path = Path::of_keys(keys);
            let is_written_here = node.path() == path;
            // A `<<` beside the field may have one of that name as well.
            let may_return = node.parent().is_some_and(Node::has_merge);
            self.fields.touches_shared_text |=
                !is_written_here || is_anchored(node, &[]) || may_return;
            self.fields.all.push((path, None));
            if !is_written_here {
                return Ok(());
            }
        }
        self.remove(node);
        Ok(())
    }

    /// The document's data as it is to be, if shared text stands in the way of a field's change.
    pub(super) fn data_after_field_changes(&mut self) -> Result<Option<Value>> {
        let FieldChanges { all, touches_shared_text } = std::mem::take(&mut self.fields);
        if !touches_shared_text {
            return Ok(None);
        }
        let root = self.root()?;
        let mut data = Value::of(root, Audience::of(root).reading())?;
        for (mut path, value) in all {
            let removed = if value.is_none() { path.steps.pop() } else { None };
            let place = data.make(&path).ok_or_else(|| Report::bug("two changes collide"))?;
            match (value, removed) {
                (Some(value), _) => *place = value,
                (None, Some(Step::Key(key))) => _ = place.remove(&key),
                (None, _) => {}
            }
        }
        Ok(Some(data))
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

/// The last node that exists along `keys`, and the keys that are left.
fn descend<'t, 'k>(mut node: Node<'t>, mut keys: &'k [&'k str]) -> (Node<'t>, &'k [&'k str]) {
    while let Some((key, rest)) = keys.split_first()
        && let Some(child) = node.get(key)
    {
        (node, keys) = (child, rest);
    }
    (node, keys)
}

/// Whether an alias could see a change below `node`. With no `missing` keys, all of it is replaced.
fn is_anchored(node: Node<'_>, missing: &[&str]) -> bool {
    let has_anchor = |node: Node<'_>| node.anchor().is_some();
    has_anchor(node)
        || node.ancestors().any(has_anchor)
        || missing.is_empty() && node.descendants().any(has_anchor)
}
