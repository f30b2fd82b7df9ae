//! The three fields that hold patches: what kind each is, and which resources it is for.

use super::json_patch::JsonPatch;
use super::merge::Merger;
use crate::kustomize::config::Text;
use crate::kustomize::data::raw_text;
use crate::kustomize::kustomization::{Patch, PatchOptions, Selector};
use crate::kustomize::layer::Layer;
use crate::kustomize::load::{Input, resources_in};
use crate::kustomize::resource::{Bookkeeping, Id, as_strings};
use crate::kustomize::resources::Slot;
use crate::kustomize::selector::{Matcher, matches_nothing};
use crate::text::{Report, Result};
use crate::yaml::Value;

/// An entry of `patches`.
pub fn either(entry: &Patch, layer: &mut Layer<'_>) -> Result<()> {
    let input = input_of(entry, layer)?;
    let documents = input.documents(&mut layer.log.warnings)?;
    if documents.first().is_some_and(Value::is_seq) {
        let Some(target) = &entry.target else {
            return Err(entry.written.error("a JSON patch needs a `target`"));
        };
        let patch = JsonPatch::read(&input)?;
        return targets(target, layer)?
            .into_iter()
            .try_for_each(|slot| apply_json(&patch, slot, true, layer));
    }
    match (&resources_in(documents)?[..], &entry.target) {
        ([], _) => layer.warn(entry.written.warning("this patch is empty")),
        (patches, None) => {
            for patch in patches {
                apply_merge(patch, named_by(patch, layer)?, &entry.options, None, layer)?;
            }
        }
        ([patch], Some(target)) => {
            let patch = with_string_metadata(patch, layer)?;
            for slot in targets(target, layer)? {
                apply_fitted(&patch, slot, &entry.options, layer)?;
            }
        }
        ([_, second, ..], Some(_)) => {
            return Err(second.error("a patch with a `target` may have only one document"));
        }
    }
    Ok(())
}

/// The entries of `patchesStrategicMerge`, each of which is a patch or a path.
pub fn strategic_merge(entries: &[Text], layer: &mut Layer<'_>) -> Result<()> {
    let mut patches = Vec::new();
    for entry in entries {
        patches.extend(match Input::inline(entry).resources(&mut layer.log.warnings) {
            Err(_) if !entry.contains('\n') => {
                layer.read_input(entry)?.resources(&mut layer.log.warnings)?
            }
            inline => inline?,
        });
    }
    if let ([], [entry, ..]) = (&patches[..], entries) {
        return Err(entry.error("these patches are all empty"));
    }
    for patch in &patches {
        let patch = with_string_metadata(patch, layer)?;
        apply_fitted(&patch, named_by(&patch, layer)?, &PatchOptions::default(), layer)?;
    }
    Ok(())
}

/// An entry of `patchesJson6902`.
pub fn json_6902(entry: &Patch, layer: &mut Layer<'_>) -> Result<()> {
    let Some(target) = entry.target.as_ref().filter(|it| !it.name.is_empty()) else {
        return Err(entry.written.error("this patch needs a `target` with a `name`"));
    };
    let input =
        if entry.path.is_empty() { Input::inline(&entry.patch) } else { input_of(entry, layer)? };
    let patch = JsonPatch::read(&input).map_err(|error| entry.written.locate(error))?;
    if patch.is_empty() {
        return Err(entry.written.error("this patch is empty"));
    }
    targets(target, layer)?.into_iter().try_for_each(|slot| apply_json(&patch, slot, false, layer))
}

fn input_of(entry: &Patch, layer: &mut Layer<'_>) -> Result<Input> {
    match (entry.path.is_empty(), entry.patch.trim().is_empty()) {
        (false, true) => layer.read_input(&entry.path),
        (true, false) => Ok(Input::inline(&entry.patch).trimmed()),
        _ => Err(entry.written.error("a patch needs one of `path` and `patch`")),
    }
}

fn targets(selector: &Selector, layer: &mut Layer<'_>) -> Result<Vec<Slot>> {
    let slots = Matcher::new(selector)?.patch_targets(layer.resources);
    if slots.is_empty() {
        layer.warn(matches_nothing("this patch's target", selector, layer.resources));
    }
    Ok(slots)
}

/// The one resource that has, or had, the id of `patch`.
fn named_by(patch: &Value, layer: &Layer<'_>) -> Result<Slot> {
    let id = Id::of(patch, &layer.schema);
    let name = patch.at(&["metadata", "name"]).unwrap_or(patch);
    match layer.resources.known_as(&id).collect::<Vec<_>>()[..] {
        [(slot, _)] => Ok(slot),
        [] => {
            let error = name.error(format!("there is no {id} for this patch"));
            let of_kind =
                || layer.resources.iter().map(|(_, it)| it).filter(|it| it.id().kind == id.kind);
            Err(match of_kind().find(|it| it.ids().any(|it| it.name == id.name)) {
                Some(near) => error.related_to(
                    near.value().place(),
                    format!("the nearest is {}", near.id().identity()),
                ),
                None => error.suggest(&id.name, of_kind().map(|it| it.id().name.as_str())),
            })
        }
        _ => Err(name
            .error(format!("several resources have been {id}"))
            .help("give the patch a `target`")),
    }
}

