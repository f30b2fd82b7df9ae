//! Setters: fields that a comment such as `# kpt-set: ${name}` or a Flux marker lets us set.

pub mod apply;
pub(super) mod assign;
pub mod config;
pub mod create;
pub mod flux;
pub(super) mod list;
mod list_text;
pub mod old_values;
mod overrides;
mod pattern;
mod sought;
pub mod survey;

use foldhash::HashMap;

use crate::kpt::krm::Resource;
use crate::text::Result;
use crate::yaml::{Kind, Node};
pub use list_text::is_same_value;
use pattern::Pattern;

const MARKER: &str = "# kpt-set: ";

/// Setters' names and values. A list is given as its YAML.
pub type Values = HashMap<String, String>;

/// Where a walk goes after it has visited a value.
#[derive(PartialEq, Eq)]
enum Next {
    Inside,
    Past,
}

/// Calls `visit` on each value below `node`, in order.
fn walk_values<'t>(node: Node<'t>, visit: &mut impl FnMut(Node<'t>) -> Result<Next>) -> Result<()> {
    for entry in node.entries() {
        if visit(entry.value)? == Next::Inside {
            walk_values(entry.value, visit)?;
        }
    }
    Ok(())
}

/// The pattern of the marker on a scalar or list.
fn marker(node: Node<'_>) -> Option<Pattern<'_>> {
    let pattern = node.line_comment_text()?.strip_prefix(MARKER)?;
    if !node.kind().is_scalar() && !node.kind().is_seq() {
        return None;
    }
    Some(Pattern::new(pattern.trim()))
}

pub fn is_marked(node: Node<'_>) -> bool {
    marker(node).is_some()
}

/// The setters that the marker on a field names.
pub fn names_on(node: Node<'_>) -> Vec<&str> {
    marker(node).map(|pattern| pattern.names).unwrap_or_default()
}

/// The pattern of the marker on `new`, filled with the values that the field `old` shows. `None` if
/// the two have one pattern or no name in common, or if a value is in doubt.
pub fn refill(old: Node<'_>, new: Node<'_>, configured: &Values) -> Option<String> {
    let (old_pattern, new_pattern) = (marker(old)?, marker(new)?);
    let shares_name = new_pattern.names.iter().any(|name| old_pattern.names.contains(name));
    if old_pattern.source == new_pattern.source || !shares_name || new_pattern.sole_name().is_some()
    {
        return None;
    }
    let text = old.text()?;
    let configured = |name: &str| configured.get(name).map(String::as_str);
    // With two unknown names, there may be two ways to cut the text.
    let fits = [old_pattern.fit(&text, configured), old_pattern.fit(&text, |_| None)];
    let shown = fits.into_iter().flatten().find(|captures| captures.len() <= 1)?;
    new_pattern
        .fill(|name| shown.iter().find(|it| it.0 == name).map(|it| it.1).or(configured(name)))
}

/// Every marked field of a document.
fn marked_fields(root: Node<'_>) -> Vec<(Node<'_>, Pattern<'_>)> {
    fn collect<'t>(node: Node<'t>, fields: &mut Vec<(Node<'t>, Pattern<'t>)>) {
        for entry in node.entries() {
            if let Some(pattern) = marker(entry.value) {
                fields.push((entry.value, pattern));
            }
            collect(entry.value, fields);
        }
    }

    let mut fields = Vec::new();
    if has_markers(root) {
        collect(root, &mut fields);
    }
    fields
}

/// Whether any marker names this setter.
fn is_used(name: &str, resources: &[Resource]) -> bool {
    let mut fields = resources.iter().flat_map(|resource| marked_fields(resource.root()));
    fields.any(|(_, pattern)| pattern.names.contains(&name))
}

fn has_markers(root: Node<'_>) -> bool {
    root.tree().comment_texts().any(|comment| comment.starts_with(MARKER))
}

/// Whether a marked field would hold a list as a list, and not as the text that spells it.
fn takes_list(node: Node<'_>, pattern: &Pattern<'_>) -> bool {
    node.kind().is_seq() || node.kind() == Kind::Empty && pattern.sole_name().is_some()
}
