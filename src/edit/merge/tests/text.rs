//! Whose spelling, comments and layout the result has.

use super::*;

#[test]
fn neighbouring_lines_merge_with_their_own_spelling_and_comments() {
    merging("a: 1\nb: 1\n", "a: 0x2  # hex\nb: 1\n", "a: 1\nb: '2'\n")
        .gives_both_ways("a: 0x2  # hex\nb: '2'\n");
    merging("a: 1\n", "a: 2\n", "a: 1 # note\n").gives_both_ways("a: 2 # note\n");
    merging("a: 1 # old\n", "a: 2 # old\n", "a: 1\n").gives_both_ways("a: 2\n");
    merging("a: 1\nb: 1\n", "a: 1\n\n# about b\nb: 1\n", "a: 1\nb: 2\n")
        .gives_both_ways("a: 1\n\n# about b\nb: 2\n");
    merging("a: 1\nb: 1\n", "b: 1\n", "a: 1\nb: 2\n").gives_both_ways("b: 2\n");
    merging("a: 1\nb: 1\n", "b: 1\na: 1\n", "a: 2\nb: 1\n").gives_both_ways("b: 1\na: 2\n");
    merging("a:\n  x: 1\nb: 1\n", "a:\n  x: 1\n  # y: 2\nb: 1\n", "a:\n  x: 1\nc: 1\nb: 1\n")
        .gives_both_ways("a:\n  x: 1\n  # y: 2\nc: 1\nb: 1\n");
}

#[test]
fn their_text_is_shifted_to_our_indentation() {
    merging("a:\n  b: 1\n  l:\n  - x\n", "a:\n    b: 1\n    l:\n        - x\n", "a:\n  b: 1\n  # new\n  c:\n    d:\n    - e: |\n        text\n  l:\n  - x\n  - y\n").gives("a:\n    b: 1\n    # new\n    c:\n        d:\n            - e: |\n                  text\n    l:\n        - x\n        - y\n");
    merging("a:\n  b: 1\n  c: 1\n", "a:\n  b: 2\n  c: 1\n", "a:\n    b: 1\n    c: 3\n")
        .gives("a:\n  b: 2\n  c: 3\n");
    merging("a: x\n", "a: 'x'\n", "a: y\n").gives("a: y\n");
}

#[test]
fn a_dash_keeps_its_line_whichever_entry_comes_first() {
    let base = "- name: a\n  x: 1\n";
    merging(base, "- name: a\n  x: 2\n", "- w: 0\n  name: a\n  x: 1\n")
        .gives_both_ways("- w: 0\n  name: a\n  x: 2\n");
    merging("- x: 1\n  name: a\n", "- name: a\n", "- x: 1\n  name: a # n\n")
        .gives_both_ways("- name: a # n\n");
    merging("- x: 1\n  name: a\n", "- name: a\n", "- x: 1\n  # n\n  name: a\n")
        .gives("  # n\n- name: a\n");
}

#[test]
fn a_collection_that_both_emptied_is_written_empty() {
    merging("m: # c\n  a: 1\n  b: 1\n", "m: # c\n  a: 1\n", "m: # c\n  b: 1\n")
        .gives_both_ways("m: {} # c\n");
    merging("- - a\n  - b\n", "- - a\n", "- - b\n").gives_both_ways("- []\n");
    merging("m:\n  a: 1\n", "m: {}\n", "m:\n  a: 1\n  b: 1\n").gives_both_ways("m:\n  b: 1\n");
}

#[test]
fn comments_find_their_place() {
    merging("m: {a: 1}\n", "m: {a: 2}\n", "m:\n  a: 1\n  # why\n  b: 1\n")
        .gives("m:\n  a: 2\n  # why\n  b: 1\n");
    merging("m:\n- a\n- b\n", "m: [a, b]\n", "m:\n- a\n- b # why\n").gives("m:\n- a\n- b # why\n");
    merging("m: [\n  a, # c\n  b,\n]\n", "m: [\n  a, # c\n  B,\n]\n", "m: [\n  a,\n  b,\n]\n")
        .gives_both_ways("m: [\n  a,\n  B,\n]\n");
    merging("- name: a\n  value: 1\n", "- name: a\n  value: 1 # c\n", "- name: b\n  value: 1\n")
        .gives_both_ways("- name: b\n  value: 1 # c\n");
    let section = |entries: &str| format!("a: 1\n# More\n{entries}b: 1\n");
    merging(&section(""), &section("x: 1\n"), &section("y: 1\n")).gives(&section("x: 1\ny: 1\n"));
    merging("a: 1\n\nb: 1\nc: 1\n", "a: 1\n# c\n\nb: 1\nc: 1\n", "a: 1\n\nc: 1\n")
        .gives_both_ways("a: 1\n# c\n\nc: 1\n");
}

