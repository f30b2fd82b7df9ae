//! A merged document's text, put together from the sides' own and shifted to our indentation.
//!
//! An entry that only we changed is copied whole. Any other is cut into [`Parts`], and each part comes
//! from the side that changed it:
//!
//! | Part | Whose text |
//! |---|---|
//! | The comments above, on its line and below | Each is merged by itself, in `merge_comments` |
//! | The key | The side's that respelt it, but the value's side's if a collection starts on its line |
//! | A block collection's anchor and tag | That of [`Collection::properties`] |
//! | The value | That of the model: the version that `plan` chose. In a block collection each entry is written in the same way, and one in brackets is left to `flow` |

use std::borrow::Cow;

use super::conflict::ConflictResolver;
use super::entry_text::{BlockText, EntryText, Parent, Parts};
use super::lines::{self, Neighbours};
use super::plan::{Collection, MergedEntry, Plan};
use super::{Cause, Conflict, Side, Sides, flow};
use crate::edit::{BlockScalarEnd, Layout, guard_block_scalars};
use crate::text::{self, Result};
use crate::yaml::{BlockHeader, Chomping};

/// `our_layout` is `None` if theirs is the same.
pub(super) fn document(
    merged: &MergedEntry<'_>,
    our_layout: Option<Layout>,
    resolver: &mut ConflictResolver<'_>,
) -> Result<String> {
    let mut writer = Writer { out: String::new(), block_scalars: Vec::new(), our_layout, resolver };
    writer.entry(merged, 0)?;
    Ok(guard_block_scalars(writer.out, &writer.block_scalars))
}

/// Merges comments and blank lines. Only the comments' words can conflict.
pub(super) fn merge_comments<'a>(
    texts: Sides<&'a str>,
    conflict: Conflict<'_>,
    resolver: &mut ConflictResolver<'_>,
) -> Cow<'a, str> {
    let words =
        |text: &'a str| text.lines().map(str::trim).filter(|it| !it.is_empty()).collect::<Vec<_>>();
    if let Some(side) = texts.winner().or_else(|| texts.map(words).winner()) {
        return texts[side].into();
    }
    let lines = texts.map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    lines::merge(lines.as_slices(), Neighbours::Merge, || resolver.resolve(conflict))
        .concat()
        .into()
}

struct Writer<'r, 'p> {
    out: String,
    block_scalars: Vec<BlockScalarEnd>,
    our_layout: Option<Layout>,
    resolver: &'r mut ConflictResolver<'p>,
}

impl Writer<'_, '_> {
    /// Writes an entry whose key or dash is to stand in `column`.
    fn entry(&mut self, merged: &MergedEntry<'_>, column: usize) -> Result<()> {
        if let Plan::Kept(ours) = merged.plan
            && ours.parent != Parent::Flow
        {
            self.copy(ours, column);
            return Ok(());
        }
        let parts = merged.row.map(|entry| entry.map(|entry| (entry, entry.parts())));
        let above = self
            .comments(merged, &parts, |entry, parts| shifted(parts.above, entry.column, column));
        let comment = self.comments(merged, &parts, |_, parts| parts.comment.clone());
        let below = self
            .comments(merged, &parts, |entry, parts| shifted(parts.below, entry.column, column));
        self.start_entry(&above, column);
        let keys = parts.as_ref().map(|it| it.as_ref().map(|(_, parts)| &parts.key));
        // Only the `:` that answers a `?` can have a collection start on its line.
        let (side, model) = merged.model();
        let key_side = if model.is_compact() { side } else { keys.winner().unwrap_or(Side::Ours) };
        if let Some((entry, parts)) = &parts[key_side] {
            self.out.push_str(&shifted_below_first(&parts.key, entry.column, column));
        }
        self.value(merged, &comment, column)?;
        self.out.push_str(&below);
        Ok(())
    }

    fn copy(&mut self, entry: EntryText<'_>, column: usize) {
        self.start_entry(&shifted(entry.above(), entry.column, column), column);
        let last = entry.value().last_leaf();
        let (text, rest) = entry.split_below(last);
        self.out.push_str(&shifted_below_first(text, entry.column, column));
        if last.kind().is_block_scalar() {
            let content_column = (last.content_indent() + column).saturating_sub(entry.column);
            self.end_block_scalar(last.source(), content_column);
        }
        self.out.push_str(&shifted(rest, entry.column, column));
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
        merged: &MergedEntry<'t>,
        parts: &Sides<Option<(EntryText<'t>, Parts<'t>)>>,
        part: impl Fn(EntryText<'t>, &Parts<'t>) -> Cow<'t, str>,
    ) -> String {
        let texts = parts
            .as_ref()
            .map(|it| it.as_ref().map(|(entry, parts)| part(*entry, parts)).unwrap_or_default());
        let conflict = merged.conflict(Cause::Comments);
        merge_comments(texts.as_ref().map(|it| &**it), conflict, self.resolver).into_owned()
    }

