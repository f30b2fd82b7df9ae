use super::*;
use crate::yaml::{Style, parse};

fn value(yaml: &str) -> Value {
    Value::with_comments(parse(yaml).unwrap().root().unwrap(), Reading::Core).unwrap().restyled()
}

fn find<'t>(root: Node<'t>, path: &str) -> Node<'t> {
    path.split('.').filter(|segment| !segment.is_empty()).fold(root, |node, segment| match segment
        .parse()
    {
        Ok(index) => node.items().nth(index).unwrap(),
        Err(_) => node.get(segment).unwrap(),
    })
}

fn edited(text: &str, edit: impl for<'t> FnOnce(&mut Editor<'t>, Node<'t>)) -> Result<String> {
    let tree = parse(text).unwrap();
    let mut editor = Editor::new(&tree);
    edit(&mut editor, tree.root().unwrap());
    Ok(editor.apply()?.map_or(text.to_owned(), Tree::into_text))
}

#[track_caller]
fn check(before: &str, after: &str, edit: impl for<'t> FnOnce(&mut Editor<'t>, Node<'t>)) {
    assert_eq!(edited(before, edit).unwrap(), after);
}

#[track_caller]
fn refuses(text: &str, words: &str, edit: impl for<'t> FnOnce(&mut Editor<'t>, Node<'t>)) {
    assert!(edited(text, edit).unwrap_err().message.contains(words), "{text}");
}

fn reverse<'t>(editor: &mut Editor<'t>, collection: Node<'t>) {
    let mut slots: Vec<Slot> = collection.entries().map(Slot::Keep).collect();
    slots.reverse();
    editor.set_entries(collection, slots);
}

#[track_caller]
fn replaces(before: &str, path: &str, new: Value, after: &str) {
    check(before, after, |editor, root| editor.replace(find(root, path), new));
}

#[track_caller]
fn removes(before: &str, path: &str, after: &str) {
    check(before, after, |editor, root| editor.remove(find(root, path)));
}

#[track_caller]
fn sets(before: &str, path: &str, new: &str, after: &str) {
    check(before, after, |editor, _| {
        editor.set_at(&path.split('.').collect::<Vec<_>>(), value(new)).unwrap()
    });
}

#[track_caller]
fn reverses(before: &str, path: &str, after: &str) {
    check(before, after, |editor, root| reverse(editor, find(root, path)));
}

#[test]
fn a_scalar_keeps_its_quotes_anchor_and_comment() {
    replaces("a:  'x'  # c\n", "a", Value::string("it's"), "a:  'it''s'  # c\n");
    replaces("a: &n !!int 1\nb: *n\n", "a", Value::string("x"), "a: &n x\nb: *n\n");
    replaces("a: !Ref x\n", "a", Value::string("y1"), "a: !Ref y1\n");
    replaces("a: \"1\"\n", "a", Value::plain(2), "a: 2\n");
    replaces("a: # c\nb:\n", "a", Value::plain(1), "a: 1 # c\nb:\n");
    replaces("{a, b: }", "a", Value::plain(1), "{a: 1, b: }");
}

#[test]
fn text_stays_text_in_every_position() {
    for text in [
        "a: b",
        "# x",
        "*x",
        "---",
        "${y}",
        "on",
        "1.10",
        "",
        " x",
        "a\nb",
        "a\n\n",
        " a\nb\n",
        "\x1b",
        "a, b",
        "- a",
        "é\u{2028}",
    ] {
        for before in [
            "k: v # c\nz: 1\n",
            "k: 'v'\n",
            "k: \"v\"",
            "k: |\n  v\n\nz: 1\n",
            "k: >-\n  v\n",
            "{k: v}",
            "k:\n  - v\n  # d\n",
        ] {
            let after = edited(before, |it, root| it.replace(find(root, "k"), Value::string(text)));
            let after = after.unwrap();
            let oracle = yaml_rust2::YamlLoader::load_from_str(&after).unwrap();
            assert_eq!(oracle[0]["k"].as_str(), Some(text), "{after}");
        }
    }
    replaces("k: v\n", "k", Value::string("on"), "k: \"on\"\n");
    replaces("k: v\n", "k", Value::scalar("a: b", Style::Plain), "k: \"a: b\"\n");
}

#[test]
fn a_new_block_scalar_takes_in_nothing_below_it() {
    replaces(
        "a: x # c\n    # d\nb: 1\n",
        "a",
        Value::string("1\n2\n"),
        "a: | # c\n  1\n  2\n# d\nb: 1\n",
    );
    replaces("a: x\n\nb: 1\n", "a", Value::string("1\n\n"), "a: |+\n  1\n\nb: 1\n");
    replaces("a: x", "a", Value::string("1\n"), "a: |\n  1\n");
    replaces("a: |\n     x\n     y\n", "a", Value::string("x\nz\n"), "a: |\n     x\n     z\n");
}

