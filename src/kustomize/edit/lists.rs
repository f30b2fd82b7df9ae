//! The lists of paths, of patches and of `buildMetadata`.

use std::path::Path;

use super::draft::{Draft, field, items_mut, items_of, remove_items, text_of};
use super::paths;
use crate::kustomize::load::is_remote;
use crate::text::{Report, Result};
use crate::yaml::Value;

/// What becomes of a path or a pattern that matches no file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Missing {
    Refused,
    Skipped,
    /// Nothing is looked for.
    Added,
}

/// An entry of `patches`. What is not given is empty.
pub struct PatchEntry<'p> {
    pub path: &'p str,
    pub patch: &'p str,
    /// Every key that a target can have.
    pub target: [(&'static str, &'p str); 7],
}

/// The fields that kustomize joins to make the list `key`, in its order.
fn parts_of(key: &'static str) -> Vec<&'static str> {
    if key == "resources" { vec![key, "bases"] } else { vec![key] }
}

impl Draft {
    pub fn add_paths(&mut self, key: &'static str, all: &[String], missing: Missing) -> Result<()> {
        for pattern in all {
            let is_as_given = missing == Missing::Added || is_remote(pattern);
            let found = if is_as_given { vec![pattern.clone()] } else { paths::expand(pattern)? };
            if found.is_empty() {
                self.tell_of_no_match(pattern, missing)?;
            }
            for path in found {
                if self.lists(key, &path) {
                    self.note(format!("`{path}` is in `{key}` already"));
                } else if Path::new(&path) != &*self.path {
                    self.append(key, &path);
                }
            }
        }
        Ok(())
    }

    pub fn add_bases(&mut self, folders: &[String]) -> Result<()> {
        for folder in folders {
            if !Path::new(folder).exists() {
                return Err(Report::error(format!("there is no `{folder}`")));
            }
            self.add_new("resources", folder)?;
        }
        Ok(())
    }

    /// Refuses a text that the list has already.
    pub fn add_new(&mut self, key: &'static str, text: &str) -> Result<()> {
        if self.lists(key, text) {
            return Err(self.error(format!("`{text}` is in `{key}` already")));
        }
        self.append(key, text);
        Ok(())
    }

    /// Makes the list hold just `texts`. Those that it has already stay where they are.
    pub fn set_list(&mut self, key: &'static str, texts: &[String]) {
        remove_items(&mut self.root, key, |item| !texts.iter().any(|it| item.text() == Some(it)));
        for text in texts {
            if !self.lists(key, text) {
                self.append(key, text);
            }
        }
    }

    pub fn remove_matching(&mut self, key: &'static str, patterns: &[String]) -> Result<()> {
        for pattern in patterns {
            let matcher = paths::matcher(pattern)?;
            let matches = |item: &Value| item.text().is_some_and(|it| matcher.is_match(it));
            let mut is_found = false;
            for part in parts_of(key) {
                is_found |= remove_items(&mut self.root, part, matches);
            }
            if !is_found {
                self.note(format!("nothing in `{key}` matches `{pattern}`"));
            }
        }
        Ok(())
    }

    pub fn add_patch(&mut self, entry: &PatchEntry<'_>) -> Result<()> {
        if entry.path.is_empty() == entry.patch.is_empty() {
            return Err(Report::error("a patch needs either `--path` or `--patch`"));
        }
        if items_of(&self.root, "patches").iter().any(|it| entry.is(it)) {
            self.note("this patch is in `patches` already".to_owned());
            return Ok(());
        }
        let target = Value::sparse_map(entry.target.map(|(key, text)| (key, Value::string(text))));
        items_mut(&mut self.root, "patches").push(Value::sparse_map([
            ("path", Value::string(entry.path)),
            ("target", target),
            ("patch", Value::string(entry.patch)),
        ]));
        Ok(())
    }

    pub fn remove_patch(&mut self, entry: &PatchEntry<'_>) {
        if !remove_items(&mut self.root, "patches", |it| entry.is(it)) {
            self.note("no patch has just these fields".to_owned());
        }
    }

    pub(super) fn tell_of_no_match(&mut self, pattern: &str, missing: Missing) -> Result<()> {
        let message = format!("no file matches `{pattern}`");
        if missing == Missing::Refused {
            return Err(Report::error(message));
        }
        self.reports.push(Report::warning(message));
        Ok(())
    }

    fn lists(&self, key: &'static str, text: &str) -> bool {
        let mut items = parts_of(key).into_iter().flat_map(|part| items_of(&self.root, part));
        items.any(|item| item.text() == Some(text))
    }

    /// A new resource must load after those of `bases`, so it goes there if there are any.
    fn append(&mut self, key: &'static str, text: &str) {
        let last = parts_of(key).into_iter().rfind(|part| !items_of(&self.root, part).is_empty());
        items_mut(&mut self.root, last.unwrap_or(key)).push(Value::string(text));
    }
}

impl PatchEntry<'_> {
    fn is(&self, item: &Value) -> bool {
        let given = |key| field(item, key).filter(|it| !it.is_null());
        let has_target = self.target.iter().any(|(_, text)| !text.is_empty());
        let is_same_target = given("target").map_or(!has_target, |target| {
            has_target && self.target.iter().all(|(key, text)| text_of(target, key) == *text)
        });
        is_same_target
            && text_of(item, "path") == self.path
            && text_of(item, "patch") == self.patch
            && given("options").is_none()
    }
}
