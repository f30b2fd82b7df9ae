//! A folder's resources, drawn as `kpt pkg tree` draws them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::name_of_folder;
use crate::host::files;
use crate::kpt::pipeline::{Package, Scope};
use crate::kube::kpt::KPTFILE;
use crate::text::{Identity, Result};

#[derive(Default)]
struct Folder {
    /// Each with the name of its file.
    resources: Vec<(String, Identity)>,
    /// The nearest below it that hold resources.
    folders: Vec<PathBuf>,
}

pub fn tree(root: &Path) -> Result<String> {
    let mut folders = BTreeMap::from([(PathBuf::new(), Folder::default())]);
    for resource in Package::read(root, Scope::Resources)?.resources {
        let path = PathBuf::from(resource.location.full_path());
        if files::has_yaml_name(&path) {
            let folder = folders.entry(path.parent().unwrap_or(&path).to_owned()).or_default();
            folder
                .resources
                .push((files::name_of(&path).display().to_string(), resource.identity().clone()));
        }
    }
    for path in folders.keys().cloned().collect::<Vec<_>>() {
        if let Some(parent) = path.ancestors().skip(1).find(|it| folders.contains_key(*it)) {
            folders.entry(parent.to_owned()).or_default().folders.push(path.clone());
        }
    }
    for folder in folders.values_mut() {
        folder.resources.sort_by_cached_key(|(file, it)| {
            [file, &it.namespace, &it.name, &it.kind].map(String::clone)
        });
    }
    let mut drawing = title(&folders[Path::new("")], &name_of_folder(root)?) + "\n";
    draw(&folders, Path::new(""), "", &mut drawing);
    Ok(drawing)
}

fn title(folder: &Folder, name: &str) -> String {
    let is_package = folder.resources.iter().any(|(file, _)| file == KPTFILE);
    if is_package { format!("Package \"{name}\"") } else { name.to_owned() }
}

fn draw(folders: &BTreeMap<PathBuf, Folder>, path: &Path, margin: &str, drawing: &mut String) {
    let folder = &folders[path];
    let resources =
        folder.resources.iter().map(|(file, Identity { kind, namespace, name, .. })| {
            let slash = if namespace.is_empty() { "" } else { "/" };
            (format!("[{file}]  {kind} {namespace}{slash}{name}"), None)
        });
    let inner = folder
        .folders
        .iter()
        .map(|it| (title(&folders[it], &files::name_of(it).to_string_lossy()), Some(it)));
    let mut lines = resources.chain(inner).peekable();
    while let Some((label, inner)) = lines.next() {
        let (branch, trunk) =
            if lines.peek().is_some() { ("├── ", "│   ") } else { ("└── ", "    ") };
        drawing.extend([margin, branch, &label, "\n"]);
        if let Some(inner) = inner {
            draw(folders, inner, &[margin, trunk].concat(), drawing);
        }
    }
}
