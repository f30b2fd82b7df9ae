//! Working out a field's new text when only some of the names in its pattern are being set.

use rayon::prelude::*;

use super::{Pattern, Values, marked_fields};
use crate::kpt::krm::Resource;
use crate::text::Result;
use crate::yaml::Node;

/// The setters' old values, which tell the parts of a field apart.
pub struct OldValues {
    /// What they were configured as, or are otherwise sure to have been.
    pub before: Values,
    /// What some field shows beyond doubt, because its pattern has no other name.
    pub revealed: Values,
}

impl OldValues {
    pub fn shown_by(resources: &[Resource]) -> OldValues {
        let mut revealed = Values::default();
        let marked: Vec<_> =
            resources.par_iter().flat_map_iter(|it| marked_fields(it.root())).collect();
        for (node, pattern) in marked {
            if let [name] = pattern.names[..]
                && !revealed.contains_key(name)
                && let Some(text) = node.text()
                && let Some(&[(_, value)]) = pattern.fit(&text, |_| None).as_deref()
            {
                revealed.insert(name.to_owned(), value.to_owned());
            }
        }
        OldValues { before: Values::default(), revealed }
    }

    /// The field's new text. Names that are not being set keep their parts of the old one.
    ///
    /// ```yaml
    /// # Before
    /// cluster: eu-1 # kpt-set: ${cluster}
    /// hub: shop-eu-1 # kpt-set: ${project}-${cluster}
    /// # After setting cluster to us-2
    /// cluster: us-2 # kpt-set: ${cluster}
    /// hub: shop-us-2 # kpt-set: ${project}-${cluster}
    /// ```
    ///
    /// kpt's greedy match would take `shop-eu` for the project. The first field reveals that the
    /// cluster was `eu-1`, which leaves `shop`. So the greedy match is the last thing tried.
    pub(super) fn new_text(
        &self,
        node: Node<'_>,
        pattern: &Pattern<'_>,
        new_values: &Values,
    ) -> Result<String> {
        let new = |name: &str| new_values.get(name).map(String::as_str);
        if let Some(text) = pattern.fill(new) {
            return Ok(text);
        }
        let old_text = node.text().unwrap_or_default();
        let before = |name: &str| self.before.get(name).map(String::as_str);
        if let Some(text) = refill(pattern, &old_text, before, new) {
            return Ok(text);
        }
        let is_right_already = pattern.fit(&old_text, new).is_some();
        if is_right_already {
            return Ok(old_text.into_owned());
        }
        // Another field may be out of date, so if all that is revealed does not fit, a part may.
        for trusted in [Trusted::All, Trusted::BeingSet, Trusted::NotBeingSet] {
            let revealed = |name: &str| match (trusted, new(name)) {
                (Trusted::BeingSet, None) | (Trusted::NotBeingSet, Some(_)) => None,
                _ => self.revealed.get(name).map(String::as_str),
            };
            if let Some(text) = refill(pattern, &old_text, revealed, new) {
                return Ok(text);
            }
        }
        if let Some(captures) = pattern.search(&old_text)
            && let Some(text) = pattern.fill(|name| new(name).or(captured(&captures, name)))
        {
            return Ok(text);
        }
        let unset = pattern.names.iter().filter(|name| new(name).is_none());
        let unset: Vec<String> = unset.map(|name| format!("${{{name}}}")).collect();
        Err(node
            .error(format!("values for setters [{}] must be provided", unset.join(" ")))
            .help("the field does not match its pattern, so they cannot be read from it"))
    }
}

/// Which names' revealed values one try relies on.
#[derive(Clone, Copy)]
enum Trusted {
    All,
    BeingSet,
    NotBeingSet,
}

/// Splits `text` with the `old` values held fixed, and puts it together again with the `new` ones.
/// `None` if no old value is known, or if they do not fit.
fn refill<'v>(
    pattern: &Pattern<'_>,
    text: &'v str,
    old: impl Fn(&str) -> Option<&'v str>,
    new: impl Fn(&str) -> Option<&'v str>,
) -> Option<String> {
    if pattern.names.iter().all(|name| old(name).is_none()) {
        return None;
    }
    let captures = pattern.fit(text, &old)?;
    pattern.fill(|name| new(name).or(old(name)).or(captured(&captures, name)))
}

/// Of a name that occurs twice, the last capture wins.
fn captured<'v>(captures: &[(&str, &'v str)], name: &str) -> Option<&'v str> {
    captures.iter().rfind(|(captured, _)| *captured == name).map(|(_, value)| *value)
}
