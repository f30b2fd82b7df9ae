//! A package's files, in memory.

use std::path::{Path, PathBuf};

pub use crate::host::files::{File, Snapshot};
use crate::kube::kpt::KPTFILE;

pub fn files_in<'s>(
    snapshot: &'s Snapshot,
    folder: &'s Path,
) -> impl Iterator<Item = (&'s PathBuf, &'s File)> {
    snapshot.range(folder.to_owned()..).take_while(move |(path, _)| path.starts_with(folder))
}

/// The files below `folder`, by their paths from there.
pub fn copy_folder(snapshot: &Snapshot, folder: &Path) -> Snapshot {
    let inside = files_in(snapshot, folder);
    inside
        .filter_map(|(path, file)| Some((path.strip_prefix(folder).ok()?.into(), file.clone())))
        .collect()
}

/// Makes `files` all that `folder` holds.
pub fn replace_folder(snapshot: &mut Snapshot, folder: &Path, files: Snapshot) {
    let old: Vec<PathBuf> = files_in(snapshot, folder).map(|(path, _)| path.clone()).collect();
    for path in old {
        snapshot.remove(&path);
    }
    snapshot.extend(files.into_iter().map(|(path, file)| (folder.join(path), file)));
}

/// The folder of each Kptfile, parents first. That of the package itself is empty.
pub fn package_folders(snapshot: &Snapshot) -> Vec<PathBuf> {
    let kptfiles = snapshot.keys().filter(|path| path.ends_with(KPTFILE));
    let mut folders: Vec<PathBuf> = kptfiles.filter_map(|it| it.parent()).map(Into::into).collect();
    folders.sort();
    folders
}

pub fn subpackage_folders(snapshot: &Snapshot) -> Vec<PathBuf> {
    let mut folders = package_folders(snapshot);
    folders.retain(|folder| folder != Path::new(""));
    folders
}
