//! From a file as it was saved to the bytes that `fmt` or `sort` puts in its place.

use std::fmt;
use std::sync::Arc;

use super::duplicates::Duplicates;
use super::{
    Formatted, LineEnding, Options, Outcome, Skip, Splices, Templates, format_to_splices, open,
};
use crate::edit::open_end::{self, OpenEnd};
use crate::edit::sort::{Keys, sort_documents, sort_keys};
use crate::kube::KindOrder;
use crate::text::{Encoding, LineEnd, Report, Result, Source};
use crate::yaml::{self, Tree};

/// The work that is done on each file by itself.
pub enum Rewrite {
    Format,
    Sort { keys: Option<Keys>, kinds: KindOrder },
}

pub struct Rewritten<Content = Vec<u8>> {
    pub bytes: Outcome<Content>,
    pub warnings: Vec<Report>,
}

/// Changed bytes are in the file's own encoding.
pub type NewBytes = Outcome<Vec<u8>>;

/// Changed bytes that may not have been put together yet, since a pipe can take them in pieces.
pub enum NewContent {
    Bytes(Vec<u8>),
    /// For a file that is saved as its text is held: in UTF-8, with LF.
    Splices(Splices),
}

impl Rewritten<NewContent> {
    pub fn joined(self, source: &Source) -> Rewritten {
        let bytes = self.bytes.map(|content| match content {
            NewContent::Bytes(bytes) => bytes,
            NewContent::Splices(splices) => splices.apply(source.text()).into_bytes(),
        });
        Rewritten { bytes, warnings: self.warnings }
    }
}

/// What counts about a text besides its bytes.
#[derive(Clone, Default)]
pub struct Surroundings {
    pub is_in_chart_templates: bool,
    /// A generator may pipe its output through us, mark and all.
    pub is_piped: bool,
    /// Whether a kustomization's generator embeds it as text. Finding out takes a search.
    pub is_embedded: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

impl fmt::Debug for Surroundings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Surroundings").finish_non_exhaustive()
    }
}

impl Rewrite {
    pub fn apply(
        &self,
        source: &Source,
        options: &Options,
        surroundings: &Surroundings,
    ) -> Result<Rewritten> {
        Ok(self.apply_unjoined(source, options, surroundings)?.joined(source))
    }

    pub fn apply_unjoined(
        &self,
        source: &Source,
        options: &Options,
        surroundings: &Surroundings,
    ) -> Result<Rewritten<NewContent>> {
        if surroundings.is_in_chart_templates && has_actions(source, options) {
            return Ok(Outcome::Skipped(Skip::Template).into());
        }
        let rewritten = match self {
            Rewrite::Format => format_file(source, options),
            Rewrite::Sort { keys, kinds } => sort_file(source, options, *keys, kinds),
        };
        // Most files are tidy, and are spared the questions below.
        if let Ok(Rewritten { bytes: Outcome::Unchanged | Outcome::Skipped(_), warnings }) =
            &rewritten
            && warnings.is_empty()
        {
            return rewritten;
        }
        if !surroundings.is_piped && yaml::is_marked_as_generated(source.text()) {
            return Ok(Outcome::Skipped(Skip::Generated).into());
        }
        if surroundings.is_embedded.as_ref().is_some_and(|is_embedded| is_embedded()) {
            return Ok(Outcome::Skipped(Skip::Embedded).into());
        }
        rewritten
    }
}

/// What `fmt` says of a file's syntax and duplicate keys, without the work of formatting it.
pub(crate) fn faults(
    source: &Source,
    options: &Options,
    is_in_chart_templates: bool,
) -> Result<Vec<Report>> {
    if is_in_chart_templates && has_actions(source, options) {
        return Ok(Vec::new());
    }
    let Ok(tree) = open(source.text(), options.templates)? else { return Ok(Vec::new()) };
    Duplicates::find(&tree, options.duplicate_keys)
        .into_warnings(source.text(), options.duplicate_keys)
}

/// In a chart even an action inside a scalar is run, and `nindent 8` counts on its column.
fn has_actions(source: &Source, options: &Options) -> bool {
    options.templates == Templates::Skip && source.text().contains("{{")
}

impl<Content> From<Outcome<Content>> for Rewritten<Content> {
    fn from(bytes: Outcome<Content>) -> Rewritten<Content> {
        Rewritten { bytes, warnings: Vec::new() }
    }
}

/// Every line gets the same end, so a file whose text is tidy can still change.
fn format_file(source: &Source, options: &Options) -> Result<Rewritten<NewContent>> {
    let line_end = match options.line_ending {
        LineEnding::Auto => source.commonest_line_end(),
        LineEnding::Lf => LineEnd::Lf,
        LineEnding::CrLf => LineEnd::CrLf,
    };
    let is_saved_as_held = source.encoding() == Encoding::default() && line_end == LineEnd::Lf;
    let saved = |text| Outcome::Changed(NewContent::Bytes(source.encode_with(text, line_end)));
    let Formatted { outcome, warnings } = format_to_splices(source.text(), options)?;
    let bytes = match outcome {
        Outcome::Skipped(skip) => Outcome::Skipped(skip),
        Outcome::Changed(splices) if is_saved_as_held => {
            Outcome::Changed(NewContent::Splices(splices))
        }
        Outcome::Changed(splices) => saved(splices.apply(source.text())),
        Outcome::Unchanged if source.ends_lines_with(line_end) => Outcome::Unchanged,
        Outcome::Unchanged => saved(source.text().to_owned()),
    };
    Ok(Rewritten { bytes, warnings })
}

/// Sorting only moves lines, so each keeps its own end.
fn sort_file(
    source: &Source,
    options: &Options,
    keys: Option<Keys>,
    kinds: &KindOrder,
) -> Result<Rewritten<NewContent>> {
    let original = match open(source.text(), options.templates)? {
        Ok(tree) => tree,
        Err(skip) => return Ok(Outcome::Skipped(skip).into()),
    };
    let with_sorted_keys = match keys {
        Some(keys) => sort_keys(&original, keys)?,
        None => None,
    };
    let sorted = sort_documents(with_sorted_keys.as_ref().unwrap_or(&original), kinds)?;
    let Some(text) = sorted.or(with_sorted_keys.map(Tree::into_text)) else {
        return Ok(Outcome::Unchanged.into());
    };
    let warnings = open_end::warnings(OpenEnd::of(source.text()), [&text]);
    Ok(Rewritten { bytes: Outcome::Changed(NewContent::Bytes(source.encode(text))), warnings })
}
