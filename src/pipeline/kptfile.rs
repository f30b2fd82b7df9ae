//! The Kptfile: its schema, and the steps of its pipeline.

use std::path::Path;

use crate::diagnostic::{Code, Report, Result};
use crate::edit::{Layout, Stream};
use crate::files;
use crate::functions::Image;
use crate::krm::{
    Location, Origin, Resource, Selection, Selector, clean_path, expect_keys, list_field,
    string_map, text_field,
};
use crate::syntax::{self, Node};

use crate::value::Value;

/// The keys that each map may have, by its path. `[]` is each item of a list. kpt refuses any other.
const SCHEMA: [(&str, &str); 17] = [
    ("", "apiVersion kind metadata upstream upstreamLock info pipeline inventory status"),
    ("metadata", "name namespace labels annotations"),
    ("upstream", "type git updateStrategy"),
    ("upstream.git", "repo directory ref"),
    ("upstreamLock", "type git generic"),
    ("upstreamLock.git", "repo directory ref commit"),
    ("upstreamLock.generic", "storeID resourceID resourceVersion"),
    ("info", "site emails license licenseFile description keywords man readinessGates"),
    ("info.readinessGates[]", "conditionType"),
    ("pipeline", "mutators validators"),
    ("pipeline.mutators[]", STEP_KEYS),
    ("pipeline.validators[]", STEP_KEYS),
    ("inventory", "namespace name inventoryID labels annotations"),
    ("status", "conditions renderStatus"),
    ("status.conditions[]", "type status reason message"),
    ("status.renderStatus", "mutationSteps validationSteps errorSummary"),
    (
        "status.renderStatus.mutationSteps[]",
        "name image exec executionError stderr exitCode results errorResults",
    ),
];
const STEP_KEYS: &str = "image exec configPath configMap name tag selectors exclude";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
    Mutator,
    Validator,
}

impl StepKind {
    fn key(self) -> &'static str {
        if self == StepKind::Mutator { "mutators" } else { "validators" }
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
pub struct Step {
    pub kind: StepKind,
    pub name: String,
    pub program: Program,
    pub config: StepConfig,
    pub selection: Selection,
    /// Points at the step, for errors that have no better place.
    pub place: Option<Report>,
}

pub(super) struct Kptfile {
    /// Mutators first.
    pub steps: Vec<Step>,
    pub is_breadth_first: bool,
    pub saves_on_failure: bool,
}

impl Kptfile {
    pub fn read(resource: &Resource) -> Result<Kptfile> {
        Kptfile::decode(resource).map_err(|error| {
            resource.locate(error.coded(Code::Kptfile).prefixed("Kptfile is invalid: "))
        })
    }

