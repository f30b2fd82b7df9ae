//! Which files the formatter takes, and with which options.
//!
//! From weakest to strongest: the defaults, `.editorconfig`, the nearest `.yamlkeep.yaml`, its
//! `overrides`, and flags.

mod editorconfig;
mod file;
pub mod migrate;
mod schema;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use ignore::gitignore::Gitignore;

pub use schema::json_schema;

use crate::diagnostic::Result;
use crate::files;
use crate::format::Options;
use editorconfig::EditorConfig;
use file::ConfigFile;

pub const FILE_NAME: &str = ".yamlkeep.yaml";
const IGNORE_FILE_NAME: &str = ".yamlkeepignore";

/// Options that were given together, each a name and a value.
pub type Settings = Vec<(String, String)>;

/// Settings, and where they come from.
pub struct Layer {
    pub source: String,
    pub settings: Settings,
}

pub struct Resolver {
    current: PathBuf,
    /// From `--config`, in place of the nearest.
    chosen: Option<Arc<ConfigFile>>,
    flags: Settings,
    folders: Mutex<HashMap<PathBuf, Result<Arc<Folder>>>>,
}

/// All that applies in one folder, outermost first.
#[derive(Clone, Default)]
pub struct Folder {
    path: PathBuf,
    config: Option<Arc<ConfigFile>>,
    editor_configs: Vec<Arc<EditorConfig>>,
    ignores: Vec<Arc<Gitignore>>,
    /// Whether this is a Helm chart's `templates`, or below it.
    pub holds_chart_templates: bool,
}

impl Resolver {
    pub fn new(chosen: Option<&Path>, flags: Settings) -> Result<Resolver> {
        apply(Options::default(), &flags)?;
        let current = files::current_folder()?;
        let read = |path: &Path| {
            ConfigFile::read(path, files::absolute(path, &current).parent().unwrap_or(&current))
                .map(Arc::new)
        };
        Ok(Resolver {
            chosen: chosen.map(read).transpose()?,
            current,
            flags,
            folders: Mutex::default(),
        })
    }

    /// What applies to the files in `folder`. Each folder is looked at once.
    pub fn folder(&self, folder: &Path) -> Result<Arc<Folder>> {
        let absolute = files::absolute(folder, &self.current);
        let mut folders = self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        let unknown: Vec<&Path> =
            absolute.ancestors().take_while(|folder| !folders.contains_key(*folder)).collect();
        for folder in unknown.into_iter().rev() {
            let parent = folder.parent().and_then(|parent| folders.get(parent)).cloned();
            folders.insert(
                folder.to_owned(),
                self.read_folder(folder, parent.unwrap_or_else(|| Ok(Arc::default()))),
            );
        }
        folders.get(&absolute).cloned().unwrap_or_else(|| Ok(Arc::default()))
    }

    fn read_folder(&self, path: &Path, parent: Result<Arc<Folder>>) -> Result<Arc<Folder>> {
        // Messages name a file from the current folder, where they can.
        let existing = |name: &str| {
            Some(path.join(name))
                .filter(|file| file.is_file())
                .map(|file| file.strip_prefix(&self.current).map_or(file.clone(), Path::to_owned))
        };
        let own = match &self.chosen {
            Some(chosen) => Some(chosen.clone()),
            None => existing(FILE_NAME)
                .or_else(|| existing(".yamlkeep.yml"))
                .map(|file| ConfigFile::read(&file, path).map(Arc::new))
                .transpose()?,
        };
        let mut folder = Folder::clone(&*parent?);
        (folder.path, folder.config) = (path.to_owned(), own.or(folder.config));
        folder.holds_chart_templates |=
            path.ends_with("templates") && path.with_file_name("Chart.yaml").is_file();
        if let Some(file) = existing(".editorconfig") {
            let editor_config = EditorConfig::read(&file, path)?;
            folder.editor_configs.retain(|_| !editor_config.is_root);
            folder.editor_configs.push(Arc::new(editor_config));
        }
        if let Some(file) = existing(IGNORE_FILE_NAME) {
            folder.ignores.push(Arc::new(files::read_ignore_file(&file, path)?));
        }
        Ok(Arc::new(folder))
    }

    /// The settings for the file `name` in `folder`, weakest first.
    pub fn layers(&self, folder: &Folder, name: &Path) -> Vec<Layer> {
        let path = folder.path.join(name);
        let mut layers: Vec<Layer> =
            folder.editor_configs.iter().map(|config| config.layer(&path)).collect();
        layers.extend(folder.config.iter().flat_map(|config| config.layers(&path)));
        layers.push(Layer { source: "flag".to_owned(), settings: self.flags.clone() });
        layers
    }

    pub fn options(&self, folder: &Folder, name: &Path) -> Result<Options> {
        if folder.config.is_none() && folder.editor_configs.is_empty() {
            return apply(Options::default(), &self.flags);
        }
        self.layers(folder, name)
            .iter()
            .try_fold(Options::default(), |options, layer| apply(options, &layer.settings))
    }
}

pub fn apply(options: Options, settings: &Settings) -> Result<Options> {
    options.with(settings.iter().map(|(name, value)| (name.as_str(), value.as_str())))
}

impl Folder {
    /// Whether a file or folder in this one is excluded, itself or through a folder above it.
    pub fn excludes(&self, name: &Path, is_folder: bool) -> bool {
        let rules = self
            .ignores
            .iter()
            .rev()
            .map(|rules| &**rules)
            .chain(self.config.iter().map(|config| &config.exclude));
        let mut verdicts =
            rules.map(|rules| file::verdict(rules, &self.path.join(name), is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }

    /// Whether the file `name` is to be formatted. One that the user named needs no YAML name.
    pub fn takes(&self, name: &Path, is_named: bool) -> bool {
        let is_yaml = is_named || files::has_yaml_name(name);
        let is_included = match self.config.as_ref().and_then(|config| config.include.as_ref()) {
            None => is_yaml,
            Some(include) => file::includes(include, &self.path.join(name), is_yaml),
        };
        is_included && !self.excludes(name, false)
    }
}
