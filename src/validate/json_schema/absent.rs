//! What stands in for JSON schemas in a build without the feature `json-schema`.

use super::{Draft, Violation};
use crate::text::{Report, Result};
use crate::yaml::{self, Node, Tree};

/// There can be none.
#[derive(Debug)]
pub enum JsonSchema {}

impl JsonSchema {
    pub fn compile(
        _: &str,
        _: Draft,
        _: impl Fn(&str) -> Result<Tree<'static>>,
    ) -> Result<JsonSchema> {
        Err(Report::error("this build of yamlkeep cannot read JSON schemas")
            .help("build it with the feature `json-schema`"))
    }

    pub fn check<'t>(&self, _: Node<'t>) -> Result<Vec<Violation<'t>>> {
        match *self {}
    }

    pub fn parse(text: String) -> Result<Tree<'static>> {
        yaml::parse(text)
    }
}
