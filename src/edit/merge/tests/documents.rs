//! Pairing the documents of a stream.

use super::*;

fn resource(name: &str, rest: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n{rest}")
}

fn stream(resources: &[(&str, &str)]) -> String {
    resources.iter().map(|(name, rest)| resource(name, rest)).collect::<Vec<_>>().join("---\n")
}

#[test]
fn a_resource_does_not_replace_one_of_another_kind() {
    let kept = resource("a", "");
    let replaced = format!("{kept}---\n{}", resource("c", "").replace("ConfigMap", "Secret"));
    merging(&stream(&[("a", ""), ("b", "")]), &replaced, &kept).gives_both_ways(&replaced);
}

#[test]
fn documents_pair_by_identity_and_the_header_stays_on_top() {
    let with_header = |resources: &[(&str, &str)]| format!("# Copyright\n\n{}", stream(resources));
    let (a, b, c, d) = (("a", "x: 1\n"), ("b", "y: 1\n"), ("c", "z: 1\n"), ("d", "w: 1\n"));
    let edited = ("a", "x: 2\n");
    merging(&with_header(&[a]), &with_header(&[c, a]), &with_header(&[d, edited]))
        .gives(&with_header(&[c, d, edited]));
    merging(&with_header(&[a, b]), &with_header(&[b, a]), &with_header(&[edited, b]))
        .gives_both_ways(&with_header(&[b, edited]));
    merging(&stream(&[a]), &stream(&[a, b]), &stream(&[b, a])).gives(&stream(&[a, b]));
    merging("", &stream(&[a]), &stream(&[b])).gives(&stream(&[a, b]));
    merging("", "a: 1\n", "b: 1\n").gives("a: 1\nb: 1\n");
}

#[test]
fn edits_follow_a_renamed_resource_and_never_land_on_its_replacement() {
    let (data, other) = ("x: 1\ny: 1\n", ("z", ""));
    let base = stream(&[("a", data), other]);
    let theirs = stream(&[("a", "  labels: {}\nx: 1\ny: 1\n"), other]);
    for name in ["dev-a", "q", "a\n  namespace: n"] {
        let expected = stream(&[(name, "  labels: {}\nx: 1\ny: 1\n"), other]);
        merging(&base, &stream(&[(name, data), other]), &theirs).gives(&expected);
    }
    let replaced = stream(&[("q", "x: 1\ny: 2\n"), other]);
    merging(&base, &replaced, &theirs)
        .preferring(Side::Ours)
        .conflicts(&replaced, "both sides changed the ConfigMap `q`");
    let noted = |text: &str| text.replacen("metadata:", "metadata: # kpt-merge: /a", 1);
    merging(&base, &noted(&replaced), &theirs)
        .gives(&noted(&replaced).replace("q\n", "q\n  labels: {}\n"));
}

#[test]
fn of_two_namesakes_the_one_that_is_most_alike_has_moved() {
    let rest = |namespace: &str, own: &str, value: &str| {
        format!("  namespace: {namespace}\ndata:\n  own: {own}\n  x: {value}\n")
    };
    let file = |first: String, second: String| stream(&[("a", &first), ("a", &second)]);
    merging(
        &file(rest("one", "k", "b"), rest("two", "l", "b")),
        &file(rest("p", "l", "b"), rest("q", "k", "b")),
        &file(rest("one", "k", "t1"), rest("two", "l", "t2")),
    )
    .gives_both_ways(&file(rest("p", "l", "t2"), rest("q", "k", "t1")));
}

#[test]
fn a_resource_with_no_name_is_called_by_its_kind() {
    let [base, ours, theirs] =
        ["b", "o", "t"].map(|it| format!("apiVersion: v1\nkind: Kustomization\nnamespace: {it}\n"));
    let said = "both sides changed `namespace` of the Kustomization";
    merging(&base, &ours, &theirs).preferring(Side::Ours).conflicts(&ours, said);
}

#[test]
fn a_document_that_loses_its_marker_on_one_side_stays_apart_from_the_one_above() {
    let (base, ours) = ("--- # c\na: 1\n", "b: [1]\n--- # c\na: 1\n");
    merging(base, ours, "a: 1\nd: 1\n").gives("b: [1]\n---\na: 1\nd: 1\n");
    let (base, ours, theirs) =
        ("%YAML 1.1\n---\na: 1\n", "- b\n---\na: 1\n", "%YAML 1.2\n---\na: 1\n");
    assert_eq!(
        merging(base, ours, theirs).preferring(Side::Theirs).run().0,
        "- b\n...\n%YAML 1.2\n---\na: 1\n"
    );
}
