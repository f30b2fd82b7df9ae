//! A repository's config, and each job over many of its files.

pub mod config;
#[cfg(feature = "jq")]
mod editing;
#[cfg(feature = "jq")]
mod filtering;
mod outcome;
mod repair;
mod rewriting;
mod validation;

#[cfg(feature = "jq")]
pub use editing::{EditedFiles, FilterEdit};
#[cfg(feature = "jq")]
pub use filtering::{FilesToFilter, FilteredFile, local_host};
pub use outcome::{Action, ChangedFile, FileOutcome, FileStatus, PackageOutcome};
pub use repair::{FileVersion, files_to_repair, paths_out_of_reach, repair};
pub use rewriting::Rewriter;
pub use validation::{FileToValidate, LiveValidator, Validation, validate};
pub mod roots;
