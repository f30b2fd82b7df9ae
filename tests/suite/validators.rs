//! The built-in validators: gatekeeper, kubeval, kubeconform and `yamlkeep/validate`.

use crate::support::sandbox::{Run, Sandbox, kptfile, resource};

/// Its `spec` is on line 4, and `rest` starts on line 5.
fn deployment(rest: &str) -> String {
    format!("apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: d}}\nspec:\n{rest}")
}

/// Renders a package of one step, which must change no file.
fn render(step: &str, files: &[(&str, &str)]) -> Run {
    let sandbox = Sandbox::new(files);
    sandbox.write("Kptfile", kptfile(&[step]));
    let before = sandbox.files();
    let run = sandbox.run("render --verbose");
    assert_eq!(sandbox.files(), before);
    run
}

/// The lines that show results, without their indentation.
fn results(run: &Run) -> Vec<&str> {
    run.stderr.lines().filter(|line| line.starts_with("    [")).map(str::trim).collect()
}

const WIDGET: &str = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\nsize: big\n";

#[test]
fn each_schema_validator_has_its_own_words() {
    let text = deployment("  replicas: two\n  template: null\n  extra: 1\n  paused: null\n");
    let run = render("image: 'kubeval:v0.3.0', configMap: {strict: 'true'}", &[("a.yaml", &text)]);
    assert_eq!(
        results(&run.exits(1)),
        [
            "[error] a.yaml:4 apps/v1/Deployment/d spec: selector is required",
            "[error] a.yaml:5 apps/v1/Deployment/d spec.replicas: Invalid type. Expected: [integer,null], given: string",
            "[error] a.yaml:6 apps/v1/Deployment/d spec.template: Invalid type. Expected: object, given: null",
            "[error] a.yaml:7 apps/v1/Deployment/d spec.extra: Additional property extra is not allowed",
            "[info]: not checked, for want of a schema: Kptfile (kpt.dev/v1)",
        ]
    );
    let run = render("image: kubeconform, configMap: {skip_kinds: Kptfile}", &[("a.yaml", &text)]);
    assert_eq!(
        results(&run.exits(1)),
        [
            "[error] a.yaml:4 apps/v1/Deployment/d spec: missing property 'selector'",
            "[error] a.yaml:5 apps/v1/Deployment/d spec.replicas: got string, want null or integer",
            "[error] a.yaml:6 apps/v1/Deployment/d spec.template: got null, want object",
        ]
    );
}

#[test]
fn schema_validators_know_none_of_the_servers_rules() {
    let bad_name = resource("Not_A_Name", "binaryData: {a: '?'}\n");
    let removed = "apiVersion: policy/v1beta1\nkind: PodSecurityPolicy\nmetadata: {name: p}\n";
    for image in ["kubeval", "kubeconform"] {
        let step = format!("image: {image}, configMap: {{strict: 'true'}}");
        render(&step, &[("a.yaml", &bad_name), ("b.yaml", removed)])
            .ok()
            .says(&["PodSecurityPolicy"]);
    }
}

#[test]
fn schema_validators_check_local_config_too() {
    let rest = "  annotations: {config.kubernetes.io/local-config: 'true'}\ndata: {a: yes}\n";
    render("image: kubeconform", &[("a.yaml", &resource("a", rest))])
        .exits(1)
        .says(&["got boolean"]);
}

#[test]
fn only_kubeval_fails_on_a_missing_schema() {
    let files = [("a.yaml", WIDGET)];
    render("image: kubeval", &files).exits(1).says(&["Validating arbitrary CRDs"]);
    render("image: kubeval, configMap: {ignore_missing_schemas: 'true'}", &files).ok();
    render("image: kubeval, configMap: {skip_kinds: 'Other,Widget'}", &files).ok();
    render("image: kubeconform", &files).ok().says(&["Widget (example.com/v1)"]);
}