    /// After a dash that waits for its first entry, that entry's comments go above the dash.
    fn start_entry(&mut self, above: &str, column: usize) {
        let line_start = text::line_start(&self.out, self.out.len());
        let written = self.out.len() - line_start;
        if written == 0 || !text::is_blank(above) {
            self.out.insert_str(line_start, above);
        }
        text::push_spaces(&mut self.out, column.saturating_sub(written));
    }

    /// All from the key's end to the comments below.
    fn value(&mut self, merged: &MergedEntry<'_>, comment: &str, column: usize) -> Result<()> {
        let (side, entry) = merged.model();
        let node = entry.value();
        let mut written = entry.parts().value;
        match &merged.plan {
            Plan::Entries(collection) if node.kind().is_flow_collection() => {
                let brackets = flow::merge(collection, self.resolver)?;
                written = written.replacen(node.source(), &brackets, 1).into();
            }
            // All that a block collection has on its key's line is its anchor and tag.
            Plan::Entries(Collection { properties, .. })
                if properties.value().kind().is_block_collection() && !entry.is_compact() =>
            {
                written = properties.parts().value;
            }
            _ => {}
        }
        self.out.push_str(&shifted_below_first(&written, entry.column, column));

        if !node.kind().is_block_collection() {
            if entry.parent != Parent::File {
                self.rest_of_scalar(merged, comment, column);
            }
            Ok(())
        } else if let Plan::Entries(collection) = &merged.plan {
            self.entries(merged, &collection.entries, comment, column)
        } else {
            let own: Vec<_> =
                EntryText::all_in(node).into_iter().map(|it| MergedEntry::only(side, it)).collect();
            self.entries(merged, &own, comment, column)
        }
    }

    /// Ends the line of a block collection's key, and adds its `entries`.
    fn entries(
        &mut self,
        merged: &MergedEntry<'_>,
        entries: &[MergedEntry<'_>],
        comment: &str,
        column: usize,
    ) -> Result<()> {
        let (side, entry) = merged.model();
        let is_root = entry.parent == Parent::File;
        if entries.is_empty() {
            let brackets = if entry.value().kind().is_map() { "{}" } else { "[]" };
            self.out.extend([if is_root { "" } else { " " }, brackets, comment, "\n"]);
            return Ok(());
        }
        let starts_on_this_line = is_root || (entry.is_compact() && comment.is_empty());
        if !starts_on_this_line {
            self.out.extend([comment, "\n"]);
        }
        let inner_column = self.inner_column(side, entry, column);
        entries.iter().try_for_each(|inner| self.entry(inner, inner_column))
    }

    /// Where the entries of a block collection go, if its own key goes in `column`.
    fn inner_column(&self, side: Side, entry: EntryText<'_>, column: usize) -> usize {
        let is_under_key = entry.nodes.key.is_some() && !entry.is_compact();
        match self.our_layout {
            Some(layout) if side == Side::Theirs && is_under_key => {
                let is_level = entry.value().kind().is_seq() && !layout.wide_lists;
                column + if is_level { 0 } else { layout.indent }
            }
            _ => column + entry.value().column().saturating_sub(entry.column),
        }
    }

    /// Ends the line of a value that is no block collection, and adds the lines of a block scalar.
    fn rest_of_scalar(&mut self, merged: &MergedEntry<'_>, comment: &str, column: usize) {
        let (side, entry) = merged.model();
        let Some(own) = BlockText::of(entry.value()) else {
            return self.out.extend([comment, "\n"]);
        };
        let text = if let Plan::Lines(_, lines) = &merged.plan { lines } else { &own };
        self.out.truncate(self.out.len() - own.header.len());
        self.out.extend([text.header, comment, "\n"]);

        let indent_of = |entry: EntryText<'_>| {
            entry.value().content_indent().checked_sub(entry.column).filter(|it| *it > 0)
        };
        let ours = merged.row.ours.filter(|it| it.value().kind().is_block_scalar());
        let is_relaid = side == Side::Theirs && entry.nodes.key.is_some();
        let indent = (BlockHeader::read(text.header).indent)
            .or(ours.and_then(indent_of))
            .or(self.our_layout.filter(|_| is_relaid).map(|layout| layout.indent))
            .or(indent_of(entry));
        let content_column = column + indent.unwrap_or(Layout::default().indent);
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
