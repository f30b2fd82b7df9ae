//! Config files, and `init`.

use crate::support::sandbox::{Sandbox, project};

const NESTED: &str = "a:\n   b: 1\n";

fn indent(sandbox: &Sandbox, arguments: &str) -> usize {
    sandbox
        .pipe(&format!("fmt - --stdin-filename {arguments}"), NESTED)
        .ok()
        .stdout
        .matches(' ')
        .count()
        - 1
}

#[test]
fn flags_beat_overrides_beat_the_nearest_config_beats_editorconfig() {
    let sandbox = Sandbox::new(&[
        (".editorconfig", "root = true\n[*.yaml]\nindent_size = 5\n"),
        ("a/.yamlkeep.yaml", "indent: 4\noverrides:\n  - files: [wide/**]\n    indent: 6\n"),
        ("a/b/.yamlkeep.yaml", "quotes: double\n"),
        ("other.yaml", "indent: 8\n"),
    ]);
    let files = [
        "x.yml",
        "x.yaml",
        "a/x.yaml",
        "a/wide/deep/x.yaml",
        "a/b/x.yaml",
        "a/wide/x.yaml --indent 7",
        "a/x.yaml --config other.yaml",
    ];
    assert_eq!(files.map(|file| indent(&sandbox, file)), [2, 5, 4, 6, 5, 7, 8]);
    let shown = sandbox.run("config a/wide/x.yaml --style kustomize --indent 3").ok().stdout;
    let row = |name: &str| {
        shown
            .lines()
            .find(|line| line.starts_with(name))
            .unwrap()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        [row("indent"), row("seq-indent"), row("templates")],
        ["indent 3 flag", "seq-indent compact style kustomize", "templates skip default"]
    );
}

#[test]
fn excludes_hold_for_named_files_and_stdin_too() {
    let names =
        ["k/a.yaml", "k/a.yaml.in", "k/notes.md", "k/vendor/a.yaml", "k/gen.yaml", "outside.yaml"];
    let sandbox = Sandbox::new(&names.map(|name| (name, NESTED)));
    sandbox.write(".yamlkeep.yaml", "include: [k/**, '*.yaml.in']\nexclude: [vendor/]\n");
    sandbox.write("k/.yamlkeepignore", "gen.yaml\n");
    assert_eq!(sandbox.run("fmt --check").stdout, "k/a.yaml\nk/a.yaml.in\n");
    sandbox.refuses("fmt k/vendor/a.yaml k/gen.yaml outside.yaml", 0, &["3 skipped"]);
    assert_eq!(indent(&sandbox, "k/vendor/new.yaml"), 3);
}

#[test]
fn a_wrong_key_or_value_is_pointed_at() {
    let refuses = |config: &str, words: &[&str]| {
        Sandbox::new(&[(".yamlkeep.yaml", config), ("a.yaml", NESTED)]).refuses("fmt", 2, words)
    };
    refuses("indent: 2\nseq_indent: wide\n", &[".yamlkeep.yaml:2:1", "did you mean `seq-indent`?"]);
    refuses("exlude: [a]\n", &["did you mean `exclude`?"]);
    refuses(
        "overrides:\n  - files: a\n    style: pretty\n",
        &[".yamlkeep.yaml:3:12", "did you mean `prettier`?"],
    );
}

#[test]
fn a_boolean_may_have_capitals() {
    for (word, expected) in
        [("True", "a: { b: 1 }\n"), ("TRUE", "a: { b: 1 }\n"), ("False", "a: {b: 1}\n")]
    {
        let config = format!("flow: line\nbrace-spacing: {word}\n");
        let sandbox = Sandbox::new(&[(".yamlkeep.yaml", &config)]);
        assert_eq!(sandbox.pipe("fmt -", "a: {b: 1 }\n").ok().stdout, expected);
    }
}

#[test]
fn a_config_may_repeat_a_key_merge_maps_and_name_a_folder_like_a_number() {
    let config = "indent: 3\nindent: 4\ninclude:\noverrides:\n\
        - &wide {files: 1.10, indent: 6}\n- {<<: *wide, files: [b]}\n";
    let sandbox = Sandbox::new(&[(".yamlkeep.yaml", config)]);
    let files = ["x.yaml", "1.10/x.yaml", "1.1/x.yaml", "b/x.yaml"];
    assert_eq!(files.map(|file| indent(&sandbox, file)), [4, 6, 4, 6]);
}

