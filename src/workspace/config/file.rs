//! `.yamlkeep.yaml`.

use std::path::Path;

use ignore::gitignore::Gitignore;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Layer, Settings, ValidateSettings, patterns};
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
    /// Left for [`StandIns::read`].
    functions: IgnoredAny,
}

#[derive(Deserialize)]
struct OverrideFields {
    #[serde(rename = "files")]
    _files: Patterns,
}

/// Left for [`patterns::compile`] to read.
type Patterns = IgnoredAny;

#[derive(Default)]
pub(super) struct ConfigFile {
    name: String,
    settings: Settings,
    pub include: Option<Gitignore>,
    pub exclude: Option<Gitignore>,
    overrides: Vec<Override>,
    /// Finds the overrides that may be for a file, so that it need not be tried against each.
    index: patterns::PatternIndex,
    pub validate: ValidateSettings,
    pub stand_ins: StandIns,
}

struct Override {
    line: usize,
    files: Gitignore,
    settings: Settings,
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
        config.validate =
            top.fields.validate.clone().in_folder(files::folder_of(Path::new(&config.name)));
        if let Some(section) = root.get("functions") {
            config.stand_ins = StandIns::read(section, folder)?;
        }
        if top.fields.include.is_some() {
            config.include = Some(patterns_at(root, "include")?);
        }
        if top.fields.exclude.is_some() {
            config.exclude = Some(patterns_at(root, "exclude")?);
        }
        let nodes = root.get("overrides").into_iter().flat_map(Node::items);
        let (mut line, mut counted) = (1, 0);
        for (item, node) in top.fields.overrides.iter().zip(nodes) {
            line += text::count_lines(&source[counted..node.start()]);
            counted = node.start();
            config.index.add(config.overrides.len(), node.get("files").unwrap_or(node));
            config.overrides.push(Override {
                line,
                files: patterns_at(node, "files")?,
                settings: item.settings(root)?,
            });
        }
        Ok(config)
    }

    /// The settings for the absolute `path`, weakest first.
    pub fn layers(&self, path: &Path) -> Vec<Layer> {
        let mut layers = vec![Layer { source: self.name.clone(), settings: self.settings.clone() }];
        for number in self.index.candidates(path) {
            let Override { line, files, settings } = &self.overrides[number];
            if patterns::verdict(files, path, false).is_ignore() {
                let source = format!("{}:{line} (overrides)", self.name);
                layers.push(Layer { source, settings: settings.clone() });
            }
        }
        layers
    }
}
