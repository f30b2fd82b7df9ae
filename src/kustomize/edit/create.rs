//! `create --autodetect`.

use std::path::Path;

use crate::host::files;
use crate::kustomize::load::Input;
use crate::text::{Report, Result};

/// The files of the current folder that load as resources, in the order of their names. Below it, a
/// folder with a kustomization stands for its files.
pub fn resources_here(is_recursive: bool) -> Result<Vec<String>> {
    let depth = if is_recursive { usize::MAX } else { 1 };
    let walk = walkdir::WalkDir::new(".").min_depth(1).max_depth(depth).sort_by_file_name();
    let mut walk = walk.into_iter().filter_entry(|it| it.file_name() != ".git");
    let mut found = Vec::new();
    while let Some(entry) = walk.next() {
        let entry = entry.map_err(|error| Report::error(error.to_string()))?;
        let path = entry.path().strip_prefix(".").unwrap_or(entry.path());
        if entry.file_type().is_dir() && is_recursive && files::kustomization_in(path).is_some() {
            walk.skip_current_dir();
        } else if !path.is_file() || !has_resources(files::read_bytes(path)?, path) {
            continue;
        }
        let name =
            path.to_str().ok_or_else(|| Report::error("its name is not UTF-8").in_file(path));
        found.push(name?.replace(std::path::MAIN_SEPARATOR, "/"));
    }
    Ok(found)
}

fn has_resources(bytes: Vec<u8>, path: &Path) -> bool {
    files::decode(bytes, path).is_ok_and(|source| {
        Input::of_file(source.into_text(), path.into()).resources(&mut Vec::new()).is_ok()
    })
}
