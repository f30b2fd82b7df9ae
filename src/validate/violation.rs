//! One way in which a resource departs from a schema that a user brought.

use super::{Findings, Rule};
use crate::text::Report;
use crate::yaml::{Field, Node, Path};

pub struct Violation<'t> {
    pub rule: Rule,
    pub place: Field<Node<'t>>,
    /// A message and perhaps help, with no position yet.
    pub report: Report,
}

impl<'t> Violation<'t> {
    pub(super) fn new(rule: Rule, place: Field<Node<'t>>, message: impl Into<String>) -> Self {
        Violation { rule, place, report: Report::error(message) }
    }

    pub fn field(&self) -> Path {
        Field { path: self.place.value.path(), ..self.place.clone() }.full_path()
    }

    pub fn add_to(&self, findings: &mut Findings<'_>) {
        let (node, report) = (self.place.value, self.report.clone());
        if !self.place.missing.is_empty() {
            findings.push(self.rule, node.key().unwrap_or(node), self.field(), report);
        } else if self.rule == Rule::UnknownField {
            findings.add_at_key(self.rule, node, report);
        } else {
            findings.add(self.rule, node, report);
        }
    }
}
