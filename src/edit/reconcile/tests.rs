use super::*;
use crate::yaml::parse;

#[track_caller]
fn check(original: &str, edited: &str, expected: &str) {
    assert_eq!(
        reconcile_stream(&parse(original).unwrap(), &parse(edited).unwrap()).unwrap(),
        expected
    );
}

#[test]
fn equal_data_changes_no_byte() {
    let original =
        "# top\nb:   'x'  # c\n\na: &n [1.0, ~]\nc: *n\nd: >-\n  p\n  q\n---\n# only a comment\n";
    check(original, r#"{"a":[1,null],"b":"x","c":[1,null],"d":"p q"}"#, original);
}

#[test]
fn a_merge_key_whose_list_holds_more_than_maps_is_an_ordinary_key() {
    for item in ["- a: 1", "text", "~"] {
        let text = |b: u8| format!("<<:\n- {item}\n- b: {b}\n");
        check(&text(2), &text(2), &text(2));
        check(&text(2), &text(3), &text(3));
    }
    check("<<: [x, {b: 2}]\n", "'<<': [{b: 2}]\n", "\"<<\": [{b: 2}]\n");
}

#[test]
fn a_port_that_gains_its_default_protocol_is_the_same_port() {
    let service = |ports: &str| format!("apiVersion: v1\nkind: Service\nspec:\n  ports:\n{ports}");
    check(
        &service("  # TCP\n  - {port: 53}\n"),
        &service("  - {port: 53, protocol: UDP}\n  - {port: 53, protocol: TCP}\n"),
        &service("  - port: 53\n    protocol: UDP\n  # TCP\n  - {port: 53, protocol: TCP}\n"),
    );
}

#[test]
fn a_new_document_gets_a_start_marker_even_after_an_end_marker() {
    check("a: 1\n...\n", "a: 1\n---\nb: 2\n", "a: 1\n...\n---\nb: 2\n");
}

#[test]
fn a_key_of_any_type_is_renamed_to_a_string_in_json() {
    for key in ["80", "true", "~", "1.5"] {
        let expected = format!(r#"{{"a": 1, "{key}": 2}}"#);
        check(r#"{"a": 1, "b": 2}"#, &format!("a: 1\n{key}: 2\n"), &expected);
    }
}

#[test]
fn a_no_break_space_is_text_and_not_the_end_of_a_line() {
    let original = "a\n...\nb\n...\u{a0}\n";
    check(original, &format!("{original}--- c\n"), &format!("{original}---\nc\n"));
    check("a: 1\n\n# c\u{a0}\n\nb: 2\n", "a: 1\n", "a: 1\n\n# c\u{a0}\n");
}

#[test]
fn zeros_that_a_tool_dropped_come_back_and_those_that_a_person_added_stay() {
    check("[1.20, 1, 2.0]", "[1.2, 1.0, 2]", "[1.20, 1, 2.0]");
    check("[644, 1.2]", "[0644, 1.20]", "[0644, 1.20]");
}

const RESOURCE: &str = "apiVersion: v1\nkind: K\n";

#[track_caller]
fn check_resource(original: &str, edited: &str, expected: &str) {
    let [original, edited, expected] =
        [original, edited, expected].map(|it| RESOURCE.to_owned() + it);
    check(&original, &edited, &expected);
}

#[test]
fn a_resource_changes_where_kubernetes_reads_a_change() {
    check_resource("a: [0644, yes, 1_000]\n", "a: [420, true, 1000]\n", "a: [0644, yes, 1_000]\n");
    check_resource("a: [0644, yes, 'no']\n", "a: [644, 'yes', no]\n", "a: [644, \"yes\", no]\n");
    check_resource("on: 1 # a\noff: 2 # b\n", "'true': 1\n'false': 2\n", "on: 1 # a\noff: 2 # b\n");
    check_resource(
        "on: 1 # a\noff: 2 # b\n",
        "'on': 1\n'off': 2\n",
        "\"on\": 1 # a\n\"off\": 2 # b\n",
    );
}

#[test]
fn a_value_that_only_moves_keeps_its_spelling() {
    check_resource(
        "a: [0644, 1.10, yes]\nb: {c: 0}\n",
        "a: []\nb: {c: 0, d: [true, 420, 1.1]}\n",
        "a: []\nb: {c: 0, d: [yes, 0644, 1.10]}\n",
    );
    check_resource("a: 0644\n", "a: 420\nb: 420\n", "a: 0644\nb: 420\n");
    // To a reader of YAML 1.2, that would be another number.
    check("a: [0644]\nb: [0]\n", "a: []\nb: [0, 420]\n", "a: []\nb: [0, 420]\n");
}

#[test]
fn other_yaml_changes_where_either_reading_does() {
    check("[0644, 0644, yes, yes]", "[420, 644, true, 'yes']", "[420, 644, true, \"yes\"]");
}

#[test]
fn a_key_goes_below_a_merge_that_would_override_it() {
    let text = |map: &str| format!("a: &x {{k: base}}\nb: {map}\n");
    for check in [check, check_resource] {
        check(&text("{z: 1, <<: *x}"), &text("{k: own, z: 1}"), &text("{z: 1, <<: *x, k: own}"));
        check(&text("{k: own, <<: *x}"), &text("{k: own}"), &text("{<<: *x, k: own}"));
        check(&text("{<<: *x, k: own}"), &text("{k: own}"), &text("{<<: *x, k: own}"));
        check(&text("{k: own, <<: *x}"), &text("{k: own, <<: *x}"), &text("{k: own, <<: *x}"));
    }
    // A resource's overridden key is read by no one, and any other file's may be.
    check_resource(&text("{k: own, <<: *x}"), &text("{k: base}"), &text("{k: own, <<: *x}"));
    check(&text("{k: own, <<: *x}"), &text("{k: base}"), &text("{k: base, <<: *x}"));
    check(&text("{k: own, <<: *x}"), &text("{k: new, <<: *x}"), &text("{k: new, <<: *x}"));
}

#[test]
fn a_file_of_comments_alone_keeps_them_when_it_gains_data() {
    check("# nothing yet\n", "a: 1\n", "# nothing yet\na: 1\n");
}

#[test]
fn a_changed_value_keeps_its_quotes_and_comment() {
    check("a: 'x' # c\nb: y\n", r#"{"b":"on","a":"z"}"#, "a: 'z' # c\nb: \"on\"\n");
}

#[test]
fn new_keys_go_where_the_editor_put_them_unless_it_sorted() {
    check("b: 1\na: 2\n", "b: 1\nnew: 0\na: 2\n", "b: 1\nnew: 0\na: 2\n");
    check("z: 1\na: 2\n", r#"{"a":2,"m":{"k":["v"]},"z":1}"#, "z: 1\na: 2\nm:\n  k:\n  - v\n");
}

#[test]
fn a_renamed_key_keeps_its_entry() {
    check(
        "# c\nx: 0\nold:\n    k: v # d\n",
        "x: 0\nnew: {k: v}",
        "# c\nx: 0\nnew:\n    k: v # d\n",
    );
}

#[test]
fn list_items_are_followed_by_equality_name_and_likeness() {
    check("- a # 1\n- b # 2\n- c # 3\n", "[c, a]", "- c # 3\n- a # 1\n");
    check(
        "- name: a # 1\n  v: 1\n- name: b # 2\n  v: 2\n",
        "[{name: n}, {name: b, v: 3}, {name: a, v: 1}]",
        "- name: n\n- name: b # 2\n  v: 3\n- name: a # 1\n  v: 1\n",
    );
    check("- {p: 1, q: 2} # 1\n- {p: 3, q: 4} # 2\n", "[{p: 3, q: 5}]", "- {p: 3, q: 5} # 2\n");
    check("- x # 1\n- img:1 # 2\n", "[x, 'img:2']", "- x # 1\n- img:2 # 2\n");
}

#[test]
fn an_alias_stays_while_it_gives_the_wanted_data() {
    check("a: &x 1\nb: *x\n", "{a: 2, b: 2}", "a: &x 2\nb: *x\n");
    check("a: &x 1\nb: *x\n", "{a: 2, b: 1}", "a: &x 2\nb: 1\n");
    check("a: &x {k: 1}\nb: *x\n", "{b: {k: 1}}", "b:\n  k: 1\n");
    check("- &x [1]\n- k: *x\n", "[{k: [1]}, [1]]", "- k:\n  - 1\n- &x [1]\n");
}

#[test]
fn a_merge_stays_unless_it_brings_an_unwanted_key() {
    let original = "a: &x {p: 1, q: 2}\nb:\n  <<: *x\n  r: 3\n";
    check(
        original,
        "{a: {p: 1, q: 2}, b: {p: 1, q: 9, r: 3}}",
        "a: &x {p: 1, q: 2}\nb:\n  <<: *x\n  q: 9\n  r: 3\n",
    );
    check(
        original,
        "{a: {p: 1, q: 2}, b: {p: 1, r: 3}}",
        "a: &x {p: 1, q: 2}\nb:\n  p: 1\n  r: 3\n",
    );
}

#[test]
fn a_missing_comment_stays_and_a_new_or_changed_one_is_adopted() {
    check(
        "a: 1 # one\n# up\nb: 2 # two\nc: 3\n",
        "a: 1\n# UP\nb: 2 # 2\nc: 3 # one\n",
        "a: 1 # one\n# UP\nb: 2 # 2\nc: 3\n",
    );
}

#[test]
fn documents_come_go_and_move() {
    let named = |name: &str| format!("kind: K\nmetadata:\n    name: {name}\n");
    let edited =
        [named("b"), named("c")].join("---\n").replace("    ", "  ") + "x: 1\ny: 2\nz: 3\n";
    check(
        &format!("# header\n\n{}---\n# of b\n{}", named("a"), named("b")),
        &edited.replacen("kind: K\nmetadata:\n  name: c", "other: 1", 1),
        &format!("# header\n\n# of b\n{}---\nother: 1\nx: 1\ny: 2\nz: 3\n", named("b")),
    );
}

#[test]
fn a_merge_of_an_aliased_list_follows_its_anchor() {
    check(
        "all: &all [{a: 1}, {b: 2}]\nuse:\n  <<: *all\n",
        "all: [{a: 1}, {b: 3}]\nuse: {a: 1, b: 3}\n",
        "all: &all [{a: 1}, {b: 3}]\nuse:\n  <<: *all\n",
    );
}

#[test]
fn a_map_that_becomes_a_first_key_does_not_make_a_template() {
    check("{a: 1, {k: v}: 2}", "{? {k: v}: 2}", "{ {k: v}: 2}");
    check("[&a {}, {*a : 1}]", "[{k: v}, {? {}: 1}]", "[&a {k: v}, { {} : 1}]");
}

#[test]
fn a_number_keeps_its_value_in_json() {
    let vast = format!("0{}", "9".repeat(50));
    for (number, written) in [("0644", "644"), ("0x10", "16"), (".inf", ".inf"), (&vast, &vast)] {
        check(r#"{"k": 1}"#, &format!("k: {number}"), &format!(r#"{{"k": {written}}}"#));
    }
    let resource = |mode: &str| format!(r#"{{"apiVersion": "v1", "kind": "K", "mode": {mode}}}"#);
    check(&resource("1"), &format!("{RESOURCE}mode: 0644"), &resource("420"));
}

#[test]
fn items_are_paired_by_the_keys_that_kubernetes_merges_them_by() {
    // By `name`, the comments would trade places. A mount is told by its `mountPath`.
    let pod = |mounts: &str| {
        format!(
            "apiVersion: v1\nkind: Pod\nspec:\n  containers:\n  - name: c\n    volumeMounts:\n{mounts}"
        )
    };
    check(
        &pod(
            "    - {name: a, mountPath: /logs}  # logs\n    - {name: b, mountPath: /tmp}  # scratch\n",
        ),
        &pod("    - {name: b, mountPath: /logs}\n    - {name: a, mountPath: /tmp}\n"),
        &pod(
            "    - {name: b, mountPath: /logs}  # logs\n    - {name: a, mountPath: /tmp}  # scratch\n",
        ),
    );
}

#[test]
fn keys_that_only_one_reading_tells_apart_keep_their_spellings() {
    for keys in ["on: 1\n\"on\": 2\n", "\"on\": 1\non: 2\n"] {
        let (original, edited) = (format!("{keys}b: 1\n"), format!("{keys}b: 2\n"));
        check(&original, &original, &original);
        check(&original, &edited, &edited);
    }
}
