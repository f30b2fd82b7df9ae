//! Making a set of changes whole, or not at all.
//!
//! Every new text is first written to a temporary file beside its target. Only then are those
//! renamed into place: new files first, so that a resource which moves to one is never in neither.
//! Last of all are files deleted. Each step can be undone with a rename, which needs no free space.
//! A kill at any moment leaves each file wholly old or wholly new.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::{Change, folder_of, io_error};
use crate::diagnostic::{Report, Result};
use crate::interrupt::Shield;

pub fn commit(changes: &[Change]) -> Result<()> {
    commit_with(changes, |_| Ok(()))
}

/// `before_step` lets a test make a step fail.
fn commit_with(changes: &[Change], before_step: impl Fn(&Path) -> io::Result<()>) -> Result<()> {
    if changes.is_empty() {
        return Ok(());
    }
    // Declared first, so that a signal takes effect only once all below has been cleaned up.
    let _shield = Shield::raise()?;
    let mut new_folders = NewFolders(Vec::new());
    let mut steps = Vec::with_capacity(changes.len());
    let mut by_target: HashMap<PathBuf, &Change> = HashMap::new();
    let are_several = changes.len() > 1;
    for change in changes {
        Shield::check()?;
        let step = Step::prepare(change, are_several, &mut new_folders)?;
        let target = are_several.then(|| step.real_target()).transpose()?;
        match target.and_then(|target| by_target.insert(target, change)) {
            Some(other) if other.after != change.after => {
                return Err(Report::error(format!(
                    "it is the same file as {}, and the two would differ",
                    other.path.display()
                ))
                .in_file(&change.path));
            }
            Some(_) => {}
            None => steps.push(step),
        }
    }
    Shield::check()?;
    steps.sort_by_key(|step| (step.existed, step.replacement.is_none()));
    for done in 0..steps.len() {
        if let Err(error) = before_step(&steps[done].target).and_then(|()| steps[done].take()) {
            let error = io_error("replace it", &steps[done].target, &error);
            let stuck: Vec<String> =
                steps.drain(..done).rev().filter_map(|step| step.undo().err()).collect();
            return Err(if stuck.is_empty() { error } else { error.help(stuck.join("; ")) });
        }
    }
    new_folders.0.clear();
    Ok(())
}

/// Folders made for new files. They are removed again unless the commit succeeds.
struct NewFolders(Vec<PathBuf>);

impl NewFolders {
    fn make(&mut self, folder: &Path) -> io::Result<()> {
        let missing: Vec<&Path> =
            folder.ancestors().take_while(|it| *it != Path::new("") && !it.exists()).collect();
        missing
            .into_iter()
            .rev()
            .try_for_each(|folder| fs::create_dir(folder).map(|()| self.0.push(folder.to_owned())))
    }
}

impl Drop for NewFolders {
    fn drop(&mut self) {
        self.0.iter().rev().for_each(|folder| _ = fs::remove_dir(folder));
    }
}

struct Step {
    /// The file itself, with a link to it resolved, unless it is to be deleted.
    target: PathBuf,
    existed: bool,
    replacement: Option<TempPath>,
    /// The old file under a temporary name.
    backup: Option<TempPath>,
}

