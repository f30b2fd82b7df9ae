//! Flux and Argo CD objects in files that no kustomization names. That is where a cluster starts.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use memchr::memmem;
use rayon::prelude::*;

use super::cluster::Deployment;
use super::survey::{Survey, Uses};
use crate::host::files;
use crate::kustomize::Loaded;
use crate::kustomize::deploy::{Listing, argo, flux};
use crate::kustomize::load::{Folder, Input, Loader};
use crate::text::{Code, Result};
use crate::yaml::Value;

/// The files with objects that deploy a folder. A broken one counts, so that its cluster fails to
/// build and does not just vanish.
pub(super) fn deployers_among<'f>(files: &'f [PathBuf], loader: &Loader) -> HashSet<&'f PathBuf> {
    let has_deployer = |file: &&PathBuf| {
        let bytes = loader.disk.read(file, file).unwrap_or_default();
        (has(&bytes, flux::GROUP) || has(&bytes, argo::GROUP) && has(&bytes, "repoURL"))
            && resources_in(file, loader)
                .is_none_or(|it| !Deployment::all_in(it.iter(), None).is_empty())
    };
    files.par_iter().filter(has_deployer).collect()
}

/// Whether the kustomization beside `file`, or one folder up, lists other such files and not this one.
pub(super) fn is_left_out(
    file: &Path,
    deployers: &HashSet<&PathBuf>,
    survey: &Survey,
    loader: &Loader,
) -> bool {
    file.ancestors().skip(1).take(2).any(|folder| {
        let is_peer =
            |it: &PathBuf| deployers.contains(it) && it.iter().count() == file.iter().count();
        survey.named_in(folder, loader).files.iter().any(is_peer)
    })
}

/// The resources in the files of `folder` that are not `named`, as `kubectl apply` takes them.
pub(super) fn load(folder: &Path, named: &HashSet<&Path>, loader: &Loader) -> Result<Loaded> {
    let takes = |name: &Path| {
        let file = folder.join(name);
        files::has_yaml_name(name)
            && !named.contains(&*file)
            && resources_in(&file, loader).is_none_or(|it| !it.is_empty())
    };
    let listing = Listing { is_recursive: false, stops_at_kustomizations: false, takes: &takes };
    listing.load(Folder::local(folder), &Value::default(), loader)
}

/// Flux takes a cluster's folder whole. Argo CD's Applications are often alternatives side by side, so
/// it is no fault if those do not go together.
pub(super) fn is_applied_whole(uses: &Uses, loader: &Loader) -> bool {
    uses.paths.iter().any(|it| loader.disk.read(it, it).is_ok_and(|it| has(&it, flux::GROUP)))
}

/// `None` for a file that is meant to be YAML and is not. Any other that kustomize would refuse has none.
fn resources_in(file: &Path, loader: &Loader) -> Option<Vec<Value>> {
    let source = loader.disk.read(file, file).and_then(|bytes| files::decode(bytes, file));
    let text = source.unwrap_or_default().into_text();
    let is_template = text.contains("{{") || text.contains("{%");
    match Input::of_file(text, file.into()).resources(&mut Vec::new()) {
        Err(error) if error.code == Code::Syntax && !is_template => None,
        resources => Some(resources.unwrap_or_default()),
    }
}

fn has(bytes: &[u8], word: &str) -> bool {
    memmem::find(bytes, word.as_bytes()).is_some()
}
