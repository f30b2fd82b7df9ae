//! Fetching into one bare repository for each upstream.
//!
//! Files are read from git's objects and never checked out, so no hook, filter or submodule runs.

use std::fs;
use std::hash::Hasher;
use std::io::{Seek, Write};
use std::path::{Component, PathBuf};
use std::process::Command;

use foldhash::HashMap;

use super::{check_address, git_for_cache, output, path_of, text_of};
use crate::host::cache;
use crate::host::files::{self, File, Snapshot, io_error};
use crate::text::{Report, Result};

/// The folder that holds what has been fetched.
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    pub fn of_user() -> Result<Cache> {
        Ok(Cache { folder: cache::folder("repos")? })
    }

    /// Our copy of the repository at `url`, which may come from a fetched file. It waits for its turn.
    pub fn open<'a>(&self, url: &'a str) -> Result<Repository<'a>> {
        check_address(url)?;
        let cache = &self.folder;
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(url.as_bytes());
        let folder = cache.join(format!("{:016x}", hasher.finish()));
        let failed = |error| cache::cannot_write(cache, &error);
        fs::create_dir_all(cache).map_err(failed)?;
        let turn = fs::File::create(folder.with_extension("lock")).map_err(failed)?;
        // Not every file system has locks.
        _ = turn.lock();
        let repository = Repository { folder, url, _turn: turn };
        // We have the turn, so this is left from a run that was killed.
        _ = fs::remove_file(repository.folder.join("shallow.lock"));
        let format = repository.run(&["rev-parse", "--show-object-format"]);
        if !format.is_ok_and(|it| it == "sha1") {
            // Whatever is there is damaged, or of no use.
            _ = fs::remove_dir_all(&repository.folder);
            repository.run(&["init", "--quiet", "--bare", "--template="])?;
        }
        Ok(repository)
    }
}

pub struct Repository<'a> {
    folder: PathBuf,
    url: &'a str,
    /// Two fetches into one shallow repository would fail on git's own lock.
    _turn: fs::File,
}

impl Repository<'_> {
    pub fn is_reachable(&self) -> bool {
        self.run(&["ls-remote", "--", self.url, "HEAD"]).is_ok()
    }

    fn git(&self, arguments: &[&str]) -> Command {
        let mut command = git_for_cache();
        command.arg("--git-dir").arg(&self.folder).args(arguments);
        command
    }

    fn run(&self, arguments: &[&str]) -> Result<String> {
        text_of(self.git(arguments))
    }

    /// Gives the name that the ref `wanted` has in the repository, and its commit. An empty one is the
    /// default branch. Tags with `tag_folder` in front go first, unless that is empty.
    ///
    /// A ref needs no check: git is given only those that the repository lists, and hexadecimal ones.
    pub fn fetch(&self, wanted: &str, tag_folder: &str) -> Result<(String, String)> {
        let is_hexadecimal = wanted.len() >= 4 && wanted.bytes().all(|it| it.is_ascii_hexdigit());
        if is_hexadecimal && wanted.len() == 40 {
            return Ok((wanted.to_owned(), self.fetch_object(wanted, wanted)?));
        }
        // A branch or a tag may have moved, so the repository is asked each time.
        let listing = self.run(&["ls-remote", "--symref", "--", self.url])?;
        let entries = listing.lines().filter_map(|line| line.split_once('\t'));
        let (symbolic, direct): (Vec<_>, Vec<_>) =
            entries.partition(|(id, _)| id.starts_with("ref: "));
        let ids: HashMap<&str, &str> = direct.into_iter().map(|(id, name)| (name, id)).collect();
        let head = symbolic.iter().find(|(_, name)| *name == "HEAD");
        let default = head.and_then(|(target, _)| target.strip_prefix("ref: refs/heads/"));
        let wanted = if wanted.is_empty() { default.unwrap_or("HEAD") } else { wanted };
        for (name, full_name) in meanings(wanted, tag_folder) {
            if let Some(id) =
                ids.get(&*full_name).filter(|id| id.bytes().all(|it| it.is_ascii_hexdigit()))
            {
                return Ok((name, self.fetch_object(&full_name, id)?));
            }
        }
        if is_hexadecimal {
            return Ok((wanted.to_owned(), self.find_in_history(wanted)?));
        }
        let names = ids
            .keys()
            .filter_map(|it| it.strip_prefix("refs/heads/").or(it.strip_prefix("refs/tags/")));
        let mut names: Vec<&str> = names.filter(|it| !it.ends_with("^{}")).collect();
        names.sort_unstable();
        Err(Report::error(format!("it has no branch, tag or commit `{wanted}`"))
            .suggest(wanted, names))
    }

    /// Fetches `source` without its history, unless the object `id` has been fetched before.
    fn fetch_object(&self, source: &str, id: &str) -> Result<String> {
        // git writes a ref only once all its objects are there.
        let kept = format!("refs/fetched/{id}");
        if self.run(&["rev-parse", "--verify", &kept]).is_ok_and(|it| it == id) {
            return self.commit_of(&kept);
        }
        let refspec = format!("+{source}:{kept}");
        match self.download(&["--depth=1"], &[&refspec]) {
            Ok(()) => self.commit_of(&kept),
            // Not every server gives a commit by its name, or a history in part.
            Err(_) => self.find_in_history(id),
        }
    }

    fn find_in_history(&self, id: &str) -> Result<String> {
        let options: &[&str] =
            if self.folder.join("shallow").exists() { &["--unshallow"] } else { &[] };
        self.download(
            options,
            &["+refs/heads/*:refs/all/heads/*", "+refs/tags/*:refs/all/tags/*"],
        )?;
        self.commit_of(id)
            .map_err(|error| likely(format!("it has no single commit `{id}`"), &error))
    }

    fn download(&self, options: &[&str], refspecs: &[&str]) -> Result<()> {
        let fetch = ["fetch", "--quiet", "--prune", "--no-tags", "--no-recurse-submodules"];
        self.run(&[&fetch[..], options, &["--", self.url], refspecs].concat()).map(drop)
    }

    fn commit_of(&self, name: &str) -> Result<String> {
        self.run(&["rev-parse", "--verify", &format!("{name}^{{commit}}")])
    }

    /// The regular files below `folder`, and the paths of all else.
    pub fn read(&self, commit: &str, folder: &str) -> Result<(Snapshot, Vec<PathBuf>)> {
        let tree = format!("{commit}:{folder}");
        let listing = output(self.git(&["ls-tree", "-r", "-z", "--full-tree", &tree]))
            .map_err(|error| likely(format!("it has no directory `{folder}`"), &error))?;
        let (mut wanted, mut ids, mut left_out) = (Vec::new(), String::new(), Vec::new());
        for entry in listing.split(|&byte| byte == 0).filter(|it| !it.is_empty()) {
            let (head, name) = split_at_byte(entry, b'\t')?;
            let path = checked_path(name)?;
            match String::from_utf8_lossy(head).split(' ').collect::<Vec<_>>()[..] {
                [mode, "blob", id] if mode.starts_with("100") => {
                    ids.extend([id, "\n"]);
                    wanted.push((path, mode == "100755"));
                }
                _ => left_out.push(path),
            }
        }
        let contents = self.contents(&ids)?;
        let (mut files, mut rest) = (Snapshot::new(), &contents[..]);
        for (path, is_executable) in wanted {
            // Each is `ID blob SIZE`, a newline, the bytes and a newline.
            let (head, body) = split_at_byte(rest, b'\n')?;
            let size =
                String::from_utf8_lossy(head).rsplit(' ').next().and_then(|it| it.parse().ok());
            let (bytes, after) =
                size.and_then(|size| body.split_at_checked(size)).ok_or_else(garbled)?;
            files.insert(path, File { bytes: bytes.to_vec(), is_executable });
            rest = after.get(1..).unwrap_or_default();
        }
        Ok((files, left_out))
    }

    fn contents(&self, ids: &str) -> Result<Vec<u8>> {
        // With a pipe, each of us could wait for the other to read.
        let input = tempfile::tempfile_in(&self.folder).and_then(|mut file| {
            file.write_all(ids.as_bytes())?;
            file.rewind()?;
            Ok(file)
        });
        let mut cat = self.git(&["cat-file", "--batch"]);
        cat.stdin(input.map_err(|error| io_error("write to the cache", &self.folder, &error))?);
        output(cat)
    }
}

