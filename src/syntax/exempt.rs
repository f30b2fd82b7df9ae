//! Comments that exempt text from formatting and sorting.

use super::{Tree, is_document_marker};
use crate::text::{self, Span};

const OUR_PREFIX: &str = "yamlkeep:";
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
            let words = text[comment.clone()].trim_start_matches(['#', ' ', '\t']);
            let order = words.strip_prefix(OUR_PREFIX).map(str::trim_start);
            match (order.and_then(|order| order.split_whitespace().next()), words) {
                (Some("ignore-file"), _) => exemptions.whole_file = true,
                (Some("off"), _) => off_since = off_since.or(Some(comment.end)),
                (Some("on"), _) => {
                    exemptions.add(off_since.take().map(|start| start..comment.start))
                }
                (Some("ignore"), _) | (_, PRETTIER_IGNORE)
                    if off_since.is_none() && comment.start >= last_ignored =>
                {
                    let entry = next_entry(text, comment);
                    last_ignored = entry.start;
                    exemptions.add(Some(entry));
                }
                _ if words.ends_with("ignore") => {
                    exemptions.whole_file |= words.ends_with("!yamlfmt!:ignore");
                }
                _ if words.starts_with('!') => {
                    exemptions.whole_file |= words.starts_with("!yamlfmt!:ignore");
                }
                _ => {}
            }
        }
        exemptions.add(off_since.map(|start| start..text.len() + 1));
        exemptions
    }

    fn add(&mut self, span: Option<Span>) {
        let Some(span) = span else { return };
        match self.spans.last_mut() {
            Some(last) if span.start <= last.end => {
                *last = last.start.min(span.start)..last.end.max(span.end);
            }
            _ => self.spans.push(span),
        }
    }

    /// Whether `text` may hold a comment that exempts a part of it, or of what follows it.
    pub fn may_start_in(text: &str) -> bool {
        text.contains(OUR_PREFIX) || text.contains(PRETTIER_IGNORE)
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
