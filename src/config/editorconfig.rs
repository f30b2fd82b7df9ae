//! The three properties of `.editorconfig` that mean something for YAML.

use std::path::{Path, PathBuf};

use ec4rs::{ConfigParser, Properties, PropertiesSource, Section};

use super::Layer;
use crate::diagnostic::{Result, display_path};
use crate::files;
use crate::format::Options;

/// The format lets a reader refuse a longer one, and the library recurses over its braces.
const LONGEST_SECTION_NAME: usize = 4096;

/// Each property, and the option that it sets.
const OPTIONS: [(&str, &str); 3] =
    [("indent_size", "indent"), ("end_of_line", "line-ending"), ("max_line_length", "line-width")];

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
        // This heeds a byte order mark, and replaces what it cannot decode.
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let is_readable =
            |line: &&str| line.len() <= LONGEST_SECTION_NAME || !line.trim_start().starts_with('[');
        let text: String = text.split_inclusive('\n').take_while(is_readable).collect();
        let (is_root, sections) = match ConfigParser::new(text.as_bytes()) {
            Ok(parser) => (parser.is_root, parser.map_while(Result::ok).collect()),
            Err(_) => (false, Vec::new()),
        };
        Ok(EditorConfig { name: display_path(path), folder: folder.to_owned(), is_root, sections })
    }

    pub fn layer(&self, path: &Path) -> Layer {
        let mut properties = Properties::new();
        let relative = path.strip_prefix(&self.folder).unwrap_or(path);
        for section in &self.sections {
            _ = section.apply_to(&mut properties, relative);
        }
        let get = |key: &str| properties.get_raw_for_key(key).into_option().map(str::to_lowercase);
        let uses_tabs = get("indent_style").as_deref() == Some("tab");
        let mut settings = Vec::new();
        for (property, option) in OPTIONS {
            // YAML cannot be indented with tabs, so a size that goes with them was not meant for it.
            if option == "indent" && uses_tabs {
                continue;
            }
            if let Some(value) = get(property)
                && Options::default().set(option, &value).is_ok()
            {
                settings.push((option.to_owned(), value));
            }
        }
        Layer { source: self.name.clone(), settings }
    }
}
