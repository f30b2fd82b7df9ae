//! Merging a collection in brackets. It has no lines to put together, so one side's text is edited.

use super::conflict::Referee;
use super::item::Item;
use super::plan::{Collection, Plan, Slot};
use super::{Cause, Side};
use crate::diagnostic::{Report, Result};
use crate::edit::{self, Editor};
use crate::syntax::{self, Entry, Node};
use crate::text;
use crate::value::{Reading, Value};

/// The text from bracket to bracket.
pub(super) fn merge(collection: &Collection<'_>, referee: &mut Referee<'_>) -> Result<String> {
    let (side, frame) = collection.frame;
    let (original, whole) = (frame.value(), frame.value().tree().text());
    // New lines follow the indentation of the line that it starts on.
    let margin = " ".repeat(text::indentation(&whole[text::line_start(whole, original.start())..]));
    let tree = syntax::parse([&margin, original.source()].concat())?;
    let copies = tree.nodes().collect();
    let mut merger = FlowMerger {
        editor: Editor::new(&tree),
        side,
        first: original.id().index(),
        copies,
        referee,
    };
    merger.collection(collection, original)?;
    let edited = merger.editor.apply()?;
    Ok(edited.as_ref().unwrap_or(&tree).text().trim().to_owned())
}

/// Edits a copy of the collection that stands alone.
struct FlowMerger<'c, 'r, 'j> {
    editor: Editor<'c>,
    /// Whose text it is.
    side: Side,
    /// The index of the collection's node in that side's tree.
    first: usize,
    copies: Vec<Node<'c>>,
    referee: &'r mut Referee<'j>,
}

impl<'c> FlowMerger<'c, '_, '_> {
    fn copy_of(&self, node: Node<'_>) -> Result<Node<'c>> {
        let copy = self.copies.get(node.id().index() - self.first);
        copy.copied().ok_or_else(|| Report::bug("a collection reads differently by itself"))
    }

    fn collection(&mut self, collection: &Collection<'_>, original: Node<'_>) -> Result<()> {
        let mut entries = Vec::new();
        for slot in &collection.slots {
            entries.push(match slot.row[self.side] {
                Some(own) => edit::Slot::Keep(self.entry(slot, own)?),
                None => {
                    let (key, value) = entry_of(slot)?;
                    edit::Slot::New(key, value)
                }
            });
        }
        self.editor.set_entries(self.copy_of(original)?, entries);
        Ok(())
    }

    fn entry(&mut self, slot: &Slot<'_>, own: Item<'_>) -> Result<Entry<'c>> {
        let copy = self.copy_of(own.value())?;
        match &slot.plan {
            Plan::Entries(collection) => self.collection(collection, own.value())?,
            Plan::Taken(side, item) if *side != self.side => {
                self.editor.set(copy, Value::of(item.value(), Reading::Kubernetes)?);
            }
            _ => {}
        }
        let on_line = slot.row.map(|item| item.and_then(|it| it.value().line_comment_text()));
        let side =
            on_line.winner().unwrap_or_else(|| self.referee.settle(slot.clash(Cause::Comments)));
        if let Some(comment) = on_line[side].filter(|_| copy.comment_site().is_some()) {
            self.editor.set_line_comment(copy, comment);
        }
        let above = slot.row.map(|item| {
            let lines = item.map(Item::lead).unwrap_or_default().lines().map(str::trim);
            lines.filter(|line| line.starts_with('#')).map(str::to_owned).collect::<Vec<_>>()
        });
        let side =
            above.winner().unwrap_or_else(|| self.referee.settle(slot.clash(Cause::Comments)));
        if above[side] != above[self.side] && own.entry.starts_line() {
            self.editor.set_comments_above(copy, above[side].clone());
        }
        Ok(Entry::of_value(copy))
    }
}

/// The key and the value of an entry that only the other side has.
fn entry_of(slot: &Slot<'_>) -> Result<(Option<Value>, Value)> {
    let item =
        slot.row.ours.or(slot.row.theirs).ok_or_else(|| Report::bug("an entry has no side"))?;
    let key = item.entry.key.map(|key| Value::of_key(key, Reading::Kubernetes)).transpose()?;
    Ok((key, Value::with_comments(item.value(), Reading::Kubernetes)?))
}
