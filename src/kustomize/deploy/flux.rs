//! A Flux `Kustomization`.

use std::path::Path;

use super::{Listing, Variables, components, field, replace};
use crate::kustomize::config::{Pairs, Strictness, Text};
use crate::kustomize::data::{insert, scalars};
use crate::kustomize::kustomization::{Image, Kustomization, Metadata, Patch};
use crate::kustomize::load::Folder;
use crate::kustomize::{Build, Builder, Loaded, Resource};
use crate::text::{Report, Result, group_of};
use crate::yaml::Value;

pub const GROUP: &str = "kustomize.toolkit.fluxcd.io";
const MASK: &str = "**SOPS**";
const MASK_IN_BASE64: &str = "KipTT1BTKio=";

pub fn is_kustomization(object: &Value) -> bool {
    object.text_at(&["kind"]) == "Kustomization"
        && group_of(object.text_at(&["apiVersion"])) == GROUP
}

/// The kustomization that Flux builds for `object`, whose path is `folder`.
pub fn load(object: &Value, folder: Folder, builder: &Builder) -> Result<Loaded> {
    let spec = object.get("spec").unwrap_or(object);
    let mut loaded = match builder.loader().kustomization_in(&folder)? {
        Some(file) => Loaded::read(file, folder, Strictness::Lenient)?,
        None => {
            let takes =
                |path: &Path| path.extension().is_some_and(|it| it == "yaml" || it == "yml");
            let listing =
                Listing { is_recursive: true, stops_at_kustomizations: true, takes: &takes };
            listing.load(folder, spec.get("path").unwrap_or(spec), builder.loader())?
        }
    };
    let components = components(spec, &loaded.folder, builder)?;
    let kustomization = &mut loaded.kustomization;
    // This is how Flux gets past kustomize's refusal of an empty file.
    if kustomization.written.is_map()
        && kustomization.written.get("resources").is_none_or(Value::is_blank)
    {
        kustomization.build_metadata = vec![Text::new("originAnnotations")];
    }
    kustomization.components.extend(components);
    overlay(kustomization, spec)?;
    Ok(loaded)
}

fn overlay(kustomization: &mut Kustomization, spec: &Value) -> Result<()> {
    replace(&mut kustomization.namespace, spec, "targetNamespace")?;
    replace(&mut kustomization.name_prefix, spec, "namePrefix")?;
    replace(&mut kustomization.name_suffix, spec, "nameSuffix")?;
    kustomization.patches.extend(field::<Vec<Patch>>(spec, "patches")?);
    if let Some(old) =
        ["patchesStrategicMerge", "patchesJson6902"].iter().find_map(|key| spec.get(key))
    {
        return Err(old.error("Flux has dropped this field").help("move its patches to `patches`"));
    }
    for image in field::<Vec<Image>>(spec, "images")? {
        let Some(own) = kustomization.images.iter_mut().find(|it| *it.name == *image.name) else {
            kustomization.images.push(image);
            continue;
        };
        own.new_name = image.new_name.or(&own.new_name).clone();
        if !image.new_tag.or(&image.digest).is_empty() {
            (own.new_tag, own.digest) = (image.new_tag, image.digest);
        }
    }
    let build_metadata: Vec<Text> = field(spec, "buildMetadata")?;
    if !build_metadata.is_empty() {
        kustomization.build_metadata = build_metadata;
    }
    Ok(())
}

/// What Flux does to the resources that kustomize has built for `object`.
pub fn finish(object: &Value, mut build: Build, variables: Option<&Variables>) -> Result<Build> {
    let own = |key: &str| {
        let cause = Text(object.at(&["metadata", key]).unwrap_or(object).clone());
        (cause.with(&format!("{GROUP}/{key}")), cause.with(object.text_at(&["metadata", key])))
    };
    let common: Metadata = field(object.get("spec").unwrap_or(object), "commonMetadata")?;
    let mut labels = vec![own("name"), own("namespace")];
    labels.extend(common.labels.0);
    let metadata = [("labels", Pairs(labels)), ("annotations", common.annotations)];

    build.resources.retain(|it| it.id().group() != crate::kube::kustomization::GROUP);
    for resource in &mut build.resources {
        if resource.id().api_version.is_empty() {
            return Err(resource.error("Flux needs an `apiVersion` in this resource"));
        }
        let mut value = resource.value().clone();
        if let Some(variables) = variables.filter(|_| !opts_out(resource)) {
            value = variables
                .substitute(&value, &mut build.warnings)
                .map_err(|error| hidden_if_secret(error, resource))?;
        }
        for (map, Pairs(pairs)) in metadata.iter().filter(|(_, pairs)| !pairs.0.is_empty()) {
            let mut merged = value
                .at(&["metadata", map])
                .filter(|it| it.is_map())
                .cloned()
                .unwrap_or_else(Value::empty_map);
            pairs.iter().for_each(|(key, text)| insert(&mut merged, key.0.clone(), text.0.clone()));
            value.set(&["metadata", map], merged);
        }
        resource.set(value);
    }
    Ok(build)
}

fn opts_out(resource: &Resource) -> bool {
    let key = format!("{GROUP}/substitute");
    ["labels", "annotations"]
        .iter()
        .any(|map| resource.value().text_at(&["metadata", map, &key]) == "disabled")
}

fn hidden_if_secret(error: Report, resource: &Resource) -> Report {
    if resource.id().kind == "Secret" { error.without_excerpt() } else { error }
}

/// Whether SOPS has encrypted it.
pub fn is_encrypted(resource: &Value) -> bool {
    !resource.text_at(&["sops", "mac"]).is_empty()
}

/// Takes out SOPS's own field, and puts a mask in the place of each value that it encrypted.
pub fn mask(resource: &mut Resource) {
    fn mask_below(value: &mut Value, is_base64: bool) {
        let text = value.text().unwrap_or_default();
        let decoded =
            || base64::Engine::decode(&base64::prelude::BASE64_STANDARD, text.replace('\n', ""));
        let holds_encrypted =
            |bytes: &[u8]| memchr::memmem::find(bytes, b"ENC[AES256_GCM,").is_some();
        if holds_encrypted(text.as_bytes())
            || is_base64 && decoded().is_ok_and(|it| holds_encrypted(&it))
        {
            *value =
                scalars::string(if is_base64 { MASK_IN_BASE64 } else { MASK }).caused_by(value);
        } else if value.as_scalar().is_none() {
            value.children_mut().for_each(|child| mask_below(child, is_base64));
        }
    }
    let (mut value, is_secret) = (resource.value().clone(), resource.id().kind == "Secret");
    if !is_secret && !is_encrypted(&value) {
        return;
    }
    value.remove("sops");
    if let Some(data) = value.get_mut("data") {
        mask_below(data, is_secret);
    }
    mask_below(&mut value, false);
    resource.set(value);
}
