//! Twins are two keys of one name and different types, such as `on` and `"true"`. Neither overrides
//! the other: kubectl takes one at random. So no edit may make a pair of them.

use super::MergingMap;
use crate::edit::Slot;
use crate::edit::aliases::{Planned, Settler};
use crate::yaml::{Fields, Reading, Value};

impl<'t, 'v> Settler<'_, 't, 'v> {
    /// Gives each key that is written anew the type of the one that it overrides or stands in for.
    ///
    /// ```yaml
    /// # With 80: web in *base, after the field "80" has become `api`
    /// <<: *base
    /// 80: api
    /// ```
    pub(super) fn avoid_twins(&mut self, entries: &mut [Planned<'t>], map: &MergingMap<'t, 'v>) {
        for planned in entries {
            let key = match &planned.slot {
                Slot::New(key, _) => key.as_ref(),
                Slot::Keep(entry) => self.editor.replacement(entry.head()),
            };
            let Some(key) = key else { continue };
            let inherited = map.inherited_for(planned).map(|it| it.key.clone());
            if let Some(model) = inherited.or_else(|| key_named(key, &map.old_fields))
                && are_twins(&model, key)
                && self.audience.accepts_key(&model, key)
            {
                match &mut planned.slot {
                    Slot::New(key, _) => *key = Some(model),
                    Slot::Keep(entry) => self.editor.overwrite(entry.head(), model),
                }
            }
        }
    }
}

/// The key among `fields` that, to Kubernetes, has the name of `key`.
pub(super) fn key_named(key: &Value, fields: &Fields<'_>) -> Option<Value> {
    let value = fields.get(&*key.as_scalar()?.key_name(Reading::Kubernetes))?;
    Value::of_key(value.key()?, Reading::Kubernetes).ok()
}

/// For two keys of one name.
pub(super) fn are_twins(one: &Value, other: &Value) -> bool {
    let type_of = |key: &Value| Some(key.as_scalar()?.meaning(Reading::Kubernetes).value_type());
    type_of(one) != type_of(other)
}
