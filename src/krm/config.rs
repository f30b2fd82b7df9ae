//! Reading configuration from a tree, with errors that point at the line.

use std::borrow::Cow;

use foldhash::HashSet;

use super::{Location, Resource};
use crate::diagnostic::Result;
use crate::syntax::{MAX_DEPTH, Node};
use crate::value::{Reading, Value};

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

/// Checks that `map` is a map, or null, with no key but the `known` ones.
pub fn expect_keys(map: Node<'_>, what: &str, known: &[&str]) -> Result<()> {
    if !map.is_map() && !map.is_null() {
        return Err(map.error(format!("{what} must be a map")));
    }
    let mut seen = HashSet::default();
    if let Some((key, _)) = map.pairs().find(|(key, _)| !seen.insert(key.scalar())) {
        return Err(key.error(format!("the key `{}` occurs twice in {what}", key.source())));
    }
    match map.fields(Reading::Core).into_iter().find(|(key, _)| !known.contains(&&**key)) {
        None => Ok(()),
        Some((key, value)) => {
            let error =
                value.key().unwrap_or(value).error(format!("unknown key `{key}` in {what}"));
            Err(error
                .help(format!("the keys are {}", known.join(", ")))
                .suggest(&key, known.iter().copied()))
        }
    }
}

/// The text of a field that must be a scalar if it is there.
pub fn text_field(map: Node<'_>, key: &str) -> Result<String> {
    let Some(value) = map.get(key) else { return Ok(String::new()) };
    value
        .text()
        .map(String::from)
        .ok_or_else(|| value.error(format!("`{key}` must be a single value, not a list or map")))
}

/// Refuses a field path, given at `place`, that leads deeper than any document can be.
pub fn check_path_length(place: Node<'_>, steps: usize) -> Result<()> {
    match steps <= MAX_DEPTH {
        true => Ok(()),
        false => {
            Err(place.error(format!("this path goes deeper than the limit of {MAX_DEPTH} levels")))
        }
    }
}

/// A boolean that is false if it is not there, in any spelling that Go's libraries take.
pub fn flag_field(map: Node<'_>, key: &str) -> Result<bool> {
    match &*text_field(map, key)?.to_ascii_lowercase() {
        "true" | "yes" | "on" | "y" => Ok(true),
        "" | "false" | "no" | "off" | "n" => Ok(false),
        _ => Err(map.get(key).unwrap_or(map).error(format!("`{key}` must be true or false"))),
    }
}

/// The items of a field that must be a list if it is there.
pub fn list_field<'t>(
    map: Node<'t>,
    key: &str,
) -> Result<impl Iterator<Item = Node<'t>> + use<'t>> {
    match map.get(key) {
        Some(other) if !other.is_seq() && !other.is_null() => Err(other
            .error(format!("`{key}` must be a list"))
            .help("start each of its items with `- `")),
        list => Ok(list.into_iter().flat_map(Node::items)),
    }
}

/// The pairs of a map of scalars, which may be null or absent.
pub fn string_map(map: Option<Node<'_>>) -> Result<Vec<(String, String)>> {
    let Some(map) = map.filter(|map| !map.is_null()) else { return Ok(Vec::new()) };
    if !map.is_map() {
        return Err(map.error(format!("`{}` must be a map of strings", map.path())));
    }
    let pair = |(key, value): (Cow<'_, str>, Node<'_>)| match value.text() {
        Some(text) => Ok((key.into_owned(), text.into_owned())),
        None => Err(value
            .error(format!("`{key}` must be a string, not a list or map"))
            .help("put its value in quotes")),
    };
    map.fields(Reading::Core).into_iter().map(pair).collect()
}
