//! From a step's `image` and `tag` to what runs it: a built-in function, a container, or
//! what the config puts in its place.

mod constraint;
mod stand_ins;

use super::container::{Container, Engine};
use super::{BUILT_IN, BuiltIn, ContainerOptions, Pinned, Stage};
use crate::kube::Image;
use crate::text::{Code, Report, Result};
use constraint::Constraint;
use stand_ins::StandIn;
pub use stand_ins::StandIns;

const CATALOG: &str = "ghcr.io/kptdev/krm-functions-catalog";
const OLD_CATALOG: &str = "gcr.io/kpt-fn";

/// `function` at the version of `image`, if we have that.
fn pin(function: &'static BuiltIn, image: &Image) -> Option<Pinned> {
    // A digest alone names a release that we cannot tell.
    if image.tag.is_empty() && !image.digest.is_empty() {
        return None;
    }
    function.pinned(&image.tag)
}

/// The ways in which a user may name an image, which a step has as `reference`.
pub fn spellings(image: &Image, reference: &str) -> [String; 4] {
    [reference.to_owned(), Image::split(reference).name, image.to_string(), image.name.clone()]
}

/// What to do about an image that cannot run.
fn ways_out(image: &Image) -> String {
    let hint = built_in_hint(image).map(|hint| hint + " - or ").unwrap_or_default();
    format!(
        "{hint}to do without the image, map it to a built-in function or to a program under \
         `functions:` in .yamlkeep.yaml, or leave its step out with `render --skip {}`",
        image.name
    )
}

/// Why an image that was probably meant to be built in is not.
fn built_in_hint(image: &Image) -> Option<String> {
    let Some(function) = built_in(image) else {
        let name = image.short_name();
        let near = BUILT_IN
            .iter()
            .find(|function| strsim::damerau_levenshtein(name, function.name) <= 2)?;
        return Some(format!("did you mean `{}`, which is built in?", near.name));
    };
    if function.pinned(&image.tag).is_some() {
        return None;
    }
    let series: Vec<String> =
        function.series.iter().map(|last| format!("v{}.{}", last.0, last.1)).collect();
    Some(format!("its built-in versions are {}", series.join(", ")))
}

/// The built-in function that an image is, under any of the catalog's registries or in a mirror of one.
pub(super) fn built_in(image: &Image) -> Option<&'static BuiltIn> {
    let in_catalog = [CATALOG, OLD_CATALOG].iter().find_map(|registry| {
        let (mirror, name) = image.name.rsplit_once(&format!("{registry}/"))?;
        (mirror.is_empty() || mirror.ends_with('/')).then_some(name)
    });
    let name = in_catalog.map(|name| name.strip_prefix("wasm/").unwrap_or(name));
    match name.or(image.name.strip_prefix("builtins/")).unwrap_or(&image.name) {
        // The catalog has published this one under two names.
        "enforce-gatekeeper" => BuiltIn::named("gatekeeper"),
        name => BuiltIn::named(name),
    }
}

#[derive(Clone, Default)]
pub struct ImageOptions {
    /// Put before a name that has no `/`. `None` is the catalog.
    pub prefix: Option<String>,
    pub no_builtin: bool,
    /// Whether an image that is not built in is `Unavailable`.
    pub no_containers: bool,
    pub stand_ins: StandIns,
    pub container: ContainerOptions,
}

impl ImageOptions {
    pub fn expand(&self, reference: &str) -> Result<Image> {
        let image = Image::parse(reference)?;
        let prefix = self.prefix();
        if prefix.is_empty() || reference.contains('/') {
            return Ok(image);
        }
        Image::parse(&format!("{prefix}/{reference}"))
    }

    /// Whether [`resolve_image`] gives a built-in function. No container engine is asked.
    pub fn is_built_in(&self, reference: &str, tag: &str) -> bool {
        let Ok(image) = self.expand(reference) else { return false };
        let Some(function) = self.built_in(&image) else { return false };
        if let Some(constraint) = Constraint::parse(tag) {
            return constraint.best(release_tags(function)).is_some();
        }
        pin(function, &image.retagged(tag)).is_some()
    }

    /// Whether the config puts a program in this image's place.
    pub fn is_program(&self, reference: &str, tag: &str) -> bool {
        matches!(self.stand_in(reference, tag), Some((StandIn::Program(_), _)))
    }

    fn stand_in(&self, reference: &str, tag: &str) -> Option<(&StandIn, Image)> {
        let image = self.expand(reference).ok()?.retagged(tag);
        Some((self.stand_ins.find(reference, &image)?, image))
    }

    fn prefix(&self) -> &str {
        self.prefix.as_deref().unwrap_or(CATALOG).trim_end_matches('/')
    }

