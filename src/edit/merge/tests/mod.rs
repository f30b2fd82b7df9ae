mod conflicts;
mod documents;
mod lists;
mod text;

use super::*;

fn merged(base: &str, ours: &str, theirs: &str, prefer: Option<Side>) -> (String, Vec<String>) {
    let markers = Markers { size: 3, ours: String::new(), theirs: String::new() };
    let merger = Merger { preference: &|_| prefer, markers: &markers };
    let merged = merger.yaml("".as_ref(), Sides { base, ours, theirs }.map(str::as_bytes)).unwrap();
    let said = merged
        .conflicts
        .iter()
        .map(|it| it.cause.sentence(&it.place()))
        .chain(merged.by_lines_because);
    (String::from_utf8(merged.bytes).unwrap(), said.collect())
}

#[track_caller]
fn clean(base: &str, ours: &str, theirs: &str, expected: &str) {
    assert_eq!(merged(base, ours, theirs, None), (expected.to_owned(), vec![]));
}

/// For changes that give the same bytes whichever side made which.
#[track_caller]
fn clean_both_ways(base: &str, one: &str, other: &str, expected: &str) {
    clean(base, one, other, expected);
    clean(base, other, one, expected);
}

#[track_caller]
fn conflict(base: &str, ours: &str, theirs: &str, expected: &str, said: &str) {
    assert_eq!(merged(base, ours, theirs, None), (expected.to_owned(), vec![said.to_owned()]));
}

fn list(words: &str) -> String {
    let line = |word: &str| match word {
        "<<<" | "===" | ">>>" => format!("{word}\n"),
        _ => format!("- {word}\n"),
    };
    words.split(' ').map(line).collect()
}
