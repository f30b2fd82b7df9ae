//! Following Flux Kustomizations and Argo CD Applications from one root to all that it deploys.
//!
//! Children come from a parent's output and not from the files, because parents patch them.

use std::path::{Component, Path, PathBuf};

use foldhash::HashSet;
use rayon::prelude::*;

use super::holdings::{Holdings, plain_address};
use super::root::Root;
use super::survey::{Named, Survey, Uses};
use crate::kustomize::deploy::{argo, flux};
use crate::kustomize::load::{Folder, Found};
use crate::kustomize::{Build, Builder};
use crate::text::{Code, Result, display_path};
use crate::yaml::Value;

/// A parent that renames its children could otherwise deploy itself without end.
const MOST_GENERATIONS: usize = 32;
const MOST_ROOTS: usize = 20_000;

pub struct Cluster<'c> {
    /// Where an object's path may start from, the likeliest first.
    pub tops: &'c [PathBuf],
    /// With a controller's options.
    pub builder: &'c Builder,
    pub survey: &'c Survey,
    pub reveals_secrets: bool,
    pub holdings: Holdings,
}

/// An object that deploys a folder.
#[derive(Clone)]
pub struct Deployment {
    object: Value,
    /// The part of it that has the `path`.
    source: Value,
    parent: Option<Value>,
}

impl Deployment {
    pub fn all_in<'v>(
        objects: impl Iterator<Item = &'v Value>,
        parent: Option<&Value>,
    ) -> Vec<Deployment> {
        let mut deployments = Vec::new();
        for object in objects {
            let sources = object
                .get("spec")
                .filter(|_| flux::is_kustomization(object))
                .into_iter()
                .chain(argo::sources(object));
            deployments.extend(sources.map(|it| Deployment {
                object: object.clone(),
                source: it.clone(),
                parent: parent.cloned(),
            }));
        }
        deployments
    }

    fn key(&self) -> [String; 4] {
        let metadata = |key| self.object.text_at(&["metadata", key]);
        [
            self.object.text_at(&["kind"]),
            metadata("namespace"),
            metadata("name"),
            self.source.text_at(&["path"]),
        ]
        .map(str::to_owned)
    }

    fn is_flux(&self) -> bool {
        flux::is_kustomization(&self.object)
    }
}

