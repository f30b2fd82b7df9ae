//! Following resources from file to file, so that each file can then be merged by itself.
//!
//! A resource that one side moved is moved on the other two sides as well. One that a side deleted is
//! settled here, because within one file a deletion cannot be told from a move.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::pairing::{ResourceText, Row, Surroundings, YamlFiles, rows, versions_in};
use super::policy::{OnConflict, Policy};
use super::yaml_file::YamlFile;
use super::{Snapshot, stamps};
use crate::edit::merge::{Cause, Conflict, ConflictRecord, Side, Sides};
use crate::edit::{Editor, Part, Stream};
use crate::kube::kpt::KPTFILE;
use crate::text::{Identity, Result};
use crate::yaml::{self, Kind, Reading, Tree, Value};

/// What is to be done to one side's files.
#[derive(Default)]
struct Edits<'f>(BTreeMap<&'f Path, FileEdits<'f>>);

#[derive(Default)]
struct FileEdits<'f> {
    /// By their numbers. `None` removes one.
    documents: HashMap<usize, Option<Tree<'static>>>,
    /// Each with the file that it comes from.
    arrivals: Vec<(Tree<'static>, &'f YamlFile)>,
}

/// Gives the conflicts that it settled or that cannot be marked, each with its file.
pub fn align(
    snapshots: &mut Sides<Snapshot>,
    policy: &Policy,
) -> Result<Vec<(PathBuf, ConflictRecord)>> {
    let files = changed_yaml_files(snapshots.as_ref());
    let versions = files.as_ref().map(versions_in);
    let surroundings = Surroundings::of(snapshots.as_ref());
    let newcomers = newcomers(&versions);
    let mut aligner = Aligner { policy, newcomers, edits: Sides::default(), conflicts: Vec::new() };
    for row in rows(&versions, &surroundings) {
        aligner.row(row)?;
    }
    let Aligner { edits, conflicts, .. } = aligner;
    edits.base.apply(&files.base, &mut snapshots.base, None)?;
    edits.ours.apply(&files.ours, &mut snapshots.ours, Some(&files.base))?;
    edits.theirs.apply(&files.theirs, &mut snapshots.theirs, None)?;
    Ok(conflicts)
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
        let read = found.map(|file| file.map(|it| YamlFile::of(path, it).ok_or(())).transpose());
        if let Ok(Sides { base, ours, theirs }) = read.all_ok() {
            files.base.extend(base.map(|it| (path.clone(), it)));
            files.ours.extend(ours.map(|it| (path.clone(), it)));
            files.theirs.extend(theirs.map(|it| (path.clone(), it)));
        }
    }
    files
}

/// The kinds of which each side has a new name in each file.
type Newcomers<'v> = Sides<HashSet<(&'v Path, &'v str)>>;

fn newcomers<'v>(versions: &'v Sides<Vec<ResourceText<'_>>>) -> Newcomers<'v> {
    let old: HashSet<_> = versions.base.iter().map(|it| (it.path, &it.identity)).collect();
    versions.as_ref().map(|resources| {
        let new = resources.iter().filter(|it| !old.contains(&(it.path, &it.identity)));
        new.map(|it| (it.path, it.identity.kind.as_str())).collect()
    })
}

struct Aligner<'p, 'f> {
    policy: &'p Policy,
    newcomers: Newcomers<'p>,
    edits: Sides<Edits<'f>>,
    conflicts: Vec<(PathBuf, ConflictRecord)>,
}

impl<'f> Aligner<'_, 'f> {
    fn row(&mut self, row: Row<'_, 'f>) -> Result<()> {
        match (row.base, row.ours, row.theirs) {
            (Some(base), Some(ours), Some(theirs)) => self.kept(Sides { base, ours, theirs })?,
            (Some(base), Some(ours), None) => self.deleted(base, Side::Ours, ours),
            (Some(base), None, Some(theirs)) => self.deleted(base, Side::Theirs, theirs),
            (Some(base), None, None) => self.edits.base.remove(base),
            (None, Some(ours), Some(theirs)) => self.edits.theirs.put(theirs, None, ours.path)?,
            (None, ..) => {}
        }
        Ok(())
    }

    fn kept(&mut self, versions: Sides<&ResourceText<'f>>) -> Result<()> {
        let Sides { base, ours, theirs } = versions;
        let home = if ours.path == base.path { theirs.path } else { ours.path };
        let mut edited = Sides::default();
        if versions.map(|it| it.document.text()).winner().is_none() {
            edited = self.prepare(versions, home).map_err(|error| error.in_file(home))?.map(Some);
        }
        self.edits.base.put(base, edited.base, home)?;
        self.edits.ours.put(ours, edited.ours, home)?;
        self.edits.theirs.put(theirs, edited.theirs, home)
    }

    /// For a resource that both sides have changed.
    fn prepare(
        &mut self,
        versions: Sides<&ResourceText<'f>>,
        home: &Path,
    ) -> Result<Sides<Tree<'static>>> {
        let mut documents = versions.map(|it| it.document.detach()).all_ok()?;
        let local = versions.ours.document.root;
        documents.base = stamps::stamped_like(documents.base, local)?;
        documents.theirs = stamps::stamped_like(documents.theirs, local)?;
        let mut conflicts = Vec::new();
        documents = self.policy.setters.protect(documents, &mut conflicts)?;
        for field in ["name", "namespace"] {
            documents = agree_on(field, documents, self.policy, &mut conflicts)?;
        }
        self.conflicts.extend(conflicts.into_iter().map(|it| (home.to_owned(), it)));
        Ok(documents)
    }

    /// For a resource that only `side` still has.
    fn deleted(&mut self, base: &ResourceText<'f>, side: Side, survivor: &ResourceText<'f>) {
        let mut stays = false;
        if !stamps::is_same_document(&base.document, &survivor.without_header()) {
            // The merge of its file marks it, but would take a newcomer there for the same resource.
            let is_replaced =
                self.newcomers[side.other()].contains(&(base.path, &base.identity.kind));
            if self.policy.choice == Some(OnConflict::Mark)
                && base.path == survivor.path
                && !is_replaced
            {
                return;
            }
            let winner = self.policy.winner();
            stays = winner.unwrap_or(Side::Ours) == side;
            let conflict = ConflictRecord {
                cause: Cause::DeletedBy(side.other()),
                resource: Some(survivor.identity.clone()),
                field: None,
                settled_for: winner,
            };
            self.conflicts.push((survivor.path.to_owned(), conflict));
        }
        self.edits.base.remove(base);
        if !stays {
            self.edits[side].remove(survivor);
        }
    }
}

