//! Which resources of three snapshots are versions of one another.
//!
//! Only evidence counts, and likeness is none: two RoleBindings may differ in nothing but whom they
//! name. What stays unpaired was deleted and added, so the other side's change to it is a conflict.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::overlays::{overlay_folders, patch_files};
use super::snapshot::package_folders;
use super::yaml_file::YamlFile;
use super::{Snapshot, stamps};
use crate::edit::merge::{Side, Sides};
use crate::edit::reconcile::{Group, Partners};
use crate::edit::{DocumentText, Stream};
use crate::kpt::functions::setters::is_marked;
use crate::kube::kpt::{self, KPTFILE};
use crate::text::Identity;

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

type Row<'v, 'f> = Sides<Option<&'v ResourceText<'f>>>;

impl<'f> ResourceText<'f> {
    pub fn header(&self) -> &'f str {
        if self.number == 0 { self.file.header() } else { "" }
    }

    pub fn without_header(&self) -> DocumentText<'f> {
        let mut document = self.document.clone();
        document.span.start += self.header().len();
        document
    }

    /// The setter's marker on its name or namespace, which stays the same when `set` renames it.
    fn marker(&self, field: &str) -> Option<&'f str> {
        self.document.root.at(&["metadata", field]).filter(|it| is_marked(*it))?.line_comment_text()
    }

    /// Its kind, namespace and name, with markers in place of what setters give.
    fn pattern(&self) -> [&str; 3] {
        let Identity { kind, namespace, name, .. } = &self.identity;
        [kind, self.marker("namespace").unwrap_or(namespace), self.marker("name").unwrap_or(name)]
    }

    /// Its kind, with the namespace and name that kpt's stamp records, or else its own.
    fn origin(&self) -> [String; 3] {
        let Identity { kind, namespace, name, .. } = self.identity.clone();
        let [namespace, name] = kpt::stamped_name(self.document.root).unwrap_or([namespace, name]);
        [kind, if kpt::is_no_namespace(&namespace) { String::new() } else { namespace }, name]
    }

    fn has_stamp(&self) -> bool {
        kpt::stamped_name(self.document.root).is_some()
    }
}

/// What the rest of a package says of how its resources may have moved or been renamed.
pub struct Surroundings {
    /// The folders of packages and overlays. No resource is followed out of one.
    scopes: HashSet<PathBuf>,
    /// No patch is followed out of its file.
    patches: HashSet<PathBuf>,
    /// The images of the local pipelines' mutators.
    functions: Vec<String>,
}

impl Surroundings {
    pub fn of(snapshots: Sides<&Snapshot>) -> Surroundings {
        let all = || snapshots.all().into_iter();
        let mut functions = Vec::new();
        for (_, file) in snapshots.ours.iter().filter(|(path, _)| path.ends_with(KPTFILE)) {
            let Ok(kptfile) = YamlFile::parse(&file.bytes).and_then(|it| it.value()) else {
                continue;
            };
            let steps = kptfile.at(&["pipeline", "mutators"]).into_iter().flat_map(|it| it.items());
            functions.extend(steps.map(|step| step.text_at(&["image"]).to_owned()));
        }
        let scopes = all().flat_map(package_folders).chain(all().flat_map(overlay_folders));
        let patches = all().flat_map(patch_files).collect();
        Surroundings { scopes: scopes.collect(), patches, functions }
    }

