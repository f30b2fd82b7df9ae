//! What a package's kustomizations say of its files. Overlays repeat names, and a patch has the name
//! of its target, so there a name is no sign that two documents are one resource.

use std::path::PathBuf;

use super::Snapshot;
use super::yaml_file::YamlFile;
use crate::kpt::krm::clean_path;
use crate::kpt::pipeline::slashed;
use crate::kube::kustomization::has_its_name;

/// The folder of each kustomization.
pub fn overlay_folders(snapshot: &Snapshot) -> Vec<PathBuf> {
    let kustomizations = snapshot.keys().filter(|path| has_its_name(path));
    kustomizations.filter_map(|it| it.parent()).map(Into::into).collect()
}

/// The files that some kustomization names as patches.
pub fn patch_files(snapshot: &Snapshot) -> Vec<PathBuf> {
    let mut patches = Vec::new();
    for (path, file) in snapshot.iter().filter(|(path, _)| has_its_name(path)) {
        let Some(file) = YamlFile::of(path, file) else { continue };
        let Ok(root) = file.root() else { continue };
        let lists = ["patches", "patchesStrategicMerge"].into_iter().filter_map(|it| root.get(it));
        for patch in lists.flat_map(|list| list.items()) {
            let name = patch.text().unwrap_or_else(|| patch.text_at(&["path"]));
            patches.push(clean_path(&slashed(&path.with_file_name(&*name))).into());
        }
    }
    patches
}
