//! The config that kubeval and kubeconform share.

use std::path::PathBuf;

use serde::Deserialize;

use crate::host::schemas::{SchemaFolders, Strictness};
use crate::kube::Version;
use crate::text::Result;
use crate::yaml::{Node, Spanned, deserialize};

pub(super) struct Config {
    /// `schema_location` takes the place of the built-in schemas.
    pub uses_built_in: bool,
    pub folders: SchemaFolders,
    pub skipped_kinds: Vec<String>,
    pub ignores_missing_schemas: bool,
    pub is_strict: bool,
}

/// The lists have commas between their items.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Data {
    schema_location: Spanned<String>,
    additional_schema_locations: Spanned<String>,
    skip_kinds: String,
    ignore_missing_schemas: Flag,
    strict: Flag,
}

#[derive(Default, Deserialize)]
#[serde(try_from = "String")]
struct Flag(bool);

impl TryFrom<String> for Flag {
    type Error = String;

    fn try_from(text: String) -> Result<Flag, String> {
        match &*text.to_ascii_lowercase() {
            "true" | "t" | "1" => Ok(Flag(true)),
            "false" | "f" | "0" | "" => Ok(Flag(false)),
            _ => Err(format!("`{text}` is neither `true` nor `false`")),
        }
    }
}

impl Config {
    /// The keys are in a ConfigMap's `data`, or else at the top.
    pub fn read(root: Node<'_>) -> Result<Config> {
        let data: Data = deserialize(root.get("data").unwrap_or(root))?;
        let mut uses_built_in = data.schema_location.is_empty();
        let mut paths = Vec::new();
        for list in [&data.schema_location, &data.additional_schema_locations] {
            for location in list.split(',') {
                match location {
                    "" => {}
                    // This is kubeconform's word for its usual schemas.
                    "default" => uses_built_in = true,
                    _ if location.starts_with("http://") || location.starts_with("https://") => {
                        return Err(list.error(root, "yamlkeep does not download schemas").help(
                            "keep them in a folder, for a `file://` location or `validate \
                             --schemas`, or run the image with --no-builtin",
                        ));
                    }
                    _ => paths.push(folder_of(location)),
                }
            }
        }
        Config::new(&data, uses_built_in, &paths)
    }

    /// For a step that has no config.
    pub fn usual() -> Result<Config> {
        Config::new(&Data::default(), true, &[])
    }

    fn new(data: &Data, uses_built_in: bool, paths: &[PathBuf]) -> Result<Config> {
        let strictness = if data.strict.0 { Strictness::Strict } else { Strictness::Lenient };
        Ok(Config {
            uses_built_in,
            folders: SchemaFolders::open(paths, Version::default(), strictness)?,
            skipped_kinds: data.skip_kinds.split(',').map(str::to_owned).collect(),
            ignores_missing_schemas: data.ignore_missing_schemas.0,
            is_strict: data.strict.0,
        })
    }
}

/// kubeconform's locations may go on with a template, as in `schemas/{{.ResourceKind}}.json`. The
/// usual layouts are found without it.
fn folder_of(location: &str) -> PathBuf {
    let path = location.strip_prefix("file://").unwrap_or(location);
    match path.split_once("{{") {
        Some((start, _)) => start.rsplit_once('/').map_or(".", |(folder, _)| folder).into(),
        None => path.into(),
    }
}
