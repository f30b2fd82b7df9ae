//! The configs that are not named by a file: those made of pairs, and those of a `configRef`.

use foldhash::{HashMap, HashSet};
use serde::Deserialize;

use super::{Location, Resource, parent_path};
use crate::text::{Code, Report, Result};
use crate::yaml::Value;

/// The data of a resource that has only a type and a name.
pub fn skeleton(api_version: &str, kind: &str, name: &str) -> Value {
    Value::map([
        ("apiVersion", Value::string(api_version)),
        ("kind", Value::string(kind)),
        ("metadata", Value::map([("name", Value::string(name))])),
    ])
}

/// The config that kpt makes of a step's `configMap`, or of `key=value` arguments.
pub fn config_map(
    kind: &str,
    data: impl IntoIterator<Item = (String, String)>,
) -> Result<Resource> {
    let mut value = skeleton("v1", kind, "function-input");
    value
        .set(&["data"], Value::map(data.into_iter().map(|(key, text)| (key, Value::string(text)))));
    Resource::from_value(&value, Location::default())
}

/// A step's `configRef`. What it leaves out matches anything.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ConfigReference {
    #[serde(default)]
    api_version: String,
    kind: String,
    name: String,
    #[serde(default)]
    namespace: String,
}

impl ConfigReference {
    pub fn names(&self, resource: &Resource) -> bool {
        let fits = |wanted: &str, found: &str| wanted.is_empty() || found == wanted;
        resource.kind() == self.kind
            && resource.name() == self.name
            && fits(&self.api_version, resource.api_version())
            && fits(&self.namespace, &resource.identity().namespace)
    }

    /// The one among `resources`.
    pub fn find<'r>(&self, resources: impl Iterator<Item = &'r Resource>) -> Result<&'r Resource> {
        let found: Vec<&Resource> = resources.filter(|it| self.names(it)).collect();
        let error = |count: &str| {
            let ConfigReference { kind, name, .. } = self;
            let message =
                format!("`configRef` names the {kind} `{name}`, of which the package has {count}");
            Report::error(message).coded(Code::Kptfile)
        };
        match found[..] {
            [config] => Ok(config),
            [] => Err(error("none")),
            _ => Err(error("several").help("add its `namespace` or `apiVersion`")),
        }
    }
}

/// Finds what the `configRef`s of any Kptfile among some resources name. It goes by folders, because
/// only a render knows each resource's package.
pub struct ReferencedConfigs<'r> {
    resources: &'r [Resource],
    /// By the folder of the nearest Kptfile, and by name.
    positions: HashMap<(String, String), Vec<usize>>,
}

impl<'r> ReferencedConfigs<'r> {
    pub fn among(resources: &'r [Resource]) -> ReferencedConfigs<'r> {
        let packages: HashSet<String> =
            resources.iter().filter(|it| it.is_kptfile()).map(folder_of).collect();
        let mut positions: HashMap<_, Vec<usize>> = HashMap::default();
        for (position, resource) in resources.iter().enumerate() {
            let folder = folder_of(resource);
            let mut package = &*folder;
            while !package.is_empty() && !packages.contains(package) {
                package = parent_path(package);
            }
            let key = (package.to_owned(), resource.name().to_owned());
            positions.entry(key).or_default().push(position);
        }
        ReferencedConfigs { resources, positions }
    }

    /// The position of the first resource that fits.
    pub fn find(&self, reference: &ConfigReference, kptfile: &Resource) -> Option<usize> {
        let namesakes = self.positions.get(&(folder_of(kptfile), reference.name.clone()))?;
        namesakes.iter().copied().find(|&position| reference.names(&self.resources[position]))
    }
}

fn folder_of(resource: &Resource) -> String {
    parent_path(&resource.location.full_path()).to_owned()
}
