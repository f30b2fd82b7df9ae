//! A constraint's `match`. Every part must hold, and one that is absent holds for everything.
//!
//! As in Gatekeeper, a resource with no namespace counts as cluster-scoped, and the parts about
//! namespaces do not rule it out. A Namespace is judged as if it were inside itself.

use std::collections::BTreeSet;

use foldhash::HashMap;
use serde::Deserialize;

use crate::kpt::krm::{Identity, Resource};
use crate::kube::LabelSelector;
use crate::yaml::Node;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Criteria {
    kinds: Vec<Kinds>,
    scope: Option<Scope>,
    namespaces: Vec<String>,
    excluded_namespaces: Vec<String>,
    #[serde(deserialize_with = "LabelSelector::from_fields")]
    label_selector: LabelSelector,
    #[serde(deserialize_with = "LabelSelector::from_fields")]
    namespace_selector: LabelSelector,
    name: String,
    source: Option<Source>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Kinds {
    api_groups: Vec<String>,
    kinds: Vec<String>,
}

#[derive(Deserialize)]
enum Scope {
    #[serde(rename = "*", alias = "")]
    Any,
    Cluster,
    Namespaced,
}

/// `Generated` is for what Gatekeeper derives from a resource, such as a Deployment's Pods.
#[derive(Deserialize, PartialEq)]
enum Source {
    All,
    Original,
    Generated,
}

#[derive(Default)]
pub(super) struct Selection<'c> {
    /// Places among the resources.
    pub matched: Vec<usize>,
    /// Those that `namespaceSelector` needed, and that are not among the resources.
    pub unknown_namespaces: BTreeSet<&'c str>,
}

impl Criteria {
    pub fn select<'c>(&self, resources: &'c [Resource]) -> Selection<'c> {
        let namespaces = resources.iter().filter(|it| is_namespace(it.identity()));
        let namespaces: HashMap<&str, _> = namespaces.map(|it| (it.name(), it.root())).collect();
        let mut selection = Selection::default();
        for (place, resource) in resources.iter().enumerate() {
            let identity = resource.identity();
            if !self.admits(identity) || !self.label_selector.matches(labels_of(resource.root())) {
                continue;
            }
            let namespace = namespace_of(identity);
            if namespace.is_empty() || self.namespace_selector.is_empty() {
                selection.matched.push(place);
            } else if let Some(namespace) = namespaces.get(namespace) {
                if self.namespace_selector.matches(labels_of(*namespace)) {
                    selection.matched.push(place);
                }
            } else {
                selection.unknown_namespaces.insert(namespace);
            }
        }
        selection
    }

    /// All the parts that need no labels.
    fn admits(&self, identity: &Identity) -> bool {
        let is_namespaced = !identity.namespace.is_empty() && !is_namespace(identity);
        let is_in_scope = match self.scope {
            None | Some(Scope::Any) => true,
            Some(Scope::Cluster) => !is_namespaced,
            Some(Scope::Namespaced) => is_namespaced,
        };
        is_in_scope
            && (self.kinds.is_empty() || self.kinds.iter().any(|kinds| kinds.admit(identity)))
            && (self.name.is_empty() || fits(&self.name, &identity.name))
            && self.admits_namespace(namespace_of(identity))
            && self.source != Some(Source::Generated)
    }

    fn admits_namespace(&self, namespace: &str) -> bool {
        if namespace.is_empty() {
            return true;
        }
        let is_in = |patterns: &[String]| patterns.iter().any(|pattern| fits(pattern, namespace));
        (self.namespaces.is_empty() || is_in(&self.namespaces)) && !is_in(&self.excluded_namespaces)
    }
}

impl Kinds {
    fn admit(&self, identity: &Identity) -> bool {
        let lists = |list: &[String], word: &str| {
            list.is_empty() || list.iter().any(|listed| listed == "*" || listed == word)
        };
        lists(&self.api_groups, identity.group()) && lists(&self.kinds, &identity.kind)
    }
}

fn labels_of(resource: Node<'_>) -> Option<Node<'_>> {
    resource.at(&["metadata", "labels"])
}

fn is_namespace(identity: &Identity) -> bool {
    identity.kind == "Namespace" && identity.group().is_empty()
}

fn namespace_of(identity: &Identity) -> &str {
    if is_namespace(identity) { &identity.name } else { &identity.namespace }
}

/// A pattern may have `*` at its start, its end, or both.
fn fits(pattern: &str, name: &str) -> bool {
    let word = pattern.trim_matches('*');
    match (pattern.starts_with('*'), pattern.ends_with('*')) {
        (true, true) => name.contains(word),
        (true, false) => name.ends_with(word),
        (false, true) => name.starts_with(word),
        (false, false) => name == word,
    }
}
