//! Finding the configs that apply to a file.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use ignore::gitignore::Gitignore;

use super::editorconfig::{self, EditorConfig};
use super::file::ConfigFile;
use super::{FILE_NAME, Job, Layer, SCHEMA_STORE, Settings, ValidateSettings, patterns};
use crate::format::Options;
use crate::host::files::{self, Anchoring};
use crate::kpt::functions::StandIns;
use crate::text::{Code, Result};

const IGNORE_FILE_NAME: &str = ".yamlkeepignore";

pub struct Resolver {
    current: PathBuf,
    /// From `--config`, in place of the nearest.
    chosen: Option<Arc<ConfigFile>>,
    /// An absolute folder, and the config or none that it has whatever is on disk.
    supposed: Option<(PathBuf, Option<Arc<ConfigFile>>)>,
    flags: Settings,
    /// By absolute path.
    folders: Mutex<HashMap<PathBuf, Result<Arc<Folder>>>>,
}

/// A file, which need not exist, and what applies to it.
pub struct ConfiguredFile {
    pub path: PathBuf,
    pub(super) folder: Arc<Folder>,
}

/// All that applies in one folder, outermost first.
#[derive(Clone, Default)]
pub(super) struct Folder {
    path: PathBuf,
    config: Option<Arc<ConfigFile>>,
    editor_configs: Vec<Arc<EditorConfig>>,
    ignores: Vec<Arc<Gitignore>>,
    /// Whether this is a Helm chart's `templates`, or below it.
    holds_chart_templates: bool,
    /// The nearest.
    schema_store: Option<Arc<SchemaStore>>,
}

struct SchemaStore {
    absolute: PathBuf,
    shown: PathBuf,
}

impl Resolver {
    pub fn new(chosen: Option<&Path>, flags: Settings) -> Result<Resolver> {
        // A bad flag is one error, and not one for each file.
        apply(Options::default(), &flags)?;
        let current = files::current_folder()?;
        let mut resolver =
            Resolver { current, chosen: None, supposed: None, flags, folders: Mutex::default() };
        if let Some(path) = chosen {
            let absolute = files::absolute(path, &resolver.current);
            resolver.chosen = Some(Arc::new(ConfigFile::read(path, files::folder_of(&absolute))?));
        }
        Ok(resolver)
    }

    /// With no flags, so that each file gets the configs above it.
    pub fn nearest() -> Result<Resolver> {
        Resolver::new(None, Vec::new())
    }

    /// As if `folder` had a config with this text, or none of its own.
    pub(super) fn supposing(folder: &Path, text: Option<&str>) -> Result<Resolver> {
        let resolver = Resolver::nearest()?;
        let folder = files::absolute(folder, &resolver.current);
        let config = text.map(|text| ConfigFile::parse(text, FILE_NAME.to_owned(), &folder));
        let config = config.transpose()?.map(Arc::new);
        Ok(Resolver { supposed: Some((folder, config)), ..resolver })
    }

    pub fn file(&self, path: &Path) -> Result<ConfiguredFile> {
        Ok(ConfiguredFile { path: path.to_owned(), folder: self.folder(files::folder_of(path))? })
    }

    pub fn options(&self, file: &ConfiguredFile) -> Result<Options> {
        let mut options = Options::default();
        for layer in self.layers(file) {
            options = apply(options, &layer.settings)?;
        }
        Ok(options)
    }

    /// What runs in place of images, for the package or the file at `path`.
    pub fn stand_ins(&self, path: &Path) -> Result<StandIns> {
        let config = &self.folder(path)?.config;
        Ok(config.as_ref().map(|config| config.stand_ins.clone()).unwrap_or_default())
    }

    /// The settings for `file`, weakest first.
    pub(super) fn layers(&self, file: &ConfiguredFile) -> Vec<Layer> {
        let path = file.folder.path.join(files::name_of(&file.path));
        let mut layers = editorconfig::layers(&file.folder.editor_configs, &path);
        if let Some(config) = &file.folder.config {
            layers.extend(config.layers(&path));
        }
        layers.push(Layer { source: "flag".to_owned(), settings: self.flags.clone() });
        layers
    }

