//! Changes to a text, recorded against its tree and applied together.
//!
//! Each change becomes a splice: a span of the old text, and the pieces that replace it. A piece
//! is new text, or an entry of the old text with the changes inside it applied in turn, which is
//! how sorting nests. The result is parsed again and compared with what the changes meant.

mod aliases;
mod block;
mod convert;
mod fields;
mod flow;
mod guard;
mod join;
pub mod merge;
mod merge_keys;
pub mod open_end;
mod quoting;
pub mod reconcile;
mod replace;
pub mod sort;
mod splice;
mod stream;
mod verify;
mod write;

use std::cell::OnceCell;
use std::collections::BTreeMap;

pub use convert::{Converted, Spacing, to_block, to_kyaml};
pub use guard::{BlockScalarEnd, guard_block_scalars};
pub use stream::{DocumentText, Part, Stream, without_markers};
pub use verify::new_document;
pub use write::{Layout, to_flow_yaml, to_yaml};

use crate::text::{Report, Result};
use crate::yaml::{Audience, Data, Entry, Kind, Node, NodeId, Reading, Tree, Value};
use fields::FieldChanges;

/// The changes to one text. Those that take a node change its text, and so every alias of it. Those
/// in `fields` change the data in one place alone.
pub struct Editor<'t> {
    tree: &'t Tree<'t>,
    changes: BTreeMap<NodeId, NodeChange<'t>>,
    /// Set when two changes cannot both be made.
    conflict: Option<Node<'t>>,
    fallback: Layout,
    fields: FieldChanges,
    shares_data: OnceCell<bool>,
    /// That of the first document.
    audience: OnceCell<Audience>,
    /// Whether the result is checked against the whole of its data, and not only change by change.
    has_wanted_data: bool,
    /// Whether the quotes of wanted data are an author's choice, and not a tool's.
    keeps_quotes: bool,
}

/// All that is to happen to one node.
#[derive(Clone, Default)]
struct NodeChange<'t> {
    content: Option<Content<'t>>,
    line_comment: Option<String>,
    comments_above: Option<Vec<String>>,
}

impl NodeChange<'_> {
    fn sets_comments(&self) -> bool {
        self.line_comment.is_some() || self.comments_above.is_some()
    }
}

#[derive(Clone)]
enum Content<'t> {
    /// `as_block` makes a flow collection a block one, where that is possible.
    Value {
        value: Value,
        as_block: bool,
    },
    Entries(Vec<Slot<'t>>),
}

/// One entry of a collection as it is to be: an old one that stays, or a new one.
#[derive(Clone, Debug)]
pub enum Slot<'t> {
    Keep(Entry<'t>),
    /// A key, unless the collection is a list, and a value.
    New(Option<Value>, Value),
}

impl<'t> Slot<'t> {
    fn kept(&self) -> Option<Entry<'t>> {
        if let Slot::Keep(entry) = self { Some(*entry) } else { None }
    }
}

