//! `build` with charts and plugins. Scripts stand in for helm and docker.

use yamlkeep::kustomize::load::Disk;
use yamlkeep::kustomize::{Builder, HelmOptions, Options, PluginOptions};
use yamlkeep::text::Code;

use crate::support::sandbox::{Run, Sandbox, resource};

const BOTH_FLAGS: &str = "--enable-alpha-plugins --enable-exec";

/// It logs its arguments, and prints its first values file inside a ConfigMap.
const HELM: &str = r#"#!/bin/sh
echo "$*" | sed "s|$PWD/||g; s|-f [^ ]*/|-f |g" >> log
case $1 in
version) echo v3.19.0+gabc ;;
pull) mkdir -p "$4/shop" && echo 'from: afar' > "$4/shop/values.yaml" ;;
template)
  [ "$2" = broken ] && echo 'no such template' >&2 && exit 1
  while [ "$1" != -f ]; do shift; done
  printf 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: chart\n  namespace: own\nvalues:\n'
  sed 's/^/  /' "$2" ;;
esac
"#;

const BASE: &str = "\
resources: [a.yaml]
configMapGenerator: [{name: old, literals: [k=v]}]
";
const POD: &str = "\
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
  - name: web
    image: web:1
    envFrom: [{configMapRef: {name: old}}]
";

fn sandbox() -> Sandbox {
    Sandbox::new(&[
        ("bin/helm", HELM),
        ("bin/docker", "#!/bin/sh\necho \"$*\" > log\ncat\n"),
        ("app/charts/shop/values.yaml", "a: {b: 1, c: [1], d: kept}\ne: yes\n"),
        ("app/base/kustomization.yaml", BASE),
        ("app/base/a.yaml", POD),
    ])
}

/// Runs a command line in which the stand-ins are found first.
fn run(sandbox: &Sandbox, line: &str) -> Run {
    sandbox.shell(&format!(
        "find . -type f -exec chmod +x {{}} + && unset KRM_FN_RUNTIME KPT_FN_RUNTIME && \
         KUSTOMIZE_PLUGIN_HOME=$PWD/plugins PATH=$PWD/bin:$PATH {line}"
    ))
}

fn build(sandbox: &Sandbox, kustomization: &str, flags: &str) -> Run {
    sandbox.write("app/kustomization.yaml", kustomization);
    run(sandbox, &format!("yamlkeep build app {flags}"))
}

fn function(runtime: &str, rest: &str) -> String {
    resource(
        "fn",
        &format!("  annotations:\n    config.kubernetes.io/function: '{runtime}'\n{rest}"),
    )
}

/// `app/fn.yaml` names a program that is this script.
fn with_program(script: &str) -> Sandbox {
    let sandbox = sandbox();
    sandbox.write("app/fn.sh", format!("#!/bin/sh\n{script}\n"));
    sandbox.write("app/fn.yaml", function("exec: {path: ./fn.sh, args: [new], envs: [TAG=2]}", ""));
    sandbox
}

const TRANSFORMED: &str = "resources: [base]\ntransformers: [fn.yaml]\n";
const RENAME: &str = r#"sed "s/name: old/name: $1/; s/web:1/web:$TAG/""#;
const GENERATE: &str = "cat > /dev/null; cat <<E
apiVersion: v1
kind: ConfigMap
metadata:
  name: old
  annotations: {kustomize.config.k8s.io/behavior: merge, kustomize.config.k8s.io/needs-hash: 'true'}
data: {more: '$1'}
E";

#[test]
fn helm_is_given_what_the_chart_and_the_flags_say() {
    let sandbox = sandbox();
    sandbox.write("app/more.yaml", "");
    let charts = "namespace: shop\nhelmCharts:\n- {name: shop, releaseName: r, repo: 'oci://host.invalid/c/', \
        version: 1.0.0, additionalValuesFiles: [more.yaml], kubeVersion: '1.31', includeCRDs: true}";
    let flags = "--enable-helm --helm-kube-version 1.30 --helm-api-versions a/v1";
    let built = build(&sandbox, charts, flags).ok();
    assert_eq!(built.stdout, resource("chart", "  namespace: own\nvalues:\n  from: afar\n"));
    built.says(&["kustomization.yaml:1", "does not move a chart's ConfigMap `own/chart`"]);
    build(&sandbox, charts, flags).ok();
    let pull =
        "pull --untar --untardir app/charts/shop-1.0.0 oci://host.invalid/c/shop --version 1.0.0\n";
    let template = "template r app/charts/shop-1.0.0/shop --namespace shop -f values.yaml \
        -f additional-values-1.yaml --api-versions a/v1 --kube-version 1.31 --include-crds\n";
    assert_eq!(
        sandbox.read("log"),
        format!("version --short\n{pull}{template}version --short\n{template}")
    );
}

