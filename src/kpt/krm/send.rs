//! Writing resources as a ResourceList, or as a plain stream.

use std::borrow::Cow;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Envelope, Resource, as_result};
use crate::edit::{Layout, Stream, to_block, to_yaml, without_markers};
use crate::format::SeqIndent;
use crate::text::{self, Report, Result, Span};
use crate::yaml::{Reading, Value};

const HEAD: &str = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\n";

/// Enough for most, so that adding it does not copy the whole list.
const ROOM_FOR_CONFIG: usize = 16 << 10;

/// What a function is sent.
pub struct Request {
    pub text: Arc<String>,
    resources: Vec<Resource>,
    has_config: bool,
    /// Where each item stands in `text`, so that one which comes back the same is known at once.
    items: Vec<Span>,
}

impl Request {
    /// Functions written with `sed` or `awk` count on kpt's layout, so items are given it.
    ///
    /// Most steps leave most resources alone. Those are copied from `earlier`, a request in the same
    /// envelope.
    pub fn new(
        resources: &[Resource],
        config: Option<&Resource>,
        envelope: Envelope<'_>,
        mut earlier: Option<Request>,
    ) -> Result<Request> {
        if let Some(same) = earlier.take_if(|it| config.is_none() && it.has_only(resources)) {
            return Ok(same);
        }
        let prepare = |resource: &Resource, id: Option<usize>, lead: &str| {
            nest(&in_kpt_layout(envelope.annotate(resource, id)?)?, lead, TopComments::AboveDash)
        };
        let item = |(position, resource)| match &earlier {
            Some(earlier) if earlier.has_at(position, resource) => {
                Ok(earlier.item_text(position).into())
            }
            _ => prepare(resource, Some(position + 1), "- ").map(Cow::from),
        };
        let items: Vec<Result<Cow<'_, str>>> = resources.par_iter().enumerate().map(item).collect();
        let (mut text, items) = list(items.into_iter().collect::<Result<_>>()?);
        if let Some(config) = config {
            text.extend(["functionConfig:\n", &prepare(config, None, "  ")?]);
        }
        let has_config = config.is_some();
        Ok(Request { text: text.into(), resources: resources.to_vec(), has_config, items })
    }

    fn has_only(&self, resources: &[Resource]) -> bool {
        !self.has_config
            && self.resources.len() == resources.len()
            && resources.iter().enumerate().all(|(position, it)| self.has_at(position, it))
    }

    /// Whether the item at `position` was made from `resource` as it is now.
    fn has_at(&self, position: usize, resource: &Resource) -> bool {
        self.resources.get(position).is_some_and(|sent| resource.is_unchanged_since(sent))
    }

    pub(super) fn item_text(&self, position: usize) -> &str {
        &self.text[self.items[position].clone()]
    }

    /// Whether `reply` is this request, broken off inside an item. Such a reply is often good YAML.
    ///
    /// One that ends between items, or lacks only the request's last lines, may be a deletion.
    pub fn is_cut_short_in(&self, reply: &[u8]) -> bool {
        let Some(rest) = self.text.as_bytes().strip_prefix(reply) else { return false };
        let end = reply.len();
        let Some(item) = self.items.iter().find(|item| item.start < end && end < item.end) else {
            return false;
        };
        if rest[..item.end - end].trim_ascii().is_empty() {
            return false;
        }
        let ends_inside_line = !reply.ends_with(b"\n") && !rest.starts_with(b"\n");
        ends_inside_line || item.end < self.text.len()
    }
}

/// Wrapped output, for the next command in a pipe. Each item keeps its own layout.
pub fn write_list(
    resources: &[Resource],
    config: Option<&Resource>,
    results: &[Report],
    envelope: Envelope<'_>,
) -> Result<String> {
    let item = |resource| {
        nest(&envelope.annotate(resource, None)?, "- ", TopComments::AfterDash).map(Cow::from)
    };
    let items: Vec<Result<Cow<'_, str>>> = resources.par_iter().map(item).collect();
    let mut text = list(items.into_iter().collect::<Result<_>>()?).0;
    if let Some(config) = config {
        text.extend(["functionConfig:\n", &nest(config, "  ", TopComments::AfterDash)?]);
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
fn list(items: Vec<Cow<'_, str>>) -> (String, Vec<Span>) {
    let mut text =
        String::with_capacity(items.iter().map(|item| item.len()).sum::<usize>() + ROOM_FOR_CONFIG);
    text.extend([HEAD, if items.is_empty() { "items: []\n" } else { "items:\n" }]);
    let mut spans = Vec::with_capacity(items.len());
    for item in items {
        spans.push(text.len()..text.len() + item.len());
        text.push_str(&item);
    }
    (text, spans)
}

fn in_kpt_layout(mut resource: Resource) -> Result<Resource> {
    // Go's YAML library misplaces comments that stand in brackets.
    if resource.root().is_kyaml() {
        resource = resource.with_tree(to_block(resource.tree())?);
    }
    if Layout::of(resource.tree()) == Layout::default() {
        return Ok(resource);
    }
    resource.reindented(SeqIndent::Compact)
}

/// Where the comments on top of a resource go in a list.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TopComments {
    /// There they belong to the item, so that a function's change to them is seen.
    AboveDash,
    /// There kpt looks for them. If it finds none, it adds its own copy.
    AfterDash,
}

/// A resource's text two columns to the right, with `lead` before its first token.
///
/// ```yaml
/// # Before        # `AboveDash`      # `AfterDash`
/// ---             # the job          - # the job
/// # the job       - kind: Job          kind: Job
/// kind: Job
/// ```
fn nest(resource: &Resource, lead: &str, comments: TopComments) -> Result<String> {
    // A tag handle means nothing away from its directive.
    let bare = if resource.tree().has_tag_directive() {
        let value = Value::with_comments(resource.root(), Reading::Kubernetes)?;
        text::within_limit(to_yaml(&value, Layout::default()))?.into()
    } else {
        without_markers(resource.tree())
    };
    let mut nested = String::with_capacity(bare.len() + bare.len() / 8);
    let mut lead = Some(lead);
    for (_, line) in text::lines_from(&bare, 0).skip_while(|(_, line)| text::is_blank(line)) {
        if lead.is_some() && comments == TopComments::AboveDash && text::is_blank_or_comment(line) {
            // In the margin, it cannot fall into the item above.
            nested.push_str(line.trim_start());
        } else if !line.is_empty() {
            nested.extend([lead.take().unwrap_or("  "), line]);
        }
        nested.push('\n');
    }
    Ok(nested)
}
