//! Sending resources to a plugin that is not built in, and taking in what it gives back.

use foldhash::HashMap;

use super::function::Function;
use super::installed;
use crate::kustomize::config::Text;
use crate::kustomize::data::raw_text;
use crate::kustomize::data::scalars::Typed;
use crate::kustomize::layer::Layer;
use crate::kustomize::load::Input;
use crate::kustomize::output::{self, Printing};
use crate::kustomize::resource::Resource;
use crate::kustomize::resources::Resources;
use crate::text::{Code, Result, Severity};
use crate::yaml::{Data, Value};

/// Tells which resource a returned one was, whatever its name has become.
const POSITION: &str = "yamlkeep/position";
const BEHAVIOR: &str = "kustomize.config.k8s.io/behavior";
const NEEDS_HASH: &str = "kustomize.config.k8s.io/needs-hash";

/// Each resource that the plugin makes, with its `behavior`.
pub fn generate(config: &Resource, layer: &mut Layer<'_>) -> Result<Vec<(Resource, Text)>> {
    let mut made = Vec::new();
    for mut value in run(config, None, layer)?.unwrap_or_default() {
        let behavior = take_annotation(&mut value, BEHAVIOR).unwrap_or_default();
        let needs_hash = take_annotation(&mut value, NEEDS_HASH);
        let mut resource = layer.resource(value);
        resource.bookkeeping.hash_asked_by = match needs_hash.as_ref().map(raw_text) {
            Some("1" | "t" | "T" | "true" | "True" | "TRUE") => needs_hash,
            Some("0" | "f" | "F" | "false" | "False" | "FALSE") | None => None,
            Some(_) => return Err(config.error(format!("`{NEEDS_HASH}` must be true or false"))),
        };
        made.push((resource, Text(behavior)));
    }
    Ok(made)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Transformer,
    /// What it adds or leaves out counts for nothing.
    Validator,
}

/// A resource whose id comes back keeps its place. Any other goes to the end.
pub fn transform(config: &Resource, role: Role, layer: &mut Layer<'_>) -> Result<()> {
    let mut sent = layer.resources.clone().into_vec();
    let mut items = Vec::new();
    for (position, resource) in sent.iter_mut().enumerate() {
        resource.rebuild_annotations()?;
        let mut marked = resource.clone();
        marked.set_metadata("annotations", POSITION, &position.to_string());
        items.push(output::print(marked.value(), Printing::default())?.text);
    }
    let Some(values) = run(config, Some(items), layer)? else { return Ok(()) };

    let mut returned = Vec::new();
    for mut value in values {
        let position = take_annotation(&mut value, POSITION);
        let before = position.and_then(|it| sent.get(raw_text(&it).parse::<usize>().ok()?));
        let resource = match before {
            Some(before) => {
                let mut resource = before.clone();
                resource.replace(with_old_origins(before.value(), &value), &layer.schema);
                resource.shared.clear();
                resource
            }
            None => layer.resource(value),
        };
        let id = resource.id();
        let namesake = layer.resources.known_as(id).find(|(_, it)| it.id().is(id));
        returned.push((namesake.map_or(usize::MAX, |(slot, _)| slot), resource));
    }
    if role == Role::Validator {
        for (slot, resource) in returned.into_iter().filter(|(slot, _)| *slot != usize::MAX) {
            layer.resources.change(slot, |old| {
                old.set(resource.value().clone());
                Ok(())
            })?;
        }
        return Ok(());
    }
    if returned.is_empty() && !sent.is_empty() {
        let warning =
            config.error("this transformer gives nothing back, which deletes every resource");
        layer.warn(warning.with_severity(Severity::Warning));
    }
    returned.sort_by_key(|(slot, _)| *slot);
    *layer.resources = Resources::default();
    for (_, resource) in returned {
        let pushed = layer.resources.push(resource);
        pushed.map_err(|error| error.related_to(config.value().place(), "after this plugin"))?;
    }
    Ok(())
}