#[test]
fn a_bad_config_of_a_schema_validator_fails_the_step() {
    let step = "image: kubeval, configMap: {schema_location: 'https://example.com'}";
    render(step, &[]).exits(1).says(&["does not download", "--schemas", "--no-builtin"]);
    render("image: kubeval, configMap: {strict: maybe}", &[]).exits(1).says(&["`maybe`"]);
}

#[cfg(feature = "json-schema")]
#[test]
fn a_location_is_a_folder_of_schemas() {
    let schema = r#"{"properties": {"size": {"type": "integer"}}}"#;
    let files = [
        ("a.yaml", WIDGET),
        ("b.yaml", &resource("b", "data: {a: 1}\n")),
        ("schemas/master-standalone/widget-example-v1.json", schema),
    ];
    let with = |key| {
        render(&format!("image: kubeconform, configMap: {{{key}: 'file://schemas'}}"), &files)
    };
    with("additional_schema_locations")
        .exits(1)
        .says(&["a.yaml:4 example.com/v1/Widget/w size:", "2 errors"]);
    with("schema_location").exits(1).says(&["1 error", "ConfigMap (v1)"]);
}

#[test]
fn the_validate_stage_gives_file_line_field_and_rule() {
    let text = format!("{}---\n{}", resource("a", ""), resource("b", "data:\n  country: no\n"));
    render("image: yamlkeep/validate", &[("a.yaml", &text)])
        .exits(1)
        .says(&["[error] a.yaml:11 v1/ConfigMap/b data.country: ", "quotes [type]"]);
    render("image: yamlkeep/validate, configMap: {disable: 'name, type'}", &[("a.yaml", &text)])
        .ok();
    render("image: yamlkeep/validate, configMap: {disable: typo}", &[]).exits(1).says(&["`typo`"]);
    render("image: yamlkeep/validate, configMap: {kubernetes-version: '1.2'}", &[]).exits(1);
}

#[test]
fn the_validate_stage_uses_the_packages_crds() {
    let crd = "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Cluster
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}
";
    let step = "image: yamlkeep/validate";
    render(step, &[("a.yaml", WIDGET), ("crd.yaml", crd)]).exits(1).says(&["Widget/w size:"]);
    render(step, &[("a.yaml", WIDGET)]).ok().says(&["not checked"]);
    let step = "image: yamlkeep/validate, configMap: {missing-schemas: error}";
    render(step, &[("a.yaml", WIDGET)]).exits(1).says(&["[missing-schema]"]);
}

#[test]
fn the_validate_stage_passes_over_patches_and_local_config() {
    let local = "  annotations: {config.kubernetes.io/local-config: 'true'}\ndata: {a: 1}\n";
    let files = [
        ("local.yaml", &*resource("a", local)),
        ("prod/kustomization.yaml", "patches: [{path: ../patch.yaml}]\n"),
        ("patch.yaml", &deployment("  $patch: replace\n")),
    ];
    render("image: yamlkeep/validate", &files).ok();
}

#[cfg(feature = "rego")]
mod gatekeeper {
    use super::*;

    /// The first line of `rego` is line 9.
    fn template(kind: &str, rego: &str) -> String {
        let rego: String = rego.lines().map(|line| format!("      {line}\n")).collect();
        format!(
            "apiVersion: templates.gatekeeper.sh/v1\nkind: ConstraintTemplate\nmetadata: {{name: {}}}\n\
             spec:\n  crd: {{spec: {{names: {{kind: {kind}}}}}}}\n  targets:\n  \
             - target: admission.k8s.gatekeeper.sh\n    rego: |\n{rego}",
            kind.to_lowercase()
        )
    }

    fn constraint(kind: &str, name: &str, spec: &str) -> String {
        format!(
            "---\napiVersion: constraints.gatekeeper.sh/v1beta1\nkind: {kind}\n\
             metadata: {{name: {name}}}\nspec: {{{spec}}}\n"
        )
    }

