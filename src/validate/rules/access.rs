//! Roles and their bindings.

use super::check::{Check::*, Judge, Table};
use super::field::Field;
use super::syntax::*;

const GROUP: &str = "rbac.authorization.k8s.io";

#[rustfmt::skip]
pub const TABLE: Table = &[
    ("rbac.v1.Role", &[]),
    ("rbac.v1.ClusterRole", &[]),
    ("rbac.v1.PolicyRule", &[Required("verbs"), With(resources_or_urls)]),
    ("rbac.v1.AggregationRule", &[Required("clusterRoleSelectors")]),
    ("rbac.v1.RoleBinding", &[Required("roleRef")]),
    ("rbac.v1.ClusterRoleBinding", &[Required("roleRef")]),
    ("rbac.v1.RoleRef", &[
        Among("apiGroup", &[GROUP]), Required("kind"), With(role_kind),
        Required("name"), Is("name", PATH_SEGMENT),
    ]),
    ("rbac.v1.Subject", &[
        Required("kind"), Among("kind", &["ServiceAccount", "User", "Group"]),
        Required("name"), With(subject),
    ]),
];

fn resources_or_urls(judge: &mut Judge, rule: Field) {
    let urls = rule.get("nonResourceURLs");
    if !urls.is_filled() {
        judge.require_for(rule.get("apiGroups"), "in a rule for resources; the core group is \"\"");
        judge.require_for(rule.get("resources"), "without `nonResourceURLs`");
    } else if judge.kind() == "Role" {
        judge.forbid(urls, "outside a ClusterRole");
    } else {
        for key in ["apiGroups", "resources", "resourceNames"] {
            judge.forbid(rule.get(key), "beside `nonResourceURLs`");
        }
    }
}

fn role_kind(judge: &mut Judge, role: Field) {
    if judge.kind() == "RoleBinding" {
        judge.among(role.get("kind"), &["Role", "ClusterRole"]);
    } else {
        judge.among(role.get("kind"), &["ClusterRole"]);
    }
}

fn subject(judge: &mut Judge, subject: Field) {
    match &*subject.get("kind").text() {
        "ServiceAccount" => {
            judge.syntax_if_filled(subject.get("name"), SUBDOMAIN);
            judge.forbid(subject.get("apiGroup"), "for a ServiceAccount");
            if judge.kind() == "ClusterRoleBinding" {
                let when = "for a ServiceAccount in a ClusterRoleBinding";
                judge.require_for(subject.get("namespace"), when);
            }
        }
        "User" | "Group" => judge.among(subject.get("apiGroup"), &[GROUP]),
        _ => {}
    }
}
