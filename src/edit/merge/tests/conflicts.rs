//! What may not merge cleanly, and how that is marked.

use super::*;

#[test]
fn one_key_added_on_both_sides_stands_once() {
    let base = "a: 1\nb: 1\nc: 1\n";
    merging(base, &format!("k: 1\n{base}"), &format!("{base}k: 1\n"))
        .gives(&format!("k: 1\n{base}"));
    merging(base, &format!("m:\n  x: 1\n{base}"), &format!("{base}m:\n  y: 1\n"))
        .gives(&format!("m:\n  x: 1\n  y: 1\n{base}"));
    let marked = format!("<<<\nk: 1\n===\nk: 2\n>>>\n{base}");
    merging(base, &format!("k: 1\n{base}"), &format!("{base}k: 2\n"))
        .conflicts(&marked, "both sides changed `k`");
}

#[test]
fn one_conflict_has_one_pair_of_markers() {
    let [base, ours, theirs, marked] =
        ["a b c d", "b c d a", "b a c d", "b <<< c d a === a c d >>>"].map(list);
    merging(&base, &ours, &theirs)
        .conflicts(&marked, "both sides reordered the list that starts with `[0]`");
    let text = |first: &str, last: u8| format!("a:\n{first} x: 1\n  y: 1\n  z: {last}\n");
    let marked = "a:\n<<<\n- x: 1\n  y: 1\n  z: 1\n===\n  x: 1\n  y: 1\n  z: 2\n>>>\n";
    merging(&text(" ", 1), &text("-", 1), &text(" ", 2))
        .conflicts(marked, "both sides changed `a`");
}

#[test]
fn an_edit_against_a_deletion_is_a_conflict_and_a_new_layout_is_not() {
    let base = "a:\n  b: 1\nc: 1\n";
    merging(base, "a:\n  b: 2\nc: 1\n", "c: 1\n")
        .conflicts("<<<\na:\n  b: 2\n===\n>>>\nc: 1\n", "theirs deleted `a`, which ours changed");
    merging(base, "c: 1\n", "a:\n  b: 1 # why\nc: 1\n").conflicts(
        "<<<\n===\na:\n  b: 1 # why\n>>>\nc: 1\n",
        "ours deleted `a`, which theirs changed",
    );
    let marked = "a:\n<<<\n===\n  b: 1 # why\n>>>\nc: 1\n";
    merging(base, "a:\nc: 1\n", "a:\n  b: 1 # why\nc: 1\n")
        .conflicts(marked, "both sides changed `a`");
    merging(base, "a: {b: 1}\nc: 1\n", "c: 1\n").gives_both_ways("c: 1\n");
}

#[test]
fn a_conflict_leaves_the_other_changes_merged() {
    let (base, ours, theirs) = ("a: 1\nb: 1\nc: 1\n", "a: 2\nb: 2\nc: 1\n", "a: 1\nb: 3\nc: 3\n");
    merging(base, ours, theirs)
        .conflicts("a: 2\n<<<\nb: 2\n===\nb: 3\n>>>\nc: 3\n", "both sides changed `b`");
    assert_eq!(merging(base, ours, theirs).preferring(Side::Ours).run().0, "a: 2\nb: 2\nc: 3\n");
    assert_eq!(merging(base, ours, theirs).preferring(Side::Theirs).run().0, "a: 2\nb: 3\nc: 3\n");
    merging("a: 1 # x\n", "a: 1 # y\n", "a: 1 # z\n")
        .conflicts("<<<\na: 1 # y\n===\na: 1 # z\n>>>\n", "both sides changed a comment on `a`");
    merging("a: 1", "a: 2", "a: 3")
        .conflicts("<<<\na: 2\n===\na: 3\n>>>\n", "both sides changed `a`");
}

#[test]
fn values_that_only_one_reader_tells_apart_differ() {
    merging("a: 1\n", "a: yes\n", "a: 'yes'\n")
        .conflicts("<<<\na: yes\n===\na: 'yes'\n>>>\n", "both sides changed `a`");
    merging("a: 0644\n", "a: 420\n", "a: 0600\n")
        .conflicts("<<<\na: 420\n===\na: 0600\n>>>\n", "both sides changed `a`");
}

