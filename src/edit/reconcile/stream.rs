//! Reconciling a whole file, whose documents may have come, gone and changed places.

use super::{pairing, reconcile};
use crate::edit::{Layout, Part, Stream, new_document};
use crate::text::Result;
use crate::yaml::{Audience, Kind, Node, Reading, Tree, Value};

/// The text of `original` with the data of `edited`.
pub fn reconcile_stream(original: &Tree<'_>, edited: &Tree<'_>) -> Result<String> {
    // Tools drop empty and comment-only documents, which is no change of data.
    let has_data = |root: &Node<'_>| root.kind() != Kind::Empty;
    let stream = Stream::of(original);
    let (old, empty): (Vec<usize>, Vec<usize>) =
        (0..stream.documents().len()).partition(|&it| has_data(&stream.documents()[it].root));
    let old_roots: Vec<Node<'_>> = original.roots().filter(has_data).collect();
    let new_roots: Vec<Node<'_>> = edited.roots().filter(has_data).collect();
    let layout = Layout::of(original);

    let partners = pair_documents(&old_roots, &new_roots)?;
    let mut trees = Vec::with_capacity(new_roots.len());
    for (&root, &partner) in new_roots.iter().zip(&partners) {
        let Some(partner) = partner else {
            let mut value = Value::with_comments(root, Audience::of(root).reading())?.restyled();
            value.notes_mut().above.retain(|comment| !stream.header().contains(comment.as_str()));
            trees.push(new_document(&value, layout)?);
            continue;
        };
        let document = &stream.documents()[old[partner]];
        let wanted = Value::with_comments(root, Audience::of(document.root).reading())?;
        let tree = document.detach()?;
        let reconciled = reconcile(&tree, &wanted, layout);
        trees.push(reconciled.map_err(|error| error.below(document.lines_above))?.unwrap_or(tree));
    }

    let mut with_data = trees.iter().zip(partners).map(|(tree, partner)| match partner {
        Some(partner) => Part::Edited(old[partner], tree),
        None => Part::New(tree),
    });
    let mut parts = Vec::new();
    for number in empty {
        parts.extend(with_data.by_ref().take(number - parts.len()));
        parts.push(Part::Kept(number));
    }
    parts.extend(with_data);
    Ok(stream.rebuild(&parts)?.unwrap_or_else(|| original.text().to_owned()))
}

/// For each new document, which old one it continues.
fn pair_documents(old: &[Node<'_>], new: &[Node<'_>]) -> Result<Vec<Option<usize>>> {
    if old.len() == 1 && new.len() == 1 {
        return Ok(vec![Some(0)]);
    }
    let read = |roots: &[Node<'_>]| -> Result<Vec<Value>> {
        roots.iter().map(|root| Value::of(*root, Reading::Kubernetes)).collect()
    };
    Ok(pairing::pair(&read(old)?, &read(new)?, &[], Audience::Kubernetes))
}
