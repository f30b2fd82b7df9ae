//! Finding the files below a folder.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{io_error, is_apple_double, read, repository_root};
use crate::diagnostic::{Code, Report, Result};
use crate::text;

/// Every regular file below `folder` that `.gitignore` does not hide, in no particular order.
/// Links and macOS's `._*` files are passed over. `enters` says which folders to go into.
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
            if entry.file_type().is_some_and(|kind| kind.is_dir()) {
                entry.file_name() != ".git" && enters(entry.path())
            } else {
                !is_apple_double(entry.path())
            }
        })
        .build();
    walk.filter_map(move |entry| match entry {
        Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
            Some(Ok(entry.into_path()))
        }
        Ok(_) => None,
        Err(error) => listing_error(error, folder).map(Err),
    })
}

/// `None` for a bad pattern in a `.gitignore`, which git passes over too.
fn listing_error(error: ignore::Error, folder: &Path) -> Option<Report> {
    match error {
        ignore::Error::WithPath { path, err } => Some(io_error("list it", &path, err.io_error()?)),
        _ if error.is_io() => {
            Some(Report::error(error.to_string()).coded(Code::Io).in_file(folder))
        }
        _ => None,
    }
}

/// Reads a file of gitignore patterns, which start from `folder`.
pub fn read_ignore_file(path: &Path, folder: &Path) -> Result<Gitignore> {
    let source = read(path)?;
    let invalid =
        |error: ignore::Error| Report::error(error.to_string()).coded(Code::Config).in_file(path);
    let mut builder = GitignoreBuilder::new(folder);
    for (start, line) in text::lines_from(source.text(), 0) {
        builder.add_line(None, line).map_err(|error| invalid(error).at(source.text(), start))?;
    }
    builder.build().map_err(invalid)
}
