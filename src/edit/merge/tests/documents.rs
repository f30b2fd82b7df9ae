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
    clean_both_ways(&stream(&[("a", ""), ("b", "")]), &replaced, &kept, &replaced);
}

#[test]
fn documents_pair_by_identity_and_the_header_stays_on_top() {
    let with_header = |resources: &[(&str, &str)]| format!("# Copyright\n\n{}", stream(resources));
    let (a, b, c, d) = (("a", "x: 1\n"), ("b", "y: 1\n"), ("c", "z: 1\n"), ("d", "w: 1\n"));
    let edited = ("a", "x: 2\n");
    clean(
        &with_header(&[a]),
        &with_header(&[c, a]),
        &with_header(&[d, edited]),
        &with_header(&[c, d, edited]),
    );
    clean_both_ways(
        &with_header(&[a, b]),
        &with_header(&[b, a]),
        &with_header(&[edited, b]),
        &with_header(&[b, edited]),
    );
    clean(&stream(&[a]), &stream(&[a, b]), &stream(&[b, a]), &stream(&[a, b]));
    clean("", &stream(&[a]), &stream(&[b]), &stream(&[a, b]));
    clean("", "a: 1\n", "b: 1\n", "a: 1\nb: 1\n");
}

#[test]
fn edits_follow_a_renamed_resource_and_never_land_on_its_replacement() {
    let (data, other) = ("x: 1\ny: 1\n", ("z", ""));
    let base = stream(&[("a", data), other]);
    let theirs = stream(&[("a", "  labels: {}\nx: 1\ny: 1\n"), other]);
    for name in ["dev-a", "q", "a\n  namespace: n"] {
        let expected = stream(&[(name, "  labels: {}\nx: 1\ny: 1\n"), other]);
        clean(&base, &stream(&[(name, data), other]), &theirs, &expected);
    }
    let replaced = stream(&[("q", "x: 1\ny: 2\n"), other]);
    assert_eq!(
        merged(&base, &replaced, &theirs, Some(Side::Ours)),
        (replaced.clone(), vec!["both sides changed the ConfigMap `q`".to_owned()])
    );
    let noted = |text: &str| text.replacen("metadata:", "metadata: # kpt-merge: /a", 1);
    clean(&base, &noted(&replaced), &theirs, &noted(&replaced).replace("q\n", "q\n  labels: {}\n"));
}

#[test]
fn of_two_namesakes_the_one_that_is_most_alike_has_moved() {
    let rest = |namespace: &str, own: &str, value: &str| {
        format!("  namespace: {namespace}\ndata:\n  own: {own}\n  x: {value}\n")
    };
    let file = |first: String, second: String| stream(&[("a", &first), ("a", &second)]);
    clean_both_ways(
        &file(rest("one", "k", "b"), rest("two", "l", "b")),
        &file(rest("p", "l", "b"), rest("q", "k", "b")),
        &file(rest("one", "k", "t1"), rest("two", "l", "t2")),
        &file(rest("p", "l", "t2"), rest("q", "k", "t1")),
    );
}

#[test]
fn a_resource_with_no_name_is_called_by_its_kind() {
    let [base, ours, theirs] =
        ["b", "o", "t"].map(|it| format!("apiVersion: v1\nkind: Kustomization\nnamespace: {it}\n"));
    let said = "both sides changed `namespace` of the Kustomization".to_owned();
    assert_eq!(merged(&base, &ours, &theirs, Some(Side::Ours)), (ours, vec![said]));
}

#[test]
fn a_document_that_loses_its_marker_on_one_side_stays_apart_from_the_one_above() {
    let (base, ours) = ("--- # c\na: 1\n", "b: [1]\n--- # c\na: 1\n");
    clean(base, ours, "a: 1\nd: 1\n", "b: [1]\n---\na: 1\nd: 1\n");
    let (base, ours, theirs) =
        ("%YAML 1.1\n---\na: 1\n", "- b\n---\na: 1\n", "%YAML 1.2\n---\na: 1\n");
    assert_eq!(
        merged(base, ours, theirs, Some(Side::Theirs)).0,
        "- b\n...\n%YAML 1.2\n---\na: 1\n"
    );
}
