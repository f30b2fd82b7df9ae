//! A package's folder: reading it as a snapshot, and making it match another.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::journal::{self, JOURNAL};
use super::{Address, File, Snapshot, compare};
use crate::host::files::{self, Change, Executables, io_error};
use crate::host::interrupt::Shield;
use crate::kube::kpt::KPTFILE;
use crate::text::{Code, Report, Result};

pub fn read_package(root: &Path) -> Result<Snapshot> {
    if root.join(JOURNAL).is_file() {
        return Err(half_done(root));
    }
    if !is_package(root) {
        let error = Report::error(format!("No Kptfile found at \"{}\"", root.display()));
        return Err(error.help("name a folder that `pkg get` made").coded(Code::Kptfile));
    }
    let mut files = read_folder(root, usize::MAX)?;
    if let Some(journal) = files.keys().find(|it| it.ends_with(JOURNAL)) {
        return Err(half_done(files::folder_of(&root.join(journal))));
    }
    files.retain(|path, _| !is_leftover(path));
    Ok(files)
}

fn is_package(root: &Path) -> bool {
    root.join(KPTFILE).is_file()
}

fn half_done(folder: &Path) -> Report {
    Report::error("a `pkg get` or `pkg update` was killed here, and is half done")
        .help("run that command again, with no --check or --diff")
        .coded(Code::Io)
        .in_file(folder)
}

/// Whether a file is ours and no part of a package. Only a run that is killed leaves one behind.
pub fn is_leftover(path: &Path) -> bool {
    let name = files::name_of(path).to_string_lossy();
    name == JOURNAL || (name.starts_with(".yamlkeep-") && name.ends_with(".tmp"))
}

/// Takes back what killed runs have half done in a package, and removes what they left. Gives a
/// warning for each. The caller holds the folder's lock.
pub fn recover(root: &Path) -> Result<Vec<Report>> {
    // A killed `get` leaves no package, and is for the next `get` to take back.
    if is_package(root) { clear_leftovers(root) } else { Ok(Vec::new()) }
}

fn clear_leftovers(root: &Path) -> Result<Vec<Report>> {
    let mut warnings = Vec::new();
    let mut leftovers = regular_files(root, usize::MAX)?;
    leftovers.retain(|path| is_leftover(path));
    // Temporary files go first, so that they keep no folder from being removed.
    leftovers.sort_by_key(|path| path.ends_with(JOURNAL));
    for path in leftovers {
        if path.ends_with(JOURNAL) {
            let folder = files::folder_of(&path);
            let found = read_folder(folder, usize::MAX)?;
            let Some(record) = found.get(Path::new(JOURNAL)) else { continue };
            let restored = journal::undo(&record.bytes, found.clone())
                .map_err(|error| error.in_file(&path))?;
            if restored != found {
                DiskChanges::new(folder, &found, &restored)?.replace_files()?;
                let warning =
                    Report::warning("took back the changes of a run that was killed half way");
                warnings.push(warning.coded(Code::Io).in_file(folder));
            }
        }
        fs::remove_file(&path).map_err(|error| io_error("remove it", &path, &error))?;
    }
    Ok(warnings)
}

/// Removes the folder that a killed `get` to the same destination has left half made.
pub fn recover_destination(address: &Address, named: &Path) -> Result<Vec<Report>> {
    let Some(folder) = half_made(address, named) else { return Ok(Vec::new()) };
    let warnings = clear_leftovers(&folder)?;
    // Deepest first. One that holds a file of the user's stays.
    for entry in walkdir::WalkDir::new(&folder).contents_first(true).into_iter().flatten() {
        _ = fs::remove_dir(entry.path());
    }
    if folder.exists() {
        let message = "a killed `pkg get` left this folder, and it has been changed since";
        return Err(Report::error(message).help("move it away").coded(Code::Io).in_file(folder));
    }
    Ok(warnings)
}

fn half_made(address: &Address, named: &Path) -> Option<PathBuf> {
    let folders = [named.to_owned(), named.join(address.default_name())];
    folders.into_iter().find(|it| it.join(JOURNAL).is_file() && !is_package(it))
}

/// The regular files down to `depth`. Links and `.git` are passed over.
pub fn read_folder(root: &Path, depth: usize) -> Result<Snapshot> {
    let mut snapshot = Snapshot::new();
    for path in regular_files(root, depth)? {
        let failed = |error| io_error("read it", &path, &error);
        let is_executable = files::is_executable(&path.metadata().map_err(failed)?);
        let file = File { bytes: fs::read(&path).map_err(failed)?, is_executable };
        snapshot.insert(path.strip_prefix(root).unwrap_or(&path).to_owned(), file);
    }
    Ok(snapshot)
}

fn regular_files(root: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    let walk = walkdir::WalkDir::new(root).min_depth(1).max_depth(depth).into_iter();
    for entry in walk.filter_entry(|it| !files::is_in_git_folder(it.file_name().as_ref())) {
        let entry = entry.map_err(|error| files::walk_error(error, root))?;
        if entry.file_type().is_file() {
            paths.push(entry.into_path());
        }
    }
    Ok(paths)
}

/// Where `get` puts a package: at `named`, or inside it if that is a folder already.
pub fn destination(address: &Address, named: &Path) -> Result<PathBuf> {
    if let Some(folder) = half_made(address, named) {
        return Err(half_done(&folder));
    }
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
    /// Each change's path from the root, and its two sides.
    files: Vec<(&'a Path, [Option<&'a File>; 2])>,
}

impl<'a> DiskChanges<'a> {
    pub fn new(root: &'a Path, old: &'a Snapshot, new: &'a Snapshot) -> Result<DiskChanges<'a>> {
        let mut on_disk = DiskChanges { root, changes: Vec::new(), files: Vec::new() };
        for name in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let files = [old.get(name), new.get(name)];
            let [before, after] = files;
            if File::is_same_on_disk(before, after) {
                continue;
            }
            if before.is_none() {
                check_is_free(root, name)?;
            }
            let [before, after] = files.map(|file| file.map(|it| it.bytes.clone()));
            on_disk.changes.push(Change { path: root.join(name), before, after });
            on_disk.files.push((name, files));
        }
        Ok(on_disk)
    }

    /// One for each change.
    pub fn diffs(&self) -> impl Iterator<Item = Vec<u8>> {
        let changes = self.changes.iter().zip(&self.files);
        changes.map(|(change, (_, [old, new]))| {
            compare::file_diff(&files::diff_path(&change.path), *old, *new)
        })
    }

    /// Makes all the changes, or none. After a kill, [`recover`] sees to that.
    pub fn commit(&self) -> Result<()> {
        if self.changes.is_empty() {
            return Ok(());
        }
        let _shield = Shield::raise()?;
        let is_new = fs::create_dir(self.root).is_ok();
        let outcome = journal::write(self.root, &self.files).and_then(|()| self.replace_files());
        _ = fs::remove_file(self.root.join(JOURNAL));
        if is_new && outcome.is_err() {
            _ = fs::remove_dir(self.root);
        }
        outcome
    }

    fn replace_files(&self) -> Result<()> {
        let mut executables = Executables::new();
        for (change, (_, [old, new])) in self.changes.iter().zip(&self.files) {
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
