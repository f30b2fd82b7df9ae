//! From a step's `image` and `tag` to what runs it: a built-in function, or a container.

use semver::{Version, VersionReq};

use super::container::{Container, Engine};
use super::{BUILT_IN, BuiltIn, ContainerOptions, Stage};
use crate::diagnostic::{Report, Result};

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
        let is_word = |text: &str, extra: &str| {
            text.starts_with(|first: char| first.is_ascii_alphanumeric())
                && text.chars().all(|it| it.is_ascii_alphanumeric() || extra.contains(it))
        };
        let (host, path) = image.name.split_once('/').unwrap_or(("host", &image.name));
        let is_valid = is_word(host, "._-:")
            && path
                .split('/')
                .all(|part| is_word(part, "._-") && part == part.to_ascii_lowercase())
            && (image.tag.is_empty() || is_valid_tag(&image.tag))
            && (image.digest.is_empty()
                || image
                    .digest
                    .split_once(':')
                    .is_some_and(|(kind, sum)| is_word(kind, "+._-") && is_word(sum, "")))
            && image.to_string() == reference;
        match is_valid {
            true => Ok(image),
            false => Err(Report::error(format!("`{reference}` is not an image reference"))
                .help("the form is name[:tag][@digest]")),
        }
    }

    /// Why an image that was probably meant to be built in is not.
    pub(super) fn built_in_hint(&self) -> Option<String> {
        let Some(function) = self.built_in() else {
            let name = self.name.rsplit('/').next()?;
            let near = BUILT_IN.iter().find(|function| {
                (1..=2).contains(&strsim::damerau_levenshtein(name, function.name))
            })?;
            return Some(format!("did you mean `{}`, which is built in?", near.name));
        };
        let series: Vec<String> =
            function.series.iter().map(|last| format!("v{}.{}", last.0, last.1)).collect();
        function
            .pinned(&self.tag)
            .is_none()
            .then(|| format!("its built-in versions are {}", series.join(", ")))
    }

    /// The built-in function of this name, under any of the catalog's registries.
    pub fn built_in(&self) -> Option<&'static BuiltIn> {
        let in_catalog = [CATALOG, OLD_CATALOG]
            .iter()
            .find_map(|registry| self.name.strip_prefix(registry)?.strip_prefix('/'));
        let name = in_catalog.map(|name| name.strip_prefix("wasm/").unwrap_or(name));
        BuiltIn::named(name.or(self.name.strip_prefix("builtins/")).unwrap_or(&self.name))
    }
}

impl std::fmt::Display for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let sign = |part: &str, sign: &'static str| if part.is_empty() { "" } else { sign };
        write!(
            f,
            "{}{}{}{}{}",
            self.name,
            sign(&self.tag, ":"),
            self.tag,
            sign(&self.digest, "@"),
            self.digest
        )
    }
}

fn is_valid_tag(tag: &str) -> bool {
    tag.len() <= 128
        && !tag.starts_with(['.', '-'])
        && tag.chars().all(|it| it.is_ascii_alphanumeric() || "._-".contains(it))
}

#[derive(Clone, Debug, Default)]
pub struct ImageOptions {
    /// Put before a name that has no `/`. `None` is the catalog.
    pub prefix: Option<String>,
    pub no_builtin: bool,
    pub container: ContainerOptions,
}

impl ImageOptions {
    pub fn expand(&self, reference: &str) -> Result<Image> {
        match self.prefix.as_deref().unwrap_or(CATALOG).trim_end_matches('/') {
            prefix if prefix.is_empty() || reference.contains('/') => Image::parse(reference),
            prefix => {
                Image::parse(reference).and_then(|_| Image::parse(&format!("{prefix}/{reference}")))
            }
        }
    }
}

