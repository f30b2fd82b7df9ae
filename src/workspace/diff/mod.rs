//! What a change to a repository does to the resources of each of its roots.
//!
//! Both sides are built (`sides`, `packages`), resources are paired (`resources`) and compared
//! (`fields`), and each difference is traced to a line that has changed (`causes`).

mod causes;
mod fields;
mod packages;
mod resources;
mod secrecy;
mod sides;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use causes::Cause;
pub use resources::{Change, ChangeKind, FieldChange};

use crate::host::files;
use crate::kustomize::Options;
use crate::kustomize::load::Disk;
use crate::text::{Code, Report, Result, Severity, display_path};
use crate::workspace::roots::{Repository, Root};
use causes::Causes;
use resources::{Comparison, Deployed};
use secrecy::Secrets;
use sides::Sides;

#[derive(Default)]
pub struct Difference {
    /// In order of their clusters and names.
    pub roots: Vec<ChangedRoot>,
    /// What has changed, and could not be compared.
    pub gaps: Vec<Report>,
    /// Why roots do not build after the change.
    pub failures: Vec<Report>,
    /// The changed files of resources that no root reads.
    pub undeployed: Vec<String>,
}

pub struct ChangedRoot {
    pub name: String,
    /// With the name of the object that deploys it.
    pub title: String,
    pub cluster: Option<String>,
    pub changes: Vec<Change>,
}

/// One root on one side.
struct Built {
    /// The same on both sides, even if its deployer names another folder.
    key: (Option<String>, [String; 3]),
    name: String,
    title: String,
    resources: Result<Vec<Deployed>>,
    /// The changed files that it reads.
    changed_files: Vec<PathBuf>,
    /// The object that deploys it, which says what is built.
    deployer: Option<crate::yaml::Value>,
}

/// `range` is git's `A`, `A..B` or `A...B`, in the repository around the current folder.
pub fn diff(range: &str, options: &Options) -> Result<Difference> {
    let sides = Sides::of(range)?;
    let mut difference = Difference { gaps: sides.gaps.clone(), ..Difference::default() };
    if sides.is_same() {
        return Ok(difference);
    }
    let build = |disk: &Disk| build_side(&sides, disk, options);
    let (old, new) = rayon::join(|| build(&sides.old), || build(&sides.new));
    let ((_, old), (repository, new)) = (old?, new?);
    let shown = |path: &Path| display_path(&repository.loader().shown(path));
    let causes = Causes::of(&sides, &shown);
    let all = old.iter().chain(&new).flat_map(|it| &it.resources).flatten();
    let secrets = Secrets::among(all.map(|it| &it.value));

    let mut pairs: BTreeMap<_, [Option<&Built>; 2]> = BTreeMap::new();
    for (side, roots) in [&old, &new].into_iter().enumerate() {
        roots.iter().for_each(|root| pairs.entry(&root.key).or_default()[side] = Some(root));
    }
    // What a root deploys is unknown on the side where that root does not build, and not gone.
    for side in 0..2 {
        let is_built =
            |pair: &[Option<&Built>; 2], side: usize| pair[side].map(|it| it.resources.is_ok());
        let breaks =
            |pair| is_built(pair, side) == Some(false) && is_built(pair, 1 - side) == Some(true);
        let broken: BTreeSet<_> = pairs
            .iter()
            .filter(|(_, it)| breaks(it))
            .filter_map(|(key, _)| key.0.clone())
            .collect();
        pairs.retain(|key, pair| {
            pair[side].is_some() || key.0.as_ref().is_none_or(|it| !broken.contains(it))
        });
    }
    let is_read =
        |file: &&PathBuf| old.iter().chain(&new).any(|it| it.changed_files.contains(file));
    let manifests = sides.changed.iter().filter(|it| !is_read(it) && sides.is_manifest(it));
    difference.undeployed = manifests.map(|it| shown(it)).collect();
    let compare = |pair: [Option<&Built>; 2]| {
        let files = pair.iter().flatten().flat_map(|it| &it.changed_files).map(|it| shown(it));
        let files: BTreeSet<String> = files.collect();
        compare_root(pair, &Comparison { causes: &causes, secrets: &secrets, files: &files })
    };
    for part in pairs.into_par_iter().map(|(_, pair)| compare(pair)).collect::<Vec<_>>() {
        difference.roots.extend(part.roots);
        difference.gaps.extend(part.gaps);
        difference.failures.extend(part.failures);
    }
    difference
        .roots
        .sort_by(|one, other| (&one.cluster, &one.name).cmp(&(&other.cluster, &other.name)));
    for chart in changed_charts(&sides) {
        let gap = Report::warning("this chart has changed, and its own output is not rendered");
        difference.gaps.push(gap.coded(Code::Skipped).in_file(shown(chart)));
    }
    Report::merge_repeats(&mut difference.gaps);
    Report::merge_repeats(&mut difference.failures);
    Ok(difference)
}

