//! Reading resources back: a function's output, or a list that another command piped to us.

use std::path::Path;

use foldhash::HashMap;
use rayon::prelude::*;

use super::bookkeeping::{self, SEQ_INDENT};
use super::results::read_results;
use super::send::relaid;
use super::{Envelope, Identity, Location, Origin, Request, Resource, check_expansion};
use crate::diagnostic::{Report, Result};
use crate::edit::{Layout, Stream};
use crate::format::{Options, SeqIndent};
use crate::syntax::{self, Entry, Habits, Kind, Node, Tree};
use crate::text::{self, Span};
use crate::value::{Audience, Reading, Value};

/// A list from stdin.
pub struct Incoming {
    pub resources: Vec<Resource>,
    pub config: Option<Resource>,
}

/// One resource in a list or stream, and the stretch of text that is its own.
struct Item<'t> {
    node: Node<'t>,
    text: Option<Span>,
}

/// A function's output, not yet matched with its input.
pub struct Returned<'t> {
    items: Vec<Item<'t>>,
    /// The ResourceList itself, unless the items came as a plain stream.
    list: Option<Node<'t>>,
}

impl<'t> Returned<'t> {
    pub fn of(tree: &'t Tree<'t>) -> Result<Returned<'t>> {
        let stream = Stream::of(tree);
        let documents = stream.documents().iter().filter(|document| !document.root.is_null());
        let mut roots = documents.map(|document| (document.root, document.span.clone())).peekable();
        let is_list = |root: Node<'_>| {
            matches!(&*root.text_at(&["kind"]), "ResourceList" | "List")
                && ["items", "functionConfig", "results"].iter().any(|key| root.get(key).is_some())
        };
        let first = roots.next();
        let returned = match first {
            Some((root, _)) if roots.peek().is_none() && is_list(root) => {
                Returned { items: list_items(root.get("items"))?, list: Some(root) }
            }
            _ => Returned {
                items: first
                    .into_iter()
                    .chain(roots)
                    .map(|(node, span)| Item { node, text: Some(span) })
                    .collect(),
                list: None,
            },
        };
        match returned.items.iter().find(|item| !item.node.is_map()) {
            Some(item) => {
                Err(item.node.error("expected a ResourceList or resources, and this is neither"))
            }
            None => Ok(returned),
        }
    }

    pub fn results(&self) -> Vec<Report> {
        self.list.and_then(|list| list.get("results")).map(read_results).unwrap_or_default()
    }

    /// Whether the function printed nothing but, perhaps, comments.
    pub fn is_silence(&self) -> bool {
        self.list.is_none() && self.items.is_empty()
    }
}

fn list_items(list: Option<Node<'_>>) -> Result<Vec<Item<'_>>> {
    let Some(list) = list.filter(|list| !list.is_null()) else { return Ok(Vec::new()) };
    if !list.is_seq() {
        return Err(list.error("`items` must be a list"));
    }
    if list.kind() != Kind::BlockSeq {
        return Ok(list.items().map(|node| Item { node, text: None }).collect());
    }
    let text = list.tree().text();
    let past = |offset: usize| (text::line_end(text, offset) + 1).min(text.len());
    let mut start = past(list.indicator().unwrap_or(0));
    let item = |entry: Entry<'_>| {
        // Blank lines at the end of a file are its own, as a header's are.
        let end = past(entry.extent(list).end);
        let end = end + text[end..].bytes().take_while(|&byte| byte == b'\n').count();
        std::mem::replace(&mut start, end)..end
    };
    Ok(list
        .entries()
        .map(item)
        .zip(list.items())
        .map(|(span, node)| Item { node, text: Some(span) })
        .collect())
}

/// Reads what another command printed. `name` is what messages call it.
pub fn read_list(tree: &Tree<'_>, name: &Path, envelope: Envelope<'_>) -> Result<Incoming> {
    let returned = Returned::of(tree)?;
    let mut lines = (0, 0);
    let mut origin = |(document, item): (usize, &Item<'_>)| {
        let start = item.text.as_ref().map_or(item.node.start(), |span| span.start);
        lines = (start, lines.1 + text::count_lines(&tree.text()[lines.0.min(start)..start]));
        Origin { path: name.into(), lines_above: lines.1, document, layout: Layout::default() }
    };
    let origins: Vec<Origin> = returned.items.iter().enumerate().map(&mut origin).collect();
    let resource = |(item, origin): (&Item<'_>, Origin)| {
        let mut resource = extract(item, envelope.location(item.node, None, "")?)?;
        (resource.carried, resource.origin) = (bookkeeping::foreign(item.node), Some(origin));
        // kpt indents every item alike, and notes how its file did.
        let is_wide =
            resource.carried.iter().any(|(key, text)| key == SEQ_INDENT && text == "wide");
        match is_wide && Habits::of(resource.tree()).wide_lists() == Some(false) {
            true => {
                relaid(&resource, Options { seq_indent: SeqIndent::Wide, ..Options::default() })
            }
            false => Ok(resource),
        }
    };
    let resources = gathered(returned.items.par_iter().zip(origins).map(resource))?;
    let config =
        returned.list.and_then(|list| list.get("functionConfig")).filter(|config| config.is_map());
    let config =
        config.map(|node| extract(&Item { node, text: None }, envelope.location(node, None, "")?));
    Ok(Incoming { resources, config: config.transpose()? })
}

