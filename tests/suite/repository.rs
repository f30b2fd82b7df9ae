//! `render --all`, and what goes to a cluster.

use crate::support::sandbox::{Sandbox, kptfile, resource};

const LABEL: &str = "image: set-labels, configMap: {app: shop}";
const LABELLED: &str = "  labels:\n    app: shop\n";

fn repository() -> Sandbox {
    let sandbox = Sandbox::new(&[(".gitignore", "build/\n")]);
    for folder in ["one", "one/x/sub", "two/deep", "build/copy"] {
        sandbox.write(format!("{folder}/Kptfile"), kptfile(&[LABEL]));
        sandbox.write(format!("{folder}/a.yaml"), resource("a", ""));
    }
    sandbox
}

#[test]
fn every_outermost_package_is_rendered_once_and_past_a_failure() {
    let sandbox = repository();
    let changed = "one/a.yaml\none/x/sub/a.yaml\ntwo/deep/a.yaml\n";
    assert_eq!(sandbox.run("render --all --check").exits(1).stdout, changed);
    assert_eq!(sandbox.run("render --all --check one/x two one .").exits(1).stdout, changed);

    sandbox.write("broken/Kptfile", kptfile(&["image: set-labels, configPath: gone.yaml"]));
    sandbox
        .run("render --all")
        .exits(2)
        .says(&["gone.yaml", "3 files changed, 3 unchanged, 0 skipped, 1 failed"]);
    for file in changed.lines() {
        assert_eq!(sandbox.read(file), resource("a", LABELLED));
    }
    assert_eq!(sandbox.read("build/copy/a.yaml"), resource("a", ""));
}

#[test]
#[cfg(unix)]
fn a_package_is_rendered_once_though_a_link_names_it_too() {
    let sandbox = repository();
    std::os::unix::fs::symlink("deep", sandbox.path("two/link")).unwrap();
    sandbox.run("render --all two/deep two/link").ok().says(&["1 file changed, 1 unchanged"]);
    assert_eq!(sandbox.read("two/deep/a.yaml"), resource("a", LABELLED));
}

#[test]
fn a_check_that_finds_no_package_fails() {
    let sandbox = Sandbox::new(&[("a.yaml", "a: 1\n")]);
    sandbox.run("render --all").ok().says(&["warning", "no package"]);
    sandbox.refuses("render --all --check", 2, &["no package"]);
    sandbox.refuses("render --all missing", 2, &["missing"]);
}

#[test]
fn a_render_that_changes_nothing_takes_a_line_for_each_package() {
    let sandbox = repository();
    sandbox.run("render --all").ok();
    let one = "Package \"one\" is up to date, after 2 function(s).\n";
    assert_eq!(sandbox.run("render one").ok().stderr, one);
    let two = "Package \"two/deep\" is up to date, after 1 function(s).\n";
    let counts = "0 files changed, 6 unchanged, 0 skipped, 0 failed\n";
    assert_eq!(sandbox.run("render --all").ok().stderr, [one, two, counts].concat());
    sandbox.run("render --verbose one").ok().says(&["[RUNNING]"]);
}

pub const NAMESPACE: &str = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: shop\n";

/// A package with one of each thing that a cluster does not take, and in the wrong order.
pub fn package_for_cluster() -> Sandbox {
    let annotated = |name: &str, lines: &str| {
        resource(name, &format!("  namespace: shop\n  annotations:\n{lines}"))
    };
    let steps = [
        "image: no-op, configPath: ./by-path.yaml",
        "image: no-op, configRef: {kind: ConfigMap, name: by-ref}",
    ];
    Sandbox::new(&[
        ("Kptfile", &kptfile(&[])),
        ("sub/Kptfile", &kptfile(&steps)),
        ("sub/by-path.yaml", &resource("by-path", "")),
        ("sub/by-ref.yaml", &resource("by-ref", "")),
        ("local.yaml", &annotated("local", "    config.kubernetes.io/local-config: 'true'\n")),
        ("kustomization.yaml", "patches:\n- path: patch.yaml\n"),
        ("patch.yaml", &resource("patch", "")),
        ("values.yaml", "replicas: 1\n"),
        (
            "a.yaml",
            &annotated("a", "    config.kubernetes.io/depends-on: /namespaces/shop/ConfigMap/b\n"),
        ),
        (
            "b.yaml",
            &annotated(
                "b",
                "    internal.kpt.dev/upstream-identifier: '|ConfigMap|shop|b'\n    config.kubernetes.io/index: '0'\n",
            ),
        ),
        ("z.yaml", NAMESPACE),
    ])
}

