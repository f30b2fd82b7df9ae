//! JUnit's XML, in which each report is a test case.

use super::{file_in_repository, full_message, rule};
use crate::text::{self, Report, Severity};

pub fn suite(reports: &[&Report]) -> String {
    let mut cases: String = reports.iter().map(|it| case(it)).collect();
    // Jenkins takes a report with no test for a failure.
    if reports.is_empty() {
        cases += "    <testcase classname=\"yamlkeep\" name=\"no findings\"/>\n";
    }
    let count = |name| reports.iter().filter(|it| outcome(it) == Some(name)).count();
    let [failures, errors, skipped] = ["failure", "error", "skipped"].map(count);
    let tests = reports.len().max(1);
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="yamlkeep" tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}">
{cases}  </testsuite>
</testsuites>
"#
    )
}

/// The element that tells how a case ended. One that only warns has passed.
fn outcome(report: &Report) -> Option<&'static str> {
    match (report.severity, rule(report)) {
        (Severity::Error, "problem") => Some("error"),
        (Severity::Error, _) => Some("failure"),
        (_, "skipped") => Some("skipped"),
        _ => None,
    }
}

fn case(report: &Report) -> String {
    let file = file_in_repository(report).unwrap_or_else(|| "yamlkeep".to_owned());
    let place = report.position.as_ref().map(|it| format!("{}:{}: ", it.line, it.column));
    let name = place.unwrap_or_default() + &report.headline();
    let related = report.related.iter().map(|(place, relation)| format!("\n{place}: {relation}"));
    let details = full_message(report) + &related.collect::<String>();
    let [file, name, headline, details] =
        [file, name, report.headline(), details].map(|it| escaped(&it));
    let body = match outcome(report) {
        Some(element) => {
            format!(
                r#"<{element} type="{}" message="{headline}">{details}</{element}>"#,
                rule(report)
            )
        }
        None => format!("<system-out>{}: {details}</system-out>", report.severity),
    };
    format!("    <testcase classname=\"{file}\" name=\"{name}\">\n      {body}\n    </testcase>\n")
}

fn escaped(raw: &str) -> String {
    let mut escaped = String::new();
    for character in text::printable(raw).chars() {
        match character {
            '&' | '<' | '>' | '"' | '\n' | '\t' => {
                escaped += &format!("&#{};", u32::from(character))
            }
            // XML has no way to write these.
            '\u{fffe}' | '\u{ffff}' => escaped.extend(character.escape_default()),
            _ => escaped.push(character),
        }
    }
    escaped
}
