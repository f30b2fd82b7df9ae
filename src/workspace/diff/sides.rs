//! The repository's files before a change, and after it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crate::host::files;
use crate::host::git::{self, Revision, Stored};
use crate::kube::is_for_cluster;
use crate::kustomize::load::Disk;
use crate::text::{Code, Report, Result};
use crate::yaml;

pub(super) struct Sides {
    /// A real path, as are all the others.
    pub top: PathBuf,
    pub old: Disk,
    pub new: Disk,
    /// The files that differ between the two.
    pub changed: Vec<PathBuf>,
    /// What has changed, and cannot be read on both sides.
    pub gaps: Vec<Report>,
    has_changed_link: bool,
}

impl Sides {
    pub fn of(range: &str) -> Result<Sides> {
        let (top, revisions) = rayon::join(git::top, || Revision::find_sides(range));
        let (top, (old, new)) = (top?, revisions?);
        let old = old.snapshot(&top)?;
        let new = new.map(|it| it.snapshot(&top)).transpose()?.unwrap_or_default();

        let (mut changed, mut gaps, mut has_changed_link) = (Vec::new(), Vec::new(), false);
        for path in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let [before, after] = [&old, &new].map(|it| it.get(path).cloned());
            match [before, after].map(|it| it.unwrap_or_else(|| on_disk(path))) {
                [before, after] if before == after => {}
                [Stored::Submodule(_), _] | [_, Stored::Submodule(_)] => {
                    let gap = Report::warning("this submodule has changed, and is not compared");
                    let name = files::relative(path, &files::current_folder()?);
                    gaps.push(gap.coded(Code::Skipped).in_file(name));
                }
                both => {
                    has_changed_link |= both.iter().any(|it| matches!(it, Stored::Link(_)));
                    changed.push(path.clone());
                }
            }
        }
        Ok(Sides { top, old: disk_of(old), new: disk_of(new), changed, gaps, has_changed_link })
    }

    pub fn is_same(&self) -> bool {
        self.changed.is_empty()
    }

    pub fn is_manifest(&self, file: &std::path::Path) -> bool {
        let has_resource = |disk: &Disk| {
            let source = disk.read(file, file).and_then(|bytes| files::decode(bytes, file));
            let tree = source.and_then(|it| yaml::parse(it.into_text()));
            tree.is_ok_and(|tree| tree.roots().any(|it| it.is_resource() && is_for_cluster(it)))
        };
        files::has_yaml_name(file) && (has_resource(&self.new) || has_resource(&self.old))
    }

    pub fn has_changed_link(&self) -> bool {
        self.has_changed_link
    }
}

fn on_disk(path: &std::path::Path) -> Stored {
    if path.join(".git").exists() {
        return Stored::Submodule(String::new());
    }
    let content = path.read_link().map(Stored::Link);
    content.or_else(|_| std::fs::read(path).map(Stored::File)).unwrap_or(Stored::Nothing)
}

fn disk_of(snapshot: BTreeMap<PathBuf, Stored>) -> Disk {
    let mut disk = Disk::default();
    for (path, stored) in snapshot {
        match stored {
            Stored::Nothing => _ = disk.replaced.insert(path, None),
            Stored::File(bytes) => _ = disk.replaced.insert(path, Some(bytes)),
            Stored::Link(target) => _ = disk.links.insert(path, target),
            Stored::Submodule(_) => {}
        }
    }
    disk
}
