//! The user's own `git` program. Nothing else starts it.

mod checkout;
mod remote;
mod revision;
mod snapshot;

use std::path::{Path, PathBuf};
use std::process::Command;

pub use checkout::Wanted;
pub use remote::{Cache, Repository, checked_path};
pub use revision::Revision;
pub use snapshot::{Stored, top};

use crate::text::{Code, Report, Result};

/// A hook that runs us has these set for the user's own repository.
const LOCAL_VARIABLES: [&str; 9] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_NAMESPACE",
];
const SETTINGS: [&str; 4] =
    ["core.hooksPath=/dev/null", "protocol.ext.allow=never", "gc.auto=0", "maintenance.auto=false"];

/// What git prints when it is run in `folder`, less the final line end.
pub fn run_in(folder: &Path, arguments: &[&str]) -> Result<String> {
    let mut command = git(&["-C"]);
    command.arg(folder).args(arguments);
    text_of(command)
}

fn git(arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.args(arguments);
    command
}

/// For a repository of our own, whose content comes from elsewhere.
fn git_for_cache() -> Command {
    let mut command = git(&[]);
    for name in LOCAL_VARIABLES {
        command.env_remove(name);
    }
    // The cache must not follow the user's default for new repositories.
    command.env("GIT_DEFAULT_HASH", "sha1");
    command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    command
}

fn check_address(url: &str) -> Result<()> {
    if ["-", "ext::", "fd::"].iter().any(|start| url.starts_with(start)) {
        return Err(Report::error("that is no repository's address"));
    }
    Ok(())
}

/// Runs git, and gives its stdout.
fn output(mut git: Command) -> Result<Vec<u8>> {
    let failed = |message: String| Report::error(message).coded(Code::Io);
    let output = git.output().map_err(|error| failed(format!("cannot run git: {error}")))?;
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        return Err(failed(format!("git says: {}", stderr.trim())));
    }
    Ok(output.stdout)
}

fn text_of(git: Command) -> Result<String> {
    Ok(String::from_utf8_lossy(&output(git)?).trim_end_matches('\n').to_owned())
}

fn path_of(name: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into();
    #[cfg(not(unix))]
    return PathBuf::from(&*String::from_utf8_lossy(name));
}
