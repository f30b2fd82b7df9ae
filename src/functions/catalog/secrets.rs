//! Keeping a Secret's values out of results and errors, which end up in the logs of CI.

use crate::diagnostic::{Report, display_path};
use crate::krm::Resource;
use crate::syntax::Node;
use crate::text;
use crate::value::json_string;

/// What a message has in the place of a Secret's value.
pub const HIDDEN: &str = "(hidden)";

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

/// Takes the source line from a report that points into a Secret. Any line of one may hold a value,
/// as in flow style. The line's number and the column stay.
pub fn hide_source<'r>(
    report: Report,
    resources: impl IntoIterator<Item = &'r Resource>,
) -> Report {
    let Some(position) = report.position.clone() else { return report };
    let is_its_secret = |resource: &Resource| {
        points_into(&report, resource) && resource.root().descendants().any(is_secret)
    };
    if !resources.into_iter().any(is_its_secret) {
        return report;
    }
    let mut report = report.on_line(position.line);
    if let Some(bare) = &mut report.position {
        bare.column = position.column;
        bare.span = position.span;
    }
    report
}

fn points_into(report: &Report, resource: &Resource) -> bool {
    let (Some(origin), Some(line)) = (&resource.origin, report.line()) else { return false };
    let first_line = origin.lines_above + 1;
    let last_line = first_line + text::count_lines(resource.text().trim_end());
    report.file == Some(display_path(&origin.path)) && (first_line..=last_line).contains(&line)
}
