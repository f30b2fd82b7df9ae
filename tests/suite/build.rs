//! `build`, for local kustomizations.
//!
//! A case in `testdata/overlays` is one text: a sentence, and then each file under `-- NAME --`.
//! Its `stdout` is what kustomize prints, which `.ci/run` checks too, and its `stderr` is ours.

use yamlkeep::yaml::{self, Audience, Reading, Value};

use crate::support::sandbox::{Sandbox, finish, project, resource};

struct Case {
    name: String,
    sandbox: Sandbox,
    stdout: String,
    stderr: String,
}

fn cases() -> Vec<Case> {
    let heading = regex::Regex::new(r"(?m)^-- (\S+) --\n").unwrap();
    let mut cases = Vec::new();
    for entry in std::fs::read_dir(project("testdata/overlays")).unwrap().map(Result::unwrap) {
        let text = std::fs::read_to_string(entry.path()).unwrap();
        let names = heading.captures_iter(&text).map(|it| it.get(1).unwrap().as_str());
        let mut files: Vec<(&str, &str)> = names.zip(heading.split(&text).skip(1)).collect();
        let [stderr, stdout] = [(); 2].map(|()| files.pop().unwrap().1.to_owned());
        let name = entry.file_name().into_string().unwrap();
        cases.push(Case { name, sandbox: Sandbox::new(&files), stdout, stderr });
    }
    assert!(cases.len() > 20);
    cases
}

fn config_map(name: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n")
}

#[test]
fn each_case_gives_its_bytes_and_its_reports() {
    for Case { name, sandbox, stdout, stderr } in cases() {
        let run = sandbox.run("build").exits(if name.starts_with("error") { 2 } else { 0 });
        assert_eq!(run.stdout, stdout, "{name}");
        assert_eq!(run.stderr, stderr, "{name}");
    }
}

#[test]
#[ignore = "needs kustomize"]
fn each_case_has_the_bytes_of_kustomize() {
    for Case { name, sandbox, stdout, .. } in cases() {
        let run = finish(sandbox.command("kustomize").arg("build"), b"");
        assert_eq!(run.exits(i32::from(name.starts_with("error"))).stdout, stdout, "{name}");
    }
}

#[test]
fn kept_comments_change_no_data() {
    // go-yaml indents what follows a line separator, which only YAML 1.1 reads back as it was.
    let is_readable = |case: &Case| !case.stdout.is_empty() && !case.stdout.contains('\u{2028}');
    for Case { name, sandbox, stdout, .. } in cases().into_iter().filter(is_readable) {
        let kept = sandbox.run("build --keep-comments").ok().stdout;
        let data = |text: String| {
            let tree = yaml::parse(text).unwrap();
            Value::seq(tree.roots().map(|root| Value::of(root, Reading::Kubernetes).unwrap()))
        };
        assert!(Audience::Kubernetes.accepts(&data(kept.clone()), &data(stdout)), "{name}: {kept}");
    }
}

fn shop() -> Sandbox {
    Sandbox::new(&[
        ("base/kustomization.yaml", "resources: [web.yaml]\n"),
        (
            "base/web.yaml",
            "# The shop.\nkind: Pod\napiVersion: v1\nmetadata:\n  name: 'web'\n\nspec:\n  containers:\n    \
             - name: web  # main\n      image: web\n      args:\n        - |\n          one\n          two\n",
        ),
        (
            "prod/kustomization.yaml",
            "resources: [../base]\nnamespace: prod\nimages:\n  - name: web\n    newTag: v2\npatches:\n  - patch: |\n      \
             kind: Pod\n      apiVersion: v1\n      metadata: {name: web}\n      spec:\n        # For the DNS.\n        hostname: shop\n",
        ),
    ])
}

#[test]
fn comments_come_from_bases_and_patches() {
    assert_eq!(
        shop().run("build --keep-comments prod").ok().stdout,
        "# The shop.\nkind: Pod\napiVersion: v1\nmetadata:\n  name: 'web'\n  namespace: prod\n\nspec:\n  containers:\n    \
         - name: web  # main\n      image: web:v2\n      args:\n        - |\n          one\n          two\n  \
         # For the DNS.\n  hostname: shop\n"
    );
}

#[test]
fn blame_gives_each_line_the_one_that_set_it() {
    assert_eq!(
        shop().run("build --blame prod").ok().stdout,
        "\
base/web.yaml:3            | apiVersion: v1
base/web.yaml:2            | kind: Pod
base/web.yaml:4            | metadata:
base/web.yaml:5            |   name: web
prod/kustomization.yaml:2  |   namespace: prod
base/web.yaml:7            | spec:
base/web.yaml:8            |   containers:
base/web.yaml:11           |   - args:
base/web.yaml:12           |     - |
base/web.yaml:13           |       one
base/web.yaml:14           |       two
prod/kustomization.yaml:5  |     image: web:v2
base/web.yaml:9            |     name: web
prod/kustomization.yaml:13 |   hostname: shop
"
    );
}

