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

use std::sync::OnceLock;

use serde::Deserialize;
use serde_json::Value as Json;

use super::field_schema::{FieldSchema, Unique};
use crate::lang::cel::{self, Failure, Program, Scope, Value as CelValue};
use crate::text::{Report, Result, Severity};
use crate::validate::{Rule, Violation};
use crate::yaml::{Field, Node, NodeId, deserialize};
pub use condition::Condition;

/// How many values the rules of one resource may make.
const BUDGET: usize = 2_000_000;

pub(super) struct CelRule {
    written: Written,
    /// The rule's text in the CRD.
    node: NodeId,
    /// Parsed on first use: a CRD can have hundreds of rules, and a resource meets few.
    program: OnceLock<Result<Program, Failure>>,
    message_program: OnceLock<Option<Program>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Written {
    rule: String,
    message: Option<String>,
    message_expression: Option<String>,
    field_path: Option<String>,
    optional_old_self: Option<bool>,
}

/// Runs the rules of `root` and of each field below it. An error is for a rule that is not CEL.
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
        for rule in &field.rules {
            let source = definition.tree().node(rule.node);
            let outcome = rule.holds(scope.as_ref());
            let doubts = cel::take_doubts();
            let message = match outcome {
                Ok(true) => continue,
                Ok(false) if may_hold_secret(resource) => rule.message(None),
                Ok(false) => rule.message(scope.as_ref()),
                Err(Failure::Refused(cause)) => format!("{} ({cause})", rule.message(None)),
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
    pub fn read(node: Node<'_>) -> Result<CelRule> {
        Ok(CelRule {
            written: deserialize(node)?,
            node: node.get("rule").unwrap_or(node).id(),
            program: OnceLock::new(),
            message_program: OnceLock::new(),
        })
    }

    fn holds(&self, scope: Option<&Scope<'_>>) -> Result<bool, Failure> {
        let program = self.program.get_or_init(|| Program::compile(&self.written.rule));
        let program = program.as_ref().map_err(Failure::clone)?;
        // A rule about a change says nothing of a new resource, unless it asks to.
        if program.uses_old_self && self.written.optional_old_self != Some(true) {
            return Ok(true);
        }
        let scope = scope.ok_or_else(|| Failure::unsupported("a time is in an unusual form"))?;
        match program.run(scope)? {
            CelValue::Bool(holds) => Ok(holds),
            _ => Err(Failure::unsupported("it gives neither true nor false")),
        }
    }

    /// With no `scope`, the message is one that cannot repeat a value.
    fn message(&self, scope: Option<&Scope<'_>>) -> String {
        let compile = || Program::compile(self.written.message_expression.as_ref()?).ok();
        if let Some(scope) = scope
            && let Some(program) = self.message_program.get_or_init(compile)
            && let Ok(CelValue::String(message)) = program.run(scope)
            && !message.trim().is_empty()
            && !message.contains('\n')
        {
            return message.trim().to_owned();
        }
        match self.written.message.as_deref().map(str::trim) {
            Some(message) if !message.is_empty() => message.to_owned(),
            _ => {
                let words: Vec<&str> = self.written.rule.split_whitespace().collect();
                format!("this must keep the rule `{}`", words.join(" "))
            }
        }
    }

    /// Follows the rule's `fieldPath`, such as `.limits['example.com/gpu']`.
    fn place_below<'t>(&self, start: &Field<Node<'t>>) -> Field<Node<'t>> {
        let mut place = start.clone();
        let mut rest = self.written.field_path.as_deref().unwrap_or_default();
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