#[test]
fn a_value_of_the_wrong_shape_is_pointed_at_with_the_configs_code() {
    for (config, words) in [
        ("indent: [2]\n", "1:9: error: `indent` must be a single value"),
        ("overrides: a\n", "1:12: error: `overrides` must be a list"),
        ("overrides:\n- indent: 2\n", "2:3: error: `files` is missing"),
        ("overrides:\n- file: a\n", "did you mean `files`?"),
        ("exclude:\n- !vendor\n", "quote one that starts with `!`"),
    ] {
        let sandbox = Sandbox::new(&[(".yamlkeep.yaml", config), ("a.yaml", NESTED)]);
        sandbox.refuses("fmt", 2, &[words]);
        let report = sandbox.run("fmt --check --output-format json").stdout.replace(' ', "");
        assert!(report.contains(r#""code":"config""#), "{report}");
    }
}

#[test]
fn init_translates_other_formatters_and_names_what_it_cannot() {
    let sandbox = Sandbox::new(&[(
        ".yamlfmt",
        "exclude: [charts/**]\nformatter:\n  indent: 4\n  indentless_arrays: true\n  max_line_length: 90\n",
    )]);
    sandbox.run("init").ok().says(&["`max_line_length: 90` has no counterpart"]);
    assert_eq!(
        sandbox.read(".yamlkeep.yaml"),
        "seq-indent: compact\ncomment-gap: 1\nindent: 4\nexclude:\n- /charts/**\n"
    );
    sandbox.refuses("init", 2, &["exists already"]);

    let prettier = r#"{"semi": false, "proseWrap": "always", "overrides": [{"files": "*.yml", "options": {"singleQuote": true}}, {"files": "*.ts", "options": {"tabWidth": 8}}]}"#;
    let sandbox =
        Sandbox::new(&[(".prettierrc", prettier), (".prettierignore", "# built\ndist\n")]);
    sandbox.run("init").ok().says(&["proseWrap"]);
    assert_eq!(
        sandbox.read(".yamlkeep.yaml"),
        "style: prettier\nexclude:\n  - dist\noverrides:\n  - files:\n      - \"*.yml\"\n    quotes: single\n"
    );
    sandbox.run("fmt --check").ok();
}

#[test]
fn init_otherwise_follows_most_files() {
    let (most, odd) = ("a:\n    b:\n    - c\n", "a:\n  - b\n");
    let sandbox = Sandbox::new(&[("1.yaml", most), ("2.yaml", most), ("3.yaml", odd)]);
    sandbox.run("init").ok();
    assert_eq!(sandbox.read(".yamlkeep.yaml"), "indent: 4\nseq-indent: compact\n");
}

#[test]
fn the_published_schema_is_the_generated_one() {
    let published = std::fs::read_to_string(project("docs/yamlkeep.schema.json")).unwrap();
    assert!(
        Sandbox::new(&[]).run("config --schema").stdout == published,
        "run `yamlkeep config --schema > docs/yamlkeep.schema.json`"
    );
}

#[test]
fn an_editorconfig_is_read_whatever_its_comments_and_byte_order_mark() {
    let text = "\u{feff}[*]\r\nindent_size = 5\r\n";
    let utf16 = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = b"# caf\xe9\n[*]\nindent_size = 5\n".to_vec();
    for bytes in [text.as_bytes().to_vec(), utf16, latin1] {
        let sandbox = Sandbox::new(&[]);
        sandbox.write(".editorconfig", bytes);
        assert_eq!(sandbox.pipe("fmt -", NESTED).ok().stdout, "a:\n     b: 1\n");
    }
}

#[test]
fn editorconfigs_are_read_as_one_and_as_their_specification_says() {
    // The outer file's `[*]`, the nearer file's, and the indent that they give.
    let cases = [
        ("indent_size = tab\ntab_width = 4", "", 4),
        ("indent_size = tab", "tab_width = 5", 5),
        ("tab_width = 5", "Indent_Size = TAB", 5),
        ("indent_size = tab", "", 2),
        ("indent_size = 4\ntab_width = 8", "", 4),
        ("tab_width = 4", "", 4),
        ("indent_size = 4", "indent_size = unset", 2),
        ("indent_size = 4", "indent_size = UNSET", 2),
        ("indent_size = 4", "indent_size =", 2),
        ("indent_size = tab\ntab_width = 4", "tab_width = unset", 2),
        ("indent_style = Tab\nindent_size = 4", "", 2),
        ("indent_style = tab\nindent_size = 4", "indent_style = space", 4),
        ("indent_style = tab\nindent_size = 4", "indent_style = unset", 4),
        ("charset =\nnot a pair\nindent_size = 4", "", 4),
        ("indent_size = 4\n[*.go\nindent_size = 8", "", 4),
    ];
    for (outer, nearer, expected) in cases {
        let sandbox = Sandbox::new(&[
            (".editorconfig", &format!("root = true\n[*]\n{outer}\n")),
            ("sub/.editorconfig", &format!("[*]\n{nearer}\n")),
        ]);
        assert_eq!(indent(&sandbox, "sub/a.yaml"), expected, "{outer:?} and then {nearer:?}");
    }
}

#[test]
fn an_editorconfig_can_unset_the_line_ending_and_the_width() {
    let sandbox = Sandbox::new(&[
        (".editorconfig", "root = true\n[*]\nend_of_line = CRLF\nmax_line_length = 8\n"),
        ("sub/.editorconfig", "[*]\nend_of_line = unset\nmax_line_length = unset\n"),
    ]);
    let formatted = |file: &str| {
        let command = format!("fmt - --flow wrap --stdin-filename {file}");
        sandbox.pipe(&command, "a: [b, c]\n").ok().stdout
    };
    assert_eq!(formatted("a.yaml"), "a:\r\n  [b, c]\r\n");
    assert_eq!(formatted("sub/a.yaml"), "a: [b, c]\n");
}

#[test]
fn init_leaves_out_what_would_enlarge_the_first_diff() {
    let (wide, long) = ("a:\n  - b\n", "a:\n- b\n- c\n- d\n");
    let sandbox = Sandbox::new(&[("1.yaml", wide), ("2.yaml", wide), ("3.yaml", long)]);
    sandbox.run("init").ok().says(&["`seq-indent: wide` is left out", "6 lines, against 0"]);
    assert_eq!(sandbox.read(".yamlkeep.yaml"), "indent: 2\n");

    let sandbox = Sandbox::new(&[(".prettierrc", "printWidth: 100\n"), ("a.yaml", long)]);
    sandbox.run("init").ok().says(&["`style: prettier` is left out"]);
    assert_eq!(sandbox.read(".yamlkeep.yaml"), "line-width: 100\n");
    sandbox.run("fmt --check").ok();
}

#[test]
fn init_does_not_hide_a_config_that_the_files_obey() {
    let sandbox =
        Sandbox::new(&[(".yamlkeep.yaml", "exclude: [a.yaml]\n"), ("d/a.yaml", "a:   1\n")]);
    sandbox.refuses("init d", 2, &["hide the config above"]);
    sandbox.run("init --force d").ok();
}

#[test]
fn init_takes_over_what_yamllint_ignores() {
    let sandbox = Sandbox::new(&[
        (".yamllint", "extends: lint.txt\nignore: |\n  # built\n  dist/\n  !dist/a.yaml\n"),
        ("lint.txt", "extends: default\nignore-from-file: [.gitignore, .skip]\n"),
        (".skip", "*.gen.yaml\n"),
        ("dist/b.yaml", "a:\n      b: 1\n"),
    ]);
    sandbox.run("init").ok();
    let excluded = "exclude:\n  - dist/\n  - \"!dist/a.yaml\"\n  - \"*.gen.yaml\"\n";
    assert_eq!(sandbox.read(".yamlkeep.yaml"), format!("indent: 2\nseq-indent: auto\n{excluded}"));
}
