//! What kustomize knows of kinds: which have no namespace, and which of their lists merge by key.
//!
//! That is Kubernetes 1.21, for good, unless an `openapi` file says more. So it is not in
//! [`crate::kube::Types`], which follows the cluster.

use foldhash::{HashMap, HashSet};

use self::Known::{Keyed, Map};
use super::data::raw_text;
use crate::text::{Result, group_and_version};
use crate::yaml::{self, Reading, Value};

enum Known {
    Map(Fields),
    /// A list, with the keys of its items and their fields. Scalars have the key `""`.
    Keyed(&'static [&'static str], Fields),
}

type Fields = &'static [(&'static str, Known)];

const BY_NAME: Known = Keyed(&["name"], &[]);
const BY_TYPE: Known = Keyed(&["type"], &[]);
const SET: Known = Keyed(&[""], &[]);
const META: (&str, Known) =
    ("metadata", Map(&[("finalizers", SET), ("ownerReferences", Keyed(&["uid"], &[]))]));
const STATUS: (&str, Known) = ("status", Map(&[("conditions", BY_TYPE)]));
const CONTAINER: Fields = &[
    ("ports", Keyed(&["containerPort", "protocol"], &[])),
    ("env", BY_NAME),
    ("volumeMounts", Keyed(&["mountPath"], &[])),
    ("volumeDevices", Keyed(&["devicePath"], &[])),
];
const POD_SPEC: Known = Map(&[
    ("containers", Keyed(&["name"], CONTAINER)),
    ("initContainers", Keyed(&["name"], CONTAINER)),
    // Without the ports.
    ("ephemeralContainers", Keyed(&["name"], CONTAINER.split_at(1).1)),
    ("volumes", Keyed(&["name"], &[("ephemeral", Map(&[("volumeClaimTemplate", Map(&[META]))]))])),
    ("imagePullSecrets", BY_NAME),
    ("hostAliases", Keyed(&["ip"], &[])),
    ("topologySpreadConstraints", Keyed(&["topologyKey", "whenUnsatisfiable"], &[])),
]);
const TEMPLATE: (&str, Known) = ("template", Map(&[META, ("spec", POD_SPEC)]));
const WORKLOAD: Fields = &[META, STATUS, ("spec", Map(&[TEMPLATE]))];
const CRON_JOB: Fields =
    &[META, ("spec", Map(&[("jobTemplate", Map(&[META, ("spec", Map(&[TEMPLATE]))]))]))];
const POD: Fields = &[
    META,
    ("spec", POD_SPEC),
    ("status", Map(&[("conditions", BY_TYPE), ("podIPs", Keyed(&["ip"], &[]))])),
];
const NODE: Fields = &[
    META,
    ("spec", Map(&[("podCIDRs", SET)])),
    ("status", Map(&[("conditions", BY_TYPE), ("addresses", BY_TYPE)])),
];
const SERVICE: Fields =
    &[META, STATUS, ("spec", Map(&[("ports", Keyed(&["port", "protocol"], &[]))]))];

const V1: &str = "v1";
const BETA: &str = "v1beta1";
const BOTH: &str = "v1 v1beta1";
const CLUSTER: bool = true;
const NAMESPACED: bool = false;

