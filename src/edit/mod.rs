//! Changes to a text, recorded against its tree and applied together.
//!
//! Each change becomes a splice: a span of the old text, and the pieces that replace it. A piece
//! is new text, or an entry of the old text with the changes inside it applied in turn, which is
//! how sorting nests. The result is parsed again and compared with what the changes meant.

mod block;
pub mod documents;
mod flow;
pub mod open_end;
mod quoting;
mod replace;
mod splice;
mod verify;
mod write;

use std::collections::BTreeMap;

pub use write::{Layout, to_flow_yaml, to_yaml};

use crate::diagnostic::{Report, Result};
use crate::syntax::{Entry, Kind, Node, NodeId, Tree};
use crate::value::{Data, Value};

pub struct Editor<'t> {
    tree: &'t Tree<'t>,
    changes: BTreeMap<NodeId, Change<'t>>,
    /// Set when two changes cannot both be made.
    conflict: Option<Node<'t>>,
    fallback: Layout,
}

/// All that is to happen to one node.
#[derive(Default)]
struct Change<'t> {
    content: Option<Content<'t>>,
    line_comment: Option<String>,
    comments_above: Option<Vec<String>>,
}

enum Content<'t> {
    /// `unfolds` makes a flow collection a block one, where that is possible.
    Value {
        value: Value,
        unfolds: bool,
    },
    Entries(Vec<Slot<'t>>),
}

/// One entry of a collection as it is to be.
#[derive(Clone, Debug)]
pub enum Slot<'t> {
    Keep(Entry<'t>),
    /// A key, unless the collection is a list, and a value.
    New(Option<Value>, Value),
}

