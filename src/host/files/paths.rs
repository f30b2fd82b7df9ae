//! What a path says about its file, and other ways to spell it.

use std::path::{Component, Path, PathBuf};

use super::io_error;
use crate::kube::kustomization;
use crate::text::Result;

pub fn has_yaml_name(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "yaml" || it == "yml")
        || path.file_name().is_some_and(|it| it == "Kptfile" || it == "Kustomization")
}

pub fn kustomization_in(folder: &Path) -> Option<PathBuf> {
    kustomization::FILE_NAMES.iter().map(|name| folder.join(name)).find(|file| file.is_file())
}

/// macOS keeps a file's attributes in `._NAME`, in archives and on other systems' disks.
pub fn is_apple_double(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"))
}

/// Whether `folder` is the `templates` of a Helm chart.
pub fn is_chart_templates(folder: &Path) -> bool {
    folder.ends_with("templates") && folder.with_file_name("Chart.yaml").is_file()
}

/// Whether a part of `path` is `.git`, in any case, since some file systems ignore that.
pub fn is_in_git_folder(path: &Path) -> bool {
    path.iter().any(|part| part.eq_ignore_ascii_case(".git"))
}

/// The root of the git repository that holds the absolute `path`.
pub fn repository_root(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// `path` from the root of the repository that holds it, if one does. That of the current folder
/// comes first, so that a submodule's file has the submodule's folder in its path.
pub fn from_repository_root(path: &Path) -> Option<PathBuf> {
    let current = Path::new(".").canonicalize().ok()?;
    let real = match (folder_of(path).canonicalize(), path.file_name()) {
        (Ok(folder), Some(name)) => folder.join(name),
        _ => absolute(path, &current),
    };
    let own_root = repository_root(&current).filter(|root| real.starts_with(root));
    let root = own_root.or_else(|| repository_root(&real))?;
    Some(Path::new(".").join(real.strip_prefix(root).ok()?))
}

pub fn current_folder() -> Result<PathBuf> {
    std::env::current_dir()
        .map_err(|error| io_error("find the current folder", Path::new("."), &error))
}

/// The folder that holds `file`, which for a bare name is `.`.
pub fn folder_of(file: &Path) -> &Path {
    match file.parent() {
        Some(folder) if folder != Path::new("") => folder,
        _ => Path::new("."),
    }
}

/// The last part of `path`, or nothing if it has none.
pub fn name_of(path: &Path) -> &Path {
    Path::new(path.file_name().unwrap_or_default())
}

/// `path` from the file system's root, with `.` and `..` resolved by spelling alone.
pub fn absolute(path: &Path, current: &Path) -> PathBuf {
    let mut absolute = PathBuf::new();
    for component in current.join(path).components() {
        match component {
            Component::ParentDir => _ = absolute.pop(),
            Component::CurDir => {}
            _ => absolute.push(component),
        }
    }
    absolute
}

/// The way from the folder `start` to `path`. Both are absolute, and have no `..`.
pub fn relative(path: &Path, start: &Path) -> PathBuf {
    let shared = path.components().zip(start.components()).take_while(|(a, b)| a == b).count();
    let up = start.components().skip(shared).map(|_| Component::ParentDir);
    let way: PathBuf = up.chain(path.components().skip(shared)).collect();
    if way.as_os_str().is_empty() { ".".into() } else { way }
}

/// A path as `git apply` wants it: the file itself, from the current folder, with no `.` or `..`.
pub fn diff_path(path: &Path) -> Vec<u8> {
    let current = Path::new(".").canonicalize().unwrap_or_default();
    let real = path.canonicalize().unwrap_or_else(|_| absolute(path, &current));
    let parts = real.strip_prefix(&current).unwrap_or(path).iter();
    let named = parts.filter(|&part| part != "." && part != "/");
    named.map(|part| part.as_encoded_bytes()).collect::<Vec<_>>().join(&b'/')
}
