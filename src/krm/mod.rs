//! The Kubernetes Resource Model: resources, their places in a package, and the ResourceList in
//! which they travel to a function and back.

mod bookkeeping;
mod config;
mod location;
mod receive;
mod resource;
mod results;
mod selector;
mod send;

pub use crate::diagnostic::Identity;
pub use bookkeeping::{Envelope, id_in, is_bookkeeping};
pub use config::config_map;
pub use location::{Location, clean_path, join_path, parent_path};
pub use receive::{Incoming, Returned, read_list, read_response};
pub use resource::{Origin, Resource, check_expansion, edit_each};
pub use results::{Locator, as_result};
pub use selector::{Selection, Selector};
pub use send::{Request, write_list, write_stream};
