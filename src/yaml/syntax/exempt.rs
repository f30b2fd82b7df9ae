//! Comments that exempt text from formatting and sorting.
//!
//! ```yaml
//! # yamlkeep: ignore
//! a:   exempt
//! b:   exempt # yamlkeep: ignore
//! c: formatted
//! # yamlkeep: off
//! d:   exempt
//! # yamlkeep: on
//! ```

use super::{Tree, is_document_marker};
use crate::text::{self, Span};

const OUR_PREFIX: &str = "yamlkeep:";
const YAMLFMT_IGNORE: &str = "!yamlfmt!:ignore";
pub const PRETTIER_IGNORE: &str = "prettier-ignore";

/// The stretches of a text that its author asked us to leave alone.
#[derive(Clone, Debug, Default)]
pub struct Exemptions {
    pub whole_file: bool,
    /// Sorted and disjoint. An entry or document that starts inside one is exempt to its end.
    spans: Vec<Span>,
}

impl Exemptions {
    pub(super) fn of(tree: &Tree<'_>) -> Exemptions {
        let text = tree.text();
        let mut exemptions = Exemptions::default();
        let mut off_since = None;
        // Ignore comments above one entry all mean that entry, which is looked for once.
        let mut last_ignored = 0;
        for comment in tree.comments() {
            let words = words_of(&text[comment.clone()]);
            let command =
                words.strip_prefix(OUR_PREFIX).and_then(|rest| rest.split_whitespace().next());
            let ignores_entry = command == Some("ignore") || words == PRETTIER_IGNORE;
            match command {
                Some("ignore-file") => exemptions.whole_file = true,
                Some("off") => off_since = off_since.or(Some(comment.end)),
                Some("on") => {
                    if let Some(start) = off_since.take() {
                        exemptions.add(start..comment.start);
                    }
                }
                _ if ignores_entry && off_since.is_none() && comment.start >= last_ignored => {
                    let entry = next_entry(text, comment);
                    last_ignored = entry.start;
                    exemptions.add(entry);
                }
                _ => exemptions.whole_file |= is_yamlfmt_ignore(words),
            }
        }
        if let Some(start) = off_since {
            // One past the end, so that an empty node at the very end is covered too.
            exemptions.add(start..text.len() + 1);
        }
        exemptions
    }

    fn add(&mut self, span: Span) {
        match self.spans.last_mut() {
            Some(last) if span.start <= last.end => {
                *last = last.start.min(span.start)..last.end.max(span.end);
            }
            _ => self.spans.push(span),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty() && !self.whole_file
    }

    #[inline]
    pub fn covers(&self, offset: usize) -> bool {
        !self.spans.is_empty() && self.overlaps(offset..offset + 1)
    }

    pub fn overlaps(&self, span: Span) -> bool {
        let next = self.spans.partition_point(|exempt| exempt.end <= span.start);
        self.spans.get(next).is_some_and(|exempt| exempt.start < span.end)
    }
}

/// Whether a comment could be one of those that [`Exemptions`] heeds.
#[inline]
pub fn may_exempt(comment: &str) -> bool {
    let words = words_of(comment);
    words.starts_with(OUR_PREFIX) || words == PRETTIER_IGNORE || is_yamlfmt_ignore(words)
}

#[inline]
fn words_of(comment: &str) -> &str {
    comment.trim_start_matches(['#', ' ', '\t'])
}

#[inline]
fn is_yamlfmt_ignore(words: &str) -> bool {
    if words.ends_with("ignore") {
        words.ends_with(YAMLFMT_IGNORE)
    } else {
        words.starts_with(YAMLFMT_IGNORE)
    }
}

/// The first byte of what an ignore comment stands above, or of the line that it ends.
/// Above `---`, that is the whole document.
fn next_entry(text: &str, comment: Span) -> Span {
    let line_start = text::line_start(text, comment.start);
    let before = &text[line_start..comment.start];
    if !text::is_blank(before) && !is_document_marker(before.as_bytes()) {
        return line_start + text::indentation(before)..comment.start;
    }
    let mut lines = text::lines_from(text, comment.end).skip(1);
    let Some((start, line)) = lines.find(|(_, line)| !text::is_blank_or_comment(line)) else {
        return text.len()..text.len();
    };
    if !is_document_marker(line.as_bytes()) {
        let token = start + line.len() - line.trim_start_matches([' ', '\t']).len();
        return token..token + 1;
    }
    let end = lines.find(|(_, line)| is_document_marker(line.as_bytes()));
    start..end.map_or(text.len(), |(end, _)| end)
}