#[test]
fn a_new_alias_gets_what_the_other_side_made_of_its_anchor() {
    merging("a: &x 1\n", "a: &x 2\n", "a: &x 1\nb: *x\n").gives_both_ways("a: &x 2\nb: *x\n");
    merging("a:\n  k: 1\n", "a:\n  k: 2\n", "a: &x\n  k: 1\nb: *x\n")
        .gives_both_ways("a: &x\n  k: 2\nb: *x\n");
    merging("a: &x 1\nb: *x\n", "a: &x 2\nb: *x\n", "a: &x 1\nb: 3\n")
        .conflicts("a: &x 2\n<<<\nb: *x\n===\nb: 3\n>>>\n", "both sides changed `b`");
}

#[test]
fn no_clean_merge_breaks_an_alias_or_hides_a_key() {
    let apart = "p: 1\nq: 1\n";
    for (base, ours, theirs) in [
        ("a: &x 1\n~", "~", "a: &x 1\n~b: *x\n"),
        ("a: &x 1\n~r: 1\n", "a: &x 1\nc: &x 2\n~r: 1\n", "a: &x 1\n~r: *x\n"),
        (
            "a: &x {k: 0}\nb:\n  k: 1\n  l: 1\n",
            "a: &x {k: 0}\nb:\n  k: 1\n  l: 1\n  <<: *x\n",
            "a: &x {k: 0}\nb:\n  k: 2\n  l: 1\n",
        ),
        ("a: 1\n~", "a: 1\n~a: 3\n", "a: 2\n~"),
        ("~", "on: 1\n~", "~'on': 2\n"),
    ] {
        let [base, ours, theirs] = [base, ours, theirs].map(|text| text.replace('~', apart));
        let (text, said) = merging(&base, &ours, &theirs).preferring(Side::Theirs).run();
        assert!(said[0].contains("would together break"), "{ours}");
        assert_eq!(text, theirs);
    }
}

#[test]
fn edits_in_brackets_merge_beside_aliases_of_outer_anchors() {
    let text = |d: u8, e: u8| {
        format!(
            "a: &x {{k: 1}}\nb: {{<<: *x, d: {d}, e: {e}}}\nc:\n- [&y 0, *y, {{d: {d},\n  f: *x, e: {e}, g: 0}}]\n"
        )
    };
    merging(&text(1, 1), &text(2, 1), &text(1, 2)).gives_both_ways(&text(2, 2));
}

#[test]
fn two_removals_of_different_copies_leave_one() {
    let (first, last) = ("k: 1\na: 0\nb: 0\n", "a: 0\nb: 0\nk: 1\n");
    merging("k: 1\na: 0\nb: 0\nk: 1\n", first, last).gives(last);
    let said = "each side removed another copy of `k`";
    merging("k: 1\na: 0\nk: 2\n", "k: 1\na: 0\n", "a: 0\nk: 2\n")
        .conflicts("<<<\nk: 1\na: 0\n===\na: 0\nk: 2\n>>>\n", said);
    let (text, said) =
        merging(&list("x a b x"), &list("x a b"), &list("a b x")).preferring(Side::Ours).run();
    assert_eq!((text, said.len()), (list("x a b"), 1));
    merging(&list("x a x b x"), &list("a x b x"), &list("x a x b")).gives_both_ways(&list("a x b"));
}

#[test]
fn a_base_with_conflict_markers_is_read_as_each_of_its_sides() {
    let base = "<<<<<<<<< one\na: 2\n=========\na: 3\n>>>>>>>>> other\np: 0\nq: 0\n";
    merging(base, "a: 2\np: 1\nq: 0\n", "a: 2\np: 0\nq: 1\n").gives_both_ways("a: 2\np: 1\nq: 1\n");
    let (ours, theirs) = ("a: 2\np: 0\nk: 1\nq: 0\n", "a: 2\np: 0\nq: 0\nk: 2\n");
    assert_eq!(merging(base, ours, theirs).run().1, ["both sides changed `k`"]);
    let (text, _) = merging(base, "a: 2\np: 0\nq: 0\n", "a: 3\np: 0\nq: 1\n").run();
    assert_eq!(text, "<<<\na: 2\n===\na: 3\n>>>\np: 0\nq: 1\n");
}

#[test]
fn a_merge_by_lines_makes_no_duplicate_key() {
    let (ours, theirs) = ("a: 1\np: 0\nk: 1\nq: 0\n", "a: 1\np: 0\nq: 0\nk: 2\n");
    let (text, _) = merging("a: [\np: 0\nq: 0\n", ours, theirs).run();
    assert_eq!(text, "a: 1\np: 0\n<<<\nk: 1\nq: 0\n===\nq: 0\nk: 2\n>>>\n");
}
