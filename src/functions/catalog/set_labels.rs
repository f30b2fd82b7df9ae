//! set-labels.

use super::config::PairsConfig;
use super::reject_duplicates;
use crate::diagnostic::Result;
use crate::functions::fields::{CORE, FieldSpec, created, field, find_all, find_all_below};
use crate::functions::{Call, Release};
use crate::krm::{Resource, edit_each};

const APPS: &str = "Deployment|ReplicaSet|DaemonSet|StatefulSet";

static COMMON: [FieldSpec; 9] = [
    created("", "", "metadata/labels"),
    created(CORE, "Service|ReplicationController", "spec/selector"),
    created("apps", APPS, "spec/selector/matchLabels"),
    created("apps", "StatefulSet", "spec/volumeClaimTemplates[]/metadata/labels"),
    field("batch", "Job", "spec/selector/matchLabels"),
    field("policy", "PodDisruptionBudget", "spec/selector/matchLabels"),
    field("batch", "CronJob", "spec/jobTemplate/spec/selector/matchLabels"),
    field("networking.k8s.io", "NetworkPolicy", "spec/podSelector/matchLabels"),
    field(
        "networking.k8s.io",
        "NetworkPolicy",
        "spec/ingress|egress/from|to/podSelector/matchLabels",
    ),
];

/// v0.1 makes a template that is missing.
static TEMPLATES_V0_1: [FieldSpec; 5] = [
    created("apps", APPS, "spec/template/metadata/labels"),
    created(CORE, "ReplicationController", "spec/template/metadata/labels"),
    created("batch", "Job", "spec/template/metadata/labels"),
    created("batch", "CronJob", "spec/jobTemplate/metadata/labels"),
    created("batch", "CronJob", "spec/jobTemplate/spec/template/metadata/labels"),
];

static TEMPLATES: [FieldSpec; 5] = [
    created("apps", APPS, "spec/template!/metadata/labels"),
    created(CORE, "ReplicationController", "spec/template!/metadata/labels"),
    created("batch", "Job", "spec/template!/metadata/labels"),
    created("batch", "CronJob", "spec/jobTemplate!/metadata/labels"),
    created("batch", "CronJob", "spec/jobTemplate!/spec/template!/metadata/labels"),
];

static POD_SPECS_V0_1: [FieldSpec; 1] =
    [field("apps", "Deployment|StatefulSet", "spec/template/spec")];

static POD_SPECS: [FieldSpec; 4] = [
    field("apps", APPS, "spec/template/spec"),
    field(CORE, "ReplicationController", "spec/template/spec"),
    field("batch", "Job", "spec/template/spec"),
    field("batch", "CronJob", "spec/jobTemplate/spec/template/spec"),
];

/// Below a pod spec.
static POD_SELECTORS: [FieldSpec; 3] = [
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
        let config = PairsConfig::read(
            node,
            &["SetLabels", "SetLabelConfig"],
            "labels",
            "additionalLabelFields",
        )?;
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
    let mut specs: Vec<&FieldSpec> = COMMON.iter().collect();
    if is_v0_1 {
        reject_duplicates(resources)?;
        specs.extend(&TEMPLATES_V0_1);
        specs.extend(&more_fields);
    } else {
        specs.extend(&TEMPLATES);
    }
    let pod_specs: &[FieldSpec] = if is_v0_1 { &POD_SPECS_V0_1 } else { &POD_SPECS };
    let visits = edit_each(resources, |resource, editor, root| {
        if !is_v0_1 && resource.is_local_config() {
            return Ok(0);
        }
        let identity = resource.identity();
        let mut fields = find_all(specs.iter().copied(), &identity, root);
        for (_, pod_spec) in find_all(pod_specs, &identity, root) {
            fields.extend(find_all_below(&POD_SELECTORS, &identity, &pod_spec));
        }
        for (spec, field) in &fields {
            for (key, text) in &pairs {
                // From v0.2 on, a selector that is optional gains no key that it lacks.
                if is_v0_1 || spec.create || field.value.get(key).is_some() {
                    field.set(editor, &[key], text)?;
                }
            }
        }
        Ok(fields.len())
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
