//! Writing resources as a ResourceList, or as a plain stream.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Envelope, Resource, as_result};
use crate::diagnostic::{Report, Result};
use crate::edit::{Layout, Stream, to_yaml, without_markers};
use crate::format::{self, DuplicateKeys, Options, PlaceInFile, SeqIndent, Skip};
use crate::syntax::Habits;
use crate::text::{self, Span};
use crate::value::{Reading, Value};

const HEAD: &str = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\n";

/// What a function is sent.
pub struct Request {
    pub text: Arc<str>,
    /// Where each item stands in `text`, so that one which comes back the same is known at once.
    pub(super) items: Vec<Span>,
}

impl Request {
    /// Functions written with `sed` or `awk` count on kpt's layout, so items are given it.
    pub fn new(
        resources: &[Resource],
        config: Option<&Resource>,
        envelope: Envelope<'_>,
    ) -> Result<Request> {
        let item = |(index, resource): (usize, &Resource)| {
            nest(
                &in_kpt_layout(envelope.annotate(resource, Some(index + 1))?)?,
                "- ",
                Header::Above,
            )
        };
        let items: Vec<Result<String>> = resources.par_iter().enumerate().map(item).collect();
        let (mut text, items) = list(items.into_iter().collect::<Result<_>>()?);
        if let Some(config) = config {
            text.extend([
                "functionConfig:\n",
                &nest(&in_kpt_layout(envelope.annotate(config, None)?)?, "  ", Header::Above)?,
            ]);
        }
        Ok(Request { text: text.into(), items })
    }
}

/// Wrapped output, for the next command in a pipe. Each item keeps its own layout.
pub fn write_list(
    resources: &[Resource],
    config: Option<&Resource>,
    results: &[Report],
    envelope: Envelope<'_>,
) -> Result<String> {
    let items: Vec<Result<String>> = resources
        .par_iter()
        .map(|resource| nest(&envelope.annotate(resource, None)?, "- ", Header::Inside))
        .collect();
    let mut text = list(items.into_iter().collect::<Result<_>>()?).0;
    if let Some(config) = config {
        text.extend(["functionConfig:\n", &nest(config, "  ", Header::Inside)?]);
    }
    if !results.is_empty() {
        text.push_str(&to_yaml(
            &Value::map([("results", Value::seq(results.iter().map(as_result)))]),
            Layout::default(),
        ));
    }
    Ok(text)
}

/// Resources with `---` between them and no bookkeeping.
pub fn write_stream(resources: &[Resource]) -> Result<String> {
    Stream::join(resources.iter().map(Resource::tree))
}

/// The text of a list so far, and where each item stands in it.
fn list(items: Vec<String>) -> (String, Vec<Span>) {
    let mut text = String::with_capacity(items.iter().map(String::len).sum::<usize>() + 256);
    text.extend([HEAD, if items.is_empty() { "items: []\n" } else { "items:\n" }]);
    let mut push = |item: String| {
        text.push_str(&item);
        text.len() - item.len()..text.len()
    };
    let spans = items.into_iter().map(&mut push).collect();
    (text, spans)
}

fn in_kpt_layout(resource: Resource) -> Result<Resource> {
    let habits = Habits::of(resource.tree());
    if Layout::default().following(&habits) == Layout::default() {
        return Ok(resource);
    }
    relaid(&resource, Options { seq_indent: SeqIndent::Compact, ..Options::default() })
}

/// The resource formatted with `options`, unless it is one that the formatter leaves alone.
pub(super) fn relaid(resource: &Resource, options: Options) -> Result<Resource> {
    if Skip::of(resource.tree()).is_some() {
        return Ok(resource.clone());
    }
    let options = Options { duplicate_keys: DuplicateKeys::Allow, ..options };
    let formatted = format::format_tree(resource.tree(), &options, PlaceInFile::WHOLE_FILE);
    Ok(resource.with_tree(formatted.map_err(|error| resource.locate(error))?))
}

/// Where the comments on top of a resource go in a list.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Header {
    /// Above the dash, where they belong to the item, so that a function's change to them is seen.
    Above,
    /// After the dash, where kpt looks for them. If it finds none there, it adds its own copy.
    Inside,
}

/// A resource's text two columns to the right, with `lead` before its first token.
fn nest(resource: &Resource, lead: &str, header: Header) -> Result<String> {
    let (tree, root) = (resource.tree(), resource.root());
    // A tag handle means nothing away from its directive.
    let bare = match tree.has_tag_directive() {
        true => text::within_limit(to_yaml(
            &Value::with_comments(root, Reading::Kubernetes)?,
            Layout::default(),
        ))?
        .into(),
        false => without_markers(tree),
    };
    let mut nested = String::with_capacity(bare.len() + bare.len() / 8);
    let mut lead = Some(lead);
    for line in bare.lines().skip_while(|line| text::is_blank(line)) {
        match lead {
            // In the margin, it cannot fall into the item above.
            Some(_) if header == Header::Above && text::is_blank_or_comment(line) => {
                nested.push_str(line.trim_start())
            }
            _ if line.is_empty() => {}
            _ => nested.extend([lead.take().unwrap_or("  "), line]),
        }
        nested.push('\n');
    }
    Ok(nested)
}
