//! `replacements`: which value goes to which resources.

use super::replacement_target::Writer;
use crate::kube::fields::check_depth;
use crate::kustomize::config::{Config, Strictness, Text};
use crate::kustomize::data::{json, lookup, scalars};
use crate::kustomize::fields::Kinds;
use crate::kustomize::kustomization::{Replacement, Source, Target};
use crate::kustomize::layer::Layer;
use crate::kustomize::resource::{Id, Resource};
use crate::kustomize::selector::{Matcher, matches_nothing};
use crate::text::{Allowance, Result};
use crate::yaml::{Path, Value};

const DEFAULT_PATH: &str = "metadata.name";

pub fn apply(entries: &[Replacement], layer: &mut Layer<'_>) -> Result<()> {
    let mut replacements = Vec::new();
    for entry in entries {
        if entry.path.is_empty() {
            replacements.push(entry.clone());
            continue;
        }
        if entry.source.is_some() || !entry.targets.is_empty() {
            return Err(entry
                .path
                .error("a replacement with a `path` can have no `source` or `targets`"));
        }
        let file = layer.read_config(&entry.path)?;
        match file.is_seq() {
            true => replacements.extend(Vec::read(&file, Strictness::Lenient)?),
            false => replacements.push(
                Replacement::read_present(&file, Strictness::Lenient)
                    .map_err(|it| entry.path.0.locate(it))?,
            ),
        }
    }
    let copied = Allowance::default();
    for replacement in &replacements {
        let value = match (&replacement.source, &replacement.source_value, &replacement.targets[..])
        {
            (Some(source), None, [_, ..]) => value_of(source, layer)?,
            (None, Some(text), [_, ..]) => text.0.clone(),
            _ => {
                return Err(replacement.written.error(
                    "a replacement needs `targets`, and one of `source` and `sourceValue`",
                ));
            }
        };
        for target in &replacement.targets {
            write(&value, target, &copied, layer)?;
        }
    }
    Ok(())
}

fn value_of(source: &Source, layer: &mut Layer<'_>) -> Result<Value> {
    let kinds = Kinds([&source.group, &source.version, &source.kind].map(|it| (**it).into()));
    let fits = |id: &Id| {
        kinds.include(id)
            && (source.name.is_empty() || id.name == *source.name)
            && (source.namespace.is_empty() || id.effective_namespace() == &*source.namespace)
    };
    let candidates: Vec<(_, &Resource)> = match source.name.is_empty() {
        true => layer.resources.iter().collect(),
        false => layer.resources.named(&source.name).collect(),
    };
    let mut found = candidates.into_iter().map(|(_, it)| it).filter(|it| it.ids().any(fits));
    let resource = match (found.next(), found.next()) {
        (Some(only), None) => only,
        (Some(one), Some(other)) => {
            return Err(source.written.error(format!(
                "this fits both {} and {}",
                one.id(),
                other.id()
            )));
        }
        (None, _) => {
            let names =
                layer.resources.iter().map(|(_, it)| it.id()).filter(|id| kinds.include(id));
            return Err(source
                .written
                .error("no resource fits this source")
                .suggest(&source.name, names.map(|id| id.name.as_str())));
        }
    };
    let path = if source.field_path.is_empty() { DEFAULT_PATH } else { &source.field_path };
    let found = lookup(resource.value(), &Path::parse_kustomize(path).segments);
    let Some(value) =
        found.filter(|it| !it.is_null() && (it.as_scalar().is_some() || !it.is_blank())).cloned()
    else {
        let error = source.written.error(format!("{} has nothing at `{path}`", resource.id()));
        return Err(error.related_to(resource.value().place(), "it is here"));
    };
    let options = &source.options;
    if !options.encoding.is_empty() {
        layer.warn(options.encoding.warning("kustomize ignores `encoding`"));
    }
    if options.delimiter.is_empty() {
        return Ok(value);
    }
    let part = usize::try_from(options.index)
        .ok()
        .and_then(|at| value.text()?.split(&*options.delimiter).nth(at));
    let part = part
        .ok_or_else(|| options.written.error(format!("the value has no part {}", options.index)))?;
    Ok(scalars::in_type_of(&value, part))
}

fn write(value: &Value, target: &Target, copied: &Allowance, layer: &mut Layer<'_>) -> Result<()> {
    let Some(select) = &target.select else {
        return Err(target.written.error("a target needs a `select`"));
    };
    let rejects: Vec<Matcher> = target.reject.iter().map(Matcher::new).collect::<Result<_>>()?;
    let mut slots = Matcher::new(select)?.replacement_targets(layer.resources);
    if slots.is_empty() {
        layer.warn(matches_nothing("this replacement's target", select, layer.resources));
    }
    slots.retain(|&slot| !rejects.iter().any(|it| it.rejects(&layer.resources[slot])));
    let default = [Text(select.written.clone()).with(DEFAULT_PATH)];
    for path in if target.field_paths.is_empty() { &default } else { &target.field_paths[..] } {
        check_depth(path.split('.').count()).map_err(|error| path.0.locate(error))?;
        for &slot in &slots {
            json::spend(copied, value).map_err(|error| path.0.locate(error))?;
            layer.resources.change(slot, |resource| {
                let mut writer = Writer::new(value, path, &target.options, &mut layer.log.warnings);
                let changed = writer.write(resource.value());
                let changed = changed.map_err(|it| {
                    it.related_to(resource.value().place(), format!("in {}", resource.id()))
                })?;
                resource.replace(changed, &layer.schema);
                let overwritten = writer.overwritten;
                layer.log.warnings.extend(resource.spread(overwritten));
                Ok(())
            })?;
        }
    }
    Ok(())
}
