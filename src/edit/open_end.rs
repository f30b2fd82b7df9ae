//! Texts that end inside a block scalar, with no newline.
//!
//! To Kubernetes, kpt and PyYAML such a scalar has no final newline, so any text that came to follow
//! it would change its value. `|-` says the same in a way that nothing after it can change.
//!
//! Nor do they count a last line of spaces alone, which `|+` would keep once a newline followed it.
//! There, leaving that line out says the same.

use crate::syntax::{self, BlockHeader, Chomping, Node, Tree};
use crate::text;

/// The block scalar that a text ends in, if its value rests on that.
pub fn scalar<'t>(tree: &'t Tree<'t>) -> Option<Node<'t>> {
    last_scalar(tree).filter(|last| BlockHeader::read(last.source()).chomping != Chomping::Strip)
}

fn last_scalar<'t>(tree: &'t Tree<'t>) -> Option<Node<'t>> {
    let last = tree.nodes().next_back()?;
    let is_open = last.is_multiline() && last.end() == tree.text().len();
    (last.kind().is_block_scalar() && is_open).then_some(last)
}

/// The last line of such a scalar, if it is only indentation.
fn empty_last_line(scalar: Node<'_>) -> Option<&str> {
    let text = scalar.tree().text();
    Some(&text[text::line_start(text, text.len())..])
        .filter(|line| line.len() <= scalar.content_indent())
}

/// The text in a form that others may follow, if it ends in such a scalar.
pub fn closed(tree: &Tree<'_>) -> Option<String> {
    let last = scalar(tree)?;
    Some(match empty_last_line(last) {
        Some(line) => tree.text().strip_suffix(line)?.to_owned(),
        None => with_header(last, &stripping(header(last))),
    })
}

/// Undoes [`closed`] on `edited`, if that still ends in such a scalar.
pub fn reopened(original: &Tree<'_>, edited: &Tree<'_>) -> Option<String> {
    let old = scalar(original)?;
    if let Some(line) = empty_last_line(old) {
        let tree = syntax::parse([edited.text(), line].concat()).ok()?;
        return (closed(&tree)? == edited.text()).then(|| tree.into_text());
    }
    let last = last_scalar(edited).filter(|last| header(*last) == stripping(header(old)))?;
    Some(with_header(last, header(old)))
}

/// A header that clips or keeps final newlines, made one that strips them.
fn stripping(header: &str) -> String {
    format!("{}-", header.replace('+', ""))
}

fn header(scalar: Node<'_>) -> &str {
    &scalar.source()[..BlockHeader::read(scalar.source()).length]
}

fn with_header(scalar: Node<'_>, new: &str) -> String {
    let text = scalar.tree().text();
    [&text[..scalar.start()], new, &text[scalar.start() + header(scalar).len()..]].concat()
}
