//! Where a pod may run: tolerations, affinity and spread.

use super::check::{Check::*, Judge, Table};
use super::field::Field;
use super::selector::values_suit_operator;
use super::syntax::*;
use crate::validate::Rule;

#[rustfmt::skip]
pub const TABLE: Table = &[
    ("core.v1.Toleration", &[
        Is("key", LABEL_KEY), Choice("operator"), Choice("effect"), With(toleration),
    ]),
    ("core.v1.NodeSelector", &[Required("nodeSelectorTerms"), With(node_label_values)]),
    ("core.v1.NodeSelectorTerm", &[With(node_fields)]),
    ("core.v1.NodeSelectorRequirement", &[
        Required("key"), Is("key", LABEL_KEY),
        Required("operator"), Choice("operator"), With(values_suit_operator),
    ]),
    ("core.v1.PreferredSchedulingTerm", &[Required("weight"), Between("weight", 1, 100)]),
    ("core.v1.WeightedPodAffinityTerm", &[
        Required("weight"), Between("weight", 1, 100), Required("podAffinityTerm"),
    ]),
    ("core.v1.PodAffinityTerm", &[
        Required("topologyKey"), Is("topologyKey", LABEL_KEY), Each("namespaces", DNS_LABEL),
    ]),
    ("core.v1.TopologySpreadConstraint", &[
        Required("maxSkew"), AtLeast("maxSkew", 1), Required("topologyKey"),
        Required("whenUnsatisfiable"), Choice("whenUnsatisfiable"),
        NotEmpty("nodeAffinityPolicy"), Choice("nodeAffinityPolicy"),
        NotEmpty("nodeTaintsPolicy"), Choice("nodeTaintsPolicy"),
        AtLeast("minDomains", 1), Each("matchLabelKeys", LABEL_KEY), With(spread_constraint),
    ]),
    ("node.v1.RuntimeClass", &[Required("handler"), Is("handler", DNS_LABEL)]),
    ("node.v1.Scheduling", &[Labels("nodeSelector")]),
    ("scheduling.v1.PriorityClass", &[
        NotEmpty("preemptionPolicy"), Choice("preemptionPolicy"), With(priority),
    ]),
];

fn toleration(judge: &mut Judge, toleration: Field) {
    if toleration.get("operator").text() == "Exists" {
        judge.forbid(toleration.get("value"), "when `operator` is Exists");
    } else {
        judge.require_for(toleration.get("key"), "unless `operator` is Exists");
        judge.syntax(toleration.get("value"), LABEL_VALUE);
    }
    if toleration.get("effect").text() != "NoExecute" {
        judge.forbid(toleration.get("tolerationSeconds"), "unless `effect` is NoExecute");
    }
}

fn node_label_values(judge: &mut Judge, selector: Field) {
    if !judge.is_since(33) {
        return;
    }
    for term in selector.get("nodeSelectorTerms").items() {
        for value in term.get("matchExpressions").items().flat_map(|it| it.get("values").items()) {
            judge.syntax(value, LABEL_VALUE);
        }
    }
}

fn node_fields(judge: &mut Judge, term: Field) {
    for requirement in term.get("matchFields").items() {
        judge.among(requirement.get("key"), &["metadata.name"]);
        judge.among(requirement.get("operator"), &["In", "NotIn"]);
        let mut values = requirement.get("values").items();
        if let Some(name) = values.next() {
            judge.syntax(name, SUBDOMAIN);
        }
        if let Some(second) = values.next() {
            judge.refuse(Rule::Selector, second, "a field is matched against only one value");
        }
    }
}

fn spread_constraint(judge: &mut Judge, constraint: Field) {
    if constraint.get("whenUnsatisfiable").text() == "ScheduleAnyway" {
        judge.forbid(constraint.get("minDomains"), "with ScheduleAnyway");
    }
    if !constraint.get("labelSelector").is_set() {
        judge.forbid(constraint.get("matchLabelKeys"), "without a `labelSelector`");
    }
}

pub fn spread_constraints_differ(judge: &mut Judge, spec: Field) {
    let constraints = spec.get("topologySpreadConstraints").items();
    let pairs = constraints
        .map(|it| (it, (it.get("topologyKey").text(), it.get("whenUnsatisfiable").text())));
    judge.distinct(pairs, "`topologyKey` and `whenUnsatisfiable`");
}

fn priority(judge: &mut Judge, class: Field) {
    let name = class.get("metadata").get("name");
    if matches!(&*name.text(), "system-node-critical" | "system-cluster-critical") {
        return;
    }
    if name.text().starts_with("system-") {
        judge.refuse(Rule::Name, name, "names that start with `system-` are Kubernetes' own");
    }
    judge.between(class.get("value"), i32::MIN.into(), 1_000_000_000);
}
