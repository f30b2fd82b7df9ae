//! Arithmetic, order and conversions, as jq has them. Scalars are left to jaq's own JSON.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::ops;

use jaq_core::ops::Math;
use jaq_core::{Error, ValR};
use jaq_json::Val as Json;
use jaq_std::ValT;

use super::indexing::{place_in, set};
use super::limits;
use super::val::{Contents, Val};

impl Val {
    fn calculate(self, operator: Math, other: Val) -> ValR<Val> {
        let (Some(left), Some(right)) = (self.scalar(), other.scalar()) else {
            return Err(Error::math(self, operator, other));
        };
        // A repeated string is paid for before it is made.
        for (text, count) in [(left, right), (right, left)] {
            if let (Math::Mul, Some(text), Some(count)) =
                (operator, text.as_bytes(), count.as_f64())
            {
                limits::spend_on_text((text.len() as f64 * count) as usize);
            }
        }
        // So are the digits of a product, which are slow to find.
        if let Json::Num(jaq_json::Num::BigInt(number)) = left {
            limits::spend((number.bits() as usize / 512).pow(2));
        }
        if operator == Math::Div && left.as_f64().is_some() && right.as_f64() == Some(0.0) {
            return Err(Error::str(format_args!("cannot divide {left} by zero")));
        }
        match operator.run(left.clone(), right.clone()) {
            Ok(result) => Ok(result.into()),
            Err(_) => Err(Error::math(self, operator, other)),
        }
    }

    /// Adds the entries of the map `other` to this one. With `is_deep`, maps in both are merged in turn.
    fn merged(mut self, other: &Val, is_deep: bool) -> Val {
        let Contents::Map(additions) = other.data() else { return self };
        for (key, value) in additions {
            let value = match (self.data(), value.data()) {
                (Contents::Map(map), Contents::Map(_)) if is_deep => {
                    match place_in(map, key).map(|at| &map[at]) {
                        Some(old) if matches!(old.data(), Contents::Map(_)) => {
                            old.clone().merged(value, true)
                        }
                        _ => value.clone(),
                    }
                }
                _ => value.clone(),
            };
            if let Contents::Map(map) = self.data_mut(Some(&value)) {
                set(map, key.clone(), value);
            }
        }
        self
    }
}

impl ops::Add for Val {
    type Output = ValR<Val>;

    fn add(mut self, other: Val) -> ValR<Val> {
        match (self.data(), other.data()) {
            (Contents::Scalar(Json::Null), _) => Ok(other),
            (_, Contents::Scalar(Json::Null)) => Ok(self),
            (Contents::Map(_), Contents::Map(_)) => Ok(self.merged(&other, false)),
            (Contents::List(_), Contents::List(additions)) => {
                for item in additions {
                    if let Contents::List(items) = self.data_mut(Some(item)) {
                        items.push(item.clone());
                    }
                }
                Ok(self)
            }
            _ => self.calculate(Math::Add, other),
        }
    }
}

impl ops::Sub for Val {
    type Output = ValR<Val>;

    fn sub(self, other: Val) -> ValR<Val> {
        let (Contents::List(items), Contents::List(unwanted)) = (self.data(), other.data()) else {
            return self.calculate(Math::Sub, other);
        };
        #[expect(clippy::mutable_key_type, reason = "reading a value does not change its order")]
        let unwanted: BTreeSet<&Val> = unwanted.iter().collect();
        Ok(self.edited_to(Contents::List(
            items.iter().filter(|it| !unwanted.contains(it)).cloned().collect(),
        )))
    }
}

impl ops::Mul for Val {
    type Output = ValR<Val>;

    fn mul(self, other: Val) -> ValR<Val> {
        match (self.data(), other.data()) {
            (Contents::Map(_), Contents::Map(_)) => Ok(self.merged(&other, true)),
            _ => self.calculate(Math::Mul, other),
        }
    }
}

impl ops::Div for Val {
    type Output = ValR<Val>;

    fn div(self, other: Val) -> ValR<Val> {
        self.calculate(Math::Div, other)
    }
}

impl ops::Rem for Val {
    type Output = ValR<Val>;

