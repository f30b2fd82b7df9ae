//! Runs the before-and-after examples in this folder's doc comments, so that they stay true.
//!
//! An example is two `yaml` blocks with one line between them. That line ends in "becomes:", and
//! names any flags in backticks.

use std::fs;

use super::{Options, Outcome, format};

#[test]
fn the_examples_in_doc_comments_are_true() {
    let mut count = 0;
    let entries = ignore::Walk::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src/format"));
    for path in entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()) {
        let docs = doc_comments(&fs::read_to_string(path).unwrap());
        let pieces: Vec<&str> = docs.split("```").collect();
        for &[before, between, after] in pieces.array_windows() {
            if between.ends_with("becomes:\n") {
                check(&before["yaml\n".len()..], between, &after["yaml\n".len()..]);
                count += 1;
            }
        }
    }
    assert!(count > 0, "no example was found");
}

fn doc_comments(source: &str) -> String {
    let lines = source.lines().filter_map(|line| line.trim_start().strip_prefix("///"));
    lines.flat_map(|line| [line.strip_prefix(' ').unwrap_or(line), "\n"]).collect()
}

fn check(before: &str, between: &str, after: &str) {
    let flags = between.split('`').nth(1).unwrap_or_default();
    let settings = flags.split("--").filter_map(|flag| flag.trim().split_once(' '));
    let options = Options::default().with(settings).unwrap();
    let outcome = format(before, &options).unwrap().outcome;
    assert_eq!(outcome, Outcome::Changed(after.to_owned()), "with `{flags}`, from:\n{before}");
}
