//! Pairing and ordering the items of lists.

use super::*;

#[test]
fn named_items_pair_wherever_they_stand() {
    let item = |name: &str, value: u8| format!("- name: {name}\n  value: {value}\n");
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| item(name, 1));
    merging(&a, &[&*a, &c].concat(), &[&*a, &d].concat()).gives(&[&*a, &c, &d].concat());
    merging(&[&*a, &b].concat(), &[&*b, &a].concat(), &[&*item("a", 2), &b].concat())
        .gives_both_ways(&[&*b, &item("a", 2)].concat());
    merging(&a, &[&*c, &a].concat(), &[&*a, &c].concat()).gives(&[&*c, &a].concat());
    // A name and a value are too little to tell a new name from a new item.
    merging(&a, &b, &item("a", 2)).conflicts(
        "<<<\n- name: b\n  value: 1\n===\n- name: a\n  value: 2\n>>>\n",
        "both sides changed `[0]`",
    );
    let (abc, bac, acb) = ([&*a, &b, &c].concat(), [&*b, &a, &c].concat(), [&*a, &c, &b].concat());
    merging(&abc, &bac, &acb)
        .preferring(Side::Theirs)
        .conflicts(&acb, "both sides reordered the list that starts with `[0]`");
}

#[test]
fn lists_pair_by_kubernetes_keys() {
    let service = |ports: &str| {
        format!("apiVersion: v1\nkind: Service\nmetadata: {{name: s}}\nspec:\n  ports:\n{ports}")
    };
    let (tcp, udp) = ("  - {port: 53}\n", "  - {port: 53, protocol: UDP}\n");
    let other = "  - {port: 1}\n";
    merging(&service(other), &service(&[other, tcp].concat()), &service(&[other, udp].concat()))
        .gives(&service(&[other, tcp, udp].concat()));
    let stated = "  - {port: 53, protocol: TCP}\n";
    merging(&service(other), &service(&[other, tcp].concat()), &service(&[stated, other].concat()))
        .gives(&service(&[other, stated].concat()));
    let marked = service("<<<\n  - {port: 2}\n===\n  - {port: 3}\n>>>\n");
    merging(&service(other), &service("  - {port: 2}\n"), &service("  - {port: 3}\n"))
        .conflicts(&marked, "both sides changed `spec.ports[0]` of the Service `s`");
}

#[test]
fn unnamed_items_merge_as_a_sequence() {
    let base = "- a\n- b\n";
    merging(base, "- A\n- b\n", "- a\n- B\n").gives_both_ways("- A\n- B\n");
    merging(base, "- a\n- x\n- b\n", "- a\n- B\n- y\n").gives_both_ways("- a\n- x\n- B\n- y\n");
    merging(base, "- b\n- a\n", "- b\n").gives_both_ways("- b\n");
    merging("- a: 1\n  b: 1\n", "- a: 2\n  b: 1\n", "- a: 1\n  b: 2\n")
        .gives_both_ways("- a: 2\n  b: 2\n");
    merging(base, "- a\n- b\n- x # c\n", "- a\n- b\n- x\n").gives("- a\n- b\n- x # c\n");
    let marked = "- a\n- b\n<<<\n- x\n===\n- y\n>>>\n";
    merging(base, "- a\n- b\n- x\n", "- a\n- b\n- y\n")
        .conflicts(marked, "both sides inserted something where `[2]` is");
    merging(base, "- b\n", "- A\n- b\n")
        .conflicts("<<<\n===\n- A\n>>>\n- b\n", "ours deleted `[0]`, which theirs changed");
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
        assert_eq!(merging(&list(base), &list(ours), &list(theirs)).run().0, list(expected));
    }
}

#[test]
fn moves_merge_with_additions_and_with_moves_elsewhere() {
    merging(&list("a b c"), &list("c a b"), &list("a b c x")).gives_both_ways(&list("c a b x"));
    merging(&list("a b c"), &list("x a b c"), &list("a b c x")).gives(&list("x a b c"));
    let [base, one, other, both] =
        ["a b c d e f", "b a c d e f", "a b c d f e", "b a c d f e"].map(list);
    merging(&base, &one, &other).gives_both_ways(&both);
}

#[test]
fn a_port_is_known_by_its_name_first_and_no_name_stands_twice() {
    let service = |ports: &[&str]| {
        let ports: String = ports.iter().map(|port| format!("  - {{name: {port}}}\n")).collect();
        format!("apiVersion: v1\nkind: Service\nmetadata: {{name: s}}\nspec:\n  ports:\n{ports}")
    };
    let base = service(&["a, port: 80", "b, port: 81"]);
    merging(
        &base,
        &service(&["a, port: 81", "b, port: 82"]),
        &service(&["a, port: 80", "b, port: 81, x: 1"]),
    )
    .gives_both_ways(&service(&["a, port: 81", "b, port: 82, x: 1"]));
    let renamed = service(&["w, port: 80", "b, port: 81"]);
    let added = service(&["a, port: 80", "b, port: 81", "w, port: 82"]);
    let said = "both sides changed `spec.ports[0].port` of the Service `s`";
    merging(&base, &renamed, &added).preferring(Side::Ours).conflicts(&renamed, said);
}

#[test]
fn an_edit_never_lands_on_a_like_item_in_another_place() {
    let rule = |on: &str, verbs: &str| format!("- on: [{on}]\n  verbs: [{verbs}]\n");
    let (pods, others) = (rule("pods", "get, list"), "- x: 1\n- y: 1\n");
    let (secrets, edited) = (rule("secrets", "get, list"), rule("pods", "get, list, delete"));
    merging(
        &format!("{pods}{others}"),
        &format!("{others}{secrets}"),
        &format!("{edited}{others}"),
    )
    .conflicts(
        &format!("<<<\n===\n{edited}>>>\n{others}{secrets}"),
        "ours deleted `[0]`, which theirs changed",
    );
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
    merging(&kptfile(&[old]), &kptfile(&[old, &ours]), &kptfile(&[old, &theirs]))
        .gives(&kptfile(&[old, &ours, &theirs]));
}

#[test]
fn a_step_is_followed_through_a_new_version_a_name_and_a_twin() {
    let step = |version: &str, rest: &str| {
        format!("image: set-labels:{version}\n    configMap: {{{rest}}}")
    };
    let (old, new, twin) = (step("v1", "app: a"), step("v2", "app: a"), step("v1", "team: t"));
    let (base, bumped) = (kptfile(&[&old]), kptfile(&[&new]));
    merging(&base, &kptfile(&[&twin, &old]), &bumped).gives_both_ways(&kptfile(&[&twin, &new]));
    let named = |step: &str| kptfile(&[&format!("{step}\n    name: labels")]);
    merging(&base, &named(&old), &bumped).gives_both_ways(&named(&new));
}

#[test]
fn additions_to_a_kustomizations_resources_are_both_kept() {
    let file = |key: &str, words: &str| format!("kind: Kustomization\n{key}:\n{}", list(words));
    let resources = |words: &str| file("resources", words);
    merging(&resources("a"), &resources("a b d"), &resources("a c d")).gives(&resources("a b c d"));
    for (key, ours, theirs) in [
        ("components", "a b", "a c"),
        ("resources", "b", "c"),
        ("resources", "a b", "a ./b/"),
        ("resources", "a x?ref=1", "a x?ref=2"),
    ] {
        let (_, said) = merging(&file(key, "a"), &file(key, ours), &file(key, theirs)).run();
        assert_eq!(said.len(), 1, "{key}: {ours}, {theirs}");
    }
}
