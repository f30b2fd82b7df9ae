//! Services, endpoints, ingresses and network policies.

use std::net::IpAddr;

use super::check::{Check::*, Judge, Table};
use super::field::Field;
use super::syntax::*;
use crate::validate::Rule;

#[rustfmt::skip]
pub const TABLE: Table = &[
    ("core.v1.Service", &[Required("spec")]),
    ("core.v1.ServiceSpec", &[
        Choice("type"), Labels("selector"), With(fields_suit_service_type), With(load_balancer),
        Unique("ports", "name"), With(several_ports_have_names), With(service_ports_differ),
        Is("clusterIP", CLUSTER_IP), Each("clusterIPs", CLUSTER_IP), Each("externalIPs", ROUTABLE_IP),
        Choice("ipFamilies"), MostItems("ipFamilies", 2), NotEmpty("ipFamilyPolicy"), Choice("ipFamilyPolicy"),
        Choice("externalTrafficPolicy"), Choice("internalTrafficPolicy"), Choice("sessionAffinity"),
        Between("healthCheckNodePort", 0, 65535),
        SkipIf("sessionAffinityConfig", |_, spec| spec.get("sessionAffinity").text() != "ClientIP"),
    ]),
    ("core.v1.ServicePort", &[
        Is("name", DNS_LABEL), Required("port"), Between("port", 1, 65535), With(target_port),
        Choice("protocol"), NotEmpty("appProtocol"), Is("appProtocol", QUALIFIED_NAME),
    ]),
    ("core.v1.ClientIPConfig", &[Between("timeoutSeconds", 1, 86400)]),

    ("core.v1.Endpoints", &[]),
    ("core.v1.EndpointSubset", &[With(subset_has_addresses), With(several_ports_have_names)]),
    ("core.v1.EndpointAddress", &[
        Required("ip"), Is("ip", ROUTABLE_IP), Is("hostname", DNS_LABEL), Is("nodeName", SUBDOMAIN),
    ]),
    ("core.v1.EndpointPort", &[
        Is("name", DNS_LABEL), Required("port"), Between("port", 1, 65535), Choice("protocol"),
        Is("appProtocol", QUALIFIED_NAME),
    ]),
    ("discovery.v1.EndpointSlice", &[
        Required("addressType"), Choice("addressType"), With(slice_addresses), With(slice_ports),
    ]),
    ("discovery.v1.Endpoint", &[
        Required("addresses"), Is("hostname", DNS_LABEL), Is("nodeName", SUBDOMAIN),
    ]),
    ("discovery.v1.EndpointPort", &[
        Is("name", DNS_LABEL), Choice("protocol"), Is("appProtocol", QUALIFIED_NAME),
    ]),

    ("networking.v1.Ingress", &[Required("spec")]),
    ("networking.v1.IngressSpec", &[
        NotEmpty("ingressClassName"), Is("ingressClassName", SUBDOMAIN), With(ingress_routes_something),
    ]),
    ("networking.v1.IngressTLS", &[Each("hosts", HOST_PATTERN), Is("secretName", SUBDOMAIN)]),
    ("networking.v1.IngressRule", &[Is("host", HOST_PATTERN), With(host_is_no_address)]),
    ("networking.v1.HTTPIngressRuleValue", &[Required("paths")]),
    ("networking.v1.HTTPIngressPath", &[
        Required("pathType"), Choice("pathType"), Is("path", ABSOLUTE_PATH), With(literal_path),
        Required("backend"),
    ]),
    ("networking.v1.IngressBackend", &[ExactlyOne(&["service", "resource"]), With(backend_resource)]),
    ("networking.v1.IngressServiceBackend", &[
        Required("name"), Required("port"),
        With(|judge, backend| judge.syntax_if_filled(backend.get("name"), super::metadata::service_name(judge))),
    ]),
    ("networking.v1.ServiceBackendPort", &[
        Is("name", PORT_NAME), Between("number", 0, 65535), With(name_or_number),
    ]),
    ("networking.v1.IngressClass", &[Required("spec")]),
    ("networking.v1.IngressClassSpec", &[Required("controller"), Is("controller", CONTROLLER)]),
    ("networking.v1.IngressClassParametersReference", &[
        Is("apiGroup", SUBDOMAIN), Required("kind"), Required("name"),
        Among("scope", &["Cluster", "Namespace"]), Is("namespace", DNS_LABEL), With(parameters_scope),
    ]),

    ("networking.v1.NetworkPolicy", &[]),
    ("networking.v1.NetworkPolicySpec", &[Choice("policyTypes"), MostItems("policyTypes", 2)]),
    ("networking.v1.NetworkPolicyPort", &[
        NotEmpty("protocol"), Choice("protocol"), Port("port"), With(port_range),
    ]),
    ("networking.v1.NetworkPolicyPeer", &[With(peer)]),
    ("networking.v1.IPBlock", &[Required("cidr"), Is("cidr", CIDR), Each("except", CIDR), With(exceptions)]),
];

