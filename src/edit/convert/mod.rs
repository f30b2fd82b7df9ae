//! Writing whole collections in another style, KYAML or block, with every comment.
//!
//! A node is read into an `outline`, `kyaml` or `block` prints that, and `check` compares the result
//! with the original. `keep` is what the editor needs so that KYAML stays KYAML.

mod block;
mod check;
mod keep;
mod kyaml;
mod outline;

pub use block::to_block;
pub(super) use keep::{keep_kyaml, keep_loose_comments};
pub use kyaml::{Converted, Spacing, to_kyaml};
