//! One file's part of a commit: prepared, made, and perhaps undone.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::temporary::{self, NewFolders};
use super::{Change, folder_of, io_error, name_of};
use crate::text::{Code, Report, Result};

/// A change that needs only a rename or a removal to be made.
pub(super) struct Replacement<'c> {
    pub change: &'c Change,
    /// The file itself, with a link to it resolved, unless it is to be deleted.
    target: PathBuf,
    new_file: Option<TempPath>,
    /// The old file under a temporary name.
    backup: Option<TempPath>,
}

impl<'c> Replacement<'c> {
    pub fn prepare(change: &'c Change, new_folders: &mut NewFolders) -> Result<Replacement<'c>> {
        let failed = |error: io::Error| io_error("write it", &change.path, &error);
        let target = if change.after.is_some() && change.path.is_symlink() {
            change.path.canonicalize().map_err(failed)?
        } else {
            change.path.clone()
        };
        let replaces = change.before.is_some();
        if replaces {
            check_is_writable(change, &target)?;
        }
        new_folders.make(folder_of(&target)).map_err(failed)?;
        let mut new_file = None;
        if let Some(bytes) = &change.after {
            new_file = Some(temporary::write(&target, bytes, replaces).map_err(failed)?);
        }
        Ok(Replacement { change, target, new_file, backup: None })
    }

    pub fn new_file(&self) -> Option<&Path> {
        self.new_file.as_deref()
    }

    pub fn set_executable(&self, is_executable: bool) -> Result<()> {
        let Some(new_file) = &self.new_file else { return Ok(()) };
        temporary::set_executable(new_file, is_executable)
            .map_err(|error| self.cannot("write it", &error))
    }

    pub fn back_up(&mut self) -> Result<()> {
        if let Some(bytes) = &self.change.before {
            let backup = temporary::back_up(&self.target, bytes);
            self.backup = Some(backup.map_err(|error| self.cannot("write it", &error))?);
        }
        Ok(())
    }

    /// The same for two names of one file, which links to it or to its folder can give it.
    pub fn real_target(&self) -> Result<PathBuf> {
        let folder = folder_of(&self.target).canonicalize();
        Ok(folder.map_err(|error| self.cannot("write it", &error))?.join(name_of(&self.target)))
    }

    pub fn check_is_as_read(&self) -> Result<()> {
        match holds(&self.target, self.change.before.as_deref()) {
            Ok(true) => Ok(()),
            Ok(false) => Err(changed_meanwhile(self.change)),
            Err(error) => Err(self.cannot("write it", &error)),
        }
    }

    pub fn make(&mut self) -> Result<()> {
        // Where names ignore case, this also finds a file that an earlier replacement has made.
        self.check_is_as_read()?;
        let made = match self.new_file.take() {
            Some(new_file) => new_file.persist(&self.target).map_err(|failure| failure.error),
            None => fs::remove_file(&self.target),
        };
        made.map_err(|error| self.cannot("replace it", &error))
    }

    /// An error says what the user must do by hand.
    pub fn undo(self) -> Result<(), String> {
        let target = self.target.display();
        if !holds(&self.target, self.change.after.as_deref()).unwrap_or(false) {
            let old_text = self.backup.map(keep_backup).unwrap_or_default();
            return Err(format!(
                "{target} changed again after it was written, and stays so{old_text}"
            ));
        }
        let Some(backup) = self.backup else {
            return fs::remove_file(&self.target)
                .map_err(|_| format!("the new file {target} could not be removed"));
        };
        backup.persist(&self.target).map_err(|failure| {
            format!("{target} could not be restored{}", keep_backup(failure.path))
        })
    }

    fn cannot(&self, action: &str, error: &io::Error) -> Report {
        io_error(action, &self.change.path, error)
    }
}

/// Whether `path` has exactly these bytes, or for `None` does not exist.
fn holds(path: &Path, expected: Option<&[u8]>) -> io::Result<bool> {
    let Some(expected) = expected else { return Ok(path.symlink_metadata().is_err()) };
    match fs::read(path) {
        Ok(bytes) => Ok(bytes == expected),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error),
    }
}

/// Leaves `backup` on disk, under a name that no later run takes for stale, and gives the end of a
/// sentence that says where.
fn keep_backup(backup: TempPath) -> String {
    let kept = backup.with_extension("orig");
    match backup.persist(&kept) {
        Ok(()) => format!("; its old text is in {}", kept.display()),
        Err(_) => String::new(),
    }
}

fn check_is_writable(change: &Change, target: &Path) -> Result<()> {
    let metadata = target.metadata().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => changed_meanwhile(change),
        _ => io_error("write it", &change.path, &error),
    })?;
    if !metadata.is_file() {
        return Err(refusal(change, "cannot write it: it is not a regular file")
            .help("to print the result instead, pipe it to the path `-`"));
    }
    if metadata.permissions().readonly() || !may_write(target) {
        return Err(refusal(change, "cannot write it: it is read-only")
            .help("make it writable, or exclude it"));
    }
    Ok(())
}

/// Renaming over a file needs no right to write it, so that is asked apart.
fn may_write(path: &Path) -> bool {
    #[cfg(unix)]
    return rustix::fs::access(path, rustix::fs::Access::WRITE_OK)
        != Err(rustix::io::Errno::ACCESS);
    #[cfg(not(unix))]
    return path.exists();
}

fn changed_meanwhile(change: &Change) -> Report {
    refusal(change, "it changed on disk since it was read, so it was left alone")
        .help("run the command again")
}

pub(super) fn refusal(change: &Change, message: impl Into<String>) -> Report {
    Report::error(message).coded(Code::Io).in_file(&change.path)
}
