//! Changing a package's marked fields together with its setter configs, so that the next render
//! agrees.

use std::collections::BTreeMap;

use foldhash::HashSet;
use indexmap::IndexMap;

use crate::kpt::functions::setters::apply;
use crate::kpt::functions::setters::config::{SetterConfig, Setting};
use crate::kpt::functions::setters::flux::{self, ImagePolicy};
use crate::kpt::functions::setters::old_values::OldValues;
use crate::kpt::functions::setters::survey::{Setter, survey};
use crate::kpt::functions::setters::{Values, create};
use crate::kpt::krm::Resource;
use crate::text::{Code, Report, Result};
use crate::yaml::Reading;

type Setters = BTreeMap<String, Setter>;

/// Gives setters new values. Each of `pairs` is a name and a value.
pub fn set_setters(resources: &mut [Resource], pairs: &[(String, String)]) -> Result<()> {
    let setters = survey(resources)?.setters;
    check_names(&setters, pairs)?;
    let configs = SetterConfig::find_all(resources);
    let values: Values = pairs.iter().cloned().collect();
    let known = old_values(resources, &configs, &values)?;
    apply::apply(resources, &values, &known).map_err(|error| error.coded(Code::Setter))?;
    update_configs(resources, &configs, &settings(pairs, &setters))
}

fn check_names(setters: &Setters, pairs: &[(String, String)]) -> Result<()> {
    for (name, _) in pairs {
        if !setters.contains_key(name) {
            return Err(Report::error(format!("nothing uses a setter named `{name}`"))
                .coded(Code::Setter)
                .help("`yamlkeep setters list` names the setters")
                .suggest(name, setters.keys().map(String::as_str)));
        }
    }
    Ok(())
}

/// The root's config beats the others, and any config beats what the fields show.
fn old_values(
    resources: &[Resource],
    configs: &[SetterConfig],
    new_values: &Values,
) -> Result<OldValues> {
    let mut known = OldValues::shown_by(resources);
    known.before = known.revealed.clone();
    known.before.retain(|name, _| new_values.contains_key(name));
    let (roots, others): (Vec<_>, Vec<_>) = configs.iter().partition(|it| it.is_root(resources));
    for config in others.into_iter().chain(roots) {
        known.before.extend(config.values(resources)?);
    }
    Ok(known)
}

/// One for each name, in their order. Of two values for a name, the later counts.
fn settings<'p>(
    pairs: &'p [(String, String)],
    setters: &Setters,
) -> IndexMap<&'p str, Setting<'p>> {
    let setting = |(name, text): &'p (String, String)| {
        let is_text = setters.get(name).is_some_and(|setter| setter.is_in_text);
        (name.as_str(), Setting { name, text, is_text })
    };
    pairs.iter().map(setting).collect()
}

/// Gives each setting to the configs that have its name, or else to the root's.
fn update_configs(
    resources: &mut [Resource],
    configs: &[SetterConfig],
    settings: &IndexMap<&str, Setting<'_>>,
) -> Result<()> {
    let mut given = HashSet::default();
    for config in configs {
        let Some(data) = config.data(resources) else { continue };
        let fields = data.fields(Reading::Core);
        let own: Vec<Setting<'_>> =
            fields.keys().filter_map(|name| settings.get(&**name)).copied().collect();
        given.extend(own.iter().map(|setting| setting.name));
        config.set_all(resources, &own)?;
    }
    let Some(root) = root_config(configs, resources) else { return Ok(()) };
    let rest = settings.values().filter(|setting| !given.contains(setting.name));
    root.set_all(resources, &Vec::from_iter(rest.copied()))
}

/// Of several, the last has the last word in a render.
fn root_config<'c>(
    configs: &'c [SetterConfig],
    resources: &[Resource],
) -> Option<&'c SetterConfig> {
    configs.iter().rfind(|config| config.is_root(resources))
}

/// Marks the fields that hold the values of `pairs`, as setters with their names.
pub fn create_setters(resources: &mut [Resource], pairs: &[(String, String)]) -> Result<()> {
    create::create(resources, pairs, None, false).map_err(|error| error.coded(Code::Setter))?;
    let setters = survey(resources)?.setters;
    for (name, value) in pairs {
        if setters.get(name).is_none_or(|setter| setter.uses.is_empty()) {
            let message = format!("no field that can be marked holds `{value}`");
            return Err(Report::error(message).coded(Code::Setter));
        }
    }
    if let Some(config) = root_config(&SetterConfig::find_all(resources), resources) {
        config.set_all(resources, &Vec::from_iter(settings(pairs, &setters).into_values()))?;
    }
    Ok(())
}

/// Applies Flux's markers. A policy that none of them uses is an error.
pub fn set_image_policies(resources: &mut [Resource], policies: &[ImagePolicy]) -> Result<()> {
    let used = flux::apply(resources, policies).map_err(|error| error.coded(Code::Setter))?;
    for ImagePolicy { name, .. } in policies {
        if !used.contains(name) {
            return Err(Report::error(format!("no marker uses the image policy `{name}`"))
                .coded(Code::Setter)
                .suggest(name, used.iter().map(String::as_str)));
        }
    }
    Ok(())
}
