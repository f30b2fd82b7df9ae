//! What of a package goes to a cluster, and in which order.

use foldhash::{HashMap, HashSet};

use super::StepConfig;
use super::kptfile::Kptfile;
use crate::kpt::krm::{
    self, DEPENDS_ON, Dependency, Identity, ReferencedConfigs, Resource, clean_path, join_path,
    parent_path,
};
use crate::kube::kustomization::patches_named_by;
use crate::kube::{KindOrder, LOCAL_CONFIG, is_for_cluster, kpt, listed_items};
use crate::text::{Report, Result};
use crate::yaml::{Reading, Value};

/// The resources of one package that a cluster takes, with no bookkeeping.
pub fn for_cluster(resources: &[Resource]) -> Result<Vec<Resource>> {
    let tools_inputs = tools_inputs(resources)?;
    let mut taken = Vec::new();
    for (position, resource) in resources.iter().enumerate() {
        let is_wanted = resource.annotation(LOCAL_CONFIG) == "false";
        let is_tools_input = tools_inputs.contains(&position) && !is_wanted;
        if is_tools_input || !resource.root().is_resource() || !is_for_cluster(resource.root()) {
            continue;
        }
        for item in unlisted(resource)? {
            if is_for_cluster(item.root()) {
                taken.push(krm::without_bookkeeping(&item)?);
            }
        }
    }
    Ok(taken)
}

/// The items of a `List`, `RoleList` or the like, so that each can take its place in the order. Of
/// any other resource, itself.
fn unlisted(resource: &Resource) -> Result<Vec<Resource>> {
    let Some(items) = listed_items(resource.root()) else {
        resource.check()?;
        return Ok(vec![resource.clone()]);
    };
    let mut resources = Vec::new();
    for item in items.items() {
        let location = resource.location.clone();
        let read = Value::of(item, Reading::Kubernetes)
            .and_then(|value| Resource::from_value(&value, location));
        let single = read.map_err(|error| resource.locate(error))?;
        single.check().map_err(|error| resource.locate(item.error(&error.message)))?;
        resources.push(single);
    }
    Ok(resources)
}

/// The positions of functions' configs, and of the patches that kustomizations name.
fn tools_inputs(resources: &[Resource]) -> Result<HashSet<usize>> {
    let paths: Vec<String> = resources.iter().map(|it| it.location.full_path()).collect();
    let referenced = ReferencedConfigs::among(resources);
    let mut files = HashSet::default();
    let mut positions = HashSet::default();
    for (position, resource) in resources.iter().enumerate() {
        let folder = parent_path(&paths[position]);
        let mut named = Vec::new();
        if resource.is_kptfile() {
            for step in Kptfile::read(resource)?.steps {
                named.extend(step.config.path());
                if let StepConfig::Reference(reference) = &step.config {
                    positions.extend(referenced.find(reference, resource));
                }
            }
        } else if resource.is_kustomization() {
            named = patches_named_by(resource.root());
        } else if is_declared_function(resource) || is_package_context(resource) {
            positions.insert(position);
        }
        files.extend(named.iter().map(|name| clean_path(&join_path(folder, name))));
    }
    positions.extend((0..resources.len()).filter(|&at| files.contains(&paths[at])));
    Ok(positions)
}

/// kustomize's functions, and kpt's before it had pipelines, are named in their configs.
fn is_declared_function(resource: &Resource) -> bool {
    let keys = ["config.kubernetes.io/function", "config.k8s.io/function"];
    keys.iter().any(|key| !resource.annotation(key).is_empty())
}

/// kpt gives each package this ConfigMap, for functions to read.
fn is_package_context(resource: &Resource) -> bool {
    resource.kind() == "ConfigMap" && resource.name() == kpt::CONTEXT_NAME
}

/// The text for `kubectl apply`, of resources that [`for_cluster`] gave.
pub fn stream_to_apply(resources: Vec<Resource>) -> Result<String> {
    let stream = krm::write_stream(&in_order_to_apply(resources)?)?;
    // kubectl takes a stream that starts with a brace for JSON.
    let marker = if stream.trim_start().starts_with('{') { "---\n" } else { "" };
    Ok([marker, &stream].concat())
}

/// kustomize's order, but with each resource after those that its `depends-on` names.
fn in_order_to_apply(mut resources: Vec<Resource>) -> Result<Vec<Resource>> {
    let kinds = KindOrder::new(Vec::new(), Vec::new());
    resources.sort_by_cached_key(|resource| kinds.key(resource.root()));
    let needs = dependencies(&resources);

    #[derive(Clone, Copy, PartialEq)]
    enum State {
        Unseen,
        Waiting,
        Placed,
    }
    let mut states = vec![State::Unseen; resources.len()];
    let mut ordered = Vec::with_capacity(resources.len());
    let mut stack: Vec<usize> = (0..resources.len()).rev().collect();
    while let Some(&position) = stack.last() {
        match states[position] {
            State::Unseen => {
                states[position] = State::Waiting;
                if needs[position].iter().any(|&needed| states[needed] == State::Waiting) {
                    return Err(cycle_at(&resources[position]));
                }
                stack.extend(needs[position].iter().rev());
                continue;
            }
            State::Waiting => ordered.push(resources[position].clone()),
            State::Placed => {}
        }
        states[position] = State::Placed;
        stack.pop();
    }
    Ok(ordered)
}

/// For each resource, the positions of those that must come first. What is not here is taken to be
/// in the cluster already.
fn dependencies(resources: &[Resource]) -> Vec<Vec<usize>> {
    let identities: Vec<Identity> = resources.iter().map(Resource::identity).cloned().collect();
    let positions: HashMap<[&str; 4], usize> =
        identities.iter().map(Identity::key).zip(0..).collect();
    let mut all = Vec::with_capacity(resources.len());
    for (resource, identity) in resources.iter().zip(&identities) {
        let mut needs = Vec::new();
        // A resource that moves up must not pass its namespace.
        if identity.kind != "Namespace" {
            needs.extend(positions.get(&["", "Namespace", "", &identity.namespace]).copied());
        }
        for entry in resource.annotation(DEPENDS_ON).split(',') {
            if let Some(it) = Dependency::of(entry.trim().split('/').collect(), |piece| piece) {
                let key = [it.group, it.kind, it.namespace.unwrap_or_default(), it.name];
                needs.extend(positions.get(&key).copied());
            }
        }
        all.push(needs);
    }
    all
}

fn cycle_at(resource: &Resource) -> Report {
    let root = resource.root();
    let place = root.at(&["metadata", "annotations", DEPENDS_ON]).unwrap_or(root);
    resource.locate(place.error("this resource depends on itself, so no order can apply it"))
}
