//! Any document takes any filter's result. The last byte picks the filter.
#![no_main]

#[allow(dead_code)]
#[path = "../../suite/support/jobs.rs"]
mod jobs;

use yamlkeep::text::Source;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&filter, bytes)) = bytes.split_last() else { return };
    if let Ok(source) = Source::decode(bytes.to_vec()) {
        jobs::edits_soundly(source.text(), filter.into());
    }
});
