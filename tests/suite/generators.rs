//! The functions that generate resources.
