//! A commit's files in a folder of the cache, with their links and submodules.
//!
//! A folder gets its name only once it is whole, so runs can share the cache without a lock.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{check_address, git_for_cache};
use crate::host::interrupt::Shield;
use crate::host::{cache, process};
use crate::text::{Report, Result};

/// The file that names the commit which a ref had when it was last fetched.
const LAST: &str = "last";

/// A repository at one ref. Any of it may come from a fetched file.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Wanted {
    pub url: String,
    /// Empty for the default branch.
    pub reference: String,
    pub has_submodules: bool,
}

impl Wanted {
    /// Whether the ref is a commit, and so cannot move.
    pub fn is_pinned(&self) -> bool {
        is_commit(&self.reference)
    }

    /// The real path of what the last fetch gave, if the cache still has it.
    pub fn cached(&self) -> Option<PathBuf> {
        let home = self.home().ok()?;
        let commit = fs::read_to_string(home.join(LAST)).ok().filter(|it| is_commit(it))?;
        home.join(commit).canonicalize().ok()
    }

    /// Gives a real path. `timeout` is for each run of git.
    pub fn fetch(&self, timeout: Duration) -> Result<PathBuf> {
        check_address(&self.url)?;
        if self.reference.starts_with(['-', '+']) || self.reference.contains([':', '*', '\0']) {
            return Err(Report::error(format!("`{}` is no ref", self.reference)));
        }
        let home = self.home()?;
        let failed = |error| cache::cannot_write(&home, &error);
        let _shield = Shield::raise()?;
        fs::create_dir_all(&home).map_err(failed)?;
        let scratch = tempfile::tempdir_in(&home).map_err(failed)?;
        let git = |arguments: &[&str]| run(scratch.path(), arguments, timeout);

        let reference = if self.reference.is_empty() { "HEAD" } else { &self.reference };
        git(&["init", "--quiet", "--template="])?;
        // A submodule's address may be relative to this one.
        git(&["remote", "add", "--", "origin", &self.url])?;
        git(&["fetch", "--quiet", "--depth=1", "--no-tags", "--", &self.url, reference])?;
        let commit = git(&["rev-parse", "--verify", "FETCH_HEAD^{commit}"])?;
        let folder = home.join(&commit);
        if !folder.is_dir() {
            git(&["checkout", "--quiet", "--detach", &commit])?;
            if self.has_submodules && scratch.path().join(".gitmodules").exists() {
                git(&["submodule", "--quiet", "update", "--init", "--recursive"])?;
            }
            // It has the URL, with any password.
            fs::remove_dir_all(scratch.path().join(".git")).map_err(failed)?;
            // Another run may have been quicker.
            if let Err(error) = fs::rename(scratch.path(), &folder)
                && !folder.is_dir()
            {
                return Err(failed(error));
            }
        }
        cache::write(&home.join(LAST), commit.as_bytes()).map_err(failed)?;
        folder.canonicalize().map_err(failed)
    }

    fn home(&self) -> Result<PathBuf> {
        let Wanted { url, reference, has_submodules } = self;
        cache::entry("checkouts", &format!("{url}\0{reference}\0{has_submodules}"))
    }
}

fn is_commit(name: &str) -> bool {
    name.len() == 40 && name.bytes().all(|it| it.is_ascii_hexdigit())
}

fn run(folder: &Path, arguments: &[&str], timeout: Duration) -> Result<String> {
    let mut git = git_for_cache();
    git.current_dir(folder).args(arguments);
    let stdout = process::output(git, String::new(), timeout)?;
    Ok(String::from_utf8_lossy(&stdout).trim_end().to_owned())
}
