//! The functions that rename or move resources, and the references that follow them.
