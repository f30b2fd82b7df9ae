//! `render`, `eval`, `source`, `sink` and `function`, with built-in functions.

use crate::support::sandbox::{PROGRAM, Sandbox, finish, kptfile, resource};

const LABEL: &str = "image: set-labels, configMap: {app: shop}";
const LABELLED: &str = "  labels:\n    app: shop\n";

#[test]
fn only_resources_change_and_all_else_keeps_its_bytes() {
    let mixed = |rest: &str| {
        format!(
            "# header\n---\nvalues:   [1]\n---\n# only a comment\n--- # c\n{}...\n",
            resource("a", rest)
        )
    };
    let (template, json) = (
        "a: {{ .x }}\n",
        "{\"kind\": \"K\", \"apiVersion\": \"v1\",\n \"metadata\": {\"name\": \"j\"}}",
    );
    let sandbox = Sandbox::new(&[
        ("Kptfile", &kptfile(&[LABEL])),
        ("a.yaml", &mixed("")),
        ("t.yaml", template),
        ("j.json", json),
        ("x/hidden.yaml", "["),
    ]);
    sandbox.write(".krmignore", "x/\n");
    assert_eq!(sandbox.run("render --check").exits(1).stdout, "a.yaml\nj.json\n");
    sandbox.run("fn render").ok().says(&["[PASS]", "changed a.yaml"]);
    assert_eq!(
        [sandbox.read("a.yaml"), sandbox.read("t.yaml"), sandbox.read("Kptfile")],
        [mixed(LABELLED), template.to_owned(), kptfile(&[LABEL])]
    );
    assert_eq!(
        sandbox.read("j.json"),
        json.replace("\"j\"", "\"j\", \"labels\": {\"app\": \"shop\"}")
    );
}

#[test]
fn subpackages_run_first_unless_the_root_asks_for_breadth_first() {
    let root = kptfile(&[LABEL]);
    let breadth_first =
        root.replace("annotations:\n", "annotations:\n    kpt.dev/bfs-rendering: \"True\"\n");
    for (root, winner) in [(root, "shop"), (breadth_first, "sub")] {
        let sandbox = Sandbox::new(&[
            ("Kptfile", &root),
            ("x/sub/Kptfile", &kptfile(&[&LABEL.replace("shop", "sub")])),
            ("x/sub/a.yaml", &resource("a", "")),
        ]);
        sandbox.run("render").ok();
        assert_eq!(sandbox.read("x/sub/a.yaml"), resource("a", &LABELLED.replace("shop", winner)));
    }
}

#[test]
fn selectors_choose_and_validators_change_nothing() {
    let step =
        format!("{LABEL}, selectors: [{{kind: ConfigMap}}, {{name: a}}], exclude: [{{name: b}}]");
    let text = kptfile(&[&step])
        + "  validators:\n  - {image: set-namespace, configMap: {namespace: n1}}\n";
    let sandbox = Sandbox::new(&[
        ("Kptfile", &text),
        ("a.yaml", &(resource("b", "---\n") + &resource("a", ""))),
    ]);
    sandbox.run("render").ok().says(&["on 1 resource(s)"]);
    assert_eq!(sandbox.read("a.yaml"), resource("b", "---\n") + &resource("a", LABELLED));
}

