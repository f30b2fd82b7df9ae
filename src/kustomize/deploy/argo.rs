//! An Argo CD `Application`.

use std::path::Path;

use globset::{Glob, GlobMatcher};

use super::{Listing, components, field, replace};
use crate::kube;
use crate::kustomize::config::{Pairs, Text};
use crate::kustomize::kustomization::{Image, Kustomization, Labels, Patch, Replicas};
use crate::kustomize::load::Folder;
use crate::kustomize::{Builder, Loaded};
use crate::text::{Code, Result, group_of};
use crate::yaml::Value;

pub const GROUP: &str = "argoproj.io";

/// The sources that have a path, if `object` is an Application.
pub fn sources(object: &Value) -> impl Iterator<Item = &Value> {
    let is_application = object.text_at(&["kind"]) == "Application"
        && group_of(object.text_at(&["apiVersion"])) == GROUP;
    let several = object.items_at(&["spec", "sources"]);
    let one = object.at(&["spec", "source"]).filter(|_| several.is_empty());
    several
        .iter()
        .chain(one)
        .filter(move |it| is_application && it.get("path").is_some() && it.get("chart").is_none())
}

/// The kustomization that Argo CD builds for `source`, whose path is `folder`.
pub fn load(source: &Value, folder: Folder, builder: &Builder) -> Result<Loaded> {
    let has_chart = builder.loader().disk.find(&folder.real, Path::new("Chart.yaml")).is_ok();
    let is_kustomized = builder.loader().has_kustomization(&folder.real);
    if source.get("plugin").is_some() || source.get("helm").is_some() || has_chart && !is_kustomized
    {
        return Err(source
            .error("only Argo CD runs this chart or plugin")
            .coded(Code::Unavailable));
    }
    if !is_kustomized {
        return load_directory(source, folder, builder);
    }
    let mut loaded = builder.load(folder)?;
    if let Some(spec) = source.get("kustomize") {
        loaded.kustomization.components.extend(components(spec, &loaded.folder, builder)?);
        overlay(&mut loaded.kustomization, spec)?;
    }
    Ok(loaded)
}

fn load_directory(source: &Value, folder: Folder, builder: &Builder) -> Result<Loaded> {
    let settings = source.get("directory").cloned().unwrap_or_default();
    let glob = |key: &str| -> Result<Option<GlobMatcher>> {
        let text: Text = field(&settings, key)?;
        let glob = Glob::new(&text).map_err(|error| text.error(error.to_string()))?;
        Ok((!text.is_empty()).then(|| glob.compile_matcher()))
    };
    let (include, exclude) = (glob("include")?, glob("exclude")?);
    let top = folder.real.clone();
    // Argo CD passes over YAML that is no manifest.
    let is_manifest = |path: &Path| {
        let bytes = builder.loader().disk.read(&top.join(path), path).unwrap_or_default();
        ["apiVersion", "kind", "metadata"]
            .iter()
            .all(|word| memchr::memmem::find(&bytes, word.as_bytes()).is_some())
    };
    let takes = |path: &Path| {
        path.extension().is_some_and(|it| it == "yaml" || it == "yml" || it == "json")
            && include.as_ref().is_none_or(|it| it.is_match(path))
            && !exclude.as_ref().is_some_and(|it| it.is_match(path))
            && is_manifest(path)
    };
    let listing = Listing {
        is_recursive: field(&settings, "recurse")?,
        stops_at_kustomizations: false,
        takes: &takes,
    };
    listing.load(folder, source.get("path").unwrap_or(source), builder.loader())
}

/// What Argo CD does with `kustomize edit`.
fn overlay(kustomization: &mut Kustomization, spec: &Value) -> Result<()> {
    replace(&mut kustomization.namespace, spec, "namespace")?;
    replace(&mut kustomization.name_prefix, spec, "namePrefix")?;
    replace(&mut kustomization.name_suffix, spec, "nameSuffix")?;
    kustomization.patches.extend(field::<Vec<Patch>>(spec, "patches")?);
    kustomization.common_annotations.0.extend(field::<Pairs>(spec, "commonAnnotations")?.0);
    let pairs: Pairs = field(spec, "commonLabels")?;
    if field(spec, "labelWithoutSelector")? {
        let include_templates = field(spec, "labelIncludeTemplates")?;
        kustomization.labels.push(Labels { pairs, include_templates, ..Labels::default() });
    } else {
        kustomization.common_labels.0.extend(pairs.0);
    }
    for entry in spec.get("replicas").map_or(&[][..], Value::items) {
        let count: Text = field(entry, "count")?;
        let count = Some(count.parse().map_err(|_| entry.error("`count` must be a whole number"))?);
        kustomization.replicas.push(Replicas {
            written: entry.clone(),
            name: field(entry, "name")?,
            count,
        });
    }
    for text in field::<Vec<Text>>(spec, "images")? {
        let (old, new) = text.split_once('=').map_or((None, &*text), |(old, new)| (Some(old), new));
        let new = kube::Image::split(new);
        let [name, new_name, new_tag, digest] =
            [old.unwrap_or(&new.name), &new.name, &new.tag, &new.digest].map(|it| text.with(it));
        kustomization.images.retain(|it| *it.name != *name);
        kustomization.images.push(Image {
            written: text.0.clone(),
            name,
            new_name,
            new_tag,
            digest,
            ..Image::default()
        });
        kustomization.images.sort_by(|one, other| str::cmp(&one.name, &other.name));
    }
    Ok(())
}
