//! Which files and subpackages a folder has.

use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;
use walkdir::WalkDir;

use crate::diagnostic::{Report, Result};
use crate::files;

pub(super) const KPTFILE: &str = "Kptfile";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Resources by package. A subpackage counts even where its parent's `.krmignore` hides it.
    Render,
    /// Resources as one list.
    Resources,
    /// Every YAML document, resource or not, for the commands that follow comments.
    Documents,
}

pub(super) struct Found {
    /// From the root, as the system spells it.
    pub relative: PathBuf,
    /// The index of its package.
    pub package: usize,
}

pub(super) struct Listing {
    /// Each package's folder from the root, parents first. The root is the first.
    pub packages: Vec<String>,
    /// In byte order of each folder's entries.
    pub files: Vec<Found>,
}

/// A folder that the walk is inside.
struct Open {
    package: usize,
    is_ignored: bool,
}

pub(super) fn list(root: &Path, scope: Scope) -> Result<Listing> {
    let mut listing = Listing { packages: Vec::new(), files: Vec::new() };
    let mut rules: Vec<Gitignore> = Vec::new();
    let mut open: Vec<Open> = Vec::new();
    let mut walk = WalkDir::new(root).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        let entry = entry.map_err(|error| match error.io_error() {
            Some(cause) => files::io_error("list it", error.path().unwrap_or(root), cause),
            None => Report::error(error.to_string()),
        })?;
        let relative = entry.path().strip_prefix(root).unwrap_or(entry.path());
        let is_folder = entry.depth() == 0 || entry.file_type().is_dir();
        open.truncate(entry.depth());
        let package = open.last().map_or(0, |parent| parent.package);
        let is_ignored = open.last().is_some_and(|parent| {
            let in_package = relative.strip_prefix(&listing.packages[package]).unwrap_or(relative);
            parent.is_ignored || rules[package].matched(in_package, is_folder).is_ignore()
        });
        if !is_folder {
            // Devices and pipes do not count.
            if !is_ignored
                && is_read(relative, scope)
                && (entry.file_type().is_file() || links_to_file(entry.path()))
            {
                listing.files.push(Found { relative: relative.to_owned(), package });
            }
        } else if entry.depth() > 0
            && (entry.file_name() == ".git" || is_ignored && scope != Scope::Render)
        {
            walk.skip_current_dir();
        } else if entry.depth() == 0 || entry.path().join(KPTFILE).is_file() {
            let ignore_file = Some(entry.path().join(".krmignore")).filter(|path| path.is_file());
            rules.push(ignore_file.map_or(Ok(Gitignore::empty()), |path| {
                files::read_ignore_file(&path, Path::new(""))
            })?);
            listing.packages.push(slashed(relative));
            open.push(Open { package: listing.packages.len() - 1, is_ignored: false });
        } else {
            open.push(Open { package, is_ignored });
        }
    }
    Ok(listing)
}

/// As in kpt, a link to a file counts as that file. One into `.git` does not.
fn links_to_file(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|target| target.is_file() && !files::is_in_git_folder(&target))
}

fn is_read(path: &Path, scope: Scope) -> bool {
    match path.file_name().and_then(|name| name.to_str()) {
        Some("Kustomization") => scope == Scope::Documents,
        _ => {
            files::has_yaml_name(path)
                || scope != Scope::Documents && path.extension().is_some_and(|it| it == "json")
        }
    }
}

/// A relative path with `/`, and each byte that is not UTF-8 as `%XX`, so that no two are alike.
pub(super) fn slashed(path: &Path) -> String {
    let mut text = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02X}")));
    }
    if cfg!(windows) { text.replace('\\', "/") } else { text }
}

/// The outermost package that holds `path`, looking no higher than its repository's root.
pub fn outermost_package(path: &Path, current: &Path) -> Option<PathBuf> {
    let absolute = files::absolute(path, current);
    let top = files::repository_root(&absolute);
    let folders =
        absolute.ancestors().take_while(|folder| top.is_none_or(|top| folder.starts_with(top)));
    let package = folders.filter(|folder| folder.join(KPTFILE).is_file()).last()?;
    Some(
        package
            .strip_prefix(current)
            .map_or(package.to_owned(), |below| Path::new(".").join(below)),
    )
}
