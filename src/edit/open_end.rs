//! Texts that end inside a block scalar, with no newline.
//!
//! To Kubernetes, kpt and PyYAML such a scalar has no final newline, so any text that came to follow
//! it would change its value. `|-` says the same in a way that nothing after it can change.

use crate::syntax::{BlockHeader, Chomping, Node, Tree};

/// The block scalar that a text ends in, if its value rests on that.
pub fn scalar<'t>(tree: &'t Tree<'t>) -> Option<Node<'t>> {
    last_scalar(tree).filter(|last| BlockHeader::read(last.source()).chomping != Chomping::Strip)
}

fn last_scalar<'t>(tree: &'t Tree<'t>) -> Option<Node<'t>> {
    let last = tree
        .nodes()
        .next_back()
        .filter(|last| last.kind().is_block_scalar() && last.is_multiline())?;
    let has_content =
        last.block_lines().last().is_some_and(|line| line.len() > last.content_indent());
    (last.end() == tree.text().len() && has_content).then_some(last)
}

/// The text with that scalar's header made `|-`, if it has one.
pub fn closed(tree: &Tree<'_>) -> Option<String> {
    let last = scalar(tree)?;
    Some(with_header(last, &stripping(header(last))))
}

/// Undoes [`closed`] on `edited`, if that still ends in such a scalar.
pub fn reopened(original: &Tree<'_>, edited: &Tree<'_>) -> Option<String> {
    let old = header(scalar(original)?);
    let last = last_scalar(edited).filter(|last| header(*last) == stripping(old))?;
    Some(with_header(last, old))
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
