//! Taking turns with other runs that write to the same files.
//!
//! The locks are on folders, because files get replaced and a lock file would litter the tree. A run
//! locks the folder that it works in exclusively, and each folder above that shared:
//!
//! | Run | `/` | `/repo` | `/repo/a` | `/repo/b` |
//! |---|---|---|---|---|
//! | `fmt /repo` | shared | exclusive | | |
//! | `render /repo/a` | shared | shared | exclusive | |
//! | `fmt /repo/b/c.yaml` | shared | shared | | exclusive |
//!
//! So the first of these runs alone, and the other two may run together. A run takes all of its
//! locks or none, so no two can wait for each other.
//!
//! Where there is no lock to be had, a run goes on without: [`super::commit`] still refuses to
//! replace a file that changed since it was read.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::host::process;
use crate::text::{Code, Report};

/// Any program can lock a folder, even one that is waiting for us, so our wait must end.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// A shorter wait is not worth a message.
const SILENT_WAIT: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_millis(5);
/// Each lock is an open file, and macOS allows only 256 of those.
const MOST_LOCKS: usize = 64;

/// Keeps other runs from writing to some files, until it is dropped or the process ends.
#[must_use]
#[derive(Default)]
pub struct Lock {
    _folders: Vec<File>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Access {
    Shared,
    Exclusive,
}

/// Real paths, each folder before those inside it.
type Claims = BTreeMap<PathBuf, Access>;

impl Lock {
    /// Waits for its turn at the files that `paths` name or hold. Take it before reading them.
    /// `tell` hears of a long wait.
    pub fn take(paths: &[impl AsRef<Path>], tell: impl FnMut(Report)) -> Lock {
        // The run that started this one may hold the lock, and keeps it until this one ends.
        if process::is_nested() {
            return Lock::try_take(&claims(paths)).unwrap_or_default();
        }
        Lock::wait_for(&claims(paths), LONGEST_WAIT, tell)
    }

    fn wait_for(claims: &Claims, longest: Duration, mut tell: impl FnMut(Report)) -> Lock {
        let started = Instant::now();
        let mut has_told = false;
        loop {
            let busy_folder = match Lock::try_take(claims) {
                Ok(lock) => return lock,
                Err(folder) => folder,
            };
            if started.elapsed() >= longest {
                let warning =
                    Report::warning("it is still locked, so this run goes on without its turn")
                        .help("a file that changes meanwhile is not overwritten");
                tell(warning.coded(Code::Io).in_file(busy_folder));
                return Lock::default();
            }
            if !has_told && started.elapsed() >= SILENT_WAIT {
                let notice = Report::info("waiting for another run that has locked this folder");
                tell(notice.coded(Code::Io).in_file(busy_folder));
                has_told = true;
            }
            std::thread::sleep(PAUSE);
        }
    }

    /// An error is a folder that someone else holds.
    fn try_take(claims: &Claims) -> Result<Lock, &Path> {
        let mut folders = Vec::new();
        for (path, access) in claims {
            // We may have no right to read it, and Windows opens no folder.
            let Ok(folder) = File::open(path) else { continue };
            let outcome = match access {
                Access::Shared => folder.try_lock_shared(),
                Access::Exclusive => folder.try_lock(),
            };
            match outcome {
                Ok(()) => folders.push(folder),
                Err(TryLockError::WouldBlock) => return Err(path),
                // Not every file system has locks.
                Err(TryLockError::Error(_)) => {}
            }
        }
        Ok(Lock { _folders: folders })
    }
}

fn claims(paths: &[impl AsRef<Path>]) -> Claims {
    let mut folders: Vec<PathBuf> =
        paths.iter().filter_map(|path| real_folder(path.as_ref())).collect();
    folders.sort();
    folders.dedup_by(|later, earlier| later.starts_with(earlier));
    let claims = claims_on(&folders);
    if claims.len() > MOST_LOCKS
        && let [first, .., last] = &folders[..]
        && let Some(around_all) = first.ancestors().find(|folder| last.starts_with(folder))
    {
        return claims_on(&[around_all.to_owned()]);
    }
    claims
}

/// None of `folders` is inside another.
fn claims_on(folders: &[PathBuf]) -> Claims {
    let mut claims = Claims::new();
    for folder in folders {
        claims.insert(folder.clone(), Access::Exclusive);
        for above in folder.ancestors().skip(1) {
            claims.insert(above.to_owned(), Access::Shared);
        }
    }
    claims
}

/// The folder that `path` is or is in. `None` for what is never replaced, such as a pipe.
fn real_folder(path: &Path) -> Option<PathBuf> {
    let real = path.canonicalize().ok()?;
    match real.metadata().ok()? {
        metadata if metadata.is_dir() => Some(real),
        metadata if metadata.is_file() => real.parent().map(Path::to_owned),
        _ => None,
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn runs_take_turns_only_where_their_files_overlap() {
        let root = tempfile::tempdir().unwrap();
        let path = |name: &str| root.path().join(name);
        std::fs::create_dir_all(path("a/deep")).unwrap();
        std::fs::create_dir(path("b")).unwrap();
        std::fs::write(path("a/file"), "").unwrap();
        std::os::unix::fs::symlink("../a/file", path("b/link")).unwrap();

        let _held = Lock::try_take(&claims(&[path("a"), path("a/deep"), path("a/file")])).unwrap();
        let is_free = |name: &str| Lock::try_take(&claims(&[path(name)])).is_ok();
        for name in ["", "a", "a/deep", "a/file", "b/link", "b/../a"] {
            assert!(!is_free(name), "{name}");
        }
        assert!(is_free("b") && is_free("missing"));
    }

    #[test]
    fn many_folders_are_locked_as_the_one_around_them() {
        let root = tempfile::tempdir().unwrap();
        let folders: Vec<PathBuf> =
            (0..MOST_LOCKS).map(|number| root.path().join(number.to_string())).collect();
        for folder in &folders {
            std::fs::create_dir(folder).unwrap();
        }
        assert_eq!(claims(&folders), claims(&[root.path()]));
    }

    #[test]
    fn a_wait_ends_with_a_warning() {
        let root = tempfile::tempdir().unwrap();
        let claims = claims(&[root.path()]);
        let _held = Lock::try_take(&claims).unwrap();
        let mut told = Vec::new();
        drop(Lock::wait_for(&claims, Duration::ZERO, |report| told.push(report.message.clone())));
        assert_eq!(told, ["it is still locked, so this run goes on without its turn"]);
    }
}
