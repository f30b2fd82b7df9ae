//! Which of the comments on top of a file are the file's own, and not its first document's.
//!
//! ```yaml
//! # Whatever stands above a blank line or the first `---` is the header.
//!
//! # This belongs to the document, and moves with it.
//! kind: Job
//! ```

use super::is_document_marker;
use crate::text;

/// A licence or a generator's notice is a header even with no blank line below it.
const NOTICE_PHRASES: [&str; 6] =
    ["copyright", "spdx-", "licensed under", "licensed to", "all rights reserved", "do not edit"];

/// Comments that other programs look for on a file's first line.
const FIRST_LINE_COMMENTS: [&str; 4] = ["#!/", "#cloud-config", "#%", "# yaml-language-server:"];

/// The text on top of a file that stays there when its documents move.
pub fn header(file: &str) -> &str {
    let (preamble, rest) = file.split_at(first_token_line(file));
    let is_closed = rest.is_empty()
        || opens_with_marker(rest, "---")
        || rest.starts_with('%')
        || preamble.lines().any(|line| opens_with_marker(line, "..."));
    match past_last_blank_line(preamble) {
        _ if is_closed => preamble,
        Some(end) => &preamble[..end],
        None if is_notice(preamble) => preamble,
        None => "",
    }
}

/// Where a `---` can go among `preamble`, the comment lines above a file's first token, so that it
/// parts no comment from its entry and takes none off the first line.
pub fn start_marker_place(preamble: &str) -> usize {
    let needs_first_line = FIRST_LINE_COMMENTS.iter().any(|it| preamble.starts_with(it));
    match past_last_blank_line(preamble) {
        Some(end) => end,
        None if needs_first_line => text::line_end(preamble, 0) + 1,
        None => 0,
    }
}

/// Where the first line starts that is not blank, a comment, or a `...` that ends nothing.
pub fn first_token_line(text: &str) -> usize {
    let has_token =
        |line: &str| !text::is_blank_or_comment(line) && !opens_with_marker(line, "...");
    let first = text::lines_from(text, 0).find(|(_, line)| has_token(line));
    first.map_or(text.len(), |(start, _)| start)
}

/// Whether text begins with `marker`, perhaps after the byte order mark of a joined file.
pub fn opens_with_marker(text: &str, marker: &str) -> bool {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    text.starts_with(marker) && is_document_marker(text.as_bytes())
}

fn past_last_blank_line(lines: &str) -> Option<usize> {
    let blank_lines = text::lines_from(lines, 0).filter(|(_, line)| text::is_blank(line));
    let (start, line) = blank_lines.last()?;
    Some((start + line.len() + 1).min(lines.len()))
}

/// A comment that only mentions a licence, as `# The license server.` does, is no notice.
fn is_notice(comments: &str) -> bool {
    let comments = comments.to_lowercase();
    let is_label = |line: &str| {
        let words = line.trim_start_matches(['#', ' ']);
        words.starts_with("license:") || words.starts_with("licence:")
    };
    NOTICE_PHRASES.iter().any(|phrase| comments.contains(phrase)) || comments.lines().any(is_label)
}
