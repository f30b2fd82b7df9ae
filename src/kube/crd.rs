//! The kinds that CustomResourceDefinitions add.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use serde::Deserialize;

use super::schema::{Child, Property, Schema, Shape};
use super::{Scope, Version, identity_of, table};
use crate::text::{Code, Report, Result};
use crate::yaml::{Document, Kind, Node, NodeId, Reading, Value, deserialize};

#[derive(Clone, Debug)]
pub struct Crd {
    pub group: String,
    pub kind: String,
    pub scope: Scope,
    pub versions: Arc<[CrdVersion]>,
    document: Arc<Document>,
}

#[derive(Debug)]
pub struct CrdVersion {
    pub name: String,
    pub is_served: bool,
    /// The item of `spec.versions`.
    node: NodeId,
    /// Read on first use, because a CRD can have megabytes of schema.
    schema: OnceLock<Result<Schema>>,
    /// See [`CrdVersion::compiled`].
    compiled: OnceLock<Box<dyn Any + Send + Sync>>,
}

impl CrdVersion {
    /// Keeps what the validator makes of this version, whose type a later module defines. It is made
    /// once for all threads, and every call must ask for the same type.
    pub fn compiled<T: Any + Send + Sync>(&self, compile: impl FnOnce() -> T) -> &T {
        let compiled = self.compiled.get_or_init(|| Box::new(compile()));
        compiled.downcast_ref().expect("only one type is kept here")
    }
}

impl Crd {
    pub fn is_defined_by(root: Node<'_>) -> bool {
        let identity = identity_of(root);
        identity.kind == "CustomResourceDefinition"
            && identity.api_version == "apiextensions.k8s.io/v1"
    }

    /// Reads the CRD at `root`, a node of `document`.
    pub fn read(document: Arc<Document>, root: NodeId) -> Result<Crd> {
        #[derive(Deserialize)]
        struct Definition {
            spec: Spec,
        }
        #[derive(Deserialize)]
        struct Spec {
            group: String,
            names: Names,
            scope: ScopeName,
            versions: Vec<Listed>,
        }
        #[derive(Deserialize)]
        struct Names {
            kind: String,
        }
        #[derive(Deserialize)]
        enum ScopeName {
            Namespaced,
            Cluster,
        }
        #[derive(Deserialize)]
        struct Listed {
            name: String,
            #[serde(default)]
            served: bool,
        }

        let root = document.tree().node(root);
        let Definition { spec } = deserialize(root).map_err(|error| locate(error, &document))?;
        let nodes = root.at(&["spec", "versions"]).into_iter().flat_map(Node::items);
        let version = |(listed, node): (Listed, Node<'_>)| CrdVersion {
            name: listed.name,
            is_served: listed.served,
            node: node.id(),
            schema: OnceLock::new(),
            compiled: OnceLock::new(),
        };
        let versions = spec.versions.into_iter().zip(nodes).map(version).collect();
        let scope = match spec.scope {
            ScopeName::Namespaced => Scope::Namespaced,
            ScopeName::Cluster => Scope::Cluster,
        };
        Ok(Crd { group: spec.group, kind: spec.names.kind, scope, versions, document })
    }

    /// Those that it serves.
    pub fn api_versions(&self) -> impl Iterator<Item = String> {
        let served = self.versions.iter().filter(|it| it.is_served);
        served.map(|it| format!("{}/{}", self.group, it.name))
    }

    /// The item of `spec.versions` that defines `version`.
    pub fn definition(&self, version: &CrdVersion) -> Node<'_> {
        self.document.tree().node(version.node)
    }

    /// The shape of a whole resource. Limits on its values are in [`Crd::definition`] alone.
    pub fn schema<'c>(&self, version: &'c CrdVersion) -> Result<&'c Schema> {
        let read = || {
            let definition = self.definition(version);
            let Some(node) = definition.at(&["schema", "openAPIV3Schema"]) else {
                return Err(definition.error("this version has no `schema.openAPIV3Schema`"));
            };
            if node.descendants().any(|it| it.kind() == Kind::Alias) {
                // This refuses aliases that have no end, or that expand beyond the limit.
                Value::of(node, Reading::Kubernetes)?;
            }
            let structural = Structural { is_resource: true, ..Structural::read(node)? };
            Ok(Schema { shape: structural.into_shape(), name: "" })
        };
        let schema = version.schema.get_or_init(|| read().map_err(|error| self.locate(error)));
        schema.as_ref().map_err(Report::clone)
    }

    /// Places an error about the CRD's own text in its file.
    pub fn locate(&self, error: Report) -> Report {
        locate(error, &self.document)
    }

    /// The same, for a report that finds no fault with the CRD.
    pub fn place(&self, report: Report) -> Report {
        self.document.locate(report)
    }
}

