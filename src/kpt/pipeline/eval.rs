//! Running one function that is no step of a Kptfile, and making it one.

use std::path::Path;

use super::discover::KPTFILE;
use super::{
    Failure, PipelineStep, Program, Runner, StepConfig, StepKind, check_kptfile, read_config_file,
};
use crate::kpt::krm::{self, Envelope, Resource};
use crate::kube::Selection;
use crate::text::{Code, Report, Result};
use crate::yaml::Value;

pub enum EvalConfig<'a> {
    File(&'a Path),
    Data { kind: &'a str, pairs: Vec<(String, String)> },
}

/// A function with its config.
pub struct Evaluation<'a> {
    step: PipelineStep,
    config: Resource,
    config_file: Option<&'a Path>,
}

/// What saving a function did to the Kptfile.
pub enum SavedStep {
    Added,
    /// It replaced a step for the same program.
    Updated,
    NoKptfile,
}

impl<'a> Evaluation<'a> {
    pub fn new(program: Program, selection: Selection, config: EvalConfig<'a>) -> Result<Self> {
        let (config, config_file, step_config) = match config {
            EvalConfig::File(path) => {
                let config = read_config_file(path)?;
                config.check()?;
                (config, Some(path), StepConfig::None)
            }
            EvalConfig::Data { kind, pairs } => {
                (krm::config_map(kind, pairs.clone())?, None, StepConfig::Map(pairs))
            }
        };
        let step = PipelineStep {
            kind: StepKind::Mutator,
            number: None,
            name: String::new(),
            program,
            config: step_config,
            selection,
            condition: None,
            place: None,
        };
        Ok(Evaluation { step, config, config_file })
    }

    pub fn run(
        &self,
        runner: &mut Runner<'_>,
        resources: &mut Vec<Resource>,
    ) -> Result<(), Failure> {
        if matches!(self.step.program, Program::Image { .. }) {
            runner.check_allowed(&self.step)?;
        }
        // A config file in the package is not one of its own function's items.
        let withheld: Vec<Resource> = resources.extract_if(.., |it| self.is_config(it)).collect();
        runner.run(&self.step, "", resources, |_| Ok(Some(self.config.clone())))?;
        resources.extend(withheld);
        Ok(())
    }

    /// Whether the function would be sent any of `resources`.
    pub fn selects_any(&self, resources: &[Resource]) -> bool {
        let selection = &self.step.selection;
        resources.iter().any(|it| Envelope::Flat.selects(selection, it) && !self.is_config(it))
    }

    /// The function as a step of the pipeline of the package that has `resources`.
    pub fn as_step(&self, kind: StepKind, resources: &[Resource]) -> Result<PipelineStep> {
        let mut step = PipelineStep { kind, ..self.step.clone() };
        if self.config_file.is_some() {
            let Some(config) = resources.iter().find(|it| self.is_config(it)) else {
                let message = "with --save, the --fn-config file must be one of the package's";
                return Err(Report::error(message).coded(Code::Config));
            };
            step.config = StepConfig::Path(config.location.full_path());
        }
        Ok(step)
    }

    fn is_config(&self, resource: &Resource) -> bool {
        let (Some(file), Some(origin)) = (self.config_file, &resource.origin) else { return false };
        // Comparing the names first saves resolving every path.
        origin.path().file_name() == file.file_name()
            && origin.path().canonicalize().ok() == file.canonicalize().ok()
    }
}

/// Puts `step` in the pipeline of the root Kptfile among `resources`.
pub fn add_to_pipeline(resources: &mut [Resource], step: &PipelineStep) -> Result<SavedStep> {
    let Some(kptfile) = resources.iter_mut().find(|it| it.location.path == KPTFILE) else {
        return Ok(SavedStep::NoKptfile);
    };
    check_kptfile(kptfile)?;
    let mut wanted = kptfile.value()?;
    let path = ["pipeline", step.kind.key()];
    let mut steps = wanted.at(&path).map(Value::items).unwrap_or_default().to_vec();
    let new = step.to_value();
    let mut has_replaced = false;
    for old in &mut steps {
        if ["image", "exec"].iter().all(|key| old.text_at(&[key]) == new.text_at(&[key])) {
            *old = new.clone();
            has_replaced = true;
        }
    }
    if !has_replaced {
        steps.push(new);
    }
    wanted.set(&path, Value::seq(steps));
    *kptfile = kptfile.with_value(&wanted)?;
    Ok(if has_replaced { SavedStep::Updated } else { SavedStep::Added })
}
