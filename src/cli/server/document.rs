//! One text that an editor holds.

use std::path::PathBuf;

use lsp_types::TextDocumentContentChangeEvent;

use super::line_index::{LineIndex, PositionEncoding};
use crate::format::{Options, Rewrite, Rewritten};
use crate::host::embedded::EmbeddedFiles;
use crate::text::{Result, Source};
use crate::workspace::config::{ConfiguredFile, Job, Resolver};

pub struct TextDocument {
    /// For a text that is no file, a name in the workspace's folder, as stdin has in the current one.
    pub path: PathBuf,
    is_file: bool,
    /// As the client has it, with its line ends and any byte order mark.
    raw: String,
    source: Result<Source>,
    encoding: PositionEncoding,
}

/// What the configs on disk say of a document.
pub struct Configured {
    pub file: ConfiguredFile,
    pub options: Options,
}

impl TextDocument {
    pub fn new(path: PathBuf, is_file: bool, raw: String, encoding: PositionEncoding) -> Self {
        TextDocument { path, is_file, source: decode(&raw), raw, encoding }
    }

    pub fn change(&mut self, changes: Vec<TextDocumentContentChangeEvent>) {
        for change in changes {
            match change.range.map(|range| self.raw_lines().span(range)) {
                Some(span) => self.raw.replace_range(span, &change.text),
                None => self.raw = change.text,
            }
        }
        self.source = decode(&self.raw);
    }

    pub fn source(&self) -> Result<&Source> {
        self.source.as_ref().map_err(Clone::clone)
    }

    pub fn raw_lines(&self) -> LineIndex<'_> {
        LineIndex::new(&self.raw, self.encoding)
    }

    /// The text as the rest of the program sees it, with the positions that the client gives it.
    pub fn lines(&self) -> LineIndex<'_> {
        let Ok(source) = &self.source else { return self.raw_lines() };
        let lines = LineIndex::new(source.text(), self.encoding);
        if self.raw.starts_with('\u{feff}') { lines.after_byte_order_mark() } else { lines }
    }

    pub fn file(&self) -> Result<ConfiguredFile> {
        Resolver::nearest()?.file(&self.path)
    }

    /// `None` if the file is excluded. The configs are read each time, so none is ever stale.
    pub fn configured(&self, job: Job) -> Result<Option<Configured>> {
        let resolver = Resolver::nearest()?;
        let file = resolver.file(&self.path)?;
        if self.is_file && file.is_excluded(job) {
            return Ok(None);
        }
        Ok(Some(Configured { options: resolver.options(&file)?, file }))
    }

    /// What `fmt` makes of it.
    pub fn format(&self, Configured { file, options }: &Configured) -> Result<Rewritten> {
        let embedded = EmbeddedFiles::among(self.is_file.then_some(&self.path).as_slice());
        let mut surroundings = embedded.surroundings(&self.path, file.is_in_chart_templates());
        surroundings.is_piped = !self.is_file;
        Rewrite::Format.apply(self.source()?, options, &surroundings)
    }
}

pub fn decode(text: &str) -> Result<Source> {
    Ok(Source::decode(text.as_bytes().to_vec())?)
}
