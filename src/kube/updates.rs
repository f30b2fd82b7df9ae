//! What hurts when a resource that a cluster has is changed or removed.

use crate::yaml::{Path, Segment, Value};

/// Kinds, and the fields of theirs that the API server will not update.
const IMMUTABLE: [(&str, &str); 16] = [
    ("Deployment ReplicaSet DaemonSet StatefulSet Job", "spec.selector"),
    ("StatefulSet", "spec.serviceName spec.volumeClaimTemplates spec.podManagementPolicy"),
    ("Job", "spec.template spec.completionMode spec.podFailurePolicy spec.successPolicy"),
    ("Job", "spec.backoffLimitPerIndex spec.managedBy"),
    ("Service", "spec.clusterIP spec.loadBalancerClass"),
    ("PersistentVolumeClaim", "spec.accessModes spec.storageClassName spec.volumeMode"),
    ("PersistentVolumeClaim", "spec.volumeName spec.selector spec.dataSource spec.dataSourceRef"),
    ("PersistentVolume", "spec.volumeMode spec.csi spec.hostPath spec.local spec.nfs spec.iscsi"),
    ("Secret", "type"),
    ("ResourceQuota", "spec.scopes"),
    ("RoleBinding ClusterRoleBinding", "roleRef"),
    ("StorageClass", "provisioner parameters reclaimPolicy volumeBindingMode"),
    ("CustomResourceDefinition", "spec.scope spec.names.kind"),
    ("PriorityClass", "value preemptionPolicy"),
    ("IngressClass RuntimeClass", "spec.controller handler"),
    ("CSIDriver EndpointSlice", "spec.attachRequired spec.volumeLifecycleModes addressType"),
];

/// What `immutable: true` fixes in a ConfigMap or a Secret.
const FROZEN: &str = "data binaryData stringData immutable";

/// Whether the server would refuse to change the field at `path` of `old`, a built-in resource.
pub fn is_immutable(old: &Value, path: &Path) -> bool {
    let kind = old.text_at(&["kind"]);
    let is_frozen = matches!(kind, "ConfigMap" | "Secret") && old.text_at(&["immutable"]) == "true";
    let rows = IMMUTABLE.iter().filter(|(kinds, _)| kinds.split(' ').any(|it| it == kind));
    let mut fields = rows.map(|row| row.1).chain(is_frozen.then_some(FROZEN));
    let is_at_or_below = |field: &str| {
        let mut segments = path.segments.iter();
        field.split('.').all(|key| matches!(segments.next(), Some(Segment::Key(it)) if it == key))
    };
    fields.any(|list| list.split(' ').any(is_at_or_below))
}

/// What else a cluster loses with a built-in resource of this kind.
pub fn lost_with(kind: &str) -> Option<&'static str> {
    match kind {
        "Namespace" => Some("deletes all that is in the namespace"),
        "CustomResourceDefinition" => Some("deletes every resource of this kind"),
        "PersistentVolumeClaim" | "PersistentVolume" => Some("may delete the volume's data"),
        _ => None,
    }
}
