//! The formatter: text in, tidy text out, with the same data and the same comments.

mod flow;
mod gaps;
mod markers;
mod options;
mod output;
mod printer;
mod scalars;
mod stream;
mod survey;
mod wrap;

use std::borrow::Cow;
use std::fmt;

pub use options::*;

use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::sort;
use crate::syntax::{self, Exemptions, Habits, Tree};
use crate::text::Span;
use survey::Survey;

/// Two rounds of sorting and printing settle any text that we know of.
const MOST_ROUNDS: usize = 4;

#[derive(Debug)]
pub struct Formatted {
    pub outcome: Outcome,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    Unchanged,
    Changed(String),
    Skipped(Skip),
}

/// Why a file is not ours to rewrite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skip {
    Template,
    Encrypted,
    Ignored,
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Skip::Template => "it is a Go or Jinja template",
            Skip::Encrypted => "it is encrypted with SOPS",
            Skip::Ignored => "a comment in it says to ignore it",
        })
    }
}

/// Parses a file that is to be rewritten, or says why it must not be.
pub fn open(text: &str, templates: Templates) -> Result<Result<(Tree<'_>, Exemptions), Skip>> {
    let tree = match templates {
        Templates::Parse => Some(syntax::parse(text)?),
        Templates::Skip => syntax::parse_unless_template(text)?,
    };
    let Some(tree) = tree else { return Ok(Err(Skip::Template)) };
    let exemptions = Exemptions::of(&tree);
    Ok(match () {
        () if exemptions.whole_file => Err(Skip::Ignored),
        () if tree.is_encrypted() => Err(Skip::Encrypted),
        () => Ok((tree, exemptions)),
    })
}

/// Formats `text`. Changed text has been parsed again and compared before it is returned.
pub fn format(text: &str, options: &Options) -> Result<Formatted> {
    format_part(text, options, true)
}

/// As [`format`], for documents that others follow in their file unless they are the last.
pub fn format_part(text: &str, options: &Options, is_last: bool) -> Result<Formatted> {
    let (mut survey, changed) = match stream::format_in_parts(text, options, is_last) {
        Some(done) => done,
        None => match Part::open(text, 0..text.len(), options)? {
            Err(skip) => {
                return Ok(Formatted { outcome: Outcome::Skipped(skip), warnings: Vec::new() });
            }
            Ok((whole, survey)) => {
                let changed = whole.format(options, &survey.habits, is_last)?;
                (survey, changed)
            }
        },
    };
    let mut warnings = survey.duplicate_warnings(text);
    if options.duplicate_keys == DuplicateKeys::Error && !warnings.is_empty() {
        return Err(warnings.swap_remove(0).with_severity(Severity::Error));
    }
    Ok(Formatted { outcome: changed.map_or(Outcome::Unchanged, Outcome::Changed), warnings })
}

/// Some whole documents of a file.
struct Part<'t> {
    span: Span,
    tree: Tree<'t>,
    exemptions: Exemptions,
}

impl<'t> Part<'t> {
    fn open(
        text: &'t str,
        span: Span,
        options: &Options,
    ) -> Result<Result<(Part<'t>, Survey), Skip>> {
        Ok(open(&text[span.clone()], options.templates)?.map(|(tree, exemptions)| {
            let survey = Survey::of(&tree, options.duplicate_keys != DuplicateKeys::Allow);
            (Part { span, tree, exemptions }, survey)
        }))
    }

    /// The formatted text, if it differs.
    fn format(self, options: &Options, habits: &Habits, ends_file: bool) -> Result<Option<String>> {
        let Part { span, mut tree, mut exemptions } = self;
        let mut is_edited = false;
        if span.start == 0
            && let Some(marked) = markers::with_document_start(&tree, options.document_start)
        {
            let marked = verify(&tree, marked)?;
            (exemptions, tree, is_edited) = (Exemptions::of(&marked), marked, true);
        }
        let (order, options) = (options.key_order.order(), options.settled_by(habits));
        // Printing can remove a blank line that set two runs of keys apart, so sorting and printing
        // take turns until one has nothing to do.
        for round in 0..MOST_ROUNDS {
            match order
                .map(|order| sort::sort_keys(&tree, order, &exemptions))
                .transpose()?
                .flatten()
            {
                Some(sorted) => {
                    (exemptions, tree, is_edited) = (Exemptions::of(&sorted), sorted, true)
                }
                None if round > 0 => break,
                None => {}
            }
            let later_habits = (round > 0).then(|| Habits::of(&tree));
            let printed = printer::print(
                &tree,
                &options,
                later_habits.as_ref().unwrap_or(habits),
                &exemptions,
                ends_file,
            );
            if printed != tree.text() {
                let printed = verify(&tree, Cow::into_owned(printed))?;
                if order.is_none() {
                    return Ok(Some(printed.into_text()));
                }
                (exemptions, tree, is_edited) = (Exemptions::of(&printed), printed, true);
            }
        }
        Ok(is_edited.then(|| tree.into_text()))
    }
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
    let formatted = syntax::parse(formatted).map_err(|error| Diagnostic::bug(&error.message))?;
    if original.documents().len() != formatted.documents().len() {
        return Err(Diagnostic::bug("the number of documents would change"));
    }
    if !original.roots().zip(formatted.roots()).all(|(old, new)| syntax::same_subtree(old, new)) {
        return Err(Diagnostic::bug("a value would change"));
    }
    if !original.comment_texts().eq(formatted.comment_texts()) {
        return Err(Diagnostic::bug("a comment would change"));
    }
    Ok(formatted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_check_refuses_any_change_of_data_or_comments() {
        let original = syntax::parse("a: '1' # one\nb: [x]\n").unwrap();
        let refusal =
            |text: &str| verify(&original, text.to_owned()).err().map(|it| it.message.clone());
        assert_eq!(refusal("a:   \"1\"   # one\nb:\n- x\n"), None);
        assert!(refusal("a: 1 # one\nb: [x]\n").unwrap().contains("a value"));
        assert!(refusal("a: '1'\nb: [x]\n").unwrap().contains("a comment"));
        assert!(refusal("a: '1' # one\nb: [x]\n---\n").unwrap().contains("documents"));
        assert!(refusal("a: '1' # one\nb: [x\n").is_some());
    }
}