#[test]
fn inline_values_are_merged_with_the_file() {
    for (how, values) in [
        ("override", "  a:\n    b: 2\n    c:\n    - 2\n    d: kept\n  e: \"yes\"\n"),
        ("merge", "  a:\n    b: 1\n    c:\n    - 1\n    d: kept\n  e: \"yes\"\n"),
        ("replace", "  a:\n    b: 2\n    c:\n    - 2\n"),
    ] {
        let charts = format!(
            "helmCharts: [{{name: shop, valuesMerge: {how}, valuesInline: {{a: {{b: 2, c: [2]}}}}}}]"
        );
        let built = build(&sandbox(), &charts, "--enable-helm").ok();
        assert_eq!(
            built.stdout,
            resource("chart", &format!("  namespace: own\nvalues:\n{values}"))
        );
    }
}

#[test]
fn an_inline_value_keeps_its_type_and_is_lost_to_an_alias() {
    let sandbox = sandbox();
    sandbox.write("app/charts/shop/values.yaml", "a: &a '1'\nb: *a\nc: *a\n");
    let built =
        build(&sandbox, "helmCharts: [{name: shop, valuesInline: {a: 2, b: 3}}]", "--enable-helm")
            .ok();
    assert_eq!(built.stdout, resource("chart", "  namespace: own\nvalues:\n  a: 2\n"));
    assert!(!built.says(&["drops `b`"]).stderr.contains("drops `c`"));
}

#[test]
fn a_chart_that_cannot_be_inflated_is_an_error_at_its_line() {
    let sandbox = sandbox();
    for (chart, flags, words) in [
        ("name: shop", "", "needs `--enable-helm`"),
        ("name: shop", "--enable-helm --helm-command ./none", "cannot run `./none`"),
        ("name: shop", "--enable-helm --helm-command echo", "helm 3 or 4 is needed"),
        ("name: shop, releaseName: broken", "--enable-helm", "helm says: no such template"),
        ("name: shop, releaseName: --post-renderer=x", "--enable-helm", "for an option"),
        ("name: shop, valuesFile: ../bin/helm", "--enable-helm", "is outside"),
        ("name: none", "--enable-helm", "there is no chart in `app/charts/none`"),
    ] {
        build(&sandbox, &format!("helmCharts:\n- {{{chart}}}\n"), flags)
            .exits(2)
            .says(&["kustomization.yaml:2", words]);
    }
}

#[test]
fn a_program_runs_only_with_both_flags() {
    let sandbox = with_program("touch ran; cat");
    let plain = build(&sandbox, "resources: [base]", "").ok().stdout;
    build(&sandbox, TRANSFORMED, "--enable-exec").exits(2).says(&["--enable-alpha-plugins"]);
    let skipped = build(&sandbox, TRANSFORMED, "--enable-alpha-plugins").ok();
    assert_eq!(skipped.says(&["fn.yaml:4", "--enable-exec"]).stdout, plain);
    assert!(!sandbox.path("app/ran").exists());
    assert_eq!(build(&sandbox, TRANSFORMED, BOTH_FLAGS).ok().stdout, plain);
    assert!(sandbox.path("app/ran").exists());
}

#[test]
fn what_a_function_leaves_alone_keeps_its_hash_and_its_origin() {
    let sandbox = with_program(RENAME);
    let plain = build(&sandbox, "resources: [base]", "").ok().stdout;
    let changed = build(&sandbox, TRANSFORMED, BOTH_FLAGS).ok().stdout;
    assert_eq!(changed, plain.replace("old-", "new-").replace("web:1", "web:2"));
    let blamed = build(&sandbox, TRANSFORMED, &format!("{BOTH_FLAGS} --blame")).ok().stdout;
    for (text, place) in [("image: web:2", "app/fn.yaml:4"), ("kind: Pod", "app/base/a.yaml:2")] {
        assert!(blamed.lines().any(|it| it.starts_with(place) && it.ends_with(text)), "{blamed}");
    }
}

#[test]
fn a_generator_can_merge_into_a_resource() {
    let sandbox = with_program(GENERATE);
    let merged = "resources: [base]\nconfigMapGenerator: [{name: old, behavior: merge, literals: [more=new]}]";
    let generated = build(&sandbox, "resources: [base]\ngenerators: [fn.yaml]", BOTH_FLAGS).ok();
    assert_eq!(generated.stdout, build(&sandbox, merged, "").ok().stdout);
}

