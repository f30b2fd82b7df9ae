//! Files as a commit has them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{git, output, path_of, text_of};
use crate::text::{Report, Result};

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

    /// The two sides of `A`, `A..B` or `A...B`, as `git diff` takes them. `None` is the work tree.
    pub fn find_sides(range: &str) -> Result<(Revision, Option<Revision>)> {
        let Some((old, new)) = range.split_once("..") else {
            return Ok((Revision::find(range)?, None));
        };
        let after_third_dot = new.strip_prefix('.');
        let [old, new] = [old, after_third_dot.unwrap_or(new)]
            .map(|name| if name.is_empty() { "HEAD" } else { name });
        let (mut before, after) = (Revision::find(old)?, Revision::find(new)?);
        if after_third_dot.is_some() {
            let base =
                text_of(git(&["merge-base", "--end-of-options", old, new])).map_err(|_| {
                    Report::error(format!("`{old}` and `{new}` have no commit in common"))
                        .help("a shallow clone may lack it; fetch more of the history")
                })?;
            before = Revision::find(&base)?;
        }
        Ok((before, Some(after)))
    }

    pub(super) fn tree(&self) -> &str {
        &self.tree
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
