//! Running one step: choosing its input, calling its function, and checking what comes back.

use std::time::{Duration, Instant};

use foldhash::HashSet;

use super::{PipelineStep, Program, Record, StepKind};
use crate::diagnostic::{Code, Report, Result};
use crate::functions::{Call, Exec, ImageOptions, Log, Stage, resolve_image};
use crate::krm::{Envelope, Resource, clean_path, join_path, parent_path};

#[derive(Clone, Debug)]
pub struct RunOptions {
    pub images: ImageOptions,
    pub timeout: Duration,
}

/// What a user watching the run is told.
pub enum Event<'a> {
    Package(&'a str),
    Started { program: &'a str, selected: Option<usize> },
    Finished(&'a Record),
}

/// Why a run ended early. The two have different exit codes.
#[derive(Clone, Debug)]
pub enum Failure {
    /// A function failed, or gave an answer that cannot be used.
    Function(Report),
    /// The job could not be done.
    Job(Report),
}

impl Failure {
    pub fn diagnostic(&self) -> &Report {
        let (Failure::Function(diagnostic) | Failure::Job(diagnostic)) = self;
        diagnostic
    }
}

impl From<Report> for Failure {
    fn from(diagnostic: Report) -> Failure {
        Failure::Job(diagnostic)
    }
}

pub struct Runner<'a> {
    options: &'a RunOptions,
    pub(super) observer: &'a dyn Fn(Event<'_>),
    /// In a render, the root package's absolute folder.
    pub(super) root: Option<String>,
    pub records: Vec<Record>,
}

