//! A pod's spec, in a Pod or in a template.

use foldhash::{HashMap, HashSet};

use super::check::{Check::*, INT32_MAX, Judge, Table};
use super::field::Field;
use super::metadata;
use super::syntax::*;
use crate::text::Report;
use crate::validate::Rule;

#[rustfmt::skip]
pub const TABLE: Table = &[
    ("core.v1.Pod", &[Required("spec"), With(images_have_no_padding)]),
    ("core.v1.PodTemplate", &[Required("template")]),
    ("core.v1.PodTemplateSpec", &[
        With(template), SkipIf("spec", |judge, _| !checks_pod_spec(judge)),
    ]),
    ("core.v1.PodSpec", &[
        Required("containers"), With(containers), With(init_containers),
        With(volume_names), SkipIf("volumes", drops_volumes), With(mounts_name_volumes),
        With(host_ports),
        Choice("restartPolicy"), Between("activeDeadlineSeconds", 1, INT32_MAX),
        With(service_account), With(process_namespace),
        Choice("dnsPolicy"), With(own_dns), Is("hostname", DNS_LABEL), Is("subdomain", DNS_LABEL),
        Is("nodeName", SUBDOMAIN), Labels("nodeSelector"), Unique("schedulingGates", "name"),
        With(super::placement::spread_constraints_differ),
        Is("priorityClassName", SUBDOMAIN), NotEmpty("preemptionPolicy"), Choice("preemptionPolicy"),
        NotEmpty("runtimeClassName"), Is("runtimeClassName", SUBDOMAIN),
        Skip("resources"), Skip("ephemeralContainers"),
    ]),
    ("core.v1.PodOS", &[Required("name"), Among("name", &["linux", "windows"])]),
    ("core.v1.PodReadinessGate", &[Required("conditionType"), Is("conditionType", QUALIFIED_NAME)]),
    ("core.v1.PodSchedulingGate", &[Required("name"), Is("name", QUALIFIED_NAME)]),
    ("core.v1.HostAlias", &[Required("ip"), Is("ip", IP), Each("hostnames", SUBDOMAIN)]),
    ("core.v1.PodDNSConfig", &[
        MostItems("nameservers", 3), Each("nameservers", IP),
        MostItems("searches", 32), Each("searches", SEARCH_DOMAIN),
    ]),
    ("core.v1.PodDNSConfigOption", &[Required("name")]),
    ("core.v1.PodSecurityContext", &[
        Between("runAsUser", 0, INT32_MAX), Between("runAsGroup", 0, INT32_MAX),
        Between("fsGroup", 0, INT32_MAX), With(supplemental_groups),
        NotEmpty("fsGroupChangePolicy"), Choice("fsGroupChangePolicy"), Unique("sysctls", "name"),
    ]),
    ("core.v1.Sysctl", &[Required("name"), Is("name", SYSCTL)]),
    ("core.v1.SeccompProfile", &[
        Required("type"), Choice("type"), Is("localhostProfile", INNER_PATH), With(local_profile),
    ]),
    ("core.v1.AppArmorProfile", &[Required("type"), Choice("type"), With(local_profile)]),
];

/// Newer releases allow a lone dot, and underscores.
const SEARCH_DOMAIN: Syntax = &Form {
    test: |text| text == "." || DOMAIN.allows(text) || DOMAIN.allows(&text.replace('_', "a")),
    ..*DOMAIN
};

const SYSCTL: Syntax = &Form {
    rule: Rule::Name,
    what: "the name of a kernel parameter",
    help: "write one such as `net.core.somaxconn`",
    test: |text| is_subdomain(&text.replace('_', "-").replace('/', ".")),
};

/// Older servers take any pod in a StatefulSet, and fail only when they come to make it.
fn checks_pod_spec(judge: &Judge) -> bool {
    judge.kind() != "StatefulSet" || judge.is_since(34)
}

fn template(judge: &mut Judge, template: Field) {
    metadata::labels_and_annotations(judge, template.get("metadata"));
    if checks_pod_spec(judge) {
        judge.require(template.get("spec"));
    }
}

pub fn all_containers<'t>(spec: Field<'t>) -> impl Iterator<Item = Field<'t>> + Clone {
    spec.get("initContainers").items().chain(spec.get("containers").items())
}

fn images_have_no_padding(judge: &mut Judge, pod: Field) {
    for container in all_containers(pod.get("spec")) {
        let image = container.get("image");
        if image.text().trim() != image.text() {
            judge.refuse(Rule::Format, image, "an image's name cannot start or end with a space");
        }
    }
}

fn containers(judge: &mut Judge, spec: Field) {
    judge.unique(all_containers(spec), "name");
    judge.forbid(spec.get("ephemeralContainers"), "in a new pod");
    // From 1.34, a feature gate gives any container a restart policy of its own.
    if judge.is_since(34) {
        return;
    }
    for container in spec.get("containers").items() {
        judge.forbid(container.get("restartPolicy"), "outside `initContainers`");
    }
    for container in spec.get("initContainers").items() {
        judge.among(container.get("restartPolicy"), &["Always"]);
    }
}

