//! Hostile input is refused with its cause, and input just inside a limit works.

use crate::support::sandbox::{Sandbox, kptfile, resource};

#[test]
fn nesting_works_up_to_its_limit_in_every_command() {
    let nested = |depth: usize| {
        resource(
            "a",
            &format!(
                "k:   1 # kpt-set: ${{v}}\ndeep: {}{}\n",
                "[".repeat(depth),
                "]".repeat(depth)
            ),
        )
    };
    let sandbox = Sandbox::new(&[
        ("Kptfile", &kptfile(&["image: set-labels, configMap: {a: b}"])),
        ("a.yaml", &nested(511)),
        ("b.yaml", &nested(510)),
    ]);
    for command in [
        "inspect --json a.yaml",
        "reconcile a.yaml b.yaml",
        "render --diff",
        "set v=2",
        "sort --keys alpha",
        "fmt --style prettier",
    ] {
        sandbox.run(command).ok();
    }
    for text in [nested(512), "- ".repeat(100_000), "{a: ".repeat(100_000)] {
        sandbox.write("a.yaml", text);
        sandbox.refuses("fmt a.yaml", 2, &["512"]);
    }
}

#[test]
fn an_alias_bomb_formats_and_is_refused_only_where_it_must_be_expanded() {
    let levels: String = (1..30)
        .map(|level| format!("l{level}:   &l{level} [*l{0}, *l{0}, *l{0}]\n", level - 1))
        .collect();
    let bomb = resource("a", &format!("l0: &l0 x\n{levels}"));
    let sandbox = Sandbox::new(&[("a.yaml", &bomb), ("cycle.txt", "&a [*a]")]);
    sandbox.refuses("inspect --json a.yaml", 2, &["aliases expand the input by more than"]);
    sandbox.refuses("inspect --json cycle.txt", 2, &["inside its own anchor"]);
    sandbox.pipe("inspect --json", "<<: &a [{}, *a]").exits(2).says(&["inside its own anchor"]);
    sandbox.run("fmt").ok();
    assert_eq!(sandbox.read("a.yaml"), bomb.replace(":   ", ": "));
}

/// A resource to which aliases add about 400,000 values.
fn swelling(name: usize) -> String {
    let row = |item: &str| format!("[{}]", [item; 73].join(", "));
    resource(
        &format!("r{name}"),
        &format!("a: &a {}\nb: &b {}\nc: {}\n", row("x"), row("*a"), row("*b")),
    )
}

#[test]
fn the_limit_on_aliases_is_for_a_whole_file_or_package() {
    let stream = [swelling(1), swelling(2), swelling(3)].join("---\n");
    let sandbox = Sandbox::new(&[
        ("p/Kptfile", &kptfile(&["image: no-op"])),
        ("p/1.yaml", &swelling(1)),
        ("p/2.yaml", &swelling(2)),
        ("all.yaml", &stream),
    ]);
    sandbox.run("render p").ok();
    sandbox.write("p/3.yaml", swelling(3));
    for command in ["render p", "inspect --json all.yaml", "reconcile all.yaml all.yaml"] {
        sandbox.refuses(command, 2, &["aliases expand the input"]);
    }
    sandbox.pipe("function no-op", &stream).exits(2).says(&["aliases expand the input"]);
    sandbox.refuses("fmt", 0, &[]);
}

#[test]
fn a_result_that_indentation_blows_up_is_refused_for_its_size() {
    let (open, close) = ("[".repeat(500), "]".repeat(500));
    let sandbox =
        Sandbox::new(&[("a.yaml", &format!("k: {open}{}{close}\n", "1,".repeat(300_000)))]);
    for command in ["fmt --style prettier --indent 16", "inspect --json a.yaml"] {
        sandbox.refuses(command, 2, &["a.yaml: error: the result would be larger than the limit"]);
    }
}

#[test]
fn a_finding_below_a_vast_key_shows_the_end_of_its_path() {
    let field = format!("? {}\n: {{list: [x]}}\n", "k".repeat(5000));
    let sandbox = Sandbox::new(&[("a.yaml", &resource("a", &field))]);
    sandbox.run("eval -i search-replace -- by-value=x").ok().says(&[" ….list[0]: Matched"]);
}

#[test]
#[cfg(unix)]
fn endless_input_and_endless_output_are_refused() {
    let sandbox = Sandbox::new(&[("a.yaml", &resource("a", ""))]);
    sandbox.refuses("fmt --check /dev/zero", 2, &["256"]);
    sandbox.refuses("eval --exec 'cat /dev/zero'", 1, &["printed more than 256 MiB"]);
}

