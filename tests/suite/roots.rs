//! `validate` and `build` on what overlays, Flux and Argo CD deploy.

use crate::support::gitops::{DEPLOYMENT, findings, flux, object, overlays};
use crate::support::sandbox::{Sandbox, TILL_CRD, resource};

const PATCH: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: till}\nspec:\n";

#[test]
fn a_fault_in_a_base_is_told_once_with_its_roots() {
    let sandbox = overlays();
    sandbox.write("base/app.yaml", DEPLOYMENT.replace("replicas: 1", "replicas: one"));
    assert_eq!(findings(&sandbox, ""), ["base/app.yaml:6 error type"]);
    sandbox.run("validate").exits(1).says(&["east, west", "2 resources checked, 1 error"]);
}

#[test]
fn a_finding_stands_in_the_patch_or_the_kustomization_that_caused_it() {
    let sandbox = overlays();
    sandbox.write("east/kustomization.yaml", "resources: [../base]\npatches: [{path: p.yaml}]\n");
    sandbox.write("east/p.yaml", format!("{PATCH}  replica: 2\n"));
    sandbox.write("west/kustomization.yaml", "resources: [../base]\nlabels:\n- pairs: {a: b c}\n");
    assert_eq!(
        findings(&sandbox, ""),
        ["east/p.yaml:5 error unknown-field", "west/kustomization.yaml:3 error label"]
    );
    assert_eq!(findings(&sandbox, "east/p.yaml"), ["east/p.yaml:5 error unknown-field"]);
}

#[test]
fn a_base_is_judged_only_as_its_overlays_complete_it() {
    let sandbox = overlays();
    sandbox.write("base/app.yaml", DEPLOYMENT.replace("image: example.com/till:1", "tty: true"));
    let patch = format!("{PATCH}  template: {{spec: {{containers: [{{name: app, image: a}}]}}}}\n");
    for root in ["east", "west"] {
        let kustomization = "resources: [../base]\npatches: [{path: p.yaml}]\n";
        sandbox.write(format!("{root}/kustomization.yaml"), kustomization);
        sandbox.write(format!("{root}/p.yaml"), &patch);
    }
    assert_eq!(findings(&sandbox, ""), [""; 0]);
}

#[test]
fn a_broken_root_is_a_finding_and_a_remote_one_is_unchecked() {
    let sandbox = overlays();
    sandbox.write("east/kustomization.yaml", "resources:\n- ../base\n- gone.yaml\n");
    sandbox.write(
        "west/kustomization.yaml",
        "resources:\n- https://example.invalid/a.git//b?ref=v1\n",
    );
    assert_eq!(findings(&sandbox, ""), ["east/kustomization.yaml:3 error build"]);
    sandbox.run("validate west").ok().says(&["1 root that this checkout cannot build"]);
}

#[test]
fn an_overlay_that_was_copied_out_of_git_without_its_base_is_unchecked() {
    let sandbox = Sandbox::new(&[("east/kustomization.yaml", "resources: [../base]\n")]);
    sandbox.run("validate east").ok().says(&["1 root that this checkout cannot build"]);
    sandbox.run("validate").exits(1);
    sandbox.write(".git/HEAD", "");
    sandbox.run("validate east").exits(1);
}

#[test]
fn a_crd_in_one_root_types_the_resources_of_another() {
    let sandbox = Sandbox::new(&[
        ("crds/kustomization.yaml", "resources: [crd.yaml]\n"),
        ("crds/crd.yaml", TILL_CRD),
        ("app/kustomization.yaml", "resources: [till.yaml]\n"),
        ("app/till.yaml", &object("example.com/v1 Till", "name: t", "drawers: two")),
    ]);
    assert_eq!(findings(&sandbox, ""), ["app/till.yaml:5 error type"]);
}

fn cluster(rest: &str) -> Sandbox {
    let app = DEPLOYMENT.replace("replicas: 1", "replicas: ${COUNT}");
    Sandbox::new(&[
        (".git/HEAD", ""),
        ("clusters/a/apps.yaml", &flux("apps", "./apps", rest)),
        ("apps/app.yaml", &app),
    ])
}

