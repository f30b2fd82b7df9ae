//! From a step's `image` and `tag` to what runs it: a built-in function, a container, or
//! what the config puts in its place.

mod constraint;
mod stand_ins;

use super::container::{Container, Engine};
use super::{BUILT_IN, BuiltIn, ContainerOptions, Pinned, Stage};
use crate::text::{Code, Report, Result};
use constraint::Constraint;
use stand_ins::StandIn;
pub use stand_ins::StandIns;

const CATALOG: &str = "ghcr.io/kptdev/krm-functions-catalog";
const OLD_CATALOG: &str = "gcr.io/kpt-fn";

/// `name[:tag][@digest]`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Image {
    pub name: String,
    pub tag: String,
    pub digest: String,
}

impl Image {
    /// Cuts any text into the three parts.
    pub fn split(reference: &str) -> Image {
        let (rest, digest) = reference.split_once('@').unwrap_or((reference, ""));
        let (name, tag) =
            rest.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((rest, ""));
        Image { name: name.to_owned(), tag: tag.to_owned(), digest: digest.to_owned() }
    }

    /// Accepts only a valid reference, which no engine can take for a flag.
    pub fn parse(reference: &str) -> Result<Image> {
        let image = Image::split(reference);
        if !image.is_valid() || image.to_string() != reference {
            return Err(Report::error(format!("`{reference}` is not an image reference"))
                .help("the form is name[:tag][@digest]"));
        }
        Ok(image)
    }

    fn is_valid(&self) -> bool {
        let (host, path) = self.name.split_once('/').unwrap_or(("host", &self.name));
        let is_path_part = |part: &str| is_word(part, "._-") && part == part.to_ascii_lowercase();
        is_word(host, "._-:")
            && path.split('/').all(is_path_part)
            && (self.tag.is_empty() || is_valid_tag(&self.tag))
            && (self.digest.is_empty() || is_valid_digest(&self.digest))
    }

    /// `function` at this image's version, if we have that.
    fn pin(&self, function: &'static BuiltIn) -> Option<Pinned> {
        // A digest alone names a release that we cannot tell.
        if self.tag.is_empty() && !self.digest.is_empty() {
            return None;
        }
        function.pinned(&self.tag)
    }

    /// The last part of its name.
    fn short_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }

    /// The ways in which a user may name this image, which a step has as `reference`.
    pub fn spellings(&self, reference: &str) -> [String; 4] {
        [reference.to_owned(), Image::split(reference).name, self.to_string(), self.name.clone()]
    }

    /// What to do about an image that cannot run.
    pub(super) fn ways_out(&self) -> String {
        let hint = self.built_in_hint().map(|hint| hint + " - or ").unwrap_or_default();
        format!(
            "{hint}to do without the image, map it to a built-in function or to a program under \
             `functions:` in .yamlkeep.yaml, or leave its step out with `render --skip {}`",
            self.name
        )
    }

    /// Why an image that was probably meant to be built in is not.
    fn built_in_hint(&self) -> Option<String> {
        let Some(function) = self.built_in() else {
            let name = self.short_name();
            let near = BUILT_IN
                .iter()
                .find(|function| strsim::damerau_levenshtein(name, function.name) <= 2)?;
            return Some(format!("did you mean `{}`, which is built in?", near.name));
        };
        if function.pinned(&self.tag).is_some() {
            return None;
        }
        let series: Vec<String> =
            function.series.iter().map(|last| format!("v{}.{}", last.0, last.1)).collect();
        Some(format!("its built-in versions are {}", series.join(", ")))
    }

    /// The built-in function of this name, under any of the catalog's registries or in a mirror of one.
    pub fn built_in(&self) -> Option<&'static BuiltIn> {
        let in_catalog = [CATALOG, OLD_CATALOG].iter().find_map(|registry| {
            let (mirror, name) = self.name.rsplit_once(&format!("{registry}/"))?;
            (mirror.is_empty() || mirror.ends_with('/')).then_some(name)
        });
        let name = in_catalog.map(|name| name.strip_prefix("wasm/").unwrap_or(name));
        match name.or(self.name.strip_prefix("builtins/")).unwrap_or(&self.name) {
            // The catalog has published this one under two names.
            "enforce-gatekeeper" => BuiltIn::named("gatekeeper"),
            name => BuiltIn::named(name),
        }
    }
}

