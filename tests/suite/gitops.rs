//! What `validate` needs to gate a GitOps repository: add-ons' kinds, newer releases and placeholders.

use serde_json::Value as Json;

use crate::support::sandbox::{Sandbox, TILL_CRD, resource};

const RELEASE: &str = "helm.toolkit.fluxcd.io/v2 HelmRelease";

/// `header` is an `apiVersion` and a kind.
fn object(header: &str, rest: &str) -> String {
    let (api_version, kind) = header.split_once(' ').unwrap();
    format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: a}}\n{rest}\n")
}

/// Each finding about a field, as `severity code field`.
fn findings(sandbox: &Sandbox, flags: &str) -> Vec<String> {
    let run = sandbox.run(&format!("validate --output-format json {flags}"));
    let report: Json = serde_json::from_str(&run.stdout).unwrap();
    let shown = |it: &Json| {
        let words = ["severity", "code", "field"].map(|key| it[key].as_str());
        Some(words.into_iter().collect::<Option<Vec<_>>>()?.join(" "))
    };
    report["findings"].as_array().unwrap().iter().filter_map(shown).collect()
}

#[track_caller]
fn check(header: &str, rest: &str, expected: &[&str]) {
    assert_eq!(findings(&Sandbox::new(&[("a.yaml", &object(header, rest))]), ""), expected);
}

#[test]
fn an_addons_wrong_type_or_slip_is_an_error_and_the_rest_are_warnings() {
    for (spec, expected) in [
        ("values: {any: [1]}", &[][..]),
        ("suspend: 'true'", &["error type spec.suspend"]),
        ("timeuot: 5m", &["error unknown-field spec.timeuot"]),
        ("releasename: a", &["error unknown-field spec.releasename"]),
        ("intervals: 1h", &["warning unknown-field spec.intervals"]),
        ("horizon: 3", &["warning unknown-field spec.horizon"]),
        ("install: {crds: create}", &["error enum spec.install.crds"]),
        ("install: {crds: Adopt}", &["warning enum spec.install.crds"]),
        ("chartRef: {name: a}", &["warning required spec.chartRef.kind"]),
    ] {
        check(RELEASE, &format!("spec: {{interval: 1h, {spec}}}"), expected);
    }
    let listener = "{name: a, port: 80, protocol: HTTP}";
    check(
        "gateway.networking.k8s.io/v1 Gateway",
        &format!("spec: {{gatewayClassName: a, listeners: [{listener}, {listener}]}}"),
        &["warning duplicate spec.listeners[1]"],
    );
    let monitor = "monitoring.coreos.com/v1 PodMonitor";
    check(monitor, "spec: {selector: []}", &["error type spec.selector"]);
    check("argoproj.io/v1alpha1 AppProject", "spec: {roles: a}", &["error type spec.roles"]);
}

#[test]
fn an_addons_type_may_be_of_another_release_or_a_slip() {
    check("cert-manager.io/v2 Issuer", "", &["warning api-version apiVersion"]);
    check("certmanager.io/v1 Issuer", "", &["error api-version apiVersion"]);
    check("cert-manager.io/v1 Isuer", "", &["error unknown-kind kind"]);
    check("argoproj.io/v1alpha1 Rollout", "", &[]);
}

#[test]
#[cfg(feature = "json-schema")]
fn a_crd_or_a_json_schema_wins_over_the_table() {
    let issuer = object("cert-manager.io/v1 Issuer", "drawers: 1\nspec: {}");
    let sandbox = Sandbox::new(&[("app/a.yaml", &issuer), ("json/issuer_v1.json", "{}")]);
    assert_eq!(findings(&sandbox, "app"), ["warning unknown-field drawers"]);
    assert_eq!(findings(&sandbox, "app --schemas json"), [""; 0]);
    let crd = TILL_CRD.replace("example.com", "cert-manager.io").replace("Till", "Issuer");
    sandbox.write("app/crd.yaml", crd);
    assert_eq!(findings(&sandbox, "app"), ["error unknown-field spec"]);
}