/// `patch` with its labels and annotations as strings, so that a null no longer deletes one.
fn with_string_metadata(patch: &Value, layer: &mut Layer<'_>) -> Result<Value> {
    let mut patch = patch.clone();
    let Some(metadata) = patch.get_mut("metadata") else { return Ok(patch) };
    for key in ["labels", "annotations"] {
        let Some(map) = metadata.get(key) else { continue };
        for (key, null) in map.pairs().iter().filter(|(_, value)| value.is_null()) {
            let message = format!(
                "kustomize does not delete this here, but sets it to \"{}\"",
                raw_text(null)
            );
            layer.warn(
                key.warning(message).help("only an entry of `patches` with no `target` deletes it"),
            );
        }
        match as_strings(map)? {
            empty if empty.is_blank() => _ = metadata.remove(key),
            strings => metadata.set(&[key], strings),
        }
    }
    Ok(patch)
}

/// kustomize first gives such a patch its resource's `apiVersion`, even if that has none.
fn apply_fitted(
    patch: &Value,
    slot: Slot,
    options: &PatchOptions,
    layer: &mut Layer<'_>,
) -> Result<()> {
    apply_merge(patch, slot, options, Some(Value::plain("").caused_by(patch)), layer)
}

fn apply_merge(
    patch: &Value,
    slot: Slot,
    options: &PatchOptions,
    missing_version: Option<Value>,
    layer: &mut Layer<'_>,
) -> Result<()> {
    let mut is_deleted = false;
    layer.resources.change(slot, |resource| {
        if options.allow_name_change || options.allow_kind_change {
            resource.remember_id()?;
        }
        let old = resource.value().clone();
        let mut merger = Merger::new(&layer.schema, &mut layer.log.warnings);
        let merged = merger.resource(&old, patch).map_err(|error| in_resource(error, &old))?;
        let Some(mut new) = merged.filter(|it| !it.is_blank()) else {
            is_deleted = true;
            return Ok(());
        };
        let kept: [(&[&str], bool); 4] = [
            (&["apiVersion"], true),
            (&["kind"], !options.allow_kind_change),
            (&["metadata", "name"], !options.allow_name_change),
            (&["metadata", "namespace"], true),
        ];
        for (path, _) in kept.into_iter().filter(|(_, is_kept)| *is_kept) {
            restore(&mut new, &old, path);
        }
        if let Some(empty) = missing_version.filter(|_| new.get("apiVersion").is_none()) {
            new.set(&["apiVersion"], empty);
        }
        if replaces_annotations(patch) {
            resource.bookkeeping = Bookkeeping::default();
        }
        resource.replace(new, &layer.schema);
        let overwritten = merger.overwritten;
        layer.log.warnings.extend(resource.spread(overwritten));
        Ok(())
    })?;
    if is_deleted {
        layer.resources.remove(slot);
    }
    Ok(())
}

fn restore(new: &mut Value, old: &Value, path: &[&str]) {
    match (old.at(path).filter(|it| !it.is_blank()), path) {
        (Some(value), _) => new.set(path, value.clone()),
        (None, [parent, key]) => _ = new.get_mut(parent).map(|it| it.remove(key)),
        (None, _) => _ = new.remove(path[0]),
    }
}

/// Whether a patch does away with the annotations in which kustomize keeps its books.
fn replaces_annotations(patch: &Value) -> bool {
    [&["metadata"][..], &["metadata", "annotations"]]
        .iter()
        .filter_map(|path| patch.at(path))
        .any(|map| map.is_null() || matches!(map.text_at(&["$patch"]), "replace" | "delete"))
}

fn apply_json(
    patch: &JsonPatch,
    slot: Slot,
    remembers_id: bool,
    layer: &mut Layer<'_>,
) -> Result<()> {
    layer.resources.change(slot, |resource| {
        if remembers_id {
            resource.remember_id()?;
        }
        let old = resource.value();
        let new =
            patch.apply(old, &mut layer.log.warnings).map_err(|error| in_resource(error, old))?;
        resource.replace(new, &layer.schema);
        resource.shared.clear();
        let has_annotations = resource.value().at(&["metadata", "annotations"]).is_some();
        if has_annotations || resource.bookkeeping.is_in_use() {
            resource.rebuild_annotations()
        } else {
            Ok(())
        }
    })
}

fn in_resource(error: Report, resource: &Value) -> Report {
    let (kind, name) = (resource.text_at(&["kind"]), resource.text_at(&["metadata", "name"]));
    // A patch's own text need not show that it is for a Secret.
    let error = if kind == "Secret" { error.without_excerpt() } else { error };
    error.related_to(resource.place(), format!("while patching {kind} `{name}`"))
}
