//! The invariants of `docs/architecture.md` that a compiler does not hold.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use crate::support::sandbox::project;

/// Each may import only those before it. A folder that is not named here belongs to the one above it.
const LAYERS: [&str; 23] = [
    "text",
    "yaml/syntax",
    "yaml/value",
    "yaml",
    "kube",
    "edit",
    "edit/reconcile",
    "edit/sort",
    "edit/merge",
    "format",
    "lang",
    "validate",
    "host",
    "kpt/krm",
    "kpt/functions",
    "kpt/pipeline",
    "kpt/pkg",
    "kpt",
    "kustomize",
    "workspace/config",
    "workspace",
    "cli/server",
    "cli",
];

/// The layer of a file or an item, whose path starts below `src`.
fn layer_of(path: &[&str]) -> Option<usize> {
    let named = |depth: usize| {
        LAYERS
            .iter()
            .position(|it| Some(*it) == path.get(..depth).map(|it| it.join("/")).as_deref())
    };
    named(2).or(named(1))
}

/// Each source file's path, and its code without comments and tests.
fn sources() -> Vec<(String, String)> {
    let mut sources = Vec::new();
    for entry in walkdir::WalkDir::new(project("src")).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(project("src")).unwrap();
        let path = path.to_string_lossy().replace('\\', "/");
        let is_test = ["tests.rs", "tests/", "doc_examples.rs"].iter().any(|it| path.contains(it));
        if !path.ends_with(".rs") || is_test || ["lib.rs", "main.rs"].contains(&&*path) {
            continue;
        }
        let text = std::fs::read_to_string(entry.path()).unwrap();
        let code = text.split("\nmod tests {").next().unwrap();
        let lines = code.lines().filter(|it| !it.trim_start().starts_with("//"));
        sources.push((path, lines.collect::<Vec<_>>().join("\n")));
    }
    sources
}

/// The paths that `code` names by `crate::` or `super::`, each from the crate's root.
fn imports<'a>(file: &'a str, code: &'a str) -> Vec<Vec<&'a str>> {
    let import = Regex::new(r"\b(crate::|(?:super::)+)((?:\w+::)*)(\w+|\{[^}]*\})").unwrap();
    let mut paths = Vec::new();
    for found in import.captures_iter(code) {
        let [_, start, middle, names] = [0, 1, 2, 3].map(|at| found.get(at).unwrap().as_str());
        let mut module: Vec<&str> =
            file.trim_end_matches(".rs").trim_end_matches("/mod").split('/').collect();
        let depth = if start == "crate::" { 0 } else { module.len() - start.matches("::").count() };
        module.truncate(depth);
        module.extend(middle.split_terminator("::"));
        for name in
            names.trim_matches(['{', '}']).split(',').map(str::trim).filter(|it| !it.is_empty())
        {
            paths.push(module.iter().copied().chain(name.split("::")).collect());
        }
    }
    paths
}

#[test]
fn each_module_imports_only_earlier_ones() {
    let mut count = 0;
    for (file, code) in sources() {
        let own = layer_of(&file.split('/').collect::<Vec<_>>());
        assert!(own.is_some(), "{file} is in no layer");
        for path in imports(&file, &code) {
            assert!(layer_of(&path) <= own, "{file} imports {}", path.join("::"));
            count += 1;
        }
    }
    assert!(count > 1000);
}

#[test]
fn the_core_does_no_input_or_output() {
    let io = Regex::new(
        r"std::(fs|io|env|process)\b|Tcp|Udp|ToSocketAddrs|println!|\.(exists|is_file|is_dir|canonicalize)\(",
    )
    .unwrap();
    let mut core = sources();
    core.retain(|(file, _)| layer_of(&file.split('/').collect::<Vec<_>>()) < layer_of(&["host"]));
    assert!(core.len() > 100);
    for (file, code) in core {
        assert_eq!(io.find(&code).map(|it| it.as_str()), None, "{file}");
    }
}

#[test]
fn git_and_each_interpreter_have_one_home() {
    let homes = [
        (r#"Command::new\("git"\)"#, "host/git/mod.rs"),
        (r"\bjaq_\w+::", "lang/jq/"),
        (r"\bkube_cel::", "lang/cel/"),
        (r"\bregorus::", "lang/rego/"),
        (r"\buse starlark::", "lang/starlark/"),
    ];
    let sources = sources();
    for (pattern, home) in homes {
        let pattern = Regex::new(pattern).unwrap();
        let users: Vec<_> = sources.iter().filter(|(_, code)| pattern.is_match(code)).collect();
        assert!(!users.is_empty(), "nothing has {pattern}");
        for (file, _) in users {
            assert!(file.starts_with(home), "{file} has {pattern}");
        }
    }
}

/// The parts of each of these folders depend one way. Elsewhere, some types that need each other
/// are spread over several files.
const WITHOUT_CIRCLES: [&str; 16] = [
    "host",
    "host/files",
    "host/git",
    "kpt/functions",
    "kpt/functions/catalog",
    "kpt/functions/setters",
    "kpt/krm",
    "kpt/pipeline",
    "kpt/pkg",
    "lang/cel",
    "lang/jq",
    "lang/starlark",
    "validate/custom",
    "validate/rules",
    "workspace",
    "cli",
];

/// For each file or folder in `folder`, the others there that it imports, directly or by way of `mod.rs`.
fn imports_within(
    folder: &str,
    sources: &[(String, String)],
) -> BTreeMap<String, BTreeSet<String>> {
    let top = &sources.iter().find(|(file, _)| *file == format!("{folder}/mod.rs")).unwrap().1;
    let export = Regex::new(r"use (?:self::)?(\w+)::(\w+|\{[^}]*\})").unwrap();
    let mut homes = BTreeMap::new();
    for (_, [part, names]) in export.captures_iter(top).map(|it| it.extract()) {
        homes.extend(names.trim_matches(['{', '}']).split(',').map(|name| (name.trim(), part)));
    }
    let folders: Vec<&str> = folder.split('/').collect();
    let mut graph: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (file, code) in sources {
        let Some(inside) = file.strip_prefix(&format!("{folder}/")) else { continue };
        let part = inside.split(['/', '.']).next().unwrap();
        let paths = imports(file, code);
        let names = paths.iter().filter_map(|path| path.strip_prefix(&folders[..])?.first());
        let others = names.map(|name| *homes.get(name).unwrap_or(name)).filter(|it| *it != part);
        graph.entry(part.to_owned()).or_default().extend(others.map(str::to_owned));
    }
    graph
}

#[test]
fn the_parts_of_a_module_import_in_no_circle() {
    let sources = sources();
    for folder in WITHOUT_CIRCLES {
        let mut graph = imports_within(folder, &sources);
        assert!(graph.values().flatten().count() > 0, "{folder}");
        let is_free = |part: &&String, graph: &BTreeMap<String, BTreeSet<String>>| {
            graph[*part].iter().all(|other| !graph.contains_key(other))
        };
        while let Some(free) = graph.keys().find(|part| is_free(part, &graph)).cloned() {
            graph.remove(&free);
        }
        assert!(graph.is_empty(), "{folder} has a circle among {graph:#?}");
    }
}
