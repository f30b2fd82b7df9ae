//! What setters and functions do with their knowledge of Kubernetes' types.

use crate::support::sandbox::{Sandbox, TILL_CRD};

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n";
const TILL: &str = "apiVersion: example.com/v1\nkind: Till\nmetadata:\n  name: a\n";

#[track_caller]
fn check(command: &str, head: &str, before: &str, after: &str) {
    let sandbox = Sandbox::new(&[("crd.yaml", TILL_CRD), ("a.yaml", &format!("{head}{before}"))]);
    sandbox.run(command).ok();
    assert_eq!(sandbox.read("a.yaml"), format!("{head}{after}"));
}

#[test]
fn a_setter_quotes_what_must_be_a_string_and_nothing_else() {
    let pod = |label: &str, priority: &str, args: &str| {
        format!(
            "  labels:\n    k: {label} # kpt-set: ${{n}}\nspec:\n  priority: {priority} # kpt-set: ${{n}}\n  containers:\n  - args: # kpt-set: ${{l}}\n{args}"
        )
    };
    check(
        "set n=80 'l=[yes, 1, x]'",
        POD,
        &pod("a", "1", "    - a\n"),
        &pod("\"80\"", "80", "    - \"yes\"\n    - \"1\"\n    - x\n"),
    );
    let till = |model: &str, rest: &str| {
        format!(
            "model: {model} # kpt-set: ${{n}}\ndrawers: {rest} # kpt-set: ${{n}}\nother: {rest} # kpt-set: ${{n}}\n"
        )
    };
    check("set n=7", TILL, &till("a", "1"), &till("\"7\"", "7"));
}

#[test]
fn search_replace_quotes_a_field_that_it_makes_or_changes() {
    let put = |matcher: &str| {
        format!("eval -i search-replace --match-kind Pod -- {matcher} put-value=1.10")
    };
    check(&put("by-path=metadata.labels.v"), POD, "", "  labels:\n    v: \"1.10\"\n");
    check(&put("by-value=x"), POD, "spec: {hostname: x}\n", "spec: {hostname: \"1.10\"}\n");
}

#[test]
fn a_replacement_that_copies_a_number_into_a_label_quotes_it() {
    let config = "apiVersion: fn.kpt.dev/v1alpha1\nkind: ApplyReplacements\nmetadata: {name: r}\nreplacements:\n- source: {kind: Pod, fieldPath: spec.priority}\n  targets:\n  - {select: {kind: Pod}, fieldPaths: [metadata.labels.p], options: {create: true}}\n";
    let sandbox =
        Sandbox::new(&[("r.yaml", config), ("a.yaml", &format!("{POD}spec: {{priority: 5}}\n"))]);
    sandbox.run("eval -i apply-replacements --fn-config r.yaml").ok();
    assert_eq!(
        sandbox.read("a.yaml"),
        format!("{POD}  labels:\n    p: \"5\"\nspec: {{priority: 5}}\n")
    );
}

#[test]
fn the_newest_set_namespace_knows_every_scope_and_a_pinned_one_only_its_own() {
    let scaler =
        "apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata:\n  name: a\n";
    for head in [scaler, TILL] {
        check("eval -i set-namespace -- namespace=shop", head, "", "  namespace: shop\n");
        check("eval -i set-namespace:v0.4.1 -- namespace=shop", head, "", "");
    }
}
