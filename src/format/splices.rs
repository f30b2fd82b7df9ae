//! A new text, held as its differences from the old one. What stays is not copied until it must be.

use crate::text::Span;

/// Sorted and disjoint stretches of the old text, each with what replaces it.
#[derive(Default)]
pub struct Splices(Vec<(Span, String)>);

impl Splices {
    pub(super) fn one(old: Span, new: String) -> Splices {
        Splices(vec![(old, new)])
    }

    pub(super) fn push(&mut self, old: Span, new: String) {
        self.0.push((old, new));
    }

    pub(super) fn append(&mut self, later: Splices) {
        self.0.extend(later.0);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The new text, in order.
    pub fn pieces<'t>(&'t self, old: &'t str) -> Vec<&'t str> {
        let mut pieces = Vec::with_capacity(2 * self.0.len() + 1);
        let mut position = 0;
        for (span, new) in &self.0 {
            pieces.extend([&old[position..span.start], new]);
            position = span.end;
        }
        pieces.push(&old[position..]);
        pieces
    }

    pub(super) fn apply(mut self, old: &str) -> String {
        match self.0.as_mut_slice() {
            [(span, whole)] if span.len() == old.len() => std::mem::take(whole),
            _ => self.pieces(old).concat(),
        }
    }
}