#[test]
fn a_function_that_fails_fails_the_build() {
    for (script, words) in [
        ("echo sorry >&2; exit 3", &["sorry", "code 3"][..]),
        ("sed '/^  kind: Pod/d'", &["in the plugin's output", "`kind`"]),
    ] {
        build(&with_program(script), TRANSFORMED, BOTH_FLAGS)
            .exits(2)
            .says(words)
            .says(&["fn.yaml:4"]);
    }
    let validated = "resources: [base]\nvalidators: [fn.yaml]";
    build(&with_program("cat"), validated, BOTH_FLAGS).ok();
    build(&with_program(RENAME), validated, BOTH_FLAGS).exits(2).says(&["has changed"]);
}

#[test]
fn a_function_may_print_nothing() {
    let sandbox = with_program("cat > /dev/null");
    let plain = build(&sandbox, "resources: [base]", "").ok().stdout;
    for field in ["generators", "validators"] {
        let built =
            build(&sandbox, &format!("resources: [base]\n{field}: [fn.yaml]"), BOTH_FLAGS).ok();
        assert_eq!((built.stdout, built.stderr), (plain.clone(), String::new()));
    }
    let emptied = build(&sandbox, TRANSFORMED, BOTH_FLAGS).ok().says(&["deletes every resource"]);
    assert_eq!(emptied.stdout, "");
}

#[test]
fn a_catalog_image_runs_built_in() {
    let sandbox = sandbox();
    sandbox.write("app/a.yaml", resource("a", ""));
    let runtime = "container: {image: gcr.io/kpt-fn/set-labels:v0.2.0}";
    sandbox.write("app/fn.yaml", function(runtime, "data: {team: shop}\n"));
    let built =
        build(&sandbox, "resources: [a.yaml]\ntransformers: [fn.yaml]", "--enable-alpha-plugins");
    assert_eq!(
        built.ok().stdout,
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  labels:\n    team: shop\n  name: a\n"
    );
    assert!(!sandbox.path("log").exists());
}

#[test]
fn a_container_gets_only_what_the_flags_allow() {
    let sandbox = sandbox();
    let with = |fields: &str, flags: &str| {
        sandbox.write("app/fn.yaml", function(&format!("container: {{image: a/b, {fields}}}"), ""));
        build(&sandbox, TRANSFORMED, &format!("--enable-alpha-plugins {flags}"))
    };
    with("", "--network").ok();
    assert!(sandbox.read("log").contains("--network none --user nobody"));
    with(
        "network: true, envs: [A=1], mounts: [{type: bind, src: base, dst: /b}]",
        "--network -e B",
    )
    .ok();
    let log = sandbox.read("log");
    for words in ["--network host", "/app/base,target=/b,readonly", "-e A=1 -e B a/b"] {
        assert!(log.contains(words), "{log}");
    }
    with("network: true", "").exits(2).says(&["needs `--network`"]);
    with("mounts: [{type: bind, src: ../bin, dst: /b}]", "").exits(2).says(&["inside the"]);
    with("mounts: [{type: bind, src: base, dst: \"/b,src=bin\"}]", "").exits(2).says(&["comma"]);
}

fn with_installed_plugin(script: &str) -> Sandbox {
    let sandbox = sandbox();
    sandbox.write("plugins/example.com/v1/sed/Sed", format!("#!/bin/sh\n{script}\n"));
    sandbox.write("app/arguments", "s/web:1/web:2/\n\n");
    let config = "apiVersion: example.com/v1\nkind: Sed\nmetadata: {name: fn}\n\
        argsOneLiner: \"'s/name: old/name: new/'\"\nargsFromFile: arguments\n";
    sandbox.write("app/fn.yaml", config);
    sandbox
}

const SED: &str = r#"grep -q 'kind: Sed' "$1" && test -f fn.yaml && sed -e "$2" -e "$3""#;

#[test]
fn an_installed_plugin_runs_unless_it_is_in_go() {
    let sandbox = with_installed_plugin(SED);
    let expected = build(&with_program(RENAME), TRANSFORMED, BOTH_FLAGS).ok().stdout;
    assert_eq!(build(&sandbox, TRANSFORMED, "--enable-alpha-plugins").ok().stdout, expected);
    std::fs::remove_file(sandbox.path("plugins/example.com/v1/sed/Sed")).unwrap();
    build(&sandbox, TRANSFORMED, "--enable-alpha-plugins").exits(2).says(&["there is no plugin"]);
    sandbox.write("plugins/example.com/v1/sed/Sed.so", "");
    build(&sandbox, TRANSFORMED, "--enable-alpha-plugins").exits(2).says(&["is a Go plugin"]);
}

