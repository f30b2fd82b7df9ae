//! Containers: their ports, environment, probes, mounts and resources.

use super::check::{Check::*, INT32_MAX, Judge, Table};
use super::field::Field;
use super::metadata::name_prefix;
use super::syntax::*;
use crate::text::Report;
use crate::validate::Rule;

#[rustfmt::skip]
pub const TABLE: Table = &[
    ("core.v1.Container", &[
        Required("name"), Is("name", DNS_LABEL), Required("image"),
        Choice("imagePullPolicy"), Choice("terminationMessagePolicy"),
        Unique("ports", "name"), Unique("volumeMounts", "mountPath"),
        Unique("volumeDevices", "name"), Unique("volumeDevices", "devicePath"),
        With(probes_suit_their_jobs), With(propagation_is_privileged),
    ]),
    ("core.v1.ContainerPort", &[
        Is("name", PORT_NAME), Required("containerPort"), Between("containerPort", 1, 65535),
        Between("hostPort", 0, 65535), Choice("protocol"),
    ]),
    ("core.v1.VolumeMount", &[
        Required("name"), Required("mountPath"),
        Is("subPath", INNER_PATH), Is("subPathExpr", INNER_PATH), With(one_sub_path),
        NotEmpty("mountPropagation"), Choice("mountPropagation"),
    ]),
    ("core.v1.VolumeDevice", &[
        Required("name"), Required("devicePath"), Is("devicePath", PATH_WITHOUT_PARENT),
    ]),
    ("core.v1.ResourceRequirements", &[With(resources)]),
    ("core.v1.SecurityContext", &[
        Between("runAsUser", 0, INT32_MAX), Between("runAsGroup", 0, INT32_MAX), With(escalation),
    ]),

    ("core.v1.EnvVar", &[
        Required("name"), With(|judge, it| variable_name(judge, it.get("name"))), With(variable_source),
    ]),
    ("core.v1.EnvFromSource", &[
        With(|judge, it| variable_name(judge, it.get("prefix"))),
        ExactlyOne(&["configMapRef", "secretRef"]),
    ]),
    ("core.v1.ConfigMapEnvSource", &[Required("name"), With(source_name)]),
    ("core.v1.SecretEnvSource", &[Required("name"), With(source_name)]),
    ("core.v1.ConfigMapKeySelector", KEY_SELECTOR),
    ("core.v1.SecretKeySelector", KEY_SELECTOR),
    ("core.v1.ObjectFieldSelector", &[Among("apiVersion", &["v1"]), Required("fieldPath")]),
    ("core.v1.ResourceFieldSelector", &[Required("resource"), With(exposed_resource)]),

    ("core.v1.Probe", &[
        ExactlyOne(&["exec", "httpGet", "tcpSocket", "grpc"]),
        AtLeast("initialDelaySeconds", 0), AtLeast("timeoutSeconds", 0), AtLeast("periodSeconds", 0),
        AtLeast("successThreshold", 0), AtLeast("failureThreshold", 0),
        AtLeast("terminationGracePeriodSeconds", 1),
    ]),
    ("core.v1.LifecycleHandler", &[ExactlyOne(&["exec", "httpGet", "tcpSocket", "sleep"])]),
    ("core.v1.ExecAction", &[Required("command")]),
    ("core.v1.HTTPGetAction", &[Required("port"), Port("port"), Choice("scheme")]),
    ("core.v1.HTTPHeader", &[Required("name"), Is("name", HEADER_NAME)]),
    ("core.v1.TCPSocketAction", &[Required("port"), Port("port")]),
    ("core.v1.GRPCAction", &[Required("port"), Between("port", 1, 65535)]),
    ("core.v1.SleepAction", &[AtLeast("seconds", 0)]),
];

const KEY_SELECTOR: &[super::Check] =
    &[Required("name"), Is("name", SUBDOMAIN), Required("key"), Is("key", DATA_KEY)];

const HEADER_NAME: Syntax = &Form {
    rule: Rule::Name,
    what: "the name of an HTTP header",
    help: "use letters, digits and `-`",
    test: |text| text.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-'),
};

const VARIABLE_NAME: Syntax = &Form {
    rule: Rule::Name,
    what: "the name of an environment variable",
    help: "use printable ASCII characters other than `=`",
    test: |text| text.bytes().all(|it| matches!(it, b' '..=b'~') && it != b'='),
};

const OLD_VARIABLE_NAME: Syntax = &Form {
    help: "before Kubernetes 1.32, use letters, digits, `-`, `_` and `.`, with no digit first",
    test: |text| is_file_name(text) && !text.starts_with(|it: char| it.is_ascii_digit()),
    ..*VARIABLE_NAME
};

pub const RESOURCE_NAME: Syntax = &Form {
    rule: Rule::Resources,
    what: "a resource that a container can have",
    help: "use `cpu`, `memory`, `ephemeral-storage`, `hugepages-SIZE`, \
           or a name with a domain, such as `example.com/gpu`",
    test: |text| {
        let is_standard = matches!(text, "cpu" | "memory" | "ephemeral-storage");
        let is_open_ended = text.starts_with("hugepages-") || text.contains('/');
        is_standard || (is_open_ended && QUALIFIED_NAME.allows(text))
    },
};

