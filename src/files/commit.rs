//! Making a set of changes whole, or not at all.
//!
//! Every new text is first written to a temporary file beside its target. Only then are those
//! renamed into place: new files first, so that a resource which moves to one is never in neither.
//! Last of all are files deleted. Each step can be undone with a rename, which needs no free space.
//! A kill at any moment leaves each file wholly old or wholly new.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::temporary::{self, NewFolders};
use super::{Change, folder_of, io_error, name_of};
use crate::diagnostic::{Code, Report, Result};
use crate::interrupt::Shield;

pub fn commit(changes: &[Change]) -> Result<()> {
    commit_with(changes, |_| Ok(()))
}

/// `before_each` lets a test step in just before a file is replaced.
fn commit_with(changes: &[Change], before_each: impl Fn(&Path) -> io::Result<()>) -> Result<()> {
    if changes.is_empty() {
        return Ok(());
    }
    // Declared first, so that a signal takes effect only once all below has been cleaned up.
    let _shield = Shield::raise()?;
    let mut new_folders = NewFolders::default();
    let replacements = prepare_all(changes, &mut new_folders)?;
    Shield::check()?;
    let mut made = Vec::new();
    for mut replacement in replacements {
        if let Err(error) = before_each(&replacement.target).and_then(|()| replacement.make()) {
            return Err(undo_all(made, io_error("replace it", &replacement.target, &error)));
        }
        made.push(replacement);
    }
    new_folders.keep();
    Ok(())
}

/// One replacement for each file, in the order in which they are to be made.
fn prepare_all<'c>(
    changes: &'c [Change],
    new_folders: &mut NewFolders,
) -> Result<Vec<Replacement<'c>>> {
    // A lone change has nothing to undo and nothing to clash with, and `fmt` makes thousands.
    if let [change] = changes {
        let replacement = Replacement::prepare(change, new_folders)?;
        replacement.check_is_as_read()?;
        return Ok(vec![replacement]);
    }
    let mut replacements = Vec::new();
    let mut by_target: HashMap<PathBuf, &Change> = HashMap::new();
    for change in changes {
        Shield::check()?;
        let mut replacement = Replacement::prepare(change, new_folders)?;
        replacement.back_up()?;
        replacement.check_is_as_read()?;
        match by_target.insert(replacement.real_target()?, change) {
            None => replacements.push(replacement),
            Some(other) if other.after == change.after => {}
            Some(other) => {
                let other = other.path.display();
                let message = format!("it is the same file as {other}, and the two would differ");
                return Err(refusal(change, message));
            }
        }
    }
    replacements.sort_by_key(|it| (it.change.before.is_some(), it.change.after.is_none()));
    Ok(replacements)
}

/// Undoes what was `made` before `error`, and adds to that whatever is left for the user to do.
fn undo_all(made: Vec<Replacement<'_>>, error: Report) -> Report {
    let mut remarks = Vec::new();
    for replacement in made.into_iter().rev() {
        if let Err(remark) = replacement.undo() {
            remarks.push(remark);
        }
    }
    if remarks.is_empty() { error } else { error.help(remarks.join("; ")) }
}

/// A change that needs only a rename or a removal to be made.
struct Replacement<'c> {
    change: &'c Change,
    /// The file itself, with a link to it resolved, unless it is to be deleted.
    target: PathBuf,
    /// Of the old file, if there is one.
    metadata: Option<Metadata>,
    new_file: Option<TempPath>,
    /// The old file under a temporary name.
    backup: Option<TempPath>,
}

