//! The documents that filters can read.

use std::path::Path;
use std::sync::Arc;

use crate::text::{Report, Result};
use crate::yaml::{Document, Node, Tree};

/// `tree` is one document, which has `lines_above` it in `file`. Whatever a filter could not read is
/// refused here, so [`Filter`](super::Filter) must be given no other documents.
pub fn document(
    tree: Tree<'static>,
    file: Option<Arc<Path>>,
    lines_above: usize,
) -> Result<Arc<Document>> {
    tree.root().ok_or_else(|| Report::error("there is no document in it"))?;
    let document = Arc::new(Document::new(tree, file, lines_above));
    check(&document).map_err(|error| locate(error, &document))?;
    Ok(document)
}

fn check(document: &Document) -> Result<()> {
    let mut pairs = root_of(document).descendants().flat_map(Node::pairs);
    match pairs.find(|(key, _)| key.resolve().kind().is_collection()) {
        Some((key, _)) => {
            Err(key.error("a filter cannot read a map that has a list or map as a key"))
        }
        None => document.check_aliases(),
    }
}

pub(super) fn root_of(document: &Document) -> Node<'_> {
    document.tree().node(document.tree().documents()[0].root)
}

/// Places an error in the document's file: at its first line, unless it has a line of its own. With
/// no file, that is left to the caller.
pub(super) fn locate(error: Report, document: &Document) -> Report {
    if document.file().is_none() || error.file.is_some() {
        return error;
    }
    document.locate(match error.position {
        Some(_) => error,
        None => error.at(document.tree().text(), root_of(document).start()).without_excerpt(),
    })
}
