//! Whose spelling, comments and layout the result has.

use super::*;

#[test]
fn neighbouring_lines_merge_with_their_own_spelling_and_comments() {
    clean_both_ways(
        "a: 1\nb: 1\n",
        "a: 0x2  # hex\nb: 1\n",
        "a: 1\nb: '2'\n",
        "a: 0x2  # hex\nb: '2'\n",
    );
    clean_both_ways("a: 1\n", "a: 2\n", "a: 1 # note\n", "a: 2 # note\n");
    clean_both_ways("a: 1 # old\n", "a: 2 # old\n", "a: 1\n", "a: 2\n");
    clean_both_ways(
        "a: 1\nb: 1\n",
        "a: 1\n\n# about b\nb: 1\n",
        "a: 1\nb: 2\n",
        "a: 1\n\n# about b\nb: 2\n",
    );
    clean_both_ways("a: 1\nb: 1\n", "b: 1\n", "a: 1\nb: 2\n", "b: 2\n");
    clean_both_ways("a: 1\nb: 1\n", "b: 1\na: 1\n", "a: 2\nb: 1\n", "b: 1\na: 2\n");
    clean_both_ways(
        "a:\n  x: 1\nb: 1\n",
        "a:\n  x: 1\n  # y: 2\nb: 1\n",
        "a:\n  x: 1\nc: 1\nb: 1\n",
        "a:\n  x: 1\n  # y: 2\nc: 1\nb: 1\n",
    );
}

#[test]
fn their_text_is_shifted_to_our_indentation() {
    clean(
        "a:\n  b: 1\n  l:\n  - x\n",
        "a:\n    b: 1\n    l:\n        - x\n",
        "a:\n  b: 1\n  # new\n  c:\n    d:\n    - e: |\n        text\n  l:\n  - x\n  - y\n",
        "a:\n    b: 1\n    # new\n    c:\n        d:\n            - e: |\n                  text\n    l:\n        - x\n        - y\n",
    );
    clean(
        "a:\n  b: 1\n  c: 1\n",
        "a:\n  b: 2\n  c: 1\n",
        "a:\n    b: 1\n    c: 3\n",
        "a:\n  b: 2\n  c: 3\n",
    );
    clean("a: x\n", "a: 'x'\n", "a: y\n", "a: y\n");
}

#[test]
fn a_dash_keeps_its_line_whichever_entry_comes_first() {
    let base = "- name: a\n  x: 1\n";
    clean_both_ways(
        base,
        "- name: a\n  x: 2\n",
        "- w: 0\n  name: a\n  x: 1\n",
        "- w: 0\n  name: a\n  x: 2\n",
    );
    clean_both_ways(
        "- x: 1\n  name: a\n",
        "- name: a\n",
        "- x: 1\n  name: a # n\n",
        "- name: a # n\n",
    );
    clean("- x: 1\n  name: a\n", "- name: a\n", "- x: 1\n  # n\n  name: a\n", "  # n\n- name: a\n");
}

#[test]
fn a_collection_that_both_emptied_is_written_empty() {
    clean_both_ways(
        "m: # c\n  a: 1\n  b: 1\n",
        "m: # c\n  a: 1\n",
        "m: # c\n  b: 1\n",
        "m: {} # c\n",
    );
    clean_both_ways("- - a\n  - b\n", "- - a\n", "- - b\n", "- []\n");
    clean_both_ways("m:\n  a: 1\n", "m: {}\n", "m:\n  a: 1\n  b: 1\n", "m:\n  b: 1\n");
}

#[test]
fn comments_find_their_place() {
    clean(
        "m: {a: 1}\n",
        "m: {a: 2}\n",
        "m:\n  a: 1\n  # why\n  b: 1\n",
        "m:\n  a: 2\n  # why\n  b: 1\n",
    );
    clean("m:\n- a\n- b\n", "m: [a, b]\n", "m:\n- a\n- b # why\n", "m:\n- a\n- b # why\n");
    clean_both_ways(
        "m: [\n  a, # c\n  b,\n]\n",
        "m: [\n  a, # c\n  B,\n]\n",
        "m: [\n  a,\n  b,\n]\n",
        "m: [\n  a,\n  B,\n]\n",
    );
    clean_both_ways(
        "- name: a\n  value: 1\n",
        "- name: a\n  value: 1 # c\n",
        "- name: b\n  value: 1\n",
        "- name: b\n  value: 1 # c\n",
    );
    let section = |entries: &str| format!("a: 1\n# More\n{entries}b: 1\n");
    clean(&section(""), &section("x: 1\n"), &section("y: 1\n"), &section("x: 1\ny: 1\n"));
    clean_both_ways(
        "a: 1\n\nb: 1\nc: 1\n",
        "a: 1\n# c\n\nb: 1\nc: 1\n",
        "a: 1\n\nc: 1\n",
        "a: 1\n# c\n\nc: 1\n",
    );
}

