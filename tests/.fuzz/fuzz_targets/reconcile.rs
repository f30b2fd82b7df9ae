//! Any valid text can be given the data of any other. A line of `====` separates the two.
//! Or `head====old====new====tail`, with a newline after each `====`, gives two that are alike.
#![no_main]

#[allow(dead_code)]
#[path = "../../suite/support/promises.rs"]
mod promises;

use yamlkeep::text::Source;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(source) = Source::decode(bytes.to_vec()) else { return };
    let (original, edited) = match source.text().splitn(4, "====\n").collect::<Vec<_>>()[..] {
        [head, old, new, tail] => ([head, old, tail].concat(), [head, new, tail].concat()),
        [original, edited, ..] => (original.to_owned(), edited.to_owned()),
        _ => return,
    };
    promises::reconciles(&original, &edited);
});
