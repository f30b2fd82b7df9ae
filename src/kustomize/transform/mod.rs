//! Transformers, in the order in which a kustomization's fields run.

pub mod images;
mod json_patch;
mod keyed_lists;
pub mod labels;
pub mod merge;
pub mod names;
pub mod patches;
pub mod references;
mod replacement_target;
pub mod replacements;
pub mod replicas;
pub mod value_add;
pub mod vars;

use super::kustomization::Kustomization;
use super::layer::Layer;
use super::tables::Tables;
use crate::text::Result;
use names::{Affix, Namespacing};

pub fn run_all(
    kustomization: &Kustomization,
    tables: &Tables,
    layer: &mut Layer<'_>,
) -> Result<()> {
    let ran = |layer: &mut Layer<'_>, plugin: &str, times: usize| {
        (0..times).try_for_each(|_| layer.record(layer.built_in(plugin)))
    };
    let Kustomization {
        namespace,
        name_prefix,
        name_suffix,
        labels,
        common_labels,
        common_annotations,
        ..
    } = kustomization;

    if !kustomization.patches_strategic_merge.is_empty() {
        patches::strategic_merge(&kustomization.patches_strategic_merge, layer)?;
        ran(layer, "PatchStrategicMergeTransformer", 1)?;
    }
    for patch in &kustomization.patches {
        patches::either(patch, layer)?;
        ran(layer, "PatchTransformer", 1)?;
    }
    if !namespace.is_empty() {
        names::set_namespace(namespace, &tables.namespace, Namespacing::default(), layer)?;
        ran(layer, "NamespaceTransformer", 1)?;
    }
    if !name_prefix.is_empty() {
        names::add_affix(Affix::Prefix, name_prefix, &tables.name_prefix, layer)?;
        ran(layer, "PrefixTransformer", 1)?;
    }
    if !name_suffix.is_empty() {
        names::add_affix(Affix::Suffix, name_suffix, &tables.name_suffix, layer)?;
        ran(layer, "SuffixTransformer", 1)?;
    }
    if !labels.is_empty() || !common_labels.0.is_empty() {
        for entry in labels {
            let specs = labels::specs_of(entry, tables, &mut layer.log.warnings)?;
            labels::set(&entry.pairs, &specs, layer)?;
        }
        labels::set(common_labels, &tables.common_labels, layer)?;
        ran(layer, "LabelTransformer", labels.len() + 1)?;
    }
    if !common_annotations.0.is_empty() {
        labels::set(common_annotations, &tables.common_annotations, layer)?;
        ran(layer, "AnnotationsTransformer", 1)?;
    }
    for patch in &kustomization.patches_json6902 {
        patches::json_6902(patch, layer)?;
        ran(layer, "PatchJson6902Transformer", 1)?;
    }
    for entry in &kustomization.replicas {
        replicas::set(entry, &tables.replicas, layer)?;
        ran(layer, "ReplicaCountTransformer", 1)?;
    }
    if !kustomization.images.is_empty() {
        images::set(&kustomization.images, &tables.images, layer)?;
        ran(layer, "ImageTagTransformer", kustomization.images.len())?;
    }
    if !kustomization.replacements.is_empty() {
        replacements::apply(&kustomization.replacements, layer)?;
        ran(layer, "ReplacementTransformer", 1)?;
    }
    Ok(())
}
