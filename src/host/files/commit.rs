//! Making a set of changes whole, or not at all.
//!
//! Every new text is first written to a temporary file beside its target, and forced to disk. Only
//! then are those renamed into place, in the order of [`turn`]. Each rename can be undone with a
//! rename, which needs no free space. A kill at any moment leaves each file wholly old or wholly new.
//!
//! Other programs heed no lock of ours, so each file is read once more just before it is replaced,
//! and again before that is undone. What someone else saved is never overwritten.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::replacement::{Replacement, refusal};
use super::temporary::{self, NewFolders};
use super::{Change, folder_of, io_error};
use crate::host::interrupt::Shield;
use crate::kube::kpt::KPTFILE;
use crate::text::{Report, Result};

/// The files that are to become executable, or to stop being so.
pub type Executables<'p> = HashMap<&'p Path, bool>;

pub fn commit(changes: &[Change]) -> Result<()> {
    commit_with_modes(changes, &Executables::new())
}

pub fn commit_with_modes(changes: &[Change], executables: &Executables<'_>) -> Result<()> {
    commit_with(changes, executables, |_| Ok(()))
}

/// Replaces existing files, each of which succeeds or fails by itself.
pub fn commit_each(changes: &[Change]) -> Result<Vec<Result<()>>> {
    if changes.is_empty() {
        return Ok(Vec::new());
    }
    let shield = Shield::raise()?;
    remove_stale_files(changes);
    let prepare = |change| Replacement::prepare(change, &mut NewFolders::default());
    let prepared: Vec<Result<Replacement<'_>>> = changes.par_iter().map(prepare).collect();
    sync(prepared.iter().flatten())?;
    Shield::check()?;
    let make = |replacement: Result<Replacement<'_>>| {
        let mut replacement = replacement?;
        replacement.make()?;
        shield.note_written(&replacement.change.path);
        Ok(())
    };
    Ok(prepared.into_par_iter().map(make).collect())
}

/// `before_each` lets a test act just before a file is replaced.
fn commit_with(
    changes: &[Change],
    executables: &Executables<'_>,
    before_each: impl Fn(&Path) -> io::Result<()>,
) -> Result<()> {
    if changes.is_empty() {
        return Ok(());
    }
    // Declared first, so that a signal takes effect only once all below has been cleaned up.
    let shield = Shield::raise()?;
    remove_stale_files(changes);
    let mut new_folders = NewFolders::default();
    let replacements = prepare_all(changes, &mut new_folders)?;
    for replacement in &replacements {
        if let Some(&is_executable) = executables.get(&*replacement.change.path) {
            replacement.set_executable(is_executable)?;
        }
    }
    sync(replacements.iter())?;
    Shield::check()?;
    let mut made = Vec::new();
    for mut replacement in replacements {
        let outcome = match before_each(&replacement.change.path) {
            Ok(()) => replacement.make(),
            Err(error) => Err(io_error("replace it", &replacement.change.path, &error)),
        };
        if let Err(error) = outcome {
            return Err(undo_all(made, error));
        }
        made.push(replacement);
    }
    new_folders.keep();
    changes.iter().for_each(|change| shield.note_written(&change.path));
    Ok(())
}

fn remove_stale_files(changes: &[Change]) {
    let folders: BTreeSet<&Path> = changes.iter().map(|change| folder_of(&change.path)).collect();
    folders.into_iter().for_each(temporary::remove_stale);
}

fn sync<'r>(replacements: impl Iterator<Item = &'r Replacement<'r>>) -> Result<()> {
    let new_files: Vec<&Path> = replacements.filter_map(Replacement::new_file).collect();
    temporary::sync(&new_files).map_err(|error| {
        io_error("force the new files in it to disk", folder_of(new_files[0]), &error)
    })
}

/// One replacement for each file, in the order in which they are to be made.
fn prepare_all<'c>(
    changes: &'c [Change],
    new_folders: &mut NewFolders,
) -> Result<Vec<Replacement<'c>>> {
    // A lone change has nothing to undo and nothing to conflict with.
    if let [change] = changes {
        return Ok(vec![Replacement::prepare(change, new_folders)?]);
    }
    let mut replacements = Vec::new();
    let mut by_target: HashMap<PathBuf, &Change> = HashMap::new();
    for change in changes {
        Shield::check()?;
        let mut replacement = Replacement::prepare(change, new_folders)?;
        // Finding this out now saves replacing other files and undoing that.
        replacement.check_is_as_read()?;
        replacement.back_up()?;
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
    replacements.sort_by_key(|it| turn(it.change));
    Ok(replacements)
}

/// New files come first and deletions later, so that a resource which moves is never in neither.
/// A Kptfile's lock records that its package is complete, so it comes last, after those below it.
fn turn(change: &Change) -> impl Ord + use<> {
    let is_kptfile = change.path.ends_with(KPTFILE);
    let lock = if is_kptfile { Some(Reverse(change.path.components().count())) } else { None };
    (lock, change.before.is_some(), change.after.is_none())
}

