//! Checks that need other programs or the shared data. `.ci/run` provides them and runs these.

use std::path::{Path, PathBuf};

use crate::faults::package_with_a_large_file;
use crate::reconcile_git;
use crate::support::oracle::Oracle;
use crate::support::promises;
use crate::support::sandbox::{Sandbox, kptfile, project, resource};

const COMMIT_ALL: &str =
    "git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm t";

fn shared_files(folder: &str, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(project("../shared/data").join(folder))
        .sort_by_file_name()
        .into_iter();
    let files: Vec<PathBuf> =
        entries.map(|entry| entry.unwrap().into_path()).filter(|path| is_wanted(path)).collect();
    assert!(files.len() > 40, "{folder}");
    files
}

/// The data of every YAML file below a folder.
fn data_in(sandbox: &Sandbox, folder: &str) -> Vec<(String, Vec<yamlkeep::yaml::Value>)> {
    let read = |(name, bytes): (String, Vec<u8>)| {
        (name, promises::data(std::str::from_utf8(&bytes).unwrap()).unwrap())
    };
    sandbox.files_in(folder).into_iter().map(read).collect()
}

#[test]
#[ignore = "needs the shared data"]
fn every_style_keeps_data_and_comments_over_the_shared_data() {
    let mut oracle = Oracle::skipping_at_most(0);
    for path in shared_files("corpus", yamlkeep::host::files::has_yaml_name) {
        let name = path.display().to_string();
        let text = yamlkeep::host::files::read(&path).unwrap().into_text();
        if yamlkeep::yaml::parse(&text).is_ok() {
            oracle.prove(&name, &text, &promises::STYLES);
        } else {
            oracle.skip(&name, "we refuse it");
        }
    }
}

#[test]
#[ignore = "needs the shared data"]
fn the_formatters_shortcuts_hold_over_the_shared_data() {
    let files = shared_files("", yamlkeep::host::files::has_yaml_name);
    let sources = files.iter().filter_map(|path| yamlkeep::host::files::read(path).ok());
    for source in sources {
        for options in crate::skim::STYLES.map(promises::options) {
            promises::takes_sound_shortcuts(source.text(), &options);
        }
    }
}

#[test]
#[ignore = "needs the shared data and yq"]
fn a_function_that_changes_no_data_changes_no_byte_of_the_shared_data() {
    for kptfile in shared_files("corpus", |path| path.ends_with("Kptfile")) {
        let sandbox = Sandbox::new(&[]);
        sandbox.copy(kptfile.parent().unwrap(), "p");
        sandbox.refuses("eval p --exec cat", 0, &[]);
        sandbox.refuses("eval p --exec \"yq -o json 'sort_keys(..)'\"", 0, &[]);
    }
}

#[test]
#[ignore = "needs the shared data"]
fn a_second_render_changes_nothing_in_the_shared_data() {
    for case in shared_files("conformance", |path| path.ends_with("case.json")) {
        let sandbox = Sandbox::new(&[]);
        sandbox.copy(&case.with_file_name("input"), "");
        // What a script does a second time is the script's affair.
        let has_script = sandbox
            .files()
            .values()
            .any(|bytes| String::from_utf8_lossy(bytes).contains("starlark"));
        if !has_script && sandbox.run("render").code == Some(0) {
            assert_eq!(sandbox.run("render --diff").stdout, "", "{case:?}");
        }
    }
}

#[test]
#[ignore = "needs kustomize"]
fn sort_gives_the_order_of_kustomize_build() {
    let types = [
        "v1 Namespace",
        "v1 ConfigMap",
        "v1 Service",
        "v1 Pod",
        "apps/v1 Deployment",
        "apps/v1 DaemonSet",
        "apps/v1beta1 DaemonSet",
        "apps.example.com/v1 Till",
        "batch/v1 Job",
        "x.io/v1 Namespace",
        "x.io/v1 Service",
        "admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration",
    ];
    let mut documents = Vec::new();
    for (api_version, kind) in types.map(|it| it.split_once(' ').unwrap()) {
        let is_cluster_scoped =
            kind.ends_with("Configuration") || (api_version, kind) == ("v1", "Namespace");
        for namespace in
            ["", "app", "app-x", "zed"].iter().take(if is_cluster_scoped { 1 } else { 4 })
        {
            let namespace = if namespace.is_empty() {
                String::new()
            } else {
                format!("  namespace: {namespace}\n")
            };
            let names = ["till", "till-one", "till.two", "a10", "a2", "z", "tillage", "b-1"];
            documents.extend(names.map(|name| format!("apiVersion: {api_version}\nkind: {kind}\nmetadata:\n  name: {name}\n{namespace}")));
        }
    }
    fastrand::Rng::with_seed(7).shuffle(&mut documents);
    let sandbox = Sandbox::new(&[
        ("all.yaml", &documents.join("---\n")),
        ("kustomization.yaml", "resources: [all.yaml]\n"),
    ]);
    let built = sandbox.shell("kustomize build .").ok().stdout;
    sandbox.run("sort all.yaml").ok();
    assert!(documents.len() > 300 && sandbox.read("all.yaml") == built);
}

