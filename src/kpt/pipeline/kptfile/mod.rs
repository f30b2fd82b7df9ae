//! Reading a Kptfile's pipeline.

mod schema;

use std::path::Path;

use super::{PipelineStep, Program, StepConfig, StepKind};
use crate::kpt::krm::{Resource, clean_path};
use crate::kube::kpt::KPTFILE;
use crate::kube::{Image, Selection};
use crate::text::{Code, Result};
use crate::validate::Condition;
use crate::yaml::{Node, Spanned, deserialize};

use schema::{KptfileFields, LockFields, StepFields, UpstreamFields};

pub(super) struct Kptfile {
    /// Mutators first.
    pub steps: Vec<PipelineStep>,
    pub is_breadth_first: bool,
    pub saves_on_failure: bool,
}

impl Kptfile {
    pub fn read(resource: &Resource) -> Result<Kptfile> {
        let steps = read_steps(resource).map_err(|error| {
            resource.locate(error.coded(Code::Kptfile).prefixed("Kptfile is invalid: "))
        })?;
        let is_on = |key: &str| resource.annotation(key).eq_ignore_ascii_case("true");
        Ok(Kptfile {
            steps,
            is_breadth_first: is_on("kpt.dev/bfs-rendering"),
            saves_on_failure: is_on("kpt.dev/save-on-render-failure"),
        })
    }
}

/// The error that a render would give for this Kptfile's own text, if any.
pub fn check_kptfile(kptfile: &Resource) -> Result<()> {
    Kptfile::read(kptfile).map(drop)
}

fn read_steps(kptfile: &Resource) -> Result<Vec<PipelineStep>> {
    let root = kptfile.root();
    check_kptfile_type(root)?;
    let pipeline = deserialize::<KptfileFields>(root)?.pipeline;
    let mut steps = Vec::new();
    for (kind, list) in
        [(StepKind::Mutator, pipeline.mutators), (StepKind::Validator, pipeline.validators)]
    {
        for (number, fields) in list.into_iter().enumerate() {
            let program = program_of(&fields, root)?;
            let config = config_of(&fields, root)?;
            let condition = condition_of(&fields, root)?;
            let place = Some(kptfile.locate(fields.error(root, "")));
            let StepFields { name, selectors, exclude, .. } = fields.value;
            let selection = Selection { selectors, exclusions: exclude };
            let number = Some(number);
            steps.push(PipelineStep {
                kind,
                number,
                name,
                program,
                config,
                selection,
                condition,
                place,
            });
        }
    }
    Ok(steps)
}

/// This comes before the keys are read, because another version has other keys.
pub fn check_kptfile_type(root: Node<'_>) -> Result<()> {
    let at = |key: &str| root.get(key).unwrap_or(root);
    let api_version = root.text_at(&["apiVersion"]);
    let is_kptfile = root.text_at(&["kind"]) == KPTFILE;
    let wrong_field = match api_version.strip_prefix("kpt.dev/") {
        Some("v1") if is_kptfile => return Ok(()),
        Some(old @ ("v1alpha1" | "v1alpha2")) if is_kptfile => {
            let message = format!("it has an old version (\"{old}\") of the Kptfile schema");
            return Err(at("apiVersion").error(message).help("migrate the package to kpt.dev/v1"));
        }
        Some("v1") => "kind",
        _ => "apiVersion",
    };
    Err(at(wrong_field)
        .error("it has an unknown resource type")
        .help("it must have `apiVersion: kpt.dev/v1` and `kind: Kptfile`"))
}

/// Refuses a key that `upstream` or `upstreamLock` cannot have.
pub fn check_upstream_keys(root: Node<'_>) -> Result<()> {
    root.get("upstream").map(deserialize::<UpstreamFields>).transpose()?;
    root.get("upstreamLock").map(deserialize::<LockFields>).transpose()?;
    Ok(())
}

fn program_of(step: &Spanned<StepFields>, root: Node<'_>) -> Result<Program> {
    if step.image.is_empty() == step.exec.is_empty() {
        return Err(step.error(root, "a step must have either `image` or `exec`, and not both"));
    }
    if step.image.is_empty() {
        return Ok(Program::Exec(step.exec.clone()));
    }
    Image::parse(&step.image).map_err(|error| step.image.locate(error, root))?;
    let tag = match &step.tag {
        None => String::new(),
        Some(tag) => (tag.0.clone())
            .ok_or_else(|| tag.error(root, "`tag` must be a single value, not a list or map"))?,
    };
    Ok(Program::Image { reference: step.image.value.clone(), tag })
}

fn condition_of(step: &StepFields, root: Node<'_>) -> Result<Option<Condition>> {
    if step.when.trim().is_empty() {
        return Ok(None);
    }
    Condition::compile(&step.when).map(Some).map_err(|error| step.when.locate(error, root))
}

fn config_of(step: &StepFields, root: Node<'_>) -> Result<StepConfig> {
    let path = &step.config_path;
    if let Some(reference) = &step.config_ref {
        if !path.is_empty() || !step.config_map.is_empty() {
            let message = "a step with `configRef` can have no `configMap` or `configPath`";
            return Err(reference.error(root, message));
        }
        return Ok(StepConfig::Reference(reference.value.clone()));
    }
    if path.is_empty() && step.config_map.is_empty() {
        return Ok(StepConfig::None);
    }
    if path.is_empty() {
        return Ok(StepConfig::Map(step.config_map.clone().into_iter().collect()));
    }
    if !step.config_map.is_empty() {
        return Err(path.error(root, "a step cannot have both `configMap` and `configPath`"));
    }
    if path.trim().is_empty() || path.starts_with('/') || Path::new(&path.value).is_absolute() {
        return Err(path.error(root, "`configPath` must be a path from the package's folder"));
    }
    if clean_path(path).split('/').next() == Some("..") {
        return Err(path.error(root, "`configPath` must not leave the package"));
    }
    Ok(StepConfig::Path(path.value.clone()))
}
