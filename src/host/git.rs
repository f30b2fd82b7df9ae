//! Files as a commit has them, by way of the `git` program.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::text::{Code, Report, Result};

/// A commit of the repository around the current folder.
pub struct Revision {
    /// As the user spelt it.
    name: String,
    /// The object's name, which git cannot take for an option.
    tree: String,
}

impl Revision {
    pub fn find(name: &str) -> Result<Revision> {
        let tree = format!("{name}^{{tree}}");
        let tree = output(git(&["rev-parse", "--verify", "--end-of-options", &tree]))
            .map_err(|error| error.prefixed(&format!("cannot find the commit `{name}`: ")))?;
        let tree = String::from_utf8_lossy(&tree).trim().to_owned();
        Ok(Revision { name: name.to_owned(), tree })
    }

    /// The files at or below `paths` that the commit has too, with other content.
    pub fn modified_files(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let mut diff = git(&["--literal-pathspecs", "diff", "--name-only", "-z", "--relative"]);
        diff.args(["--no-renames", "--diff-filter=M", &self.tree, "--"]).args(paths);
        let listing = output(diff)?;
        Ok(listing.split(|&byte| byte == 0).filter(|name| !name.is_empty()).map(path_of).collect())
    }

    /// The committed bytes of `path`, with the line ends that a checkout would give them.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let mut object = OsString::from(format!("{}:./", self.tree));
        object.push(path);
        let mut cat = git(&["cat-file", "--filters"]);
        cat.arg(object);
        output(cat)
    }

    /// What messages call the committed `path`, such as `HEAD:a.yaml`.
    pub fn name_of(&self, path: &Path) -> PathBuf {
        PathBuf::from(format!("{}:{}", self.name, path.display()))
    }
}

fn git(arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.args(arguments);
    command
}

/// Runs git, and gives its stdout.
pub fn output(mut git: Command) -> Result<Vec<u8>> {
    let failed = |message: String| Report::error(message).coded(Code::Io);
    let output = git.output().map_err(|error| failed(format!("cannot run git: {error}")))?;
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        return Err(failed(format!("git says: {}", stderr.trim())));
    }
    Ok(output.stdout)
}

#[cfg(unix)]
pub fn path_of(name: &[u8]) -> PathBuf {
    use std::os::unix::ffi::OsStrExt;
    PathBuf::from(std::ffi::OsStr::from_bytes(name))
}

#[cfg(not(unix))]
pub fn path_of(name: &[u8]) -> PathBuf {
    PathBuf::from(&*String::from_utf8_lossy(name))
}
