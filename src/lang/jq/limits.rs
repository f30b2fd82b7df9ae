//! Stopping a filter that would never end, or would exhaust the stack or the memory.
//!
//! The interpreter has no limits, and most of its calls to us cannot fail. So a limit that is passed
//! unwinds the stack, as far as [`running`]. No `try` in the filter can catch that.

use std::cell::Cell;
use std::panic;

use crate::lang::panics;
use crate::text::{Code, Report, Result};

const LONGEST_FILTER: usize = 64 << 10;
/// The parser recurses for each bracket, and the compiler for each `|`.
const STACK_FOR_COMPILING: usize = 512 << 20;
/// Half of what the smallest of our threads has.
const MOST_STACK: usize = 4 << 20;
const FREE_OPERATIONS: usize = 20_000_000;
const OPERATIONS_PER_VALUE: usize = 1_000;
/// Making so many bytes of text counts as an operation.
const BYTES_PER_OPERATION: usize = 64;

thread_local! {
    static OPERATIONS_LEFT: Cell<usize> = const { Cell::new(0) };
    static STACK_START: Cell<usize> = const { Cell::new(0) };
}

pub(super) fn compiling<T: Send>(
    code: &str,
    compile: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let refused = |message: String| Report::error(message).coded(Code::Limit);
    if code.len() > LONGEST_FILTER {
        return Err(refused(format!("the filter is longer than {} KiB", LONGEST_FILTER >> 10)));
    }
    // A short filter needs no room of its own, and so works where the system allows no thread.
    if code.len() < 400 {
        return compile();
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(STACK_FOR_COMPILING)
            .spawn_scoped(scope, compile);
        let thread = thread.map_err(|error| refused(format!("cannot start a thread: {error}")))?;
        thread.join().unwrap_or_else(|_| Err(Report::bug("the filter's compiler failed")))
    })
}

/// Runs a filter on an input of `size` keys and values.
pub(super) fn running<T>(size: usize, run: impl FnOnce() -> Result<T>) -> Result<T> {
    OPERATIONS_LEFT.set(FREE_OPERATIONS + OPERATIONS_PER_VALUE * size);
    STACK_START.set(stack_position());
    panics::catch_quietly(run).unwrap_or_else(|cause| match cause.downcast::<Report>() {
        Ok(refusal) => Err(*refusal),
        Err(_) => Err(Report::error("the jq library failed on this filter")),
    })
}

/// Ends the run with this error.
pub(super) fn refuse(error: Report) -> ! {
    panic::resume_unwind(Box::new(error))
}

pub(super) fn spend(operations: usize) {
    let runaway = |message: &str| {
        refuse(
            Report::error(message)
                .coded(Code::Limit)
                .help("is a recursion or a loop missing its end?"),
        )
    };
    match OPERATIONS_LEFT.get().checked_sub(operations) {
        Some(left) => OPERATIONS_LEFT.set(left),
        None => runaway("the filter takes too many operations"),
    }
    if STACK_START.get().abs_diff(stack_position()) > MOST_STACK {
        runaway("the filter's recursion goes too deep");
    }
}

pub(super) fn spend_on_text(bytes: usize) {
    spend(1 + bytes / BYTES_PER_OPERATION);
}

fn stack_position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}