#[test]
fn block_and_inline_values_replace_each_other() {
    replaces(
        "a: 1 # c\nb:\n    - x\n",
        "a",
        value("[p, {q: r}]"),
        "a: # c\n    - p\n    - q: r\nb:\n    - x\n",
    );
    replaces("a: # c\n  # of x\n  x: 1\nb: 2\n", "a", Value::plain(1), "a: 1 # c\nb: 2\n");
    replaces("- x\n", "0", value("{a: 1, b: 2}"), "- a: 1\n  b: 2\n");
    replaces("a: [x]\n", "a", value("[p, q]"), "a: [p, q]\n");
    replaces("--- x\n", "", value("{a: 1}"), "---\na: 1\n");
}

#[test]
fn new_entries_follow_their_neighbours() {
    sets(
        "a:\n    b: 1\n    # end\n",
        "a.c.d",
        "[x]",
        "a:\n    b: 1\n    c:\n        d:\n        - x\n    # end\n",
    );
    sets("a: 1\n\nb: 2", "c", "3", "a: 1\n\nb: 2\n\nc: 3");
    sets("a: {} # c\n", "a.b", "1", "a: # c\n  b: 1\n");
    sets("a: { b: 1 }\n", "a.c", "x y", "a: { b: 1, c: x y }\n");
    sets(
        "{\n  \"a\": 1\n}\n",
        "b.c",
        "x",
        "{\n  \"a\": 1,\n  \"b\": {\n    \"c\": \"x\"\n  }\n}\n",
    );
    sets("{\"a\":{}}", "a.c", "[1, x]", "{\"a\":{\"c\":[1,\"x\"]}}");
    check("- a: 1\n", "- b: 2\n  a: 1\n", |editor, root| {
        let slots = find(root, "0").entries().map(Slot::Keep);
        let new = Slot::New(Some(value("b")), value("2"));
        editor.set_entries(find(root, "0"), [new].into_iter().chain(slots).collect());
    });
}

#[test]
fn a_removed_entry_takes_its_own_comments_and_no_others() {
    removes(
        "# top\na: 1\n# of b\nb: 2 # b\n  # b too\n\n# loose\n\nc: 3\n",
        "b",
        "# top\na: 1\n\n# loose\n\nc: 3\n",
    );
    removes("# top\na: 1\nb: 2\n", "a", "# top\nb: 2\n");
    removes("- a: 1\n  b: 2\n", "0.a", "- b: 2\n");
    removes("a: # c\n  - x\nb: 1\n", "a.0", "a: [] # c\nb: 1\n");
    removes("[\n  a, # one\n  b # two\n]", "1", "[\n  a # one\n]");
    removes("[a, b, c]", "0", "[b, c]");
}

#[test]
fn reordering_moves_comments_and_leaves_gaps() {
    reverses("k:\n  # of a\n  a: 1\n\n  b: 2 # b\n", "k", "k:\n  b: 2 # b\n\n  # of a\n  a: 1\n");
    reverses("- a: 1\n  b: |\n    x\n", "0", "- b: |\n    x\n  a: 1\n");
    reverses("a: 1\n\nb: |+\n  x\n", "", "b: |+\n  x\na: 1\n");
    reverses("k: [\n  a, # one\n  b, # two\n]\n", "k", "k: [\n  b, # two\n  a, # one\n]\n");
}

#[test]
fn an_entry_that_a_comma_led_keeps_its_column() {
    reverses("m: [\n  a\n, b]\n", "m", "m: [\n  b,\n  a]\n");
    sets("m:\n  { a: 1\n  , b: 2\n  }\n", "m.c", "3", "m:\n  { a: 1\n  , b: 2,\n    c: 3\n  }\n");
}

#[test]
fn a_key_that_loses_its_quotes_is_parted_from_its_value() {
    let renames = |before: &str, key: Value, after: &str| {
        check(before, after, |editor, root| {
            editor.replace(root.entries().next().unwrap().head(), key)
        });
    };
    renames("{\"a\":\"x\",\n  b: \"y\"}\n", Value::string("c"), "{c: \"x\",\n  b: \"y\"}\n");
    renames("{'a':1}\n", Value::plain(5), "{5: 1}\n");
    renames("{\"a\":1}\n", Value::string("c"), "{\"c\":1}\n");
}

