//! What Kubernetes checks beyond OpenAPI: the keys of lists, embedded resources, and `scale`.

use foldhash::HashMap;
use serde_json::Value as Json;

use super::field_schema::{FieldSchema, Unique};
use crate::validate::{Rule, Violation};
use crate::yaml::{Field, Node};

/// Checks one value, and not those inside it.
pub(super) fn check<'t>(
    field: &FieldSchema,
    value: &Json,
    place: &Field<Node<'t>>,
    violations: &mut Vec<Violation<'t>>,
) {
    // Only a list's items can still be null.
    if value.is_null() && !field.takes(value) {
        violations.push(Violation::new(Rule::Type, place.clone(), "this item must not be null"));
    }
    if let Json::Array(items) = value {
        check_unique(&field.unique, items, place, violations);
    }
    if field.is_embedded_resource && value.is_object() {
        check_embedded(value, place, violations);
    }
}

fn check_unique<'t>(
    unique: &Unique,
    items: &[Json],
    list: &Field<Node<'t>>,
    violations: &mut Vec<Violation<'t>>,
) {
    let mut first_with: HashMap<Vec<&Json>, usize> = HashMap::default();
    let mut written = list.value.items();
    for (index, item) in items.iter().enumerate() {
        let node = written.next();
        let identity = match unique {
            Unique::Nothing => return,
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
}

fn check_embedded<'t>(
    resource: &Json,
    place: &Field<Node<'t>>,
    violations: &mut Vec<Violation<'t>>,
) {
    for key in ["apiVersion", "kind"] {
        let text = resource[key].as_str().unwrap_or_default();
        let is_malformed = match key {
            "apiVersion" => text.matches('/').count() > 1,
            _ => {
                text.len() > 63
                    || text.starts_with(|it: char| !it.is_alphabetic())
                    || text.ends_with('-')
                    || !text.chars().all(|it| it.is_alphanumeric() || it == '-')
            }
        };
        let place = place.child(key);
        if text.is_empty() {
            let message = "this field is required in an embedded resource";
            violations.push(Violation::new(Rule::Required, place, message));
        } else if is_malformed {
            violations.push(Violation::new(
                Rule::Format,
                place,
                format!("this is no valid `{key}`"),
            ));
        }
    }
}

/// The field that the `scale` subresource takes for the replicas must suit it.
pub(super) fn check_scale<'t>(
    definition: Node<'_>,
    json: &Json,
    resource: Node<'t>,
    violations: &mut Vec<Violation<'t>>,
) {
    let pointer =
        definition.text_at(&["subresources", "scale", "specReplicasPath"]).replace('.', "/");
    if let Some(replicas) = json.pointer(&pointer).and_then(Json::as_i64)
        && !(0..=i64::from(i32::MAX)).contains(&replicas)
    {
        let message = format!("a number of replicas must be from 0 to {}", i32::MAX);
        violations.push(Violation::new(
            Rule::Range,
            Field::root(resource).follow(&pointer),
            message,
        ));
    }
}
