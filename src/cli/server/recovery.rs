//! A tree for text that is half typed.

use crate::text::{self, Span};
use crate::yaml::{self, Tree};

/// Each costs a parse.
const MOST_LINES_DROPPED: usize = 16;

/// Parses `text` with spaces in place of the lines that are at fault, so that all else keeps its
/// offset. The line with the offset `kept` is never dropped.
pub fn parse(text: &str, kept: Option<usize>) -> Option<Tree<'static>> {
    let mut text = text.to_owned();
    for _ in 0..=MOST_LINES_DROPPED {
        let fault = match yaml::parse(text.clone()) {
            Ok(tree) => return Some(tree),
            Err(error) => text.floor_char_boundary(error.position.as_ref()?.span.start),
        };
        let mut line = line_at(&text, fault);
        if kept.is_some_and(|kept| line.contains(&kept)) || text::is_blank(&text[line.clone()]) {
            // A key that has no colon yet makes the next line look wrong.
            line = line_at(&text, text[..line.start].trim_end().len());
            if line.is_empty() || text[line.clone()].contains(':') {
                return None;
            }
        }
        // A dash stays, so that the rest of its item remains one.
        let content = text[line.clone()].trim_start_matches(['-', ' ']);
        if !content.is_empty() && fault >= line.end - content.len() {
            line.start = line.end - content.len();
        }
        text.replace_range(line.clone(), &" ".repeat(line.len()));
    }
    None
}

fn line_at(text: &str, offset: usize) -> Span {
    text::line_start(text, offset)..text::line_end(text, offset)
}
