//! Each built-in function's exact edits. Every one is run twice, and must then change nothing.

use crate::support::sandbox::{Sandbox, kptfile, resource};

/// `text` holds both sides: a line that starts with `-` is only before, and with `+` only after.
/// A list's own dashes must therefore be indented.
#[track_caller]
fn check(arguments: &str, config: &str, text: &str) {
    let side = |other: char| -> String {
        let lines = text.lines().filter(|line| !line.starts_with(other) || *line == "---");
        lines
            .map(|line| {
                format!(
                    "{}\n",
                    if line == "---" { line } else { line.trim_start_matches(['+', '-']) }
                )
            })
            .collect()
    };
    let sandbox = Sandbox::new(&[
        ("p/a.yaml", &side('+')),
        ("c.yaml", &format!("apiVersion: fn.kpt.dev/v1alpha1\nmetadata: {{name: c}}\n{config}")),
    ]);
    for _ in 0..2 {
        sandbox
            .run(&format!(
                "eval p {} -i {arguments}",
                if config.is_empty() { "" } else { "--fn-config c.yaml" }
            ))
            .ok();
        assert_eq!(sandbox.read("p/a.yaml"), side('-'));
    }
}

const DEPLOYMENT: &str = "apiVersion: apps/v1\nkind: Deployment\n";

#[test]
fn set_labels_adds_to_optional_selectors_only_in_v0_1() {
    let text = |optional: &str| {
        format!(
            "apiVersion: policy/v1\nkind: PodDisruptionBudget\n-metadata: {{name: a}}\n+metadata: {{name: a, labels: {{k: \"1\"}}}}\nspec:\n  selector:\n    matchLabels:\n      app: x\n{optional}"
        )
    };
    check("set-labels:v0.1 -- k=1", "", &text("+      k: \"1\"\n"));
    check("set-labels:v0.2 -- k=1", "", &text(""));
    check(
        "set-labels -- k=v",
        "",
        "apiVersion: serving.knative.dev/v1\nkind: Service\nmetadata:\n  name: a\n+  labels:\n+    k: v\n",
    );
}

#[test]
fn a_shared_anchor_changes_only_where_the_function_means() {
    let shared = format!(
        "{DEPLOYMENT}metadata:\n  name: a\n  labels: &l\n    app: x\n+    k: v\nspec:\n  selector:\n    matchLabels: *l\n"
    );
    check("set-labels -- k=v", "", &(shared + "-  other: *l\n+  other:\n+    app: x\n"));
}

#[test]
fn set_annotations_reaches_templates_and_extra_fields() {
    let config = "kind: SetAnnotations\nannotations: {k: 'on'}\nadditionalAnnotationFields: [{path: spec/a\\/b, create: true}]\n";
    check(
        "set-annotations",
        config,
        "apiVersion: x/v1\nkind: K\nmetadata:\n  name: a\n-  annotations: {} # c\n+  annotations: # c\n+    k: \"on\"\n+spec:\n+  a/b:\n+    k: \"on\"\n",
    );
}

#[test]
fn set_namespace_knows_its_versions() {
    let unknown = "apiVersion: x/v1\nkind: K\nmetadata:\n  name: a\n";
    check("set-namespace:v0.2 -- namespace=n1", "", &format!("{unknown}+  namespace: n1\n"));
    check("set-namespace:v0.4 -- namespace=n1", "", unknown);
    let depends = |namespace: &str| {
        format!(
            "  annotations: {{config.kubernetes.io/depends-on: /namespaces/{namespace}/ConfigMap/a}}"
        )
    };
    check(
        "set-namespace:v0.4 -- namespace=n1",
        "",
        &resource(
            "a",
            &format!(
                "-  namespace: 'old'\n+  namespace: 'n1'\n-{}\n+{}\n",
                depends("old"),
                depends("n1")
            ),
        ),
    );
    check(
        "set-namespace -- namespace=n1 namespaceMatcher=other",
        "",
        &resource("a", "  namespace: old\n"),
    );
    check(
        "set-namespace -- namespace=n1",
        "",
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a}\nspec: {}\n",
    );
}