const CLUSTER_IP: Syntax = &Form {
    what: "an IP address or `None`",
    test: |text| text == "None" || IP.allows(text),
    ..*IP
};

const ROUTABLE_IP: Syntax = &Form {
    what: "an IP address that other hosts can reach",
    test: |text| match parse_ip(text) {
        Some(IpAddr::V4(it)) => !it.is_unspecified() && !it.is_loopback() && !it.is_link_local(),
        Some(IpAddr::V6(it)) => !it.is_unspecified() && !it.is_loopback(),
        None => false,
    },
    ..*IP
};

const PADDED_CIDR: Syntax = &Form { test: |text| CIDR.allows(text.trim()), ..*CIDR };

const CONTROLLER: Syntax = &Form {
    rule: Rule::Name,
    what: "a domain and a path",
    help: "write one such as `example.com/ingress-controller`",
    test: |text| text.split_once('/').is_some_and(|it| is_subdomain(it.0) && !it.1.is_empty()),
};

fn fields_suit_service_type(judge: &mut Judge, spec: Field) {
    let service_type = spec.get("type").text_or("ClusterIP");
    let cluster_ip = spec.get("clusterIP");
    let is_headless = cluster_ip.text() == "None";
    if !is_headless && service_type != "ExternalName" {
        judge.require_for(spec.get("ports"), "unless `clusterIP` is None");
    }
    match &*service_type {
        "ExternalName" => {
            judge.require_for(spec.get("externalName"), "when `type` is ExternalName");
            judge.syntax_if_filled(spec.get("externalName"), DOMAIN);
            for key in ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"] {
                judge.forbid(spec.get(key), "when `type` is ExternalName");
            }
        }
        "NodePort" | "LoadBalancer" if is_headless => {
            judge.forbid(cluster_ip, "unless `type` is ClusterIP");
        }
        "ClusterIP" => {
            let when = "unless `type` is NodePort or LoadBalancer";
            for node_port in spec.get("ports").items().map(|port| port.get("nodePort")) {
                if node_port.integer() != Some(0) {
                    judge.forbid(node_port, when);
                }
            }
            if !spec.get("externalIPs").is_filled() {
                judge.forbid(spec.get("externalTrafficPolicy"), when);
            }
        }
        _ => {}
    }
}

fn load_balancer(judge: &mut Judge, spec: Field) {
    let is_load_balancer = spec.get("type").text() == "LoadBalancer";
    if is_load_balancer {
        judge.not_empty(spec.get("loadBalancerClass"));
        judge.syntax_if_filled(spec.get("loadBalancerClass"), QUALIFIED_NAME);
        for range in spec.get("loadBalancerSourceRanges").items() {
            judge.syntax(range, PADDED_CIDR);
        }
    } else {
        for key in
            ["loadBalancerClass", "loadBalancerSourceRanges", "allocateLoadBalancerNodePorts"]
        {
            judge.forbid(spec.get(key), "unless `type` is LoadBalancer");
        }
    }
    let health_port = spec.get("healthCheckNodePort");
    let is_local = spec.get("externalTrafficPolicy").text() == "Local";
    if health_port.integer() != Some(0) && !(is_load_balancer && is_local) {
        judge
            .forbid(health_port, "except in a LoadBalancer whose `externalTrafficPolicy` is Local");
    }
}

fn several_ports_have_names(judge: &mut Judge, holder: Field) {
    let ports = holder.get("ports").items();
    if ports.clone().count() > 1 {
        for port in ports {
            judge.require_for(port.get("name"), "when there are several ports");
        }
    }
}

fn service_ports_differ(judge: &mut Judge, spec: Field) {
    for key in ["port", "nodePort"] {
        let ports = spec.get("ports").items().filter(|it| it.get(key).integer().unwrap_or(0) != 0);
        let numbered = ports
            .map(|it| (it.get(key), (it.get(key).integer(), it.get("protocol").text_or("TCP"))));
        judge.distinct(numbered, "number and protocol");
    }
}

