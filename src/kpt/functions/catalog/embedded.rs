//! YAML or JSON that a string holds, such as a file in a ConfigMap.

use crate::edit::Layout;
use crate::edit::reconcile::reconcile;
use crate::text::{Report, Result, Source};
use crate::yaml::{self, Audience, Value};

pub(super) struct Embedded {
    source: Source,
    /// That of the first document.
    pub data: Value,
}

impl Embedded {
    /// `None` unless `string` holds a map or a list.
    pub fn read(string: &Value) -> Option<Embedded> {
        let source = Source::decode(string.text()?.into()).ok()?;
        let data = {
            let tree = yaml::parse(source.text()).ok()?;
            let root = tree.root().filter(|root| root.is_map() || root.is_seq())?;
            Value::of(root, Audience::of(root).reading()).ok()?
        };
        Some(Embedded { source, data })
    }

    /// The string, with only those bytes changed that `data` now calls for.
    pub fn into_string(self) -> Result<Value> {
        let in_string = |error: Report| error.without_position().prefixed("inside a string: ");
        let tree = yaml::parse(self.source.text()).map_err(in_string)?;
        let edited = reconcile(&tree, &self.data, Layout::default()).map_err(in_string)?;
        let text = edited.as_ref().map_or(tree.text(), |edited| edited.text());
        let text = String::from_utf8(self.source.encode(text.to_owned()));
        text.map(Value::string)
            .map_err(|_| Report::error("the string holds text that is not UTF-8"))
    }
}
