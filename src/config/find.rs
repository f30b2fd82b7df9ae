//! From the paths on a command line to the files that the config takes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;

use super::resolver::{ConfiguredFile, Folder, Resolver};
use crate::diagnostic::{Report, Result};
use crate::files;

#[derive(Default)]
pub struct FoundFiles {
    /// Sorted, and each only once.
    pub files: Vec<ConfiguredFile>,
    /// Files that the user named, and that the config excludes.
    pub excluded: Vec<PathBuf>,
    pub errors: Vec<Report>,
}

/// The files that `paths` name or hold. One that is named needs no YAML name.
pub fn find_files(paths: &[PathBuf], resolver: &Arc<Resolver>) -> FoundFiles {
    let mut found = FoundFiles::default();
    for path in paths {
        match path.metadata() {
            Err(error) => found.errors.push(files::io_error("read it", path, &error)),
            Ok(metadata) if metadata.is_dir() => found.add_folder(path, resolver),
            Ok(_) => found.add_named_file(path, resolver),
        }
    }
    // A bad config is the error of every file below it, and is told once.
    found.errors.sort_by_cached_key(Report::to_string);
    found.errors.dedup();
    if paths.len() > 1 {
        let mut seen = HashSet::default();
        let real_path = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        found.files.retain(|file| seen.insert(real_path(&file.path)));
    }
    found.files.sort_unstable_by(|one, other| one.path.as_os_str().cmp(other.path.as_os_str()));
    found
}

impl FoundFiles {
    fn add_named_file(&mut self, path: &Path, resolver: &Resolver) {
        match resolver.file(path) {
            Err(error) => self.errors.push(error),
            Ok(file) if file.is_excluded() => self.excluded.push(file.path),
            Ok(file) => self.files.push(file),
        }
    }

    fn add_folder(&mut self, root: &Path, resolver: &Arc<Resolver>) {
        let shared = resolver.clone();
        let enters = move |folder: &Path| {
            let parent = shared.folder(files::folder_of(folder));
            !parent.is_ok_and(|parent| parent.excludes(files::name_of(folder), true))
        };
        let mut last_folder = LastFolder::default();
        for path in files::walk(root, enters) {
            match path.and_then(|path| last_folder.configure(path, resolver)) {
                Err(error) => self.errors.push(error),
                Ok(file) => {
                    let name = files::name_of(&file.path);
                    if file.folder.takes(name, files::has_yaml_name(name)) {
                        self.files.push(file);
                    }
                }
            }
        }
    }
}

/// A walk gives a folder's files in runs, so remembering one folder saves most look-ups.
#[derive(Default)]
struct LastFolder(Option<(PathBuf, Arc<Folder>)>);

impl LastFolder {
    fn configure(&mut self, path: PathBuf, resolver: &Resolver) -> Result<ConfiguredFile> {
        let parent = files::folder_of(&path);
        if let Some((known, folder)) = &self.0
            && known.as_os_str() == parent.as_os_str()
        {
            return Ok(ConfiguredFile { path, folder: folder.clone() });
        }
        let folder = resolver.folder(parent)?;
        self.0 = Some((parent.to_owned(), folder.clone()));
        Ok(ConfiguredFile { path, folder })
    }
}
