//! The text of a build.

mod blame;
mod commented;
mod key_order;
mod printer;
mod strings;

pub use commented::with_comments;
pub use printer::{Printed, Printing, print};

/// What stands between two resources.
pub const SEPARATOR: &str = "---\n";