#[test]
fn set_image_matches_the_name_exactly() {
    let containers = "spec:\n  template:\n    spec:\n      initContainers:\n-        - image: a.b:1@sha256:0f\n+        - image: c:1@sha256:0f\n        - image: aXb:1\n";
    check(
        "set-image:v0.1 -- name=a.b newName=c",
        "",
        &format!("{DEPLOYMENT}metadata: {{name: a}}\n{containers}"),
    );
}

#[test]
fn apply_replacements_keeps_the_targets_type_from_v0_1_2() {
    let config = "kind: ApplyReplacements\nreplacements:\n- source: {name: a, fieldPath: data.n}\n  targets:\n  - select: {kind: ConfigMap}\n    fieldPaths: ['list.[k=x.y].v']\n  - select: {name: a}\n    fieldPaths: ['data.[a.b]']\n    options: {delimiter: /, index: 1}\n";
    let text = |new: &str| {
        resource(
            "a",
            &format!(
                "data:\n  n: 7\n-  a.b: p/q/r\n+  a.b: p/7/r\nlist:\n  - k: x.y\n-    v: old # c\n+    v: {new} # c\n"
            ),
        )
    };
    check("apply-replacements:v0.1.1", config, &text("7"));
    check("apply-replacements:v0.1.2", config, &text("\"7\""));
}

#[test]
fn ensure_name_substring_follows_references() {
    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: x-pod}\nspec:\n  volumes:\n-    - configMap: {name: a}\n+    - configMap: {name: x-a}\n    - configMap: {name: elsewhere}\n";
    check(
        "ensure-name-substring -- prepend=x-",
        "",
        &format!(
            "apiVersion: v1\nkind: ConfigMap\n-metadata: {{name: a}}\n+metadata: {{name: x-a}}\n---\n{pod}"
        ),
    );
}

#[test]
fn search_replace_finds_by_path_and_regex_and_creates() {
    check(
        "search-replace -- 'by-path=**.l[*]' 'by-value-regex=^old-(.*)' 'put-value=new-${1}' 'put-comment=was ${1}'",
        "",
        &resource("a", "k: old-z\nd:\n  l:\n-    - 'old-x'\n+    - 'new-x' # was x\n"),
    );
    check(
        "search-replace -- by-path=spec.k put-value=3 put-comment=why",
        "",
        &resource("a", "+spec:\n+  k: 3 # why\n"),
    );
}

#[test]
fn the_small_functions() {
    check(
        "upsert-resource",
        "kind: K\nnew: 1\n",
        "apiVersion: fn.kpt.dev/v1alpha1\nkind: K # c\nmetadata: {name: c}\n-old: [2]\n+new: 1\n",
    );
    check(
        "set-enforcement-action -- enforcementAction=warn",
        "",
        "apiVersion: constraints.gatekeeper.sh/v1beta1\nkind: K\nmetadata: {name: a}\n+spec:\n+  enforcementAction: warn\n",
    );
    check("no-op", "", &resource("a", ""));
    let sandbox = Sandbox::new(&[
        ("Kptfile", &kptfile(&["image: builtins/gen-pkg-context"])),
        ("a.yaml", "apiVersion: sql.cnrm.cloud.google.com/v1\nkind: K\nmetadata:\n  name: a\n"),
    ]);
    for arguments in [
        "eval -i set-project-id -- project-id=p1",
        "eval -i set-project-id -- project-id=p2",
        "render",
        "render --check",
    ] {
        sandbox.run(arguments).ok();
    }
    assert!(sandbox.read("Kptfile").ends_with(
        "  - image: gcr.io/kpt-fn/apply-setters:v0.2\n    configMap:\n      project-id: p1\n"
    ));
    assert!(
        sandbox
            .read("a.yaml")
            .ends_with("  annotations:\n    cnrm.cloud.google.com/project-id: p1\n")
    );
    assert_eq!(
        sandbox.read("package-context.yaml"),
        resource(
            "kptfile.kpt.dev",
            "  annotations:\n    config.kubernetes.io/local-config: \"true\"\ndata:\n  name: pkg\n"
        )
    );
    sandbox
        .run("eval -i remove-local-config-resources")
        .ok()
        .says(&["deleted Kptfile", "deleted package-context.yaml"]);
    assert_eq!(sandbox.files().len(), 1);
}

