//! A merged document's text, put together from the sides' own and shifted to our indentation.
//!
//! An entry that only we changed is copied whole. Any other is cut into [`Parts`], and each part comes
//! from the side that changed it:
//!
//! | Part | Whose text |
//! |---|---|
//! | The comments above, on its line and below | Each is merged by itself, in `merge_comments` |
//! | The key | The side's that respelt it, but the frame's if a collection starts on its line |
//! | A block collection's anchor and tag | That of [`Collection::properties`] |
//! | The value | The frame's, which `plan` chose. In a block collection each entry is written in the same way, and one in brackets is left to `flow` |

use std::borrow::Cow;

use super::conflict::Referee;
use super::item::{BlockText, Home, Item, Parts};
use super::lines::{self, Neighbours};
use super::plan::{Collection, Plan, Slot};
use super::{Cause, Clash, Side, Sides, flow};
use crate::diagnostic::Result;
use crate::edit::{BlockScalarEnd, Layout, guard_block_scalars};
use crate::syntax::{BlockHeader, Chomping};
use crate::text;

/// `our_layout` is `None` if theirs is the same.
pub(super) fn document(
    slot: &Slot<'_>,
    our_layout: Option<Layout>,
    referee: &mut Referee<'_>,
) -> Result<String> {
    let mut writer = Writer { out: String::new(), block_scalars: Vec::new(), our_layout, referee };
    writer.slot(slot, 0)?;
    Ok(guard_block_scalars(writer.out, &writer.block_scalars))
}

/// Merges comments and blank lines. Only the comments' words can conflict.
pub(super) fn merge_comments<'a>(
    texts: Sides<&'a str>,
    clash: Clash<'_>,
    referee: &mut Referee<'_>,
) -> Cow<'a, str> {
    let words =
        |text: &'a str| text.lines().map(str::trim).filter(|it| !it.is_empty()).collect::<Vec<_>>();
    if let Some(side) = texts.winner().or_else(|| texts.map(words).winner()) {
        return texts[side].into();
    }
    let lines = texts.map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let lines = lines.as_ref().map(Vec::as_slice);
    lines::merge(lines, Neighbours::Merge, || referee.settle(clash)).concat().into()
}

struct Writer<'r, 'j> {
    out: String,
    block_scalars: Vec<BlockScalarEnd>,
    our_layout: Option<Layout>,
    referee: &'r mut Referee<'j>,
}

impl Writer<'_, '_> {
    /// Writes an entry whose key or dash is to stand in `column`.
    fn slot(&mut self, slot: &Slot<'_>, column: usize) -> Result<()> {
        if let Plan::Kept(ours) = slot.plan
            && ours.home != Home::Flow
        {
            self.copy(ours, column);
            return Ok(());
        }
        let parts = slot.row.map(|item| item.map(|item| (item, item.parts())));
        let lead =
            self.comments(slot, &parts, |item, parts| shifted(parts.lead, item.column, column));
        let comment = self.comments(slot, &parts, |_, parts| parts.comment.clone());
        let tail =
            self.comments(slot, &parts, |item, parts| shifted(parts.tail, item.column, column));
        self.start_entry(&lead, column);
        let keys = parts.as_ref().map(|it| it.as_ref().map(|(_, parts)| &parts.key));
        // Only the `:` that answers a `?` can have a collection start on its line.
        let (side, frame) = slot.frame();
        let key_side = if frame.is_compact() { side } else { keys.winner().unwrap_or(Side::Ours) };
        if let Some((item, parts)) = &parts[key_side] {
            self.out.push_str(&shifted_below_first(&parts.key, item.column, column));
        }
        self.value(slot, &comment, column)?;
        self.out.push_str(&tail);
        Ok(())
    }

    fn copy(&mut self, item: Item<'_>, column: usize) {
        self.start_entry(&shifted(item.lead(), item.column, column), column);
        let last = item.value().last_leaf();
        let (text, below) = item.split_below(last);
        self.out.push_str(&shifted_below_first(text, item.column, column));
        if last.kind().is_block_scalar() {
            self.end_block_scalar(
                last.source(),
                (last.content_indent() + column).saturating_sub(item.column),
            );
        }
        self.out.push_str(&shifted(below, item.column, column));
    }

    /// Notes that a block scalar's last line has just been written.
    fn end_block_scalar(&mut self, header: &str, content_column: usize) {
        self.block_scalars.push(BlockScalarEnd {
            offset: self.out.len().saturating_sub(1),
            content_column,
            comment_limit: content_column,
            keeps_blank_lines: BlockHeader::read(header).chomping == Chomping::Keep,
            may_end_text: false,
        });
    }

