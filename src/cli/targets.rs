//! From the paths on a command line to the files that the config takes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::summary::FileOutcome;
use crate::config::{Folder, Resolver};
use crate::diagnostic::{Report, Result};
use crate::files;

/// A file to work on, and what applies in its folder.
pub struct Target {
    pub path: PathBuf,
    pub folder: Arc<Folder>,
    /// A file that the user named may be a pipe or a device.
    pub is_named: bool,
}

/// A path's folder and its name there.
pub fn split_path(path: &Path) -> (&Path, &Path) {
    (path.parent().unwrap_or(Path::new("")), Path::new(path.file_name().unwrap_or_default()))
}

pub fn excluded(path: &Path) -> FileOutcome {
    FileOutcome::skipped(path, "the config excludes it")
}

/// The files that `paths` name or hold, sorted, and reports of those that cannot be worked on.
pub fn find_targets(
    paths: &[PathBuf],
    resolver: &Arc<Resolver>,
) -> (Vec<Target>, Vec<FileOutcome>) {
    let (mut targets, mut errors, mut reports) = (Vec::new(), Vec::new(), Vec::new());
    let mut last: Option<(PathBuf, Result<Arc<Folder>>)> = None;
    let mut consider = |path: PathBuf, is_named: bool| {
        let (parent, name) = split_path(&path);
        last.take_if(|(known, _)| known.as_os_str() != parent.as_os_str());
        let folder =
            last.get_or_insert_with(|| (parent.to_owned(), resolver.folder(parent))).1.clone()?;
        match folder.takes(name, is_named) {
            true => targets.push(Target { path, folder, is_named }),
            false if is_named => reports.push(excluded(&path)),
            false => {}
        }
        Ok(())
    };
    for path in paths {
        let resolver = resolver.clone();
        let enters = move |folder: &Path| {
            !resolver
                .folder(split_path(folder).0)
                .is_ok_and(|parent| parent.excludes(split_path(folder).1, true))
        };
        match path.metadata() {
            Err(error) => errors.push(files::io_error("read it", path, &error)),
            Ok(metadata) if metadata.is_dir() => errors.extend(
                files::walk(path, enters)
                    .filter_map(|file| file.and_then(|file| consider(file, false)).err()),
            ),
            Ok(_) => errors.extend(consider(path.clone(), true).err()),
        }
    }
    // A bad config is the error of every file below it, and is told once.
    errors.sort_by_cached_key(Report::to_string);
    errors.dedup();
    reports.extend(errors.into_iter().map(FileOutcome::failed));
    if paths.len() > 1 {
        let mut seen = foldhash::HashSet::default();
        targets.retain(|target| {
            seen.insert(target.path.canonicalize().unwrap_or_else(|_| target.path.clone()))
        });
    }
    targets.sort_unstable_by(|one, other| one.path.as_os_str().cmp(other.path.as_os_str()));
    (targets, reports)
}
