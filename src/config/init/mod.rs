//! A first config, from another formatter's or from what a repository's files already do.

mod foreign;
mod git_merge;
mod habits;
mod prettier;
mod yamlfmt;

use std::path::Path;

pub use git_merge::set_up_git_merge;

use super::FILE_NAME;
use crate::diagnostic::{Code, Report, Result};
use crate::edit::{Layout, to_flow_yaml, to_yaml};
use crate::files::{self, Change};
use crate::format::Options;
use crate::value::Value;

/// Writes a config in `folder`. Only with `force` does it replace one.
pub fn init(folder: &Path, force: bool) -> Result<Draft> {
    folder.read_dir().map_err(|error| files::io_error("read it", folder, &error))?;
    let path = folder.join(FILE_NAME);
    let before = std::fs::read(&path).ok();
    if before.is_some() && !force {
        let error = Report::error("it exists already").coded(Code::Config);
        return Err(error.in_file(path).help("--force replaces it"));
    }
    let draft = Draft::for_folder(folder)?;
    files::commit(&[Change { path, before, after: Some(draft.text().into_bytes()) }])?;
    Ok(draft)
}

pub struct Draft {
    /// What the config was made from.
    pub basis: String,
    config: Value,
    /// What has no counterpart.
    pub remarks: Vec<String>,
}

impl Draft {
    fn for_folder(folder: &Path) -> Result<Draft> {
        if let Some(mut draft) = yamlfmt::draft(folder)? {
            for name in prettier::FILES {
                if name.starts_with('.') && folder.join(name).is_file() {
                    draft.remarks.push(format!("{name} is here too, and was not used"));
                }
            }
            return Ok(draft);
        }
        match prettier::draft(folder)? {
            Some(draft) => Ok(draft),
            None => habits::draft(folder),
        }
    }

    fn new(basis: &str) -> Draft {
        Draft { basis: basis.to_owned(), config: Value::empty_map(), remarks: Vec::new() }
    }

    pub fn text(&self) -> String {
        to_yaml(&self.config, Layout { indent: 2, wide_lists: true })
    }

    /// Sets an option in `config`, or remarks that the other tool's `key` has no counterpart.
    fn translate(
        &mut self,
        config: &mut Value,
        key: &str,
        value: &Value,
        option: Option<(&str, &str)>,
    ) {
        if let Some((name, text)) = option
            && Options::default().set(name, text).is_ok()
        {
            config.set(&[name], Value::plain(text));
        } else {
            self.remarks.push(format!("`{key}: {}` has no counterpart", to_flow_yaml(value)));
        }
    }

    fn set_patterns(&mut self, key: &str, patterns: Vec<String>) {
        if !patterns.is_empty() {
            self.config.set(&[key], Value::seq(patterns.into_iter().map(Value::string)));
        }
    }
}
