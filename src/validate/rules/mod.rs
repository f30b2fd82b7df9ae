//! The server's rules that no schema holds.
//!
//! Each area has a table with a row for each of its types. A row lists what must hold wherever a
//! value of that type stands; a rule that spans fields is a function that the row names.
//!
//! ```text
//! ("core.v1.HostAlias", &[Required("ip"), Is("ip", IP), Each("hostnames", SUBDOMAIN)]),
//! ```
//!
//! A rule is here only if a real server enforces it, which OpenAPI's `required` and `enum` do not
//! show. The server fills in defaults first, so a missing field, a null and often `""` are alike.
//! It also drops the fields of features that are switched off, so those have no rules.

mod access;
mod check;
mod config;
mod container;
mod crd_schema;
mod cron;
mod extensions;
mod field;
mod metadata;
mod network;
mod placement;
mod pod;
mod quotas;
mod scaling;
mod selector;
mod storage;
pub(super) mod syntax;
mod workloads;

use std::sync::LazyLock;

use foldhash::HashMap;

pub(super) use self::check::either;
use self::check::{Check, Judge, Table};
use self::field::Field;
use super::Findings;
use super::shape::for_each_field;
use crate::kube::{Schema, Scope, Shape, Version};
use crate::text::Identity;
use crate::yaml::Node;

const TABLES: &[Table] = &[
    access::TABLE,
    config::TABLE,
    container::TABLE,
    extensions::TABLE,
    network::TABLE,
    placement::TABLE,
    pod::TABLE,
    quotas::TABLE,
    scaling::TABLE,
    selector::TABLE,
    storage::TABLE,
    workloads::TABLE,
];

static ROWS: LazyLock<HashMap<&str, &[Check]>> =
    LazyLock::new(|| TABLES.iter().copied().flatten().copied().collect());

/// The resource that is being judged.
pub(super) struct Subject<'a, 't> {
    pub root: Node<'t>,
    pub identity: &'a Identity,
    pub scope: Scope,
    pub version: Version,
}

/// All the rules of a built-in kind.
pub(super) fn check(subject: &Subject<'_, '_>, schema: &Schema, findings: &mut Findings<'_>) {
    let mut judge = Judge { subject, findings };
    metadata::of_built_in(&mut judge);
    // A kind with no row may use a common type without keeping that type's rules.
    if ROWS.contains_key(schema.name) {
        walk(&mut judge, subject.root, schema);
    }
}

/// The rules of a custom resource's `metadata`.
pub(super) fn check_metadata(subject: &Subject<'_, '_>, findings: &mut Findings<'_>) {
    metadata::common(&mut Judge { subject, findings }, syntax::SUBDOMAIN);
}

fn walk(judge: &mut Judge, node: Node, schema: &Schema) {
    match &schema.shape {
        Shape::List { items, .. } => {
            for item in node.items() {
                walk(judge, item, items);
            }
        }
        // A null in a list is an item with no fields.
        Shape::Object { .. } if node.is_map() || node.is_null() => walk_object(judge, node, schema),
        _ => {}
    }
}

fn walk_object(judge: &mut Judge, object: Node, schema: &Schema) {
    let row = ROWS.get(schema.name).copied().unwrap_or_default();
    for check in row {
        check.apply(judge, Field::new(object), schema);
    }
    for_each_field(object, |name, value| {
        // The server sets a new resource's status itself.
        if name == "status" || !(value.is_map() || value.is_seq()) {
            return;
        }
        if let Some(inner) = schema.field(name)
            && !row.iter().any(|check| check.skips(judge, Field::new(object), name))
        {
            walk(judge, value, inner);
        }
    });
}

#[cfg(test)]
mod tests;
