//! Inserting, removing and reordering the entries of a block collection.
//!
//! Each entry moves with its comments. What lies between entries, blank lines and detached
//! comments, stays in its place.

use super::Slot;
use super::splice::Splicer;
use crate::text::{self, Result, Span};
use crate::yaml::{Entry, Node};

/// From the first entry's first line, or from the entry if it shares that, to the last one's end.
pub(super) fn span(collection: Node<'_>) -> Span {
    let mut entries = collection.entries();
    let first = entries.next().map_or(collection.span(), |entry| entry.extent(collection));
    first.start..entries.last().map_or(first.end, |entry| entry.extent(collection).end)
}

/// Where an entry stands in its collection.
pub(super) fn index_of(entry: &Entry<'_>) -> usize {
    entry.value.place() / if entry.key.is_some() { 2 } else { 1 }
}

/// For each of a collection's `count` entries, whether it stays.
pub(super) fn survivors(count: usize, slots: &[Slot<'_>]) -> Vec<bool> {
    let mut stays = vec![false; count];
    for entry in slots.iter().filter_map(Slot::kept) {
        stays[index_of(&entry)] = true;
    }
    stays
}

impl<'t> Splicer<'_, 't> {
    /// ```yaml
    /// # Before          # After [Keep(c), New(d), Keep(a)]
    /// a: 1  # one       # of c
    /// b: 2  # two       c: 3
    ///                   d: 4
    /// # of c
    /// c: 3              a: 1  # one
    /// ```
    pub fn block_entries(&mut self, collection: Node<'t>, slots: &[Slot<'t>]) -> Result<()> {
        let entries: Vec<Entry<'t>> = collection.entries().collect();
        let extents: Vec<Span> = entries.iter().map(|entry| entry.extent(collection)).collect();
        let gaps: Vec<&str> =
            extents.windows(2).map(|pair| &self.source[pair[0].end..pair[1].start]).collect();
        let stays = survivors(entries.len(), slots);
        let mut kept = Vec::new();
        for (index, extent) in extents.iter().enumerate() {
            if stays[index] {
                kept.push(index);
            } else {
                self.dropped.push(extent.clone());
            }
        }

        let column = collection.column();
        let is_spaced = !gaps.is_empty() && gaps.iter().all(|gap| gap.starts_with("\n\n"));
        let usual_gap = if is_spaced { "\n\n" } else { "\n" };
        let last_kept = kept.last().copied().unwrap_or(0);
        // Whether the cursor is past the indentation already, as after the dash of `- a: 1`.
        let mut is_placed = !entries[0].starts_line();
        let leading = detached_comments(&gaps[..kept.first().copied().unwrap_or(0)]);
        if !leading.is_empty() {
            let comments =
                if is_placed { leading.trim_start() } else { leading.trim_start_matches('\n') };
            self.out.text.extend([comments, "\n\n"]);
            is_placed = false;
        }

        let mut between_kept = kept.windows(2).map(|pair| join_gaps(&gaps[pair[0]..pair[1]]));
        let mut has_kept = false;
        for (position, slot) in slots.iter().enumerate() {
            if has_kept && matches!(slot, Slot::Keep(_)) {
                self.out.text.push_str(&between_kept.next().unwrap_or_default());
            } else if position > 0 {
                self.out.text.push_str(usual_gap);
            }
            match slot {
                Slot::Keep(entry) => {
                    let mut extent = extents[index_of(entry)].clone();
                    if position > 0 && would_answer(&slots[position - 1], *entry) {
                        text::push_spaces(&mut self.out.text, column);
                        self.out.text.push_str("?\n");
                    }
                    if is_placed {
                        extent.start += text::indentation(&self.source[extent.start..]);
                    } else if !entry.starts_line() {
                        text::push_spaces(&mut self.out.text, column);
                    }
                    self.copy_entry(*entry, extent)?;
                    has_kept = true;
                }
                Slot::New(key, value) => {
                    if !is_placed {
                        text::push_spaces(&mut self.out.text, column);
                    }
                    self.adopt_layout();
                    self.out.block_entry(key.as_ref(), value, column);
                }
            }
            is_placed = false;
        }
        self.out.text.push_str(&detached_comments(&gaps[last_kept..]));
        Ok(())
    }
}

/// Whether `entry` has no key, so that its colon would be taken for that of a `? key` before it.
fn would_answer(previous: &Slot<'_>, entry: Entry<'_>) -> bool {
    matches!(previous, Slot::Keep(previous) if previous.value.indicator().is_none())
        && entry.key.is_some()
        && entry.value.indicator() == Some(entry.start())
}

/// One gap for several whose entries are gone: all their comments, or else the widest of them.
fn join_gaps(gaps: &[&str]) -> String {
    match gaps.iter().rposition(|gap| gap.contains('#')) {
        Some(last) => detached_comments(&gaps[..last]) + gaps[last],
        None => gaps.iter().max_by_key(|gap| gap.len()).copied().unwrap_or("\n").to_owned(),
    }
}

/// The comments of `gaps`, each block with the line breaks before it.
fn detached_comments(gaps: &[&str]) -> String {
    gaps.iter().map(|gap| gap.trim_end_matches([' ', '\t', '\n'])).collect()
}
