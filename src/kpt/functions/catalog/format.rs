//! The catalog's `format`: kustomize's order of fields, and of two lists.

use crate::edit::Editor;
use crate::text::Result;

use crate::edit::sort::{Keys, plan_key_order, reorder};
use crate::kpt::functions::{Call, Release};
use crate::kpt::krm::{Resource, edit_each};
use crate::kube::{Schema, Shape, Types};
use crate::yaml::{Kind, Node, Value, is_ambiguous};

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
        if let Some(schema) = Types::default().schema(root) {
            fix_quotes(editor, root, schema);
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

/// Quotes what must be a string, and unquotes what must be a whole number.
///
/// ```yaml
/// # Before             # After
/// labels: {a: on}      labels: {a: "on"}
/// replicas: "3"        replicas: 3
/// ```
fn fix_quotes<'t>(editor: &mut Editor<'t>, node: Node<'t>, schema: &Schema) {
    for entry in node.entries() {
        let inner = match entry.key {
            Some(key) => key.scalar().and_then(|key| schema.field(&key)),
            None => schema.items(),
        };
        if let Some(inner) = inner {
            fix_quotes(editor, entry.value, inner);
        }
    }
    // Another use of an anchor may need it as it is.
    if node.has_properties() || node.is_null() {
        return;
    }
    if schema.shape.is_string() && node.kind() == Kind::Plain && is_ambiguous(node.source()) {
        editor.replace(node, Value::string(node.source()));
    } else if matches!(schema.shape, Shape::Int32 | Shape::Int64)
        && node.kind().is_quoted()
        && let Some(number) = node.scalar()
        && number.parse::<i64>().is_ok_and(|it| it.to_string() == number)
    {
        editor.replace(node, Value::plain(number));
    }
}