fn locate(error: Report, document: &Document) -> Report {
    document.locate(error.coded(Code::Schema).prefixed("the CRD is invalid: "))
}

/// The parts of an OpenAPI schema that give a value its shape.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Structural {
    r#type: Option<JsonType>,
    #[serde(skip)]
    properties: IndexMap<String, Structural>,
    #[serde(skip)]
    additional_properties: Option<Box<Structural>>,
    #[serde(skip)]
    items: Option<Box<Structural>>,
    required: Vec<String>,
    #[serde(rename = "x-kubernetes-int-or-string")]
    is_int_or_string: bool,
    #[serde(rename = "x-kubernetes-preserve-unknown-fields")]
    preserves_unknown: bool,
    #[serde(rename = "x-kubernetes-embedded-resource")]
    is_resource: bool,
    #[serde(rename = "x-kubernetes-list-map-keys")]
    list_keys: Vec<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum JsonType {
    Object,
    Array,
    String,
    Integer,
    Number,
    Boolean,
}

impl Structural {
    /// serde would name a property `y` as YAML 1.2 does, where to Kubernetes it is `true`.
    fn read(node: Node<'_>) -> Result<Structural> {
        let mut schema: Structural = deserialize(node)?;
        let child = |key: &str| node.get(key).filter(|it| !it.is_null());
        if let Some(properties) = child("properties") {
            if !properties.is_map() {
                return Err(properties.error("`properties` must be a map"));
            }
            for (name, property) in properties.fields(Reading::Kubernetes) {
                schema.properties.insert(name.into_owned(), Structural::read(property)?);
            }
        }
        if let Some(values) = child("additionalProperties") {
            schema.additional_properties = match values.flag() {
                Some(allows_any) => allows_any.then(Box::default),
                None => Some(Box::new(Structural::read(values)?)),
            };
        }
        schema.items = child("items").map(Structural::read).transpose()?.map(Box::new);
        Ok(schema)
    }

    fn into_shape(mut self) -> Shape {
        match self.r#type {
            _ if self.is_int_or_string => Shape::IntOrString,
            Some(JsonType::String) => Shape::String,
            Some(JsonType::Integer) => Shape::Int64,
            Some(JsonType::Number) => Shape::Number,
            Some(JsonType::Boolean) => Shape::Boolean,
            Some(JsonType::Array) => self.take_list(),
            Some(JsonType::Object) => self.into_object(),
            None if self.is_resource => self.into_object(),
            None if self.properties.is_empty()
                && self.additional_properties.is_none()
                && self.items.is_none() =>
            {
                Shape::Any
            }
            None => {
                Shape::Untyped { list: self.take_list().into(), map: self.into_object().into() }
            }
        }
    }

    fn take_list(&mut self) -> Shape {
        let mut items = self.items.take().unwrap_or_default();
        // A list's items keep unknown fields if the list does.
        items.preserves_unknown |= self.preserves_unknown;
        Shape::List { items: items.into_shape().into(), keys: self.list_keys.clone() }
    }

    fn into_object(self) -> Shape {
        let others = self.additional_properties;
        if self.properties.is_empty()
            && !self.is_resource
            && let Some(values) = others
        {
            return Shape::Map(values.into_shape().into());
        }
        let mut children: IndexMap<String, Child> =
            self.properties.into_iter().map(|(name, it)| (name, it.into_shape().into())).collect();
        if self.is_resource {
            children.insert("apiVersion".to_owned(), Shape::String.into());
            children.insert("kind".to_owned(), Shape::String.into());
            let metadata = table::named(Schema::METADATA, Version::default());
            children.extend(metadata.map(|it| ("metadata".to_owned(), Child::Named(it))));
        }
        children.sort_keys();
        let property = |(name, schema): (String, Child)| Property {
            is_required: self.required.contains(&name),
            name,
            schema,
        };
        let properties = children.into_iter().map(property).collect();
        Shape::Object { properties, allows_others: self.preserves_unknown || others.is_some() }
    }
}
