//! Functions that are programs: a ResourceList goes in on stdin, and another comes out on stdout.

use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use foldhash::HashMap;

use super::{Call, Stage};
use crate::host::process::{self, End};
use crate::kpt::krm::{self, Identity, Request, Resource, Returned};
use crate::text::{MAX_SIZE, Report, Result, Source, Subject};
use crate::yaml::{self, Path, Tree};

/// A program on this machine. No shell is involved.
#[derive(Clone)]
pub struct Exec {
    program: PathBuf,
    arguments: Vec<String>,
    /// Where it runs, if not in the current folder.
    folder: Option<PathBuf>,
    /// `KEY=VALUE`, on top of our own.
    variables: Vec<String>,
}

impl Exec {
    /// Splits a command into words as a shell would, with no expansion.
    pub fn new(command: &str) -> Result<Exec> {
        let Some(words) = shlex::split(command) else {
            return Err(Report::error(format!("a quote is not closed in the command `{command}`")));
        };
        let mut words = words.into_iter();
        let program = words.next().ok_or_else(|| Report::error("the command is empty"))?;
        Ok(Exec {
            program: program.into(),
            arguments: words.collect(),
            folder: None,
            variables: Vec::new(),
        })
    }

    /// A program that runs in `folder`, and whose path starts from there.
    pub fn in_folder(
        folder: &std::path::Path,
        program: &str,
        arguments: Vec<String>,
        variables: Vec<String>,
    ) -> Exec {
        Exec { program: program.into(), arguments, folder: Some(folder.to_owned()), variables }
            .found_from(folder)
    }

    /// Starts a relative path from `folder`. A bare name is still looked for on `PATH`.
    pub(super) fn found_from(mut self, folder: &std::path::Path) -> Exec {
        if self.program.components().count() > 1 {
            self.program = folder.join(self.program);
        }
        self
    }
}

impl Stage for Exec {
    fn run(&self, resources: &mut Vec<Resource>, call: &mut Call<'_>) -> Result<()> {
        let mut command = Command::new(&self.program);
        command
            .args(&self.arguments)
            .envs(self.variables.iter().filter_map(|it| it.split_once('=')));
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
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
    let request = Request::new(resources, call.config, call.envelope, call.last_request.take())?;
    let request = call.last_request.insert(request);
    let finished = process::run(command, request.text.clone(), call.timeout, on_stop)?;
    call.log.stderr = finished.stderr;
    let status = exit_status(finished.end, call.timeout)?;
    if status.success() && finished.stdout == request.text.as_bytes() {
        return Ok(());
    }

    let is_cut_short = request.is_cut_short_in(&finished.stdout);
    let output = parse_output(finished.stdout);
    // A function that fails says why in its results, whatever else it prints.
    if let Ok(output) = &output {
        call.log.results = krm::read_results(output);
        place_results(&mut call.log.results, resources, call.package);
    }
    if !status.success() {
        call.log.exit_code = status.code();
        return Err(Report::error(match status.code() {
            Some(code) => format!("the function exited with code {code}"),
            None => format!("the function ended with {status}"),
        }));
    }
    if is_cut_short {
        return Err(Report::error("the function's output breaks off inside a resource"));
    }

    let in_output = |error: Report| error.in_file("<the function's output>");
    let output = output.map_err(in_output)?;
    let returned = Returned::of(&output).map_err(in_output)?;
    if call.may_be_silent && returned.is_empty() {
        resources.clear();
        return Ok(());
    }
    if returned.is_silence() {
        return Err(Report::error("the function printed nothing")
            .help("it must print the resources that it was given; `items: []` deletes them all"));
    }
    if call.is_validator && returned.is_empty() {
        return Ok(());
    }
    *resources =
        krm::read_response(&returned, resources, Some(request), call.envelope, call.package)
            .map_err(in_output)?;
    Ok(())
}

/// An error if we had to stop the function.
fn exit_status(end: End, timeout: Duration) -> Result<ExitStatus> {
    match end {
        End::Exited(status) => Ok(status),
        End::TimedOut => Err(Report::error(format!("the function did not finish in {timeout:?}"))
            .help("--timeout gives it longer")),
        End::TooMuchOutput => {
            Err(Report::error(format!("the function printed more than {} MiB", MAX_SIZE >> 20)))
        }
    }
}

fn parse_output(bytes: Vec<u8>) -> Result<Tree<'static>> {
    yaml::parse(Source::decode(bytes)?.into_text())
}

/// Gives each result the line of the resource and field that it names.
fn place_results(results: &mut [Report], resources: &[Resource], package: &str) {
    if results.is_empty() {
        return;
    }
    let finder = Finder::new(resources, package);
    for result in results {
        if let Some(position) = finder.find(&result.subject) {
            let field = Path::parse_result(result.field.as_deref().unwrap_or_default());
            let node = field.nearest(resources[position].root());
            *result = resources[position].place(result.clone(), node);
        }
    }
}

/// Finds the position of the resource that a result is about. A function may leave out any part of
/// a reference, and may give a path from the resource's package or from the root.
#[derive(Default)]
struct Finder {
    by_name: HashMap<(String, Identity), usize>,
    by_file: HashMap<(String, Option<usize>), usize>,
}

impl Finder {
    fn new(resources: &[Resource], package: &str) -> Finder {
        // Several packages can have one path or identity. The running package's own is likeliest.
        let mut likeliest_first: Vec<(usize, &Resource)> = resources.iter().enumerate().collect();
        likeliest_first.sort_by_key(|(_, resource)| resource.location.package != package);
        let mut finder = Finder::default();
        for (position, resource) in likeliest_first {
            let (location, identity) = (&resource.location, resource.identity());
            let paths = [location.path.clone(), location.full_path()];
            for path in paths.iter().cloned().chain([String::new()]) {
                for name in [identity.clone(), kind_and_name(identity)] {
                    finder.by_name.entry((path.clone(), name)).or_insert(position);
                }
            }
            for path in paths {
                finder.by_file.entry((path, location.index)).or_insert(position);
            }
        }
        finder
    }

    fn find(&self, Subject { resource, path, index, .. }: &Subject) -> Option<usize> {
        let path = krm::clean_path(path);
        let named = |identity: Identity| self.by_name.get(&(path.clone(), identity));
        let exact = resource.clone().and_then(named);
        let in_file = || self.by_file.get(&(path.clone(), Some(*index)));
        let by_kind_and_name = || resource.as_ref().map(kind_and_name).and_then(named);
        exact.or_else(by_kind_and_name).or_else(in_file).copied()
    }
}

fn kind_and_name(identity: &Identity) -> Identity {
    Identity { kind: identity.kind.clone(), name: identity.name.clone(), ..Identity::default() }
}
