//! The files of a new package.

use super::snapshot::package_folders;
use super::yaml_file::YamlFile;
use super::{File, Snapshot, kptfile};
use crate::edit::{Layout, to_yaml};
use crate::kpt::functions::catalog::package_context;
use crate::kube::LOCAL_CONFIG;
use crate::kube::kpt::{CONTEXT_FILE, KPTFILE};
use crate::text::Result;
use crate::yaml::Value;

/// A Kptfile's `info`.
pub struct Info {
    pub description: String,
    pub keywords: Vec<String>,
    pub site: Option<String>,
}

/// Adds to `files` those that a package starts with. One that is there already stays as it is.
pub fn init(mut files: Snapshot, name: &str, info: &Info) -> Snapshot {
    let mut kptfile = kptfile::bare_value(name);
    kptfile.set(&["metadata", "annotations", LOCAL_CONFIG], Value::string("true"));
    let section = Value::sparse_map([
        ("site", Value::string(info.site.clone().unwrap_or_default())),
        ("description", Value::string(&info.description)),
        ("keywords", Value::seq(info.keywords.iter().map(Value::string))),
    ]);
    kptfile.set(&["info"], section);
    let readme = format!(
        "# {name}\n\n{}\n\n## Use\n\n```sh\nyamlkeep pkg get REPO.git/FOLDER@VERSION {name}\nyamlkeep pkg tree {name}\nyamlkeep render {name}\n```\n",
        info.description
    );
    for (path, text) in [
        (KPTFILE, yaml(&kptfile)),
        ("README.md", readme),
        (CONTEXT_FILE, yaml(&package_context("example"))),
    ] {
        files.entry(path.into()).or_insert(File::new(text));
    }
    files
}

/// Gives each package a context that holds its name, for functions to read.
pub fn with_contexts(mut files: Snapshot) -> Result<Snapshot> {
    for folder in package_folders(&files) {
        let (kptfile, path) = (folder.join(KPTFILE), folder.join(CONTEXT_FILE));
        let kptfile = YamlFile::parse(&files[&kptfile].bytes)
            .and_then(|it| it.value())
            .map_err(|error| error.in_file(&kptfile))?;
        let wanted = package_context(kptfile.text_at(&["metadata", "name"]));
        match files.get_mut(&path) {
            Some(file) => {
                let edited = YamlFile::parse(&file.bytes).and_then(|it| it.with_value(&wanted));
                file.bytes = edited.map_err(|error| error.in_file(&path))?;
            }
            None => _ = files.insert(path, File::new(yaml(&wanted))),
        }
    }
    Ok(files)
}

fn yaml(value: &Value) -> String {
    to_yaml(value, Layout::default())
}
