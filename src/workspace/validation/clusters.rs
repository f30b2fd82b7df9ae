//! Which roots end up in one cluster, so that their resources can be checked against each other.

use foldhash::HashMap;
use indexmap::IndexMap;
use rayon::prelude::*;

use crate::kube::{Scope, Types};
use crate::kustomize::deploy::flux;
use crate::text::Report;
use crate::validate::relations::{self, Member};
use crate::workspace::roots::Root;

/// Argo CD's names for the cluster that it runs in.
const OWN_CLUSTER: [&str; 2] = ["https://kubernetes.default.svc", "in-cluster"];

/// The warnings about each of `roots`, by its index.
pub(super) fn warnings(roots: &[&Root], types: &Types) -> HashMap<usize, Vec<Report>> {
    let mut clusters: IndexMap<_, Vec<usize>> = IndexMap::new();
    for (at, root) in roots.iter().enumerate() {
        let key = root.cluster.as_ref().map(|it| (it, destination(root))).ok_or(at);
        clusters.entry(key).or_default().push(at);
    }
    let check = |indexes: Vec<usize>| {
        let own = || indexes.iter().map(|&at| roots[at]);
        let is_whole = own().all(|it| it.build.is_ok())
            && own().flat_map(|it| &it.deployer).any(flux::is_kustomization);
        let members: Vec<_> =
            indexes.iter().flat_map(|&at| members(roots[at], at, types)).collect();
        relations::check(&members, is_whole)
    };
    let found: Vec<_> =
        Vec::from_iter(clusters.into_values()).into_par_iter().flat_map(check).collect();
    let mut by_root: HashMap<usize, Vec<Report>> = HashMap::default();
    found.into_iter().for_each(|(root, warning)| by_root.entry(root).or_default().push(warning));
    by_root
}

/// The other cluster that a root is sent to, if any.
fn destination(root: &Root) -> &str {
    let paths = [
        &["spec", "destination", "server"][..],
        &["spec", "destination", "name"],
        &["spec", "kubeConfig", "secretRef", "name"],
        &["spec", "kubeConfig", "configMapRef", "name"],
    ];
    let named = paths.iter().find_map(|path| root.deployer.as_ref()?.at(path)?.text());
    named.filter(|it| !OWN_CLUSTER.contains(it)).unwrap_or_default()
}

fn members<'r>(root: &'r Root, at: usize, types: &'r Types) -> impl Iterator<Item = Member<'r>> {
    let default =
        root.deployer.as_ref().map_or("", |it| it.text_at(&["spec", "destination", "namespace"]));
    root.build.iter().flat_map(|it| &it.resources).map(move |resource| {
        let mut identity = resource.id().identity();
        if resource.id().is_cluster_scoped || types.scope(&identity) == Some(Scope::Cluster) {
            identity.namespace.clear();
        } else if identity.namespace.is_empty() {
            identity.namespace = default.to_owned();
        }
        Member {
            value: resource.value(),
            identity,
            first_name: &resource.original_id().name,
            root: at,
        }
    })
}
