//! What may be written at a place in a resource, for an editor to offer.

use super::{BuiltInKind, Schema, Served, Shape, Types, Version, table};
use crate::text::Identity;
use crate::yaml::{Node, Path, Reading, Segment, Value};

/// For one place. A map has fields and a scalar has values, so one of the two is empty.
#[derive(Default)]
pub struct Offers {
    pub fields: Vec<Offer>,
    pub values: Vec<Value>,
}

pub struct Offer {
    pub name: String,
    /// Such as `string` or `list`.
    pub type_name: &'static str,
    /// Only CRDs have these.
    pub description: Option<String>,
    pub is_required: bool,
}

impl Types {
    /// For the field at `path` in a resource, of which `identity` may be only partly written.
    pub fn offers(&self, identity: &Identity, path: &Path, version: Version) -> Offers {
        if let [Segment::Key(key)] = &path.segments[..]
            && (key == "apiVersion" || key == "kind")
        {
            let values = self.type_names(identity, key == "kind", version);
            return Offers { values, ..Offers::default() };
        }
        let (root, definition) = match self.served(identity, version) {
            Served::BuiltIn(kind) => (kind.schema(), None),
            Served::Custom(crd, crd_version) if let Ok(schema) = crd.schema(crd_version) => {
                (schema, crd.definition(crd_version).at(&["schema", "openAPIV3Schema"]))
            }
            Served::Unknown if let Some(kind) = table::addon_kind(identity) => {
                (kind.schema(), None)
            }
            _ if identity.api_version.is_empty() && identity.kind.is_empty() => {
                return Offers::default();
            }
            _ => (Schema::of_any_resource(), None),
        };
        let Some(schema) = root.at(path) else { return Offers::default() };
        let definition = definition.and_then(|root| definition_at(root, path));
        let mut fields = fields(schema, definition);
        for name in ["apiVersion", "kind"] {
            if path.segments.is_empty() && schema.position(name).is_none() {
                let name = name.to_owned();
                fields.push(Offer {
                    name,
                    type_name: "string",
                    description: None,
                    is_required: true,
                });
            }
        }
        Offers { fields, values: values(schema, definition) }
    }

    /// The kinds that go with the `apiVersion` that is written, or the other way round.
    fn type_names(&self, written: &Identity, wants_kinds: bool, version: Version) -> Vec<Value> {
        let built_in = table::kinds(version).into_iter().filter(|it| it.is_on_by_default);
        let has_no_crd =
            |it: &BuiltInKind| self.crds_named(it.kind).all(|crd| crd.group != it.group());
        let addons = table::addon_kinds().iter().copied().filter(has_no_crd);
        let mut pairs: Vec<(String, &str)> =
            built_in.chain(addons).map(|it| (it.api_version.to_owned(), it.kind)).collect();
        for crd in self.crds.values() {
            pairs.extend(crd.api_versions().map(|it| (it, &*crd.kind)));
        }
        let mut names: Vec<&str> = Vec::new();
        for (api_version, kind) in &pairs {
            if wants_kinds && ["", api_version].contains(&&*written.api_version) {
                names.push(kind);
            } else if !wants_kinds && ["", kind].contains(&&*written.kind) {
                names.push(api_version);
            }
        }
        names.sort_unstable();
        names.dedup();
        names.into_iter().map(Value::string).collect()
    }
}

/// The part of a CRD's schema that describes the field at `path`.
fn definition_at<'t>(root: Node<'t>, path: &Path) -> Option<Node<'t>> {
    path.segments.iter().try_fold(root, |node, segment| match segment {
        Segment::Key(key) => node.at(&["properties", key]).or(node.get("additionalProperties")),
        _ => node.get("items"),
    })
}

fn fields(schema: &Schema, definition: Option<Node<'_>>) -> Vec<Offer> {
    let description = |name: &str| definition?.at(&["properties", name, "description"])?.text();
    let offers = schema.properties().iter().map(|property| Offer {
        name: property.name.clone(),
        type_name: type_name(&property.schema.shape),
        description: description(&property.name).map(String::from),
        is_required: property.is_required,
    });
    offers.collect()
}

fn values(schema: &Schema, definition: Option<Node<'_>>) -> Vec<Value> {
    if let Some(choices) = definition.and_then(|it| it.get("enum")) {
        let scalars = choices.items().filter(|it| it.text().is_some() && !it.is_null());
        let values = scalars.filter_map(|it| Value::of(it, Reading::Kubernetes).ok());
        let bare = |value: Value| match value.text().unwrap_or_default() {
            text if value.is_string() => Value::string(text),
            text => Value::plain(text),
        };
        return values.map(bare).collect();
    }
    match &schema.shape {
        Shape::Choice(words) => {
            words.iter().filter(|it| !it.is_empty()).map(|it| Value::string(*it)).collect()
        }
        Shape::Boolean => vec![Value::plain(true), Value::plain(false)],
        _ => Vec::new(),
    }
}

fn type_name(shape: &Shape) -> &'static str {
    match shape {
        Shape::Any | Shape::Untyped { .. } => "any",
        Shape::String | Shape::Choice(_) => "string",
        Shape::Bytes => "base64",
        Shape::Time | Shape::MicroTime => "time",
        Shape::Boolean => "boolean",
        Shape::Int32 | Shape::Int64 => "integer",
        Shape::Number => "number",
        Shape::IntOrString => "integer or string",
        Shape::Quantity => "quantity",
        Shape::List { .. } => "list",
        Shape::Map(_) | Shape::Object { .. } => "map",
    }
}
