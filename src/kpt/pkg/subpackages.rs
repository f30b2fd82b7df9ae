//! Making three versions of a subpackage comparable.
//!
//! Upstream holds a subpackage in full, or as a stub: a Kptfile that says what to fetch. A copy always
//! has it in full. Beside a full copy, a stub would pass for the deletion of every file.

use std::path::Path;

use super::kptfile::{Upstream, lock_in, upstream_in};
use super::snapshot::{copy_folder, files_in, replace_folder, subpackage_folders};
use super::{OnConflict, Snapshot, Strategy, Updater};
use crate::edit::merge::Sides;
use crate::text::Result;

fn stub_in(files: &Snapshot, folder: &Path) -> Option<Upstream> {
    upstream_in(files, folder).filter(|it| it.lock.is_none())
}

impl Updater<'_> {
    pub(super) fn make_subpackages_comparable(
        &mut self,
        sides: &mut Sides<Snapshot>,
        root: &Path,
    ) -> Result<()> {
        let mut folders =
            [subpackage_folders(&sides.ours), subpackage_folders(&sides.theirs)].concat();
        folders.sort();
        folders.dedup();
        for folder in folders {
            let was_stub = stub_in(&sides.base, &folder).is_some();
            if let Some(stub) = stub_in(&sides.theirs, &folder) {
                // Two stubs merge as Kptfiles, and the subpackage's own update does the rest.
                if was_stub || files_in(&sides.base, &folder).next().is_none() {
                    continue;
                }
                let files =
                    self.moved_to(copy_folder(&sides.theirs, &folder), stub, &root.join(&folder))?;
                replace_folder(&mut sides.theirs, &folder, files);
            }
            let (Some(old), Some(ours)) =
                (upstream_in(&sides.base, &folder), lock_in(&sides.ours, &folder))
            else {
                continue;
            };
            // What its own updates have brought since then is no local change.
            let commits = sides.as_ref().map(|it| lock_in(it, &folder).map(|lock| lock.commit));
            let has_followed_its_branch =
                old.lock.as_ref().is_some_and(|it| it.address == ours.address)
                    && commits.winner().is_none();
            if was_stub || has_followed_its_branch {
                let pinned = Upstream { address: ours.address.at(&ours.commit), ..old.clone() };
                let mut files =
                    self.moved_to(copy_folder(&sides.base, &folder), pinned, &root.join(&folder))?;
                Upstream { lock: Some(ours), ..old }.write(&mut files)?;
                replace_folder(&mut sides.base, &folder, files);
            }
        }
        Ok(())
    }

    /// A subpackage of upstream's at the version that `upstream` names. The user has no work in it.
    fn moved_to(&mut self, files: Snapshot, upstream: Upstream, root: &Path) -> Result<Snapshot> {
        let mut updater = Updater::new(self.fetcher, Some(OnConflict::Theirs));
        updater.update_own_files(files, upstream, Strategy::ResourceMerge, root)
    }
}
