//! YAML that looks like a resource, but never reaches a cluster as it stands.

use super::{identity_of, kustomization};
use crate::text::Identity;
use crate::yaml::{Node, Walkable};

pub const LOCAL_CONFIG: &str = "config.kubernetes.io/local-config";

/// Groups whose kinds configure a tool.
const TOOL_GROUPS: [&str; 4] =
    ["kpt.dev", "fn.kpt.dev", kustomization::GROUP, "config.kubernetes.io"];

pub fn is_for_cluster(resource: Node<'_>) -> bool {
    let Identity { api_version, kind, .. } = &identity_of(resource);
    let group = api_version.split('/').next().unwrap_or_default();
    let is_kubeconfig = api_version == "v1" && kind == "Config";
    // kustomize's own plugins have the `apiVersion` `builtin`.
    let is_for_tool = TOOL_GROUPS.contains(&group) || group == "builtin" || is_kubeconfig;
    !is_for_tool && !is_local_config(resource)
}

pub fn is_local_config<'t>(resource: impl Walkable<'t>) -> bool {
    let mark = resource.text_below(&["metadata", "annotations", LOCAL_CONFIG]);
    !matches!(mark.as_deref(), None | Some("" | "false"))
}

/// kubectl sends the items of a `List`, a `RoleList` or the like, and not the list itself.
pub fn resources_in(root: Node<'_>) -> Vec<Node<'_>> {
    match listed_items(root) {
        Some(items) => items.items().filter(|item| item.is_map()).collect(),
        None => vec![root],
    }
}

/// The `items` of a `List`, a `RoleList` or the like.
pub fn listed_items(root: Node<'_>) -> Option<Node<'_>> {
    let items = root.get("items").filter(|items| items.is_seq() || items.is_null())?;
    if root.text_at(&["kind"]).ends_with("List") { Some(items) } else { None }
}
