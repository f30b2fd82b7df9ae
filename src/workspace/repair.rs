//! Giving a file that another tool rewrote its old text back, with its new data.

use std::path::{Path, PathBuf};

use crate::edit::open_end::{self, OpenEnd};
use crate::edit::reconcile::reconcile_stream;
use crate::format::{NewBytes, Rewritten, Skip};
use crate::host::files;
use crate::host::git::Revision;
use crate::text::{Code, Report, Result, Source};
use crate::yaml::{self, Tree};

/// One version of a file.
pub struct FileVersion {
    /// What messages call it.
    pub name: PathBuf,
    pub source: Source,
}

impl FileVersion {
    pub fn on_disk(path: &Path) -> Result<FileVersion> {
        Ok(FileVersion { name: path.to_owned(), source: files::read(path)? })
    }

    pub fn committed(path: &Path, revision: &Revision) -> Result<FileVersion> {
        let name = revision.name_of(path);
        Ok(FileVersion { source: files::decode(revision.read(path)?, &name)?, name })
    }

    fn parse_unless_template(&self) -> Result<Option<Tree<'_>>> {
        yaml::parse_unless_template(self.source.text()).map_err(|error| error.in_file(&self.name))
    }
}

/// What `edited` is to become: the original's bytes with its own data.
pub fn repair(original: &FileVersion, edited: &FileVersion) -> Result<Rewritten> {
    let (old, new) = match (original.parse_unless_template()?, edited.parse_unless_template()?) {
        (_, Some(new)) if new.is_encrypted() => {
            return Ok(NewBytes::Skipped(Skip::Encrypted).into());
        }
        (Some(old), Some(new)) => (old, new),
        _ => return Ok(NewBytes::Skipped(Skip::Template).into()),
    };
    let text = reconcile_stream(&old, &new).map_err(|error| error.in_file(&edited.name))?;
    let warnings = open_end::warnings(OpenEnd::of(old.text()), [&text]);
    let warnings = warnings.into_iter().map(|warning| warning.in_file(&original.name)).collect();
    let bytes = original.source.encode(text);
    let bytes =
        if bytes == edited.source.bytes() { NewBytes::Unchanged } else { NewBytes::Changed(bytes) };
    Ok(Rewritten { bytes, warnings })
}

/// The files at or below `paths` that differ from `revision`. One that is named needs no YAML name.
pub fn files_to_repair(revision: &Revision, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    for path in paths {
        path.metadata().map_err(|error| files::io_error("read it", path, &error))?;
    }
    let mut modified = revision.modified_files(paths)?;
    let is_named = |file: &Path| paths.iter().any(|named| named.ends_with(file));
    let is_yaml = |file: &Path| files::has_yaml_name(file) && !files::is_apple_double(file);
    modified.retain(|file| (is_yaml(file) || is_named(file)) && !file.is_symlink());
    Ok(modified)
}

/// A warning for each of `paths` that is not wholly inside the current folder, which is as far as
/// [`files_to_repair`] looks.
pub fn paths_out_of_reach(paths: &[PathBuf]) -> Vec<Report> {
    let current = Path::new(".").canonicalize().unwrap_or_default();
    let warning = Report::warning("what is outside the current folder was passed over")
        .help("run the command from a folder that holds it")
        .coded(Code::Skipped);
    let is_outside =
        |path: &&PathBuf| path.canonicalize().is_ok_and(|it| !it.starts_with(&current));
    paths.iter().filter(is_outside).map(|path| warning.clone().in_file(path)).collect()
}
