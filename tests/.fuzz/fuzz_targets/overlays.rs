//! Any repository can be searched for roots, and each that builds prints as YAML.
//!
//! The input is files under `-- NAME --` headings, so `testdata/overlays` is a corpus. With Flux
//! objects among them, substitution is reached too. The files are only in memory.
#![no_main]

use std::path::PathBuf;
use std::sync::LazyLock;

use yamlkeep::kustomize::Options;
use yamlkeep::kustomize::load::Disk;
use yamlkeep::kustomize::output::{self, Printing};
use yamlkeep::text::Code;
use yamlkeep::workspace::roots::Repository;
use yamlkeep::yaml;

static TOP: LazyLock<PathBuf> = LazyLock::new(|| {
    let top = std::env::temp_dir().join("yamlkeep-fuzz/empty/below/empty");
    std::fs::create_dir_all(&top).unwrap();
    top.canonicalize().unwrap()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut disk = Disk::default();
    for (name, body) in text.split("\n-- ").filter_map(|it| it.split_once(" --\n")) {
        if name.split('/').all(|part| part.starts_with(char::is_alphanumeric)) {
            disk.replaced.insert(TOP.join(name), Some(format!("{body}\n").into_bytes()));
        }
    }
    let repository = Repository::at(&[TOP.clone()], Options::offline(), disk).unwrap();
    for root in repository.roots(|_| true) {
        let resources = match root.build {
            Ok(build) => build.resources,
            Err(error) => {
                assert_ne!(error.code, Code::Bug, "{error}");
                continue;
            }
        };
        for resource in resources {
            if let Ok(printed) = output::print(resource.value(), Printing::default()) {
                // go-yaml writes YAML 1.1, in which these break lines.
                let is_readable = !printed.text.contains(['\u{2028}', '\u{2029}', '\u{85}']);
                assert!(!is_readable || yaml::parse(&*printed.text).is_ok(), "{}", printed.text);
            }
        }
    }
});