#[test]
fn an_invalid_kptfile_is_pointed_at() {
    let refuses = |step: &str, words: &[&str]| {
        Sandbox::new(&[("Kptfile", &kptfile(&[step]))]).refuses("render", 2, words)
    };
    refuses("image: no-op, configmap: {}", &["Kptfile:9:20", "did you mean `configMap`?"]);
    refuses("image: no-op, image: no-op", &["Kptfile:9:20", "occurs twice"]);
    refuses("image: no-op, exec: cat", &["Kptfile:9:5", "not both"]);
    refuses("image: --privileged", &["not an image reference"]);
    refuses("image: no-op, configPath: ../c.yaml", &["must not leave the package"]);
    refuses("image: no-op, configPath: /etc/hosts", &["from the package's folder"]);
    refuses("image: no-op, configPath: c.yaml", &["does not exist"]);
    refuses("exec: cat", &["--allow-exec"]);
    Sandbox::new(&[("Kptfile", &kptfile(&["exec: cat"]))]).refuses(
        "render --allow-exec=false --allow-network=true",
        2,
        &["must run with"],
    );
    Sandbox::new(&[]).refuses("render", 2, &["No Kptfile"]);
    Sandbox::new(&[("Kptfile", &kptfile(&[])), ("a.yaml", "---\n---\napiVersion: v1\nkind: K\n")])
        .refuses("render", 2, &["a.yaml:3:1", "metadata.name"]);
}

#[test]
fn a_kptfiles_keys_are_checked_in_every_section_and_its_values_only_in_the_pipeline() {
    let with = |rest: &str| Sandbox::new(&[("Kptfile", &(kptfile(&["image: no-op"]) + rest))]);
    with("upstream:\n  git: {rep: a}\n").refuses("render", 2, &["Kptfile:11:9", "mean `repo`?"]);
    with("  validators:\n  - image: no-op\n    exclude: [{knid: A}]\n").refuses(
        "render",
        2,
        &["Kptfile:12:16", "mean `kind`?"],
    );
    with("  - {image: no-op, tag: [1]}\n").refuses("render", 2, &["Kptfile:10:25", "single value"]);
    with("info: {emails: me, site: [a]}\ninventory:\nupstreamLock: {generic: {storeID: 1}}\n")
        .refuses("render", 0, &[]);
}

#[test]
fn with_no_engine_the_error_names_the_step_and_a_way_out() {
    let sandbox = Sandbox::new(&[("Kptfile", &kptfile(&["image: example.com/mine:v1"]))]);
    let mut command = sandbox.command(PROGRAM);
    command.arg("render").env("PATH", "").env_remove("KRM_FN_RUNTIME").env_remove("KPT_FN_RUNTIME");
    finish(&mut command, b"").exits(2).says(&[
        "Kptfile:9:5",
        "`example.com/mine:v1` is not built in",
        "--skip example.com/mine",
    ]);
}

#[test]
fn a_failure_writes_nothing_unless_the_kptfile_or_a_flag_asks() {
    let text = kptfile(&[LABEL, "image: set-namespace, name: broken"]);
    let sandbox = Sandbox::new(&[("p/Kptfile", &text), ("p/a.yaml", &resource("a", ""))]);
    sandbox.refuses("render p", 1, &["step `broken` failed"]);

    sandbox.run("render p --write-status --results-dir out").exits(1);
    assert!(
        sandbox
            .read("p/Kptfile")
            .strip_prefix(&text)
            .unwrap()
            .starts_with("status:\n  conditions:\n  - type: Rendered\n    status: \"False\"\n")
    );
    assert!(sandbox.read("out/results.yaml").contains(
        "exitCode: 1\nitems:\n  - image: ghcr.io/kptdev/krm-functions-catalog/set-labels\n"
    ));
    assert_eq!(sandbox.read("p/a.yaml"), resource("a", ""));

    sandbox.write(
        "p/Kptfile",
        text.replace(
            "annotations:\n",
            "annotations:\n    kpt.dev/save-on-render-failure: \"true\"\n",
        ),
    );
    sandbox.run("render p").exits(1);
    assert_eq!(sandbox.read("p/a.yaml"), resource("a", LABELLED));
}

