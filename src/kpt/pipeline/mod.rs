//! A package's pipeline: reading the package, running functions over it, and working out which
//! files change.

mod config_references;
mod discover;
mod eval;
mod for_cluster;
mod kptfile;
mod load;
mod locations;
mod order;
mod own_config;
mod package;
mod records;
mod rehearsal;
mod render;
mod roots;
mod runner;
mod setter_sources;
mod setter_warnings;
mod setters;
mod step;
mod store;

pub use discover::{Scope, slashed};
pub use eval::{EvalConfig, Evaluation, SavedStep, add_to_pipeline};
pub use for_cluster::{for_cluster, stream_to_apply};
pub use kptfile::{check_kptfile, check_kptfile_type, check_upstream_keys};
pub use load::read_config_file;
pub use locations::settle_locations;
pub use package::Package;
pub use records::{Record, results_file, with_status};
pub use render::{Rendered, render};
pub use roots::{Outermost, named_package, outermost_packages, packages_below};
pub use runner::{Event, Failure, RunOptions, Runner, SkipReason};
pub use setter_sources::setter_sources;
pub use setter_warnings::setter_warnings;
pub use setters::{create_setters, set_image_policies, set_setters};
pub use step::{PipelineStep, Program, StepConfig, StepKind};
