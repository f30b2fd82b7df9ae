//! The kustomizations that are deployed, which are those that no other one names.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use rayon::prelude::*;

use crate::host::files;
use crate::kube::kustomization::has_its_name;
use crate::kustomize::Builder;
use crate::kustomize::load::Found;
use crate::text::Result;

/// The roots in and below `folders`, in order. One that cannot be read is a root, to fail as one.
pub fn find(folders: &[PathBuf], builder: &Builder) -> Result<Vec<PathBuf>> {
    let mut candidates = Vec::new();
    for folder in folders {
        builder.loader().root(folder)?;
        for file in files::walk(folder, |_| true) {
            let file = file?;
            if has_its_name(&file) {
                candidates.push(builder.loader().root(files::folder_of(&file))?.real);
            }
        }
    }
    candidates.sort();
    candidates.dedup();
    let not_roots: HashSet<PathBuf> =
        candidates.par_iter().flat_map_iter(|it| not_roots_by(it, builder)).collect();
    Ok(candidates
        .iter()
        .filter(|it| !not_roots.contains(*it))
        .map(|it| builder.loader().shown(it))
        .collect())
}

/// The folders that the kustomization in `folder` names, and its own if it is a component.
fn not_roots_by(folder: &Path, builder: &Builder) -> Vec<PathBuf> {
    let Ok(loaded) = builder.loader().root(folder).and_then(|it| builder.load(it)) else {
        return Vec::new();
    };
    let it = &loaded.kustomization;
    let entries = [&it.resources, &it.components, &it.generators, &it.transformers, &it.validators];
    let named = entries.into_iter().flatten().filter_map(|entry| {
        match builder.loader().disk.find(folder, Path::new(&**entry)) {
            Ok(Found::Folder(real)) if real != folder => Some(real),
            _ => None,
        }
    });
    named.chain(it.is_component().then(|| folder.to_owned())).collect()
}
