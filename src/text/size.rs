//! The limit on a text's size, for what is read and for what is made.

use std::sync::atomic::{AtomicU64, Ordering};

/// The largest input that we read. Offsets are stored as `u32`, and a tree costs memory.
pub const MAX_SIZE: usize = 256 << 20;

#[derive(Debug, thiserror::Error)]
#[error("the result would be larger than the limit of {} MiB", MAX_SIZE >> 20)]
pub struct ResultTooLarge;

/// Passes on a text that we have made, unless it is one that we would refuse to read.
pub fn within_limit(made: String) -> Result<String, ResultTooLarge> {
    if made.len() <= MAX_SIZE { Ok(made) } else { Err(ResultTooLarge) }
}

#[derive(Debug, thiserror::Error)]
#[error("the new values would be larger than the limit of {} MiB", MAX_SIZE >> 20)]
pub struct Overspent;

/// Counts the bytes that one step puts into resources, so that a config which multiplies them is
/// refused before they fill the memory.
#[derive(Default)]
pub struct Allowance(AtomicU64);

impl Allowance {
    pub fn spend(&self, bytes: usize) -> Result<(), Overspent> {
        self.0.fetch_add(bytes as u64, Ordering::Relaxed);
        self.check()
    }

    /// Which of several threads overspends is chance. Asking again when all are done gives an error
    /// that does not depend on it.
    pub fn check(&self) -> Result<(), Overspent> {
        if self.0.load(Ordering::Relaxed) <= MAX_SIZE as u64 { Ok(()) } else { Err(Overspent) }
    }

    /// Joins `pieces`, and pays for each before it is copied.
    pub fn join<'p>(&self, pieces: impl IntoIterator<Item = &'p str>) -> Result<String, Overspent> {
        let mut joined = String::new();
        for piece in pieces {
            self.spend(piece.len())?;
            joined.push_str(piece);
        }
        Ok(joined)
    }
}
