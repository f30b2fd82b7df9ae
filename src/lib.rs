//! The inside of the `yamlkeep` program, for its tests, benchmarks and fuzzers. None of it is a
//! public API. `docs/architecture.md` gives the order in which the modules may import each other.
#![doc(hidden)]

pub mod cli;
pub mod edit;
pub mod format;
pub mod host;
pub mod kpt;
pub mod kube;
pub mod kustomize;
pub mod lang;
pub mod text;
pub mod validate;
pub mod workspace;
pub mod yaml;
