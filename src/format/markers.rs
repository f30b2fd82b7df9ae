//! Adding and removing the `---` that starts a file.

use super::options::DocumentStart;
use crate::text;
use crate::yaml::{self, Kind, Tree};

/// The text with its first `---` added or removed, if it needs that.
pub(super) fn with_document_start(tree: &Tree<'_>, wanted: DocumentStart) -> Option<String> {
    let (text, document, root) = (tree.text(), tree.documents().first()?, tree.root()?);
    match (wanted, document.start_marker) {
        (DocumentStart::Always, None) => {
            let preamble = &text[document.start..text::line_start(text, root.outer_start())];
            let at = document.start + yaml::start_marker_place(preamble);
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
            if !is_removable {
                return None;
            }
            Some(format!("{}{}", &text[..marker], rest.strip_prefix('\n').unwrap_or(rest)))
        }
        _ => None,
    }
}
