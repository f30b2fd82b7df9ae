//! Reasons why the next render may undo what `set` did.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::discover::KPTFILE;
use super::rehearsal::rehearse;
use super::roots::outermost_package;
use super::{Package, PipelineStep, Scope, check_kptfile};
use crate::host::files;
use crate::kpt::functions::setters::config::SetterConfig;
use crate::kpt::functions::setters::{Values, is_same_value};
use crate::kpt::krm::{Resource, parent_path};
use crate::text::{Code, Report, Severity};
use crate::yaml::Reading;

/// `resources` are those of `target` with `pairs` set. Stdin is no target.
pub fn setter_warnings(
    target: Option<&Path>,
    resources: &[Resource],
    pairs: &[(String, String)],
) -> Vec<Report> {
    let wanted: Values = pairs.iter().cloned().collect();
    let mut reports = unreadable_configs(resources);
    if let Some(target) = target {
        reports.extend(outer_configs(target, &wanted).unwrap_or_default());
        reports.extend(feeding_steps(target, resources, &wanted).unwrap_or_default());
    }
    let as_warning = |report: Report| report.coded(Code::Setter).with_severity(Severity::Warning);
    reports.into_iter().map(as_warning).collect()
}

/// Kptfiles whose setters could not be updated.
fn unreadable_configs(resources: &[Resource]) -> Vec<Report> {
    let kptfiles =
        resources.iter().filter(|it| it.location.path.rsplit('/').next() == Some(KPTFILE));
    let mut faults: Vec<Report> = kptfiles.filter_map(|it| check_kptfile(it).err()).collect();
    for config in SetterConfig::find_all(resources) {
        if config.holder.is_none() {
            let fault = Report::error("its apply-setters step has no config that can be found");
            faults.push(resources[config.kptfile].locate(fault));
        }
    }
    let prefix = "a setter config may not have been updated: ";
    faults.into_iter().map(|fault| fault.prefixed(prefix)).collect()
}

/// Configs of the packages around `target` that the next render would set the fields back to.
/// `None` if there is no such package, or it cannot be read.
fn outer_configs(target: &Path, wanted: &Values) -> Option<Vec<Report>> {
    let target = target.canonicalize().ok()?;
    let root = outermost_package(target.parent()?, &files::current_folder().ok()?)?;
    let resources = Package::read(&root, Scope::Documents).ok()?.resources;
    let mut reports = Vec::new();
    for config in SetterConfig::find_all(&resources) {
        let (Some(holder), Some(data)) = (config.holder, config.data(&resources)) else { continue };
        let folder = root.join(parent_path(&resources[config.kptfile].location.path));
        if !folder.canonicalize().is_ok_and(|it| target != it && target.starts_with(it)) {
            continue;
        }
        let values = Values::from_iter(config.values(&resources).unwrap_or_default());
        for (name, node) in data.fields(Reading::Core) {
            if let Some(value) = wanted.get(&*name)
                && values.get(&*name).is_none_or(|old| !is_same_value(old, value))
            {
                let report = node
                    .error(format!("the next render will set `{name}` back to this"))
                    .help("run `set` on this package's folder");
                reports.push(resources[holder].locate(report));
            }
        }
    }
    Some(reports)
}

/// Steps that write another value into a setter config whose package holds, or is in, `target`.
fn feeding_steps(target: &Path, edited: &[Resource], wanted: &Values) -> Option<Vec<Report>> {
    let current = files::current_folder().ok()?;
    let target = target.canonicalize().ok()?;
    let folder = if target.is_dir() { &target } else { target.parent()? };
    let by_place: HashMap<FilePlace, &Resource> =
        edited.iter().map(|it| (place_of(it, folder), it)).collect();

    let mut reports = Vec::new();
    for root in packages_at(folder, edited, &current) {
        let Some(package) = read_as_edited(&root, &current, &by_place) else { continue };
        if SetterConfig::find_all(&package.resources).is_empty() {
            continue;
        }
        for (setter, write) in rehearse(package, wanted).unwrap_or_default() {
            let owner = files::absolute(&root.join(&setter.package), &current);
            let is_concerned = owner.starts_with(&target) || target.starts_with(&owner);
            if is_concerned && !is_same_value(&write.value, &wanted[&setter.name]) {
                reports.push(feeding_step(&write.step, &setter.name));
            }
        }
    }
    // One step may feed several configs.
    let mut seen = BTreeSet::new();
    reports.retain(|report| seen.insert(report.to_string()));
    Some(reports)
}

/// The outermost package around `folder`, or those of the Kptfiles among its `resources`.
fn packages_at(folder: &Path, resources: &[Resource], current: &Path) -> BTreeSet<PathBuf> {
    let mut packages = BTreeSet::from_iter(outermost_package(folder, current));
    for kptfile in resources.iter().filter(|resource| resource.is_kptfile()) {
        packages.extend(outermost_package(&folder.join(kptfile.location.full_path()), current));
    }
    packages
}

/// A resource's absolute path, and its index in that file.
type FilePlace = (PathBuf, Option<usize>);

fn place_of(resource: &Resource, absolute_root: &Path) -> FilePlace {
    (absolute_root.join(resource.location.full_path()), resource.location.index)
}

/// The package as the next render will find it, once the `edited` resources are written.
fn read_as_edited(
    root: &Path,
    current: &Path,
    edited: &HashMap<FilePlace, &Resource>,
) -> Option<Package> {
    let mut package = Package::read(root, Scope::Render).ok()?;
    let absolute_root = files::absolute(root, current);
    for resource in &mut package.resources {
        if let Some(&edited) = edited.get(&place_of(resource, &absolute_root)) {
            let unedited = std::mem::replace(resource, edited.clone());
            (resource.location, resource.origin) = (unedited.location, unedited.origin);
        }
    }
    Some(package)
}

/// The value is not shown, because it may come from a Secret.
fn feeding_step(step: &PipelineStep, setter: &str) -> Report {
    let name = if step.name.is_empty() { step.program.name() } else { &step.name };
    let message =
        format!("the next render will undo this: step `{name}` gives `{setter}` another value");
    step.locate(Report::error(message).help("change the value where that step takes it from"))
}
