//! A whole commit, told by how it differs from the work tree. Neither that nor the index is touched.

use std::collections::BTreeMap;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Revision, git, output, path_of, text_of};
use crate::host::files;
use crate::text::{Code, Report, Result};

/// What a commit has at a path.
#[derive(Clone, PartialEq, Eq)]
pub enum Stored {
    Nothing,
    /// As a checkout would write it.
    File(Vec<u8>),
    Link(PathBuf),
    /// With the name of its commit.
    Submodule(String),
}

/// The real path of the work tree around the current folder.
pub fn top() -> Result<PathBuf> {
    let top = PathBuf::from(text_of(git(&["rev-parse", "--show-toplevel"]))?);
    top.canonicalize().map_err(|error| files::io_error("find it", &top, &error))
}

impl Revision {
    /// By real path, all that may be otherwise in the work tree at `top`. Ignored files are not.
    pub fn snapshot(&self, top: &Path) -> Result<BTreeMap<PathBuf, Stored>> {
        let untracked = output(git_in(top, &["ls-files", "-z", "--others", "--exclude-standard"]))?;
        let mut stored: BTreeMap<PathBuf, Stored> =
            fields(&untracked).map(|name| (top.join(path_of(name)), Stored::Nothing)).collect();

        // `git diff` would write the index, to refresh it.
        let arguments = ["diff-index", "-z", "--no-renames", "--ignore-submodules=dirty"];
        let mut diff = git_in(top, &arguments);
        diff.args([self.tree(), "--"]);
        let listing = output(diff)?;
        let mut names = Vec::new();
        let mut listed = fields(&listing);
        while let (Some(modes_and_objects), Some(name)) = (listed.next(), listed.next()) {
            let words = String::from_utf8_lossy(modes_and_objects);
            let path = top.join(path_of(name));
            match words.split(' ').collect::<Vec<_>>()[..] {
                [":000000", ..] => _ = stored.insert(path, Stored::Nothing),
                [":160000", _, commit, ..] => {
                    stored.insert(path, Stored::Submodule(commit.to_owned()));
                }
                _ => names.push(name),
            }
        }
        if !names.is_empty() {
            let scratch = tempfile::tempdir().map_err(no_scratch)?;
            let folder = self.check_out(top, &names, scratch.path())?;
            for name in names.into_iter().map(path_of) {
                let copy = folder.join(&name);
                let content = match copy.read_link() {
                    Ok(target) => Stored::Link(target),
                    Err(_) => Stored::File(files::read_bytes(&copy)?),
                };
                stored.insert(top.join(name), content);
            }
        }
        Ok(stored)
    }

    /// Writes some files below `scratch`, by an index of its own. `cat-file` cannot filter many.
    fn check_out(&self, top: &Path, names: &[&[u8]], scratch: &Path) -> Result<PathBuf> {
        let with_own_index = |arguments: &[&str]| {
            let mut command = git_in(top, &["-c", "core.splitIndex=false"]);
            command.args(["-c", "core.hooksPath=/dev/null", "-c", "index.sparse=false"]);
            command.args(arguments).env("GIT_INDEX_FILE", scratch.join("index"));
            command
        };
        output(with_own_index(&["read-tree", self.tree()]))?;

        let mut list = tempfile::tempfile_in(scratch).map_err(no_scratch)?;
        list.write_all(&names.join(&0)).and_then(|()| list.rewind()).map_err(no_scratch)?;
        let folder = scratch.join("files/");
        let mut checkout = with_own_index(&["checkout-index", "-z", "--stdin", "--prefix"]);
        checkout.arg(&folder).stdin(list);
        output(checkout)?;
        Ok(folder)
    }
}

fn git_in(top: &Path, arguments: &[&str]) -> Command {
    let mut command = git(arguments);
    command.current_dir(top);
    command
}

fn fields(listing: &[u8]) -> impl Iterator<Item = &[u8]> {
    listing.split(|&byte| byte == 0).filter(|field| !field.is_empty())
}

fn no_scratch(error: std::io::Error) -> Report {
    Report::error(format!("cannot write a temporary file: {error}")).coded(Code::Io)
}
