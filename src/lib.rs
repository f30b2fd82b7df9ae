//! The inside of the `yamlkeep` program, for its tests, benchmarks and fuzzers. None of it is a
//! public API. Each module imports only those listed before it; see `docs/architecture.md`.
#![doc(hidden)]

pub mod go_regex;
pub mod panics;
pub mod text;

pub mod diagnostic;

pub mod syntax;

pub mod value;

pub mod edit;
pub mod kube;

pub mod reconcile;
pub mod sort;
pub mod validate;

pub mod format;
pub mod merge;
#[cfg(feature = "jq")]
pub mod query;

pub mod krm;

pub mod interrupt;
pub mod nesting;

pub mod schemas;

pub mod functions;

pub mod files;

pub mod config;

pub mod pipeline;

pub mod pkg;

pub mod server;

pub mod cli;
