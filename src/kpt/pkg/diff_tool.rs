//! Copies of a package's versions on disk, for the user's own diff tool.

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::{DiskChanges, Snapshot};
use crate::host::files;
use crate::text::{Report, Result};

pub struct Copies {
    parent: TempDir,
    folders: Vec<PathBuf>,
}

impl Copies {
    /// Writes a folder for each of the named `versions`. They go when this does, unless they `stay`.
    pub fn write(versions: &[(String, &Snapshot)], stay: bool) -> Result<Copies> {
        let parent = tempfile::Builder::new().prefix("yamlkeep-").disable_cleanup(stay).tempdir();
        let parent = parent
            .map_err(|error| files::io_error("write to it", &std::env::temp_dir(), &error))?;
        let mut folders = Vec::new();
        for (name, files) in versions {
            let folder = parent.path().join(name.replace(['/', '\\'], "-"));
            DiskChanges::new(&folder, &Snapshot::new(), files)?.commit()?;
            folders.push(folder);
        }
        Ok(Copies { parent, folders })
    }

    pub fn parent(&self) -> &Path {
        self.parent.path()
    }

    pub fn compare_with(&self, program: &str, options: &[String]) -> Result<()> {
        let status = Command::new(program).args(options).args(&self.folders).status();
        let status =
            status.map_err(|error| files::io_error("run it", Path::new(program), &error))?;
        // With 1, a diff tool says that there are differences.
        match status.code() {
            Some(0 | 1) => Ok(()),
            _ => Err(Report::error(format!("`{program}` failed with {status}"))),
        }
    }
}
