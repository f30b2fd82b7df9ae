//! From an original text and the data that is wanted, to the fewest edits.
//!
//! The walk follows the order of the new text. That way it knows what each anchor will stand for,
//! and keeps an alias or a `<<` for exactly as long as it still gives the wanted data.

mod maps;
mod pairing;
mod stream;

use std::borrow::Cow;

use foldhash::HashMap;
use typed_arena::Arena;

pub use stream::reconcile_stream;

use crate::diagnostic::{Report, Result};
use crate::edit::{Editor, Layout, Slot};
use crate::syntax::{Entry, Kind, Node, NodeId, Tree};
use crate::text::Span;
use crate::value::{Type, Value, parse_int, parse_legacy_octal, same_tag};

/// Edits the first document of `tree` to hold `wanted`. `None` if it does already.
pub fn reconcile(
    tree: &Tree<'_>,
    wanted: &Value,
    fallback: Layout,
) -> Result<Option<Tree<'static>>> {
    let Some(root) = tree.root() else { return Ok(None) };
    let mut wanted = Cow::Borrowed(wanted);
    if tree.has_tag_directive() {
        wanted.to_mut().spell_out_tags();
    }
    let wanted = &*wanted;
    let mut surplus: HashMap<&str, isize> = HashMap::default();
    wanted.for_each_comment(&mut |comment| *surplus.entry(comment).or_default() += 1);
    for comment in tree.comment_texts() {
        surplus.entry(comment).and_modify(|count| *count -= 1);
    }
    let editor = Editor::new(tree).with_fallback(fallback);
    let retained = Arena::new();
    let mut walk = Walk { editor, anchors: HashMap::default(), retained: &retained, surplus };
    walk.comments_above(root, root.comments_above_root(), wanted);
    walk.node(root, None, wanted)?;
    let edited = walk.editor.apply()?;
    match edited.as_ref().and_then(Tree::root) {
        Some(root) if Value::of(root)? != *wanted => {
            Err(Report::bug("the reconciled text does not hold the wanted data"))
        }
        _ => Ok(edited),
    }
}

struct Walk<'t, 'v> {
    editor: Editor<'t>,
    /// For each name, the last anchor that the new text has so far, and its value there.
    anchors: HashMap<&'t str, (NodeId, &'v Value)>,
    /// The values of nodes that stay as they are, kept for the anchors among them.
    retained: &'v Arena<Value>,
    /// How many more times each comment occurs in the wanted value than in the original. Tools
    /// shift comments about, so one that the original has elsewhere is not new.
    surplus: HashMap<&'v str, isize>,
}

impl<'t, 'v> Walk<'t, 'v> {
    /// `held` is the data of `old`, if a list above it has read that already. Without it, each
    /// level of a nest of lists would read all below it again.
    fn node(&mut self, old: Node<'t>, held: Option<&Value>, wanted: &'v Value) -> Result<()> {
        if let Some(name) = old.anchor() {
            self.anchors.insert(name, (old.id(), wanted));
        }
        let is_retagged = || {
            wanted
                .notes()
                .tag
                .as_ref()
                .is_some_and(|tag| old.custom_tag().is_none_or(|old| !same_tag(&old, tag)))
        };
        let is_replaced = match old.kind() {
            // Equal numbers can be spelt apart, and are then different keys.
            Kind::Alias => self
                .binding(old)
                .is_none_or(|bound| bound != wanted || old.is_key() && !bound.same_key(wanted)),
            _ if is_retagged() => true,
            kind if kind.is_map() && wanted.is_map() => {
                self.map(old, held, wanted).map(|()| false)?
            }
            kind if kind.is_seq() && wanted.is_seq() => {
                self.seq(old, held, wanted.items()).map(|()| false)?
            }
            kind => {
                kind.is_collection()
                    || Value::of(old)? != *wanted
                    || is_respelt_by_hand(old, wanted)
            }
        };
        if is_replaced {
            self.editor.replace(old, wanted.clone().restyled());
        }
        if let Some(comment) = &wanted.notes().line
            && old.comment_site().is_some()
            && old.line_comment_text() != Some(comment)
            && self.take_surplus(comment)
        {
            self.editor.set_line_comment(old, comment);
        }
        Ok(())
    }

