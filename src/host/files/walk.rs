//! Finding the files below a folder.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::{DirEntry, WalkBuilder};

use super::{io_error, is_apple_double, read, repository_root};
use crate::text::{self, Code, Report, Result};

/// Every regular file below `folder` that `.gitignore` does not hide, in no particular order.
/// Links and macOS's `._*` files are passed over. `enters` says which folders to go into.
pub fn walk(
    folder: &Path,
    enters: impl Fn(&Path) -> bool + Send + Sync + 'static,
) -> impl Iterator<Item = Result<PathBuf>> {
    let files = walk_with_links(folder, enters);
    files
        .filter(|it| !it.as_ref().is_ok_and(DirEntry::path_is_symlink))
        .map(|it| Ok(it?.into_path()))
}

/// The same with the links, which may lead anywhere or nowhere. None is followed.
pub fn walk_with_links(
    folder: &Path,
    enters: impl Fn(&Path) -> bool + Send + Sync + 'static,
) -> impl Iterator<Item = Result<DirEntry>> {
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
        Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file() || kind.is_symlink()) => {
            Some(Ok(entry))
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

/// Which of an ignore file's patterns match only from its own folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Anchoring {
    /// Those with a slash before their end.
    Git,
    /// Those that start with a slash. And a `!` pattern wins wherever it stands.
    Kpt,
}

/// Reads a file of gitignore patterns, which start from `folder`.
pub fn read_ignore_file(path: &Path, folder: &Path, anchoring: Anchoring) -> Result<Gitignore> {
    let source = read(path)?;
    let invalid =
        |error: ignore::Error| Report::error(error.to_string()).coded(Code::Config).in_file(path);
    let mut lines: Vec<(usize, String)> =
        text::lines_from(source.text(), 0).map(|(start, line)| (start, line.to_owned())).collect();
    if anchoring == Anchoring::Kpt {
        lines.sort_by_key(|(_, line)| line.starts_with('!'));
        for (_, line) in &mut lines {
            let start = usize::from(line.starts_with('!'));
            if line.contains('/') && !line[start..].starts_with(['/', '#']) {
                line.insert_str(start, "**/");
            }
        }
    }
    let mut builder = GitignoreBuilder::new(folder);
    for (start, line) in lines {
        builder.add_line(None, &line).map_err(|error| invalid(error).at(source.text(), start))?;
    }
    builder.build().map_err(invalid)
}
