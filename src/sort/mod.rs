//! Ordering keys and documents. Sorting only permutes: nothing is added, lost or respelt.

mod documents;
mod field_order;
mod keys;

pub use documents::{KindOrder, has_ytt_control, sort_documents};
pub use keys::{Keys, plan_key_order, reorder, sort_keys};