#[test]
fn block_scalars_merge_by_line() {
    clean(
        "s: |\n  a\n  b\n",
        "s: |\n    A\n    b\n",
        "s: |- # c\n  a\n  B\n",
        "s: |- # c\n    A\n    B\n",
    );
    let marked = "s: |\n  A\n<<<\n  x\n===\n  y\n>>>\n";
    conflict(
        "s: |\n  a\n",
        "s: |\n  A\n  x\n",
        "s: |\n  A\n  y\n",
        marked,
        "both sides changed the same lines of `s`",
    );
    clean_both_ways("s: >\n  a b\n", "s: >\n  a\n  b\n", "s: >\n  a c\n", "s: >\n  a c\n");
}

#[test]
fn brackets_are_edited_in_their_own_style() {
    clean_both_ways(
        "m: {a: 1, b: 1}\n",
        "m: {a: '2', b: 1}\n",
        "m: {a: 1, b: 1, c: [x]}\n",
        "m: {a: '2', b: 1, c: [x]}\n",
    );
    clean_both_ways(
        "{\n  \"a\": 1,\n  \"b\": 1\n}\n",
        "{\n  \"a\": 1\n}\n",
        "{\n  \"a\": 2,\n  \"b\": 1\n}\n",
        "{\n  \"a\": 2\n}\n",
    );
    clean_both_ways(
        "m: {\n  a: 1,\n  b: 1,\n}\n",
        "m: {\n  a: 2,\n  b: 1,\n}\n",
        "m: {\n  a: 1, # c\n  b: 1,\n}\n",
        "m: {\n  a: 2, # c\n  b: 1,\n}\n",
    );
    clean("m:\n  a: 1\n", "m:\n  a: 2\n", "m: {a: 1, b: [x]}\n", "m:\n  a: 2\n  b: [x]\n");
    clean("m:\n  a: 1\n", "m: {a: 2}\n", "m:\n  a: 1\n  b: 1\n", "m: {a: 2, b: 1}\n");
}

#[test]
fn what_is_no_plain_yaml_is_merged_by_lines() {
    for (first, reason) in [
        ("a: {{ .x }}\n", "it is a template"),
        ("sops: {mac: x}\n", "SOPS encrypted it"),
        ("a: b: c\n", "ours is not valid YAML at line 1"),
    ] {
        let text = |x: u8, y: u8| format!("{first}x: {x}\n\ny: {y}\n");
        let (result, said) = merged(&text(1, 1), &text(2, 1), &text(1, 2), None);
        assert_eq!(result, text(2, 2));
        assert!(said[0].starts_with(reason), "{said:?}");
    }
}

#[test]
fn the_result_is_saved_as_ours_was_unless_they_changed_that() {
    clean(
        "a: 1\nb: 1\n",
        "\u{feff}a: 2\r\nb: 1\r\n",
        "a: 1\nb: 2\nc: 1\n",
        "\u{feff}a: 2\r\nb: 2\r\nc: 1\r\n",
    );
    clean_both_ways("a: 1\nb: 1", "a: 2\nb: 1", "a: 1\nb: 1\nc: 1", "a: 2\nb: 1\nc: 1");
    conflict(
        "a: 1\r\n",
        "a: 2\r\n",
        "a: 3\r\n",
        "<<<\r\na: 2\r\n===\r\na: 3\r\n>>>\r\n",
        "both sides changed `a`",
    );
}

#[test]
fn no_line_falls_into_a_block_scalar_that_comes_to_stand_above_it() {
    clean(
        "a: 1\nb: 1\n",
        "a: |+\n  x\nb: 1\n",
        "a: 1\n\n    # c\nb: 1\n",
        "a: |+\n  x\n# c\nb: 1\n",
    );
    clean("b: 1\n", "a: |+\n  x\nb: 1\n", "c: 1\n\nb: 1\n", "a: |+\n  x\nc: 1\n\nb: 1\n");
}

#[test]
fn line_ends_and_a_byte_order_mark_merge_like_values() {
    clean_both_ways("\u{feff}a: 1\nb: 1\n", "\u{feff}a: 1\nb: 2\n", "a: 1\nb: 1\n", "a: 1\nb: 2\n");
    clean_both_ways("a: 1\r\nb: 1\n", "a: 1\r\nb: 2\n", "a: 1\nb: 1\n", "a: 1\nb: 2\n");
    clean_both_ways("a: 1\n", "a: 1\nb: 1\n", "a: 2\r\n", "a: 2\r\nb: 1\r\n");
    clean("", "a: 1\n", "b: 1\r\n", "a: 1\nb: 1\n");
}
