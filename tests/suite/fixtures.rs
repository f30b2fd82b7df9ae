//! Each file in `testdata/format` and `testdata/errors` is a test, with a snapshot beside it.
//!
//! One in `format` gets a snapshot of four styles, in which those with the same bytes are shown once. A
//! first line such as `# style: quotes=single indent=4` shows other options, and is no part of the input.
//! One in `errors` gets a snapshot of its message. `INSTA_UPDATE=always` writes new snapshots.

use std::path::Path;

use indexmap::IndexMap;

use crate::support::oracle::Oracle;
use crate::support::promises;
use crate::support::sandbox::Sandbox;

const SHOWN_STYLES: [&str; 4] =
    ["style=keep", "indent=4 seq-indent=compact", "style=prettier", "style=kustomize"];

/// Each file proves three things unasked, in every style: same data, same comments, and no change
/// on a second run. A first line such as `# style: quotes=single` chooses what its snapshot shows.
#[test]
fn formatter_fixtures() {
    insta::glob!("../../testdata/format", "*.yaml", |path| {
        let file = std::fs::read_to_string(path).unwrap();
        let (shown_styles, text) = match file.strip_prefix("# style: ") {
            Some(rest) => {
                let (style, text) = rest.split_once('\n').unwrap();
                (vec![style], text)
            }
            None => (SHOWN_STYLES.to_vec(), file.as_str()),
        };
        let styles = [&promises::STYLES[..], &shown_styles].concat();
        Oracle::skipping_at_most(0).prove(&path.display().to_string(), text, &styles);
        assert_snapshot(path, "styles", &show_styles(text, &shown_styles));
    });
}

/// Each result once, below the styles that give it.
fn show_styles(text: &str, styles: &[&str]) -> String {
    let mut results: IndexMap<String, Vec<&str>> = IndexMap::new();
    for style in styles {
        results.entry(promises::format(text, style).unwrap()).or_default().push(style);
    }
    let mut shown = String::new();
    for (result, styles) in results {
        shown += &format!("=== {}\n", styles.join(", "));
        // Bars show the spaces at the ends of lines.
        shown += &result.replace(" \n", " |\n");
        if !result.is_empty() && !result.ends_with('\n') {
            shown += "\n\\ no final newline\n";
        }
    }
    // A snapshot is trimmed, so this line keeps any blank lines at the end.
    shown + "==="
}

/// Each file is refused with its place named, and is left alone.
#[test]
fn parser_messages() {
    insta::glob!("../../testdata/errors", "*.yaml", |path| {
        let sandbox = Sandbox::new(&[]);
        sandbox.write("input.yaml", std::fs::read(path).unwrap());
        let run = sandbox.run("inspect input.yaml");
        assert_eq!((run.code, &*run.stdout), (Some(2), ""), "{path:?}");
        assert!(run.stderr.starts_with("input.yaml:"), "{path:?}: {}", run.stderr);
        sandbox.refuses("fmt --templates parse input.yaml", 2, &[&run.stderr]);
        assert_snapshot(path, "message", &run.stderr);
    });
}

/// The one message of the parser's that no small file can bring about.
#[test]
#[ignore = "slow, and needs a gigabyte of memory"]
fn too_many_nodes_are_refused() {
    // Each `:,` is a map with an empty key and an empty value.
    let sandbox = Sandbox::new(&[("input.yaml", &format!("[{}]", ":,".repeat(12_000_000)))]);
    sandbox.refuses("inspect input.yaml", 2, &["past the limit of 33 million keys and values"]);
}

fn assert_snapshot(fixture: &Path, name: &str, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(fixture.with_file_name("snapshots"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}
