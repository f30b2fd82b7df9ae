//! Flux's image-policy markers, such as `# {"$imagepolicy": "ops:shop:tag"}`.

use std::collections::{BTreeSet, HashMap};
use std::str::FromStr;

use super::{Next, walk_values};
use crate::edit::Editor;
use crate::kpt::krm::{Resource, edit_each};
use crate::kube::Image;
use crate::text::{Code, Result};
use crate::yaml::{Entry, Node, Value};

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
    let by_name: HashMap<&str, &ImagePolicy> = policies.iter().map(|it| (&*it.name, it)).collect();
    let used = edit_each(resources, |_, editor, root| {
        let mut used = Vec::new();
        if !root.tree().comment_texts().any(|comment| comment.contains("\"$")) {
            return Ok(used);
        }
        walk_values(root, &mut |node| {
            let Some(target) = marker(node) else { return Ok(Next::Inside) };
            let mut parts = target.splitn(3, ':');
            let namespace = parts.next().unwrap_or_default();
            let name = format!("{namespace}:{}", parts.next().unwrap_or_default());
            if let Some(policy) = by_name.get(&*name) {
                policy.set(editor, node, parts.next())?;
            }
            used.push(name);
            Ok(Next::Past)
        })?;
        Ok(used)
    });
    let used = used.map_err(|error| error.coded(Code::Setter))?;
    Ok(used.into_iter().flatten().collect())
}

impl ImagePolicy {
    /// Gives a field the `part` of the image that its marker names, or else the whole.
    fn set<'t>(&self, editor: &mut Editor<'t>, node: Node<'t>, part: Option<&str>) -> Result<()> {
        let ImagePolicy { name, image } = self;
        let text = match part {
            None => image.to_string(),
            Some("name") => image.name.clone(),
            Some("tag") if image.tag.is_empty() => {
                let message =
                    format!("this field takes the tag of `{name}`, and `{image}` has none");
                return Err(node.error(message));
            }
            Some("tag") => image.tag.clone(),
            Some("digest") => image.digest.clone(),
            // Flux passes over a part that it does not know.
            Some(_) => return Ok(()),
        };
        editor.set(node, Value::string(text));
        Ok(())
    }
}

/// What a scalar's marker names. A list's item may have its marker on the line above.
fn marker(node: Node<'_>) -> Option<String> {
    if !node.kind().is_scalar() {
        return None;
    }
    let above = || {
        let list = node.parent().filter(|parent| parent.kind().is_seq())?;
        let lines = Entry::of_value(node).comments_above(list)?;
        node.tree().comment_texts_in(lines).next_back()
    };
    let comment = node.line_comment_text().or_else(above)?;
    let fields: HashMap<String, String> =
        serde_json::from_str(comment.trim_start_matches('#')).ok()?;
    let reference = || fields.get("$ref")?.strip_prefix(REFERENCE_PREFIX).map(str::to_owned);
    fields.get("$imagepolicy").cloned().or_else(reference)
}