/// Both 0 and `""` stand for the Service's own port.
fn target_port(judge: &mut Judge, port: Field) {
    let target = port.get("targetPort");
    if target.is_filled() && target.integer() != Some(0) {
        judge.port(target);
    }
}

fn subset_has_addresses(judge: &mut Judge, subset: Field) {
    if !subset.get("notReadyAddresses").is_filled() {
        judge.require_for(subset.get("addresses"), "without `notReadyAddresses`");
    }
}

fn slice_addresses(judge: &mut Judge, slice: Field) {
    let syntax = if slice.get("addressType").text() == "FQDN" { DOMAIN } else { ROUTABLE_IP };
    for address in slice.get("endpoints").items().flat_map(|it| it.get("addresses").items()) {
        judge.syntax(address, syntax);
    }
}

fn slice_ports(judge: &mut Judge, slice: Field) {
    let names = slice.get("ports").items().map(|port| (port, port.get("name").text()));
    judge.distinct(names, "name, or also has none");
}

fn ingress_routes_something(judge: &mut Judge, spec: Field) {
    if !spec.get("defaultBackend").is_set() {
        judge.require_for(spec.get("rules"), "without a `defaultBackend`");
    }
}

fn host_is_no_address(judge: &mut Judge, rule: Field) {
    if rule.get("host").text().parse::<IpAddr>().is_ok() {
        judge.refuse(Rule::Name, rule.get("host"), "this must be a host's name, not its address");
    }
}

fn literal_path(judge: &mut Judge, route: Field) {
    if !matches!(&*route.get("pathType").text(), "Exact" | "Prefix") {
        return;
    }
    let path = route.get("path");
    judge.require_for(path, "when `pathType` is Exact or Prefix");
    let text = path.text();
    let has_dot_segment = text.split('/').any(|segment| matches!(segment, "." | ".."));
    if has_dot_segment || ["//", "%2f", "%2F"].iter().any(|it| text.contains(it)) {
        let message = "this path cannot have `//`, `%2F`, or a `.` or `..` segment";
        judge.refuse(Rule::Format, path, message);
    }
}

fn backend_resource(judge: &mut Judge, backend: Field) {
    let resource = backend.get("resource");
    if resource.is_set() {
        judge.syntax_if_filled(resource.get("apiGroup"), SUBDOMAIN);
        judge.require(resource.get("kind"));
        judge.require(resource.get("name"));
    }
}

fn name_or_number(judge: &mut Judge, port: Field) {
    let has_number = port.get("number").integer().unwrap_or(0) != 0;
    if has_number == port.get("name").is_filled() {
        judge.refuse(Rule::OneOf, port, "this needs either a `name` or a `number`");
    }
}

fn parameters_scope(judge: &mut Judge, parameters: Field) {
    if parameters.get("scope").text() == "Namespace" {
        judge.require_for(parameters.get("namespace"), "when `scope` is Namespace");
    } else {
        judge.forbid(parameters.get("namespace"), "unless `scope` is Namespace");
    }
}

fn port_range(judge: &mut Judge, range: Field) {
    match range.get("port").integer() {
        Some(first) => judge.between(range.get("endPort"), first, 65535),
        None => judge.forbid(range.get("endPort"), "unless `port` is a number"),
    }
}

fn peer(judge: &mut Judge, peer: Field) {
    let has_selector = peer.get("podSelector").is_set() || peer.get("namespaceSelector").is_set();
    if has_selector == peer.get("ipBlock").is_set() {
        let message = "this needs either an `ipBlock`, or a `podSelector` or `namespaceSelector`";
        judge.refuse(Rule::OneOf, peer, message);
    }
}

fn exceptions(judge: &mut Judge, block: Field) {
    let Some((outer, outer_bits)) = parse_cidr(&block.get("cidr").text()) else { return };
    for exception in block.get("except").items() {
        let Some((inner, inner_bits)) = parse_cidr(&exception.text()) else { continue };
        let shared_bits = match (outer, inner) {
            (IpAddr::V4(one), IpAddr::V4(other)) => {
                (one.to_bits() ^ other.to_bits()).leading_zeros()
            }
            (IpAddr::V6(one), IpAddr::V6(other)) => {
                (one.to_bits() ^ other.to_bits()).leading_zeros()
            }
            // An IPv6 address can stand for an IPv4 one.
            _ => continue,
        };
        if inner_bits <= outer_bits || shared_bits < outer_bits {
            judge.refuse(Rule::Range, exception, "this must be a smaller range inside `cidr`");
        }
    }
}
