//! From a filter's result to a document's new text.
//!
//! The result knows which of its parts are untouched, so only the others are reconciled.

use std::sync::Arc;

use foldhash::HashSet;

use super::document::root_of;
use super::items::sources;
use super::val::{Contents, Map, Val};
use crate::edit::reconcile::{KnownItems, reconcile_parts, reconcile_with};
use crate::edit::{Editor, Layout, Slot};
use crate::text::Result;
use crate::yaml::{Document, Kind, Node, NodeId, Tree, Value};

pub(super) fn apply(
    document: &Arc<Document>,
    result: &Val,
    fallback: Layout,
) -> Result<Option<Tree<'static>>> {
    let root = root_of(document);
    let mut changes = Changes::new(document);
    changes.find(root, result, true)?;
    let result = changes.with_aliases_followed(result)?;
    let Changes { renames, mut parts, known_items, removed, .. } = changes;
    let has_left = |node: Node<'_>| {
        !document.has(node) || node.ancestors().chain([node]).any(|it| removed.contains(&it.id()))
    };
    if is_empty_yaml(document) && result.children().next().is_some() {
        let mut editor = Editor::new(document.tree()).with_fallback(fallback);
        editor.replace_with_block(root, result.to_value(&has_left)?);
        return editor.apply();
    }
    parts.sort_by_key(|(id, _)| *id);
    // New names leave every node its id.
    let renamed = renames.apply()?;
    let tree = renamed.as_ref().unwrap_or(document.tree());
    let edited = if tree.shares_data() || tree.has_tag_directive() {
        reconcile_with(tree, &result.to_value(&has_left)?, Some(known_items), fallback)?
    } else if let Some(editor) = as_removals(tree, &parts).filter(|_| renamed.is_none()) {
        editor.with_fallback(fallback).apply()?
    } else {
        let wanted = |(id, part): (NodeId, Val)| Ok((tree.node(id), part.to_value(&has_left)?));
        let parts: Vec<(Node<'_>, Value)> = parts.into_iter().map(wanted).collect::<Result<_>>()?;
        reconcile_parts(tree, &parts, known_items, fallback)?
    };
    Ok(edited.or(renamed))
}

/// The edit, if each part is a map that has only lost entries. What stays then need not be read.
fn as_removals<'t>(tree: &'t Tree<'t>, parts: &[(NodeId, Val)]) -> Option<Editor<'t>> {
    let mut editor = Editor::new(tree);
    for (id, part) in parts {
        let (node, Contents::Map(kept)) = (tree.node(*id), part.data()) else { return None };
        let has_duplicates = part.source()?.pairs().len() != node.entries().count();
        if part.node() != Some(node) || !node.kind().is_map() || has_duplicates {
            return None;
        }
        let mut entries = node.entries();
        let slot = |(key, value): (&Val, &Val)| {
            let entry = entries.find(|it| it.key == key.untouched())?;
            (value.untouched() == Some(entry.value)).then_some(Slot::Keep(entry))
        };
        editor.set_entries(node, kept.iter().map(slot).collect::<Option<_>>()?);
    }
    Some(editor)
}

/// Whether this is a `{}` or `[]` that is known not to be JSON. YAML has no other way to write it.
fn is_empty_yaml(document: &Document) -> bool {
    let source = root_of(document).source();
    let extension = document.file().and_then(|file| file.extension());
    matches!(source, "{}" | "[]" | "{ }" | "[ ]")
        && (extension.is_some_and(|it| it == "yaml" || it == "yml")
            || document.tree().text().trim() != source)
}

pub(super) struct Changes<'t> {
    pub document: &'t Arc<Document>,
    renames: Editor<'t>,
    /// The smallest nodes whose values differ, or whose entries have come, gone or moved.
    parts: Vec<(NodeId, Val)>,
    known_items: KnownItems,
    /// The values of the entries that are gone from their collections.
    removed: HashSet<NodeId>,
}

