//! Reading and updating the parts of a value: `.a`, `.[0]`, `.[]` and `.[1:2]`.
//!
//! Unlike jaq's own values, and as in jq, `.a.b = 1` makes the maps that are missing, and a deletion
//! keeps the order of the other keys.

use std::borrow::Cow;

use jaq_core::box_iter::{BoxIter, box_once};
use jaq_core::path::Opt;
use jaq_core::val::Range;
use jaq_core::{Error, Exn, ValR, ValT, ValX};
use jaq_json::Val as Json;
use jaq_std::ValT as _;

use super::limits;
use super::val::{Contents, Map, Val};
use crate::yaml::Reading;

const ITERABLE: &str = "iterable (array or object)";

thread_local! {
    /// The null that an update is given for an entry that is not there. If that very value comes
    /// back, as from `(.a.b[]?) = 1`, nothing was set and no entry is made.
    static ABSENT: Val = Contents::Scalar(Json::Null).into();
}

impl Val {
    /// The child that `index` names. `None` if there is none.
    pub fn child(&self, index: &Val) -> ValR<Option<Val>, Val> {
        match self.data() {
            Contents::Scalar(Json::Null) => Ok(None),
            Contents::Map(map) if index.is_utf8_str() || index.is_int() => {
                Ok(place_in(map, index).map(|at| map[at].clone()))
            }
            Contents::List(items) if let Some(number) = index.as_f64() => {
                Ok(position(number as isize, items.len()).and_then(|at| items.get(at)).cloned())
            }
            _ if let Some(ends) = index.as_ends() => self.clone().range(ends).map(Some),
            _ => Err(Error::index(self.clone(), index.clone())),
        }
    }

    /// A path has a slice as `{start: 1, end: 2}`.
    pub fn as_ends(&self) -> Option<Range<&Val>> {
        let Contents::Map(map) = self.data() else { return None };
        Some(map.get(&Val::from("start".to_owned()))..map.get(&Val::from("end".to_owned())))
    }

    /// Takes out a collection that is changed already, so that one more change need not copy it.
    fn take_changed_child(&mut self, index: &Val) -> Option<Val> {
        if self.untouched().is_some() {
            return None;
        }
        let (at, child) = match self.data() {
            Contents::Map(map) => place_in(map, index).map(|at| (at, &map[at]))?,
            Contents::List(items) => {
                let at = position(index.as_isize()?, items.len())?;
                (at, items.get(at)?)
            }
            Contents::Scalar(_) => return None,
        };
        if child.untouched().is_some() || child.scalar().is_some() {
            return None;
        }
        match self.data_mut(None) {
            Contents::Map(map) => Some(std::mem::replace(&mut map[at], Val::null())),
            Contents::List(items) => Some(std::mem::replace(&mut items[at], Val::null())),
            Contents::Scalar(_) => None,
        }
    }

    fn update_child<'a>(self, index: &Val, new: Option<Val>) -> ValX<'a, Val> {
        match (self.data(), index.as_f64()) {
            (_, None) => self.update_key(index.clone(), new),
            (Contents::Map(_), Some(_)) => self.update_key(index.to_string().into(), new),
            (_, Some(number)) => self.update_item(number as isize, new),
        }
    }

    fn update_key<'a>(mut self, key: Val, new: Option<Val>) -> ValX<'a, Val> {
        if self.is_null() {
            self = Contents::Map(Map::default()).into();
        }
        match (self.data_mut(new.as_ref()), new) {
            (Contents::Map(map), Some(new)) => set(map, key, new),
            (Contents::Map(map), None) => {
                _ = place_in(map, &key).map(|at| map.shift_remove_index(at))
            }
            _ => {}
        }
        Ok(self)
    }

    fn update_item<'a>(mut self, index: isize, new: Option<Val>) -> ValX<'a, Val> {
        if self.is_null() {
            self = Contents::List(Vec::new()).into();
        }
        if let Contents::List(items) = self.data_mut(new.as_ref()) {
            let at = position(index, items.len())
                .ok_or_else(|| Error::str(format_args!("index {index} is out of bounds")))?;
            if at >= items.len() {
                limits::spend(at - items.len());
                items.resize(at + 1, Val::null());
            }
            match new {
                Some(new) => items[at] = new,
                None => _ = items.remove(at),
            }
        }
        Ok(self)
    }
}

/// The place of the entry that `key` names: by its name, or else by how it is written. So
/// `.ports[80]` finds `80`, and `.on` finds the `on` that Kubernetes calls `true`.
pub(super) fn place_in(map: &Map, key: &Val) -> Option<usize> {
    if key.is_int() {
        return map.get_index_of(&Val::from(key.to_string()));
    }
    map.get_index_of(key).or_else(|| {
        let text = key.as_str()?;
        let Cow::Owned(name) = Reading::Kubernetes.name_of_plain_key(text) else { return None };
        let (at, found, _) = map.get_full(&Val::from(name))?;
        (found.untouched()?.source() == text).then_some(at)
    })
}

pub(super) fn set(map: &mut Map, key: Val, value: Val) {
    match place_in(map, &key) {
        Some(at) => map[at] = value,
        None => _ = map.insert(key, value),
    }
}

/// A negative index counts from the end.
pub(super) fn position(index: isize, length: usize) -> Option<usize> {
    if index < 0 { length.checked_add_signed(index) } else { Some(index.unsigned_abs()) }
}

