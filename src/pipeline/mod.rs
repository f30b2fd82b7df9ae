//! Packages: reading them, running functions over them, and working out which files change.

mod discover;
mod kptfile;
mod package;
mod records;
mod render;
mod runner;
mod store;

pub use discover::{Scope, outermost_package};
pub use kptfile::{
    Program, Step, StepConfig, StepKind, check_kptfile, read_config_file, save_step,
};
pub use package::Package;
pub use records::{Record, results_file, with_status};
pub use render::{Rendered, render};
pub use runner::{Event, Failure, RunOptions, Runner, settle_locations};
