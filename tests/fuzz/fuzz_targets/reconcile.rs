//! Any valid text can be given the data of any other. A line of `====` separates the two.
#![no_main]

#[allow(dead_code)]
#[path = "../../suite/support/promises.rs"]
mod promises;

use yamlkeep::text::Source;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(source) = Source::decode(bytes.to_vec()) else { return };
    if let Some((original, edited)) = source.text().split_once("====\n") {
        promises::reconciles(original, edited);
    }
});
