//! `fmt`, `sort`, `inspect` and `reconcile` from outside.

use crate::support::sandbox::{Sandbox, kptfile, resource};

const UNTIDY: &str = "a:    1\n";
const TIDY: &str = "a: 1\n";

#[test]
fn a_walk_takes_yaml_names_and_honours_gitignore() {
    let names = [
        "a.yaml",
        ".github/b.yml",
        "p/Kptfile",
        "p/Kustomization",
        "notes.txt",
        "built/c.yaml",
        ".git/d.yaml",
    ];
    let sandbox = Sandbox::new(&names.map(|name| (name, UNTIDY)));
    sandbox.write(".gitignore", "built/\n");
    assert_eq!(
        sandbox.run("fmt --check").exits(1).stdout,
        ".github/b.yml\na.yaml\np/Kptfile\np/Kustomization\n"
    );
    sandbox.run("fmt").ok().says(&["4 files changed, 0 unchanged, 0 skipped, 0 failed"]);
    assert_eq!(
        names.map(|name| sandbox.read(name) == TIDY),
        [true, true, true, true, false, false, false]
    );
}

#[test]
fn a_file_with_no_change_is_not_written() {
    let sandbox = Sandbox::new(&[("a.yaml", TIDY)]);
    let long_ago = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000);
    std::fs::File::options()
        .write(true)
        .open(sandbox.path("a.yaml"))
        .unwrap()
        .set_modified(long_ago)
        .unwrap();
    sandbox.run("fmt .").ok();
    assert_eq!(sandbox.path("a.yaml").metadata().unwrap().modified().unwrap(), long_ago);
}

#[test]
fn bad_input_gets_its_place_and_cause_and_stops_no_other_file() {
    let cases = [
        ("a:\u{a0}1\nb: 2\n", "bad.yaml:1:3: error:", "no-break space"),
        ("```yaml\na: 1\n```\n", "bad.yaml:1:1: error:", "Markdown code fence"),
        ("a:\n\tb: 1\n", "bad.yaml:2:1: error:", "tab"),
        ("a: 1\nb: \"open\nc: 2\n", "bad.yaml:2:4: error:", "quote"),
        ("a: [1, 2\nb: 3\n", "bad.yaml:1:4: error:", "["),
        ("a: [1,\n2]\n", "bad.yaml:2:1: error:", "the `[` of line 1, but is not indented"),
        ("- 'b\n c\nd'\n", "bad.yaml:3:1: error:", "the `'` of line 1, but is not indented"),
        ("a: \"open\nb: \"c\"\n", "bad.yaml:1:4: error:", "never closed"),
        ("a: &name 1\nb: *nmae\n", "bad.yaml:2:4: error:", "unknown alias"),
        (
            "a: 1\n<<<<<<< HEAD\nb: 2\n=======\nb: 3\n>>>>>>> other\n",
            "bad.yaml:2:1: error:",
            "conflict",
        ),
        ("a: \"{{ x }}\"\nb: [\n", "bad.yaml:2:4: error:", "["),
    ];
    for (text, place, cause) in cases {
        let sandbox = Sandbox::new(&[("bad.yaml", text), ("good.yaml", UNTIDY)]);
        sandbox.run("fmt .").exits(2).says(&[place, cause]);
        assert_eq!(
            (sandbox.read("bad.yaml"), sandbox.read("good.yaml")),
            (text.to_owned(), TIDY.to_owned())
        );
    }
}

#[test]
fn templates_and_encrypted_files_are_skipped_and_pass_through_a_pipe() {
    let sandbox = Sandbox::new(&[]);
    let skipped = [
        "a:   {{ .x }}\n",
        "{{- if .x }}\na:   1\n{{- end }}\n",
        "{% if x %}\na:   1\n",
        "a:   \"{{ include \"x\" . }}\"\n",
        "a:   1\nsops: {mac: x}\n",
        "# yamlkeep: ignore-file\na:   1\n",
        "a:   1 # !yamlfmt!:ignore\n",
    ];
    for text in skipped {
        assert_eq!(sandbox.pipe("fmt -", text).ok().says(&["skipped"]).stdout, text);
    }
    assert_eq!(
        sandbox.pipe("fmt -", "a:   ${{ x }} # {{\nb: |\n  {{ y }}\n").stdout,
        "a: ${{ x }} # {{\nb: |\n  {{ y }}\n"
    );
    assert_eq!(sandbox.pipe("fmt --templates parse -", "a:   {{ x }}\n").stdout, "a: {{ x }}\n");
}

