//! The fields in which two values differ.

use foldhash::HashMap;

use super::secrecy::{holds_secret_values, may_hold_values};
use crate::kube::IDENTITY_FIELDS;
use crate::text;
use crate::yaml::{Audience, ItemFilter, Path, Reading, Segment, Value};

pub(super) struct Field {
    /// A list's item goes by its name, where it has one.
    pub path: Path,
    /// `None` on the side that lacks it.
    pub values: [Option<Value>; 2],
    pub is_secret: bool,
}

pub(super) fn differences(old: &Value, new: &Value) -> Vec<Field> {
    let mut walk = Walk::default();
    walk.compare(Some(old), Some(new));
    walk.fields
}

#[derive(Default)]
struct Walk {
    path: Path,
    is_in_secret: bool,
    fields: Vec<Field>,
}

impl Walk {
    fn compare(&mut self, old: Option<&Value>, new: Option<&Value>) {
        match (old, new) {
            (Some(old), Some(new)) if old.is_map() && new.is_map() => self.maps(old, new),
            (Some(old), Some(new)) if old.is_seq() && new.is_seq() => self.lists(old, new),
            (Some(old), Some(new)) if Audience::Kubernetes.accepts(old, new) => {}
            _ => self.add([old.cloned(), new.cloned()]),
        }
    }

    fn add(&mut self, values: [Option<Value>; 2]) {
        self.fields.push(Field { path: self.path.clone(), values, is_secret: self.is_in_secret });
    }

    fn below(&mut self, segment: Segment, old: Option<&Value>, new: Option<&Value>) {
        self.path.segments.push(segment);
        self.compare(old, new);
        self.path.segments.pop();
    }

    fn maps(&mut self, old: &Value, new: &Value) {
        let was_in_secret = self.is_in_secret;
        let is_secret = holds_secret_values(old) || holds_secret_values(new);
        let name = |key: &Value| {
            key.as_scalar()
                .map(|it| it.key_name(Reading::Kubernetes).into_owned())
                .unwrap_or_default()
        };
        let [old, new] =
            [old, new].map(|map| map.pairs().iter().map(|(key, value)| (name(key), value)));
        for (key, [old, new]) in paired(old, new) {
            self.is_in_secret = was_in_secret || is_secret && may_hold_values(&key);
            self.below(Segment::Key(key), old, new);
        }
        self.is_in_secret = was_in_secret;
    }

    fn lists(&mut self, old: &Value, new: &Value) {
        let named = IDENTITY_FIELDS.iter().filter(|_| !self.is_in_secret).find_map(|field| {
            Some((field, names_of(old.items(), field)?, names_of(new.items(), field)?))
        });
        let Some((field, old_names, new_names)) = named else {
            return self.lists_by_position(old.items(), new.items());
        };
        let pairs = paired(
            old_names.iter().cloned().zip(old.items()),
            new_names.iter().cloned().zip(new.items()),
        );
        let is_kept: HashMap<&String, bool> =
            pairs.iter().map(|(name, [old, new])| (name, old.is_some() && new.is_some())).collect();
        let [old_order, new_order] = [&old_names, &new_names]
            .map(|names| Value::seq(names.iter().filter(|it| is_kept[it]).map(Value::string)));
        if old_order != new_order {
            self.add([Some(old_order.caused_by(old)), Some(new_order.caused_by(new))]);
        }
        for (text, [old, new]) in pairs {
            let filter =
                ItemFilter { field: (*field).to_owned(), text, regex: None, prefers_exact: false };
            self.below(Segment::Matching(Box::new(filter)), old, new);
        }
    }

    fn lists_by_position(&mut self, old: &[Value], new: &[Value]) {
        let [before, after] = [old, new].map(|items| {
            items.iter().map(|it| it.fingerprint(Reading::Kubernetes)).collect::<Vec<_>>()
        });
        for mut hunk in text::changed_ranges(&before, &after) {
            loop {
                let (removed, added) = (hunk.removed.next(), hunk.added.next());
                let Some(index) = added.or(removed) else { break };
                self.below(
                    Segment::Index(index),
                    removed.map(|at| &old[at]),
                    added.map(|at| &new[at]),
                );
            }
        }
    }
}

/// Each item's `field`, if each has one of its own.
fn names_of(items: &[Value], field: &str) -> Option<Vec<String>> {
    let mut seen = foldhash::HashSet::default();
    let name =
        |item| Value::get(item, field)?.text().filter(|it| seen.insert(*it)).map(str::to_owned);
    items.iter().map(name).collect()
}

/// In the new side's order, and then what only the old one has.
pub(super) fn paired<K: Eq + std::hash::Hash, V>(
    old: impl Iterator<Item = (K, V)>,
    new: impl Iterator<Item = (K, V)>,
) -> Vec<(K, [Option<V>; 2])> {
    let mut pairs: indexmap::IndexMap<K, [Option<V>; 2]> =
        new.map(|(key, value)| (key, [None, Some(value)])).collect();
    for (key, value) in old {
        pairs.entry(key).or_default()[0] = Some(value);
    }
    pairs.into_iter().collect()
}
