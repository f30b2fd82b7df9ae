//! Reconciling a whole file, whose documents may have come, gone and changed places.

use std::borrow::Cow;

use super::{pairing, reconcile};
use crate::diagnostic::{Report, Result};
use crate::edit::documents::{self, Frame};
use crate::edit::{Layout, to_yaml};
use crate::syntax::{self, Habits, Kind, Node, Tree};
use crate::text;
use crate::value::Value;

/// The text of `original` with the data of `edited`.
pub fn reconcile_stream(original: &Tree<'_>, edited: &Tree<'_>) -> Result<String> {
    // Tools drop empty and comment-only documents, which is no change of data.
    let has_data = |root: &Node<'_>| root.kind() != Kind::Empty;
    let (text, spans) = (original.text(), documents::spans(original));
    let old_roots: Vec<(usize, Node<'_>)> =
        original.roots().enumerate().filter(|(_, root)| has_data(root)).collect();
    let old: Vec<Value> =
        old_roots.iter().map(|(_, root)| Value::of(*root)).collect::<Result<_>>()?;
    let wanted: Vec<Value> =
        edited.roots().filter(has_data).map(Value::with_comments).collect::<Result<_>>()?;
    let partners = if old.len() == 1 && wanted.len() == 1 {
        vec![Some(0)]
    } else {
        pairing::pair(&old, &wanted)
    };
    let layout = Layout::default().following(&Habits::of(original));
    let frame = Frame::of(text);

    let mut documents: Vec<(Option<usize>, Cow<'_, str>)> = Vec::new();
    for (value, partner) in wanted.iter().zip(partners) {
        let Some(index) = partner.map(|partner| old_roots[partner].0) else {
            let mut value = value.clone().restyled();
            value.notes_mut().above.retain(|comment| !frame.header.contains(comment.as_str()));
            documents.push((None, to_yaml(&value, layout).into()));
            continue;
        };
        let document = &text[spans[index].clone()];
        let reconciled = syntax::parse(document).and_then(|tree| reconcile(&tree, value, layout));
        let reconciled = reconciled
            .map_err(|error| error.below(text::count_lines(&text[..spans[index].start])))?;
        documents.push((
            Some(index),
            reconciled.map_or(Cow::Borrowed(document), |tree| tree.into_text().into()),
        ));
    }
    let (mut with_data, mut documents) = (documents.into_iter(), Vec::new());
    for (index, _) in original.roots().enumerate().filter(|(_, root)| !has_data(root)) {
        documents.extend(with_data.by_ref().take(index - documents.len()));
        documents.push((Some(index), text[spans[index].clone()].into()));
    }
    documents.extend(with_data);

    let is_in_place = !spans.is_empty()
        && documents.iter().map(|(index, _)| *index).eq((0..spans.len()).map(Some));
    let joined: String = match is_in_place {
        true => documents::concatenate(documents.iter().map(|(_, document)| &**document)),
        false if spans.is_empty() && documents.is_empty() => text.to_owned(),
        false => frame.join(documents.iter().map(|(index, document)| {
            if *index == Some(0) { frame.without_header(document) } else { document }
        })),
    };
    let result = syntax::parse_made(joined)?;
    if result.roots().filter(has_data).map(Value::of).collect::<Result<Vec<_>>>()? != wanted {
        return Err(Report::bug("the reconciled text does not hold the wanted data"));
    }
    Ok(result.into_text())
}