#[test]
fn in_a_chart_an_action_inside_a_scalar_makes_a_template_too() {
    let text = "a:\n    b: |\n        {{- .Values.b | nindent 8 }}\n";
    let sandbox = Sandbox::new(&[
        ("c/Chart.yaml", TIDY),
        ("c/templates/d/a.yaml", text),
        ("templates/a.yaml", text),
    ]);
    assert_eq!(sandbox.run("fmt --check").says(&["1 skipped"]).stdout, "templates/a.yaml\n");
}

#[test]
fn duplicate_keys_warn_or_fail() {
    let sandbox = Sandbox::new(&[]);
    let text = "a: 1\n'a':   2\n";
    assert_eq!(
        sandbox
            .pipe("fmt --stdin-filename x.yaml -", text)
            .ok()
            .says(&["x.yaml:2:1: warning: the key `a`"])
            .stdout,
        "a: 1\n'a': 2\n"
    );
    assert_eq!(sandbox.pipe("fmt --duplicate-keys error -", text).exits(2).stdout, "");
    assert_eq!(sandbox.pipe("fmt --duplicate-keys allow -", text).ok().stderr, "");
}

#[test]
fn the_document_marker_goes_below_a_header_and_stays_where_it_is_needed() {
    let format = |flag: &str, text: &str| {
        Sandbox::new(&[]).pipe(&format!("fmt --document-start {flag} -"), text).ok().stdout
    };
    assert_eq!(format("always", "# header\n\n# of a\na: 1\n"), "# header\n\n---\n# of a\na: 1\n");
    assert_eq!(format("never", "--- # c\na: 1\n---\nb: 2\n"), "# c\na: 1\n---\nb: 2\n");
    assert_eq!(format("never", "%YAML 1.2\n---\na: 1\n"), "%YAML 1.2\n---\na: 1\n");
}

#[test]
fn with_no_path_a_pipe_is_not_read_and_the_user_is_told() {
    let sandbox = Sandbox::new(&[("a.yaml", UNTIDY)]);
    assert_eq!(sandbox.pipe("fmt", "b:   2\n").ok().says(&["yamlkeep fmt -"]).stdout, "");
    assert_eq!(sandbox.read("a.yaml"), TIDY);
}

#[test]
fn a_diff_writes_nothing_and_has_colour_only_on_request() {
    let sandbox = Sandbox::new(&[("d/a b.yaml", UNTIDY)]);
    assert_eq!(
        sandbox.run("fmt --diff ./d").ok().stdout,
        "--- a/d/a b.yaml\t\n+++ b/d/a b.yaml\t\n@@ -1,1 +1,1 @@\n-a:    1\n+a: 1\n"
    );
    assert!(
        sandbox.run("fmt --diff --check --color always").exits(1).stdout.contains("\x1b[32m+a: 1")
    );
    assert_eq!(
        (sandbox.run("fmt -q --diff").stderr, sandbox.read("d/a b.yaml")),
        (String::new(), UNTIDY.to_owned())
    );
}

