//! From a filter's result to a document's new text.
//!
//! The result knows which of its parts are untouched, so only the others are reconciled.

use super::Document;
use super::val::{Data, Val};
use crate::diagnostic::{Report, Result};
use crate::edit::{Editor, Layout};
use crate::reconcile::{reconcile, reconcile_parts};
use crate::syntax::{Node, NodeId, Tree};
use crate::value::Value;

pub(super) fn apply(
    document: &Document,
    result: &Val,
    fallback: Layout,
) -> Result<Option<Tree<'static>>> {
    let root = document.root();
    if result.untouched() == Some(root) {
        return Ok(None);
    }
    if root.kind().is_collection() && result.scalar().is_some() {
        return Err(Report::error(
            "the filter gives a single value, which would replace the whole document",
        )
        .help("to set a field, write `.a = 1`; to print one, use `query`"));
    }
    let mut changes = Changes { document, renames: Editor::new(&document.tree), parts: Vec::new() };
    changes.find(root, result, true)?;
    let Changes { renames, mut parts, .. } = changes;
    parts.sort_by_key(|(id, _)| *id);
    // New names leave every node its id.
    let renamed = renames.apply()?;
    let tree = renamed.as_ref().unwrap_or(&document.tree);
    let edited = if tree.shares_data() || tree.has_tag_directive() {
        reconcile(tree, &result.to_value()?, fallback)?
    } else {
        let wanted = |(id, part): (NodeId, &Val)| Ok((tree.node(id), part.to_value()?));
        let parts: Vec<(Node<'_>, Value)> = parts.into_iter().map(wanted).collect::<Result<_>>()?;
        reconcile_parts(tree, &parts, fallback)?
    };
    Ok(edited.or(renamed))
}

struct Changes<'t, 'v> {
    document: &'t Document,
    renames: Editor<'t>,
    /// The smallest nodes whose values differ, or whose entries have come, gone or moved.
    parts: Vec<(NodeId, &'v Val)>,
}

impl<'t, 'v> Changes<'t, 'v> {
    /// Inside a part, only renamed keys are still looked for.
    fn find(&mut self, node: Node<'t>, value: &'v Val, is_outside_parts: bool) -> Result<()> {
        if value.untouched() == Some(node) {
            return Ok(());
        }
        let (pairs, has_same_entries) = match value.data() {
            Data::List(items) if node.kind().is_seq() => items_in_place(node, items),
            Data::Map(map) if node.kind().is_map() => self.pair_entries(node, map)?,
            _ => (Vec::new(), false),
        };
        if is_outside_parts && !has_same_entries {
            self.parts.push((node.id(), value));
        }
        for (child, value) in pairs {
            self.find(child, value, is_outside_parts && has_same_entries)?;
        }
        Ok(())
    }

    /// An entry has been renamed if its key is gone, and its value stands under a new one.
    fn pair_entries(
        &mut self,
        node: Node<'t>,
        map: &'v super::val::Map,
    ) -> Result<(Vec<(Node<'t>, &'v Val)>, bool)> {
        let mut old = node.fields(self.document.reading);
        let count = old.len();
        let (mut pairs, mut added) = (Vec::new(), Vec::new());
        for (key, value) in map {
            match old.swap_remove(key.as_str().unwrap_or_default()) {
                Some(child) => pairs.push((child, value)),
                None => added.push((key, value)),
            }
        }
        let has_same_entries = pairs.len() == count && added.is_empty();
        for (key, value) in added {
            let Some((_, origin)) = value.origin().filter(|(_, it)| it.parent() == Some(node))
            else {
                continue;
            };
            let child = self.document.tree.node(origin.id());
            if let Some(old_key) = child.key().filter(|it| !it.has_properties())
                && old
                    .swap_remove(&old_key.key_name(self.document.reading).unwrap_or_default())
                    .is_some()
            {
                self.renames.replace(old_key, key.to_key()?.restyled());
                pairs.push((child, value));
            }
        }
        // What a `<<` brings in has its text elsewhere.
        pairs.retain(|(child, _)| child.parent() == Some(node));
        Ok((pairs, has_same_entries))
    }
}

/// A list's items with their new values, and `true`, unless items have come, gone or moved.
fn items_in_place<'t, 'v>(list: Node<'t>, items: &'v [Val]) -> (Vec<(Node<'t>, &'v Val)>, bool) {
    let has_moved = |(node, item): &(Node<'t>, &Val)| {
        item.origin().is_some_and(|(_, origin)| origin != *node && origin.parent() == Some(list))
    };
    let pairs: Vec<_> = list.items().zip(items).collect();
    if list.items().count() != items.len() || pairs.iter().any(has_moved) {
        return (Vec::new(), false);
    }
    (pairs, true)
}
