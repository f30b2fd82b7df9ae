//! Files as a commit has them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{git, output, path_of, text_of};
use crate::text::Result;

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
        let tree = text_of(git(&["rev-parse", "--verify", "--end-of-options", &tree]))
            .map_err(|error| error.prefixed(&format!("cannot find the commit `{name}`: ")))?;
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