#[test]
fn what_a_run_may_not_use_is_unavailable() {
    let sandbox = sandbox();
    sandbox.write("app/fn.yaml", function("container: {image: a/b}", ""));
    let helm = Some(HelmOptions { command: "true".into(), ..HelmOptions::default() });
    let offline = Options {
        is_offline: true,
        helm,
        plugins: Some(PluginOptions::default()),
        ..Options::default()
    };
    for kustomization in [TRANSFORMED, "helmCharts: [{name: far, repo: 'oci://host.invalid'}]"] {
        sandbox.write("app/kustomization.yaml", kustomization);
        for options in [Options::default(), offline.clone()] {
            let built = Builder::new(options, Disk::default()).unwrap().build(&sandbox.path("app"));
            assert_eq!(built.err().unwrap().code, Code::Unavailable);
        }
    }
}

#[track_caller]
fn is_as_in_kustomize(sandbox: &Sandbox, kustomization: &str) {
    for metadata in ["", "\nbuildMetadata: [originAnnotations, transformerAnnotations]"] {
        let ours = build(sandbox, &format!("{kustomization}{metadata}"), BOTH_FLAGS).ok();
        let theirs = run(sandbox, &format!("kustomize build app {BOTH_FLAGS}")).ok();
        assert_eq!(ours.stdout, theirs.stdout, "{kustomization}{metadata}");
    }
}

#[test]
#[ignore = "needs kustomize"]
fn plugins_give_the_bytes_of_kustomize() {
    let generated = "resources: [base]\ngenerators: [fn.yaml]\nsortOptions: {order: fifo}";
    let transformed = format!("{TRANSFORMED}namePrefix: p-\nsortOptions: {{order: fifo}}");
    is_as_in_kustomize(&with_program(GENERATE), generated);
    is_as_in_kustomize(
        &with_program(&GENERATE.replace("old", "other").replace("merge", "create")),
        generated,
    );
    for script in ["cat", "cat > /dev/null", RENAME, "sed 's/name: p-web/name: moved/'"] {
        is_as_in_kustomize(&with_program(script), &transformed);
    }
    let add = format!("cat; printf -- '---\\n{}'", resource("added", ""));
    for script in [SED, &add] {
        is_as_in_kustomize(&with_installed_plugin(script), TRANSFORMED);
    }
}

#[test]
#[ignore = "needs kustomize and helm"]
fn charts_give_the_bytes_of_kustomize() {
    let template = "metadata:\n  name: {{ .Release.Name }}\napiVersion: v1\nkind: ConfigMap\ndata:\n  \
        namespace: {{ .Release.Namespace }}\n  values: {{ toJson .Values | quote }}\n";
    let plugin = "apiVersion: builtin\nkind: HelmChartInflationGenerator\nmetadata: {name: g}\n\
        name: shop\nreleaseName: g\nvaluesInline: {a: {b: '7', d: yes}, q: 5, e: 'no'}\n";
    let sandbox = Sandbox::new(&[
        ("app/charts/shop/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n"),
        (
            "app/charts/shop/values.yaml",
            "a: &a {b: 1, c: [1], d: kept}\ne: yes\nf:\nq: '1'\nz: *a\n",
        ),
        ("app/charts/shop/templates/a.yaml", template),
        ("app/charts/shop/crds/a.yaml", crate::support::sandbox::TILL_CRD),
        (
            "app/other.yaml",
            "day: 2020-01-02\nmode: 0644\nbig: 12345678901\nhalf: 1.50\nm: &m {k: 1}\nv: *m\nw: {<<: *m, j: 2}\nx: [*m]\n",
        ),
        ("app/plugin.yaml", plugin),
    ]);
    let inline = "valuesInline: {a: {b: '2', c: [2], d: null}, q: 3, on: yes, s: 'yes', n: 1000000, v: '1.10'}";
    for fields in [
        "includeCRDs: true, namespace: own".to_owned(),
        "releaseName: r, valuesFile: other.yaml".to_owned(),
        format!("{inline}, valuesFile: other.yaml"),
        format!("{inline}, additionalValuesFiles: [other.yaml]"),
        format!("{inline}, valuesMerge: merge"),
        format!("{inline}, valuesMerge: replace"),
    ] {
        is_as_in_kustomize(
            &sandbox,
            &format!("namespace: top\nnamePrefix: p-\nhelmCharts:\n- {{name: shop, {fields}}}"),
        );
    }
    is_as_in_kustomize(&sandbox, "namespace: top\ngenerators: [plugin.yaml]");
}