/// Gives a resource its final name or namespace on every side, so that the merge of its file cannot
/// take it for another.
fn agree_on(
    field: &str,
    documents: Sides<Tree<'static>>,
    policy: &Policy,
    conflicts: &mut Vec<ConflictRecord>,
) -> Result<Sides<Tree<'static>>> {
    let names = documents.as_ref().map(|it| it.root()?.own("metadata")?.own(field));
    let Some(names) = names.all_some() else { return Ok(documents) };
    let side = match names.map(|name| name.text()).winner() {
        Some(side) => side,
        None => {
            let conflict = Conflict {
                cause: Cause::Values,
                ours: Some(names.ours),
                theirs: Some(names.theirs),
            };
            let Some(side) = policy.preferred_side(&conflict) else { return Ok(documents) };
            conflicts.push(ConflictRecord {
                cause: Cause::Values,
                resource: documents.ours.root().map(Identity::of),
                field: Some(names.ours.path().to_string()),
                settled_for: Some(side),
            });
            side
        }
    };
    let name = Value::of(names[side], Reading::Kubernetes)?;
    let renamed = names.map(|node| {
        let mut editor = Editor::new(node.tree());
        editor.set(node, name.clone());
        editor.apply()
    });
    let Sides { base, ours, theirs } = renamed.all_ok()?;
    Ok(Sides {
        base: base.unwrap_or(documents.base),
        ours: ours.unwrap_or(documents.ours),
        theirs: theirs.unwrap_or(documents.theirs),
    })
}

impl<'f> Edits<'f> {
    fn remove(&mut self, version: &ResourceText<'f>) {
        self.0.entry(version.path).or_default().documents.insert(version.number, None);
    }

    /// Has a resource end up in the file `home`, perhaps with `edited` text.
    fn put(
        &mut self,
        version: &ResourceText<'f>,
        edited: Option<Tree<'static>>,
        home: &'f Path,
    ) -> Result<()> {
        if version.path != home {
            let text = edited.as_ref().map_or(version.document.text(), Tree::text);
            let text = text.strip_prefix(version.header()).unwrap_or(text);
            let arrival = (yaml::parse(text.to_owned())?, version.file);
            self.0.entry(home).or_default().arrivals.push(arrival);
            self.remove(version);
        } else if edited.as_ref().is_some_and(|it| it.text() != version.document.text()) {
            self.0.entry(home).or_default().documents.insert(version.number, edited);
        }
        Ok(())
    }

    /// A file that is left with no data goes, unless it has comments that its `originals` lack and
    /// that no new file took over.
    fn apply(
        self,
        files: &YamlFiles,
        snapshot: &mut Snapshot,
        originals: Option<&YamlFiles>,
    ) -> Result<()> {
        let new_files = self.0.iter().filter(|(path, _)| !files.contains_key(**path));
        let models = new_files.filter_map(|(_, edits)| edits.arrivals.first());
        let moved_headers: HashSet<&str> =
            models.map(|&(_, model)| yaml::header(model.tree.text()).trim()).collect();
        for (path, edits) in self.0 {
            let bytes = edits.carry_out(files.get(path)).map_err(|error| error.in_file(path))?;
            let tree = YamlFile::parse(&bytes)?.tree;
            let has_own_comment = || {
                let Some(originals) = originals else { return false };
                let known: HashSet<&str> =
                    originals.get(path).iter().flat_map(|it| it.tree.comment_texts()).collect();
                tree.comment_texts().any(|it| !known.contains(it))
                    && !moved_headers.contains(tree.text().trim())
            };
            if tree.roots().any(|root| root.kind() != Kind::Empty) || has_own_comment() {
                snapshot.entry(path.to_owned()).or_default().bytes = bytes;
            } else {
                snapshot.remove(path);
            }
        }
        Ok(())
    }
}

impl FileEdits<'_> {
    fn carry_out(&self, file: Option<&YamlFile>) -> Result<Vec<u8>> {
        let arrivals = self.arrivals.iter().map(|(tree, _)| tree);
        let Some(file) = file else {
            // The file may have been renamed, so it is made like the one that it comes from.
            let Some((_, model)) = self.arrivals.first() else { return Ok(Vec::new()) };
            let header = yaml::header(model.tree.text());
            return Ok(model.source.encode([header, &Stream::join(arrivals)?].concat()));
        };
        let stream = Stream::of(&file.tree);
        let own =
            (0..stream.documents().len()).filter_map(|number| match self.documents.get(&number) {
                None => Some(Part::Kept(number)),
                Some(edited) => edited.as_ref().map(|tree| Part::Edited(number, tree)),
            });
        let parts: Vec<Part<'_>> = own.chain(arrivals.map(Part::New)).collect();
        Ok(stream
            .rebuild(&parts)?
            .map_or_else(|| file.source.bytes(), |text| file.source.encode(text)))
    }
}
