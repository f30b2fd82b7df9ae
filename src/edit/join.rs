//! What stands around and between a file's documents: its header, and each `---` and `...`.

use crate::text;
use crate::yaml::{self, first_token_line, opens_with_marker};

/// How a file begins and ends, whichever documents it holds.
pub(super) struct JoinStyle<'t> {
    pub header: &'t str,
    pub starts_with_marker: bool,
    lacks_final_newline: bool,
    /// Whether a document follows a `...` with no `---`. Kubernetes cannot read that, so only a file
    /// that has it already is written so.
    has_bare_documents: bool,
}

impl<'t> JoinStyle<'t> {
    /// That of `opening` for how a file begins, and of `file` for all else.
    pub fn of(opening: &'t str, file: &str) -> JoinStyle<'t> {
        JoinStyle {
            header: yaml::header(opening),
            starts_with_marker: opens_with_marker(body(opening), "---"),
            lacks_final_newline: !file.is_empty() && !file.ends_with('\n'),
            has_bare_documents: has_bare_document(body(file)),
        }
    }

    /// A file of `documents`, with a marker wherever one is needed.
    pub fn join<'d>(&self, documents: impl Iterator<Item = &'d str> + Clone) -> String {
        let mut file =
            String::with_capacity(self.header.len() + room_for(documents.clone())) + self.header;
        let mut previous_start = None;
        for document in documents {
            end_line(&mut file);
            let (marker, document) = match previous_start {
                None => self.first(document),
                Some(start) => (self.marker_between(&file[start..], document), document),
            };
            previous_start = Some(file.len());
            file.extend([marker, document]);
        }
        if !self.lacks_final_newline {
            end_line(&mut file);
        }
        file
    }

    /// The first document has a `---` if the file had one.
    fn first<'d>(&self, document: &'d str) -> (&'static str, &'d str) {
        let has_marker = opens_with_marker(body(document), "---");
        if has_marker && !self.starts_with_marker {
            ("", without_start_marker(document))
        } else if has_marker || !self.starts_with_marker || body(document).starts_with('%') {
            ("", document)
        } else {
            ("---\n", document)
        }
    }

    fn marker_between(&self, previous: &str, next: &str) -> &'static str {
        let last_line = previous.rsplit('\n').find(|line| !text::is_blank(line));
        let is_ended = last_line.is_some_and(|line| opens_with_marker(line, "..."));
        if body(next).starts_with('%') {
            // A directive can stand only after a document has ended.
            if is_ended { "" } else { "...\n" }
        } else if opens_with_marker(body(next), "---") {
            if would_swallow(previous, next) { "...\n" } else { "" }
        } else if self.has_bare_documents && is_ended && !body(next).is_empty() {
            ""
        } else {
            "---\n"
        }
    }
}

/// A file's own documents, edited but in their places, as one text.
pub(super) fn concatenate<'d>(documents: impl Iterator<Item = &'d str> + Clone) -> String {
    let mut file = String::with_capacity(room_for(documents.clone()));
    let mut previous = "";
    for document in documents {
        if would_swallow(previous, document) {
            file.push_str("...\n");
        }
        file.push_str(document);
        previous = document;
    }
    file
}

fn room_for<'d>(documents: impl Iterator<Item = &'d str>) -> usize {
    documents.map(|document| document.len() + "---\n".len()).sum()
}

/// Whether a block scalar that ends `document` would take the blank lines and comments above the
/// marker of `next` for its own text.
fn would_swallow(document: &str, next: &str) -> bool {
    let lines = &next[..first_token_line(next)];
    if lines.is_empty() || !document.contains(['|', '>']) {
        return false;
    }
    let last_value = |text: &str| {
        let tree = yaml::parse(text).ok()?;
        Some(tree.nodes().rfind(|node| node.kind().is_block_scalar())?.scalar()?.into_owned())
    };
    last_value(document) != last_value(&[document, lines].concat())
}

/// A text without the comments and blank lines on top.
fn body(text: &str) -> &str {
    &text[first_token_line(text)..]
}

fn end_line(text: &mut String) {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
}

fn has_bare_document(text: &str) -> bool {
    let lines = || text.lines().filter(|line| !text::is_blank_or_comment(line));
    let is_end = |line: &str| opens_with_marker(line, "...");
    let is_bare =
        |line: &str| !(opens_with_marker(line, "---") || is_end(line) || line.starts_with('%'));
    text.contains("\n...")
        && lines().zip(lines().skip(1)).any(|(line, next)| is_end(line) && is_bare(next))
}

/// An empty document exists only through its marker, and keeps it.
fn without_start_marker(document: &str) -> &str {
    match document.strip_prefix("---\n") {
        Some(rest) if !body(rest).is_empty() && !opens_with_marker(body(rest), "---") => rest,
        _ => document,
    }
}
