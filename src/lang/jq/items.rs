//! Which item of a list in the text each item of a filter's result continues.

use super::val::Val;
use crate::yaml::Node;

/// For each of `items`, which of the `old` ones it was made from. Where several were made from one,
/// the least changed continues it, and of those the one in its place.
pub(super) fn sources(old: &[Node<'_>], items: &[Val]) -> Vec<Option<usize>> {
    let place = |node: Node<'_>| {
        let at = old.binary_search_by_key(&node.id(), |it| it.id()).ok()?;
        (old[at] == node).then_some(at)
    };
    let mut claims = Vec::with_capacity(items.len());
    for (at, item) in items.iter().enumerate() {
        let source = match item.node() {
            Some(origin) => place(origin),
            // As from `with_entries` or `{name, image}`.
            None => item.children().find_map(|child| place(child.node()?.parent()?)),
        };
        if let Some(source) = source {
            let distance = (item.origin().is_none(), item.untouched().is_none(), source != at);
            claims.push((distance, at, source));
        }
    }
    claims.sort_unstable();
    let (mut sources, mut is_taken) = (vec![None; items.len()], vec![false; old.len()]);
    for (_, at, source) in claims {
        if !is_taken[source] {
            (sources[at], is_taken[source]) = (Some(source), true);
        }
    }
    sources
}
