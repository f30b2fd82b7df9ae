//! Running one step: choosing its input, calling its function, and checking what comes back.

use std::time::{Duration, Instant};

use foldhash::HashSet;

use super::config_references::Renames;
use super::locations::{check_locations_differ, settle_locations};
use super::{PipelineStep, Program, Record, StepKind, own_config};
use crate::kpt::functions::{Call, Exec, ImageOptions, Log, Stage, resolve_image};
use crate::kpt::krm::{Envelope, Request, Resource};
use crate::text::{Code, Report, Result};

#[derive(Clone)]
pub struct RunOptions {
    pub images: ImageOptions,
    pub timeout: Duration,
    /// Whether a Kptfile or a config may have programs run on this machine.
    pub allows_exec: bool,
    /// The names and images of the steps to leave out.
    pub skipped: Vec<String>,
}

/// What a user watching the run is told.
pub enum Event<'a> {
    Package(&'a str),
    Started { program: &'a str, selected: Option<usize> },
    Finished(&'a Record),
    Skipped { step: &'a str, reason: SkipReason },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SkipReason {
    Asked,
    ConditionNotMet,
}

/// Why a run ended early. The two have different exit codes.
#[derive(Clone, Debug)]
pub enum Failure {
    /// A function failed, or gave an answer that cannot be used.
    Function(Report),
    /// The job could not be done.
    Other(Report),
}

impl Failure {
    pub fn diagnostic(&self) -> &Report {
        let (Failure::Function(diagnostic) | Failure::Other(diagnostic)) = self;
        diagnostic
    }
}

impl From<Report> for Failure {
    fn from(diagnostic: Report) -> Failure {
        Failure::Other(diagnostic)
    }
}

pub struct Runner<'a> {
    options: &'a RunOptions,
    pub(super) observer: &'a dyn Fn(Event<'_>),
    /// In a render, the root package's absolute folder.
    pub(super) root: Option<String>,
    /// Whether this is a render in which a package's pipeline runs after its subpackages'.
    pub(super) is_depth_first: bool,
    last_request: Option<Request>,
    pub records: Vec<Record>,
    /// Those of the options' `skipped` that a step went by.
    pub used_skips: Vec<String>,
}

impl<'a> Runner<'a> {
    pub fn new(options: &'a RunOptions, observer: &'a dyn Fn(Event<'_>)) -> Runner<'a> {
        Runner {
            options,
            observer,
            root: None,
            is_depth_first: false,
            last_request: None,
            records: Vec::new(),
            used_skips: Vec::new(),
        }
    }

    /// The names by which the user has asked for `step` to be left out.
    pub(super) fn skips_of(&self, step: &PipelineStep) -> Vec<String> {
        let RunOptions { skipped, images, .. } = self.options;
        skipped.iter().filter(|name| step.goes_by(name, images)).cloned().collect()
    }

    /// Refuses a step that would run a program, unless the user has allowed that.
    pub(super) fn check_allowed(&self, step: &PipelineStep) -> Result<()> {
        let error =
            Report::error("must run with `--allow-exec` option to allow running function binaries")
                .coded(Code::Unavailable);
        match &step.program {
            _ if self.options.allows_exec => Ok(()),
            Program::Exec(_) => Err(step.locate(error)),
            Program::Image { reference, tag } if self.options.images.is_program(reference, tag) => {
                Err(step.locate(error.help(".yamlkeep.yaml puts a program in this image's place")))
            }
            Program::Image { .. } => Ok(()),
        }
    }

    /// Runs `step` for the pipeline of `package`. On failure, and for a validator, `resources`
    /// stay as they are. `find_config` is not called for a step that is skipped.
    pub fn run(
        &mut self,
        step: &PipelineStep,
        package: &str,
        resources: &mut Vec<Resource>,
        find_config: impl FnOnce(&[Resource]) -> Result<Option<Resource>>,
    ) -> Result<(), Failure> {
        let mut record = Record::new(step);
        let outcome = match self.reason_to_skip(step, resources) {
            Ok(Some(reason)) => {
                let step =
                    if reason == SkipReason::Asked { record.label() } else { &record.program };
                (self.observer)(Event::Skipped { step, reason });
                return Ok(());
            }
            Ok(None) => find_config(resources)
                .and_then(|config| Ok((config, self.stage_of(step, &mut record)?))),
            Err(error) => Err(error),
        };
        let outcome = match outcome {
            Ok((config, stage)) => {
                self.run_stage(&*stage, step, config.as_ref(), package, resources, &mut record)
            }
            Err(error) => Err(Failure::Other(step.locate(error))),
        };
        record.error = outcome.as_ref().err().map(|failure| failure.diagnostic().clone());
        self.records.push(record);
        outcome
    }

    fn reason_to_skip(
        &mut self,
        step: &PipelineStep,
        resources: &[Resource],
    ) -> Result<Option<SkipReason>> {
        let skips = self.skips_of(step);
        if !skips.is_empty() {
            self.used_skips.extend(skips);
            return Ok(Some(SkipReason::Asked));
        }
        let Some(condition) = &step.condition else { return Ok(None) };
        let input = resources.iter().filter(|it| self.envelope().selects(&step.selection, it));
        let holds = condition
            .holds(input.map(Resource::root))
            .map_err(|error| error.coded(Code::Kptfile))?;
        Ok(if holds { None } else { Some(SkipReason::ConditionNotMet) })
    }

    fn envelope(&self) -> Envelope<'_> {
        self.root.as_deref().map_or(Envelope::Flat, Envelope::Packages)
    }

    /// Finds the step's function, and notes in `record` which image that came to be.
    fn stage_of(&self, step: &PipelineStep, record: &mut Record) -> Result<Box<dyn Stage>> {
        match &step.program {
            Program::Exec(command) => Ok(Box::new(Exec::new(command)?)),
            Program::Image { reference, tag } => {
                let (stage, image) = resolve_image(reference, tag, &self.options.images)?;
                record.program = image.to_string();
                Ok(stage)
            }
        }
    }

    fn run_stage(
        &mut self,
        stage: &dyn Stage,
        step: &PipelineStep,
        config: Option<&Resource>,
        package: &str,
        resources: &mut Vec<Resource>,
        record: &mut Record,
    ) -> Result<(), Failure> {
        let last_request = self.last_request.take();
        let envelope = self.envelope();
        let is_selected: Vec<bool> =
            resources.iter().map(|resource| envelope.selects(&step.selection, resource)).collect();
        let left_out = resources.iter().zip(&is_selected).filter(|(_, is_selected)| !**is_selected);
        let unselected: Vec<Resource> = left_out.map(|(resource, _)| resource.clone()).collect();
        let mut working = select(resources, &is_selected, &unselected);
        check_input(&working)?;
        let selected = if step.selection.is_everything() { None } else { Some(working.len()) };
        (self.observer)(Event::Started { program: &record.program, selected });
        let started = Instant::now();
        let mut call = Call {
            config,
            envelope,
            package,
            timeout: self.options.timeout,
            is_validator: step.kind != StepKind::Mutator,
            follows_subpackages: self.is_depth_first,
            unselected: &unselected,
            last_request,
            may_be_silent: false,
            log: Log::default(),
        };
        let outcome = stage.run(&mut working, &mut call);
        record.function_passed = Some(outcome.is_ok());
        let outcome = outcome.and_then(|()| {
            let checked = working.iter().try_for_each(Resource::check);
            checked.map_err(|error| error.prefixed("in the function's output, a "))?;
            if own_config::restore(step, config, package, resources, &mut working)? {
                let notice =
                    Report::info("the values in the step's own config were left as they are");
                call.log.results.push(notice.coded(Code::Result));
            }
            let renames = Renames::of(resources, &working);
            if selected.is_some() {
                working = merge_back(resources, &is_selected, working);
            }
            renames.follow(resources, &mut working)?;
            settle_locations(&mut working, config, self.root.is_some())?;
            check_locations_differ(&working)?;
            Ok(working)
        });
        let outcome = outcome.map_err(|error| {
            let prefix = format!("step `{}` failed: ", record.label());
            step.locate(error.coded(Code::Function).prefixed(&prefix))
        });
        (record.log, self.last_request) = (call.log, call.last_request);
        record.elapsed = started.elapsed();
        record.error = outcome.as_ref().err().cloned();
        (self.observer)(Event::Finished(record));
        let output = outcome.map_err(Failure::Function)?;
        if step.kind == StepKind::Mutator {
            // Freeing thousands of trees need not hold up the next step.
            let input = std::mem::replace(resources, output);
            rayon::spawn(|| drop(input));
        }
        Ok(())
    }
}

pub(super) fn check_input(resources: &[Resource]) -> Result<()> {
    let checked = resources.iter().try_for_each(Resource::check);
    checked.map_err(|error| error.help("complete it, or list its file in .krmignore"))
}

/// A step's input: copies of the selected resources, each knowing where it stood.
fn select(resources: &[Resource], is_selected: &[bool], unselected: &[Resource]) -> Vec<Resource> {
    let files_with_unselected: HashSet<_> =
        unselected.iter().map(|it| (&it.location.package, &it.location.path)).collect();
    let mut selected = Vec::with_capacity(resources.len() - unselected.len());
    for (position, resource) in resources.iter().enumerate() {
        if is_selected[position] {
            let file = (&resource.location.package, &resource.location.path);
            let mut copy = resource.clone();
            copy.input_position = Some(position);
            copy.shares_file_with_unselected = files_with_unselected.contains(&file);
            selected.push(copy);
        }
    }
    selected
}

/// The old list in its old order, each selected resource replaced by what became of it, and then
/// the new ones.
///
/// ```text
/// old       a  b  c  d     of which b and d are selected
/// output    e  d'
/// merged    a  c  d' e
/// ```
fn merge_back(old: &[Resource], is_selected: &[bool], output: Vec<Resource>) -> Vec<Resource> {
    let mut places: Vec<Option<Resource>> = Vec::with_capacity(old.len());
    for (resource, &is_selected) in old.iter().zip(is_selected) {
        places.push(if is_selected { None } else { Some(resource.clone()) });
    }
    for resource in output {
        match resource.input_position.and_then(|position| places.get_mut(position)) {
            Some(place @ None) => *place = Some(resource),
            _ => places.push(Some(resource)),
        }
    }
    places.into_iter().flatten().collect()
}
