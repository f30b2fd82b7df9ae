//! What Kubernetes knows of a kind: its fields and their types, its scope, and the keys of its lists.
//! Built-in kinds and those of CRDs are described alike.

mod crd;
pub mod fields;
mod go_syntax;
mod image;
pub mod kpt;
pub mod kustomization;
mod label_selector;
mod list_items;
mod offers;
mod order;
mod passed_over;
mod quantity;
pub mod references;
pub mod resource_selector;
mod schema;
pub mod secrets;
mod selection;
mod table;
pub mod updates;

use std::collections::BTreeSet;

use foldhash::HashMap;

pub use crd::{Crd, CrdVersion};
pub use go_syntax::misread_by_go;
pub use image::Image;
pub use label_selector::LabelSelector;
pub use list_items::{IDENTITY_FIELDS, item_identity};
pub use offers::{Offer, Offers};
pub use order::{KindOrder, SortKey};
pub use passed_over::{LOCAL_CONFIG, is_for_cluster, is_local_config, listed_items, resources_in};
pub use quantity::parse_quantity;
pub use schema::{Property, Schema, Shape};
pub use selection::{Selection, Selector};
pub use table::{BuiltInKind, Version, addon_kind, addon_kinds};

use crate::text::Identity;
use crate::yaml::{Node, Path, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Namespaced,
    Cluster,
}

/// Kinds whose scope no server of ours can tell, because none serves them any more.
const RETIRED: [(&str, &str, Scope); 8] = [
    ("policy", "PodSecurityPolicy", Scope::Cluster),
    ("extensions", "PodSecurityPolicy", Scope::Cluster),
    ("extensions", "DaemonSet", Scope::Namespaced),
    ("extensions", "Deployment", Scope::Namespaced),
    ("extensions", "Ingress", Scope::Namespaced),
    ("extensions", "NetworkPolicy", Scope::Namespaced),
    ("extensions", "ReplicaSet", Scope::Namespaced),
    ("autoscaling", "Scale", Scope::Namespaced),
];

/// The built-in kinds, and those of some CRDs. Where no release is named, the newest is meant.
#[derive(Clone, Debug, Default)]
pub struct Types {
    /// By group and kind.
    crds: HashMap<(String, String), Crd>,
    /// The same keys, by their kind in lower case.
    namesakes: HashMap<String, BTreeSet<(String, String)>>,
}

/// What a server makes of an `apiVersion` and a `kind`.
pub enum Served<'a> {
    BuiltIn(BuiltInKind),
    Custom(&'a Crd, &'a CrdVersion),
    /// The kind is known, but not in this version of its API.
    OtherVersions(Vec<String>),
    /// The group is Kubernetes' own, and has no such kind. These are the ones that it has.
    OtherKinds(Vec<&'static str>),
    /// Only a CRD that we have not seen could say.
    Unknown,
}

impl Types {
    /// Of two CRDs for one kind, the later counts.
    pub fn extend(&mut self, crds: impl IntoIterator<Item = Crd>) {
        for crd in crds {
            let key = (crd.group.clone(), crd.kind.clone());
            self.namesakes.entry(crd.kind.to_lowercase()).or_default().insert(key.clone());
            self.crds.insert(key, crd);
        }
    }

    /// The CRDs of any group that define `kind`, in whatever case.
    pub fn crds_named(&self, kind: &str) -> impl Iterator<Item = &Crd> {
        self.namesakes.get(&kind.to_lowercase()).into_iter().flatten().map(|key| &self.crds[key])
    }

    /// Each `apiVersion` that serves `kind`, in whatever case, without a cluster's asking for it.
    pub fn api_versions_of(&self, kind: &str, version: Version) -> Vec<String> {
        let mut built_in = table::kinds(version);
        built_in.retain(|it| it.is_on_by_default && it.kind.eq_ignore_ascii_case(kind));
        let built_in = built_in.iter().rev().map(|it| it.api_version.to_owned());
        built_in.chain(self.crds_named(kind).flat_map(Crd::api_versions)).collect()
    }

    /// Whether `group` is one of Kubernetes' own.
    pub fn is_built_in_group(group: &str) -> bool {
        table::has_group(group)
    }

    pub fn has_crd(&self, identity: &Identity) -> bool {
        self.crd(identity).is_some()
    }

    fn crd(&self, identity: &Identity) -> Option<&Crd> {
        if self.crds.is_empty() {
            return None;
        }
        self.crds.get(&(identity.group().to_owned(), identity.kind.clone()))
    }

