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
pub use find::{FoundFiles, find_files, find_manifests};
pub use init::{Draft, init, set_up_git_merge};
pub use resolver::{ConfiguredFile, Resolver};
pub use schema::json_schema;
pub use validate::ValidateSettings;

pub const FILE_NAME: &str = ".yamlkeep.yaml";

/// Options that were given together, each a name and a value.
pub type Settings = Vec<(String, String)>;

/// Settings, and where they come from.
pub struct Layer {
    pub source: String,
    pub settings: Settings,
}