#[test]
fn output_leaves_the_package_alone() {
    let sandbox =
        Sandbox::new(&[("p/Kptfile", &kptfile(&[LABEL])), ("p/a.yaml", &resource("a", ""))]);
    assert_eq!(
        sandbox.run("render p -o unwrap").ok().stdout,
        kptfile(&[LABEL]) + "---\n" + &resource("a", LABELLED)
    );
    assert!(
        sandbox
            .run("render p -o stdout")
            .ok()
            .stdout
            .contains("      internal.config.kubernetes.io/path: 'a.yaml'\n")
    );
    sandbox.run("render p -o out").ok();
    assert_eq!(
        [sandbox.read("p/a.yaml"), sandbox.read("out/a.yaml")],
        [resource("a", ""), resource("a", LABELLED)]
    );
    sandbox.refuses("render p -o out", 2, &["already exists"]);
}

#[test]
fn a_pipe_from_source_to_sink_keeps_text_and_comments() {
    let text = |rest: &str| {
        format!(
            "# licence\n\n{}\ndata:\n    k: |\n        v\n\n    l:\n        - 'x'  # c\n---\n{}",
            resource("a", rest),
            resource("b", rest)
        )
        .replace("\n  name", "\n    name")
    };
    let json = "{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"K\",\n  \"metadata\": {\n    \"name\": \"j\"\n  }\n}\n";
    let sandbox = Sandbox::new(&[("p/d/a.yaml", &text("")), ("p/j.json", json)]);
    let evaluated = sandbox
        .pipe(
            "eval - -i set-labels --match-kind ConfigMap -- app=shop",
            sandbox.run("source p").ok().stdout,
        )
        .ok()
        .stdout;
    sandbox.pipe("fn sink out", evaluated).ok();
    assert_eq!(
        [sandbox.read("out/d/a.yaml"), sandbox.read("out/j.json")],
        [text("    labels:\n        app: shop\n"), json.to_owned()]
    );
}

#[test]
fn a_resource_sent_to_a_json_file_keeps_its_data_or_is_refused() {
    let bound_for_json = |rest: &str| {
        resource("a", &format!("  annotations:\n    config.kubernetes.io/path: a.json\n{rest}"))
    };
    let sandbox = Sandbox::new(&[]);
    sandbox.pipe("sink out", bound_for_json("k: [0644, 0x1F, '0644', .5, ~, True]\n")).ok();
    assert_eq!(
        sandbox.read("out/a.json"),
        "{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"ConfigMap\",\n  \"metadata\": {\n    \"name\": \"a\"\n  },\n  \
         \"k\": [\n    420,\n    31,\n    \"0644\",\n    0.5,\n    null,\n    true\n  ]\n}\n"
    );
    for field in ["[x]: 1\n", "k: .inf\n"] {
        let refused = sandbox.pipe("sink other", bound_for_json(field));
        refused.exits(2).says(&["a.json: error", "data that a JSON file cannot"]);
        assert!(!sandbox.path("other").exists());
    }
}

#[test]
fn a_kept_block_scalar_that_ends_in_spaces_keeps_the_value_that_kubectl_reads() {
    let text = resource("a", "k: |+\n  x\n  ");
    for (command, expected) in [
        ("eval -i no-op", text.clone()),
        ("eval -i search-replace -- by-value=a put-value=b", text.replace("name: a", "name: b")),
        ("eval -i search-replace -- by-path=z put-value=b", resource("a", "k: |+\n  x\n  \nz: b")),
    ] {
        let sandbox = Sandbox::new(&[("a.yaml", &text)]);
        sandbox.run(command).ok();
        assert_eq!(sandbox.read("a.yaml"), expected, "{command}");
    }
}