    /// The folder within which a resource may have moved. `None` for a patch.
    fn scope_of<'f>(&self, resource: &ResourceText<'f>) -> Option<&'f Path> {
        if self.patches.contains(resource.path) {
            return None;
        }
        let scope = resource.path.ancestors().skip(1).find(|it| self.scopes.contains(*it));
        Some(scope.unwrap_or(Path::new("")))
    }

    /// For two resources of one kind in one place.
    fn is_renamed_by_function(&self, old: &ResourceText<'_>, new: &ResourceText<'_>) -> bool {
        let runs = |function: &str| self.functions.iter().any(|image| image.contains(function));
        (old.identity.kind == "Namespace" && runs("set-namespace"))
            || (new.identity.name.contains(&old.identity.name) && runs("ensure-name-substring"))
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
    surroundings: &Surroundings,
) -> Vec<Row<'v, 'f>> {
    let mut rows: Vec<Row<'v, 'f>> =
        versions.base.iter().map(|it| Sides { base: Some(it), ..Sides::default() }).collect();
    let mut additions = Sides::<Vec<&ResourceText<'f>>>::default();
    for side in Side::BOTH {
        let partners = pair(&versions.base, &versions[side], surroundings);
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
    for side in Side::BOTH {
        additions[side].retain(|it| !surroundings.patches.contains(it.path));
    }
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

/// For each of `new`, which of `old` it is.
fn pair<'v, 'f>(
    old: &'v [ResourceText<'f>],
    new: &'v [ResourceText<'f>],
    surroundings: &Surroundings,
) -> Vec<Option<usize>> {
    let mut pairing = Pairing { old, new, partners: Partners::none(old.len(), new.len()) };
    let scope = |it: &ResourceText<'f>| surroundings.scope_of(it);
    let always = |_: &ResourceText<'f>, _: &ResourceText<'f>| true;
    let is_stamped =
        |old: &ResourceText<'f>, new: &ResourceText<'f>| old.has_stamp() || new.has_stamp();

    // In one file.
    pairing.namesakes_in_order();
    pairing.by_key(|it| Some((it.path, it.document.text())), always);
    pairing.by_key(|it| Some((it.path, it.pattern())), always);
    pairing.by_key(|it| Some((it.path, it.origin())), is_stamped);
    pairing.by_key(|it| Some((it.path, &it.identity.kind, it.marker("name")?)), always);
    // In one folder.
    pairing.by_key(|it| Some((scope(it)?, it.path.parent(), it.identity.key())), always);
    pairing.by_key(|it| Some((scope(it)?, it.path.parent(), it.pattern())), always);
    // Across folders.
    pairing.by_key(|it| Some((scope(it)?, it.origin())), is_stamped);
    pairing.by_key(|it| Some((scope(it)?, it.marker("name")?, it.pattern())), always);
    pairing.by_key(
        |it| Some((scope(it)?, &it.identity)),
        |old, new| stamps::is_same_document(&old.document, &new.without_header()),
    );
    // In place, with the new namespace or name that a render gives.
    pairing.by_key(|it| Some((it.path, &it.identity.kind, &it.identity.name)), always);
    pairing.by_key(
        |it| Some((it.path, &it.identity.kind, it.number)),
        |old, new| surroundings.is_renamed_by_function(old, new),
    );
    pairing.partners.into_vec()
}

struct Pairing<'v, 'f> {
    old: &'v [ResourceText<'f>],
    new: &'v [ResourceText<'f>],
    partners: Partners,
}

impl<'v, 'f> Pairing<'v, 'f> {
    /// Those with one identity in one file pair in their order, unless some have come or gone.
    fn namesakes_in_order(&mut self) {
        for Group { old, new } in self.groups(|it| Some((it.path, &it.identity))) {
            if old.len() == new.len() {
                for (old, new) in old.into_iter().zip(new) {
                    self.partners.link(old, new);
                }
            }
        }
    }

    /// Pairs two that alone have their key. Any choice among more would be a guess.
    fn by_key<K: Hash + Eq>(
        &mut self,
        key: impl Fn(&'v ResourceText<'f>) -> Option<K>,
        is_same: impl Fn(&ResourceText<'f>, &ResourceText<'f>) -> bool,
    ) {
        for group in self.groups(key) {
            if let (&[old], &[new]) = (&group.old[..], &group.new[..])
                && is_same(&self.old[old], &self.new[new])
            {
                self.partners.link(old, new);
            }
        }
    }

    fn groups<K: Hash + Eq>(&self, key: impl Fn(&'v ResourceText<'f>) -> Option<K>) -> Vec<Group> {
        self.partners.groups(|at| key(&self.old[at]), |at| key(&self.new[at]))
    }
}