/// The stage that runs an image, and the image's full reference.
pub fn resolve_image(
    reference: &str,
    tag: &str,
    options: &ImageOptions,
) -> Result<(Box<dyn Stage>, Image)> {
    let mut image = options.expand(reference)?;
    let built_in =
        image.built_in().filter(|function| !options.no_builtin || function.series.is_empty());
    if !tag.is_empty() {
        (image.tag, image.digest) = (resolve_tag(&image.name, tag, built_in)?, String::new());
    }
    // A digest alone names a release that we cannot tell.
    let is_known = !image.tag.is_empty() || image.digest.is_empty();
    if let Some(pinned) =
        built_in.filter(|_| is_known).and_then(|function| function.pinned(&image.tag))
    {
        return Ok((Box::new(pinned), image));
    }
    let engine = Engine::find()?.ok_or_else(|| no_engine(&image, options))?;
    Ok((
        Box::new(Container { engine, image: image.clone(), options: options.container.clone() }),
        image,
    ))
}

fn no_engine(image: &Image, options: &ImageOptions) -> Report {
    let names: Vec<&str> = BUILT_IN.iter().map(|function| function.name).collect();
    let why = match image.built_in() {
        Some(_) if options.no_builtin => "is not to run built in",
        Some(_) => "is not built in at this version",
        None => "is not built in",
    };
    let hint = image.built_in_hint().map(|hint| hint + " - or ").unwrap_or_default();
    Report::error(format!("`{image}` {why}, and no container engine was found")).help(format!(
        "{hint}install docker, podman or nerdctl; the built-in functions are {}",
        names.join(", ")
    ))
}

/// A constraint gives the highest version that we have built in or that the engine holds.
fn resolve_tag(name: &str, tag: &str, built_in: Option<&BuiltIn>) -> Result<String> {
    let Some(alternatives) = constraint(tag).filter(|_| lenient_version(tag).is_none()) else {
        return if is_valid_tag(tag) {
            Ok(tag.to_owned())
        } else {
            Err(Report::error(format!("`{tag}` is neither a tag nor a version constraint")))
        };
    };
    let best = |tags: Vec<String>| {
        let versions = tags
            .into_iter()
            .filter(|tag| !tag.contains("-git-"))
            .filter_map(|tag| Some((lenient_version(&tag)?, tag)));
        versions
            .filter(|(version, _)| alternatives.iter().any(|wanted| wanted.matches(version)))
            .max()
            .map(|(_, tag)| tag)
    };
    // A built-in match comes first, so that the result does not depend on the machine.
    let releases = built_in.into_iter().flat_map(BuiltIn::releases).map(|it| it.to_string());
    let found = best(releases.collect()).or_else(|| best(Engine::find().ok()??.local_tags(name)));
    found.ok_or_else(|| {
        let message =
            format!("no tag could be found matching the version constraint `{tag}` for `{name}`");
        Report::error(message).help(
            "constraints are matched against built-in versions and local images; \
             pull the image, or pin its tag",
        )
    })
}

/// Such as `v1`, `0.4` and `v0.4.1-rc1`.
fn lenient_version(tag: &str) -> Option<Version> {
    let bare = tag.strip_prefix('v').unwrap_or(tag);
    let (numbers, rest) = bare.split_at(bare.find(['-', '+']).unwrap_or(bare.len()));
    Version::parse(&format!(
        "{numbers}{}{rest}",
        ".0".repeat(2usize.checked_sub(numbers.matches('.').count())?)
    ))
    .ok()
}

/// Masterminds' syntax, which kpt uses, in terms of Cargo's.
fn constraint(text: &str) -> Option<Vec<VersionReq>> {
    let alternative = |text: &str| {
        let text = text.split_once(" - ").map_or_else(
            || text.to_owned(),
            |(low, high)| format!(">={} <={}", low.trim(), high.trim()),
        );
        let (mut terms, mut operator) = (Vec::new(), "");
        for word in text.split([' ', ',']).filter(|word| !word.is_empty()) {
            let (sign, version) =
                word.split_at(word.find(|it| !"<>=~^".contains(it)).unwrap_or(word.len()));
            operator = if sign.is_empty() { operator } else { sign };
            if !version.is_empty() {
                let is_exact = operator.is_empty() && !version.contains(['x', 'X', '*']);
                terms.push(format!(
                    "{}{}",
                    if is_exact { "=" } else { operator },
                    version.strip_prefix('v').unwrap_or(version)
                ));
                operator = "";
            }
        }
        VersionReq::parse(&terms.join(", ")).ok()
    };
    text.split("||").map(alternative).collect()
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
            (">= 0.2, <0.4", "v0.2.0"),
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
