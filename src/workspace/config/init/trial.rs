//! Trying a config on a folder's files, before it is written.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use crate::edit::{Layout, to_yaml};
use crate::format::{NewBytes, Rewrite};
use crate::host::embedded::EmbeddedFiles;
use crate::host::files;
use crate::text::{self, Result};
use crate::workspace::config::{ConfiguredFile, FILE_NAME, Job, Resolver, find_files};
use crate::yaml::Value;

pub(super) struct Trial<'f> {
    folder: &'f Path,
    embedded: Arc<EmbeddedFiles>,
}

/// How much `fmt` would change.
#[derive(Clone, Copy, Default)]
pub(super) struct DiffSize {
    files: usize,
    pub changed_lines: usize,
    /// With the context around the changes.
    printed_lines: usize,
}

impl DiffSize {
    pub fn exceeds(self, limit: DiffSize) -> bool {
        self.files > limit.files
            || self.changed_lines > limit.changed_lines
            || self.printed_lines > limit.printed_lines
    }

    fn plus(self, other: DiffSize) -> DiffSize {
        DiffSize {
            files: self.files + other.files,
            changed_lines: self.changed_lines + other.changed_lines,
            printed_lines: self.printed_lines + other.printed_lines,
        }
    }
}

impl Trial<'_> {
    pub fn new(folder: &Path) -> Trial<'_> {
        Trial { folder, embedded: EmbeddedFiles::among(&[folder]) }
    }

    /// The files that `fmt` would take, if the folder had this config or none of its own.
    pub fn files(&self, config: Option<&Value>) -> Result<(Arc<Resolver>, Vec<ConfiguredFile>)> {
        let resolver = Arc::new(Resolver::supposing(self.folder, config.map(yaml_of).as_deref())?);
        let mut files = find_files(&[self.folder.to_owned()], &resolver, Job::Fmt).files;
        files.retain(|file| file.path != self.folder.join(FILE_NAME));
        Ok((resolver, files))
    }

    pub fn diff_size(&self, config: Option<&Value>) -> Result<DiffSize> {
        let (resolver, files) = self.files(config)?;
        let sizes = files.par_iter().filter_map(|file| self.diff_size_of(file, &resolver));
        Ok(sizes.reduce(DiffSize::default, DiffSize::plus))
    }

    /// `None` for a file that stays as it is.
    fn diff_size_of(&self, file: &ConfiguredFile, resolver: &Resolver) -> Option<DiffSize> {
        let (source, options) = (files::read(&file.path).ok()?, resolver.options(file).ok()?);
        let surroundings = self.embedded.surroundings(&file.path, file.is_in_chart_templates());
        let rewritten = Rewrite::Format.apply(&source, &options, &surroundings).ok()?;
        let NewBytes::Changed(after) = rewritten.bytes else { return None };
        let diff = text::unified_diff(b"", Some(&source.into_bytes()), Some(&after));
        let lines = text::byte_lines(&diff);
        let hunks = lines.iter().skip_while(|line| !line.starts_with(b"@@"));
        let changed_lines = hunks.filter(|line| matches!(line, [b'+' | b'-', ..])).count();
        Some(DiffSize { files: 1, changed_lines, printed_lines: lines.len() })
    }

    /// The config's file, formatted as it says itself.
    pub fn saved(&self, config: &Value) -> Result<Vec<u8>> {
        let (path, yaml) = (self.folder.join(FILE_NAME), yaml_of(config));
        let resolver = Resolver::supposing(self.folder, Some(&yaml))?;
        let options = resolver.options(&resolver.file(&path)?)?;
        let source = files::decode(yaml.into_bytes(), &path)?;
        Ok(match Rewrite::Format.apply(&source, &options, &Default::default())?.bytes {
            NewBytes::Changed(bytes) => bytes,
            NewBytes::Unchanged | NewBytes::Skipped(_) => source.into_bytes(),
        })
    }
}

pub(super) fn yaml_of(config: &Value) -> String {
    to_yaml(config, Layout { indent: 2, wide_lists: true })
}
