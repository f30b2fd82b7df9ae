//! How a run knows that a function of another run started it.

use std::process::Command;

const VARIABLE: &str = "YAMLKEEP_NESTED";

/// Tells any yamlkeep that `command` starts, however indirectly, that this one is waiting for it.
pub fn mark(command: &mut Command) {
    command.env(VARIABLE, "1");
}

pub fn is_nested() -> bool {
    std::env::var_os(VARIABLE).is_some_and(|value| !value.is_empty())
}
