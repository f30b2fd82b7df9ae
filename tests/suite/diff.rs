//! `diff`, in repositories that the real git has made.

use crate::support::gitops::{DEPLOYMENT, flux, object, overlays};
use crate::support::sandbox::{Sandbox, kptfile, resource};

const COMMIT: &str = "git add -A && git -c user.name=t -c user.email=t@example.com commit -qm c";

fn committed(sandbox: Sandbox) -> Sandbox {
    sandbox.shell(&format!("git init -qb main && {COMMIT}")).ok();
    sandbox
}

#[test]
#[ignore = "needs git"]
fn a_change_to_a_base_is_shown_once_with_its_line() {
    let sandbox = committed(overlays());
    sandbox.write("base/app.yaml", DEPLOYMENT.replace("till:1", "till:2"));
    let before = sandbox.files();
    assert_eq!(
        sandbox.run("diff --exit-code").exits(1).stdout,
        "~ Deployment east/till  in east\n~ Deployment west/till  in west\n    \
         spec.template.spec.containers[name=app].image: \
         example.com/till:1 -> example.com/till:2  # base/app.yaml:15\n"
    );
    assert!(sandbox.files() == before, "the work tree or the index has changed");
}

#[test]
#[ignore = "needs git"]
fn comments_order_quotes_and_line_ends_are_no_change() {
    let sandbox = committed(overlays());
    let respelt = DEPLOYMENT.replace("  replicas: 1\n", "").replace("name: app", "name: 'app' # x");
    sandbox.write("base/app.yaml", format!("{respelt}  replicas: 1\n").replace('\n', "\r\n"));
    assert_eq!(sandbox.run("diff --exit-code").ok().says(&["No resource changes"]).stdout, "");
}

#[test]
#[ignore = "needs git"]
fn a_new_hash_is_one_change_and_a_secret_is_never_shown() {
    let generator =
        |value: &str| format!("secretGenerator:\n- name: keys\n  literals: [pin={value}]\n");
    let sandbox = committed(Sandbox::new(&[("kustomization.yaml", &generator("swordfish"))]));
    sandbox.write("kustomization.yaml", generator("barracuda"));
    for format in ["text", "json", "markdown"] {
        let run = sandbox.run(&format!("diff --output-format {format}")).ok();
        let run = run.says(&["0 resources added, 0 removed and 1 changed"]);
        assert!(run.stdout.contains("data.pin"), "{}", run.stdout);
        for secret in ["swordfish", "barracuda", "c3dvcmRmaXNo", "YmFycmFjdWRh"] {
            assert!(!run.stdout.contains(secret), "{}", run.stdout);
        }
    }
}

#[test]
#[ignore = "needs git"]
fn what_hurts_is_marked() {
    let sandbox = committed(Sandbox::new(&[
        ("kustomization.yaml", "resources:\n- app.yaml\n- space.yaml\n"),
        ("app.yaml", DEPLOYMENT),
        ("space.yaml", &object("v1 Namespace", "name: shop", "")),
    ]));
    sandbox.write("kustomization.yaml", "resources:\n- app.yaml\n");
    sandbox.write("app.yaml", DEPLOYMENT.replace("app: till", "app: shop"));
    let shown = sandbox.run("diff").ok().says(&["2 marked with !"]).stdout;
    assert!(
        shown.contains("# app.yaml:8\n!   the API server will not update this field\n"),
        "{shown}"
    );
    assert!(shown.contains("- Namespace shop  in .\n    # was kustomization.yaml:3\n!"), "{shown}");
}

