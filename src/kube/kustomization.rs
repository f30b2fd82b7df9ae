//! How kustomize's own file is known.

use crate::yaml::{Node, Path};

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
pub const GROUP: &str = "kustomize.config.k8s.io";
pub const KINDS: [&str; 2] = ["Kustomization", "Component"];

/// Where a kustomization names files that are patches, or configs and data for its own use.
const NAMED_FILES: [&str; 7] = [
    "patchesStrategicMerge",
    "patches",
    "patches|patchesJson6902|replacements/path",
    "transformers|generators|validators|configurations",
    "configMapGenerator|secretGenerator/files",
    "helmCharts/valuesFile|additionalValuesFiles",
    "openapi/path",
];

pub fn has_its_name(file: impl AsRef<std::path::Path>) -> bool {
    file.as_ref().file_name().is_some_and(|name| FILE_NAMES.iter().any(|it| name == *it))
}

/// Whether `root`, in `file`, is a kustomization or a component. It needs neither a name nor a type.
pub fn is_kustomization(root: Node<'_>, file: impl AsRef<std::path::Path>) -> bool {
    let api_version = root.text_at(&["apiVersion"]);
    (has_its_name(file) && root.is_map())
        || api_version.starts_with(GROUP)
        || (api_version.is_empty() && root.text_at(&["kind"]) == "Kustomization")
}

/// The files that a kustomization names as something other than resources, from its own folder.
pub fn patches_named_by(kustomization: Node<'_>) -> Vec<String> {
    let paths = NAMED_FILES.iter().flat_map(|spec| Path::parse_field_spec(spec));
    let names =
        paths.flat_map(|path| path.find(kustomization)).filter_map(|field| field.value.text());
    // A generator's file may be given as `key=path`.
    names.map(|name| name.rsplit('=').next().unwrap_or_default().to_owned()).collect()
}