/// Turns a function's output into resources. One that was sent keeps its text, edited to the
/// function's data. `package` is the one whose pipeline ran.
pub fn read_response(
    returned: &Returned<'_>,
    sent: &[Resource],
    request: Option<&Request>,
    envelope: Envelope<'_>,
    package: &str,
) -> Result<Vec<Resource>> {
    let sources = match_with_sent(&returned.items, sent);
    let resource = |(item, source): (&Item<'_>, &Option<Source>)| {
        let Some(Source { index, is_copy }) = *source else {
            return extract(item, envelope.location(item.node, None, package)?);
        };
        let before = &sent[index];
        let returned_text = item.text.clone().map(|span| &item.node.tree().text()[span]);
        if !is_copy
            && returned_text.is_some()
            && returned_text == request.map(|request| &request.text[request.items[index].clone()])
        {
            return Ok(before.clone());
        }
        let mut wanted = Value::with_comments(item.node, Audience::of(before.root()).reading())?;
        bookkeeping::strip(&mut wanted, Some(before.root()))?;
        let mut resource = before.with_value(&wanted)?;
        resource.location = envelope.location(item.node, Some(&before.location), package)?;
        if is_copy {
            (resource.origin, resource.serial) = (None, None);
        }
        Ok(resource)
    };
    gathered(returned.items.par_iter().zip(&sources).map(resource))
}

/// The resources of one list. Of errors, the first in the list wins.
fn gathered(resources: impl ParallelIterator<Item = Result<Resource>>) -> Result<Vec<Resource>> {
    let resources: Vec<Resource> =
        resources.collect::<Vec<_>>().into_iter().collect::<Result<_>>()?;
    check_expansion(&resources)?;
    Ok(resources)
}

/// The sent resource that an item came from.
#[derive(Clone, Copy)]
struct Source {
    index: usize,
    /// Set if another item is the resource itself.
    is_copy: bool,
}

/// Follows items by their id, or by their identity if the function dropped that.
fn match_with_sent(items: &[Item<'_>], sent: &[Resource]) -> Vec<Option<Source>> {
    let ids = items
        .iter()
        .map(|item| bookkeeping::id(item.node)?.checked_sub(1).filter(|&index| index < sent.len()));
    let mut indexes: Vec<Option<usize>> = ids.collect();
    let mut owners: Vec<Option<usize>> = vec![None; sent.len()];
    for (at, index) in indexes.iter().enumerate().filter_map(|(at, index)| Some((at, (*index)?))) {
        let is_itself = |at: usize| Identity::of(items[at].node) == sent[index].identity();
        if owners[index].is_none_or(|owner| !is_itself(owner) && is_itself(at)) {
            owners[index] = Some(at);
        }
    }
    if indexes.contains(&None) {
        let mut unclaimed: HashMap<Identity, usize> = (0..sent.len())
            .rev()
            .filter(|&index| owners[index].is_none())
            .map(|index| (sent[index].identity(), index))
            .collect();
        for (at, slot) in indexes.iter_mut().enumerate().filter(|(_, index)| index.is_none()) {
            *slot = unclaimed.remove(&Identity::of(items[at].node));
            slot.iter().for_each(|&index| owners[index] = Some(at));
        }
    }
    indexes
        .into_iter()
        .enumerate()
        .map(|(at, index)| index.map(|index| Source { index, is_copy: owners[index] != Some(at) }))
        .collect()
}

/// An item as a resource of its own, without bookkeeping. Its text is kept if it can stand alone.
fn extract(item: &Item<'_>, location: Location) -> Result<Resource> {
    let Some(tree) = standalone(item, &location) else {
        let mut value = Value::with_comments(item.node, Reading::Kubernetes)?.restyled();
        bookkeeping::strip(&mut value, None)?;
        return Resource::from_value(&value, location);
    };
    let (resource, ()) = Resource::new(tree, location, None)?.edit(bookkeeping::remove)?;
    Ok(resource)
}

/// An item's own text as a document, unless it is in flow style or leans on another's anchors.
fn standalone(item: &Item<'_>, location: &Location) -> Option<Tree<'static>> {
    if item.node.kind() != Kind::BlockMap && !location.path.ends_with(".json") {
        return None;
    }
    let tree = syntax::parse(unnest(item.node, item.text.clone()?)).ok()?;
    let is_faithful = tree.documents().len() == 1 && syntax::same_subtree(tree.root()?, item.node);
    is_faithful.then_some(tree)
}

/// The text of a list's item without its dash and indentation.
fn unnest(node: Node<'_>, span: Span) -> String {
    let source = node.tree().text();
    let Some(dash) = node.indicator() else { return source[span].to_owned() };
    let column =
        if node.kind() == Kind::BlockMap { node.column() } else { text::column(source, dash) + 2 };
    let undashed = format!("{} {}", &source[span.start..dash], &source[dash + 1..span.end]);
    let lines = undashed.split_inclusive('\n').skip_while(|line| text::is_blank(line));
    lines.map(|line| &line[text::indentation(line).min(column)..]).collect()
}
