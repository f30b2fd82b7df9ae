//! Roots, which are the things that are deployed. `build`, `validate` and `diff` find them here.
//!
//! A search starts from each kustomization that no other one names, and from each folder with loose
//! Flux or Argo CD objects. Those that hold such objects are followed first, each as a cluster.
//! Whatever a cluster turns out to use is no root of its own.

mod cluster;
mod holdings;
mod loose;
mod root;
mod survey;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use rayon::prelude::*;

pub use root::Root;
pub use survey::Uses;

use crate::host::files;
use crate::kube::kustomization::has_its_name;
use crate::kustomize::load::{Disk, Input, Loader};
use crate::kustomize::{Build, Builder, Loaded, Options};
use crate::text::{Code, Report, Result, display_path};
use crate::yaml::Value;
use cluster::{Cluster, Deployment};
use holdings::Holdings;
use survey::{Named, Survey};

/// A checkout, or as much of one as is searched for roots.
pub struct Repository {
    /// Real paths. Where a Flux or Argo CD object's path may start from.
    tops: Vec<PathBuf>,
    /// Every YAML file that the search has met, by its real path.
    files: Vec<PathBuf>,
    builder: Builder,
    /// With the options that Flux and Argo CD build with.
    controller: Builder,
    survey: Survey,
    /// Whether a Secret's values are filled in as variables, and so can show anywhere.
    pub reveals_secrets: bool,
}

/// Where a search for roots starts.
struct Start {
    folder: PathBuf,
    /// `None` for a folder with a kustomization.
    loose: Option<Loaded>,
    uses: Uses,
    deploys: bool,
}

impl Repository {
    /// Searches `folders`.
    pub fn at(folders: &[PathBuf], options: Options, disk: Disk) -> Result<Repository> {
        let builder = Builder::new(options.clone(), disk.clone())?;
        let folders: Vec<PathBuf> =
            folders.iter().map(|it| Ok(builder.loader().root(it)?.real)).collect::<Result<_>>()?;
        let mut tops: Vec<PathBuf> = folders
            .iter()
            .filter_map(|it| files::repository_root(it))
            .map(Path::to_owned)
            .collect();
        tops.extend(folders.iter().cloned());
        tops.dedup();
        // A controller lets a kustomization name any file of the repository.
        let controller = Builder::new(
            Options { open_folders: tops.clone(), keeps_order: true, ..options },
            disk,
        )?;

        let replaced = &builder.loader().disk.replaced;
        let mut files: Vec<PathBuf> = replaced
            .keys()
            .filter(|it| folders.iter().any(|folder| it.starts_with(folder)))
            .cloned()
            .collect();
        let is_outermost = |folder: &&PathBuf| {
            !folders.iter().any(|other| folder.starts_with(other) && *folder != other)
        };
        for folder in folders.iter().filter(is_outermost).filter(|it| it.is_dir()) {
            // What cannot be listed is for the job that reads those files to tell.
            files.extend(files::walk(folder, |it| !files::is_chart_templates(it)).flatten());
        }
        files.retain(|it| files::has_yaml_name(it) && !matches!(replaced.get(it), Some(None)));
        files.sort_unstable_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
        files.dedup();
        Ok(Repository {
            tops,
            files,
            builder,
            controller,
            survey: Survey::default(),
            reveals_secrets: false,
        })
    }

    /// Searches the git repositories that hold `paths`, or of a path in none, its folder.
    pub fn around(paths: &[PathBuf], options: Options, disk: Disk) -> Result<Repository> {
        let mut folders = BTreeSet::new();
        for path in paths {
            let Ok(real) = if path.is_dir() { path } else { files::folder_of(path) }.canonicalize()
            else {
                continue;
            };
            let top = files::repository_root(&real).map(Path::to_owned);
            folders.extend((path.is_dir() || top.is_none()).then_some(real).into_iter().chain(top));
        }
        Repository::at(&Vec::from_iter(folders), options, disk)
    }

    pub fn loader(&self) -> &Loader {
        self.builder.loader()
    }

    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Builds the roots, in order of their clusters and names. One that deploys nothing, and that
    /// nothing deploys, is left out unless it `is_wanted` for what it uses.
    pub fn roots(&self, is_wanted: impl Fn(&Uses) -> bool + Sync) -> Vec<Root> {
        let (deploying, mut plain): (Vec<Start>, Vec<Start>) =
            self.starts().into_iter().partition(|it| it.deploys);
        let clusters = self.clusters(deploying);
        let deployed: HashSet<&PathBuf> =
            clusters.iter().flat_map(|(roots, _)| roots).flat_map(|it| &it.uses.paths).collect();
        plain.retain(|start| !deployed.contains(&start.folder) && is_wanted(&start.uses));
        let mut roots: Vec<Root> = plain.into_par_iter().map(|start| self.build(start)).collect();
        roots.extend(clusters.into_iter().flat_map(|(roots, _)| roots));
        roots.sort_by(|one, other| (&one.cluster, &one.name).cmp(&(&other.cluster, &other.name)));
        roots
    }

