//! YAML that looks like a resource, but never reaches a cluster as it stands.

use crate::kube::identity_of;
use crate::text::Identity;
use crate::yaml::{Node, Path};

pub const LOCAL_CONFIG: &str = "config.kubernetes.io/local-config";

/// Groups whose kinds configure a tool.
const TOOL_GROUPS: [&str; 4] =
    ["kpt.dev", "fn.kpt.dev", "kustomize.config.k8s.io", "config.kubernetes.io"];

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

pub fn is_for_cluster(resource: Node<'_>) -> bool {
    let Identity { api_version, kind, .. } = &identity_of(resource);
    let group = api_version.split('/').next().unwrap_or_default();
    let local_config = resource.text_at(&["metadata", "annotations", LOCAL_CONFIG]);
    let is_kubeconfig = api_version == "v1" && kind == "Config";
    // kustomize's own plugins have the `apiVersion` `builtin`.
    let is_for_tool = TOOL_GROUPS.contains(&group) || group == "builtin" || is_kubeconfig;
    !is_for_tool && matches!(&*local_config, "" | "false")
}

/// The files that a kustomization names as something other than resources, from its own folder.
pub fn patches_named_by(kustomization: Node<'_>) -> Vec<String> {
    let paths = NAMED_FILES.iter().flat_map(|spec| Path::parse_field_spec(spec));
    let names =
        paths.flat_map(|path| path.find(kustomization)).filter_map(|field| field.value.text());
    // A generator's file may be given as `key=path`.
    names.map(|name| name.rsplit('=').next().unwrap_or_default().to_owned()).collect()
}
