//! Jobs over many files. Most are for packages: reading them, running functions over them, and
//! working out which files change. `filtering`, `repair` and `validation` take any files.

mod config_references;
mod discover;
mod eval;
#[cfg(feature = "jq")]
mod filtering;
mod for_cluster;
mod function_config;
mod in_place;
mod kptfile;
mod load;
mod locations;
mod own_config;
mod package;
mod records;
mod rehearsal;
mod render;
mod repair;
mod roots;
mod runner;
mod setter_sources;
mod setter_warnings;
mod setters;
mod step;
mod store;
mod validation;

pub use discover::{Scope, slashed};
pub use eval::{EvalConfig, Evaluation, SavedStep, add_to_pipeline};
#[cfg(feature = "jq")]
pub use filtering::{FilesToFilter, FilteredFile, local_host};
pub use for_cluster::{for_cluster, stream_to_apply};
pub use function_config::read_config_file;
pub use kptfile::{check_kptfile, check_kptfile_type, check_upstream_keys, save_step};
pub use locations::settle_locations;
pub use package::Package;
pub use records::{Record, results_file, with_status};
pub use render::{Rendered, render};
pub use repair::{FileVersion, files_to_repair, paths_out_of_reach, repair};
pub use roots::{Outermost, named_package, outermost_packages, packages_below};
pub use runner::{Event, Failure, RunOptions, Runner, SkipReason};
pub use setter_sources::setter_sources;
pub use setter_warnings::setter_warnings;
pub use setters::{create_setters, set_image_policies, set_setters};
pub use step::{PipelineStep, Program, StepConfig, StepKind};
pub use validation::{FileToValidate, LiveValidator, Validation, validate};
