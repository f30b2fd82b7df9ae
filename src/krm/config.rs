//! The config that a function gets when it is given pairs and no file.

use serde::Deserialize;

use super::{Location, Resource};
use crate::diagnostic::{Code, Report, Result};
use crate::value::Value;

/// The config that kpt makes of a step's `configMap`, or of `key=value` arguments.
pub fn config_map(
    kind: &str,
    data: impl IntoIterator<Item = (String, String)>,
) -> Result<Resource> {
    let value = Value::map([
        ("apiVersion", Value::string("v1")),
        ("kind", Value::string(kind)),
        ("metadata", Value::map([("name", Value::string("function-input"))])),
        ("data", Value::map(data.into_iter().map(|(key, text)| (key, Value::string(text))))),
    ]);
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
        let fits = |wanted: &str, path: &[&str]| {
            wanted.is_empty() || resource.root().text_at(path) == wanted
        };
        resource.kind() == self.kind
            && resource.name() == self.name
            && fits(&self.api_version, &["apiVersion"])
            && fits(&self.namespace, &["metadata", "namespace"])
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