#[test]
fn reports_for_ci_give_file_and_line() {
    let sandbox = Sandbox::new(&[("a,b%.yaml", "x: 1\ny:   2\n"), ("bad.yaml", "a: *x\n")]);
    let report = |format: &str| {
        sandbox.run(&format!("fmt --check --output-format {format}")).exits(2).stdout
    };
    assert!(report("github").starts_with("::error file=a%2Cb%25.yaml,line=2,col=1,title=yamlkeep::this file would be changed by `yamlkeep fmt`\n::error file=bad.yaml,line=1,col=4,"));
    let json: serde_json::Value = serde_json::from_str(&report("json")).unwrap();
    assert_eq!(
        (json["findings"][0]["line"].as_u64(), json["summary"]["failed"].as_u64()),
        (Some(2), Some(1))
    );
    let gitlab: serde_json::Value = serde_json::from_str(&report("gitlab")).unwrap();
    assert_eq!(gitlab[1]["location"].to_string(), r#"{"lines":{"begin":1},"path":"bad.yaml"}"#);
}

#[test]
fn sort_takes_custom_kinds_and_keys() {
    let text = "kind: Role\n---\nz: 1\nkind: Job\n---\nkind: Pod\n";
    assert_eq!(
        Sandbox::new(&[]).pipe("sort --first Pod --last Role --keys alpha -", text).ok().stdout,
        "kind: Pod\n---\nkind: Job\nz: 1\n---\nkind: Role\n"
    );
}

#[test]
fn inspect_shows_data_with_merges_expanded() {
    let json = Sandbox::new(&[])
        .pipe("inspect --json -", "- &a {x: 0x1F}\n- {<<: *a, y: '1'}\n")
        .ok()
        .stdout;
    assert_eq!(json.split_whitespace().collect::<String>(), r#"[{"x":31},{"x":31,"y":"1"}]"#);
}

#[test]
fn reconcile_prints_the_original_with_the_edited_data() {
    let sandbox = Sandbox::new(&[("a.yaml", "b:   'x' # c\r\n\r\na: 1\r\n")]);
    assert_eq!(
        sandbox.pipe("reconcile a.yaml -", r#"{"a": 1, "b": "z"}"#).ok().stdout,
        "b:   'z' # c\r\n\r\na: 1\r\n"
    );
}

/// Formats `input` in Prettier's style, and checks that a second run changes nothing.
fn prettier(input: &str, flags: &str) -> String {
    let sandbox = Sandbox::new(&[]);
    let format = |text: &str| sandbox.pipe(&format!("fmt - --style prettier {flags}"), text).ok();
    let once = format(input).stdout;
    assert_eq!(format(&once).stdout, once, "a second run over {input:?}");
    once
}

#[test]
fn the_prettier_style_keeps_the_blank_lines_that_prettier_keeps() {
    let texts = [
        "a: 1\nb: 2\n\n---\nc: 3\n",
        "- a\n- b\n\n...\n---\nc: 3\n",
        "# one\na: 1\n\n---\nc: 3\n",
        "a: 1 # one\n\n---\nc: 3\n",
        "# one\n# two\n\n---\nc: 3\n",
        "%YAML 1.2\n# one\n\n---\nc: 3\n",
        "--- # one\n\nc: 3\n",
        "a: 1\n\n# end\n\n",
        "a: 1 # end\n\n",
        "a: |\n  x\n\n\n# end\n---\nc: 3\n",
        "a: [\n    # one\n\n    b,\n    # two\n\n  ]\n",
    ];
    for text in texts {
        assert_eq!(prettier(text, ""), text);
    }
}

#[test]
fn the_prettier_style_drops_and_adds_blank_lines_as_prettier_does() {
    let cases = [
        ("# one\n\n---\nc: 3\n", "# one\n---\nc: 3\n"),
        ("a:\n  b: 1\n\n---\nc: 3\n", "a:\n  b: 1\n---\nc: 3\n"),
        ("a: 1\nb: 2\n\n...\n", "a: 1\nb: 2\n...\n"),
        ("a: 1\nb: 2\n\n", "a: 1\nb: 2\n"),
        ("a:\n  b: 1\n  # end\n\n", "a:\n  b: 1\n  # end\n"),
        ("a: 1\n# end\n\n\n\n", "a: 1\n# end\n\n"),
        ("- a\n\n# end\n", "- a\n# end\n"),
        ("a: # one\n\n  b: 1\n", "a: # one\n  b: 1\n"),
        ("a: &x # one\n\n  # two\n  b: 1\n", "a: &x\n  # one\n\n  # two\n  b: 1\n"),
        ("a: |\n  x\n# end\n", "a: |\n  x\n\n# end\n"),
        ("a: [b\n\n  # end\n  ]\n", "a: [\n    b,\n    # end\n  ]\n"),
    ];
    for (input, expected) in cases {
        assert_eq!(prettier(input, ""), expected);
    }
}

#[test]
fn the_prettier_style_adds_no_blank_line_to_a_scalar_that_keeps_them() {
    let text = "a: |+\n  x\n# end\n---\nb: 1\n";
    assert_eq!(prettier(text, ""), text);
}

#[test]
fn in_the_prettier_style_a_value_whose_opening_does_not_fit_starts_below_its_key() {
    let cases = [
        ("seven77: |\n  x\n", "seven77: |\n  x\n"),
        ("seven77: |-\n  x\n", "seven77:\n  |-\n  x\n"),
        ("seven77: |1\n  x\n", "seven77:\n  |1\n  x\n"),
        ("key: > # why\n  x\n", "key:\n  > # why\n  x\n"),
        ("key: !!str |\n  x\n", "key:\n  !!str |\n  x\n"),
        ("seven77: &a\n  b: 1\n", "seven77:\n  &a\n  b: 1\n"),
        ("eight888: [a] # why\n", "eight888:\n  [a] # why\n"),
        ("eight888: 'one line'\n", "eight888: \"one line\"\n"),
    ];
    for (input, expected) in cases {
        assert_eq!(prettier(input, "--line-width 10"), expected);
    }
}

#[test]
fn the_lines_of_a_value_below_its_key_move_together() {
    let input =
        "a:\n    b:\n            'one\n            two'\n    c:\n         [1,\n          2]\n";
    let expected = "a:\n  b:\n    'one\n    two'\n  c:\n    [1,\n     2]\n";
    assert_eq!(Sandbox::new(&[]).pipe("fmt -", input).ok().stdout, expected);
}

#[test]
fn a_comma_may_stand_in_the_margin_as_kpt_writes_it() {
    let run = Sandbox::new(&[]).pipe("inspect --json -", "a:\n  b: {c: [x] # note\n, d: 1}\n").ok();
    assert_eq!(run.stdout.replace(char::is_whitespace, ""), r#"{"a":{"b":{"c":["x"],"d":1}}}"#);
}

const EMBEDS: &str = "skipped, because a kustomization's generator embeds it as text";

#[test]
fn a_file_that_a_generator_embeds_stays_as_it_is() {
    let plugin = "kind: SecretGenerator\nfiles: [k=d/e.yaml]\n";
    let inline = "generators:\n- |\n  kind: ConfigMapGenerator\n  files: [d/e.yaml]\n";
    let layouts: [&[(&str, &str)]; 9] = [
        &[("d/kustomization.yaml", "configMapGenerator:\n- files: [e.yaml]\n")],
        &[("d/kustomization.yml", "kind: Component\nsecretGenerator:\n- files: [k=./e.yaml]\n")],
        &[("Kustomization", "SECRETGENERATOR:\n- envs: [d/e.yaml]\n")],
        &[("d/in/kustomization.yaml", "configMapGenerator:\n- env: ../e.yaml\n")],
        &[("s/kustomization.yaml", "configMapGenerator:\n- files: [../d/e.yaml]\n")],
        &[
            (".git/HEAD", ""),
            ("x/y/z/kustomization.yaml", "configMapGenerator:\n- files: [../../../d/e.yaml]\n"),
        ],
        &[("kustomization.yaml", "generators: [g/p.yaml]\n"), ("g/p.yaml", plugin)],
        &[
            ("kustomization.yaml", "generators: [g]\n"),
            ("g/kustomization.yaml", "resources: [p.yaml, .]\n"),
            ("g/p.yaml", plugin),
        ],
        &[("kustomization.yaml", inline)],
    ];
    let embedded = "b:    1\na: 1\n";
    for layout in layouts {
        let sandbox = Sandbox::new(layout);
        sandbox.write("d/e.yaml", embedded);
        sandbox.write("d/other.yaml", UNTIDY);
        for command in ["fmt", "fmt d", "fmt d/e.yaml", "sort --keys alpha d"] {
            sandbox.run(command).ok().says(&[EMBEDS]);
        }
        assert_eq!([sandbox.read("d/e.yaml"), sandbox.read("d/other.yaml")], [embedded, TIDY]);
        assert_eq!(sandbox.pipe("fmt --stdin-filename d/e.yaml -", UNTIDY).ok().stdout, UNTIDY);
        assert_eq!(sandbox.pipe("fmt -", UNTIDY).ok().stdout, TIDY);
        sandbox.write("d/e.yaml", "a: [no YAML\n");
        sandbox.run("fmt d").ok().says(&[EMBEDS]);
    }
}

#[test]
#[cfg(unix)]
fn an_embedded_file_is_known_through_links_and_from_any_folder() {
    let generator = "configMapGenerator:\n- files: [link.txt]\n";
    let sandbox = Sandbox::new(&[("app/k.txt", generator), ("app/d/e.yaml", UNTIDY), ("x/x", "")]);
    sandbox.shell("cd app && ln -s k.txt kustomization.yaml && ln -s d/e.yaml link.txt").ok();
    for script in
        ["yamlkeep fmt", "cd app/d && yamlkeep fmt", "cd x && yamlkeep fmt ../app/d/e.yaml"]
    {
        sandbox.shell(script).ok().says(&[EMBEDS]);
    }
    assert_eq!(sandbox.read("app/d/e.yaml"), UNTIDY);
}

#[test]
fn the_stages_leave_embedded_and_generated_files_alone() {
    let untidy = |name: &str| resource(name, "data:    {}\n");
    let generated = format!("# @generated\n{}", untidy("g"));
    let sandbox = Sandbox::new(&[
        (
            "Kptfile",
            &kptfile(&["image: yamlkeep/fmt", "image: yamlkeep/sort, configMap: {keys: alpha}"]),
        ),
        ("kustomization.yaml", "configMapGenerator:\n- files: [e.yaml]\n"),
        ("e.yaml", &untidy("e")),
        ("g.yaml", &generated),
        ("a.yaml", &untidy("a")),
    ]);
    sandbox.run("render").ok().says(&[EMBEDS, "it is generated"]);
    assert_eq!([sandbox.read("e.yaml"), sandbox.read("g.yaml")], [untidy("e"), generated]);
    assert!(sandbox.read("a.yaml").contains("data: {}"));
}

#[test]
fn a_file_marked_as_generated_is_formatted_only_on_stdin() {
    for top in [
        "# Code generated by make. DO NOT EDIT.\n",
        "---\n# This manifest was generated by flux.\n",
        "# Copyright us\n\n# WARNING: autogenerated.\n# Do not manually edit.\n",
        "# Generated by `make crds`\n",
        "### AUTO-GENERATED ###\n",
        "# @generated\n",
    ] {
        let text = format!("{top}{UNTIDY}");
        let sandbox = Sandbox::new(&[("a.yaml", &text)]);
        for command in ["fmt", "fmt a.yaml"] {
            sandbox.run(command).ok().says(&["says that it is generated", "1 skipped"]);
        }
        assert_eq!(sandbox.read("a.yaml"), text);
        let piped = sandbox.pipe("fmt --stdin-filename a.yaml -", &text).ok();
        assert_eq!(piped.stdout, format!("{top}{TIDY}"));
    }
    for top in [
        "# Generated labels\n",
        "# The password is generated by the operator.\n",
        "# Do not edit the name.\n",
        "b: 1\n# Generated by hand. DO NOT EDIT.\n",
    ] {
        let sandbox = Sandbox::new(&[("a.yaml", &format!("{top}{UNTIDY}"))]);
        sandbox.run("fmt").ok();
        assert_eq!(sandbox.read("a.yaml"), format!("{top}{TIDY}"));
    }
}
