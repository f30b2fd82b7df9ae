//! The usual order of Kubernetes fields, which is the one that kustomize's library uses.

use std::sync::LazyLock;

use foldhash::HashMap;

const FIELDS: &str = "\
    name generateName namespace clusterName apiVersion kind metadata type labels annotations \
    spec status stringData data binaryData parallelism completions backoffLimit replicas \
    selector manualSelector template ttlSecondsAfterFinished volumeClaimTemplates service \
    serviceName podManagementPolicy updateStrategy strategy minReadySeconds revision \
    revisionHistoryLimit paused progressDeadlineSeconds restartPolicy \
    terminationGracePeriodSeconds activeDeadlineSeconds dnsPolicy serviceAccountName \
    serviceAccount automountServiceAccountToken nodeName hostNetwork hostPID hostIPC \
    shareProcessNamespace hostname subdomain schedulerName priorityClassName priority \
    runtimeClassName enableServiceLinks nodeSelector hostAliases initContainers containers \
    volumes imagePullSecrets affinity tolerations dnsConfig readinessGates image command args \
    workingDir ports envFrom env resources volumeMounts volumeDevices livenessProbe \
    readinessProbe lifecycle terminationMessagePath terminationMessagePolicy imagePullPolicy \
    securityContext stdin stdinOnce tty clusterIP externalIPs loadBalancerIP \
    loadBalancerSourceRanges externalName externalTrafficPolicy sessionAffinity protocol port \
    targetPort hostPort containerPort hostIP readOnly mountPath subPath subPathExpr \
    mountPropagation value valueFrom fieldRef resourceFieldRef configMapKeyRef secretKeyRef \
    prefix configMapRef secretRef";

/// Maps whose keys people choose, so that a `name` or `type` in them is no Kubernetes field.
pub(super) const USER_MAPS: [&str; 13] = [
    "annotations",
    "binaryData",
    "commonAnnotations",
    "commonLabels",
    "configMap",
    "data",
    "labels",
    "matchLabels",
    "nodeSelector",
    "parameters",
    "stringData",
    "values",
    "volumeAttributes",
];

/// A known field's place in the order.
pub(super) fn place(field: &str) -> Option<usize> {
    static PLACES: LazyLock<HashMap<&str, usize>> =
        LazyLock::new(|| FIELDS.split(' ').zip(0..).collect());
    PLACES.get(field).copied()
}
