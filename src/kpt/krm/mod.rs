//! The Kubernetes Resource Model: resources, their places in a package, and the ResourceList in
//! which they travel to a function and back.

mod arrange;
mod bookkeeping;
mod config;
mod dependency;
mod extract;
mod file;
mod list;
mod location;
mod origin;
mod receive;
mod resource;
mod results;
mod rewrite;
mod send;
mod types;

pub use crate::text::Identity;
pub use arrange::Occupant;
pub use bookkeeping::{Envelope, id_in, is_bookkeeping, without_bookkeeping};
pub use config::{ConfigReference, ReferencedConfigs, config_map, skeleton};
pub use dependency::{DEPENDS_ON, Dependency};
pub use file::{CutFrom, DocumentRole, ResourceFile};
pub use list::Returned;
pub use location::{Location, clean_path, join_path, parent_path};
pub use origin::Origin;
pub use receive::{Incoming, read_list, read_response};
pub use resource::{Resource, check_expansion, edit_each, replace_each};
pub use results::{as_result, read_results};
pub use rewrite::rewrite_files;
pub use send::{Request, write_list, write_stream};
pub use types::{LazyTypes, crds_in, crds_in_tree, types_of};
