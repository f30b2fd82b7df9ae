//! From a node to the JSON that a server is sent, and from a place in that JSON back to its node.

use serde_json::{Map, Number, Value as Json};

use super::shape::{for_each_field, meaning};
use crate::yaml::{Field, Meaning, Node, Segment};

/// The caller has made sure that the aliases below `node` can be expanded.
pub(super) fn json_of(node: Node<'_>) -> Json {
    if node.is_seq() {
        return node.items().map(json_of).collect();
    }
    if node.is_map() {
        let mut fields = Map::new();
        for_each_field(node, |name, value| {
            fields.insert(name.to_owned(), json_of(value));
        });
        return Json::Object(fields);
    }
    let text = node.scalar().unwrap_or_default();
    // JSON has no infinity, so that stays text.
    let float = |number: f64| Number::from_f64(number).map_or(Json::from(&*text), Json::Number);
    match meaning(node, &text) {
        None | Some(Meaning::Null) => Json::Null,
        Some(Meaning::Bool(flag)) => flag.into(),
        Some(Meaning::Str(text)) => text.into(),
        // Go reads an integer of more than 64 bits as a float.
        Some(Meaning::Int(number)) => {
            i64::try_from(number).map_or_else(|_| float(number as f64), Json::from)
        }
        Some(Meaning::VastInt(digits)) => float(digits.parse().unwrap_or(f64::MAX)),
        Some(Meaning::Float(number)) => float(*number),
    }
}

/// The field may be one that the text lacks, such as a default. Each written segment starts the walk anew,
/// since a node knows its own path.
impl<'t> Field<Node<'t>> {
    /// The field at a map's key, or at a list's index.
    pub(super) fn child(&self, segment: &str) -> Self {
        let written = if self.value.is_seq() {
            segment.parse().ok().and_then(|index| self.value.items().nth(index))
        } else {
            self.value.get(segment)
        };
        self.below(segment, written)
    }

    /// As [`Field::child`], for a caller that has looked for the child itself.
    pub(super) fn below(&self, segment: impl ToString, written: Option<Node<'t>>) -> Self {
        if let Some(node) = written.filter(|_| self.missing.is_empty()) {
            return Field::root(node);
        }
        let mut field = self.clone();
        field.missing.push(Segment::Key(segment.to_string()));
        field
    }

    /// Follows a JSON pointer, such as `/spec/ports/0`.
    pub(super) fn follow(self, pointer: &str) -> Self {
        let segments = pointer.split('/').skip(1);
        segments.fold(self, |place, segment| {
            place.child(&segment.replace("~1", "/").replace("~0", "~"))
        })
    }
}
