//! Numbers and booleans that have only moved keep their spelling, as those that stay in place do.

use std::borrow::Cow;

use crate::text::Result;
use crate::yaml::{Audience, Kind, Meaning, Node, Reading, Scalar, Spot, Value};

/// Only a value that a library has printed is respelt, and only as one that its readers get the
/// same data from.
pub(super) fn restore(wanted: &mut Cow<'_, Value>, root: Node<'_>) -> Result<()> {
    let audience = Audience::of(root);
    let is_unusual = |node: Node<'_>| {
        node.kind() == Kind::Plain && !is_usual(node.source(), audience.reading()) && !node.is_key()
    };
    if !root.descendants().any(is_unusual) {
        return Ok(());
    }
    let class = |scalar: &Scalar, spot: Spot| -> Option<Vec<Meaning<'static>>> {
        if spot.is_key {
            return None;
        }
        audience.readings().iter().map(|&it| number_or_boolean(scalar.meaning(it))).collect()
    };
    let sent = Value::of(root, audience.reading())?;
    wanted.to_mut().respell_as(sent, class, |scalar| is_usual(&scalar.text, audience.reading()));
    Ok(())
}

fn number_or_boolean(meaning: Meaning<'_>) -> Option<Meaning<'static>> {
    match meaning.in_json() {
        Meaning::Bool(value) => Some(Meaning::Bool(value)),
        Meaning::Int(value) => Some(Meaning::Int(value)),
        Meaning::Float(value) => Some(Meaning::Float(value)),
        _ => None,
    }
}

/// Whether a library would print what plain `text` means in just that way.
fn is_usual(text: &str, reading: Reading) -> bool {
    match reading.of_plain(text) {
        Meaning::Bool(value) => text == value.to_string(),
        Meaning::Int(value) => text == value.to_string(),
        Meaning::Float(value) => text == value.to_string() || text == format!("{:?}", *value),
        _ => true,
    }
}
