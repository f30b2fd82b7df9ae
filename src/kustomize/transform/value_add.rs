//! The built-in plugin ValueAddTransformer.

use crate::host::files;
use crate::kustomize::config::{Config, Strictness, Text, config};
use crate::kustomize::data::{raw_text, scalars};
use crate::kustomize::fields::FieldSpec;
use crate::kustomize::kustomization::Selector;
use crate::kustomize::layer::Layer;
use crate::kustomize::selector::Matcher;
use crate::text::Result;

config! {
    pub struct ValueAdd { value: Text, targets: Vec<ValueTarget>, target_file_path: Text }

    pub struct ValueTarget { selector: Option<Selector>, field_path: Text, file_path_position: i64 }
}

pub fn apply(config: &ValueAdd, layer: &mut Layer<'_>) -> Result<()> {
    let folder_name =
        Text(config.written.clone()).with(&files::name_of(&layer.folder.real).to_string_lossy());
    let text = config.value.or(&folder_name);
    let mut targets = config.targets.clone();
    if !config.target_file_path.is_empty() {
        targets.extend(
            ValueAdd::read(&layer.read_config(&config.target_file_path)?, Strictness::Lenient)?
                .targets,
        );
    }
    if targets.is_empty() {
        return Err(config.written.error("this needs `targets`"));
    }
    for target in &targets {
        let position = usize::try_from(target.file_path_position);
        let position =
            position.map_err(|_| target.written.error("`filePathPosition` cannot be negative"))?;
        let slots = match &target.selector {
            Some(selector) => Matcher::new(selector)?.patch_targets(layer.resources),
            None => layer.resources.slots(),
        };
        let spec = FieldSpec {
            written: target.written.clone(),
            ..FieldSpec::new(Default::default(), &target.field_path, true)
        };
        for slot in slots {
            layer.resources.change(slot, |resource| {
                if &*target.field_path == "metadata/namespace" && resource.id().is_cluster_scoped {
                    return Ok(());
                }
                let mut value = resource.value().clone();
                spec.change(&mut value, Some(&text.0), &mut |old| {
                    let new = if position == 0 {
                        text.to_string()
                    } else {
                        inserted(raw_text(old), position, text)
                    };
                    scalars::overwrite(old, &scalars::untagged(new).caused_by(&text.0)).map(Some)
                })?;
                resource.replace(value, &layer.schema);
                Ok(())
            })?;
        }
    }
    Ok(())
}

/// `path` with `part` as its part of that number, from 1.
fn inserted(path: &str, position: usize, part: &str) -> String {
    let mut parts: Vec<&str> = path.split('/').filter(|it| !it.is_empty()).collect();
    parts.insert((position - 1).min(parts.len()), part);
    format!("{}{}", if path.starts_with('/') { "/" } else { "" }, parts.join("/"))
}
