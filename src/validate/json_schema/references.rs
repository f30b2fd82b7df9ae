//! Refusing `$ref`s that circle or multiply, on which the jsonschema crate would never finish.
//!
//! ```yaml
//! a: {allOf: [{$ref: "#/b"}, {$ref: "#/b"}]}   # each such level doubles the work
//! b: {allOf: [{$ref: "#/c"}, {$ref: "#/c"}]}
//! ```

use serde_json::Value as Json;

use crate::text::Result;
use crate::yaml::Node;

/// How many schemas one `$ref` may apply to a single value, and how long a chain of them may be.
const MOST_SCHEMAS: usize = 10_000;
const MOST_DEEP: usize = 100;

/// The keywords whose schemas apply to the same value as the schema that holds them.
const IN_PLACE: [&str; 7] = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"];

/// `file` is the JSON of `root`. Only references within it are followed.
pub(super) fn check(root: Node<'_>, file: &Json) -> Result<()> {
    for reference in all(root) {
        if let Some(schema) = target(&reference.text().unwrap_or_default(), file)
            && !ends(schema, file, 0, &mut { MOST_SCHEMAS })
        {
            return Err(reference.error("this `$ref` leads in a circle, or to too many others"));
        }
    }
    Ok(())
}

/// The value of each `$ref`.
pub(super) fn all(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    root.descendants().filter(|it| it.kind().is_map()).filter_map(|map| map.own("$ref"))
}

fn target<'j>(reference: &str, file: &'j Json) -> Option<&'j Json> {
    file.pointer(reference.strip_prefix('#')?)
}

fn ends(schema: &Json, file: &Json, depth: usize, left: &mut usize) -> bool {
    if depth > MOST_DEEP || *left == 0 {
        return false;
    }
    *left -= 1;
    let mut next: Vec<&Json> = match schema {
        Json::Array(forms) => forms.iter().collect(),
        _ => IN_PLACE.iter().filter_map(|keyword| schema.get(keyword)).collect(),
    };
    next.extend(schema["$ref"].as_str().and_then(|reference| target(reference, file)));
    next.into_iter().all(|schema| ends(schema, file, depth + 1, left))
}
