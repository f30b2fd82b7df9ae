//! The smallest edits that turn a document into what `fmt` writes.

use lsp_types::{Range, TextEdit};

use super::document::{TextDocument, decode};
use super::line_index::LineIndex;
use crate::format::NewBytes;
use crate::text::{self, Hunk, Result, Span};
use crate::workspace::config::Job;
use crate::yaml::{self, Node, Tree};

/// An error is a config's. `None` for invalid YAML, of which the diagnostics tell.
pub fn edits(document: &TextDocument, range: Option<Range>) -> Result<Option<Vec<TextEdit>>> {
    let Some(configured) = document.configured(Job::Fmt)? else { return Ok(Some(Vec::new())) };
    let Ok(rewritten) = document.format(&configured) else { return Ok(None) };
    let NewBytes::Changed(bytes) = rewritten.bytes else { return Ok(Some(Vec::new())) };
    let Ok(new) = String::from_utf8(bytes) else { return Ok(None) };
    let lines = document.raw_lines();
    let mut changes = changes(lines.text, &new);
    if let Some(range) = range {
        changes = within(range, document, &new, &changes).unwrap_or(changes);
    }
    // Editors disagree about the order of edits that touch.
    let joined = changes.chunk_by(|one, next| one.removed.end == next.removed.start).map(|run| {
        let new_text: String = run.iter().map(|hunk| &new[hunk.added.clone()]).collect();
        lines.edit(run[0].removed.start..run[run.len() - 1].removed.end, new_text)
    });
    Ok(Some(joined.collect()))
}

/// Pairs lines by what is not white space, so that a block that moves is changed line by line.
fn changes(old: &str, new: &str) -> Vec<Hunk> {
    let [(old_starts, old_keys), (new_starts, new_keys)] = [old, new].map(|text| {
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let keys: Vec<String> = lines.iter().map(|it| it.split_whitespace().collect()).collect();
        (starts(0, &lines), keys)
    });
    let [old_keys, new_keys] =
        [&old_keys, &new_keys].map(|keys| Vec::from_iter(keys.iter().map(String::as_str)));
    let end =
        Hunk { removed: old_keys.len()..old_keys.len(), added: new_keys.len()..new_keys.len() };

    let mut changes = Vec::new();
    let mut compare = |from: Span, to: Span| {
        let from = old_starts[from.start]..old_starts[from.end];
        let to = new_starts[to.start]..new_starts[to.end];
        push_word_changes(old, new, from, to, &mut changes);
    };
    let (mut old_line, mut new_line) = (0, 0);
    for Hunk { removed, added } in
        text::changed_ranges(&old_keys, &new_keys).into_iter().chain([end])
    {
        for (from, to) in (old_line..removed.start).zip(new_line..) {
            compare(from..from + 1, to..to + 1);
        }
        (old_line, new_line) = (removed.end, added.end);
        compare(removed, added);
    }
    changes
}

fn push_word_changes(old: &str, new: &str, from: Span, to: Span, changes: &mut Vec<Hunk>) {
    if old[from.clone()] == new[to.clone()] {
        return;
    }
    let (old_words, new_words) = (words(&old[from.clone()]), words(&new[to.clone()]));
    let (old_starts, new_starts) = (starts(from.start, &old_words), starts(to.start, &new_words));
    for Hunk { removed, added } in text::changed_ranges(&old_words, &new_words) {
        let mut from = old_starts[removed.start]..old_starts[removed.end];
        let mut to = new_starts[added.start]..new_starts[added.end];
        let pairs = old[from.clone()].bytes().zip(new[to.clone()].bytes());
        let shared_spaces = pairs.take_while(|pair| *pair == (b' ', b' ')).count();
        from.start += shared_spaces;
        to.start += shared_spaces;
        changes.push(Hunk { removed: from, added: to });
    }
}

/// Runs of letters, runs of spaces, and each other character. A CRLF is one word, because no
/// position lies inside it.
fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let length = match first {
            ' ' => text::indentation(text),
            '\r' if text.starts_with("\r\n") => 2,
            _ if first.is_alphanumeric() => {
                text.find(|it: char| !it.is_alphanumeric()).unwrap_or(text.len())
            }
            _ => first.len_utf8(),
        };
        words.push(&text[..length]);
        text = &text[length..];
    }
    words
}

/// Where each piece starts, and where the last one ends.
fn starts(mut offset: usize, pieces: &[&str]) -> Vec<usize> {
    let mut starts = vec![offset];
    for piece in pieces {
        offset += piece.len();
        starts.push(offset);
    }
    starts
}

/// The changes on the lines of `range`. To indent a part of a block can change the data, and then
/// they are those of the smallest entry around it that can change alone. `None` if none can.
fn within(range: Range, document: &TextDocument, new: &str, changes: &[Hunk]) -> Option<Vec<Hunk>> {
    let (raw, lines) = (document.raw_lines(), document.lines());
    let (before, after) = (yaml::parse(lines.text).ok()?, parse(new)?);
    let selected = lines.span(range);
    for span in widenings(&before, &lines, selected) {
        let span = raw.around(raw.span(lines.range(span)));
        let is_inside = |hunk: &&Hunk| {
            let start = hunk.removed.start;
            span.contains(&start) || (start == span.end && span.end == raw.text.len())
        };
        let chosen: Vec<Hunk> = changes.iter().filter(is_inside).cloned().collect();
        let splices = chosen.iter().map(|hunk| (hunk.removed.clone(), &new[hunk.added.clone()]));
        if parse(&text::spliced(raw.text, splices))
            .is_some_and(|it| is_between(&it, &before, &after))
        {
            return Some(chosen);
        }
    }
    None
}

/// `span`, and then the same with each of its ends moved out to ever larger nodes.
fn widenings(tree: &Tree<'_>, lines: &LineIndex<'_>, span: Span) -> Vec<Span> {
    let extent = |node: Node<'_>| lines.around(node.key().unwrap_or(node).start()..node.end());
    let span = lines.around(span);
    let is_cut_by = |extent: &Span, edge: usize| extent.start < edge && edge < extent.end;
    let mut cut: Vec<Span> = tree.nodes().map(extent).collect();
    cut.retain(|it| is_cut_by(it, span.start) || is_cut_by(it, span.end));
    cut.sort_by_key(Span::len);
    let mut spans = vec![span.clone()];
    let mut wider = span;
    for extent in cut {
        wider = wider.start.min(extent.start)..wider.end.max(extent.end);
        spans.push(wider.clone());
    }
    spans.dedup();
    spans
}

fn parse(raw: &str) -> Option<Tree<'static>> {
    yaml::parse(decode(raw).ok()?.into_text()).ok()
}

/// Whether no comment is lost, and each document says what it did or what `fmt` makes it say. Those
/// differ where keys are sorted.
fn is_between(partly: &Tree<'_>, before: &Tree<'_>, after: &Tree<'_>) -> bool {
    let comments = |tree: &Tree<'_>| {
        let mut texts: Vec<String> = tree.comment_texts().map(String::from).collect();
        texts.sort_unstable();
        texts
    };
    let is_either =
        |(root, (old, new))| yaml::same_subtree(root, old) || yaml::same_subtree(root, new);
    partly.documents().len() == before.documents().len()
        && partly.roots().zip(before.roots().zip(after.roots())).all(is_either)
        && comments(partly) == comments(before)
}
