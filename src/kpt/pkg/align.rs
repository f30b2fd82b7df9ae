//! Following resources from file to file, so that each file can then be merged by itself.
//!
//! A resource that one side moved is moved on the other two sides as well. One that a side deleted is
//! settled here, because within one file a deletion cannot be told from a move.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::file_edits::FileEdits;
use super::pairing::{ResourceText, Surroundings, YamlFiles, rows, versions_in};
use super::policy::{OnConflict, Policy};
use super::yaml_file::YamlFile;
use super::{Snapshot, stamps};
use crate::edit::Editor;
use crate::edit::merge::{Cause, Conflict, ConflictRecord, Side, Sides};
use crate::kube::kpt::KPTFILE;
use crate::text::Result;
use crate::yaml::{Reading, Tree, Value};

/// The conflicts that were settled or that cannot be marked, each with its file.
type Conflicts = Vec<(PathBuf, ConflictRecord)>;

/// One resource on each side, cut out of its file.
type Documents = Sides<Tree<'static>>;

pub fn align(snapshots: &mut Sides<Snapshot>, policy: &Policy) -> Result<Conflicts> {
    let files = changed_yaml_files(snapshots.as_ref());
    let versions = files.as_ref().map(versions_in);
    let new_kinds = new_kinds(&versions);
    let mut aligner = Aligner { policy, new_kinds, edits: Sides::default(), conflicts: Vec::new() };
    for row in rows(&versions, &Surroundings::of(snapshots.as_ref())) {
        match (row.base, row.ours, row.theirs) {
            (Some(base), Some(ours), Some(theirs)) => aligner.kept(Sides { base, ours, theirs })?,
            (Some(base), Some(ours), None) => aligner.deleted(base, Side::Ours, ours),
            (Some(base), None, Some(theirs)) => aligner.deleted(base, Side::Theirs, theirs),
            (Some(base), None, None) => aligner.edits.base.remove(base),
            (None, Some(ours), Some(theirs)) => {
                aligner.edits.theirs.put(theirs, None, ours.path)?
            }
            (None, ..) => {}
        }
    }
    aligner.edits.base.apply(&files.base, &mut snapshots.base, None)?;
    aligner.edits.ours.apply(&files.ours, &mut snapshots.ours, Some(&files.base))?;
    aligner.edits.theirs.apply(&files.theirs, &mut snapshots.theirs, None)?;
    Ok(aligner.conflicts)
}

/// Those that some side has changed, and that every side can read.
fn changed_yaml_files(snapshots: Sides<&Snapshot>) -> Sides<YamlFiles> {
    let paths: BTreeSet<&PathBuf> = snapshots.all().into_iter().flat_map(Snapshot::keys).collect();
    let mut files = Sides::<YamlFiles>::default();
    for path in paths {
        let found = snapshots.map(|snapshot| snapshot.get(path));
        if path.ends_with(KPTFILE) || (found.base == found.ours && found.base == found.theirs) {
            continue;
        }
        let read = found.map(|file| YamlFile::of(path, file?));
        if read.as_ref().map(Option::is_some).all() == found.map(|it| it.is_some()).all() {
            files.base.extend(read.base.map(|it| (path.clone(), it)));
            files.ours.extend(read.ours.map(|it| (path.clone(), it)));
            files.theirs.extend(read.theirs.map(|it| (path.clone(), it)));
        }
    }
    files
}

/// For each side, the file and the kind of each resource that the base does not have there.
type NewKinds<'v> = Sides<HashSet<(&'v Path, &'v str)>>;

fn new_kinds<'v>(versions: &'v Sides<Vec<ResourceText<'_>>>) -> NewKinds<'v> {
    let old: HashSet<_> = versions.base.iter().map(|it| (it.path, &it.identity)).collect();
    versions.as_ref().map(|resources| {
        let new = resources.iter().filter(|it| !old.contains(&(it.path, &it.identity)));
        new.map(|it| (it.path, it.identity.kind.as_str())).collect()
    })
}

