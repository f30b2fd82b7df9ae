//! Kubernetes' selector syntax, such as `app=shop,tier in (web, db),!legacy`.

use crate::syntax::Node;

#[derive(Default)]
pub(super) struct LabelSelector(Vec<Requirement>);

struct Requirement {
    key: String,
    /// `None` asks only that the key exists.
    values: Option<Vec<String>>,
    is_negated: bool,
}

impl LabelSelector {
    pub fn parse(text: &str) -> Option<LabelSelector> {
        let mut depth = 0;
        let terms = text.split(|character| {
            depth += i32::from(character == '(') - i32::from(character == ')');
            character == ',' && depth == 0
        });
        let terms: Vec<&str> = terms.map(str::trim).filter(|_| !text.trim().is_empty()).collect();
        terms.into_iter().map(Requirement::parse).collect::<Option<_>>().map(LabelSelector)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches(&self, labels: Option<Node<'_>>) -> bool {
        self.0.iter().all(|Requirement { key, values, is_negated }| {
            let value = labels.and_then(|labels| labels.get(key)?.text());
            value.is_some_and(|value| {
                values.as_ref().is_none_or(|values| values.iter().any(|it| *it == value))
            }) != *is_negated
        })
    }
}

impl Requirement {
    fn parse(term: &str) -> Option<Requirement> {
        let operators =
            [(" notin ", true), (" in ", false), ("!=", true), ("==", false), ("=", false)];
        let (key, values, is_negated) = match operators.iter().find_map(|(sign, is_negated)| {
            Some((term.split_once(sign)?, sign.ends_with(' '), *is_negated))
        }) {
            Some(((key, set), true, is_negated)) => {
                (key, Some(set.trim().strip_prefix('(')?.strip_suffix(')')?), is_negated)
            }
            Some(((key, value), false, is_negated)) => (key, Some(value), is_negated),
            None => (term.strip_prefix('!').unwrap_or(term), None, term.starts_with('!')),
        };
        let key = key.trim().to_owned();
        let values =
            values.map(|list| list.split(',').map(|value| value.trim().to_owned()).collect());
        (!key.is_empty() && key.chars().all(|it| it.is_alphanumeric() || "-_./".contains(it)))
            .then_some(Requirement { key, values, is_negated })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_operator_works() {
        let labels = crate::syntax::parse("{app: shop, tier: db}").unwrap();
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
