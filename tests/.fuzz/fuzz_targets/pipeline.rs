//! Any resources go through any step. The first line is the value that it sets, and the last byte
//! picks the step.
#![no_main]

#[allow(dead_code)]
#[path = "../../suite/support/steps.rs"]
mod steps;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&step, bytes)) = bytes.split_last() else { return };
    if let Some((value, text)) = str::from_utf8(bytes).ok().and_then(|it| it.split_once('\n')) {
        let step = steps::STEPS[usize::from(step) % steps::STEPS.len()];
        steps::runs_soundly(text, step, &value.replace('\r', "\n"));
    }
});
