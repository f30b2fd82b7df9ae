//! Merging three snapshots of a package into one.
//!
//! `merge` knows only files, so the snapshots are first rewritten until each file can be merged by
//! itself:
//!
//! 1. `update` has given all three Kptfiles the copy's name and its new upstream.
//! 2. A subpackage that one side deleted, or that each moved to another version, is settled whole.
//!    So is an overlay that the user deleted.
//! 3. `align` puts each resource in the same file on all sides, and settles the deleted ones. One that
//!    both sides changed gets the local stamps, and its final name and namespace.
//! 4. Each file is merged: YAML by its structure, other text by its lines, and a binary file whole.
//!
//! A setter's local value is protected at three points:
//!
//! | When | By | Against |
//! |---|---|---|
//! | Before a document's merge | `LocalSetters::protect` | A list that is a mixture, and a marker's new pattern |
//! | During it | `Policy::preferred_side` | Upstream's new value |
//! | After all merges | `ChosenValues::restore` | Upstream's moving the setter to another config |

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::align::align;
use super::kptfile::lock_in;
use super::overlays::overlay_folders;
use super::policy::{OnConflict, Policy};
use super::setters::ChosenValues;
use super::snapshot::{copy_folder, files_in, replace_folder, subpackage_folders};
use super::yaml_file::YamlFile;
use super::{File, Snapshot, compare, stamps};
use crate::edit::merge::{Cause, Markers, Merged, Merger, Side, Sides};
use crate::host::files;
use crate::kube::kpt::KPTFILE;
use crate::kube::kustomization;
use crate::text::{Code, Report, Result, Severity, Source};