impl<'t> Editor<'t> {
    pub fn new(tree: &'t Tree<'t>) -> Editor<'t> {
        Editor { tree, changes: BTreeMap::new(), conflict: None, fallback: Layout::default() }
    }

    /// Sets the layout of new text for a tree that shows no habit of its own.
    pub fn with_fallback(self, fallback: Layout) -> Editor<'t> {
        Editor { fallback, ..self }
    }

    /// Gives a node another value. Its anchor and its comments stay.
    pub fn replace(&mut self, node: Node<'t>, value: Value) {
        let value = if node.is_key() { write::writable_key(&value).into_owned() } else { value };
        self.set_content(node, Content::Value { value, unfolds: false });
    }

    /// As [`Editor::replace`], in block style even if the node is a flow collection.
    pub fn replace_with_block(&mut self, node: Node<'t>, value: Value) {
        self.set_content(node, Content::Value { value, unfolds: true });
    }

    /// Replaces a node unless it holds `value` already. Returns whether it did.
    pub fn set(&mut self, node: Node<'t>, value: Value) -> bool {
        // A plain `on` is that string only to YAML 1.2.
        let is_misread =
            || value.as_scalar().is_some_and(|scalar| quoting::lacks_quotes(node, scalar));
        let differs = Value::of(node).ok().is_none_or(|old| old != value) || is_misread();
        if differs {
            self.replace(node, value);
        }
        differs
    }

    /// Sets the value at `path` below `node`, and makes the maps that are missing or null.
    /// Aliases are not followed. An error names a node in the way that is not a map.
    pub fn set_at(&mut self, node: Node<'t>, path: &[&str], value: Value) -> Result<()> {
        let Some((key, rest)) = path.split_first() else {
            self.set(node, value);
            return Ok(());
        };
        if node.is_null() {
            let content = &mut self.change(node).content;
            match content
                .get_or_insert(Content::Value { value: Value::empty_map(), unfolds: false })
            {
                Content::Value { value: made, .. } => made.set(path, value),
                Content::Entries(_) => self.conflict = Some(node),
            }
        } else if !node.kind().is_map() {
            return Err(
                node.error(format!("`{key}` cannot be set here, because this is not a map"))
            );
        } else if let Some(child) = node.own(key) {
            return self.set_at(child, rest, value);
        } else if let Some(slots) = self.slots(node) {
            let mut added = slots.iter_mut().rev().map_while(|slot| match slot {
                Slot::New(name, value) => Some((name, value)),
                Slot::Keep(_) => None,
            });
            match added.find(|(name, _)| name.as_ref().and_then(Value::text) == Some(key)) {
                Some((_, made)) => made.set(rest, value),
                None => {
                    let mut made = Value::null();
                    made.set(rest, value);
                    slots.push(Slot::New(Some(Value::string(*key)), made));
                }
            }
        }
        Ok(())
    }

    /// Adds an item to the list at `path` below `node`, and makes the list if there is none.
    pub fn push_at(&mut self, node: Node<'t>, path: &[&str], item: Value) -> Result<()> {
        match node.at(path).filter(|list| list.kind().is_seq()) {
            Some(list) => self.insert(list, None, None, item),
            None => self.set_at(node, path, Value::seq([item]))?,
        }
        Ok(())
    }

    /// Makes a collection hold exactly `slots`, in that order.
    pub fn set_entries(&mut self, collection: Node<'t>, slots: Vec<Slot<'t>>) {
        let mut old = collection.entries();
        let is_same = slots.iter().all(|slot| match slot {
            Slot::Keep(kept) => old.next().is_some_and(|old| old.value == kept.value),
            Slot::New(..) => false,
        });
        if !is_same || old.next().is_some() {
            self.set_content(collection, Content::Entries(slots));
        }
    }

    /// Adds an entry at `index`, or else at the end. A list's has no key.
    pub fn insert(
        &mut self,
        collection: Node<'t>,
        index: Option<usize>,
        key: Option<Value>,
        value: Value,
    ) {
        if let Some(slots) = self.slots(collection) {
            slots.insert(index.unwrap_or(usize::MAX).min(slots.len()), Slot::New(key, value));
        }
    }

    /// Removes the entry whose value is `node`, with its comments.
    pub fn remove(&mut self, node: Node<'t>) {
        if let Some(slots) = node.parent().and_then(|parent| self.slots(parent)) {
            slots.retain(|slot| !matches!(slot, Slot::Keep(entry) if entry.value == node));
        }
    }

    /// Moves the entry whose value is `node` to another collection, with its comments.
    pub fn move_to(
        &mut self,
        node: Node<'t>,
        collection: Node<'t>,
        index: Option<usize>,
    ) -> Result<()> {
        let key = node.key().map(Value::of).transpose()?;
        self.insert(collection, index, key, Value::with_comments(node)?);
        self.remove(node);
        Ok(())
    }

    /// Sets a node's line comment, given with its `#`. The node must have a
    /// [`Node::comment_site`], or be replaced as well.
    pub fn set_line_comment(&mut self, node: Node<'t>, comment: &str) {
        if node.line_comment_text() != Some(comment) {
            self.change(node).line_comment = Some(write::as_comment(comment));
        }
    }

    /// Replaces the comments above the entry whose value is `node`, or above a root.
    /// An entry that shares its line, as in `- a: 1`, has them put above that line.
    pub fn set_comments_above(&mut self, node: Node<'t>, comments: Vec<String>) {
        self.change(node).comments_above =
            Some(comments.iter().map(|it| write::as_comment(it)).collect());
    }

    /// Adds a comment below those that are above the entry whose value is `node`.
    pub fn add_comment_above(&mut self, node: Node<'t>, comment: &str) {
        let entry = Entry { key: node.key(), value: node };
        let lines =
            node.parent().and_then(|parent| entry.comments_above(parent)).unwrap_or_default();
        let old = self.tree.comments_in(lines).map(|old| &self.tree.text()[old]);
        self.set_comments_above(node, old.chain([comment]).map(str::to_owned).collect());
    }

    /// The edited text, parsed and checked. `None` if no byte changes.
    pub fn apply(mut self) -> Result<Option<Tree<'static>>> {
        if let Some(node) = self.conflict {
            return Err(Report::bug("two changes collide").at(self.tree.text(), node.start()));
        }
        if self.changes.is_empty() {
            return Ok(None);
        }
        self.settle_empty_collections();
        self.forget_comments_between_moved_entries();
        let edited = splice::apply(&self)?;
        if edited.text == self.tree.text() {
            return Ok(None);
        }
        verify::verify(&self, edited).map(Some)
    }

    /// An empty collection has no neighbours to follow, and no block form.
    fn settle_empty_collections(&mut self) {
        for (&id, change) in &mut self.changes {
            let node = self.tree.node(id);
            let Some(Content::Entries(slots)) = &mut change.content else { continue };
            if slots.is_empty() || node.children().next().is_none() {
                let new = std::mem::take(slots).into_iter().filter_map(|slot| match slot {
                    Slot::New(key, value) => Some((key.unwrap_or_else(Value::null), value)),
                    Slot::Keep(_) => None,
                });
                let data = if node.kind().is_map() {
                    Data::Map(new.collect())
                } else {
                    Data::Seq(new.map(|(_, item)| item).collect())
                };
                change.content = Some(Content::Value { value: data.into(), unfolds: false });
            }
        }
    }

    /// The gaps of a rearranged flow collection are written anew, so a comment has no place there.
    fn forget_comments_between_moved_entries(&mut self) {
        let is_rearranged = |node: &Node<'t>| {
            let content = self.changes.get(&node.id()).and_then(|change| change.content.as_ref());
            node.kind().is_flow_collection() && matches!(content, Some(Content::Entries(_)))
        };
        let is_between = |id: &NodeId| {
            let mut ancestors = self.tree.node(*id).ancestors();
            let parent = ancestors.next();
            let holder =
                ancestors.next().filter(|_| parent.is_some_and(|it| it.kind() == Kind::FlowPair));
            parent.iter().chain(&holder).any(is_rearranged)
        };
        let commented = self
            .changes
            .iter()
            .filter(|(_, it)| it.line_comment.is_some() || it.comments_above.is_some());
        for id in commented.map(|(id, _)| *id).filter(is_between).collect::<Vec<_>>() {
            self.changes
                .entry(id)
                .and_modify(|it| (it.line_comment, it.comments_above) = (None, None));
        }
    }

    fn change(&mut self, node: Node<'t>) -> &mut Change<'t> {
        self.changes.entry(node.id()).or_default()
    }

    fn set_content(&mut self, node: Node<'t>, content: Content<'t>) {
        let slot = &mut self.change(node).content;
        match (&*slot, &content) {
            (None, _) => *slot = Some(content),
            (Some(Content::Value { value: old, .. }), Content::Value { value, .. })
                if old == value => {}
            _ => self.conflict = Some(node),
        }
    }

    fn slots(&mut self, collection: Node<'t>) -> Option<&mut Vec<Slot<'t>>> {
        let content = &mut self.changes.entry(collection.id()).or_default().content;
        match content
            .get_or_insert_with(|| Content::Entries(collection.entries().map(Slot::Keep).collect()))
        {
            Content::Entries(slots) if collection.kind().is_collection() => Some(slots),
            _ => {
                self.conflict = Some(collection);
                None
            }
        }
    }
}

#[cfg(test)]
mod tests;
