//! Surviving the panics of interpreters that are not ours.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Once;

use crate::text::Report;

thread_local! {
    static IS_EXPECTED: Cell<bool> = const { Cell::new(false) };
    /// Where the last panic was, if that is in our own source.
    static OUR_PLACE: Cell<Option<String>> = const { Cell::new(None) };
}

/// Catches a panic in `work`, and prints nothing. Its message may quote a value, and is not the
/// user's business. An interpreter calls our code too: a panic there comes back as a [`Report::bug`].
pub fn catch_quietly<T>(work: impl FnOnce() -> T) -> std::thread::Result<T> {
    static SILENCE: Once = Once::new();
    SILENCE.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let source = Path::new(file!()).ancestors().find(|it| it.ends_with("src"));
            let is_ours = |file: &str| source.is_some_and(|it| Path::new(file).starts_with(it));
            OUR_PLACE
                .set(panic.location().filter(|it| is_ours(it.file())).map(|it| it.to_string()));
            // A fuzzer must hear of every panic.
            if !IS_EXPECTED.get() || cfg!(fuzzing) {
                usual(panic);
            }
        }));
    });
    let was_expected = IS_EXPECTED.replace(true);
    OUR_PLACE.set(None);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_EXPECTED.set(was_expected);
    outcome.map_err(|cause| match OUR_PLACE.take() {
        Some(place) => Box::new(Report::bug(format!("it failed at {place}"))),
        None => cause,
    })
}
