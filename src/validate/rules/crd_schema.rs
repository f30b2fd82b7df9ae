//! The schema in a CRD. It must be "structural": each field's type is stated in one place, outside any
//! `anyOf` or the like, and only some of OpenAPI is allowed.

use super::check::Judge;
use super::field::Field;
use crate::text::regexes::{self, Unusable};
use crate::validate::Rule;
use crate::validate::json::json_of;

const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
const PRESERVES: &str = "x-kubernetes-preserve-unknown-fields";
const EMBEDDED: &str = "x-kubernetes-embedded-resource";
const LIST_TYPE: &str = "x-kubernetes-list-type";
const LIST_KEYS: &str = "x-kubernetes-list-map-keys";
const MAP_TYPE: &str = "x-kubernetes-map-type";
const RULES: &str = "x-kubernetes-validations";

/// `version` is an item of `spec.versions`.
pub fn check(judge: &mut Judge, version: Field) {
    let root = version.get("schema").get("openAPIV3Schema");
    judge.require(root);
    judge.among(root.get("type"), &["object"]);
    judge.forbid_flag(root.get("nullable"), "at a schema's root");
    resource(judge, root);
    let metadata = root.get("properties").get("metadata");
    let when = "for `metadata`, where only `name` and `generateName` can be described";
    for key in ["description", "required", "additionalProperties"] {
        judge.forbid(metadata.get(key), when);
    }
    judge.forbid_flag(metadata.get(PRESERVES), when);
    metadata.get("properties").for_each_entry(|name, field| {
        if name != "name" && name != "generateName" {
            judge.forbid(field, when);
        }
    });
    if root.is_map() {
        structure(judge, root);
    }
}

/// The schema of a whole resource, or of an embedded one.
fn resource(judge: &mut Judge, schema: Field) {
    judge.forbid(schema.get("additionalProperties"), "for a whole resource");
    for (name, json_type) in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")]
    {
        judge.among(schema.get("properties").get(name).get("type"), &[json_type]);
    }
}

/// The schema of a field, and those inside it.
fn structure(judge: &mut Judge, schema: Field) {
    let json_type = schema.get("type");
    if !schema.get(PRESERVES).is_true() && !schema.get(INT_OR_STRING).is_true() {
        judge.require_for(json_type, "for each field of a CRD");
    }
    judge.among(json_type, &["array", "boolean", "integer", "number", "object", "string"]);
    if json_type.text() == "array" {
        judge.require_for(schema.get("items"), "for an array");
    }
    if schema.get(INT_OR_STRING).is_true() {
        judge.forbid_flag(schema.get(PRESERVES), &format!("with `{INT_OR_STRING}`"));
    }
    if schema.get(EMBEDDED).is_true() {
        needs_type(judge, schema, EMBEDDED, "object");
        resource(judge, schema);
        if !schema.get(PRESERVES).is_true() && !schema.get("properties").has_entries() {
            let message = format!("an embedded resource needs `properties` or `{PRESERVES}`");
            judge.refuse(Rule::Required, schema, message);
        }
    }
    keywords(judge, schema);
    list_and_map_types(judge, schema);
    default(judge, schema.get("default"), schema);
    for rule in schema.get(RULES).items() {
        judge.require(rule.get("rule"));
    }
    for form in forms(schema) {
        limits(judge, form);
    }
    schema.get("properties").for_each_entry(|_, field| structure(judge, field));
    for inner in [schema.get("items"), schema.get("additionalProperties")] {
        if inner.is_map() {
            structure(judge, inner);
        }
    }
}

/// The schemas in `allOf`, `anyOf`, `oneOf` and `not`.
fn forms(schema: Field) -> impl Iterator<Item = Field> {
    let listed =
        ["allOf", "anyOf", "oneOf"].into_iter().flat_map(move |key| schema.get(key).items());
    listed.chain([schema.get("not")])
}

/// One of those, which can only limit values.
fn limits(judge: &mut Judge, schema: Field) {
    if !schema.is_map() {
        return;
    }
    let when = "inside `allOf`, `anyOf`, `oneOf` or `not`";
    for key in ["default", "description", "title", LIST_TYPE, LIST_KEYS, MAP_TYPE, RULES] {
        judge.forbid(schema.get(key), when);
    }
    if schema.get("additionalProperties").boolean() != Some(false) {
        judge.forbid(schema.get("additionalProperties"), when);
    }
    for key in ["nullable", PRESERVES, EMBEDDED, INT_OR_STRING] {
        judge.forbid_flag(schema.get(key), when);
    }
    keywords(judge, schema);
    if !is_int_or_string_form(schema) {
        judge.forbid(schema.get("type"), when);
    }
    schema.get("properties").for_each_entry(|_, field| limits(judge, field));
    for inner in forms(schema).chain([schema.get("items")]) {
        limits(judge, inner);
    }
}

/// Whether it is a part of `anyOf: [{type: integer}, {type: string}]`, which the server allows.
fn is_int_or_string_form(schema: Field) -> bool {
    let Some(list) = schema.node.parent() else { return false };
    let types = Field::new(list).items().map(|it| it.get("type").text());
    // An anchored form can stand in such a list elsewhere.
    schema.node.resolve().anchor().is_some() || types.eq(["integer", "string"])
}

