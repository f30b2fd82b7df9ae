//! What kubectl refuses before any server sees it.

use super::{Findings, Rule, Validator};
use crate::kube::{identity_of, is_for_cluster, kustomization, misread_by_go};
use crate::text::{Report, Severity};
use crate::yaml::{Node, Tree};

const TYPE_KEYS: [&str; 2] = ["apiVersion", "kind"];

/// Tells a resource with a slip in its `apiVersion` or `kind` from other YAML, such as a chart's values.
pub(super) fn check_near_resource(
    root: Node<'_>,
    validator: Validator<'_>,
    findings: &mut Findings<'_>,
) {
    let [api_version, kind] =
        TYPE_KEYS.map(|key| loosely(root, key).and_then(Node::text).unwrap_or_default());
    let is_named = ["name", "generateName"].iter().any(|key| root.at(&["metadata", key]).is_some());
    let has_resources = root.get("items").is_some_and(|it| it.items().any(Node::is_resource));
    let has_both = !api_version.is_empty() && !kind.is_empty();
    // kustomize needs no `apiVersion` for its own kinds.
    let is_kustomizes = !has_both && kustomization::KINDS.contains(&&*kind);
    if !(is_named || has_resources || has_both) || is_kustomizes || !is_for_cluster(root) {
        return;
    }
    let is_known = || !validator.types.api_versions_of(&kind, validator.options.version).is_empty();
    // Other tools have the likes of `kind: role`.
    let is_capitalized = kind.starts_with(char::is_uppercase);
    let is_api_version = api_version == "v1" || api_version.contains("/v");
    let severity = if is_api_version || has_resources || (has_both || is_capitalized) && is_known()
    {
        Severity::Error
    } else if is_capitalized {
        // It may be a custom resource, or some tool's config.
        Severity::Warning
    } else {
        return;
    };
    add_missing(root, severity, validator, findings);
}

/// Whether a resource has its `apiVersion` and `kind`, as a list's item may not.
pub(super) fn check_type_is_named(
    resource: Node<'_>,
    validator: Validator<'_>,
    findings: &mut Findings<'_>,
) -> bool {
    let identity = identity_of(resource);
    let is_named = !identity.api_version.is_empty() && !identity.kind.is_empty();
    if !is_named {
        add_missing(resource, Severity::Error, validator, findings);
    }
    is_named
}

fn add_missing(
    resource: Node<'_>,
    severity: Severity,
    validator: Validator<'_>,
    findings: &mut Findings<'_>,
) {
    for key in TYPE_KEYS.into_iter().filter(|key| resource.text_at(&[key]).is_empty()) {
        let mut report =
            Report::new(severity, format!("kubectl refuses a resource with no `{key}`"));
        if let Some(value) = loosely(resource, key)
            && let Some(written) = value.key().and_then(Node::text).filter(|it| it != key)
        {
            findings.add_at_key(Rule::Required, value, report.suggest(&written, [key]));
            continue;
        }
        let kind = resource.text_at(&["kind"]);
        if let Some(known) =
            validator.types.api_versions_of(&kind, validator.options.version).first()
        {
            report = report.help(format!("add `apiVersion: {known}`"));
        }
        findings.add_below(Rule::Required, resource, key, report);
    }
}

/// The value of `key`, or of one such as `Kind`, `api_version` or `apiVerson`.
fn loosely<'t>(map: Node<'t>, key: &str) -> Option<Node<'t>> {
    let is_near = |name: &str| {
        let slips = if key == "kind" { 0 } else { 1 };
        name.len().abs_diff(key.len()) <= slips
            && strsim::damerau_levenshtein(&name.to_lowercase(), &key.to_lowercase()) <= slips
    };
    map.get(key).or_else(|| {
        let mut pairs = map.resolve().pairs();
        pairs.find(|(name, _)| name.text().is_some_and(|it| is_near(&it))).map(|(_, value)| value)
    })
}

pub(super) fn check_syntax(root: Node<'_>, findings: &mut Findings<'_>) {
    for (node, report) in misread_by_go(root) {
        findings.add_at_offset(Rule::Format, node.outer_start(), report);
    }
}

/// kubectl cuts a file at each `---` line before it parses the pieces. A directive is then a document
/// by itself, though one that follows a `...` is never read.
pub(super) fn check_markers(tree: &Tree<'_>, findings: &mut Findings<'_>) {
    let text = tree.text();
    for (index, marker) in tree.markers().enumerate() {
        let rest_of_line = text[marker.end..].lines().next().unwrap_or_default().trim_start();
        let error = match &text[marker.clone()] {
            directive if index == 0 && directive.starts_with('%') => {
                Report::error("kubectl refuses a file that starts with a directive")
                    .help("remove this line")
            }
            "---" if !rest_of_line.is_empty() && !rest_of_line.starts_with('#') => {
                Report::error("kubectl refuses anything but a comment after `---`")
                    .help("move it to the next line")
            }
            _ => continue,
        };
        findings.add_at_offset(Rule::Format, marker.start, error);
    }
}
