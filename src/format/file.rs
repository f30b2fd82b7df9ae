//! From a file as it was saved to the bytes that `fmt` or `sort` puts in its place.

use std::fmt;
use std::sync::Arc;

use super::duplicates::Duplicates;
use super::{Formatted, LineEnding, Options, Outcome, Skip, Templates, format, open};
use crate::edit::open_end::{self, OpenEnd};
use crate::edit::sort::{Keys, sort_documents, sort_keys};
use crate::kube::KindOrder;
use crate::text::{LineEnd, Report, Result, Source};
use crate::yaml::{self, Tree};

/// The work that is done on each file by itself.
pub enum Rewrite {
    Format,
    Sort { keys: Option<Keys>, kinds: KindOrder },
}

pub struct Rewritten {
    pub bytes: NewBytes,
    pub warnings: Vec<Report>,
}

/// Changed bytes are in the file's own encoding.
pub type NewBytes = Outcome<Vec<u8>>;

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
        if surroundings.is_in_chart_templates && has_actions(source, options) {
            return Ok(NewBytes::Skipped(Skip::Template).into());
        }
        let rewritten = match self {
            Rewrite::Format => format_file(source, options),
            Rewrite::Sort { keys, kinds } => sort_file(source, options, *keys, kinds),
        };
        // Most files are tidy, and are spared the questions below.
        if let Ok(Rewritten { bytes: NewBytes::Unchanged | NewBytes::Skipped(_), warnings }) =
            &rewritten
            && warnings.is_empty()
        {
            return rewritten;
        }
        if !surroundings.is_piped && yaml::is_marked_as_generated(source.text()) {
            return Ok(NewBytes::Skipped(Skip::Generated).into());
        }
        if surroundings.is_embedded.as_ref().is_some_and(|is_embedded| is_embedded()) {
            return Ok(NewBytes::Skipped(Skip::Embedded).into());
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

impl From<NewBytes> for Rewritten {
    fn from(bytes: NewBytes) -> Rewritten {
        Rewritten { bytes, warnings: Vec::new() }
    }
}

/// Every line gets the same end, so a file whose text is tidy can still change.
fn format_file(source: &Source, options: &Options) -> Result<Rewritten> {
    let line_end = match options.line_ending {
        LineEnding::Auto => source.commonest_line_end(),
        LineEnding::Lf => LineEnd::Lf,
        LineEnding::CrLf => LineEnd::CrLf,
    };
    let Formatted { outcome, warnings } = format(source.text(), options)?;
    let bytes = match outcome {
        Outcome::Skipped(skip) => NewBytes::Skipped(skip),
        Outcome::Changed(text) => NewBytes::Changed(source.encode_with(text, line_end)),
        Outcome::Unchanged if source.ends_lines_with(line_end) => NewBytes::Unchanged,
        Outcome::Unchanged => {
            NewBytes::Changed(source.encode_with(source.text().to_owned(), line_end))
        }
    };
    Ok(Rewritten { bytes, warnings })
}

/// Sorting only moves lines, so each keeps its own end.
fn sort_file(
    source: &Source,
    options: &Options,
    keys: Option<Keys>,
    kinds: &KindOrder,
) -> Result<Rewritten> {
    let original = match open(source.text(), options.templates)? {
        Ok(tree) => tree,
        Err(skip) => return Ok(NewBytes::Skipped(skip).into()),
    };
    let with_sorted_keys = match keys {
        Some(keys) => sort_keys(&original, keys)?,
        None => None,
    };
    let sorted = sort_documents(with_sorted_keys.as_ref().unwrap_or(&original), kinds)?;
    let Some(text) = sorted.or(with_sorted_keys.map(Tree::into_text)) else {
        return Ok(NewBytes::Unchanged.into());
    };
    let warnings = open_end::warnings(OpenEnd::of(source.text()), [&text]);
    Ok(Rewritten { bytes: NewBytes::Changed(source.encode(text)), warnings })
}