    /// What applies to the files in `folder`.
    pub(super) fn folder(&self, folder: &Path) -> Result<Arc<Folder>> {
        let absolute = files::absolute(folder, &self.current);
        // The lock is not held while the disk is read, so two threads may read one folder.
        let folders = || self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        let mut unknown = Vec::new();
        let mut nearest = Ok(Arc::default());
        for path in absolute.ancestors() {
            if let Some(known) = folders().get(path) {
                nearest = known.clone();
                break;
            }
            unknown.push(path);
        }
        for path in unknown.into_iter().rev() {
            let read = self.read_folder(path, nearest);
            nearest = folders().entry(path.to_owned()).or_insert(read).clone();
        }
        nearest
    }

    fn read_folder(&self, path: &Path, parent: Result<Arc<Folder>>) -> Result<Arc<Folder>> {
        let own_config = self.own_config(path)?;
        let mut folder = Folder::clone(&*parent?);
        folder.path = path.to_owned();
        if own_config.is_some() {
            folder.config = own_config;
        }
        folder.holds_chart_templates |= files::is_chart_templates(path);
        let absolute = path.join(SCHEMA_STORE);
        if absolute.is_dir() {
            let shown = files::relative(&absolute, &self.current);
            folder.schema_store = Some(Arc::new(SchemaStore { absolute, shown }));
        }
        if let Some(file) = self.existing(path, ".editorconfig") {
            let editor_config = EditorConfig::read(&file, path)?;
            if editor_config.is_root {
                folder.editor_configs.clear();
            }
            folder.editor_configs.push(Arc::new(editor_config));
        }
        if let Some(file) = self.existing(path, IGNORE_FILE_NAME) {
            folder.ignores.push(Arc::new(files::read_ignore_file(&file, path, Anchoring::Git)?));
        }
        Ok(Arc::new(folder))
    }

    fn own_config(&self, folder: &Path) -> Result<Option<Arc<ConfigFile>>> {
        if self.chosen.is_some() {
            return Ok(self.chosen.clone());
        }
        if let Some((supposed, config)) = &self.supposed
            && supposed == folder
        {
            return Ok(config.clone());
        }
        for name in [FILE_NAME, ".yamlkeep.yml"] {
            if let Some(file) = self.existing(folder, name) {
                return Ok(Some(Arc::new(ConfigFile::read(&file, folder)?)));
            }
        }
        Ok(None)
    }

    /// The file `name` in `folder`, spelt for messages: from the current folder, where it can be.
    fn existing(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        let file = folder.join(name);
        if !file.is_file() {
            return None;
        }
        Some(file.strip_prefix(&self.current).unwrap_or(&file).to_owned())
    }
}

fn apply(options: Options, settings: &Settings) -> Result<Options> {
    let pairs = settings.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    options.with(pairs).map_err(|error| error.coded(Code::Config))
}

impl ConfiguredFile {
    /// Whether the config keeps `job` from this file even when the user names it.
    pub fn is_excluded(&self, job: Job) -> bool {
        !self.folder.takes(files::name_of(&self.path), true, job)
    }

    pub fn validate_settings(&self) -> ValidateSettings {
        let path = || self.folder.path.join(files::name_of(&self.path));
        let mut settings =
            self.folder.config.as_ref().map(|it| it.validate_settings(&path())).unwrap_or_default();
        settings.schemas.extend(self.schema_store().map(Path::to_owned));
        settings
    }

    /// The folder of what `schemas add` has copied in for this file.
    pub fn schema_store(&self) -> Option<&Path> {
        Some(&self.folder.schema_store.as_ref()?.shown)
    }

    pub fn is_in_chart_templates(&self) -> bool {
        self.folder.holds_chart_templates
    }
}

impl Folder {
    /// Whether the file `name` is for `job`, given whether it counts as YAML.
    pub fn takes(&self, name: &Path, is_yaml: bool, job: Job) -> bool {
        let is_included = match self.config.as_ref().and_then(|config| config.include.as_ref()) {
            None => is_yaml,
            Some(include) => patterns::includes(include, &self.path.join(name), is_yaml),
        };
        is_included && !self.excludes(name, false, job)
    }

    /// Whether a file or folder in this one is excluded, itself or through a folder above it.
    pub fn excludes(&self, name: &Path, is_folder: bool, job: Job) -> bool {
        if self.schema_store.as_ref().is_some_and(|it| self.path.starts_with(&it.absolute)) {
            return true;
        }
        let nearest_first = self.ignores.iter().rev().map(Arc::as_ref);
        for rules in nearest_first.chain(self.config.iter().flat_map(|config| config.excludes(job)))
        {
            let verdict = patterns::verdict(rules, &self.path.join(name), is_folder);
            if !verdict.is_none() {
                return verdict.is_ignore();
            }
        }
        false
    }
}