impl<'a> Runner<'a> {
    pub fn new(options: &'a RunOptions, observer: &'a dyn Fn(Event<'_>)) -> Runner<'a> {
        Runner { options, observer, root: None, records: Vec::new() }
    }

    /// Runs `step` for the pipeline of `package`. On failure, and for a validator, `resources`
    /// stay as they are.
    pub fn run(
        &mut self,
        step: &PipelineStep,
        config: Option<&Resource>,
        package: &str,
        resources: &mut Vec<Resource>,
    ) -> Result<(), Failure> {
        let program = match &step.program {
            Program::Image { reference, .. } => ("image", reference.clone()),
            Program::Exec(command) => ("exec", command.clone()),
        };
        let mut record = Record {
            kind: step.kind,
            name: step.name.clone(),
            program,
            log: Log::default(),
            elapsed: Duration::ZERO,
            error: None,
            function_passed: None,
        };
        let stage: Result<Box<dyn Stage>> = match &step.program {
            Program::Exec(command) => Exec::new(command).map(|exec| Box::new(exec) as _),
            Program::Image { reference, tag } => {
                resolve_image(reference, tag, &self.options.images).map(|(stage, image)| {
                    record.program.1 = image.to_string();
                    stage
                })
            }
        };
        let outcome = match stage {
            Ok(stage) => self.run_stage(&*stage, step, config, package, resources, &mut record),
            Err(error) => Err(Failure::Job(step.locate(error))),
        };
        record.error = outcome.as_ref().err().map(|failure| failure.diagnostic().clone());
        self.records.push(record);
        outcome
    }

    fn run_stage(
        &self,
        stage: &dyn Stage,
        step: &PipelineStep,
        config: Option<&Resource>,
        package: &str,
        resources: &mut Vec<Resource>,
        record: &mut Record,
    ) -> Result<(), Failure> {
        let envelope = self.root.as_deref().map_or(Envelope::Flat, Envelope::Packages);
        let is_selected: Vec<bool> =
            resources.iter().map(|resource| step.selection.includes(resource, &envelope)).collect();
        let selected = resources.iter().enumerate().filter(|(serial, _)| is_selected[*serial]);
        let mut working: Vec<Resource> =
            selected.map(|(serial, resource)| resource.with_serial(serial)).collect();
        check_input(&working)?;

        let selected = Some(working.len()).filter(|_| !step.selection.is_everything());
        (self.observer)(Event::Started { program: &record.program.1, selected });
        let started = Instant::now();
        let mut call =
            Call { config, envelope, package, timeout: self.options.timeout, log: Log::default() };
        let outcome = stage.run(&mut working, &mut call);
        record.function_passed = Some(outcome.is_ok());
        let outcome = outcome.and_then(|()| {
            working
                .iter()
                .try_for_each(Resource::check)
                .map_err(|error| error.prefixed("in the function's output, a "))?;
            let mut merged =
                if selected.is_some() { merge(resources, &is_selected, working) } else { working };
            settle_locations(&mut merged, config, self.root.is_some())?;
            check_places_differ(&merged)?;
            Ok(merged)
        });
        let outcome = outcome.map_err(|error| {
            step.locate(error.coded(Code::Function).prefixed(&format!(
                "step `{}` failed: ",
                if step.name.is_empty() { &record.program.1 } else { &step.name }
            )))
        });
        (record.log, record.elapsed, record.error) =
            (call.log, started.elapsed(), outcome.as_ref().err().cloned());
        (self.observer)(Event::Finished(record));
        let merged = outcome.map_err(Failure::Function)?;
        if step.kind == StepKind::Mutator {
            *resources = merged;
        }
        Ok(())
    }
}

pub(super) fn check_input(resources: &[Resource]) -> Result<()> {
    resources
        .iter()
        .try_for_each(Resource::check)
        .map_err(|error| error.help("complete it, or list its file in .krmignore"))
}

/// The old list in its old order, each selected resource replaced by what became of it, and then
/// the new ones.
fn merge(old: &[Resource], is_selected: &[bool], output: Vec<Resource>) -> Vec<Resource> {
    let mut slots: Vec<Option<Resource>> = old
        .iter()
        .zip(is_selected)
        .map(|(resource, is_selected)| (!is_selected).then(|| resource.clone()))
        .collect();
    for resource in output {
        match resource.serial.and_then(|serial| slots.get_mut(serial)).filter(|slot| slot.is_none())
        {
            Some(slot) => *slot = Some(resource),
            None => slots.push(Some(resource)),
        }
    }
    slots.into_iter().flatten().collect()
}

/// Gives each new resource a file, and refuses places that are outside the package.
/// With `rebases`, an absolute path counts from the package's folder.
pub fn settle_locations(
    resources: &mut [Resource],
    config: Option<&Resource>,
    rebases: bool,
) -> Result<()> {
    let folder = config.map_or("", |config| parent_path(&config.location.path));
    let folder =
        if folder.rsplit('/').next() == Some("functions") { parent_path(folder) } else { folder };
    for resource in resources.iter_mut() {
        if resource.location.path.is_empty() {
            let identity = resource.identity();
            resource.location.path = join_path(
                folder,
                &format!(
                    "{}/{}_{}.yaml",
                    identity.namespace,
                    identity.kind.to_lowercase(),
                    identity.name
                ),
            );
        }
        let path = &resource.location.path;
        let clean = clean_path(path);
        let escapes = clean.is_empty()
            || clean.split(['/', '\\']).any(|part| part == "..")
            || !rebases && path.starts_with('/');
        if escapes || resource.location.package.starts_with("..") {
            return Err(Report::error(format!(
                "function must not modify resources outside of package: resource has path {path}"
            )));
        }
        if clean.split(['/', '\\']).any(|part| part.eq_ignore_ascii_case(".git")) {
            return Err(Report::error(format!(
                "function must not write into .git: resource has path {path}"
            )));
        }
        resource.location.path = clean;
    }
    Ok(())
}

fn check_places_differ(resources: &[Resource]) -> Result<()> {
    let mut taken = HashSet::default();
    match resources
        .iter()
        .map(|resource| &resource.location)
        .find(|location| !taken.insert(*location))
    {
        None => Ok(()),
        Some(location) => {
            let index = location.index.map(|index| index.to_string()).unwrap_or_default();
            Err(Report::error(format!(
                "resource at path \"{}\" and index \"{index}\" already exists",
                location.path
            )))
        }
    }
}
