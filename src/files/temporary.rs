//! Files and folders that are removed again unless a commit succeeds.

use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::folder_of;

/// A file beside `target` with `bytes`, and with the mode and owner of `like` or else those of any
/// new file.
pub(super) fn write(target: &Path, bytes: &[u8], like: Option<&Metadata>) -> io::Result<TempPath> {
    let mut options = fs::File::options();
    options.write(true).create_new(true);
    // A secret must not be readable even for a moment.
    #[cfg(unix)]
    if like.is_some() {
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    let (mut file, path) =
        builder().make_in(folder_of(target), |path| options.open(path))?.into_parts();
    file.write_all(bytes)?;
    if let Some(like) = like {
        #[cfg(unix)]
        copy_owner(like, &file);
        file.set_permissions(like.permissions())?;
    }
    Ok(path)
}

/// The file `target`, which holds `bytes`, under a second name.
pub(super) fn back_up(
    target: &Path,
    bytes: &[u8],
    like: Option<&Metadata>,
) -> io::Result<TempPath> {
    match builder().make_in(folder_of(target), |name| fs::hard_link(target, name)) {
        Ok(link) => Ok(link.into_temp_path()),
        // Not every file system has hard links.
        Err(_) => write(target, bytes, like),
    }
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

fn builder() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".yamlkeep-").suffix(".tmp");
    builder
}

#[cfg(unix)]
fn copy_owner(like: &Metadata, file: &fs::File) {
    use std::os::unix::fs::{MetadataExt, fchown};
    // Only root may give a file away, but a member may set its group.
    if fchown(file, Some(like.uid()), Some(like.gid())).is_err() {
        _ = fchown(file, None, Some(like.gid()));
    }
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
