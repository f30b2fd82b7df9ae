//! The references from one resource to another, which must follow a rename or a move.
//!
//! [`crate::kube::references`] says where they are, `read` makes a [`Reference`] of each, and [`Targets`] tells whether
//! it means one of the resources that change.

mod read;
mod targets;

use std::ops::Range;
use std::rc::Rc;

pub(super) use read::Finder;
pub(super) use targets::{Place, Targets};

use crate::edit::Editor;
use crate::text::{Result, spliced};
use crate::yaml::{Field, Node};

/// Which references count.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// Those that the catalog's releases know.
    Upstream,
    All,
}

pub(super) struct Reference<'t> {
    wanted: Rc<Wanted>,
    /// `None` if it is to a namespace as a whole.
    pub name: Option<Part<'t>>,
    /// `None` if that is left to the referrer's own. Empty if it must be given, and is not.
    pub namespace: Option<Part<'t>>,
    pub role: Role,
}

/// What sets some references apart when a namespace changes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Ordinary,
    /// It must state a namespace, even if its target leaves that open.
    Placed,
    /// An account that a binding grants a role to.
    Subject,
    /// An entry of `depends-on`.
    Dependency,
}

/// The types that a reference may be to. As in a role's rule, `*` is any.
struct Wanted {
    groups: Vec<String>,
    /// Such as `configmaps`.
    plurals: Vec<String>,
}

/// A field's text, or a piece of it.
pub(super) struct Part<'t> {
    field: Field<Node<'t>>,
    range: Range<usize>,
    pub text: String,
}

impl<'t> Part<'t> {
    fn whole(field: Field<Node<'t>>) -> Part<'t> {
        let text = field.text().unwrap_or_default().into_owned();
        Part { range: 0..text.len(), field, text }
    }

    /// `range` counts from the start of this part.
    fn piece(&self, range: Range<usize>) -> Part<'t> {
        Part {
            field: self.field.clone(),
            range: self.range.start + range.start..self.range.start + range.end,
            text: self.text[range].to_owned(),
        }
    }

    /// The pieces between separators, without the white space around each.
    fn split(&self, separator: char) -> Vec<Part<'t>> {
        let mut pieces = Vec::new();
        let mut start = 0;
        for text in self.text.split(separator) {
            let first = start + text.len() - text.trim_start().len();
            pieces.push(self.piece(first..first + text.trim().len()));
            start += text.len() + separator.len_utf8();
        }
        pieces
    }
}

/// Gives each part its new text. The parts of one field must come together, and in their order.
pub(super) fn rewrite<'t>(editor: &mut Editor<'t>, changes: &[(Part<'t>, String)]) -> Result<()> {
    for of_field in changes.chunk_by(|(a, _), (b, _)| a.field.full_path() == b.field.full_path()) {
        let field = &of_field[0].0.field;
        let old = field.text().unwrap_or_default();
        let new = spliced(&old, of_field.iter().map(|(part, text)| (part.range.clone(), text)));
        field.set(editor, &[], &new)?;
    }
    Ok(())
}
