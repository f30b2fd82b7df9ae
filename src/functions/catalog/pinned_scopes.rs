//! The scopes that set-namespace's releases know, which are those of about Kubernetes 1.21. A pinned
//! tag must make that release's edits, so it cannot use what `kube` knows today.

use crate::krm::Identity;
use crate::kube::Scope;

/// Groups, their versions and their kinds.
type Table = [(&'static str, &'static str, &'static str)];

const CLUSTER_SCOPED: &Table = &[
    ("", "v1", "ComponentStatus Namespace Node NodeProxyOptions PersistentVolume"),
    (
        "admissionregistration.k8s.io",
        "v1 v1beta1",
        "MutatingWebhookConfiguration ValidatingWebhookConfiguration",
    ),
    ("apiextensions.k8s.io", "v1 v1beta1", "CustomResourceDefinition"),
    ("apiregistration.k8s.io", "v1 v1beta1", "APIService"),
    ("certificates.k8s.io", "v1 v1beta1", "CertificateSigningRequest"),
    ("flowcontrol.apiserver.k8s.io", "v1beta1", "FlowSchema PriorityLevelConfiguration"),
    ("networking.k8s.io", "v1 v1beta1", "IngressClass"),
    ("node.k8s.io", "v1 v1beta1", "RuntimeClass"),
    ("policy", "v1beta1", "PodSecurityPolicy"),
    ("rbac.authorization.k8s.io", "v1 v1beta1", "ClusterRole ClusterRoleBinding"),
    ("scheduling.k8s.io", "v1 v1beta1", "PriorityClass"),
    ("storage.k8s.io", "v1 v1beta1", "CSIDriver CSINode StorageClass VolumeAttachment"),
];

const NAMESPACED: &Table = &[
    ("", "v1", "ConfigMap Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate"),
    ("", "v1", "ReplicationController ResourceQuota Secret Service ServiceAccount"),
    ("apps", "v1", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet"),
    ("autoscaling", "v1", "Scale"),
    ("autoscaling", "v1 v2beta1 v2beta2", "HorizontalPodAutoscaler"),
    ("batch", "v1", "Job"),
    ("batch", "v1 v1beta1", "CronJob"),
    ("coordination.k8s.io", "v1 v1beta1", "Lease"),
    ("discovery.k8s.io", "v1 v1beta1", "EndpointSlice"),
    ("events.k8s.io", "v1 v1beta1", "Event"),
    ("extensions", "v1beta1", "Ingress"),
    ("networking.k8s.io", "v1", "NetworkPolicy"),
    ("networking.k8s.io", "v1 v1beta1", "Ingress"),
    ("policy", "v1 v1beta1", "PodDisruptionBudget"),
    ("rbac.authorization.k8s.io", "v1 v1beta1", "Role RoleBinding"),
    ("storage.k8s.io", "v1beta1", "CSIStorageCapacity"),
];

fn is_in(table: &Table, identity: &Identity) -> bool {
    let has = |words: &str, word: &str| words.split(' ').any(|listed| listed == word);
    table.iter().any(|(group, versions, kinds)| {
        *group == identity.group()
            && has(versions, identity.version())
            && has(kinds, &identity.kind)
    })
}

pub(super) fn scope(identity: &Identity) -> Option<Scope> {
    if is_in(CLUSTER_SCOPED, identity) {
        Some(Scope::Cluster)
    } else if is_in(NAMESPACED, identity) {
        Some(Scope::Namespaced)
    } else {
        None
    }
}
