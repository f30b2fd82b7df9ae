//! One document that filters read, and where it stands.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use crate::diagnostic::{Report, Result, display_path};
use crate::edit::{Layout, new_document};
use crate::syntax::{Node, Tree};
use crate::value::{Audience, Reading, Value, too_much_expansion};

pub struct FilterDocument {
    pub tree: Tree<'static>,
    pub(super) reading: Reading,
    pub(super) file: Option<Arc<Path>>,
    lines_above: usize,
    newlines: OnceLock<Vec<usize>>,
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
        let document =
            FilterDocument { tree, reading, file, lines_above, newlines: OnceLock::new() };
        if !document.tree.expansion().is_within_limit() {
            return Err(document.locate(too_much_expansion(document.root())));
        }
        Ok(Arc::new(document))
    }

    pub(super) fn of_value(value: &Value) -> Result<Arc<FilterDocument>> {
        FilterDocument::new(new_document(value, Layout::default())?, None, 0)
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.node(self.tree.documents()[0].root)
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
        let newlines =
            self.newlines.get_or_init(|| memchr::memchr_iter(b'\n', text.as_bytes()).collect());
        let line = newlines.partition_point(|&newline| newline < start);
        let line_start = line.checked_sub(1).map_or(0, |above| newlines[above] + 1);
        let column = text[line_start..start].chars().count();
        Some(format!(
            "{}:{}:{}",
            display_path(self.file.as_ref()?),
            self.lines_above + line + 1,
            column + 1
        ))
    }
}
