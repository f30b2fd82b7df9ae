//! Getting a package and updating one, each with the subpackages that have their own upstream.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::compare::{self, remote_subpackages, without_folders};
use super::disk::is_leftover;
use super::kptfile::{self, Upstream, UpstreamLock, lock_in, upstream_in};
use super::snapshot::{copy_folder, replace_folder, subpackage_folders};
use super::{Address, File, OnConflict, Snapshot, Strategy, three_way};
use crate::edit::merge::Sides;
use crate::kube::kpt::KPTFILE;
use crate::text::{Code, Report, Result, Severity, Source, display_path};

pub trait Fetcher {
    fn fetch(&mut self, address: &Address) -> Result<Fetched>;
}

pub struct Fetched {
    pub files: Snapshot,
    /// What the ref turned out to mean: the default branch, or a tag with the directory in front.
    pub reference: String,
    pub commit: String,
    /// Links and submodules, which are not copied.
    pub left_out: Vec<PathBuf>,
}

/// What the user wants of an update, in place of what the Kptfile says.
#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    pub reference: Option<&'a str>,
    pub strategy: Option<Strategy>,
}

pub struct Updater<'f> {
    pub(super) fetcher: &'f mut dyn Fetcher,
    on_conflict: Option<OnConflict>,
    /// The upstreams of the packages around the one in hand.
    enclosing: Vec<Address>,
    /// An error among them is an open conflict.
    pub reports: Vec<Report>,
}

