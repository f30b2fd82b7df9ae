//! The three properties of `.editorconfig` that mean something for YAML.

use std::path::{Path, PathBuf};

use ec4rs::{ConfigParser, Properties, PropertiesSource, Section};

use super::Layer;
use crate::diagnostic::{Result, display_path};
use crate::files;
use crate::format::Options;

/// The format lets a reader refuse a longer one, and the library recurses over its braces.
const LONGEST_SECTION_NAME: usize = 4096;

pub(super) struct EditorConfig {
    name: String,
    folder: PathBuf,
    pub is_root: bool,
    sections: Vec<Section>,
}

impl EditorConfig {
    /// The file is other tools' as well, so what we cannot read in it is passed over.
    pub fn read(path: &Path, folder: &Path) -> Result<EditorConfig> {
        let bytes =
            std::fs::read(path).map_err(|error| files::io_error("read it", path, &error))?;
        let text = files::decode(bytes.clone(), path).map_or_else(
            |_| String::from_utf8_lossy(&bytes).into_owned(),
            |source| source.into_text(),
        );
        let is_readable =
            |line: &&str| line.len() <= LONGEST_SECTION_NAME || !line.trim_start().starts_with('[');
        let text: String = text.split_inclusive('\n').take_while(is_readable).collect();
        let parser = ConfigParser::new(text.as_bytes()).ok();
        let is_root = parser.as_ref().is_some_and(|parser| parser.is_root);
        Ok(EditorConfig {
            name: display_path(path),
            folder: folder.to_owned(),
            is_root,
            sections: parser.into_iter().flatten().map_while(|it| it.ok()).collect(),
        })
    }

    pub fn layer(&self, path: &Path) -> Layer {
        let mut properties = Properties::new();
        let relative = path.strip_prefix(&self.folder).unwrap_or(path);
        self.sections.iter().for_each(|section| _ = section.apply_to(&mut properties, relative));
        let get = |key: &str| properties.get_raw_for_key(key).into_option().map(str::to_lowercase);
        // YAML cannot be indented with tabs, so a size that goes with them was not meant for it.
        let indent = get("indent_size").filter(|_| get("indent_style").as_deref() != Some("tab"));
        let given = [
            ("indent", indent),
            ("line-ending", get("end_of_line")),
            ("line-width", get("max_line_length")),
        ];
        let valid = given.into_iter().filter_map(|(name, value)| {
            Some((
                name.to_owned(),
                value.filter(|value| Options::default().set(name, value).is_ok())?,
            ))
        });
        Layer { source: self.name.clone(), settings: valid.collect() }
    }
}
