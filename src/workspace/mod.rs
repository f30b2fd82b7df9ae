//! A repository's config, and each job over many of its files.

pub mod config;
pub mod diff;
#[cfg(feature = "jq")]
mod editing;
#[cfg(feature = "jq")]
mod filtering;
mod outcome;
mod repair;
mod rewriting;
pub mod roots;
pub mod schemas;
mod validation;

#[cfg(feature = "jq")]
pub use editing::{EditedFiles, FilterEdit};
#[cfg(feature = "jq")]
pub use filtering::{FilesToFilter, FilteredFile, local_host};
pub use outcome::{Action, ChangedFile, FileOutcome, FileStatus, PackageOutcome};
pub use repair::{FileVersion, files_to_repair, paths_out_of_reach, repair};
pub use rewriting::Rewriter;
pub use validation::{FileToValidate, LiveValidator, Sieve, Validation, validate};
