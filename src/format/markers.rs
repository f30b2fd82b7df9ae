//! Adding and removing the `---` that starts a file.

use super::options::DocumentStart;
use crate::syntax::{Kind, Tree};
use crate::text;

/// Comments that other programs look for on a file's first line.
const FIRST_LINE_COMMENTS: [&str; 4] = ["#!/", "#cloud-config", "#%", "# yaml-language-server:"];

/// The text with its first `---` added or removed, if it needs that.
pub(super) fn with_document_start(tree: &Tree<'_>, wanted: DocumentStart) -> Option<String> {
    let (text, document, root) = (tree.text(), tree.documents().first()?, tree.root()?);
    match (wanted, document.start_marker) {
        (DocumentStart::Always, None) => {
            let at = marker_place(text, document.start, text::line_start(text, root.outer_start()));
            Some(format!("{}---\n{}", &text[..at], &text[at..]))
        }
        (DocumentStart::Never, Some(marker)) => {
            // A directive, an empty document and a ytt annotation all need the marker.
            let is_first = tree.markers().next().filter(|first| first.start == marker)?;
            let is_annotated = tree
                .comments_in(0..text::line_end(text, marker))
                .any(|it| text[it].starts_with("#@"));
            let rest = text[is_first.end..].trim_start_matches([' ', '\t']);
            let is_alone = rest.starts_with(['\n', '#']);
            let is_removable = is_alone && root.kind() != Kind::Empty && !is_annotated;
            is_removable
                .then(|| format!("{}{}", &text[..marker], rest.strip_prefix('\n').unwrap_or(rest)))
        }
        _ => None,
    }
}

/// Below the file's header, and above the comments that belong to its first entry.
fn marker_place(text: &str, start: usize, content: usize) -> usize {
    let is_header = |(at, line): &(usize, &str)| {
        text::is_blank(line)
            || *at == 0 && FIRST_LINE_COMMENTS.iter().any(|it| line.starts_with(it))
    };
    let last = text::lines_from(&text[..content], start).filter(is_header).last();
    last.map_or(start, |(at, line)| at + line.len() + 1)
}
