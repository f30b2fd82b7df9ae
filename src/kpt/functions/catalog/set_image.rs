//! set-image.

use foldhash::HashSet;
use serde::Deserialize;

use super::config::is_config_map;
use crate::kpt::functions::{Call, Release};
use crate::kpt::krm::{Resource, edit_each};
use crate::kube::fields::{FieldSpec, POD_SPECS, field, find_all, find_all_below};
use crate::kube::{Image, secrets};
use crate::text::Result;
use crate::yaml::{Node, Reading, deserialize};

/// All that the releases before the newest reach.
static UPSTREAM_FIELDS: [FieldSpec; 2] = [
    field("", "", "spec/containers|initContainers/image"),
    field("", "", "spec/template/spec/containers|initContainers/image"),
];

/// Below a pod spec.
static IN_PODS: [FieldSpec; 2] = [
    field("", "", "containers|initContainers|ephemeralContainers/image"),
    field("", "", "volumes/image/reference"),
];

/// A new part that is empty leaves the old one as it is.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ImageChange {
    name: String,
    new_name: String,
    new_tag: String,
    digest: String,
}

pub fn run(resources: &mut [Resource], call: &mut Call<'_>, release: Release) -> Result<()> {
    let change = call.configured(|config| ImageChange::read(config, release))?;
    let more_fields =
        call.configured(|config| FieldSpec::read_all(config, "additionalImageFields"))?;
    let results = edit_each(resources, |resource, editor, root| {
        let identity = resource.identity();
        let mut results = Vec::new();
        if identity.kind == "CustomResourceDefinition" {
            return Ok(results);
        }
        let mut fields = Vec::new();
        if release == Release::NEWEST {
            for (_, pod_spec) in find_all(&POD_SPECS, identity, root) {
                fields.extend(find_all_below(&IN_PODS, identity, &pod_spec));
            }
        } else {
            fields = find_all(&UPSTREAM_FIELDS, identity, root);
        }
        fields.extend(find_all(&more_fields, identity, root));
        let mut done = HashSet::default();
        for (_, field) in fields {
            let Some(old) = field.text() else { continue };
            let Some(new) = change.apply(&old) else { continue };
            if !done.insert(field.path.to_string()) {
                continue;
            }
            field.set(editor, &[], &new)?;
            let message = if secrets::is_secret_value(field.value) {
                format!("set image from {0} to {0}", secrets::HIDDEN)
            } else {
                format!("set image from {old} to {new}")
            };
            results.push(resource.info(field.value, message).in_field(&field.path));
        }
        Ok(results)
    })?;
    if release == Release::NEWEST {
        let count: usize = results.iter().map(Vec::len).sum();
        call.info(format!("summary: updated a total of {count} image(s)"));
    } else {
        call.report_all(results, "no images changed");
    }
    Ok(())
}

impl ImageChange {
    fn read(config: Node<'_>, release: Release) -> Result<ImageChange> {
        let key = if is_config_map(config, &["SetImage"])? { "data" } else { "image" };
        let section = config.get(key).ok_or_else(|| config.error("missing image name"))?;
        let change: ImageChange = deserialize(section)?;
        let changes_nothing =
            change.new_name.is_empty() && change.new_tag.is_empty() && change.digest.is_empty();
        let fail = |fault: &str| Err(section.error(fault));
        if release == Release::NEWEST {
            refuse_unknown_keys(section)?;
            if change.name.is_empty() {
                return fail("must specify `name`");
            }
            if changes_nothing {
                return fail("must specify one of `newName`, `newTag`, or `digest`");
            }
        } else if change.name.is_empty() {
            return fail("missing image name");
        } else if changes_nothing {
            return fail("missing image newName, newTag, or digest");
        } else if !change.new_tag.is_empty() && !change.digest.is_empty() {
            return fail("image newTag and digest both set");
        }
        Ok(change)
    }

    /// The new reference, if `old` is one to this image.
    fn apply(&self, old: &str) -> Option<String> {
        let mut image = Image::split(old);
        if image.name != self.name && old != self.name {
            return None;
        }
        if !self.new_name.is_empty() {
            image.name.clone_from(&self.new_name);
        }
        // An old digest would overrule a new tag, and an old tag would misname a new digest.
        if !self.new_tag.is_empty() || !self.digest.is_empty() {
            image.tag.clone_from(&self.new_tag);
            image.digest.clone_from(&self.digest);
        }
        Some(image.to_string())
    }
}

/// Older releases pass over such keys, so `deny_unknown_fields` would refuse too much.
fn refuse_unknown_keys(section: Node<'_>) -> Result<()> {
    const KEYS: [&str; 4] = ["name", "newName", "newTag", "digest"];
    for (key, value) in section.fields(Reading::Core) {
        if !KEYS.contains(&&*key) {
            let message = format!("unknown key `{key}` in `{}`", section.path());
            let error = value.key().unwrap_or(value).error(message);
            return Err(error
                .help(format!("the keys are {}", KEYS.join(", ")))
                .suggest(&key, KEYS));
        }
    }
    Ok(())
}
