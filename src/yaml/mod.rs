//! YAML: `syntax` says where things stand in a text, and `value` what they mean.

mod syntax;
mod value;

pub use syntax::*;
pub use value::*;
