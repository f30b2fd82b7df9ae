//! Judging a resource of Flux, Argo CD or the like by the built-in table, when it has no CRD.
//!
//! The cluster's release may differ from the table's. So only what is wrong in any release is an
//! error: a value's type, and a name that is one slip from a known one. The rest are warnings.

use foldhash::HashSet;

use super::rules::either;
use super::shape::{self, check_duplicates, for_each_field, meaning};
use super::{Findings, Rule};
use crate::kube::{Schema, Shape, addon_kinds};
use crate::text::{Identity, Report, Severity};
use crate::yaml::{Meaning, Node};

const EXACT_CHECK: &str = "for your release's exact schema, give its CRD to `yamlkeep schemas add`";

pub(super) fn check(node: Node<'_>, schema: &Schema, findings: &mut Findings<'_>) {
    match &schema.shape {
        Shape::Map(_) | Shape::Object { .. }
            if node.is_map() && schema.name != Schema::METADATA =>
        {
            check_map(node, schema, findings)
        }
        Shape::List { items, keys } if node.is_seq() => {
            node.items().for_each(|item| check(item, items, findings));
            check_list_keys(node, keys, findings);
        }
        Shape::Choice(choices)
            if let Some(text) = node.text()
                && matches!(meaning(node, &text), Some(Meaning::Str(_)))
                && !choices.contains(&&*text) =>
        {
            let report = Report::error(format!("this is not {}", either(choices)));
            let report = report.suggest(&text, choices.iter().copied());
            findings.add(Rule::Enum, node, weighed(report, &text, choices.iter().copied()));
        }
        _ => shape::check(node, schema, findings),
    }
}

fn check_map(map: Node<'_>, schema: &Schema, findings: &mut Findings<'_>) {
    check_duplicates(map.resolve(), findings);
    let absent = || schema.properties().iter().filter(|it| map.get(&it.name).is_none());
    for_each_field(map, |name, value| match schema.field(name) {
        Some(field) => check(value, field, findings),
        None if matches!(schema.shape, Shape::Object { allows_others: true, .. }) => {
            shape::check_keys_below(value, findings)
        }
        None => {
            // Nobody means a field that they have written already.
            let meant = absent().map(|it| it.name.as_str());
            let report = weighed(shape::unknown_field(name, schema), name, meant);
            findings.add_at_key(Rule::UnknownField, value, report);
        }
    });
    for property in absent().filter(|it| it.is_required) {
        let warning = Report::warning(format!("`{}` is required", property.name));
        findings.add_below(Rule::Required, map, &property.name, warning);
    }
}

fn check_list_keys(list: Node<'_>, keys: &[String], findings: &mut Findings<'_>) {
    let mut seen = HashSet::default();
    for item in list.items().filter(|it| !keys.is_empty() && it.is_map()) {
        if !seen.insert(keys.iter().map(|key| item.text_at(&[key])).collect::<Vec<_>>()) {
            let message = format!("an earlier item has the same `{}`", keys.join("` and `"));
            findings.add(Rule::Duplicate, item, Report::warning(message));
        }
    }
}

/// For a resource that the table does not have: is its type another version of one, or a slip?
pub(super) fn check_type(root: Node<'_>, identity: &Identity, findings: &mut Findings<'_>) {
    let at = |key: &str| root.get(key).unwrap_or(root);
    let (group, kind) = (identity.group(), &*identity.kind);
    let namesakes = || addon_kinds().iter().filter(|it| it.kind == kind);
    let versions: Vec<&str> =
        namesakes().filter(|it| it.group() == group).map(|it| it.api_version).collect();
    if !versions.is_empty() {
        let message = format!("yamlkeep knows {kind} only as {}", either(&versions));
        findings.add(
            Rule::ApiVersion,
            at("apiVersion"),
            Report::warning(message).help(EXACT_CHECK),
        );
    } else if let Some(meant) = namesakes().find(|it| is_slip(group, it.group())) {
        let error = Report::error(format!("the group of {kind} is `{}`", meant.group()));
        findings.add(Rule::ApiVersion, at("apiVersion"), error);
    } else if let Some(meant) = namesakes().find(|it| strsim::levenshtein(group, it.group()) <= 2) {
        let warning = Report::warning(format!("yamlkeep knows {kind} only in `{}`", meant.group()));
        findings.add(Rule::ApiVersion, at("apiVersion"), warning);
    } else if let Some(meant) =
        addon_kinds().iter().find(|it| it.group() == group && is_slip(kind, it.kind))
    {
        let error = Report::error(format!("`{group}` has no kind `{kind}`"));
        findings.add(Rule::UnknownKind, at("kind"), error.suggest(kind, [meant.kind]));
    }
}

/// An `error` about an unknown `name` stays one only if that is a slip for a `known` name.
fn weighed<'a>(error: Report, name: &str, mut known: impl Iterator<Item = &'a str>) -> Report {
    if known.any(|it| is_slip(name, it)) {
        return error;
    }
    let help = error.help.clone().unwrap_or(EXACT_CHECK.to_owned());
    error.with_severity(Severity::Warning).help(help)
}

/// Names that differ in a number, as `TLS12` and `TLS13` do, are two names.
fn is_slip(written: &str, known: &str) -> bool {
    let digits = |name: &str| name.replace(|it: char| !it.is_ascii_digit(), "");
    written.len().abs_diff(known.len()) <= 1
        && strsim::damerau_levenshtein(&written.to_lowercase(), &known.to_lowercase()) <= 1
        && digits(written) == digits(known)
}
