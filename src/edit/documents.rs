//! Cutting a file into its documents, and putting documents together as a file.

use std::borrow::Cow;

use crate::syntax::{self, Tree, is_document_marker};
use crate::text::{self, Span};

/// Words that make the comments on top of a file its header even with no blank line below them.
const HEADER_WORDS: [&str; 5] = ["copyright", "license", "licence", "spdx-", "do not edit"];

/// One span for each document, together covering the text. Each starts at its document's `---`.
pub fn spans(tree: &Tree<'_>) -> Vec<Span> {
    let starts = tree
        .documents()
        .iter()
        .skip(1)
        .map(|document| text::line_start(tree.text(), document.start));
    let starts: Vec<usize> = std::iter::once(0).chain(starts).chain([tree.text().len()]).collect();
    starts.windows(2).map(|pair| pair[0]..pair[1]).take(tree.documents().len()).collect()
}

/// How a file begins and ends, whichever documents it holds.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// The comments that belong to the file, and not to its first document.
    pub header: String,
    starts_with_marker: bool,
    lacks_final_newline: bool,
    /// Whether a document follows a `...` with no `---`. Kubernetes cannot read that, so only a file
    /// that has it already is written so.
    has_bare_documents: bool,
}

impl Frame {
    pub fn of(text: &str) -> Frame {
        let first_token = first_token_line(text);
        let (preamble, rest) = text.split_at(first_token);
        let starts_with_marker = opens_with(rest, "---");
        let is_licence = || HEADER_WORDS.iter().any(|word| preamble.to_lowercase().contains(word));
        let last_blank =
            text::lines_from(preamble, 0).filter(|(_, line)| text::is_blank(line)).last();
        let length = match last_blank {
            _ if starts_with_marker || rest.starts_with('%') => preamble.len(),
            _ if preamble.lines().any(|line| opens_with(line, "...")) => preamble.len(),
            Some((start, line)) => (start + line.len() + 1).min(preamble.len()),
            None if is_licence() => preamble.len(),
            None => 0,
        };
        Frame {
            header: text[..length].to_owned(),
            starts_with_marker,
            lacks_final_newline: !text.is_empty() && !text.ends_with('\n'),
            has_bare_documents: has_bare_document(rest),
        }
    }

    /// This frame's beginning, with all else as `other` has it.
    pub fn ending_as(self, other: &Frame) -> Frame {
        Frame { header: self.header, starts_with_marker: self.starts_with_marker, ..*other }
    }

    /// The file's first document without the header.
    pub fn without_header<'t>(&self, first_document: &'t str) -> &'t str {
        first_document.strip_prefix(self.header.as_str()).unwrap_or(first_document)
    }

    /// A file of `documents`, with a `---` wherever one is needed.
    pub fn join<'t>(&self, documents: impl IntoIterator<Item = &'t str>) -> String {
        let mut file = self.header.clone();
        if !file.is_empty() && !file.ends_with('\n') {
            file.push('\n');
        }
        let mut documents = documents.into_iter().enumerate().peekable();
        let mut previous = 0;
        while let Some((index, document)) = documents.next() {
            let body = &document[first_token_line(document)..];
            let has_marker = opens_with(body, "---");
            let last_line = file.rsplit('\n').find(|line| !text::is_blank(line));
            let is_ended = last_line.is_some_and(|line| opens_with(line, "..."));
            let (opening, document) = match index {
                _ if body.starts_with('%') => {
                    (if index == 0 || is_ended { "" } else { "...\n" }, document)
                }
                0 if has_marker && !self.starts_with_marker => ("", without_bare_marker(document)),
                0 if !self.starts_with_marker => ("", document),
                _ if has_marker && takes_in(&file[previous..], document) => ("...\n", document),
                _ if has_marker => ("", document),
                1.. if self.has_bare_documents && is_ended && !body.is_empty() => ("", document),
                _ => ("---\n", document),
            };
            previous = file.len();
            file.extend([opening, document]);
            if !file.ends_with('\n')
                && !file.is_empty()
                && (documents.peek().is_some() || !self.lacks_final_newline)
            {
                file.push('\n');
            }
        }
        file
    }
}

/// A file's own documents, edited but in their places, as one text.
pub fn concatenate<'t>(documents: impl IntoIterator<Item = &'t str>) -> String {
    let (mut file, mut previous) = (String::new(), "");
    for document in documents {
        file.extend([if takes_in(previous, document) { "...\n" } else { "" }, document]);
        previous = document;
    }
    file
}

/// Whether a block scalar that ends `document` would take in the lines above the marker of `next`.
fn takes_in(document: &str, next: &str) -> bool {
    let lines = &next[..first_token_line(next)];
    if lines.is_empty() || !document.contains(['|', '>']) {
        return false;
    }
    let last_value = |text: &str| {
        let tree = syntax::parse(text).ok()?;
        Some(tree.nodes().rfind(|node| node.kind().is_block_scalar())?.scalar()?.into_owned())
    };
    last_value(document) != last_value(&[document, lines].concat())
}

fn has_bare_document(text: &str) -> bool {
    let lines = || text.lines().filter(|line| !text::is_blank_or_comment(line));
    let is_bare =
        |line: &str| !(opens_with(line, "---") || opens_with(line, "...") || line.starts_with('%'));
    text.contains("\n...")
        && lines().zip(lines().skip(1)).any(|(line, next)| opens_with(line, "...") && is_bare(next))
}

/// Whether text begins with `marker`, perhaps after the byte order mark of a joined file.
fn opens_with(text: &str, marker: &str) -> bool {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    text.starts_with(marker) && is_document_marker(text.as_bytes())
}

/// Where the first line starts that is not blank, a comment, or a `...` that ends nothing.
fn first_token_line(text: &str) -> usize {
    let has_token =
        |(_, line): &(usize, &str)| !text::is_blank_or_comment(line) && !opens_with(line, "...");
    text::lines_from(text, 0).find(has_token).map_or(text.len(), |(start, _)| start)
}

/// An empty document exists only through its marker, and keeps it.
fn without_bare_marker(document: &str) -> &str {
    let has_content = |rest: &&str| {
        let body = &rest[first_token_line(rest)..];
        !body.is_empty() && !opens_with(body, "---")
    };
    document.strip_prefix("---\n").filter(has_content).unwrap_or(document)
}

/// A document's text without its directives and markers, to be nested in another.
pub fn without_markers<'t>(tree: &'t Tree<'t>) -> Cow<'t, str> {
    let text = tree.text();
    let (mut bare, mut copied) = (String::new(), 0);
    for marker in tree.markers() {
        bare.push_str(&text[copied..marker.start]);
        let rest = text[marker.end..].trim_start_matches([' ', '\t']);
        copied = text.len() - rest.strip_prefix('\n').unwrap_or(rest).len();
    }
    if bare.is_empty() {
        Cow::Borrowed(&text[copied..])
    } else {
        Cow::Owned(bare + &text[copied..])
    }
}