/// What `name` may mean, strongest first: as the lock would spell it, and as git does. For the
/// folder `a/b`, `v1` is the tag `a/b/v1` or `a/v1` before it is anything else.
fn meanings(name: &str, folder: &str) -> Vec<(String, String)> {
    let mut meanings = Vec::new();
    let mut prefix = folder;
    while !prefix.is_empty() {
        meanings.push((format!("{prefix}/{name}"), format!("refs/tags/{prefix}/{name}")));
        prefix = prefix.rsplit_once('/').map_or("", |(parent, _)| parent);
    }
    let spaces = ["refs/heads/", "refs/tags/", "refs/", ""];
    meanings.extend(spaces.map(|space| (name.to_owned(), format!("{space}{name}"))));
    // kpt works in a clone, where branches have this name too.
    if let Some(branch) = name.strip_prefix("origin/") {
        meanings.push((name.to_owned(), format!("refs/heads/{branch}")));
    }
    meanings
}

/// git stores any name, even one that it would refuse to check out.
pub fn checked_path(name: &[u8]) -> Result<PathBuf> {
    let path = path_of(name);
    let spelling = String::from_utf8_lossy(name);
    let is_unsafe = spelling.split(['/', '\\']).any(|part| {
        // Windows and macOS each take other spellings for `.git`.
        let stem = part.split(':').next().unwrap_or(part).trim_end_matches(['.', ' ']);
        let visible: String = stem.chars().filter(|it| !is_ignored_by_macos(*it)).collect();
        matches!(part, "" | "." | "..")
            || files::is_in_git_folder(visible.as_ref())
            || visible.eq_ignore_ascii_case("git~1")
    });
    if is_unsafe || !path.components().all(|it| matches!(it, Component::Normal(_))) {
        return Err(Report::error(format!(
            "its file `{spelling}` would be outside the package or in .git"
        )));
    }
    Ok(path)
}

fn is_ignored_by_macos(character: char) -> bool {
    matches!(character, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}')
}

fn split_at_byte(bytes: &[u8], separator: u8) -> Result<(&[u8], &[u8])> {
    let at = memchr::memchr(separator, bytes).ok_or_else(garbled)?;
    Ok((&bytes[..at], &bytes[at + 1..]))
}

/// The usual `cause` of a failure, with git's own words in case it is another, such as a damaged cache.
fn likely(cause: String, failure: &Report) -> Report {
    Report::error(cause).help(&failure.message)
}

fn garbled() -> Report {
    Report::error("git's answer cannot be read")
        .help("the cache may be damaged; it is safe to delete")
}
