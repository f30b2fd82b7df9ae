//! Labels and annotations.

use crate::kustomize::config::Pairs;
use crate::kustomize::data::{insert, scalars};
use crate::kustomize::fields::FieldSpec;
use crate::kustomize::kustomization::Labels;
use crate::kustomize::layer::Layer;
use crate::kustomize::resource::Overwritten;
use crate::kustomize::tables::{Tables, combined};
use crate::text::{Report, Result};
use crate::yaml::Value;

/// Where an entry of `labels` puts its pairs.
pub fn specs_of(
    entry: &Labels,
    tables: &Tables,
    warnings: &mut Vec<Report>,
) -> Result<Vec<FieldSpec>> {
    let specs = combined(&FieldSpec::of_all(&entry.fields)?, &tables.labels, warnings)?;
    if entry.include_selectors {
        return combined(&specs, &tables.common_labels, warnings);
    }
    let templates = if entry.include_templates { &tables.template_labels[..] } else { &[] };
    let specs = combined(&specs, templates, warnings)?;
    combined(&specs, &[FieldSpec::new(Default::default(), "metadata/labels", true)], warnings)
}

/// Sets each pair in each map that `specs` name.
pub fn set(pairs: &Pairs, specs: &[FieldSpec], layer: &mut Layer<'_>) -> Result<()> {
    if pairs.0.is_empty() {
        return Ok(());
    }
    layer.resources.change_each(|resource| {
        let specs: Vec<&FieldSpec> =
            specs.iter().filter(|spec| spec.kinds.include(resource.id())).collect();
        let (mut value, mut overwritten) = (resource.value().clone(), Overwritten::default());
        for (key, text) in &pairs.0 {
            // Its own node, since being one node is what ties its places together.
            let node = text.0.with_data(text.0.data().clone());
            let (new_key, mut places) = (Value::plain(key).caused_by(&key.0), 0);
            for spec in &specs {
                spec.change(&mut value, Some(&key.0), &mut |old| {
                    let mut map = match old {
                        map if map.is_map() => map.clone(),
                        null if null.is_null() && spec.create => {
                            Value::empty_map().caused_by(&key.0)
                        }
                        null if null.is_null() => return Ok(None),
                        other => {
                            return Err(other
                                .error("kustomize needs a map here")
                                .related_to(key.0.place(), "to put this in it"));
                        }
                    };
                    let new = match map.get(key) {
                        Some(old) => overwritten.note(old, scalars::in_style_of(old, &text.0)),
                        None => {
                            places += 1;
                            node.clone()
                        }
                    };
                    insert(&mut map, new_key.clone(), new);
                    Ok(Some(map))
                })?;
            }
            if places > 1 {
                resource.shared.push(node);
            }
        }
        resource.set(value);
        layer.log.warnings.extend(resource.spread(overwritten));
        Ok(())
    })
}
