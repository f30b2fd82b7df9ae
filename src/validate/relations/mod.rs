//! Mistakes between the resources of one cluster. The API server accepts them, so all are warnings.
//!
//! Charts and controllers make resources that are in no file. So what is missing is told of only on
//! evidence, such as a near name or a namesake in another namespace.

mod cycles;
mod likeness;
mod links;
mod references;
mod services;

use foldhash::HashMap;

use super::{Rule, has_placeholder};
use crate::kube::Types;
use crate::text::{Code, Identity, Report};
use crate::yaml::Value;

/// A resource as the cluster gets it.
pub struct Member<'m> {
    pub value: &'m Value,
    /// Its namespace is empty if that is left to kubectl, and may then be any.
    pub identity: Identity,
    /// Before any prefix, suffix or hash.
    pub first_name: &'m str,
    /// The caller's number for the root that deploys it.
    pub root: usize,
}

/// A warning, and the root that has the resource that it is about.
pub type Warning = (usize, Report);

struct Cluster<'c> {
    members: &'c [Member<'c>],
    by_kind: HashMap<&'c str, Vec<&'c Member<'c>>>,
    by_name: HashMap<(&'c str, &'c str), Vec<&'c Member<'c>>>,
}

/// `is_whole` says that `members` are all that the cluster's own Flux is given.
pub fn check(members: &[Member<'_>], is_whole: bool) -> Vec<Warning> {
    let mut cluster = Cluster { members, by_kind: HashMap::default(), by_name: HashMap::default() };
    for member in members {
        let Identity { kind, name, .. } = &member.identity;
        cluster.by_kind.entry(kind).or_default().push(member);
        cluster.by_name.entry((kind, name)).or_default().push(member);
    }
    let mut warnings = references::check(&cluster, is_whole);
    warnings.extend(services::check(&cluster));
    warnings.extend(cycles::check(&cluster));
    warnings.extend(members.iter().filter_map(|it| cluster.second_definition(it)));
    warnings
}

impl<'c> Cluster<'c> {
    fn of_kind(&self, kind: &str) -> &[&'c Member<'c>] {
        self.by_kind.get(kind).map_or(&[], Vec::as_slice)
    }

    fn named(&self, kind: &'c str, name: &'c str) -> &[&'c Member<'c>] {
        self.by_name.get(&(kind, name)).map_or(&[], Vec::as_slice)
    }

    fn find(&self, link: &links::Link<'c>) -> Option<&'c Member<'c>> {
        let namesakes = || self.named(link.kind, link.name()).iter().copied();
        namesakes()
            .find(|it| it.identity.namespace == link.namespace)
            .or_else(|| namesakes().find(|it| it.may_be_in(link.namespace)))
    }

    fn second_definition(&self, member: &'c Member<'c>) -> Option<Warning> {
        let Identity { kind, name, namespace, .. } = &member.identity;
        let first = self.named(kind, name).iter().find(|it| {
            it.identity.namespace == *namespace && it.identity.group() == member.identity.group()
        })?;
        let is_unknown = has_placeholder(name) || has_placeholder(namespace) || name.is_empty();
        if first.root == member.root || is_unknown || first.is_shared() || member.is_shared() {
            return None;
        }
        let message = format!("two roots of one cluster define this {kind}");
        let (root, warning) = member.warning(member.name(), Rule::DefinedTwice, message);
        let other = first.name().place().filter(|it| Some(it) != member.name().place().as_ref());
        let help = "each undoes the other's changes, and either may prune it; keep it in one";
        Some((root, warning.related_to(other, "also defined here").help(help)))
    }
}

impl Member<'_> {
    fn name(&self) -> &Value {
        self.value.at(&["metadata", "name"]).unwrap_or(self.value)
    }

    fn may_be_in(&self, namespace: &str) -> bool {
        let own = &*self.identity.namespace;
        own == namespace || [own, namespace].iter().any(|it| it.is_empty() || has_placeholder(it))
    }

    fn is_built_in(&self) -> bool {
        Types::is_built_in_group(self.identity.group())
    }

    /// Whether it tells Flux that it has other owners.
    fn is_shared(&self) -> bool {
        ["labels", "annotations"].iter().any(|map| {
            let has = |key| self.value.at(&["metadata", map, key]).is_some();
            has("kustomize.toolkit.fluxcd.io/ssa") || has("kustomize.toolkit.fluxcd.io/prune")
        })
    }

    fn title(&self) -> String {
        format!("{} `{}`", self.identity.kind, self.identity.name)
    }

    fn warning(&self, at: &Value, rule: Rule, message: String) -> Warning {
        let report = self.value.locate(at.warning(message)).coded(Code::Rule(rule.name()));
        (self.root, report)
    }
}
