//! The languages that users write in. Each is someone else's interpreter, behind one adapter.

#[cfg(feature = "cel")]
pub mod cel;
#[cfg(feature = "jq")]
pub mod jq;
pub mod panics;
#[cfg(feature = "rego")]
pub mod rego;
#[cfg(feature = "starlark")]
pub mod starlark;
