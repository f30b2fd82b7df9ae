pub mod generate;
pub mod gitops;
pub mod jobs;
pub mod oracle;
pub mod pitfalls;
pub mod promises;
// Only the tests for Unix use a shell.
#[cfg_attr(not(unix), allow(dead_code))]
pub mod sandbox;
pub mod steps;
