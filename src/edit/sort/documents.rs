//! Ordering a file's resources as `kustomize build` does.

use std::cmp::Ordering;

use crate::edit::{Part, Stream};
use crate::text::{self, Result, group_and_version};
use crate::yaml::{Node, Tree};

const FIRST_KINDS: &str = "Namespace ResourceQuota StorageClass CustomResourceDefinition ServiceAccount \
    PodSecurityPolicy Role ClusterRole RoleBinding ClusterRoleBinding ConfigMap Secret Endpoints Service \
    LimitRange PriorityClass PersistentVolume PersistentVolumeClaim Deployment StatefulSet CronJob \
    PodDisruptionBudget";
const LAST_KINDS: &str = "MutatingWebhookConfiguration ValidatingWebhookConfiguration";

/// The kinds that come before and after all others.
#[derive(Clone, Debug)]
pub struct KindOrder {
    first: Vec<String>,
    last: Vec<String>,
}

impl KindOrder {
    /// As in kustomize, giving either list replaces both of the usual ones.
    pub fn new(first: Vec<String>, last: Vec<String>) -> KindOrder {
        if first.is_empty() && last.is_empty() {
            let words = |list: &str| list.split(' ').map(str::to_owned).collect();
            return KindOrder { first: words(FIRST_KINDS), last: words(LAST_KINDS) };
        }
        KindOrder { first, last }
    }

    /// What a resource is sorted by, or `None` for a document that is no resource.
    pub fn key(&self, root: Node<'_>) -> Option<SortKey> {
        let kind = root.get("kind")?.text()?;
        let place = |kinds: &[String]| kinds.iter().rposition(|listed| *listed == kind);
        let rank = match (place(&self.last), place(&self.first)) {
            (Some(at), _) => KindRank::Last(at),
            (None, Some(at)) => KindRank::First(at),
            (None, None) => KindRank::Unlisted,
        };
        let api_version = root.text_at(&["apiVersion"]);
        let (group, version) = group_and_version(&api_version);
        let or = |text: &str, blank: &str| if text.is_empty() { blank } else { text }.to_owned();
        let metadata = |field: &str| root.text_at(&["metadata", field]);
        Some(SortKey {
            rank,
            is_core_namespace: kind == "Namespace" && group.is_empty(),
            type_name: format!("{}_{}_{}", or(group, "~G"), or(version, "~V"), or(&kind, "~K")),
            identity: format!(
                "{}|{}",
                or(&metadata("namespace"), "~X"),
                or(&metadata("name"), "~N")
            ),
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum KindRank {
    First(usize),
    Unlisted,
    Last(usize),
}

#[derive(PartialEq, Eq)]
pub struct SortKey {
    rank: KindRank,
    is_core_namespace: bool,
    type_name: String,
    identity: String,
}

impl Ord for SortKey {
    fn cmp(&self, other: &SortKey) -> Ordering {
        // The core Namespace precedes other groups' kinds of that name, though `~G` sorts last.
        // Where Namespace has no rank of its own, that rule is not transitive, and is dropped.
        let leads = |key: &SortKey| !(key.is_core_namespace && key.rank != KindRank::Unlisted);
        (self.rank, leads(self), &self.type_name, &self.identity).cmp(&(
            other.rank,
            leads(other),
            &other.type_name,
            &other.identity,
        ))
    }
}

impl PartialOrd for SortKey {
    fn partial_cmp(&self, other: &SortKey) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// ytt's loops and overlays enclose documents by their position alone, so those must not move.
pub fn has_ytt_control(tree: &Tree<'_>) -> bool {
    let text = tree.text();
    tree.comments()
        .any(|it| text[it.clone()].starts_with("#@") && text::column(text, it.start) == 0)
}

/// The text with its resources in order, or `None` if they are already. Documents that are no
/// resources, or are exempt, keep their places.
pub fn sort_documents(tree: &Tree<'_>, order: &KindOrder) -> Result<Option<String>> {
    if has_ytt_control(tree) {
        return Ok(None);
    }
    let mut keyed: Vec<(SortKey, usize)> = Vec::new();
    for (number, root) in tree.roots().enumerate() {
        if !tree.exemptions().covers(root.start())
            && let Some(key) = order.key(root)
        {
            keyed.push((key, number));
        }
    }
    if keyed.is_sorted() {
        return Ok(None);
    }
    let places: Vec<usize> = keyed.iter().map(|(_, number)| *number).collect();
    keyed.sort();
    let mut parts: Vec<Part<'_>> = (0..tree.documents().len()).map(Part::Kept).collect();
    for (place, (_, number)) in places.into_iter().zip(keyed) {
        parts[place] = Part::Kept(number);
    }
    Stream::of(tree).rebuild(&parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(before: &str, after: &str) {
        let tree = crate::yaml::parse(before).unwrap();
        let sorted = sort_documents(&tree, &KindOrder::new(vec![], vec![])).unwrap();
        assert_eq!(sorted.as_deref().unwrap_or(before), after);
    }

    #[test]
    fn the_header_stays_and_a_documents_comments_go_with_it() {
        check(
            "# header\n\n# the job\nkind: Job\n---\n# the space\nkind: Namespace",
            "# header\n\n# the space\nkind: Namespace\n---\n# the job\nkind: Job\n",
        );
        check(
            "# Copyright\nkind: Job\n---\nkind: Role\n",
            "# Copyright\nkind: Role\n---\nkind: Job\n",
        );
        check(
            "---\nkind: Job\n--- # r\nkind: Role\n---\n",
            "--- # r\nkind: Role\n---\nkind: Job\n---\n",
        );
    }

    #[test]
    fn a_comment_that_only_mentions_a_licence_is_no_header() {
        check(
            "# The license server.\nkind: Job\n---\nkind: Role\n",
            "kind: Role\n---\n# The license server.\nkind: Job\n",
        );
    }

    #[test]
    fn a_block_scalar_that_ended_the_file_keeps_the_value_that_kubectl_reads() {
        check("kind: Job\n---\nkind: Role\nk: |\n  x", "kind: Role\nk: |\n  x\n---\nkind: Job\n");
        check(
            "kind: Job\n---\nkind: Role\nk: |+\n  x\n\n  ",
            "kind: Role\nk: |+\n  x\n\n  \n---\nkind: Job\n",
        );
    }

    #[test]
    fn a_document_that_comes_to_follow_an_end_marker_gets_a_start_marker() {
        check("kind: Job\n---\nkind: Role\n...\n", "kind: Role\n...\n---\nkind: Job\n");
        // Unless the file does without them.
        check("kind: Job\n...\nkind: Role\n...\n", "kind: Role\n...\nkind: Job\n...\n");
    }

    #[test]
    fn a_block_scalar_takes_in_no_line_of_the_document_that_comes_to_follow_it() {
        check(
            "kind: Secret\n...\n\n---\nkind: Job\n---\nkind: Service\nk: |+\n  x\n",
            "kind: Secret\n...\n---\nkind: Service\nk: |+\n  x\n...\n\n---\nkind: Job\n",
        );
    }

    #[test]
    fn a_name_precedes_those_that_it_begins() {
        let named = |name: &str| format!("kind: Job\nmetadata: {{name: {name}}}\n");
        check(
            &[named("till-one"), named("till")].join("---\n"),
            &[named("till"), named("till-one")].join("---\n"),
        );
    }
}
