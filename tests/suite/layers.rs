//! The invariants of `docs/architecture.md` that a compiler does not hold.

use regex::Regex;

use crate::support::sandbox::project;

/// Each source file's module, its path, and its code without comments and tests.
fn sources() -> Vec<(String, String, String)> {
    let mut sources = Vec::new();
    for entry in walkdir::WalkDir::new(project("src")).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(project("src")).unwrap();
        if path.extension().is_none_or(|it| it != "rs")
            || ["tests.rs", "doc_examples.rs"].iter().any(|it| path.ends_with(it))
        {
            continue;
        }
        let text = std::fs::read_to_string(entry.path()).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let lines: Vec<&str> =
            code.lines().filter(|it| !it.trim_start().starts_with("//")).collect();
        let module = path.iter().next().unwrap().to_string_lossy().replace(".rs", "");
        sources.push((module, path.display().to_string(), lines.join("\n")));
    }
    sources
}

/// The modules in the order of `lib.rs`.
fn layers() -> Vec<String> {
    let lib = std::fs::read_to_string(project("src/lib.rs")).unwrap();
    Regex::new(r"pub mod (\w+);").unwrap().captures_iter(&lib).map(|it| it[1].to_owned()).collect()
}

#[test]
fn each_module_imports_only_earlier_ones() {
    let (layers, mut imports) = (layers(), 0);
    let import = Regex::new(r"crate::(\w+|\{[^}]*\})").unwrap();
    for (module, path, code) in sources() {
        let Some(own) = layers.iter().position(|it| *it == module) else { continue };
        for found in import.captures_iter(&code) {
            let mut names = found[1].split(|it: char| !it.is_alphanumeric());
            assert!(
                !names.any(|name| layers[own + 1..].iter().any(|it| it == name)),
                "{path}: {}",
                &found[0]
            );
            imports += 1;
        }
    }
    assert!(imports > 100);
}

#[test]
fn the_core_does_no_input_or_output() {
    let core: Vec<String> = layers().into_iter().take_while(|it| it != "interrupt").collect();
    let io = Regex::new(
        r"std::(fs|io|env|process)\b|Tcp|Udp|ToSocketAddrs|println!|\.(exists|is_file|is_dir|canonicalize)\(",
    )
    .unwrap();
    assert!(core.len() > 5);
    for (_, path, code) in sources().iter().filter(|(module, ..)| core.contains(module)) {
        assert_eq!(io.find(code).map(|it| it.as_str()), None, "{path}");
    }
}
