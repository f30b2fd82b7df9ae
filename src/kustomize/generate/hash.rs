//! The hash at the end of a generated name, which makes a change of content a rollout.

use sha2::{Digest, Sha256};

use crate::kustomize::data::{json, raw_text, scalars};
use crate::kustomize::resource::Resource;
use crate::kustomize::resources::Resources;
use crate::text::Result;
use crate::yaml::Value;

/// The hexadecimal digits, with others for those that could spell a word.
const DIGITS: &[u8; 16] = b"gh2k456789mbcdtf";

pub fn add_hashes(resources: &mut Resources) -> Result<()> {
    resources.change_each(add_hash)
}

/// Does nothing to a resource that did not ask for one.
fn add_hash(resource: &mut Resource) -> Result<()> {
    if resource.bookkeeping.hash_asked_by.is_none() {
        return Ok(());
    }
    let name = format!("{}-{}", resource.id().name, hash(resource)?);
    resource.remember_id()?;
    let mut value = resource.value().clone();
    let cause = value.at(&["metadata", "name"]).cloned().unwrap_or_default();
    value.set(&["metadata", "name"], scalars::untagged(name).caused_by(&cause));
    resource.set(value);
    Ok(())
}

fn hash(resource: &Resource) -> Result<String> {
    let (value, kind) = (resource.value(), resource.id().kind.as_str());
    let (always, only_as_map): (&[&str], _) = match kind {
        "ConfigMap" => (&["data"], "binaryData"),
        "Secret" => (&["data", "type"], "stringData"),
        _ => return Err(resource.error("only a ConfigMap or a Secret can have a hash in its name")),
    };
    let mut hashed = vec![("kind", Value::string(kind)), ("name", Value::string(""))];
    for &key in always {
        let field = value.get(key).filter(|it| !it.is_null());
        let text = || Value::string(field.map_or("", raw_text));
        hashed.push((key, field.filter(|it| it.is_map()).cloned().unwrap_or_else(text)));
    }
    hashed.extend(
        value.get(only_as_map).filter(|it| it.is_map()).map(|it| (only_as_map, it.clone())),
    );
    let digest = Sha256::digest(json::to_text(&Value::map(hashed), false)?);
    let halves = digest[..5].iter().flat_map(|byte| [byte >> 4, byte & 15]);
    Ok(halves.map(|half| char::from(DIGITS[usize::from(half)])).collect())
}
