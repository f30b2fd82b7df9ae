//! `.yamlkeep.yaml`.

use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Job, Layer, Settings, ValidateSettings, patterns};
use crate::format::WithOptions;
use crate::host::files;
use crate::kpt::functions::StandIns;
use crate::text::{self, Code, Result, display_path};
use crate::yaml::{self, Node, deserialize};

/// The keys at the top of the file, besides the formatter's options. A new one is a line here.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Sections {
    include: Option<Patterns>,
    exclude: Option<Patterns>,
    overrides: Vec<WithOptions<OverrideFields>>,
    validate: ValidateSettings,
    fmt: JobSection,
    sort: JobSection,
    query: JobSection,
    edit: JobSection,
    /// Left for [`StandIns::read`].
    functions: IgnoredAny,
}

#[derive(Deserialize)]
struct OverrideFields {
    #[serde(rename = "files")]
    _files: Patterns,
    validate: Option<ValidateSettings>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct JobSection {
    #[serde(rename = "exclude")]
    _exclude: Patterns,
}

/// Left for [`patterns::compile`] to read.
type Patterns = IgnoredAny;

#[derive(Default)]
pub(super) struct ConfigFile {
    name: String,
    settings: Settings,
    pub include: Option<Gitignore>,
    /// For one job or for all, the strongest first.
    excludes: Vec<(Option<Job>, Gitignore)>,
    overrides: Vec<Override>,
    /// Finds the overrides that may be for a file, so that it need not be tried against each.
    index: patterns::PatternIndex,
    validate: ValidateSettings,
    pub stand_ins: StandIns,
}

struct Override {
    line: usize,
    files: Gitignore,
    settings: Settings,
    validate: Option<ValidateSettings>,
}

impl ConfigFile {
    /// Patterns start from the absolute `folder`.
    pub fn read(path: &Path, folder: &Path) -> Result<ConfigFile> {
        ConfigFile::parse(files::read(path)?.text(), display_path(path), folder)
            .map_err(|error| error.coded(Code::Config).in_file(path))
    }

    pub fn parse(source: &str, name: String, folder: &Path) -> Result<ConfigFile> {
        let mut config = ConfigFile { name, ..ConfigFile::default() };
        let tree = yaml::parse(source)?;
        let mut roots = tree.roots().filter(|root| !root.is_null());
        let Some(root) = roots.next() else { return Ok(config) };
        if let Some(second) = roots.next() {
            return Err(second.error("a config has one document, and this is a second"));
        }

        let top: WithOptions<Sections> = deserialize(root)?;
        let patterns_at =
            |map: Node<'_>, key: &str| patterns::compile(map.get(key).unwrap_or(map), folder);
        config.settings = top.settings(root)?;
        let own_folder: PathBuf = files::folder_of(Path::new(&config.name)).into();
        config.validate = top.fields.validate.clone().in_folder(&own_folder);
        if let Some(section) = root.get("functions") {
            config.stand_ins = StandIns::read(section, folder)?;
        }
        if top.fields.include.is_some() {
            config.include = Some(patterns_at(root, "include")?);
        }
        for (job, key) in Job::ALL {
            if let Some(patterns) = root.at(&[key, "exclude"]).filter(|it| !it.is_null()) {
                config.excludes.push((Some(job), patterns::compile(patterns, folder)?));
            }
        }
        if top.fields.exclude.is_some() {
            config.excludes.push((None, patterns_at(root, "exclude")?));
        }
        let nodes = root.get("overrides").into_iter().flat_map(Node::items);
        let (mut line, mut counted) = (1, 0);
        for (item, node) in top.fields.overrides.iter().zip(nodes) {
            if let Some(exclude) = node.at(&["validate", "exclude"]) {
                let error = exclude.error("an override cannot exclude files");
                return Err(error.help("list them under the `validate` at the top of the file"));
            }
            line += text::count_lines(&source[counted..node.start()]);
            counted = node.start();
            config.index.add(config.overrides.len(), node.get("files").unwrap_or(node));
            config.overrides.push(Override {
                line,
                files: patterns_at(node, "files")?,
                settings: item.settings(root)?,
                validate: item.fields.validate.clone().map(|it| it.in_folder(&own_folder)),
            });
        }
        Ok(config)
    }

    /// The settings for the absolute `path`, weakest first.
    pub fn layers(&self, path: &Path) -> Vec<Layer> {
        let mut layers = vec![Layer { source: self.name.clone(), settings: self.settings.clone() }];
        for Override { line, settings, .. } in self.overrides_for(path) {
            let source = format!("{}:{line} (overrides)", self.name);
            layers.push(Layer { source, settings: settings.clone() });
        }
        layers
    }

    /// The options of `validate` for the absolute `path`.
    pub fn validate_settings(&self, path: &Path) -> ValidateSettings {
        let overrides = self.overrides_for(path).filter_map(|it| it.validate.as_ref());
        overrides.fold(self.validate.clone(), |weaker, stronger| stronger.over(weaker))
    }

    /// The strongest first.
    pub fn excludes(&self, job: Job) -> impl Iterator<Item = &Gitignore> {
        let own = self.excludes.iter().filter(move |(only, _)| only.is_none_or(|it| it == job));
        own.map(|(_, patterns)| patterns)
    }

    fn overrides_for(&self, path: &Path) -> impl Iterator<Item = &Override> {
        let candidates = self.index.candidates(path).into_iter().map(|at| &self.overrides[at]);
        candidates.filter(|it| patterns::verdict(&it.files, path, false).is_ignore())
    }
}