impl<'c> Replacement<'c> {
    fn prepare(change: &'c Change, new_folders: &mut NewFolders) -> Result<Replacement<'c>> {
        let failed = |error: io::Error| io_error("write it", &change.path, &error);
        let target = if change.after.is_some() && change.path.is_symlink() {
            change.path.canonicalize().map_err(failed)?
        } else {
            change.path.clone()
        };
        let mut metadata = None;
        if change.before.is_some() {
            metadata = Some(writable_metadata(change, &target)?);
        }
        new_folders.make(folder_of(&target)).map_err(failed)?;
        let mut new_file = None;
        if let Some(bytes) = &change.after {
            new_file = Some(temporary::write(&target, bytes, metadata.as_ref()).map_err(failed)?);
        }
        Ok(Replacement { change, target, metadata, new_file, backup: None })
    }

    fn back_up(&mut self) -> Result<()> {
        if let Some(bytes) = &self.change.before {
            let backup = temporary::back_up(&self.target, bytes, self.metadata.as_ref());
            self.backup = Some(backup.map_err(|error| self.cannot("write it", &error))?);
        }
        Ok(())
    }

    /// The same for two names of one file, which links to it or to its folder can give it.
    fn real_target(&self) -> Result<PathBuf> {
        let folder = folder_of(&self.target).canonicalize();
        Ok(folder.map_err(|error| self.cannot("write it", &error))?.join(name_of(&self.target)))
    }

    fn check_is_as_read(&self) -> Result<()> {
        let is_as_read = match &self.change.before {
            Some(before) => {
                fs::read(&self.target).map_err(|error| self.cannot("write it", &error))? == *before
            }
            None => self.target.symlink_metadata().is_err(),
        };
        if is_as_read {
            return Ok(());
        }
        Err(refusal(self.change, "it changed on disk since it was read, so it was left alone")
            .help("run the command again"))
    }

    fn make(&mut self) -> io::Result<()> {
        // Where names ignore case, an earlier replacement may have made this very file.
        if self.change.before.is_none() && self.target.symlink_metadata().is_ok() {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        match self.new_file.take() {
            Some(new_file) => new_file.persist(&self.target).map_err(|failure| failure.error),
            None => fs::remove_file(&self.target),
        }
    }

    /// An error says what the user must do by hand.
    fn undo(self) -> Result<(), String> {
        let target = self.target.display();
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

/// Leaves `backup` on disk, and gives the end of a sentence that says where.
fn keep_backup(backup: TempPath) -> String {
    match backup.keep() {
        Ok(kept) => format!("; its old text is in {}", kept.display()),
        Err(_) => String::new(),
    }
}

/// The metadata of `target`, unless it is a file that must not be replaced.
fn writable_metadata(change: &Change, target: &Path) -> Result<Metadata> {
    let metadata = target.metadata().map_err(|error| io_error("write it", &change.path, &error))?;
    if !metadata.is_file() {
        return Err(refusal(change, "cannot write it: it is not a regular file")
            .help("to print the result instead, pipe it to the path `-`"));
    }
    if metadata.permissions().readonly() || !may_write(target) {
        return Err(refusal(change, "cannot write it: it is read-only")
            .help("make it writable, or exclude it"));
    }
    Ok(metadata)
}

/// Renaming over a file needs no right to write it, so that is asked apart.
fn may_write(path: &Path) -> bool {
    #[cfg(unix)]
    return rustix::fs::access(path, rustix::fs::Access::WRITE_OK)
        != Err(rustix::io::Errno::ACCESS);
    #[cfg(not(unix))]
    return path.exists();
}

fn refusal(change: &Change, message: impl Into<String>) -> Report {
    Report::error(message).coded(Code::Io).in_file(&change.path)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listing(folder: &Path) -> Vec<(String, String)> {
        let entries = walkdir::WalkDir::new(folder)
            .min_depth(1)
            .sort_by_file_name()
            .into_iter()
            .map(Result::unwrap);
        entries
            .map(|entry| {
                (
                    entry.file_name().to_string_lossy().into_owned(),
                    fs::read_to_string(entry.path()).unwrap_or_default(),
                )
            })
            .collect()
    }

    fn change(folder: &Path, name: &str, before: Option<&str>, after: Option<&str>) -> Change {
        if let Some(text) = before {
            fs::write(folder.join(name), text).unwrap();
        }
        Change {
            path: folder.join(name),
            before: before.map(Into::into),
            after: after.map(Into::into),
        }
    }

    #[test]
    fn a_failure_at_any_step_undoes_those_before_it() {
        for failing in ["gone", "old", "new", "gone too"] {
            let folder = tempfile::tempdir().unwrap();
            let change = |name, before, after| change(folder.path(), name, before, after);
            let changes = [
                change("gone", Some("1"), None),
                change("old", Some("2"), Some("3")),
                change("a/b/new", None, Some("4")),
                change("gone too", Some("5"), None),
            ];
            let before = listing(folder.path());
            let fail = |path: &Path| {
                if path.ends_with(failing) { Err(io::Error::other("no")) } else { Ok(()) }
            };
            assert!(commit_with(&changes, fail).unwrap_err().message.contains("cannot replace it"));
            assert_eq!(listing(folder.path()), before, "{failing}");
        }
    }

    #[test]
    fn new_files_come_first_and_deletions_last_and_none_replaces_a_latecomer() {
        let folder = tempfile::tempdir().unwrap();
        let change = |name, before, after| change(folder.path(), name, before, after);
        let changes = [
            change("gone", Some("1"), None),
            change("old", Some("2"), Some("3")),
            change("new", None, Some("4")),
        ];
        let error = commit_with(&changes, |path| fs::write(path, "theirs")).unwrap_err();
        assert_eq!(error.message, "cannot replace it: entity already exists");
        assert_eq!(
            listing(folder.path()),
            [("gone", "1"), ("new", "theirs"), ("old", "2")]
                .map(|(name, text)| (name.into(), text.into()))
        );

        fs::remove_file(folder.path().join("new")).unwrap();
        let order = std::cell::RefCell::new(Vec::new());
        commit_with(&changes, |path| {
            order.borrow_mut().push(path.to_owned());
            Ok(())
        })
        .unwrap();
        assert_eq!(order.take(), ["new", "old", "gone"].map(|name| folder.path().join(name)));
    }

    #[test]
    #[cfg(unix)]
    fn two_names_of_one_file_cannot_have_two_fates() {
        let folder = tempfile::tempdir().unwrap();
        let change = |name, before, after| change(folder.path(), name, before, after);
        std::os::unix::fs::symlink(".", folder.path().join("here")).unwrap();
        std::os::unix::fs::symlink("file", folder.path().join("link")).unwrap();
        for changes in [
            [change("new", None, Some("1")), change("here/new", None, Some("2"))],
            [change("file", Some("1"), None), change("link", Some("1"), Some("2"))],
        ] {
            let before = listing(folder.path());
            assert!(commit(&changes).unwrap_err().message.contains("the same file"));
            assert_eq!(listing(folder.path()), before);
        }
    }

    #[test]
    fn a_file_that_changed_since_it_was_read_stops_everything() {
        let folder = tempfile::tempdir().unwrap();
        let changes = [
            change(folder.path(), "a", Some("1"), Some("2")),
            change(folder.path(), "b", Some("1"), Some("2")),
        ];
        fs::write(folder.path().join("b"), "theirs").unwrap();
        assert!(commit(&changes).unwrap_err().message.contains("changed on disk"));
        assert_eq!(
            listing(folder.path()),
            [("a".into(), "1".into()), ("b".into(), "theirs".into())]
        );
    }
}
