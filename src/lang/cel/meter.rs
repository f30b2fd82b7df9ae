//! Watching the interpreter, which has no limits of its own.
//!
//! Each operation of a rule goes through [`metered`]. That charges for the value which it makes, and notes
//! any failure that is the library's, because `||` and `&&` may hide it and leave a wrong answer.

use std::cell::Cell;

use kube_cel::cel::objects::OptionalValue;
use kube_cel::cel::{ExecutionError, FunctionContext, ResolveResult, Value as CelValue};

use super::failure::Failure;
use crate::lang::panics;
use crate::text::Report;

/// So many bytes of a string cost as much as one value.
const BYTES_PER_VALUE: usize = 16;

// The interpreter's functions are shared by all threads, and can be given no state.
thread_local! {
    static LEFT: Cell<usize> = const { Cell::new(0) };
    static DOUBT: Cell<Option<Failure>> = const { Cell::new(None) };
}

/// Starts on other work, which may make `budget` values.
pub fn refill(budget: usize) {
    LEFT.set(budget);
}

/// Gives the value of its one argument.
pub(super) fn metered(call: &FunctionContext<'_, '_>) -> ResolveResult {
    let result = charge(1).and_then(|()| call.ptx.resolve(&call.args[0]));
    match &result {
        Ok(value) => charge(cost(value))?,
        Err(error) => {
            if let failure @ Failure::Unsupported(_) = Failure::of(error) {
                DOUBT.set(DOUBT.take().or(Some(failure)));
            }
        }
    }
    result
}

fn charge(amount: usize) -> Result<(), ExecutionError> {
    LEFT.set(LEFT.get().saturating_sub(amount));
    if LEFT.get() == 0 {
        DOUBT.set(Some(Failure::unsupported("it takes too many operations")));
        return Err(ExecutionError::NoSuchOverload);
    }
    Ok(())
}

fn cost(value: &CelValue) -> usize {
    match value {
        CelValue::String(text) => text.len() / BYTES_PER_VALUE,
        CelValue::Bytes(bytes) => bytes.len() / BYTES_PER_VALUE,
        CelValue::List(items) => items.iter().map(|item| 1 + cost(item)).sum(),
        CelValue::Map(map) => map.map.values().map(|value| 1 + cost(value)).sum(),
        CelValue::Opaque(opaque) => {
            opaque.downcast_ref().and_then(OptionalValue::value).map_or(0, cost)
        }
        _ => 0,
    }
}

/// Calls into the library. Its answer is void if it panicked or was in doubt on the way.
pub(super) fn guarded<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    let outcome = panics::catch_quietly(work).map_err(|cause| cause.downcast::<Report>());
    match (DOUBT.take(), outcome) {
        (_, Err(Ok(bug))) => Err(Failure::Bug(*bug)),
        (Some(doubt), _) => Err(doubt),
        (None, Ok(result)) => result,
        (None, Err(_)) => Err(Failure::unsupported("the CEL library failed on it")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Code;

    #[test]
    fn only_a_panic_of_ours_is_a_bug() {
        let ours = guarded::<()>(|| panic!("hunter2"));
        assert!(matches!(ours, Err(Failure::Bug(bug)) if bug.code == Code::Bug));
        let theirs = guarded(|| Ok(regex::regex!("a").is_match_at("", 9)));
        assert!(matches!(theirs, Err(Failure::Unsupported(_))));
    }
}
