//! Writing whole collections in another style, KYAML or block, with every comment.

mod block;
mod check;
mod kyaml;
mod outline;

pub use kyaml::Spacing;

use super::guard::guard_block_scalars;
use super::replace::place_of;
use super::write::{BlockPlace, Layout, Writer, to_yaml};
use crate::diagnostic::{Report, Result};
use crate::syntax::{self, Document, Entry, Habits, Kind, Node, Tree};
use crate::text;
use crate::value::{Audience, Value};
use kyaml::Printer;
use outline::Item;

pub struct Converted {
    /// Parsed again and compared. `None` if no byte changes.
    pub tree: Option<Tree<'static>>,
    /// One for each document that had to stay as it was.
    pub warnings: Vec<Report>,
}

/// Every document as KYAML, but for those that are empty or ignored.
pub fn to_kyaml(tree: &Tree<'_>, spacing: Spacing) -> Result<Converted> {
    let text = tree.text();
    let mut out = String::with_capacity(text.len() + text.len() / 4);
    let (mut copied, mut warnings) = (0, Vec::new());
    // The last place whose line is known, and that line.
    let (mut counted, mut line) = (0, 1);
    for (document, root) in tree.documents().iter().zip(tree.roots()) {
        if root.span().is_empty() || is_exempt(document, root) {
            continue;
        }
        let start = outline_start(root);
        let (item, end) = Item::of(root, start);
        if let Some((node, cause)) = kyaml::obstacle(&item) {
            line += text::count_lines(&text[counted..node.start()]);
            counted = node.start();
            let message = format!("this document is not made KYAML, because {cause}");
            warnings.push(Report::warning(message).at_line(text, counted, line));
            continue;
        }
        if document.start_marker.is_none() {
            let preamble = &text[document.start..text::line_start(text, start).max(document.start)];
            let marker = document.start + marker_place(preamble);
            out.extend([&text[copied..marker], "---\n"]);
            copied = marker;
        }
        out.push_str(text[copied..start].trim_end_matches([' ', '\t']));
        out.push_str(if out.ends_with('\n') { "" } else { "\n" });
        Printer { out: &mut out, spacing }.root(&item)?;
        copied = end;
    }
    out.push_str(&text[copied..]);
    Ok(Converted { tree: check::checked(tree, out, Audience::Kubernetes)?, warnings })
}

fn is_exempt(document: &Document, root: Node<'_>) -> bool {
    let exemptions = root.tree().exemptions();
    document.start_marker.is_some_and(|marker| exemptions.covers(marker))
        || !root.kind().is_block_collection() && exemptions.covers(root.outer_start())
}

/// The comments above a root stay above its bracket, unless one of them ignores the first entry.
fn outline_start(root: Node<'_>) -> usize {
    let is_first_exempt = root.tree().exemptions().covers(root.start());
    match root.comments_above_root() {
        Some(comments) if is_first_exempt => comments.start,
        _ => root.outer_start(),
    }
}

/// A new `---` goes below the file's header.
fn marker_place(preamble: &str) -> usize {
    let header = syntax::header(&format!("{preamble}{{")).len();
    header.max(syntax::start_marker_place(preamble))
}

/// Every collection that has entries in block style, but for those that are ignored or are keys.
pub fn to_block(tree: &Tree<'_>) -> Result<Option<Tree<'static>>> {
    let text = tree.text();
    let mut out = Writer::new(Layout::default().following(&Habits::of(tree)));
    let mut collections = Vec::new();
    for (document, root) in tree.documents().iter().zip(tree.roots()) {
        if !is_exempt(document, root) {
            find_bracketed(root, &mut collections);
        }
    }
    let mut copied = 0;
    for node in collections {
        let start = node.indicator().map_or(node.outer_start(), |indicator| indicator + 1);
        let (mut item, end) = Item::of(node, start);
        if let Some(first) = item.items.first_mut() {
            first.above.splice(..0, item.above.drain(..));
        }
        out.text.push_str(text[copied..start].trim_end_matches([' ', '\t']));
        let (place, root_start) = (place_of(node), out.text.len());
        out.outlined_value(&item, place, node.parent().map_or(0, Node::column));
        if place == BlockPlace::Root && text::line_start(&out.text, root_start) == root_start {
            // The writer parts a value from its indicator, and a root has none.
            out.text.remove(root_start);
            let later = out.block_scalars.iter_mut().rev();
            later.take_while(|it| it.offset > root_start).for_each(|it| it.offset -= 1);
        }
        // White space after the last bracket could become part of a block scalar.
        copied = text::line_end(text, end);
        out.text.push_str(if copied == text.len() { "\n" } else { "" });
    }
    out.text.push_str(&text[copied..]);
    check::checked(tree, guard_block_scalars(out.text, &out.block_scalars), Audience::Both)
}

/// Finds the outermost flow collections that can be block ones.
fn find_bracketed<'t>(node: Node<'t>, found: &mut Vec<Node<'t>>) {
    if node.kind().is_block_collection() {
        let is_open = |entry: &Entry<'t>| !node.tree().exemptions().covers(entry.start());
        node.entries().filter(is_open).for_each(|entry| find_bracketed(entry.value, found));
    } else if node.children().next().is_some() && !node.descendants().any(needs_brackets) {
        found.push(node);
    }
}

