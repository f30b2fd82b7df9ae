//! Functions that are programs: a ResourceList goes in on stdin, and another comes out on stdout.

use std::process::Command;

use foldhash::HashMap;

use super::process::{self, End};
use super::{Call, Stage};
use crate::diagnostic::{Report, Result, Subject};
use crate::krm::{self, Identity, Locator, Request, Resource, Returned};
use crate::syntax;
use crate::text::{MAX_SIZE, Source};
use crate::value::Path;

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
                Report::error(format!("a quote is not closed in the command `{command}`"))
            })?
            .into_iter();
        let program = words.next().ok_or_else(|| Report::error("the command is empty"))?;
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
    call.log.stderr = finished.stderr;
    let status = match finished.end {
        End::Exited(status) => status,
        End::TimedOut => {
            return Err(Report::error(format!(
                "the function did not finish in {:?}",
                call.timeout
            ))
            .help("--timeout gives it longer"));
        }
        End::TooMuchOutput => {
            return Err(Report::error(format!(
                "the function printed more than {} MiB",
                MAX_SIZE >> 20
            )));
        }
    };
    if status.success() && finished.stdout == request.text.as_bytes() {
        return Ok(());
    }

    let unreadable = |error: Report| error.in_file("<the function's output>");
    let tree = Source::decode(finished.stdout)
        .map_err(Report::from)
        .and_then(|source| syntax::parse(source.into_text()));
    let returned = tree.as_ref().map_err(Report::clone).and_then(Returned::of).map_err(unreadable);
    call.log.results = returned.as_ref().map(Returned::results).unwrap_or_default();
    place_results(&mut call.log.results, resources, call.package);
    if !status.success() {
        call.log.exit_code = status.code();
        return Err(Report::error(status.code().map_or_else(
            || format!("the function ended with {status}"),
            |code| format!("the function exited with code {code}"),
        )));
    }
    let returned = returned?;
    if returned.is_silence() {
        return Err(Report::error("the function printed nothing")
            .help("it must print the resources that it was given; `items: []` deletes them all"));
    }
    *resources =
        krm::read_response(&returned, resources, Some(&request), call.envelope, call.package)
            .map_err(unreadable)?;
    Ok(())
}

/// Gives each result the line of the resource and field that it names.
fn place_results(results: &mut [Report], resources: &[Resource], package: &str) {
    if results.is_empty() {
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
    for result in results {
        let Subject { resource, path, index, .. } = &result.subject;
        let named = resource.as_ref().and_then(|identity| by_identity.get(identity));
        let named = named.filter(|it| path.is_empty() || it.location.path == *path);
        if let Some(resource) = named.or(by_file.get(&(path, Some(*index)))) {
            let field = Path::parse_result(result.field.as_deref().unwrap_or_default());
            let node = field.nearest(resource.root());
            *result = Locator::new(resource).place(result.clone(), node);
        }
    }
}
