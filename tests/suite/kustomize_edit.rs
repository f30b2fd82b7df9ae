//! `yamlkeep kustomize`: its edits to the byte, and the ways in which it stands in for kustomize.

use crate::support::sandbox::{Sandbox, finish, resource};

const FILE: &str = "kustomization.yaml";
const WEB: &str = "apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
      - {name: web, image: shop}
";
const MORE: &str =
    "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  replicas: 2\n";

/// The words after `edit`, the file before, and the file after.
const EDITS: &[[&str; 3]] = &[
    ["set namespace on", "# top\nnamespace: a  # why\n", "# top\nnamespace: \"on\"  # why\n"],
    ["set namespace b", "# only this", "# only this\nnamespace: b\n"],
    [
        "set namespace b",
        "configMapGenerator:\n- name: m\n  literals:\n  - |\n    a=x",
        "configMapGenerator:\n- name: m\n  literals:\n  - |-\n    a=x\nnamespace: b",
    ],
    [
        "set namespace b",
        "namespace: a\nconfigMapGenerator:\n- name: m\n  literals:\n  - |\n    a=x",
        "namespace: b\nconfigMapGenerator:\n- name: m\n  literals:\n  - |\n    a=x",
    ],
    ["set namespace b", "", "namespace: b\n"],
    ["set nameprefix -- b-", "NamePrefix: 'a-'\n", "NamePrefix: 'b-'\n"],
    ["set namesuffix -- -b", "namesuffix: a\nnameSuffix: c\n", "namesuffix: -b\nnameSuffix: c\n"],
    ["set namespace b", "namespace: &n a\nnamePrefix: *n\n", "namespace: &n b\nnamePrefix: a\n"],
    ["set namespace b", "namePrefix: &n a\nnamespace: *n\n", "namePrefix: &n a\nnamespace: b\n"],
    [
        "set image shop:1.10",
        "resources:\n    - web.yaml\n",
        "resources:\n    - web.yaml\nimages:\n    - name: shop\n      newTag: \"1.10\"\n",
    ],
    [
        "set image shop=*:2 db@sha256:1",
        "images:\n- name: shop\n  newName: a/b\n  newTag: v1 # flux\n- name: cache\n",
        "images:\n- name: shop\n  newName: a/b\n  newTag: \"2\" # flux\n- name: cache\n- name: db\n  digest: sha256:1\n",
    ],
    [
        "set image shop:v2",
        "images:\n- name: shop\n  digest: sha256:1 # pinned\n  tagSuffix: x\n",
        "images:\n# pinned\n- name: shop\n  newTag: v2\n",
    ],
    [
        "set image shop=h:5000/shop",
        "imageTags:\n- {name: shop, newTag: v1}\n",
        "imageTags:\n- {name: shop, newName: h:5000/shop}\n",
    ],
    [
        "set image a:v2",
        "resources: [web.yaml]\nimages:\n# first\n- name: shop\n  newName: a\nimageTags:\n- name: a # second\n",
        "resources: [web.yaml]\nimages:\n- name: a # second\n  newTag: v2\n# first\n- name: shop\n  newName: a\n",
    ],
    [
        "set replicas web=3",
        "resources: [web.yaml]\nreplicas:\n- name: web\n  count: 1 # few\n- name: web\n  count: 2\n",
        "resources: [web.yaml]\nreplicas:\n- name: web\n  count: 3 # few\n",
    ],
    [
        "add resource '[aw]*.yaml' kustomization.yaml",
        "resources:\n  - web.yaml # app\n\n# end\n",
        "resources:\n  - web.yaml # app\n  - a.yaml\n\n# end\n",
    ],
    [
        "add resource --no-verify 'a: b' no",
        "resources: [a.yaml]\n",
        "resources: [a.yaml, \"a: b\", \"no\"]\n",
    ],
    [
        "add resource a.yaml",
        "bases:\n- base\nsortOptions: {order: fifo}\n",
        "bases:\n- base\n- a.yaml\nsortOptions: {order: fifo}\n",
    ],
    ["add base base", "resources: # none yet\n", "resources: # none yet\n- base\n"],
    ["add component base", "resources: []\n", "resources: []\ncomponents:\n- base\n"],
    ["add generator a.yaml absent", "generators: []\n", "generators:\n- a.yaml\n"],
    ["add transformer a.yaml", "transformers: [x]\n", "transformers: [x, a.yaml]\n"],
    [
        "remove resource '*.yaml' base",
        "resources:\n# gone\n- a.yaml\n- x/a.yaml # stays\nbases: [base]\n",
        "resources:\n- x/a.yaml # stays\nbases: []\n",
    ],
    ["remove transformer a", "transformers: [a, b]\n", "transformers: [b]\n"],
    [
        "add label --force=true a:1.10 'on:\"a: b\"'",
        "resources: [web.yaml]\ncommonLabels:\n  a: b # why\n",
        "resources: [web.yaml]\ncommonLabels:\n  a: \"1.10\" # why\n  \"on\": \"a: b\"\n",
    ],
    [
        "add label --without-selector --include-templates a:b",
        "resources: [web.yaml]\nlabels:\n- pairs: {c: d}\n",
        "resources: [web.yaml]\nlabels:\n- pairs: {c: d}\n- includeTemplates: true\n  pairs:\n    a: b\n",
    ],
    [
        "add label --without-selector a:b",
        "resources: [web.yaml]\ncommonAnnotations: &p {c: d}\nlabels:\n- pairs: *p\n",
        "resources: [web.yaml]\ncommonAnnotations: &p {c: d}\nlabels:\n- pairs:\n    c: d\n    a: b\n",
    ],
    ["set annotation a", "commonAnnotations: {A: b}\n", "commonAnnotations: {A: b, a: \"\"}\n"],
    ["remove label -i a,x", "commonLabels:\n  a: b\n  c: d\n", "commonLabels:\n  c: d\n"],
    [
        "add patch --kind Deployment --patch '- op: add\n  path: /spec/paused\n  value: true'",
        "resources: [web.yaml]\n",
        "resources: [web.yaml]\npatches:\n- target:\n    kind: Deployment\n  patch: |-\n    - op: add\n      path: /spec/paused\n      value: true\n",
    ],
    ["add patch --path p", "patches: [{path: p}]\n", "patches: [{path: p}]\n"],
    [
        "remove patch --path p --kind A",
        "patches:\n- path: p\n- path: p\n  target: {kind: A}\n",
        "patches:\n- path: p\n",
    ],
    [
        "add configmap m --namespace default --from-literal b=2 --from-file k=a.y* --disableNameSuffixHash",
        "configMapGenerator:\n- name: m\n  literals: [a=1]\n",
        "configMapGenerator:\n- name: m\n  literals: [a=1, b=2]\n  files:\n  - k=a.yaml\n  options:\n    disableNameSuffixHash: true\n",
    ],
    [
        "add secret s --type T --from-env-file keys.env",
        "resources: []\n",
        "resources: []\nsecretGenerator:\n- name: s\n  type: T\n  envs:\n  - keys.env\n",
    ],
    [
        "set secret s --from-literal b=3 --new-namespace x",
        "secretGenerator:\n- name: s\n  literals:\n  - a=1\n  - b=2 # two\n",
        "secretGenerator:\n- name: s\n  literals:\n  - a=1\n  - b=3 # two\n  namespace: x\n",
    ],
    [
        "remove configmap m,absent",
        "configMapGenerator:\n- name: m\n- {name: m, namespace: x}\n",
        "configMapGenerator:\n- {name: m, namespace: x}\n",
    ],
    [
        "set buildmetadata managedByLabel",
        "buildMetadata: [originAnnotations, managedByLabel]\n",
        "buildMetadata: [managedByLabel]\n",
    ],
    [
        "fix",
        "# top\nbases: # old\n  - base\n\n  - web.yaml # app\n# the patches\npatchesStrategicMerge:\n  # more\n  - more.yaml # two\ncommonLabels: # all\n  # who\n  a: b # us\n",
        "# top\nresources: # old\n  - base\n\n  - web.yaml # app\n# the patches\npatches:\n  # more\n  - path: more.yaml # two\nlabels: # all\n  - includeSelectors: true\n    pairs:\n      # who\n      a: b # us\n",
    ],
    [
        "fix",
        "resources:\n- web.yaml\n# shared\nbases: # old\n- base # ours\npatches:\n- path: more.yaml\npatchesStrategicMerge:\n- |\n  {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {paused: true}}\n",
        "resources:\n- web.yaml\n# shared\n# old\n- base # ours\npatches:\n- patch: |\n    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {paused: true}}\n- path: more.yaml\n",
    ],
    [
        "fix",
        "resources: [web.yaml]\npatchesStrategicMerge:\n- more.yaml\n\n# - off.yaml\n\n# inline\n- |-\n  kind: Deployment\n  apiVersion: apps/v1\n  metadata: {name: web}\n",
        "resources: [web.yaml]\npatches:\n- path: more.yaml\n\n# - off.yaml\n\n# inline\n- patch: |-\n    kind: Deployment\n    apiVersion: apps/v1\n    metadata: {name: web}\n",
    ],
];

