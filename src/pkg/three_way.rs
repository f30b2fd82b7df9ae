//! Merging three snapshots of a package into one.
//!
//! `merge` knows only files, so the snapshots are first rewritten until each file can be merged by
//! itself:
//!
//! 1. `update` has given all three Kptfiles the copy's name and its new upstream.
//! 2. A subpackage that one side deleted, or that each moved to another version, is settled whole.
//! 3. `align` puts each resource in the same file on all sides, and settles the deleted ones. One that
//!    both sides changed gets the local stamps, and its final name and namespace.
//! 4. Each file is merged: YAML by its structure, other text by its lines, and a binary file whole.
//!
//! A setter's local value is protected at three points:
//!
//! | When | By | Against |
//! |---|---|---|
//! | Before a document's merge | `LocalSetters::protect` | A list that is a mixture, and a marker's new pattern |
//! | During it | `Policy::judge` | Upstream's new value |
//! | After all merges | `ChosenValues::restore` | Upstream's moving the setter to another config |

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::align::align;
use super::kptfile::Upstream;
use super::policy::{OnConflict, Policy};
use super::setters::ChosenValues;
use super::snapshot::{copy_folder, files_in, replace_folder, subpackage_folders};
use super::yaml_file::YamlFile;
use super::{File, Snapshot, compare, stamps};
use crate::diagnostic::{Report, Result};
use crate::files;
use crate::kube::kpt::KPTFILE;
use crate::merge::{self, Cause, Markers, Merged, Side, Sides};
use crate::text::Source;

/// `root` is what reports call the package's folder. An error among them is a marked conflict.
pub fn merge(
    mut snapshots: Sides<Snapshot>,
    choice: Option<OnConflict>,
    root: &Path,
    reports: &mut Vec<Report>,
) -> Result<Snapshot> {
    let mut merger = Merger { policy: Policy::new(choice, &snapshots.ours), root, reports };
    let chosen_values = ChosenValues::of(&snapshots.base, &snapshots.ours);
    merger.settle_deleted_subpackages(&mut snapshots);
    merger.settle_moved_subpackages(&mut snapshots);
    for (path, conflict) in align(&mut snapshots, &merger.policy)? {
        merger.tell(&path, conflict.report());
    }
    let paths: BTreeSet<&PathBuf> = snapshots.ours.keys().chain(snapshots.theirs.keys()).collect();
    let mut merged = Snapshot::new();
    for path in paths {
        let file = merger.file(path, snapshots.as_ref().map(|it| it.get(path)));
        if let Some(file) = file.map_err(|error| error.in_file(root.join(path)))? {
            merged.insert(path.clone(), file);
        }
    }
    chosen_values.restore(&mut merged)?;
    Ok(merged)
}

struct Merger<'a> {
    policy: Policy,
    root: &'a Path,
    reports: &'a mut Vec<Report>,
}