fn init_containers(judge: &mut Judge, spec: Field) {
    for container in spec.get("initContainers").items() {
        if container.get("restartPolicy").text() == "Always" {
            continue;
        }
        for key in ["lifecycle", "livenessProbe", "readinessProbe", "startupProbe"] {
            judge
                .forbid(container.get(key), "in an init container without `restartPolicy: Always`");
        }
    }
}

/// The names of the volumes that a StatefulSet adds to its pods.
fn claim_names<'t>(judge: &Judge<'t, '_>) -> impl Iterator<Item = Field<'t>> + use<'t> {
    let claims = judge.root().get("spec").get("volumeClaimTemplates").items();
    claims.map(|claim| claim.get("metadata").get("name"))
}

/// Whether the server may discard a volume unchecked: one that a claim of the same name replaces,
/// or an `image`, which is behind a feature gate.
fn drops_volumes(judge: &Judge, spec: Field) -> bool {
    let claims: HashSet<_> = claim_names(judge).map(Field::text).collect();
    let mut volumes = spec.get("volumes").items();
    volumes.any(|it| it.get("image").is_set() || claims.contains(&it.get("name").text()))
}

fn volume_names(judge: &mut Judge, spec: Field) {
    if !drops_volumes(judge, spec) {
        judge.unique(spec.get("volumes").items(), "name");
    }
    for name in claim_names(judge) {
        judge.require(name);
        judge.syntax_if_filled(name, DNS_LABEL);
    }
}

fn mounts_name_volumes(judge: &mut Judge, spec: Field) {
    // For each volume's name, whether a claim provides it.
    let mut volumes = HashMap::default();
    for volume in spec.get("volumes").items() {
        let is_claim =
            volume.get("persistentVolumeClaim").is_set() || volume.get("ephemeral").is_set();
        volumes.insert(volume.get("name").text(), is_claim);
    }
    for name in claim_names(judge) {
        volumes.insert(name.text(), true);
    }
    for container in all_containers(spec) {
        for (list, needs_claim) in [("volumeMounts", false), ("volumeDevices", true)] {
            for name in container.get(list).items().map(|it| it.get("name")) {
                let error = match volumes.get(&name.text()) {
                    None if name.is_filled() => Report::error("the pod has no volume of this name")
                        .help("add it to `volumes`, or correct the name"),
                    Some(false) if needs_claim => Report::error("only a claim can be a device"),
                    _ => continue,
                };
                judge.report(Rule::Reference, name, error);
            }
        }
    }
}

fn host_ports(judge: &mut Judge, spec: Field) {
    let ports = spec.get("containers").items().flat_map(|container| container.get("ports").items());
    let is_on_host = spec.get("hostNetwork").is_true();
    let mut taken = Vec::new();
    for port in ports {
        let (mut host, inner) = (port.get("hostPort"), port.get("containerPort"));
        if host.integer().unwrap_or(0) == 0 {
            // Only a Pod gets this default, not a template.
            if !(is_on_host && judge.kind() == "Pod") {
                continue;
            }
            host = inner;
        }
        if is_on_host && host.integer() != inner.integer() {
            let message = "with `hostNetwork`, this must equal `containerPort`";
            judge.refuse(Rule::Forbidden, host, message);
        }
        let protocol = port.get("protocol").text_or("TCP");
        taken.push((host, (host.integer(), protocol, port.get("hostIP").text())));
    }
    judge.distinct(taken.into_iter(), "port on the host");
}

/// `serviceAccount` is the older name, and counts only where the newer is empty.
fn service_account(judge: &mut Judge, spec: Field) {
    let name = spec.get("serviceAccountName");
    let name = if name.is_filled() { name } else { spec.get("serviceAccount") };
    judge.syntax_if_filled(name, SUBDOMAIN);
}

fn process_namespace(judge: &mut Judge, spec: Field) {
    if spec.get("shareProcessNamespace").is_true() && spec.get("hostPID").is_true() {
        judge.forbid(spec.get("shareProcessNamespace"), "with `hostPID`");
    }
}

fn own_dns(judge: &mut Judge, spec: Field) {
    if spec.get("dnsPolicy").text() == "None" {
        judge.require_for(spec.get("dnsConfig").get("nameservers"), "when `dnsPolicy` is None");
    }
}

fn supplemental_groups(judge: &mut Judge, context: Field) {
    for group in context.get("supplementalGroups").items() {
        judge.between(group, 0, INT32_MAX);
    }
}

fn local_profile(judge: &mut Judge, profile: Field) {
    let path = profile.get("localhostProfile");
    if profile.get("type").text() != "Localhost" {
        judge.forbid(path, "unless `type` is Localhost");
    } else if !path.is_set() {
        judge.require_for(path, "when `type` is Localhost");
    }
}
