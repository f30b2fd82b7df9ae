//! `kustomize edit` and `kustomize create`, as changes to the few lines that need them.
//!
//! Each command changes the data of a [`Draft`], which makes its text follow. The file is not the one
//! that kustomize would write, but it builds to the same bytes.

mod create;
mod draft;
mod fix;
mod generators;
mod lists;
mod named;
mod pairs;
mod paths;

pub use create::resources_here;
pub use draft::Draft;
pub use generators::{NewSources, Wanted};
pub use lists::{Missing, PatchEntry};
pub use pairs::Place;
