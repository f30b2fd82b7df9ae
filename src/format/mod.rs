//! The formatter: text in, tidy text out, with the same data and the same comments.
//!
//! [`format_whole`] parses a file, has `printer` pass over it once, and checks the result. [`format`]
//! gives the same with two shortcuts: `skim` passes what is plainly tidy, and `stream` takes a large
//! stream in parts. The printer is one type whose methods are spread over these files:
//!
//! | File | Writes |
//! |---|---|
//! | `printer` | Documents, and the start of each node |
//! | `block`, `exempt` | Block collections, and entries that an ignore comment covers |
//! | `gaps`, `comment_columns` | Blank lines and comments |
//! | `block_scalars`, `flow_scalars` | Scalars |
//! | `flow`, `shift` | Flow collections with the author's line breaks |
//! | `reflow`, `one_line`, `wrap` | Flow collections with new line breaks |

mod block;
mod block_scalars;
mod collections;
mod comment_columns;
#[cfg(test)]
mod doc_examples;
mod duplicates;
mod exempt;
mod file;
mod flow;
mod flow_scalars;
mod gaps;
mod markers;
mod one_line;
mod options;
mod output;
mod placement;
mod printer;
mod reflow;
mod shift;
mod skim;
mod splices;
mod stream;
mod wrap;

use std::fmt;

pub(crate) use file::faults;
pub use file::{NewBytes, NewContent, Rewrite, Rewritten, Surroundings};
pub use options::*;
pub use skim::is_tidy;

use crate::edit::{Converted, sort};
use crate::text::{Report, Result};
use crate::yaml::{self, Habits, Tree};

use duplicates::Duplicates;
use splices::Splices;

/// Two rounds of sorting and printing settle any text that we know of.
const MOST_ROUNDS: usize = 4;

#[derive(Debug)]
pub struct Formatted<Content = String> {
    pub outcome: Outcome<Content>,
    pub warnings: Vec<Report>,
}

/// What is to become of a file.
#[derive(Debug, PartialEq, Eq)]
pub enum Outcome<Content = String> {
    Unchanged,
    Changed(Content),
    Skipped(Skip),
}

impl<Content> Outcome<Content> {
    fn map<Other>(self, convert: impl FnOnce(Content) -> Other) -> Outcome<Other> {
        match self {
            Outcome::Unchanged => Outcome::Unchanged,
            Outcome::Changed(content) => Outcome::Changed(convert(content)),
            Outcome::Skipped(skip) => Outcome::Skipped(skip),
        }
    }
}

/// Why a file is not ours to rewrite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skip {
    Template,
    Encrypted,
    Ignored,
    Generated,
    Embedded,
}

impl Skip {
    /// Why a text that parses as YAML must stay as it is, if it must.
    pub fn of(tree: &Tree<'_>) -> Option<Skip> {
        if tree.exemptions().whole_file {
            Some(Skip::Ignored)
        } else if tree.is_encrypted() {
            Some(Skip::Encrypted)
        } else {
            None
        }
    }
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Skip::Template => "it is a Go or Jinja template",
            Skip::Encrypted => "it is encrypted with SOPS",
            Skip::Ignored => "a comment in it says to ignore it",
            Skip::Generated => "a comment on top says that it is generated",
            Skip::Embedded => "a kustomization's generator embeds it as text",
        })
    }
}

/// Parses a file that is to be rewritten, or says why it must not be.
pub fn open(text: &str, templates: Templates) -> Result<Result<Tree<'_>, Skip>> {
    let tree = match templates {
        Templates::Parse => Some(yaml::parse(text)?),
        Templates::Skip => yaml::parse_unless_template(text)?,
    };
    let Some(tree) = tree else { return Ok(Err(Skip::Template)) };
    Ok(Skip::of(&tree).map_or(Ok(tree), Err))
}

/// Formats a file's text. Changed text has been parsed again and compared before it is returned.
pub fn format(text: &str, options: &Options) -> Result<Formatted> {
    let Formatted { outcome, warnings } = format_to_splices(text, options)?;
    Ok(Formatted { outcome: outcome.map(|splices| splices.apply(text)), warnings })
}

fn format_to_splices(text: &str, options: &Options) -> Result<Formatted<Splices>> {
    if let Some((duplicates, splices)) = stream::format_in_parts(text, options) {
        let warnings = duplicates.into_warnings(text, options.duplicate_keys)?;
        let outcome =
            if splices.is_empty() { Outcome::Unchanged } else { Outcome::Changed(splices) };
        return Ok(Formatted { outcome, warnings });
    }
    if is_tidy(text, options) {
        return Ok(Formatted { outcome: Outcome::Unchanged, warnings: Vec::new() });
    }
    let Formatted { outcome, warnings } = format_whole(text, options)?;
    Ok(Formatted { outcome: outcome.map(|new| Splices::one(0..text.len(), new)), warnings })
}