/// Group, versions, kinds, whether those are cluster-scoped, and their keyed lists.
#[rustfmt::skip]
static KINDS: [(&str, &str, &str, bool, Fields); 37] = [
    ("", V1, "Binding ConfigMap Endpoints Event LimitRange ResourceQuota Secret", NAMESPACED, &[META]),
    ("", V1, "ComponentStatus", CLUSTER, &[META, ("conditions", BY_TYPE)]),
    ("", V1, "Namespace", CLUSTER, &[META, STATUS]),
    ("", V1, "Node", CLUSTER, NODE),
    ("", V1, "NodeProxyOptions PersistentVolume", CLUSTER, &[META]),
    ("", V1, "PersistentVolumeClaim", NAMESPACED, &[META, STATUS]),
    ("", V1, "Pod", NAMESPACED, POD),
    ("", V1, "PodTemplate", NAMESPACED, &[META, TEMPLATE]),
    ("", V1, "ReplicationController", NAMESPACED, WORKLOAD),
    ("", V1, "Service", NAMESPACED, SERVICE),
    ("", V1, "ServiceAccount", NAMESPACED, &[META, ("secrets", BY_NAME)]),
    ("admissionregistration.k8s.io", BOTH, "MutatingWebhookConfiguration ValidatingWebhookConfiguration", CLUSTER, &[META, ("webhooks", BY_NAME)]),
    ("apiextensions.k8s.io", BOTH, "CustomResourceDefinition", CLUSTER, &[META]),
    ("apiregistration.k8s.io", BOTH, "APIService", CLUSTER, &[META, STATUS]),
    ("apps", V1, "ControllerRevision", NAMESPACED, &[META]),
    ("apps", V1, "DaemonSet Deployment ReplicaSet StatefulSet", NAMESPACED, WORKLOAD),
    ("authentication.k8s.io", BOTH, "TokenRequest TokenReview", NAMESPACED, &[META]),
    ("authorization.k8s.io", BOTH, "LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview", NAMESPACED, &[META]),
    ("autoscaling", "v1 v2beta1 v2beta2", "HorizontalPodAutoscaler Scale", NAMESPACED, &[META]),
    ("batch", V1, "Job", NAMESPACED, WORKLOAD),
    ("batch", BOTH, "CronJob", NAMESPACED, CRON_JOB),
    ("certificates.k8s.io", BOTH, "CertificateSigningRequest", CLUSTER, &[META]),
    ("coordination.k8s.io discovery.k8s.io events.k8s.io", BOTH, "EndpointSlice Event Lease", NAMESPACED, &[META]),
    ("extensions", BETA, "Ingress", NAMESPACED, &[META]),
    ("flowcontrol.apiserver.k8s.io", BETA, "FlowSchema PriorityLevelConfiguration", CLUSTER, &[META]),
    ("kustomize.config.k8s.io", BETA, "Kustomization", NAMESPACED, &[("configMapGenerator", BY_NAME), ("secretGenerator", BY_NAME)]),
    ("networking.k8s.io", BOTH, "Ingress", NAMESPACED, &[META]),
    ("networking.k8s.io", V1, "NetworkPolicy", NAMESPACED, &[META]),
    ("networking.k8s.io node.k8s.io scheduling.k8s.io", BOTH, "IngressClass PriorityClass RuntimeClass", CLUSTER, &[META]),
    ("policy", BOTH, "PodDisruptionBudget", NAMESPACED, &[META, STATUS]),
    ("policy", BETA, "Eviction", NAMESPACED, &[META]),
    ("policy", BETA, "PodSecurityPolicy", CLUSTER, &[META]),
    ("rbac.authorization.k8s.io", BOTH, "ClusterRole ClusterRoleBinding", CLUSTER, &[META]),
    ("rbac.authorization.k8s.io", BOTH, "Role RoleBinding", NAMESPACED, &[META]),
    ("storage.k8s.io", BOTH, "CSIDriver StorageClass VolumeAttachment", CLUSTER, &[META]),
    ("storage.k8s.io", BOTH, "CSINode", CLUSTER, &[META, ("spec", Map(&[("drivers", BY_NAME)]))]),
    ("storage.k8s.io", BETA, "CSIStorageCapacity", NAMESPACED, &[META]),
];

/// Whether a built-in kind is cluster-scoped, and its keyed lists.
fn built_in(api_version: &str, kind: &str) -> Option<(bool, Fields)> {
    let (group, version) = group_and_version(api_version);
    let has =
        |words: &str, word: &str| words.contains(word) && words.split(' ').any(|it| it == word);
    let row =
        KINDS.iter().find(|row| has(row.0, group) && has(row.2, kind) && has(row.1, version))?;
    Some((row.3, row.4))
}

pub fn is_built_in(api_version: &str, kind: &str) -> bool {
    built_in(api_version, kind).is_some()
}

/// The default is the built-in schema alone.
#[derive(Clone, Default)]
pub struct Schema {
    definitions: HashMap<String, Value>,
    /// By apiVersion and kind.
    kinds: HashMap<[String; 2], Value>,
    cluster_scoped: HashSet<[String; 2]>,
    pub hides_built_in: bool,
}

impl Schema {
    /// From a Swagger 2 document.
    pub fn read(swagger: &Value) -> Result<Schema> {
        if !swagger.is_map() {
            return Err(swagger.error("this is no OpenAPI document"));
        }
        const KIND: &str = "x-kubernetes-group-version-kind";
        let type_of = |it: &Value| {
            let api_version = format!("{}/{}", it.text_at(&["group"]), it.text_at(&["version"]));
            [api_version.trim_start_matches('/'), it.text_at(&["kind"])].map(str::to_owned)
        };
        let mut schema = Schema { hides_built_in: true, ..Schema::default() };
        for (name, definition) in swagger.get("definitions").map_or(&[][..], Value::pairs) {
            schema
                .definitions
                .insert(format!("#/definitions/{}", raw_text(name)), definition.clone());
            for kind in definition.get(KIND).map_or(&[][..], Value::items) {
                schema.kinds.insert(type_of(kind), definition.clone());
            }
        }
        let mut namespaced = HashSet::default();
        for (path, operations) in swagger.get("paths").map_or(&[][..], Value::pairs) {
            let is_namespaced = raw_text(path).contains("namespaces/{namespace}");
            let kinds = if is_namespaced { &mut namespaced } else { &mut schema.cluster_scoped };
            kinds.extend(operations.at(&["get", KIND]).map(type_of));
        }
        schema.cluster_scoped.retain(|kind| !namespaced.contains(kind));
        Ok(schema)
    }