struct Aligner<'p, 'f> {
    policy: &'p Policy,
    new_kinds: NewKinds<'p>,
    edits: Sides<FileEdits<'f>>,
    conflicts: Conflicts,
}

impl<'f> Aligner<'_, 'f> {
    /// Puts a resource that every side has into one file. If both sides moved it, our move counts.
    ///
    /// ```text
    /// base      ours      theirs     becomes, on all three
    /// a.yaml    a.yaml    b.yaml     b.yaml
    /// a.yaml    c.yaml    b.yaml     c.yaml
    /// ```
    fn kept(&mut self, versions: Sides<&ResourceText<'f>>) -> Result<()> {
        let path = versions.map(|it| it.path).merged_or_ours();
        let mut edited = Sides::default();
        if versions.map(|it| it.document.text()).winner().is_none() {
            edited = self.prepare(versions, path).map_err(|error| error.in_file(path))?.map(Some);
        }
        self.edits.base.put(versions.base, edited.base, path)?;
        self.edits.ours.put(versions.ours, edited.ours, path)?;
        self.edits.theirs.put(versions.theirs, edited.theirs, path)
    }

    /// Gets a resource that both sides have changed ready for the merge of its file.
    fn prepare(&mut self, versions: Sides<&ResourceText<'f>>, path: &Path) -> Result<Documents> {
        let mut documents = versions.map(|it| it.document.detach()).all_ok()?;
        let local = versions.ours.document.root;
        documents.base = stamps::stamped_like(documents.base, local)?;
        documents.theirs = stamps::stamped_like(documents.theirs, local)?;
        let lists = self.policy.setters.protect(&mut documents)?;
        self.conflicts.extend(lists.into_iter().map(|it| (path.to_owned(), it)));
        let documents = self.agree_on("name", documents, path)?;
        self.agree_on("namespace", documents, path)
    }

    /// Gives a resource its final name or namespace on every side, so that the merge of its file cannot
    /// take it for another.
    ///
    /// ```yaml
    /// # Base      # Ours           # Theirs    # Becomes, on all three
    /// name: db    name: shop-db    name: db    name: shop-db
    /// ```
    fn agree_on(&mut self, field: &str, documents: Documents, path: &Path) -> Result<Documents> {
        let names = documents.as_ref().map(|it| it.root()?.own("metadata")?.own(field));
        let Some(names) = names.all_some() else { return Ok(documents) };
        let side = if let Some(side) = names.map(|name| name.text()).winner() {
            side
        } else if let Some(side) = self.policy.preferred_side(&Conflict::of_values(names)) {
            self.conflicts.push((path.to_owned(), ConflictRecord::of_field(names.ours, side)));
            side
        } else {
            return Ok(documents);
        };
        let name = Value::of(names[side], Reading::Kubernetes)?;
        let renamed = names.map(|node| {
            let mut editor = Editor::new(node.tree());
            editor.set(node, name.clone());
            editor.apply()
        });
        Ok(renamed.all_ok()?.zip(documents).map(|(new, old)| new.unwrap_or(old)))
    }

    /// Settles a resource that only `side` still has. It goes, unless that side has changed it.
    fn deleted(&mut self, base: &ResourceText<'f>, side: Side, survivor: &ResourceText<'f>) {
        let is_changed = !stamps::is_same_document(&base.document, &survivor.without_header());
        let winner = self.policy.winner();
        if is_changed {
            // The merge of its file marks it, but would take a new one there for the same resource.
            let is_replaced =
                self.new_kinds[side.other()].contains(&(base.path, &base.identity.kind));
            let can_be_marked = base.path == survivor.path && !is_replaced;
            if can_be_marked && self.policy.choice == Some(OnConflict::Mark) {
                return;
            }
            let conflict = ConflictRecord {
                cause: Cause::DeletedBy(side.other()),
                resource: Some(survivor.identity.clone()),
                field: None,
                settled_for: winner,
            };
            self.conflicts.push((survivor.path.to_owned(), conflict));
        }
        self.edits.base.remove(base);
        if !is_changed || winner.unwrap_or(Side::Ours) != side {
            self.edits[side].remove(survivor);
        }
    }
}
