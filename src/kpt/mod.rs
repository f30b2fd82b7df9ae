//! What kpt does. `krm` has the resources, `functions` all that can change them, `pipeline` runs a
//! package's functions, and `pkg` copies and updates packages.

pub mod functions;
pub mod krm;
pub mod pipeline;
pub mod pkg;
