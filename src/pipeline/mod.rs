//! Packages: reading them, running functions over them, and working out which files change.

mod discover;
mod eval;
mod function_config;
mod in_place;
mod kptfile;
mod load;
mod locations;
mod package;
mod records;
mod rehearsal;
mod render;
mod repair;
mod roots;
mod runner;
mod setter_warnings;
mod setters;
mod step;
mod store;
mod validation;

pub use discover::Scope;
pub use eval::{EvalConfig, Evaluation, SavedStep, add_to_pipeline};
pub use function_config::read_config_file;
pub use kptfile::{check_kptfile, save_step};
pub use locations::settle_locations;
pub use package::Package;
pub use records::{Record, results_file, with_status};
pub use render::{Rendered, render};
pub use repair::{FileVersion, files_to_repair, paths_out_of_reach, repair};
pub use roots::{Outermost, named_package, outermost_packages};
pub use runner::{Event, Failure, RunOptions, Runner};
pub use setter_warnings::setter_warnings;
pub use setters::{create_setters, set_image_policies, set_setters};
pub use step::{PipelineStep, Program, StepConfig, StepKind};
pub use validation::{Input, Validation, validate};