/// `root` is what reports call the package's folder. An error among them is an open conflict.
pub fn merge(
    mut snapshots: Sides<Snapshot>,
    choice: Option<OnConflict>,
    root: &Path,
    reports: &mut Vec<Report>,
) -> Result<Snapshot> {
    let mut merger = PackageMerger { policy: Policy::new(choice, &snapshots.ours), root, reports };
    let chosen_values = ChosenValues::of(&snapshots.base, &snapshots.ours);
    merger.pass_over_deleted_overlays(&mut snapshots);
    merger.settle_deleted_subpackages(&mut snapshots);
    merger.settle_moved_subpackages(&mut snapshots);
    for (path, conflict) in align(&mut snapshots, &merger.policy)? {
        merger.tell_unmarked(&path, conflict.report());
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

struct PackageMerger<'a> {
    policy: Policy,
    root: &'a Path,
    reports: &'a mut Vec<Report>,
}

impl PackageMerger<'_> {
    fn tell(&mut self, path: &Path, report: Report) {
        self.reports.push(report.in_file(self.root.join(path)));
    }

    /// Tells of a conflict that gets no markers. If it is open, ours stays.
    fn tell_unmarked(&mut self, path: &Path, mut report: Report) {
        if report.severity == Severity::Error && self.policy.choice == Some(OnConflict::Mark) {
            report = report
                .help("markers cannot show this, so yours stays; `pkg diff` shows upstream's");
        }
        self.tell(path, report);
    }

    /// An overlay that the user has deleted is not deployed, so changes to it concern nobody. One
    /// whose files have turned up elsewhere may have moved, and is left to conflict.
    fn pass_over_deleted_overlays(&mut self, snapshots: &mut Sides<Snapshot>) {
        if self.policy.choice.is_some() {
            return;
        }
        let Sides { base, ours, theirs } = snapshots;
        let added = ours
            .iter()
            .filter(|(path, _)| !base.contains_key(*path) && !kustomization::has_its_name(path));
        let added: HashSet<&[u8]> = added.map(|(_, file)| &file.bytes[..]).collect();
        for folder in overlay_folders(base) {
            if files_in(ours, &folder).next().is_some()
                || files_in(base, &folder).any(|(_, file)| added.contains(&file.bytes[..]))
            {
                continue;
            }
            let [old, new] = [&*base, &*theirs].map(|it| copy_folder(it, &folder));
            if !new.is_empty() && old != new {
                let message =
                    "you deleted this overlay, so upstream's changes to it are passed over";
                self.tell(&folder, Report::warning(message).coded(Code::Conflict));
                replace_folder(theirs, &folder, old);
            }
        }
    }

    /// A subpackage stays or goes as a whole, since a part of one is of no use.
    fn settle_deleted_subpackages(&mut self, snapshots: &mut Sides<Snapshot>) {
        for folder in subpackage_folders(&snapshots.base) {
            let is_gone = |side: &Side| files_in(&snapshots[*side], &folder).next().is_none();
            let Some(deleter) = Side::BOTH.into_iter().find(is_gone) else { continue };
            let survivor = deleter.other();
            let [old, new] =
                [&snapshots.base, &snapshots[survivor]].map(|it| copy_folder(it, &folder));
            if old.is_empty()
                || !compare::changed_paths(&old, &new).iter().any(|it| new.contains_key(*it))
            {
                continue;
            }
            let winner = self.policy.winner();
            self.tell_unmarked(&folder, Cause::DeletedBy(deleter).report("the subpackage", winner));
            replace_folder(&mut snapshots.base, &folder, Snapshot::new());
            if winner.unwrap_or(Side::Ours) == deleter {
                replace_folder(&mut snapshots[survivor], &folder, Snapshot::new());
            }
        }
    }

    /// Where the user gave a fetched subpackage one new version and upstream gave it another, a merge
    /// would be a mixture that neither lock describes. kpt too keeps the user's.
    fn settle_moved_subpackages(&mut self, snapshots: &mut Sides<Snapshot>) {
        if self.policy.winner() != Some(Side::Ours) {
            return;
        }
        for folder in subpackage_folders(&snapshots.base) {
            let locks = snapshots.as_ref().map(|files| lock_in(files, &folder));
            let Some(locks) = locks.all_some() else { continue };
            if locks.ours.address != locks.base.address
                && locks.as_ref().map(|it| &it.commit).winner().is_none()
            {
                let report = Cause::Values.report("the subpackage's version", Some(Side::Ours));
                self.tell(&folder, report);
                let old = copy_folder(&snapshots.base, &folder);
                replace_folder(&mut snapshots.theirs, &folder, old);
            }
        }
    }

    /// `None` for a file that is deleted.
    fn file(&mut self, path: &Path, files: Sides<Option<&File>>) -> Result<Option<File>> {
        if let Some(side) = files.winner() {
            return Ok(files[side].cloned());
        }
        let contents = files.map(|file| file.map_or(&[][..], |it| &it.bytes));
        if let Some(base) = files.base
            && let Some(deleter) = Side::BOTH.into_iter().find(|&side| files[side].is_none())
            && let Some(survivor) = files[deleter.other()]
        {
            if stamps::is_same_file(path, base, survivor) {
                return Ok(None);
            }
            let winner = self.policy.winner();
            let report = Cause::DeletedBy(deleter).report("the file", winner);
            if winner.is_some() || contents.all().iter().any(|bytes| is_binary(path, bytes)) {
                self.tell_unmarked(path, report);
                return Ok(files[winner.unwrap_or(Side::Ours)].cloned());
            }
            self.tell(path, report);
            let bytes = Merger { preference: &|_| None, markers: &markers() }.text(contents)?.bytes;
            return Ok(Some(File { bytes, is_executable: survivor.is_executable }));
        }
        let modes = files.map(|file| file.is_some_and(|it| it.is_executable));
        let bytes = self.content(path, contents)?;
        Ok(Some(File { bytes, is_executable: modes.merged_or_ours() }))
    }

    fn content(&mut self, path: &Path, versions: Sides<&[u8]>) -> Result<Vec<u8>> {
        if let Some(side) = versions.winner() {
            return Ok(versions[side].to_vec());
        }
        if versions.all().iter().any(|bytes| is_binary(path, bytes)) {
            let winner = self.policy.winner();
            self.tell_unmarked(path, Cause::Values.report("this binary file", winner));
            return Ok(versions[winner.unwrap_or(Side::Ours)].to_vec());
        }
        let merged = if path.ends_with(KPTFILE) {
            self.kptfile(path, versions)?
        } else if files::has_yaml_name(path) {
            self.yaml(path, versions)?
        } else {
            Merger { preference: &|_| self.policy.winner(), markers: &markers() }.text(versions)?
        };
        for report in merged.reports() {
            self.tell(path, report);
        }
        Ok(merged.bytes)
    }

    fn yaml(&self, path: &Path, versions: Sides<&[u8]>) -> Result<Merged> {
        Merger { preference: &|it| self.policy.preferred_side(it), markers: &markers() }
            .yaml(path, versions)
    }

    fn kptfile(&mut self, path: &Path, versions: Sides<&[u8]>) -> Result<Merged> {
        let Ok(files) = versions.map(YamlFile::parse).all_ok() else {
            return self.yaml(path, versions);
        };
        if files.as_ref().all().iter().any(|it| it.tree.documents().len() != 1) {
            return self.yaml(path, versions);
        }
        let mut trees = files.as_ref().map(|it| it.tree.clone());
        for conflict in self.policy.setters.protect(&mut trees)? {
            self.tell(path, conflict.report());
        }
        let ours = files.ours.source.encode(trees.ours.text().to_owned());
        let theirs = files.theirs.source.encode(trees.theirs.text().to_owned());
        self.yaml(path, Sides { base: versions.base, ours: &ours, theirs: &theirs })
    }
}

fn markers() -> Markers {
    Markers { size: Markers::USUAL_SIZE, ours: "local".to_owned(), theirs: "upstream".to_owned() }
}

/// YAML in UTF-16 has zeros too.
fn is_binary(path: &Path, bytes: &[u8]) -> bool {
    bytes.contains(&0) && !(files::has_yaml_name(path) && Source::decode(bytes.to_vec()).is_ok())
}
