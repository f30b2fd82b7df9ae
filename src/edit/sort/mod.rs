//! Ordering keys and documents. Sorting only permutes: nothing is added, lost or respelt.

mod documents;
mod field_order;
mod keys;
mod reorder;

pub use documents::{has_ytt_control, sort_documents};
pub use keys::{Keys, plan_key_order, sort_keys};
pub use reorder::reorder;