impl Cluster<'_> {
    /// All that `first` deploys, itself too if it does that.
    pub fn deployed_by(&mut self, first: &Build) -> Vec<Root> {
        self.holdings.add(&first.resources);
        let mut generation = Deployment::all_in(first.resources.iter().map(|it| it.value()), None);
        let (mut roots, mut seen) = (Vec::new(), HashSet::default());
        for depth in 0.. {
            generation.retain(|it| seen.insert(it.key()));
            let Some(last) = generation.last() else { break };
            if depth == MOST_GENERATIONS || seen.len() > MOST_ROOTS {
                let error = last
                    .object
                    .error("objects go on deploying each other without end")
                    .coded(Code::Limit);
                roots.push(self.root(last, None, Uses::default(), Err(error)));
                break;
            }
            let built: Vec<Root> = generation.par_iter().map(|it| self.kustomized(it)).collect();
            built
                .iter()
                .flat_map(|it| &it.build)
                .for_each(|build| self.holdings.add(&build.resources));
            generation = built.par_iter().flat_map_iter(|it| self.children_of(it)).collect();
            roots.extend(built);
        }
        // Only now are all the variables known, since any root may provide them.
        roots.into_par_iter().map(|root| self.finished(root)).collect()
    }

    /// One object as it stands, without its children.
    pub fn build(&self, deployment: &Deployment) -> Root {
        self.finished(self.kustomized(deployment))
    }

    fn children_of(&self, root: &Root) -> Vec<Deployment> {
        let (Some(object), Ok(build)) = (&root.deployer, &root.build) else { return Vec::new() };
        let deploys =
            |value: &Value| flux::is_kustomization(value) || argo::sources(value).next().is_some();
        let resources = build.resources.iter().filter(|it| deploys(it.value())).cloned().collect();
        let children =
            self.substituted(object, Build { resources, ..Build::default() }).unwrap_or_default();
        Deployment::all_in(children.resources.iter().map(|it| it.value()), Some(object))
    }

    fn finished(&self, root: Root) -> Root {
        let Some(object) = &root.deployer else { return root };
        Root { build: root.build.and_then(|build| self.substituted(object, build)), ..root }
    }

    fn substituted(&self, object: &Value, build: Build) -> Result<Build> {
        if !flux::is_kustomization(object) {
            return Ok(build);
        }
        flux::finish(
            object,
            build,
            self.holdings.variables_of(object, self.reveals_secrets).as_ref(),
        )
    }

    /// The root as kustomize leaves it, before any variable is filled in.
    fn kustomized(&self, deployment: &Deployment) -> Root {
        let folder = match self.folder_of(deployment) {
            Ok(folder) => folder,
            Err(error) => return self.root(deployment, None, Uses::default(), Err(error)),
        };
        let loaded = if deployment.is_flux() {
            flux::load(&deployment.object, Folder::local(&folder), self.builder)
        } else {
            argo::load(&deployment.source, Folder::local(&folder), self.builder)
        };
        let loader = self.builder.loader();
        let uses = match &loaded {
            Ok(loaded) => self.survey.uses(&Named::by(loaded, loader), loader),
            Err(_) => self.survey.uses(&self.survey.named_in(&folder, loader), loader),
        };
        let build = loaded
            .and_then(|it| self.builder.build_loaded(&it))
            .map_err(|error| path_of(deployment).locate(error));
        self.root(deployment, Some(folder), uses, build)
    }

    fn root(
        &self,
        deployment: &Deployment,
        folder: Option<PathBuf>,
        mut uses: Uses,
        build: Result<Build>,
    ) -> Root {
        let name = match &folder {
            Some(folder) => display_path(&self.builder.loader().shown(folder)),
            None => display_path(Path::new(deployment.source.text_at(&["path"]))),
        };
        uses.paths.extend(folder.clone());
        Root {
            name,
            folder: folder.unwrap_or_default(),
            cluster: None,
            deployer: Some(deployment.object.clone()),
            uses,
            build,
        }
    }

    fn folder_of(&self, deployment: &Deployment) -> Result<PathBuf> {
        let (source, written) = (&deployment.source, path_of(deployment));
        let elsewhere =
            || written.error("its source is not this repository").coded(Code::Unavailable);
        if source.text_at(&["path"]).contains("${") || source.text_at(&["path"]).contains("{{") {
            return Err(written
                .error("its path has a variable that only the cluster knows")
                .coded(Code::Unavailable));
        }
        let mut path = within_top(source.text_at(&["path"]));
        let is_own = if source.text_at(&["sourceRef", "kind"]) == "ExternalArtifact" {
            let name = source.text_at(&["sourceRef", "name"]);
            let is_known = self.holdings.has_all_of_artifact(name, &path);
            let lacking = || written.error(format!("the artifact `{name}` has no such folder"));
            let found = self.holdings.source_of_artifact(name, &path);
            path = found.ok_or_else(|| if is_known { lacking() } else { elsewhere() })?;
            is_known.then_some(true)
        } else {
            self.has_source_of_parent(deployment)
        };
        let found =
            self.tops.iter().find_map(|top| match self.builder.loader().disk.find(top, &path) {
                Ok(Found::Folder(real)) if real.starts_with(top) => Some(real),
                _ => None,
            });
        // Every repository has a top, so that path is no sign of being this one.
        match (found, is_own) {
            (Some(folder), Some(true)) => Ok(folder),
            (Some(folder), None) if path != Path::new("") => Ok(folder),
            (None, Some(true)) => {
                Err(written
                    .error(format!("the repository has no folder `{}`", display_path(&path))))
            }
            _ => Err(elsewhere()),
        }
    }

    /// Whether its source is the one that it came from itself, as far as the objects tell.
    fn has_source_of_parent(
        &self,
        Deployment { object, source, parent }: &Deployment,
    ) -> Option<bool> {
        let reference = |it: &Value| {
            ["kind", "name"].map(|key| it.text_at(&["spec", "sourceRef", key]).to_owned())
        };
        let Some(parent) = parent else {
            let is_bootstrap = object.text_at(&["metadata", "name"]) == "flux-system"
                && reference(object)[1] == "flux-system";
            return is_bootstrap.then_some(true);
        };
        if flux::is_kustomization(object) {
            let addresses =
                self.holdings.repository_of(object).zip(self.holdings.repository_of(parent));
            return addresses
                .map(|(own, parents)| own == parents)
                .or((reference(object) == reference(parent)).then_some(true));
        }
        let addresses: Vec<String> =
            argo::sources(parent).map(|it| plain_address(it.text_at(&["repoURL"]))).collect();
        (addresses.len() == 1).then(|| addresses[0] == plain_address(source.text_at(&["repoURL"])))
    }
}

fn path_of(deployment: &Deployment) -> &Value {
    deployment.source.get("path").unwrap_or(&deployment.source)
}

/// A leading `/` makes no difference, and `..` cannot leave the source.
fn within_top(path: &str) -> PathBuf {
    let mut within = PathBuf::new();
    for component in Path::new(path).components() {
        match component {
            Component::Normal(name) => within.push(name),
            Component::ParentDir => _ = within.pop(),
            _ => {}
        }
    }
    within
}