impl Step {
    fn prepare(change: &Change, needs_backup: bool, new_folders: &mut NewFolders) -> Result<Step> {
        let path = &change.path;
        let failed = |error: io::Error| io_error("write it", path, &error);
        let is_link = path.symlink_metadata().is_ok_and(|metadata| metadata.is_symlink());
        let target = if is_link && change.after.is_some() {
            path.canonicalize().map_err(failed)?
        } else {
            path.clone()
        };
        let folder = folder_of(&target);
        let metadata =
            change.before.as_ref().map(|_| target.metadata()).transpose().map_err(failed)?;
        if metadata.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return Err(Report::error("cannot write it: it is not a regular file")
                .in_file(path)
                .help("to print the result instead, pipe it to the path `-`"));
        }
        if metadata
            .as_ref()
            .is_some_and(|metadata| metadata.permissions().readonly() || !may_write(&target))
        {
            return Err(Report::error("cannot write it: it is read-only")
                .in_file(path)
                .help("make it writable, or exclude it"));
        }
        new_folders.make(folder).map_err(failed)?;
        let replacement = change
            .after
            .as_deref()
            .map(|bytes| write_temporary(folder, bytes, metadata.as_ref()))
            .transpose()
            .map_err(failed)?;
        let backup = change.before.as_deref().filter(|_| needs_backup).map(|bytes| {
            // Not every file system has hard links.
            temporary()
                .make_in(folder, |name| fs::hard_link(&target, name))
                .map(|link| link.into_temp_path())
                .or_else(|_| write_temporary(folder, bytes, metadata.as_ref()))
        });
        let backup = backup.transpose().map_err(failed)?;
        // Last, to leave another program the least time to slip a change in.
        let is_as_read = match &change.before {
            Some(before) => fs::read(&target).map_err(failed)? == *before,
            None => target.symlink_metadata().is_err(),
        };
        if !is_as_read {
            return Err(Report::error(
                "it changed on disk since it was read, so it was left alone",
            )
            .in_file(path)
            .help("run the command again"));
        }
        Ok(Step { existed: change.before.is_some(), target, replacement, backup })
    }

    /// The same for two names of one file, which links to it or to its folder can give it.
    fn real_target(&self) -> Result<PathBuf> {
        let folder = folder_of(&self.target)
            .canonicalize()
            .map_err(|error| io_error("write it", &self.target, &error))?;
        Ok(folder.join(self.target.file_name().unwrap_or_default()))
    }

    fn take(&mut self) -> io::Result<()> {
        // Where names ignore case, an earlier step may have made this very file.
        if !self.existed && self.target.symlink_metadata().is_ok() {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        match self.replacement.take() {
            Some(replacement) => replacement.persist(&self.target).map_err(|failure| failure.error),
            None => fs::remove_file(&self.target),
        }
    }

    /// An error says what the user must do by hand.
    fn undo(self) -> Result<(), String> {
        let target = self.target.display();
        match self.backup {
            Some(backup) => {
                backup.persist(&self.target).map_err(|failure| match failure.path.keep() {
                    Ok(kept) => format!(
                        "{target} could not be restored; its old text is in {}",
                        kept.display()
                    ),
                    Err(_) => format!("{target} could not be restored"),
                })
            }
            None if self.existed => Ok(()),
            None => fs::remove_file(&self.target)
                .map_err(|_| format!("the new file {target} could not be removed")),
        }
    }
}

fn temporary() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".yamlkeep-").suffix(".tmp");
    builder
}

/// A file with `bytes`, and with the mode and owner of `like` or else those of any new file.
fn write_temporary(folder: &Path, bytes: &[u8], like: Option<&Metadata>) -> io::Result<TempPath> {
    let create = |path: &Path| {
        let mut options = fs::File::options();
        // A secret must not be readable even for a moment.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(
            &mut options,
            if like.is_some() { 0o600 } else { 0o666 },
        );
        options.write(true).create_new(true).open(path)
    };
    let (mut file, path) = temporary().make_in(folder, create)?.into_parts();
    file.write_all(bytes)?;
    if let Some(like) = like {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, but a member may set its group.
            _ = fchown(&file, Some(like.uid()), Some(like.gid()))
                .or_else(|_| fchown(&file, None, Some(like.gid())));
        }
        file.set_permissions(like.permissions())?;
    }
    Ok(path)
}

/// Renaming over a file needs no right to write it, so that is asked apart.
fn may_write(path: &Path) -> bool {
    #[cfg(unix)]
    return rustix::fs::access(path, rustix::fs::Access::WRITE_OK)
        != Err(rustix::io::Errno::ACCESS);
    #[cfg(not(unix))]
    return path.exists();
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
        before.into_iter().for_each(|text| fs::write(folder.join(name), text).unwrap());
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
