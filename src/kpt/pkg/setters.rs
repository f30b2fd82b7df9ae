//! The local values of setters, which an update keeps.

use std::hash::Hash;
use std::path::PathBuf;

use foldhash::{HashMap, HashSet};

use super::Snapshot;
use super::yaml_file::YamlFile;
use crate::edit::merge::{ConflictRecord, Side, Sides};
use crate::edit::{Editor, Stream};
use crate::kpt::functions::setters::config::{SetterConfig, Setting};
use crate::kpt::functions::setters::{Values, is_marked, refill};
use crate::kpt::krm::{Location, Resource};
use crate::kpt::pipeline::slashed;
use crate::kube::kpt::applies_setters;
use crate::text::{Identity, Report, Result};
use crate::yaml::{Node, Reading, Tree, Value};

pub struct LocalSetters {
    /// The resources whose `data` holds the values.
    configs: HashSet<Identity>,
    values: Values,
}

impl LocalSetters {
    pub fn of(local: &Snapshot) -> LocalSetters {
        let resources = Loaded::of(local).resources;
        let configs = SetterConfig::find_all(&resources);
        let holders = configs.iter().filter_map(|it| it.holder);
        LocalSetters {
            configs: holders.map(|at| resources[at].identity().clone()).collect(),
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
            Some("configMap") => applies_setters(owner),
            _ => false,
        }
    }

    /// Prepares a document's versions for their merge, in two ways. A setter's list is one value, so
    /// where both sides changed one, upstream's change is taken back. And where upstream changed a
    /// marker's pattern, the local values are put into the new one.
    /// Gives a conflict for each such list.
    pub fn protect(&self, documents: &mut Sides<Tree<'static>>) -> Result<Vec<ConflictRecord>> {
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
        let conflicts =
            lists.into_iter().map(|it| ConflictRecord::of_field(it, Side::Ours)).collect();
        for (side, edited) in Side::BOTH.into_iter().zip([our_edits.apply()?, their_edits.apply()?])
        {
            if let Some(edited) = edited {
                documents[side] = edited;
            }
        }
        Ok(conflicts)
    }

    /// The fields that hold setters' values, but for those that cannot be told apart.
    fn fields_in<'t>(&self, tree: &'t Tree<'t>) -> HashMap<Vec<String>, Node<'t>> {
        let nodes =
            tree.nodes().filter(|&it| !it.is_key() && (is_marked(it) || self.is_setting(it)));
        unambiguous(nodes.map(|node| (place_of(node), node)))
    }
}

/// The values that the user has given setters, by the path of their package's Kptfile and their name.
pub struct ChosenValues(HashMap<(String, String), String>);

impl ChosenValues {
    pub fn of(base: &Snapshot, local: &Snapshot) -> ChosenValues {
        let [base, mut local] =
            [base, local].map(|it| values_by_package(&Loaded::of(it).resources));
        local.retain(|setter, value| base.get(setter).is_some_and(|old| old != value));
        ChosenValues(local)
    }

    /// Puts back those that a merge has lost because upstream moved them to another config.
    pub fn restore(&self, merged: &mut Snapshot) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let Loaded { mut resources, places } = Loaded::of(merged);
        let present = values_by_package(&resources);
        for config in SetterConfig::find_all(&resources) {
            let kptfile = resources[config.kptfile].location.path.clone();
            let values = config.values(&resources).unwrap_or_default();
            let mut lost = Vec::new();
            for (name, _) in &values {
                let setter = (kptfile.clone(), name.clone());
                if let Some(text) =
                    self.0.get(&setter).filter(|it| present.get(&setter) != Some(it))
                {
                    lost.push(Setting { name, text, is_text: false });
                }
            }
            if let Some(holder) = config.holder.filter(|_| !lost.is_empty()) {
                config.set_all(&mut resources, &lost)?;
                write_back(&resources[holder], &places[holder], merged)?;
            }
        }
        Ok(())
    }
}

/// A setter that two steps of one package have is left out, since it has no one value.
fn values_by_package(resources: &[Resource]) -> HashMap<(String, String), String> {
    unambiguous(SetterConfig::find_all(resources).into_iter().flat_map(|config| {
        let kptfile = &resources[config.kptfile].location.path;
        let values = config.values(resources).unwrap_or_default();
        values.into_iter().map(move |(name, value)| ((kptfile.clone(), name), value))
    }))
}

/// The pairs whose key no other has.
fn unambiguous<K: Hash + Eq, V>(pairs: impl Iterator<Item = (K, V)>) -> HashMap<K, V> {
    let mut values = HashMap::default();
    for (key, value) in pairs {
        values.entry(key).and_modify(|it| *it = None).or_insert(Some(value));
    }
    values.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

/// A snapshot's resources.
#[derive(Default)]
struct Loaded {
    resources: Vec<Resource>,
    /// One for each resource. A `Location` cannot lead back, since not every name is text.
    places: Vec<DocumentPlace>,
}

struct DocumentPlace {
    file: PathBuf,
    /// Empty documents count.
    document: usize,
}

impl Loaded {
    fn of(snapshot: &Snapshot) -> Loaded {
        let mut loaded = Loaded::default();
        for (path, file) in snapshot {
            let Some(file) = YamlFile::of(path, file) else { continue };
            for (number, document) in Stream::of(&file.tree).documents().iter().enumerate() {
                let location = Location { path: slashed(path), ..Location::default() };
                // What cannot be read is no config. A render tells of it.
                if document.root.is_resource()
                    && let Ok(resource) =
                        document.detach().and_then(|it| Resource::new(it, location))
                {
                    loaded.resources.push(resource);
                    loaded.places.push(DocumentPlace { file: path.clone(), document: number });
                }
            }
        }
        loaded
    }
}

fn write_back(resource: &Resource, place: &DocumentPlace, snapshot: &mut Snapshot) -> Result<()> {
    let file = snapshot.get_mut(&place.file).ok_or_else(|| Report::bug("a config has no file"))?;
    let yaml = YamlFile::parse(&file.bytes)?;
    let edit = |number| (number == place.document).then(|| resource.tree());
    if let Some(text) =
        Stream::of(&yaml.tree).with_edits((0..yaml.tree.documents().len()).map(edit))?
    {
        file.bytes = yaml.source.encode(text);
    }
    Ok(())
}

/// A path with the names of list items in place of their indexes, which differ from side to side.
fn place_of(node: Node<'_>) -> Vec<String> {
    let segment = |node: Node<'_>| match node.key() {
        Some(key) => key.text().unwrap_or_default().into_owned(),
        None => node.text_at(&["name"]).into_owned(),
    };
    std::iter::once(node).chain(node.ancestors()).map(segment).collect()
}