    /// Merges one of the parts that hold comments.
    fn comments<'t>(
        &mut self,
        slot: &Slot<'t>,
        parts: &Sides<Option<(Item<'t>, Parts<'t>)>>,
        part: impl Fn(Item<'t>, &Parts<'t>) -> Cow<'t, str>,
    ) -> String {
        let texts = parts
            .as_ref()
            .map(|it| it.as_ref().map(|(item, parts)| part(*item, parts)).unwrap_or_default());
        merge_comments(texts.as_ref().map(|it| &**it), slot.clash(Cause::Comments), self.referee)
            .into_owned()
    }

    /// After a dash that waits for its first entry, that entry's comments go above the dash.
    fn start_entry(&mut self, lead: &str, column: usize) {
        let line_start = text::line_start(&self.out, self.out.len());
        let written = self.out.len() - line_start;
        if written == 0 || !text::is_blank(lead) {
            self.out.insert_str(line_start, lead);
        }
        text::push_spaces(&mut self.out, column.saturating_sub(written));
    }

    /// All from the key's end to the tail.
    fn value(&mut self, slot: &Slot<'_>, comment: &str, column: usize) -> Result<()> {
        let (side, item) = slot.frame();
        let node = item.value();
        let mut written = item.parts().value;
        match &slot.plan {
            Plan::Entries(collection) if node.kind().is_flow_collection() => {
                let merged = flow::merge(collection, self.referee)?;
                written = written.replacen(node.source(), &merged, 1).into();
            }
            // All that a block collection has on its key's line is its anchor and tag.
            Plan::Entries(Collection { properties, .. })
                if properties.value().kind().is_block_collection() && !item.is_compact() =>
            {
                written = properties.parts().value;
            }
            _ => {}
        }
        self.out.push_str(&shifted_below_first(&written, item.column, column));

        if !node.kind().is_block_collection() {
            if item.home != Home::File {
                self.rest_of_scalar(slot, comment, column);
            }
            Ok(())
        } else if let Plan::Entries(collection) = &slot.plan {
            self.entries(slot, &collection.slots, comment, column)
        } else {
            let own: Vec<_> =
                Item::all_in(node).into_iter().map(|it| Slot::only(side, it)).collect();
            self.entries(slot, &own, comment, column)
        }
    }

    /// Ends the line of a block collection's key, and adds its `entries`.
    fn entries(
        &mut self,
        slot: &Slot<'_>,
        entries: &[Slot<'_>],
        comment: &str,
        column: usize,
    ) -> Result<()> {
        let (side, item) = slot.frame();
        let is_root = item.home == Home::File;
        if entries.is_empty() {
            let brackets = if item.value().kind().is_map() { "{}" } else { "[]" };
            self.out.extend([if is_root { "" } else { " " }, brackets, comment, "\n"]);
            return Ok(());
        }
        let starts_on_this_line = is_root || (item.is_compact() && comment.is_empty());
        if !starts_on_this_line {
            self.out.extend([comment, "\n"]);
        }
        let inner_column = self.inner_column(side, item, column);
        entries.iter().try_for_each(|entry| self.slot(entry, inner_column))
    }

    /// Where the entries of a block collection go, if its own key goes in `column`.
    fn inner_column(&self, side: Side, item: Item<'_>, column: usize) -> usize {
        let is_under_key = item.entry.key.is_some() && !item.is_compact();
        match self.our_layout {
            Some(layout) if side == Side::Theirs && is_under_key => {
                let is_level = item.value().kind().is_seq() && !layout.wide_lists;
                column + if is_level { 0 } else { layout.indent }
            }
            _ => column + item.value().column().saturating_sub(item.column),
        }
    }

    /// Ends the line of a value that is no block collection, and adds the lines of a block scalar.
    fn rest_of_scalar(&mut self, slot: &Slot<'_>, comment: &str, column: usize) {
        let (side, item) = slot.frame();
        let Some(own) = BlockText::of(item.value()) else {
            return self.out.extend([comment, "\n"]);
        };
        let text = if let Plan::Lines(_, merged) = &slot.plan { merged } else { &own };
        self.out.truncate(self.out.len() - own.header.len());
        self.out.extend([text.header, comment, "\n"]);

        let step_of = |item: Item<'_>| {
            item.value().content_indent().checked_sub(item.column).filter(|it| *it > 0)
        };
        let ours = slot.row.ours.filter(|it| it.value().kind().is_block_scalar());
        let is_relaid = side == Side::Theirs && item.entry.key.is_some();
        let step = (BlockHeader::read(text.header).indent)
            .or(ours.and_then(step_of))
            .or(self.our_layout.filter(|_| is_relaid).map(|layout| layout.indent))
            .or(step_of(item));
        let content_column = column + step.unwrap_or(Layout::default().indent);
        for line in &text.lines {
            if !line.is_empty() {
                text::push_spaces(&mut self.out, content_column);
            }
            self.out.extend([line, "\n"]);
        }
        self.end_block_scalar(text.header, content_column);
    }
}

/// Whole `lines`, moved sideways as far as from column `from` to `to`.
fn shifted(lines: &str, from: usize, to: usize) -> Cow<'_, str> {
    if from == to {
        return lines.into();
    }
    let mut moved = String::with_capacity(lines.len());
    for line in lines.split_inclusive('\n') {
        let spaces = text::indentation(line);
        if line != "\n" {
            text::push_spaces(&mut moved, (spaces + to).saturating_sub(from));
        }
        moved.push_str(&line[spaces..]);
    }
    moved.into()
}

/// As [`shifted`], for text whose first line goes on from what has been written.
fn shifted_below_first(text: &str, from: usize, to: usize) -> Cow<'_, str> {
    match text.split_once('\n') {
        Some((first, rest)) if from != to => {
            [first, "\n", &shifted(rest, from, to)].concat().into()
        }
        _ => text.into(),
    }
}
