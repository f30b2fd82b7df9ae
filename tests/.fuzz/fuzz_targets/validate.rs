//! Any text can be validated. It gets far only from a corpus with resources and CRDs in it.
#![no_main]

#[allow(dead_code)]
#[path = "../../suite/support/jobs.rs"]
mod jobs;

use yamlkeep::text::Source;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(source) = Source::decode(bytes.to_vec()) {
        jobs::validates_soundly(source.text());
    }
});
