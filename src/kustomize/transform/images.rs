//! `images`.
//!
//! kustomize runs each entry over all resources twice: once for the lists of containers at any
//! depth, and once for its table. Here each field is found once, and meets only its own entries.

use foldhash::HashMap;
use regex::Regex;

use crate::kustomize::data::{raw_text, scalars, with_children};
use crate::kustomize::fields::FieldSpec;
use crate::kustomize::kustomization::Image;
use crate::kustomize::layer::Layer;
use crate::kustomize::selector::{compile, is_dotted, matches_dotted};
use crate::text::{Report, Result};
use crate::yaml::Value;

pub fn set(entries: &[Image], specs: &[FieldSpec], layer: &mut Layer<'_>) -> Result<()> {
    let mut images = Images::new(entries)?;
    layer.resources.change_each(|resource| {
        if resource.id().kind == "CustomResourceDefinition" {
            return Ok(());
        }
        let specs = || specs.iter().filter(|spec| spec.kinds.include(resource.id()));
        let mut value = resource.value().clone();
        let (mut in_table, mut done) = (Vec::new(), Vec::new());
        for spec in specs() {
            spec.change(&mut value, None, &mut |field| {
                Ok(None).inspect(|_| in_table.push(field.clone()))
            })?;
        }
        let times_in_table = |field: &Value| in_table.iter().filter(|it| it.is(field)).count();
        let changed = in_containers(&value, &mut |field| {
            let new = images.apply(field, 1 + times_in_table(field))?;
            done.push(new.as_ref().unwrap_or(field).clone());
            Ok(new)
        })?;
        value = changed.unwrap_or(value);
        for spec in specs().filter(|_| !in_table.is_empty()) {
            spec.change(&mut value, None, &mut |field| {
                if done.iter().any(|it| it.is(field)) { Ok(None) } else { images.apply(field, 1) }
            })?;
        }
        resource.set(value);
        Ok(())
    })?;
    layer.log.warnings.extend(images.warnings());
    Ok(())
}

/// Changes the `image` of each item of any `containers` or `initContainers` in `value`.
fn in_containers(
    value: &Value,
    change: &mut impl FnMut(&Value) -> Result<Option<Value>>,
) -> Result<Option<Value>> {
    if value.as_read().is_some_and(|origin| !origin.may_hold("ontainers")) {
        return Ok(None);
    }
    with_children(value, |key, child| {
        let deeper = in_containers(child, change)?;
        let child = deeper.as_ref().unwrap_or(child);
        if !matches!(key.map(raw_text), Some("containers" | "initContainers")) || !child.is_seq() {
            return Ok(deeper);
        }
        let changed = with_children(child, |_, container| {
            if !container.is_map() && !container.is_null() {
                return Err(container.error("`images` needs each container to be a map"));
            }
            with_children(container, |key, image| {
                if key.map(raw_text) == Some("image") { change(image) } else { Ok(None) }
            })
        })?;
        Ok(changed.or(deeper))
    })
}

struct Images<'e> {
    entries: &'e [Image],
    /// The entries whose names have only dots with a meaning, by what follows their last one.
    by_ending: HashMap<&'e str, Vec<usize>>,
    regexes: Vec<(usize, Regex)>,
    /// How often each entry has matched one field, at most.
    matches: Vec<usize>,
    /// The images that were met, for a warning to suggest.
    met: Vec<Value>,
}

