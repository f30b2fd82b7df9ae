//! The files that a build sees: those on the disk, but for some that are given otherwise.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use crate::host::files;
use crate::text::Result;

/// The default is the disk as it is.
#[derive(Clone, Default)]
pub struct Disk {
    /// By real path: an editor's unsaved text, or a file as a commit has it. `None` hides a file.
    pub replaced: BTreeMap<PathBuf, Option<Vec<u8>>>,
    /// The links that a commit has otherwise than the disk, each with the path that it holds.
    pub links: BTreeMap<PathBuf, PathBuf>,
}

/// What is at a path, which has no link in it.
pub enum Found {
    File(PathBuf),
    Folder(PathBuf),
}

impl Disk {
    /// Follows `path` from the real folder `start`. As in kustomize, `..` is resolved by spelling
    /// before any link is.
    pub fn find(&self, start: &Path, path: &Path) -> io::Result<Found> {
        let mut path = files::absolute(path, start);
        // As many rounds as there are links, so that a loop of them ends.
        for _ in 0..self.links.len() {
            let Some(link) = path.ancestors().find(|it| self.links.contains_key(*it)) else {
                break;
            };
            let target = self.links[link].join(path.strip_prefix(link).unwrap_or(link));
            path = files::absolute(&target, files::folder_of(link));
        }
        match self.replaced.get(&path) {
            Some(Some(_)) => return Ok(Found::File(path)),
            _ if self.added_below(&path).next().is_some() => return Ok(Found::Folder(path)),
            _ if self.is_hidden(&path) => return Err(io::ErrorKind::NotFound.into()),
            _ => {}
        }
        // Asking the system for a real path costs a call for each of its parts.
        let mut metadata = path.symlink_metadata()?;
        let mut unknown_folders = path.ancestors().skip(1).take_while(|it| !start.starts_with(it));
        if metadata.is_symlink() || unknown_folders.any(Path::is_symlink) {
            path = path.canonicalize()?;
            metadata = path.metadata()?;
        }
        match metadata.file_type() {
            kind if kind.is_dir() => Ok(Found::Folder(path)),
            kind if kind.is_file() => Ok(Found::File(path)),
            _ => Err(io::Error::other("it is neither a file nor a folder")),
        }
    }

    /// `shown` is what messages call it.
    pub fn read(&self, real: &Path, shown: &Path) -> Result<Vec<u8>> {
        match self.replaced.get(real) {
            Some(Some(bytes)) => Ok(bytes.clone()),
            Some(None) => Err(files::io_error("read it", shown, &io::ErrorKind::NotFound.into())),
            None => files::read_bytes(real).map_err(|mut error| {
                error.file = None;
                error.in_file(shown)
            }),
        }
    }

    /// The names in a real folder, in order.
    pub fn list(&self, folder: &Path) -> io::Result<BTreeSet<OsString>> {
        let added =
            self.added_below(folder).filter_map(|it| it.strip_prefix(folder).ok()?.iter().next());
        let mut names: BTreeSet<OsString> = added.map(ToOwned::to_owned).collect();
        if !names.is_empty() && !folder.is_dir() {
            return Ok(names);
        }
        for entry in folder.read_dir()? {
            let entry = entry?;
            if !matches!(self.replaced.get(&entry.path()), Some(None)) {
                names.insert(entry.file_name());
            }
        }
        Ok(names)
    }

    /// What is hidden may be a link to a folder.
    fn is_hidden(&self, path: &Path) -> bool {
        !self.replaced.is_empty()
            && path.ancestors().any(|it| matches!(self.replaced.get(it), Some(None)))
    }

    fn added_below<'d>(&'d self, folder: &'d Path) -> impl Iterator<Item = &'d PathBuf> {
        let after = self.replaced.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        after
            .take_while(move |(path, _)| path.starts_with(folder))
            .filter(|it| it.1.is_some())
            .map(|it| it.0)
    }
}
