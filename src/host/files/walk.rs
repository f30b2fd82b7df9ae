//! Finding the files below a folder.

use std::fs::{self, FileType};
use std::io;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;

use super::{io_error, is_apple_double, read, repository_root};
use crate::text::{self, Code, Report, Result};

const GITIGNORE: &str = ".gitignore";

/// A regular file, or a link, which may lead anywhere or nowhere.
pub struct Walked {
    pub path: PathBuf,
    pub is_link: bool,
}

/// Every regular file below `folder` that `.gitignore` does not hide, in no particular order.
/// Links and macOS's `._*` files are passed over. `enters` says which folders to go into.
pub fn walk(
    folder: &Path,
    enters: impl Fn(&Path) -> bool + Sync,
) -> impl Iterator<Item = Result<PathBuf>> {
    let all = Walk { enters: &enters, is_parallel: true }.below(folder).into_iter();
    all.filter(|it| !it.as_ref().is_ok_and(|it| it.is_link)).map(|it| Ok(it?.path))
}

/// The `ignore` crate's own walk asks for each folder's `.git` and `.gitignore` besides listing it,
/// and cannot use our threads. That was a third of the time of a check.
pub struct Walk<'w> {
    pub enters: &'w (dyn Fn(&Path) -> bool + Sync),
    /// A thread that waits for others takes on their jobs, so it must hold nothing that those need.
    pub is_parallel: bool,
}

/// The `.gitignore` files that hold in a folder. Only those count, and not the user's own excludes, so
/// that every machine finds the same files.
struct Rules<'r> {
    patterns: Gitignore,
    /// The folder as the walk spells it, and its path from where the patterns start.
    folder: &'r Path,
    prefix: &'r Path,
    outer: Option<&'r Rules<'r>>,
}

impl Walk<'_> {
    /// As [`walk`], with the links. None is followed.
    pub fn below(&self, folder: &Path) -> Vec<Result<Walked>> {
        let real = folder.canonicalize().unwrap_or_default();
        let top = repository_root(&real);
        let is_inside = |it: &&Path| top.is_some_and(|top| it.starts_with(top));
        let above: Vec<&Path> = real.ancestors().skip(1).take_while(is_inside).collect();
        self.inside(&above, &real, folder, None, top.is_some())
    }

    /// Takes on the rules of the folders `above`, of which the last is the outermost.
    fn inside(
        &self,
        above: &[&Path],
        real: &Path,
        folder: &Path,
        outer: Option<&Rules<'_>>,
        is_in_repository: bool,
    ) -> Vec<Result<Walked>> {
        let Some((next, rest)) = above.split_last() else {
            return self.folder(folder, outer, is_in_repository);
        };
        let prefix = real.strip_prefix(next).unwrap_or(real);
        let rules = Rules { patterns: patterns_in(next), folder, prefix, outer };
        self.inside(rest, real, folder, Some(&rules), is_in_repository)
    }

    fn folder(
        &self,
        folder: &Path,
        outer: Option<&Rules<'_>>,
        is_in_repository: bool,
    ) -> Vec<Result<Walked>> {
        let entries = match entries_of(folder) {
            Ok(entries) => entries,
            Err(error) => return vec![Err(io_error("list it", folder, &error))],
        };
        let has = |name: &str| entries.iter().any(|(own, _)| own == name);
        // A repository inside another has only its own rules.
        let outer = outer.filter(|_| !is_in_repository || !has(".git"));
        let own = has(GITIGNORE).then(|| Rules {
            patterns: patterns_in(folder),
            folder,
            prefix: "".as_ref(),
            outer,
        });
        let rules = own.as_ref().or(outer);

        let (mut found, mut folders) = (Vec::new(), Vec::new());
        for (name, kind) in &entries {
            let path = folder.join(name);
            if rules.is_some_and(|it| it.hide(&path, kind.is_dir())) {
                continue;
            }
            if kind.is_dir() && name != ".git" {
                folders.push(path);
            } else if (kind.is_file() || kind.is_symlink()) && !is_apple_double(name.as_ref()) {
                found.push(Ok(Walked { path, is_link: kind.is_symlink() }));
            }
        }
        let enter = |path: &PathBuf| {
            if (self.enters)(path) {
                self.folder(path, rules, is_in_repository)
            } else {
                Vec::new()
            }
        };
        if self.is_parallel {
            found.par_extend(folders.par_iter().flat_map_iter(enter));
        } else {
            found.extend(folders.iter().flat_map(enter));
        }
        found
    }
}

impl Rules<'_> {
    /// The nearest file that has a word on `path` decides.
    fn hide(&self, path: &Path, is_folder: bool) -> bool {
        let all = std::iter::successors(Some(self), |it| it.outer);
        let mut verdicts = all.filter(|it| !it.patterns.is_empty()).map(|it| {
            let below = path.strip_prefix(it.folder).unwrap_or(path);
            it.patterns.matched(it.prefix.join(below), is_folder)
        });
        verdicts.find(|it| !it.is_none()).is_some_and(|it| it.is_ignore())
    }
}

fn entries_of(folder: &Path) -> io::Result<Vec<(std::ffi::OsString, FileType)>> {
    let entry = |entry: fs::DirEntry| Ok((entry.file_name(), entry.file_type()?));
    fs::read_dir(folder)?.map(|it| entry(it?)).collect()
}

/// A bad pattern is passed over, as git does.
fn patterns_in(folder: &Path) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    builder.add(folder.join(GITIGNORE));
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

/// Which of an ignore file's patterns match only from its own folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Anchoring {
    /// Those with a slash before their end.
    Git,
    /// Those that start with a slash. And a `!` pattern wins wherever it stands.
    Kpt,
}

/// Reads a file of gitignore patterns, which start from `folder`.
pub fn read_ignore_file(path: &Path, folder: &Path, anchoring: Anchoring) -> Result<Gitignore> {
    let source = read(path)?;
    let invalid =
        |error: ignore::Error| Report::error(error.to_string()).coded(Code::Config).in_file(path);
    let mut lines: Vec<(usize, String)> =
        text::lines_from(source.text(), 0).map(|(start, line)| (start, line.to_owned())).collect();
    if anchoring == Anchoring::Kpt {
        lines.sort_by_key(|(_, line)| line.starts_with('!'));
        for (_, line) in &mut lines {
            let start = usize::from(line.starts_with('!'));
            if line.contains('/') && !line[start..].starts_with(['/', '#']) {
                line.insert_str(start, "**/");
            }
        }
    }
    let mut builder = GitignoreBuilder::new(folder);
    for (start, line) in lines {
        builder.add_line(None, &line).map_err(|error| invalid(error).at(source.text(), start))?;
    }
    builder.build().map_err(invalid)
}