impl Merger<'_> {
    fn tell(&mut self, path: &Path, report: Report) {
        self.reports.push(report.in_file(self.root.join(path)));
    }

    /// A subpackage stays or goes as a whole, since a part of one is of no use.
    fn settle_deleted_subpackages(&mut self, snapshots: &mut Sides<Snapshot>) {
        for folder in subpackage_folders(&snapshots.base) {
            let is_gone = |side: &Side| files_in(&snapshots[*side], &folder).next().is_none();
            let Some(deleter) = Side::BOTH.into_iter().find(is_gone) else { continue };
            let survivor = deleter.other();
            let [old, new] =
                [&snapshots.base, &snapshots[survivor]].map(|it| copy_folder(it, &folder));
            if old.is_empty() || new.is_empty() || compare::changed_paths(&old, &new).is_empty() {
                continue;
            }
            let Some(winner) = self.policy.outside_fields() else { continue };
            self.tell(&folder, Cause::DeletedBy(deleter).report("the subpackage", Some(winner)));
            replace_folder(&mut snapshots.base, &folder, Snapshot::new());
            if winner == deleter {
                replace_folder(&mut snapshots[survivor], &folder, Snapshot::new());
            }
        }
    }

    /// Where the user gave a fetched subpackage one new version and upstream gave it another, a merge
    /// would be a mixture that neither lock describes. kpt too keeps the user's.
    fn settle_moved_subpackages(&mut self, snapshots: &mut Sides<Snapshot>) {
        if self.policy.outside_fields() != Some(Side::Ours) {
            return;
        }
        for folder in subpackage_folders(&snapshots.base) {
            let path = folder.join(KPTFILE);
            let lock_in =
                |files: &Snapshot| Upstream::read(&files.get(&path)?.bytes, &path).ok()??.lock;
            let Some(locks) = snapshots.as_ref().map(lock_in).all_some() else { continue };
            if locks.ours.address != locks.base.address
                && locks.as_ref().map(|it| &it.commit).winner().is_none()
            {
                self.tell(
                    &folder,
                    Cause::Values.report("the subpackage's version", Some(Side::Ours)),
                );
                replace_folder(
                    &mut snapshots.theirs,
                    &folder,
                    copy_folder(&snapshots.base, &folder),
                );
            }
        }
    }

    /// `None` for a file that is deleted.
    fn file(&mut self, path: &Path, files: Sides<Option<&File>>) -> Result<Option<File>> {
        if let Some(side) = files.winner() {
            return Ok(files[side].cloned());
        }
        if let Some(base) = files.base
            && let Some(deleter) = Side::BOTH.into_iter().find(|&side| files[side].is_none())
            && let Some(survivor) = files[deleter.other()]
        {
            if stamps::is_same_file(path, base, survivor) {
                return Ok(None);
            }
            let cannot_be_marked = is_binary(path, &survivor.bytes).then_some(Side::Ours);
            if let Some(winner) = self.policy.outside_fields().or(cannot_be_marked) {
                self.tell(path, Cause::DeletedBy(deleter).report("the file", Some(winner)));
                return Ok(files[winner].cloned());
            }
        }
        let modes = files.map(|file| file.is_some_and(|it| it.is_executable));
        let bytes = self.content(path, files.map(|file| file.map_or(&[][..], |it| &it.bytes)))?;
        Ok(Some(File { bytes, is_executable: modes[modes.winner().unwrap_or(Side::Ours)] }))
    }

    fn content(&mut self, path: &Path, versions: Sides<&[u8]>) -> Result<Vec<u8>> {
        if let Some(side) = versions.winner() {
            return Ok(versions[side].to_vec());
        }
        if versions.all().iter().any(|bytes| is_binary(path, bytes)) {
            let winner = self.policy.outside_fields().unwrap_or(Side::Ours);
            self.tell(path, Cause::Values.report("this binary file", Some(winner)));
            return Ok(versions[winner].to_vec());
        }
        let merged = if path.ends_with(KPTFILE) {
            self.kptfile(path, versions)?
        } else if files::has_yaml_name(path) {
            self.yaml(versions)?
        } else {
            merge::merge_text(versions, &|_| self.policy.outside_fields(), &markers())?
        };
        for report in merged.reports() {
            self.tell(path, report);
        }
        Ok(merged.bytes)
    }

    fn yaml(&self, versions: Sides<&[u8]>) -> Result<Merged> {
        merge::merge(versions, &|clash| self.policy.judge(clash), &markers())
    }

    fn kptfile(&mut self, path: &Path, versions: Sides<&[u8]>) -> Result<Merged> {
        let Ok(files) = versions.map(YamlFile::parse).all_ok() else { return self.yaml(versions) };
        if files.as_ref().all().iter().any(|it| it.tree.documents().len() != 1) {
            return self.yaml(versions);
        }
        let mut conflicts = Vec::new();
        let trees = self
            .policy
            .setters
            .protect(files.as_ref().map(|it| it.tree.clone()), &mut conflicts)?;
        for conflict in conflicts {
            self.tell(path, conflict.report());
        }
        let ours = files.ours.source.encode(trees.ours.text().to_owned());
        let theirs = files.theirs.source.encode(trees.theirs.text().to_owned());
        self.yaml(Sides { base: versions.base, ours: &ours, theirs: &theirs })
    }
}

fn markers() -> Markers {
    Markers { size: Markers::USUAL_SIZE, ours: "local".to_owned(), theirs: "upstream".to_owned() }
}

/// YAML in UTF-16 has zeros too.
fn is_binary(path: &Path, bytes: &[u8]) -> bool {
    bytes.contains(&0) && !(files::has_yaml_name(path) && Source::decode(bytes.to_vec()).is_ok())
}
