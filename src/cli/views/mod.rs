//! Reports, in each of the forms that programs read.

mod junit;
mod sarif;

use std::hash::Hasher;
use std::path::Path;

use super::input::stdin_name;
use super::mode::OutputFormat;
use crate::host::files;
use crate::text::{self, Code, Place, Report, Severity, display_path};
use crate::yaml::{Value, to_json};

/// All that goes to stdout. Only JSON has a place for the `summary`.
pub fn whole_output<'r>(
    format: OutputFormat,
    reports: impl IntoIterator<Item = &'r Report>,
    summary: Value,
) -> String {
    let reports = reports.into_iter();
    // A skipped file is nothing to annotate a pull request with.
    let is_annotation = |report: &&Report| {
        report.severity > Severity::Info || matches!(report.code, Code::Rule(_) | Code::Result)
    };
    let value = match format {
        OutputFormat::Text => return String::new(),
        OutputFormat::Github => return reports.filter(is_annotation).map(github).collect(),
        OutputFormat::Gitlab => Value::seq(reports.filter(is_annotation).map(gitlab)),
        OutputFormat::Sarif => sarif::log(&Vec::from_iter(reports.filter(is_annotation))),
        OutputFormat::Junit => return junit::suite(&Vec::from_iter(reports.filter(is_annotation))),
        OutputFormat::Json => {
            Value::map([("findings", Value::seq(reports.map(json))), ("summary", summary)])
        }
    };
    to_json(&value, Some(2)) + "\n"
}

pub fn json(report: &Report) -> Value {
    let text = |text: &Option<String>| text.as_ref().map_or_else(Value::null, Value::string);
    let (line, column) = match &report.position {
        Some(position) => (Value::plain(position.line), Value::plain(position.column)),
        None => (Value::null(), Value::null()),
    };
    let related = |(place, relation): &(Place, String)| {
        Value::map([
            ("path", Value::string(&place.file)),
            ("line", Value::plain(place.line)),
            ("message", Value::string(relation)),
        ])
    };
    Value::map([
        ("rule", Value::string(rule(report))),
        ("code", Value::string(report.code.name())),
        ("severity", Value::string(report.severity.to_string())),
        ("path", text(&report.file)),
        ("line", line),
        ("column", column),
        ("field", text(&report.field)),
        ("message", Value::string(&report.message)),
        ("help", text(&report.help)),
        ("related", Value::seq(report.related.iter().map(related))),
        ("roots", Value::seq(report.roots.iter().map(Value::string))),
    ])
}

/// GitHub and GitLab look for a file from the repository's root, wherever the job ran.
fn file_in_repository(report: &Report) -> Option<String> {
    report.file.as_deref().map(path_in_repository)
}

fn path_in_repository(file: &str) -> String {
    let path = Path::new(file);
    let from_root = if path == stdin_name(None) { None } else { files::from_repository_root(path) };
    display_path(from_root.as_deref().unwrap_or(path))
}

/// A workflow command. Escaping keeps any name or message inside it.
fn github(report: &Report) -> String {
    let escaped = |raw: &str| {
        let one_line = raw.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
        text::printable(&one_line).into_owned()
    };
    let mut place = String::new();
    if let Some(file) = &file_in_repository(report) {
        place += &format!("file={},", escaped(file).replace(':', "%3A").replace(',', "%2C"));
    }
    if let Some(position) = &report.position {
        place += &format!("line={},col={},", position.line, position.column);
    }
    let command = match report.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Unstated => "notice",
    };
    format!("::{command} {place}title=yamlkeep::{}\n", escaped(&full_message(report)))
}

fn full_message(report: &Report) -> String {
    let lines = [Some(report.headline()), report.affected_roots(), report.help.clone()];
    lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

/// An entry of a Code Quality report.
fn gitlab(report: &Report) -> Value {
    let path = file_in_repository(report).unwrap_or_else(|| ".".to_owned());
    let line = report.line().unwrap_or(1);
    // GitLab compares fingerprints between runs, so the hash must be the same everywhere.
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(format!("{}\0{path}\0{line}\0{}", rule(report), report.headline()).as_bytes());
    let severity = match report.severity {
        Severity::Error => "major",
        Severity::Warning => "minor",
        Severity::Info | Severity::Unstated => "info",
    };
    let mut location = Value::map([
        ("path", Value::string(path)),
        ("lines", Value::map([("begin", Value::plain(line))])),
    ]);
    if let (Code::Rule(_), Some(position)) = (report.code, &report.position) {
        location.set(&["positions", "begin", "line"], Value::plain(line));
        location.set(&["positions", "begin", "column"], Value::plain(position.column));
    }
    Value::map([
        ("description", Value::string(report.headline())),
        ("check_name", Value::string(format!("yamlkeep/{}", rule(report)))),
        ("fingerprint", Value::string(format!("{:016x}", hasher.finish()))),
        ("severity", Value::string(severity)),
        ("location", location),
    ])
}

/// The broad class of a report, in which every kind of fault is a `problem`.
fn rule(report: &Report) -> &'static str {
    match report.code {
        Code::Changed
        | Code::Created
        | Code::Deleted
        | Code::Skipped
        | Code::Result
        | Code::Rule(_) => report.code.name(),
        _ => "problem",
    }
}
