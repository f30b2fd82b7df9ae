//! A ResourceList's `results`, which are reports in the form that functions and kpt exchange.

use indexmap::IndexMap;

use super::Identity;
use super::list::is_list;
use crate::edit::to_flow_yaml;
use crate::text::{Code, Report, Severity, Subject};
use crate::yaml::{Node, Reading, Tree, Value, deserialize};

/// The `results` in a function's output, in today's form or the older ones, whatever else is wrong
/// with that output. They never fail a run, so a part of an unexpected shape is passed over.
pub fn read_results(output: &Tree<'_>) -> Vec<Report> {
    let lists = output.roots().filter(|root| is_list(*root)).filter_map(|it| it.get("results"));
    lists.flat_map(|it| it.get("items").unwrap_or(it).items()).map(read_result).collect()
}

fn read_result(result: Node<'_>) -> Report {
    let text = |path: &[&str]| result.text_at(path).into_owned();
    let severity = match &*text(&["severity"]) {
        "error" => Severity::Error,
        "warning" => Severity::Warning,
        "info" => Severity::Info,
        _ => Severity::Unstated,
    };
    let shown = |key: &str| result.at(&["field", key]).and_then(shown_value);
    let mut report = Report::new(severity, text(&["message"])).in_field(text(&["field", "path"]));
    report.subject = Subject {
        resource: result.get("resourceRef").map(read_reference),
        path: text(&["file", "path"]),
        index: text(&["file", "index"]).parse().unwrap_or(0),
        current_value: shown("currentValue").unwrap_or_default(),
        proposed_value: shown("proposedValue").or(shown("suggestedValue")).unwrap_or_default(),
        tags: result.get("tags").map(read_tags).unwrap_or_default(),
    };
    report.coded(Code::Result)
}

fn read_tags(tags: Node<'_>) -> Vec<(String, String)> {
    deserialize::<IndexMap<String, String>>(tags).unwrap_or_default().into_iter().collect()
}

/// Older functions put the name and namespace under `metadata`.
fn read_reference(reference: Node<'_>) -> Identity {
    let mut identity = Identity::of(reference);
    for (key, part) in [("name", &mut identity.name), ("namespace", &mut identity.namespace)] {
        let text = reference.text_at(&[key]);
        if !text.is_empty() {
            *part = text.into_owned();
        }
    }
    identity
}

/// Any value as one line of text, unless it is empty.
fn shown_value(node: Node<'_>) -> Option<String> {
    let shown = match node.text() {
        Some(text) => text.trim().to_owned(),
        None => to_flow_yaml(&Value::of(node, Reading::Core).ok()?),
    };
    if shown.is_empty() { None } else { Some(shown) }
}

/// A report as one item of `results`.
pub fn as_result(report: &Report) -> Value {
    let Subject { resource, path, index, current_value, proposed_value, tags } = &report.subject;
    let severity = match report.severity {
        Severity::Unstated => Value::null(),
        severity => Value::string(severity.to_string()),
    };
    let field = Value::sparse_map([
        ("path", Value::string(report.field.as_deref().unwrap_or_default())),
        ("currentValue", Value::string(current_value)),
        ("proposedValue", Value::string(proposed_value)),
    ]);
    let index = if *index > 0 { Value::plain(index) } else { Value::null() };
    Value::sparse_map([
        ("message", Value::string(&report.message)),
        ("severity", severity),
        ("resourceRef", resource.as_ref().map_or_else(Value::null, Identity::to_value)),
        ("field", field),
        ("file", Value::sparse_map([("path", Value::string(path)), ("index", index)])),
        ("tags", Value::map(tags.iter().map(|(key, text)| (key, Value::string(text))))),
    ])
}

impl Identity {
    pub fn to_value(&self) -> Value {
        let fields = [
            ("apiVersion", &self.api_version),
            ("kind", &self.kind),
            ("name", &self.name),
            ("namespace", &self.namespace),
        ];
        Value::sparse_map(fields.map(|(key, text)| (key, Value::string(text))))
    }
}
