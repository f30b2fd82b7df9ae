//! From the paths on a command line to the files that the config takes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::Job;
use super::resolver::{ConfiguredFile, Folder, Resolver};
use crate::host::files;
use crate::text::{Code, Report, Result};
use crate::yaml;

#[derive(Default)]
pub struct FoundFiles {
    /// Sorted, and each only once.
    pub files: Vec<ConfiguredFile>,
    /// Files that the user named, and that the config excludes.
    pub excluded: Vec<PathBuf>,
    pub errors: Vec<Report>,
}

/// The files that `paths` name or hold. One that is named needs no YAML name.
///
/// `validate` also gets what else `kubectl apply` reads in a folder: linked files, and JSON. A link to
/// a folder elsewhere is not followed, and is listed as if it were a file.
pub fn find_files(paths: &[PathBuf], resolver: &Arc<Resolver>, job: Job) -> FoundFiles {
    let mut links = Vec::new();
    let mut found = FoundFiles::default();
    for path in paths {
        match path.metadata() {
            Err(error) => found.errors.push(files::io_error("read it", path, &error)),
            Ok(metadata) if metadata.is_dir() => {
                links.extend(found.add_folder(path, resolver, job))
            }
            Ok(_) => found.add_named_file(path, resolver, job),
        }
    }
    // A bad config is the error of every file below it, and is told once.
    found.errors.sort_by_cached_key(Report::to_string);
    found.errors.dedup();
    if paths.len() > 1 || !links.is_empty() {
        // A file goes by its own name, or else by the first of its links.
        links.sort_by(|one, other| one.path.cmp(&other.path));
        found.files.append(&mut links);
        let mut seen = HashSet::default();
        let real_path = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        found.files.retain(|file| seen.insert(real_path(&file.path)));
    }
    found.files.sort_unstable_by(|one, other| one.path.as_os_str().cmp(other.path.as_os_str()));
    found
}

impl FoundFiles {
    fn add_named_file(&mut self, path: &Path, resolver: &Resolver, job: Job) {
        match resolver.file(path) {
            Err(error) => self.errors.push(error),
            Ok(file) if file.is_excluded(job) => self.excluded.push(file.path),
            Ok(file) => self.files.push(file),
        }
    }

    /// Returns the linked files that are wanted, and does not add them.
    fn add_folder(
        &mut self,
        root: &Path,
        resolver: &Arc<Resolver>,
        job: Job,
    ) -> Vec<ConfiguredFile> {
        let enters = |folder: &Path| {
            let parent = resolver.folder(files::folder_of(folder));
            !parent.is_ok_and(|parent| parent.excludes(files::name_of(folder), true, job))
        };
        let walked = files::Walk { enters: &enters, is_parallel: true }.below(root);
        let configure = |last_folder: &mut LastFolder, entry: Result<files::Walked>| match entry {
            Ok(link) if link.is_link && job != Job::Validate => None,
            Ok(it) => Some(last_folder.configure(it.path, resolver).map(|file| (file, it.is_link))),
            Err(error) => Some(Err(error)),
        };
        let configured: Vec<_> =
            walked.into_par_iter().map_init(LastFolder::default, configure).collect();
        let mut links = Vec::new();
        for entry in configured.into_iter().flatten() {
            match entry {
                Err(error) => self.errors.push(error),
                Ok((link, true)) if link.path.is_dir() => {
                    links.extend(leads_elsewhere(&link, root).then_some(link))
                }
                Ok((file, _)) if !is_wanted(&file, job) => {}
                Ok((link, true)) => links.push(link),
                Ok((file, false)) => self.files.push(file),
            }
        }
        links
    }
}

/// Whether a link to a folder hides files that the walk of `root` would have wanted.
fn leads_elsewhere(link: &ConfiguredFile, root: &Path) -> bool {
    let is_walked_anyway = match (link.path.canonicalize(), root.canonicalize()) {
        (Ok(target), Ok(root)) => target.starts_with(root),
        _ => false,
    };
    !is_walked_anyway && !link.folder.excludes(files::name_of(&link.path), true, Job::Validate)
}

fn is_wanted(file: &ConfiguredFile, job: Job) -> bool {
    let name = files::name_of(&file.path);
    if file.folder.takes(name, files::has_yaml_name(name), job) {
        return true;
    }
    job == Job::Validate
        && name.extension().is_some_and(|it| it == "json")
        && file.folder.takes(name, true, job)
        && may_be_manifest(&file.path)
}

/// Most JSON is for other tools, and may have comments. A file that does not parse counts only if it
/// starts as a manifest does.
fn may_be_manifest(json: &Path) -> bool {
    let source = match files::read(json) {
        Ok(source) => source,
        Err(error) => return error.code == Code::Io,
    };
    let text = source.text();
    let first_key = text.trim_start_matches(['{', ' ', '\t', '\n']);
    first_key.starts_with("\"apiVersion\"")
        || first_key.starts_with("\"kind\"")
        || text.contains("\"metadata\"") && yaml::parse(text).is_ok()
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
