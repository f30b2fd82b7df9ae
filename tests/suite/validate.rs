//! The `validate` command. What it finds is tested beside its rules.

use crate::support::sandbox::{Sandbox, TILL_CRD, resource};

const BAD: &str = "data:\n  k: 1\n";
const TILL: &str = "apiVersion: example.com/v1\nkind: Till\nmetadata: {name: a}\ndrawers: many\n";

#[test]
fn every_format_has_the_file_line_column_field_and_rule() {
    let sandbox = Sandbox::new(&[("a.yaml", &resource("a", BAD))]);
    let headline = "data.k: this must be a string, but Kubernetes reads a number [type]";
    sandbox.refuses("validate", 1, &[&format!("a.yaml:6:6: error: {headline}")]);
    let report =
        |format: &str| sandbox.run(&format!("validate --output-format {format}")).exits(1).stdout;
    assert_eq!(
        report("github"),
        format!("::error file=a.yaml,line=6,col=6,title=yamlkeep::{headline}%0Aput it in quotes\n")
    );
    let json: serde_json::Value = serde_json::from_str(&report("json")).unwrap();
    let finding =
        ["path", "line", "column", "field", "code"].map(|key| json["findings"][0][key].to_string());
    assert_eq!(finding.join(" "), r#""a.yaml" 6 6 "data.k" "type""#);
    assert_eq!(json["summary"]["invalid"], 1);
    let gitlab: serde_json::Value = serde_json::from_str(&report("gitlab")).unwrap();
    assert_eq!(gitlab[0]["check_name"], "yamlkeep/type");
    assert_eq!(gitlab[0]["description"], headline);
    assert_eq!(gitlab[0]["location"]["positions"]["begin"]["column"], 6);
}

#[test]
fn a_file_that_cannot_be_judged_fails_the_run_and_stops_no_other() {
    let sandbox = Sandbox::new(&[("a.yaml", "a: [\n"), ("b.yaml", &resource("b", BAD))]);
    sandbox.refuses("validate", 2, &["a.yaml:1:4: error", "b.yaml:6:6: error"]);
    sandbox.refuses("validate missing", 2, &["missing: error: cannot read it"]);
    sandbox.refuses("validate b.yaml --kubernetes-version 1.29", 2, &["from 1.30 on"]);
    sandbox.refuses("validate b.yaml --disable typ", 2, &["did you mean `type`?"]);
}

#[test]
fn stdin_is_read_however_it_was_saved() {
    let (sandbox, text) = (Sandbox::new(&[]), resource("a", BAD).replace('\n', "\r\n"));
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.pipe("validate -", utf16).exits(1).says(&["<stdin>:6:6: error"]);
    sandbox
        .pipe("validate -", format!("{TILL}---\n{TILL_CRD}"))
        .exits(1)
        .says(&["<stdin>:4:10: error"]);
}

#[test]
fn crds_come_from_the_inputs_the_flag_or_the_config() {
    let sandbox = Sandbox::new(&[("app/till.yaml", TILL), ("crds/till.yaml", TILL_CRD)]);
    sandbox.refuses("validate app", 0, &["1 resource has no schema", "Till (example.com/v1)"]);
    sandbox.refuses("validate app --missing-schemas error", 1, &["[missing-schema]"]);
    sandbox.refuses("validate --crds app app", 2, &["holds no CustomResourceDefinition"]);
    for arguments in ["", "app --crds crds", "--missing-schemas error"] {
        sandbox.refuses(
            &format!("validate {arguments}"),
            1,
            &["app/till.yaml:4:10: error", "1 error;"],
        );
    }
    sandbox.write("app/.yamlkeep.yaml", "validate:\n  crds: [../crds]\n");
    sandbox.refuses("validate app", 1, &["app/till.yaml:4:10: error"]);
    sandbox.write("crds/till.yaml", TILL_CRD.replace("integer", "[integer]"));
    sandbox.refuses("validate app", 2, &["crds/till.yaml:17:27: error: the CRD is invalid"]);
}

#[test]
fn the_nearest_config_sets_the_options_and_flags_beat_it() {
    let old = "apiVersion: flowcontrol.apiserver.k8s.io/v1beta3\nkind: PriorityLevelConfiguration\nmetadata: {name: a}\nspec: {type: Exempt}\n";
    let config = "validate:\n  kubernetes-version: 1.30\n  disable: [type, forbidden]\n";
    let sandbox = Sandbox::new(&[
        ("a.yaml", old),
        ("b.yaml", &resource("b", BAD)),
        (".yamlkeep.yaml", config),
    ]);
    sandbox.refuses("validate", 0, &["2 resources checked"]);
    sandbox.refuses(
        "validate --kubernetes-version 1.32",
        1,
        &["use `flowcontrol.apiserver.k8s.io/v1`", "1 error;"],
    );
    sandbox.write(".yamlkeep.yaml", "validate:\n  disabled: []\n");
    sandbox.refuses("validate", 2, &[".yamlkeep.yaml:2:3: error", "did you mean `disable`?"]);
}

#[test]
fn what_never_reaches_a_cluster_as_it_stands_is_passed_over() {
    let bad = resource("a", BAD);
    let kustomization = "kind: Component\npatchesStrategicMerge: [a.yaml]\n\
        patches:\n- path: ./more/b.yaml\n#- path: old_patch.yaml\n";
    let sandbox = Sandbox::new(&[
        ("overlay/kustomization.yaml", kustomization),
        ("overlay/a.yaml", &bad),
        ("overlay/old_patch.yaml", &bad),
        ("overlay/more/b.yaml", &bad),
        ("chart/Chart.yaml", "apiVersion: v2\nname: c\n"),
        ("chart/templates/c.yaml", &format!("{bad}  l: '{{{{ .Values.l }}}}'\n")),
        ("ytt.yaml", &resource("a", "data: #@ data.values\n  k: 1\n")),
        ("sops.yaml", &format!("{bad}sops: {{mac: x}}\n")),
        ("kubeconfig.yaml", "apiVersion: v1\nkind: Config\n"),
    ]);
    sandbox.refuses("validate", 0, &["0 resources checked", "6 skipped"]);
    // A hook names only the file that changed.
    sandbox.refuses("validate overlay/more/b.yaml", 0, &["1 skipped"]);
}

#[test]
fn a_finding_shows_no_value_of_a_secret() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n\
                  data: {a: hunter2!}\nstringData: {b: 97531, c: [hunter2]}\n";
    let sandbox = Sandbox::new(&[("a.yaml", &format!("{secret}---\n{}", resource("b", BAD)))]);
    let run = sandbox.run("validate").exits(1);
    let run = run.says(&["a.yaml:4:11: error: data.a:", "stringData.b:", "stringData.c:", "k: 1"]);
    assert!(!run.stderr.contains("hunter2") && !run.stderr.contains("97531"), "{}", run.stderr);
}

