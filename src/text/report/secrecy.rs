//! Keeps Secrets' values out of reports, which end up in the logs of CI.
//!
//! Every report that points into a text passes through here. The text may not parse, and an
//! unquoted password is a common reason why, so the test is on words and errs towards hiding.

use memchr::memmem;

use crate::text::{self, Span};

/// What a message has in the place of a Secret's value.
pub const HIDDEN: &str = "(hidden)";

/// The document that holds `offset`, from one `---` to the next.
pub(super) fn document_around(text: &str, offset: usize) -> Span {
    let bytes = text.as_bytes();
    let is_marker = |at: &usize| bytes.get(at + 4).is_none_or(u8::is_ascii_whitespace);
    let line_end = text::line_end(text, offset);
    let start = memmem::rfind_iter(&bytes[..line_end], "\n---").find(is_marker);
    let end =
        memmem::find_iter(&bytes[line_end..], "\n---").map(|at| line_end + at).find(is_marker);
    start.unwrap_or(0)..end.unwrap_or(text.len())
}

/// Any line of such a document may hold a value, as in flow style.
pub(super) fn may_hold_secret(document: &str) -> bool {
    if document.contains("stringData") || document.contains("ecretGenerator") {
        return true;
    }
    document.match_indices("ecret").any(|(at, word)| {
        let after = &document[at + word.len()..];
        let ends_word = after.starts_with("List") || !after.starts_with(char::is_alphanumeric);
        ends_word && document[..at].strip_suffix(['S', 's']).is_some_and(ends_in_kind_key)
    })
}

fn ends_in_kind_key(text: &str) -> bool {
    let is_property = |word: &&str| word.starts_with(['&', '!']);
    let mut words = text.trim_end_matches(['"', '\'']).split_whitespace().rev();
    let key = words.find(|word| *word != ":" && !is_property(word)).unwrap_or_default();
    let key = key.trim_end_matches(['"', '\'', ':']);
    key.ends_with("kind") || key.ends_with("Kind")
}

/// The part of a line that may be a value: after the first key, and before a comment.
pub(super) fn value_in(line: &str) -> &str {
    let value = line.split_once(':').map_or(line, |(_, value)| value);
    value.split(" #").next().unwrap_or(value)
}

/// Hides whatever `message` quotes of `value`. One character is the fault, and no secret.
pub(super) fn redact(message: &str, value: &str) -> String {
    let mut message = message.to_owned();
    for quote in ["`", "\""] {
        let mut pieces: Vec<&str> = message.split(quote).collect();
        for quoted in pieces.iter_mut().skip(1).step_by(2) {
            let word = quoted.trim_start_matches(['*', '&', '!']);
            if word.len() > 1 && value.contains(word) {
                *quoted = HIDDEN;
            }
        }
        message = pieces.join(quote);
    }
    message
}
