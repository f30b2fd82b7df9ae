//! One document that filters read, and where it stands.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use crate::edit::{Layout, new_document};
use crate::kube::secrets;
use crate::text::{Report, Result, display_path};
use crate::yaml::{Audience, Node, Reading, Tree, Value, too_much_expansion};

pub struct FilterDocument {
    pub tree: Tree<'static>,
    pub(super) reading: Reading,
    pub(super) file: Option<Arc<Path>>,
    lines_above: usize,
    /// Whether its author chose how strings are quoted, as in JSON none can.
    pub(super) has_chosen_quotes: bool,
    offsets: OnceLock<Offsets>,
    holds_secret: OnceLock<bool>,
}

/// With these, finding a place reads none of the text, however long its line.
struct Offsets {
    newlines: Vec<usize>,
    /// The bytes that start no character.
    continuations: Vec<usize>,
}

impl FilterDocument {
    /// `tree` is one document, which has `lines_above` it in `file`.
    pub fn new(
        tree: Tree<'static>,
        file: Option<Arc<Path>>,
        lines_above: usize,
    ) -> Result<Arc<FilterDocument>> {
        let root = tree.root().ok_or_else(|| Report::error("there is no document in it"))?;
        let reading = Audience::of(root).reading();
        let has_chosen_quotes = !root.is_json();
        let document = FilterDocument {
            tree,
            reading,
            file,
            lines_above,
            has_chosen_quotes,
            offsets: OnceLock::new(),
            holds_secret: OnceLock::new(),
        };
        if !document.tree.expansion().is_within_limit() {
            return Err(document.locate(too_much_expansion(document.root())));
        }
        Ok(Arc::new(document))
    }

    pub(super) fn of_value(value: &Value) -> Result<Arc<FilterDocument>> {
        FilterDocument::new(new_document(&value.clone().restyled(), Layout::default())?, None, 0)
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.node(self.tree.documents()[0].root)
    }

    pub(super) fn has(&self, node: Node<'_>) -> bool {
        std::ptr::eq(node.tree().text(), self.tree.text())
    }

    pub(super) fn holds_secret(&self) -> bool {
        *self.holds_secret.get_or_init(|| secrets::holds_secret(self.tree.nodes()))
    }

    /// Whether this is a `{}` or `[]` that is known not to be JSON. YAML has no other way to write it.
    pub(super) fn is_empty_yaml(&self) -> bool {
        let source = self.root().source();
        let extension = self.file.as_ref().and_then(|file| file.extension());
        matches!(source, "{}" | "[]" | "{ }" | "[ ]")
            && (extension.is_some_and(|it| it == "yaml" || it == "yml")
                || self.tree.text().trim() != source)
    }

    /// Places an error in the document's file: at its first line, unless it has a line of its own.
    pub(super) fn locate(&self, error: Report) -> Report {
        let Some(file) = self.file.as_ref().filter(|_| error.file.is_none()) else { return error };
        let error = match error.position {
            Some(_) => error,
            None => error.at(self.tree.text(), self.root().start()).without_excerpt(),
        };
        error.below(self.lines_above).in_file(file)
    }

    /// Such as `a.yaml:3:7`.
    pub fn place_of(&self, node: Node<'_>) -> Option<String> {
        let (text, start) = (self.tree.text(), node.outer_start());
        let Offsets { newlines, continuations } = self.offsets.get_or_init(|| Offsets {
            newlines: memchr::memchr_iter(b'\n', text.as_bytes()).collect(),
            continuations: (0..text.len()).filter(|&at| !text.is_char_boundary(at)).collect(),
        });
        let characters_before = |end: usize| end - continuations.partition_point(|&at| at < end);
        let line = newlines.partition_point(|&newline| newline < start);
        let line_start = line.checked_sub(1).map_or(0, |above| newlines[above] + 1);
        let column = characters_before(start) - characters_before(line_start);
        Some(format!(
            "{}:{}:{}",
            display_path(self.file.as_ref()?),
            self.lines_above + line + 1,
            column + 1
        ))
    }
}
