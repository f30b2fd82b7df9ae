//! What stands in for CEL in a build without the feature `cel`.

use serde_json::Value as Json;

use super::field_schema::FieldSchema;
use crate::text::{Report, Result};
use crate::validate::Violation;
use crate::yaml::{Field, Node};

pub(super) fn check<'t>(
    root: &FieldSchema,
    json: &Json,
    resource: Node<'t>,
    definition: Node<'_>,
    warnings: &mut Vec<Report>,
) -> Result<Vec<Violation<'t>>> {
    let mut has_rules = false;
    root.walk(json, &Field::root(resource), &mut |field, _, _| {
        has_rules |= !field.rules.is_empty()
    });
    if has_rules {
        let notice =
            Report::info("the `x-kubernetes-validations` of this version were not checked")
                .help("build yamlkeep with the feature `cel`");
        warnings.push(notice.at(definition.tree().text(), definition.start()));
    }
    Ok(Vec::new())
}

#[derive(Clone)]
pub enum Condition {}

impl Condition {
    pub fn compile(_: &str) -> Result<Condition> {
        Err(Report::error("a condition needs CEL").help("build yamlkeep with the feature `cel`"))
    }

    pub fn holds<'t>(&self, _: impl Iterator<Item = Node<'t>>) -> Result<bool> {
        match *self {}
    }
}
