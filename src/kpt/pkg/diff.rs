//! The versions of a package that `pkg diff` shows.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::compare::{changed_paths, file_diff, remote_subpackages, without_folders};
use super::kptfile::Upstream;
use super::update::upstream_of;
use super::{DiskChanges, Snapshot, Updater, stamps};
use crate::host::files::io_error;
use crate::kube::kpt::KPTFILE;
use crate::text::{Code, Report, Result};

/// Each is without the subpackages that have their own upstream.
pub struct Comparison {
    pub local: Snapshot,
    /// What was last fetched.
    pub original: Snapshot,
    pub target: Snapshot,
    pub original_ref: String,
    pub target_ref: String,
}

impl Updater<'_> {
    /// `target` is a ref, which is empty for the default branch. With none, nothing new is fetched.
    pub fn compare(
        &mut self,
        local: &Snapshot,
        target: Option<&str>,
        root: &Path,
    ) -> Result<Comparison> {
        let upstream = upstream_of(local, root)?;
        let Some(lock) = &upstream.lock else {
            let error = Report::error("it has no `upstreamLock`, so the package was never fetched")
                .help("fetch it with `yamlkeep pkg update`");
            return Err(error.coded(Code::Kptfile).in_file(root.join(KPTFILE)));
        };
        let own = &local[Path::new(KPTFILE)].bytes;
        let original = self.original(lock, own)?;
        let address = upstream.address.at(target.unwrap_or_default());
        let mut moved = Upstream { address, ..upstream.clone() };
        let target =
            if target.is_some() { self.advance(&mut moved, own, root)? } else { original.clone() };
        let remote: Vec<PathBuf> =
            [local, &original, &target].into_iter().flat_map(remote_subpackages).collect();
        let shown = |snapshot: &Snapshot| -> Result<Snapshot> {
            let mut files = without_folders(snapshot, &remote);
            upstream.write(&mut files)?;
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

/// Runs the user's `program` on a copy of each of the named `versions`, in the folder `parent`.
pub fn run_diff_tool(
    program: &str,
    options: &[String],
    versions: &[(String, &Snapshot)],
    parent: &Path,
) -> Result<()> {
    let mut command = Command::new(program);
    command.args(options);
    for (name, files) in versions {
        let folder = parent.join(name.replace(['/', '\\'], "-"));
        DiskChanges::new(&folder, &Snapshot::new(), files)?.commit()?;
        command.arg(folder);
    }
    let status =
        command.status().map_err(|error| io_error("run it", Path::new(program), &error))?;
    // With 1, a diff tool says that there are differences.
    match status.code() {
        Some(0 | 1) => Ok(()),
        _ => Err(Report::error(format!("`{program}` failed with {status}"))),
    }
}
