//! Autoscalers and disruption budgets.

use super::check::{Check, Check::*, Judge, Table};
use super::container::RESOURCE_NAME;
use super::field::Field;
use super::syntax::*;
use super::workloads::share_of_pods;
use crate::validate::Rule;

#[rustfmt::skip]
pub const TABLE: Table = &[
    ("autoscaling.v1.HorizontalPodAutoscaler", &[Required("spec")]),
    ("autoscaling.v1.HorizontalPodAutoscalerSpec", &[
        Required("scaleTargetRef"), With(target_has_group), With(replicas),
        AtLeast("targetCPUUtilizationPercentage", 1),
    ]),
    ("autoscaling.v1.CrossVersionObjectReference", REFERENCE),
    ("autoscaling.v2.HorizontalPodAutoscaler", &[Required("spec")]),
    ("autoscaling.v2.HorizontalPodAutoscalerSpec", &[
        Required("scaleTargetRef"), With(target_has_group), With(replicas),
    ]),
    ("autoscaling.v2.CrossVersionObjectReference", REFERENCE),
    ("autoscaling.v2.MetricSpec", &[
        Required("type"), Among("type", &["Resource", "ContainerResource", "Pods", "Object", "External"]),
        AtMostOne(&["resource", "containerResource", "pods", "object", "external"]),
        With(metric_has_its_source),
    ]),
    ("autoscaling.v2.ResourceMetricSource", &[Required("name"), Required("target")]),
    ("autoscaling.v2.ContainerResourceMetricSource", &[
        Required("name"), Is("name", RESOURCE_NAME), Required("target"),
        Required("container"), Is("container", DNS_LABEL),
    ]),
    ("autoscaling.v2.PodsMetricSource", &[Required("metric"), Required("target")]),
    ("autoscaling.v2.ObjectMetricSource", &[
        Required("metric"), Required("target"), Required("describedObject"),
    ]),
    ("autoscaling.v2.ExternalMetricSource", &[Required("metric"), Required("target")]),
    ("autoscaling.v2.MetricIdentifier", &[Required("name"), Is("name", PATH_SEGMENT), Skip("selector")]),
    ("autoscaling.v2.MetricTarget", &[
        Required("type"), Among("type", &["Utilization", "Value", "AverageValue"]),
        AtLeast("averageUtilization", 1), With(target_amounts),
    ]),
    ("autoscaling.v2.HPAScalingRules", &[
        Between("stabilizationWindowSeconds", 0, 3600), NotEmpty("policies"),
        NotEmpty("selectPolicy"), Among("selectPolicy", &["Max", "Min", "Disabled"]),
    ]),
    ("autoscaling.v2.HPAScalingPolicy", &[
        Required("type"), Among("type", &["Pods", "Percent"]), Required("value"), AtLeast("value", 1),
        Required("periodSeconds"), Between("periodSeconds", 1, 1800),
    ]),

    ("policy.v1.PodDisruptionBudget", &[]),
    ("policy.v1.PodDisruptionBudgetSpec", &[
        AtMostOne(&["minAvailable", "maxUnavailable"]), With(budget),
        NotEmpty("unhealthyPodEvictionPolicy"), Choice("unhealthyPodEvictionPolicy"),
    ]),
];

const REFERENCE: &[Check] =
    &[Required("kind"), Is("kind", PATH_SEGMENT), Required("name"), Is("name", PATH_SEGMENT)];

/// Of the core group's kinds, only a ReplicationController can be scaled.
fn target_has_group(judge: &mut Judge, spec: Field) {
    let target = spec.get("scaleTargetRef");
    let version = target.get("apiVersion");
    if judge.is_since(34)
        && target.get("kind").text() != "ReplicationController"
        && !version.text().contains('/')
    {
        judge.refuse(Rule::Format, version, "the target needs an `apiVersion` such as `apps/v1`");
    }
}

/// A feature gate allows a least of 0.
fn replicas(judge: &mut Judge, spec: Field) {
    let (least, most) = (spec.get("minReplicas"), spec.get("maxReplicas"));
    judge.between(least, 0, i64::MAX);
    judge.require(most);
    judge.between(most, 1, i64::MAX);
    if least.exceeds(most) {
        judge.refuse(Rule::Range, least, "this must not be above `maxReplicas`");
    }
}

fn metric_has_its_source(judge: &mut Judge, metric: Field) {
    // Each source's key, and the kinds of target that it can have.
    let (key, amounts): (_, &[_]) = match &*metric.get("type").text() {
        "Resource" => ("resource", &["averageUtilization", "averageValue"]),
        "ContainerResource" => ("containerResource", &["averageUtilization", "averageValue"]),
        "Pods" => ("pods", &["averageValue"]),
        "Object" => ("object", &["value", "averageValue"]),
        "External" => ("external", &["value", "averageValue"]),
        _ => return,
    };
    judge.require_for(metric.get(key), "for a metric of this type");
    let target = metric.get(key).get("target");
    // An object's target alone may have both.
    let is_object_with_value = key == "object" && target.get("value").is_set();
    if target.is_set() && !is_object_with_value {
        judge.exactly_one(target, amounts);
    }
}

fn target_amounts(judge: &mut Judge, target: Field) {
    judge.positive(target.get("value"));
    judge.positive(target.get("averageValue"));
}

fn budget(judge: &mut Judge, spec: Field) {
    share_of_pods(judge, spec.get("minAvailable"), 100);
    share_of_pods(judge, spec.get("maxUnavailable"), 100);
}
