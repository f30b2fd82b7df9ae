//! create-setters.

use super::assign::has_anchors_inside;
use super::config::{SetterConfig, values_in};
use super::sought::{Found, SoughtValues};
use super::{MARKER, Next, walk_values};
use crate::edit::Editor;
use crate::kpt::functions::{Call, Release};
use crate::kpt::krm::{Resource, is_bookkeeping};
use crate::kube::kpt::KPTFILE;
use crate::kube::secrets;
use crate::text::{Code, Report, Result, Severity};
use crate::yaml::{Node, Reading, Value};

/// Annotations that tools read, and that a setter must never change.
const RESERVED_PREFIXES: [&str; 3] =
    ["config.kubernetes.io/", "config.k8s.io/", "kustomize.config.k8s.io/"];

pub fn run(resources: &mut [Resource], call: &mut Call<'_>, _: Release) -> Result<()> {
    let failed = |error: Report| error.prefixed("failed to create setters: ");
    let values = call.configured(|config| {
        let values = config.get("data").map(|data| values_in(data, |_| true));
        let values = values.transpose()?.unwrap_or_default();
        if values.is_empty() {
            return Err(config.error("config map cannot be empty"));
        }
        Ok(values)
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
    let sought = SoughtValues::new(values).map_err(|error| error.coded(Code::Setter))?;
    let marking = Marking { sought, marks_types };
    let mut config_files = Vec::new();
    for config in SetterConfig::find_all(resources) {
        if config.holder != Some(config.kptfile) {
            config_files.extend(config.holder);
        }
    }
    let mut results = Vec::new();
    for (index, resource) in resources.iter_mut().enumerate() {
        let is_own_config = own_config.is_some_and(|config| {
            config.text() == resource.text() || config.identity() == resource.identity()
        });
        if is_own_config || config_files.contains(&index) {
            continue;
        }
        let failed = |error: Report| error.coded(Code::Setter);
        let roomy = marking.make_room(resource).map_err(failed)?;
        *resource = marking.mark_fields(&roomy, &mut results).map_err(failed)?;
    }
    Ok(results)
}

struct Marking {
    sought: SoughtValues,
    marks_types: bool,
}

impl Marking {
    fn find(&self, node: Node<'_>) -> Option<Found> {
        if !self.marks_types && names_type(node) {
            return None;
        }
        self.sought.pattern_for(node)
    }

    fn mark_fields(&self, resource: &Resource, results: &mut Vec<Report>) -> Result<Resource> {
        let (marked, ()) = resource.edit(|editor, root| {
            visit_fields(root, &mut |node| {
                let Some(Found { pattern, shown }) = self.find(node) else {
                    return Ok(Next::Inside);
                };
                if node.comment_site().is_none() {
                    return Ok(Next::Inside);
                }
                let comment = format!("{MARKER}{pattern}");
                mark(editor, node, &comment);
                // A pattern spells out the rest of its value, so it is as secret as that.
                let message = format!(
                    "Added line comment {} for field with value {}",
                    secrets::quoted(node, comment.trim_start_matches("# ")),
                    secrets::quoted(node, &shown)
                );
                results.push(resource.info(node, message).with_severity(Severity::Unstated));
                Ok(Next::Past)
            })
        })?;
        Ok(marked)
    }

    /// Makes a flow collection a block one if a field inside it needs a line for its marker.
    ///
    /// ```yaml
    /// # Before                 # After, for app=shop
    /// args: [shop, --fast]     args:
    ///                          - shop
    ///                          - --fast
    /// ```
    fn make_room(&self, resource: &Resource) -> Result<Resource> {
        // A JSON file can hold no comments.
        if resource.root().kind().is_flow_collection() {
            return Ok(resource.clone());
        }
        let (edited, ()) = resource.edit(|editor, root| {
            visit_fields(root, &mut |node| {
                let is_marked = node.kind().is_collection() && self.find(node).is_some();
                if !node.kind().is_flow_collection() {
                    return Ok(if is_marked { Next::Past } else { Next::Inside });
                }
                // As in kpt, a marked list with items has its marker after its key.
                let mut lacks_room = is_marked && node.children().next().is_some();
                visit_fields(node, &mut |inner| {
                    lacks_room |= inner.comment_site().is_none() && self.find(inner).is_some();
                    Ok(Next::Inside)
                })?;
                if lacks_room && !has_anchors_inside(node) {
                    let value = Value::with_comments(node, Reading::Kubernetes)?;
                    editor.replace_with_block(node, value);
                }
                Ok(Next::Past)
            })
        })?;
        Ok(edited)
    }
}

/// Walks the values that may be marked.
fn visit_fields<'t>(
    root: Node<'t>,
    visit: &mut impl FnMut(Node<'t>) -> Result<Next>,
) -> Result<()> {
    let is_kptfile = root.text_at(&["kind"]) == KPTFILE;
    let pipeline = if is_kptfile { root.own("pipeline") } else { None };
    let is_setter_step = |node: Node<'_>| {
        pipeline.is_some_and(|pipeline| pipeline.subtree().contains(&node.id()))
            && node.text_at(&["image"]).contains("-setters")
    };
    walk_values(root, &mut |node| {
        let key = node.key().and_then(Node::scalar).unwrap_or_default();
        let is_reserved =
            is_bookkeeping(&key) || RESERVED_PREFIXES.iter().any(|prefix| key.starts_with(prefix));
        if is_reserved || is_setter_step(node) { Ok(Next::Past) } else { visit(node) }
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
