//! Inputs on which a fuzzer broke a promise, or set off the check before writing.
