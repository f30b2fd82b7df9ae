//! The user's own `git` program. Nothing else starts it.

mod remote;
mod revision;

use std::path::{Path, PathBuf};
use std::process::Command;

pub use remote::{Cache, Repository, checked_path};
pub use revision::Revision;

use crate::text::{Code, Report, Result};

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
