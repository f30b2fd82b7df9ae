//! Which packages some paths stand for.

use std::path::{Path, PathBuf};

use super::discover::{self, KPTFILE, Scope};
use crate::host::files;
use crate::text::{Code, Report, Result, Severity, display_path};

/// The folder of the package that `path` names. A Kptfile stands for its folder.
pub fn named_package(path: &Path) -> PathBuf {
    if path.ends_with(KPTFILE) {
        Path::new(".").join(path.with_file_name(""))
    } else {
        path.to_owned()
    }
}

pub struct Outermost {
    /// Sorted, and each only once.
    pub folders: Vec<PathBuf>,
    /// About paths that are in no package, and that may have been meant to be.
    pub reports: Vec<Report>,
}

/// The outermost package around each of `paths`. With `is_check`, a path that leaves something
/// unchecked by mistake is an error.
pub fn outermost_packages(paths: &[PathBuf], is_check: bool) -> Result<Outermost> {
    let current = files::current_folder()?;
    let (mut folders, mut strays) = (Vec::new(), Vec::new());
    for path in paths {
        match outermost_package(path, &current) {
            Some(folder) => folders.push(folder),
            // A hook passes every changed file, whether it is in a package or not.
            None if path.is_file() => {}
            None => strays.push(path),
        }
    }
    folders.sort();
    folders.dedup();

    let mut reports = Vec::new();
    for path in strays {
        let (report, is_mistake) = match path.metadata() {
            // A list of changed files has the deleted ones too.
            Err(error) => (files::io_error("read it", path, &error), !has_file_name(path)),
            Ok(_) => {
                let report =
                    Report::error("it is in no package").coded(Code::Kptfile).in_file(path);
                match package_left_out(path, &folders, &current) {
                    Some(below) => (report.help(hint_at(&below)), true),
                    None => (report, false),
                }
            }
        };
        let is_error = is_check && (is_mistake || folders.is_empty());
        reports.push(if is_error { report } else { report.with_severity(Severity::Warning) });
    }
    Ok(Outermost { folders, reports })
}

/// The outermost packages in or below each of `paths`, but for those that `.gitignore` hides. With
/// `is_check`, a path that has none is an error.
pub fn packages_below(paths: &[PathBuf], is_check: bool) -> Result<Outermost> {
    let current = files::current_folder()?;
    let (mut found, mut reports) = (Vec::new(), Vec::new());
    for path in paths {
        let root = named_package(path);
        if let Err(error) = root.read_dir() {
            reports.push(files::io_error("list it", &root, &error));
            continue;
        }
        let count = found.len();
        let is_outside_packages = |folder: &Path| !folder.with_file_name(KPTFILE).is_file();
        for file in files::walk(&root, is_outside_packages) {
            match file {
                Ok(file) if file.ends_with(KPTFILE) => {
                    let folder = files::folder_of(&file).to_owned();
                    // A link may lead to a package that was named as well.
                    let real = folder.canonicalize();
                    found.push((
                        real.unwrap_or_else(|_| files::absolute(&folder, &current)),
                        folder,
                    ));
                }
                Ok(_) => {}
                Err(error) => reports.push(error),
            }
        }
        if found.len() == count {
            let severity = if is_check { Severity::Error } else { Severity::Warning };
            let report = Report::new(severity, "there is no package in it or below it");
            reports.push(report.coded(Code::Kptfile).in_file(path));
        }
    }
    found.sort();
    found.dedup_by(|(later, _), (earlier, _)| later.starts_with(earlier));
    Ok(Outermost { folders: found.into_iter().map(|(_, folder)| folder).collect(), reports })
}

/// Whether a path that does not exist looks like a file's, and not a folder's.
fn has_file_name(path: &Path) -> bool {
    path.ends_with(KPTFILE)
        || path.file_name().is_some_and(|it| it.as_encoded_bytes().contains(&b'.'))
}

/// The first package below `folder` that is not among the sorted `rendered`, nor inside one.
fn package_left_out(folder: &Path, rendered: &[PathBuf], current: &Path) -> Option<PathBuf> {
    let listing = discover::list(folder, Scope::Render).ok()?;
    let mut packages =
        listing.packages.iter().filter_map(|it| outermost_package(&folder.join(it), current));
    packages.find(|package| rendered.binary_search(package).is_err())
}

fn hint_at(package: &Path) -> String {
    format!(
        "--outermost looks only upwards; use --all, or name the packages below, such as {}",
        display_path(package)
    )
}

/// The outermost package that holds the `absolute` path, looking no higher than its repository's root.
pub(super) fn outermost_folder(absolute: &Path) -> Option<&Path> {
    let top = files::repository_root(absolute);
    let folders =
        absolute.ancestors().take_while(|folder| top.is_none_or(|top| folder.starts_with(top)));
    folders.filter(|folder| folder.join(KPTFILE).is_file()).last()
}

/// As [`outermost_folder`], spelt from the `current` folder where it can be.
pub(super) fn outermost_package(path: &Path, current: &Path) -> Option<PathBuf> {
    let absolute = files::absolute(path, current);
    let package = outermost_folder(&absolute)?;
    Some(match package.strip_prefix(current) {
        Ok(below) => Path::new(".").join(below),
        Err(_) => package.to_owned(),
    })
}
