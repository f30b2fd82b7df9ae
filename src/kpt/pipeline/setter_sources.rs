//! Where the packages around a file give its setters their values.

use std::path::{Path, PathBuf};

use super::discover::{self, Scope, slashed};
use super::load::FileLoader;
use super::roots::outermost_folder;
use crate::host::files;
use crate::kpt::functions::setters::config::SetterConfig;
use crate::kpt::krm::Resource;
use crate::text::{Position, Source};

/// The values of the setters `names` for the absolute `file`. For each name, the one that has the
/// last word in a render comes first. `unsaved` gives the texts that beat those on disk.
pub fn setter_sources(
    file: &Path,
    names: &[&str],
    unsaved: &dyn Fn(&Path) -> Option<Source>,
) -> Vec<(PathBuf, Position)> {
    let Some(root) = outermost_folder(file) else { return Vec::new() };
    let resources = readable_resources(root, unsaved);
    let folder_of = |config: &SetterConfig| {
        root.join(resources[config.kptfile].location.full_path()).with_file_name("")
    };
    let mut configs = SetterConfig::find_all(&resources);
    configs.retain(|config| file.starts_with(folder_of(config)));
    configs.reverse();
    configs.sort_by_key(|config| folder_of(config).components().count());

    let source = |config: &SetterConfig, name: &str| {
        let value = config.data(&resources)?.get(name)?;
        let place = if value.kind().is_block_collection() { value.key()? } else { value };
        let origin = resources[config.holder?].origin.as_ref()?;
        let position = place.error("").below(origin.document.lines_above()).position.take()?;
        Some((origin.path().to_path_buf(), position))
    };
    names.iter().flat_map(|name| configs.iter().filter_map(|it| source(it, name))).collect()
}

/// Someone may be in the middle of typing any other file, so one that is invalid is passed over.
fn readable_resources(root: &Path, unsaved: &dyn Fn(&Path) -> Option<Source>) -> Vec<Resource> {
    let scope = Scope::Documents;
    let mut resources = Vec::new();
    for listed in discover::list(root, scope).unwrap_or_default().files {
        let (path, name) = (&root.join(&listed.relative), slashed(&listed.relative));
        let loader =
            FileLoader { path, name, package: "", surroundings: Default::default(), scope };
        if let Some(source) = unsaved(path).or_else(|| files::read(path).ok())
            && let Ok(loaded) = loader.load(source)
        {
            resources.extend(loaded.resources);
        }
    }
    resources
}
