//! Where resources refer to others: in Kubernetes' own kinds, and in well-known custom ones.

use self::Form::NamespaceSelector;
use self::Form::{
    Dependencies, Host, Key, Namespace, Params, Placed, Rule, Slashed, Subject, Typed,
};
use crate::kube::fields::{CORE, FieldSpec, field};

/// How a reference is written.
#[derive(Clone, Copy)]
pub enum Form {
    /// A map with the name under this key, or one of `a|b`. If the key is `secretName`, a
    /// `secretNamespace` may stand beside it.
    Key(Kinds, &'static str),
    /// A map with a `name`, and a `namespace` that it must have.
    Placed(Kinds),
    /// A map with a `name`, whose `namespace`, `kind` and group have defaults.
    Typed(Kinds),
    /// `name` or `namespace/name`.
    Slashed(Kinds),
    /// `service.namespace.svc`, and perhaps the cluster's domain.
    Host,
    /// The name of a namespace, which need not have an object.
    Namespace,
    /// A label selector, which may pick namespaces by name.
    NamespaceSelector,
    /// A subject of a role binding.
    Subject,
    /// A rule of a role.
    Rule,
    /// The `spec` of an admission policy's binding. The policy knows the kind of its `paramRef`.
    Params,
    /// The text of a `depends-on`.
    Dependencies,
}

#[derive(Clone, Copy)]
pub struct Kinds {
    /// `None` is any group.
    pub group: Option<&'static str>,
    /// One, or `A|B`.
    pub names: &'static str,
}

const fn kinds(group: &'static str, names: &'static str) -> Kinds {
    Kinds { group: Some(group), names }
}

pub const ADMISSION: &str = "admissionregistration.k8s.io";
const CERT_MANAGER: &str = "cert-manager.io";
const FLOW_CONTROL: &str = "flowcontrol.apiserver.k8s.io";
const GATEWAY: &str = "gateway.networking.k8s.io";
const MONITORING: &str = "monitoring.coreos.com";
const NETWORKING: &str = "networking.k8s.io";
const RBAC: &str = "rbac.authorization.k8s.io";
const RESOURCE: &str = "resource.k8s.io";
const SNAPSHOT: &str = "snapshot.storage.k8s.io";
const STORAGE: &str = "storage.k8s.io";

pub const ACCOUNT: Kinds = kinds("", "ServiceAccount");
pub const SERVICE: Kinds = kinds("", "Service");
const CLAIM: Kinds = kinds("", "PersistentVolumeClaim");
const CONFIG_MAP: Kinds = kinds("", "ConfigMap");
const SECRET: Kinds = kinds("", "Secret");
const VOLUME: Kinds = kinds("", "PersistentVolume");
const STORAGE_CLASS: Kinds = kinds(STORAGE, "StorageClass");
const ATTRIBUTES_CLASS: Kinds = kinds(STORAGE, "VolumeAttributesClass");
const ENDPOINTS: Kinds = kinds("", "Endpoints");
const CERTIFICATE: Kinds = kinds(CERT_MANAGER, "Certificate");
const CLUSTER_ISSUER: Kinds = kinds(CERT_MANAGER, "ClusterIssuer");
const CLAIM_TEMPLATE: Kinds = kinds(RESOURCE, "ResourceClaimTemplate");
const DEVICE_CLASS: Form = Key(kinds(RESOURCE, "DeviceClass"), "deviceClassName");
const WORKLOAD: Kinds =
    Kinds { group: None, names: "Deployment|ReplicaSet|StatefulSet|ReplicationController" };
/// For a reference that must state its kind, and whose group is the core one unless it says.
const STATED: Kinds = kinds("", "");

const BINDINGS: &str = "RoleBinding|ClusterRoleBinding";
const POLICY_BINDINGS: &str = "ValidatingAdmissionPolicyBinding|MutatingAdmissionPolicyBinding";
const VOLUMES_AND_CLAIMS: &str = "PersistentVolume|PersistentVolumeClaim";
const WEBHOOKS: &str = "ValidatingWebhookConfiguration|MutatingWebhookConfiguration";

pub type Row = (FieldSpec, Form);

/// A path in a resource of any kind, or below a part of one.
const fn at(path: &'static str) -> FieldSpec {
    field("", "", path)
}

const fn ingress(path: &'static str) -> FieldSpec {
    field("", "Ingress", path)
}

const fn volume(path: &'static str) -> FieldSpec {
    field(CORE, "PersistentVolume", path)
}

const fn crd(path: &'static str) -> FieldSpec {
    field("apiextensions.k8s.io", "CustomResourceDefinition", path)
}

const fn route(path: &'static str) -> FieldSpec {
    field(GATEWAY, "HTTPRoute|GRPCRoute|TLSRoute|TCPRoute|UDPRoute", path)
}

/// What the catalog's ensure-name-substring follows below a pod spec.
pub static UPSTREAM_IN_PODS: [Row; 12] = [
    (at("volumes/configMap"), Key(CONFIG_MAP, "name")),
    (at("volumes/projected/sources/configMap"), Key(CONFIG_MAP, "name")),
    (at("containers|initContainers/env/valueFrom/configMapKeyRef"), Key(CONFIG_MAP, "name")),
    (at("containers|initContainers/envFrom/configMapRef"), Key(CONFIG_MAP, "name")),
    (at("volumes/secret"), Key(SECRET, "secretName")),
    (at("volumes/projected/sources/secret"), Key(SECRET, "name")),
    (at("containers|initContainers/env/valueFrom/secretKeyRef"), Key(SECRET, "name")),
    (at("containers|initContainers/envFrom/secretRef"), Key(SECRET, "name")),
    (at("imagePullSecrets"), Key(SECRET, "name")),
    (at(""), Key(ACCOUNT, "serviceAccountName")),
    (at("volumes/persistentVolumeClaim"), Key(CLAIM, "claimName")),
    (at(""), Key(kinds("scheduling.k8s.io", "PriorityClass"), "priorityClassName")),
];

pub static MORE_IN_PODS: [Row; 16] = [
    (at("ephemeralContainers/env/valueFrom/configMapKeyRef"), Key(CONFIG_MAP, "name")),
    (at("ephemeralContainers/envFrom/configMapRef"), Key(CONFIG_MAP, "name")),
    (at("ephemeralContainers/env/valueFrom/secretKeyRef"), Key(SECRET, "name")),
    (at("ephemeralContainers/envFrom/secretRef"), Key(SECRET, "name")),
    (at("volumes/azureFile"), Key(SECRET, "secretName")),
    (at("volumes/csi/nodePublishSecretRef"), Key(SECRET, "name")),
    (
        at("volumes/cephfs|cinder|flexVolume|iscsi|rbd|scaleIO|storageos/secretRef"),
        Key(SECRET, "name"),
    ),
    (at("volumes/glusterfs"), Key(ENDPOINTS, "endpoints")),
    (at(""), Key(ACCOUNT, "serviceAccount")),
    (at(""), Key(SERVICE, "subdomain")),
    (at(""), Key(kinds("node.k8s.io", "RuntimeClass"), "runtimeClassName")),
    (at("resourceClaims"), Key(kinds(RESOURCE, "ResourceClaim"), "resourceClaimName")),
    (at("resourceClaims"), Key(CLAIM_TEMPLATE, "resourceClaimTemplateName")),
    (
        at("volumes/projected/sources/clusterTrustBundle"),
        Key(kinds("certificates.k8s.io", "ClusterTrustBundle"), "name"),
    ),
    (
        at(
            "affinity/podAffinity|podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution/namespaces",
        ),
        Namespace,
    ),
    (
        at(
            "affinity/podAffinity|podAntiAffinity/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm/namespaces",
        ),
        Namespace,
    ),
];

/// The specs of claims, apart from those in pods.
pub static CLAIM_SPECS: [FieldSpec; 2] = [
    field(CORE, "PersistentVolumeClaim", "spec"),
    field("", "StatefulSet", "spec/volumeClaimTemplates/spec"),
];
pub static CLAIM_SPECS_IN_PODS: FieldSpec = at("volumes/ephemeral/volumeClaimTemplate/spec");

pub static UPSTREAM_IN_CLAIMS: [Row; 2] =
    [(at(""), Key(VOLUME, "volumeName")), (at(""), Key(STORAGE_CLASS, "storageClassName"))];

pub static MORE_IN_CLAIMS: [Row; 2] = [
    (at("dataSource|dataSourceRef"), Typed(STATED)),
    (at(""), Key(ATTRIBUTES_CLASS, "volumeAttributesClassName")),
];

/// What the catalog's ensure-name-substring follows elsewhere.
pub static UPSTREAM: [Row; 20] = [
    (at(r"metadata/annotations/config.kubernetes.io\/depends-on"), Dependencies),
    (field(CORE, "Node", "spec/configSource/configMap"), Placed(CONFIG_MAP)),
    (field(CORE, "ServiceAccount", "imagePullSecrets"), Key(SECRET, "name")),
    (volume("spec/azureFile"), Key(SECRET, "secretName")),
    (volume("spec"), Key(STORAGE_CLASS, "storageClassName")),
    (
        field(STORAGE, "StorageClass", "parameters"),
        Key(SECRET, "secretName|adminSecretName|userSecretName|secretRef"),
    ),
    (field("", "StatefulSet", "spec"), Key(SERVICE, "serviceName")),
    (field("", "HorizontalPodAutoscaler", "spec/scaleTargetRef"), Typed(WORKLOAD)),
    (field("", "APIService", "spec/service"), Placed(SERVICE)),
    (field("", WEBHOOKS, "webhooks/clientConfig/service"), Placed(SERVICE)),
    (field("", "Role|ClusterRole", "rules"), Rule),
    (field("", BINDINGS, "roleRef"), Typed(kinds(RBAC, "Role|ClusterRole"))),
    (field("", BINDINGS, "subjects"), Subject),
    (ingress("spec/tls"), Key(SECRET, "secretName")),
    (ingress("spec/backend"), Key(SERVICE, "serviceName")),
    (ingress("spec/defaultBackend/service"), Key(SERVICE, "name")),
    (ingress("spec/rules/http/paths/backend"), Key(SERVICE, "serviceName")),
    (ingress("spec/rules/http/paths/backend/service"), Key(SERVICE, "name")),
    (
        ingress(r"metadata/annotations/nginx.ingress.kubernetes.io\/fastcgi-params-configmap"),
        Slashed(CONFIG_MAP),
    ),
    (
        ingress(concat!(
            r"metadata/annotations/ingress.kubernetes.io\/auth-secret",
            r"|nginx.ingress.kubernetes.io\/auth-secret",
            r"|nginx.ingress.kubernetes.io\/auth-tls-secret",
        )),
        Slashed(SECRET),
    ),
];

pub static MORE: [Row; 70] = [
    // Any kind.
    (at("metadata/ownerReferences"), Typed(STATED)),
    (at(r"metadata/annotations/cert-manager.io\/inject-ca-from"), Slashed(CERTIFICATE)),
    (at(r"metadata/annotations/cert-manager.io\/inject-ca-from-secret"), Slashed(SECRET)),
    (at("metadata/annotations"), Key(kinds(CERT_MANAGER, "Issuer"), "cert-manager.io/issuer")),
    (at("metadata/annotations"), Key(CLUSTER_ISSUER, "cert-manager.io/cluster-issuer")),
    // Accounts, namespaces and workloads.
    (field(CORE, "ServiceAccount", "secrets"), Key(SECRET, "name")),
    (
        field(CORE, "Secret", "metadata/annotations"),
        Key(ACCOUNT, "kubernetes.io/service-account.name"),
    ),
    (field(CORE, "Namespace", r"metadata/labels/kubernetes.io\/metadata.name"), Namespace),
    (
        field("autoscaling", "HorizontalPodAutoscaler", "spec/metrics/object/describedObject"),
        Typed(STATED),
    ),
    // Storage.
    (volume("spec/claimRef"), Placed(CLAIM)),
    (volume("spec"), Key(ATTRIBUTES_CLASS, "volumeAttributesClassName")),
    (volume("spec/glusterfs"), Key(ENDPOINTS, "endpoints")),
    (
        volume("spec/cephfs|cinder|flexVolume|iscsi|rbd|scaleIO|storageos/secretRef"),
        Key(SECRET, "name"),
    ),
    (
        volume(concat!(
            "spec/csi/controllerExpandSecretRef|controllerPublishSecretRef",
            "|nodeExpandSecretRef|nodePublishSecretRef|nodeStageSecretRef",
        )),
        Placed(SECRET),
    ),
    (
        field(CORE, VOLUMES_AND_CLAIMS, "metadata/annotations"),
        Key(STORAGE_CLASS, "volume.beta.kubernetes.io/storage-class"),
    ),
    (
        field(STORAGE, "StorageClass", "parameters"),
        Key(
            SECRET,
            concat!(
                "csi.storage.k8s.io/provisioner-secret-name",
                "|csi.storage.k8s.io/controller-expand-secret-name",
                "|csi.storage.k8s.io/controller-publish-secret-name",
                "|csi.storage.k8s.io/node-expand-secret-name",
                "|csi.storage.k8s.io/node-publish-secret-name",
                "|csi.storage.k8s.io/node-stage-secret-name",
            ),
        ),
    ),
    (field(STORAGE, "CSIStorageCapacity", ""), Key(STORAGE_CLASS, "storageClassName")),
    (field(STORAGE, "VolumeAttachment", "spec/source"), Key(VOLUME, "persistentVolumeName")),
    (field(SNAPSHOT, "VolumeSnapshot", "spec/source"), Key(CLAIM, "persistentVolumeClaimName")),
    (
        field(SNAPSHOT, "VolumeSnapshot", "spec/source"),
        Key(kinds(SNAPSHOT, "VolumeSnapshotContent"), "volumeSnapshotContentName"),
    ),
    (
        field(SNAPSHOT, "VolumeSnapshot|VolumeSnapshotContent", "spec"),
        Key(kinds(SNAPSHOT, "VolumeSnapshotClass"), "volumeSnapshotClassName"),
    ),
    (
        field(SNAPSHOT, "VolumeSnapshotContent", "spec/volumeSnapshotRef"),
        Placed(kinds(SNAPSHOT, "VolumeSnapshot")),
    ),
    // Devices.
    (field(RESOURCE, "ResourceClaim", "spec/devices/requests"), DEVICE_CLASS),
    (
        field(RESOURCE, "ResourceClaim", "spec/devices/requests/exactly|firstAvailable"),
        DEVICE_CLASS,
    ),
    (field(RESOURCE, "ResourceClaimTemplate", "spec/spec/devices/requests"), DEVICE_CLASS),
    (
        field(
            RESOURCE,
            "ResourceClaimTemplate",
            "spec/spec/devices/requests/exactly|firstAvailable",
        ),
        DEVICE_CLASS,
    ),
    // Networking.
    (field(CORE, "Service", "spec/externalName"), Host),
    (field(CORE, "Endpoints", "subsets/addresses|notReadyAddresses/targetRef"), Typed(STATED)),
    (field("discovery.k8s.io", "EndpointSlice", "endpoints/targetRef"), Typed(STATED)),
    (
        field("discovery.k8s.io", "EndpointSlice", "metadata/labels"),
        Key(SERVICE, "kubernetes.io/service-name"),
    ),
    (ingress("spec"), Key(kinds(NETWORKING, "IngressClass"), "ingressClassName")),
    (ingress("spec/defaultBackend/resource"), Typed(STATED)),
    (ingress("spec/rules/http/paths/backend/resource"), Typed(STATED)),
    (
        ingress(r"metadata/annotations/nginx.ingress.kubernetes.io\/proxy-ssl-secret"),
        Slashed(SECRET),
    ),
    (field(NETWORKING, "IngressClass", "spec/parameters"), Typed(STATED)),
    (field(NETWORKING, "NetworkPolicy", "spec/ingress/from/namespaceSelector"), NamespaceSelector),
    (field(NETWORKING, "NetworkPolicy", "spec/egress/to/namespaceSelector"), NamespaceSelector),
    // The API server's own extensions.
    (crd("spec/conversion/webhook/clientConfig/service"), Placed(SERVICE)),
    (crd("spec/conversion/webhookClientConfig/service"), Placed(SERVICE)),
    (field(ADMISSION, WEBHOOKS, "webhooks/namespaceSelector"), NamespaceSelector),
    (
        field(ADMISSION, "", "spec/matchConstraints|matchResources/namespaceSelector"),
        NamespaceSelector,
    ),
    (
        field(ADMISSION, "ValidatingAdmissionPolicyBinding", "spec"),
        Key(kinds(ADMISSION, "ValidatingAdmissionPolicy"), "policyName"),
    ),
    (
        field(ADMISSION, "MutatingAdmissionPolicyBinding", "spec"),
        Key(kinds(ADMISSION, "MutatingAdmissionPolicy"), "policyName"),
    ),
    (field(ADMISSION, POLICY_BINDINGS, "spec"), Params),
    (
        field(FLOW_CONTROL, "FlowSchema", "spec/priorityLevelConfiguration"),
        Key(kinds(FLOW_CONTROL, "PriorityLevelConfiguration"), "name"),
    ),
    (field(FLOW_CONTROL, "FlowSchema", "spec/rules/subjects/serviceAccount"), Placed(ACCOUNT)),
    (field(FLOW_CONTROL, "FlowSchema", "spec/rules/resourceRules/namespaces"), Namespace),
    // The Gateway API.
    (field(GATEWAY, "GatewayClass", "spec/parametersRef"), Typed(STATED)),
    (field(GATEWAY, "Gateway", "spec"), Key(kinds(GATEWAY, "GatewayClass"), "gatewayClassName")),
    (field(GATEWAY, "Gateway", "spec/infrastructure/parametersRef"), Typed(STATED)),
    (field(GATEWAY, "Gateway", "spec/listeners/tls/certificateRefs"), Typed(SECRET)),
    (
        field(GATEWAY, "Gateway", "spec/listeners/allowedRoutes/namespaces/selector"),
        NamespaceSelector,
    ),
    (route("spec/parentRefs"), Typed(kinds(GATEWAY, "Gateway"))),
    (route("spec/rules/backendRefs"), Typed(SERVICE)),
    (route("spec/rules/filters/extensionRef"), Typed(STATED)),
    (route("spec/rules/filters/requestMirror/backendRef"), Typed(SERVICE)),
    (route("spec/rules/backendRefs/filters/extensionRef"), Typed(STATED)),
    (route("spec/rules/backendRefs/filters/requestMirror/backendRef"), Typed(SERVICE)),
    (field(GATEWAY, "ReferenceGrant", "spec/from/namespace"), Namespace),
    (field(GATEWAY, "ReferenceGrant", "spec/to"), Typed(STATED)),
    (field(GATEWAY, "BackendTLSPolicy", "spec/targetRefs"), Typed(STATED)),
    (field(GATEWAY, "BackendTLSPolicy", "spec/validation/caCertificateRefs"), Typed(STATED)),
    // cert-manager, autoscalers and Prometheus.
    (field(CERT_MANAGER, "Certificate", "spec/issuerRef"), Typed(kinds(CERT_MANAGER, "Issuer"))),
    (field(CERT_MANAGER, "Certificate", "spec/dnsNames|commonName"), Host),
    (field(CERT_MANAGER, "Certificate", "spec"), Key(SECRET, "secretName")),
    (field(CERT_MANAGER, "Issuer", "spec/ca"), Key(SECRET, "secretName")),
    (field(CERT_MANAGER, "Issuer", "spec/acme/privateKeySecretRef"), Key(SECRET, "name")),
    (field("autoscaling.k8s.io", "VerticalPodAutoscaler", "spec/targetRef"), Typed(WORKLOAD)),
    (field("keda.sh", "ScaledObject", "spec/scaleTargetRef"), Typed(kinds("apps", "Deployment"))),
    (
        field(MONITORING, "ServiceMonitor|PodMonitor", "spec/namespaceSelector/matchNames"),
        Namespace,
    ),
];
