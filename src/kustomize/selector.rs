//! Which resources a patch or a replacement is for.

use regex::Regex;

use super::config::Text;
use super::kustomization::Selector;
use super::resource::{Id, Resource};
use super::resources::{Resources, Slot};
use crate::kube::LabelSelector;
use crate::kube::resource_selector::has_operators;
use crate::text::{Code, Report, Result, go_regex};

pub struct Matcher {
    group: Pattern,
    version: Pattern,
    kind: Pattern,
    name: Pattern,
    namespace: Pattern,
    labels: LabelSelector,
    annotations: LabelSelector,
}

impl Matcher {
    pub fn new(selector: &Selector) -> Result<Matcher> {
        let requirements =
            |text: &Text| LabelSelector::try_from(text.to_string()).map_err(|it| text.error(it));
        Ok(Matcher {
            group: Pattern::new(&selector.group)?,
            version: Pattern::new(&selector.version)?,
            kind: Pattern::new(&selector.kind)?,
            name: Pattern::new(&selector.name)?,
            namespace: Pattern::new(&selector.namespace)?,
            labels: requirements(&selector.label_selector)?,
            annotations: requirements(&selector.annotation_selector)?,
        })
    }

    /// As a patch selects: name and namespace may each be the original or the current one.
    pub fn patch_targets(&self, resources: &Resources) -> Vec<Slot> {
        self.find(resources, |resource| {
            let ids = [resource.original_id(), resource.id()];
            self.fits_type(resource.id())
                && ids.iter().any(|id| self.name.matches(&id.name))
                && ids.iter().any(|id| self.namespace.matches(id.effective_namespace()))
        })
    }

    /// As a replacement selects: all must fit one id, which may be any that the resource has had.
    pub fn replacement_targets(&self, resources: &Resources) -> Vec<Slot> {
        self.find(resources, |resource| self.fits_any_id(resource))
    }

    /// Either half of a `reject` entry is enough, if it is given.
    pub fn rejects(&self, resource: &Resource) -> bool {
        let patterns = [&self.group, &self.version, &self.kind, &self.name, &self.namespace];
        let has_id = patterns.iter().any(|pattern| !matches!(pattern, Pattern::Absent));
        let has_requirements = !self.labels.is_empty() || !self.annotations.is_empty();
        has_id && self.fits_any_id(resource) || has_requirements && self.fits_metadata(resource)
    }

    fn find(&self, resources: &Resources, fits: impl Fn(&Resource) -> bool) -> Vec<Slot> {
        let slot_if_fit =
            |(slot, it): (Slot, &Resource)| (fits(it) && self.fits_metadata(it)).then_some(slot);
        match &self.name {
            Pattern::Dotted(name) if !name.contains('.') => {
                resources.named(name).filter_map(slot_if_fit).collect()
            }
            _ => resources.iter().filter_map(slot_if_fit).collect(),
        }
    }

    fn fits_any_id(&self, resource: &Resource) -> bool {
        let fits = |id: &Id| {
            self.fits_type(id)
                && self.name.matches(&id.name)
                && self.namespace.matches(&id.namespace)
        };
        resource.ids().any(fits)
    }

    fn fits_type(&self, id: &Id) -> bool {
        self.kind.matches(&id.kind)
            && self.group.matches(id.group())
            && self.version.matches(id.version())
    }

    fn fits_metadata(&self, resource: &Resource) -> bool {
        [(&self.labels, "labels"), (&self.annotations, "annotations")].iter().all(
            |(selector, key)| {
                selector.is_empty() || selector.matches(resource.value().at(&["metadata", key]))
            },
        )
    }
}

/// The warning for a selector that finds nothing, with a name or a kind that it may have meant.
pub fn matches_nothing(what: &str, selector: &Selector, resources: &Resources) -> Report {
    let warning = selector.written.warning(format!("{what} matches no resource"));
    let ids = || resources.iter().map(|(_, it)| it.id());
    let is_of_kind = |id: &&Id| selector.kind.is_empty() || id.kind == *selector.kind;
    if !ids().any(|id| is_of_kind(&id)) {
        return warning.help(format!("there is no {} at this point of the build", selector.kind));
    }
    if selector.name.is_empty() || ids().filter(is_of_kind).any(|id| id.name == *selector.name) {
        return warning;
    }
    warning.suggest(&selector.name, ids().filter(is_of_kind).map(|id| id.name.as_str()).take(1000))
}

/// A regular expression for a whole text. Few need to be compiled, which would take longer than
/// all the rest of a small build.
enum Pattern {
    Absent,
    Anything,
    Dotted(String),
    Regex(Regex),
}

impl Pattern {
    fn new(text: &Text) -> Result<Pattern> {
        Ok(match &**text {
            "" => Pattern::Absent,
            ".*" => Pattern::Anything,
            pattern if is_dotted(pattern) => Pattern::Dotted(pattern.to_owned()),
            pattern => Pattern::Regex(compile(&format!("^(?:{pattern})$"), text)?),
        })
    }

    fn matches(&self, text: &str) -> bool {
        match self {
            Pattern::Absent | Pattern::Anything => true,
            Pattern::Dotted(pattern) => matches_dotted(pattern, text),
            Pattern::Regex(regex) => regex.is_match(text),
        }
    }
}

pub fn compile(pattern: &str, written: &Text) -> Result<Regex> {
    go_regex::compile(pattern).map_err(|_| {
        written
            .error("kustomize reads this as a regular expression, and it is not a valid one")
            .coded(Code::Config)
    })
}

/// Whether `.` is all that has a meaning in this regular expression.
pub fn is_dotted(pattern: &str) -> bool {
    !has_operators(pattern)
}

pub fn matches_dotted(pattern: &str, text: &str) -> bool {
    let mut characters = text.chars();
    pattern.chars().all(|wanted| characters.next().is_some_and(|it| it == wanted || wanted == '.'))
        && characters.next().is_none()
}
