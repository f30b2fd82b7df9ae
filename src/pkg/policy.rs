//! Who wins where both sides changed one thing.

use foldhash::{HashMap, HashSet};

use super::Snapshot;
use super::yaml_file::YamlFile;
use crate::diagnostic::{Identity, Result};
use crate::edit::{Editor, Stream};
use crate::functions::setters::config::SetterConfig;
use crate::krm::{Location, Resource};
use crate::merge::{Cause, Clash, Conflict, Side, Sides};
use crate::syntax::{Node, Tree};
use crate::value::{Reading, Value};

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnConflict {
    /// Leave git's markers, and exit 1
    Mark,
    /// Keep the local change
    Ours,
    /// Take upstream's change
    Theirs,
}

pub struct Policy {
    choice: Option<OnConflict>,
    /// The local resources whose `data` holds setters' values.
    setter_configs: HashSet<Identity>,
}

impl Policy {
    pub fn new(choice: Option<OnConflict>, local: &Snapshot) -> Policy {
        let resources = resources_of(local);
        let holders = SetterConfig::find_all(&resources).into_iter().filter_map(|it| it.holder);
        Policy { choice, setter_configs: holders.map(|at| resources[at].identity()).collect() }
    }

    /// For a file's lines, and for the deletion of a resource, a file or a subpackage. Unless the
    /// user says otherwise these stay as they are locally. `None` asks for markers.
    pub fn outside_fields(&self) -> Option<Side> {
        self.chosen_or(Side::Ours)
    }

    pub fn judge(&self, clash: &Clash<'_>) -> Option<Side> {
        let is_deletion = matches!(clash.cause, Cause::DeletedBy(_));
        let is_document = clash.ours.or(clash.theirs).is_some_and(|it| it.parent().is_none());
        let is_setter =
            |node: Option<Node<'_>>| node.is_some_and(|it| self.setter_of(it).is_some());
        if is_setter(clash.ours) && is_setter(clash.theirs) && clash.cause != Cause::Comments {
            Some(Side::Ours)
        } else if is_deletion && is_document {
            self.outside_fields()
        } else {
            self.chosen_or(Side::Theirs)
        }
    }

    fn chosen_or(&self, default: Side) -> Option<Side> {
        match self.choice {
            None => Some(default),
            Some(OnConflict::Mark) => None,
            Some(OnConflict::Ours) => Some(Side::Ours),
            Some(OnConflict::Theirs) => Some(Side::Theirs),
        }
    }

    /// If `node` holds a setter's value: its marker, or its name in a config.
    fn setter_of(&self, node: Node<'_>) -> Option<String> {
        if let Some(comment) = node.line_comment_text().filter(|it| it.starts_with("# kpt-set:")) {
            return Some(comment.to_owned());
        }
        let map = node.parent()?;
        let owner = map.parent()?;
        let is_config = match &*map.key()?.text()? {
            "data" => owner.is_resource() && self.setter_configs.contains(&Identity::of(owner)),
            "configMap" => owner.text_at(&["image"]).contains("apply-setters"),
            _ => false,
        };
        Some(node.key().filter(|_| is_config)?.text()?.into_owned())
    }

    /// A setter's list is one value, which a merge would mix from both sides' items. So where both
    /// changed one, this takes back upstream's change. `theirs` is the document to edit.
    pub fn keep_setter_lists(
        &self,
        base: Node<'_>,
        ours: Node<'_>,
        theirs: &Tree<'_>,
        conflicts: &mut Vec<Conflict>,
    ) -> Result<Option<Tree<'static>>> {
        let [base_lists, our_lists]: [HashMap<_, _>; 2] =
            [base, ours].map(|root| self.setter_lists(root).collect());
        let mut editor = Editor::new(theirs);
        for (setter, list) in theirs.roots().flat_map(|root| self.setter_lists(root)) {
            let (Some(&base), Some(&ours)) = (base_lists.get(&setter), our_lists.get(&setter))
            else {
                continue;
            };
            let nodes = Sides { base, ours, theirs: list };
            let values = nodes.map(|node| Value::of(node, Reading::Kubernetes)).all_ok()?;
            if values.winner().is_none() {
                editor.replace(list, values.base);
                conflicts.push(Conflict {
                    cause: Cause::Values,
                    resource: ours.ancestors().last().map(Identity::of),
                    field: Some(ours.path().to_string()),
                    settled_for: Some(Side::Ours),
                });
            }
        }
        editor.apply()
    }

    /// A config spells a list as text of several lines.
    fn setter_lists<'t>(&self, root: Node<'t>) -> impl Iterator<Item = (String, Node<'t>)> {
        let is_list = |node: &Node<'_>| {
            node.kind().is_seq() || node.text().is_some_and(|it| it.contains('\n'))
        };
        root.descendants().filter(is_list).filter_map(|node| Some((self.setter_of(node)?, node)))
    }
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
