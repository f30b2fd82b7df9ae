//! From a filter's result to a document's new text.
//!
//! The result knows which of its parts are untouched, so only the others are reconciled.

use super::FilterDocument;
use super::lineage::sources;
use super::val::{Contents, Map, Val};
use crate::diagnostic::{Report, Result};
use crate::edit::{Editor, Layout};
use crate::reconcile::{Lineage, reconcile_parts, reconcile_with};
use crate::syntax::{Kind, Node, NodeId, Tree};
use crate::value::Value;

pub(super) fn apply(
    document: &FilterDocument,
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
    let mut changes = Changes {
        document,
        renames: Editor::new(&document.tree),
        parts: Vec::new(),
        lineage: Lineage::default(),
    };
    changes.find(root, result, true)?;
    let Changes { renames, mut parts, lineage, .. } = changes;
    parts.sort_by_key(|(id, _)| *id);
    // New names leave every node its id.
    let renamed = renames.apply()?;
    let tree = renamed.as_ref().unwrap_or(&document.tree);
    let edited = if tree.shares_data() || tree.has_tag_directive() {
        reconcile_with(tree, &result.to_value()?, lineage, fallback)?
    } else {
        let wanted = |(id, part): (NodeId, &Val)| Ok((tree.node(id), part.to_value()?));
        let parts: Vec<(Node<'_>, Value)> = parts.into_iter().map(wanted).collect::<Result<_>>()?;
        reconcile_parts(tree, &parts, lineage, fallback)?
    };
    Ok(edited.or(renamed))
}

struct Changes<'t, 'v> {
    document: &'t FilterDocument,
    renames: Editor<'t>,
    /// The smallest nodes whose values differ, or whose entries have come, gone or moved.
    parts: Vec<(NodeId, &'v Val)>,
    lineage: Lineage,
}

impl<'t, 'v> Changes<'t, 'v> {
    /// Inside a part, only renamed keys and moved items are still looked for.
    fn find(&mut self, node: Node<'t>, value: &'v Val, is_outside_parts: bool) -> Result<()> {
        if value.untouched() == Some(node) {
            return Ok(());
        }
        let (pairs, has_same_entries) = match value.data() {
            Contents::List(items) if node.kind().is_seq() => self.pair_items(node, value, items),
            Contents::Map(map) if node.kind().is_map() => self.pair_entries(node, map)?,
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

    /// The items with their new values, and whether none has come, gone or moved.
    fn pair_items(
        &mut self,
        node: Node<'t>,
        list: &Val,
        items: &'v [Val],
    ) -> (Vec<(Node<'t>, &'v Val)>, bool) {
        let old: Vec<Node<'t>> = node.items().collect();
        let mut sources = sources(&old, items);
        // In a list that was updated, and not made anew, a new value is that of the item in its place.
        let is_updated =
            list.is_mapped() || list.origin().is_some_and(|(_, origin)| origin == node);
        let stays =
            |(at, source): (usize, &Option<usize>)| source.map_or(is_updated, |it| it == at);
        let has_same_items = old.len() == items.len() && sources.iter().enumerate().all(stays);
        if has_same_items {
            sources = (0..old.len()).map(Some).collect();
        }
        let pairs = sources.iter().zip(items).filter_map(|(at, item)| Some((old[(*at)?], item)));
        let pairs = pairs.collect();
        self.lineage.insert(node.id(), sources);
        (pairs, has_same_items)
    }

    /// An entry has been renamed if its key is gone, and its value stands under a new one.
    fn pair_entries(
        &mut self,
        node: Node<'t>,
        map: &'v Map,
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
            if let Some(old_key) =
                child.key().filter(|it| it.kind() != Kind::Empty && !it.has_properties())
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
