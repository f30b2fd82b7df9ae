//! The field paths of apply-replacements, such as `spec.containers.[name=app].env.0.[a.b/c]`.

use regex::Regex;

use crate::functions::go_regex;
use crate::value::{Data, Value};

pub(super) enum Step {
    /// A map's key, or, if it is a number, a list's index.
    Key(String),
    /// `[field=text]`, or `[=text]` for a scalar item. With a regex, every item that it finds.
    Match {
        field: String,
        text: String,
        regex: Option<Regex>,
    },
    All,
    Last,
}

/// `fans_out` selects the syntax that targets have from v0.1.2 on.
pub(super) fn parse(path: &str, fans_out: bool) -> Vec<Step> {
    let mut parts: Vec<String> = Vec::new();
    for piece in path.trim_start_matches('.').split('.') {
        match parts.last_mut() {
            Some(last) if last.ends_with('\\') => {
                *last = format!("{}.{piece}", &last[..last.len() - 1])
            }
            Some(last) if last.starts_with('[') && !last.ends_with(']') => {
                last.extend([".", piece])
            }
            _ => parts.push(piece.to_owned()),
        }
    }
    let step = |part: String| {
        let inner = part.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        match (inner, inner.and_then(|inner| inner.split_once('='))) {
            (_, Some((field, text))) => Step::Match {
                field: field.to_owned(),
                text: text.to_owned(),
                regex: go_regex::compile(text).ok().filter(|_| fans_out),
            },
            (Some(key), None) if key.contains('.') => Step::Key(key.to_owned()),
            _ if part == "*" && fans_out => Step::All,
            _ if part == "-" && !fans_out => Step::Last,
            _ => Step::Key(part),
        }
    };
    parts.into_iter().map(step).collect()
}

/// The values at `path` below `value`. With `create`, what is missing is made, as a null.
pub(super) fn find<'v>(value: &'v mut Value, path: &[Step], create: bool) -> Vec<&'v mut Value> {
    let Some((step, rest)) = path.split_first() else { return vec![value] };
    if create {
        step.create(value);
    }
    let count = value.items().len();
    let children: Vec<&mut Value> = match step {
        Step::Key(key) if value.is_map() => value.get_mut(key).into_iter().collect(),
        _ if !value.is_seq() => Vec::new(),
        Step::Key(index) => index
            .parse()
            .ok()
            .and_then(|index| value.children_mut().nth(index))
            .into_iter()
            .collect(),
        Step::All => value.children_mut().collect(),
        Step::Last => value.children_mut().skip(count.saturating_sub(1)).collect(),
        Step::Match { regex, .. } => value
            .children_mut()
            .filter(|item| step.matches(item))
            .take(if regex.is_some() { count } else { 1 })
            .collect(),
    };
    children.into_iter().flat_map(|child| find(child, rest, create)).collect()
}

impl Step {
    fn matches(&self, item: &Value) -> bool {
        let Step::Match { field, text, regex } = self else { return false };
        let found =
            if field.is_empty() { Some(item) } else { item.get(field) }.and_then(Value::text);
        found.is_some_and(|found| {
            found == text || regex.as_ref().is_some_and(|regex| regex.is_match(found))
        })
    }

    fn create(&self, value: &mut Value) {
        let index = if let Step::Key(key) = self { key.parse::<usize>().ok() } else { None };
        if value.is_null() && (index.is_some() || matches!(self, Step::Match { .. })) {
            value.data = Data::Seq(Vec::new());
        }
        let is_missing = !value.items().iter().any(|item| self.matches(item));
        let lacks = |key: &str| value.is_null() || value.is_map() && value.get(key).is_none();
        if let Step::Key(key) = self
            && lacks(key)
        {
            return value.set(&[key], Value::null());
        }
        match (self, &mut value.data) {
            (Step::Key(_), Data::Seq(items)) if index == Some(items.len()) => {
                items.push(Value::null())
            }
            (Step::Match { field, text, .. }, Data::Seq(items)) if is_missing => {
                items.push(if field.is_empty() {
                    Value::string(text)
                } else {
                    Value::map([(field, Value::string(text))])
                });
            }
            _ => {}
        }
    }
}
