//! Keeping KYAML as KYAML through an edit.

use super::check;
use super::kyaml::{self, Printer, Spacing};
use super::outline::Outline;
use crate::edit::write::{Layout, Writer, to_yaml};
use crate::text::{self, Result};
use crate::yaml::{self, Audience, Entry, Node, Tree, Value};

/// Keeps the comments that stand in the brackets of a KYAML collection which is to be `value`, but
/// belong to none of its entries. Returns the one that ends the opening line.
pub fn keep_loose_comments<'t>(collection: Node<'t>, value: &mut Value) -> Option<&'t str> {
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
pub fn keep_kyaml(original: &Tree<'_>, edited: Tree<'static>) -> Result<Tree<'static>> {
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
    Ok(check::checked(&edited, out, |_| Audience::Kubernetes)?.unwrap_or(edited))
}

/// A node as KYAML, for a line that is indented to `column`. `None` if it cannot be that.
fn kyaml_of(node: Node<'_>, column: usize, spacing: Spacing) -> Result<Option<String>> {
    let (outline, _) = Outline::of(node, node.outer_start());
    if kyaml::obstacle(&outline).is_some() {
        return Ok(None);
    }
    let mut out = String::new();
    Printer { out: &mut out, spacing, respells: node.is_resource() }.value(&outline, column)?;
    Ok(Some(out))
}

impl Writer {
    /// Writes a value as KYAML, with the comments inside it. Returns false if it cannot be that,
    /// and the caller then writes plain flow style, which the editor checks as it does any text.
    /// Where a node is replaced, its tag has been written already.
    pub fn kyaml_value(&mut self, value: &Value, spacing: Spacing, has_tag: bool) -> bool {
        let mut bare = value.clone();
        let notes = bare.notes_mut();
        (notes.above, notes.line) = (Vec::new(), None);
        notes.tag.take_if(|_| has_tag);
        // As an item, so that comments above its first entry are that entry's.
        let Ok(tree) = yaml::parse(to_yaml(&Value::seq([bare]), Layout::default())) else {
            return false;
        };
        let Some(node) = tree.root().and_then(|list| list.children().next()) else { return false };
        let column = text::indentation(&self.text[text::line_start(&self.text, self.text.len())..]);
        let (outline, _) = Outline::of(node, 0);
        let mut out = String::new();
        let mut printer = Printer { out: &mut out, spacing, respells: true };
        if kyaml::obstacle(&outline).is_some() || printer.value(&outline, column).is_err() {
            return false;
        }
        self.text.push_str(&out);
        self.comments.extend(tree.comment_texts().map(str::to_owned));
        true
    }
}
