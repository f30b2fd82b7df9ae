//! A list as a setter's value, which is a string that holds YAML.

use super::assign::set_items;
use crate::edit::{Editor, to_flow_yaml};
use crate::yaml::{self, Kind, Node, Reading, Style, Tree, Value};

/// A setter's value as YAML, if it is a list.
pub(super) fn parse_list(value: &str) -> Option<Tree<'static>> {
    if !value.trim_start().starts_with(['[', '-', '#']) {
        return None;
    }
    let tree = yaml::parse(value.replace("\r\n", "\n")).ok()?;
    if tree.documents().len() == 1 && tree.root()?.is_seq() { Some(tree) } else { None }
}

/// As [`parse_list`], for the data alone.
pub(super) fn list_data(value: &str) -> Option<Value> {
    Value::of(parse_list(value)?.root()?, Reading::Kubernetes).ok()
}

/// Whether two setters' values are the same. A list is, however it is spelt.
pub fn is_same_value(one: &str, other: &str) -> bool {
    one == other || list_data(one).is_some_and(|list| Some(list) == list_data(other))
}

/// The list that `new` spells, in the layout of the text `old`. `None` if either is no list, or if
/// `new` has comments, which may be markers, or `old` has aliases.
///
/// ```text
/// old               new         result
/// ["a", "b"]        [b, c]      ["b", "c"]
/// - b # cheap       [b, c]      - b # cheap
///                               - c
/// ```
pub(super) fn in_layout_of(old: &str, new: &str) -> Option<String> {
    let (old_tree, new_tree) = (parse_list(old)?, parse_list(new)?);
    if new_tree.comment_texts().next().is_some() || old_tree.shares_data() {
        return None;
    }
    let list = old_tree.root()?;
    let wanted = Value::of(new_tree.root()?, Reading::Kubernetes).ok()?;
    if list.items().next().is_none() {
        // The editor would take `[]` for JSON, and quote every item.
        let (before, after) = (&old_tree.text()[..list.start()], &old_tree.text()[list.end()..]);
        return Some(format!("{before}{}{after}", to_flow_yaml(&wanted)));
    }
    let mut editor = Editor::new(&old_tree);
    set_items(&mut editor, list, &list_data(old)?, &quoted_like(list, wanted));
    let edited = editor.apply().ok()?;
    let text = edited.as_ref().map_or(old, Tree::text);
    // A list in JSON cannot spell every item, such as `0644`.
    if is_same_value(text, new) { Some(text.to_owned()) } else { None }
}

/// `wanted`, whose strings get the quotes that all those of `list` have, if they agree.
pub(super) fn quoted_like(list: Node<'_>, mut wanted: Value) -> Value {
    let mut kinds = list.items().map(Node::kind);
    let first = kinds.next();
    if !kinds.all(|kind| Some(kind) == first) {
        return wanted;
    }
    let style = match first {
        Some(Kind::SingleQuoted) => Style::Single,
        Some(Kind::DoubleQuoted) => Style::Double,
        Some(Kind::Plain) => Style::Any,
        _ => return wanted,
    };
    for item in wanted.children_mut() {
        if item.is_string()
            && let Some(text) = item.text()
        {
            *item = Value::scalar(text, style);
        }
    }
    wanted
}