/// As [`format`], with no shortcut.
pub fn format_whole(text: &str, options: &Options) -> Result<Formatted> {
    let tree = match open(text, options.templates)? {
        Ok(tree) => tree,
        Err(skip) => {
            return Ok(Formatted { outcome: Outcome::Skipped(skip), warnings: Vec::new() });
        }
    };
    let Converted { tree: changed, mut warnings } = collections::format(&tree, options)?;
    let duplicates = Duplicates::find(&tree, options.duplicate_keys);
    warnings.extend(duplicates.into_warnings(text, options.duplicate_keys)?);
    let outcome = changed.map_or(Outcome::Unchanged, |tree| Outcome::Changed(tree.into_text()));
    Ok(Formatted { outcome, warnings })
}

/// Formats some of a file's documents. `None` if they are tidy already.
pub fn format_tree(
    tree: &Tree<'_>,
    options: &Options,
    place: PlaceInFile,
) -> Result<Option<Tree<'static>>> {
    let changed = tidy(tree, options, &Habits::of(tree), place)?;
    // Warnings are dropped here, but a duplicate that the options make an error is not.
    let duplicates = Duplicates::find(tree, options.duplicate_keys);
    duplicates.into_warnings(tree.text(), options.duplicate_keys)?;
    Ok(changed)
}

/// Where some documents stand in their file.
#[derive(Clone, Copy)]
pub struct PlaceInFile {
    pub starts_file: bool,
    pub ends_file: bool,
}

impl PlaceInFile {
    pub const WHOLE_FILE: PlaceInFile = PlaceInFile { starts_file: true, ends_file: true };
}

/// Adds or removes the first `---`, sorts the keys and prints, with each `auto` option settled by
/// `habits`. `None` if that changes nothing.
fn tidy(
    original: &Tree<'_>,
    options: &Options,
    habits: &Habits,
    place: PlaceInFile,
) -> Result<Option<Tree<'static>>> {
    let mut edited = None;
    if place.starts_file
        && let Some(marked) = markers::with_document_start(original, options.document_start)
    {
        edited = Some(verify(original, marked)?);
    }
    let options = options.settled_by(habits);
    let print = |tree: &Tree<'_>, habits: &Habits| -> Result<Option<Tree<'static>>> {
        let printed = printer::print(tree, &options, habits, place.ends_file);
        if printed == tree.text() {
            return Ok(None);
        }
        Ok(Some(verify(tree, printed.into_owned())?))
    };
    let Some(order) = options.key_order.order() else {
        return Ok(print(edited.as_ref().unwrap_or(original), habits)?.or(edited));
    };

    // Printing can remove a blank line that set two runs of keys apart, so sorting and printing
    // take turns until one has nothing to do.
    for round in 0..MOST_ROUNDS {
        let sorted = sort::sort_keys(edited.as_ref().unwrap_or(original), order)?;
        if sorted.is_none() && round > 0 {
            break;
        }
        edited = sorted.or(edited);
        let tree = edited.as_ref().unwrap_or(original);
        let printed =
            if round == 0 { print(tree, habits)? } else { print(tree, &Habits::of(tree))? };
        edited = printed.or(edited);
    }
    Ok(edited)
}

impl KeyOrder {
    pub fn order(self) -> Option<sort::Keys> {
        match self {
            KeyOrder::Keep => None,
            KeyOrder::K8s => Some(sort::Keys::Kubernetes),
            KeyOrder::Alpha => Some(sort::Keys::Alphabetical),
        }
    }
}

/// Parses `formatted`, and checks that it says what `original` says, with the same comments.
fn verify(original: &Tree<'_>, formatted: String) -> Result<Tree<'static>> {
    let formatted = yaml::parse_made(formatted)?;
    if original.documents().len() != formatted.documents().len() {
        return Err(Report::bug("the number of documents would change"));
    }
    if !original.roots().zip(formatted.roots()).all(|(old, new)| yaml::same_subtree(old, new)) {
        return Err(Report::bug("a value would change"));
    }
    if !original.comment_texts().eq(formatted.comment_texts()) {
        return Err(Report::bug("a comment would change"));
    }
    Ok(formatted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_check_refuses_any_change_of_data_or_comments() {
        let original = yaml::parse("a: '1' # one\nb: [x]\n").unwrap();
        let refusal =
            |text: &str| verify(&original, text.to_owned()).err().map(|it| it.message.clone());
        assert_eq!(refusal("a:   \"1\"   # one\nb:\n- x\n"), None);
        assert!(refusal("a: 1 # one\nb: [x]\n").unwrap().contains("a value"));
        assert!(refusal("a: '1'\nb: [x]\n").unwrap().contains("a comment"));
        assert!(refusal("a: '1' # one\nb: [x]\n---\n").unwrap().contains("documents"));
        assert!(refusal("a: '1' # one\nb: [x\n").is_some());
    }
}
