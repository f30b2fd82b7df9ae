//! What `fmt` and `validate` say of a document, each at its place.

use std::path::Path;

use foldhash::HashSet;
use lsp_types::{Diagnostic, DiagnosticSeverity, NumberOrString, Range};

use super::catch_panic;
use super::document::{Configured, TextDocument};
use crate::format;
use crate::host::files;
use crate::text::{Code, Report, Result, Severity, Span};
use crate::workspace::LiveValidator;
use crate::workspace::config::Job;
use crate::yaml;

/// More than this in one file tell the reader nothing new, and slow the client.
const MOST_FINDINGS: usize = 1000;

/// A diagnostic, with the report that it was made from.
pub struct Finding {
    pub report: Report,
    /// In [`TextDocument::lines`]. `None` for a report about the whole file, or about another one.
    pub span: Option<Span>,
    pub diagnostic: Diagnostic,
}

pub fn findings(document: &TextDocument, validator: &mut LiveValidator) -> Vec<Finding> {
    or_own_bug(|| placed_reports(document, validator))
}

/// With no finding after a panic, the file would look clean.
fn or_own_bug(find: impl FnOnce() -> Vec<Finding>) -> Vec<Finding> {
    catch_panic(find).unwrap_or_else(|| {
        let report = Report::error("this file could not be checked")
            .help("this is a bug in yamlkeep; please report it")
            .coded(Code::Bug);
        let diagnostic = diagnostic(&report, None, Range::default());
        vec![Finding { report, span: None, diagnostic }]
    })
}

fn placed_reports(document: &TextDocument, validator: &mut LiveValidator) -> Vec<Finding> {
    let mut reports = reports(document, validator).unwrap_or_else(|failure| vec![failure]);
    if reports.is_empty() {
        return Vec::new();
    }
    reports.truncate(MOST_FINDINGS);
    let lines = document.lines();
    let leaves = leaves(lines.text);
    let current = files::current_folder().unwrap_or_default();
    let place = |report: Report| {
        let is_other = |file: &&str| files::absolute(Path::new(file), &current) != document.path;
        let other_file = report.file.as_deref().filter(is_other);
        let position = report.position.as_ref().filter(|_| other_file.is_none());
        let span = position.map(|it| word_at(lines.text, lines.offset_of(it), &leaves));
        let diagnostic =
            diagnostic(&report, other_file, lines.range(span.clone().unwrap_or_default()));
        Finding { report, span, diagnostic }
    };
    reports.into_iter().map(place).collect()
}

fn reports(document: &TextDocument, validator: &mut LiveValidator) -> Result<Vec<Report>> {
    let (mut reports, mut of_fmt) = (Vec::new(), Vec::new());
    if let Some(configured) = document.configured(Job::Validate)? {
        reports = validator.reports(configured.file, document.source()?.clone());
    }
    if let Some(Configured { file, options }) = document.configured(Job::Fmt)? {
        of_fmt = format::faults(document.source()?, &options, file.is_in_chart_templates())
            .unwrap_or_else(|error| vec![error]);
    }
    // Both commands tell of bad syntax and of duplicate keys.
    let key = |it: &Report| (it.code.name(), it.position.as_ref().map(|it| (it.line, it.column)));
    let said: HashSet<_> = reports.iter().map(key).collect();
    reports.extend(of_fmt.into_iter().filter(|it| !said.contains(&key(it))));
    Ok(reports)
}

/// The span of each scalar and alias, in order.
fn leaves(text: &str) -> Vec<Span> {
    let Ok(tree) = yaml::parse(text) else { return Vec::new() };
    let spans = tree.nodes().filter(|it| !it.kind().is_collection()).map(|it| it.span());
    spans.filter(|span| !span.is_empty()).collect()
}

/// What to underline: the first line of the scalar that starts at `offset`, or else the word there.
fn word_at(text: &str, offset: usize, leaves: &[Span]) -> Span {
    let (rest, ends): (&str, &[char]) = match leaves.binary_search_by_key(&offset, |it| it.start) {
        Ok(index) => (&text[leaves[index].clone()], &['\n']),
        Err(_) => (&text[offset..], &[' ', '\r', '\n']),
    };
    offset..offset + rest.find(ends).unwrap_or(rest.len())
}

fn diagnostic(report: &Report, other_file: Option<&str>, range: Range) -> Diagnostic {
    let mut message = match (other_file, report.line()) {
        (Some(file), Some(line)) => format!("{file}:{line}: "),
        (Some(file), None) => format!("{file}: "),
        (None, _) => String::new(),
    };
    if let (Code::Rule(_), Some(field)) = (report.code, &report.field) {
        message.extend([field, ": "]);
    }
    message += &report.message;
    if let Some(help) = &report.help {
        message.extend(["\nhelp: ", help]);
    }
    Diagnostic {
        range,
        severity: Some(match report.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Info | Severity::Unstated => DiagnosticSeverity::INFORMATION,
        }),
        code: Some(NumberOrString::String(report.code.name().to_owned())),
        source: Some("yamlkeep".to_owned()),
        message,
        ..Diagnostic::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_finding() {
        let findings = or_own_bug(|| panic!("a bug"));
        assert_eq!(
            Vec::from_iter(findings.iter().map(|it| &it.diagnostic.message)),
            ["this file could not be checked\nhelp: this is a bug in yamlkeep; please report it"]
        );
    }
}
