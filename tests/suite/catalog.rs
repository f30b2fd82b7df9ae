//! Each built-in function's exact edits. Every one is run twice, and must then change nothing.

use crate::support::sandbox::{Sandbox, kptfile, resource};

/// `text` holds both sides: a line that starts with `-` is only before, and with `+` only after.
/// A list's own dashes must therefore be indented.
#[track_caller]
pub fn check(arguments: &str, config: &str, text: &str) {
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
    refuses("set-labels", "data:\n  a: [1]\n", &["c.yaml:6:6", "`data.a` must be a single value"]);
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

/// A ConfigMap `a` and a Secret `x` in `p`, and `config` in `c.yaml` from its third line on.
fn with_config(config: &str) -> Sandbox {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: x}\nstringData: {k: hush}\ndata:\n  l: [hush]\n";
    Sandbox::new(&[
        ("p/a.yaml", &resource("a", "data:\n  k: open\n")),
        ("p/x.yaml", secret),
        ("c.yaml", &format!("apiVersion: fn.kpt.dev/v1alpha1\nmetadata: {{name: c}}\n{config}\n")),
    ])
}

#[test]
fn a_field_spec_may_have_a_bounded_number_of_alternatives() {
    let config = |path: &str| {
        format!(
            "kind: SetImage\nimage: {{name: a, newTag: v2}}\nadditionalImageFields:\n- path: {path}\n"
        )
    };
    check(
        "set-image",
        &config("spec/x|z/image"),
        &resource(
            "a",
            "-spec: {x: {image: a}, w: {image: a}, z: {image: a}}\n+spec: {x: {image: a:v2}, w: {image: a}, z: {image: a:v2}}\n",
        ),
    );
    with_config(&config(&"a|b/".repeat(70))).refuses(
        "eval p -i set-image --fn-config c.yaml",
        1,
        &["c.yaml:6:3", "limit of 256 paths"],
    );
}

#[test]
fn a_value_of_the_wrong_shape_never_becomes_a_default() {
    let refuses = |function: &str, config: &str, words: &str| {
        let arguments = format!("eval p -i {function} --fn-config c.yaml");
        with_config(config).refuses(&arguments, 1, &["c.yaml:", words]);
    };
    for (target, words) in [
        ("{select: ConfigMap}", "select` must be a map"),
        ("{select: }", "target must specify resources to select"),
        ("{select: {name: a}, reject: [x]}", "reject[0]` must be a map"),
        ("{select: {name: a}, options: create}", "options` must be a map"),
        ("{select: {name: a}, fieldPaths: [[k]]}", "fieldPaths[0]` must be a single value"),
    ] {
        let replacement = format!("{{source: {{name: x}}, targets: [{target}]}}");
        let config = format!("kind: ApplyReplacements\nreplacements: [{replacement}]");
        refuses("apply-replacements", &config, words);
    }
    refuses("upsert-resource", "kind: List\nitems: {kind: K}", "`items` must be a list");
    refuses("set-namespace", "kind: ConfigMap\ndata: [n]", "`data` must be a map");

    let sandbox = Sandbox::new(&[("Kptfile", &(kptfile(&[]) + "    image: set-labels\n"))]);
    sandbox.refuses("eval -i set-project-id -- project-id=p", 1, &["mutators` must be a list"]);
}

#[test]
fn search_replace_keeps_a_string_a_string_wherever_it_is_written() {
    let put = |path: &str| format!("search-replace -- by-path={path} put-value=2");
    check(&put("k"), "", &resource("a", "-k: !!str 1\n+k: !!str 2\n"));
    check(&put("k"), "", &resource("a", "-k: 1\n+k: 2\n"));
    check(&put("k"), "", &resource("a", "j: &j '1'\n-k: *j\n+k: \"2\"\n"));
    check(&put("m.k"), "", &resource("a", "j: &j {k: '1'}\nm:\n  <<: *j\n+  k: \"2\"\n"));
}

#[test]
fn apply_replacements_keeps_a_kubernetes_boolean_one() {
    let config = "kind: ApplyReplacements\nreplacements:\n- source: {name: a, fieldPath: from}\n  targets: [{select: {}, fieldPaths: [to]}]\n";
    check("apply-replacements", config, &resource("a", "from: 'false'\n-to: yes\n+to: false\n"));
}

#[test]
fn no_result_or_error_shows_a_secrets_value() {
    let config = "kind: ApplyReplacements\nreplacements:\n- source: {name: x, fieldPath: stringData.k, options: {delimiter: /, index: 1}}\n  targets: [{select: {}}]";
    for (arguments, words) in [
        ("search-replace -- by-value-regex=.", "Matched field value (hidden)"),
        ("search-replace -- by-value-regex=.", "Matched field value \"open\""),
        ("search-replace -- by-value=hush put-value=hush2", "Mutated field value to (hidden)"),
        ("search-replace -- by-path=data.l put-comment=c", "Mutated field value to (hidden)"),
        ("search-replace -- by-file-path=x.yaml by-path=data.n put-value=hush", "to (hidden)"),
        ("search-replace -- by-value-regex=hush 'put-value=${3}'", "x.yaml:4:17: error"),
        ("apply-replacements --fn-config c.yaml", "out of bounds for value (hidden)"),
    ] {
        let run = with_config(config).run(&format!("eval p -i {arguments}")).says(&[words]);
        assert!(!run.stderr.contains("hush"), "{}", run.stderr);
    }
}
