//! From a package's resources, as functions left them, to the changes of its files.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use foldhash::HashMap;

use super::Package;
use super::load::PackageFile;
use crate::edit::Stream;
use crate::host::files::{self, Change};
use crate::kpt::krm::{Occupant, Resource, ResourceFile};
use crate::text::{LineEnd, Report, Result};
use crate::yaml::{self, Audience, Reading, Value, to_json_under};

impl Package {
    /// The changes that make the files hold `resources`. With `prunes`, a file whose resources are
    /// all gone is deleted.
    pub fn changes(&self, resources: &[Resource], prunes: bool) -> Result<Vec<Change>> {
        let mut by_file: BTreeMap<String, Vec<&Resource>> = BTreeMap::new();
        for resource in resources {
            by_file.entry(resource.location.full_path()).or_default().push(resource);
        }
        let mut on_disk: HashMap<&str, &PackageFile> = HashMap::default();
        for file in &self.files {
            let ResourceFile { name, documents, .. } = &*file.contents;
            on_disk.insert(name, file);
            if prunes && !by_file.contains_key(name) && documents.iter().any(|it| it.is_resource) {
                by_file.insert(name.clone(), Vec::new());
            }
        }
        let mut changes = Vec::new();
        for (name, resources) in &by_file {
            match on_disk.get(name.as_str()) {
                Some(file) => {
                    let change = change_file(file, resources);
                    changes.extend(change.map_err(|error| error.in_file(&file.path))?);
                }
                None => changes.push(self.create_file(name, resources)?),
            }
        }
        self.check_inside(&changes)?;
        Ok(changes)
    }

    fn create_file(&self, name: &str, resources: &[&Resource]) -> Result<Change> {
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
        let bytes = self.new_file_bytes(name, resources).map_err(|error| error.in_file(&path))?;
        Ok(Change { path, before: None, after: Some(bytes) })
    }

    fn new_file_bytes(&self, name: &str, resources: &[&Resource]) -> Result<Vec<u8>> {
        // A step that works on whole files may have laid this one out already.
        if let Some(file) =
            ResourceFile::newest(name, resources).filter(|it| !it.descends_from_disk)
        {
            return Ok(match text_with(file, resources)? {
                Some(text) => file.source.encode(text),
                None => file.source.bytes(),
            });
        }
        let file = ResourceFile { name: name.to_owned(), ..ResourceFile::default() };
        let text = text_with(&file, resources)?.unwrap_or_default();
        Ok(file.source.encode_with(text, self.line_end_for(resources)))
    }

    /// A new file is saved as the one that its first resource came from, or as its neighbours are.
    fn line_end_for(&self, resources: &[&Resource]) -> LineEnd {
        let Some(neighbour) = self.files.first() else { return LineEnd::Lf };
        let cut_from = resources.first().and_then(|first| first.cut_from.as_ref());
        cut_from.map_or(&neighbour.contents, |it| &it.file).source.commonest_line_end()
    }

    /// Refuses to write a path that a link leads out of the package, or into `.git`.
    fn check_inside(&self, changes: &[Change]) -> Result<()> {
        let is_checked = |change: &&Change| {
            change.after.is_some() && self.named_file.as_ref() != Some(&change.path)
        };
        let checked: Vec<&Change> = changes.iter().filter(is_checked).collect();
        if checked.is_empty() {
            return Ok(());
        }
        let root = real_path(&self.root)?;
        for Change { path, .. } in checked {
            let real = real_path(path)?;
            let Ok(inside) = real.strip_prefix(&root) else {
                let message = "a link leads this file out of the package, so it is not written";
                let help = "copy the file in, or list it in .krmignore";
                return Err(Report::error(message).in_file(path).help(help));
            };
            if files::is_in_git_folder(inside) {
                return Err(Report::error("nothing is written into .git").in_file(path));
            }
        }
        Ok(())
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

fn change_file(on_disk: &PackageFile, resources: &[&Resource]) -> Result<Option<Change>> {
    if on_disk.is_passed_over {
        return Err(Report::error("a resource is to be written here, but this file is a template"));
    }
    let original = &on_disk.contents;
    let newest = ResourceFile::newest(&original.name, resources);
    let file = newest.filter(|it| it.descends_from_disk).unwrap_or(original);
    let after = if resources.is_empty() && !has_other_content(file)? {
        None
    } else {
        match text_with(file, resources)? {
            Some(text) => Some(file.source.encode(text)),
            None if file.revision > 0 => Some(file.source.bytes()),
            None => return Ok(None),
        }
    };
    let before = Some(original.source.bytes());
    if after == before {
        return Ok(None);
    }
    Ok(Some(Change { path: on_disk.path.to_path_buf(), before, after }))
}

/// Whether a file has more than its resources, their markers and its header.
fn has_other_content(file: &ResourceFile) -> Result<bool> {
    let tree = yaml::parse(file.source.text())?;
    let stream = Stream::of(&tree);
    let mut roles = file.documents.iter().enumerate();
    Ok(roles.any(|(number, role)| !role.is_resource && stream.has_content(number)))
}

/// The text of `file` once it holds `resources`. `None` if that is the text that it has.
fn text_with(file: &ResourceFile, resources: &[&Resource]) -> Result<Option<String>> {
    let occupants = file.arrange(resources);
    // A resource that is written as YAML is converted when it comes to be alone in a JSON file.
    if let ([Occupant::Resource(_)], [resource]) = (&occupants[..], resources)
        && file.name.ends_with(".json")
        && !resource.root().kind().is_flow_collection()
    {
        let was_alone = file.documents.len() == 1 && file.number_of(resource).is_some();
        if !was_alone {
            return as_json(&Value::of(resource.root(), Reading::Kubernetes)?).map(Some);
        }
    }
    file.rebuild(&occupants, resources)
}

fn as_json(value: &Value) -> Result<String> {
    let tree = yaml::parse_made(to_json_under(Reading::Kubernetes, value, Some(2)) + "\n")?;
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