#[test]
fn a_pipe_that_is_not_read_is_told_of() {
    let (sandbox, note) = (Sandbox::new(&[("a.yaml", &resource("a", ""))]), "stdin is not read");
    sandbox.pipe("validate", resource("a", BAD)).ok().says(&[note, "`yamlkeep validate -`"]);
    assert!(!sandbox.pipe("validate .", resource("a", BAD)).ok().stderr.contains(note));
    assert!(!sandbox.run("validate").ok().stderr.contains(note));
}

#[test]
fn a_check_of_nothing_fails_unless_a_hook_named_the_files() {
    let sandbox = Sandbox::new(&[
        (".yamlkeep.yaml", "exclude: [old.yaml]\n"),
        ("old.yaml", &resource("a", BAD)),
        ("chart/values.yaml", "replicas: 2\n"),
        ("docs/README.md", "Hello\n"),
        ("empty.yaml", ""),
    ]);
    for paths in ["docs", "docs empty.yaml", "empty.yaml"] {
        sandbox.refuses(&format!("validate -q {paths}"), 2, &["nothing was checked"]);
    }
    for text in ["", "---\n# Source: a.yaml\n"] {
        sandbox.pipe("validate -", text).exits(2).says(&["nothing was checked"]);
    }
    sandbox.refuses("validate chart", 0, &["warning: nothing was checked"]);
    sandbox.run("validate old.yaml").ok();
    sandbox.run("validate chart/values.yaml").ok();
    sandbox.pipe("validate --stdin-filename old.yaml -", resource("a", BAD)).ok();
}

#[test]
fn a_folders_json_manifests_are_checked_and_its_other_json_is_not() {
    let json = r#"{"metadata": {"name": "a"}, "apiVersion": "v1", "kind": "Secret", "x": 1}"#;
    let sandbox = Sandbox::new(&[("a.json", json), ("tsconfig.json", "// \"metadata\": {\n{")]);
    sandbox.refuses("validate", 1, &["a.json:1:67: error", "0 failed"]);
    sandbox.write("a.json", r#"{"apiVersion": "v1""#);
    sandbox.refuses("validate", 2, &["a.json:1:"]);
}

#[cfg(unix)]
#[test]
fn a_linked_file_is_checked_once_and_a_linked_folder_is_counted() {
    let sandbox = Sandbox::new(&[("common/a.yaml", &resource("a", BAD)), ("app/README.md", "")]);
    for (target, link) in [("../common/a.yaml", "app/a.yaml"), ("../common", "app/more")] {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    sandbox.refuses("validate app", 1, &["app/a.yaml:6:6", "1 skipped"]);
    sandbox.refuses("validate", 1, &["common/a.yaml:6:6", "1 error;", "0 skipped"]);
}

#[test]
fn a_crd_shows_that_its_kind_is_misspelt() {
    let sandbox = Sandbox::new(&[("crd.yaml", TILL_CRD)]);
    for (right, slip, words) in [
        ("Till", "till", "did you mean `Till`?"),
        ("example.com/", "example/", "use `example.com/v1`"),
        ("apiVersion: example.com/v1\n", "", "add `apiVersion: example.com/v1`"),
    ] {
        sandbox.write("a.yaml", TILL.replace(right, slip));
        sandbox.refuses("validate", 1, &[words]);
    }
}

#[test]
fn reports_for_ci_say_what_went_unchecked() {
    let sandbox = Sandbox::new(&[("a.yaml", TILL), ("b.yaml", "a: #@ data.values\n")]);
    for format in ["github", "gitlab"] {
        let report = sandbox.run(&format!("validate --output-format {format}")).ok().stdout;
        assert!(report.contains("not checked: Till (example.com/v1)"), "{report}");
        assert!(report.contains("not checked: b.yaml"), "{report}");
    }
}