#[test]
fn a_cluster_gets_only_what_it_takes_and_in_the_order_to_apply_it() {
    let sandbox = package_for_cluster();
    let wanted =
        [NAMESPACE, &resource("b", "  namespace: shop\n"), &sandbox.read("a.yaml")].join("---\n");
    for command in ["source", "render", "render --all", "eval -i no-op"] {
        assert_eq!(sandbox.run(&format!("{command} -o apply")).ok().stdout, wanted, "{command}");
    }
    sandbox.write("b.yaml", sandbox.read("a.yaml").replace("name: a", "name: b"));
    sandbox.refuses("source -o apply", 2, &["b.yaml:7", "depends on itself"]);
}

#[test]
fn a_subpackages_resource_is_not_taken_for_its_parents_config() {
    let sandbox = Sandbox::new(&[
        ("Kptfile", &kptfile(&["image: apply-setters, configRef: {kind: ConfigMap, name: c}"])),
        ("deep/down/c.yaml", &resource("c", "data: {v: mine}\n")),
        ("sub/Kptfile", &kptfile(&[])),
        ("sub/c.yaml", &resource("c", "data: {v: theirs}\n")),
    ]);
    let theirs = sandbox.read("sub/c.yaml");
    for command in ["source", "render"] {
        assert_eq!(sandbox.run(&format!("{command} -o apply")).ok().stdout, theirs, "{command}");
    }
    sandbox.run("set v=new").ok();
    assert_eq!(sandbox.read("deep/down/c.yaml"), resource("c", "data: {v: new}\n"));
    assert_eq!(sandbox.read("sub/c.yaml"), theirs);
}

#[test]
fn a_lists_items_go_to_a_cluster_each_in_its_place() {
    let list = "\
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: a
  data:
    k: \"yes\"
- {apiVersion: kpt.dev/v1, kind: Kptfile, metadata: {name: local}}
- apiVersion: v1
  kind: Namespace
  metadata:
    name: shop
";
    let context = resource("kptfile.kpt.dev", "data: {name: shop}\n");
    let sandbox = Sandbox::new(&[("a.yaml", list), ("package-context.yaml", &context)]);
    let wanted = [NAMESPACE, &resource("a", "data:\n  k: \"yes\"\n")].join("---\n");
    assert_eq!(sandbox.run("source -o apply").ok().stdout, wanted);
    sandbox.write("a.yaml", list.replace("name: shop", "title: shop"));
    sandbox.refuses("source -o apply", 2, &["a.yaml:11", "metadata.name"]);
}

#[test]
fn several_packages_go_to_a_cluster_together_or_not_at_all() {
    let sandbox = Sandbox::new(&[
        ("a/Kptfile", &kptfile(&[])),
        ("a/a.yaml", &resource("a", "")),
        ("b/Kptfile", &kptfile(&[])),
        ("b/b.yaml", NAMESPACE),
    ]);
    assert_eq!(
        sandbox.run("render --all -o apply").ok().stdout,
        [NAMESPACE, &resource("a", "")].join("---\n")
    );
    sandbox.write("b/Kptfile", "kind: Other\n");
    assert_eq!(sandbox.run("render --all -o apply").exits(2).stdout, "");
}

#[test]
fn every_override_that_matches_applies_in_its_order() {
    let overrides = [
        ("'apps/**'", 3),
        ("[other, 'apps/*/shop']", 4),
        ("'*.yml'", 5),
        ("'./{a/b,c}.yaml'", 6),
        ("['apps/x/', '!keep.yaml']", 7),
    ];
    let config: String = overrides
        .iter()
        .map(|(files, indent)| format!("- {{files: {files}, indent: {indent}}}\n"))
        .collect();
    let sandbox = Sandbox::new(&[(".yamlkeep.yaml", &format!("overrides:\n{config}"))]);
    let files = [
        ("apps/a.yaml", 3),
        ("apps/y/shop/a.yaml", 4),
        ("apps/a.yml", 5),
        ("c.yaml", 6),
        ("apps/x/a.yaml", 7),
        ("apps/x/keep.yaml", 3),
        ("shop/a.yaml", 2),
    ];
    files.iter().for_each(|(name, _)| sandbox.write(name, "a:\n b: 1\n"));
    sandbox.run("fmt").ok();
    for (name, indent) in files {
        assert_eq!(sandbox.read(name), format!("a:\n{:indent$}b: 1\n", ""), "{name}");
    }
}