impl<'e> Images<'e> {
    fn new(entries: &'e [Image]) -> Result<Images<'e>> {
        let (mut by_ending, mut regexes) = (HashMap::<_, Vec<_>>::default(), Vec::new());
        for (at, Image { name, .. }) in entries.iter().enumerate() {
            if is_dotted(name) {
                by_ending.entry(name.rsplit('.').next().unwrap_or_default()).or_default().push(at);
            } else {
                let tag = r"[a-zA-Z0-9_.{}-]*";
                regexes.push((at, compile(&format!("^{name}(:{tag})?(@sha256:{tag})?$"), name)?));
            }
        }
        Ok(Images { entries, by_ending, regexes, matches: vec![0; entries.len()], met: Vec::new() })
    }

    /// Runs the entries over one field in turn, each up to so many `times`.
    fn apply(&mut self, field: &Value, times: usize) -> Result<Option<Value>> {
        if field.as_scalar().is_none() {
            return Err(field.error("`images` needs a string here"));
        }
        self.met.push(field.clone());
        let (mut image, mut cause, mut next) = (raw_text(field).to_owned(), None, 0);
        while let Some(at) = self.first_match(&image, next) {
            for time in 1..=times {
                image = updated(&image, &self.entries[at]);
                self.matches[at] = self.matches[at].max(time);
                if time == times || self.first_match(&image, at) != Some(at) {
                    break;
                }
            }
            (cause, next) = (Some(&self.entries[at]), at + 1);
        }
        Ok(cause.map(|entry| {
            let cause = entry
                .new_tag
                .or(&entry.digest)
                .or(&entry.new_name)
                .or(&entry.tag_suffix)
                .or(&entry.name);
            scalars::in_style_of(field, &scalars::untagged(image).caused_by(&cause.0))
        }))
    }

    fn first_match(&self, image: &str, from: usize) -> Option<usize> {
        let without_digest = without_ending(image, "@sha256:");
        let names = [image, without_digest, without_ending(without_digest, ":")];
        let mut matching: Vec<usize> = Vec::new();
        for name in names {
            let endings = name.char_indices().map(|(at, _)| &name[at..]).chain([""]);
            let candidates = endings.filter_map(|ending| self.by_ending.get(ending)).flatten();
            matching.extend(candidates.filter(|&&at| matches_dotted(&self.entries[at].name, name)));
        }
        matching.extend(
            self.regexes.iter().filter(|(_, regex)| regex.is_match(image)).map(|(at, _)| at),
        );
        matching.into_iter().filter(|at| *at >= from).min()
    }

    fn warnings(&self) -> impl Iterator<Item = Report> {
        self.entries.iter().zip(&self.matches).filter_map(|(entry, &matches)| {
            let adds_suffix =
                !entry.tag_suffix.is_empty() && entry.new_tag.or(&entry.digest).is_empty();
            match matches {
                0 => Some(self.matches_nothing(entry)),
                2.. if adds_suffix => Some(
                    entry
                        .tag_suffix
                        .warning("kustomize adds this suffix twice")
                        .help("use `newTag`"),
                ),
                _ => None,
            }
        })
    }

    fn matches_nothing(&self, entry: &Image) -> Report {
        let warning = entry.name.warning(format!("no image is named `{}`", entry.name));
        let names = || self.met.iter().take(1000).map(|image| (image, parts(raw_text(image))[0]));
        match names().find(|(_, name)| *name == &*entry.name) {
            Some((image, _)) => warning
                .related_to(image.place(), "kustomize does not take this for a tag or a digest"),
            None => warning.suggest(&entry.name, names().map(|(_, name)| name)),
        }
    }
}

/// Without the last `separator` and what follows it, if that could be a tag.
fn without_ending<'i>(image: &'i str, separator: &str) -> &'i str {
    match image.rsplit_once(separator) {
        Some((name, tag))
            if tag.bytes().all(|it| it.is_ascii_alphanumeric() || b"_.{}-".contains(&it)) =>
        {
            name
        }
        _ => image,
    }
}

/// Name, tag and digest. A registry's port is before the first slash.
pub fn parts(image: &str) -> [&str; 3] {
    let path_start = image.find('/').unwrap_or(0);
    let (path, digest) = image[path_start..].split_once('@').unwrap_or((&image[path_start..], ""));
    let (path, tag) = path.split_once(':').unwrap_or((path, ""));
    [&image[..path_start + path.len()], tag, digest]
}

fn updated(image: &str, entry: &Image) -> String {
    let [name, tag, digest] = parts(image);
    let name = if entry.new_name.is_empty() { name } else { &entry.new_name };
    let (tag, digest) = if !entry.new_tag.or(&entry.digest).is_empty() {
        (entry.new_tag.to_string(), &*entry.digest)
    } else if !entry.tag_suffix.is_empty() {
        (format!("{tag}{}", entry.tag_suffix), "")
    } else {
        (tag.to_owned(), digest)
    };
    let part = |separator: &str, text: &str| {
        if text.is_empty() { String::new() } else { format!("{separator}{text}") }
    };
    format!("{name}{}{}", part(":", &tag), part("@", digest))
}
