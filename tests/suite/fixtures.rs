//! Each file in `testdata/format` is a snapshot test, and proves three things unasked in every
//! style: same data, same comments, and no change on a second run.

use crate::support::{oracle, promises};

#[test]
fn formatter_fixtures() {
    insta::glob!("../../testdata/format", "*.yaml", |path| {
        let text = std::fs::read_to_string(path).unwrap();
        assert!(
            oracle::events(&text).is_some_and(|events| events == oracle::our_events(&text)),
            "the oracle must read {path:?}"
        );
        promises::STYLES.iter().for_each(|style| _ = oracle::format_and_prove(&text, style));
        // Bars show the spaces at the ends of lines, which a snapshot would otherwise trim.
        let shown = |style: &str| {
            format!(
                "=== {style}\n{}",
                promises::format(&text, style).unwrap().replace(" \n", " |\n")
            )
        };
        let styles =
            ["style=keep", "indent=4 seq-indent=compact", "style=prettier", "style=kustomize"];
        insta::with_settings!({ snapshot_path => "../../testdata/format/snapshots", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!("styles", styles.map(shown).concat() + "===");
        });
    });
}
