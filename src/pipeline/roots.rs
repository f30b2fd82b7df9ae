//! Which packages some paths stand for.

use std::path::{Path, PathBuf};

use super::discover::KPTFILE;
use crate::diagnostic::Result;
use crate::files;

/// The folder of the package that `path` names. A Kptfile stands for its folder.
pub fn named_package(path: &Path) -> PathBuf {
    if path.ends_with(KPTFILE) {
        Path::new(".").join(path.with_file_name(""))
    } else {
        path.to_owned()
    }
}

/// The outermost package around each of `paths`, sorted, and each only once.
pub fn outermost_packages(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let current = files::current_folder()?;
    let mut folders: Vec<PathBuf> =
        paths.iter().filter_map(|path| outermost_package(path, &current)).collect();
    folders.sort();
    folders.dedup();
    Ok(folders)
}

/// The outermost package that holds `path`, looking no higher than its repository's root.
pub(super) fn outermost_package(path: &Path, current: &Path) -> Option<PathBuf> {
    let absolute = files::absolute(path, current);
    let top = files::repository_root(&absolute);
    let folders =
        absolute.ancestors().take_while(|folder| top.is_none_or(|top| folder.starts_with(top)));
    let package = folders.filter(|folder| folder.join(KPTFILE).is_file()).last()?;
    Some(match package.strip_prefix(current) {
        Ok(below) => Path::new(".").join(below),
        Err(_) => package.to_owned(),
    })
}
