//! `edit fix`: moving the deprecated fields to their successors.

use std::path::Path;

use super::draft::{Draft, field, items_mut, items_of, pairs_mut, position, remove_field};
use crate::host::files;
use crate::kustomize::load::Disk;
use crate::kustomize::output::Printing;
use crate::kustomize::{Builder, Options};
use crate::text::Result;
use crate::yaml::{Reading, Value};

pub struct Move {
    old: &'static str,
    new: &'static str,
    /// Whether the old field runs before the new one, so that its entries must go first.
    runs_first: bool,
    /// The new field's items, from the old field's value.
    items: fn(Value) -> Vec<Value>,
}

pub const IMAGE_TAGS: Move =
    Move { old: "imageTags", new: "images", runs_first: false, items: as_they_are };

const MOVES: [Move; 5] = [
    Move { old: "bases", new: "resources", runs_first: false, items: as_they_are },
    IMAGE_TAGS,
    Move { old: "patchesStrategicMerge", new: "patches", runs_first: true, items: as_patches },
    Move { old: "patchesJson6902", new: "patches", runs_first: false, items: as_they_are },
    Move { old: "commonLabels", new: "labels", runs_first: false, items: as_labels },
];

impl Draft {
    /// Makes every move, or none if one would change the build.
    pub fn fix(&mut self, options: &Options) -> Result<()> {
        if field(&self.root, "vars").is_some_and(|it| !it.is_blank()) {
            self.note("`vars` stays: only you can turn it into `replacements`".to_owned());
        }
        let moves: Vec<_> = MOVES.iter().filter(|it| field(&self.root, it.old).is_some()).collect();
        if moves.is_empty() {
            return Ok(());
        }
        let before = self.build(options).map_err(|error| {
            error.prefixed("nothing is fixed, since there is no build to compare with: ")
        })?;
        for step in moves {
            self.move_field(step)?;
            let harm = match self.build(options) {
                Ok(after) if after == before => continue,
                Ok(after) => difference(&before, &after),
                Err(error) => format!("break the build: {}", error.message),
            };
            self.reset()?;
            let Move { old, new, .. } = step;
            let message = format!("nothing is fixed, since moving `{old}` to `{new}` would {harm}");
            let key = position(&self.root, old).map(|at| &self.root.pairs()[at].0);
            self.reports.push(key.unwrap_or(&self.root).warning(message));
            break;
        }
        Ok(())
    }

    pub(super) fn move_field(&mut self, step: &Move) -> Result<()> {
        let Some(at) = position(&self.root, step.old) else { return Ok(()) };
        let old = &self.root.pairs()[at].1;
        let mut commented = match old.origin() {
            Some(origin) => Value::with_comments(origin.node(), Reading::Kubernetes)?,
            None => old.clone(),
        };
        // These stay with a key that is renamed, and else go above the first item.
        *commented.notes_mut() = Default::default();
        let items = (step.items)(commented);
        if position(&self.root, step.new).is_none() {
            let is_only_renamed = items == old.items() && !old.is_map();
            pairs_mut(&mut self.root)[at].0 = Value::string(step.new);
            self.settle_keeping_comments(step.new, 0)?;
            return if is_only_renamed { Ok(()) } else { self.rewrite_items(step.new, items) };
        }
        remove_field(&mut self.root, step.old);
        let first = if step.runs_first { 0 } else { items_of(&self.root, step.new).len() };
        if !items.is_empty() {
            items_mut(&mut self.root, step.new).splice(first..first, items);
        }
        self.settle_keeping_comments(step.new, first)
    }

    /// Each resource's kind and name, with its text.
    fn build(&self, options: &Options) -> Result<Vec<(String, String)>> {
        let real =
            self.path.canonicalize().map_err(|it| files::io_error("find it", &self.path, &it))?;
        let mut disk = Disk::default();
        disk.replaced.insert(real, Some(self.bytes()));
        let build = Builder::new(options.clone(), disk)?.build(Path::new("."))?;
        let names = build.resources.iter().map(|it| format!("{} `{}`", it.id().kind, it.id().name));
        Ok(names.zip(build.print(Printing::default())?.into_iter().map(|it| it.text)).collect())
    }
}

/// It shows no value, which may be a secret.
fn difference(before: &[(String, String)], after: &[(String, String)]) -> String {
    match before.iter().zip(after).find(|(old, new)| old != new) {
        Some(((name, _), _)) => format!("change {name} in the build"),
        None => "change the number of resources in the build".to_owned(),
    }
}

fn as_they_are(list: Value) -> Vec<Value> {
    list.items().to_vec()
}

fn as_patches(list: Value) -> Vec<Value> {
    let entry = |item: &Value| {
        let text = item.text().unwrap_or_default();
        let key = if text.contains('\n') || text.starts_with('{') { "patch" } else { "path" };
        let mut item = item.clone();
        let above = std::mem::take(&mut item.notes_mut().above);
        let mut entry = Value::map([(key, item)]);
        entry.notes_mut().above = above;
        entry
    };
    list.items().iter().map(entry).collect()
}

fn as_labels(pairs: Value) -> Vec<Value> {
    if pairs.is_blank() {
        return Vec::new();
    }
    vec![Value::map([("includeSelectors", Value::plain(true)), ("pairs", pairs)])]
}