    fn decode(resource: &Resource) -> Result<Kptfile> {
        let root = resource.root();
        let at = |key: &str| root.get(key).unwrap_or(root);
        match (&*resource.api_version(), &*resource.kind()) {
            ("kpt.dev/v1", "Kptfile") => {}
            (old @ ("kpt.dev/v1alpha1" | "kpt.dev/v1alpha2"), "Kptfile") => {
                return Err(at("apiVersion")
                    .error(format!(
                        "it has an old version (\"{}\") of the Kptfile schema",
                        &old[8..]
                    ))
                    .help("migrate the package to kpt.dev/v1"));
            }
            (version, _) => {
                return Err(at(if version == "kpt.dev/v1" { "kind" } else { "apiVersion" })
                    .error("it has an unknown resource type")
                    .help("it must have `apiVersion: kpt.dev/v1` and `kind: Kptfile`"));
            }
        }
        SCHEMA.iter().try_for_each(|(path, keys)| {
            check_keys(root, path, path, &keys.split(' ').collect::<Vec<_>>())
        })?;
        let mut steps = Vec::new();
        for kind in [StepKind::Mutator, StepKind::Validator] {
            for node in root.at(&["pipeline", kind.key()]).into_iter().flat_map(Node::items) {
                steps.push(Step {
                    place: Some(resource.locate(node.error(""))),
                    ..Step::read(node, kind)?
                });
            }
        }
        let is_on = |key: &str| resource.annotation(key).eq_ignore_ascii_case("true");
        Ok(Kptfile {
            steps,
            is_breadth_first: is_on("kpt.dev/bfs-rendering"),
            saves_on_failure: is_on("kpt.dev/save-on-render-failure"),
        })
    }
}

fn check_keys(node: Node<'_>, whole_path: &str, path: &str, keys: &[&str]) -> Result<()> {
    if path.is_empty() {
        return expect_keys(
            node,
            &if whole_path.is_empty() { "a Kptfile".to_owned() } else { format!("`{whole_path}`") },
            keys,
        );
    }
    let (step, rest) = path.split_once('.').unwrap_or((path, ""));
    match step.strip_suffix("[]") {
        Some(key) => {
            list_field(node, key)?.try_for_each(|item| check_keys(item, whole_path, rest, keys))
        }
        None => node.get(step).map_or(Ok(()), |child| check_keys(child, whole_path, rest, keys)),
    }
}

impl Step {
    fn read(node: Node<'_>, kind: StepKind) -> Result<Step> {
        let text = |key: &str| text_field(node, key);
        let at = |key: &str, error: Report| {
            error.at(node.tree().text(), node.get(key).unwrap_or(node).start())
        };
        let program = match (text("image")?, text("exec")?) {
            (reference, exec) if reference.is_empty() == exec.is_empty() => {
                return Err(node.error("a step must have either `image` or `exec`, and not both"));
            }
            (reference, _) if !reference.is_empty() => Image::parse(&reference)
                .map_err(|error| at("image", error))
                .and(text("tag"))
                .map(|tag| Program::Image { reference, tag })?,
            (_, exec) => Program::Exec(exec),
        };
        let config = match (string_map(node.get("configMap"))?, text("configPath")?) {
            (map, path) if path.is_empty() && map.is_empty() => StepConfig::None,
            (map, path) if path.is_empty() => StepConfig::Map(map),
            (map, _) if !map.is_empty() => {
                return Err(at(
                    "configPath",
                    Report::error("a step cannot have both `configMap` and `configPath`"),
                ));
            }
            (_, path)
                if path.trim().is_empty()
                    || path.starts_with('/')
                    || Path::new(&path).is_absolute() =>
            {
                return Err(at(
                    "configPath",
                    Report::error("`configPath` must be a path from the package's folder"),
                ));
            }
            (_, path) if clean_path(&path).split('/').next() == Some("..") => {
                return Err(at(
                    "configPath",
                    Report::error("`configPath` must not leave the package"),
                ));
            }
            (_, path) => StepConfig::Path(path),
        };
        let selectors =
            |key: &str| list_field(node, key)?.map(Selector::read).collect::<Result<Vec<_>>>();
        let selection =
            Selection { selectors: selectors("selectors")?, exclusions: selectors("exclude")? };
        Ok(Step { kind, name: text("name")?, program, config, selection, place: None })
    }

    /// Gives an error this step's place in the Kptfile, unless it has one.
    pub fn locate(&self, error: Report) -> Report {
        self.place
            .as_ref()
            .filter(|_| error.file.is_none())
            .map_or(error.clone(), |place| error.placed_as(place))
    }

    fn to_value(&self) -> Value {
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

/// The error that a render would give for this Kptfile's own text, if any.
pub fn check_kptfile(kptfile: &Resource) -> Result<()> {
    Kptfile::read(kptfile).map(drop)
}

/// The Kptfile with `step` in its pipeline, and whether that replaced one for the same program.
pub fn save_step(kptfile: &Resource, step: &Step) -> Result<(Resource, bool)> {
    check_kptfile(kptfile)?;
    let (mut wanted, new, path) =
        (kptfile.value()?, step.to_value(), ["pipeline", step.kind.key()]);
    let mut steps = wanted.at(&path).map(|list| list.items().to_vec()).unwrap_or_default();
    let is_same = |old: &&mut Value| {
        ["image", "exec"].iter().all(|key| old.text_at(&[key]) == new.text_at(&[key]))
    };
    let replaced = steps.iter_mut().filter(is_same).map(|old| *old = new.clone()).count();
    steps.extend(Some(new.clone()).filter(|_| replaced == 0));
    wanted.set(&path, Value::seq(steps));
    Ok((kptfile.with_value(&wanted)?, replaced > 0))
}

/// Reads a function's config from a file of its own.
pub fn read_config_file(path: &Path) -> Result<Resource> {
    let tree =
        syntax::parse(files::read(path)?.into_text()).map_err(|error| error.in_file(path))?;
    let stream = Stream::of(&tree);
    let mut documents = stream.documents().iter().filter(|document| !document.root.is_null());
    let (Some(document), None) = (documents.next(), documents.next()) else {
        return Err(Report::error("this file must hold exactly one YAML document").in_file(path));
    };
    let origin = Origin {
        path: path.into(),
        lines_above: document.lines_above,
        document: 0,
        layout: Layout::default(),
    };
    Resource::new(document.detach()?, Location::default(), Some(origin))
}
