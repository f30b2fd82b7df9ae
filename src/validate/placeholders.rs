//! Taking back what was found in values that Flux, clusterctl or envsubst has yet to fill in.
//!
//! ```yaml
//! name: ${SHOP}-data      # not judged
//! storage: ${SIZE:=1Gi}   # judged as `1Gi`
//! ```
//!
//! The checks know nothing of this, so a resource with no finding costs nothing here.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use regex::Regex;
use serde_json::Value as Json;

use super::findings::Found;
use super::json::json_of;
use super::{Findings, Rule};
use crate::text::Report;
use crate::yaml::{self, Node};

/// How many defaults inside each other are followed.
const MOST_NESTED: usize = 8;

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\$\{#?[[:word:]][^}]*\}|\$\([[:word:].-]+\)"));
static WITH_DEFAULT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\$\{[[:word:]]+:?[=-]((?:[^{}]|\{\})*)\}"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a constant")
}

/// `findings` are those of `resource`, and `judge` gives those of another.
pub(super) fn excuse(
    resource: Node<'_>,
    findings: &mut Findings<'_>,
    judge: impl Fn(Node<'_>) -> Vec<Found>,
) {
    let node_of = |found: &Found| found.about.map(|id| resource.tree().node(id));
    let is_open = |found: &mut Found| node_of(found).is_some_and(|it| is_open(found.rule, it));
    let open: Vec<Found> = findings.found.extract_if(.., is_open).collect();
    if open.is_empty() {
        return;
    }

    // A field that is compared with an open value cannot be judged either.
    let metadata = resource.get("metadata").map(Node::subtree);
    let is_in_metadata = |id| metadata.as_ref().is_some_and(|it| it.contains(&id));
    let causes = open.iter().filter(|it| !it.about.is_some_and(is_in_metadata));
    let unsure: HashSet<Rule> =
        causes.filter_map(|it| compares_what_is_judged_by(it.rule)).collect();
    findings.found.retain(|it| !unsure.contains(&it.rule));

    let has_defaults = |found: &Found| {
        node_of(found).filter(|it| !it.is_key()).and_then(|it| with_defaults(&it.text()?)).is_some()
    };
    let open: Vec<Found> = open.into_iter().filter(has_defaults).collect();
    if open.is_empty() {
        return;
    }
    // Whether `${PORT:=80}` becomes a string or a number depends on the tool, so both must be wrong.
    let [as_string, as_yaml] =
        [Json::String, read_as_yaml].map(|read| judge_defaults(resource, read, &judge));
    let prefix = resource.path().to_string();
    for mut found in open {
        let field = found.report.field.clone().unwrap_or_default();
        let within = field.strip_prefix(&prefix).unwrap_or(&field).trim_start_matches('.');
        if let (Some(one), Some(other)) = (as_string.get(within), as_yaml.get(within)) {
            let mut report = if one.severity < other.severity { one } else { other }.clone();
            (report.field, report.fix) = (Some(field), None);
            found.report = report.prefixed("with its default, ");
            findings.found.push(found);
        }
    }
}

/// Whether what `rule` says of `node` may change when its placeholders are filled in.
fn is_open(rule: Rule, node: Node<'_>) -> bool {
    let holds_one = |node: Node<'_>| node.text().is_some_and(|it| has_placeholder(&it));
    match rule {
        Rule::DuplicateKey | Rule::Duplicate | Rule::Forbidden | Rule::OneOf | Rule::Required => {
            false
        }
        // These judge a map or a list by the values in it.
        Rule::Cel | Rule::Schema | Rule::Selector => node.resolve().descendants().any(holds_one),
        _ => holds_one(node),
    }
}

/// Such as `Forbidden`, which allows a Service's `nodePort` or not by the choice of its `type`.
fn compares_what_is_judged_by(rule: Rule) -> Option<Rule> {
    match rule {
        Rule::Enum => Some(Rule::Forbidden),
        Rule::Name => Some(Rule::Reference),
        Rule::Label => Some(Rule::Selector),
        _ => None,
    }
}

pub fn has_placeholder(text: &str) -> bool {
    text.contains('$') && PLACEHOLDER.is_match(text)
}

/// `None` unless `text` has placeholders, and each has a default.
fn with_defaults(text: &str) -> Option<String> {
    let mut text = has_placeholder(text).then(|| text.to_owned())?;
    for _ in 0..MOST_NESTED {
        text = WITH_DEFAULT.replace_all(&text, "$1").into_owned();
    }
    (!has_placeholder(&text)).then_some(text)
}

/// What is found, by field, in a copy of `resource` that has the defaults as `read` takes them.
fn judge_defaults(
    resource: Node<'_>,
    read: fn(String) -> Json,
    judge: impl Fn(Node<'_>) -> Vec<Found>,
) -> HashMap<String, Report> {
    let mut json = json_of(resource);
    fill_in(&mut json, read);
    let tree = yaml::parse_made(json.to_string());
    let found = tree.iter().flat_map(|tree| tree.root()).flat_map(judge);
    // Of several findings in one field, the first is told.
    let mut by_field = HashMap::default();
    for Found { report, .. } in found {
        by_field.entry(report.field.clone().unwrap_or_default()).or_insert(report);
    }
    by_field
}

fn fill_in(json: &mut Json, read: fn(String) -> Json) {
    match json {
        Json::String(text) if let Some(filled) = with_defaults(text) => *json = read(filled),
        Json::Array(items) => items.iter_mut().for_each(|it| fill_in(it, read)),
        Json::Object(fields) => fields.values_mut().for_each(|it| fill_in(it, read)),
        _ => {}
    }
}

fn read_as_yaml(text: String) -> Json {
    match yaml::parse(&text) {
        Ok(tree) if !tree.shares_data() => tree.root().map_or(Json::Null, json_of),
        _ => Json::String(text.clone()),
    }
}
