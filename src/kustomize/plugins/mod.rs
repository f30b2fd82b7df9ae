//! The entries of `generators`, `transformers` and `validators`: a config, and what it configures.

mod built_in;
mod exchange;
mod function;
mod installed;

use std::sync::Arc;

use super::generate;
use super::layer::Layer;
use super::output::{self, Printing};
use super::provenance::Provenance;
use super::resource::Resource;
use crate::text::Result;
use exchange::Role;

pub fn generate(config: &Resource, layer: &mut Layer<'_>) -> Result<()> {
    let made = if is_built_in(config) {
        built_in::generate(config, layer)?
    } else {
        exchange::generate(config, layer)?
    };
    for (mut resource, behavior) in made {
        resource.bookkeeping.provenance = provenance(config, layer);
        generate::absorb(resource, &behavior, layer)?;
    }
    Ok(())
}

pub fn transform(config: &Resource, layer: &mut Layer<'_>) -> Result<()> {
    run_transformer(config, Role::Transformer, layer)?;
    let Some(transformer) = provenance(config, layer) else { return Ok(()) };
    layer.resources.change_each(|resource| {
        match resource.bookkeeping.provenance {
            Some(_) => resource.bookkeeping.transformations.push(transformer.clone()),
            // The transformer has made it.
            None => resource.bookkeeping.provenance = Some(transformer.clone()),
        }
        resource.rebuild_annotations()
    })
}

/// A validator is a transformer that may change nothing but the label `validated-by`.
pub fn validate(config: &Resource, layer: &mut Layer<'_>) -> Result<()> {
    let texts = |layer: &Layer<'_>| -> Result<Vec<String>> {
        let print = |(_, resource): (_, &Resource)| {
            let mut value = resource.value().clone();
            if let Some(metadata) = value.get_mut("metadata") {
                metadata.get_mut("labels").map(|labels| labels.remove("validated-by"));
                for key in ["labels", "annotations"] {
                    if metadata.get(key).is_some_and(|it| it.is_blank()) {
                        metadata.remove(key);
                    }
                }
            }
            Ok(output::print(&value, Printing::default())?.text)
        };
        layer.resources.iter().map(print).collect()
    };
    let before = texts(layer)?;
    run_transformer(config, Role::Validator, layer)?;
    if texts(layer)? != before {
        return Err(config.error("this validator has changed the resources"));
    }
    Ok(())
}

fn run_transformer(config: &Resource, role: Role, layer: &mut Layer<'_>) -> Result<()> {
    if is_built_in(config) {
        built_in::transform(config, layer)
    } else {
        exchange::transform(config, role, layer)
    }
}

fn is_built_in(config: &Resource) -> bool {
    config.id().api_version == "builtin"
}

/// A config that is written inline is in the kustomization's own file.
fn provenance(config: &Resource, layer: &Layer<'_>) -> Option<Arc<Provenance>> {
    let configured_by = Some(config.id().identity());
    match &config.bookkeeping.provenance {
        Some(own) => Some(Arc::new(Provenance {
            file: own.file.clone(),
            remote: own.remote.clone(),
            configured_by,
        })),
        None => layer
            .inherited
            .tracks_provenance
            .then(|| layer.folder.provenance(layer.file, configured_by)),
    }
}
