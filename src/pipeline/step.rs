//! One step of a pipeline: a function, its config, and the resources that it is for.

use crate::diagnostic::Report;
use crate::krm::{Selection, Selector};
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
    Mutator,
    Validator,
}

impl StepKind {
    /// The list in `pipeline` that holds such steps.
    pub(super) fn key(self) -> &'static str {
        match self {
            StepKind::Mutator => "mutators",
            StepKind::Validator => "validators",
        }
    }
}

#[derive(Clone, Debug)]
pub enum Program {
    Image { reference: String, tag: String },
    Exec(String),
}

#[derive(Clone, Debug)]
pub enum StepConfig {
    None,
    Map(Vec<(String, String)>),
    /// As written, from the package's folder.
    Path(String),
}

#[derive(Clone, Debug)]
pub struct PipelineStep {
    pub kind: StepKind,
    pub name: String,
    pub program: Program,
    pub config: StepConfig,
    pub selection: Selection,
    /// Points at the step, for errors that have no better place.
    pub place: Option<Report>,
}

impl PipelineStep {
    /// Gives an error this step's place in the Kptfile, unless it has one.
    pub fn locate(&self, error: Report) -> Report {
        match &self.place {
            Some(place) if error.file.is_none() => error.placed_as(place),
            _ => error,
        }
    }

    /// The step as a Kptfile holds it.
    pub(super) fn to_value(&self) -> Value {
        let (image, tag, exec) = match &self.program {
            Program::Image { reference, tag } => (&**reference, &**tag, ""),
            Program::Exec(command) => ("", "", &**command),
        };
        let (path, map) = match &self.config {
            StepConfig::None => ("", &[][..]),
            StepConfig::Map(map) => ("", &map[..]),
            StepConfig::Path(path) => (&**path, &[][..]),
        };
        let selectors = |list: &[Selector]| Value::seq(list.iter().map(Selector::to_value));
        Value::sparse_map([
            ("image", Value::string(image)),
            ("exec", Value::string(exec)),
            ("tag", Value::string(tag)),
            ("configPath", Value::string(path)),
            ("configMap", Value::map(map.iter().map(|(key, text)| (key, Value::string(text))))),
            ("selectors", selectors(&self.selection.selectors)),
            ("exclude", selectors(&self.selection.exclusions)),
        ])
    }
}
