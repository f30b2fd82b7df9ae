use super::*;

fn merged(base: &str, ours: &str, theirs: &str, prefer: Option<Side>) -> (String, Vec<String>) {
    let markers = Markers { size: 3, ours: String::new(), theirs: String::new() };
    let merged =
        merge(Sides { base, ours, theirs }.map(str::as_bytes), &|_| prefer, &markers).unwrap();
    let said = merged.conflicts.iter().map(Conflict::to_string).chain(merged.by_lines_because);
    (String::from_utf8(merged.bytes).unwrap(), said.collect())
}

#[track_caller]
fn clean(base: &str, ours: &str, theirs: &str, expected: &str) {
    assert_eq!(merged(base, ours, theirs, None), (expected.to_owned(), vec![]));
}

/// For changes that give the same bytes whichever side made which.
#[track_caller]
fn clean_both_ways(base: &str, one: &str, other: &str, expected: &str) {
    clean(base, one, other, expected);
    clean(base, other, one, expected);
}

#[track_caller]
fn conflict(base: &str, ours: &str, theirs: &str, expected: &str, said: &str) {
    assert_eq!(merged(base, ours, theirs, None), (expected.to_owned(), vec![said.to_owned()]));
}

fn resource(name: &str, rest: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n{rest}")
}

fn stream(resources: &[(&str, &str)]) -> String {
    resources.iter().map(|(name, rest)| resource(name, rest)).collect::<Vec<_>>().join("---\n")
}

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
fn one_key_added_on_both_sides_stands_once() {
    let base = "a: 1\nb: 1\nc: 1\n";
    clean(base, &format!("k: 1\n{base}"), &format!("{base}k: 1\n"), &format!("k: 1\n{base}"));
    clean(
        base,
        &format!("m:\n  x: 1\n{base}"),
        &format!("{base}m:\n  y: 1\n"),
        &format!("m:\n  x: 1\n  y: 1\n{base}"),
    );
    let marked = format!("<<<\nk: 1\n===\nk: 2\n>>>\n{base}");
    conflict(
        base,
        &format!("k: 1\n{base}"),
        &format!("{base}k: 2\n"),
        &marked,
        "both sides changed `k`",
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
fn named_items_pair_wherever_they_stand() {
    let item = |name: &str, value: u8| format!("- name: {name}\n  value: {value}\n");
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| item(name, 1));
    clean(&a, &[&*a, &c].concat(), &[&*a, &d].concat(), &[&*a, &c, &d].concat());
    clean_both_ways(
        &[&*a, &b].concat(),
        &[&*b, &a].concat(),
        &[&*item("a", 2), &b].concat(),
        &[&*b, &item("a", 2)].concat(),
    );
    clean(&a, &[&*c, &a].concat(), &[&*a, &c].concat(), &[&*c, &a].concat());
    // A name and a value are too little to tell a new name from a new item.
    conflict(
        &a,
        &b,
        &item("a", 2),
        "<<<\n- name: b\n  value: 1\n===\n- name: a\n  value: 2\n>>>\n",
        "both sides changed `[0]`",
    );
    let (abc, bac, acb) = ([&*a, &b, &c].concat(), [&*b, &a, &c].concat(), [&*a, &c, &b].concat());
    assert_eq!(
        merged(&abc, &bac, &acb, Some(Side::Theirs)),
        (acb, vec!["both sides reordered the list that starts with `[0]`".to_owned()])
    );
}

#[test]
fn lists_pair_by_kubernetes_keys() {
    let service = |ports: &str| {
        format!("apiVersion: v1\nkind: Service\nmetadata: {{name: s}}\nspec:\n  ports:\n{ports}")
    };
    let (tcp, udp) = ("  - {port: 53}\n", "  - {port: 53, protocol: UDP}\n");
    let other = "  - {port: 1}\n";
    clean(
        &service(other),
        &service(&[other, tcp].concat()),
        &service(&[other, udp].concat()),
        &service(&[other, tcp, udp].concat()),
    );
    let stated = "  - {port: 53, protocol: TCP}\n";
    clean(
        &service(other),
        &service(&[other, tcp].concat()),
        &service(&[stated, other].concat()),
        &service(&[other, stated].concat()),
    );
    let marked = service("<<<\n  - {port: 2}\n===\n  - {port: 3}\n>>>\n");
    conflict(
        &service(other),
        &service("  - {port: 2}\n"),
        &service("  - {port: 3}\n"),
        &marked,
        "both sides changed `spec.ports[0]` of the Service `s`",
    );
}

#[test]
fn unnamed_items_merge_as_a_sequence() {
    let base = "- a\n- b\n";
    clean_both_ways(base, "- A\n- b\n", "- a\n- B\n", "- A\n- B\n");
    clean_both_ways(base, "- a\n- x\n- b\n", "- a\n- B\n- y\n", "- a\n- x\n- B\n- y\n");
    clean_both_ways(base, "- b\n- a\n", "- b\n", "- b\n");
    clean_both_ways("- a: 1\n  b: 1\n", "- a: 2\n  b: 1\n", "- a: 1\n  b: 2\n", "- a: 2\n  b: 2\n");
    clean(base, "- a\n- b\n- x # c\n", "- a\n- b\n- x\n", "- a\n- b\n- x # c\n");
    let marked = "- a\n- b\n<<<\n- x\n===\n- y\n>>>\n";
    conflict(
        base,
        "- a\n- b\n- x\n",
        "- a\n- b\n- y\n",
        marked,
        "both sides inserted something where `[2]` is",
    );
    conflict(
        base,
        "- b\n",
        "- A\n- b\n",
        "<<<\n===\n- A\n>>>\n- b\n",
        "ours deleted `[0]`, which theirs changed",
    );
}

fn list(words: &str) -> String {
    let line = |word: &str| match word {
        "<<<" | "===" | ">>>" => format!("{word}\n"),
        _ => format!("- {word}\n"),
    };
    words.split(' ').map(line).collect()
}

#[test]
fn a_flag_and_its_value_stay_together() {
    for [base, ours, theirs, expected] in [
        ["--a 1 --b 2", "--a 2 --b 3", "--a 1 --b 5", "--a 2 --b <<< 3 === 5 >>>"],
        ["--a 1 --b 2", "--a 2 --b 3", "--a 1", "--a 2 <<< --b 3 === >>>"],
        ["--a on --b off", "--a off --b on", "--a on --b off x", "--a off --b on x"],
        ["-e A -e B z", "-e B z", "-e A z", "z"],
        ["--a=1 z", "--x --a=2 z", "--a=2 z", "--x --a=2 z"],
        ["--a=1 z", "--x --a=2 z", "--a=3 z", "--x <<< --a=2 === --a=3 >>> z"],
        ["-v in", "-v -x in", "-v in out", "-v -x in out"],
        ["--a --b", "--a 1 --b", "--a --b 1", "--a 1 --b 1"],
    ] {
        assert_eq!(merged(&list(base), &list(ours), &list(theirs), None).0, list(expected));
    }
}

#[test]
fn moves_merge_with_additions_and_with_moves_elsewhere() {
    clean_both_ways(&list("a b c"), &list("c a b"), &list("a b c x"), &list("c a b x"));
    clean(&list("a b c"), &list("x a b c"), &list("a b c x"), &list("x a b c"));
    let [base, one, other, both] =
        ["a b c d e f", "b a c d e f", "a b c d f e", "b a c d f e"].map(list);
    clean_both_ways(&base, &one, &other, &both);
}

#[test]
fn one_conflict_has_one_pair_of_markers() {
    let [base, ours, theirs, marked] =
        ["a b c d", "b c d a", "b a c d", "b <<< c d a === a c d >>>"].map(list);
    conflict(
        &base,
        &ours,
        &theirs,
        &marked,
        "both sides reordered the list that starts with `[0]`",
    );
    let text = |first: &str, last: u8| format!("a:\n{first} x: 1\n  y: 1\n  z: {last}\n");
    let marked = "a:\n<<<\n- x: 1\n  y: 1\n  z: 1\n===\n  x: 1\n  y: 1\n  z: 2\n>>>\n";
    conflict(&text(" ", 1), &text("-", 1), &text(" ", 2), marked, "both sides changed `a`");
}

#[test]
fn a_port_is_known_by_its_name_first_and_no_name_stands_twice() {
    let service = |ports: &[&str]| {
        let ports: String = ports.iter().map(|port| format!("  - {{name: {port}}}\n")).collect();
        format!("apiVersion: v1\nkind: Service\nmetadata: {{name: s}}\nspec:\n  ports:\n{ports}")
    };
    let base = service(&["a, port: 80", "b, port: 81"]);
    clean_both_ways(
        &base,
        &service(&["a, port: 81", "b, port: 82"]),
        &service(&["a, port: 80", "b, port: 81, x: 1"]),
        &service(&["a, port: 81", "b, port: 82, x: 1"]),
    );
    let renamed = service(&["w, port: 80", "b, port: 81"]);
    let added = service(&["a, port: 80", "b, port: 81", "w, port: 82"]);
    let said = "both sides changed `spec.ports[0].port` of the Service `s`".to_owned();
    assert_eq!(merged(&base, &renamed, &added, Some(Side::Ours)), (renamed, vec![said]));
}

#[test]
fn an_edit_never_lands_on_a_like_item_in_another_place() {
    let rule = |on: &str, verbs: &str| format!("- on: [{on}]\n  verbs: [{verbs}]\n");
    let (pods, others) = (rule("pods", "get, list"), "- x: 1\n- y: 1\n");
    let (secrets, edited) = (rule("secrets", "get, list"), rule("pods", "get, list, delete"));
    conflict(
        &format!("{pods}{others}"),
        &format!("{others}{secrets}"),
        &format!("{edited}{others}"),
        &format!("<<<\n===\n{edited}>>>\n{others}{secrets}"),
        "ours deleted `[0]`, which theirs changed",
    );
}

#[test]
fn a_resource_does_not_replace_one_of_another_kind() {
    let kept = resource("a", "");
    let replaced = format!("{kept}---\n{}", resource("c", "").replace("ConfigMap", "Secret"));
    clean_both_ways(&stream(&[("a", ""), ("b", "")]), &replaced, &kept, &replaced);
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
fn an_edit_against_a_deletion_is_a_conflict_and_a_new_layout_is_not() {
    let base = "a:\n  b: 1\nc: 1\n";
    conflict(
        base,
        "a:\n  b: 2\nc: 1\n",
        "c: 1\n",
        "<<<\na:\n  b: 2\n===\n>>>\nc: 1\n",
        "theirs deleted `a`, which ours changed",
    );
    conflict(
        base,
        "c: 1\n",
        "a:\n  b: 1 # why\nc: 1\n",
        "<<<\n===\na:\n  b: 1 # why\n>>>\nc: 1\n",
        "ours deleted `a`, which theirs changed",
    );
    let marked = "a:\n<<<\n===\n  b: 1 # why\n>>>\nc: 1\n";
    conflict(base, "a:\nc: 1\n", "a:\n  b: 1 # why\nc: 1\n", marked, "both sides changed `a`");
    clean_both_ways(base, "a: {b: 1}\nc: 1\n", "c: 1\n", "c: 1\n");
}

#[test]
fn a_conflict_leaves_the_other_changes_merged() {
    let (base, ours, theirs) = ("a: 1\nb: 1\nc: 1\n", "a: 2\nb: 2\nc: 1\n", "a: 1\nb: 3\nc: 3\n");
    conflict(
        base,
        ours,
        theirs,
        "a: 2\n<<<\nb: 2\n===\nb: 3\n>>>\nc: 3\n",
        "both sides changed `b`",
    );
    assert_eq!(merged(base, ours, theirs, Some(Side::Ours)).0, "a: 2\nb: 2\nc: 3\n");
    assert_eq!(merged(base, ours, theirs, Some(Side::Theirs)).0, "a: 2\nb: 3\nc: 3\n");
    conflict(
        "a: 1 # x\n",
        "a: 1 # y\n",
        "a: 1 # z\n",
        "<<<\na: 1 # y\n===\na: 1 # z\n>>>\n",
        "both sides changed a comment on `a`",
    );
    conflict("a: 1", "a: 2", "a: 3", "<<<\na: 2\n===\na: 3\n>>>\n", "both sides changed `a`");
}

#[test]
fn values_that_only_one_reader_tells_apart_differ() {
    conflict(
        "a: 1\n",
        "a: yes\n",
        "a: 'yes'\n",
        "<<<\na: yes\n===\na: 'yes'\n>>>\n",
        "both sides changed `a`",
    );
    conflict(
        "a: 0644\n",
        "a: 420\n",
        "a: 0600\n",
        "<<<\na: 420\n===\na: 0600\n>>>\n",
        "both sides changed `a`",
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
fn a_new_alias_gets_what_the_other_side_made_of_its_anchor() {
    clean_both_ways("a: &x 1\n", "a: &x 2\n", "a: &x 1\nb: *x\n", "a: &x 2\nb: *x\n");
    clean_both_ways(
        "a:\n  k: 1\n",
        "a:\n  k: 2\n",
        "a: &x\n  k: 1\nb: *x\n",
        "a: &x\n  k: 2\nb: *x\n",
    );
    conflict(
        "a: &x 1\nb: *x\n",
        "a: &x 2\nb: *x\n",
        "a: &x 1\nb: 3\n",
        "a: &x 2\n<<<\nb: *x\n===\nb: 3\n>>>\n",
        "both sides changed `b`",
    );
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
        let (text, said) = merged(&base, &ours, &theirs, Some(Side::Theirs));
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
    clean_both_ways(&text(1, 1), &text(2, 1), &text(1, 2), &text(2, 2));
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
fn the_result_is_saved_as_ours_was() {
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
        "a: 3\n",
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

fn kptfile(steps: &[&str]) -> String {
    let steps: String = steps.iter().map(|step| format!("  - {step}\n")).collect();
    format!(
        "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: p\npipeline:\n  mutators:\n{steps}"
    )
}

#[test]
fn steps_that_run_one_function_with_two_configs_are_both_kept() {
    let [ours, theirs] =
        ["o", "t"].map(|it| format!("image: starlark:v1\n    configPath: {it}.yaml"));
    let old = "image: a:v1";
    clean(
        &kptfile(&[old]),
        &kptfile(&[old, &ours]),
        &kptfile(&[old, &theirs]),
        &kptfile(&[old, &ours, &theirs]),
    );
}

#[test]
fn a_step_is_followed_through_a_new_version_a_name_and_a_twin() {
    let step = |version: &str, rest: &str| {
        format!("image: set-labels:{version}\n    configMap: {{{rest}}}")
    };
    let (old, new, twin) = (step("v1", "app: a"), step("v2", "app: a"), step("v1", "team: t"));
    let (base, bumped) = (kptfile(&[&old]), kptfile(&[&new]));
    clean_both_ways(&base, &kptfile(&[&twin, &old]), &bumped, &kptfile(&[&twin, &new]));
    let named = |step: &str| kptfile(&[&format!("{step}\n    name: labels")]);
    clean_both_ways(&base, &named(&old), &bumped, &named(&new));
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