#[test]
#[cfg(unix)]
fn text_after_a_block_scalar_that_ended_a_file_brings_a_warning() {
    let sandbox = Sandbox::new(&[("a.yaml", "k: |\n  x"), ("b.yaml", &resource("b", ""))]);
    sandbox
        .run("eval --exec 'sed s/b.yaml/a.yaml/'")
        .ok()
        .says(&["a.yaml:1:4: warning: ", "kustomize"]);
    assert_eq!(sandbox.read("a.yaml"), format!("k: |\n  x\n---\n{}", resource("b", "")));

    let text = "kind: Job\n---\nkind: Role\nk: |\n  x";
    let sandbox = Sandbox::new(&[("a.yaml", text), ("b.yaml", &format!("{text}\nl: 1\n"))]);
    let repaired = sandbox.run("reconcile a.yaml b.yaml").ok().says(&["a.yaml:4:4: warning: "]);
    assert_eq!(repaired.stdout, format!("{text}\nl: 1"));
    sandbox.run("sort a.yaml").ok().says(&["a.yaml:4:4: warning: "]);
}

#[test]
fn sink_names_new_files_and_stays_inside_its_folder() {
    let sandbox = Sandbox::new(&[]);
    sandbox.pipe("sink out", resource("a", "  namespace: n1\n")).ok();
    assert_eq!(sandbox.read("out/n1/configmap_a.yaml"), resource("a", "  namespace: n1\n"));
    for path in ["../x.yaml", "/x.yaml", "a/../../x.yaml", ".git/config"] {
        sandbox
            .pipe(
                "sink other",
                resource("a", &format!("  annotations: {{config.kubernetes.io/path: {path}}}\n")),
            )
            .exits(2)
            .says(&[path]);
    }
    assert_eq!(sandbox.files().len(), 1);
}

#[test]
fn eval_saves_its_step_once_and_withholds_its_config() {
    let sandbox = Sandbox::new(&[
        ("Kptfile", &kptfile(&[])),
        ("c.yaml", &resource("c", "data: {app: shop}\n")),
        ("a.yaml", &resource("a", "")),
    ]);
    sandbox.run("eval -i set-labels:v0.2 --fn-config c.yaml -s").ok().says(&["Added"]);
    sandbox
        .run("eval -i set-labels:v0.2 --fn-config c.yaml -s -t mutator --match-name a")
        .ok()
        .says(&["Updated"]);
    let step = "  - image: ghcr.io/kptdev/krm-functions-catalog/set-labels:v0.2\n    configPath: c.yaml\n    selectors:\n    - name: a\n";
    assert_eq!(
        [sandbox.read("Kptfile"), sandbox.read("c.yaml")],
        [kptfile(&[]) + step, resource("c", "data: {app: shop}\n")]
    );
}

#[test]
fn function_hands_a_runners_bookkeeping_back_and_reports_failure() {
    let list = |rest: &str| {
        format!(
            "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n- apiVersion: v1\n  kind: K\n  metadata:\n    name: a\n{rest}    annotations:\n      internal.config.kubernetes.io/id: '7'\n"
        )
    };
    let sandbox = Sandbox::new(&[]);
    assert!(
        sandbox
            .pipe("function set-labels app=shop", list(""))
            .ok()
            .stdout
            .starts_with(&list("    labels:\n      app: shop\n"))
    );
    assert!(
        sandbox
            .pipe("function set-labels", list(""))
            .exits(1)
            .stdout
            .ends_with("results:\n- message: the function needs a config\n  severity: error\n")
    );
    sandbox.refuses("function set-lables", 2, &["did you mean `set-labels`?"]);
}

#[test]
fn a_change_to_an_encrypted_file_is_warned_of() {
    let sandbox = Sandbox::new(&[
        ("Kptfile", &kptfile(&[LABEL])),
        ("a.yaml", &resource("a", "sops: {mac: x}\n")),
    ]);
    sandbox.run("render Kptfile --diff").ok().says(&["a.yaml: warning: SOPS"]);
}

#[test]
fn usual_mistakes_get_the_right_tip() {
    let sandbox = Sandbox::new(&[]);
    sandbox.refuses("eval . -i set-labels app=shop", 2, &["after `--`"]);
    sandbox.refuses("eval -i set-labels app=shop", 2, &["after `--`"]);
    sandbox.refuses("format -w .", 2, &["in place"]);
    assert!(sandbox.run("man").ok().stdout.contains(".SH \"YAMLKEEP SETTERS LIST\""));
    assert!(sandbox.run("completions bash").ok().stdout.contains("--seq-indent"));
}

