//! Which resources of three snapshots are versions of one another.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::yaml_file::YamlFile;
use crate::diagnostic::Identity;
use crate::edit::{DocumentText, Stream};
use crate::functions::setters::is_marked;
use crate::merge::{Side, Sides, pair_resources};
use crate::reconcile::{Group, Partners};
use crate::syntax::{self, Node};

pub type YamlFiles = BTreeMap<PathBuf, YamlFile>;

/// One side's version of a resource.
pub struct ResourceText<'f> {
    pub path: &'f Path,
    pub file: &'f YamlFile,
    /// Which of its file's documents it is.
    pub number: usize,
    pub document: DocumentText<'f>,
    pub identity: Identity,
}

pub type Row<'v, 'f> = Sides<Option<&'v ResourceText<'f>>>;

impl<'f> ResourceText<'f> {
    pub fn header(&self) -> &'f str {
        if self.number == 0 { syntax::header(self.file.tree.text()) } else { "" }
    }

    pub fn without_header(&self) -> DocumentText<'f> {
        let mut document = self.document.clone();
        document.span.start += self.header().len();
        document
    }

    /// The setter's marker on its name, which stays the same when `set` renames it.
    fn name_marker(&self) -> Option<&'f str> {
        self.document
            .root
            .at(&["metadata", "name"])
            .filter(|it| is_marked(*it))?
            .line_comment_text()
    }
}

pub fn versions_in(files: &YamlFiles) -> Vec<ResourceText<'_>> {
    let mut versions = Vec::new();
    for (path, file) in files {
        for (number, document) in Stream::of(&file.tree).documents().iter().cloned().enumerate() {
            let identity = Identity::of(document.root);
            if document.root.is_resource() && !identity.name.is_empty() {
                versions.push(ResourceText { path, file, number, document, identity });
            }
        }
    }
    versions
}

/// The versions of each resource that more than one side has.
pub fn rows<'v, 'f>(
    versions: &'v Sides<Vec<ResourceText<'f>>>,
    packages: &HashSet<PathBuf>,
) -> Vec<Row<'v, 'f>> {
    let mut rows: Vec<Row<'v, 'f>> =
        versions.base.iter().map(|it| Sides { base: Some(it), ..Sides::default() }).collect();
    let mut additions = Sides::<Vec<&ResourceText<'f>>>::default();
    for side in Side::BOTH {
        let partners = pair(&versions.base, &versions[side], packages);
        for (version, partner) in versions[side].iter().zip(partners) {
            match partner {
                Some(old) => rows[old][side] = Some(version),
                None => additions[side].push(version),
            }
        }
    }
    // A folder cannot hold one resource twice, though each side added it in a file of its own.
    let in_place: HashSet<_> =
        additions.ours.iter().map(|it| (it.path, it.identity.key())).collect();
    let mut ours: HashMap<_, _> =
        additions.ours.iter().map(|&it| ((it.path.parent(), it.identity.key()), it)).collect();
    for theirs in additions.theirs {
        if !in_place.contains(&(theirs.path, theirs.identity.key()))
            && let Some(ours) = ours.remove(&(theirs.path.parent(), theirs.identity.key()))
        {
            rows.push(Sides { base: None, ours: Some(ours), theirs: Some(theirs) });
        }
    }
    rows
}

/// For each of `new`, which of `old` it is. Overlays and subpackages repeat names, so the same file
/// is searched first, and then the same package.
fn pair<'f>(
    old: &[ResourceText<'f>],
    new: &[ResourceText<'f>],
    packages: &HashSet<PathBuf>,
) -> Vec<Option<usize>> {
    let mut pairing = Pairing { old, new, partners: Partners::none(old.len(), new.len()) };
    let package_of =
        |it: &ResourceText<'f>| it.path.ancestors().skip(1).find(|it| packages.contains(*it));
    let kind = |it: &ResourceText<'f>| it.identity.kind.clone();
    pairing.by_order(|it| Some((it.path, it.identity.clone())), |_, _| true);
    pairing.by_order(|it| Some((it.path, kind(it), it.name_marker()?)), |_, _| true);
    pairing.by_content(|it| Some((it.path, kind(it), it.identity.name.clone())));
    pairing.by_order(|it| Some((package_of(it), kind(it), it.name_marker()?)), |_, _| true);
    pairing.by_content(|it| Some(package_of(it)));
    pairing.by_order(|it| Some((it.path, kind(it), it.number)), is_renamed_in_place);
    pairing.partners.into_vec()
}

/// For two resources of one kind in one place. Functions add prefixes to names, and rename Namespaces.
fn is_renamed_in_place(old: &ResourceText<'_>, new: &ResourceText<'_>) -> bool {
    let are_alone = [old, new].iter().all(|it| it.file.tree.documents().len() == 1);
    are_alone || old.identity.kind == "Namespace" || new.identity.name.contains(&old.identity.name)
}

struct Pairing<'v, 'f> {
    old: &'v [ResourceText<'f>],
    new: &'v [ResourceText<'f>],
    partners: Partners,
}

impl<'f> Pairing<'_, 'f> {
    /// Those with one key pair in their order, unless some have come or gone.
    fn by_order<K: Hash + Eq>(
        &mut self,
        key: impl Fn(&ResourceText<'f>) -> Option<K>,
        is_same: impl Fn(&ResourceText<'f>, &ResourceText<'f>) -> bool,
    ) {
        for group in self.groups(key).into_iter().filter(|it| it.old.len() == it.new.len()) {
            for (old, new) in group.old.into_iter().zip(group.new) {
                if is_same(&self.old[old], &self.new[new]) {
                    self.partners.link(old, new);
                }
            }
        }
    }

    fn by_content<K: Hash + Eq>(&mut self, group: impl Fn(&ResourceText<'f>) -> Option<K>) {
        let roots = |versions: &[ResourceText<'f>], chosen: &[usize]| -> Vec<Node<'f>> {
            chosen.iter().map(|&at| versions[at].document.root).collect()
        };
        for Group { old, new } in self.groups(group) {
            let partners = pair_resources(&roots(self.old, &old), &roots(self.new, &new));
            for (new, partner) in new.into_iter().zip(partners) {
                if let Some(at) = partner {
                    self.partners.link(old[at], new);
                }
            }
        }
    }

    fn groups<K: Hash + Eq>(&self, key: impl Fn(&ResourceText<'f>) -> Option<K>) -> Vec<Group> {
        self.partners.groups(|at| key(&self.old[at]), |at| key(&self.new[at]))
    }
}