/// `spec.host` is an old name for `spec.nodeName`.
const VARIABLE_FIELDS: &[&str] = &[
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.host",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];

fn variable_name(judge: &mut Judge, name: Field) {
    let syntax = if judge.is_since(32) { VARIABLE_NAME } else { OLD_VARIABLE_NAME };
    judge.syntax_if_filled(name, syntax);
}

fn variable_source(judge: &mut Judge, variable: Field) {
    let source = variable.get("valueFrom");
    // `fileKeyRef` is behind a feature gate.
    if !source.is_set() || source.get("fileKeyRef").is_set() {
        return;
    }
    judge.forbid(variable.get("value"), "beside `valueFrom`");
    judge.exactly_one(source, &["configMapKeyRef", "secretKeyRef", "fieldRef", "resourceFieldRef"]);
    exposed_field(judge, source.get("fieldRef"), VARIABLE_FIELDS);
}

fn source_name(judge: &mut Judge, source: Field) {
    name_prefix(judge, source.get("name"), SUBDOMAIN);
}

/// A `fieldRef` names one of `fields`, or one label or annotation.
pub fn exposed_field(judge: &mut Judge, reference: Field, fields: &[&str]) {
    let path = reference.get("fieldPath");
    let text = path.text();
    let (key, syntax) = match text.strip_suffix("']").and_then(|it| it.split_once("['")) {
        Some(("metadata.labels", key)) => (key, LABEL_KEY),
        Some(("metadata.annotations", key)) => (key, ANNOTATION_KEY),
        _ => return judge.among(path, fields),
    };
    if !syntax.allows(key) {
        judge.report(syntax.rule, path, syntax.refusal("the key in brackets"));
    }
}

fn exposed_resource(judge: &mut Judge, selector: Field) {
    const RESOURCES: &[&str] = &[
        "limits.cpu",
        "limits.memory",
        "limits.ephemeral-storage",
        "requests.cpu",
        "requests.memory",
        "requests.ephemeral-storage",
    ];
    let resource = selector.get("resource");
    if !resource.text().contains(".hugepages-") {
        judge.among(resource, RESOURCES);
    }
}

fn probes_suit_their_jobs(judge: &mut Judge, container: Field) {
    for probe in ["livenessProbe", "startupProbe"] {
        let threshold = container.get(probe).get("successThreshold");
        if threshold.integer().is_some_and(|count| count > 1) {
            judge.refuse(Rule::Range, threshold, "this must be 1, except in a readiness probe");
        }
    }
    let grace = container.get("readinessProbe").get("terminationGracePeriodSeconds");
    judge.forbid(grace, "in a readiness probe");
}

fn propagation_is_privileged(judge: &mut Judge, container: Field) {
    if container.get("securityContext").get("privileged").is_true() {
        return;
    }
    for mount in container.get("volumeMounts").items() {
        let propagation = mount.get("mountPropagation");
        if propagation.text() == "Bidirectional" {
            judge.forbid(propagation, "unless the container is privileged");
        }
    }
}

fn one_sub_path(judge: &mut Judge, mount: Field) {
    if mount.get("subPath").is_filled() {
        judge.forbid(mount.get("subPathExpr"), "beside `subPath`");
    }
}

fn escalation(judge: &mut Judge, context: Field) {
    if context.get("allowPrivilegeEscalation").boolean() != Some(false) {
        return;
    }
    let when = "when `allowPrivilegeEscalation` is false";
    judge.forbid_flag(context.get("privileged"), when);
    for capability in context.get("capabilities").get("add").items() {
        if capability.text() == "CAP_SYS_ADMIN" {
            judge.forbid(capability, when);
        }
    }
}

fn resources(judge: &mut Judge, resources: Field) {
    for list in ["limits", "requests"] {
        resources.get(list).for_each_entry(|name, amount| {
            judge.key_syntax(name, amount, RESOURCE_NAME);
            judge.not_negative(amount);
            if is_extended(name) && amount.millis().is_some_and(|it| it < 1e15 && it % 1e3 != 0.0) {
                judge.refuse(Rule::Resources, amount, "this resource comes only in whole units");
            }
        });
    }
    let limits = resources.get("limits").index();
    resources.get("requests").for_each_entry(|name, request| {
        let must_equal_limit = is_extended(name) || name.starts_with("hugepages-");
        let message = match limits.get(name).copied().map(Field::new) {
            Some(limit) if request.exceeds(limit) => "this request is above its limit",
            Some(limit) if must_equal_limit && limit.exceeds(request) => {
                "a request for this resource must equal its limit"
            }
            None if must_equal_limit => "a request for this resource needs an equal limit",
            _ => return,
        };
        let help = format!("change the request, or `limits.{name}`");
        judge.report(Rule::Resources, request, Report::error(message).help(help));
    });
}

/// Whether a resource is one that Kubernetes only counts, such as a GPU.
fn is_extended(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/")
}
