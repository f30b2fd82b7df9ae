//! What lets a repository turn `validate` on: ignore comments, settings for some files, and reports.

use serde_json::{Value as Json, json};

use crate::support::sandbox::{Sandbox, resource};

const BAD: &str = "extra: 1\n";

/// The file, line and rule of each error and warning.
pub fn findings(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let run = sandbox.run(&format!("validate --output-format json {arguments}"));
    let report: Json = run.stdout.parse().unwrap_or_else(|_| panic!("{}", run.stderr));
    let all = report["findings"].as_array().unwrap().iter().filter(|it| it["severity"] != "info");
    all.map(|it| format!("{}:{} {}", it["path"], it["line"], it["code"]).replace('"', "")).collect()
}

#[test]
fn a_comment_silences_one_rule_for_one_entry_or_document() {
    let text = "\
# yamlkeep: ignore[type] the whole document
apiVersion: v1
kind: ConfigMap
metadata: {name: a}
data: {a: 1}
extra: 1
--- # yamlkeep: ignore[unknown-field, type]
{apiVersion: v1, kind: ConfigMap, metadata: {name: b},
  extra: 1}
---
apiVersion: v1
kind: ConfigMap
# yamlkeep: ignore[unknown-field]
metadata:
  name: c
  extra: |
    # yamlkeep: ignore[unknown-field]
extra: 1
data:
  a: 1 # yamlkeep: ignore[type]
  b: 1
binaryData: # yamlkeep: ignore[type]
  c: 1
";
    for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let sandbox = Sandbox::new(&[("a.yaml", &text)]);
        let left = ["a.yaml:6 unknown-field", "a.yaml:18 unknown-field", "a.yaml:21 type"];
        assert_eq!(findings(&sandbox, ""), left);
        sandbox.pipe("validate -", text).says(&["3 errors"]);
    }
}

#[test]
fn a_comment_silences_what_a_root_shows_at_its_line() {
    let overlay = "\
resources: [../base]
patches:
- target: {kind: ConfigMap}
  patch: |
    # yamlkeep: ignore[unknown-field]
    - {op: add, path: /one, value: 1}
    - {op: add, path: /two, value: 1} # yamlkeep: ignore[unknown-field]
";
    let sandbox = Sandbox::new(&[
        ("base/a.yaml", &resource("a", "extra: 1 # yamlkeep: ignore[unknown-field]\nmore: 1\n")),
        ("base/kustomization.yaml", "resources: [a.yaml]\n"),
        ("prod/kustomization.yaml", overlay),
    ]);
    assert_eq!(findings(&sandbox, "prod"), ["base/a.yaml:6 unknown-field"]);
    sandbox.write("prod/kustomization.yaml", "# yamlkeep: ignore[build]\nresources: [gone]\n");
    sandbox.refuses("validate prod", 1, &["[build]"]);
}

#[test]
fn a_comment_that_names_no_rule_is_a_warning_which_can_be_denied() {
    let sandbox = Sandbox::new(&[("a.yaml", &resource("a", "data: {} # yamlkeep: ignore[typ]\n"))]);
    for kustomization in ["other.txt", "kustomization.yaml"] {
        sandbox.write(kustomization, "resources: [a.yaml]\n");
        sandbox.run("validate").ok().says(&["a.yaml:5:10: warning", "did you mean `type`?"]);
        sandbox.refuses("validate --deny-warnings", 1, &["a.yaml:5:10: error"]);
    }
    sandbox.write(".yamlkeep.yaml", "validate: {deny-warnings: true}\n");
    sandbox.refuses("validate", 1, &["1 error"]);
}

#[test]
fn overrides_go_by_the_file_that_a_finding_stands_in() {
    let sandbox = Sandbox::new(&[
        ("base/a.yaml", &resource("a", BAD)),
        ("base/kustomization.yaml", "resources: [a.yaml]\n"),
        ("prod/b.yaml", &resource("b", BAD)),
        ("prod/kustomization.yaml", "resources: [../base, b.yaml]\n"),
    ]);
    for (files, left) in [("prod/", "base/a.yaml"), ("base/", "prod/b.yaml")] {
        let config =
            format!("overrides:\n- files: {files}\n  validate: {{disable: [unknown-field]}}\n");
        sandbox.write(".yamlkeep.yaml", config);
        assert_eq!(findings(&sandbox, "prod"), [format!("{left}:5 unknown-field")]);
    }
    sandbox.write(".yamlkeep.yaml", "overrides: [{files: a, validate: {exclude: b}}]\n");
    sandbox.refuses("validate", 2, &["an override cannot exclude files"]);
}

