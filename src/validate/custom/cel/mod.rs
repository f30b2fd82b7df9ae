//! A CRD's `x-kubernetes-validations`, which are rules in CEL.
//!
//! ```yaml
//! x-kubernetes-validations:
//! - rule: self.min <= self.max
//!   messageExpression: "'the most is ' + string(self.max)"
//!   fieldPath: .min
//! ```
//!
//! kube-cel's own validator is not used, because it refuses resources that the server takes.

mod condition;
mod values;

use serde_json::Value as Json;

use super::field_schema::{CelRule, FieldSchema, Unique};
use crate::lang::cel::{self, Failure, Program, Scope, Value as CelValue};
use crate::text::{Report, Result, Severity};
use crate::validate::{Rule, Violation};
use crate::yaml::{Field, Node};
pub use condition::Condition;

/// How many values the rules of one resource may make.
const BUDGET: usize = 2_000_000;

/// Runs the rules of `root` and of each field below it. An error is for a rule that is not CEL, or a bug.
pub(super) fn check<'t>(
    root: &FieldSchema,
    json: &Json,
    resource: Node<'t>,
    definition: Node<'_>,
    warnings: &mut Vec<Report>,
) -> Result<Vec<Violation<'t>>> {
    let mut violations = Vec::new();
    let mut broken = None;
    cel::refill(BUDGET);
    root.walk(json, &Field::root(resource), &mut |field, value, place| {
        if field.rules.is_empty() || value.is_null() {
            return;
        }
        let scope = scope_of(field, value);
        for (node, rule) in &field.rules {
            let source = definition.tree().node(*node);
            let outcome = rule.holds(scope.as_ref());
            let doubts = cel::take_doubts();
            let computed = match outcome {
                Ok(true) => continue,
                Ok(false) if may_hold_secret(resource) => Ok(None),
                Ok(false) => rule.computed_message(scope.as_ref()),
                Err(failure) => Err(failure),
            };
            let message = match computed {
                Ok(message) => message.unwrap_or_else(|| rule.fixed_message()),
                Err(Failure::Refused(cause)) => format!("{} ({cause})", rule.fixed_message()),
                Err(Failure::Bug(bug)) => return broken = Some(bug),
                Err(Failure::Unsupported(cause)) => {
                    let message = format!(
                        "yamlkeep cannot evaluate this rule, so it was not checked: {cause}"
                    );
                    let warning = Report::warning(message).at(source.tree().text(), source.start());
                    if !warnings.contains(&warning) {
                        warnings.push(warning);
                    }
                    continue;
                }
                Err(Failure::Broken(cause)) => {
                    broken.get_or_insert_with(|| source.error(format!("this is not CEL: {cause}")));
                    continue;
                }
            };
            let mut violation = Violation::new(Rule::Cel, rule.place_below(place), message);
            if let Some(doubt) =
                doubts.iter().find(|it| *it != cel::DOUBT_ABOUT_LISTS || has_keyed_list(field))
            {
                let help = format!(
                    "a server may accept this, as yamlkeep's CEL can differ from its own in {doubt}"
                );
                violation.report = violation.report.with_severity(Severity::Warning).help(help);
            }
            violations.push(violation);
        }
    });
    broken.map_or(Ok(violations), Err)
}

/// The variables of a field's rules. `None` if its value cannot be given to CEL.
fn scope_of(field: &FieldSchema, value: &Json) -> Option<Scope<'static>> {
    Some(cel::scope([("self", values::to_cel(value, Some(field))?), ("oldSelf", cel::none())]))
}

/// Whether the field, or one inside it, is a list that is a set or a map.
fn has_keyed_list(field: &FieldSchema) -> bool {
    let mut inner =
        field.properties.values().chain(field.values.as_deref()).chain(field.items.as_deref());
    !matches!(field.unique, Unique::Nothing) || inner.any(has_keyed_list)
}

/// Whether the resource, or one that it embeds, is a `Secret`, a `SealedSecret` or the like.
fn may_hold_secret(resource: Node<'_>) -> bool {
    // The item of a `SealedSecretList` may have no kind of its own.
    resource
        .descendants()
        .chain(resource.ancestors())
        .any(|it| it.is_map() && it.text_at(&["kind"]).contains("Secret"))
}

impl CelRule {
    fn holds(&self, scope: Option<&Scope<'_>>) -> Result<bool, Failure> {
        let program = self.program.get_or_init(|| Program::compile(&self.rule));
        let program = program.as_ref().map_err(Failure::clone)?;
        // A rule about a change says nothing of a new resource, unless it asks to.
        if program.uses_old_self && self.optional_old_self != Some(true) {
            return Ok(true);
        }
        let scope = scope.ok_or_else(|| Failure::unsupported("a time is in an unusual form"))?;
        match program.run(scope)? {
            CelValue::Bool(holds) => Ok(holds),
            _ => Err(Failure::unsupported("it gives neither true nor false")),
        }
    }

    /// That of `messageExpression`, if it gives a usable one. The only error is a bug.
    fn computed_message(&self, scope: Option<&Scope<'_>>) -> Result<Option<String>, Failure> {
        let (Some(source), Some(scope)) = (&self.message_expression, scope) else {
            return Ok(None);
        };
        let program = self.message_program.get_or_init(|| Program::compile(source));
        match program.as_ref().map_err(Failure::clone).and_then(|it| it.run(scope)) {
            Ok(CelValue::String(text)) if !text.trim().is_empty() && !text.contains('\n') => {
                Ok(Some(text.trim().to_owned()))
            }
            Err(bug @ Failure::Bug(_)) => Err(bug),
            _ => Ok(None),
        }
    }

    /// One that cannot repeat a value.
    fn fixed_message(&self) -> String {
        match self.message.as_deref().map(str::trim) {
            Some(message) if !message.is_empty() => message.to_owned(),
            _ => {
                let words: Vec<&str> = self.rule.split_whitespace().collect();
                format!("this must keep the rule `{}`", words.join(" "))
            }
        }
    }

    /// Follows the rule's `fieldPath`, such as `.limits['example.com/gpu']`.
    fn place_below<'t>(&self, start: &Field<Node<'t>>) -> Field<Node<'t>> {
        let mut place = start.clone();
        let mut rest = self.field_path.as_deref().unwrap_or_default();
        loop {
            let (key, after) = if let Some(quoted) = rest.strip_prefix("['") {
                quoted.split_once("']").unwrap_or((quoted, ""))
            } else if let Some(plain) = rest.strip_prefix('.') {
                plain.split_at(plain.find(['.', '[']).unwrap_or(plain.len()))
            } else {
                return place;
            };
            place = place.child(key);
            rest = after;
        }
    }
}
