//! The values that create-setters looks for, and the pattern that each field gets for them.

use super::list_text::parse_list;
use super::marker;
use crate::text::{Report, Result};
use crate::yaml::{self, Node};

pub(super) struct SoughtValues {
    /// Names and values, the longest value first.
    scalars: Vec<(String, String)>,
    /// Names and sorted items.
    lists: Vec<(String, Vec<String>)>,
}

/// A field that holds a value which is sought.
pub(super) struct Found {
    pub pattern: String,
    /// The field's value as results show it.
    pub shown: String,
}

impl SoughtValues {
    pub fn new(values: &[(String, String)]) -> Result<SoughtValues> {
        let mut sought = SoughtValues { scalars: Vec::new(), lists: Vec::new() };
        for (name, value) in values {
            if !value.is_empty() {
                sought.add(name, value)?;
            }
        }
        sought.scalars.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
        Ok(sought)
    }

    fn add(&mut self, name: &str, value: &str) -> Result<()> {
        if name.is_empty() || name.contains(['}', '\n']) {
            return Err(Report::error(format!("`{name}` cannot be a setter's name")));
        }
        if let Some(list) = parse_list(value) {
            if let Some(items) = list.root().and_then(sorted_items) {
                self.lists.push((name.to_owned(), items));
            }
            return Ok(());
        }
        match yaml::parse(value) {
            // Upstream passes over a string that spells a map.
            Ok(tree) if tree.root().is_some_and(Node::is_map) => {}
            Err(error) if value.starts_with(['[', '{']) => {
                let message = format!("parsing error in the value of `{name}`: {}", error.message);
                return Err(Report::error(message));
            }
            _ => self.scalars.push((name.to_owned(), value.to_owned())),
        }
        Ok(())
    }

    /// The pattern that marks `node`, if it holds any of the values. The longest value wins, a list
    /// matches in any order, and the names that a marker has already keep their places.
    ///
    /// ```yaml
    /// # Before
    /// host: shop.shop-eu.io
    /// image: shop:1.4 # kpt-set: shop:${tag}
    /// zones:
    /// - b
    /// - a
    /// # After, for app=shop site=shop-eu zones=[a, b]
    /// host: shop.shop-eu.io # kpt-set: ${app}.${site}.io
    /// image: shop:1.4 # kpt-set: ${app}:${tag}
    /// zones: # kpt-set: ${zones}
    /// - b
    /// - a
    /// ```
    pub fn pattern_for(&self, node: Node<'_>) -> Option<Found> {
        if node.kind().is_seq() {
            self.pattern_for_list(node)
        } else if node.kind().is_scalar() {
            self.pattern_for_scalar(node)
        } else {
            None
        }
    }

    fn pattern_for_list(&self, list: Node<'_>) -> Option<Found> {
        if self.lists.is_empty() || list.key().is_none() {
            return None;
        }
        let items = sorted_items(list)?;
        let (name, _) = self.lists.iter().find(|(_, sought)| *sought == items)?;
        Some(Found { pattern: format!("${{{name}}}"), shown: format!("[{}]", items.join(" ")) })
    }

    fn pattern_for_scalar(&self, node: Node<'_>) -> Option<Found> {
        let text = node.scalar()?;
        let fits_in_comment = !text.contains(['\n', '\r']) && text.trim() == text;
        if !fits_in_comment {
            return None;
        }
        let pattern = match marker(node) {
            Some(old) if old.fit(&text, |_| None).is_some() => {
                let has_name = self.scalars.iter().any(|(name, _)| old.names.contains(&&**name));
                match self.with_placeholders(old.source) {
                    Some(pattern) => pattern,
                    None if has_name => old.source.to_owned(),
                    None => return None,
                }
            }
            // In a pattern, this text would be read as a placeholder.
            _ if text.contains("${") => return None,
            _ => self.with_placeholders(&text)?,
        };
        Some(Found { pattern, shown: text.into_owned() })
    }

    /// `text` with a placeholder for each value in it. `None` if it holds none.
    fn with_placeholders(&self, text: &str) -> Option<String> {
        let mut pattern = String::new();
        let mut holds_value = false;
        let mut rest = text;
        while let Some(next) = rest.chars().next() {
            if rest.starts_with("${")
                && let Some(end) = rest.find('}')
            {
                pattern.push_str(&rest[..=end]);
                rest = &rest[end + 1..];
            } else if let Some((name, value)) =
                self.scalars.iter().find(|(_, value)| rest.starts_with(value))
            {
                pattern.extend(["${", name, "}"]);
                rest = &rest[value.len()..];
                holds_value = true;
            } else {
                pattern.push(next);
                rest = &rest[next.len_utf8()..];
            }
        }
        if holds_value { Some(pattern) } else { None }
    }
}

/// `None` unless every item is a scalar.
fn sorted_items(list: Node<'_>) -> Option<Vec<String>> {
    let mut items: Vec<_> =
        list.items().map(|it| it.scalar().map(String::from)).collect::<Option<_>>()?;
    items.sort();
    Some(items)
}