#[test]
fn a_block_scalar_that_ends_a_file_keeps_the_value_that_kubernetes_reads() {
    let text = resource("a", "  annotations:\n    k: |\n      x");
    let sandbox = Sandbox::new(&[("a.yaml", &text)]);
    sandbox.refuses("eval -i no-op", 0, &["0 files changed"]);
    let printed = sandbox.run("source -o unwrap").says(&["a.yaml:6:8: warning: "]);
    assert_eq!(printed.stdout, format!("{text}\n"));
    let in_place = sandbox.run("eval -i search-replace -- by-value=a put-value=b").ok();
    assert!(!in_place.stderr.contains("warning"), "{}", in_place.stderr);
    assert_eq!(sandbox.read("a.yaml"), text.replace(": a", ": b"));
    sandbox.run("eval -i set-annotations -- l=m").ok().says(&["a.yaml:6:8: warning: "]);
    assert_eq!(sandbox.read("a.yaml"), text.replace(": a", ": b") + "\n    l: m");
}

#[test]
fn outermost_renders_each_package_once() {
    let sandbox = Sandbox::new(&[
        ("p/Kptfile", &kptfile(&[])),
        ("p/sub/Kptfile", &kptfile(&[LABEL])),
        ("p/sub/a.yaml", &resource("a", "")),
        ("loose.yaml", ""),
    ]);
    let run = sandbox.run("render --outermost p/sub/a.yaml p/Kptfile loose.yaml").ok();
    assert_eq!(
        (run.stderr.matches("[PASS]").count(), sandbox.read("p/sub/a.yaml")),
        (1, resource("a", LABELLED))
    );
}

#[test]
fn an_outermost_check_that_misses_its_package_is_an_error() {
    let sandbox = Sandbox::new(&[
        ("apps/fresh/Kptfile", &kptfile(&[])),
        ("apps/stale/Kptfile", &kptfile(&[LABEL])),
        ("apps/stale/a.yaml", &resource("a", "")),
        ("docs/loose.yaml", ""),
    ]);
    let check = |paths: &str, code: i32, words: &[&str]| {
        sandbox.refuses(&format!("render --check --outermost {paths}"), code, words)
    };
    check("apps/stael", 2, &["apps/stael: error: cannot read it"]);
    check("apps/stael/Kptfile", 2, &["apps/stael/Kptfile: error: cannot read it"]);
    check("apps/fresh apps/stael", 2, &["apps/stael: error: cannot read it"]);
    check("docs", 2, &["docs: error: it is in no package"]);
    check("", 2, &["error: it is in no package", "such as apps/fresh"]);
    check("apps apps/fresh", 2, &["apps: error: it is in no package", "such as apps/stale"]);

    // What a hook, a list of changed files or a shell's `*` passes.
    assert_eq!(sandbox.run("render -q --check --outermost docs/loose.yaml").ok().stderr, "");
    check("apps/fresh/Kptfile docs/deleted.yaml", 0, &["docs/deleted.yaml: warning"]);
    check("apps/stale/deleted.yaml", 1, &["1 file would change"]);
    check("apps/fresh docs", 0, &["docs: warning: it is in no package"]);
    sandbox.refuses("render --outermost apps/stael", 0, &["apps/stael: warning"]);
}

#[test]
fn other_checks_of_nothing_warn_and_stay_green() {
    let sandbox = Sandbox::new(&[("empty/notes.txt", ""), ("p/a.yaml", &resource("a", ""))]);
    for command in [
        "fmt -q --check empty",
        "sort -q --check empty",
        "fmt -q --check -",
        "eval -q --check empty -i no-op",
        "eval -q --check p -i no-op --match-kind ConfigMpa",
    ] {
        sandbox.refuses(command, 2, &["error: nothing was checked"]);
    }
    for command in ["fmt -q --check", "fmt -q empty", "eval -q --check p -i no-op"] {
        assert_eq!(sandbox.run(command).ok().stderr, "", "{command}");
    }
}

