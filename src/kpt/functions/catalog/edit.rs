//! `yamlkeep/edit`: a jq filter as a step of a pipeline.

use indexmap::IndexMap;

use crate::kpt::functions::{Call, Release};
use crate::kpt::krm::{Resource, replace_each};
use crate::lang::jq::{self, Edit, Filter};
use crate::text::{Report, Result};
use crate::yaml::{Node, Value, deserialize};

pub fn run(resources: &mut Vec<Resource>, call: &mut Call<'_>, _: Release) -> Result<()> {
    let filter = call.configured(read_filter)?;
    let are_kept = replace_each(resources, |resource| {
        // A filter that is meant for the cluster's resources would break these.
        if resource.is_kptfile() {
            return Ok((resource.clone(), true));
        }
        let edited = jq::document(resource.tree().clone(), None, 0)
            .and_then(|it| filter.edit(&it, resource.layout()));
        let locate = |error: Report| match error.position {
            Some(_) => resource.locate(error),
            None => resource
                .locate(error.at(resource.text(), resource.root().start()).without_excerpt()),
        };
        Ok(match edited.map_err(locate)? {
            Edit::Changed(tree) => (resource.with_tree(Some(tree)), true),
            Edit::Unmatched | Edit::Unchanged => (resource.clone(), true),
            Edit::Deleted => (resource.clone(), false),
        })
    })?;
    let mut are_kept = are_kept.into_iter();
    resources.retain(|_| are_kept.next().unwrap_or(true));
    Ok(())
}

/// The config's other keys are the filter's variables.
fn read_filter(config: Node<'_>) -> Result<Filter> {
    let data = config.get("data").unwrap_or(config);
    let Some(code) = data.get("filter") else {
        return Err(data.error("the config needs a `filter`"));
    };
    let mut texts: IndexMap<String, String> = deserialize(data)?;
    let filter = texts.shift_remove("filter").unwrap_or_default();
    let variables = texts.into_iter().map(|(name, text)| (name, Value::string(text))).collect();
    Filter::compile(&filter, variables, None).map_err(|error| {
        let at = error
            .position
            .as_ref()
            .map(|it| format!("at line {}, column {} of the filter: ", it.line, it.column));
        error.prefixed(&at.unwrap_or_default()).over(code.tree().text(), code.span())
    })
}