#[test]
fn format_orders_fields_unless_a_resource_opts_out() {
    check(
        "format",
        "",
        "-data: {b: on, a: x}\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n+data: {a: x, b: \"on\"}\n",
    );
    check(
        "format",
        "",
        "kind: K\napiVersion: v1\nmetadata: {name: a, annotations: {config.kubernetes.io/formatting: none}}\n",
    );
}

#[test]
fn our_own_steps_honour_comments_that_exempt_other_documents() {
    let steps = kptfile(&["image: yamlkeep/sort", "image: yamlkeep/fmt"]);
    let join = |documents: [(&str, &str); 3]| {
        documents.map(|(name, rest)| resource(name, rest)).join("---\n")
    };
    let (untidy, tidy) = ("k:   1\n", "k: 1\n");
    for order in ["ignore", "off", "ignore-file"] {
        let comment = format!("# yamlkeep: {order}\n");
        let before = join([("a", &comment), ("z", untidy), ("b", untidy)]);
        let sandbox = Sandbox::new(&[("Kptfile", &steps), ("a.yaml", &before)]);
        sandbox.run("render").ok();
        let last = if order == "ignore" { tidy } else { untidy };
        assert_eq!(
            sandbox.read("a.yaml"),
            join([("a", &comment), ("z", untidy), ("b", last)]),
            "{order}"
        );
    }
}

#[test]
fn one_kptfile_can_set_sort_and_format() {
    let steps = [
        "image: apply-setters, configMap: {n: 2}",
        "image: yamlkeep/sort, configMap: {keys: k8s}",
        "image: yamlkeep/fmt, configMap: {indent: 2}",
    ];
    let job = |body: &str| format!("{body}metadata: {{name: j}}\n");
    let sandbox = Sandbox::new(&[
        ("Kptfile", &kptfile(&steps)),
        (
            "a.yaml",
            &format!(
                "# header\n\n{}---\n{}",
                job("kind: Job\napiVersion: v1\n"),
                resource("a", "n:    1 # kpt-set: ${n}\n")
            ),
        ),
    ]);
    sandbox.run("render").ok();
    assert_eq!(
        sandbox.read("a.yaml"),
        format!(
            "# header\n\n{}---\n{}",
            resource("a", "n: 2 # kpt-set: ${n}\n"),
            job("apiVersion: v1\nkind: Job\n")
        )
    );
    sandbox.run("render --check").ok();
}

#[test]
fn a_bad_config_is_an_error_at_its_line() {
    let refuses = |image: &str, config: &str, words: &[&str]| {
        Sandbox::new(&[
            ("Kptfile", &kptfile(&[&format!("image: {image}, configPath: c.yaml")])),
            ("c.yaml", &resource("c", config)),
        ])
        .refuses("render", 1, words);
    };
    refuses("set-labels", "data:\n  a: [1]\n", &["c.yaml:6:6", "`a` must be a string"]);
    refuses(
        "set-image",
        "data:\n  name: a\n  newtag: b\n",
        &["c.yaml:7:3", "did you mean `newTag`?"],
    );
    refuses("search-replace", "data:\n  by-value-regex: (\n", &["c.yaml:6:19", "is invalid"]);
    refuses("apply-replacements", "", &["c.yaml:2:7", "ApplyReplacements"]);
    let replacement = "apiVersion: v1\nkind: ApplyReplacements\nmetadata: {name: c}\nreplacements:\n- source: {name: c}\n  targets: [{select: {}, fieldPaths: data.k}]\n";
    Sandbox::new(&[("c.yaml", replacement), ("p/a.yaml", &resource("c", ""))]).refuses(
        "eval p -i apply-replacements --fn-config c.yaml",
        1,
        &["c.yaml:6:38", "must be a list"],
    );
    refuses("yamlkeep/fmt", "data:\n  indent: wide\n", &["c.yaml:6:11"]);
}