/// Checks that the step `yamlkeep/NAME` leaves the bytes that the command NAME does, and that a
/// second render changes nothing. Gives the rendered package.
#[track_caller]
fn check_as_command(name: &str, options: &[(&str, &str)], files: &[(&str, &str)]) -> Sandbox {
    let flags: String = options.iter().map(|(key, text)| format!(" --{key} {text}")).collect();
    let data: Vec<String> = options.iter().map(|(key, text)| format!("{key}: {text}")).collect();
    let step = format!("image: yamlkeep/{name}, configMap: {{{}}}", data.join(", "));
    let [by_command, by_step] = [Sandbox::new(files), Sandbox::new(files)];
    by_command.write("Kptfile", kptfile(&[&step]));
    by_step.write("Kptfile", kptfile(&[&step]));
    by_command.run(&format!("{name}{flags}")).ok();
    by_step.run("render").ok();
    for name in by_command.files().keys() {
        assert_eq!(by_step.read(name), by_command.read(name), "{name}");
    }
    by_step.refuses("render --check", 0, &[]);
    by_step
}

#[test]
fn the_fmt_step_gives_the_line_ends_that_fmt_gives() {
    let tidy = resource("a", "k: v\n");
    let (crlf, mixed) = (tidy.replace('\n', "\r\n"), tidy.replacen('\n', "\r\n", 1));
    let files = [("lf.yaml", &*tidy), ("crlf.yaml", &crlf), ("mixed.yaml", &mixed)];
    assert_eq!(check_as_command("fmt", &[], &files).read("mixed.yaml"), tidy);
    assert_eq!(check_as_command("fmt", &[("line-ending", "lf")], &files).read("crlf.yaml"), tidy);
    assert_eq!(check_as_command("fmt", &[("line-ending", "crlf")], &files).read("lf.yaml"), crlf);
}

