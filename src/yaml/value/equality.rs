//! When two values are the same.
//!
//! `==` is strict: the same types, values and tags under both readings. Only spelling, comments and
//! the order of keys do not count, so `0x10 == 16`, while `1.0 != 1` and `yes != "yes"`.
//!
//! Whether a file needs an edit is a wider question, which depends on who reads it: see
//! [`Audience::accepts`].

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::{Data, Reading, Scalar, Value, same_tag};
use crate::yaml::syntax::Node;

/// Maps up to this size are searched key by key.
const FEW_KEYS: usize = 16;

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        Comparison::Strict.values(self, other)
    }
}

impl Eq for Value {}

/// Whose reading of a document counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// A resource, like all KYAML, is for Kubernetes, to which `0644` and `420` are one file mode.
    Kubernetes,
    /// Any other YAML may have either kind of reader.
    Both,
    /// Any other JSON. It cannot spell what the readings differ on, so one of them must be chosen.
    Core,
}

impl Audience {
    pub fn of(root: Node<'_>) -> Audience {
        if root.is_resource() || root.is_kyaml() {
            Audience::Kubernetes
        } else if root.is_json() {
            Audience::Core
        } else {
            Audience::Both
        }
    }

    /// The reading that decides where the two differ.
    pub fn reading(self) -> Reading {
        if self == Audience::Kubernetes { Reading::Kubernetes } else { Reading::Core }
    }

    pub fn readings(self) -> &'static [Reading] {
        match self {
            Audience::Kubernetes => &[Reading::Kubernetes],
            Audience::Both => &Reading::BOTH,
            Audience::Core => &[Reading::Core],
        }
    }

    /// Whether `found` can stay where `wanted` is asked for: each reader gets the same JSON from
    /// both. Unlike `==`, this overlooks what a trip through JSON loses, which is the `.0` of a
    /// number, the type of a key, and a tag that `wanted` no longer has. It has a direction too:
    /// `{a: 1, <<: {a: 2}}`, on which the readings differ, can stay only if `wanted` is as doubtful.
    pub fn accepts(self, found: &Value, wanted: &Value) -> bool {
        Comparison::For(self).values(found, wanted)
    }

    /// As [`Audience::accepts`], for keys.
    pub fn accepts_key(self, found: &Value, wanted: &Value) -> bool {
        self.readings().iter().all(|&reading| found.same_key(wanted, reading))
    }
}

#[derive(Clone, Copy)]
enum Comparison {
    Strict,
    For(Audience),
}

impl Comparison {
    fn values(self, one: &Value, other: &Value) -> bool {
        if one.is(other) {
            return true;
        }
        if !self.notes(one, other) {
            return false;
        }
        match (one.data(), other.data()) {
            (Data::Scalar(one), Data::Scalar(other)) => self.scalars(one, other),
            (Data::Seq(one), Data::Seq(other)) => {
                one.len() == other.len() && one.iter().zip(other).all(|(a, b)| self.values(a, b))
            }
            (Data::Map(one), Data::Map(other)) => self.maps(one, other),
            _ => false,
        }
    }

    fn notes(self, one: &Value, other: &Value) -> bool {
        let (one, other) = (one.notes(), other.notes());
        let has_same_tag = same_tag(one.tag.as_deref(), other.tag.as_deref());
        match self {
            Comparison::Strict => has_same_tag,
            Comparison::For(_) => {
                let is_wrongly_overridden = one.is_overridden && !other.is_overridden;
                (has_same_tag || other.tag.is_none()) && !is_wrongly_overridden
            }
        }
    }

    fn scalars(self, one: &Scalar, other: &Scalar) -> bool {
        if one == other {
            return true;
        }
        match self {
            Comparison::Strict => {
                Reading::BOTH.iter().all(|&reading| one.meaning(reading) == other.meaning(reading))
            }
            Comparison::For(audience) => audience
                .readings()
                .iter()
                .all(|&reading| one.meaning(reading).in_json() == other.meaning(reading).in_json()),
        }
    }

    fn keys(self, one: &Value, other: &Value) -> bool {
        match self {
            Comparison::Strict => one == other,
            Comparison::For(audience) => audience.accepts_key(one, other),
        }
    }

    fn maps(self, one: &[(Value, Value)], other: &[(Value, Value)]) -> bool {
        let mut index = KeyIndex::new(match self {
            Comparison::Strict => Reading::Kubernetes,
            Comparison::For(audience) => audience.reading(),
        });
        let has_pair = |(at, (key, value)): (usize, &(Value, Value))| {
            // Keys are usually in the same order.
            let partner = if self.keys(key, &other[at].0) {
                Some(at)
            } else {
                index.find_by(other, key, |name| self.keys(key, name))
            };
            partner.is_some_and(|partner| self.values(value, &other[partner].1))
        };
        one.len() == other.len() && one.iter().enumerate().all(has_pair)
    }
}

impl Value {
    /// Whether one map cannot hold both as keys. Scalars count by their names, as in JSON.
    #[inline]
    pub fn same_key(&self, other: &Value, reading: Reading) -> bool {
        match (self.as_scalar(), other.as_scalar()) {
            // Most keys are words, which no reading gives another name.
            (Some(one), Some(other)) if is_word(&one.text) => one.text == other.text,
            (Some(one), Some(other)) => {
                one == other || one.key_name(reading) == other.key_name(reading)
            }
            _ => self == other,
        }
    }

    /// A hash that two values share if `reading` gets the same JSON from both.
    pub fn fingerprint(&self, reading: Reading) -> u64 {
        self.fingerprint_of_top(usize::MAX, reading)
    }