/// Whether a collection has a key that is one too, or ignored text that a block could not hold.
fn needs_brackets(collection: Node<'_>) -> bool {
    let tree = collection.tree();
    collection.entries().any(|entry| {
        let head = entry.start()..entry.value.start();
        let is_irregular =
            || collection.kind() == Kind::FlowPair || tree.comments_in(head).len() > 0;
        entry.key.is_some_and(|key| key.kind().is_collection())
            || tree.exemptions().covers(entry.start()) && is_irregular()
    })
}

/// Keeps the comments that stand in the brackets of a KYAML collection which is to be `value`, but
/// belong to none of its entries. Returns the one that ends the opening line.
pub(super) fn keep_loose_comments<'t>(collection: Node<'t>, value: &mut Value) -> Option<&'t str> {
    let tree = collection.tree();
    let opening_line = text::line_end(tree.text(), collection.start());
    let first_entry = collection.entries().next().map(Entry::start);
    let loose_end = first_entry.map_or(collection.end(), |start| start.min(opening_line));
    let mut comments = tree.comments_in(collection.start()..loose_end).peekable();
    let opening = comments.next_if(|comment| comment.start < opening_line);
    if let Some(first) = value.children_mut().next() {
        first.notes_mut().above.splice(..0, comments.map(|it| tree.text()[it].to_owned()));
    }
    opening.map(|comment| &tree.text()[comment])
}

/// `edited` with each document that was exactly KYAML in `original` made so again. An edit can change
/// what the rest of a list must look like, as when one of maps gains a comment or a string.
pub(super) fn keep_kyaml(original: &Tree<'_>, edited: Tree<'static>) -> Result<Tree<'static>> {
    let (mut out, mut copied) = (String::new(), 0);
    for (old, new) in original.roots().zip(edited.roots()).filter(|(old, _)| old.is_kyaml()) {
        let spacing = Spacing::of(old);
        if new.kind().is_flow_collection()
            && kyaml_of(old, 0, spacing)?.as_deref() == Some(old.source())
            && let Some(tidy) = kyaml_of(new, 0, spacing)?.filter(|tidy| tidy != new.source())
            && !new.has_properties()
        {
            out.extend([&edited.text()[copied..new.start()], &tidy]);
            copied = new.end();
        }
    }
    if copied == 0 {
        return Ok(edited);
    }
    out.push_str(&edited.text()[copied..]);
    Ok(check::checked(&edited, out, Audience::Kubernetes)?.unwrap_or(edited))
}

/// A node as KYAML, for a line that is indented to `column`. `None` if it cannot be that.
fn kyaml_of(node: Node<'_>, column: usize, spacing: Spacing) -> Result<Option<String>> {
    let (item, _) = Item::of(node, node.outer_start());
    if kyaml::obstacle(&item).is_some() {
        return Ok(None);
    }
    let mut out = String::new();
    Printer { out: &mut out, spacing }.value(&item, column)?;
    Ok(Some(out))
}

impl Writer {
    /// Writes a value as KYAML, with the comments inside it. Returns false if it cannot be that.
    /// Where a node is replaced, its tag has been written already.
    pub(super) fn kyaml_value(&mut self, value: &Value, spacing: Spacing, has_tag: bool) -> bool {
        let mut bare = value.clone();
        let notes = bare.notes_mut();
        (notes.above, notes.line) = (Vec::new(), None);
        notes.tag.take_if(|_| has_tag);
        // As an item, so that comments above its first entry are that entry's.
        let Ok(tree) = syntax::parse(to_yaml(&Value::seq([bare]), Layout::default())) else {
            return false;
        };
        let Some(node) = tree.root().and_then(|list| list.children().next()) else { return false };
        let column = text::indentation(&self.text[text::line_start(&self.text, self.text.len())..]);
        let (item, _) = Item::of(node, 0);
        let mut out = String::new();
        let mut printer = Printer { out: &mut out, spacing };
        if kyaml::obstacle(&item).is_some() || printer.value(&item, column).is_err() {
            return false;
        }
        self.text.push_str(&out);
        self.comments.extend(tree.comment_texts().map(str::to_owned));
        true
    }
}