    pub fn served(&self, identity: &Identity, version: Version) -> Served<'_> {
        if let Some(kind) = table::kind(&identity.api_version, &identity.kind, version) {
            return Served::BuiltIn(kind);
        }
        if let Some(crd) = self.crd(identity) {
            return match crd
                .versions
                .iter()
                .find(|it| it.is_served && it.name == identity.version())
            {
                Some(found) => Served::Custom(crd, found),
                None => Served::OtherVersions(crd.api_versions().collect()),
            };
        }
        // The kinds of `extensions` have all moved to other groups.
        let group = identity.group();
        if group != "extensions" && !table::has_group(group) {
            return Served::Unknown;
        }
        let kinds = table::kinds(version);
        let named = || kinds.iter().filter(|it| it.kind == identity.kind);
        let is_in_group = |it: &&BuiltInKind| it.group() == group;
        let mut others: Vec<&BuiltInKind> = named().filter(is_in_group).collect();
        if others.is_empty() {
            others = named().collect();
        }
        if others.iter().any(|it| it.is_on_by_default) {
            others.retain(|it| it.is_on_by_default);
        }
        if others.is_empty() && retired_scope(identity).is_none() {
            return Served::OtherKinds(
                kinds.iter().filter(is_in_group).map(|it| it.kind).collect(),
            );
        }
        Served::OtherVersions(others.iter().rev().map(|it| it.api_version.to_owned()).collect())
    }

    /// A kind has one scope in all its versions, those that are no longer served included.
    pub fn scope(&self, identity: &Identity) -> Option<Scope> {
        table::scope(identity.group(), &identity.kind)
            .or_else(|| retired_scope(identity))
            .or_else(|| Some(self.crd(identity)?.scope))
    }

    /// The schema of a whole resource. Of a kind that is not known, that is its `metadata` alone.
    pub fn schema(&self, root: Node<'_>) -> Option<&Schema> {
        if !root.is_resource() {
            return None;
        }
        let (api_version, kind) = (root.text_at(&["apiVersion"]), root.text_at(&["kind"]));
        if let Some(kind) = table::kind(&api_version, &kind, Version::default()) {
            return Some(kind.schema());
        }
        Some(self.custom_schema(&Identity::of(root)).unwrap_or(Schema::of_any_resource()))
    }

    fn custom_schema(&self, identity: &Identity) -> Option<&Schema> {
        let crd = self.crd(identity)?;
        crd.schema(crd.versions.iter().find(|version| version.name == identity.version())?).ok()
    }

    /// The types of the fields below `root`.
    pub fn of_document(&self, root: Node<'_>) -> DocumentTypes<'_> {
        DocumentTypes { root: self.schema(root) }
    }
}

/// One document's schema, found once: to find it, all the root's keys are searched.
#[derive(Clone, Copy, Default)]
pub struct DocumentTypes<'a> {
    root: Option<&'a Schema>,
}

impl<'a> DocumentTypes<'a> {
    /// The schema of the field that `node` is written as.
    pub fn schema_at(self, node: Node<'_>) -> Option<&'a Schema> {
        let mut schema = self.root?;
        let mut way: Vec<Node<'_>> = [node].into_iter().chain(node.ancestors()).collect();
        way.pop();
        let mut is_in_merge = false;
        while let Some(next) = way.pop() {
            match next.key() {
                // The maps under a `<<`, in a list or not, are parts of the one that holds it.
                Some(key) if key.is_merge_key() => is_in_merge = next.kind().is_seq(),
                Some(key) => schema = schema.field(&key.scalar()?)?,
                None if is_in_merge => is_in_merge = false,
                None => schema = schema.items()?,
            }
        }
        Some(schema)
    }

    /// The fields that tell the items of `list` apart, if its type has such.
    pub fn list_keys(self, list: Node<'_>) -> &'a [String] {
        self.schema_at(list).map_or(&[], Schema::list_keys)
    }

    /// `value`, as it must be written in the place of `node`: see [`Schema::quote_strings`].
    pub fn fitted(self, node: Node<'_>, mut value: Value) -> Value {
        if !value.is_string()
            && let Some(schema) = self.schema_at(node)
        {
            schema.quote_strings(&mut value);
        }
        value
    }

    /// The same for the field at `path`, which need not exist.
    pub fn fitted_at(self, path: &Path, mut value: Value) -> Value {
        if !value.is_string()
            && let Some(schema) = self.root.and_then(|it| it.at(path))
        {
            schema.quote_strings(&mut value);
        }
        value
    }
}

/// What kubectl takes a resource for. As the API returns them, the items of a `RoleList` have neither
/// `apiVersion` nor `kind`, and take the list's.
pub fn identity_of(resource: Node<'_>) -> Identity {
    let mut identity = Identity::of(resource);
    if identity.api_version.is_empty()
        && identity.kind.is_empty()
        && resource.is_map()
        && let Some(list) = resource.ancestors().nth(1)
        && let Some(kind) = list.text_at(&["kind"]).strip_suffix("List")
    {
        identity.api_version = list.text_at(&["apiVersion"]).into_owned();
        identity.kind = kind.to_owned();
    }
    identity
}

/// To Kubernetes, a resource with no namespace is in `default`.
pub fn or_default(namespace: &str) -> &str {
    if namespace.is_empty() { "default" } else { namespace }
}

fn retired_scope(identity: &Identity) -> Option<Scope> {
    let is_it = |(group, kind, _): &&(&str, &str, Scope)| {
        *group == identity.group() && *kind == identity.kind
    };
    RETIRED.iter().find(is_it).map(|(.., scope)| *scope)
}

#[cfg(test)]
mod tests;
