//! The functions of kpt's catalog, one to a file. Each has a `run` that `builtin` lists.

pub(super) mod apply_replacements;
pub(super) mod ensure_name_substring;
pub(super) mod format;
pub(super) mod gen_pkg_context;
mod label_selector;
mod name_references;
pub(super) mod own;
pub(super) mod remove_local_config;
mod scopes;
pub(super) mod search_replace;
mod search_view;
pub(super) mod set_annotations;
pub(super) mod set_enforcement_action;
pub(super) mod set_image;
pub(super) mod set_labels;
pub(super) mod set_namespace;
pub(super) mod set_project_id;
pub(super) mod upsert_resource;

use foldhash::HashSet;

use super::fields::FieldSpec;
use crate::diagnostic::Result;
use crate::krm::{Identity, Resource, string_map};
use crate::syntax::Node;

const DEPENDS_ON: &str = "config.kubernetes.io/depends-on";

/// Whether a config is a ConfigMap. Otherwise it must be of one of the function's own `kinds`.
fn is_config_map(config: Node<'_>, kinds: &[&str]) -> Result<bool> {
    match &*config.text_at(&["kind"]) {
        "ConfigMap" => Ok(true),
        kind if kinds.contains(&kind) => Ok(false),
        kind => {
            let message =
                format!("`functionConfig` must be a `ConfigMap` or `{}`, not `{kind}`", kinds[0]);
            Err(config.get("kind").unwrap_or(config).error(message))
        }
    }
}

/// The config of set-labels and set-annotations.
struct PairsConfig {
    /// Sorted by key.
    pairs: Vec<(String, String)>,
    more_fields: Vec<FieldSpec>,
}

impl PairsConfig {
    fn read(config: Node<'_>, kinds: &[&str], key: &str, fields_key: &str) -> Result<PairsConfig> {
        let key = if is_config_map(config, kinds)? { "data" } else { key };
        let mut pairs = string_map(config.get(key))?;
        pairs.sort();
        Ok(PairsConfig { pairs, more_fields: FieldSpec::read_all(config, fields_key)? })
    }
}

/// The first resource that has the identity of an earlier one. Local config is never applied, and
/// every package has its own, so it cannot collide.
fn first_duplicate(resources: &[Resource]) -> Option<&Resource> {
    let mut seen = HashSet::default();
    let mut applied = resources
        .iter()
        .filter(|it| !it.is_local_config() && !it.is_kptfile() && !it.name().is_empty());
    applied.find(|resource| !seen.insert(resource.identity()))
}

/// The functions that were built on kustomize refuse a list with duplicates.
fn reject_duplicates(resources: &[Resource]) -> Result<()> {
    let Some(resource) = first_duplicate(resources) else { return Ok(()) };
    let message =
        format!("may not add resource with an already registered id: {}", resource.identity());
    Err(resource.locate(resource.root().error(message)))
}

/// One `depends-on` value: `group/namespaces/namespace/kind/name`, or `group/kind/name`.
#[derive(Clone, Copy)]
struct Dependency<'a> {
    group: &'a str,
    namespace: Option<&'a str>,
    kind: &'a str,
    name: &'a str,
}

impl<'a> Dependency<'a> {
    fn parse(text: &'a str) -> Option<Dependency<'a>> {
        match text.split('/').collect::<Vec<_>>()[..] {
            _ if text.contains(',') => None,
            [group, "namespaces", namespace, kind, name] => {
                Some(Dependency { group, namespace: Some(namespace), kind, name })
            }
            [group, kind, name] => Some(Dependency { group, namespace: None, kind, name }),
            _ => None,
        }
    }

    fn key(&self) -> [String; 4] {
        [self.group, self.kind, self.namespace.unwrap_or("default"), self.name].map(str::to_owned)
    }

    fn key_of(identity: &Identity) -> [String; 4] {
        [identity.group(), &identity.kind, or_default(&identity.namespace), &identity.name]
            .map(str::to_owned)
    }
}

impl std::fmt::Display for Dependency<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let namespace =
            self.namespace.map(|namespace| format!("namespaces/{namespace}/")).unwrap_or_default();
        write!(f, "{}/{namespace}{}/{}", self.group, self.kind, self.name)
    }
}

fn or_default(namespace: &str) -> &str {
    if namespace.is_empty() { "default" } else { namespace }
}
