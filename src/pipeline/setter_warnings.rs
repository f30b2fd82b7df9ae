//! Reasons why the next render may undo what `set` did.

use std::path::Path;

use super::discover::KPTFILE;
use super::roots::outermost_package;
use super::{Package, Scope, check_kptfile};
use crate::diagnostic::{Code, Report, Severity};
use crate::files;
use crate::functions::setters::config::SetterConfig;
use crate::krm::{Resource, parent_path};

/// `resources` are those of `target` with `pairs` set. Stdin is no target.
pub fn setter_warnings(
    target: Option<&Path>,
    resources: &[Resource],
    pairs: &[(String, String)],
) -> Vec<Report> {
    let mut reports = unreadable_configs(resources);
    if let Some(target) = target {
        reports.extend(outer_configs(target, pairs).unwrap_or_default());
    }
    let as_warning = |report: Report| report.coded(Code::Setter).with_severity(Severity::Warning);
    reports.into_iter().map(as_warning).collect()
}

/// Kptfiles whose setters could not be updated.
fn unreadable_configs(resources: &[Resource]) -> Vec<Report> {
    let mut faults = Vec::new();
    for resource in resources {
        if resource.location.path.rsplit('/').next() == Some(KPTFILE)
            && let Err(fault) = check_kptfile(resource)
        {
            faults.push(fault);
        }
    }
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
fn outer_configs(target: &Path, pairs: &[(String, String)]) -> Option<Vec<Report>> {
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
        for (name, value) in pairs {
            if let Some(node) = data.get(name)
                && node.text().is_none_or(|text| text != *value)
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
