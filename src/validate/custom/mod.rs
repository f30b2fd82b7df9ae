//! Judging a custom resource by its CRD, in the phases that the server takes when one is created.
//!
//! 1. Its fields must be known and of the right types (`decode`).
//! 2. Nulls are dropped and defaults filled in (`FieldSchema::complete`), so later phases see them.
//! 3. Its values must keep OpenAPI's limits (`limits`) and Kubernetes' own (`extensions`).
//! 4. If all that holds, the rules in CEL must be true (`cel`).
//!
//! What our libraries cannot compile or evaluate, the server perhaps can. It is let through, with a
//! warning at the CRD's line.

#[cfg_attr(not(feature = "cel"), path = "cel/absent.rs")]
mod cel;
mod decode;
mod extensions;
mod field_schema;
#[cfg_attr(not(feature = "json-schema"), path = "limits/absent.rs")]
mod limits;

use serde_json::Value as Json;

use super::Findings;
use super::json::json_of;
use crate::kube::{Crd, CrdVersion, identity_of};
use crate::text::{Code, Report, Result};
use crate::yaml::{Field, Node};
pub use cel::Condition;
use field_schema::FieldSchema;
use limits::Limits;

/// Defaults inside defaults can multiply. The server takes no resource of nearly this size.
const MOST_VALUES: usize = 2_000_000;

/// One version of a CRD, ready to judge any number of resources.
struct Compiled {
    root: FieldSchema,
    limits: Limits,
    /// The server drops a new resource's `status` if that is a subresource.
    drops_status: bool,
    warnings: Vec<Report>,
}

/// Returns warnings of what could not be checked. They and any error are about the CRD's text.
pub(super) fn check(
    resource: Node<'_>,
    crd: &Crd,
    version: &CrdVersion,
    findings: &mut Findings<'_>,
) -> Result<Vec<Report>> {
    let (schema, definition) = (crd.schema(version)?, crd.definition(version));
    let compiled = version.compiled(|| Compiled::of(definition));
    let compiled = compiled.as_ref().map_err(|error| crd.locate(error.clone()))?;
    decode::check(resource, schema, compiled.drops_status, findings);

    let json = compiled.as_created(resource)?;
    let mut violations = compiled.limits.check(&json, resource);
    let mut is_well_typed = true;
    compiled.root.walk(&json, &Field::root(resource), &mut |field, value, place| {
        is_well_typed &= field.takes(value);
        violations.extend(extensions::check(field, value, place));
    });
    violations.extend(extensions::check_scale(definition, &json, resource));

    let mut warnings = compiled.warnings.clone();
    // Rules are written for values that keep the schema.
    if is_well_typed && violations.is_empty() {
        violations = cel::check(&compiled.root, &json, resource, definition, &mut warnings)
            .map_err(|error| if error.code == Code::Bug { error } else { crd.locate(error) })?;
    }
    for violation in violations {
        violation.add_to(findings);
    }
    Ok(warnings.into_iter().map(|it| crd.place(it.coded(Code::Skipped))).collect())
}

impl Compiled {
    /// `definition` is an item of the CRD's `spec.versions`.
    fn of(definition: Node<'_>) -> Result<Compiled> {
        let schema = definition.at(&["schema", "openAPIV3Schema"]).unwrap_or(definition);
        let mut warnings = Vec::new();
        Ok(Compiled {
            root: FieldSchema::read(schema)?,
            limits: Limits::compile(schema, &mut warnings)?,
            drops_status: definition.at(&["subresources", "status"]).is_some_and(Node::is_map),
            warnings,
        })
    }

    /// The resource as it is by the time that the server validates it.
    fn as_created(&self, resource: Node<'_>) -> Result<Json> {
        let mut json = json_of(resource);
        let mut left = MOST_VALUES;
        self.root.complete(&mut json, &mut left);
        if left == 0 {
            let message = format!("with its CRD's defaults, this has over {MOST_VALUES} values");
            return Err(resource.error(message).coded(Code::Limit));
        }
        if let Some(fields) = json.as_object_mut() {
            let identity = identity_of(resource);
            fields.insert("apiVersion".to_owned(), identity.api_version.into());
            fields.insert("kind".to_owned(), identity.kind.into());
            if self.drops_status {
                fields.remove("status");
            }
        }
        if resource.text_at(&["metadata", "name"]).is_empty()
            && let Some(Json::Object(metadata)) = json.get_mut("metadata")
        {
            // The server adds five random characters to at most 58 of these.
            let prefix = resource.text_at(&["metadata", "generateName"]);
            metadata.insert("name".to_owned(), format!("{prefix:.58}bcdfg").into());
        }
        Ok(json)
    }
}
