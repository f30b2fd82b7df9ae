//! Running the pipelines of a package and its subpackages, in kpt's order.

use foldhash::HashMap;

use super::discover::{KPTFILE, slashed};
use super::kptfile::Kptfile;
use super::runner::check_input;
use super::{Event, Failure, Package, PipelineStep, Runner, read_config_file};
use crate::host::files;
use crate::kpt::krm::{Resource, join_path, parent_path};
use crate::text::{Report, Result};

pub struct Rendered {
    /// After a failure, the resources as the last good step left them.
    pub resources: Vec<Resource>,
    pub failure: Option<Failure>,
    /// Whether the root Kptfile asks for those to be written all the same.
    pub saves_on_failure: bool,
    pub package_count: usize,
}

/// The root package's place among the members.
const ROOT: usize = 0;

/// One package among those of a render.
struct Member<'p> {
    folder: &'p str,
    label: String,
    kptfile: Kptfile,
    /// For each step, its config file as it was read, which is sent if an earlier step removes that.
    configs: Vec<Option<Resource>>,
    /// Sorted by folder.
    children: Vec<usize>,
    resources: Vec<Resource>,
}

/// An error is a package that cannot be rendered at all.
pub fn render(package: &Package, runner: &mut Runner<'_>) -> Result<Rendered> {
    let absolute = package
        .root
        .canonicalize()
        .map_err(|error| files::io_error("read it", &package.root, &error))?;
    runner.root = Some(slashed(&absolute));
    let root_name = absolute.file_name().unwrap_or_default().to_string_lossy();
    let mut members = load(package, &root_name, runner)?;
    runner.is_depth_first = !members[ROOT].kptfile.is_breadth_first;
    let (order, outcome) = if runner.is_depth_first {
        (pre_order(&members, ROOT), depth_first(&mut members, ROOT, runner))
    } else {
        (level_order(&members), breadth_first(&mut members, runner))
    };
    let resources = take_resources(&mut members, &order);
    Ok(Rendered {
        resources,
        failure: outcome.err(),
        saves_on_failure: members[ROOT].kptfile.saves_on_failure,
        package_count: members.len(),
    })
}

fn load<'p>(package: &'p Package, root_name: &str, runner: &Runner<'_>) -> Result<Vec<Member<'p>>> {
    let mut resources: HashMap<&str, Vec<Resource>> = HashMap::default();
    for resource in &package.resources {
        resources.entry(&resource.location.package).or_default().push(resource.clone());
    }
    let mut members: Vec<Member<'p>> = Vec::new();
    let mut indexes: HashMap<&str, usize> = HashMap::default();
    for (index, folder) in package.folders.iter().enumerate() {
        let resources = resources.remove(&**folder).unwrap_or_default();
        // A Kptfile that .krmignore hides, or that is no resource, must still be read.
        let kptfile = match resources.iter().find(|resource| resource.location.path == KPTFILE) {
            Some(kptfile) => Kptfile::read(kptfile)?,
            None => Kptfile::read(&read_config_file(&package.root.join(folder).join(KPTFILE))?)?,
        };
        let mut configs = Vec::new();
        for step in &kptfile.steps {
            if !runner.skips_of(step).is_empty() {
                configs.push(None);
                continue;
            }
            runner.check_allowed(step)?;
            let config = config_file(package, folder, step, &resources);
            configs.push(config.map_err(|error| step.locate(error))?);
        }
        let mut label = root_name.to_owned();
        if let Some(parent) = enclosing_package(folder, &indexes) {
            members[parent].children.push(index);
            let name = folder.rsplit('/').next().unwrap_or_default();
            label = format!("{}/{name}", members[parent].label);
        }
        indexes.insert(folder, index);
        members.push(Member { folder, label, kptfile, configs, children: Vec::new(), resources });
    }
    for member in &mut members {
        member.children.sort_by_key(|&child| &package.folders[child]);
    }
    Ok(members)
}

/// The nearest package above `folder`, among `packages`, which are by folder.
fn enclosing_package(mut folder: &str, packages: &HashMap<&str, usize>) -> Option<usize> {
    while !folder.is_empty() {
        folder = parent_path(folder);
        if let Some(&index) = packages.get(folder) {
            return Some(index);
        }
    }
    None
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

fn pre_order(members: &[Member<'_>], index: usize) -> Vec<usize> {
    let (mut order, mut waiting) = (Vec::new(), vec![index]);
    while let Some(next) = waiting.pop() {
        order.push(next);
        waiting.extend(members[next].children.iter().rev());
    }
    order
}

fn level_order(members: &[Member<'_>]) -> Vec<usize> {
    let (mut order, mut next) = (vec![ROOT], 0);
    while let Some(&index) = order.get(next) {
        order.extend(&members[index].children);
        next += 1;
    }
    order
}

/// Renders each subpackage, and then runs the pipeline over its own resources and their output.
fn depth_first(
    members: &mut [Member<'_>],
    index: usize,
    runner: &mut Runner<'_>,
) -> Result<(), Failure> {
    let children = members[index].children.clone();
    for &child in &children {
        depth_first(members, child, runner)?;
    }
    let output = take_resources(members, &children);
    members[index].resources.extend(output);
    run_pipeline(&mut members[index], runner)
}

/// Runs each pipeline, the root's first, over all that is below it, and deals the output back to
/// the packages.
fn breadth_first(members: &mut [Member<'_>], runner: &mut Runner<'_>) -> Result<(), Failure> {
    for index in level_order(members) {
        let below = pre_order(members, index);
        members[index].resources = take_resources(members, &below);
        let outcome = run_pipeline(&mut members[index], runner);
        let owners: HashMap<&str, usize> =
            below.iter().map(|&member| (members[member].folder, member)).collect();
        for resource in std::mem::take(&mut members[index].resources) {
            let owner = owners.get(&*resource.location.package).copied().unwrap_or(index);
            members[owner].resources.push(resource);
        }
        outcome?;
    }
    Ok(())
}

fn take_resources(members: &mut [Member<'_>], indexes: &[usize]) -> Vec<Resource> {
    let mut resources = Vec::new();
    for &index in indexes {
        resources.append(&mut members[index].resources);
    }
    resources
}

fn run_pipeline(member: &mut Member<'_>, runner: &mut Runner<'_>) -> Result<(), Failure> {
    (runner.observer)(Event::Package(&member.label));
    if member.kptfile.steps.is_empty() {
        check_input(&member.resources)?;
    }
    for (step, initial) in member.kptfile.steps.iter().zip(&member.configs) {
        let find_config = |resources: &[Resource]| {
            let config = step.config.find(member.folder, resources).or_else(|error| {
                let step = as_it_is_now(step, member.folder, resources).ok_or(error)?;
                step.config.find(member.folder, resources)
            })?;
            Ok(config.or_else(|| initial.clone()))
        };
        runner.run(step, member.folder, &mut member.resources, find_config)?;
    }
    Ok(())
}

/// `step` as earlier steps have left it in the Kptfile, where a `configRef` may have followed a rename.
fn as_it_is_now(
    step: &PipelineStep,
    package: &str,
    resources: &[Resource],
) -> Option<PipelineStep> {
    let is_kptfile = |it: &&Resource| it.location.package == package && it.location.path == KPTFILE;
    let steps = Kptfile::read(resources.iter().find(is_kptfile)?).ok()?.steps;
    steps.into_iter().find(|it| (it.kind, it.number) == (step.kind, step.number))
}
