//! Strategic merge of lists whose items have keys, such as containers or ports.
//!
//! Usually the patch's items come first, each merged with its partner, and then the target's
//! others. The rest is what kustomize does with repeated, partial and missing keys.

use compact_str::CompactString;

use super::merge::{DIRECTIVE, Directive, Merger};
use crate::kustomize::data::raw_text;
use crate::kustomize::schema::Shape;
use crate::text::Result;
use crate::yaml::{Data, Value};

/// An item's value for each key. One that it lacks is empty.
type Tuple = Vec<CompactString>;

#[derive(Clone)]
struct Item {
    value: Value,
    tuple: Tuple,
}

impl Item {
    fn new(value: Value, keys: &[&str]) -> Item {
        let text = |key: &&str| {
            if key.is_empty() { raw_text(&value).into() } else { value.text_at(&[key]).into() }
        };
        Item { tuple: keys.iter().map(text).collect(), value }
    }

    /// Whether it has all that `tuple` has, which must be something.
    fn has(&self, tuple: &Tuple) -> bool {
        tuple.iter().any(|it| !it.is_empty())
            && tuple.iter().zip(&self.tuple).all(|(wanted, own)| wanted.is_empty() || wanted == own)
    }

    /// Whether it has that, and every key that is in use.
    fn hits(&self, tuple: &Tuple, live: &[usize]) -> bool {
        live.iter().all(|&at| {
            !self.tuple[at].is_empty() && (tuple[at].is_empty() || tuple[at] == self.tuple[at])
        })
    }
}

impl Merger<'_> {
    pub(super) fn keyed_lists(
        &mut self,
        mut target: Option<&Value>,
        patch: Option<&Value>,
        keys: &[&str],
        shape: &Shape,
    ) -> Result<Option<Value>> {
        let Some(list) = target.or(patch) else { return Ok(None) };
        let items = |list: Option<&Value>| -> Vec<Item> {
            list.map_or(&[][..], Value::items)
                .iter()
                .map(|it| Item::new(it.clone(), keys))
                .collect()
        };
        let mut new = items(patch);
        let is_directive =
            |item: &Item| item.value.pairs().len() == 1 && item.value.get(DIRECTIVE).is_some();
        if let Some(at) = new.iter().position(is_directive).filter(|_| target.is_some()) {
            match Directive::of(&new.remove(at).value)? {
                Directive::Delete => return Ok(None),
                Directive::Replace => target = None,
                Directive::Merge => {}
            }
        }
        let mut old = if target.is_some() { items(target) } else { new.clone() };
        let tuples = tuples_of(new.iter().chain(&old));
        let mut live: Vec<usize> =
            (0..keys.len()).filter(|&at| tuples.iter().any(|it| !it[at].is_empty())).collect();
        if live.is_empty() {
            live.extend(0..keys.len());
        }
        self.warn_of_keys(&old, &new, &tuples, keys);

        let mut result: Vec<Item> = Vec::with_capacity(tuples.len());
        for tuple in &tuples {
            let (in_old, in_new) =
                (old.iter().position(|it| it.has(tuple)), new.iter().position(|it| it.has(tuple)));
            let Some(merged) = self.item(
                in_old.map(|at| &mut old[at]),
                in_new.map(|at| &mut new[at]),
                keys,
                shape,
            )?
            else {
                old.retain(|item| !item.hits(tuple, &live));
                continue;
            };
            if !replace_each(&mut result, &merged, |item| item.hits(tuple, &live)) {
                result.push(merged);
            }
        }
        for item in old {
            add_target_item(&mut result, item, &live);
        }
        let items: Vec<Value> = result.into_iter().map(|item| item.value).collect();
        let is_same = items.len() == list.items().len()
            && items.iter().zip(list.items()).all(|(a, b)| a.is(b));
        Ok(Some(if is_same { list.clone() } else { list.with_data(Data::Seq(items)) }))
    }

    /// Merges two partners. The old one becomes the result, and the new one loses its directive.
    fn item(
        &mut self,
        old: Option<&mut Item>,
        new: Option<&mut Item>,
        keys: &[&str],
        shape: &Shape,
    ) -> Result<Option<Item>> {
        let patch = new.as_ref().map(|it| it.value.clone());
        let target = old
            .as_ref()
            .map(|it| &it.value)
            .filter(|it| patch.as_ref().is_none_or(|patch| !it.is(patch)));
        let directive = patch.as_ref().and_then(|it| it.get(DIRECTIVE));
        let is_ignored = target.is_some() && directive.is_some_and(|it| raw_text(it) == "replace");
        if let Some(directive) = directive.filter(|_| is_ignored) {
            let warning = directive.warning(
                "kustomize ignores an item with `$patch: replace`, if the list has it already",
            );
            self.warnings.push(warning.help("use a JSON patch"));
        }
        let mut merged = self.merge(target, patch.as_ref(), shape)?;
        // The patch repeats a key only to name the item.
        for key in keys.iter().filter(|_| patch.is_some()) {
            if let (Some(merged), Some(own)) = (&mut merged, target.and_then(|it| it.get(key)))
                && merged.get(key).is_some_and(|it| it.as_scalar() == own.as_scalar())
            {
                merged.set(&[key], own.clone());
            }
        }
        if let Some(new) = new {
            new.value.remove(DIRECTIVE);
        }
        let merged = merged.map(|value| Item::new(value, keys));
        if let (Some(old), Some(merged)) = (old.filter(|_| !is_ignored), &merged) {
            *old = merged.clone();
        }
        Ok(merged)
    }

    fn warn_of_keys(&mut self, old: &[Item], new: &[Item], tuples: &[Tuple], keys: &[&str]) {
        let keyless =
            |item: &&Item| item.tuple.iter().all(|it| it.is_empty()) && item.value.is_map();
        if let Some(item) = new.iter().chain(old).find(keyless).filter(|_| tuples.len() > 1) {
            let message = format!(
                "this item has no `{}`, for which a patch makes kustomize drop others",
                keys[0]
            );
            return self.warnings.push(item.value.warning(message));
        }
        for (at, item) in old.iter().enumerate().filter(|_| tuples.len() < old.len() + new.len()) {
            if let Some(later) =
                old[at + 1..].iter().find(|it| it.tuple == item.tuple && it.value != item.value)
            {
                let message = format!(
                    "a patch makes kustomize drop this item, since another has its `{}`",
                    keys[0]
                );
                self.warnings.push(
                    item.value.warning(message).related_to(later.value.place(), "this one stays"),
                );
            }
        }
        for item in new {
            let differs = |it: &&Item| {
                it.tuple[0] == item.tuple[0] && it.has(&item.tuple) != item.has(&it.tuple)
            };
            let is_listed = old.iter().any(|it| it.tuple == item.tuple);
            if let Some(partner) = old.iter().find(differs).filter(|_| !is_listed) {
                let message = format!(
                    "kustomize ignores this item, since only one side gives its `{}`",
                    keys[keys.len() - 1]
                );
                self.warnings.push(
                    item.value
                        .warning(message)
                        .related_to(partner.value.place(), "the resource has it here"),
                );
            }
        }
    }
}

