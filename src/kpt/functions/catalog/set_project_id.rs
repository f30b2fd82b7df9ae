//! set-project-id.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::config::{place_of, read_section};
use crate::kpt::functions::setters::config::SetterConfig;
use crate::kpt::functions::{Call, Release};
use crate::kpt::krm::{Resource, edit_each};
use crate::text::{Report, Result};
use crate::yaml::{Value, deserialize};

const SETTER: &str = "project-id";
const ANNOTATION: [&str; 3] = ["metadata", "annotations", "cnrm.cloud.google.com/project-id"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Config {
    project_id: String,
}

pub fn run(resources: &mut [Resource], call: &mut Call<'_>, _: Release) -> Result<()> {
    let project = call.configured(|config| {
        let Config { project_id } = read_section(config, "data")?;
        if project_id.is_empty() {
            return Err(place_of(config, "data").error("`data.project-id` must not be empty"));
        }
        Ok(project_id)
    })?;
    add_setter(resources, &project)
        .map_err(|error| error.prefixed("failed to set project-id setter: "))?;
    edit_each(resources, |resource, editor, root| {
        let identity = resource.identity();
        let service = identity.group().strip_suffix(".cnrm.cloud.google.com");
        if service.is_some_and(|service| service != "core" && !service.contains('.'))
            && root.at(&ANNOTATION).is_none()
        {
            editor.set_at(&ANNOTATION, Value::string(&project))?;
        }
        Ok(())
    })?;
    Ok(())
}

fn add_setter(resources: &mut [Resource], project: &str) -> Result<()> {
    let kptfiles: Vec<usize> =
        (0..resources.len()).filter(|&index| resources[index].is_kptfile()).collect();
    if kptfiles.is_empty() {
        return Err(Report::error("there is no Kptfile among the resources"));
    }
    let configs = SetterConfig::find_all(resources);
    for index in kptfiles {
        let Some(config) = configs.iter().find(|config| config.kptfile == index) else {
            resources[index] = with_setter_step(&resources[index], project)?;
            continue;
        };
        if config.holder.is_none() {
            let error = Report::error("the config of its apply-setters step is missing");
            return Err(resources[index].locate(error));
        }
        let values = config.values(resources)?;
        if !values.iter().any(|(name, value)| name == SETTER && !value.is_empty()) {
            config.set(resources, SETTER, project)?;
        }
    }
    Ok(())
}

/// A map whose `mutators`, if it has any, are a list.
#[derive(Deserialize)]
struct PipelineShape {
    #[serde(default, rename = "mutators")]
    _mutators: Vec<IgnoredAny>,
}

fn with_setter_step(kptfile: &Resource, project: &str) -> Result<Resource> {
    let step = Value::map([
        ("image", Value::string("gcr.io/kpt-fn/apply-setters:v0.2")),
        ("configMap", Value::map([(SETTER, Value::string(project))])),
    ]);
    // Whatever else stands in these places would be overwritten.
    if let Some(pipeline) = kptfile.root().get("pipeline") {
        deserialize::<PipelineShape>(pipeline).map_err(|error| kptfile.locate(error))?;
    }
    let path = ["pipeline", "mutators"];
    let mut wanted = kptfile.value()?;
    let steps = wanted.at(&path).map(Value::items).unwrap_or_default();
    wanted.set(&path, Value::seq(steps.iter().cloned().chain([step])));
    kptfile.with_value(&wanted)
}
