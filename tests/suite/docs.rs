//! Runs what the README and the docs show. Each page's blocks are taken in order, in a scratch folder
//! with a copy of the demos.
//!
//! | Block | What is checked |
//! |---|---|
//! | `console` | Each `$` line is run, and must print the lines below it. `...` stands for any lines |
//! | `console with=git`, `console with=kpt` | The same, in an ignored test. With git, the demos are committed |
//! | `yaml file=NAME`, or another language | It is written to that file, which the text must name too |
//! | `yaml`, `json` | It parses |
//! | `sh`, `yaml` | Each yamlkeep command line in it has valid arguments |

use std::path::PathBuf;

use regex::Regex;

use crate::support::oracle;
use crate::support::sandbox::{PROGRAM, Sandbox, finish, project};

const ENVIRONMENT: &str = r#"export XDG_CACHE_HOME="$PWD/.cache"
export GIT_AUTHOR_NAME=t GIT_AUTHOR_EMAIL=t@example.com GIT_COMMITTER_NAME=t GIT_COMMITTER_EMAIL=t@example.com"#;

#[test]
fn the_docs_show_what_the_program_does() {
    assert!(run_examples("console") > 30);
}

#[test]
#[ignore = "needs git"]
fn the_docs_show_what_it_does_with_git() {
    assert!(run_examples("console with=git") > 5);
}

#[test]
#[ignore = "needs kpt"]
fn the_docs_show_what_it_does_with_kpt() {
    assert!(run_examples("console with=kpt") > 1);
}

#[test]
fn the_blocks_that_are_not_run_parse() {
    assert!(!has_valid_arguments(&["fmt".into(), "--chek".into()]));
    let mut count = 0;
    for (page, text) in pages() {
        for [info, body] in blocks(&text) {
            match info {
                "yaml" => assert!(oracle::events(body).is_some(), "{page:?}\n{body}"),
                "json" => assert!(body.parse::<serde_json::Value>().is_ok(), "{page:?}\n{body}"),
                "sh" | "lua" | "toml" | "console" | "console with=git" | "console with=kpt" => {}
                _ => assert!(info.contains(" file="), "{page:?}: no test takes a `{info}` block"),
            }
            if matches!(info, "sh" | "yaml") {
                for arguments in body.lines().flat_map(command_lines) {
                    assert!(has_valid_arguments(&arguments), "{page:?}: {arguments:?}");
                    count += 1;
                }
            }
        }
    }
    assert!(count > 10);
}

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let docs = std::fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.chain([project("README.md")]).map(|page| {
        let text = std::fs::read_to_string(&page).unwrap();
        (page, text)
    })
}

/// Each fenced block's info string and text.
fn blocks(text: &str) -> Vec<[&str; 2]> {
    let block = Regex::new(r"(?ms)^```([^\n]*)\n(.*?)^```$").unwrap();
    block.captures_iter(text).map(|it| it.extract().1).collect()
}

/// Runs the blocks whose info string is `kind`, and counts their commands.
fn run_examples(kind: &str) -> usize {
    let mut count = 0;
    for (page, text) in pages() {
        let sandbox = Sandbox::new(&[]);
        sandbox.copy(&project("testdata/demo"), "testdata/demo");
        sandbox.copy(&project("testdata/shop"), "testdata/shop");
        if kind.ends_with("git") {
            sandbox
                .shell(&format!("{ENVIRONMENT}\ngit init -q && git add . && git commit -qm demos"))
                .ok();
        }
        for [info, body] in blocks(&text) {
            if let Some((_, name)) = info.split_once(" file=") {
                assert!(text.contains(&format!("`{name}`")), "{page:?} does not name {name}");
                sandbox.write(name, body);
            }
            if info != kind {
                continue;
            }
            for step in format!("\n{}", body.trim_end()).split("\n$ ").skip(1) {
                let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
                let command = command.replace("cargo run -q --", "yamlkeep");
                let printed =
                    sandbox.shell(&format!("{ENVIRONMENT}\n{{ {command}; }} 2>&1")).stdout;
                let pattern = regex::escape(&comparable(shown)).replace("\\.\\.\\.\n", "(?s:.*)");
                assert!(
                    Regex::new(&format!("^{pattern}$")).unwrap().is_match(&comparable(&printed)),
                    "{page:?}\n$ {command}\n{printed}"
                );
                count += 1;
            }
        }
    }
    count
}

/// The arguments of each yamlkeep command in a line of shell, also of those in quotes.
fn command_lines(line: &str) -> Vec<Vec<String>> {
    let words = shlex::split(line).unwrap_or_else(|| panic!("an open quote: {line}"));
    let quoted = words.iter().filter(|word| word.starts_with("yamlkeep "));
    words
        .split(|word| ["|", "<", ">", "&&"].contains(&word.as_str()))
        .filter_map(|command| command.splitn(2, |word| word == "yamlkeep").nth(1))
        .map(<[String]>::to_vec)
        .chain(quoted.flat_map(|word| command_lines(word)))
        .collect()
}

/// Runs it in an empty folder, and with no git or docker to find, so that it reaches nothing.
fn has_valid_arguments(arguments: &[String]) -> bool {
    let sandbox = Sandbox::new(&[]);
    let mut command = sandbox.command(PROGRAM);
    command.args(arguments).env("PATH", sandbox.path("")).env("XDG_CACHE_HOME", sandbox.path(""));
    !finish(&mut command, b"").stderr.contains("try '--help'")
}

/// Durations may differ.
fn comparable(text: &str) -> String {
    let lines: String = text.lines().map(|line| format!("{}\n", line.trim_end())).collect();
    Regex::new(r"in \d+ms").unwrap().replace_all(&lines, "in 0ms").into_owned()
}

#[test]
fn every_option_and_function_is_documented() {
    let page = |name: &str| std::fs::read_to_string(project(name)).unwrap();
    for setting in yamlkeep::format::SETTINGS {
        assert!(
            page("docs/formatting.md").contains(&format!("| `{}` |", setting.name)),
            "{}",
            setting.name
        );
    }
    for (_, name, summary) in yamlkeep::validate::Rule::ALL {
        assert!(
            page("docs/validating.md").contains(&format!("| `{name}` | {summary} |")),
            "{name}"
        );
    }
    for function in yamlkeep::kpt::functions::BUILT_IN {
        assert!(
            page("docs/functions.md").contains(&format!("## {}\n", function.name)),
            "{}",
            function.name
        );
    }
}

#[test]
fn each_commands_help_starts_with_its_summary() {
    let sandbox = Sandbox::new(&[]);
    let (listing, row) =
        (sandbox.run("--help").stdout, Regex::new(r"(?m)^  ([a-z]+)  +(.*)").unwrap());
    let rows: Vec<[&str; 2]> = row.captures_iter(&listing).map(|it| it.extract().1).collect();
    assert!(rows.len() > 20);
    for [name, summary] in rows {
        assert!(sandbox.run(&format!("{name} --help")).stdout.starts_with(summary), "{name}");
    }
}
