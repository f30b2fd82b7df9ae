//! The properties of `.editorconfig` that mean something for YAML.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ec4rs::property::IndentStyle;
use ec4rs::{ConfigParser, Properties, PropertiesSource, Section};
use foldhash::HashMap;

use super::Layer;
use crate::format::Options;
use crate::host::files;
use crate::text::{Result, display_path};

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
        // What follows a heading that we cannot read would fall into the section above it.
        let lines = text.split_inclusive('\n').take_while(|line| !is_unreadable_heading(line));
        let text: String = lines.filter(|line| is_well_formed(line)).collect();
        let (is_root, sections) = match ConfigParser::new(text.as_bytes()) {
            Ok(parser) => (parser.is_root, parser.map_while(Result::ok).collect()),
            Err(_) => (false, Vec::new()),
        };
        Ok(EditorConfig { name: display_path(path), folder: folder.to_owned(), is_root, sections })
    }

    /// What this file alone says of `path`.
    fn properties(&self, path: &Path) -> Properties {
        let mut properties = Properties::new();
        let relative = path.strip_prefix(&self.folder).unwrap_or(path);
        for section in &self.sections {
            _ = section.apply_to(&mut properties, relative);
        }
        properties
    }
}

fn is_unreadable_heading(line: &str) -> bool {
    line.trim_start().starts_with('[')
        && (line.len() > LONGEST_SECTION_NAME || !is_well_formed(line))
}

fn is_well_formed(line: &str) -> bool {
    ConfigParser::new(line.as_bytes()).is_ok()
}

/// The options that `files`, outermost first, set for `path`. They are read as one, since a nearer
/// file can unset a property, or give the `tab_width` that an outer one refers to.
pub(super) fn layers(files: &[Arc<EditorConfig>], path: &Path) -> Vec<Layer> {
    let mut properties = Properties::new();
    let mut sources = HashMap::default();
    for file in files {
        for (property, value) in &file.properties(path) {
            properties.insert_raw_for_key(property, value.to_lowercase());
            sources.insert(property.to_owned(), &file.name);
        }
    }
    properties.use_fallbacks();
    let uses_tabs = properties.get() == Ok(IndentStyle::Tabs);

    let mut layers = Vec::new();
    for (property, option) in OPTIONS {
        // YAML cannot be indented with tabs, so a size that goes with them was not meant for it.
        if option == "indent" && uses_tabs {
            continue;
        }
        if let Ok(value) = properties.get_raw_for_key(property).into_result()
            && Options::default().set(option, value).is_ok()
            && let Some(&source) = sources.get(property).or(sources.get("tab_width"))
        {
            let settings = vec![(option.to_owned(), value.to_owned())];
            layers.push(Layer { source: source.clone(), settings });
        }
    }
    layers
}
