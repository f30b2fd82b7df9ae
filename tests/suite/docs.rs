//! Runs what the README and the docs show.
//!
//! Each page runs in a scratch folder with a copy of `testdata/demo`. A block whose info string
//! ends in `file=NAME` is written there. In a `console` block each `$` line is run, and what it
//! prints, stderr included, must be the lines below it. Durations may differ, and a line of `...`
//! stands for any lines.

use regex::Regex;

use crate::support::sandbox::{Sandbox, project};

#[test]
fn the_docs_show_what_the_program_does() {
    let blocks = Regex::new(r"(?ms)^```(console|\w+ file=\S+)\n(.*?)^```$").unwrap();
    let pages = std::fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for page in pages.chain([project("README.md")]) {
        let sandbox = Sandbox::new(&[]);
        sandbox.copy(&project("testdata/demo"), "testdata/demo");
        for (_, [info, body]) in
            blocks.captures_iter(&std::fs::read_to_string(&page).unwrap()).map(|it| it.extract())
        {
            if let Some((_, name)) = info.split_once(" file=") {
                sandbox.write(name, body);
                continue;
            }
            for step in format!("\n{}", body.trim_end()).split("\n$ ").skip(1) {
                let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
                let printed = sandbox
                    .shell(&format!(
                        "{{ {}; }} 2>&1",
                        command.replace("cargo run -q --", "yamlkeep")
                    ))
                    .stdout;
                let pattern = regex::escape(&comparable(shown)).replace("\\.\\.\\.\n", "(?s:.*)");
                assert!(
                    Regex::new(&format!("^{pattern}$")).unwrap().is_match(&comparable(&printed)),
                    "{page:?}\n$ {command}\n{printed}"
                );
                count += 1;
            }
        }
    }
    assert!(count > 20);
}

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
    for function in yamlkeep::functions::BUILT_IN {
        assert!(
            page("docs/functions.md").contains(&format!("## {}\n", function.name)),
            "{}",
            function.name
        );
    }
}
