//! How a validator tells what it found.

use super::Call;
use crate::diagnostic::{Report, Result, Severity};
use crate::krm::Resource;

/// Makes `report` a result about `resource`.
pub(super) fn about(resource: &Resource, mut report: Report) -> Report {
    report.subject.resource = Some(resource.identity());
    report.subject.path.clone_from(&resource.location.path);
    report.subject.index = resource.location.index.unwrap_or(0);
    report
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
    Err(Report::error(format!("it found {errors} {}", if errors == 1 { "error" } else { "errors" })))
}
