//! How a validator tells what it found.

use std::collections::BTreeSet;

use super::Call;
use crate::kpt::krm::Resource;
use crate::text::{Code, Report, Result, Severity};

/// Makes `report` a result about `resource`.
pub(super) fn about(resource: &Resource, mut report: Report) -> Report {
    report.subject.resource = Some(resource.identity().clone());
    report.subject.path.clone_from(&resource.location.path);
    report.subject.index = resource.location.index.unwrap_or(0);
    report
}

/// The one notice of the kinds that had no schema, if any had none.
pub(super) fn not_checked(kinds: BTreeSet<String>) -> Option<Report> {
    if kinds.is_empty() {
        return None;
    }
    let message =
        format!("not checked, for want of a schema: {}", Vec::from_iter(kinds).join(", "));
    Some(Report::info(message).coded(Code::Rule("no-schema")))
}

/// Logs the results, and fails if any is an error.
pub(super) fn deliver(results: Vec<Report>, call: &mut Call<'_>) -> Result<()> {
    let errors = results.iter().filter(|result| result.severity == Severity::Error).count();
    call.log.results.extend(results);
    if errors == 0 {
        return Ok(());
    }
    // As with a program that reports for itself, the failure is not one more result.
    call.log.exit_code = Some(1);
    Err(Report::error(format!(
        "it found {errors} {}",
        if errors == 1 { "error" } else { "errors" }
    )))
}
