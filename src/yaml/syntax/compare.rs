//! Whether two nodes say the same thing in the same order, however they are laid out.

use super::{Kind, Node};

/// Compares everything below two nodes. Aliases are compared by name and never expanded.
pub fn same_subtree(one: Node<'_>, other: Node<'_>) -> bool {
    one.descendants().len() == other.descendants().len()
        && one.descendants().zip(other.descendants()).all(|(one, other)| {
            one.descendants().len() == other.descendants().len() && same_node_head(one, other)
        })
}

/// Compares the type, anchor and tag of two nodes, and the text of two scalars.
#[inline]
pub fn same_node_head(one: Node<'_>, other: Node<'_>) -> bool {
    if (one.has_properties() || other.has_properties())
        && (one.anchor(), one.full_tag()) != (other.anchor(), other.full_tag())
    {
        return false;
    }
    let (kind, other_kind) = (one.kind(), other.kind());
    match kind {
        // Most nodes are these, and unchanged.
        Kind::Plain if other_kind == Kind::Plain && one.bytes() == other.bytes() => true,
        Kind::BlockMap | Kind::FlowMap | Kind::FlowPair => other_kind.is_map(),
        Kind::BlockSeq | Kind::FlowSeq => other_kind.is_seq(),
        Kind::Empty => other_kind == Kind::Empty,
        Kind::Alias => other_kind == Kind::Alias && one.source() == other.source(),
        // Quotes decide a scalar's type, so plain text equals only plain text.
        _ if !other_kind.is_scalar() || other_kind == Kind::Empty => false,
        _ if (kind == Kind::Plain) != (other_kind == Kind::Plain) => false,
        _ => {
            let same_source = kind == other_kind
                && one.source() == other.source()
                && one.content_indent() == other.content_indent();
            same_source || one.scalar() == other.scalar()
        }
    }
}
