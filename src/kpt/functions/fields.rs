//! Reading and setting the fields that a [`crate::kube::fields::FieldSpec`] has found.

use std::borrow::Cow;

use crate::edit::Editor;
use crate::text::Result;
use crate::yaml::{Field, Node, Value};

impl<'t> Field<Node<'t>> {
    /// The field's text, if it exists and is a scalar.
    pub(super) fn text(&self) -> Option<Cow<'t, str>> {
        if self.exists() { self.value.text() } else { None }
    }

    /// Sets the field to a string, or with `keys` an entry below it.
    pub(crate) fn set(&self, editor: &mut Editor<'t>, keys: &[&str], text: &str) -> Result<()> {
        if keys.is_empty() && self.exists() && self.text().is_none() {
            return Err(self
                .value
                .error(format!("`{}` should be a string, and is a map", self.path)));
        }
        editor.set_field(self, keys, Value::string(text))
    }
}
