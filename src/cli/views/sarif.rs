//! SARIF 2.1.0, which code scanning reads.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{full_message, path_in_repository, rule};
use crate::text::{Place, Report, Severity};
use crate::validate::Rule;
use crate::yaml::Value;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
const NOT_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn log(reports: &[&Report]) -> Value {
    // GitHub refuses a log that has a result with no file.
    let (results, notices): (Vec<&Report>, Vec<&Report>) =
        reports.iter().partition(|it| it.file.is_some());
    let rules: BTreeSet<&str> = results.iter().map(|it| rule(it)).collect();
    let driver = Value::map([
        ("name", Value::string("yamlkeep")),
        ("version", Value::string(env!("CARGO_PKG_VERSION"))),
        ("rules", Value::seq(rules.into_iter().map(description))),
    ]);
    let has_failed =
        reports.iter().any(|it| it.severity == Severity::Error && rule(it) == "problem");
    let invocation = Value::map([
        ("executionSuccessful", Value::plain(!has_failed)),
        ("toolExecutionNotifications", Value::seq(notices.into_iter().map(notification))),
    ]);
    let run = Value::map([
        ("tool", Value::map([("driver", driver)])),
        ("invocations", Value::seq([invocation])),
        ("columnKind", Value::string("unicodeCodePoints")),
        ("results", Value::seq(results.into_iter().map(result))),
    ]);
    Value::map([
        ("$schema", Value::string(SCHEMA)),
        ("version", Value::string("2.1.0")),
        ("runs", Value::seq([run])),
    ])
}

fn description(name: &str) -> Value {
    let summary =
        Rule::ALL.iter().find(|it| it.1 == name).map(|it| ("shortDescription", message(it.2)));
    Value::map([("id", Value::string(name))].into_iter().chain(summary))
}

fn notification(report: &Report) -> Value {
    let level = match report.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Unstated => "note",
    };
    Value::map([("level", Value::string(level)), ("message", message(&full_message(report)))])
}

fn result(report: &Report) -> Value {
    let mut own = location(report.file.as_deref().unwrap_or_default(), report.line().unwrap_or(1));
    if let Some(position) = &report.position {
        own.set(&["physicalLocation", "region", "startColumn"], Value::plain(position.column));
    }
    let related = |(id, (place, relation)): (usize, &(Place, String))| {
        let mut location = location(&place.file, place.line);
        location.set(&["id"], Value::plain(id));
        location.set(&["message"], message(relation));
        location
    };
    let mut result = notification(report);
    result.set(&["ruleId"], Value::string(rule(report)));
    result.set(&["locations"], Value::seq([own]));
    result.set(&["relatedLocations"], Value::seq(report.related.iter().enumerate().map(related)));
    result
}

fn location(file: &str, line: usize) -> Value {
    let uri = utf8_percent_encode(&path_in_repository(file), NOT_IN_PATH).to_string();
    let physical = Value::map([
        ("artifactLocation", Value::map([("uri", Value::string(uri))])),
        ("region", Value::map([("startLine", Value::plain(line))])),
    ]);
    Value::map([("physicalLocation", physical)])
}

/// Even in SARIF's plain text, `{0}` is a placeholder and `[text](target)` a link.
fn message(text: &str) -> Value {
    let mut text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    }
    Value::map([("text", Value::string(text))])
}
