//! One resource: its text, and beside it all that the runner knows of it.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::{CutFrom, Location, Origin};
use crate::edit::open_end::OpenEnd;
use crate::edit::reconcile::reconcile;
use crate::edit::{Editor, Layout, new_document};
use crate::format::{self, DuplicateKeys, Options, PlaceInFile, SeqIndent, Skip};
use crate::kube::is_local_config;
use crate::kube::kustomization::is_kustomization;
use crate::text::{Allowance, Code, Identity, Report, Result};
use crate::yaml::{Audience, Document, Expansion, Node, Reading, Tree, Value, too_much_expansion};

/// Fewer resources than this are not worth waking other threads for.
const PARALLEL_FROM: usize = 64;

#[derive(Clone, Debug)]
pub struct Resource {
    /// Exactly one document, with its `---` and comments as the file has them.
    pub(super) tree: Arc<Tree<'static>>,
    /// As `tree` gives it. Every step asks for it several times, long after the tree has left the cache.
    identity: Arc<Identity>,
    /// Where it is to be written. Steps may change that.
    pub location: Location,
    /// Where it was read, for reports. It never changes, and a resource that a function made has none.
    pub origin: Option<Arc<Origin>>,
    /// Which document of which file its text continues, for putting that file together again.
    /// Loading sets it, and a step that rewrites the whole file points it at the new revision.
    pub cut_from: Option<CutFrom>,
    /// Annotations that another runner, such as kpt, put on the resource and will want back.
    pub(super) runner_annotations: Vec<(String, String)>,
    /// Its position in the list before the running step, to which the step's output goes back.
    /// The runner sets it anew for each step.
    pub input_position: Option<usize>,
    /// Whether the running step's selectors leave out another resource of its file.
    pub shares_file_with_unselected: bool,
}

impl Resource {
    /// `tree` must be one document.
    pub fn new(tree: Tree<'static>, location: Location) -> Result<Resource> {
        let (Some(root), 1) = (tree.root(), tree.documents().len()) else {
            return Err(Report::bug("a document does not stand alone"));
        };
        Ok(Resource {
            identity: Arc::new(Identity::of(root)),
            tree: Arc::new(tree),
            location,
            origin: None,
            cut_from: None,
            runner_annotations: Vec::new(),
            input_position: None,
            shares_file_with_unselected: false,
        })
    }

    pub fn from_value(value: &Value, location: Location) -> Result<Resource> {
        Resource::new(new_document(value, Layout::default())?, location)
    }

    /// Records that its present text stands in the file at `path`, which has `layout`.
    pub fn set_origin(&mut self, path: Arc<Path>, lines_above: usize, layout: Layout) {
        let document = Document::new(self.tree.clone(), Some(path), lines_above);
        self.origin = Some(Arc::new(Origin::new(document, layout)));
    }

    /// Whether this is a clone of `earlier` that a function could not tell from it.
    pub(super) fn is_unchanged_since(&self, earlier: &Resource) -> bool {
        // Every field is named, so that a new one cannot be forgotten here.
        let Resource {
            tree,
            identity: _,
            location,
            origin,
            cut_from: _,
            runner_annotations,
            input_position: _,
            shares_file_with_unselected: _,
        } = earlier;
        Arc::ptr_eq(&self.tree, tree)
            && self.origin.as_ref().map(Arc::as_ptr) == origin.as_ref().map(Arc::as_ptr)
            && self.location == *location
            && self.runner_annotations == *runner_annotations
    }

