//! create-setters.

use super::config::{SetterConfig, values_in};
use super::{MARKER, marker, parse_list, walk_values};
use crate::diagnostic::{Report, Result, Severity};
use crate::edit::Editor;
use crate::functions::{Call, Release};
use crate::krm::{Locator, Resource, is_bookkeeping};
use crate::syntax::{self, Kind, Node};
use crate::value::{Reading, Value, json_string};

/// Annotations that tools read, and that a setter must never change.
const RESERVED_PREFIXES: [&str; 3] =
    ["config.kubernetes.io/", "config.k8s.io/", "kustomize.config.k8s.io/"];

pub(in crate::functions) fn run(
    resources: &mut [Resource],
    call: &mut Call<'_>,
    _: Release,
) -> Result<()> {
    let failed = |error: Report| error.prefixed("failed to create setters: ");
    let values = call.configured(|config| match values_in(config.get("data")) {
        values if values.is_empty() => Err(config.error("config map cannot be empty")),
        values => Ok(values),
    });
    call.log.results =
        create(resources, &values.map_err(failed)?, call.config, true).map_err(failed)?;
    if call.log.results.is_empty() {
        return Err(failed(Report::error("no matches for the input list of setters")));
    }
    Ok(())
}

/// Marks every field that holds one of `values`, except in the configs of setters themselves.
/// `marks_types` includes `apiVersion`, `kind` and the images of a pipeline, as upstream does.
pub fn create(
    resources: &mut [Resource],
    values: &[(String, String)],
    own_config: Option<&Resource>,
    marks_types: bool,
) -> Result<Vec<Report>> {
    let search = Search { marks_types, ..Search::new(values)? };
    let holders: Vec<usize> = SetterConfig::find_all(resources)
        .iter()
        .filter(|config| config.holder != Some(config.kptfile))
        .filter_map(|config| config.holder)
        .collect();
    let mut results = Vec::new();
    for (index, resource) in resources.iter_mut().enumerate() {
        let is_own_config = own_config.is_some_and(|config| {
            config.text() == resource.text() || config.identity() == resource.identity()
        });
        if is_own_config || holders.contains(&index) {
            continue;
        }
        let (unfolded, ()) = resource.edit(|editor, root| search.unfold(editor, root))?;
        let mut locator = Locator::new(&unfolded);
        let (marked, ()) = unfolded.edit(|editor, root| {
            visit_fields(root, &mut |node| {
                let Some((pattern, shown)) =
                    search.pattern_for(node).filter(|_| node.comment_site().is_some())
                else {
                    return Ok(true);
                };
                let comment = format!("{MARKER}{pattern}");
                mark(editor, node, &comment);
                let message = format!(
                    "Added line comment {} for field with value {}",
                    json_string(&comment[2..]),
                    json_string(&shown)
                );
                results.push(locator.info(node, message).with_severity(Severity::Unstated));
                Ok(false)
            })
        })?;
        *resource = marked;
    }
    Ok(results)
}

/// Walks the values that may be marked.
fn visit_fields<'t>(
    root: Node<'t>,
    visit: &mut impl FnMut(Node<'t>) -> Result<bool>,
) -> Result<()> {
    let pipeline = root.own("pipeline").filter(|_| root.text_at(&["kind"]) == "Kptfile");
    let is_setter_step = |node: Node<'_>| {
        pipeline.is_some_and(|pipeline| pipeline.subtree().contains(&node.id()))
            && node
                .own("image")
                .and_then(Node::text)
                .is_some_and(|image| image.contains("-setters"))
    };
    walk_values(root, &mut |node| {
        let key = node.key().and_then(Node::scalar).unwrap_or_default();
        let is_reserved =
            is_bookkeeping(&key) || RESERVED_PREFIXES.iter().any(|prefix| key.starts_with(prefix));
        if is_reserved || is_setter_step(node) { Ok(false) } else { visit(node) }
    })
}

/// `app` is inside `apps/v1`, and `1` inside most versions, by chance alone.
fn names_type(node: Node<'_>) -> bool {
    let is_step = || {
        node.ancestors().nth(2).and_then(Node::key).is_some_and(|key| key.source() == "pipeline")
    };
    node.key().is_some_and(|key| {
        matches!(key.source(), "apiVersion" | "kind") || key.source() == "image" && is_step()
    })
}

/// Sets a node's comment. One that is in the way moves to the line above.
fn mark<'t>(editor: &mut Editor<'t>, node: Node<'t>, comment: &str) {
    if let Some(old) = node.line_comment_text().filter(|old| !old.starts_with(MARKER)) {
        editor.add_comment_above(node, old);
    }
    editor.set_line_comment(node, comment);
}

