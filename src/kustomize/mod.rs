//! kustomize's overlays, built to its bytes.
//!
//! [`Builder`] walks the kustomizations. Each one loads its resources (`load`), adds what it
//! generates (`generate`), and changes them (`transform`, `plugins`). A root then takes a few last
//! steps (`finish`), and is printed (`output`). Resources are shared values that know their
//! origins, so a base is built once, and every line of the output can be traced.

mod builder;
pub mod config;
pub mod data;
pub mod deploy;
pub mod edit;
mod fields;
mod finish;
mod generate;
pub mod kustomization;
mod layer;
pub mod load;
mod options;
pub mod output;
mod plugins;
mod provenance;
mod resource;
mod resources;
mod schema;
mod selector;
mod tables;
mod transform;

pub use builder::{Builder, Loaded};
pub use finish::Build;
pub use generate::helm_values;
pub use options::{HelmOptions, Options, PluginOptions};
pub use resource::{Id, Resource};

/// The release of kustomize whose output ours is.
pub const VERSION: &str = "v5.8.1";
