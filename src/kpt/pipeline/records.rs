//! What each step did, and the two places that is written: `results.yaml` and a Kptfile's status.

use std::time::Duration;

use super::{PipelineStep, Program, StepKind};
use crate::edit::{Layout, to_yaml};
use crate::kpt::functions::Log;
use crate::kpt::krm::{Resource, as_result};
use crate::text::{Code, Report, Result, Severity};
use crate::yaml::{Reading, Value};

pub struct Record {
    pub kind: StepKind,
    pub name: String,
    /// `image` or `exec`.
    program_key: &'static str,
    /// The resolved reference, or the command.
    pub program: String,
    pub log: Log,
    pub elapsed: Duration,
    pub error: Option<Report>,
    /// `None` if the function never ran. If it passed, its output may still have failed a check.
    pub function_passed: Option<bool>,
    /// Points at the step in its Kptfile.
    place: Option<Report>,
}

impl Record {
    /// The record of a step that has yet to run.
    pub(super) fn new(step: &PipelineStep) -> Record {
        Record {
            kind: step.kind,
            name: step.name.clone(),
            program_key: if matches!(step.program, Program::Exec(_)) { "exec" } else { "image" },
            program: step.program.name().to_owned(),
            log: Log::default(),
            elapsed: Duration::ZERO,
            error: None,
            function_passed: None,
            place: step.place.clone(),
        }
    }

    /// What messages call the step.
    pub(super) fn label(&self) -> &str {
        if self.name.is_empty() { &self.program } else { &self.name }
    }

    fn exit_code(&self) -> i32 {
        self.log.exit_code.unwrap_or(i32::from(self.error.is_some()))
    }

    /// The results that belong in a CI report. That shows only what has a file, so those that are
    /// about none are placed at the step.
    pub fn annotations(&self) -> impl Iterator<Item = Report> {
        let notable = self.log.results.iter().filter_map(|result| match result.severity {
            // That is the KRM specification's default. But the catalog's images give none to their
            // routine results, so it holds only where the step failed.
            Severity::Unstated if self.function_passed == Some(false) => {
                Some(result.clone().with_severity(Severity::Error))
            }
            Severity::Unstated if self.program_key == "image" => None,
            Severity::Info if result.code == Code::Result => None,
            _ => Some(result.clone()),
        });
        notable.map(|result| match &self.place {
            Some(place) if result.file.is_none() => result.placed_as(place),
            _ => result,
        })
    }

    /// The function's findings, and its error unless it was a program that reported for itself.
    pub fn findings(&self) -> Vec<Report> {
        let mut findings = self.log.results.clone();
        if let Some(error) = &self.error
            && self.function_passed == Some(false)
            && self.log.exit_code.is_none()
        {
            findings.push(Report::error(&error.message));
        }
        findings
    }

    /// An item of `results.yaml`, which tells only of the function, and not of our checks after it.
    fn to_results_item(&self) -> Value {
        let exit_code = if self.function_passed == Some(true) { 0 } else { self.exit_code() };
        Value::sparse_map([
            (self.program_key, Value::string(&self.program)),
            ("stderr", Value::string(&self.log.stderr)),
            ("exitCode", Value::plain(exit_code)),
            ("results", Value::seq(self.findings().iter().map(as_result))),
        ])
    }

    /// A step in a Kptfile's `status`.
    fn to_status_step(&self) -> Value {
        let execution_error = match &self.error {
            Some(error) if self.function_passed != Some(false) => error.message.as_str(),
            _ => "",
        };
        let findings = self.findings();
        let errors = findings.iter().filter(|finding| finding.severity == Severity::Error);
        Value::sparse_map([
            ("name", Value::string(&self.name)),
            (self.program_key, Value::string(&self.program)),
            ("executionError", Value::string(execution_error)),
            ("stderr", Value::string(&self.log.stderr)),
            ("exitCode", Value::plain(self.exit_code())),
            ("results", Value::seq(findings.iter().map(as_result))),
            ("errorResults", Value::seq(errors.map(as_result))),
        ])
    }
}

/// The text of `results.yaml`.
pub fn results_file(records: &[Record]) -> String {
    let have_all_passed = records.iter().all(|record| record.function_passed == Some(true));
    let list = Value::sparse_map([
        ("apiVersion", Value::string("kpt.dev/v1")),
        ("kind", Value::string("FunctionResultList")),
        ("metadata", Value::map([("name", Value::string("fnresults"))])),
        ("exitCode", Value::plain(if have_all_passed { 0 } else { 1 })),
        ("items", Value::seq(records.iter().map(Record::to_results_item))),
    ]);
    to_yaml(&list, Layout { indent: 2, wide_lists: true })
}

/// The Kptfile with the outcome of a render in its `status`. It holds no path or time, so that it
/// is the same on every machine.
pub fn with_status(
    kptfile: &Resource,
    records: &[Record],
    error: Option<&Report>,
) -> Result<Resource> {
    let (status, reason, message) = match error {
        Some(error) => ("False", "RenderFailed", error.message.as_str()),
        None => ("True", "RenderSuccess", ""),
    };
    let mut conditions = other_conditions(kptfile)?;
    conditions.push(Value::sparse_map([
        ("type", Value::string("Rendered")),
        ("status", Value::string(status)),
        ("reason", Value::string(reason)),
        ("message", Value::string(message)),
    ]));
    let status = Value::sparse_map([
        ("conditions", Value::seq(conditions)),
        ("renderStatus", render_status(records)),
    ]);
    let mut wanted = kptfile.value()?;
    wanted.set(&["status"], status);
    kptfile.with_value(&wanted)
}

/// The conditions that are not a render's, and so must stay.
fn other_conditions(kptfile: &Resource) -> Result<Vec<Value>> {
    let Some(list) = kptfile.root().at(&["status", "conditions"]) else { return Ok(Vec::new()) };
    // A step may have written this since the Kptfile was checked.
    if !list.is_seq() && !list.is_null() {
        let error = list.error("`status.conditions` must be a list");
        return Err(kptfile.locate(error.coded(Code::Kptfile)));
    }
    let others = list.items().filter(|it| it.text_at(&["type"]) != "Rendered");
    let values = others.map(|it| Value::of(it, Reading::Kubernetes));
    values.collect::<Result<_>>().map_err(|error| kptfile.locate(error))
}

fn render_status(records: &[Record]) -> Value {
    let steps = |kind: StepKind| {
        Value::seq(records.iter().filter(|it| it.kind == kind).map(Record::to_status_step))
    };
    let mut failures = Vec::new();
    for record in records {
        let Some(error) = &record.error else { continue };
        failures.push(match record.log.exit_code {
            Some(code) => format!("{}: exit code {code}", record.label()),
            None => format!("{}: {}", record.label(), error.message),
        });
    }
    Value::sparse_map([
        ("mutationSteps", steps(StepKind::Mutator)),
        ("validationSteps", steps(StepKind::Validator)),
        ("errorSummary", Value::string(failures.join("\n"))),
    ])
}
