//! Where a package comes from, and kpt's ways to spell that on a command line.

use std::fmt;

use crate::kpt::krm::clean_path;
use crate::text::{Report, Result};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Address {
    pub repo: String,
    /// From the repository's root. kpt writes it with a `/` in front.
    pub directory: String,
    /// Empty for the repository's default branch.
    pub reference: String,
}

impl Address {
    /// Reads `REPO[.git]/DIRECTORY[@REF]`, or the address of a folder's page on GitHub.
    pub fn parse(argument: &str) -> Result<Address> {
        let (repo, rest) = split_at_git_suffix(argument)
            .or_else(|| split_github(argument))
            .ok_or_else(|| {
                Report::error(format!("cannot tell where the repository ends in `{argument}`"))
                    .help("put `.git` after its name, as in https://example.com/team/repo.git/folder@v1")
            })?;
        let (directory, reference) = rest.split_once('@').unwrap_or((&rest, ""));
        let mut address = Address {
            repo: repo.trim_end_matches('/').to_owned(),
            directory: directory.to_owned(),
            reference: reference.trim_end_matches('/').to_owned(),
        };
        address.directory = format!("/{}", address.folder());
        Ok(address)
    }

    /// The directory as git spells it, which for the root is empty.
    pub fn folder(&self) -> String {
        clean_path(&self.directory)
    }

    /// What a copy is called if the user gives it no name.
    pub fn default_name(&self) -> String {
        let folder = self.folder();
        let path = if folder.is_empty() { self.repo_without_suffix() } else { &folder };
        path.rsplit(['/', '\\', ':']).next().unwrap_or_default().to_owned()
    }

    /// As kpt spells it.
    pub fn repo_without_suffix(&self) -> &str {
        self.repo.strip_suffix(".git").unwrap_or(&self.repo).trim_end_matches('/')
    }

    pub fn at(&self, reference: &str) -> Address {
        Address { reference: reference.to_owned(), ..self.clone() }
    }
}

/// With no password or token, since it goes into logs.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.repo.split_once("://") {
            Some((scheme, rest)) => {
                let host_end = rest.find('/').unwrap_or(rest.len());
                let host_start = rest[..host_end].rfind('@').map_or(0, |at| at + 1);
                write!(f, "{scheme}://{}", &rest[host_start..])?;
            }
            None => f.write_str(&self.repo)?,
        }
        if !self.folder().is_empty() {
            write!(f, "/{}", self.folder())?;
        }
        if !self.reference.is_empty() {
            write!(f, "@{}", self.reference)?;
        }
        Ok(())
    }
}

fn split_at_git_suffix(argument: &str) -> Option<(String, String)> {
    argument.match_indices(".git").find_map(|(at, suffix)| {
        let rest = &argument[at + suffix.len()..];
        let ends_name = rest.is_empty() || rest.starts_with(['/', '@']);
        ends_name.then(|| (argument[..at + suffix.len()].to_owned(), rest.to_owned()))
    })
}

fn split_github(argument: &str) -> Option<(String, String)> {
    let (scheme, path) = argument.split_once("://github.com/")?;
    let (path, version) = path.split_at(path.find('@').unwrap_or(path.len()));
    let parts: Vec<&str> = path.trim_end_matches('/').split('/').collect();
    let [owner, name, rest @ ..] = &parts[..] else { return None };
    let rest = match rest {
        ["tree", branch, folder @ ..] if version.is_empty() => {
            format!("{}@{branch}", folder.join("/"))
        }
        _ => rest.join("/") + version,
    };
    Some((format!("{scheme}://github.com/{owner}/{name}"), rest))
}

/// Cuts `PATH@VERSION` in two. Either may be left out.
pub fn split_version(argument: &str) -> (&str, Option<&str>) {
    let (path, version) = argument.rsplit_once('@').unwrap_or((argument, ""));
    (if path.is_empty() { "." } else { path }, Some(version).filter(|it| !it.is_empty()))
}
