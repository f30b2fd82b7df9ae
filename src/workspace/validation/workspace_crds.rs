//! The CRDs of a workspace, kept up to date with no word from anyone that a file has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use foldhash::HashMap;
use indexmap::IndexSet;

use super::crds;
use crate::host::files;
use crate::kube::{Crd, Types};
use crate::text::{Report, Result};
use crate::workspace::config::{self, ConfiguredFile, Job, Resolver};

/// A workspace that is listed in this time is listed again for every keystroke.
const QUICK_LISTING: Duration = Duration::from_millis(2);
/// A file that was written so lately may be written again and show the same time.
const CLOCK_TICK: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct WorkspaceCrds {
    /// The folders that `validate` would be given.
    pub roots: Vec<PathBuf>,
    /// Those of the texts that an editor holds, which beat the disk's.
    unsaved: BTreeMap<PathBuf, Vec<Crd>>,
    saved: HashMap<PathBuf, Saved>,
    /// What the roots held, if they are too large to be listed each time.
    listing: Option<Listing>,
}

struct Saved {
    stamp: Option<Stamp>,
    crds: Result<Vec<Crd>>,
}

/// A file's time and size.
type Stamp = (SystemTime, u64);

#[derive(Default)]
struct Listing {
    /// Those that configs name come first, so that the others beat them.
    files_with_crds: IndexSet<PathBuf>,
    is_quick: bool,
}

impl WorkspaceCrds {
    pub(super) fn distrust_listing(&mut self) {
        self.listing = None;
    }

    /// Takes an editor's text for the file's, and says whether that may matter to other files.
    pub(super) fn set_unsaved(&mut self, path: &Path, text: &str) -> bool {
        // While a CRD is half typed, its last good version stands.
        let Ok(crds) = crds::in_text(text, path) else { return false };
        let has_crds = !crds.is_empty();
        let old = self.unsaved.insert(path.to_owned(), crds);
        has_crds || old.map_or_else(|| self.has_saved_crds(path), |old| !old.is_empty())
    }

    /// Goes back to the disk's text, and says whether that may matter to other files.
    pub(super) fn drop_unsaved(&mut self, path: &Path) -> bool {
        self.unsaved.remove(path).is_some_and(|old| !old.is_empty()) || self.has_saved_crds(path)
    }

    /// The types that `file` is judged by, and what is wrong with the CRDs that its config names.
    pub fn types_for(&mut self, file: &ConfiguredFile) -> (Types, Vec<Report>) {
        let (mut types, mut failures) = (Types::default(), Vec::new());
        for path in file.schema_store().into_iter().flat_map(crds::stored_files) {
            match self.in_file(&absolute(&path)) {
                Ok(crds) => types.extend(crds),
                Err(failure) => failures.push(failure),
            }
        }
        for path in &file.validate_settings().crds {
            match self.named_by_config(path) {
                Ok(crds) => types.extend(crds),
                Err(failure) => failures.push(failure),
            }
        }
        let listing = self.listing.take().unwrap_or_else(|| self.list());
        for path in &listing.files_with_crds {
            types.extend(self.in_file(path).unwrap_or_default());
        }
        for (path, crds) in &self.unsaved {
            if !crds.is_empty() && !listing.files_with_crds.contains(path) && !is_excluded(path) {
                types.extend(crds.clone());
            }
        }
        self.listing = Some(listing).filter(|listing| !listing.is_quick);
        (types, failures)
    }

    fn named_by_config(&mut self, path: &Path) -> Result<Vec<Crd>> {
        let paths = crds::files_at(&absolute(path))?;
        crds::at_least_one(path, paths.iter().map(|file| self.in_file(file)).collect())
    }

    fn list(&mut self) -> Listing {
        let start = Instant::now();
        let Ok(resolver) = Resolver::nearest() else { return Listing::default() };
        let found = config::find_files(&self.roots, &Arc::new(resolver), Job::Validate).files;
        let named: BTreeSet<PathBuf> =
            found.iter().flat_map(|it| it.validate_settings().crds).collect();
        let named = named.into_iter().flat_map(|it| crds::files_at(&absolute(&it))).flatten();
        let paths = named.chain(found.iter().map(|file| file.path.clone()));
        let stamped: Vec<_> = paths.map(|path| (stamp(&path), path)).collect();

        let mut listing =
            Listing { is_quick: start.elapsed() < QUICK_LISTING, ..Listing::default() };
        for (stamp, path) in stamped {
            if self.on_disk(&path, stamp).as_ref().is_ok_and(|crds| !crds.is_empty()) {
                listing.files_with_crds.insert(path);
            }
        }
        listing
    }

    fn in_file(&mut self, path: &Path) -> Result<Vec<Crd>> {
        match self.unsaved.get(path) {
            Some(crds) => Ok(crds.clone()),
            None => self.on_disk(path, stamp(path)).clone(),
        }
    }

    fn on_disk(&mut self, path: &Path, stamp: Option<Stamp>) -> &Result<Vec<Crd>> {
        if stamp.is_none() || self.saved.get(path).is_none_or(|saved| saved.stamp != stamp) {
            self.saved.insert(path.to_owned(), Saved { stamp, crds: crds::read(path) });
        }
        &self.saved[path].crds
    }

    fn has_saved_crds(&self, path: &Path) -> bool {
        self.saved.get(path).is_some_and(|saved| saved.crds.as_ref().is_ok_and(|it| !it.is_empty()))
    }
}

/// `None` if the file must be read to know whether it has changed.
fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok()?;
    let time = metadata.modified().ok()?;
    if time.elapsed().is_ok_and(|age| age < CLOCK_TICK) {
        return None;
    }
    Some((time, metadata.len()))
}

fn is_excluded(path: &Path) -> bool {
    Resolver::nearest().and_then(|it| it.file(path)).is_ok_and(|it| it.is_excluded(Job::Validate))
}

fn absolute(path: &Path) -> PathBuf {
    files::absolute(path, &files::current_folder().unwrap_or_default())
}