/// Undoes what was `made` before `error`, and adds to that whatever is left for the user to do.
fn undo_all(made: Vec<Replacement<'_>>, error: Report) -> Report {
    let remarks: Vec<_> = made.into_iter().rev().filter_map(|it| it.undo().err()).collect();
    if remarks.is_empty() { error } else { error.help(remarks.join("; ")) }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const CHANGED: &str = "it changed on disk since it was read, so it was left alone";

    struct Folder(tempfile::TempDir);

    impl Folder {
        fn new() -> Folder {
            Folder(tempfile::tempdir().unwrap())
        }

        fn join(&self, name: &str) -> PathBuf {
            self.0.path().join(name)
        }

        /// Writes `before` to the file.
        fn change(&self, name: &str, before: Option<&str>, after: Option<&str>) -> Change {
            let path = self.join(name);
            if let Some(text) = before {
                fs::write(&path, text).unwrap();
            }
            Change { path, before: before.map(Into::into), after: after.map(Into::into) }
        }

        /// Each file as `name=text`.
        fn listing(&self) -> Vec<String> {
            let line = |entry: walkdir::DirEntry| {
                let text = fs::read_to_string(entry.path()).unwrap_or_default();
                format!("{}={text}", entry.file_name().display())
            };
            let entries = walkdir::WalkDir::new(&self.0).min_depth(1).sort_by_file_name();
            entries.into_iter().map(Result::unwrap).map(line).collect()
        }
    }

    #[test]
    fn a_failure_at_any_file_undoes_those_before_it() {
        for failing in ["gone", "old", "new", "gone too"] {
            let folder = Folder::new();
            let changes = [
                folder.change("gone", Some("1"), None),
                folder.change("old", Some("2"), Some("3")),
                folder.change("a/b/new", None, Some("4")),
                folder.change("gone too", Some("5"), None),
            ];
            let before = folder.listing();
            let fail = |path: &Path| {
                if path.ends_with(failing) { Err(io::Error::other("no")) } else { Ok(()) }
            };
            let error = commit_with(&changes, &Executables::new(), fail).unwrap_err();
            assert!(error.message.contains("cannot replace it"));
            assert_eq!(folder.listing(), before, "{failing}");
        }
    }

    #[test]
    fn new_files_come_first_then_deletions_then_kptfiles_and_none_replaces_a_latecomer() {
        let folder = Folder::new();
        let changes = [
            folder.change("gone", Some("1"), None),
            folder.change("old", Some("2"), Some("3")),
            folder.change("new", None, Some("4")),
        ];
        let error = commit_with(&changes, &Executables::new(), |path| fs::write(path, "theirs"))
            .unwrap_err();
        assert_eq!(error.message, CHANGED);
        assert_eq!(folder.listing(), ["gone=1", "new=theirs", "old=2"]);

        fs::remove_file(folder.join("new")).unwrap();
        let kptfiles = [
            folder.change("Kptfile", None, Some("5")),
            folder.change("sub/Kptfile", None, Some("6")),
        ];
        let changes = [&kptfiles[..], &changes].concat();
        let order = std::cell::RefCell::new(Vec::new());
        commit_with(&changes, &Executables::new(), |path| {
            order.borrow_mut().push(path.to_owned());
            Ok(())
        })
        .unwrap();
        let names = ["new", "old", "gone", "sub/Kptfile", "Kptfile"];
        assert_eq!(order.take(), names.map(|name| folder.join(name)));
    }

    #[test]
    #[cfg(unix)]
    fn two_names_of_one_file_cannot_have_two_fates() {
        let folder = Folder::new();
        std::os::unix::fs::symlink(".", folder.join("here")).unwrap();
        std::os::unix::fs::symlink("file", folder.join("link")).unwrap();
        for changes in [
            [folder.change("new", None, Some("1")), folder.change("here/new", None, Some("2"))],
            [folder.change("file", Some("1"), None), folder.change("link", Some("1"), Some("2"))],
        ] {
            let before = folder.listing();
            assert!(commit(&changes).unwrap_err().message.contains("the same file"));
            assert_eq!(folder.listing(), before);
        }
    }

    #[test]
    fn a_file_that_changed_since_it_was_read_stops_everything() {
        let folder = Folder::new();
        let changes = ["a", "b"].map(|name| folder.change(name, Some("1"), Some("2")));
        fs::write(folder.join("b"), "theirs").unwrap();
        assert!(commit(&changes).unwrap_err().message.contains("changed on disk"));
        assert_eq!(folder.listing(), ["a=1", "b=theirs"]);
    }

    /// Commits a change of `a` and then of `b`. `meddle` runs in their folder between the two.
    fn commit_meddled(new_b: Option<&str>, meddle: impl Fn(&Folder)) -> (Report, Vec<String>) {
        let folder = Folder::new();
        let changes = [
            folder.change("a", Some("old a"), Some("new a")),
            folder.change("b", Some("old b"), new_b),
        ];
        let outcome = commit_with(&changes, &Executables::new(), |path| {
            if path.ends_with("b") {
                meddle(&folder);
            }
            Ok(())
        });
        (outcome.unwrap_err(), folder.listing())
    }

    #[test]
    fn a_save_at_the_last_moment_stays_and_the_earlier_replacements_are_undone() {
        for new_b in [Some("new b"), None] {
            let (error, files) =
                commit_meddled(new_b, |folder| fs::write(folder.join("b"), "theirs").unwrap());
            assert_eq!(error.message, CHANGED);
            assert_eq!(files, ["a=old a", "b=theirs"]);
        }
    }

    #[test]
    fn a_file_that_was_deleted_meanwhile_does_not_come_back() {
        let (error, files) =
            commit_meddled(Some("new b"), |folder| fs::remove_file(folder.join("b")).unwrap());
        assert_eq!(error.message, CHANGED);
        assert_eq!(files, ["a=old a"]);
    }

    #[test]
    fn undoing_overwrites_no_save_and_keeps_the_old_text_too() {
        let (error, files) = commit_meddled(Some("new b"), |folder| {
            fs::write(folder.join("a"), "their a").unwrap();
            fs::write(folder.join("b"), "their b").unwrap();
        });
        let (kept, text) = files[0].split_once('=').unwrap();
        assert_eq!(text, "old a");
        assert_eq!(files[1..], ["a=their a", "b=their b"]);
        assert!(error.help.as_ref().unwrap().ends_with(kept), "{error}");
    }
}