fn sandbox(kustomization: &str) -> Sandbox {
    Sandbox::new(&[
        (FILE, kustomization),
        ("web.yaml", WEB),
        ("more.yaml", MORE),
        ("a.yaml", &resource("a", "")),
        ("keys.env", "A=1\n"),
        ("base/kustomization.yaml", "resources: [b.yaml]\n"),
        ("base/b.yaml", &resource("b", "")),
    ])
}

#[test]
fn each_edit_changes_only_its_own_lines() {
    let mut faults = Vec::new();
    for [words, before, after] in EDITS {
        let sandbox = sandbox(before);
        let run = sandbox.run(&format!("kustomize edit {words}"));
        if run.code != Some(0) || sandbox.read(FILE) != *after {
            faults.push(format!("{words}\n{}{}", run.stderr, sandbox.read(FILE)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
#[ignore = "needs kustomize"]
fn each_edit_builds_to_what_kustomizes_own_does() {
    for [words, before, after] in EDITS {
        let [theirs, ours] = [before, after].map(|text| sandbox(text));
        let mut edit = theirs.command("kustomize");
        finish(edit.arg("edit").args(shlex::split(words).unwrap()), b"").ok();
        let [theirs, ours] =
            [theirs, ours].map(|it| finish(it.command("kustomize").arg("build"), b"").stdout);
        assert_eq!(ours, theirs, "{words}");
    }
}

#[test]
fn a_file_stays_saved_as_it_was() {
    let (before, after) =
        ("# é\nresources:\n- a.yaml\n", "# é\nresources:\n- a.yaml\n- web.yaml\n");
    let savers: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.trim_end().into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for save in savers {
        let sandbox = sandbox("");
        sandbox.write(FILE, save(&before.replace("resources", "bases")));
        sandbox.run("kustomize edit fix").ok();
        assert_eq!(sandbox.files()[FILE], save(before));
        sandbox.run("kustomize edit add resource web.yaml").ok();
        assert_eq!(sandbox.files()[FILE], save(after));
    }
}

#[test]
fn every_failure_exits_1_and_writes_nothing() {
    let sandbox = sandbox(
        "bases: [gone]\ncommonLabels: {a: b}\nconfigMapGenerator: [{name: m, literals: [a=1]}]\n",
    );
    for [words, said] in [
        ["build", "there is no `gone`"],
        ["build base base", "unexpected argument"],
        ["localize", "unrecognized subcommand"],
        ["create", "has a kustomization already"],
        ["edit fix", "no build to compare with"],
        ["edit fix --vars", "does not turn `vars`"],
        ["edit set image shop", "NAME:TAG"],
        ["edit set replicas web=many", "NAME=COUNT"],
        ["edit add resource a.yaml absent.yaml", "no file matches `absent.yaml`"],
        ["edit add label --force=false a:c", "--force"],
        ["edit add label --include-templates c:d", "--without-selector"],
        ["edit add patch --kind A", "either"],
        ["edit add configmap m --from-literal a=2", "`a`"],
        ["edit add configmap n --from-file base", "is a folder"],
        ["edit set configmap m --from-literal b=2", "no literal `b`"],
        ["edit remove secret m", "has no `m`"],
        ["edit remove annotation a", "there is no `a`"],
    ] {
        sandbox.refuses(&format!("kustomize {words}"), 1, &[said]);
    }
    sandbox.write(FILE, "resource: []\n");
    sandbox.refuses("-q kustomize edit set namespace a", 1, &["kustomization.yaml:1", "resources"]);
}

#[test]
fn fix_writes_nothing_if_the_build_would_change() {
    let sandbox = sandbox(
        "bases: [web.yaml]
namespace: a
patchesJson6902:
- target: {kind: Deployment, name: web}
  patch: '- {op: add, path: /metadata/namespace, value: b}'
",
    );
    let said = ["kustomization.yaml:3", "`patchesJson6902`", "change Deployment `web`"];
    sandbox.refuses("kustomize edit fix", 0, &said);
}

#[test]
fn a_dry_run_writes_nothing() {
    let sandbox = sandbox("namespace: a\n");
    sandbox.refuses("kustomize edit --check set namespace b", 1, &[]);
    sandbox.refuses("kustomize edit set namespace a --check", 0, &[]);
    let diff = sandbox.run("kustomize edit set namespace b --diff").ok().stdout;
    assert!(diff.ends_with("-namespace: a\n+namespace: b\n"), "{diff}");
    assert_eq!(sandbox.read(FILE), "namespace: a\n");
}

#[test]
fn create_finds_resources() {
    let sandbox = sandbox("");
    std::fs::remove_file(sandbox.path(FILE)).unwrap();
    sandbox.write("deep/c.json", r#"{"kind": "A", "metadata": {"name": "c"}}"#);
    sandbox.refuses("kustomize edit set namespace a", 1, &["kustomize create"]);
    let flags = "--resources web.yaml --autodetect --recursive --namesuffix -x --labels a:on,b:c";
    sandbox.run(&format!("kustomize create {flags}")).ok();
    assert_eq!(
        sandbox.read(FILE),
        "apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- web.yaml
- a.yaml
- base
- deep/c.json
- more.yaml
nameSuffix: -x
commonLabels:
  a: \"on\"
  b: c
"
    );
}

#[test]
#[cfg(unix)]
fn under_kustomizes_name_it_takes_what_argo_cd_gives() {
    let sandbox = sandbox("resources: [a.yaml]\n");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_yamlkeep"), sandbox.path("kustomize")).unwrap();
    let script = "./kustomize version --short && ./kustomize edit set nameprefix -- p- &&
        ./kustomize build . --enable-managedby-label=false --stack-trace=true";
    let printed = sandbox.shell(script).ok().stdout;
    assert_eq!(printed, format!("{{v5.8.1  yamlkeep   }}\n{}", resource("p-a", "")));
    sandbox.shell("./kustomize fmt").exits(1);
}
