//! Where Kubernetes' own types refer to other resources by name.

use crate::functions::fields::{FieldSpec, field, find_all, find_all_below};
use crate::krm::Identity;
use crate::syntax::Node;
use crate::value::Field;

static POD_SPECS: [FieldSpec; 3] = [
    field("", "Pod", "spec"),
    field(
        "",
        "Deployment|ReplicaSet|DaemonSet|StatefulSet|Job|ReplicationController",
        "spec/template/spec",
    ),
    field("", "CronJob", "spec/jobTemplate/spec/template/spec"),
];

const fn in_pod(path: &'static str) -> FieldSpec {
    field("", "", path)
}

/// The kind that is referred to, and where in a pod spec.
static FROM_PODS: [(&str, FieldSpec); 12] = [
    ("ConfigMap", in_pod("volumes/configMap/name")),
    ("ConfigMap", in_pod("volumes/projected/sources/configMap/name")),
    ("ConfigMap", in_pod("containers|initContainers/env/valueFrom/configMapKeyRef/name")),
    ("ConfigMap", in_pod("containers|initContainers/envFrom/configMapRef/name")),
    ("Secret", in_pod("volumes/secret/secretName")),
    ("Secret", in_pod("volumes/projected/sources/secret/name")),
    ("Secret", in_pod("containers|initContainers/env/valueFrom/secretKeyRef/name")),
    ("Secret", in_pod("containers|initContainers/envFrom/secretRef/name")),
    ("Secret", in_pod("imagePullSecrets/name")),
    ("ServiceAccount", in_pod("serviceAccountName")),
    ("PersistentVolumeClaim", in_pod("volumes/persistentVolumeClaim/claimName")),
    ("PriorityClass", in_pod("priorityClassName")),
];

const BINDINGS: &str = "RoleBinding|ClusterRoleBinding";
const WEBHOOKS: &str = "ValidatingWebhookConfiguration|MutatingWebhookConfiguration";

/// The kinds that may be referred to, and where.
static FROM_OTHERS: [(&str, FieldSpec); 23] = [
    ("ConfigMap", field("", "Node", "spec/configSource/configMap/name")),
    (
        "ConfigMap",
        field(
            "",
            "Ingress",
            r"metadata/annotations/nginx.ingress.kubernetes.io\/fastcgi-params-configmap",
        ),
    ),
    ("ConfigMap|Secret|PersistentVolume", field("", "Role|ClusterRole", "rules/resourceNames")),
    ("Secret", field("", "ServiceAccount", "imagePullSecrets/name")),
    ("Secret", field("", "Ingress", "spec/tls/secretName")),
    ("Secret", field("", "Ingress", r"metadata/annotations/ingress.kubernetes.io\/auth-secret")),
    (
        "Secret",
        field("", "Ingress", r"metadata/annotations/nginx.ingress.kubernetes.io\/auth-secret"),
    ),
    (
        "Secret",
        field("", "Ingress", r"metadata/annotations/nginx.ingress.kubernetes.io\/auth-tls-secret"),
    ),
    (
        "Secret",
        field("", "StorageClass", "parameters/secretName|adminSecretName|userSecretName|secretRef"),
    ),
    ("Secret", field("", "PersistentVolume", "spec/azureFile/secretName")),
    ("Service", field("", "StatefulSet", "spec/serviceName")),
    ("Service", field("", "Ingress", "spec/rules/http/paths/backend/serviceName")),
    ("Service", field("", "Ingress", "spec/rules/http/paths/backend/service/name")),
    ("Service", field("", "Ingress", "spec/backend/serviceName")),
    ("Service", field("", "Ingress", "spec/defaultBackend/service/name")),
    ("Service", field("", "APIService", "spec/service/name")),
    ("Service", field("", WEBHOOKS, "webhooks/clientConfig/service/name")),
    ("Role|ClusterRole", field("", BINDINGS, "roleRef/name")),
    ("ServiceAccount", field("", BINDINGS, "subjects/name")),
    (
        "Deployment|ReplicaSet|StatefulSet|ReplicationController",
        field("", "HorizontalPodAutoscaler", "spec/scaleTargetRef/name"),
    ),
    ("PersistentVolume", field("", "PersistentVolumeClaim", "spec/volumeName")),
    ("StorageClass", field("", "PersistentVolume|PersistentVolumeClaim", "spec/storageClassName")),
    ("StorageClass", field("", "StatefulSet", "spec/volumeClaimTemplates/spec/storageClassName")),
];

/// Each name in a resource that refers to another, with the kinds that it may be of, as `A|B`.
pub(super) fn references<'t>(
    identity: &Identity,
    root: Node<'t>,
) -> Vec<(&'static str, Field<Node<'t>>)> {
    let mut references = Vec::new();
    let mut add = |start: &Field<Node<'t>>, (kinds, spec): &'static (&str, FieldSpec)| {
        let fields = find_all_below([spec], identity, start).into_iter();
        references.extend(fields.map(|(_, field)| (*kinds, field)));
    };
    for (_, pod_spec) in find_all(&POD_SPECS, identity, root) {
        for row in &FROM_PODS {
            add(&pod_spec, row);
        }
    }
    for row in &FROM_OTHERS {
        add(&Field::root(root), row);
    }
    references
}
