//! Files and folders that are removed again unless a commit succeeds.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::folder_of;

const PREFIX: &str = ".yamlkeep-";
const SUFFIX: &str = ".tmp";

/// Up to this many files are forced to disk one by one.
#[cfg(target_os = "linux")]
const FEW_FILES: usize = 8;

/// A file beside `target` with `bytes`. If it `replaces` that, it gives the same access.
pub(super) fn write(target: &Path, bytes: &[u8], replaces: bool) -> io::Result<TempPath> {
    let mut options = File::options();
    options.write(true).create_new(true);
    // A secret must not be readable even for a moment.
    #[cfg(unix)]
    if replaces {
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    let (mut file, path) = beside(target, |path| options.open(path))?.into_parts();
    file.write_all(bytes)?;
    if replaces {
        let metadata = target.metadata()?;
        #[cfg(unix)]
        super::access::copy(target, &metadata, &file)?;
        file.set_permissions(metadata.permissions())?;
    }
    Ok(path)
}

/// The file `target`, which holds `bytes`, under a second name.
pub(super) fn back_up(target: &Path, bytes: &[u8]) -> io::Result<TempPath> {
    match beside(target, |name| fs::hard_link(target, name)) {
        Ok(link) => Ok(link.into_temp_path()),
        // Not every file system has hard links.
        Err(_) => write(target, bytes, true),
    }
}

/// Forces `files` to disk, so that a power cut after a rename finds the new text and not a hole.
pub(super) fn sync(files: &[&Path]) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    if files.len() > FEW_FILES {
        let mut devices = foldhash::HashSet::default();
        for file in files {
            if devices.insert(std::os::unix::fs::MetadataExt::dev(&file.metadata()?)) {
                rustix::fs::syncfs(File::open(file)?)?;
            }
        }
        return Ok(());
    }
    for file in files {
        File::options().read(true).write(cfg!(windows)).open(file)?.sync_data()?;
    }
    Ok(())
}

/// Removes what killed runs have left in `folder`. A temporary file's name holds its run's process id.
pub(super) fn remove_stale(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name();
        let middle = name.to_str().and_then(|it| it.strip_prefix(PREFIX)?.strip_suffix(SUFFIX));
        let Some(middle) = middle else { continue };
        let owner = middle.split_once('-').and_then(|(id, _)| id.parse().ok());
        if !owner.is_some_and(may_be_running) {
            _ = fs::remove_file(entry.path());
        }
    }
}

fn may_be_running(#[cfg_attr(not(unix), allow(unused))] process: u32) -> bool {
    #[cfg(unix)]
    return i32::try_from(process)
        .ok()
        .and_then(rustix::process::Pid::from_raw)
        .is_some_and(|id| rustix::process::test_kill_process(id) != Err(rustix::io::Errno::SRCH));
    #[cfg(not(unix))]
    return true;
}

/// Whoever may read an executable file may run it, as in git.
#[cfg(unix)]
pub(super) fn set_executable(path: &Path, is_executable: bool) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let mode = path.metadata()?.permissions().mode() & !0o111;
    let may_run = if is_executable { (mode & 0o444) >> 2 } else { 0 };
    fs::set_permissions(path, fs::Permissions::from_mode(mode | may_run))
}

#[cfg(not(unix))]
pub(super) fn set_executable(_: &Path, _: bool) -> io::Result<()> {
    Ok(())
}

fn beside<T>(
    target: &Path,
    make: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    let prefix = format!("{PREFIX}{}-", std::process::id());
    tempfile::Builder::new().prefix(&prefix).suffix(SUFFIX).make_in(folder_of(target), make)
}

/// Folders made for new files, outermost first.
#[derive(Default)]
pub(super) struct NewFolders(Vec<PathBuf>);

impl NewFolders {
    pub fn make(&mut self, folder: &Path) -> io::Result<()> {
        let missing: Vec<&Path> =
            folder.ancestors().take_while(|it| *it != Path::new("") && !it.exists()).collect();
        for folder in missing.into_iter().rev() {
            fs::create_dir(folder)?;
            self.0.push(folder.to_owned());
        }
        Ok(())
    }

    pub fn keep(mut self) {
        self.0.clear();
    }
}

impl Drop for NewFolders {
    fn drop(&mut self) {
        for folder in self.0.iter().rev() {
            _ = fs::remove_dir(folder);
        }
    }
}
