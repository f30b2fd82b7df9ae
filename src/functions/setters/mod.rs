//! Setters: fields that a comment such as `# kpt-set: ${name}` or a Flux marker lets us set.

pub mod apply;
pub mod config;
pub mod create;
pub mod flux;
pub mod list;
mod pattern;

use crate::syntax::{self, Node, Tree};
use pattern::Pattern;

const MARKER: &str = "# kpt-set: ";

/// Calls `visit` on each value below `node`, in order. It says whether to look inside that value.
fn walk_values<'t, E>(
    node: Node<'t>,
    visit: &mut impl FnMut(Node<'t>) -> Result<bool, E>,
) -> Result<(), E> {
    for entry in node.entries() {
        if visit(entry.value)? {
            walk_values(entry.value, visit)?;
        }
    }
    Ok(())
}

/// The pattern of the marker on a scalar or list.
fn marker(node: Node<'_>) -> Option<Pattern<'_>> {
    let pattern = node.line_comment_text()?.strip_prefix(MARKER)?;
    (node.kind().is_scalar() || node.kind().is_seq()).then(|| Pattern::new(pattern.trim()))
}

/// Every marked field of a document.
fn marked_fields(root: Node<'_>) -> Vec<(Node<'_>, Pattern<'_>)> {
    let mut fields = Vec::new();
    if has_markers(root) {
        let Ok(()) = walk_values(root, &mut |node| {
            fields.extend(marker(node).map(|pattern| (node, pattern)));
            Ok::<bool, std::convert::Infallible>(true)
        });
    }
    fields
}

fn has_markers(root: Node<'_>) -> bool {
    root.tree().comment_texts().any(|comment| comment.starts_with(MARKER))
}

/// A setter's value as YAML, if it is a list.
fn parse_list(value: &str) -> Option<Tree<'static>> {
    let may_be_list = value.trim_start().starts_with(['[', '-', '#']);
    let tree = syntax::parse(may_be_list.then(|| value.replace("\r\n", "\n"))?).ok()?;
    (tree.documents().len() == 1 && tree.root()?.is_seq()).then_some(tree)
}