    /// The prefix names a copy of the catalog. A function that has no image is built in whatever
    /// the user asks.
    fn built_in(&self, image: &Image) -> Option<&'static BuiltIn> {
        let in_copy = || {
            let name = image.name.strip_prefix(self.prefix())?.strip_prefix('/')?;
            built_in(&Image::split(name))
        };
        let function = built_in(image).or_else(in_copy);
        function.filter(|function| !self.no_builtin || function.series.is_empty())
    }
}

/// The stage that runs an image, and the image's full reference.
pub fn resolve_image(
    reference: &str,
    tag: &str,
    options: &ImageOptions,
) -> Result<(Box<dyn Stage>, Image)> {
    match options.stand_in(reference, tag) {
        Some((StandIn::Program(program), image)) => return Ok((Box::new(program.clone()), image)),
        Some((StandIn::BuiltIn { function, tag }, image))
            if let Some(pinned) = stand_ins::pin(function, tag, &image) =>
        {
            return Ok((Box::new(pinned), image));
        }
        _ => {}
    }
    let mut image = options.expand(reference)?;
    let built_in = options.built_in(&image);
    if !tag.is_empty() {
        (image.tag, image.digest) = (resolve_tag(&image.name, tag, built_in)?, String::new());
    }
    if let Some(pinned) = built_in.and_then(|function| pin(function, &image)) {
        return Ok((Box::new(pinned), image));
    }
    if options.no_containers {
        return Err(Report::error(format!("`{image}` is not built in")).coded(Code::Unavailable));
    }
    let engine = Engine::find()?.ok_or_else(|| no_engine(&image, options))?;
    let container = Container {
        engine,
        image: image.clone(),
        options: options.container.clone(),
        help: ways_out(&image),
    };
    Ok((Box::new(container), image))
}

fn no_engine(image: &Image, options: &ImageOptions) -> Report {
    let why = match built_in(image) {
        Some(_) if options.no_builtin => "is not to run built in",
        Some(_) => "is not built in at this version",
        None => "is not built in",
    };
    Report::error(format!("`{image}` {why}, and no container engine was found"))
        .coded(Code::Function)
        .help(format!("install docker, podman or nerdctl - or {}", ways_out(image)))
}

/// A constraint gives the highest version that we have built in or that the engine holds.
fn resolve_tag(name: &str, tag: &str, built_in: Option<&BuiltIn>) -> Result<String> {
    let error = |message: String| Report::error(message).coded(Code::Function);
    let Some(constraint) = Constraint::parse(tag) else {
        if !Image::is_valid_tag(tag) {
            return Err(error(format!("`{tag}` is neither a tag nor a version constraint")));
        }
        return Ok(tag.to_owned());
    };
    // A built-in match comes first, so that the result does not depend on the machine.
    if let Some(best) = built_in.and_then(|function| constraint.best(release_tags(function))) {
        return Ok(best);
    }
    if let Ok(Some(engine)) = Engine::find()
        && let Some(best) = constraint.best(engine.local_tags(name))
    {
        return Ok(best);
    }
    let message =
        format!("no tag could be found matching the version constraint `{tag}` for `{name}`");
    Err(error(message).help(
        "constraints are matched against built-in versions and local images; \
         pull the image, or pin its tag",
    ))
}

fn release_tags(function: &BuiltIn) -> impl Iterator<Item = String> {
    function.releases().map(|release| release.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constraint_resolves_against_built_in_versions() {
        let resolve =
            |tag| resolve_tag("set-namespace", tag, BuiltIn::named("set-namespace")).unwrap();
        for (tag, resolved) in [
            ("~0.1", "v0.1.4"),
            (">= 0.2, <0.4", "v0.3.4"),
            ("v0.1.1 - v0.1.3", "v0.1.3"),
            ("0.4.x", "v0.4.1"),
            ("*", "v0.4.1"),
            ("^9 || 0.2.0", "v0.2.0"),
            ("v0.3", "v0.3"),
            ("nightly", "nightly"),
        ] {
            assert_eq!(resolve(tag), resolved, "{tag}");
        }
    }

    #[test]
    fn only_what_needs_no_engine_counts_as_built_in() {
        let is_built_in = |reference, tag| ImageOptions::default().is_built_in(reference, tag);
        assert!(is_built_in("set-namespace", "") && is_built_in("set-namespace:v0.3", "~0.4"));
        for (reference, tag) in [
            ("set-namespace:v0.0", ""),
            ("set-namespace", "~0.0"),
            ("set-namespace", "v0.0"),
            ("set-namespace@sha256:0f", ""),
            ("example.com/set-namespace", ""),
        ] {
            assert!(!is_built_in(reference, tag), "{reference} {tag}");
        }
    }
}