struct Search {
    /// Names and values, the longest value first.
    scalars: Vec<(String, String)>,
    /// Names and sorted items.
    lists: Vec<(String, Vec<String>)>,
    marks_types: bool,
}

fn sorted_items(list: Node<'_>) -> Option<Vec<String>> {
    let mut items: Vec<String> =
        list.items().map(|item| item.scalar().map(String::from)).collect::<Option<_>>()?;
    items.sort();
    Some(items)
}

impl Search {
    fn new(values: &[(String, String)]) -> Result<Search> {
        let mut search = Search { scalars: Vec::new(), lists: Vec::new(), marks_types: true };
        for (name, value) in values.iter().filter(|(_, value)| !value.is_empty()) {
            if name.is_empty() || name.contains(['}', '\n']) {
                return Err(Report::error(format!("`{name}` cannot be a setter's name")));
            }
            if let Some(list) = parse_list(value) {
                search
                    .lists
                    .extend(list.root().and_then(sorted_items).map(|items| (name.clone(), items)));
                continue;
            }
            match syntax::parse(value) {
                Ok(tree) if tree.root().is_some_and(Node::is_map) => {}
                Err(error) if value.starts_with(['[', '{']) => {
                    return Err(Report::error(format!(
                        "parsing error in the value of `{name}`: {}",
                        error.message
                    )));
                }
                _ => search.scalars.push((name.clone(), value.clone())),
            }
        }
        search.scalars.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
        Ok(search)
    }

    /// The pattern that marks `node`, and its value as results show it.
    fn pattern_for(&self, node: Node<'_>) -> Option<(String, String)> {
        if !self.marks_types && names_type(node) {
            return None;
        }
        if node.kind().is_seq() {
            let items =
                sorted_items(node.key().and(Some(node)).filter(|_| !self.lists.is_empty())?)?;
            let (name, _) = self.lists.iter().find(|(_, wanted)| *wanted == items)?;
            return Some((format!("${{{name}}}"), format!("[{}]", items.join(" "))));
        }
        let text = node.scalar().filter(|text| {
            node.kind().is_scalar() && !text.contains(['\n', '\r']) && text.trim() == text
        })?;
        // Names that a marker has already keep their places.
        let old = marker(node).filter(|old| old.fit(&text, |_| None).is_some());
        let base = old.as_ref().map_or(&*text, |old| old.source);
        if old.is_none() && text.contains("${") {
            return None;
        }
        let (mut pattern, mut rest, mut is_marked) = (String::new(), base, false);
        while let Some(next) = rest.chars().next() {
            let placeholder =
                rest.starts_with("${").then(|| rest.find('}')).flatten().map(|end| end + 1);
            let length = match self
                .scalars
                .iter()
                .find(|(_, value)| placeholder.is_none() && rest.starts_with(value))
            {
                Some((name, value)) => {
                    pattern.extend(["${", name, "}"]);
                    is_marked = true;
                    value.len()
                }
                None => {
                    let length = placeholder.unwrap_or(next.len_utf8());
                    pattern.push_str(&rest[..length]);
                    length
                }
            };
            rest = &rest[length..];
        }
        let is_marked_already = old
            .is_some_and(|old| self.scalars.iter().any(|(name, _)| old.names.contains(&&**name)));
        (is_marked || is_marked_already).then(|| (pattern, text.to_string()))
    }

    /// Makes a flow collection a block one if a field inside it needs a line for its comment.
    fn unfold<'t>(&self, editor: &mut Editor<'t>, root: Node<'t>) -> Result<()> {
        // A JSON file can hold no comments.
        if root.kind().is_flow_collection() {
            return Ok(());
        }
        visit_fields(root, &mut |node| {
            let is_marked = node.kind().is_collection() && self.pattern_for(node).is_some();
            if !node.kind().is_flow_collection() {
                return Ok(!is_marked);
            }
            // As in kpt, a marked list with items has its marker after its key.
            let mut lacks_room = is_marked && node.children().next().is_some();
            visit_fields(node, &mut |inner| {
                lacks_room |= inner.comment_site().is_none() && self.pattern_for(inner).is_some();
                Ok(true)
            })?;
            let is_simple = !node.descendants().any(|inner| {
                inner.kind() == Kind::Alias || inner != node && inner.anchor().is_some()
            });
            if lacks_room && is_simple {
                editor.replace_with_block(node, Value::with_comments(node, Reading::Kubernetes)?);
            }
            Ok(false)
        })
    }
}
