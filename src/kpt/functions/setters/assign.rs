//! Giving a field a setter's value, in the type and style that its author chose.

use foldhash::HashMap;

use crate::edit::{Editor, Slot};
use crate::kube::DocumentTypes;
use crate::text::Result;
use crate::yaml::{Entry, Kind, Node, Reading, Style, Type, Value};

/// Gives a scalar new text. A plain one takes the type that the text spells, as in kpt. One that
/// quotes or a tag make a string stays a string, and so does one that Kubernetes needs to be.
///
/// ```yaml
/// # Before        # After setting each to 2
/// a: 1            a: 2
/// b: "1"          b: "2"
/// c: !!str 1      c: !!str 2
/// ```
pub fn set_scalar<'t>(
    editor: &mut Editor<'t>,
    node: Node<'t>,
    text: &str,
    types: DocumentTypes<'_>,
) {
    if !has_text(node, text) {
        editor.replace(node, types.fitted(node, scalar_in_place_of(node, text)));
    }
}

/// Whether [`set_scalar`] would leave `node` alone.
pub(super) fn has_text(node: Node<'_>, text: &str) -> bool {
    node.kind() != Kind::Empty && node.scalar().is_some_and(|old| old == text)
}

/// The value that [`set_scalar`] writes.
pub fn scalar_in_place_of(old: Node<'_>, text: &str) -> Value {
    let is_bare = matches!(old.kind(), Kind::Plain | Kind::Empty);
    let style = if old.has_string_tag() {
        Style::Any
    } else if text.is_empty() {
        // With no quotes it would be a null.
        if is_bare { Style::Double } else { Style::Any }
    } else if is_bare || old.value_type(Reading::Kubernetes) != Some(Type::Str) {
        Style::Plain
    } else {
        Style::Any
    };
    Value::scalar(text, style)
}

/// Gives a list new items. A flow list becomes a block one, as in kpt, unless it has comments that
/// only it can hold. Says whether that is a change.
///
/// ```yaml
/// # Before                           # After setting zones to [west, east]
/// a: [north] # kpt-set: ${zones}     a: # kpt-set: ${zones}
///                                    - west
///                                    - east
/// b: # kpt-set: ${zones}             b: # kpt-set: ${zones}
/// - east # the cheapest              - west
/// - north                            - east # the cheapest
/// ```
pub(super) fn set_list<'t>(editor: &mut Editor<'t>, node: Node<'t>, wanted: Value) -> Result<bool> {
    let old = Value::of(node, Reading::Kubernetes)?;
    if old == wanted {
        return Ok(false);
    }
    let has_comments = node.kind().is_seq() && node.tree().comments_in(node.span()).len() > 0;
    if (node.kind() == Kind::BlockSeq || has_comments) && !has_anchors_inside(node) {
        set_items(editor, node, &old, &wanted);
    } else {
        editor.replace_with_block(node, wanted);
    }
    Ok(true)
}

/// Makes `list`, whose data is `old`, hold `wanted`. Items that stay keep their text and comments.
pub(super) fn set_items<'t>(editor: &mut Editor<'t>, list: Node<'t>, old: &Value, wanted: &Value) {
    // Last to first, so that of equal items the first is popped first.
    let mut unused: HashMap<u64, Vec<(&Value, Entry<'t>)>> = HashMap::default();
    let entries: Vec<Entry<'t>> = list.entries().collect();
    for (item, entry) in old.items().iter().zip(entries).rev() {
        unused.entry(item.fingerprint(Reading::Kubernetes)).or_default().push((item, entry));
    }
    let mut slots = Vec::new();
    for item in wanted.items() {
        let alike = unused.entry(item.fingerprint(Reading::Kubernetes)).or_default();
        match alike.pop_if(|(old, _)| *old == item) {
            Some((_, entry)) => slots.push(Slot::Keep(entry)),
            None => slots.push(Slot::New(None, item.clone())),
        }
    }
    editor.set_entries(list, slots);
}

/// Such a collection cannot be written anew from its data.
pub(super) fn has_anchors_inside(node: Node<'_>) -> bool {
    node.descendants().skip(1).any(|it| it.kind() == Kind::Alias || it.anchor().is_some())
}
