//! Keeping a Secret's values out of results and errors, which end up in the logs of CI.

use crate::yaml::{Node, json_string};

pub use crate::text::HIDDEN;

/// The fields of a Secret that hold its values.
pub const VALUE_KEYS: [&str; 2] = ["data", "stringData"];

pub fn is_secret(map: Node<'_>) -> bool {
    map.text_at(&["kind"]) == "Secret"
}

/// Whether `node` is, or is inside, a Secret's `data` or `stringData`, or may get there by an alias.
pub fn is_secret_value(mut node: Node<'_>) -> bool {
    let mut is_anchored = false;
    while let Some(parent) = node.parent() {
        is_anchored |= node.anchor().is_some();
        let key = node.key().and_then(Node::scalar).unwrap_or_default();
        if (is_anchored || VALUE_KEYS.contains(&&*key)) && is_secret(parent) {
            return true;
        }
        node = parent;
    }
    false
}

/// `text`, which is or will be the value of `node`, as a message may quote it.
pub fn quoted(node: Node<'_>, text: &str) -> String {
    if is_secret_value(node) { HIDDEN.to_owned() } else { json_string(text) }
}

/// Whether a report about this text must show no source line. Any line of a Secret may hold a value,
/// as in flow style.
pub fn holds_secret<'t>(mut nodes: impl Iterator<Item = Node<'t>>) -> bool {
    nodes.any(is_secret)
}