    /// The first line of `body` is line 11.
    fn policy(body: &str) -> String {
        template("T", &format!("package p\nviolation[{{\"msg\": msg}}] {{\n{body}\n}}"))
    }

    const CONFIG_MAPS: &str = "match: {kinds: [{apiGroups: [''], kinds: [ConfigMap]}]}";

    /// Reviews one ConfigMap.
    fn review(template: &str) -> Run {
        let policy = format!("{template}{}", constraint("T", "c", CONFIG_MAPS));
        let rest = "  namespace: shop\nx: [1.5, 9007199254740993, 0644, yes]\ndata: {k: hunter2}\n";
        render("image: gatekeeper", &[("p.yaml", &policy), ("a.yaml", &resource("a", rest))])
    }

    /// Each expression must have the value beside it, as `sprintf` prints that.
    fn check(cases: &[(&str, &str)]) {
        let mut rego = "package p\nimport future.keywords\n".to_owned();
        let mut expected = Vec::new();
        for (number, (expression, value)) in cases.iter().enumerate() {
            rego += &format!(
                "violation[{{\"msg\": sprintf(\"{number:02} %v\", [{expression}])}}] {{ true }}\n"
            );
            expected.push(format!(
                "[error] a.yaml:1 v1/ConfigMap/shop/a: {number:02} {value} violatedConstraint: c"
            ));
        }
        assert_eq!(results(&review(&template("T", &rego)).exits(1)), expected);
    }

