//! Any bytes are refused with a cause, or parse to a sound tree and are saved as they were read.
#![no_main]

#[allow(dead_code)]
#[path = "../../suite/support/promises.rs"]
mod promises;

use yamlkeep::text::Source;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(source) = Source::decode(bytes.to_vec()) {
        assert_eq!(source.bytes(), bytes);
        promises::parses_soundly(source.text());
        _ = yamlkeep::yaml::parse_unless_template(source.text());
    }
});
