//! What a function reports: a ResourceList's `results`.

use super::{Identity, Resource};
use crate::diagnostic::{Diagnostic, Severity, display_path};
use crate::edit::to_flow_yaml;
use crate::syntax::Node;
use crate::text;
use crate::value::Value;

#[derive(Clone, Debug, Default)]
pub struct Finding {
    pub message: String,
    pub severity: Option<Severity>,
    pub resource: Option<Identity>,
    pub field: String,
    pub current_value: String,
    pub proposed_value: String,
    /// From the resource's package.
    pub file: String,
    pub index: usize,
    pub tags: Vec<(String, String)>,
    /// The file as messages name it, and the line.
    pub place: Option<(String, usize)>,
}

impl Finding {
    pub fn new(severity: Severity, message: impl Into<String>) -> Finding {
        Finding { message: message.into(), severity: Some(severity), ..Finding::default() }
    }

    pub fn info(message: impl Into<String>) -> Finding {
        Finding::new(Severity::Info, message)
    }

    pub fn from_error(error: &Diagnostic) -> Finding {
        let place = error.path.clone().zip(error.position.as_ref().map(|position| position.line));
        Finding { place, ..Finding::new(Severity::Error, &error.message) }
    }

    /// Reads `results`, in today's form or the older ones.
    pub fn read_all(results: Node<'_>) -> Vec<Finding> {
        results.get("items").unwrap_or(results).items().map(Finding::read).collect()
    }

    fn read(node: Node<'_>) -> Finding {
        let text = |path: &[&str]| node.text_at(path).into_owned();
        let either = |one: String, other: String| if one.is_empty() { other } else { one };
        let any_value = |key: &str| {
            let value = node.at(&["field", key]).and_then(|value| Value::of(value).ok());
            value
                .map(|value| {
                    value.text().map_or_else(|| to_flow_yaml(&value), |text| text.trim().to_owned())
                })
                .unwrap_or_default()
        };
        let severities = [Severity::Error, Severity::Warning, Severity::Info];
        Finding {
            message: text(&["message"]),
            severity: severities
                .into_iter()
                .find(|severity| severity.to_string() == text(&["severity"])),
            resource: node.get("resourceRef").map(|reference| {
                let legacy = Identity::of(reference);
                let field = |key: &str| text(&["resourceRef", key]);
                Identity {
                    name: either(field("name"), legacy.name),
                    namespace: either(field("namespace"), legacy.namespace),
                    ..legacy
                }
            }),
            field: text(&["field", "path"]),
            current_value: any_value("currentValue"),
            proposed_value: either(any_value("proposedValue"), any_value("suggestedValue")),
            file: text(&["file", "path"]),
            index: text(&["file", "index"]).parse().unwrap_or(0),
            tags: super::string_map(node.get("tags")).unwrap_or_default(),
            place: None,
        }
    }

    pub fn to_value(&self) -> Value {
        let string = Value::string;
        let field = [
            ("path", &self.field),
            ("currentValue", &self.current_value),
            ("proposedValue", &self.proposed_value),
        ];
        let index = if self.index > 0 { Value::plain(self.index) } else { Value::null() };
        Value::sparse_map([
            ("message", string(&self.message)),
            (
                "severity",
                self.severity
                    .map_or_else(Value::null, |severity| Value::string(severity.to_string())),
            ),
            ("resourceRef", self.resource.as_ref().map_or_else(Value::null, Identity::to_value)),
            ("field", Value::sparse_map(field.map(|(key, text)| (key, string(text))))),
            ("file", Value::sparse_map([("path", string(&self.file)), ("index", index)])),
            ("tags", Value::map(self.tags.iter().map(|(key, text)| (key, string(text))))),
        ])
    }

    /// Finds the line that a function's finding is about in `resource`.
    pub fn place_in(&mut self, resource: &Resource) {
        let mut node = resource.root();
        let steps = self.field.split(['.', '[', ']']).filter(|step| !step.is_empty());
        for step in steps {
            match node.get(step).or_else(|| node.items().nth(step.parse().ok()?)) {
                Some(child) => node = child,
                None => break,
            }
        }
        self.place = Locator::new(resource).place(node);
    }
}

/// Makes findings about one resource. It counts lines onward, so that many cost no more than one.
pub struct Locator<'r> {
    resource: &'r Resource,
    offset: usize,
    lines: usize,
}

impl<'r> Locator<'r> {
    pub fn new(resource: &'r Resource) -> Locator<'r> {
        Locator { resource, offset: 0, lines: 0 }
    }

    /// A finding about `node`, or about the whole resource if that is its root.
    pub fn finding(&mut self, node: Node<'_>, message: impl Into<String>) -> Finding {
        let location = &self.resource.location;
        let (file, index) = (location.path.clone(), location.index.unwrap_or(0));
        Finding {
            field: node.field_path(),
            file,
            index,
            place: self.place(node),
            ..Finding::info(message)
        }
    }

    /// The file and line of `node`'s entry.
    pub fn place(&mut self, node: Node<'_>) -> Option<(String, usize)> {
        let (origin, text) = (self.resource.origin.as_ref()?, self.resource.text());
        // A node of an expanded copy has no line of its own.
        let is_own = std::ptr::eq(node.tree().text(), text);
        let offset = if is_own { node.key().unwrap_or(node) } else { self.resource.root() }.start();
        if offset < self.offset {
            (self.offset, self.lines) = (0, 0);
        }
        self.lines += text::count_lines(&text[std::mem::replace(&mut self.offset, offset)..offset]);
        Some((display_path(&origin.path), origin.lines_above + self.lines + 1))
    }
}
