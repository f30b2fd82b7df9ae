//! set-image.

use super::is_config_map;
use crate::diagnostic::Result;
use crate::functions::fields::{FieldSpec, field, find_all};
use crate::functions::{Call, Image, Release};
use crate::krm::{Locator, Resource, edit_each, expect_keys, text_field};
use crate::syntax::Node;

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

struct Config {
    name: String,
    /// An empty part stays as it is.
    new: Image,
    more_fields: Vec<FieldSpec>,
}

impl Config {
    fn read(config: Node<'_>, release: Release) -> Result<Config> {
        let key = if is_config_map(config, &["SetImage"])? { "data" } else { "image" };
        let fields = config.get(key).ok_or_else(|| config.error("missing image name"))?;
        if release == Release::NEWEST {
            expect_keys(fields, &format!("`{key}`"), &["name", "newName", "newTag", "digest"])?;
        }
        let text = |key: &str| text_field(fields, key);
        let (name, new) = (
            text("name")?,
            Image { name: text("newName")?, tag: text("newTag")?, digest: text("digest")? },
        );
        let fault = match () {
            () if name.is_empty() && release == Release::NEWEST => "must specify `name`",
            () if name.is_empty() => "missing image name",
            () if new == Image::default() && release == Release::NEWEST => {
                "must specify one of `newName`, `newTag`, or `digest`"
            }
            () if new == Image::default() => "missing image newName, newTag, or digest",
            () if release < Release::NEWEST && !new.tag.is_empty() && !new.digest.is_empty() => {
                "image newTag and digest both set"
            }
            () => {
                return Ok(Config {
                    name,
                    new,
                    more_fields: FieldSpec::read_all(config, "additionalImageFields")?,
                });
            }
        };
        Err(fields.error(fault))
    }

    fn apply(&self, old: &str) -> Option<String> {
        let mut image =
            Some(Image::split(old)).filter(|image| image.name == self.name || old == self.name)?;
        if !self.new.name.is_empty() {
            image.name.clone_from(&self.new.name);
        }
        if !self.new.digest.is_empty() {
            (image.tag, image.digest) = (String::new(), self.new.digest.clone());
        } else if !self.new.tag.is_empty() {
            (image.tag, image.digest) = (self.new.tag.clone(), String::new());
        }
        Some(image.to_string())
    }
}

pub fn run(resources: &mut [Resource], call: &mut Call<'_>, release: Release) -> Result<()> {
    let config = call.configured(|config| Config::read(config, release))?;
    let results = edit_each(resources, |resource, editor, root| {
        let (identity, mut results, mut seen) = (resource.identity(), Vec::new(), Vec::new());
        let specs = FIELDS
            .iter()
            .chain(Some(&CRON_JOBS).filter(|_| release == Release::NEWEST))
            .chain(&config.more_fields);
        for (_, field) in
            find_all(specs.filter(|_| identity.kind != "CustomResourceDefinition"), &identity, root)
        {
            let Some(old) = field.text() else { continue };
            if seen.contains(&field.path) {
                continue;
            }
            let Some(new) = config.apply(&old) else { continue };
            field.set(editor, &[], &new)?;
            let result =
                Locator::new(resource).info(field.value, format!("set image from {old} to {new}"));
            results.push(result.in_field(&field.path));
            seen.push(field.path);
        }
        Ok(results)
    })?;
    match release {
        Release::NEWEST => call.info(format!(
            "summary: updated a total of {} image(s)",
            results.iter().map(Vec::len).sum::<usize>()
        )),
        _ => call.report_all(results, "no images changed"),
    }
    Ok(())
}
