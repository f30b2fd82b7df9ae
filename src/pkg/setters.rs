//! The local values of setters, which an update keeps.

use foldhash::{HashMap, HashSet};

use super::Snapshot;
use super::yaml_file::YamlFile;
use crate::diagnostic::{Identity, Result};
use crate::edit::{Editor, Stream};
use crate::functions::setters::apply::Values;
use crate::functions::setters::config::SetterConfig;
use crate::functions::setters::{is_marked, refill};
use crate::krm::{Location, Resource};
use crate::merge::{Cause, Conflict, Side, Sides};
use crate::syntax::{Node, Tree};
use crate::value::{Reading, Value};

pub struct LocalSetters {
    /// The resources whose `data` holds the values.
    configs: HashSet<Identity>,
    values: Values,
}

impl LocalSetters {
    pub fn of(local: &Snapshot) -> LocalSetters {
        let resources = resources_of(local);
        let configs = SetterConfig::find_all(&resources);
        let holders = configs.iter().filter_map(|it| it.holder);
        LocalSetters {
            configs: holders.map(|at| resources[at].identity()).collect(),
            // A render tells of a config that cannot be read.
            values: configs.iter().flat_map(|it| it.values(&resources)).flatten().collect(),
        }
    }

    /// Whether `node` is a setter's value in a config.
    pub fn is_setting(&self, node: Node<'_>) -> bool {
        let Some((map, owner)) = node.parent().and_then(|map| Some((map, map.parent()?))) else {
            return false;
        };
        match map.key().and_then(Node::text).as_deref() {
            Some("data") => owner.is_resource() && self.configs.contains(&Identity::of(owner)),
            Some("configMap") => owner.text_at(&["image"]).contains("apply-setters"),
            _ => false,
        }
    }

    /// Prepares a document's versions for their merge, in two ways. A setter's list is one value, so
    /// where both sides changed one, upstream's change is taken back. And where upstream changed a
    /// marker's pattern, the local values are put into the new one.
    pub fn protect(
        &self,
        documents: Sides<Tree<'static>>,
        conflicts: &mut Vec<Conflict>,
    ) -> Result<Sides<Tree<'static>>> {
        let fields = documents.as_ref().map(|tree| self.fields_in(tree));
        let [mut our_edits, mut their_edits] =
            [&documents.ours, &documents.theirs].map(Editor::new);
        let mut lists = Vec::new();
        for (place, &ours) in &fields.ours {
            let (Some(&base), Some(&theirs)) = (fields.base.get(place), fields.theirs.get(place))
            else {
                continue;
            };
            let nodes = Sides { base, ours, theirs };
            let values = nodes.map(|node| Value::of(node, Reading::Kubernetes)).all_ok()?;
            // A config spells a list as text of several lines.
            let is_list = ours.is_seq() || ours.text().is_some_and(|it| it.contains('\n'));
            if is_list && values.winner().is_none() {
                their_edits.replace(theirs, values.base);
                lists.push(ours);
            } else if values.ours != values.base
                && base.line_comment_text() == ours.line_comment_text()
                && let Some(text) = refill(ours, theirs, &self.values)
            {
                our_edits.set(ours, Value::string(text));
            }
        }
        lists.sort_by_key(|list| list.id());
        conflicts.extend(lists.into_iter().map(|list| Conflict {
            cause: Cause::Values,
            resource: list.ancestors().last().map(Identity::of),
            field: Some(list.path().to_string()),
            settled_for: Some(Side::Ours),
        }));
        let (ours, theirs) = (our_edits.apply()?, their_edits.apply()?);
        Ok(Sides {
            base: documents.base,
            ours: ours.unwrap_or(documents.ours),
            theirs: theirs.unwrap_or(documents.theirs),
        })
    }

    /// The fields that hold setters' values, but for those that cannot be told apart.
    fn fields_in<'t>(&self, tree: &'t Tree<'t>) -> HashMap<Vec<String>, Node<'t>> {
        let mut fields = HashMap::default();
        let values = tree.nodes().filter(|it| !it.is_key());
        for node in values.filter(|&it| is_marked(it) || self.is_setting(it)) {
            fields.entry(place_of(node)).and_modify(|it| *it = None).or_insert(Some(node));
        }
        fields.into_iter().filter_map(|(place, node)| Some((place, node?))).collect()
    }
}

/// A path with the names of list items in place of their indexes, which differ from side to side.
fn place_of(node: Node<'_>) -> Vec<String> {
    let step = |node: Node<'_>| match node.key() {
        Some(key) => key.text().unwrap_or_default().into_owned(),
        None => node.text_at(&["name"]).into_owned(),
    };
    std::iter::once(node).chain(node.ancestors()).map(step).collect()
}

fn resources_of(snapshot: &Snapshot) -> Vec<Resource> {
    let mut resources = Vec::new();
    for (path, file) in snapshot {
        let Some(file) = YamlFile::of(path, file) else { continue };
        let path = path.to_string_lossy().replace('\\', "/");
        let stream = Stream::of(&file.tree);
        for document in stream.documents().iter().filter(|it| it.root.is_resource()) {
            let location = Location { path: path.clone(), ..Location::default() };
            resources.extend(document.detach().and_then(|tree| Resource::new(tree, location)));
        }
    }
    resources
}
