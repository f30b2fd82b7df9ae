//! Reading a resource as the server has decoded it.

use std::borrow::Cow;

use crate::kube::parse_quantity;
use crate::validate::shape::{for_each_field, meaning};
use crate::yaml::{Fields, Meaning, Node, Reading};

/// A field that may be missing. One that is reads as Go's zero value: `""`, no items, no fields.
#[derive(Clone, Copy)]
pub struct Field<'t> {
    /// The value, or for a missing field the nearest map above it that is there.
    pub node: Node<'t>,
    /// The key that this map lacks.
    pub missing: Option<&'static str>,
}

impl<'t> Field<'t> {
    pub fn new(node: Node<'t>) -> Field<'t> {
        Field { node, missing: None }
    }

    pub fn get(self, key: &'static str) -> Field<'t> {
        if self.missing.is_some() {
            return self;
        }
        match self.node.get(key) {
            Some(value) => Field::new(value),
            None => Field { node: self.node, missing: Some(key) },
        }
    }

    fn value(self) -> Option<Node<'t>> {
        if self.missing.is_some() { None } else { Some(self.node) }
    }

    /// Whether it is there and not null.
    pub fn is_set(self) -> bool {
        self.value().is_some_and(|value| !value.is_null())
    }

    pub fn is_map(self) -> bool {
        self.value().is_some_and(Node::is_map)
    }

    /// Whether it is set to more than `""` or `[]`.
    pub fn is_filled(self) -> bool {
        match self.value() {
            Some(list) if list.is_seq() => list.items().next().is_some(),
            Some(value) => value.is_map() || !self.text().is_empty(),
            None => false,
        }
    }

    pub fn text(self) -> Cow<'t, str> {
        self.value().and_then(Node::text).unwrap_or_default()
    }

    /// The text, or the server's default in place of an empty one.
    pub fn text_or(self, default: &'static str) -> Cow<'t, str> {
        let text = self.text();
        if text.is_empty() { Cow::Borrowed(default) } else { text }
    }

    pub fn integer(self) -> Option<i64> {
        match meaning(self.value()?, &self.text())? {
            Meaning::Int(number) => number.try_into().ok(),
            _ => None,
        }
    }

    pub fn boolean(self) -> Option<bool> {
        match meaning(self.value()?, &self.text())? {
            Meaning::Bool(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_true(self) -> bool {
        self.boolean() == Some(true)
    }

    /// A quantity in thousandths, rounded up as the server rounds resources.
    pub fn millis(self) -> Option<f64> {
        let amount = match meaning(self.value()?, &self.text())? {
            Meaning::Int(number) => number as f64,
            Meaning::Float(number) => *number,
            Meaning::Str(text) => parse_quantity(text)?,
            _ => return None,
        };
        // The product can be a hair above a whole number that it should equal.
        let millis = amount * 1000.0;
        let is_whole = (millis - millis.round()).abs() <= millis.abs() * 1e-14;
        Some(if is_whole { millis.round() } else { millis.ceil() })
    }

    /// Whether both are quantities, and this is the larger by more than a float's error.
    pub fn exceeds(self, other: Field) -> bool {
        match (self.millis(), other.millis()) {
            (Some(this), Some(other)) => this - other > other.abs() * 1e-14,
            _ => false,
        }
    }

    pub fn items(self) -> impl Iterator<Item = Field<'t>> + Clone {
        self.value().into_iter().flat_map(Node::items).map(Field::new)
    }

    pub fn for_each_entry(self, mut visit: impl FnMut(&str, Field<'t>)) {
        if let Some(map) = self.value().filter(|value| value.is_map()) {
            for_each_field(map, |key, value| visit(key, Field::new(value)));
        }
    }

    /// A map's entries, for looking up many keys.
    pub fn index(self) -> Fields<'t> {
        self.value().map(|map| map.fields(Reading::Kubernetes)).unwrap_or_default()
    }

    pub fn has_entries(self) -> bool {
        self.value().is_some_and(|map| map.is_map() && map.resolve().pairs().next().is_some())
    }
}