    /// What an alias will stand for, unless its anchor is gone or comes too late.
    fn binding(&self, alias: Node<'t>) -> Option<&'v Value> {
        let (id, value) = self.anchors.get(&alias.source()[1..])?;
        (*id == alias.resolve().id()).then_some(*value)
    }

    /// Walks a node whose data is to stay, since anchors may have changed around it.
    fn retain(&mut self, node: Node<'t>) -> Result<()> {
        if !node.tree().has_properties() || node.kind().is_scalar() && !node.has_properties() {
            return Ok(());
        }
        let value = self.retained.alloc(Value::of(node)?);
        self.node(node, Some(value), value)
    }

    fn entry(
        &mut self,
        entry: Entry<'t>,
        collection: Node<'t>,
        held: Option<&Value>,
        wanted: &'v Value,
    ) -> Result<Slot<'t>> {
        let is_header = collection.indicator().is_none() && entry.start() == collection.start();
        if !wanted.notes().above.is_empty() && entry.starts_line() && !is_header {
            self.comments_above(entry.value, entry.comments_above(collection), wanted);
        }
        self.node(entry.value, held, wanted)?;
        Ok(Slot::Keep(entry))
    }

    fn comments_above(&mut self, node: Node<'t>, lines: Option<Span>, wanted: &Value) {
        let text = node.tree().text();
        let old: Vec<&str> = lines
            .into_iter()
            .flat_map(|lines| node.tree().comments_in(lines))
            .map(|it| &text[it])
            .collect();
        let mut has_new = false;
        let mut adopts = |comment: &&String| {
            let is_new = !old.contains(&comment.as_str()) && self.take_surplus(comment);
            has_new |= is_new;
            is_new || old.contains(&comment.as_str())
        };
        let comments: Vec<String> =
            wanted.notes().above.iter().filter(&mut adopts).cloned().collect();
        if has_new {
            self.editor.set_comments_above(node, comments);
        }
    }

    fn take_surplus(&mut self, comment: &str) -> bool {
        self.surplus.get_mut(comment).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }

    fn seq(&mut self, old: Node<'t>, held: Option<&Value>, wanted: &'v [Value]) -> Result<()> {
        let entries: Vec<Entry<'t>> = old.entries().collect();
        let is_obvious = entries.len() == 1 && wanted.len() == 1;
        let read = (held.is_none() && !is_obvious).then(|| Value::of(old)).transpose()?;
        let items = held.or(read.as_ref()).map(Value::items).unwrap_or_default();
        let partners = if is_obvious { vec![Some(0)] } else { pairing::pair(items, wanted) };
        let slots = partners.into_iter().zip(wanted).map(|(partner, item)| match partner {
            Some(index) => self.entry(entries[index], old, items.get(index), item),
            None => Ok(Slot::New(None, item.clone().restyled())),
        });
        let slots = slots.collect::<Result<_>>()?;
        self.editor.set_entries(old, slots);
        Ok(())
    }
}

/// Libraries drop the zeros of `0644` and `1.20`, and never add them. Whoever did meant it.
fn is_respelt_by_hand(old: Node<'_>, wanted: &Value) -> bool {
    wanted.as_scalar().filter(|new| new.text != old.source() && old.tag().is_none()).is_some_and(
        |new| match new.value_type() {
            Type::Int => {
                parse_legacy_octal(&new.text).is_some()
                    && parse_legacy_octal(&new.text) != parse_int(old.source())
            }
            Type::Float => new.text.split_once('.').is_some_and(|(_, digits)| {
                digits.len() > 1 && digits.ends_with('0') && !digits.contains(['e', 'E'])
            }),
            _ => false,
        },
    )
}

#[cfg(test)]
mod tests;
