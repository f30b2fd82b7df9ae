//! Report the files below a folder.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::{io_error, repository_root};
use crate::diagnostic::{Report, Result};

pub fn has_yaml_name(path: &Path) -> bool {
    let is_one_of = |part: Option<&OsStr>, names: [&str; 2]| {
        part.is_some_and(|part| names.iter().any(|name| part == *name))
    };
    is_one_of(path.extension(), ["yaml", "yml"])
        || is_one_of(path.file_name(), ["Kptfile", "Kustomization"])
}

/// Every regular file below `folder` that `.gitignore` does not hide, in no particular order.
/// Links are not followed. `enters` says which folders to go into.
pub fn walk(
    folder: &Path,
    enters: impl Fn(&Path) -> bool + Send + Sync + 'static,
) -> impl Iterator<Item = Result<PathBuf>> {
    let in_repository =
        folder.canonicalize().is_ok_and(|folder| repository_root(&folder).is_some());
    // Only rules that are committed count, so that every machine finds the same files.
    let walk = WalkBuilder::new(folder)
        .standard_filters(false)
        .git_ignore(true)
        .parents(in_repository)
        .require_git(in_repository)
        .filter_entry(move |entry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            !is_folder || entry.file_name() != ".git" && enters(entry.path())
        })
        .build();
    let folder = folder.to_owned();
    walk.filter_map(move |entry| match entry {
        Ok(entry) => {
            entry.file_type().is_some_and(|kind| kind.is_file()).then(|| Ok(entry.into_path()))
        }
        Err(ignore::Error::WithPath { path, err }) => {
            err.io_error().map(|error| Err(io_error("list it", &path, error)))
        }
        Err(error) => error.is_io().then(|| Err(Report::error(error.to_string()).in_file(&folder))),
    })
}
