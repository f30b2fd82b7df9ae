//! From an original text and the data that is wanted, to the fewest edits.
//!
//! ```yaml
//! # Original              # Wanted                        # Result
//! image: 'till:1'  # old  {"ports": [80, 443],            image: 'till:2'  # old
//! ports:                   "image": "till:2"}             ports:
//!   - 80                                                    - 80
//!                                                           - 443
//! ```
//!
//! This pairs the text's entries with the wanted ones, and records what differs. Aliases and `<<`
//! keys are left to the editor, which keeps each for as long as it gives the wanted data.

mod comments;
mod maps;
mod pairing;
mod partners;
mod spelling;
mod stream;

use std::borrow::Cow;

use foldhash::HashMap;

pub use pairing::pair;
pub use partners::{Group, Partners};
pub use stream::reconcile_stream;

use crate::edit::{Editor, Layout, Slot};
use crate::kube::{DocumentTypes, Types};
use crate::text::{Report, Result};
use crate::yaml::{Audience, Entry, Kind, Meaning, Node, NodeId, Reading, Tree, Value, same_tag};
use comments::NewComments;

/// For some lists, which old item each wanted item is known to continue. The others are guessed.
pub type KnownItems = HashMap<NodeId, Vec<Option<usize>>>;

/// Edits the first document of `tree` to hold `wanted`. `None` if it does already.
pub fn reconcile(
    tree: &Tree<'_>,
    wanted: &Value,
    fallback: Layout,
) -> Result<Option<Tree<'static>>> {
    reconcile_with(tree, wanted, None, fallback)
}

/// As [`reconcile`], for a caller that may know where items have gone. If it gives `known_items`, its
/// quotes and comments are an author's too, and not what a tool made of them.
pub fn reconcile_with(
    tree: &Tree<'_>,
    wanted: &Value,
    known_items: Option<KnownItems>,
    fallback: Layout,
) -> Result<Option<Tree<'static>>> {
    let Some(root) = tree.root() else { return Ok(None) };
    let mut wanted = Cow::Borrowed(wanted);
    if tree.has_tag_directive() {
        wanted.to_mut().spell_out_tags();
    }
    spelling::restore(&mut wanted, root)?;
    let built_in = Types::default();
    let mut reconciler =
        Reconciler::new(root, &built_in, NewComments::of([&*wanted], tree), known_items, fallback);
    reconciler.adopt_comments_above(root, root.comments_above_root(), &wanted);
    reconciler.node(root, None, &wanted)?;
    reconciler.editor.apply_as(&wanted)
}

/// As [`reconcile_with`], for some nodes of a document that shares no data. They are in the text's
/// order, and none lies in another.
pub fn reconcile_parts<'t>(
    tree: &'t Tree<'t>,
    parts: &[(Node<'t>, Value)],
    known_items: KnownItems,
    fallback: Layout,
) -> Result<Option<Tree<'static>>> {
    let Some(root) = tree.root() else { return Ok(None) };
    let (built_in, audience) = (Types::default(), Audience::of(root));
    let comments = NewComments::of(parts.iter().map(|(_, wanted)| wanted), tree);
    let mut reconciler = Reconciler::new(root, &built_in, comments, Some(known_items), fallback);
    for (node, wanted) in parts {
        match node.parent() {
            Some(parent) => _ = reconciler.entry(Entry::of_value(*node), parent, None, wanted)?,
            None => reconciler.node(*node, None, wanted)?,
        }
    }
    let Some(edited) = reconciler.editor.apply()? else { return Ok(None) };
    // The parts are in the text's order, so each has moved by as many nodes as those before it gained.
    let mut nodes = edited.nodes();
    let mut old_next = 0;
    for (old, wanted) in parts {
        let new = nodes.nth(old.id().index() - old_next);
        let Some(new) = new.filter(|new| {
            Value::of(*new, audience.reading()).is_ok_and(|it| audience.accepts(&it, wanted))
        }) else {
            return Err(Report::bug("the edited text does not hold the wanted data"));
        };
        nodes.by_ref().take(new.descendants().len() - 1).for_each(drop);
        old_next = old.subtree().end.index();
    }
    drop(nodes);
    Ok(Some(edited))
}

