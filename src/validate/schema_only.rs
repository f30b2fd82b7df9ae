//! What a plain JSON schema of a built-in kind would refuse, for the validators that promise no more.
//!
//! That is less than `shape` refuses, as no format or range is looked at. It is also more: a field
//! that the schema requires must be there, though the server would fill it in.

use super::shape::{for_each_field, meaning};
use crate::kube::{Schema, Shape};
use crate::yaml::{Meaning, Node};

pub enum Mismatch {
    /// The names are JSON Schema's.
    Type { allowed: Vec<&'static str>, found: &'static str },
    /// The required fields that a map lacks.
    Missing(Vec<String>),
    /// The key that a value stands under.
    Unknown(String),
}

/// Each mismatch with the value that it is about.
type Found<'t> = Vec<(Node<'t>, Mismatch)>;

/// Aliases must be known to have an end.
pub fn mismatches<'t>(root: Node<'t>, schema: &Schema) -> Found<'t> {
    let mut mismatches = Vec::new();
    check(root, schema, true, &mut mismatches);
    mismatches
}

fn check<'t>(node: Node<'t>, schema: &Schema, is_required: bool, mismatches: &mut Found<'t>) {
    let Some(types) = allowed_types(&schema.shape) else { return };
    let found = json_type(node);
    let fits = types.contains(&found)
        || found == "integer" && types.contains(&"number")
        || found == "null" && !is_required;
    if !fits {
        let mut allowed = types.to_vec();
        if !is_required {
            allowed.push("null");
        }
        mismatches.push((node, Mismatch::Type { allowed, found }));
    } else if node.is_map() {
        check_map(node, schema, mismatches);
    } else if let Some(item_schema) = schema.items() {
        for item in node.items() {
            check(item, item_schema, false, mismatches);
        }
    }
}

fn check_map<'t>(map: Node<'t>, schema: &Schema, mismatches: &mut Found<'t>) {
    let required = || schema.properties().iter().filter(|it| it.is_required).map(|it| &it.name);
    let missing: Vec<String> = required().filter(|name| map.get(name).is_none()).cloned().collect();
    if !missing.is_empty() {
        mismatches.push((map, Mismatch::Missing(missing)));
    }
    let allows_others = matches!(schema.shape, Shape::Object { allows_others: true, .. });
    for_each_field(map, |name, value| match schema.field(name) {
        Some(field) => check(value, field, required().any(|it| it == name), mismatches),
        None if allows_others => {}
        None => mismatches.push((value, Mismatch::Unknown(name.to_owned()))),
    });
}

/// `None` if anything will do.
fn allowed_types(shape: &Shape) -> Option<&'static [&'static str]> {
    Some(match shape {
        Shape::Any | Shape::Untyped { .. } => return None,
        Shape::String | Shape::Choice(_) | Shape::Bytes | Shape::Time | Shape::MicroTime => {
            &["string"]
        }
        Shape::Boolean => &["boolean"],
        Shape::Int32 | Shape::Int64 => &["integer"],
        Shape::Number => &["number"],
        Shape::IntOrString | Shape::Quantity => &["number", "string"],
        Shape::List { .. } => &["array"],
        Shape::Map(_) | Shape::Object { .. } => &["object"],
    })
}

fn json_type(node: Node<'_>) -> &'static str {
    match meaning(node, &node.resolve().scalar().unwrap_or_default()) {
        None if node.is_seq() => "array",
        None => "object",
        Some(Meaning::Null) => "null",
        Some(Meaning::Bool(_)) => "boolean",
        Some(Meaning::Int(_) | Meaning::VastInt(_)) => "integer",
        Some(Meaning::Float(_)) => "number",
        Some(Meaning::Str(_)) => "string",
    }
}
