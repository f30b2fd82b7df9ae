//! The public conformance suite, <https://github.com/yaml/yaml-test-suite>.
//!
//! `YAML_TEST_SUITE` names a checkout of its data release. Each case is a folder with `in.yaml`,
//! the `test.event` that it gives, and a file named `error` if it is invalid. The release is the
//! branch `data-2022-01-17`.

use std::path::PathBuf;

use crate::support::oracle::Oracle;
use crate::support::promises;
use crate::support::sandbox::Sandbox;

#[test]
#[ignore = "needs yaml-test-suite"]
fn valid_cases_give_their_events_and_invalid_ones_are_refused() {
    let sandbox = Sandbox::new(&[]);
    let mut failures = Vec::new();
    for case in cases() {
        let run = sandbox.pipe("inspect --events -", case.read("in.yaml"));
        let passes = if case.is_valid() {
            run.code == Some(0) && run.stdout == case.read("test.event")
        } else {
            run.code == Some(2) && run.stdout.is_empty() && run.stderr.contains(": error: ")
        };
        if !passes {
            failures.push(format!("{}: {run:?}", case.id));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
#[ignore = "needs yaml-test-suite"]
fn every_style_keeps_the_data_and_comments_of_the_valid_cases() {
    let mut oracle = Oracle::skipping_at_most(0);
    for case in cases().into_iter().filter(Case::is_valid) {
        oracle.prove(&case.id, &case.read("in.yaml"), &promises::STYLES);
    }
}

struct Case {
    /// Such as `229Q` or `2G84/00`.
    id: String,
    folder: PathBuf,
}

impl Case {
    fn is_valid(&self) -> bool {
        !self.folder.join("error").exists()
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder.join(name)).unwrap()
    }
}

fn cases() -> Vec<Case> {
    let root = std::env::var_os("YAML_TEST_SUITE")
        .expect("set YAML_TEST_SUITE to a checkout of yaml-test-suite's data release");
    let mut cases = Vec::new();
    // The suite also lists its cases by name and by tag, as links, which this walk does not follow.
    for entry in walkdir::WalkDir::new(&root).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        if path.ends_with("in.yaml") {
            let folder = path.parent().unwrap().to_owned();
            let id = folder.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
            cases.push(Case { id, folder });
        }
    }
    assert!(cases.len() >= 400, "{root:?} has only {} cases", cases.len());
    cases
}