#[test]
#[ignore = "needs git"]
fn three_dots_leave_out_what_the_other_branch_did() {
    let sandbox = committed(overlays());
    sandbox.shell("git checkout -qb topic && echo 'namePrefix: a-' >>east/kustomization.yaml").ok();
    sandbox.shell(&format!("{COMMIT} && git checkout -q main && rm -r west && {COMMIT}")).ok();
    sandbox
        .run("diff main...topic")
        .ok()
        .says(&["1 resource added, 1 removed and 0 changed, in 1 root"]);
    sandbox.run("diff main..topic").ok().says(&["2 resources added, 1 removed"]);
    sandbox.refuses("diff no-such-branch", 2, &["no-such-branch"]);
}

#[test]
#[ignore = "needs git"]
fn a_root_that_no_longer_builds_fails_the_run() {
    let sandbox = committed(overlays());
    sandbox.shell("rm base/app.yaml").ok();
    sandbox.run("diff").exits(2).says(&["base/kustomization.yaml:2:", "2 failed to build"]);
}

#[test]
#[ignore = "needs git"]
fn changes_are_grouped_by_cluster_and_stay_text_in_markdown() {
    let sandbox = committed(Sandbox::new(&[
        ("clusters/a/apps.yaml", &flux("apps", "./apps", "")),
        ("clusters/b/apps.yaml", &flux("apps", "./apps", "")),
        ("apps/map.yaml", &resource("till", "data: {a: b}\n")),
    ]));
    sandbox.write("apps/map.yaml", resource("till", "data: {a: '```<b>'}\n"));
    let section = |cluster: &str| {
        format!(
            "\n````diff\n@@ Cluster clusters/{cluster} @@\n~ ConfigMap till  in apps (apps)\n    \
             data.a: b -> \"```<b>\"  # apps/map.yaml:5\n````\n"
        )
    };
    let head = "### yamlkeep diff\n\n0 resources added, 0 removed and 2 changed, in 2 roots.\n";
    assert_eq!(
        sandbox.run("diff --output-format markdown").ok().stdout,
        [head, &section("a"), &section("b")].concat()
    );
}

#[test]
#[ignore = "needs git"]
fn a_package_is_compared_as_it_renders() {
    let labels =
        |tier: &str| kptfile(&[&format!("image: set-labels:v0.2, configMap: {{tier: {tier}}}")]);
    let sandbox =
        committed(Sandbox::new(&[("p/Kptfile", &labels("a")), ("p/m.yaml", &resource("m", ""))]));
    sandbox.write("p/Kptfile", labels("b"));
    assert_eq!(
        sandbox.run("diff").ok().stdout,
        "~ ConfigMap m  in p\n    metadata.labels.tier: a -> b  # p/Kptfile:9\n"
    );
}

#[test]
#[ignore = "needs git"]
fn a_broken_cluster_fails_and_removes_nothing() {
    let apps = flux("apps", "./apps", "");
    let sandbox = committed(Sandbox::new(&[
        ("clusters/a/apps.yaml", &apps),
        ("apps/m.yaml", &resource("m", "")),
    ]));
    for broken in [format!("{apps}a: [\n"), apps.repeat(2)] {
        sandbox.write("clusters/a/apps.yaml", broken);
        assert_eq!(sandbox.run("diff").exits(2).says(&["1 failed to build"]).stdout, "");
        assert_ne!(sandbox.run("validate").code, Some(0));
    }
}

#[test]
#[ignore = "needs git"]
fn a_misplaced_secret_is_hidden_and_a_manifest_outside_roots_is_counted() {
    let secret = |rest: &str| object("v1 Secret", "name: s", rest);
    let sandbox = committed(Sandbox::new(&[
        ("a/kustomization.yaml", "resources: [s.yaml]\n"),
        ("a/s.yaml", &secret("stringData: {pin: old}")),
    ]));
    sandbox.write("a/s.yaml", secret("stringdata: {pin: swordfish}\nkey: swordfish"));
    sandbox.write("plain.yaml", resource("m", ""));
    let shown = sandbox.run("diff").ok().says(&["no root reads 1 changed manifest"]).stdout;
    assert!(shown.contains("stringdata: added") && !shown.contains("swordfish"), "{shown}");
}
