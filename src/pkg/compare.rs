//! How two snapshots of a package differ.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::kptfile::{self, Upstream};
use super::snapshot::{replace_folder, subpackage_folders};
use super::update::{set_kptfile, upstream_of};
use super::{File, Job, Snapshot, stamps};
use crate::diagnostic::{Code, Report, Result};
use crate::kube::kpt::KPTFILE;
use crate::text;

/// The versions that `pkg diff` shows, without the subpackages that have their own upstream.
pub struct Comparison {
    pub local: Snapshot,
    /// What was last fetched.
    pub original: Snapshot,
    pub target: Snapshot,
    pub original_ref: String,
    pub target_ref: String,
}

impl Job<'_> {
    /// `target` is a ref, which is empty for the default branch. With none, nothing new is fetched.
    pub fn compare(
        &mut self,
        local: &Snapshot,
        target: Option<&str>,
        root: &Path,
    ) -> Result<Comparison> {
        let upstream = upstream_of(local, root)?;
        let Some(lock) = &upstream.lock else {
            return Err(Report::error(
                "it has no `upstreamLock`, so the package was never fetched",
            )
            .help("fetch it with `yamlkeep pkg update`")
            .coded(Code::Kptfile)
            .in_file(root.join(KPTFILE)));
        };
        let own = &local[Path::new(KPTFILE)].bytes;
        let original = self.original(lock, own)?;
        let mut moved = Upstream {
            address: upstream.address.at(target.unwrap_or_default()),
            ..upstream.clone()
        };
        let target =
            if target.is_some() { self.advance(&mut moved, own, root)? } else { original.clone() };
        let remote: Vec<PathBuf> =
            [local, &original, &target].into_iter().flat_map(remote_subpackages).collect();
        let shown = |snapshot: &Snapshot| -> Result<Snapshot> {
            let mut files = without_folders(snapshot, &remote);
            set_kptfile(&mut files, |kptfile| upstream.write(kptfile))?;
            for (path, file) in &mut files {
                if let Some(local) = local.get(path).filter(|it| *it != file)
                    && let Some(bytes) = stamps::stamped_file(path, file, local)?
                {
                    file.bytes = bytes;
                }
            }
            Ok(files)
        };
        Ok(Comparison {
            local: shown(local)?,
            original: shown(&original)?,
            target: shown(&target)?,
            original_ref: upstream.address.reference.clone(),
            target_ref: moved.address.reference,
        })
    }
}

impl Comparison {
    /// A diff for each file that has really changed.
    pub fn diffs(old: &Snapshot, new: &Snapshot) -> Vec<Vec<u8>> {
        let diff = |path: &PathBuf| {
            let name = path.iter().map(|it| it.as_encoded_bytes()).collect::<Vec<_>>().join(&b'/');
            file_diff(&name, old.get(path), new.get(path))
        };
        changed_paths(old, new).into_iter().map(diff).collect()
    }
}

/// The files that were added, removed or really changed: layout and kpt's stamps do not count.
pub fn changed_paths<'s>(old: &'s Snapshot, new: &'s Snapshot) -> BTreeSet<&'s PathBuf> {
    let mut paths: BTreeSet<&PathBuf> = old.keys().chain(new.keys()).collect();
    paths.retain(|&path| match (old.get(path), new.get(path)) {
        (Some(old), Some(new)) => !stamps::is_same_file(path, old, new),
        _ => true,
    });
    paths
}

/// The outermost subpackages that have an upstream of their own.
pub fn remote_subpackages(snapshot: &Snapshot) -> Vec<PathBuf> {
    let mut folders = subpackage_folders(snapshot);
    folders.retain(|folder| kptfile::has_upstream(&snapshot[&folder.join(KPTFILE)].bytes));
    folders.dedup_by(|later, earlier| later.starts_with(earlier));
    folders
}

pub fn without_folders(snapshot: &Snapshot, folders: &[PathBuf]) -> Snapshot {
    let mut rest = snapshot.clone();
    for folder in folders {
        replace_folder(&mut rest, folder, Snapshot::new());
    }
    rest
}

/// A diff in git's own form, which can tell of modes and of empty files.
pub fn file_diff(name: &[u8], old: Option<&File>, new: Option<&File>) -> Vec<u8> {
    let mut diff =
        text::git_diff_header(name, old.map(|it| it.is_executable), new.map(|it| it.is_executable));
    let [old, new] = [old, new].map(|file| file.map(|it| &it.bytes[..]));
    if old.unwrap_or_default() != new.unwrap_or_default() {
        diff.extend(text::unified_diff(name, old, new));
    }
    diff
}

pub fn list(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> String {
    let names: Vec<String> =
        paths.into_iter().map(|it| it.as_ref().display().to_string()).collect();
    names.join(", ")
}
