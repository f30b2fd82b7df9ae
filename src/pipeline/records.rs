//! What each step did, and the two places that is written: `results.yaml` and a Kptfile's status.

use std::time::Duration;

use super::StepKind;
use crate::diagnostic::{Report, Result, Severity};
use crate::edit::{Layout, to_yaml};
use crate::functions::Log;
use crate::krm::{Resource, as_result};
use crate::value::Value;

pub struct Record {
    pub kind: StepKind,
    pub name: String,
    /// `image` or `exec`, and the resolved reference or the command.
    pub program: (&'static str, String),
    pub log: Log,
    pub elapsed: Duration,
    pub error: Option<Report>,
    /// `None` if the function never ran. If it passed, its output may still have failed a check.
    pub function_passed: Option<bool>,
}

impl Record {
    fn exit_code(&self) -> i32 {
        self.log.exit_code.unwrap_or(i32::from(self.error.is_some()))
    }

    /// The function's findings, and its error unless it was a program that reported for itself.
    pub fn findings(&self) -> Vec<Report> {
        let error = self
            .error
            .as_ref()
            .filter(|_| self.log.exit_code.is_none() && self.function_passed == Some(false));
        self.log
            .results
            .iter()
            .cloned()
            .chain(error.map(|error| Report::error(&error.message)))
            .collect()
    }

    fn to_value(&self, is_status: bool) -> Value {
        let findings = self.findings();
        let errors =
            findings.iter().filter(|finding| is_status && finding.severity == Severity::Error);
        Value::sparse_map([
            ("name", Value::string(if is_status { &self.name } else { "" })),
            (self.program.0, Value::string(&self.program.1)),
            (
                "executionError",
                Value::string(
                    self.error
                        .as_ref()
                        .filter(|_| is_status && self.function_passed != Some(false))
                        .map_or("", |error| &error.message),
                ),
            ),
            ("stderr", Value::string(&self.log.stderr)),
            (
                "exitCode",
                Value::plain(if is_status || self.function_passed != Some(true) {
                    self.exit_code()
                } else {
                    0
                }),
            ),
            ("results", Value::seq(findings.iter().map(as_result))),
            ("errorResults", Value::seq(errors.map(as_result))),
        ])
    }
}

/// The text of `results.yaml`.
pub fn results_file(records: &[Record]) -> String {
    let list = Value::sparse_map([
        ("apiVersion", Value::string("kpt.dev/v1")),
        ("kind", Value::string("FunctionResultList")),
        ("metadata", Value::map([("name", Value::string("fnresults"))])),
        (
            "exitCode",
            Value::plain(u8::from(
                records.iter().any(|record| record.function_passed != Some(true)),
            )),
        ),
        ("items", Value::seq(records.iter().map(|record| record.to_value(false)))),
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
    let mut wanted = kptfile.value()?;
    let condition = Value::sparse_map([
        ("type", Value::string("Rendered")),
        ("status", Value::string(if error.is_some() { "False" } else { "True" })),
        ("reason", Value::string(if error.is_some() { "RenderFailed" } else { "RenderSuccess" })),
        ("message", Value::string(error.map_or("", |error| &error.message))),
    ]);
    let others = wanted
        .at(&["status", "conditions"])
        .map(Value::items)
        .unwrap_or_default()
        .iter()
        .filter(|it| it.text_at(&["type"]) != "Rendered");
    let steps = |kind: StepKind| {
        Value::seq(
            records.iter().filter(|record| record.kind == kind).map(|record| record.to_value(true)),
        )
    };
    let summary = records.iter().filter_map(|record| {
        let cause = record
            .log
            .exit_code
            .map_or(record.error.as_ref()?.message.clone(), |code| format!("exit code {code}"));
        Some(format!(
            "{}: {cause}",
            if record.name.is_empty() { &record.program.1 } else { &record.name }
        ))
    });
    let render_status = Value::sparse_map([
        ("mutationSteps", steps(StepKind::Mutator)),
        ("validationSteps", steps(StepKind::Validator)),
        ("errorSummary", Value::string(summary.collect::<Vec<_>>().join("\n"))),
    ]);
    let status = Value::sparse_map([
        ("conditions", Value::seq(others.cloned().chain([condition]))),
        ("renderStatus", render_status),
    ]);
    wanted.set(&["status"], status);
    kptfile.with_value(&wanted)
}
