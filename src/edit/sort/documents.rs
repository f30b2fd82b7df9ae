//! Ordering a file's resources as `kustomize build` does.

use crate::edit::{Part, Stream};
use crate::kube::{KindOrder, SortKey};
use crate::text::{self, Result};
use crate::yaml::Tree;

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
