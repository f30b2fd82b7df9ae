//! What a CRD says of each field beyond its shape and its limits: its default, and its extensions.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;

#[cfg(feature = "cel")]
use crate::lang::cel::{Failure, Program};
use crate::text::Result;
use crate::validate::json::json_of;
use crate::yaml::{Field, Node, NodeId, Reading, deserialize};

pub(super) struct FieldSchema {
    /// `object`, `string` and so on. Empty if the schema names none.
    pub json_type: String,
    #[cfg_attr(not(feature = "cel"), expect(dead_code))]
    pub format: String,
    pub is_int_or_string: bool,
    pub is_nullable: bool,
    pub is_embedded_resource: bool,
    pub unique: Unique,
    /// Each with its text in the CRD.
    pub rules: Vec<(NodeId, CelRule)>,
    default: Option<Json>,
    pub properties: BTreeMap<String, FieldSchema>,
    /// The values of a map whose keys people choose.
    pub values: Option<Box<FieldSchema>>,
    pub items: Option<Box<FieldSchema>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "cel"), expect(dead_code))]
pub(super) struct CelRule {
    pub rule: String,
    pub message: Option<String>,
    pub message_expression: Option<String>,
    pub field_path: Option<String>,
    pub optional_old_self: Option<bool>,
    #[serde(skip)]
    pub program: Parsed,
    #[serde(skip)]
    pub message_program: Parsed,
}

/// Set on first use: a CRD can have hundreds of rules, and a resource meets few.
#[cfg(feature = "cel")]
type Parsed = std::sync::OnceLock<Result<Program, Failure>>;
#[cfg(not(feature = "cel"))]
type Parsed = ();

/// What no two items of a list may share.
pub(super) enum Unique {
    Nothing,
    WholeItem,
    Keys(Vec<String>),
}

impl FieldSchema {
    pub fn read(schema: Node<'_>) -> Result<FieldSchema> {
        let flag = |key: &str| schema.get(key).and_then(Node::flag).unwrap_or(false);
        let list = |key: &str| schema.get(key).into_iter().flat_map(Node::items);
        let rule = |it: Node<'_>| Ok((it.get("rule").unwrap_or(it).id(), deserialize(it)?));
        let child = |key: &str| match schema.get(key) {
            Some(node) if node.is_map() => FieldSchema::read(node).map(|it| Some(Box::new(it))),
            _ => Ok(None),
        };
        let mut properties = BTreeMap::new();
        if let Some(declared) = schema.get("properties") {
            for (name, node) in declared.fields(Reading::Kubernetes) {
                properties.insert(name.into_owned(), FieldSchema::read(node)?);
            }
        }
        let unique = match &*schema.text_at(&["x-kubernetes-list-type"]) {
            "set" => Unique::WholeItem,
            "map" => {
                let keys = list("x-kubernetes-list-map-keys").filter_map(Node::text);
                Unique::Keys(keys.map(String::from).collect())
            }
            _ => Unique::Nothing,
        };
        Ok(FieldSchema {
            json_type: schema.text_at(&["type"]).into_owned(),
            format: schema.text_at(&["format"]).into_owned(),
            is_int_or_string: flag("x-kubernetes-int-or-string"),
            is_nullable: flag("nullable"),
            is_embedded_resource: flag("x-kubernetes-embedded-resource"),
            unique,
            rules: list("x-kubernetes-validations").map(rule).collect::<Result<_>>()?,
            default: schema.get("default").filter(|it| !it.is_null()).map(json_of),
            properties,
            values: child("additionalProperties")?,
            items: child("items")?,
        })
    }

    /// The field under a key of this one.
    pub fn child(&self, key: &str) -> Option<&FieldSchema> {
        self.properties.get(key).or(self.values.as_deref())
    }

    /// Fills in defaults, and drops the nulls that are not allowed. A list keeps its nulls.
    ///
    /// ```yaml
    /// replicas: null   # becomes its default, or else goes, unless it is `nullable`
    /// strategy: {}     # gains the defaults of its own fields, which a missing map does not
    /// ```
    ///
    /// It stops when it has seen as many values as are `left`.
    pub fn complete(&self, value: &mut Json, left: &mut usize) {
        if *left == 0 {
            return;
        }
        *left -= 1;
        if value.is_null()
            && !self.is_nullable
            && let Some(default) = &self.default
        {
            *value = default.clone();
        }
        match value {
            Json::Object(entries) => {
                for (name, property) in &self.properties {
                    if let Some(default) = &property.default {
                        entries.entry(name).or_insert_with(|| default.clone());
                    }
                }
                entries.retain(|key, value| {
                    let Some(field) = self.child(key) else { return true };
                    field.complete(value, left);
                    field.is_nullable || !value.is_null()
                });
            }
            Json::Array(items) if let Some(field) = &self.items => {
                for item in items {
                    field.complete(item, left);
                }
            }
            _ => {}
        }
    }

    pub fn takes(&self, value: &Json) -> bool {
        match &*self.json_type {
            _ if value.is_null() && self.is_nullable => true,
            _ if self.is_int_or_string => value.is_i64() || value.is_string(),
            "object" => value.is_object(),
            "array" => value.is_array(),
            "string" => value.is_string(),
            "integer" => value.is_i64(),
            "number" => value.is_number(),
            "boolean" => value.is_boolean(),
            _ => true,
        }
    }

    /// Calls `visit` with `value`, and with each value inside it that the schema describes.
    pub fn walk<'t>(
        &self,
        value: &Json,
        place: &Field<Node<'t>>,
        visit: &mut impl FnMut(&FieldSchema, &Json, &Field<Node<'t>>),
    ) {
        visit(self, value, place);
        match value {
            Json::Object(entries) => {
                let written = place.value.fields(Reading::Kubernetes);
                for (key, value) in entries {
                    if let Some(field) = self.child(key) {
                        field.walk(value, &place.below(key, written.get(&**key).copied()), visit);
                    }
                }
            }
            Json::Array(items) if let Some(field) = &self.items => {
                let mut written = place.value.items();
                for (index, item) in items.iter().enumerate() {
                    field.walk(item, &place.below(index, written.next()), visit);
                }
            }
            _ => {}
        }
    }
}
