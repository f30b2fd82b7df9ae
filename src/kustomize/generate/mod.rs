//! Generators, and how what they make joins the resources so far.

mod hash;
pub mod helm;
pub mod helm_values;
mod sources;

pub use hash::add_hashes;
pub use sources::{Made, make};

use super::config::Text;
use super::data::{insert, raw_text, scalars};
use super::kustomization::Kustomization;
use super::layer::Layer;
use super::resource::{Resource, as_strings};
use crate::text::{Report, Result};
use crate::yaml::Value;

pub fn run_all(kustomization: &Kustomization, layer: &mut Layer<'_>) -> Result<()> {
    let lists = [
        (Made::ConfigMap, "ConfigMapGenerator", &kustomization.config_map_generator),
        (Made::Secret, "SecretGenerator", &kustomization.secret_generator),
    ];
    for (made, plugin, generators) in lists {
        for generator in generators {
            let mut resource = make(made, generator, &kustomization.generator_options, layer)?;
            resource.bookkeeping.provenance = layer.built_in(plugin);
            absorb(resource, &generator.behavior, layer)?;
        }
    }
    for chart in &kustomization.helm_charts {
        let namespace = layer.inherited.namespace.clone();
        for mut resource in helm::inflate(chart, &kustomization.helm_globals, &namespace, layer)? {
            resource.bookkeeping.provenance = layer.built_in(helm::PLUGIN);
            absorb(resource, &Text::default(), layer)?;
        }
    }
    Ok(())
}

/// Adds a generated resource, or with `merge` or `replace` puts it in the place of its namesake.
pub fn absorb(mut new: Resource, behavior: &Text, layer: &mut Layer<'_>) -> Result<()> {
    new.rebuild_annotations()?;
    let id = new.id().clone();
    let namesakes: Vec<_> = layer.resources.known_as(&id).collect();
    let takes_over = matches!(&**behavior, "merge" | "replace");
    let slot = match namesakes[..] {
        [] if takes_over => return Err(nothing_to_take_over(&new, behavior, layer)),
        [] => {
            if !matches!(&**behavior, "" | "create") {
                let warning = behavior
                    .warning("kustomize does not know this behavior, and takes it for `create`");
                layer.warn(warning.suggest(behavior, ["create", "merge", "replace"]));
            }
            return layer.resources.push(new);
        }
        [(slot, _)] if takes_over => slot,
        [(_, old)] => {
            let error = new
                .error(format!("the build has {id} already"))
                .related_to(old.value().place(), "it is here");
            return Err(error.help("add `behavior: merge` or `behavior: replace`"));
        }
        _ => return Err(new.error(format!("several resources have been {id}"))),
    };
    let old = &layer.resources[slot];
    let value = combined(old.value(), new.value(), &**behavior == "merge")?;
    if &**behavior == "merge" {
        layer.log.warnings.extend(warn_of_lost_field(old.value(), &value, behavior));
    }
    layer.resources.change(slot, |old| {
        old.set(value);
        old.shared.clear();
        old.bookkeeping.hash_asked_by =
            old.bookkeeping.hash_asked_by.take().and(new.bookkeeping.hash_asked_by);
        Ok(())
    })
}

fn nothing_to_take_over(new: &Resource, behavior: &Text, layer: &Layer<'_>) -> Report {
    let id = new.id();
    let error = behavior.error(format!("there is no {id} to {behavior}"));
    match layer.resources.named(&id.name).find(|(_, it)| it.id().kind == id.kind) {
        Some((_, other)) => error
            .related_to(other.value().place(), format!("{} is in another namespace", other.id())),
        None => error,
    }
}

/// `new`, with the name, labels and annotations of `old`, and if it `merges` with its data too.
fn combined(old: &Value, new: &Value, merges: bool) -> Result<Value> {
    let mut result = new.clone();
    for key in ["name", "namespace"] {
        match old.at(&["metadata", key]).filter(|it| !it.is_blank()) {
            Some(value) => result.set(&["metadata", key], value.clone()),
            None => _ = result.get_mut("metadata").map(|metadata| metadata.remove(key)),
        }
    }
    for key in ["labels", "annotations"] {
        let mut union = as_strings(old.at(&["metadata", key]).unwrap_or(&Value::default()))?;
        for (key, value) in new.at(&["metadata", key]).map_or(&[][..], Value::pairs) {
            insert(&mut union, key.clone(), value.clone());
        }
        if !union.is_blank() {
            result.set(&["metadata", key], union);
        }
    }
    for key in ["data", "binaryData"].into_iter().filter(|_| merges) {
        let mut union = new
            .get(key)
            .or(old.get(key))
            .map_or_else(Value::empty_map, |it| Value::empty_map().caused_by(it));
        for (key, value) in [old, new].iter().flat_map(|it| it.get(key)).flat_map(Value::pairs) {
            let text = scalars::string(value.text().unwrap_or_default()).caused_by(value);
            insert(&mut union, Value::plain(raw_text(key)).caused_by(key), text);
        }
        if union.is_blank() {
            result.remove(key);
        } else {
            result.set(&[key], union);
        }
    }
    Ok(result)
}

fn warn_of_lost_field(old: &Value, merged: &Value, behavior: &Text) -> Option<Report> {
    let (key, _) = old.pairs().iter().find(|(key, value)| match raw_text(key) {
        "type" => merged.text_at(&["type"]) == "Opaque" && raw_text(value) != "Opaque",
        key => !value.is_blank() && merged.get(key).is_none(),
    })?;
    let warning = behavior.warning(format!("this merge loses the old `{}`", raw_text(key)));
    Some(warning.related_to(key.place(), "kustomize keeps only the data, labels and annotations"))
}
