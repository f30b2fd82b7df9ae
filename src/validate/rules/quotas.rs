//! ResourceQuotas and LimitRanges.

use super::check::{Check::*, Judge, Table};
use super::field::Field;
use super::selector::values_suit_operator;
use super::syntax::*;
use crate::validate::Rule;

#[rustfmt::skip]
pub const TABLE: Table = &[
    ("core.v1.ResourceQuota", &[]),
    ("core.v1.ResourceQuotaSpec", &[Choice("scopes"), With(hard_limits)]),
    ("core.v1.ScopedResourceSelectorRequirement", &[
        Required("scopeName"), Choice("scopeName"),
        Required("operator"), Choice("operator"), With(values_suit_operator),
    ]),
    ("core.v1.LimitRange", &[]),
    ("core.v1.LimitRangeSpec", &[Unique("limits", "type")]),
    ("core.v1.LimitRangeItem", &[Required("type"), With(limit_type), With(bounds_are_in_order)]),
];

const COUNTED: &[&str] = &[
    "configmaps",
    "persistentvolumeclaims",
    "pods",
    "replicationcontrollers",
    "resourcequotas",
    "secrets",
    "services",
    "services.loadbalancers",
    "services.nodeports",
];

const RESOURCE_NAME: Syntax = &Form {
    rule: Rule::Resources,
    what: "a resource that can be limited",
    help: "use a standard name such as `requests.cpu` or `pods`, or one such as `count/jobs.batch`",
    test: |text| {
        let bare = text.trim_start_matches("requests.").trim_start_matches("limits.");
        let is_standard = matches!(bare, "cpu" | "memory" | "storage" | "ephemeral-storage")
            || bare.starts_with("hugepages-")
            || COUNTED.contains(&text);
        (is_standard || text.contains('/')) && QUALIFIED_NAME.allows(text)
    },
};

/// From the least to the greatest.
const BOUNDS: [&str; 4] = ["min", "defaultRequest", "default", "max"];

fn hard_limits(judge: &mut Judge, spec: Field) {
    spec.get("hard").for_each_entry(|name, amount| {
        judge.key_syntax(name, amount, RESOURCE_NAME);
        judge.not_negative(amount);
    });
}

fn limit_type(judge: &mut Judge, limit: Field) {
    let limit_type = limit.get("type");
    if !limit_type.text().contains('/') {
        judge.among(limit_type, &["Container", "Pod", "PersistentVolumeClaim"]);
    }
    match &*limit_type.text() {
        "Pod" => {
            for defaults in [limit.get("default"), limit.get("defaultRequest")] {
                if defaults.has_entries() {
                    judge.forbid(defaults, "when `type` is Pod");
                }
            }
        }
        "PersistentVolumeClaim" => {
            let lacks_storage = |bound| limit.get(bound).get("storage").missing.is_some();
            if lacks_storage("min") && lacks_storage("max") {
                judge.refuse(Rule::Required, limit, "this needs `storage` in `min` or `max`");
            }
        }
        _ => {}
    }
}

fn bounds_are_in_order(judge: &mut Judge, limit: Field) {
    for (place, lower) in BOUNDS.into_iter().enumerate() {
        let amounts = limit.get(lower);
        amounts.for_each_entry(|name, amount| judge.key_syntax(name, amount, RESOURCE_NAME));
        for upper in &BOUNDS[place + 1..] {
            let ceilings = limit.get(upper).index();
            amounts.for_each_entry(|name, amount| {
                if ceilings.get(name).is_some_and(|it| amount.exceeds(Field::new(*it))) {
                    let message = format!("this is above `{upper}.{name}`");
                    judge.refuse(Rule::Resources, amount, message);
                }
            });
        }
    }
}
