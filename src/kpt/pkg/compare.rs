//! How two snapshots of a package differ.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::snapshot::{replace_folder, subpackage_folders};
use super::{File, Snapshot, kptfile, stamps};
use crate::kube::kpt::KPTFILE;
use crate::text;

/// The files that were added, removed or really changed: layout and kpt's stamps do not count.
pub fn changed_paths<'s>(old: &'s Snapshot, new: &'s Snapshot) -> BTreeSet<&'s PathBuf> {
    let mut paths: BTreeSet<&PathBuf> = old.keys().chain(new.keys()).collect();
    paths.retain(|&path| match (old.get(path), new.get(path)) {
        (Some(old), Some(new)) => !stamps::is_same_file(path, old, new),
        _ => true,
    });
    paths
}

/// The outermost subpackages that have an upstream of their own.
pub fn remote_subpackages(snapshot: &Snapshot) -> Vec<PathBuf> {
    let mut folders = subpackage_folders(snapshot);
    folders.retain(|folder| kptfile::has_upstream(&snapshot[&folder.join(KPTFILE)].bytes));
    folders.dedup_by(|later, earlier| later.starts_with(earlier));
    folders
}

pub fn without_folders(snapshot: &Snapshot, folders: &[PathBuf]) -> Snapshot {
    let mut rest = snapshot.clone();
    for folder in folders {
        replace_folder(&mut rest, folder, Snapshot::new());
    }
    rest
}

/// A diff in git's own form, which can tell of modes and of empty files.
pub fn file_diff(name: &[u8], old: Option<&File>, new: Option<&File>) -> Vec<u8> {
    let mut diff =
        text::git_diff_header(name, old.map(|it| it.is_executable), new.map(|it| it.is_executable));
    let [old, new] = [old, new].map(|file| file.map(|it| &it.bytes[..]));
    if old.unwrap_or_default() != new.unwrap_or_default() {
        diff.extend(text::unified_diff(name, old, new));
    }
    diff
}

pub fn list(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> String {
    let names: Vec<String> =
        paths.into_iter().map(|it| it.as_ref().display().to_string()).collect();
    names.join(", ")
}