#[test]
fn a_string_keeps_its_tag() {
    replaces("a: !!str 1 # c\n", "a", Value::string("2"), "a: !!str 2 # c\n");
    replaces("a: !!str '1'\n", "a", Value::string("2"), "a: !!str '2'\n");
    replaces("a: !!str 1\n", "a", Value::string("a: b"), "a: !!str \"a: b\"\n");
    replaces("a: !!str 1\n", "a", Value::string(""), "a: !!str \"\"\n");
    replaces("a: !!str 1\n", "a", Value::plain(2), "a: 2\n");
    replaces("a: !!str 1\n", "a", Value::plain("yes"), "a: yes\n");
}

#[test]
fn json_stays_json() {
    sets("{}", "a", "x", r#"{"a": "x"}"#);
    sets(r#"{"k": 1}"#, "a", "[yes, 0x10]", r#"{"k": 1, "a": ["yes", 16]}"#);
    let resource = r#"{"apiVersion": "v1", "kind": "K""#;
    sets(
        &format!("{resource}}}"),
        "a",
        "{on: [yes, 0644]}",
        &format!(r#"{resource}, "a": {{"true": [true, 420]}}}}"#),
    );
    replaces(r#"["a", 1]"#, "1", Value::string("b"), r#"["a", "b"]"#);
}

#[test]
fn an_alias_elsewhere_has_no_bearing_on_a_field() {
    sets("x: &x 1\nz: *x\nk: 'v'\n", "k", "w", "x: &x 1\nz: *x\nk: 'w'\n");
    sets("x: &x 1\nz: *x\nk: |-\n  v\n", "k", "w", "x: &x 1\nz: *x\nk: |-\n  w\n");
    sets("x: &x [*x]\n", "k", "w", "x: &x [*x]\nk: w\n");
}

#[test]
fn a_field_changes_in_one_place_alone() {
    let shared = "a: &x\n  k: 'v'\nb: *x\n";
    sets(shared, "a.k", "w", "a: &x\n  k: 'w'\nb:\n  k: v\n");
    sets(shared, "b.k", "w", "a: &x\n  k: 'v'\nb:\n  k: w\n");
    sets(shared, "b.new", "w", "a: &x\n  k: 'v'\nb:\n  k: v\n  new: w\n");
    sets(shared, "b.k", "v", shared);
    check(shared, "a: &x\n  k: 'w'\nb: *x\n", |editor, _| {
        for map in ["a", "b"] {
            editor.set_at(&[map, "k"], value("w")).unwrap();
        }
    });
}

#[test]
fn a_field_that_a_merge_gives_is_set_below_it() {
    let base = "apiVersion: v1\nkind: K\na: &x {k: v, l: w}\n";
    for (before, path, after) in [
        ("b:\n  <<: *x\n  z: 1\n", "b.k", "b:\n  <<: *x\n  k: new\n  z: 1\n"),
        ("b:\n  k: own # c\n  <<: *x\n", "b.k", "b:\n  <<: *x\n  k: new # c\n"),
        ("b:\n  k: own\n  <<: *x\n", "b.l", "b:\n  k: own\n  <<: *x\n  l: new\n"),
    ] {
        sets(&format!("{base}{before}"), path, "new", &format!("{base}{after}"));
    }
    sets("a: &x {k: v}\nb:\n  <<: *x\n", "a.l", "new", "a: &x {k: v, l: new}\nb:\n  k: v\n");
    check(
        "a: &x {k: v, l: w}\nb: {<<: *x, k: own}\n",
        "a: &x {k: v, l: w}\nb: {l: w}\n",
        |editor, _| editor.remove_at(&["b", "k"]).unwrap(),
    );
}

#[test]
fn the_check_refuses_a_new_order_that_kubernetes_reads_differently() {
    for text in ["{k: own, <<: {k: merged}}", "{on: 1, true: 2}"] {
        refuses(text, "intended data", reverse);
    }
}

#[test]
fn comments_can_be_set() {
    check(
        "a: 1   # old\nb:\n- c: 2\n",
        "a: 1   # new\nb: # x y\n# up\n- c: 2\n",
        |editor, root| {
            editor.set_line_comment(find(root, "a"), "# new");
            editor.set_line_comment(find(root, "b"), "x\ny");
            editor.set_comments_above(find(root, "b.0.c"), vec!["up".into()]);
        },
    );
}

#[test]
fn changes_that_collide_or_break_an_alias_are_refused() {
    refuses("a: {b: 1}\nc: 1\n", "inside a value that another replaces", |editor, root| {
        editor.replace(find(root, "a.b"), Value::null());
        editor.remove(find(root, "a"));
    });
    refuses("a: &x 1\nb: &x 2\nc: *x\n", "removes this alias's anchor", |editor, root| {
        editor.remove(find(root, "b"))
    });
    refuses("- &x 1\n- *x\n- &x 2\n", "bound to another anchor", reverse);
    refuses("a: &x 1\nc: *x\n", "cannot be made", |editor, root| editor.remove(find(root, "a")));
}