#[test]
fn a_release_newer_than_the_table_may_have_more_fields_and_kinds() {
    let pod =
        "spec: {containers: [{name: a, image: a}], volumes: [{name: a, emptyDir: {mode: 1}}]}";
    let sandbox = Sandbox::new(&[("a.yaml", &object("v1 Pod", pod))]);
    assert_eq!(findings(&sandbox, ""), [""; 0]);
    assert_eq!(
        findings(&sandbox, "--kubernetes-version 1.35"),
        ["error unknown-field spec.volumes[0].emptyDir.mode"]
    );
    for (text, expected) in [
        (resource("a", "sealed: true"), "warning unknown-field sealed"),
        (resource("a", "immutable: 1"), "error type immutable"),
        (object("apps/v1 Fleet", ""), "warning unknown-kind kind"),
        (object("apps/v2 Deployment", ""), "warning api-version apiVersion"),
        (object("apps/v1beta1 Deployment", ""), "error api-version apiVersion"),
    ] {
        sandbox.write("a.yaml", text);
        assert_eq!(findings(&sandbox, "--kubernetes-version 1.90"), [expected]);
    }
}

#[test]
fn a_placeholder_is_not_judged_and_its_default_is() {
    for (port, expected) in [
        ("port: '${PORT}', name: $(NAME), protocol: '${A:=${B}}'", &[][..]),
        ("port: '${PORT:=80}', targetPort: '${PORT:-80}', protocol: '${A:=${B:=UDP}}'", &[]),
        ("port: '${PORT:=many}'", &["error type spec.ports[0].port"]),
        ("port: 80, protocol: '${A:=${B:=UPD}}'", &["error enum spec.ports[0].protocol"]),
        ("port: 80, name: $NAME", &["error name spec.ports[0].name"]),
        ("port: 80, nmae: '${NAME}'", &["error unknown-field spec.ports[0].nmae"]),
    ] {
        check("v1 Service", &format!("spec: {{ports: [{{{port}}}]}}"), expected);
    }
    check("v1 Service", "spec: {type: '${TYPE}', ports: [{port: 80, nodePort: 30080}]}", &[]);
    check("v1 Secret", "data: {'${KEY}': '${VALUE}', a b: '${VALUE}'}", &["error name data.a b"]);
    check("v1 ConfigMap", "data: {a: '${COUNT:=1}'}", &[]);
    check(RELEASE, "spec: {interval: 1h, suspend: '${OFF}', install: {crds: '${HOW}'}}", &[]);
}

#[test]
fn a_placeholder_is_judged_once_flux_fills_it_in() {
    let deployer = |variables: &str| {
        let source = "sourceRef: {kind: GitRepository, name: a}";
        let spec = format!("spec: {{path: app, prune: true, interval: 1h, {source}, {variables}}}");
        object("kustomize.toolkit.fluxcd.io/v1 Kustomization", &spec)
    };
    let sandbox = Sandbox::new(&[
        ("app/kustomization.yaml", "resources: [a.yaml]\n"),
        ("app/a.yaml", &resource("${SHOP}-till", "")),
        ("flux.yaml", &deployer("postBuild: {substituteFrom: [{kind: Secret, name: a}]}")),
    ]);
    assert_eq!(findings(&sandbox, ""), [""; 0]);
    sandbox.write("flux.yaml", deployer("postBuild: {substitute: {SHOP: North}}"));
    assert_eq!(findings(&sandbox, ""), ["error name metadata.name"]);
}

#[test]
fn a_listed_file_is_no_template_and_a_patch_must_be_yaml() {
    let sandbox = Sandbox::new(&[
        ("kustomization.yaml", "resources: [a.yaml]\npatches: [{path: patch.yaml}]\n"),
        ("a.yaml", &resource("a", "data:\n  host: {{ .Host }}\n")),
        ("patch.yaml", &resource("a", "")),
    ]);
    sandbox.refuses("validate", 1, &["a.yaml:6:"]);
    sandbox.write("a.yaml", resource("a", ""));
    sandbox.write("patch.yaml", resource("a", "data: [open\n"));
    sandbox.refuses("validate", 2, &["patch.yaml:5:"]);
}

#[test]
fn unchecked_kinds_are_listed_commonest_first_with_the_command_that_helps() {
    let (shelf, till) = (object("example.com/v1 Shelf", ""), object("example.com/v1 Till", ""));
    let sandbox = Sandbox::new(&[("a.yaml", &shelf), ("b.yaml", &till), ("c.yaml", &till)]);
    let kinds = "not checked: 2 Till (example.com/v1), 1 Shelf (example.com/v1)";
    sandbox.refuses("validate", 0, &[kinds, "yamlkeep schemas add FILE"]);
    sandbox.write("a.yaml", format!("# yaml-language-server: $schema=shelf.json\n{shelf}"));
    sandbox.refuses("validate", 0, &[kinds, "yamlkeep schemas add --from-comments"]);
}
