//! Warning that a package's setter beats a subpackage's own value for it.
//!
//! A subpackage is rendered first, and its parent's pipeline then runs over the result:
//!
//! ```yaml
//! # Kptfile              # db/Kptfile           # db/a.yaml ends as
//! configMap:             configMap:             env: prod # kpt-set: ${env}
//!   env: prod              env: staging
//! ```

use foldhash::HashSet;

use super::config::SetterConfig;
use super::{Values, is_same_value, marked_fields};
use crate::kpt::functions::Call;
use crate::kpt::krm::{Resource, join_path, parent_path};
use crate::kube::kpt::KPTFILE;
use crate::kube::secrets::{self, HIDDEN};
use crate::text::{Report, Severity};
use crate::yaml::{Reading, json_string};

/// `selected` have had `values` applied, so a config that takes its value from the parent's by a
/// marker agrees with it.
pub(super) fn warnings(selected: &[Resource], values: &Values, call: &Call<'_>) -> Vec<Report> {
    if !call.follows_subpackages || selected.iter().all(|it| it.location.package == call.package) {
        return Vec::new();
    }
    let resources = &[selected, call.unselected].concat()[..];
    let mut configs = SetterConfig::find_all(resources);
    configs.retain(|config| resources[config.kptfile].location.package != call.package);
    let (uses, spared_uses) = (Uses::of(selected), Uses::of(call.unselected));
    let winner = config_name(call);
    let wins_with_secret = call.config.is_some_and(|config| secrets::is_secret(config.root()));
    let mut warnings = Vec::new();
    for config in configs {
        let (Some(holder), Some(data)) = (config.holder, config.data(resources)) else { continue };
        let package = &*resources[config.kptfile].location.package;
        // A config that cannot be read has failed its own step.
        let own_values = Values::from_iter(config.values(resources).unwrap_or_default());
        for (name, node) in data.fields(Reading::Core) {
            let (Some(own), Some(value)) = (own_values.get(&*name), values.get(&*name)) else {
                continue;
            };
            if is_same_value(own, value) || !uses.by_folder.contains(&(package, &name)) {
                continue;
            }
            let is_secret = wins_with_secret
                || uses.in_secrets.contains(&*name)
                || spared_uses.in_secrets.contains(&*name)
                || secrets::is_secret_value(node);
            let [own, value] =
                [own, value].map(|it| if is_secret { HIDDEN.to_owned() } else { json_string(it) });
            let extent = if spared_uses.by_folder.contains(&(package, &name)) {
                " on some resources"
            } else {
                ""
            };
            let message = format!(
                "the value {own} for `{name}` has no effect{extent}, \
                 because {winner} sets it to {value}"
            );
            let help = format!("to keep it, give the setter another name in {package}");
            warnings.push(
                resources[holder].info(node, message).with_severity(Severity::Warning).help(help),
            );
        }
    }
    warnings
}

/// The file that holds the running step's values, from the root package.
fn config_name(call: &Call<'_>) -> String {
    match call.config {
        Some(config) if config.origin.is_some() => format!("./{}", config.location.full_path()),
        _ => format!("./{}", join_path(call.package, KPTFILE)),
    }
}

/// The setters that markers name.
#[derive(Default)]
struct Uses<'r> {
    /// Each with every folder that has a use in it or below it.
    by_folder: HashSet<(&'r str, &'r str)>,
    in_secrets: HashSet<&'r str>,
}

impl<'r> Uses<'r> {
    fn of(resources: &'r [Resource]) -> Uses<'r> {
        let mut uses = Uses::default();
        for resource in resources {
            for (node, pattern) in marked_fields(resource.root()) {
                for name in pattern.names {
                    uses.in_secrets.extend(secrets::is_secret_value(node).then_some(name));
                    let mut folder = &*resource.location.package;
                    while uses.by_folder.insert((folder, name)) {
                        folder = parent_path(folder);
                    }
                }
            }
        }
        uses
    }
}
