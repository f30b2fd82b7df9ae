//! Taking one item out of a list, with as much of its text as can stay.

use super::list::ListItem;
use super::{Location, Resource, bookkeeping};
use crate::edit::{Spacing, to_kyaml};
use crate::text::{self, Result, Span};
use crate::yaml::{self, Kind, Node, Reading, Tree, Value};

/// An item as a resource of its own. It may still have bookkeeping in its text.
pub(super) fn extract(item: &ListItem<'_>, location: Location) -> Result<Resource> {
    if let Some(mut tree) = standalone(item, &location) {
        // In the list it has lost its `---`, and a function may have put it on one line.
        if let Some(root) = tree.root().filter(|root| root.is_kyaml()) {
            tree = to_kyaml(&tree, Spacing::of(root))?.tree.unwrap_or(tree);
        }
        return Resource::new(tree, location);
    }
    let mut value = Value::with_comments(item.node, Reading::Kubernetes)?.restyled();
    bookkeeping::remove_from_value(&mut value, None)?;
    Resource::from_value(&value, location)
}

/// An item's own text as a document, unless it is in flow style or leans on another's anchors.
fn standalone(item: &ListItem<'_>, location: &Location) -> Option<Tree<'static>> {
    let is_kept_in_brackets = location.path.ends_with(".json") || item.node.is_kyaml();
    if item.node.kind() != Kind::BlockMap && !is_kept_in_brackets {
        return None;
    }
    let tree = yaml::parse(unnest(item.node, item.lines.clone()?)).ok()?;
    let is_faithful = tree.documents().len() == 1 && yaml::same_subtree(tree.root()?, item.node);
    if is_faithful { Some(tree) } else { None }
}

/// The text of a list's item without its dash and indentation.
///
/// ```yaml
/// # Before             # After
/// # the job            # the job
/// - kind: Job          kind: Job
///   spec:              spec:
///     x: 1               x: 1
/// ```
fn unnest(node: Node<'_>, lines: Span) -> String {
    let source = node.tree().text();
    let Some(dash) = node.indicator() else { return source[lines].to_owned() };
    let column =
        if node.kind() == Kind::BlockMap { node.column() } else { text::column(source, dash) + 2 };
    let undashed = format!("{} {}", &source[lines.start..dash], &source[dash + 1..lines.end]);
    let lines = undashed.split_inclusive('\n').skip_while(|line| text::is_blank(line));
    lines.map(|line| text::dedented(line, column)).collect()
}
