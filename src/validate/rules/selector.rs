//! Label selectors, and whether they match a template.

use super::check::{Check::*, Judge, Table};
use super::field::Field;
use super::syntax::*;
use crate::text::Report;
use crate::validate::Rule;

#[rustfmt::skip]
pub const TABLE: Table = &[
    ("meta.v1.LabelSelector", &[Labels("matchLabels")]),
    ("meta.v1.LabelSelectorRequirement", &[
        Required("key"), Is("key", LABEL_KEY),
        Required("operator"), Among("operator", &["In", "NotIn", "Exists", "DoesNotExist"]),
        Each("values", LABEL_VALUE), With(values_suit_operator),
    ]),
];

pub fn values_suit_operator(judge: &mut Judge, requirement: Field) {
    let values = requirement.get("values");
    match &*requirement.get("operator").text() {
        "In" | "NotIn" => judge.require_for(values, "with `In` or `NotIn`"),
        "Exists" | "DoesNotExist" => judge.forbid(values, "with `Exists` or `DoesNotExist`"),
        "Gt" | "Lt" if values.items().count() != 1 => {
            judge.refuse(Rule::Selector, values, "`Gt` and `Lt` take exactly one value");
        }
        _ => {}
    }
}

pub fn selects_something(judge: &mut Judge, spec: Field) {
    let selector = spec.get("selector");
    if selector.is_set()
        && !selector.get("matchLabels").has_entries()
        && !selector.get("matchExpressions").is_filled()
    {
        let error = Report::error("an empty selector would take every pod in the namespace");
        judge.report(
            Rule::Selector,
            selector,
            error.help("list the pods' labels in `matchLabels`"),
        );
    }
}

/// A controller must select the pods that it makes.
pub fn matches_template(judge: &mut Judge, spec: Field) {
    let (selector, template) = (spec.get("selector"), spec.get("template"));
    template_has_labels(judge, template, selector.get("matchLabels"));
    let expressions = selector.get("matchExpressions");
    if !expressions.is_filled() {
        return;
    }
    let labels = template.get("metadata").get("labels").index();
    for expression in expressions.items() {
        let label = labels.get(&expression.get("key").text()).map(|it| Field::new(*it).text());
        let is_listed = expression.get("values").items().any(|it| Some(it.text()) == label);
        let matches = match &*expression.get("operator").text() {
            "In" => is_listed,
            "NotIn" => !is_listed,
            "Exists" => label.is_some(),
            "DoesNotExist" => label.is_none(),
            _ => true,
        };
        if !matches {
            judge.refuse(Rule::Selector, expression, "the template's labels do not satisfy this");
        }
    }
}

pub fn template_has_labels(judge: &mut Judge, template: Field, wanted: Field) {
    let labels = template.get("metadata").get("labels").index();
    wanted.for_each_entry(|key, value| {
        let message = match labels.get(key) {
            Some(label) if Field::new(*label).text() == value.text() => return,
            Some(_) => format!("the template gives the label `{key}` another value"),
            None => format!("the template has no label `{key}`"),
        };
        let help = "each label of the selector must also be in `template.metadata.labels`";
        judge.report(Rule::Selector, value, Report::error(message).help(help));
    });
}
