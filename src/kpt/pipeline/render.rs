//! Running the pipelines of a package and its subpackages.

use std::path::Path;

use super::discover::{KPTFILE, slashed};
use super::kptfile::Kptfile;
use super::order::{PackageTree, ROOT};
use super::runner::check_input;
use super::{Event, Failure, Package, PipelineStep, Record, Runner, read_config_file, with_status};
use crate::host::files::{self, Change};
use crate::kpt::krm::{Resource, join_path};
use crate::text::{Report, Result};

pub struct Rendered {
    /// After a failure, the resources as the last good step left them.
    pub resources: Vec<Resource>,
    pub failure: Option<Failure>,
    /// Whether the root Kptfile asks for those to be written all the same.
    pub saves_on_failure: bool,
    pub package_count: usize,
}

impl Rendered {
    /// A failed render changes nothing, unless the Kptfile asks for that, and never deletes a file.
    /// With `status`, those records go in the root Kptfile, whatever the outcome.
    pub fn changes(&self, package: &Package, status: Option<&[Record]>) -> Result<Vec<Change>> {
        let has_passed = self.failure.is_none();
        let mut resources = if has_passed || self.saves_on_failure {
            self.resources.clone()
        } else {
            package.resources.clone()
        };
        if let Some(records) = status
            && let Some(kptfile) =
                resources.iter_mut().find(|it| it.location.full_path() == KPTFILE)
        {
            let error = self.failure.as_ref().map(Failure::diagnostic);
            *kptfile = with_status(kptfile, records, error)?;
        }
        package.changes(&resources, has_passed)
    }
}

/// One package among those of a render.
struct Member<'p> {
    folder: &'p str,
    label: String,
    kptfile: Kptfile,
    /// For each step, its config file as it was read, which is sent if an earlier step removes that.
    configs: Vec<Option<Resource>>,
}

/// An error is a package that cannot be rendered at all.
pub fn render(package: &Package, runner: &mut Runner<'_>) -> Result<Rendered> {
    let absolute = package
        .root
        .canonicalize()
        .map_err(|error| files::io_error("read it", &package.root, &error))?;
    runner.root = Some(slashed(&absolute));
    let root_name = absolute.file_name().unwrap_or_default().to_string_lossy();
    let tree = PackageTree::new(&package.folders, package.resources.clone());
    let members = load(package, &tree, &root_name, runner)?;
    runner.is_depth_first = !members[ROOT].kptfile.is_breadth_first;
    let (resources, outcome) =
        tree.run(!runner.is_depth_first, |index, resources| members[index].run(resources, runner));
    Ok(Rendered {
        resources,
        failure: outcome.err(),
        saves_on_failure: members[ROOT].kptfile.saves_on_failure,
        package_count: members.len(),
    })
}

fn load<'p>(
    package: &'p Package,
    tree: &PackageTree<'_>,
    root_name: &str,
    runner: &Runner<'_>,
) -> Result<Vec<Member<'p>>> {
    let mut members: Vec<Member<'p>> = Vec::new();
    for (index, folder) in package.folders.iter().enumerate() {
        let resources = &tree.resources[index];
        let kptfile = kptfile_of(&package.root.join(folder), resources)?;
        let mut configs = Vec::new();
        for step in &kptfile.steps {
            if !runner.skips_of(step).is_empty() {
                configs.push(None);
                continue;
            }
            runner.check_allowed(step)?;
            let config = config_file(package, folder, step, resources);
            configs.push(config.map_err(|error| step.locate(error))?);
        }
        let mut label = root_name.to_owned();
        if let Some(parent) = tree.parents[index] {
            let name = folder.rsplit('/').next().unwrap_or_default();
            label = format!("{}/{name}", members[parent].label);
        }
        members.push(Member { folder, label, kptfile, configs });
    }
    Ok(members)
}

/// A Kptfile that .krmignore hides, or that is no resource, must still be read.
pub(super) fn kptfile_of(folder: &Path, own: &[Resource]) -> Result<Kptfile> {
    match own.iter().find(|resource| resource.location.path == KPTFILE) {
        Some(kptfile) => Kptfile::read(kptfile),
        None => Kptfile::read(&read_config_file(&folder.join(KPTFILE))?),
    }
}

fn config_file(
    package: &Package,
    folder: &str,
    step: &PipelineStep,
    own: &[Resource],
) -> Result<Option<Resource>> {
    let Some(path) = step.config.path() else { return Ok(None) };
    let file = package.root.join(join_path(folder, &path));
    let invalid =
        |cause: &str| Report::error(format!("Kptfile is invalid: the config `{path}` {cause}"));
    let real = file.canonicalize().map_err(|_| {
        invalid("does not exist").suggest(&path, own.iter().map(|it| &*it.location.path))
    })?;
    let root = package.root.canonicalize().unwrap_or_else(|_| package.root.clone());
    if !real.strip_prefix(root).is_ok_and(|inside| !files::is_in_git_folder(inside)) {
        return Err(invalid("is a link to a file outside the package"));
    }
    match own.iter().filter(|resource| resource.location.path == path).collect::<Vec<_>>()[..] {
        [config] => config.check().map(|()| Some(config.clone())),
        [] => {
            read_config_file(&file)?.check()?;
            let help = "it must not be in a subpackage or in .krmignore, \
                        and must be a .yaml, .yml or .json file";
            Err(invalid("is not one of this package's resources").help(help))
        }
        _ => Err(invalid("must hold exactly one resource")),
    }
}

impl Member<'_> {
    fn run(&self, resources: &mut Vec<Resource>, runner: &mut Runner<'_>) -> Result<(), Failure> {
        (runner.observer)(Event::Package(&self.label));
        if self.kptfile.steps.is_empty() {
            check_input(resources)?;
        }
        for (step, initial) in self.kptfile.steps.iter().zip(&self.configs) {
            let find_config = |resources: &[Resource]| {
                let config = step.config.find(self.folder, resources).or_else(|error| {
                    let step = self.as_it_is_now(step, resources).ok_or(error)?;
                    step.config.find(self.folder, resources)
                })?;
                Ok(config.or_else(|| initial.clone()))
            };
            runner.run(step, self.folder, resources, find_config)?;
        }
        Ok(())
    }

    /// `step` as earlier steps have left it in the Kptfile, where a `configRef` may have followed a rename.
    fn as_it_is_now(&self, step: &PipelineStep, resources: &[Resource]) -> Option<PipelineStep> {
        let is_kptfile =
            |it: &&Resource| it.location.package == self.folder && it.location.path == KPTFILE;
        let steps = Kptfile::read(resources.iter().find(is_kptfile)?).ok()?.steps;
        steps.into_iter().find(|it| (it.kind, it.number) == (step.kind, step.number))
    }
}
