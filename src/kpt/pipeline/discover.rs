//! Which files and subpackages a folder has.

use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;
use walkdir::{DirEntry, WalkDir};

use crate::host::files;
use crate::text::Result;

pub(super) use crate::kube::kpt::KPTFILE;

/// What a folder is read for, which decides the files and documents that count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Resources by package. A subpackage counts even where its parent's `.krmignore` hides it.
    Render,
    /// Resources as one list.
    Resources,
    /// Every YAML document, resource or not, for the commands that follow comments.
    Documents,
}

pub(super) struct ListedFile {
    /// From the root, as the system spells it.
    pub relative: PathBuf,
    /// The index of its package.
    pub package: usize,
}

#[derive(Default)]
pub(super) struct Listing {
    /// Each package's folder from the root, parents first. The root is the first.
    pub packages: Vec<String>,
    /// In byte order of each folder's entries.
    pub files: Vec<ListedFile>,
}

/// A folder that the walk is inside.
#[derive(Clone, Copy, Default)]
struct OpenFolder {
    package: usize,
    is_ignored: bool,
}

pub(super) fn list(root: &Path, scope: Scope) -> Result<Listing> {
    let mut listing = Listing::default();
    // The `.krmignore` of each package.
    let mut rules: Vec<Gitignore> = Vec::new();
    let mut open: Vec<OpenFolder> = Vec::new();
    // Siblings differ only in their names, and cutting those out would take longer than the walk.
    let by_name = |a: &DirEntry, b: &DirEntry| a.path().as_os_str().cmp(b.path().as_os_str());
    let mut walk = WalkDir::new(root).sort_by(by_name).into_iter();
    while let Some(entry) = walk.next() {
        let entry = entry.map_err(|error| files::walk_error(error, root))?;
        let relative = entry.path().strip_prefix(root).unwrap_or(entry.path());
        let is_root = entry.depth() == 0;
        let is_folder = is_root || entry.file_type().is_dir();
        open.truncate(entry.depth());
        let OpenFolder { package, mut is_ignored } = open.last().copied().unwrap_or_default();
        if !is_root && !is_ignored {
            let in_package = relative.strip_prefix(&listing.packages[package]).unwrap_or(relative);
            is_ignored = rules[package].matched(in_package, is_folder).is_ignore();
        }

        if !is_folder {
            // Devices and pipes do not count.
            if !is_ignored
                && is_read(relative, scope)
                && (entry.file_type().is_file() || links_to_file(entry.path()))
            {
                listing.files.push(ListedFile { relative: relative.to_owned(), package });
            }
        } else if (!is_root && entry.file_name() == ".git")
            || (is_ignored && scope != Scope::Render)
        {
            walk.skip_current_dir();
        } else if is_root || entry.path().join(KPTFILE).is_file() {
            open.push(OpenFolder { package: listing.packages.len(), is_ignored: false });
            listing.packages.push(slashed(relative));
            rules.push(read_krmignore(entry.path())?);
        } else {
            open.push(OpenFolder { package, is_ignored });
        }
    }
    Ok(listing)
}

fn read_krmignore(folder: &Path) -> Result<Gitignore> {
    let path = folder.join(".krmignore");
    if !path.is_file() {
        return Ok(Gitignore::empty());
    }
    files::read_ignore_file(&path, Path::new(""), files::Anchoring::Kpt)
}

/// As in kpt, a link to a file counts as that file. One into `.git` does not.
fn links_to_file(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|target| target.is_file() && !files::is_in_git_folder(&target))
}

fn is_read(path: &Path, scope: Scope) -> bool {
    if files::is_apple_double(path) {
        return false;
    }
    if path.ends_with("Kustomization") {
        return scope == Scope::Documents;
    }
    if path.extension().is_some_and(|extension| extension == "json") {
        return scope != Scope::Documents;
    }
    files::has_yaml_name(path)
}

/// A relative path with `/`, and each byte that is not UTF-8 as `%XX`, so that no two are alike.
pub fn slashed(path: &Path) -> String {
    let mut text = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02X}")));
    }
    if cfg!(windows) { text.replace('\\', "/") } else { text }
}