    pub fn with_built_in(&self, has_built_in: bool) -> Schema {
        Schema { hides_built_in: !has_built_in, ..self.clone() }
    }

    pub fn is_cluster_scoped(&self, api_version: &str, kind: &str) -> bool {
        match built_in(api_version, kind) {
            Some((is_cluster_scoped, _)) => is_cluster_scoped,
            None if self.cluster_scoped.is_empty() => false,
            None => self.cluster_scoped.contains(&[api_version, kind].map(str::to_owned)),
        }
    }

    /// That of a map that has an `apiVersion` and a `kind`.
    pub fn shape_of(&self, map: &Value) -> Shape {
        let (Some(api_version), Some(kind)) = (map.get("apiVersion"), map.get("kind")) else {
            return Shape::Unknown;
        };
        let (api_version, kind) = (raw_text(api_version), raw_text(kind));
        if let Some(definition) = self.kinds.get(&[api_version, kind].map(str::to_owned)) {
            return self.defined_by(Some(definition));
        }
        let built_in = built_in(api_version, kind).filter(|_| !self.hides_built_in);
        built_in.map_or(Shape::Unknown, |(_, fields)| Shape::BuiltIn(BuiltIn { keys: &[], fields }))
    }

    pub fn field(&self, map: &Shape, key: &str) -> Shape {
        match map {
            Shape::Unknown => Shape::Unknown,
            Shape::BuiltIn(map) => match map.fields.iter().find(|(name, _)| *name == key) {
                Some((_, Map(fields))) => Shape::BuiltIn(BuiltIn { keys: &[], fields }),
                Some((_, Keyed(keys, fields))) => Shape::BuiltIn(BuiltIn { keys, fields }),
                None => Shape::Unknown,
            },
            Shape::Defined(map) => self.defined_by(
                map.at(&["properties", key]).or_else(|| map.get("additionalProperties")),
            ),
        }
    }

    pub fn item(&self, list: &Shape) -> Shape {
        match list {
            Shape::Defined(list) => self.defined_by(list.get("items")),
            other => other.clone(),
        }
    }

    /// That which a comment gives a field, such as `# {"x-kubernetes-patch-strategy": "merge"}`.
    pub fn commented_shape(&self, field: &Value) -> Option<Shape> {
        let node = field.origin()?.node();
        let above = || node.tree().comment_texts_in(node.comments_above()?).next_back();
        let json = node.line_comment_text().or_else(above)?.trim_start_matches(['#', ' ']);
        let tree = yaml::parse(Some(json).filter(|it| it.starts_with("{\""))?).ok()?;
        let definition = Value::of(tree.root()?, Reading::Core).ok()?;
        Some(self.defined_by(Some(&definition))).filter(|shape| !shape.merge_keys().is_empty())
    }

    fn defined_by<'s>(&'s self, mut definition: Option<&'s Value>) -> Shape {
        // References may go round in a circle.
        for _ in 0..=self.definitions.len() {
            let Some(found) = definition else { break };
            match found.get("$ref") {
                Some(reference) => definition = self.definitions.get(raw_text(reference)),
                None => return Shape::Defined(found.clone()),
            }
        }
        Shape::Unknown
    }
}

/// What the schema says of one field.
#[derive(Clone)]
pub enum Shape {
    Unknown,
    BuiltIn(BuiltIn),
    Defined(Value),
}

#[derive(Clone, Copy)]
pub struct BuiltIn {
    keys: &'static [&'static str],
    fields: Fields,
}

impl Shape {
    /// Nothing for a list that a patch replaces whole.
    pub fn merge_keys(&self) -> Vec<&str> {
        let list = match self {
            Shape::Unknown => return Vec::new(),
            Shape::BuiltIn(list) => return list.keys.to_vec(),
            Shape::Defined(list) => list,
        };
        if !list.text_at(&["x-kubernetes-patch-strategy"]).split(',').any(|it| it == "merge") {
            return Vec::new();
        }
        match list.get("x-kubernetes-list-map-keys").map_or(&[][..], Value::items) {
            [] => vec![list.text_at(&["x-kubernetes-patch-merge-key"])],
            keys => keys.iter().map(raw_text).collect(),
        }
    }
}
