//! Changing a package's marked fields together with its setter configs, so that the next render
//! agrees.

use crate::diagnostic::{Code, Report, Result};
use crate::functions::setters::apply::{self, Values};
use crate::functions::setters::config::SetterConfig;
use crate::functions::setters::create;
use crate::functions::setters::flux::{self, ImagePolicy};
use crate::functions::setters::old_values::OldValues;
use crate::functions::setters::survey::survey;
use crate::krm::Resource;

/// Gives setters new values. Each of `pairs` is a name and a value.
pub fn set_setters(resources: &mut [Resource], pairs: &[(String, String)]) -> Result<()> {
    check_names(resources, pairs)?;
    let configs = SetterConfig::find_all(resources);
    let values: Values = pairs.iter().cloned().collect();
    let known = old_values(resources, &configs, &values)?;
    apply::apply(resources, &values, &known).map_err(|error| error.coded(Code::Setter))?;
    for (name, value) in pairs {
        for config in configs_for(name, &configs, resources) {
            config.set(resources, name, value)?;
        }
    }
    Ok(())
}

fn check_names(resources: &[Resource], pairs: &[(String, String)]) -> Result<()> {
    let setters = survey(resources)?.setters;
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

/// The configs that get a setter's new value: those that have its name, or else the root's.
fn configs_for<'c>(
    name: &str,
    configs: &'c [SetterConfig],
    resources: &[Resource],
) -> Vec<&'c SetterConfig> {
    let has_name = |config: &&SetterConfig| {
        config.data(resources).is_some_and(|data| data.get(name).is_some())
    };
    let mut chosen: Vec<&SetterConfig> = configs.iter().filter(has_name).collect();
    if chosen.is_empty() {
        chosen.extend(root_config(configs, resources));
    }
    chosen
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
        for (name, value) in pairs {
            config.set(resources, name, value)?;
        }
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