/// What holds for any schema, wherever it stands.
fn keywords(judge: &mut Judge, schema: Field) {
    for key in ["$ref", "$schema", "id", "additionalItems"] {
        judge.forbid(schema.get(key), "in a CRD");
    }
    for key in ["definitions", "dependencies", "patternProperties"] {
        if schema.get(key).has_entries() {
            judge.forbid(schema.get(key), "in a CRD");
        }
    }
    judge.forbid_flag(schema.get("uniqueItems"), &format!("in a CRD; use `{LIST_TYPE}: set`"));
    if schema.get(PRESERVES).boolean() == Some(false) {
        judge.forbid(schema.get(PRESERVES), "to be false; leave it out");
    }
    if schema.get("items").items().next().is_some() {
        judge.refuse(Rule::Type, schema.get("items"), "this must be one schema, and not a list");
    }
    let others = schema.get("additionalProperties");
    if schema.get("properties").has_entries() && !others.is_true() {
        judge.forbid(others, "beside `properties`");
    }
    let pattern = schema.get("pattern");
    if pattern.is_filled()
        && let Err(Unusable::Broken(fault)) = regexes::compile(&pattern.text())
    {
        judge.refuse(Rule::Format, pattern, format!("Go refuses this pattern: {fault}"));
    }
}

fn list_and_map_types(judge: &mut Judge, schema: Field) {
    judge.among(schema.get(MAP_TYPE), &["atomic", "granular"]);
    judge.among(schema.get(LIST_TYPE), &["atomic", "map", "set"]);
    needs_type(judge, schema, MAP_TYPE, "object");
    needs_type(judge, schema, LIST_TYPE, "array");
    let (list_type, items) = (schema.get(LIST_TYPE).text(), schema.get("items"));
    if list_type == "map" {
        list_keys(judge, schema);
    } else {
        judge.forbid(schema.get(LIST_KEYS), &format!("unless `{LIST_TYPE}` is `map`"));
    }
    if list_type == "map" || list_type == "set" {
        judge.forbid_flag(items.get("nullable"), &format!("for the items of a {list_type}"));
    }
    if list_type == "set" {
        judge.among(items.get(LIST_TYPE), &["atomic"]);
        if items.get("type").text() == "object" && items.get(MAP_TYPE).text() != "atomic" {
            let message = format!("the objects in a set need `{MAP_TYPE}: atomic`");
            judge.refuse(Rule::Required, items, message);
        }
    }
}

fn list_keys(judge: &mut Judge, list: Field) {
    let (keys, items) = (list.get(LIST_KEYS), list.get("items"));
    judge.require_for(keys, &format!("if `{LIST_TYPE}` is `map`"));
    judge.among(items.get("type"), &["object"]);
    judge.distinct(keys.items().map(|it| (it, it.text())), "name");
    let properties = items.get("properties").index();
    for key in keys.items() {
        let name = key.text();
        let Some(field) = properties.get(&*name).copied().map(Field::new) else {
            judge.refuse(Rule::Reference, key, "the items have no such property");
            continue;
        };
        if matches!(&*field.get("type").text(), "array" | "object") {
            judge.refuse(Rule::Type, key, "a list's key must be a scalar");
        }
        if !field.get("default").is_set()
            && !items.get("required").items().any(|it| it.text() == name)
        {
            judge.refuse(Rule::Required, key, "a list's key must be `required`, or have a default");
        }
        judge.forbid_flag(field.get("nullable"), "for a list's key");
    }
}

/// The server holds a default to its whole schema. These are the usual slips.
fn default(judge: &mut Judge, written: Field, schema: Field) {
    if !written.is_set() || !schema.is_map() || schema.get(INT_OR_STRING).is_true() {
        return;
    }
    let (value, json_type) = (json_of(written.node), schema.get("type").text());
    let fits = match &*json_type {
        "array" => value.is_array(),
        "boolean" => value.is_boolean(),
        "integer" => value.as_f64().is_some_and(|it| it.fract() == 0.0),
        "number" => value.is_number(),
        "object" => value.is_object(),
        "string" => value.is_string(),
        _ => true,
    };
    let choices = schema.get("enum");
    if !fits {
        judge.refuse(Rule::Type, written, format!("this must be of the type `{json_type}`"));
    } else if value.is_string()
        && choices.is_filled()
        && !choices.items().any(|it| json_of(it.node) == value)
    {
        judge.refuse(Rule::Enum, written, "this must be one of the values in `enum`");
    } else if let Some(number) = written.integer() {
        let [least, most] = ["minimum", "maximum"].map(|key| schema.get(key).integer());
        if least.is_some_and(|it| number < it) || most.is_some_and(|it| number > it) {
            judge.refuse(Rule::Range, written, "this must be within `minimum` and `maximum`");
        }
    }
    for item in written.items() {
        default(judge, item, schema.get("items"));
    }
    let properties = schema.get("properties").index();
    written.for_each_entry(|name, value| {
        if let Some(property) = properties.get(name) {
            default(judge, value, Field::new(*property));
        }
    });
}

fn needs_type(judge: &mut Judge, schema: Field, key: &'static str, json_type: &str) {
    if schema.get("type").text() != json_type {
        judge.forbid(schema.get(key), &format!("unless `type` is `{json_type}`"));
    }
}