#[test]
fn the_fmt_and_sort_steps_skip_the_files_that_the_commands_skip() {
    let untidy = resource("a", "z:   \"{{ .Values.k }}\"\nb: 1\n");
    let files = [
        ("chart/Chart.yaml", "name: c\n"),
        ("chart/templates/deep/a.yaml", &untidy),
        ("ignored.yaml", &format!("# yamlkeep: ignore-file\nx: 1\n---\n{untidy}")),
        ("encrypted.yaml", &format!("{untidy}sops: {{mac: x}}\n")),
        ("a.json", r#"{"kind":  "K", "apiVersion": "v1", "metadata": {"name": "j"}}"#),
    ];
    for (name, options) in [("fmt", &[][..]), ("sort", &[("keys", "alpha")])] {
        let sandbox = check_as_command(name, options, &files);
        for (path, text) in files {
            assert_eq!(sandbox.read(path), text);
        }
    }
}

#[test]
fn the_fmt_and_sort_steps_reach_the_documents_that_are_no_resources() {
    let text = format!(
        "# header\n\nz:   1\nl:\n  - 1\nm:\n  - 1\n\n\n---\n{}---\n# comment   \n---\nkind: Role\n---\n{}\n\n",
        resource("b", "l:\n- 1\n"),
        resource("a", "").replace("ConfigMap", "Namespace"),
    );
    let files = [("a.yaml", &*text)];
    let formatted = check_as_command("fmt", &[], &files).read("a.yaml");
    assert!(formatted.starts_with("# header\n\nz: 1\n"), "{formatted}");
    check_as_command("fmt", &[("style", "prettier"), ("document-start", "always")], &files);
    check_as_command("sort", &[], &files);
    check_as_command("sort", &[("keys", "alpha"), ("first", "Role")], &files);
}

#[test]
fn steps_before_and_after_fmt_and_sort_keep_their_edits() {
    let steps = [
        "image: set-namespace, configMap: {namespace: n1}",
        "image: yamlkeep/sort",
        "image: yamlkeep/fmt, configMap: {line-ending: crlf}",
        LABEL,
    ];
    let text = format!("{}---\nx:   1\n---\n{}", resource("b", ""), resource("a", ""));
    let sandbox = Sandbox::new(&[("Kptfile", &kptfile(&steps)), ("a.yaml", &text)]);
    sandbox.run("render").ok();
    let rest = format!("  namespace: n1\n{LABELLED}");
    let expected = format!("{}---\nx: 1\n---\n{}", resource("a", &rest), resource("b", &rest));
    assert_eq!(sandbox.read("a.yaml"), expected.replace('\n', "\r\n"));
}

#[test]
fn the_fmt_and_sort_steps_leave_unselected_resources_alone() {
    let file = |[first, last]: [&str; 2], rest: &str| {
        let unselected = resource("b", "z:   1\n");
        format!(
            "# header\n\n{}---\n{unselected}---\n{}",
            resource(first, rest),
            resource(last, rest)
        )
    };
    let sandbox = Sandbox::new(&[("a.yaml", &file(["c", "a"], "z:   1\nx: 1\n"))]);
    sandbox.run("eval -i yamlkeep/fmt --exclude-name b").ok();
    assert_eq!(sandbox.read("a.yaml"), file(["c", "a"], "z: 1\nx: 1\n"));
    sandbox.run("eval -i yamlkeep/sort --exclude-name b -- keys=alpha").ok();
    assert_eq!(sandbox.read("a.yaml"), file(["a", "c"], "x: 1\nz: 1\n"));
}

#[test]
fn an_error_of_the_fmt_step_has_its_line_on_disk() {
    let steps = kptfile(&[LABEL, "image: yamlkeep/fmt, configMap: {duplicate-keys: error}"]);
    for (rest, place) in [("k: 1\nk: 2\n", "a.yaml:6:1"), ("---\nk: 1\nk: 2\n", "a.yaml:7:1")] {
        let sandbox = Sandbox::new(&[("Kptfile", &steps), ("a.yaml", &resource("a", rest))]);
        sandbox.refuses("render", 1, &[place]);
    }
}

#[test]
fn built_in_functions_report_lines_on_disk_after_earlier_steps() {
    let steps = kptfile(&[LABEL, "image: apply-setters, configMap: {n: 2}"]);
    let text = resource("a", "k: 1 # kpt-set: ${n}\n");
    let sandbox = Sandbox::new(&[("Kptfile", &steps), ("a.yaml", &text)]);
    sandbox.refuses("render --check", 1, &["[info] a.yaml:5 k: set field value"]);

    let steps = kptfile(&[LABEL, "image: yamlkeep/fmt, configPath: c.yaml"]);
    let config = resource("c", "data:\n  indent: wide\n");
    let sandbox = Sandbox::new(&[("Kptfile", &steps), ("c.yaml", &config)]);
    sandbox.refuses("render", 1, &["c.yaml:6:11", "6 |   indent: wide"]);
}

#[test]
fn an_error_in_a_secret_that_a_step_has_shortened_shows_none_of_its_text() {
    let steps = ["image: yamlkeep/fmt", "image: yamlkeep/fmt, configMap: {duplicate-keys: error}"];
    let secret = resource("a", "\n\n\n\nk: 1\nk: not-for-logs\n").replace("ConfigMap", "Secret");
    let sandbox = Sandbox::new(&[("Kptfile", &kptfile(&steps)), ("a.yaml", &secret)]);
    let run = sandbox.run("render").exits(1).says(&["a.yaml:10:1"]);
    assert!(!run.stderr.contains("not-for-logs"), "{}", run.stderr);
}
