//! A repository's config, and each job over many of its files.

pub mod config;
#[cfg(feature = "jq")]
mod filtering;
mod repair;
mod validation;

#[cfg(feature = "jq")]
pub use filtering::{FilesToFilter, FilteredFile, local_host};
pub use repair::{FileVersion, files_to_repair, paths_out_of_reach, repair};
pub use validation::{FileToValidate, LiveValidator, Validation, validate};