    /// Builds the Flux Kustomizations and Argo CD Applications in `file`, as they stand there.
    pub fn deployed_by_file(&self, file: &Path) -> Result<Vec<Root>> {
        let objects = Input::of_file(files::read(file)?.into_text(), file.into())
            .resources(&mut Vec::new())?;
        let deployments = Deployment::all_in(objects.iter(), None);
        if deployments.is_empty() {
            let error = Report::error("this file has no Flux Kustomization or Argo CD Application")
                .in_file(file);
            return Err(error.help("for a kustomization, give its folder"));
        }
        let needs_cluster = |it: &Value| {
            it.at(&["spec", "postBuild", "substituteFrom"]).is_some()
                || it.text_at(&["spec", "sourceRef", "kind"]) == "ExternalArtifact"
        };
        let mut cluster = self.cluster();
        if let Some(real) = file.canonicalize().ok().filter(|_| objects.iter().any(needs_cluster)) {
            let mut clusters =
                self.clusters(self.starts().into_iter().filter(|it| it.deploys).collect());
            clusters.retain(|(roots, _)| roots.iter().any(|it| it.uses.paths.contains(&real)));
            // With several, each has its own values.
            if let [(_, holdings)] = &mut clusters[..] {
                cluster.holdings = std::mem::take(holdings);
            }
        }
        Ok(deployments.par_iter().map(|it| cluster.build(it)).collect())
    }

    fn cluster(&self) -> Cluster<'_> {
        let Repository { tops, controller: builder, survey, .. } = self;
        Cluster {
            tops,
            builder,
            survey,
            reveals_secrets: self.reveals_secrets,
            holdings: Holdings::default(),
        }
    }

    fn clusters(&self, starts: Vec<Start>) -> Vec<(Vec<Root>, Holdings)> {
        let mut clusters: Vec<(PathBuf, Vec<Root>, Holdings)> = Vec::new();
        let deploys = |roots: &[Root], path: &PathBuf| {
            roots.iter().any(|it| it.deployer.is_some() && it.uses.paths.contains(path))
        };
        for start in starts {
            let first_entry =
                start.loose.as_ref().and_then(|it| it.kustomization.resources.first());
            let mark = files::absolute(Path::new(first_entry.map_or("", |it| it)), &start.folder);
            if clusters.iter().any(|(_, roots, _)| deploys(roots, &mark)) {
                continue;
            }
            let (first, mut cluster) = (self.build(start), self.cluster());
            let mut roots = first
                .build
                .as_ref()
                .map_or_else(|_| Vec::new(), |build| cluster.deployed_by(build));
            clusters.retain(|(earlier, ..)| !deploys(&roots, earlier));
            // After a bootstrap, the first root is part of one that it deploys.
            let whole = roots.iter().find(|it| it.uses.paths.contains(&mark));
            let name = whole.unwrap_or(&first).name.clone();
            if whole.is_none() {
                roots.push(first);
            }
            roots.iter_mut().for_each(|root| root.cluster = Some(name.clone()));
            clusters.push((mark, roots, cluster.holdings));
        }
        clusters.into_iter().map(|(_, roots, holdings)| (roots, holdings)).collect()
    }

    /// Loose folders come first, and then shallow ones, since those tend to deploy the rest.
    fn starts(&self) -> Vec<Start> {
        let loader = self.loader();
        let folders: BTreeSet<&Path> = self
            .files
            .iter()
            .filter(|it| has_its_name(it))
            .map(|it| files::folder_of(it))
            .collect();
        let all: Vec<_> = folders
            .into_par_iter()
            .map(|folder| (folder, self.survey.named_in(folder, loader)))
            .collect();
        let named: HashSet<&Path> = all
            .iter()
            .flat_map(|(_, it)| it.folders.iter().chain(&it.files))
            .map(PathBuf::as_path)
            .collect();
        let deployers = loose::deployers_among(&self.files, loader);
        let is_left_out = |file: &Path| loose::is_left_out(file, &deployers, &self.survey, loader);
        let loose: BTreeSet<&Path> = deployers
            .iter()
            .filter(|it| !named.contains(it.as_path()) && !is_left_out(it))
            .map(|it| files::folder_of(it))
            .collect();
        let loose_start = |folder: &Path| {
            let loaded = loose::load(folder, &named, loader).ok()?;
            let mut uses = self.survey.uses(&Named::by(&loaded, loader), loader);
            uses.paths.remove(&loaded.file);
            Some(Start { folder: folder.to_owned(), loose: Some(loaded), uses, deploys: true })
        };
        let mut starts: Vec<Start> = loose.into_iter().filter_map(loose_start).collect();
        let unnamed =
            all.par_iter().filter(|(folder, it)| !it.is_component && !named.contains(folder));
        starts.par_extend(unnamed.map(|(folder, own)| {
            let uses = self.survey.uses(own, loader);
            let deploys =
                !deployers.is_empty() && uses.paths.iter().any(|it| deployers.contains(it));
            Start { folder: folder.to_path_buf(), loose: None, uses, deploys }
        }));
        starts.sort_by_key(|it| (it.loose.is_none(), it.folder.components().count()));
        starts
    }

    /// Whether an overlay has been copied out of its repository, without what it names above itself.
    fn lacks_its_surroundings(&self, folder: &Path, uses: &Uses) -> bool {
        let is_outside = |path: &&PathBuf| !self.tops.iter().any(|top| path.starts_with(top));
        files::repository_root(folder).is_none()
            && uses.paths.iter().filter(is_outside).any(|it| !it.exists())
    }

    fn build(&self, Start { folder, loose, mut uses, .. }: Start) -> Root {
        let shown = self.loader().shown(&folder);
        let build: Result<Build> = match &loose {
            Some(loaded) => self.builder.build_loaded(loaded).map_err(|mut error| {
                if !loose::is_applied_whole(&uses, self.loader()) {
                    error.code = Code::Unavailable;
                    uses = Uses::default();
                }
                error
            }),
            None => self.builder.build(&shown).map_err(|mut error| {
                if error.code == Code::Io && self.lacks_its_surroundings(&folder, &uses) {
                    error.code = Code::Unavailable;
                }
                error
            }),
        };
        Root { name: display_path(&shown), folder, cluster: None, deployer: None, uses, build }
    }
}
