//! From a package's resources, as functions left them, to the changes of its files.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use foldhash::HashMap;

use super::package::{File, Package};
use crate::diagnostic::{Report, Result};
use crate::edit::{Part, Stream};
use crate::files::{self, Change};
use crate::krm::Resource;
use crate::syntax;
use crate::text::{self, LineEnd};
use crate::value::{Audience, Reading, Value, to_json_under};

impl Package {
    /// The changes that make the files hold `resources`. With `prunes`, a file whose resources are
    /// all gone is deleted.
    pub fn changes(&self, resources: &[Resource], prunes: bool) -> Result<Vec<Change>> {
        let mut by_file: BTreeMap<String, Vec<&Resource>> = BTreeMap::new();
        for resource in resources {
            by_file.entry(resource.location.full_path()).or_default().push(resource);
        }
        for file in self
            .files
            .iter()
            .filter(|file| prunes && file.documents.iter().flatten().any(|it| it.is_resource))
        {
            if !by_file.contains_key(&file.name) {
                by_file.insert(file.name.clone(), Vec::new());
            }
        }
        let by_name: HashMap<&str, &File> =
            self.files.iter().map(|file| (&*file.name, file)).collect();
        let by_path: HashMap<&Path, &File> =
            self.files.iter().map(|file| (&*file.path, file)).collect();
        let mut changes = Vec::new();
        for (name, resources) in &by_file {
            let change = match by_name.get(&**name) {
                Some(file) => {
                    rewrite(file, resources).map_err(|error| error.in_file(&file.path))?
                }
                None => {
                    // A new file is saved as the one that its resource came from, or as its neighbours are.
                    let source = resources
                        .first()
                        .and_then(|first| by_path.get(&*first.origin.as_ref()?.path));
                    let line_end = source
                        .copied()
                        .or(self.files.first())
                        .map_or(LineEnd::Lf, |file| file.source.commonest_line_end());
                    Some(self.create_file(name, resources, line_end)?)
                }
            };
            changes.extend(change);
        }
        self.check_inside(&changes)?;
        Ok(changes)
    }

    fn create_file(
        &self,
        name: &str,
        resources: &[&Resource],
        line_end: LineEnd,
    ) -> Result<Change> {
        let path = self.root.join(name);
        if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(Report::error(format!(
                "a resource has the path `{name}`, which is outside the package"
            )));
        }
        if path.symlink_metadata().is_ok() {
            let error = Report::error(
                "a resource is to be written here, but this exists and is not one of the package's files",
            );
            return Err(error
                .in_file(path)
                .help("it is a folder, or .krmignore hides it, or its name is not a YAML file's"));
        }
        let text = new_text(name, resources).map_err(|error| error.in_file(&path))?;
        Ok(Change {
            path,
            before: None,
            after: Some(text::Source::default().encode_with(text, line_end)),
        })
    }

    /// Refuses to write a path that a link leads out of the package, or into `.git`.
    fn check_inside(&self, changes: &[Change]) -> Result<()> {
        let is_checked = |change: &&Change| {
            change.after.is_some() && self.named_file.as_ref() != Some(&change.path)
        };
        let mut paths = changes.iter().filter(is_checked).map(|change| &change.path).peekable();
        if paths.peek().is_none() {
            return Ok(());
        }
        let root = real_path(&self.root)?;
        paths.try_for_each(|path| match real_path(path)?.strip_prefix(&root) {
            Err(_) => Err(Report::error(
                "a link leads this file out of the package, so it is not written",
            )
            .in_file(path)
            .help("copy the file in, or list it in .krmignore")),
            Ok(inside) if files::is_in_git_folder(inside) => {
                Err(Report::error("nothing is written into .git").in_file(path))
            }
            Ok(_) => Ok(()),
        })
    }
}

