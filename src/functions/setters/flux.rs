//! Flux's image-policy markers, such as `# {"$imagepolicy": "ops:shop:tag"}`.

use std::collections::BTreeSet;
use std::str::FromStr;

use super::walk_values;
use crate::diagnostic::{Report, Result};
use crate::functions::Image;
use crate::krm::{Resource, edit_each};
use crate::syntax::{Entry, Node};
use crate::value::Value;

const REFERENCE_PREFIX: &str = "#/definitions/io.k8s.cli.setters.";

/// `NAMESPACE:NAME=IMAGE[:TAG][@DIGEST]`.
#[derive(Clone, Debug)]
pub struct ImagePolicy {
    pub name: String,
    image: Image,
}

impl FromStr for ImagePolicy {
    type Err = String;

    fn from_str(text: &str) -> Result<ImagePolicy, String> {
        let parts = text
            .split_once('=')
            .filter(|(name, _)| name.split(':').filter(|part| !part.is_empty()).count() == 2);
        let (name, image) = parts.ok_or("the form is NAMESPACE:NAME=IMAGE[:TAG][@DIGEST]")?;
        Ok(ImagePolicy {
            name: name.to_owned(),
            image: Image::parse(image).map_err(|error| error.message.clone())?,
        })
    }
}

/// Sets every field that one of `policies` marks. Returns the names of all policies that are used.
pub fn apply(resources: &mut [Resource], policies: &[ImagePolicy]) -> Result<BTreeSet<String>> {
    let used = edit_each(resources, |_, editor, root| {
        let mut used = Vec::new();
        if !root.tree().comment_texts().any(|comment| comment.contains("\"$")) {
            return Ok(used);
        }
        walk_values(root, &mut |node| {
            let Some(target) = marker(node) else { return Ok(true) };
            let mut parts = target.splitn(3, ':');
            let name = format!(
                "{}:{}",
                parts.next().unwrap_or_default(),
                parts.next().unwrap_or_default()
            );
            if let Some(ImagePolicy { image, .. }) =
                policies.iter().rfind(|policy| policy.name == name)
            {
                match parts.next() {
                    None => editor.set(node, Value::string(image.to_string())),
                    Some("name") => editor.set(node, Value::string(&image.name)),
                    Some("tag") if image.tag.is_empty() => {
                        return Err(node.error(format!(
                            "this field takes the tag of `{name}`, and `{image}` has none"
                        )));
                    }
                    Some("tag") => editor.set(node, Value::string(&image.tag)),
                    Some("digest") => editor.set(node, Value::string(&image.digest)),
                    Some(_) => {}
                }
            }
            used.push(name);
            Ok::<bool, Report>(false)
        })?;
        Ok(used)
    })?;
    Ok(used.into_iter().flatten().collect())
}

/// What a scalar's marker names. A list's item may have its marker on the line above.
fn marker(node: Node<'_>) -> Option<String> {
    let above = || {
        let lines = Entry::of_value(node)
            .comments_above(node.parent().filter(|parent| parent.kind().is_seq())?)?;
        node.tree().comment_texts_in(lines).next_back()
    };
    let comment = node.kind().is_scalar().then(|| node.line_comment_text().or_else(above))??;
    let fields: std::collections::HashMap<String, String> =
        serde_json::from_str(comment.trim_start_matches('#')).ok()?;
    let reference = || fields.get("$ref")?.strip_prefix(REFERENCE_PREFIX).map(str::to_owned);
    fields.get("$imagepolicy").cloned().or_else(reference)
}
