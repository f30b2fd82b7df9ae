//! One step of a pipeline: a function, its config, and the resources that it is for.

use crate::kpt::functions::{ImageOptions, spellings};
use crate::kpt::krm::{ConfigReference, Resource, clean_path, config_map};
use crate::kube::{Image, Selection, Selector};
use crate::text::{Report, Result};
use crate::validate::Condition;
use crate::yaml::Value;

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

impl Program {
    /// Its image or its command, as written.
    pub fn name(&self) -> &str {
        let (Program::Image { reference: name, .. } | Program::Exec(name)) = self;
        name
    }
}

#[derive(Clone, Debug)]
pub enum StepConfig {
    None,
    Map(Vec<(String, String)>),
    /// As written, from the package's folder.
    Path(String),
    Reference(ConfigReference),
}

impl StepConfig {
    pub(super) fn path(&self) -> Option<String> {
        if let StepConfig::Path(path) = self { Some(clean_path(path)) } else { None }
    }

    /// The config as earlier steps have left it among `resources`, for a step of `package`.
    pub(super) fn find(&self, package: &str, resources: &[Resource]) -> Result<Option<Resource>> {
        let mut own = resources.iter().filter(|it| it.location.package == package);
        match self {
            StepConfig::None => Ok(None),
            StepConfig::Map(pairs) => config_map("ConfigMap", pairs.iter().cloned()).map(Some),
            StepConfig::Path(path) => {
                let path = clean_path(path);
                Ok(own.find(|it| it.location.path == path).cloned())
            }
            StepConfig::Reference(reference) => reference.find(own).cloned().map(Some),
        }
    }
}

#[derive(Clone)]
pub struct PipelineStep {
    pub kind: StepKind,
    /// Its index in the Kptfile's list, if it is in one.
    pub number: Option<usize>,
    pub name: String,
    pub program: Program,
    pub config: StepConfig,
    pub selection: Selection,
    /// Its `when`.
    pub condition: Option<Condition>,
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

    /// Whether a user who says `name` means this step: by its name, its command, or its image with
    /// or without the registry and the tag.
    pub(super) fn goes_by(&self, name: &str, images: &ImageOptions) -> bool {
        let is_its_program = match &self.program {
            Program::Exec(command) => command == name,
            Program::Image { reference, tag } => {
                let image = images.expand(reference).unwrap_or_else(|_| Image::split(reference));
                let ends_in_name = |it: &String| it == name || it.ends_with(&format!("/{name}"));
                spellings(&image.retagged(tag), reference).iter().any(ends_in_name)
            }
        };
        !name.is_empty() && (is_its_program || self.name == name)
    }

    /// The step as a Kptfile holds it.
    pub(super) fn to_value(&self) -> Value {
        let (image, tag, exec) = match &self.program {
            Program::Image { reference, tag } => (&**reference, &**tag, ""),
            Program::Exec(command) => ("", "", &**command),
        };
        let (path, map) = match &self.config {
            StepConfig::None | StepConfig::Reference(_) => ("", &[][..]),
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