/// `path` with every link resolved, as far as it exists.
fn real_path(path: &Path) -> Result<PathBuf> {
    let existing =
        path.ancestors().find(|it| it.symlink_metadata().is_ok()).unwrap_or(Path::new(""));
    let real = Path::new(".").join(existing).components().collect::<PathBuf>().canonicalize();
    let real = real.map_err(|error| files::io_error("write it", path, &error))?;
    Ok(real.join(path.strip_prefix(existing).unwrap_or(path)))
}

fn rewrite(file: &File, resources: &[&Resource]) -> Result<Option<Change>> {
    let Some(roles) = &file.documents else {
        return Err(Report::error("a resource is to be written here, but this file is a template"));
    };
    let change = |after: Option<String>| Change {
        path: file.path.to_path_buf(),
        before: Some(file.source.bytes()),
        after: after.map(|text| file.source.encode(text)),
    };
    let parts = parts(Some(file), resources);
    if let [Part::Edited(_, tree)] = parts[..]
        && roles.len() == 1
    {
        let is_changed = tree.text() != file.source.text();
        return Ok(is_changed.then(|| change(Some(tree.text().to_owned()))));
    }
    if let Some(json) = converted_to_json(&file.name, &parts) {
        return Ok(Some(change(Some(json?))));
    }
    let tree = syntax::parse(file.source.text())?;
    let stream = Stream::of(&tree);
    if parts.iter().all(|part| matches!(*part, Part::Kept(number) if !stream.has_content(number))) {
        return Ok(Some(change(None)));
    }
    Ok(stream.rebuild(&parts)?.map(|text| change(Some(text))))
}

fn new_text(name: &str, resources: &[&Resource]) -> Result<String> {
    let parts = parts(None, resources);
    match converted_to_json(name, &parts) {
        Some(json) => json,
        None => Ok(Stream::of(&syntax::parse("")?).rebuild(&parts)?.unwrap_or_default()),
    }
}

/// A file's resources in order of their indexes, with the documents that are no resources where
/// they were.
fn parts<'a>(file: Option<&File>, resources: &[&'a Resource]) -> Vec<Part<'a>> {
    let mut indexed: Vec<(usize, Part<'a>)> = Vec::new();
    let roles = file.and_then(|file| file.documents.as_deref()).unwrap_or_default();
    for (number, role) in roles.iter().enumerate() {
        if !role.is_resource {
            indexed.push((role.index, Part::Kept(number)));
        }
    }
    // As in kpt, the first resource with no index ties with the last that has one.
    let mut spare_index = resources.iter().filter_map(|it| it.location.index).max().unwrap_or(0);
    for resource in resources {
        let part = match (&resource.origin, file) {
            (Some(origin), Some(file)) if origin.path == file.path => {
                Part::Edited(origin.document, resource.tree())
            }
            _ => Part::New(resource.tree()),
        };
        indexed.push((resource.location.index.unwrap_or(spare_index), part));
        spare_index += usize::from(resource.location.index.is_none());
    }
    indexed.sort_by_key(|(index, _)| *index);
    indexed.into_iter().map(|(_, part)| part).collect()
}

/// A JSON file's text, if all that it is to hold is one resource that is written as YAML.
fn converted_to_json(name: &str, parts: &[Part<'_>]) -> Option<Result<String>> {
    let [Part::Edited(_, tree) | Part::New(tree)] = parts else { return None };
    let root = tree.root()?;
    let needs_converting = name.ends_with(".json") && !root.kind().is_flow_collection();
    needs_converting.then(|| as_json(&Value::of(root, Reading::Kubernetes)?))
}

fn as_json(value: &Value) -> Result<String> {
    let tree = syntax::parse_made(to_json_under(Reading::Kubernetes, value, Some(2)) + "\n")?;
    match tree.root() {
        Some(root)
            if Audience::Kubernetes.accepts(value, &Value::of(root, Reading::Kubernetes)?) =>
        {
            Ok(tree.into_text())
        }
        _ => Err(Report::error(
            "this resource holds data that a JSON file cannot, such as `.inf` or a list as a key",
        )
        .help("give it a path that ends in .yaml")),
    }
}
