//! Which kinds belong to a namespace: as it is known today, and as set-namespace's releases know it.

use crate::kpt::krm::{Identity, LazyTypes, Resource, types_of};
use crate::kube::Scope;
use crate::kube::kpt::KPTFILE;

/// Custom kinds that packages often use without holding their CRDs.
const WELL_KNOWN: [(&str, &str, Scope); 12] = [
    ("autoscaling.k8s.io", "VerticalPodAutoscaler", Scope::Namespaced),
    ("cert-manager.io", "Certificate Issuer", Scope::Namespaced),
    ("cert-manager.io", "ClusterIssuer", Scope::Cluster),
    ("external-secrets.io", "ClusterExternalSecret ClusterSecretStore", Scope::Cluster),
    ("gateway.networking.k8s.io", "BackendTLSPolicy Gateway ReferenceGrant", Scope::Namespaced),
    (
        "gateway.networking.k8s.io",
        "GRPCRoute HTTPRoute TCPRoute TLSRoute UDPRoute",
        Scope::Namespaced,
    ),
    ("gateway.networking.k8s.io", "GatewayClass", Scope::Cluster),
    ("kyverno.io", "ClusterPolicy", Scope::Cluster),
    ("monitoring.coreos.com", "PodMonitor PrometheusRule ServiceMonitor", Scope::Namespaced),
    ("snapshot.storage.k8s.io", "VolumeSnapshot", Scope::Namespaced),
    ("snapshot.storage.k8s.io", "VolumeSnapshotClass VolumeSnapshotContent", Scope::Cluster),
    ("templates.gatekeeper.sh", "ConstraintTemplate", Scope::Cluster),
];

/// Today's scopes, with those of the CRDs among some resources.
pub(super) struct Scopes(LazyTypes);

impl Scopes {
    pub fn new(resources: &[Resource]) -> Scopes {
        Scopes(types_of(resources))
    }

    /// Reads Kubernetes' types and the CRDs only for a kind that the short tables here lack.
    pub fn of(&self, identity: &Identity) -> Option<Scope> {
        if identity.kind == KPTFILE && identity.group() == "kpt.dev" {
            return None;
        }
        pinned(identity).or_else(|| self.0.scope(identity)).or_else(|| well_known(identity))
    }
}

fn well_known(identity: &Identity) -> Option<Scope> {
    let mut of_group = WELL_KNOWN.iter().filter(|(group, ..)| *group == identity.group());
    of_group.find(|(_, kinds, _)| has(kinds, &identity.kind)).map(|(.., scope)| *scope)
}

fn has(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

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
    table.iter().any(|(group, versions, kinds)| {
        *group == identity.group()
            && has(versions, identity.version())
            && has(kinds, &identity.kind)
    })
}

/// What set-namespace's releases know, which is about Kubernetes 1.21.
pub(super) fn pinned(identity: &Identity) -> Option<Scope> {
    if is_in(CLUSTER_SCOPED, identity) {
        Some(Scope::Cluster)
    } else if is_in(NAMESPACED, identity) {
        Some(Scope::Namespaced)
    } else {
        None
    }
}
