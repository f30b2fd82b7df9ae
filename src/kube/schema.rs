//! The type of a field.

use std::sync::LazyLock;

use super::Version;
use super::table::{self, NamedType};
use crate::yaml::{Data, Path, Segment, Style, Value};

#[derive(Debug, Default)]
pub struct Schema {
    pub shape: Shape,
    /// A built-in type's name, such as `core.v1.Container`. Empty for any other.
    pub name: &'static str,
}

#[derive(Debug, Default)]
pub enum Shape {
    #[default]
    Any,
    String,
    /// A string that should be one of these.
    Choice(Vec<&'static str>),
    /// A string in base64.
    Bytes,
    /// A string as in RFC 3339.
    Time,
    /// The same, with six digits after the seconds.
    MicroTime,
    Boolean,
    Int32,
    Int64,
    Number,
    IntOrString,
    /// A number, or a string such as `500m` or `2Gi`.
    Quantity,
    List {
        items: Child,
        /// The fields that tell one item from another, if the list has such.
        keys: Vec<String>,
    },
    /// A map whose keys people choose.
    Map(Child),
    Object {
        /// Sorted by name.
        properties: Vec<Property>,
        allows_others: bool,
    },
    /// Any value, but a map or a list must keep to its schema here.
    Untyped {
        map: Child,
        list: Child,
    },
}

#[derive(Debug)]
pub struct Property {
    pub name: String,
    pub schema: Child,
    /// What the schema says. For built-in kinds, the server often fills such a field in itself.
    pub is_required: bool,
}

/// A schema inside another. A named one is read from the table only when it is first needed.
#[derive(Debug)]
pub enum Child {
    Own(Box<Schema>),
    Named(NamedType),
}

impl std::ops::Deref for Child {
    type Target = Schema;

    fn deref(&self) -> &Schema {
        match self {
            Child::Own(schema) => schema,
            Child::Named(named) => named.schema(),
        }
    }
}

impl From<Shape> for Child {
    fn from(shape: Shape) -> Child {
        Child::Own(Box::new(Schema { shape, name: "" }))
    }
}

impl Schema {
    pub const METADATA: &str = "meta.v1.ObjectMeta";

    pub(super) fn of_any_resource() -> &'static Schema {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
            let metadata = table::named(Schema::METADATA, Version::default());
            let property = |named| Property {
                name: "metadata".to_owned(),
                schema: Child::Named(named),
                is_required: false,
            };
            let properties = metadata.map(property).into_iter().collect();
            Schema { shape: Shape::Object { properties, allows_others: true }, name: "" }
        });
        &SCHEMA
    }

    /// Nothing, unless this is an object.
    pub fn properties(&self) -> &[Property] {
        match &self.shape {
            Shape::Object { properties, .. } => properties,
            Shape::Untyped { map, .. } => map.properties(),
            _ => &[],
        }
    }

    /// The place of a property among [`Schema::properties`].
    pub fn position(&self, name: &str) -> Option<usize> {
        self.properties().binary_search_by(|property| property.name.as_str().cmp(name)).ok()
    }

    /// The schema of what stands under a key.
    pub fn field(&self, key: &str) -> Option<&Schema> {
        match &self.shape {
            Shape::Map(values) => Some(values),
            Shape::Untyped { map, .. } => map.field(key),
            _ => Some(&self.properties()[self.position(key)?].schema),
        }
    }

    pub fn items(&self) -> Option<&Schema> {
        match &self.shape {
            Shape::List { items, .. } => Some(items),
            Shape::Untyped { list, .. } => list.items(),
            _ => None,
        }
    }

    /// The schema of the one field that `path` names.
    pub fn at(&self, path: &Path) -> Option<&Schema> {
        path.segments.iter().try_fold(self, |schema, segment| match segment {
            Segment::Key(key) => schema.field(key),
            Segment::KeyOrIndex(key) => schema.items().or_else(|| schema.field(key)),
            _ => schema.items(),
        })
    }

    /// Makes a string of each number and boolean in `value` that stands where only a string can. With no
    /// quotes, a label of `8080` or an argument of `yes` gives a manifest that no cluster accepts.
    pub fn quote_strings(&self, value: &mut Value) {
        if value.is_null() {
            return;
        }
        match value.data_mut() {
            Data::Scalar(scalar) if self.shape.is_string() && scalar.style == Style::Plain => {
                scalar.style = Style::Any
            }
            Data::Scalar(_) => {}
            Data::Seq(items) => {
                let Some(schema) = self.items() else { return };
                for item in items {
                    schema.quote_strings(item);
                }
            }
            Data::Map(pairs) => {
                for (key, field) in pairs {
                    if let Some(schema) = key.text().and_then(|key| self.field(key)) {
                        schema.quote_strings(field);
                    }
                }
            }
        }
    }

    pub fn list_keys(&self) -> &[String] {
        if let Shape::List { keys, .. } = &self.shape { keys } else { &[] }
    }
}

impl Shape {
    pub fn is_string(&self) -> bool {
        matches!(
            self,
            Shape::String | Shape::Choice(_) | Shape::Bytes | Shape::Time | Shape::MicroTime
        )
    }
}