    /// As [`Value::fingerprint`], of so many `levels` of collections alone.
    pub fn fingerprint_of_top(&self, levels: usize, reading: Reading) -> u64 {
        let below = |value: &Value| value.fingerprint_of_top(levels - 1, reading);
        match self.data() {
            Data::Scalar(scalar) => hash(scalar.meaning(reading).in_json()),
            _ if levels == 0 => 0,
            Data::Seq(items) => items.iter().fold(1, |sum, item| hash((sum, below(item)))),
            // A sum does not depend on the order.
            Data::Map(pairs) => pairs.iter().fold(2, |sum: u64, (key, value)| {
                sum.wrapping_add(hash((key.key_hash(reading), below(value))))
            }),
        }
    }

    fn key_hash(&self, reading: Reading) -> u64 {
        match self.as_scalar() {
            Some(scalar) => hash(scalar.key_name(reading)),
            None => self.fingerprint(Reading::Kubernetes),
        }
    }
}

fn hash(item: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(item)
}

/// Finds keys among one map's pairs, which may grow between calls, without going quadratic.
pub struct KeyIndex {
    reading: Reading,
    places: HashMap<u64, usize>,
    indexed: usize,
}

impl KeyIndex {
    pub fn new(reading: Reading) -> KeyIndex {
        KeyIndex { reading, places: HashMap::default(), indexed: 0 }
    }

    pub fn find(&mut self, pairs: &[(Value, Value)], key: &Value) -> Option<usize> {
        let reading = self.reading;
        self.find_by(pairs, key, |name| name.same_key(key, reading))
    }

    /// `is_match` must hold only for keys that have the name of `key`.
    fn find_by(
        &mut self,
        pairs: &[(Value, Value)],
        key: &Value,
        is_match: impl Fn(&Value) -> bool,
    ) -> Option<usize> {
        if pairs.len() > FEW_KEYS {
            for (at, (name, _)) in pairs.iter().enumerate().skip(self.indexed) {
                self.places.insert(name.key_hash(self.reading), at);
            }
            self.indexed = pairs.len();
            let at = *self.places.get(&key.key_hash(self.reading))?;
            if is_match(&pairs[at].0) {
                return Some(at);
            }
        }
        pairs.iter().position(|(name, _)| is_match(name))
    }
}

/// Whether `text` starts with a letter, and is surely no boolean or null.
pub fn is_word(text: &str) -> bool {
    let Some(first) = text.bytes().next().filter(u8::is_ascii_alphabetic) else { return false };
    match text.len() {
        ..=3 => !matches!(first.to_ascii_lowercase(), b'n' | b'o' | b'y'),
        4 => !text.eq_ignore_ascii_case("true") && !text.eq_ignore_ascii_case("null"),
        _ => !text.eq_ignore_ascii_case("false"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, reading: Reading) -> Value {
        Value::of(crate::yaml::syntax::parse(text).unwrap().root().unwrap(), reading).unwrap()
    }

    /// Whether the two are equal, and whether Kubernetes and both readers accept one for the other.
    fn verdicts(found: &str, wanted: &str) -> [bool; 3] {
        let accepts = |audience: Audience| {
            audience.accepts(&read(found, audience.reading()), &read(wanted, audience.reading()))
        };
        let is_equal = Reading::BOTH.iter().all(|&it| read(found, it) == read(wanted, it));
        [is_equal, accepts(Audience::Kubernetes), accepts(Audience::Both)]
    }

    #[test]
    fn spelling_and_order_never_count() {
        for (one, other) in [
            ("{a: ~, b: True, c: 0x10, d: 1.50}", r#"{"d":1.5,"c":16,"b":true,"a":null}"#),
            ("[&a {p: 1, q: 2}, {<<: *a, q: 3}]", "[{p: 1, q: 2}, {p: 1, q: 3}]"),
            ("!!str 1", "'1'"),
            (".nan", ".NaN"),
        ] {
            assert_eq!(verdicts(one, other), [true; 3], "{one}");
        }
    }

    #[test]
    fn what_json_loses_counts_only_for_equality() {
        for (found, wanted) in [
            ("1.0", "1"),
            ("3.932220278818355e18", "3932220278818355000"),
            ("{80: a}", "{'80': a}"),
            ("!Ref x", "x"),
        ] {
            assert_eq!(verdicts(found, wanted), [false, true, true], "{found}");
        }
    }

    #[test]
    fn what_only_kubernetes_reads_alike_is_the_same_only_in_a_resource() {
        for (found, wanted) in [
            ("0644", "420"),
            ("yes", "true"),
            ("{on: a}", "{'true': a}"),
            ("{a: 1, <<: {a: 2}}", "{a: 2}"),
        ] {
            assert_eq!(verdicts(found, wanted), [false, true, false], "{found}");
        }
    }

    #[test]
    fn what_kubernetes_tells_apart_always_differs() {
        for (found, wanted) in [
            ("1", "'1'"),
            ("yes", "'yes'"),
            ("0644", "644"),
            ("{on: a}", "{'on': a}"),
            ("{a: 1, <<: {a: 2}}", "{a: 1}"),
            ("[a, b]", "[b, a]"),
            ("{}", "~"),
            ("!a x", "!b x"),
            ("9007199254740993", "9007199254740992"),
        ] {
            assert_eq!(verdicts(found, wanted), [false; 3], "{found}");
        }
    }

    #[test]
    fn equality_is_symmetric_and_transitive() {
        let texts = "0644 644 420 0o644 420.0 '420' yes true 'yes' !a~x !b~x x 1 1.0 1e0 1.00";
        let values: Vec<Value> =
            texts.split(' ').map(|it| read(&it.replace('~', " "), Reading::Core)).collect();
        for one in &values {
            for other in values.iter().filter(|other| one == *other) {
                assert!(values.iter().all(|third| (third == one) == (third == other)), "{one:?}");
            }
        }
    }
}
