//! set-labels.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::config::PairsConfig;
use super::reject_duplicates;
use crate::kpt::functions::{Call, Release};
use crate::kpt::krm::{Resource, edit_each};
use crate::kube::fields::{CORE, FieldSpec, created, field, find_all, find_all_below};
use crate::text::Result;
use crate::yaml::{Node, Reading};

const APPS: &str = "Deployment|ReplicaSet|DaemonSet|StatefulSet";

static LABELS: [FieldSpec; 3] = [
    created("", "", "metadata/labels").map(),
    created("apps", APPS, "spec/selector/matchLabels").map(),
    created("apps", "StatefulSet", "spec/volumeClaimTemplates[]/metadata/labels").map(),
];

/// These gain every label. To have none means something else, so none is made.
static SELECTORS: FieldSpec = field(CORE, "Service|ReplicationController", "spec/selector").map();

/// From v0.2 on, these gain no key that they lack.
static OPTIONAL_SELECTORS: [FieldSpec; 4] = [
    field("batch", "Job", "spec/selector/matchLabels").map(),
    field("policy", "PodDisruptionBudget", "spec/selector/matchLabels").map(),
    field("batch", "CronJob", "spec/jobTemplate/spec/selector/matchLabels").map(),
    field("networking.k8s.io", "NetworkPolicy", "spec/podSelector/matchLabels").map(),
];

/// As those, but they may well be about someone else's pods.
static PEERS: FieldSpec = field(
    "networking.k8s.io",
    "NetworkPolicy",
    "spec/ingress|egress/from|to/podSelector/matchLabels",
)
.map();

static POD_LABELS: FieldSpec = field(CORE, "Pod", "metadata/labels").map();

/// v0.1 makes a template that is missing.
static TEMPLATES_V0_1: [FieldSpec; 5] = [
    created("apps", APPS, "spec/template/metadata/labels").map(),
    created(CORE, "ReplicationController", "spec/template/metadata/labels").map(),
    created("batch", "Job", "spec/template/metadata/labels").map(),
    created("batch", "CronJob", "spec/jobTemplate/metadata/labels").map(),
    created("batch", "CronJob", "spec/jobTemplate/spec/template/metadata/labels").map(),
];

static TEMPLATES: [FieldSpec; 5] = [
    created("apps", APPS, "spec/template!/metadata/labels").map(),
    created(CORE, "ReplicationController", "spec/template!/metadata/labels").map(),
    created("batch", "Job", "spec/template!/metadata/labels").map(),
    created("batch", "CronJob", "spec/jobTemplate!/metadata/labels").map(),
    created("batch", "CronJob", "spec/jobTemplate!/spec/template!/metadata/labels").map(),
];

static POD_SPECS_V0_1: [FieldSpec; 1] =
    [field("apps", "Deployment|StatefulSet", "spec/template/spec")];

static POD_SPECS: [FieldSpec; 4] = [
    field("apps", APPS, "spec/template/spec"),
    field(CORE, "ReplicationController", "spec/template/spec"),
    field("batch", "Job", "spec/template/spec"),
    field("batch", "CronJob", "spec/jobTemplate/spec/template/spec"),
];

/// The peers below a pod spec.
static POD_PEERS: [FieldSpec; 3] = [
    field("", "", "topologySpreadConstraints/labelSelector/matchLabels"),
    field(
        "",
        "",
        "affinity/podAffinity|podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution/labelSelector/matchLabels",
    ),
    field(
        "",
        "",
        "affinity/podAffinity|podAntiAffinity/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm/labelSelector/matchLabels",
    ),
];

pub fn run(resources: &mut [Resource], call: &mut Call<'_>, release: Release) -> Result<()> {
    let is_v0_1 = release < Release(0, 2, 0);
    let PairsConfig { pairs, more_fields } = call.configured(|node| {
        let kinds = ["SetLabels", "SetLabelConfig"];
        let config = PairsConfig::read(node, &kinds, "labels", "additionalLabelFields")?;
        if is_v0_1 && config.pairs.is_empty() {
            Err(node.error("failed to configure function: input label list cannot be empty"))
        } else {
            Ok(config)
        }
    })?;
    if pairs.is_empty() {
        call.warn("no `labels` arguments are given in FunctionConfig");
        return Ok(());
    }
    let mut specs: Vec<&FieldSpec> = LABELS.iter().collect();
    if is_v0_1 {
        reject_duplicates(resources)?;
        specs.extend(&TEMPLATES_V0_1);
        specs.extend(&more_fields);
    } else {
        specs.extend(&TEMPLATES);
    }
    let input = resources.to_vec();
    let own_labels = LazyLock::new(|| labels_of_pods(&input));
    let pod_specs: &[FieldSpec] = if is_v0_1 { &POD_SPECS_V0_1 } else { &POD_SPECS };
    let visits = edit_each(resources, |resource, editor, root| {
        if !is_v0_1 && resource.is_local_config() {
            return Ok(0);
        }
        let identity = resource.identity();
        let mut complete = find_all(specs.iter().copied(), identity, root);
        let selectors = find_all([&SELECTORS], identity, root).into_iter();
        complete.extend(selectors.filter(|(_, it)| !is_empty_map(it.value)));
        let mut optional = find_all(&OPTIONAL_SELECTORS, identity, root);
        let mut peers = find_all([&PEERS], identity, root);
        for (_, pod_spec) in find_all(pod_specs, identity, root) {
            peers.extend(find_all_below(&POD_PEERS, identity, &pod_spec));
        }
        let visits = complete.len() + optional.len() + peers.len();
        peers.retain(|(_, peer)| labels_in(peer.value).all(|label| own_labels.contains(&label)));
        optional.append(&mut peers);
        optional.retain(|(_, selector)| !is_empty_map(selector.value));

        for (key, text) in &pairs {
            let taking = optional.iter().filter(|(_, it)| is_v0_1 || it.value.get(key).is_some());
            for (_, field) in complete.iter().chain(taking) {
                field.set(editor, &[key], text)?;
            }
        }
        Ok(visits)
    })?;
    if is_v0_1 {
        return Ok(());
    }
    if resources.is_empty() {
        call.info("no input resources");
    } else {
        let count = pairs.len() * visits.iter().sum::<usize>();
        call.info(format!("set {count} labels in total"));
    }
    Ok(())
}

/// The labels that the resources' own pods are known to have.
fn labels_of_pods(resources: &[Resource]) -> HashSet<(String, String)> {
    let mut labels = HashSet::default();
    for resource in resources {
        let specs = TEMPLATES.iter().chain(&OPTIONAL_SELECTORS).chain([&POD_LABELS, &SELECTORS]);
        for (_, field) in find_all(specs, resource.identity(), resource.root()) {
            if field.exists() {
                labels.extend(labels_in(field.value));
            }
        }
    }
    labels
}

fn labels_in(map: Node<'_>) -> impl Iterator<Item = (String, String)> {
    let fields = map.fields(Reading::Kubernetes).into_iter();
    fields.map(|(key, value)| (key.into_owned(), value.text().unwrap_or_default().into_owned()))
}

/// Such a selector picks every pod, or for a Service none. A label would change what it means.
fn is_empty_map(selector: Node<'_>) -> bool {
    selector.is_map() && labels_in(selector).next().is_none()
}
