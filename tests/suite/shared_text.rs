//! Edits of documents with aliases and merge keys, each of which once went wrong.

use yamlkeep::edit::Editor;
use yamlkeep::edit::reconcile::reconcile_stream;
use yamlkeep::text::Result;
use yamlkeep::yaml::{Reading, Tree, Value, parse};

/// Makes a text a resource, which only Kubernetes reads.
fn resource(body: &str) -> String {
    format!("apiVersion: v1\nkind: K\n{body}")
}

#[track_caller]
fn reconciles(original: &str, edited: &str, expected: &str) {
    let result = reconcile_stream(&parse(original).unwrap(), &parse(edited).unwrap());
    assert_eq!(result.unwrap(), expected);
}

#[track_caller]
fn edits(before: &str, after: &str, edit: impl FnOnce(&mut Editor<'_>) -> Result<()>) {
    let tree = parse(before).unwrap();
    let mut editor = Editor::new(&tree);
    edit(&mut editor).unwrap();
    assert_eq!(editor.apply().unwrap().map_or(before.to_owned(), Tree::into_text), after);
}

/// Sets the field at `path` to `new`.
#[track_caller]
fn sets(before: &str, path: &[&str], after: &str) {
    edits(before, after, |editor| editor.set_at(path, Value::string("new")));
}

#[test]
fn a_field_is_set_however_long_its_path() {
    let key = "k".repeat(600);
    let text = |value: &str| format!("a: &a 1\nb: *a\n{key}:\n  {key}: {value}\n");
    sets(&text("old"), &[&key, &key], &text("new"));
}

#[test]
fn an_override_has_the_type_of_the_key_that_it_overrides() {
    let before = resource("a: &a {on: old}\nb:\n  <<: *a\n");
    let after = format!("{before}  on: new\n");
    sets(&before, &["b", "true"], &after);
    reconciles(&before, &resource("a: {'true': old}\nb: {'true': new}\n"), &after);
}

#[test]
fn a_field_is_found_by_the_name_that_kubernetes_gives_it() {
    sets(&resource("a: {on: old}\n"), &["a", "true"], &resource("a: {on: new}\n"));
}

#[test]
fn a_merge_goes_if_it_would_bring_a_key_of_the_same_name_and_another_type() {
    sets(
        &resource("a: &a {k: 1}\nb: {<<: *a, on: old}\n"),
        &["a", "true"],
        &resource("a: &a {k: 1, \"true\": new}\nb: {k: 1, on: old}\n"),
    );
}

#[test]
fn an_alias_keeps_its_data_when_its_overridden_anchor_counts_again() {
    sets(
        &resource("a: &a {k: 1}\nb: {k: &k 2, <<: *a}\nc: *k\n"),
        &["a", "j"],
        &resource("a: &a {k: 1, j: new}\nb: {k: &k 1}\nc: 2\n"),
    );
}

#[test]
fn an_overridden_value_can_change_inside_another_that_stays_overridden() {
    sets(
        &resource("a: &a {k: 1}\nb: {m: {k: &k 2, <<: *a}, <<: {m: 3}}\n"),
        &["a", "j"],
        &resource("a: &a {k: 1, j: new}\nb: {m: {k: &k 1}, <<: {m: 3}}\n"),
    );
}

#[test]
fn an_entry_between_two_merges_counts_again_when_the_lower_one_goes() {
    sets(
        &resource("a: &a {k: 1}\nb: {<<: {k: 1}, k: 2, <<: *a}\n"),
        &["a", "j"],
        &resource("a: &a {k: 1, j: new}\nb: {<<: {k: 1}, k: 1}\n"),
    );
}

#[test]
fn a_merged_field_is_removed_with_the_entry_that_it_overrode() {
    edits(&resource("b: {k: 1, <<: {k: 2, j: 3}}\n"), &resource("b: {j: 3}\n"), |editor| {
        editor.remove_at(&["b", "k"])
    });
}

#[test]
fn an_overridden_field_of_what_is_no_resource_is_set_for_both_readers() {
    sets("b: {k: 1, <<: {k: 2}}\n", &["b", "k"], "b: {<<: {k: 2}, k: new}\n");
}

#[test]
fn a_merge_goes_when_one_of_its_anchors_is_no_longer_a_map() {
    reconciles(
        &resource("a: &a {k: 1}\nb: &b {j: 2}\nc: {<<: [*a, *b]}\n"),
        &resource("a: {k: 1}\nb: 2\nc: {k: 1}\n"),
        &resource("a: &a {k: 1}\nb: &b 2\nc: {k: 1}\n"),
    );
}

#[test]
fn an_alias_does_not_move_below_another_anchor_of_its_name() {
    reconciles(
        &resource("a: &x 1\nb: {k: *x, <<: {k: 2, j: &x 3}}\n"),
        &resource("a: 1\nb: {k: 1, j: 3}\n"),
        &resource("a: &x 1\nb: {k: *x, j: 3}\n"),
    );
}

#[test]
fn a_text_with_overridden_fields_needs_no_edit_to_hold_its_own_data() {
    for body in [
        "b: {k: 1, <<: {k: 2}, <<: {k: 3}}\n",
        "b: {k: &k 1, <<: {k: 2}, <<: {k: 1}}\n",
        "b: {k: &k 1, <<: {k: 2}}\nc: *k\n",
        "b: {<<: {k: 1}, <<: {k: 1, <<: {k: 2}}}\n",
    ] {
        for text in [body, &resource(body)] {
            reconciles(text, text, text);
        }
    }
}

#[test]
fn keys_that_only_kubernetes_takes_for_one_can_be_written_into_what_is_no_resource() {
    let new = "a:\n  on: 1\n  y: 2\n";
    reconciles("a: 0\n", new, new);
    reconciles("", new, new);
}

#[test]
fn a_float_key_has_the_name_that_go_prints() {
    for (key, name) in [
        ("1e5", "100000"),
        ("1.5e6", "1.5e+06"),
        ("1e-5", "1e-05"),
        ("1e39", ".inf"),
        ("-.Inf", "-.inf"),
        (".NaN", ".nan"),
    ] {
        assert_eq!(Reading::Kubernetes.name_of_plain_key(key), name);
    }
}