#[test]
fn flux_fills_in_the_variables_that_the_repository_holds() {
    let sandbox = cluster("targetNamespace: shop\n  postBuild: {substitute: {COUNT: '3'}}");
    let built = sandbox.run("build clusters/a/apps.yaml").ok().stdout;
    assert!(built.contains("  namespace: shop\nspec:\n  replicas: 3\n"), "{built}");
    assert_eq!(findings(&sandbox, ""), [""; 0]);
    let sandbox = cluster("postBuild: {substitute: {COUNT: three}}");
    assert_eq!(findings(&sandbox, ""), ["apps/app.yaml:6 error type"]);
    sandbox.run("validate").says(&["clusters/a/apps.yaml:10"]);
}

#[test]
fn a_variable_that_only_the_cluster_knows_stays() {
    let sandbox = cluster("postBuild: {substituteFrom: [{kind: Secret, name: hidden}]}");
    assert!(sandbox.run("build clusters/a/apps.yaml").ok().stdout.contains("replicas: ${COUNT}\n"));
    assert_eq!(findings(&sandbox, ""), [""; 0]);
}

#[test]
fn a_child_is_built_as_its_parent_patches_it() {
    let patch = r#"'[{"op": "add", "path": "/spec/namePrefix", "value": "Bad_"}]'"#;
    let renames = format!("[{{target: {{kind: Kustomization}}, patch: {patch}}}]");
    let sandbox = Sandbox::new(&[
        (".git/HEAD", ""),
        ("clusters/a/top.yaml", &flux("top", "./apps", &format!("patches: {renames}"))),
        ("apps/child.yaml", &flux("child", "./shop", "")),
        ("shop/map.yaml", &resource("till", "")),
    ]);
    assert_eq!(findings(&sandbox, ""), ["clusters/a/top.yaml:10 error name"]);
}

#[test]
fn an_application_with_a_path_here_is_a_root() {
    let spec = "spec:\n  project: default\n  destination: {name: in-cluster}\n  source:\n    \
        repoURL: https://example.com/a.git\n    path: east\n    kustomize: {nameSuffix: _x}";
    let sandbox = overlays();
    sandbox.write("argo/app.yaml", object("argoproj.io/v1alpha1 Application", "name: a", spec));
    assert_eq!(findings(&sandbox, ""), ["argo/app.yaml:11 error name"]);
}

#[test]
fn a_path_and_a_source_must_be_in_their_artifact() {
    let spec = "spec:\n  sources: [{alias: own, kind: GitRepository, name: flux-system}]\n  \
        artifacts: [{name: shop, copy: [{from: '@own/apps/**', to: '@artifact/all/'}]}]";
    let metadata = "name: g, namespace: flux-system";
    let generator = object("source.extensions.fluxcd.io/v1beta1 ArtifactGenerator", metadata, spec);
    for (source, path, expected) in [
        ("shop", "./all", "apps/m.yaml:4 error name"),
        ("shop", "./al", "clusters/a/apps.yaml:8 error build"),
        ("shp", "./all", "clusters/a/apps.yaml:9 warning dangling"),
    ] {
        let reference = format!("ExternalArtifact, name: {source}");
        let apps = flux("apps", path, "").replace("GitRepository, name: flux-system", &reference);
        let name = if source == "shop" && path == "./all" { "B_" } else { "m" };
        let sandbox = Sandbox::new(&[
            ("clusters/a/apps.yaml", &(apps + &generator)),
            ("apps/m.yaml", &resource(name, "")),
        ]);
        assert_eq!(findings(&sandbox, ""), [expected]);
    }
}

#[test]
fn an_app_that_is_left_out_is_no_cluster_of_its_own() {
    let sandbox = Sandbox::new(&[
        ("apps/kustomization.yaml", "resources: [one/ks.yaml]\n"),
        ("apps/one/ks.yaml", &flux("one", "./one", "")),
        ("apps/two/ks.yaml", &flux("two", "./two", "dependsOn: [{name: one}]")),
        ("one/m.yaml", &resource("one", "")),
        ("two/m.yaml", &resource("two", "")),
    ]);
    assert_eq!(findings(&sandbox, ""), ["apps/two/ks.yaml:3 warning unused-file"]);
}