#[test]
fn block_scalars_merge_by_line() {
    merging("s: |\n  a\n  b\n", "s: |\n    A\n    b\n", "s: |- # c\n  a\n  B\n")
        .gives("s: |- # c\n    A\n    B\n");
    let marked = "s: |\n  A\n<<<\n  x\n===\n  y\n>>>\n";
    merging("s: |\n  a\n", "s: |\n  A\n  x\n", "s: |\n  A\n  y\n")
        .conflicts(marked, "both sides changed the same lines of `s`");
    merging("s: >\n  a b\n", "s: >\n  a\n  b\n", "s: >\n  a c\n").gives_both_ways("s: >\n  a c\n");
}

#[test]
fn brackets_are_edited_in_their_own_style() {
    merging("m: {a: 1, b: 1}\n", "m: {a: '2', b: 1}\n", "m: {a: 1, b: 1, c: [x]}\n")
        .gives_both_ways("m: {a: '2', b: 1, c: [x]}\n");
    merging(
        "{\n  \"a\": 1,\n  \"b\": 1\n}\n",
        "{\n  \"a\": 1\n}\n",
        "{\n  \"a\": 2,\n  \"b\": 1\n}\n",
    )
    .gives_both_ways("{\n  \"a\": 2\n}\n");
    merging(
        "m: {\n  a: 1,\n  b: 1,\n}\n",
        "m: {\n  a: 2,\n  b: 1,\n}\n",
        "m: {\n  a: 1, # c\n  b: 1,\n}\n",
    )
    .gives_both_ways("m: {\n  a: 2, # c\n  b: 1,\n}\n");
    merging("m:\n  a: 1\n", "m:\n  a: 2\n", "m: {a: 1, b: [x]}\n").gives("m:\n  a: 2\n  b: [x]\n");
    merging("m:\n  a: 1\n", "m: {a: 2}\n", "m:\n  a: 1\n  b: 1\n").gives("m: {a: 2, b: 1}\n");
}

#[test]
fn what_is_no_plain_yaml_is_merged_by_lines() {
    for (first, reason) in [
        ("a: {{ .x }}\n", "it is a template"),
        ("sops: {mac: x}\n", "SOPS encrypted it"),
        ("a: b: c\n", "ours is not valid YAML at line 1"),
    ] {
        let text = |x: u8, y: u8| format!("{first}x: {x}\n\ny: {y}\n");
        let (result, said) = merging(&text(1, 1), &text(2, 1), &text(1, 2)).run();
        assert_eq!(result, text(2, 2));
        assert!(said[0].starts_with(reason), "{said:?}");
    }
}

#[test]
fn the_result_is_saved_as_ours_was_unless_they_changed_that() {
    merging("a: 1\nb: 1\n", "\u{feff}a: 2\r\nb: 1\r\n", "a: 1\nb: 2\nc: 1\n")
        .gives("\u{feff}a: 2\r\nb: 2\r\nc: 1\r\n");
    merging("a: 1\nb: 1", "a: 2\nb: 1", "a: 1\nb: 1\nc: 1").gives_both_ways("a: 2\nb: 1\nc: 1");
    merging("a: 1\r\n", "a: 2\r\n", "a: 3\r\n")
        .conflicts("<<<\r\na: 2\r\n===\r\na: 3\r\n>>>\r\n", "both sides changed `a`");
}

#[test]
fn no_line_falls_into_a_block_scalar_that_comes_to_stand_above_it() {
    merging("a: 1\nb: 1\n", "a: |+\n  x\nb: 1\n", "a: 1\n\n    # c\nb: 1\n")
        .gives("a: |+\n  x\n# c\nb: 1\n");
    merging("b: 1\n", "a: |+\n  x\nb: 1\n", "c: 1\n\nb: 1\n").gives("a: |+\n  x\nc: 1\n\nb: 1\n");
}

#[test]
fn line_ends_and_a_byte_order_mark_merge_like_values() {
    merging("\u{feff}a: 1\nb: 1\n", "\u{feff}a: 1\nb: 2\n", "a: 1\nb: 1\n")
        .gives_both_ways("a: 1\nb: 2\n");
    merging("a: 1\r\nb: 1\n", "a: 1\r\nb: 2\n", "a: 1\nb: 1\n").gives_both_ways("a: 1\nb: 2\n");
    merging("a: 1\n", "a: 1\nb: 1\n", "a: 2\r\n").gives_both_ways("a: 2\r\nb: 1\r\n");
    merging("", "a: 1\n", "b: 1\r\n").gives("a: 1\nb: 1\n");
}
