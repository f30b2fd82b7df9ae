//! Merging by lines, and git's markers.

use std::hash::Hash;

use super::{Side, Sides};
use crate::text::{self, Hunk, Span};

/// What to make of two changes with no unchanged line between them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Neighbours {
    /// They conflict, as in git.
    Conflict,
    /// They conflict only if both add lines, whose order is then in doubt.
    Merge,
}

struct SideHunk {
    side: Side,
    removed: Span,
    added: Span,
}

pub(super) fn merge_as_git(texts: Sides<&[u8]>, settle: impl FnMut() -> Side) -> Vec<u8> {
    let lines = texts.map(text::byte_lines);
    merge(lines.as_slices(), Neighbours::Conflict, settle).concat()
}

/// `None` if git would find a conflict.
pub(super) fn merge_cleanly<Line: Copy + Eq + Hash + Default + Sync>(
    lines: Sides<&[Line]>,
) -> Option<Vec<Line>> {
    let mut is_clean = true;
    let merged = merge(lines, Neighbours::Conflict, || {
        is_clean = false;
        Side::Ours
    });
    is_clean.then_some(merged)
}

/// `settle` is asked for each stretch that the sides changed in different ways.
pub(super) fn merge<Line: Copy + Eq + Hash + Default + Sync>(
    lines: Sides<&[Line]>,
    neighbours: Neighbours,
    mut settle: impl FnMut() -> Side,
) -> Vec<Line> {
    let hunks_of = |side: Side| {
        let changes = text::changed_ranges(lines.base, lines[side]).into_iter();
        changes.map(|Hunk { removed, added }| SideHunk { side, removed, added }).collect::<Vec<_>>()
    };
    let (mut hunks, theirs) = rayon::join(|| hunks_of(Side::Ours), || hunks_of(Side::Theirs));
    hunks.extend(theirs);
    hunks.sort_by_key(|hunk| (hunk.removed.start, hunk.removed.end));

    let (mut merged, mut copied, mut rest) = (Vec::new(), 0, &hunks[..]);
    while !rest.is_empty() {
        let (stretch, count) = first_stretch(rest, neighbours);
        let version = |side: Side| {
            let mut own = rest[..count].iter().filter(|hunk| hunk.side == side);
            let Some(first) = own.next() else { return &lines.base[stretch.clone()] };
            let last = own.next_back().unwrap_or(first);
            let start = first.added.start - (first.removed.start - stretch.start);
            &lines[side][start..last.added.end + (stretch.end - last.removed.end)]
        };
        let base = &lines.base[stretch.clone()];
        let versions = Sides { base, ours: version(Side::Ours), theirs: version(Side::Theirs) };
        merged.extend(&lines.base[copied..stretch.start]);
        merged.extend(versions[versions.winner().unwrap_or_else(&mut settle)]);
        (copied, rest) = (stretch.end, &rest[count..]);
    }
    merged.extend(&lines.base[copied..]);
    merged
}

/// The lines of the base that the first hunk and all that run into it cover, and how many those are.
fn first_stretch(hunks: &[SideHunk], neighbours: Neighbours) -> (Span, usize) {
    let grows = |hunk: &SideHunk| hunk.added.len() > hunk.removed.len();
    let mut stretch = hunks[0].removed.clone();
    let mut has_grown = grows(&hunks[0]);
    for (count, hunk) in hunks.iter().enumerate().skip(1) {
        let conflicts_if_next = neighbours == Neighbours::Conflict || (has_grown && grows(hunk));
        let start = hunk.removed.start;
        if start > stretch.end || (start == stretch.end && !conflicts_if_next) {
            return (stretch, count);
        }
        stretch.end = stretch.end.max(hunk.removed.end);
        has_grown |= grows(hunk);
    }
    (stretch, hunks.len())
}

/// Joins the differences that have the fewest lines between them, until `most` are left.
fn join_closest(differences: Vec<Hunk>, most: usize) -> Vec<Hunk> {
    let mut closest: Vec<usize> = (1..differences.len()).collect();
    closest.sort_by_key(|&at| differences[at].removed.start - differences[at - 1].removed.end);
    closest.truncate(differences.len().saturating_sub(most));
    closest.sort_unstable();
    let mut joined: Vec<Hunk> = Vec::new();
    for (at, hunk) in differences.into_iter().enumerate() {
        match joined.last_mut() {
            Some(last) if closest.binary_search(&at).is_ok() => {
                (last.removed.end, last.added.end) = (hunk.removed.end, hunk.added.end)
            }
            _ => joined.push(hunk),
        }
    }
    joined
}

/// The text with the first side of each marked conflict, and with the second. `None` if it has none.
pub(super) fn sides_of_conflicts(text: &str) -> Option<[String; 2]> {
    if !text.contains("<<<") {
        return None;
    }
    let (mut sides, mut has_conflict) = ([String::new(), String::new()], false);
    // For each conflict around a line, the length of its markers and the last one's sign.
    let mut open: Vec<(usize, char)> = Vec::new();
    for line in text.split_inclusive('\n') {
        match (marker(line), open.last_mut()) {
            (Some(opener @ (_, '<')), _) => open.push(opener),
            (Some(next @ (size, '|' | '=')), Some(last)) if size == last.0 => *last = next,
            (Some((size, '>')), Some(last)) if size == last.0 => {
                has_conflict = open.pop().is_some()
            }
            _ => {
                for (side, sign) in sides.iter_mut().zip(['<', '=']) {
                    if open.iter().all(|marker| marker.1 == sign) {
                        side.push_str(line);
                    }
                }
            }
        }
    }
    (has_conflict && open.is_empty()).then_some(sides)
}

/// The length and the sign of the marker that `line` is.
fn marker(line: &str) -> Option<(usize, char)> {
    let sign = line.chars().next().filter(|sign| "<|=>".contains(*sign))?;
    let label = line.trim_start_matches(sign);
    let size = line.len() - label.len();
    (size >= 3 && (label.is_empty() || label.starts_with([' ', '\n']))).then_some((size, sign))
}

/// How a conflict is marked.
pub struct Markers {
    pub size: usize,
    pub ours: String,
    pub theirs: String,
}

impl Markers {
    pub const USUAL_SIZE: usize = 7;

    /// With `most` pairs of markers, or fewer.
    pub(super) fn around_differences(&self, ours: &[u8], theirs: &[u8], most: usize) -> Vec<u8> {
        let (ours, theirs) = (text::byte_lines(ours), text::byte_lines(theirs));
        let (mut marked, mut copied) = (Vec::new(), 0);
        let differences = join_closest(text::changed_ranges(&ours, &theirs), most);
        for Hunk { removed: our_lines, added: their_lines } in differences {
            marked.extend(ours[copied..our_lines.start].concat());
            copied = our_lines.end;
            self.push(&mut marked, "<", &self.ours);
            marked.extend(ours[our_lines].concat());
            self.push(&mut marked, "=", "");
            marked.extend(theirs[their_lines].concat());
            self.push(&mut marked, ">", &self.theirs);
        }
        marked.extend(ours[copied..].concat());
        marked
    }

    fn push(&self, marked: &mut Vec<u8>, sign: &str, label: &str) {
        if marked.last().is_some_and(|&last| last != b'\n') {
            marked.push(b'\n');
        }
        // A label is a branch's name or a commit's subject, and must stay on its line.
        let label = label.replace(char::is_control, " ");
        marked.extend(format!("{} {label}", sign.repeat(self.size)).trim_end().bytes());
        marked.push(b'\n');
    }
}
