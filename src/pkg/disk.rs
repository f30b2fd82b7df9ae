//! A package's folder: reading it as a snapshot, and making it match another.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::{Address, File, Snapshot, compare};
use crate::diagnostic::{Code, Report, Result};
use crate::files::{self, Change, Executables, io_error};
use crate::kube::kpt::KPTFILE;

pub fn read_package(root: &Path) -> Result<Snapshot> {
    if !root.join(KPTFILE).is_file() {
        let error = Report::error(format!("No Kptfile found at \"{}\"", root.display()));
        return Err(error.help("name a folder that `pkg get` made").coded(Code::Kptfile));
    }
    read_folder(root, usize::MAX)
}

/// The regular files down to `depth`. Links and `.git` are passed over.
pub fn read_folder(root: &Path, depth: usize) -> Result<Snapshot> {
    let mut snapshot = Snapshot::new();
    let walk = walkdir::WalkDir::new(root).min_depth(1).max_depth(depth).into_iter();
    for entry in walk.filter_entry(|it| !files::is_in_git_folder(it.file_name().as_ref())) {
        let entry = entry.map_err(|error| {
            let path = error.path().unwrap_or(root).to_owned();
            io_error(
                "list it",
                &path,
                &error.into_io_error().unwrap_or_else(|| std::io::ErrorKind::Other.into()),
            )
        })?;
        if entry.file_type().is_file() {
            let path = entry.path();
            let failed = |error| io_error("read it", path, &error);
            let is_executable = files::is_executable(&path.metadata().map_err(failed)?);
            let file = File { bytes: fs::read(path).map_err(failed)?, is_executable };
            snapshot.insert(path.strip_prefix(root).unwrap_or(path).to_owned(), file);
        }
    }
    Ok(snapshot)
}

/// Where `get` puts a package: at `named`, or inside it if that is a folder already.
pub fn destination(address: &Address, named: &Path) -> Result<PathBuf> {
    let folder = if named.is_dir() { named.join(address.default_name()) } else { named.to_owned() };
    let folder = folder.strip_prefix(".").unwrap_or(&folder);
    let refusal = |message: &str| Err(Report::error(message).coded(Code::Io).in_file(folder));
    if folder.symlink_metadata().is_ok() || folder == Path::new("") {
        return refusal("the destination already exists");
    }
    if !files::folder_of(folder).is_dir() {
        return refusal("the folder above the destination does not exist");
    }
    Ok(folder.to_owned())
}

pub fn name_of_folder(folder: &Path) -> Result<String> {
    let absolute = files::absolute(folder, &files::current_folder()?);
    Ok(files::name_of(&absolute).to_string_lossy().into_owned())
}

/// What turns the files below a folder from one snapshot into another.
pub struct DiskChanges<'a> {
    root: &'a Path,
    pub changes: Vec<Change>,
    /// The two sides of each change.
    files: Vec<[Option<&'a File>; 2]>,
}

impl<'a> DiskChanges<'a> {
    pub fn new(root: &'a Path, old: &'a Snapshot, new: &'a Snapshot) -> Result<DiskChanges<'a>> {
        let mut on_disk = DiskChanges { root, changes: Vec::new(), files: Vec::new() };
        for name in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let files = [old.get(name), new.get(name)];
            let [before, after] = files;
            // Windows has no such mode.
            let is_same = before.map(|it| &it.bytes) == after.map(|it| &it.bytes)
                && (before == after || cfg!(windows));
            if is_same {
                continue;
            }
            if before.is_none() {
                check_is_free(root, name)?;
            }
            let [before, after] = files.map(|file| file.map(|it| it.bytes.clone()));
            on_disk.changes.push(Change { path: root.join(name), before, after });
            on_disk.files.push(files);
        }
        Ok(on_disk)
    }

    /// One for each change.
    pub fn diffs(&self) -> impl Iterator<Item = Vec<u8>> {
        let changes = self.changes.iter().zip(&self.files);
        changes.map(|(change, [old, new])| {
            compare::file_diff(&files::diff_path(&change.path), *old, *new)
        })
    }

    /// Makes all the changes, or none.
    pub fn commit(&self) -> Result<()> {
        let mut executables = Executables::new();
        for (change, [old, new]) in self.changes.iter().zip(&self.files) {
            let [was, is] = [old, new].map(|file| file.is_some_and(|it| it.is_executable));
            if was != is {
                executables.insert(&change.path, is);
            }
        }
        files::commit_with_modes(&self.changes, &executables)?;
        for change in self.changes.iter().filter(|it| it.after.is_none()) {
            for folder in change.path.ancestors().skip(1).take_while(|it| *it != self.root) {
                // Only an empty folder can be removed.
                _ = fs::remove_dir(folder);
            }
        }
        Ok(())
    }
}

/// A local link may lead anywhere, so no new file is written through one.
fn check_is_free(root: &Path, name: &Path) -> Result<()> {
    for part in name.ancestors().take_while(|it| *it != Path::new("")) {
        let path = root.join(part);
        if path.symlink_metadata().is_ok_and(|it| part == name || !it.is_dir()) {
            let what = if path.is_symlink() {
                "link"
            } else if path.is_dir() {
                "folder"
            } else {
                "file"
            };
            let message = format!("this {what} is in the way of the new file `{}`", name.display());
            return Err(Report::error(message).help("move it away").coded(Code::Io).in_file(path));
        }
    }
    Ok(())
}