/// A generator has no `items`. Gives `None` if the plugin is skipped.
fn run(
    config: &Resource,
    items: Option<Vec<String>>,
    layer: &mut Layer<'_>,
) -> Result<Option<Vec<Value>>> {
    let Some(options) = &layer.options.plugins else {
        let error = config.error("this plugin is not built in, and needs `--enable-alpha-plugins`");
        return Err(error.coded(Code::Unavailable));
    };
    let name = Text(config.value().at(&["metadata", "name"]).unwrap_or(config.value()).clone());
    let printed = match Function::of(config)? {
        Some(function) if function.is_program() && !options.allows_exec => {
            let warning = name.warning("kustomize skips this function, which is a program");
            layer.warn(warning.coded(Code::Unavailable).help("`--enable-exec` runs it"));
            return Ok(None);
        }
        Some(function) => function.run(config, items, options, layer),
        None => installed::run(config, items.unwrap_or_default(), layer),
    };
    let printed = printed.map_err(|error| name.0.locate(error.coded(Code::Function)))?;
    let values =
        Input::printed(printed, &name).and_then(|it| it.resources(&mut layer.log.warnings));
    values.map(Some).map_err(|error| error.prefixed("in the plugin's output, "))
}

fn take_annotation(resource: &mut Value, key: &str) -> Option<Value> {
    resource.at(&["metadata", "annotations", key])?;
    resource.get_mut("metadata")?.get_mut("annotations")?.remove(key)
}

/// `new`, in which all that `old` had already keeps its origin, its comments and its place.
fn with_old_origins(old: &Value, new: &Value) -> Value {
    let data = match (old.data(), new.data()) {
        (Data::Scalar(before), Data::Scalar(after)) => {
            if Typed::of(old, false).ok() != Typed::of(new, false).ok() {
                return new.clone();
            }
            if before == after && old.notes().tag == new.notes().tag {
                return old.clone();
            }
            // It was sent as it is printed, and later steps see that spelling.
            let mut respelt = old.with_data(new.data().clone());
            respelt.notes_mut().tag.clone_from(&new.notes().tag);
            return respelt;
        }
        (Data::Seq(before), Data::Seq(after)) => {
            let name = |item: &Value| item.get("name").unwrap_or(item).text().map(str::to_owned);
            let by_name: HashMap<String, &Value> =
                before.iter().filter_map(|it| Some((name(it)?, it))).collect();
            let item = |(at, item): (usize, &Value)| {
                let in_place = before.get(at).filter(|it| name(it) == name(item));
                let moved = || by_name.get(&name(item)?).copied();
                in_place.or_else(moved).map_or(item.clone(), |old| with_old_origins(old, item))
            };
            Data::Seq(after.iter().enumerate().map(item).collect())
        }
        (Data::Map(before), Data::Map(after)) => {
            let places: HashMap<&str, usize> =
                before.iter().enumerate().map(|(at, (key, _))| (raw_text(key), at)).collect();
            let mut pairs: Vec<_> =
                after.iter().map(|it| (places.get(raw_text(&it.0)), it)).collect();
            pairs.sort_by_key(|(place, _)| place.copied().unwrap_or(usize::MAX));
            let pair = |(place, (key, value)): (Option<&usize>, &(Value, Value))| match place {
                Some(&at) => {
                    (with_old_origins(&before[at].0, key), with_old_origins(&before[at].1, value))
                }
                None => (key.clone(), value.clone()),
            };
            Data::Map(pairs.into_iter().map(pair).collect())
        }
        _ => return new.clone(),
    };
    let merged = old.with_data(data);
    let is_same = merged.entries().count() == old.entries().count()
        && merged.entries().zip(old.entries()).all(|(one, other)| {
            one.1.is(other.1) && one.0.zip(other.0).is_none_or(|(one, other)| one.is(other))
        });
    if is_same { old.clone() } else { merged }
}
