//! Decoding a custom resource, whose `status` the server may drop before it looks at any type.

use crate::kube::{Schema, Shape};
use crate::validate::shape::{self, check_duplicates, for_each_field, unknown_field};
use crate::validate::{Findings, Rule};
use crate::yaml::Node;

pub(super) fn check(
    root: Node<'_>,
    schema: &Schema,
    drops_status: bool,
    findings: &mut Findings<'_>,
) {
    if !drops_status || root.get("status").is_none() {
        return shape::check(root, schema, findings);
    }
    check_duplicates(root.resolve(), findings);
    for_each_field(root, |name, value| match schema.field(name) {
        Some(field) if name == "status" => check_names(value, field, findings),
        Some(field) => shape::check(value, field, findings),
        None => check_undeclared(name, value, schema, findings),
    });
}

/// Unknown and repeated fields are refused even in what is dropped.
fn check_names(node: Node<'_>, schema: &Schema, findings: &mut Findings<'_>) {
    if node.is_seq()
        && let Some(items) = schema.items()
    {
        for item in node.items() {
            check_names(item, items, findings);
        }
    } else if node.is_map() {
        check_duplicates(node.resolve(), findings);
        for_each_field(node, |name, value| match schema.field(name) {
            Some(field) => check_names(value, field, findings),
            None => check_undeclared(name, value, schema, findings),
        });
    }
}

fn check_undeclared(name: &str, value: Node<'_>, parent: &Schema, findings: &mut Findings<'_>) {
    if !matches!(
        parent.shape,
        Shape::Any | Shape::Untyped { .. } | Shape::Object { allows_others: true, .. }
    ) {
        findings.add_at_key(Rule::UnknownField, value, unknown_field(name, parent));
    }
}