/// A collection's children with their places in its new value, and whether none has come, gone or
/// moved.
type Pairs<'t> = (Vec<(Node<'t>, usize)>, bool);

impl<'t> Changes<'t> {
    pub fn new(document: &'t Arc<Document>) -> Changes<'t> {
        Changes {
            document,
            renames: Editor::new(document.tree()),
            parts: Vec::new(),
            known_items: KnownItems::default(),
            removed: HashSet::default(),
        }
    }

    /// Inside a part, only renamed keys and moved items are still looked for.
    fn find(&mut self, node: Node<'t>, value: &Val, is_outside_parts: bool) -> Result<()> {
        if value.untouched() == Some(node) {
            return Ok(());
        }
        let (pairs, has_same_entries) = self.pair(node, value)?;
        if is_outside_parts && !has_same_entries {
            self.parts.push((node.id(), value.clone()));
        }
        for (child, at) in pairs {
            self.find(child, &value.nth(at), is_outside_parts && has_same_entries)?;
        }
        Ok(())
    }

    pub fn pair(&mut self, node: Node<'t>, value: &Val) -> Result<Pairs<'t>> {
        let (pairs, has_same_entries) = match value.data() {
            Contents::List(items) if node.kind().is_seq() => self.pair_items(node, value, items),
            Contents::Map(map) if node.kind().is_map() => self.pair_entries(node, map)?,
            _ => (Vec::new(), false),
        };
        if !has_same_entries {
            let kept: HashSet<NodeId> = pairs.iter().map(|(child, _)| child.id()).collect();
            let values = node.entries().filter(|it| !it.is_merge()).map(|it| it.value.id());
            self.removed.extend(values.filter(|id| !kept.contains(id)));
        }
        Ok((pairs, has_same_entries))
    }

    fn pair_items(&mut self, node: Node<'t>, list: &Val, items: &[Val]) -> Pairs<'t> {
        let old: Vec<Node<'t>> = node.items().collect();
        let mut sources = sources(&old, items);
        // In a list that was updated, and not made anew, a new value is that of the item in its place.
        let is_updated = list.is_mapped() || list.node() == Some(node);
        let stays =
            |(at, source): (usize, &Option<usize>)| source.map_or(is_updated, |it| it == at);
        let has_same_items = old.len() == items.len() && sources.iter().enumerate().all(stays);
        if has_same_items {
            sources = (0..old.len()).map(Some).collect();
        }
        let pairs =
            sources.iter().enumerate().filter_map(|(at, source)| Some((old[(*source)?], at)));
        let pairs = pairs.collect();
        self.known_items.insert(node.id(), sources);
        (pairs, has_same_items)
    }

    /// An entry has been renamed if its key is gone, and its value stands under a new one.
    fn pair_entries(&mut self, node: Node<'t>, map: &Map) -> Result<Pairs<'t>> {
        let mut old = node.fields(self.document.reading());
        let count = old.len();
        let (mut pairs, mut added) = (Vec::new(), Vec::new());
        for (at, (key, value)) in map.iter().enumerate() {
            match old.swap_remove(key.as_str().unwrap_or_default()) {
                Some(child) => pairs.push((child, at)),
                None => added.push((at, key, value)),
            }
        }
        let has_same_entries = pairs.len() == count && added.is_empty();
        for (at, key, value) in added {
            let Some(origin) = value.node().filter(|it| it.parent() == Some(node)) else {
                continue;
            };
            let child = self.document.tree().node(origin.id());
            if let Some(old_key) =
                child.key().filter(|it| it.kind() != Kind::Empty && !it.has_properties())
                && old
                    .swap_remove(&old_key.key_name(self.document.reading()).unwrap_or_default())
                    .is_some()
            {
                self.renames.replace(old_key, key.to_key()?.restyled());
                pairs.push((child, at));
            }
        }
        // What a `<<` brings in has its text elsewhere.
        pairs.retain(|(child, _)| child.parent() == Some(node));
        Ok((pairs, has_same_entries))
    }
}
