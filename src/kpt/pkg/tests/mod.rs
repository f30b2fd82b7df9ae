mod merging;
mod updating;

use std::path::Path;

use super::*;
use crate::text::{Report, Result};

type Files<'a> = &'a [(&'a str, &'a str)];

fn snapshot(files: Files<'_>) -> Snapshot {
    files.iter().map(|&(path, text)| (path.into(), File::new(text))).collect()
}

fn text<'s>(files: &'s Snapshot, path: &str) -> &'s str {
    str::from_utf8(&files[Path::new(path)].bytes).unwrap()
}

fn map(name: &str, data: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata:\n{data}")
}

fn kptfile(rest: &str) -> String {
    format!("apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: p\n{rest}")
}

fn upstream(directory: &str, version: &str) -> String {
    format!(
        "upstream:\n  type: git\n  git:\n    repo: r.git\n    directory: {directory}\n    ref: {version}\n"
    )
}

fn locked(directory: &str, version: &str, strategy: &str) -> String {
    let section = upstream(directory, version);
    let strategy =
        if strategy.is_empty() { String::new() } else { format!("  updateStrategy: {strategy}\n") };
    format!(
        "{section}{strategy}{}    commit: {version}\n",
        section.replace("upstream", "upstreamLock")
    )
}

fn messages(reports: &[Report]) -> Vec<String> {
    let message = |it: &Report| it.message.replace("conflict: ", "");
    reports.iter().map(|it| format!("{}: {}", it.file.as_deref().unwrap(), message(it))).collect()
}

#[test]
fn addresses_are_spelt_as_for_kpt() {
    for (argument, parts) in [
        ("https://h/r.git/a/b@v1", ["https://h/r.git", "/a/b", "v1", "b"]),
        ("https://h/r.git/@a/v1", ["https://h/r.git", "/", "a/v1", "r"]),
        ("git@h:r.git", ["git@h:r.git", "/", "", "r"]),
        ("/srv/r/.git", ["/srv/r/.git", "/", "", "r"]),
        ("https://h/x.github.io.git@v1", ["https://h/x.github.io.git", "/", "v1", "x.github.io"]),
        ("https://github.com/o/r/a@v1", ["https://github.com/o/r", "/a", "v1", "a"]),
        ("https://github.com/o/r/tree/main/a/b", ["https://github.com/o/r", "/a/b", "main", "b"]),
    ] {
        let it = Address::parse(argument).unwrap();
        assert_eq!([&it.repo, &it.directory, &it.reference, &it.default_name()], parts);
    }
    assert!(Address::parse("https://h/r/a").is_err());
    assert_eq!(
        Address::parse("https://me:token@h/r.git/a@v1").unwrap().to_string(),
        "https://h/r.git/a@v1"
    );
}
