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
use std::convert::Infallible;
use std::time::Duration;

use super::discover::slashed;
use super::order::{PackageTree, ROOT};
use super::render::kptfile_of;
use super::{Event, Package, PipelineStep, Program, RunOptions, Runner, StepKind};
use crate::kpt::functions::ImageOptions;
use crate::kpt::functions::setters::Values;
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

    let tree = PackageTree::new(&package.folders, package.resources);
    let mut kptfiles = Vec::new();
    for (folder, own) in package.folders.iter().zip(&tree.resources) {
        kptfiles.push(kptfile_of(&package.root.join(folder), own).ok()?);
    }
    let mut writes = BTreeMap::new();
    let (_, Ok(())) =
        tree.run::<Infallible>(kptfiles[ROOT].is_breadth_first, |index, resources| {
            let (folder, steps) = (&package.folders[index], &kptfiles[index].steps);
            let mut before = setter_values(resources, watched);
            for step in steps.iter().filter(|step| is_built_in_mutator(step, &options.images)) {
                // A step that fails changes nothing.
                _ = runner.run(step, folder, resources, |all| step.config.find(folder, all));
                let after = setter_values(resources, watched);
                for (setter, value) in &after {
                    if before.get(setter) != Some(value) {
                        let write = LastWrite { step: step.clone(), value: value.clone() };
                        writes.insert(setter.clone(), write);
                    }
                }
                before = after;
            }
            Ok(())
        });
    Some(writes)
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