fn build_side(sides: &Sides, disk: &Disk, options: &Options) -> Result<(Repository, Vec<Built>)> {
    let repository =
        Repository::at(std::slice::from_ref(&sides.top), options.clone(), disk.clone())?;
    // A link may have led any root to other files.
    let roots = repository
        .roots(|uses| sides.has_changed_link() || sides.changed.iter().any(|it| uses.may_read(it)));
    let mut built: Vec<Built> = roots.into_par_iter().map(|it| Built::of(it, sides)).collect();
    built.extend(packages::changed(&repository, &sides.changed));
    Ok((repository, built))
}

impl Built {
    fn of(root: Root, sides: &Sides) -> Built {
        let key = match &root.deployer {
            Some(object) => [&["kind"][..], &["metadata", "namespace"], &["metadata", "name"]]
                .map(|path| object.text_at(path).to_owned()),
            None => [String::new(), String::new(), root.name.clone()],
        };
        // One Application may deploy several folders.
        let has_sources = root.deployer.iter().any(|it| it.at(&["spec", "sources"]).is_some());
        let key =
            if has_sources { [key[0].clone(), key[2].clone(), root.name.clone()] } else { key };
        Built {
            key: (root.cluster.clone(), key),
            title: root.title(),
            changed_files: sides
                .changed
                .iter()
                .filter(|it| root.uses.may_read(it))
                .cloned()
                .collect(),
            resources: root.build.and_then(|it| it.resources.iter().map(Deployed::built).collect()),
            name: root.name,
            deployer: root.deployer,
        }
    }
}

fn compare_root([old, new]: [Option<&Built>; 2], comparison: &Comparison<'_>) -> Difference {
    let mut difference = Difference::default();
    let Some(root) = new.or(old) else { return difference };
    let about_root = |error: &Report| {
        let mut report = error.clone();
        report.roots.push(root.title.clone());
        report
    };
    let gap = |error: &Report, why: &str| {
        about_root(error).prefixed(why).with_severity(Severity::Warning).without_excerpt()
    };
    let is_touched =
        !comparison.files.is_empty() || old.map(|it| &it.deployer) != new.map(|it| &it.deployer);
    let [before, after] = [old, new].map(|it| it.map_or(Ok(&[][..]), |it| it.resources.as_deref()));
    match (before, after) {
        (Ok(before), Ok(after)) => {
            let changes = comparison.resources(before, after);
            difference.roots.extend((!changes.is_empty()).then(|| ChangedRoot {
                name: root.name.clone(),
                title: root.title.clone(),
                cluster: root.key.0.clone(),
                changes,
            }));
        }
        (Err(before), Err(after)) if !is_touched && before.message == after.message => {}
        (_, Err(error)) if error.code != Code::Unavailable => {
            difference.failures.push(about_root(error));
        }
        (_, Err(error)) => difference.gaps.push(gap(error, "not compared: ")),
        (Err(error), Ok(_)) => {
            difference.gaps.push(gap(error, "not compared, since the old side does not build: "));
        }
    }
    difference
}

/// The folder of each chart that has a changed file.
fn changed_charts(sides: &Sides) -> BTreeSet<&Path> {
    let folders: BTreeSet<&Path> = sides.changed.iter().map(|it| files::folder_of(it)).collect();
    let is_chart = |folder: &&Path| sides.new.find(folder, Path::new("Chart.yaml")).is_ok();
    let chart_of = |folder| {
        Path::ancestors(folder).take_while(|it| it.starts_with(&sides.top)).filter(is_chart).last()
    };
    folders.into_iter().filter_map(chart_of).collect()
}
