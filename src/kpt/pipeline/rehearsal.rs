//! Finding out which steps write the values in setter configs, by running the built-in ones.
//!
//! In this pipeline, `set region=west` lasts only until the next render:
//!
//! ```yaml
//! mutators:
//!   - image: apply-replacements  # copies the cluster's region into setters.yaml
//!     configPath: replacements.yaml
//!   - image: apply-setters
//!     configPath: setters.yaml
//! ```
//!
//! No reading of the configs could tell that for a script, so the steps are run, in memory. Programs
//! and containers are left out, and so is a step that fails, perhaps for lack of their output.

use std::collections::BTreeMap;
use std::time::Duration;

use super::discover::{KPTFILE, slashed};
use super::kptfile::Kptfile;
use super::{Event, Package, PipelineStep, Program, RunOptions, Runner, StepKind};
use crate::kpt::functions::ImageOptions;
use crate::kpt::functions::setters::apply::Values;
use crate::kpt::functions::setters::config::SetterConfig;
use crate::kpt::krm::Resource;

/// One setter of one apply-setters step.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ConfiguredSetter {
    /// The folder of the step's package, from the root.
    pub package: String,
    /// Which of the package's apply-setters steps it is.
    number: usize,
    pub name: String,
}

/// The last change that a render makes to a setter's value.
pub(super) struct LastWrite {
    pub step: PipelineStep,
    pub value: String,
}

/// What a render of `package` writes to the setters that `watched` names. `None` if it cannot start.
pub(super) fn rehearse(
    package: Package,
    watched: &Values,
) -> Option<BTreeMap<ConfiguredSetter, LastWrite>> {
    let options = RunOptions {
        images: ImageOptions::default(),
        timeout: Duration::MAX,
        allows_exec: false,
        skipped: Vec::new(),
    };
    let unwatched = |_: Event<'_>| {};
    let mut runner = Runner::new(&options, &unwatched);
    runner.root = Some(slashed(&package.root.canonicalize().ok()?));

    let pipelines = pipelines_in_order(&package)?;
    let mut by_package = BTreeMap::new();
    deal_out(package.resources, &mut by_package);
    let mut writes = BTreeMap::new();
    for (folder, steps) in pipelines {
        let mut resources = take_below(&folder, &mut by_package);
        let mut before = setter_values(&resources, watched);
        for step in steps.iter().filter(|step| is_built_in_mutator(step, &options.images)) {
            // A step that fails changes nothing.
            _ = runner.run(step, &folder, &mut resources, |all| step.config.find(&folder, all));
            let after = setter_values(&resources, watched);
            for (setter, value) in &after {
                if before.get(setter) != Some(value) {
                    let write = LastWrite { step: step.clone(), value: value.clone() };
                    writes.insert(setter.clone(), write);
                }
            }
            before = after;
        }
        deal_out(resources, &mut by_package);
    }
    Some(writes)
}

/// Each package's folder and steps: subpackages first, unless the root asks for the other order.
/// Siblings never see each other's resources, so their order need not be a render's.
fn pipelines_in_order(package: &Package) -> Option<Vec<(String, Vec<PipelineStep>)>> {
    let mut pipelines = BTreeMap::new();
    let mut is_breadth_first = false;
    for resource in package.resources.iter().filter(|it| it.location.path == KPTFILE) {
        let kptfile = Kptfile::read(resource).ok()?;
        if resource.location.package.is_empty() {
            is_breadth_first = kptfile.is_breadth_first;
        }
        pipelines.insert(resource.location.package.clone(), kptfile.steps);
    }
    let mut pipelines = Vec::from_iter(pipelines);
    if !is_breadth_first {
        pipelines.reverse();
    }
    Some(pipelines)
}

fn deal_out(resources: Vec<Resource>, by_package: &mut BTreeMap<String, Vec<Resource>>) {
    for resource in resources {
        by_package.entry(resource.location.package.clone()).or_default().push(resource);
    }
}

/// Takes out the resources of the package at `folder` and of its subpackages.
fn take_below(folder: &str, by_package: &mut BTreeMap<String, Vec<Resource>>) -> Vec<Resource> {
    let mut taken = by_package.remove(folder).unwrap_or_default();
    let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    for (package, resources) in by_package.range_mut(prefix.clone()..) {
        if !package.starts_with(&prefix) {
            break;
        }
        taken.append(resources);
    }
    taken
}

fn is_built_in_mutator(step: &PipelineStep, images: &ImageOptions) -> bool {
    match &step.program {
        Program::Image { reference, tag } => {
            step.kind == StepKind::Mutator && images.is_built_in(reference, tag)
        }
        Program::Exec(_) => false,
    }
}

fn setter_values(resources: &[Resource], watched: &Values) -> BTreeMap<ConfiguredSetter, String> {
    let mut values = BTreeMap::new();
    let configs = SetterConfig::find_all(resources);
    for of_one_package in configs.chunk_by(|one, other| one.kptfile == other.kptfile) {
        for (number, config) in of_one_package.iter().enumerate() {
            let package = &resources[config.kptfile].location.package;
            // A config that cannot be read fails its step, and so sets nothing.
            for (name, value) in config.values(resources).unwrap_or_default() {
                if watched.contains_key(&name) {
                    values
                        .insert(ConfiguredSetter { package: package.clone(), number, name }, value);
                }
            }
        }
    }
    values
}