impl<'f> Updater<'f> {
    pub fn new(fetcher: &'f mut dyn Fetcher, on_conflict: Option<OnConflict>) -> Updater<'f> {
        Updater { fetcher, on_conflict, enclosing: Vec::new(), reports: Vec::new() }
    }

    /// A new copy called `name`. Here and below, `root` is what reports call the package's folder.
    pub fn get(
        &mut self,
        address: &Address,
        strategy: Strategy,
        name: &str,
        root: &Path,
    ) -> Result<Snapshot> {
        let mut upstream =
            Upstream { address: address.clone(), strategy: Some(strategy), lock: None };
        let mut files = self.advance(&mut upstream, &kptfile::bare(name), root)?;
        upstream.write(&mut files)?;
        self.enclosing.push(upstream.address);
        let files = self.fetch_subpackages(files, root)?;
        self.enclosing.pop();
        Ok(files)
    }

    /// Fetches those of which there is only a Kptfile yet.
    fn fetch_subpackages(&mut self, mut files: Snapshot, root: &Path) -> Result<Snapshot> {
        for folder in remote_subpackages(&files) {
            let (local, root) = (copy_folder(&files, &folder), root.join(&folder));
            let fetched = match upstream_of(&local, &root)?.lock {
                Some(_) => self.fetch_subpackages(local, &root)?,
                None => self.update(local, Request::default(), &root)?,
            };
            replace_folder(&mut files, &folder, fetched);
        }
        Ok(files)
    }

    pub fn update(
        &mut self,
        local: Snapshot,
        request: Request<'_>,
        root: &Path,
    ) -> Result<Snapshot> {
        let old = upstream_of(&local, root)?;
        let mut new = old.clone();
        new.address = old.address.at(request.reference.unwrap_or(&old.address.reference));
        let strategy = request.strategy.or(old.strategy).unwrap_or_default();
        // Saved, a strategy that deletes would drop later work without being asked to.
        new.strategy = request.strategy.filter(|it| !it.deletes()).or(old.strategy);
        if old.lock.is_none() && self.enclosing.contains(&new.address) {
            let message = format!("the package {} has itself as a subpackage", new.address);
            return Err(Report::error(message).coded(Code::Kptfile).in_file(root.join(KPTFILE)));
        }
        self.enclosing.push(new.address.clone());
        let own_strategies = strategies_of_subpackages(&local);
        let mut files = self.update_own_files(local, new, strategy, root)?;
        for folder in remote_subpackages(&files) {
            let (mut local, root) = (copy_folder(&files, &folder), root.join(&folder));
            if self.has_conflicts_in(&root) {
                let warning =
                    Report::warning("not updated from its own upstream, because it has conflicts")
                        .help("settle them, and update again");
                self.reports.push(warning.coded(Code::Skipped).in_file(&root));
                continue;
            }
            let mut upstream = upstream_of(&local, &root)?;
            // Nor does the parent's upstream get to choose such a strategy for the user's files.
            if upstream.strategy.is_some_and(Strategy::deletes)
                && let Some(&own) = own_strategies.get(&folder).filter(|it| !it.deletes())
            {
                upstream.strategy = Some(own);
                upstream.write(&mut local)?;
            }
            let moves_along = is_part_of(&upstream.address, &old.address);
            let request = if moves_along { request } else { Request::default() };
            replace_folder(&mut files, &folder, self.update(local, request, &root)?);
        }
        self.enclosing.pop();
        Ok(files)
    }

    fn has_conflicts_in(&self, folder: &Path) -> bool {
        let folder = display_path(folder);
        let is_inside =
            |it: &Report| it.file.as_ref().is_some_and(|file| Path::new(file).starts_with(&folder));
        self.reports.iter().any(|it| it.severity == Severity::Error && is_inside(it))
    }

    pub(super) fn update_own_files(
        &mut self,
        mut ours: Snapshot,
        mut upstream: Upstream,
        strategy: Strategy,
        root: &Path,
    ) -> Result<Snapshot> {
        let own = ours[Path::new(KPTFILE)].bytes.clone();
        let old_lock = upstream.lock.clone();
        let theirs = self.advance(&mut upstream, &own, root)?;
        let (base, strategy) = match (&old_lock, strategy) {
            (None, _) => (adopted(Snapshot::new(), &own)?, Strategy::ResourceMerge),
            (Some(lock), Strategy::ForceDeleteReplace) => {
                // This is the way out when upstream has lost the old commit.
                let base = self.original(lock, &own).unwrap_or_else(|error| {
                    let message = format!(
                        "upstream's own changes may be named as local ones: {}",
                        error.message
                    );
                    self.reports.push(Report::warning(message).coded(error.code).in_file(root));
                    theirs.clone()
                });
                (base, Strategy::ForceDeleteReplace)
            }
            (Some(lock), strategy) => (self.original(lock, &own)?, strategy),
        };
        upstream.write(&mut ours)?;
        let mut sides = Sides { base, ours, theirs };
        if old_lock.is_some() {
            refuse_open_markers(&sides, root)?;
            self.make_subpackages_comparable(&mut sides, root)?;
        }
        match strategy {
            Strategy::ResourceMerge => {}
            Strategy::FastForward => refuse_local_changes(&sides, root)?,
            Strategy::ForceDeleteReplace => self.drop_local_changes(&mut sides, &upstream, root)?,
            Strategy::CopyMerge => self.copy_over(&mut sides, root),
        }
        // With these alike on all sides, a Kptfile that only upstream changed keeps upstream's bytes.
        upstream.write(&mut sides.base)?;
        upstream.write(&mut sides.theirs)?;
        three_way::merge(sides, self.on_conflict, root, &mut self.reports)
    }

    /// Makes ours the same as the base, but for the subpackages that have their own strategy.
    fn drop_local_changes(
        &mut self,
        sides: &mut Sides<Snapshot>,
        upstream: &Upstream,
        root: &Path,
    ) -> Result<()> {
        for path in local_changes(sides) {
            let warning =
                Report::warning("force-delete-replace drops the local changes to this file");
            self.reports.push(warning.coded(Code::Conflict).in_file(root.join(path)));
        }
        let own = &sides.ours[Path::new(KPTFILE)].bytes;
        kptfile::copy_inventory(&mut sides.theirs, own)?;
        let mut pristine = sides.base.clone();
        upstream.write(&mut pristine)?;
        for folder in remote_subpackages(&sides.ours) {
            replace_folder(&mut pristine, &folder, copy_folder(&sides.ours, &folder));
        }
        sides.ours = pristine;
        Ok(())
    }

    /// Gives each file that upstream has or had its new state on every side. The Kptfile is left to
    /// be merged, and so are the subpackages that have their own strategy.
    fn copy_over(&mut self, sides: &mut Sides<Snapshot>, root: &Path) {
        let changed: BTreeSet<PathBuf> = local_changes(sides).into_iter().collect();
        let remote = remote_subpackages(&sides.ours);
        let Sides { base, ours, theirs } = sides;
        for path in base.keys().chain(theirs.keys()).cloned().collect::<BTreeSet<_>>() {
            if path == Path::new(KPTFILE) || remote.iter().any(|it| path.starts_with(it)) {
                continue;
            }
            if changed.contains(&path) && ours.get(&path) != theirs.get(&path) {
                let warning = Report::warning("copy-merge drops the local changes to this file");
                self.reports.push(warning.coded(Code::Conflict).in_file(root.join(&path)));
            }
            for files in [&mut *base, &mut *ours] {
                match theirs.get(&path) {
                    Some(file) => files.insert(path.clone(), file.clone()),
                    None => files.remove(&path),
                };
            }
        }
    }

    /// Fetches what `upstream` names, and locks it to that. `own` is the copy's Kptfile.
    pub(super) fn advance(
        &mut self,
        upstream: &mut Upstream,
        own: &[u8],
        root: &Path,
    ) -> Result<Snapshot> {
        let Fetched { files, reference, commit, left_out } =
            self.fetcher.fetch(&upstream.address)?;
        for path in left_out {
            let warning = Report::warning("skipped, because it is a link or a submodule upstream");
            self.reports.push(warning.coded(Code::Skipped).in_file(root.join(path)));
        }
        if upstream.address.reference.is_empty() {
            upstream.address.reference = reference.clone();
        }
        upstream.lock = Some(UpstreamLock { address: upstream.address.at(&reference), commit });
        adopted(files, own).map_err(|error| in_kptfile_of(&upstream.address, error))
    }

    pub(super) fn original(&mut self, lock: &UpstreamLock, own: &[u8]) -> Result<Snapshot> {
        let address = lock.address.at(&lock.commit);
        let Fetched { files, commit, .. } = self.fetcher.fetch(&address)?;
        // kpt locks an annotated tag by the tag's own hash.
        let is_full_hash =
            lock.commit.len() == 40 && lock.commit.bytes().all(|it| it.is_ascii_hexdigit());
        if !is_full_hash && !commit.starts_with(&lock.commit) {
            let message = format!(
                "`upstreamLock.git.commit` is the name `{}`, which may have moved since {} was fetched",
                lock.commit, lock.address
            );
            return Err(Report::error(message)
                .help("in the Kptfile, replace it with the hash of the commit that was fetched")
                .coded(Code::Kptfile));
        }
        adopted(files, own).map_err(|error| in_kptfile_of(&address, error))
    }
}

pub(super) fn upstream_of(package: &Snapshot, root: &Path) -> Result<Upstream> {
    let path = root.join(KPTFILE);
    let bytes = package.get(Path::new(KPTFILE)).map_or(&[][..], |it| &it.bytes);
    if count_markers(bytes) > 0 {
        return Err(open_markers_in(&[path]));
    }
    kptfile::check(bytes).map_err(|error| error.in_file(&path))?;
    Upstream::read(bytes, &path)?.ok_or_else(|| {
        Report::error("it has no `upstream`, so the package is no copy of another")
            .help("`yamlkeep pkg get` makes such a copy")
            .coded(Code::Kptfile)
            .in_file(&path)
    })
}

/// Upstream's files with a Kptfile that is named as the copy's `own` is. Upstream need have none.
fn adopted(mut files: Snapshot, own: &[u8]) -> Result<Snapshot> {
    files.retain(|path, _| !is_leftover(path));
    let file = files.entry(KPTFILE.into()).or_insert_with(|| File::new(kptfile::bare("unnamed")));
    kptfile::check(&file.bytes)?;
    kptfile::adopt(&mut files, own)?;
    Ok(files)
}

fn in_kptfile_of(address: &Address, mut error: Report) -> Report {
    error.file = None;
    error.prefixed(&format!("in {address}: ")).in_file(KPTFILE)
}

/// Whether a subpackage was cut from the same version of the same folder as its parent.
fn is_part_of(inner: &Address, outer: &Address) -> bool {
    inner.repo_without_suffix() == outer.repo_without_suffix()
        && inner.reference == outer.reference
        && Path::new(&inner.folder()).starts_with(outer.folder())
}

fn strategies_of_subpackages(files: &Snapshot) -> BTreeMap<PathBuf, Strategy> {
    let with_strategy = |folder: PathBuf| {
        let strategy = upstream_in(files, &folder).and_then(|it| it.strategy);
        (folder, strategy.unwrap_or_default())
    };
    subpackage_folders(files).into_iter().map(with_strategy).collect()
}

/// Markers that upstream has too are text, as in a page about git.
fn refuse_open_markers(sides: &Sides<Snapshot>, root: &Path) -> Result<()> {
    // Only the own update of these has a base to compare with.
    let mut fetched_apart = remote_subpackages(&sides.ours);
    fetched_apart.retain(|folder| lock_in(&sides.base, folder).is_none());
    let mut marked = Vec::new();
    for (path, file) in &sides.ours {
        let base = sides.base.get(path);
        if base != Some(file)
            && !fetched_apart.iter().any(|folder| path.starts_with(folder))
            && count_markers(&file.bytes) > base.map_or(0, |it| count_markers(&it.bytes))
        {
            marked.push(root.join(path));
        }
    }
    if marked.is_empty() { Ok(()) } else { Err(open_markers_in(&marked)) }
}

fn count_markers(bytes: &[u8]) -> usize {
    let source = Source::decode(bytes.to_vec());
    let text = source.as_ref().map_or(bytes, |it| it.text().as_bytes());
    let lines = text.split(|&byte| byte == b'\n');
    lines.filter(|it| it.starts_with(b"<<<<<<< ") || it.starts_with(b">>>>>>> ")).count()
}

fn open_markers_in(files: &[PathBuf]) -> Report {
    Report::error(format!("there are still conflict markers in {}", compare::list(files)))
        .help("settle those conflicts first")
        .coded(Code::Conflict)
}

fn local_changes(sides: &Sides<Snapshot>) -> Vec<PathBuf> {
    let remote = [remote_subpackages(&sides.base), remote_subpackages(&sides.ours)].concat();
    let [base, ours] = [&sides.base, &sides.ours].map(|it| without_folders(it, &remote));
    compare::changed_paths(&base, &ours).into_iter().cloned().collect()
}

fn refuse_local_changes(sides: &Sides<Snapshot>, root: &Path) -> Result<()> {
    let changed = local_changes(sides);
    if changed.is_empty() {
        return Ok(());
    }
    let message = format!(
        "cannot fast-forward, because these files were modified: {}",
        compare::list(changed)
    );
    Err(Report::error(message)
        .help("merge them with --strategy resource-merge")
        .coded(Code::Conflict)
        .in_file(root))
}