    #[test]
    fn a_policy_sees_resources_as_kubernetes_reads_them() {
        check(&[
            ("input.review.object.x", "[1.5, 9007199254740993, 420, true]"),
            (
                "[input.review.object.x[0] * 2, input.review.object.x[1] + 2]",
                "[3, 9007199254740995]",
            ),
            ("input.review.object.metadata", r#"{"name": "a", "namespace": "shop"}"#),
            ("input.review.kind", r#"{"group": "", "kind": "ConfigMap", "version": "v1"}"#),
            (
                "[input.review.namespace, input.review.name, input.parameters]",
                r#"["shop", "a", {}]"#,
            ),
            ("data.inventory.namespace.shop.v1.ConfigMap.a.kind", "ConfigMap"),
            (r#"data.inventory.cluster["kpt.dev/v1"].Kptfile.pkg.kind"#, "Kptfile"),
        ]);
    }

    #[test]
    fn opas_functions_work() {
        check(&[
            ("[any([false, true]), all({true, 1}), set_diff({1}, {1})]", "[true, false, set()]"),
            (r#"[re_match(`^\w{1,253}$`, "a"), regex.match("^{a}", "{a}")]"#, "[true, true]"),
            (
                r#"[glob.match("a/**", [], "a/b.c"), glob.match("a:*", [":"], "a:b:c")]"#,
                "[true, false]",
            ),
            (
                r#"[glob.match("{a,b}[!0-9]?", null, "bx."), glob.match("*", [], "a.b")]"#,
                "[true, false]",
            ),
            (r#"[units.parse_bytes("1Ki"), to_number("0.5") * 1000]"#, "[1024, 500]"),
            (
                r#"sprintf("%s %q %03d %.2f 5%%", [{"b", "a"}, "c", 7, 1.5])"#,
                r#"{"a", "b"} "c" 007 1.50 5%"#,
            ),
            (r#"sprintf("%d %v", ["a"])"#, "%!d(string=a) %!v(MISSING)"),
            (r#"sprintf("a", [1])"#, "a%!(EXTRA int=1)"),
            ("[1 | count(1)]", "[]"),
            (r#"time.parse_rfc3339_ns("1970-01-01T01:00:02+01:00")"#, "2000000000"),
            (r#"time.now_ns() > time.parse_rfc3339_ns("2020-01-01T00:00:00Z")"#, "true"),
        ]);
    }

    #[test]
    fn not_fails_on_an_undefined_operand() {
        check(&[
            (r#"[1 | not startswith(input.none, "a")]"#, "[]"),
            (r#"[1 | not startswith(input.review.name, "b")]"#, "[1]"),
            ("[1 | not 1 in input.none]", "[]"),
            ("[1 | not input.none > 1]", "[]"),
            ("[1 | not count(input.none) == 1]", "[]"),
            ("[1 | not input.none == 1]", "[1]"),
            ("[1 | not input.none]", "[1]"),
            (r#"[1 | not (input.review["name"] in input["review"].object.x)]"#, "[1]"),
            (r#"[1 | not "a" != "a"; not `a` > `b`; not "" != ""]"#, "[1]"),
            (r#"[1 | not 0, "a" in ["b"]; not (is_string(1)); not lower("A") = "b"]"#, "[1]"),
            ("[x | x := [1, 2][_]; not (x + 1) * 2 > 4]", "[1]"),
            ("[1 | not any([true | not is_string(1)])]", "[]"),
        ]);
    }

    #[test]
    fn every_part_of_match_counts() {
        let subjects = [
            "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop-eu, labels: {env: prod}}",
            "apiVersion: v1\nkind: Namespace\nmetadata: {name: test}",
            "apiVersion: v1\nkind: Pod\nmetadata: {name: web, namespace: shop-eu, labels: {a: b}}",
            "apiVersion: apps/v1\nkind: Pod\nmetadata: {name: db, namespace: test}",
            "apiVersion: v1\nkind: Node\nmetadata: {name: node, labels: {a: c}}",
        ]
        .join("\n---\n");
        for (criteria, matched) in [
            ("", "shop-eu test web db node"),
            ("kinds: [{apiGroups: [apps], kinds: ['*']}, {kinds: [Node]}]", "db node"),
            ("scope: Cluster", "shop-eu test node"),
            ("scope: Namespaced", "web db"),
            ("namespaces: ['shop-*']", "shop-eu web node"),
            ("excludedNamespaces: ['*-eu']", "test db node"),
            ("labelSelector: {matchLabels: {a: b}}", "web"),
            (
                "labelSelector: {matchExpressions: [{key: a, operator: NotIn, values: [b]}, {key: a, operator: Exists}]}",
                "node",
            ),
            ("namespaceSelector: {matchLabels: {env: prod}}", "shop-eu web node"),
            ("name: 'w*'", "web"),
        ] {
            let policy = policy("msg := input.review.name")
                + &constraint("T", "c", &format!("match: {{{criteria}}}"));
            let run = render("image: gatekeeper", &[("p.yaml", &policy), ("a.yaml", &subjects)]);
            let of_subjects = results(&run).into_iter().filter(|line| line.contains(" a.yaml:"));
            let names: Vec<&str> = of_subjects.filter_map(|line| line.split(' ').nth(3)).collect();
            assert_eq!(names.join(" "), matched, "{criteria}");
        }
    }

    #[test]
    fn a_namespace_that_is_not_there_gets_a_warning() {
        let spec = "match: {scope: Namespaced, namespaceSelector: {matchLabels: {a: b}}}";
        let policy = policy("msg := \"m\"") + &constraint("T", "c", spec);
        let files = [("p.yaml", &*policy), ("a.yaml", &resource("a", "  namespace: shop\n"))];
        render("image: gatekeeper", &files).ok().says(&["`shop` were not checked"]);
    }

    #[test]
    fn the_action_sets_the_severity_and_results_follow_the_files() {
        let with_action = |action| {
            constraint("T", action, &format!("{CONFIG_MAPS}, enforcementAction: {action}"))
        };
        let policy = policy("msg := \"m\"") + &with_action("warn") + &with_action("dryrun");
        let subjects = format!("{}---\n{}", resource("z", ""), resource("a", ""));
        let files = [("p.yaml", &*policy), ("a.yaml", &subjects)];
        assert_eq!(
            results(&render("image: gcr.io/kpt-fn/enforce-gatekeeper:v0.2", &files).ok()),
            [
                "[info] a.yaml:1 v1/ConfigMap/z: m violatedConstraint: dryrun",
                "[warning] a.yaml:1 v1/ConfigMap/z: m violatedConstraint: warn",
                "[info] a.yaml:6 v1/ConfigMap/a: m violatedConstraint: dryrun",
                "[warning] a.yaml:6 v1/ConfigMap/a: m violatedConstraint: warn",
            ]
        );
    }

    #[test]
    fn templates_that_share_a_package_do_not_mix() {
        let other = template("Other", "package p\nviolation[{\"msg\": \"other\"}] { true }");
        let run = review(&format!("{other}---\n{}", policy("msg := \"own\"")));
        assert_eq!(
            results(&run),
            ["[error] a.yaml:1 v1/ConfigMap/shop/a: own violatedConstraint: c"]
        );
    }

    #[test]
    fn code_has_libraries_defaults_and_rego_v1() {
        let template = r#"apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: t}
spec:
  crd:
    spec:
      names: {kind: T}
      validation: {openAPIV3Schema: {properties: {word: {default: hello}}}}
  targets:
  - code:
    - {engine: K8sNativeValidation, source: {}}
    - engine: Rego
      source:
        version: v1
        rego: |
          package p
          import data.lib.words.loud
          is_bad if not startswith(input.review.name, "good")
          violation contains {"msg": loud(input.parameters.word)} if is_bad
        libs:
        - |
          package lib.words
          loud(word) := upper(word)
"#;
        review(template).exits(1).says(&["HELLO"]);
        review(&template.replace("version: v1", "")).exits(1).says(&["HELLO"]);
        review(&template.replace("upper(word)", ")")).exits(1).says(&["p.yaml:23:", "not compile"]);
    }

    #[test]
    fn a_broken_policy_is_one_error_at_its_line() {
        for (template, words) in [
            (policy("true\nmsg := )"), ["p.yaml:12:", "does not compile"]),
            (policy("msg := \"m\"\nx := )\ntrue"), ["p.yaml:12:", "does not compile"]),
            (policy("true\nmsg := nothing(1)"), ["p.yaml:12:", "nothing"]),
            (policy("msg := 1"), ["failed on v1/ConfigMap/shop/a", "a string `msg`"]),
            (template("T", "package p\nx = 1"), ["p.yaml:8:", "no rule `violation`"]),
            (template("U", "package p"), ["p.yaml:12:", "no ConstraintTemplate"]),
            (policy("").replace("rego:", "cel:"), ["p.yaml:1:", "has no Rego"]),
        ] {
            assert!(results(&review(&template).exits(1).says(&words)).is_empty());
        }
    }

    #[test]
    fn an_error_shows_no_value() {
        let run = review(&policy("msg := input.review.object.data.k + 1")).exits(1);
        assert!(!run.says(&["expects numeric"]).stderr.contains("hunter2"));
    }

    #[test]
    fn a_policy_cannot_reach_outside() {
        for call in ["http.send({})", "opa.runtime()"] {
            review(&policy(&format!("msg := {call}"))).exits(1).says(&["could not find function"]);
        }
    }

    #[test]
    fn a_policy_that_would_not_end_is_stopped() {
        let endless =
            policy("r := numbers.range(1, 999)\nr[_] + r[_] + r[_] + r[_] < 0\nmsg := \"m\"");
        let sandbox = Sandbox::new(&[("p.yaml", &(endless + &constraint("T", "c", "")))]);
        sandbox.run("eval -i gatekeeper --timeout 1s").exits(1).says(&["time limit"]);
        review(&(policy("msg := f(1)") + "      f(x) = f(x)\n")).exits(1).says(&["nesting"]);
    }
}
