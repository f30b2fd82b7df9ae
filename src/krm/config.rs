//! The config that a function gets when it is given pairs and no file.

use super::{Location, Resource};
use crate::diagnostic::Result;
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