#[test]
fn each_command_has_its_own_exclude() {
    let sandbox = Sandbox::new(&[
        ("vendor/a.yaml", &resource("a", "extra:   1\n")),
        ("b.yaml", &resource("b", "")),
    ]);
    for (config, exits) in [
        ("fmt: {exclude: vendor/}\n", [0, 1]),
        ("validate: {exclude: [vendor/]}\n", [1, 0]),
        ("exclude: vendor/\n", [0, 0]),
        ("exclude: vendor/\nvalidate: {exclude: '!vendor/'}\n", [0, 1]),
        ("sort: {exclude: vendor/}\n", [1, 1]),
    ] {
        sandbox.write(".yamlkeep.yaml", config);
        for path in [".", "vendor/a.yaml b.yaml"] {
            sandbox.run(&format!("fmt --check {path}")).exits(exits[0]);
            sandbox.run(&format!("validate {path}")).exits(exits[1]);
        }
    }
    sandbox.write(".yamlkeep.yaml", "fmt: {exclud: a}\n");
    sandbox.refuses("fmt", 2, &["did you mean `exclude`?"]);
}

#[test]
fn an_excluded_file_hides_its_findings_but_not_a_root_that_it_breaks() {
    let sandbox = Sandbox::new(&[
        (".yamlkeep.yaml", "validate: {exclude: vendor/}\n"),
        ("vendor/a.yaml", &resource("a", BAD)),
        ("vendor/kustomization.yaml", "resources: [a.yaml]\n"),
        ("prod/kustomization.yaml", "resources: [../vendor]\n"),
    ]);
    sandbox.run("validate").ok();
    sandbox.write("vendor/kustomization.yaml", "resources: [gone.yaml]\n");
    sandbox.refuses("validate", 1, &["vendor/kustomization.yaml:1:13: error"]);
}

#[test]
fn a_secret_in_the_clear_is_an_error_in_a_file_named_for_sops() {
    let secret =
        |rest: &str| format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: a}}\n{rest}\n");
    let beside_encrypted = |setting: &str| {
        secret(&format!("stringData: {{a: 'ENC[x]', b: opensesame}}\nsops: {{mac: x, {setting}}}"))
    };
    for kustomization in ["other.txt", "kustomization.yaml"] {
        let sandbox = Sandbox::new(&[(kustomization, "resources: [a.sops.yaml]\n")]);
        for text in [
            secret("stringData: {b: opensesame}"),
            beside_encrypted("encrypted_regex: ^stringData$"),
        ] {
            sandbox.write("a.sops.yaml", text);
            assert_eq!(findings(&sandbox, ""), ["a.sops.yaml:4 plain-secret"]);
            assert!(!sandbox.run("validate").exits(1).stderr.contains("opensesame"));
        }
        sandbox.write("a.sops.yaml", beside_encrypted("encrypted_regex: ^a$"));
        sandbox.run("validate").ok();
    }
}

#[test]
fn sarif_keeps_names_and_messages_as_text() {
    let sandbox = Sandbox::new(&[("a #1.yaml", &resource("a", "'[x](y) {0}': 1\n"))]);
    let log: Json = sandbox.run("validate --output-format sarif").exits(1).stdout.parse().unwrap();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], "unknown-field");
    assert_eq!([&result["ruleId"], &result["level"]], ["unknown-field", "error"]);
    assert!(result["message"]["text"].as_str().unwrap().contains(r"field `\[x\](y) {{0}}`"));
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": "a%20%231.yaml"}, "region": {"startLine": 5, "startColumn": 1}})
    );
}

#[test]
fn junit_has_a_case_for_each_finding_and_one_for_none() {
    let sandbox = Sandbox::new(&[
        ("a&b.yaml", &resource("a", "\"<x>\\e\": 1\n")),
        ("c.yaml", &resource("c", "")),
    ]);
    let report = sandbox.run("validate --output-format junit").exits(1).stdout;
    assert!(report.contains(r#"tests="1" failures="1" errors="0" skipped="0""#), "{report}");
    assert!(report.contains(r#"<testcase classname="a&#38;b.yaml" name="5:1: "#), "{report}");
    assert!(report.contains(r"unknown field `&#60;x&#62;\u{1b}`"), "{report}");
    let report = sandbox.run("validate --output-format junit c.yaml").ok().stdout;
    assert!(report.contains(r#"tests="1" failures="0""#), "{report}");
}
