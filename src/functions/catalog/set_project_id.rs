//! set-project-id.

use crate::diagnostic::{Report, Result};
use crate::functions::setters::config::SetterConfig;
use crate::functions::{Call, Release};
use crate::krm::{Resource, edit_each};
use crate::value::Value;

const SETTER: &str = "project-id";
const ANNOTATION: [&str; 3] = ["metadata", "annotations", "cnrm.cloud.google.com/project-id"];

pub fn run(resources: &mut [Resource], call: &mut Call<'_>, _: Release) -> Result<()> {
    let project = call.configured(|config| match config.text_at(&["data", SETTER]) {
        project if project.is_empty() => {
            Err(config.get("data").unwrap_or(config).error("`data.project-id` must not be empty"))
        }
        project => Ok(project),
    })?;
    add_setter(resources, &project)
        .map_err(|error| error.prefixed("failed to set project-id setter: "))?;
    edit_each(resources, |resource, editor, root| {
        let identity = resource.identity();
        let service = identity.group().strip_suffix(".cnrm.cloud.google.com");
        if service.is_some_and(|service| service != "core" && !service.contains('.'))
            && root.at(&ANNOTATION).is_none()
        {
            editor.set_at(&ANNOTATION, Value::string(&*project))?;
        }
        Ok(())
    })
    .map(drop)
}

fn add_setter(resources: &mut [Resource], project: &str) -> Result<()> {
    let kptfiles: Vec<usize> =
        (0..resources.len()).filter(|&index| resources[index].is_kptfile()).collect();
    if kptfiles.is_empty() {
        return Err(Report::error("there is no Kptfile among the resources"));
    }
    let configs = SetterConfig::find_all(resources);
    for index in kptfiles {
        match configs.iter().find(|config| config.kptfile == index) {
            None => resources[index] = with_setter_step(&resources[index], project)?,
            Some(SetterConfig { holder: None, .. }) => {
                return Err(resources[index]
                    .locate(Report::error("the config of its apply-setters step is missing")));
            }
            Some(config)
                if config
                    .values(resources)
                    .iter()
                    .any(|(name, value)| name == SETTER && !value.is_empty()) => {}
            Some(config) => config.set(resources, SETTER, project)?,
        }
    }
    Ok(())
}

fn with_setter_step(kptfile: &Resource, project: &str) -> Result<Resource> {
    let step = Value::map([
        ("image", Value::string("gcr.io/kpt-fn/apply-setters:v0.2")),
        ("configMap", Value::map([(SETTER, Value::string(project))])),
    ]);
    let (mut wanted, path) = (kptfile.value()?, ["pipeline", "mutators"]);
    let steps = wanted.at(&path).map(Value::items).unwrap_or_default();
    wanted.set(&path, Value::seq(steps.iter().cloned().chain([step])));
    kptfile.with_value(&wanted)
}
