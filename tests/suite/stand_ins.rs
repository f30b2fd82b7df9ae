//! The scripts in `testdata/stand-ins` play git and docker on Unix, so that `cargo test` needs
//! neither. The tests in `peers` run the real programs.

use std::process::Command;

use crate::support::sandbox::project;

/// Makes `command` find the stand-ins, whatever is installed or chosen on this machine.
pub fn put_on_path(command: &mut Command) {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut folders = vec![project("testdata/stand-ins")];
    folders.extend(std::env::split_paths(&path));
    command.env("PATH", std::env::join_paths(folders).unwrap());
    command.env_remove("KRM_FN_RUNTIME").env_remove("KPT_FN_RUNTIME");
}
