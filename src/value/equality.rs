//! When two values hold the same data.
//!
//! The rules forgive what a trip through JSON or another library does: the order of keys, quotes,
//! a lost tag, `1.0` for `1`, a number as a key, and `288` for the file mode `0440`.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::read::percent_encode;
use super::{Data, Scalar, Type, Value, parse_float, parse_int, parse_legacy_octal};

/// Maps up to this size are searched key by key.
const FEW_KEYS: usize = 16;

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        if let (Some(tag), Some(other_tag)) = (&self.notes().tag, &other.notes().tag)
            && !same_tag(tag, other_tag)
        {
            return false;
        }
        match (&self.data, &other.data) {
            (Data::Scalar(one), Data::Scalar(other)) => one.same_data(other),
            (Data::Seq(one), Data::Seq(other)) => one == other,
            (Data::Map(one), Data::Map(other)) => {
                let mut index = KeyIndex::default();
                one.len() == other.len()
                    && one.iter().zip(other).all(|((key, value), level)| {
                        match key.same_key(&level.0) {
                            true => *value == level.1,
                            false => index.find(other, key).is_some_and(|at| *value == other[at].1),
                        }
                    })
            }
            _ => false,
        }
    }
}

impl Scalar {
    fn same_data(&self, other: &Scalar) -> bool {
        match (self.value_type(), other.value_type()) {
            (one, two) if self.text == other.text => one == two,
            (Type::Null, Type::Null) => true,
            (Type::Bool, Type::Bool) => self.text.eq_ignore_ascii_case(&other.text),
            (Type::Int, Type::Int) => {
                let readings =
                    |text: &str| [parse_int(text), parse_legacy_octal(text)].into_iter().flatten();
                let both_octal =
                    parse_legacy_octal(&self.text).zip(parse_legacy_octal(&other.text));
                both_octal.map_or_else(
                    || readings(&self.text).any(|one| readings(&other.text).any(|two| one == two)),
                    |(one, two)| one == two,
                )
            }
            (Type::Int | Type::Float, Type::Int | Type::Float) => self
                .number()
                .zip(other.number())
                .is_some_and(|(one, two)| one == two || one.is_nan() && two.is_nan()),
            _ => false,
        }
    }

    fn number(&self) -> Option<f64> {
        parse_float(&self.text).or_else(|| parse_int(&self.text).map(|integer| integer as f64))
    }
}

impl Value {
    /// Keys are compared as text, since JSON has no other kind.
    pub fn same_key(&self, other: &Value) -> bool {
        match (self.as_scalar(), other.as_scalar()) {
            (Some(one), Some(other)) => one.text == other.text,
            // Forgiving a lost tag would let one key equal two that differ.
            _ => self == other && self.tag_count() == other.tag_count(),
        }
    }

    /// A hash that equal values nearly always share. The two readings of `0440` are the exception.
    pub fn fingerprint(&self) -> u64 {
        match &self.data {
            Data::Scalar(scalar) => match scalar.value_type() {
                Type::Null => 0,
                Type::Bool => hash(scalar.text.len()),
                Type::Int | Type::Float => hash(scalar.number().map(f64::to_bits)),
                Type::Str => hash(&scalar.text),
            },
            Data::Seq(items) => items.iter().fold(1, |sum, item| hash((sum, item.fingerprint()))),
            Data::Map(pairs) => pairs.iter().fold(2, |sum: u64, (key, value)| {
                sum.wrapping_add(hash((key.key_hash(), value.fingerprint())))
            }),
        }
    }

    fn tag_count(&self) -> usize {
        let inner = self.entries().flat_map(|(key, value)| key.into_iter().chain([value]));
        usize::from(self.notes().tag.is_some()) + inner.map(Value::tag_count).sum::<usize>()
    }

    /// Spells every tag in full, so that no `%TAG` directive can give it another meaning.
    pub fn spell_out_tags(&mut self) {
        if let Some(tag) = self.notes().tag.as_deref().map(verbatim) {
            self.notes_mut().tag = Some(tag);
        }
        match &mut self.data {
            Data::Scalar(_) => {}
            Data::Seq(items) => items.iter_mut().for_each(Value::spell_out_tags),
            Data::Map(pairs) => pairs
                .iter_mut()
                .flat_map(|(key, value)| [key, value])
                .for_each(Value::spell_out_tags),
        }
    }

    fn key_hash(&self) -> u64 {
        self.as_scalar().map_or_else(|| self.fingerprint(), |scalar| hash(&scalar.text))
    }
}

pub fn same_tag(one: &str, other: &str) -> bool {
    one == other || verbatim(one) == verbatim(other)
}

fn verbatim(tag: &str) -> String {
    match tag.strip_prefix("!!") {
        _ if tag.starts_with("!<") => tag.to_owned(),
        Some(name) => format!("!<tag:yaml.org,2002:{}>", percent_encode(name)),
        None => format!("!<{}>", percent_encode(tag)),
    }
}

fn hash(item: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(item)
}

/// Finds keys among a map's pairs, which may grow between calls, without going quadratic.
#[derive(Default)]
pub struct KeyIndex {
    places: HashMap<u64, usize>,
    indexed: usize,
}

impl KeyIndex {
    pub fn find(&mut self, pairs: &[(Value, Value)], key: &Value) -> Option<usize> {
        if pairs.len() > FEW_KEYS {
            self.places.extend(
                pairs.iter().zip(0..).skip(self.indexed).map(|((key, _), at)| (key.key_hash(), at)),
            );
            self.indexed = pairs.len();
            let at = *self.places.get(&key.key_hash())?;
            if pairs[at].0.same_key(key) {
                return Some(at);
            }
        }
        pairs.iter().position(|(name, _)| name.same_key(key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn same(one: &str, other: &str) -> bool {
        let read = |text| Value::of(crate::syntax::parse(text).unwrap().root().unwrap()).unwrap();
        read(one) == read(other)
    }

    #[test]
    fn spelling_and_order_do_not_count() {
        assert!(same(
            "{a: 1.0, 80: ~, c: True, d: 0440, e: !Ref x}",
            r#"{"e":"x","d":288,"c":true,"80":null,"a":1}"#
        ));
        assert!(same("a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}", "a: {x: 1, y: 2}\nb: {x: 1, y: 3}"));
        assert!(same("!!str 1", "'1'"));
    }

    #[test]
    fn types_list_order_and_large_integers_do() {
        for (one, other) in [
            ("1", "'1'"),
            ("yes", "true"),
            ("[a, b]", "[b, a]"),
            ("{}", "~"),
            ("!a x", "!b x"),
            ("9007199254740993", "9007199254740992"),
        ] {
            assert!(!same(one, other), "{one} {other}");
        }
    }
}