/// Each item's tuple once. Of two that agree as far as they go, both become the fuller.
fn tuples_of<'i>(items: impl Iterator<Item = &'i Item>) -> Vec<Tuple> {
    let mut tuples: Vec<Tuple> = Vec::new();
    for item in items {
        if !tuples.contains(&item.tuple) {
            tuples.push(item.tuple.clone());
        }
    }
    for one in (0..tuples.len())
        .filter(|_| tuples.first().is_some_and(|it| it.len() > 1))
        .collect::<Vec<_>>()
    {
        let start = tuples[one].clone();
        for other in 0..tuples.len() {
            let pairs = || start.iter().zip(&tuples[other]);
            if pairs().any(|(a, b)| a == b)
                && pairs().all(|(a, b)| a == b || a.is_empty() || b.is_empty())
            {
                tuples[one] =
                    pairs().map(|(a, b)| if a.is_empty() { b } else { a }.clone()).collect();
                tuples[other] = tuples[one].clone();
            }
        }
    }
    tuples
}

fn add_target_item(result: &mut Vec<Item>, item: Item, live: &[usize]) {
    let values: Vec<_> =
        live.iter().map(|&at| &item.tuple[at]).filter(|it| !it.is_empty()).collect();
    result.extend(std::iter::repeat_n(&item, live.len() - values.len()).cloned());
    let matches =
        |other: &Item| live.iter().zip(&values).all(|(&at, value)| other.tuple[at] == **value);
    if values.is_empty() {
        result.clear();
    } else if live.len() > 1 {
        result.retain(|other| !matches(other));
    } else if replace_each(result, &item, matches) {
        return;
    }
    result.push(item);
}

/// Says whether there was any.
fn replace_each(items: &mut [Item], new: &Item, matches: impl Fn(&Item) -> bool) -> bool {
    items.iter_mut().filter(|item| matches(item)).map(|item| item.clone_from(new)).count() > 0
}