impl std::fmt::Display for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)?;
        if !self.tag.is_empty() {
            write!(f, ":{}", self.tag)?;
        }
        if !self.digest.is_empty() {
            write!(f, "@{}", self.digest)?;
        }
        Ok(())
    }
}

/// Letters and digits, and after the first of them the characters of `extra` too.
fn is_word(text: &str, extra: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.chars().all(|it| it.is_ascii_alphanumeric() || extra.contains(it))
}

fn is_valid_digest(digest: &str) -> bool {
    digest.split_once(':').is_some_and(|(kind, sum)| is_word(kind, "+._-") && is_word(sum, ""))
}

fn is_valid_tag(tag: &str) -> bool {
    tag.len() <= 128
        && !tag.starts_with(['.', '-'])
        && tag.chars().all(|it| it.is_ascii_alphanumeric() || "._-".contains(it))
}

#[derive(Clone, Default)]
pub struct ImageOptions {
    /// Put before a name that has no `/`. `None` is the catalog.
    pub prefix: Option<String>,
    pub no_builtin: bool,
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
        let Ok(mut image) = self.expand(reference) else { return false };
        let Some(function) = self.built_in(&image) else { return false };
        if let Some(constraint) = Constraint::parse(tag) {
            return constraint.best(release_tags(function)).is_some();
        }
        if !tag.is_empty() {
            image.tag = tag.to_owned();
        }
        image.pin(function).is_some()
    }

    /// Whether the config puts a program in this image's place.
    pub fn is_program(&self, reference: &str, tag: &str) -> bool {
        matches!(self.stand_in(reference, tag), Some((StandIn::Program(_), _)))
    }

    fn stand_in(&self, reference: &str, tag: &str) -> Option<(&StandIn, Image)> {
        let mut image = self.expand(reference).ok()?;
        if !tag.is_empty() {
            image.tag = tag.to_owned();
        }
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
            Image::split(name).built_in()
        };
        let function = image.built_in().or_else(in_copy);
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
    if let Some(pinned) = built_in.and_then(|function| image.pin(function)) {
        return Ok((Box::new(pinned), image));
    }
    let engine = Engine::find()?.ok_or_else(|| no_engine(&image, options))?;
    let container = Container { engine, image: image.clone(), options: options.container.clone() };
    Ok((Box::new(container), image))
}

fn no_engine(image: &Image, options: &ImageOptions) -> Report {
    let why = match image.built_in() {
        Some(_) if options.no_builtin => "is not to run built in",
        Some(_) => "is not built in at this version",
        None => "is not built in",
    };
    Report::error(format!("`{image}` {why}, and no container engine was found"))
        .coded(Code::Function)
        .help(format!("install docker, podman or nerdctl - or {}", image.ways_out()))
}

/// A constraint gives the highest version that we have built in or that the engine holds.
fn resolve_tag(name: &str, tag: &str, built_in: Option<&BuiltIn>) -> Result<String> {
    let error = |message: String| Report::error(message).coded(Code::Function);
    let Some(constraint) = Constraint::parse(tag) else {
        if !is_valid_tag(tag) {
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

    #[test]
    fn a_reference_cannot_be_a_flag() {
        for bad in ["--privileged", "-v/x", "a b", "a:", "a:-x", "a@b", "", "r/A"] {
            assert!(Image::parse(bad).is_err(), "{bad}");
        }
        let image = Image::parse("localhost:5000/a/b:v1@sha256:0f").unwrap();
        assert_eq!(
            (&*image.name, &*image.tag, &*image.digest),
            ("localhost:5000/a/b", "v1", "sha256:0f")
        );
    }
}
