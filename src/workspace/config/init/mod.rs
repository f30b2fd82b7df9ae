//! A first config, from another formatter's or from what a repository's files already do.

mod foreign;
mod git_merge;
mod habits;
mod prettier;
mod trial;
mod yamlfmt;
mod yamllint;

use std::path::Path;

pub use git_merge::set_up_git_merge;

use super::FILE_NAME;
use crate::edit::to_flow_yaml;
use crate::format::Options;
use crate::host::files::{self, Change};
use crate::text::{Code, Report, Result};
use crate::yaml::Value;
use trial::Trial;

/// Writes a config in `folder`. Only with `force` does it replace one.
pub fn init(folder: &Path, force: bool) -> Result<Draft> {
    folder.read_dir().map_err(|error| files::io_error("read it", folder, &error))?;
    let path = folder.join(FILE_NAME);
    let before = std::fs::read(&path).ok();
    if before.is_some() && !force {
        let error = Report::error("it exists already").coded(Code::Config);
        return Err(error.in_file(path).help("--force replaces it"));
    }
    let trial = Trial::new(folder);
    let mut draft = Draft::for_folder(folder, &trial)?;
    let without_options = draft.without_options();
    if !force && trial.diff_size(Some(&without_options))?.exceeds(trial.diff_size(None)?) {
        let message = "it would hide the config above this folder, and `fmt` would change more";
        let error = Report::error(message).coded(Code::Config).in_file(path);
        return Err(error.help("add `overrides` to that config, or use --force"));
    }
    draft.leave_out_what_enlarges_the_diff(&trial)?;
    files::commit(&[Change { path, before, after: Some(trial.saved(&draft.config)?) }])?;
    Ok(draft)
}

pub struct Draft {
    /// What the config was made from.
    pub basis: String,
    config: Value,
    /// What has no counterpart, or was left out.
    pub remarks: Vec<String>,
}

impl Draft {
    fn for_folder(folder: &Path, trial: &Trial<'_>) -> Result<Draft> {
        let translated = Draft::translated(folder)?;
        let has_options = translated.is_some();
        let mut draft = translated.unwrap_or_else(|| Draft::new(""));
        let mut excluded = foreign::texts(&draft.config, "exclude");
        for pattern in yamllint::ignored_patterns(folder)? {
            if !excluded.contains(&pattern) {
                excluded.push(pattern);
            }
        }
        draft.set_patterns("exclude", excluded.clone());
        if !has_options {
            draft = habits::draft(&trial.files(Some(&draft.config))?.1);
            draft.set_patterns("exclude", excluded);
        }
        Ok(draft)
    }

    /// `None` if `folder` has no other formatter's config.
    fn translated(folder: &Path) -> Result<Option<Draft>> {
        if let Some(mut draft) = yamlfmt::draft(folder)? {
            for name in prettier::FILES {
                if name.starts_with('.') && folder.join(name).is_file() {
                    draft.remarks.push(format!("{name} is here too, and was not used"));
                }
            }
            return Ok(Some(draft));
        }
        prettier::draft(folder)
    }

    fn without_options(&self) -> Value {
        Value::map(self.config.get("exclude").map(|patterns| ("exclude", patterns.clone())))
    }

    /// Most files' habit may not be that of the largest, and Prettier may never have seen the YAML.
    fn leave_out_what_enlarges_the_diff(&mut self, trial: &Trial<'_>) -> Result<()> {
        let mut kept = self.without_options();
        let limit = trial.diff_size(Some(&kept))?;
        if !trial.diff_size(Some(&self.config))?.exceeds(limit) {
            return Ok(());
        }
        for (key, value) in foreign::fields(&self.config.clone()) {
            let mut tried = kept.clone();
            tried.set(&[key], value.clone());
            let size = trial.diff_size(Some(&tried))?;
            if !size.exceeds(limit) {
                kept = tried;
                continue;
            }
            self.config.remove(key);
            self.remarks.push(format!(
                "`{key}: {}` is left out, because it enlarges the first diff: {} lines, against {}",
                to_flow_yaml(value),
                size.changed_lines,
                limit.changed_lines
            ));
        }
        Ok(())
    }

    fn new(basis: &str) -> Draft {
        Draft { basis: basis.to_owned(), config: Value::empty_map(), remarks: Vec::new() }
    }

    pub fn text(&self) -> String {
        trial::yaml_of(&self.config)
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