    pub fn tree(&self) -> &Tree<'static> {
        &self.tree
    }

    pub fn text(&self) -> &str {
        self.tree.text()
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.node(self.tree.documents()[0].root)
    }

    /// Its data, with aliases and merges expanded.
    pub fn value(&self) -> Result<Value> {
        Value::of(self.root(), Audience::of(self.root()).reading())
            .map_err(|error| self.locate(error))
    }

    pub fn api_version(&self) -> &str {
        &self.identity.api_version
    }

    pub fn kind(&self) -> &str {
        &self.identity.kind
    }

    pub fn name(&self) -> &str {
        &self.identity.name
    }

    pub fn annotation(&self, key: &str) -> Cow<'_, str> {
        self.root().text_at(&["metadata", "annotations", key])
    }

    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    pub fn is_kptfile(&self) -> bool {
        self.kind() == "Kptfile" && self.api_version().starts_with("kpt.dev/")
    }

    pub fn is_local_config(&self) -> bool {
        is_local_config(self.root())
    }

    pub fn is_kustomization(&self) -> bool {
        is_kustomization(self.root(), &self.location.path)
    }

    /// Whether a document claims to be a resource. Other YAML is passed over.
    pub fn is_resource(root: Node<'_>, path: &str) -> bool {
        root.is_resource() || is_kustomization(root, path)
    }

    /// Its name, or the start of the one that the server will make up for it.
    pub fn name_or_prefix(&self) -> Cow<'_, str> {
        let name = self.name();
        if name.is_empty() {
            self.root().text_at(&["metadata", "generateName"])
        } else {
            name.into()
        }
    }

    /// Checks that this is a whole resource.
    pub fn check(&self) -> Result<()> {
        let name = self.name_or_prefix();
        let fields =
            [("apiVersion", self.api_version()), ("kind", self.kind()), ("metadata.name", &name)];
        match fields.iter().find(|(_, text)| text.is_empty()) {
            Some((field, _)) if !self.is_kustomization() => {
                let error = self.root().error(format!("resource must have `{field}`"));
                Err(self.locate(error.coded(Code::Resource)))
            }
            _ => Ok(()),
        }
    }

    /// As Kubernetes reads it. Each part has a node of [`Resource::tree`] as its origin.
    pub fn value_with_nodes(&self) -> Result<Value> {
        let document = Document::new(self.tree.clone(), None, 0).read_as(Reading::Kubernetes);
        Arc::new(document).value().map_err(|error| self.locate(error))
    }

    /// The warning to give if this resource is printed among others, or written to a new file.
    pub fn open_end_warning(&self) -> Option<Report> {
        Some(self.locate(OpenEnd::of(self.text())?.warning))
    }

    /// Places an error about this resource's text in its file, as that is on disk.
    pub fn locate(&self, error: Report) -> Report {
        if error.file.is_some() {
            return error;
        }
        match &self.origin {
            Some(origin) => origin.locate(error, &self.tree),
            None if self.location.path.is_empty() => error.without_position(),
            None => error.without_position().in_file(self.location.full_path()),
        }
    }

    /// A result about `node`, or about the whole resource if that is its root.
    pub fn info(&self, node: Node<'_>, message: impl Into<String>) -> Report {
        let mut report = Report::info(message).coded(Code::Result).in_field(node.path());
        report.subject.path.clone_from(&self.location.path);
        report.subject.index = self.location.index.unwrap_or(0);
        self.place(report, node)
    }

    /// Gives a report the file and line of `node`'s entry, if the resource came from a file.
    pub fn place(&self, report: Report, node: Node<'_>) -> Report {
        let Some(origin) = &self.origin else { return report };
        report.in_file(origin.path()).on_line(origin.line_of(&self.tree, node))
    }

    /// The same resource with other text, if there is any. Every edit checks that it stays one document.
    pub fn with_tree(&self, tree: Option<Tree<'static>>) -> Resource {
        let mut resource = self.clone();
        if let Some(tree) = tree
            && let (Some(root), 1) = (tree.root(), tree.documents().len())
        {
            resource.identity = Arc::new(Identity::of(root));
            resource.tree = Arc::new(tree);
        }
        resource
    }

    /// The resource indented by two spaces, with lists as `seq_indent` says, unless it is one that
    /// the formatter leaves alone.
    pub(super) fn reindented(&self, seq_indent: SeqIndent) -> Result<Resource> {
        if Skip::of(&self.tree).is_some() {
            return Ok(self.clone());
        }
        let duplicate_keys = DuplicateKeys::Allow;
        let options = Options { seq_indent, duplicate_keys, ..Options::default() };
        let formatted = format::format_tree(&self.tree, &options, PlaceInFile::WHOLE_FILE);
        Ok(self.with_tree(formatted.map_err(|error| self.locate(error))?))
    }

    /// That of its file.
    pub fn layout(&self) -> Layout {
        self.origin.as_ref().map(|origin| origin.layout).unwrap_or_default()
    }

    /// The resource with the changes that `plan` records, and whatever `plan` returns.
    pub fn edit<T>(
        &self,
        plan: impl for<'t> FnOnce(&mut Editor<'t>, Node<'t>) -> Result<T>,
    ) -> Result<(Resource, T)> {
        let mut editor = Editor::new(&self.tree).with_fallback(self.layout());
        let outcome = plan(&mut editor, self.root()).map_err(|error| self.locate(error))?;
        Ok((self.with_tree(editor.apply().map_err(|error| self.locate(error))?), outcome))
    }

    /// The resource with other data, and as much of its text as can stay.
    pub fn with_value(&self, wanted: &Value) -> Result<Resource> {
        Ok(self.with_tree(
            reconcile(&self.tree, wanted, self.layout()).map_err(|error| self.locate(error))?,
        ))
    }
}

/// Edits each resource by itself, in parallel if there are many. Of errors, the first wins.
pub fn edit_each<T: Send>(
    resources: &mut [Resource],
    plan: impl for<'t> Fn(&Resource, &mut Editor<'t>, Node<'t>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    replace_each(resources, |resource| resource.edit(|editor, root| plan(resource, editor, root)))
}

/// As [`edit_each`], for a change that gives the whole new resource.
pub fn replace_each<T: Send>(
    resources: &mut [Resource],
    change: impl Fn(&Resource) -> Result<(Resource, T)> + Sync,
) -> Result<Vec<T>> {
    let growth = Allowance::default();
    let edit = |resource: &mut Resource| {
        growth.check()?;
        let (edited, outcome) = change(resource)?;
        growth.spend(edited.text().len().saturating_sub(resource.text().len()))?;
        *resource = edited;
        Ok(outcome)
    };
    if resources.len() < PARALLEL_FROM {
        return resources.iter_mut().map(edit).collect();
    }
    let outcomes: Vec<Result<T>> = resources.par_iter_mut().map(edit).collect();
    growth.check()?;
    outcomes.into_iter().collect()
}

/// Holds resources that came in together to the limit on aliases that one text has. One that is
/// past it by itself does not count: it is refused if a step expands it, and is harmless otherwise.
pub fn check_expansion(resources: &[Resource]) -> Result<()> {
    let expansion = |resource: &Resource| resource.tree.expansion();
    let counted = resources.iter().filter(|it| expansion(it).is_within_limit());
    let mut total = Expansion::default();
    for resource in counted.clone() {
        total += expansion(resource);
    }
    match counted.max_by_key(|it| expansion(it).added) {
        Some(largest) if !total.is_within_limit() => {
            Err(largest.locate(too_much_expansion(largest.root())))
        }
        _ => Ok(()),
    }
}
