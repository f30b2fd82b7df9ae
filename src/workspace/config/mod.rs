//! Which files the formatter takes, and with which options.
//!
//! From weakest to strongest: the defaults, `.editorconfig`, the nearest `.yamlkeep.yaml`, its
//! `overrides`, and flags.

mod editorconfig;
mod explain;
mod file;
mod find;
mod init;
mod patterns;
mod resolver;
mod schema;
mod validate;

pub use explain::explain;
pub use find::{FoundFiles, find_files};
pub use init::{Draft, init, set_up_git_merge};
pub use resolver::{ConfiguredFile, Resolver};
pub use schema::json_schema;
pub use validate::ValidateSettings;

pub const FILE_NAME: &str = ".yamlkeep.yaml";
/// Where `schemas add` keeps its copies, for the files beside `.yamlkeep` and below.
pub const SCHEMA_STORE: &str = ".yamlkeep/schemas";

/// A command that the config can exclude files from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Job {
    Fmt,
    Sort,
    Validate,
    Query,
    Edit,
}

impl Job {
    /// Each with its key in the config.
    const ALL: [(Job, &str); 5] = [
        (Job::Fmt, "fmt"),
        (Job::Sort, "sort"),
        (Job::Validate, "validate"),
        (Job::Query, "query"),
        (Job::Edit, "edit"),
    ];
}

/// Options that were given together, each a name and a value.
pub type Settings = Vec<(String, String)>;

/// Settings, and where they come from.
pub struct Layer {
    pub source: String,
    pub settings: Settings,
}
