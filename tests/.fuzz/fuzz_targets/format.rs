//! Any valid text formats and sorts, stably. The last byte picks the style.
#![no_main]

#[allow(dead_code)]
#[path = "../../suite/support/promises.rs"]
mod promises;

use yamlkeep::text::Source;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&style, bytes)) = bytes.split_last() else { return };
    let Ok(source) = Source::decode(bytes.to_vec()) else { return };
    if yamlkeep::yaml::parse(source.text()).is_ok() {
        let style = promises::STYLES[usize::from(style) % promises::STYLES.len()];
        promises::formats_stably(source.text(), style);
        promises::sorted_documents(source.text());
    }
});