impl<'t> Editor<'t> {
    pub fn new(tree: &'t Tree<'t>) -> Editor<'t> {
        Editor {
            tree,
            changes: BTreeMap::new(),
            conflict: None,
            fallback: Layout::default(),
            fields: FieldChanges::default(),
            shares_data: OnceCell::new(),
            audience: OnceCell::new(),
            has_wanted_data: false,
            keeps_quotes: false,
        }
    }

    /// Sets the layout of new text for a tree that shows no habit of its own.
    pub fn with_fallback(self, fallback: Layout) -> Editor<'t> {
        Editor { fallback, ..self }
    }

    pub fn keeping_quotes(self, keeps_quotes: bool) -> Editor<'t> {
        Editor { keeps_quotes, ..self }
    }

    /// Wanted data as it is to be written: quoted as its neighbours are, unless its quotes are kept.
    pub fn styled(&self, value: &Value) -> Value {
        if self.keeps_quotes { value.clone() } else { value.clone().restyled() }
    }

    pub fn new_slot(&self, key: Option<&Value>, value: &Value) -> Slot<'static> {
        Slot::New(key.map(|key| self.styled(key)), self.styled(value))
    }

    /// As [`Editor::replace`], with wanted data. A scalar that is in quotes or a block stays so.
    pub fn replace_styled(&mut self, node: Node<'t>, value: &Value) {
        let has_own_style = node.kind().is_quoted() || node.kind().is_block_scalar();
        let is_restyled = has_own_style && value.as_scalar().is_some();
        self.replace(node, if is_restyled { value.clone().restyled() } else { self.styled(value) });
    }

    /// Gives a node another value. Its anchor and its comments stay.
    pub fn replace(&mut self, node: Node<'t>, value: Value) {
        let value = if node.is_key() { write::writable_key(&value).into_owned() } else { value };
        self.set_content(node, Content::Value { value, as_block: false });
    }

    /// As [`Editor::replace`], in block style even if the node is a flow collection.
    pub fn replace_with_block(&mut self, node: Node<'t>, value: Value) {
        self.set_content(node, Content::Value { value, as_block: true });
    }

    /// Replaces a node unless it holds `value` already.
    pub fn set(&mut self, node: Node<'t>, value: Value) {
        if !self.holds(node, &value) {
            self.replace(node, value);
        }
    }

    /// Makes a collection hold exactly `slots`, in that order.
    pub fn set_entries(&mut self, collection: Node<'t>, slots: Vec<Slot<'t>>) {
        let new = slots.iter().map(|slot| Some(slot.kept()?.value));
        if !new.eq(collection.entries().map(|old| Some(old.value))) {
            self.set_content(collection, Content::Entries(slots));
        }
    }

    /// Removes the entry whose value is `node`, with its comments.
    pub fn remove(&mut self, node: Node<'t>) {
        if let Some(slots) = node.parent().and_then(|parent| self.slots(parent)) {
            slots.retain(|slot| !matches!(slot, Slot::Keep(entry) if entry.value == node));
        }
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
        let old = self.tree.comment_texts_in(node.comments_above().unwrap_or_default());
        self.set_comments_above(node, old.chain([comment]).map(str::to_owned).collect());
    }

    /// The edited text, parsed and checked. `None` if no byte changes.
    pub fn apply(mut self) -> Result<Option<Tree<'static>>> {
        match self.data_after_field_changes()? {
            Some(wanted) => self.apply_as(&wanted),
            None => self.splice(),
        }
    }

    /// As [`Editor::apply`], where the first document is to end up with the data `wanted`. The changes
    /// need say nothing of aliases, nor of what a `<<` brings in: those are made to fit.
    pub fn apply_as(mut self, wanted: &Value) -> Result<Option<Tree<'static>>> {
        let root = self.root()?;
        self.has_wanted_data = true;
        if self.shares_data() {
            aliases::settle(&mut self, root, wanted)?;
        }
        let edited = self.splice()?;
        if let Some(edited) = &edited {
            verify::holds_data(edited, wanted, Audience::of(root))?;
        }
        Ok(edited)
    }

    fn splice(mut self) -> Result<Option<Tree<'static>>> {
        if let Some(node) = self.conflict {
            return Err(Report::bug("two changes collide").at(self.tree.text(), node.start()));
        }
        if self.changes.is_empty() {
            return Ok(None);
        }
        self.settle_empty_collections();
        self.keep_loose_kyaml_comments();
        let postponed = self.take_comments_between_moved_entries();
        let edited = splice::apply(&self)?;
        if edited.text == self.tree.text() {
            return Ok(None);
        }
        let (mut edited, new_ids) = verify::verify(&self, edited, postponed.keys().copied())?;
        if !postponed.is_empty() {
            let mut editor = Editor::new(&edited);
            for (old_id, mut comments) in postponed {
                let Some(&Some(id)) = new_ids.get(&old_id) else { continue };
                comments.line_comment.take_if(|_| edited.node(id).comment_site().is_none());
                editor.changes.insert(id, comments);
            }
            edited = editor.splice()?.unwrap_or(edited);
        }
        let edited = convert::keep_kyaml(self.tree, edited)?;
        Ok(Some(edited).filter(|edited| edited.text() != self.tree.text()))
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
                change.content = Some(Content::Value { value: data.into(), as_block: false });
            }
        }
    }

    /// In KYAML, the comment on a collection's key stands inside its brackets. It outlives them.
    fn keep_loose_kyaml_comments(&mut self) {
        for (&id, change) in &mut self.changes {
            let node = self.tree.node(id);
            if let Some(Content::Value { value, .. }) = &mut change.content
                && node.kind().is_flow_collection()
                && self.tree.comments_in(node.span()).len() > 0
                && node.root().is_kyaml()
                && let Some(opening) = convert::keep_loose_comments(node, value)
                && node.comment_site().is_some()
                && node.line_comment().is_none()
            {
                change.line_comment.get_or_insert_with(|| opening.to_owned());
            }
        }
    }

    /// The gaps of a rearranged flow collection are written anew, so a comment has no place there
    /// yet. Returns those of KYAML, whose entries have lines of their own afterwards too.
    fn take_comments_between_moved_entries(&mut self) -> BTreeMap<NodeId, NodeChange<'static>> {
        let is_rearranged = |node: &Node<'t>| {
            let content = self.changes.get(&node.id()).and_then(|change| change.content.as_ref());
            node.kind().is_flow_collection() && matches!(content, Some(Content::Entries(_)))
        };
        let mut between = Vec::new();
        for (&id, change) in &self.changes {
            if !change.sets_comments() {
                continue;
            }
            let Some(parent) = self.tree.node(id).parent() else { continue };
            // The pair of `[a: 1]` has no brackets, so its gaps are those of its list.
            let is_moved_pair = parent.kind() == Kind::FlowPair
                && parent.parent().is_some_and(|list| is_rearranged(&list));
            if is_rearranged(&parent) || is_moved_pair {
                between.push(id);
            }
        }
        let mut postponed = BTreeMap::new();
        for id in between {
            let change = self.changes.entry(id).or_default();
            let (line_comment, comments_above) =
                (change.line_comment.take(), change.comments_above.take());
            if self.tree.node(id).root().is_kyaml() {
                postponed.insert(id, NodeChange { content: None, line_comment, comments_above });
            }
        }
        postponed
    }

    fn root(&self) -> Result<Node<'t>> {
        self.tree.root().ok_or_else(|| Report::bug("there is no document to edit"))
    }

    fn holds(&self, node: Node<'t>, value: &Value) -> bool {
        Value::of(node, Reading::Kubernetes).is_ok_and(|old| old == *value)
            && !quoting::lacks_quotes(node, value)
    }

    /// Drops what has been recorded of a node's content. Changes to its comments stay.
    fn forget_content(&mut self, node: Node<'t>) {
        let change = self.change(node);
        change.content = None;
        if !change.sets_comments() {
            self.changes.remove(&node.id());
        }
    }

    fn change(&mut self, node: Node<'t>) -> &mut NodeChange<'t> {
        self.changes.entry(node.id()).or_default()
    }

    fn set_content(&mut self, node: Node<'t>, content: Content<'t>) {
        let recorded = &mut self.change(node).content;
        match (&*recorded, &content) {
            (None, _) => *recorded = Some(content),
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
