//! Checking a resource against a JSON schema, with the jsonschema crate.

pub(super) mod keyword;
mod patterns;
mod references;
mod wording;

use std::error::Error;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{ReferencingError, Retrieve, Uri, ValidationError, ValidationOptions};
use serde_json::Value as Json;

use super::json::json_of;
use super::{Draft, Violation};
use crate::text::{Code, Report, Result};
use crate::yaml::{self, Field, Node, Reading, Tree, Value};

/// The folder of schemas stands for the root of these URIs, so no `..` leads out of it.
const FOLDER: &str = "file:///";

/// For one resource. Finding each one's line takes a search.
const MOST_ERRORS: usize = 1000;

#[derive(Debug)]
pub struct JsonSchema(jsonschema::Validator);

impl JsonSchema {
    /// Compiles the file called `name`. `load` parses a file by its path within the same folder, for
    /// this one and for each that a `$ref` names.
    pub fn compile(
        name: &str,
        unnamed: Draft,
        load: impl Fn(&str) -> Result<Tree<'static>> + Send + Sync + 'static,
    ) -> Result<JsonSchema> {
        let tree = load(name)?;
        let root = root_of(&tree)?;
        let mut schema = json_of(root);
        let mut options = jsonschema::options()
            .with_base_uri(format!("{FOLDER}{name}"))
            .with_retriever(Neighbours(load))
            // Most of these schemas are made from CRDs, where `duration` is not the standard's.
            .should_validate_formats(false);
        if !root.text_at(&["$schema"]).contains("json-schema.org/draft") {
            options = options.with_draft(match unnamed {
                Draft::Fourth => jsonschema::Draft::Draft4,
                Draft::Seventh => jsonschema::Draft::Draft7,
            });
            if let Some(keywords) = schema.as_object_mut() {
                keywords.remove("$schema");
            }
        }
        JsonSchema::build(options, schema, root).map_err(invalid)
    }

    /// `written` is the text that `schema` was made from, for the line of an error.
    pub(super) fn build(
        options: ValidationOptions<'_>,
        mut schema: Json,
        written: Node<'_>,
    ) -> Result<JsonSchema> {
        patterns::move_to_keyword(&mut schema);
        let options = options.with_keyword(patterns::KEYWORD, patterns::keyword);
        options.build(&schema).map(JsonSchema).map_err(|error| explain(&error, written))
    }

    /// An error is for aliases that cannot be expanded. No message repeats a value of the resource.
    pub fn check<'t>(&self, resource: Node<'t>) -> Result<Vec<Violation<'t>>> {
        Value::of(resource, Reading::Kubernetes)?;
        Ok(self.check_json(&json_of(resource), resource))
    }

    /// `json` is what `resource` holds, perhaps with defaults.
    pub(super) fn check_json<'t>(&self, json: &Json, resource: Node<'t>) -> Vec<Violation<'t>> {
        let mut violations = Vec::new();
        for error in self.0.iter_errors(json).take(MOST_ERRORS) {
            let place = Field::root(resource).follow(error.instance_path().as_str());
            violations.extend(wording::violations(&error, place));
        }
        violations
    }

    /// Parses the text of a schema's file.
    pub fn parse(text: String) -> Result<Tree<'static>> {
        let tree = yaml::parse(text).map_err(invalid)?;
        let root = root_of(&tree)?;
        references::check(root, &json_of(root)).map_err(invalid)?;
        Ok(tree)
    }
}

fn root_of<'t>(tree: &'t Tree<'_>) -> Result<Node<'t>> {
    let Some(root) = tree.roots().next() else {
        return Err(invalid(Report::error("the file is empty").on_line(1)));
    };
    if tree.shares_data() {
        Value::of(root, Reading::Kubernetes).map_err(invalid)?;
    }
    Ok(root)
}

fn invalid(error: Report) -> Report {
    if error.code == Code::Schema {
        return error;
    }
    let mut error = error.prefixed("the JSON schema is invalid: ");
    error.code = Code::Schema;
    error
}

/// Why the schema at `root` did not compile, at the line to fix.
fn explain(error: &ValidationError<'_>, root: Node<'_>) -> Report {
    let reference_to = |target: &str| {
        let names_it = |node: &Node<'_>| node.text().is_some_and(|text| text.contains(target));
        references::all(root).find(names_it).unwrap_or(root)
    };
    match error.kind() {
        ValidationErrorKind::Referencing(ReferencingError::Unretrievable { uri, source }) => {
            let reference = reference_to(uri.rsplit('/').next().unwrap_or_default());
            match source.downcast_ref::<Report>() {
                Some(report) if report.position.is_some() => report.clone(),
                Some(report) => {
                    reference.error(format!("this `$ref` cannot be followed: {}", report.message))
                }
                None => reference.error(source.to_string()),
            }
        }
        ValidationErrorKind::Referencing(ReferencingError::PointerToNowhere { pointer }) => {
            reference_to(pointer).error(format!("there is nothing at `#{pointer}`"))
        }
        // A keyword such as `items` has several forms. The one that got furthest shows the fault.
        ValidationErrorKind::AnyOf { context }
            if let Some(inner) =
                context.iter().flatten().max_by_key(|it| it.instance_path().as_str().len()) =>
        {
            explain(inner, root)
        }
        _ => {
            let place = Field::root(root).follow(error.instance_path().as_str());
            place.value.error(error.masked_with("this value").to_string())
        }
    }
}

/// Gives the crate the files that `$ref`s name.
struct Neighbours<Load>(Load);

impl<Load: Fn(&str) -> Result<Tree<'static>> + Send + Sync> Retrieve for Neighbours<Load> {
    fn retrieve(&self, uri: &Uri<String>) -> Result<Json, Box<dyn Error + Send + Sync>> {
        let Some(name) = uri.as_str().strip_prefix(FOLDER) else {
            return Err(
                Report::error("it leads out of the folder, and nothing is downloaded").into()
            );
        };
        let mut schema = json_of(root_of(&(self.0)(name)?)?);
        patterns::move_to_keyword(&mut schema);
        Ok(schema)
    }
}