    fn rem(self, other: Val) -> ValR<Val> {
        // jq drops the fractions first.
        let whole = |number: Val| match number.as_f64() {
            Some(float) if !number.is_int() => float.trunc().into(),
            _ => number,
        };
        whole(self).calculate(Math::Rem, whole(other))
    }
}

impl ops::Neg for Val {
    type Output = ValR<Val>;

    fn neg(self) -> ValR<Val> {
        match self.scalar().map(|scalar| -scalar.clone()) {
            Some(Ok(result)) => Ok(result.into()),
            _ => Err(Error::typ(self, "number")),
        }
    }
}

impl Ord for Val {
    fn cmp(&self, other: &Val) -> Ordering {
        fn sorted(map: &super::val::Map) -> (Vec<&Val>, Vec<&Val>) {
            let mut pairs: Vec<_> = map.iter().collect();
            pairs.sort_by_key(|(key, _)| *key);
            pairs.into_iter().unzip()
        }
        match (self.data(), other.data()) {
            (Contents::Scalar(one), Contents::Scalar(other)) => one.cmp(other),
            (Contents::List(one), Contents::List(other)) => one.cmp(other),
            // `type` asks this of every map.
            (Contents::Map(one), Contents::Map(other)) if other.is_empty() => one.len().cmp(&0),
            (Contents::Map(one), Contents::Map(other)) => sorted(one).cmp(&sorted(other)),
            (Contents::Scalar(_), _) | (Contents::List(_), Contents::Map(_)) => Ordering::Less,
            _ => Ordering::Greater,
        }
    }
}

impl PartialOrd for Val {
    fn partial_cmp(&self, other: &Val) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Val {
    fn eq(&self, other: &Val) -> bool {
        match (self.data(), other.data()) {
            (Contents::Scalar(one), Contents::Scalar(other)) => one == other,
            _ if self.is(other) => true,
            (Contents::List(one), Contents::List(other)) => one == other,
            (Contents::Map(one), Contents::Map(other)) => one == other,
            _ => false,
        }
    }
}

impl Eq for Val {}

/// Only strings are keys.
impl Hash for Val {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_bytes().hash(state);
    }
}

macro_rules! from_scalar {
    ($($kind:ty),*) => {$(
        impl From<$kind> for Val {
            fn from(scalar: $kind) -> Val {
                Json::from(scalar).into()
            }
        }
    )*};
}

from_scalar!(bool, isize, usize, f64, String);

impl From<jaq_core::val::Range<Val>> for Val {
    fn from(range: jaq_core::val::Range<Val>) -> Val {
        let ends = [("start", range.start), ("end", range.end)];
        Contents::Map(
            ends.into_iter().filter_map(|(key, end)| Some((key.to_owned().into(), end?))).collect(),
        )
        .into()
    }
}

impl FromIterator<Val> for Val {
    fn from_iter<Items: IntoIterator<Item = Val>>(items: Items) -> Val {
        // An item takes more memory than an operation takes time.
        Contents::List(items.into_iter().inspect(|_| limits::spend(2)).collect()).into()
    }
}

impl ValT for Val {
    fn into_seq<S: FromIterator<Val>>(self) -> Result<S, Val> {
        match self.data() {
            Contents::List(items) => Ok(items.iter().cloned().collect()),
            _ => Err(self),
        }
    }

    fn is_int(&self) -> bool {
        self.scalar().is_some_and(Json::is_int)
    }

    fn as_isize(&self) -> Option<isize> {
        self.scalar()?.as_isize()
    }

    fn as_f64(&self) -> Option<f64> {
        self.scalar()?.as_f64()
    }

    fn is_utf8_str(&self) -> bool {
        self.scalar().is_some_and(Json::is_utf8_str)
    }

    fn as_bytes(&self) -> Option<&[u8]> {
        self.scalar()?.as_bytes()
    }

    fn as_sub_str(&self, part: &[u8]) -> Val {
        Json::utf8_str(part.to_vec()).into()
    }

    fn from_utf8_bytes(bytes: impl AsRef<[u8]> + Send + 'static) -> Val {
        Json::from_utf8_bytes(bytes).into()
    }
}
