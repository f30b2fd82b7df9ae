//! The languages that users write in. Each is someone else's interpreter, behind one adapter.

#[cfg(feature = "jq")]
pub mod jq;
pub mod panics;
