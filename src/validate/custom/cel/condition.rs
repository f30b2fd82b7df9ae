//! A yes-or-no question about some resources, such as a pipeline step's `when`.

use std::sync::Arc;

use super::values;
use crate::lang::cel::{self, Failure, Program, Value as CelValue};
use crate::text::{Report, Result};
use crate::validate::json::json_of;
use crate::yaml::{Node, too_much_expansion};

/// How many values a condition may make. It sees a whole package, and a rule only one resource.
const BUDGET: usize = 500_000_000;

/// An expression whose one variable is the list `resources`.
#[derive(Clone)]
pub struct Condition(Arc<Program>);

impl Condition {
    pub fn compile(source: &str) -> Result<Condition> {
        let program = Program::compile(source).map_err(|it| error("is not CEL that runs", it))?;
        Ok(Condition(Arc::new(program)))
    }

    pub fn holds<'t>(&self, resources: impl Iterator<Item = Node<'t>>) -> Result<bool> {
        let mut items = Vec::new();
        for root in resources {
            if !root.tree().expansion().is_within_limit() {
                return Err(too_much_expansion(root).without_position());
            }
            items.extend(values::to_cel(&json_of(root), None));
        }
        let scope = cel::scope([("resources", CelValue::List(Arc::new(items)))]);
        cel::refill(BUDGET);
        match self.0.run(&scope).map_err(|it| error("cannot be evaluated", it))? {
            CelValue::Bool(holds) => Ok(holds),
            _ => Err(Report::error("the condition gives neither true nor false")),
        }
    }
}

fn error(verdict: &str, failure: Failure) -> Report {
    match failure {
        Failure::Bug(bug) => bug,
        Failure::Broken(cause) | Failure::Refused(cause) | Failure::Unsupported(cause) => {
            Report::error(format!("the condition {verdict}: {cause}"))
        }
    }
}
