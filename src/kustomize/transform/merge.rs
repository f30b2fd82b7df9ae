//! Strategic merge, as kustomize does it.
//!
//! The walk covers all of the target, also where the patch says nothing, and changes some of that:
//! an empty null is dropped, and so is the first of two items with one key. Where the target has
//! nothing, the patch is merged with itself, so its nulls and `$patch` keys are dealt with too.

use crate::kustomize::data::{raw_text, scalars};
use crate::kustomize::resource::Overwritten;
use crate::kustomize::schema::{Schema, Shape};
use crate::text::{Report, Result};
use crate::yaml::{Data, Value};

pub const DIRECTIVE: &str = "$patch";

pub struct Merger<'m> {
    pub(super) schema: &'m Schema,
    pub(super) warnings: &'m mut Vec<Report>,
    pub overwritten: Overwritten,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Directive {
    Merge,
    Replace,
    Delete,
}

impl Directive {
    pub fn of(patch: &Value) -> Result<Directive> {
        let Some(word) = patch.get(DIRECTIVE) else { return Ok(Directive::Merge) };
        match raw_text(word) {
            "merge" => Ok(Directive::Merge),
            "replace" => Ok(Directive::Replace),
            "delete" => Ok(Directive::Delete),
            _ => Err(word.error("`$patch` must be `delete`, `replace` or `merge`")),
        }
    }
}

impl<'m> Merger<'m> {
    pub fn new(schema: &'m Schema, warnings: &'m mut Vec<Report>) -> Merger<'m> {
        Merger { schema, warnings, overwritten: Overwritten::default() }
    }

    /// `None` if the patch deletes it.
    pub fn resource(&mut self, target: &Value, patch: &Value) -> Result<Option<Value>> {
        if Directive::of(patch)? == Directive::Replace {
            self.warnings.push(
                patch.warning(
                    "kustomize ignores all of a patch that has `$patch: replace` at its top",
                ),
            );
            return Ok(Some(target.clone()));
        }
        self.merge(Some(target), Some(patch), &Shape::Unknown)
    }

    /// `None` removes the field.
    pub(super) fn merge(
        &mut self,
        target: Option<&Value>,
        patch: Option<&Value>,
        shape: &Shape,
    ) -> Result<Option<Value>> {
        let (old, new) = match (target.filter(|it| !it.is_null()), patch) {
            (None, None) => return Ok(target.filter(|null| !raw_text(null).is_empty()).cloned()),
            (_, Some(patch)) if patch.is_null() => return Ok(None),
            both => both,
        };
        let Some(either) = new.or(old) else { return Ok(None) };
        if let (Some(old), Some(new)) = (old, new)
            && std::mem::discriminant(old.data()) != std::mem::discriminant(new.data())
        {
            let error = new.error(format!(
                "the patch has {} where the resource has {}",
                form(new),
                form(old)
            ));
            return Err(error.related_to(old.place(), "the resource has it here"));
        }
        match (either.data(), old, new) {
            (Data::Map(_), ..) => self.maps(old, new, shape),
            (Data::Seq(_), ..) => self.lists(old, new, shape),
            (Data::Scalar(_), Some(old), Some(new)) => {
                self.warnings.extend(scalars::warn_of_new_type(old, new));
                Ok(Some(self.overwritten.note(old, scalars::in_style_of(old, new))))
            }
            (Data::Scalar(_), ..) => Ok(Some(either.clone())),
        }
    }

    fn maps(
        &mut self,
        mut target: Option<&Value>,
        patch: Option<&Value>,
        shape: &Shape,
    ) -> Result<Option<Value>> {
        match patch.map(Directive::of).transpose()? {
            Some(Directive::Delete) => return Ok(None),
            Some(Directive::Replace) => target = None,
            _ => {}
        }
        let Some(first) = target.or(patch) else { return Ok(None) };
        let shape = match shape {
            Shape::Unknown => &self.schema.shape_of(first),
            known => known,
        };
        let (old_pairs, new_pairs) =
            (target.map_or(&[][..], Value::pairs), patch.map_or(&[][..], Value::pairs));
        let added = new_pairs.iter().filter(|(key, _)| {
            raw_text(key) != DIRECTIVE && target.is_none_or(|it| it.get(raw_text(key)).is_none())
        });
        let mut pairs = Vec::with_capacity(old_pairs.len());
        for (key, old) in old_pairs
            .iter()
            .map(|(key, old)| (key, Some(old)))
            .chain(added.map(|(key, _)| (key, None)))
        {
            let name = raw_text(key);
            let is_repeat = old.is_none() && pairs.iter().any(|(key, _)| raw_text(key) == name);
            let new = patch.and_then(|it| it.get(name)).filter(|_| name != DIRECTIVE);
            if new.is_some()
                && ["$retainKeys", "$setElementOrder/", "$deleteFromPrimitiveList/"]
                    .iter()
                    .any(|it| name.starts_with(it))
            {
                self.warnings.push(
                    key.warning("kustomize does not know this directive, and prints it as a field"),
                );
            }
            if !is_repeat
                && let Some(merged) = self.merge(old, new, &self.schema.field(shape, name))?
            {
                pairs.push((key.clone(), merged));
            }
        }
        let is_same = pairs.len() == first.pairs().len()
            && pairs.iter().zip(first.pairs()).all(|(a, b)| a.1.is(&b.1));
        Ok(Some(if is_same { first.clone() } else { first.with_data(Data::Map(pairs)) }))
    }

    fn lists(
        &mut self,
        target: Option<&Value>,
        patch: Option<&Value>,
        shape: &Shape,
    ) -> Result<Option<Value>> {
        let commented =
            || [target, patch].into_iter().flatten().find_map(|it| self.schema.commented_shape(it));
        let commented = if patch.is_some() { commented() } else { None };
        let shape = commented.as_ref().unwrap_or(shape);
        let keys = shape.merge_keys();
        if !keys.is_empty() {
            return self.keyed_lists(target, patch, &keys, &self.schema.item(shape));
        }
        let Some(patch) = patch else { return Ok(target.cloned()) };
        if let Some(directive) = patch.items().iter().find_map(|item| item.get(DIRECTIVE)) {
            let warning = directive
                .warning("kustomize replaces this list whole, and prints the `$patch` with it");
            self.warnings.push(warning.help("remove the `$patch`, or use a JSON patch"));
        } else if let Some(target) = target {
            self.warnings.extend(warn_of_lost_fields(target, patch));
        }
        Ok(Some(patch.clone()))
    }
}

fn form(value: &Value) -> &'static str {
    match value.data() {
        Data::Scalar(_) => "a scalar",
        Data::Seq(_) => "a list",
        Data::Map(_) => "a map",
    }
}

/// An item that repeats an old one's `name`, and little else of it, was meant to be merged with it.
fn warn_of_lost_fields(target: &Value, patch: &Value) -> Option<Report> {
    patch.items().iter().take(100).find_map(|new| {
        let name = new.get("name")?.text()?;
        let old = target.items().iter().find(|old| old.text_at(&["name"]) == name)?;
        let (lost, _) = old.pairs().iter().find(|(key, _)| new.get(raw_text(key)).is_none())?;
        let message = format!(
            "kustomize replaces this list whole, so `{name}` loses its `{}`",
            raw_text(lost)
        );
        Some(
            new.warning(message)
                .related_to(lost.place(), "it was set here")
                .help("repeat it, or use a JSON patch"),
        )
    })
}