#[test]
fn files_give_the_same_however_they_were_saved() {
    let clean = shop().run("build prod").ok().stdout;
    let saves: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.replace('\n', "\r\n").into_bytes(),
        |text| format!("\u{feff}{text}").into_bytes(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for save in saves {
        let sandbox = shop();
        sandbox.files().keys().for_each(|name| sandbox.write(name, save(&sandbox.read(name))));
        assert_eq!(sandbox.run("build prod").ok().stdout, clean);
    }
}

#[test]
fn a_text_that_ends_its_file_gets_no_line_break() {
    let sandbox = Sandbox::new(&[
        ("kustomization.yaml", "resources: [a.yaml]"),
        ("a.yaml", &(config_map("a") + "z: |\n  a\n  b")),
    ]);
    assert_eq!(sandbox.run("build").ok().stdout, config_map("a") + "z: |-\n  a\n  b\n");
}

#[test]
fn one_broken_root_does_not_stop_the_others() {
    let sandbox = Sandbox::new(&[
        ("base/kustomization.yaml", "resources: [a.yaml]\n"),
        ("base/a.yaml", &config_map("a")),
        ("part/kustomization.yaml", "kind: Component\nnamePrefix: x-\n"),
        ("one/kustomization.yaml", "resources: [../base]\n"),
        ("broken/kustomization.yaml", "resources: [../base, gone.yaml]\n"),
        ("two/kustomization.yaml", "resources: [../base]\nnamePrefix: b-\n"),
    ]);
    let run = sandbox.run("build --all").exits(2).says(&["broken/kustomization.yaml:1:22"]);
    assert_eq!(
        run.stdout,
        format!("# Root: one\n{}---\n# Root: two\n{}", config_map("a"), config_map("b-a"))
    );
    sandbox.refuses("build --all -o out.yaml", 2, &["gone.yaml"]);
    sandbox.refuses("build --all part", 2, &["no kustomization"]);
}

#[test]
fn strict_fails_on_a_warning_and_prints_nothing() {
    let sandbox = Sandbox::new(&[
        ("kustomization.yaml", "resources: [a.yaml]\nimages: [{name: a}]\n"),
        ("a.yaml", &config_map("a")),
    ]);
    assert_eq!(sandbox.run("build").ok().says(&["warning: no image"]).stdout, config_map("a"));
    assert_eq!(sandbox.run("build --strict").exits(1).says(&["error: no image"]).stdout, "");
}

#[test]
fn output_goes_to_a_file_or_a_folder() {
    let sandbox = shop();
    let stream = sandbox.run("build prod").ok().stdout;
    sandbox.write("out/old.yaml", "");
    sandbox.run("build prod -o out").ok();
    sandbox.run("build prod -o out/all").ok();
    assert_eq!(
        sandbox.files_in("out").keys().collect::<Vec<_>>(),
        ["all", "old.yaml", "v1_pod_web.yaml"]
    );
    assert_eq!(
        [sandbox.read("out/all"), sandbox.read("out/v1_pod_web.yaml")],
        [stream.as_str(); 2]
    );
    sandbox.write("base/web.yaml", resource("../../escaped", ""));
    sandbox.refuses("build base -o out", 2, &["cannot be the name"]);
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_out_of_the_folder() {
    let sandbox = Sandbox::new(&[
        ("in/kustomization.yaml", "resources: [link/a.yaml]\n"),
        ("out/a.yaml", &config_map("a")),
    ]);
    std::os::unix::fs::symlink("../out", sandbox.path("in/link")).unwrap();
    sandbox.refuses("build in", 2, &["outside this kustomization's folder"]);
    assert_eq!(
        sandbox.run("build in --load-restrictor LoadRestrictionsNone").ok().stdout,
        config_map("a")
    );
}

#[test]
fn what_multiplies_without_end_is_refused() {
    let sandbox = Sandbox::new(&[("0/kustomization.yaml", "kind: Component\nresources: []\n")]);
    for layer in 1..40 {
        let below = format!("../{}", layer - 1);
        sandbox.write(
            format!("{layer}/kustomization.yaml"),
            format!("kind: Component\ncomponents: [{below}, {below}]\n"),
        );
    }
    sandbox.refuses("build 39", 2, &["limit of 10000 components"]);

    sandbox.write("a.yaml", config_map("a") + "list: [1]\n");
    let copies = "      - {op: copy, from: /list, path: /list/-}\n".repeat(60);
    sandbox.write(
        "kustomization.yaml",
        format!("resources: [a.yaml]\npatches:\n  - target: {{}}\n    patch: |\n{copies}"),
    );
    sandbox.refuses("build", 2, &["limit"]);
}

#[test]
#[ignore = "slow"]
fn overlays_that_double_or_nest_are_refused() {
    let sandbox = Sandbox::new(&[
        ("0/kustomization.yaml", "resources: [a.yaml]\n"),
        ("0/a.yaml", &config_map("a")),
    ]);
    for layer in 1..40 {
        sandbox.write(format!("{layer}/kustomization.yaml"), "resources: [a, b]\n");
        for side in ["a", "b"] {
            sandbox.write(
                format!("{layer}/{side}/kustomization.yaml"),
                format!("resources: [../../{}]\nnamePrefix: {side}\n", layer - 1),
            );
        }
    }
    sandbox.refuses("build 39", 2, &["limit"]);
    for layer in 1..1100 {
        sandbox.write(
            format!("{layer}/kustomization.yaml"),
            format!("resources: [../{}]\n", layer - 1),
        );
    }
    sandbox.run("build 900").ok();
    sandbox.refuses("build 1099", 2, &["limit of 1000"]);
}
