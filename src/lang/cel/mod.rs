//! CEL, with the functions that Kubernetes adds.
//!
//! kube-cel gives the interpreter and those functions. `program`, `library` and `strings` correct it
//! where it differs from the server's, and `doubts` knows where more differences may be left.

mod doubts;
mod failure;
mod library;
mod meter;
mod program;
mod strings;
mod urls;

use std::sync::Arc;

use kube_cel::cel::objects::OptionalValue;
pub use kube_cel::cel::{Context as Scope, Value};

pub use doubts::{LISTS as DOUBT_ABOUT_LISTS, take as take_doubts};
pub use failure::Failure;
pub use library::{parse_duration, parse_timestamp};
pub use meter::refill;
pub use program::Program;

pub fn scope(variables: impl IntoIterator<Item = (&'static str, Value)>) -> Scope<'static> {
    let mut scope = library::context().new_inner_scope();
    for (name, value) in variables {
        scope.add_variable_from_value(name, value);
    }
    scope
}

/// `optional.none()`.
pub fn none() -> Value {
    Value::Opaque(Arc::new(OptionalValue::none()))
}
