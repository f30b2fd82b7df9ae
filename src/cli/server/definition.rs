//! From an alias to its anchor, and from a marked field to its setters' values.

use crate::kpt::functions::setters;
use crate::text::{self, Span};
use crate::yaml::{Kind, Node, Tree};

/// The anchor of the alias at `cursor`.
pub fn anchor(tree: &Tree<'_>, cursor: usize) -> Option<Span> {
    let is_it =
        |it: &Node<'_>| it.kind() == Kind::Alias && (it.start()..=it.end()).contains(&cursor);
    let target = tree.nodes().find(is_it)?.resolve();
    target.property_spans().find(|span| tree.text()[span.clone()].starts_with('&'))
}

/// The setter whose `${name}` is at `cursor`, or else all that the marker on its line names.
pub fn setter_names<'t>(tree: &'t Tree<'_>, cursor: usize) -> Vec<&'t str> {
    let text = tree.text();
    let line = text::line_start(text, cursor)..text::line_end(text, cursor);
    let Some(comment) = tree.comments_in(line.clone()).next() else { return Vec::new() };
    let is_it =
        |it: &Node<'_>| it.line_comment() == Some(comment.clone()) && setters::is_marked(*it);
    let mut names = tree.nodes().find(is_it).map(setters::names_on).unwrap_or_default();
    let is_at_cursor = |name: &&str| {
        let written = format!("${{{name}}}");
        let mut starts = text[line.clone()].match_indices(&written).map(|it| line.start + it.0);
        starts.any(|start| (start..start + written.len()).contains(&cursor))
    };
    if let Some(name) = names.iter().copied().find(is_at_cursor) {
        names = vec![name];
    }
    names
}