pub(super) fn bounds(range: Range<&Val>, length: usize) -> ValR<std::ops::Range<usize>, Val> {
    let bound = |end: Option<&Val>, round: fn(f64) -> f64| {
        let Some(end) = end.filter(|it| !it.is_null()) else { return Ok(None) };
        match end.as_f64() {
            Some(number) => Ok(position(round(number) as isize, length).or(Some(0))),
            None => Err(Error::typ(end.clone(), "integer")),
        }
    };
    let start = bound(range.start, f64::floor)?.unwrap_or(0).min(length);
    Ok(start..bound(range.end, f64::ceil)?.unwrap_or(length).clamp(start, length))
}

impl ValT for Val {
    fn from_num(digits: &str) -> ValR<Val> {
        Json::from_num(digits).map(Val::from).map_err(Error::str)
    }

    fn from_map<Pairs: IntoIterator<Item = (Val, Val)>>(pairs: Pairs) -> ValR<Val> {
        let checked = |(key, value): (Val, Val)| match key.is_utf8_str() {
            true => Ok((key, value)),
            false => Err(Error::typ(key, "key, which must be a string")),
        };
        Ok(Contents::Map(pairs.into_iter().map(checked).collect::<Result<_, _>>()?).into())
    }

    fn key_values(self) -> BoxIter<'static, ValR<(Val, Val), Val>> {
        match self.data() {
            Contents::List(items) => Box::new((0usize..).map(Val::from).zip(items.clone()).map(Ok)),
            Contents::Map(map) => Box::new(map.clone().into_iter().map(Ok)),
            Contents::Scalar(_) => box_once(Err(Error::typ(self, ITERABLE))),
        }
    }

    fn values(self) -> BoxIter<'static, ValR<Val>> {
        if self.scalar().is_some() {
            return box_once(Err(Error::typ(self, ITERABLE)));
        }
        Box::new(self.children().cloned().map(Ok).collect::<Vec<_>>().into_iter())
    }

    fn index(self, index: &Val) -> ValR<Val> {
        Ok(self.child(index)?.unwrap_or_else(Val::null))
    }

    fn range(self, range: Range<&Val>) -> ValR<Val> {
        match (self.data(), self.as_str()) {
            (Contents::Scalar(Json::Null), _) => Ok(self),
            (Contents::List(items), _) => {
                Ok(self.edited_to(Contents::List(items[bounds(range, items.len())?].to_vec())))
            }
            (_, Some(text)) => {
                let bounds = bounds(range, text.chars().count())?;
                Ok(text.chars().skip(bounds.start).take(bounds.len()).collect::<String>().into())
            }
            _ => Err(Error::typ(self, "array or string")),
        }
    }

    fn map_values<'a, I: Iterator<Item = ValX<'a, Val>>>(
        self,
        opt: Opt,
        update: impl Fn(Val) -> I,
    ) -> ValX<'a, Val> {
        let data = match self.data() {
            Contents::List(items) => {
                Contents::List(items.iter().cloned().flat_map(update).collect::<Result<_, _>>()?)
            }
            Contents::Map(map) => {
                let pair = |(key, value): (&Val, &Val)| {
                    Some(update(value.clone()).next()?.map(|new| (key.clone(), new)))
                };
                Contents::Map(map.iter().filter_map(pair).collect::<Result<_, _>>()?)
            }
            Contents::Scalar(_) => return opt.fail(self, |it| Exn::from(Error::typ(it, ITERABLE))),
        };
        let edited = self.edited_to(data);
        let is_same = edited.children().count() == self.children().count()
            && edited.children().zip(self.children()).all(|(new, old)| new.is(old));
        Ok(if is_same { self } else { edited })
    }

    fn map_index<'a, I: Iterator<Item = ValX<'a, Val>>>(
        mut self,
        index: &Val,
        opt: Opt,
        update: impl Fn(Val) -> I,
    ) -> ValX<'a, Val> {
        // So that `del(select(.old)) | .a = 1` does not bring it back.
        if self.is_deleted_document() {
            return Ok(self);
        }
        if let Some(ends) = index.as_ends() {
            return self.map_range(ends, opt, update);
        }
        if let Some(child) = self.take_changed_child(index) {
            let new = update(child).next().transpose()?;
            return self.update_child(index, new);
        }
        let old = match self.child(index) {
            Ok(old) if index.is_utf8_str() || index.as_f64().is_some() => old,
            _ => return opt.fail(self, |it| Exn::from(Error::index(it, index.clone()))),
        };
        let given = old.clone().unwrap_or_else(|| ABSENT.with(Val::clone));
        let new = update(given.clone()).next().transpose()?;
        if new.as_ref().map_or(old.is_none(), |new| new.is(&given)) {
            return Ok(self);
        }
        self.update_child(index, new)
    }

    fn map_range<'a, I: Iterator<Item = ValX<'a, Val>>>(
        self,
        range: Range<&Val>,
        opt: Opt,
        update: impl Fn(Val) -> I,
    ) -> ValX<'a, Val> {
        let items = match self.data() {
            Contents::List(items) => &items[..],
            Contents::Scalar(Json::Null) => &[],
            _ => return opt.fail(self, |it| Exn::from(Error::typ(it, "array"))),
        };
        let bounds = bounds(range, items.len())?;
        let new = update(items[bounds.clone()].iter().cloned().collect()).next().transpose()?;
        let new: Vec<Val> =
            new.map_or(Ok(Vec::new()), Val::into_seq).map_err(|it| Error::typ(it, "array"))?;
        Ok(self.edited_to(Contents::List(
            [&items[..bounds.start], &new, &items[bounds.end..]].concat(),
        )))
    }

    fn as_bool(&self) -> bool {
        self.scalar().is_none_or(Json::as_bool)
    }

    fn into_string(self) -> Val {
        if self.is_utf8_str() { self } else { self.to_string().into() }
    }
}
