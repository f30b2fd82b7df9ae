//! Reading resources back: a function's output, or a list that another command piped to us.

use std::path::Path;

use foldhash::HashMap;
use rayon::prelude::*;

use super::bookkeeping::{self, SEQ_INDENT};
use super::extract::extract;
use super::list::{ListItem, Returned};
use super::{Envelope, Identity, Request, Resource, check_expansion};
use crate::edit::Layout;
use crate::format::SeqIndent;
use crate::text::{self, Result};
use crate::yaml::{Audience, Habits, Tree, Value};

/// A list from stdin.
pub struct Incoming {
    pub resources: Vec<Resource>,
    pub config: Option<Resource>,
}

/// Reads what another command printed. `name` is what messages call it.
pub fn read_list(tree: &Tree<'_>, name: &Path, envelope: Envelope<'_>) -> Result<Incoming> {
    let returned = Returned::of(tree)?;
    returned.require_items()?;
    let read_item = |(item, lines_above): (&ListItem<'_>, usize)| {
        item.check_keys(None)?;
        let mut resource = extract(item, envelope.location(item.node, None, "")?)?;
        resource.set_origin(name.into(), lines_above, Layout::default());
        resource.runner_annotations = bookkeeping::unrecognised(item.node);
        with_own_list_style(without_bookkeeping(&resource)?)
    };
    let items = returned.items.par_iter().zip(lines_above_each(&returned.items, tree.text()));
    let resources = gather(items.map(read_item))?;

    let config = match returned.list.and_then(|list| list.get("functionConfig")) {
        Some(node) if node.is_map() => {
            let location = envelope.location(node, None, "")?;
            Some(without_bookkeeping(&extract(&ListItem { node, lines: None }, location)?)?)
        }
        Some(node) if !node.is_null() => return Err(node.error("`functionConfig` must be a map")),
        _ => None,
    };
    Ok(Incoming { resources, config })
}

fn lines_above_each(items: &[ListItem<'_>], text: &str) -> Vec<usize> {
    let mut counts = Vec::with_capacity(items.len());
    let mut counted_to = 0;
    let mut lines = 0;
    for item in items {
        let start = item.lines.as_ref().map_or(item.node.start(), |lines| lines.start);
        lines += text::count_lines(&text[counted_to.min(start)..start]);
        counted_to = start;
        counts.push(lines);
    }
    counts
}

/// kpt indents every item's lists alike, and notes in an annotation how its file did.
fn with_own_list_style(resource: Resource) -> Result<Resource> {
    let annotations = &resource.runner_annotations;
    let was_wide = annotations.iter().any(|(key, text)| key == SEQ_INDENT && text == "wide");
    if was_wide && Habits::of(resource.tree()).wide_lists() == Some(false) {
        return resource.reindented(SeqIndent::Wide);
    }
    Ok(resource)
}

fn without_bookkeeping(resource: &Resource) -> Result<Resource> {
    bookkeeping::without_annotations(resource, bookkeeping::is_bookkeeping)
}

/// Turns a function's output into resources. `package` is the one whose pipeline ran.
///
/// One that was sent keeps its text, edited to the function's data:
///
/// ```yaml
/// # Sent                 # Returned                      # Result
/// kind: Job  # nightly   {"kind": "Job", "tries": 2}     kind: Job  # nightly
/// tries:   1                                             tries:   2
/// ```
pub fn read_response(
    returned: &Returned<'_>,
    sent: &[Resource],
    request: Option<&Request>,
    envelope: Envelope<'_>,
    package: &str,
) -> Result<Vec<Resource>> {
    // For an empty list, kpt's Go SDK leaves `items` out, and Go's JSON encoder writes null. Neither
    // can be told from a mistake, so they pass only where nothing can be lost.
    if !sent.is_empty() {
        returned.require_items()?;
    }
    let read_item = |(item, matched): (&ListItem<'_>, Match)| {
        let (Match::Continues(position) | Match::Copies(position)) = matched else {
            item.check_keys(None)?;
            let location = envelope.location(item.node, None, package)?;
            return without_bookkeeping(&extract(item, location)?);
        };
        let before = &sent[position];
        if let (Match::Continues(_), Some(request), Some(lines)) = (matched, request, &item.lines)
            && item.node.tree().text()[lines.clone()] == *request.item_text(position)
        {
            return Ok(before.clone());
        }
        item.check_keys(Some(before.root()))?;
        let location = envelope.location(item.node, Some(&before.location), package)?;
        let mut wanted = Value::with_comments(item.node, Audience::of(before.root()).reading())?;
        bookkeeping::remove_from_value(&mut wanted, Some(before.root()))?;
        let mut resource = before.with_value(&wanted)?;
        resource.location = location;
        if let Match::Copies(_) = matched {
            resource.origin = None;
            resource.cut_from = None;
            resource.input_position = None;
        }
        Ok(resource)
    };
    gather(returned.items.par_iter().zip(match_items(&returned.items, sent)).map(read_item))
}

/// The resources of one list. Of errors, the first in the list wins.
fn gather(outcomes: impl ParallelIterator<Item = Result<Resource>>) -> Result<Vec<Resource>> {
    let outcomes: Vec<Result<Resource>> = outcomes.collect();
    let resources = outcomes.into_iter().collect::<Result<Vec<_>>>()?;
    check_expansion(&resources)?;
    Ok(resources)
}

/// How a returned item stands to the resources that were sent, by their positions.
#[derive(Clone, Copy)]
enum Match {
    Continues(usize),
    /// It has the id of a resource that another item continues.
    Copies(usize),
    New,
}

/// Follows items by their id, or by their identity if the function dropped that.
fn match_items(items: &[ListItem<'_>], sent: &[Resource]) -> Vec<Match> {
    let mut matches = vec![Match::New; items.len()];
    // For each sent resource, the item that continues it.
    let mut heirs: Vec<Option<usize>> = vec![None; sent.len()];
    for (at, item) in items.iter().enumerate() {
        let position = bookkeeping::sent_position(item.node).filter(|it| *it < sent.len());
        let Some(position) = position else { continue };
        matches[at] = Match::Copies(position);
        // Of several with one id, the heir is the first that kept the identity, or else the first.
        let kept_identity = |at: usize| Identity::of(items[at].node) == *sent[position].identity();
        if heirs[position].is_none_or(|heir| !kept_identity(heir) && kept_identity(at)) {
            heirs[position] = Some(at);
        }
    }

    let mut unclaimed: HashMap<&Identity, usize> = HashMap::default();
    for (position, heir) in heirs.into_iter().enumerate() {
        match heir {
            Some(at) => matches[at] = Match::Continues(position),
            None => _ = unclaimed.entry(sent[position].identity()).or_insert(position),
        }
    }
    for (item, matched) in items.iter().zip(&mut matches) {
        if matches!(matched, Match::New)
            && let Some(position) = unclaimed.remove(&Identity::of(item.node))
        {
            *matched = Match::Continues(position);
        }
    }
    matches
}