struct Reconciler<'t, 'v> {
    editor: Editor<'t>,
    audience: Audience,
    types: DocumentTypes<'v>,
    comments: NewComments<'v>,
    known_items: KnownItems,
    /// Whether the wanted data has each comment where its author put it.
    trusts_comments: bool,
}

impl<'t, 'v> Reconciler<'t, 'v> {
    fn new(
        root: Node<'t>,
        types: &'v Types,
        comments: NewComments<'v>,
        known_items: Option<KnownItems>,
        fallback: Layout,
    ) -> Self {
        Reconciler {
            editor: Editor::new(root.tree())
                .with_fallback(fallback)
                .keeping_quotes(known_items.is_some()),
            audience: Audience::of(root),
            types: types.of_document(root),
            comments,
            trusts_comments: known_items.is_some(),
            known_items: known_items.unwrap_or_default(),
        }
    }

    /// `current` is the data of `old`, if a list above it has read that already. Without it, each
    /// level of a nest of lists would read all below it again.
    fn node(&mut self, old: Node<'t>, current: Option<&Value>, wanted: &Value) -> Result<()> {
        let kind = old.kind();
        let keeps_tag = match wanted.notes().tag.as_deref() {
            Some(tag) => same_tag(old.custom_tag().as_deref(), Some(tag)),
            // Most tools drop tags, which is no change.
            None => true,
        };
        if keeps_tag && kind.is_map() && wanted.is_map() {
            self.map(old, current, wanted)?;
        } else if keeps_tag && kind.is_seq() && wanted.is_seq() {
            self.seq(old, current, wanted.items())?;
        } else if kind != Kind::Alias && !(kind.is_scalar() && self.can_stay(old, wanted)?) {
            self.editor.replace_styled(old, wanted);
        }
        self.adopt_line_comment(old, wanted);
        Ok(())
    }

    fn can_stay(&self, scalar: Node<'t>, wanted: &Value) -> Result<bool> {
        Ok(self.audience.accepts(&self.read(scalar)?, wanted) && !gained_zeros(scalar, wanted))
    }

    fn read(&self, node: Node<'t>) -> Result<Value> {
        Value::of(node, self.audience.reading())
    }

    fn entry(
        &mut self,
        entry: Entry<'t>,
        collection: Node<'t>,
        current: Option<&Value>,
        wanted: &Value,
    ) -> Result<Slot<'t>> {
        let has_room = || entry.can_have_comments_above(collection) || entry.value.is_cuddled();
        if !wanted.notes().above.is_empty() && has_room() {
            self.adopt_comments_above(entry.value, entry.comments_above(collection), wanted);
        }
        self.node(entry.value, current, wanted)?;
        Ok(Slot::Keep(entry))
    }

    fn seq(&mut self, old: Node<'t>, current: Option<&Value>, wanted: &[Value]) -> Result<()> {
        let entries: Vec<Entry<'t>> = old.entries().collect();
        if let ([entry], [item]) = (&entries[..], wanted) {
            let current = current.and_then(|list| list.items().first());
            return self.entry(*entry, old, current, item).map(drop);
        }
        let current = match current {
            Some(list) => Cow::Borrowed(list),
            None => Cow::Owned(self.read(old)?),
        };
        let list_keys = self.types.list_keys(old);
        let known = self.known_items.remove(&old.id()).unwrap_or_default();
        let partners =
            pairing::pair_rest(current.items(), wanted, &known, list_keys, self.audience);
        let mut slots = Vec::with_capacity(wanted.len());
        for (partner, item) in partners.into_iter().zip(wanted) {
            slots.push(match partner {
                Some(at) => self.entry(entries[at], old, current.items().get(at), item)?,
                None => self.editor.new_slot(None, item),
            });
        }
        self.editor.set_entries(old, slots);
        Ok(())
    }
}

/// Libraries drop the zero of `1.20`, and never add one. Whoever did meant it.
fn gained_zeros(old: Node<'_>, wanted: &Value) -> bool {
    let Some(new) = wanted.as_scalar() else { return false };
    let Some((_, digits)) = new.text.split_once('.') else { return false };
    new.text != old.source()
        && old.tag().is_none()
        && matches!(new.meaning(Reading::Core), Meaning::Float(_))
        && digits.len() > 1
        && digits.ends_with('0')
        && !digits.contains(['e', 'E'])
}

#[cfg(test)]
mod tests;
