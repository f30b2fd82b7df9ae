//! Which item of an old list each item of a new one is.
//!
//! Ever weaker signs are tried on the items that are still unpaired:
//!
//! ```yaml
//! # Old                       # New
//! - {name: a, port: 1}        - x                       # equal to the last
//! - {host: h, tls: true}      - {name: a, port: 2}      # named as the first
//! - x                         - {tls: true, url: u}     # much like the second
//! ```

use super::{Group, Partners};
use crate::yaml::{Audience, Reading, Value};

/// Two collections are one if so many of their entries in a hundred are the same.
const LEAST_LIKENESS: usize = 34;

/// Items that differ only deeper than this pass for alike. Without a bound, each level of a nest of
/// lists would go through all below it.
const LEVELS_COMPARED: usize = 24;

/// Comparing every leftover item with every other stops at this many pairs.
const MOST_COMPARISONS: usize = 40_000;

/// For each wanted item, the index of the old item that it continues. `list_keys` are the fields by
/// which Kubernetes tells this list's items apart, where it does.
pub fn pair(
    old: &[Value],
    wanted: &[Value],
    list_keys: &[String],
    audience: Audience,
) -> Vec<Option<usize>> {
    pair_rest(old, wanted, &[], list_keys, audience)
}

/// As [`pair`], where some partners are `known`.
pub(super) fn pair_rest(
    old: &[Value],
    wanted: &[Value],
    known: &[Option<usize>],
    list_keys: &[String],
    audience: Audience,
) -> Vec<Option<usize>> {
    let mut pairing =
        ItemPairing { old, wanted, audience, partners: Partners::none(old.len(), wanted.len()) };
    for (at, partner) in known.iter().enumerate().take(wanted.len()) {
        if let Some(partner) = partner.filter(|&it| it < old.len()) {
            pairing.partners.link(partner, at);
        }
    }
    pairing.by_equal_in_place();
    let data = |item: &Value| Some(item.fingerprint_of_top(LEVELS_COMPARED, audience.reading()));
    pairing.partners.by_key(|at| data(&old[at]), |at| data(&wanted[at]));
    pairing.partners.by_identity(|at| &old[at], |at| &wanted[at], list_keys);
    pairing.by_similarity();
    pairing.partners.by_place(|old_at, at| has_same_shape(&old[old_at], &wanted[at]));
    pairing.partners.into_vec()
}

struct ItemPairing<'v> {
    old: &'v [Value],
    wanted: &'v [Value],
    audience: Audience,
    partners: Partners,
}

impl ItemPairing<'_> {
    /// Equal items in equal places come first, so that repeated items do not trade comments.
    fn by_equal_in_place(&mut self) {
        let ItemPairing { old, wanted, audience, .. } = *self;
        let is_same = |(old, new): &(&Value, &Value)| audience.accepts(old, new);
        if old.len() == wanted.len() {
            for (at, items) in old.iter().zip(wanted).enumerate() {
                if is_same(&items) {
                    self.partners.link(at, at);
                }
            }
            return;
        }
        let prefix = old.iter().zip(wanted).take_while(is_same).count();
        let from_end = old[prefix..].iter().rev().zip(wanted[prefix..].iter().rev());
        let suffix = from_end.take_while(is_same).count();
        for at in 0..prefix {
            self.partners.link(at, at);
        }
        for back in 1..=suffix {
            self.partners.link(old.len() - back, wanted.len() - back);
        }
    }

    /// Pairs collections that have much in common, the likest first.
    fn by_similarity(&mut self) {
        let Group { old, new: wanted } = self.partners.leftovers();
        if old.is_empty() || old.len() * wanted.len() > MOST_COMPARISONS {
            return;
        }
        let old_parts: Vec<Vec<u64>> = old.iter().map(|&at| parts(&self.old[at])).collect();
        let mut candidates = Vec::new();
        for &at in &wanted {
            let new = parts(&self.wanted[at]);
            for (&old_at, old) in old.iter().zip(&old_parts) {
                let common = new.iter().filter(|part| old.binary_search(part).is_ok()).count();
                let percent = 100 * common / old.len().max(new.len()).max(1);
                if percent >= LEAST_LIKENESS {
                    candidates.push((std::cmp::Reverse(percent), at.abs_diff(old_at), at, old_at));
                }
            }
        }
        candidates.sort_unstable();
        for (_, _, at, old_at) in candidates {
            self.partners.link(old_at, at);
        }
    }
}

/// The fingerprints of a collection's entries, sorted. A map inside it counts by its own entries.
fn parts(value: &Value) -> Vec<u64> {
    let part = |key: Option<&Value>, item: &Value| {
        key.map_or(0, |it| it.fingerprint(Reading::Core)).rotate_left(1)
            ^ item.fingerprint_of_top(LEVELS_COMPARED, Reading::Core)
    };
    let mut parts = Vec::new();
    for (key, item) in value.entries().take(64) {
        match item.pairs() {
            [] => parts.push(part(key, item)),
            inner => parts.extend(inner.iter().take(16).map(|(key, item)| part(Some(key), item))),
        }
    }
    parts.sort_unstable();
    parts
}

fn has_same_shape(old: &Value, wanted: &Value) -> bool {
    match (old.pairs().first(), wanted.is_map()) {
        (Some((key, _)), true) => {
            wanted.pairs().iter().any(|(name, _)| name.same_key(key, Reading::Core))
        }
        _ => old.is_seq() == wanted.is_seq() && old.is_map() == wanted.is_map(),
    }
}
