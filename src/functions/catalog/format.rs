//! The catalog's `format`: kustomize's order of fields, and of two lists.

use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::functions::fields::{FieldSpec, field, find_all};
use crate::functions::{Call, Release};
use crate::krm::{Identity, Resource, edit_each};
use crate::sort::{Keys, plan_key_order, reorder};
use crate::syntax::{Kind, Node};
use crate::value::{Reading, Type, Value, is_ambiguous};

const OPT_OUT: &str = "config.kubernetes.io/formatting";

const KINDS_WITH_SORTED_LISTS: [&str; 7] = [
    "CronJob",
    "DaemonSet",
    "Deployment",
    "Job",
    "ReplicaSet",
    "StatefulSet",
    "ValidatingWebhookConfiguration",
];
const VERSIONS_WITH_SORTED_LISTS: [&str; 8] = [
    "apps/v1",
    "apps/v1beta1",
    "apps/v1beta2",
    "batch/v1",
    "batch/v1beta1",
    "extensions/v1beta1",
    "v1",
    "admissionregistration.k8s.io/v1",
];

/// Upstream quotes by the whole Kubernetes schema. These are the string fields in which people
/// write bare numbers and booleans: first maps of strings, then single ones.
static STRING_MAPS: [FieldSpec; 6] = [
    field("", "", "metadata/labels|annotations"),
    field("", "", "spec/template/metadata/labels|annotations"),
    field("", "", "spec/selector/matchLabels"),
    field("", "", "spec/template/spec/nodeSelector"),
    field("", "Service", "spec/selector"),
    field("", "ConfigMap|Secret", "data|stringData"),
];
static STRINGS: [FieldSpec; 4] = [
    field("", "", "spec/containers|initContainers/env/value"),
    field("", "", "spec/containers|initContainers/args|command"),
    field("", "", "spec/template/spec/containers|initContainers/env/value"),
    field("", "", "spec/template/spec/containers|initContainers/args|command"),
];
static INTEGERS: [FieldSpec; 4] = [
    field(
        "",
        "",
        "spec/replicas|minReadySeconds|revisionHistoryLimit|backoffLimit|parallelism|completions",
    ),
    field("", "Service", "spec/ports/port|nodePort"),
    field("", "", "spec/containers|initContainers/ports/containerPort|hostPort"),
    field("", "", "spec/template/spec/containers|initContainers/ports/containerPort|hostPort"),
];

pub fn run(resources: &mut [Resource], _: &mut Call<'_>, _: Release) -> Result<()> {
    let formatted = edit_each(resources, |resource, editor, root| {
        match &*resource.annotation(OPT_OUT) {
            "none" => return Ok(()),
            "" | "standard" => {}
            other => {
                return Err(root
                    .at(&["metadata", "annotations", OPT_OUT])
                    .unwrap_or(root)
                    .error(format!("formatting annotation has illegal value {other}")));
            }
        }
        let identity = resource.identity();
        plan_key_order(editor, root, Keys::Catalog);
        if KINDS_WITH_SORTED_LISTS.contains(&&*identity.kind)
            && VERSIONS_WITH_SORTED_LISTS.contains(&&*identity.api_version)
        {
            sort_lists(editor, root);
        }
        if matches!(identity.group(), "" | "apps" | "batch") {
            fix_quotes(editor, &identity, root);
        }
        Ok(())
    });
    formatted.map(drop).map_err(|error| error.prefixed("failed to format resources: "))
}

fn sort_lists<'t>(editor: &mut Editor<'t>, root: Node<'t>) {
    let list = |node: Node<'t>, path: &[&str]| {
        path.iter().try_fold(node, |node, key| node.own(key)).filter(|list| list.kind().is_seq())
    };
    let items = |node: Node<'t>, key: &str| list(node, &[key]).into_iter().flat_map(Node::items);
    let operations = items(root, "webhooks")
        .flat_map(|webhook| items(webhook, "rules"))
        .filter_map(|rule| list(rule, &["operations"]));
    for list in operations.chain(list(root, &["spec", "template", "spec", "containers"])) {
        let name_of = |item: Node<'t>| item.text().unwrap_or_else(|| item.text_at(&["name"]));
        let names: Vec<_> = list.items().map(name_of).collect();
        let mut order: Vec<usize> = (0..names.len()).collect();
        order.sort_by_key(|&index| &names[index]);
        reorder(editor, list, &order);
    }
}

fn fix_quotes<'t>(editor: &mut Editor<'t>, identity: &Identity, root: Node<'t>) {
    let nodes = |specs: &'static [FieldSpec]| {
        find_all(specs, identity, root).into_iter().map(|(_, field)| field.value)
    };
    let strings = nodes(&STRING_MAPS)
        .flat_map(|map| map.pairs().map(|(_, value)| value))
        .chain(nodes(&STRINGS));
    for node in strings {
        let is_bare = node.kind() == Kind::Plain && !node.has_properties();
        if is_bare && !node.is_null() && is_ambiguous(node.source()) {
            editor.replace(node, Value::string(node.source()));
        }
    }
    for node in nodes(&INTEGERS) {
        if node.kind().is_quoted()
            && !node.has_properties()
            && let Some(number) = node.scalar()
            && Reading::Core.of_plain(&number).value_type() == Type::Int
        {
            editor.replace(node, Value::plain(number));
        }
    }
}
