//! set-image.

use serde::Deserialize;

use super::config::is_config_map;
use crate::diagnostic::Result;
use crate::functions::fields::{FieldSpec, field, find_all};
use crate::functions::{Call, Image, Release};
use crate::krm::{Locator, Resource, edit_each};
use crate::kube::secrets;
use crate::syntax::Node;
use crate::value::{Reading, deserialize};

static FIELDS: [FieldSpec; 2] = [
    field("", "", "spec/containers|initContainers/image"),
    field("", "", "spec/template/spec/containers|initContainers/image"),
];

/// No release before the newest reaches these.
static CRON_JOBS: FieldSpec = field(
    "batch",
    "CronJob",
    "spec/jobTemplate/spec/template/spec/containers|initContainers/image",
);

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
    let mut specs: Vec<&FieldSpec> = FIELDS.iter().collect();
    if release == Release::NEWEST {
        specs.push(&CRON_JOBS);
    }
    specs.extend(&more_fields);

    let results = edit_each(resources, |resource, editor, root| {
        let identity = resource.identity();
        let mut results = Vec::new();
        if identity.kind == "CustomResourceDefinition" {
            return Ok(results);
        }
        let mut done = Vec::new();
        for (_, field) in find_all(specs.iter().copied(), &identity, root) {
            let Some(old) = field.text() else { continue };
            let Some(new) = change.apply(&old) else { continue };
            if done.contains(&field.path) {
                continue;
            }
            field.set(editor, &[], &new)?;
            let message = if secrets::is_secret_value(field.value) {
                format!("set image from {0} to {0}", secrets::HIDDEN)
            } else {
                format!("set image from {old} to {new}")
            };
            results.push(Locator::new(resource).info(field.value, message).in_field(&field.path));
            done.push(field.path);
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
        if !self.digest.is_empty() {
            image.tag.clear();
            image.digest.clone_from(&self.digest);
        } else if !self.new_tag.is_empty() {
            image.tag.clone_from(&self.new_tag);
            image.digest.clear();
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
