//! What Kubernetes checks beyond OpenAPI: the keys of lists, embedded resources, and `scale`.

use foldhash::HashMap;
use serde_json::Value as Json;

use super::field_schema::{FieldSchema, Unique};
use crate::validate::{Rule, Violation};
use crate::yaml::{Field, Node};

type Place<'t> = Field<Node<'t>>;

/// Checks one value, and not those inside it.
pub(super) fn check<'t>(
    field: &FieldSchema,
    value: &Json,
    place: &Place<'t>,
) -> Vec<Violation<'t>> {
    match value {
        // Only a list's items can still be null.
        Json::Null if !field.takes(value) => {
            vec![Violation::new(Rule::Type, place.clone(), "this item must not be null")]
        }
        Json::Array(items) => duplicates(&field.unique, items, place),
        Json::Object(_) if field.is_embedded_resource => ["apiVersion", "kind"]
            .iter()
            .filter_map(|key| embedded_fault(value, key, place))
            .collect(),
        _ => Vec::new(),
    }
}

fn duplicates<'t>(unique: &Unique, items: &[Json], list: &Place<'t>) -> Vec<Violation<'t>> {
    let mut violations = Vec::new();
    let mut first_with: HashMap<Vec<&Json>, usize> = HashMap::default();
    let mut written = list.value.items();
    for (index, item) in items.iter().enumerate() {
        let node = written.next();
        let identity = match unique {
            Unique::Nothing => break,
            Unique::WholeItem => vec![item],
            Unique::Keys(keys) => keys.iter().map(|key| &item[key]).collect(),
        };
        let first = *first_with.entry(identity).or_insert(index);
        if first != index {
            let message = match unique {
                Unique::Keys(keys) => {
                    format!("item {first} has the same `{}`", keys.join("` and `"))
                }
                _ => format!("item {first} is the same, and this list is a set"),
            };
            violations.push(Violation::new(Rule::Duplicate, list.below(index, node), message));
        }
    }
    violations
}

fn embedded_fault<'t>(resource: &Json, key: &str, place: &Place<'t>) -> Option<Violation<'t>> {
    let text = resource[key].as_str().unwrap_or_default();
    if text.is_empty() {
        let message = "this field is required in an embedded resource";
        return Some(Violation::new(Rule::Required, place.child(key), message));
    }
    let is_malformed = match key {
        "apiVersion" => text.matches('/').count() > 1,
        _ => {
            text.len() > 63
                || text.starts_with(|it: char| !it.is_alphabetic())
                || text.ends_with('-')
                || !text.chars().all(|it| it.is_alphanumeric() || it == '-')
        }
    };
    let message = format!("this is no valid `{key}`");
    is_malformed.then(|| Violation::new(Rule::Format, place.child(key), message))
}

/// The field that the `scale` subresource takes for the replicas must suit it.
pub(super) fn check_scale<'t>(
    definition: Node<'_>,
    json: &Json,
    resource: Node<'t>,
) -> Option<Violation<'t>> {
    let pointer =
        definition.text_at(&["subresources", "scale", "specReplicasPath"]).replace('.', "/");
    json.pointer(&pointer)?.as_i64().filter(|count| !(0..=i64::from(i32::MAX)).contains(count))?;
    let message = format!("a number of replicas must be from 0 to {}", i32::MAX);
    Some(Violation::new(Rule::Range, Field::root(resource).follow(&pointer), message))
}
