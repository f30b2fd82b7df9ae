//! What stands in for OpenAPI's limits in a build without the feature `json-schema`.

use serde_json::Value as Json;

use crate::text::{Report, Result};
use crate::validate::Violation;
use crate::yaml::Node;

pub(super) struct Limits;

impl Limits {
    pub fn compile(schema: Node<'_>, warnings: &mut Vec<Report>) -> Result<Limits> {
        let notice = Report::info("required fields and limits on values were not checked")
            .help("build yamlkeep with the feature `json-schema`");
        warnings.push(notice.at(schema.tree().text(), schema.start()));
        Ok(Limits)
    }

    pub fn check<'t>(&self, _: &Json, _: Node<'t>) -> Vec<Violation<'t>> {
        Vec::new()
    }
}
