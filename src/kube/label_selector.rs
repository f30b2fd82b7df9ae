//! Label selectors: as text, such as `app=shop,tier in (web, db),!legacy`, and as fields.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};

use crate::yaml::Walkable;

#[derive(Default, Deserialize)]
#[serde(try_from = "String")]
pub struct LabelSelector(Vec<Requirement>);

struct Requirement {
    key: String,
    test: Test,
    is_negated: bool,
}

enum Test {
    Exists,
    OneOf(Vec<String>),
    /// How the value, as a number, must compare with this one.
    Compares(Ordering, i64),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Fields {
    match_labels: BTreeMap<String, String>,
    match_expressions: Vec<Expression>,
}

#[derive(Deserialize)]
struct Expression {
    key: String,
    operator: Operator,
    #[serde(default)]
    values: Vec<String>,
}

#[derive(Deserialize)]
enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
}

impl TryFrom<String> for LabelSelector {
    type Error = String;

    fn try_from(text: String) -> Result<LabelSelector, String> {
        LabelSelector::parse(&text).ok_or_else(|| format!("`{text}` is not a label selector"))
    }
}

impl LabelSelector {
    /// Reads `matchLabels` and `matchExpressions`.
    pub fn from_fields<'de, D: Deserializer<'de>>(map: D) -> Result<LabelSelector, D::Error> {
        let Fields { match_labels, match_expressions } = Fields::deserialize(map)?;
        let mut requirements = Vec::new();
        for (key, value) in match_labels {
            requirements.push(Requirement {
                key,
                test: Test::OneOf(vec![value]),
                is_negated: false,
            });
        }
        for Expression { key, operator, values } in match_expressions {
            let has_values = matches!(operator, Operator::In | Operator::NotIn);
            let test = if has_values { Test::OneOf(values) } else { Test::Exists };
            let is_negated = matches!(operator, Operator::NotIn | Operator::DoesNotExist);
            requirements.push(Requirement { key, test, is_negated });
        }
        Ok(LabelSelector(requirements))
    }

    fn parse(text: &str) -> Option<LabelSelector> {
        if text.trim().is_empty() {
            return Some(LabelSelector::default());
        }
        // A comma inside parentheses separates values, not terms.
        let mut depth = 0;
        let terms = text.split(|character| {
            depth += i32::from(character == '(') - i32::from(character == ')');
            character == ',' && depth == 0
        });
        terms.map(|term| Requirement::parse(term.trim())).collect::<Option<_>>().map(LabelSelector)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches<'t>(&self, labels: Option<impl Walkable<'t>>) -> bool {
        self.0.iter().all(|requirement| requirement.is_met_by(labels))
    }
}

impl Requirement {
    fn parse(term: &str) -> Option<Requirement> {
        let one_of =
            |list: &str| Test::OneOf(list.split(',').map(|it| it.trim().to_owned()).collect());
        for (operator, is_negated) in [(" notin ", true), (" in ", false)] {
            if let Some((key, set)) = term.split_once(operator) {
                let values = set.trim().strip_prefix('(')?.strip_suffix(')')?;
                return Requirement::new(key, one_of(values), is_negated);
            }
        }
        for (operator, is_negated) in [("!=", true), ("==", false), ("=", false)] {
            if let Some((key, value)) = term.split_once(operator) {
                return Requirement::new(key, one_of(value), is_negated);
            }
        }
        for (operator, ordering) in [('>', Ordering::Greater), ('<', Ordering::Less)] {
            if let Some((key, number)) = term.split_once(operator) {
                return Requirement::new(
                    key,
                    Test::Compares(ordering, number.trim().parse().ok()?),
                    false,
                );
            }
        }
        match term.strip_prefix('!') {
            Some(key) => Requirement::new(key, Test::Exists, true),
            None => Requirement::new(term, Test::Exists, false),
        }
    }

    fn new(key: &str, test: Test, is_negated: bool) -> Option<Requirement> {
        let key = key.trim().to_owned();
        if key.is_empty() || !key.chars().all(|it| it.is_alphanumeric() || "-_./".contains(it)) {
            return None;
        }
        Some(Requirement { key, test, is_negated })
    }

    fn is_met_by<'t>(&self, labels: Option<impl Walkable<'t>>) -> bool {
        let value = labels.and_then(|labels| labels.text_below(&[&self.key]));
        let is_found = match (value, &self.test) {
            (None, _) => false,
            (Some(_), Test::Exists) => true,
            (Some(value), Test::OneOf(values)) => values.iter().any(|it| *it == value),
            (Some(value), Test::Compares(ordering, number)) => {
                value.parse::<i64>().is_ok_and(|it| it.cmp(number) == *ordering)
            }
        };
        is_found != self.is_negated
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_operator_works() {
        let labels = crate::yaml::parse("{app: shop, tier: db}").unwrap();
        let matches =
            |text| LabelSelector::parse(text).map(|selector| selector.matches(labels.root()));
        assert_eq!(
            matches("app=shop, tier in (web, db),!legacy,x!=1,tier notin (web),app"),
            Some(true)
        );
        assert_eq!(
            [matches("app==till"), matches("!app"), matches("a b")],
            [Some(false), Some(false), None]
        );
    }
}