#[test]
fn a_path_or_pattern_past_all_reason_is_an_error_in_its_config() {
    let (dotted, slashed) = (["a"; 100_000].join("."), ["a"; 100_000].join("/"));
    let target = format!("{{select: {{}}, fieldPaths: [{dotted}], options: {{create: true}}}}");
    for (function, kind, config, cause) in [
        (
            "search-replace",
            "ConfigMap",
            format!("data: {{by-path: {dotted}, put-value: x}}"),
            "512",
        ),
        (
            "search-replace",
            "ConfigMap",
            format!("data: {{by-file-path: '{}'}}", "*?".repeat(100_000)),
            "`by-file-path` is invalid",
        ),
        (
            "set-annotations",
            "SetAnnotations",
            format!(
                "annotations: {{a: b}}\nadditionalAnnotationFields: [{{path: {slashed}, create: true}}]"
            ),
            "512",
        ),
        (
            "apply-replacements",
            "ApplyReplacements",
            format!("replacements: [{{source: {{name: a}}, targets: [{target}]}}]"),
            "512",
        ),
    ] {
        let config = resource("c", &config).replace("ConfigMap", kind);
        let sandbox = Sandbox::new(&[("p/a.yaml", &resource("a", "")), ("c.yaml", &config)]);
        sandbox.refuses(
            &format!("eval p -i {function} --fn-config c.yaml"),
            1,
            &["c.yaml:", cause],
        );
    }
}

#[test]
fn a_config_that_multiplies_a_value_is_refused_before_it_fills_the_memory() {
    let megabyte = "y".repeat(1 << 20);
    let field = format!("spec:\n  k: {megabyte} # kpt-set: {}\n", "${v}".repeat(100_000));
    let targets = format!("[{{select: {{}}, fieldPaths: [{}]}}]", ["spec.k"; 300].join(", "));
    for (function, kind, config) in [
        ("apply-setters", "ConfigMap", format!("data: {{v: {megabyte}}}")),
        (
            "search-replace",
            "ConfigMap",
            format!(
                "data: {{by-value-regex: '(y{{9}}.*)', put-value: '{}'}}",
                "${1}".repeat(100_000)
            ),
        ),
        (
            "apply-replacements",
            "ApplyReplacements",
            format!("replacements: [{{source: {{fieldPath: spec.k}}, targets: {targets}}}]"),
        ),
    ] {
        let config = resource("c", &config).replace("ConfigMap", kind);
        let sandbox = Sandbox::new(&[("p/a.yaml", &resource("a", &field)), ("c.yaml", &config)]);
        let command = format!("eval p -i {function} --fn-config c.yaml");
        sandbox.refuses(&command, 1, &["the new values would be larger than the limit"]);
    }
}

#[test]
fn an_editorconfig_is_read_up_to_a_section_that_is_too_long() {
    let name = "{a,".repeat(100_000) + &"}".repeat(100_000);
    let config = format!("[*]\nindent_size = 4\n[{name}]\nindent_size = 3\n");
    let sandbox = Sandbox::new(&[(".editorconfig", &config)]);
    assert_eq!(sandbox.pipe("fmt -", "a:\n b: 1\n").ok().stdout, "a:\n    b: 1\n");
}

#[test]
#[cfg(target_os = "linux")]
fn running_out_of_memory_is_a_job_that_could_not_be_done() {
    let field = format!("k: x # kpt-set: {}\n", "${v}".repeat(2500));
    let sandbox = Sandbox::new(&[("a.yaml", &field)]);
    let script =
        format!("ulimit -d 200000; RAYON_NUM_THREADS=2 yamlkeep set v={}", "y".repeat(100_000));
    sandbox.shell(&script).exits(2).says(&["memory allocation of"]);
    assert_eq!(sandbox.files(), [("a.yaml".to_owned(), field.into_bytes())].into());
}

#[test]
fn each_result_in_a_long_list_is_followed_back_to_its_line_on_disk() {
    let steps =
        ["image: set-labels, configMap: {a: b}", "image: apply-setters, configMap: {v: v2}"];
    let containers: String =
        (0..2000).map(|n| format!("  - name: c{n}\n    image: x # kpt-set: ${{v}}\n")).collect();
    let pod = format!(
        "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\nspec:\n  containers:\n{containers}"
    );
    let sandbox = Sandbox::new(&[("Kptfile", &kptfile(&steps)), ("a.yaml", &pod)]);
    sandbox.run("render --verbose").ok().says(&["a.yaml:4006 spec.containers[1999].image"]);
}
