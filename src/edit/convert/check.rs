//! The check that converted text says what the original does.

use crate::text::{Report, Result};
use crate::yaml::{self, Audience, Kind, Meaning, Node, Reading, Tree, Value};

/// Parses `converted`, and checks that it has the data that `audience` gets from each document of
/// `original`, in the same order and with the same anchors and comments. `None` if it is the same text.
pub(super) fn checked(
    original: &Tree<'_>,
    converted: String,
    audience: fn(Node<'_>) -> Audience,
) -> Result<Option<Tree<'static>>> {
    if converted == original.text() {
        return Ok(None);
    }
    let converted = yaml::parse_made(converted)?;
    let is_same = |(old, new): (Node<'_>, Node<'_>)| {
        audience(old).readings().iter().all(|&reading| {
            old.descendants().zip(new.descendants()).all(|(old, new)| same_node(old, new, reading))
        })
    };
    if original.nodes().len() != converted.nodes().len()
        || !original.roots().zip(converted.roots()).all(is_same)
    {
        return Err(Report::bug("a value would change"));
    }
    if sorted_comments(original) != sorted_comments(&converted) {
        return Err(Report::bug("a comment would change"));
    }
    Ok(Some(converted))
}

/// A marker passes the comments inside its collection on its way to the closing bracket.
fn sorted_comments<'t>(tree: &'t Tree<'_>) -> Vec<&'t str> {
    let mut comments: Vec<&str> = tree.comment_texts().collect();
    comments.sort_unstable();
    comments
}

fn same_node(old: Node<'_>, new: Node<'_>, reading: Reading) -> bool {
    let shape = |node: Node<'_>| {
        let kind = node.kind();
        (node.subtree(), kind.is_map(), kind.is_seq(), kind == Kind::Alias, node.resolve().id())
    };
    if shape(old) != shape(new)
        || (old.anchor(), old.custom_tag()) != (new.anchor(), new.custom_tag())
    {
        return false;
    }
    if old.resolve().kind().is_collection() {
        return true;
    }
    if old.is_key() {
        return old.key_name(reading) == new.key_name(reading)
            && old.is_merge_key() == new.is_merge_key();
    }
    let (Ok(old), Ok(new)) = (Value::of(old, reading), Value::of(new, reading)) else {
        return false;
    };
    let scalars = old.as_scalar().zip(new.as_scalar());
    scalars.is_some_and(|(old, new)| match (old.meaning(reading), new.meaning(reading)) {
        // JSON has one kind of number, so `1.0` is written as `1`.
        (Meaning::Float(old), Meaning::Int(new)) => *old == new as f64,
        (old, new) => old == new,
    })
}
