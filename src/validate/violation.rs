//! One way in which a resource departs from a schema that a user brought.

use super::json::Place;
use super::{Findings, Rule};
use crate::text::Report;
use crate::yaml::Path;

pub struct Violation<'t> {
    pub rule: Rule,
    pub place: Place<'t>,
    /// A message and perhaps help, with no position yet.
    pub report: Report,
}

impl<'t> Violation<'t> {
    pub(super) fn new(rule: Rule, place: Place<'t>, message: impl Into<String>) -> Violation<'t> {
        Violation { rule, place, report: Report::error(message) }
    }

    pub fn field(&self) -> Path {
        self.place.node.path().with_keys(&self.unwritten())
    }

    pub fn add_to(&self, findings: &mut Findings<'_>) {
        let (node, report) = (self.place.node, self.report.clone());
        if !self.place.unwritten.is_empty() {
            findings.add_below(self.rule, node, &self.unwritten(), report);
        } else if self.rule == Rule::UnknownField {
            findings.add_at_key(self.rule, node, report);
        } else {
            findings.add(self.rule, node, report);
        }
    }

    fn unwritten(&self) -> Vec<&str> {
        self.place.unwritten.iter().map(String::as_str).collect()
    }
}
