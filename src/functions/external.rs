//! Functions that are programs: a ResourceList goes in on stdin, and another comes out on stdout.

use std::process::Command;

use foldhash::HashMap;

use super::process::{self, End};
use super::{Call, Stage};
use crate::diagnostic::{Diagnostic, Result};
use crate::krm::{self, Finding, Identity, Request, Resource, Returned};
use crate::syntax;
use crate::text::{MAX_SIZE, Source};

/// A program on this machine. No shell is involved.
pub struct Exec {
    program: String,
    arguments: Vec<String>,
}

impl Exec {
    /// Splits a command into words as a shell would, with no expansion.
    pub fn new(command: &str) -> Result<Exec> {
        let mut words = shlex::split(command)
            .ok_or_else(|| {
                Diagnostic::error(format!("a quote is not closed in the command `{command}`"))
            })?
            .into_iter();
        let program = words.next().ok_or_else(|| Diagnostic::error("the command is empty"))?;
        Ok(Exec { program, arguments: words.collect() })
    }
}

impl Stage for Exec {
    fn run(&self, resources: &mut Vec<Resource>, call: &mut Call<'_>) -> Result<()> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments);
        exchange(command, resources, call, || ())
    }
}

/// Sends the resources to `command`, and replaces them with its answer.
pub(super) fn exchange(
    command: Command,
    resources: &mut Vec<Resource>,
    call: &mut Call<'_>,
    on_stop: impl FnOnce(),
) -> Result<()> {
    let request = Request::new(resources, call.config, call.envelope)?;
    let finished = process::run(command, request.text.clone(), call.timeout, on_stop)?;
    call.report.stderr = finished.stderr;
    let status = match finished.end {
        End::Exited(status) => status,
        End::TimedOut => {
            return Err(Diagnostic::error(format!(
                "the function did not finish in {:?}",
                call.timeout
            ))
            .help("--timeout gives it longer"));
        }
        End::TooMuchOutput => {
            return Err(Diagnostic::error(format!(
                "the function printed more than {} MiB",
                MAX_SIZE >> 20
            )));
        }
    };
    if status.success() && finished.stdout == request.text.as_bytes() {
        return Ok(());
    }

    let unreadable = |error: Diagnostic| error.in_file("<the function's output>");
    let tree = Source::decode(finished.stdout)
        .map_err(Diagnostic::from)
        .and_then(|source| syntax::parse(source.into_text()));
    let returned =
        tree.as_ref().map_err(Diagnostic::clone).and_then(Returned::of).map_err(unreadable);
    call.report.findings = returned.as_ref().map(Returned::findings).unwrap_or_default();
    place_findings(&mut call.report.findings, resources, call.package);
    if !status.success() {
        call.report.exit_code = status.code();
        return Err(Diagnostic::error(status.code().map_or_else(
            || format!("the function ended with {status}"),
            |code| format!("the function exited with code {code}"),
        )));
    }
    let returned = returned?;
    if returned.is_silence() {
        return Err(Diagnostic::error("the function printed nothing")
            .help("it must print the resources that it was given; `items: []` deletes them all"));
    }
    *resources =
        krm::read_response(&returned, resources, Some(&request), call.envelope, call.package)
            .map_err(unreadable)?;
    Ok(())
}

/// Gives each finding the line of the resource and field that it names.
fn place_findings(findings: &mut [Finding], resources: &[Resource], package: &str) {
    if findings.is_empty() {
        return;
    }
    // Of files with one path in several packages, the running package's own is likeliest.
    let in_order = || {
        resources
            .iter()
            .rev()
            .filter(|it| it.location.package != package)
            .chain(resources.iter().filter(|it| it.location.package == package))
    };
    let by_identity: HashMap<Identity, &Resource> =
        in_order().map(|it| (it.identity(), it)).collect();
    let by_file: HashMap<(&str, Option<usize>), &Resource> =
        in_order().map(|it| ((&*it.location.path, it.location.index), it)).collect();
    for finding in findings {
        let named =
            finding.resource.as_ref().and_then(|identity| by_identity.get(identity)).copied();
        let filed = by_file.get(&(&*finding.file, Some(finding.index))).copied();
        if let Some(resource) =
            named.filter(|it| finding.file.is_empty() || it.location.path == finding.file).or(filed)
        {
            finding.place_in(resource);
        }
    }
}