#[test]
#[ignore = "needs kustomize"]
fn kustomize_runs_our_functions() {
    let function = "  annotations:\n    config.kubernetes.io/function: 'exec: {path: ./fn.sh}'\ndata: {app: shop}\n";
    let sandbox = Sandbox::new(&[
        ("a.yaml", &resource("a", "")),
        ("t.yaml", &resource("t", function)),
        ("kustomization.yaml", "resources: [a.yaml]\ntransformers: [t.yaml]\n"),
        ("fn.sh", "#!/bin/sh\nexec yamlkeep function set-labels\n"),
    ]);
    let built = sandbox
        .shell("chmod +x fn.sh; kustomize build --enable-alpha-plugins --enable-exec .")
        .ok()
        .stdout;
    assert_eq!(
        built,
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  labels:\n    app: shop\n  name: a\n"
    );
}

#[test]
#[ignore = "needs kpt and yq"]
fn kpt_and_we_give_the_same_data_for_exec_pipelines() {
    let generate = r#"yq '.items += [{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "made", "namespace": "n1"}}]'"#;
    let sandbox = Sandbox::new(&[
        ("generate.sh", generate),
        ("drop.sh", r#"yq 'del(.items[] | select(.metadata.name == "gone"))'"#),
    ]);
    let label = "exec: yamlkeep function set-labels, configMap: {app: shop}, selectors: [{kind: ConfigMap}], exclude: [{name: b}]";
    for folder in ["ours", "theirs"] {
        sandbox.write(
            format!("{folder}/Kptfile"),
            kptfile(&[
                label,
                "exec: sh drop.sh",
                "exec: yamlkeep function set-namespace, configPath: c.yaml",
            ]),
        );
        sandbox.write(format!("{folder}/c.yaml"), resource("c", "data: {namespace: n2}\n"));
        sandbox.write(
            format!("{folder}/a.yaml"),
            [resource("a", "# c\n"), resource("gone", ""), resource("b", "")].join("---\n"),
        );
        sandbox.write(
            format!("{folder}/x/sub/Kptfile"),
            kptfile(&["exec: sh generate.sh", "exec: sed s/old/new/, selectors: [{name: d}]"]),
        );
        sandbox.write(
            format!("{folder}/x/sub/d.yaml"),
            [resource("d", "k: old\n"), resource("e", "k: old\n")].join("---\n"),
        );
        sandbox
            .write(format!("{folder}/x/sub/gone.yaml"), resource("gone", "  namespace: other\n"));
    }
    sandbox.shell("kpt fn render theirs --allow-exec && yamlkeep render ours --allow-exec").ok();
    let without_status = |folder| {
        data_in(&sandbox, folder)
            .into_iter()
            .filter(|(name, _)| name != "Kptfile")
            .collect::<Vec<_>>()
    };
    assert_eq!(without_status("ours"), without_status("theirs"));
    assert!(sandbox.read("ours/x/sub/n1/secret_made.yaml").contains("namespace: n2"));
}

#[test]
#[ignore = "needs kpt"]
fn kpt_can_stand_at_any_position_in_a_pipe() {
    let text = |rest: &str| format!("# header\n{}l:\n  - x # c\n", resource("a", rest));
    let sandbox = Sandbox::new(&[("p/d/a.yaml", &text("k: old\n"))]);
    for choice in 0..8 {
        let [source, eval, sink] =
            [1, 2, 4].map(|bit| if choice & bit == 0 { "yamlkeep" } else { "kpt" });
        sandbox.shell(&format!("{source} fn source p | {eval} fn eval - --exec 'sed s/old/new/' | {sink} fn sink out{choice}")).ok();
        assert_eq!(
            sandbox.read(&format!("out{choice}/d/a.yaml")),
            text("k: new\n"),
            "{source} {eval} {sink}"
        );
    }
}

#[test]
#[ignore = "needs kpt"]
fn kpt_runs_our_functions_with_no_comment_doubled_and_no_package_confused() {
    let sandbox = Sandbox::new(&[
        ("Kptfile", &kptfile(&["exec: yamlkeep function gen-pkg-context"])),
        ("sub/Kptfile", &kptfile(&[])),
    ]);
    for (name, header) in
        [("a", "# one\n# two\n"), ("b", "# licence\n\n"), ("c", "# licence\n\n# own\n")]
    {
        sandbox.write(format!("{name}.yaml"), header.to_owned() + &resource(name, ""));
    }
    sandbox.shell("kpt fn eval --exec cat").ok();
    let before = ["a.yaml", "b.yaml", "c.yaml"].map(|name| sandbox.read(name));
    sandbox.shell("kpt fn render --allow-exec && kpt fn render --allow-exec").ok();
    assert_eq!(["a.yaml", "b.yaml", "c.yaml"].map(|name| sandbox.read(name)), before);
    assert_eq!(sandbox.read("package-context.yaml"), sandbox.read("sub/package-context.yaml"));
}

#[test]
#[ignore = "needs kpt"]
fn kpt_leaves_the_kustomize_style_alone() {
    let body = "spec:\n    l:\n        # c\n        -   a: { x: [ 1,\n                2 ] }   # d\n        -\n            b:\n                two\n                lines\n    t: |\n          x\n    q: \"a\\\n        b\"\n";
    let sandbox = Sandbox::new(&[("a.yaml", &resource("a", body))]);
    sandbox.run("fmt --style kustomize").ok();
    let formatted = sandbox.read("a.yaml");
    sandbox.shell("kpt fn eval --exec cat").ok();
    assert_eq!(sandbox.read("a.yaml"), formatted);
}

#[test]
#[ignore = "needs podman, and the images that .ci/run makes"]
fn a_container_runs_as_nobody_with_no_network_and_is_stopped_on_a_timeout() {
    let sandbox = Sandbox::new(&[
        ("Kptfile", &kptfile(&["image: localhost/yamlkeep-test, tag: ~1.2"])),
        ("a.yaml", &resource("a", "who:   'USER' # c\nnet: LINKS\n")),
    ]);
    sandbox
        .shell("KRM_FN_RUNTIME=podman yamlkeep render --image-pull-policy never")
        .ok()
        .says(&["localhost/yamlkeep-test:v1.2.3"]);
    assert_eq!(sandbox.read("a.yaml"), resource("a", "who:   'nobody' # c\nnet: none\n"));
    sandbox.shell("KRM_FN_RUNTIME=podman yamlkeep eval -i localhost/yamlkeep-test:v1.2.3 --image-pull-policy never -e NAP=600 --timeout 5s").exits(1).says(&["did not finish"]);
    assert_eq!(sandbox.shell("podman ps --all --quiet --filter name=yamlkeep-").ok().stdout, "");
}

#[test]
#[ignore = "needs git"]
fn reconcile_repairs_files_against_a_commit_of_real_git() {
    let sandbox = Sandbox::new(&reconcile_git::COMMITTED);
    sandbox.shell(COMMIT_ALL).ok();
    reconcile_git::edit_and_repair(&sandbox, |arguments| sandbox.run(arguments));
}

#[test]
#[ignore = "needs git and yq"]
fn git_applies_our_diffs_and_reconcile_repairs_what_yq_did() {
    let text = "# top\n\nlist:\n- 'a'   # c\n\nn:    1\n";
    let sandbox = Sandbox::new(&[("d/a b.yaml", text), ("d/crlf.yaml", "a:   1\r\nb: 2")]);
    sandbox.shell(COMMIT_ALL).ok();
    sandbox.shell("cd d && yq -i '.n = 2' 'a b.yaml' && yamlkeep reconcile --git HEAD").ok();
    assert_eq!(sandbox.read("d/a b.yaml"), text.replace('1', "2"));
    sandbox.refuses("reconcile --git=--output=x", 2, &["cannot find the commit"]);
    sandbox.shell("yamlkeep fmt --diff | git apply && yamlkeep fmt --check").ok();
}

#[test]
#[ignore = "needs the right to mount a small file system"]
fn a_full_disk_changes_nothing_and_leaves_nothing() {
    let sandbox = package_with_a_large_file();
    let script = "mkdir small && mount -t tmpfs -o size=400k none small && cp -r p small && { yamlkeep render small/p; echo $?; yamlkeep fmt small/p/z.yaml; echo $?; diff -r p small/p; }";
    sandbox.write("script.sh", script);
    assert_eq!(
        sandbox
            .shell("unshare --map-root-user --mount sh script.sh")
            .ok()
            .says(&["no space left"])
            .stdout,
        "2\n2\n"
    );
}

#[test]
#[ignore = "needs git"]
fn a_walk_hides_what_git_hides() {
    let sandbox = Sandbox::new(&[
        (".gitignore", "/top.yaml\n*.gen.yaml\nout/\na/b/skip.yaml\n[bad\n"),
        ("a/.gitignore", "!keep.gen.yaml\n/own.yaml\nb/deep/\n"),
    ]);
    for folder in ["", "a/", "a/b/", "a/b/deep/", "a/out/", "c/"] {
        for name in ["top", "x.gen", "keep.gen", "skip", "own"] {
            sandbox.write(format!("{folder}{name}.yaml"), "a:   1\n");
        }
    }
    sandbox.shell("git init -q").ok();
    for (start, path) in [(".", "."), (".", "a"), ("a", "."), ("a", "b"), ("c", "../a/b")] {
        let listed = |command: &str| {
            let script =
                format!("cd {start} && {command} {path} | grep yaml | sed 's,^\\./,,' | sort");
            sandbox.shell(&script).stdout
        };
        let by_git = listed("git ls-files --others --exclude-standard");
        assert!(by_git.lines().count() > 2);
        assert_eq!(listed("yamlkeep fmt --check"), by_git, "{path} from {start}");
    }
}
