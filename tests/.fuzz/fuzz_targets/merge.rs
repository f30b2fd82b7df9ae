//! Any three texts merge. Lines of `====` cut the input into a head, three middles and a tail, so
//! that the versions are alike. With fewer cuts, the last three pieces are the versions.
#![no_main]

#[allow(dead_code)]
#[path = "../../suite/support/jobs.rs"]
mod jobs;

use yamlkeep::edit::merge::Sides;
use yamlkeep::text::Source;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(source) = Source::decode(bytes.to_vec()) else { return };
    let texts = match source.text().splitn(5, "====\n").collect::<Vec<_>>()[..] {
        [head, base, ours, theirs, tail] => {
            Sides { base, ours, theirs }.map(|middle| [head, middle, tail].concat())
        }
        [.., base, ours, theirs] => Sides { base, ours, theirs }.map(str::to_owned),
        _ => return,
    };
    if texts.as_ref().all().iter().all(|text| Source::decode(text.as_bytes().to_vec()).is_ok()) {
        jobs::merges_soundly(texts.as_ref().map(String::as_str));
    }
});
