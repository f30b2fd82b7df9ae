//! Lists that are command lines, in which a flag and its value may be two items.
//!
//! ```yaml
//! args: [--min, "1", --max, "2"]
//! ```
//!
//! If that becomes `[--min, "2", --max, "3"]`, the `"2"` has not moved. So each of the two is known by
//! the other as well.

use std::borrow::Cow;

use crate::yaml::Node;

/// What an item is on a command line, with the name of the flag.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Role<'t> {
    /// `--name`
    Flag(Cow<'t, str>),
    /// The item after `--name`.
    ValueOf(Cow<'t, str>),
    /// `--name=value`
    Setting(String),
}

/// For each item, its value if it is a flag, or its flag if it is a value.
pub(super) fn companions<'t>(items: &[Node<'t>]) -> Vec<Option<Node<'t>>> {
    let mut companions = vec![None; items.len()];
    for at in 1..items.len() {
        let (flag, value) = (items[at - 1], items[at]);
        let is_plain_word = value.scalar().is_some() && role(value, None).is_none();
        if is_plain_word && matches!(role(flag, None), Some(Role::Flag(_))) {
            (companions[at - 1], companions[at]) = (Some(value), Some(flag));
        }
    }
    companions
}

pub(super) fn role<'t>(item: Node<'t>, companion: Option<Node<'t>>) -> Option<Role<'t>> {
    let text = item.scalar()?;
    let is_flag = text.starts_with('-') && text.parse::<f64>().is_err();
    if !is_flag {
        return companion?.scalar().map(Role::ValueOf);
    }
    Some(match text.split_once('=') {
        Some((name, _)) => Role::Setting(name.to_owned()),
        None => Role::Flag(text),
    })
}
