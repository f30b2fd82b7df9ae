//! list-setters, and the survey behind `setters list`.

use std::collections::BTreeMap;

use super::config::SetterConfig;
use super::{MARKER, Pattern, marked_fields, parse_list};
use crate::diagnostic::{Report, Result, Severity};
use crate::edit::to_flow_yaml;
use crate::functions::{Call, Release};
use crate::krm::{Envelope, Locator, Resource};
use crate::syntax::Node;
use crate::text::{self, Span};
use crate::value::{Reading, Value};

#[derive(Debug, Default)]
pub struct Setter {
    /// The config's value, or else the first that a field shows.
    pub value: String,
    /// `str`, `int`, `bool`, `float` or `array`.
    pub type_name: &'static str,
    pub is_configured: bool,
    /// The file and line of each field.
    pub uses: Vec<(String, usize)>,
    /// How many of those do not fit their pattern.
    misfits: usize,
}

#[derive(Debug, Default)]
pub struct Survey {
    pub setters: BTreeMap<String, Setter>,
    pub warnings: Vec<Report>,
}

pub(in crate::functions) fn run(
    resources: &mut [Resource],
    call: &mut Call<'_>,
    _: Release,
) -> Result<()> {
    // Upstream reads only the root's Kptfile, and only the fields that fit their pattern.
    let is_read = |resource: &&Resource| {
        !resource.is_kptfile()
            || resource.location.path == "Kptfile"
                && (resource.location.package == call.package || call.envelope == Envelope::Foreign)
    };
    let mut setters =
        survey(&resources.iter().filter(is_read).cloned().collect::<Vec<_>>()).setters;
    setters.retain(|_, setter| setter.is_configured || setter.uses.len() > setter.misfits);
    if setters.is_empty() {
        call.warn("no setters found");
    }
    for (name, Setter { value, type_name, uses, misfits, .. }) in setters {
        call.info(format!(
            "Name: {name}, Value: {value}, Type: {type_name}, Count: {}",
            uses.len() - misfits
        ));
    }
    Ok(())
}

/// More warnings of one kind than this hide the others.
const MOST_WARNINGS: usize = 200;

pub fn survey(resources: &[Resource]) -> Survey {
    let mut survey = Survey::default();
    let configs = SetterConfig::find_all(resources);
    let scoped = values_by_folder(resources, &configs);
    for (name, value) in scoped.iter().flat_map(|(_, values)| values) {
        let list =
            parse_list(value).and_then(|tree| Value::of(tree.root()?, Reading::Kubernetes).ok());
        let (value, type_name) =
            list.map_or((value.clone(), "str"), |list| (to_flow_yaml(&list.restyled()), "array"));
        survey.setters.insert(
            name.clone(),
            Setter { value, type_name, is_configured: true, ..Setter::default() },
        );
    }
    for resource in resources {
        let path = resource.location.full_path();
        let scopes: Vec<&BTreeMap<String, String>> = scoped
            .iter()
            .rev()
            .filter(|(folder, _)| path.starts_with(folder))
            .map(|(_, values)| values)
            .collect();
        survey.warnings.extend(near_misses(resource).take(MOST_WARNINGS));
        let mut locator = Locator::new(resource);
        for (node, pattern) in marked_fields(resource.root()) {
            let configured =
                |name: &str| scopes.iter().find_map(|values| values.get(name)).map(String::as_str);
            let place = locator.place(Report::info(""), node);
            let place =
                (place.file.clone().unwrap_or_else(|| path.clone()), place.line().unwrap_or(1));
            let concern = survey.note(node, &pattern, &configured, place, !configs.is_empty());
            if let Some(message) = concern.filter(|_| survey.warnings.len() < MOST_WARNINGS) {
                survey.warnings.push(resource.locate(
                    node.key().unwrap_or(node).error(message).with_severity(Severity::Warning),
                ));
            }
        }
    }
    let unused = unused_setters(resources, &configs, &survey.setters);
    survey.warnings.extend(unused);
    survey
}

/// Each config's values with its package's folder, deepest first: a parent's pipeline runs last,
/// so later values are the ones in force.
fn values_by_folder(
    resources: &[Resource],
    configs: &[SetterConfig],
) -> Vec<(String, BTreeMap<String, String>)> {
    let scope = |config: &SetterConfig| {
        let kptfile = resources[config.kptfile].location.full_path();
        (
            kptfile.trim_end_matches("Kptfile").to_owned(),
            config.values(resources).into_iter().collect(),
        )
    };
    let mut scoped: Vec<(String, _)> = configs.iter().map(scope).collect();
    scoped.sort_by_key(|(folder, _)| std::cmp::Reverse(folder.matches('/').count()));
    scoped
}

fn unused_setters(
    resources: &[Resource],
    configs: &[SetterConfig],
    setters: &BTreeMap<String, Setter>,
) -> Vec<Report> {
    let mut warnings = Vec::new();
    for config in configs {
        let Some((holder, data)) = config.holder.zip(config.data(resources)) else { continue };
        for (name, value) in data.fields(Reading::Core) {
            if warnings.len() < MOST_WARNINGS
                && setters.get(&*name).is_some_and(|setter| setter.uses.is_empty())
            {
                let warning = value
                    .key()
                    .unwrap_or(value)
                    .error(format!("no marker uses the setter `{name}`"));
                warnings.push(resources[holder].locate(warning.with_severity(Severity::Warning)));
            }
        }
    }
    warnings
}

/// Comments that look meant as markers, and that kpt does not take for any.
fn near_misses(resource: &Resource) -> impl Iterator<Item = Report> {
    let text = resource.text();
    let is_near = move |comment: &Span| {
        let words = &text[comment.clone()];
        let ends_line =
            !text::is_blank(&text[text::line_start(text, comment.start)..comment.start]);
        words.trim_start_matches(['#', ' ']).starts_with("kpt-set")
            && !words.starts_with(MARKER)
            && ends_line
    };
    let warning = Report::warning("this is no marker, so it does nothing")
        .help(format!("it must start with exactly `{MARKER}`"));
    resource
        .tree()
        .comments()
        .filter(is_near)
        .map(move |comment| resource.locate(warning.clone().at(text, comment.start)))
}

impl Survey {
    /// Counts one marked field. Returns what is amiss with it, if anything.
    fn note<'c>(
        &mut self,
        node: Node<'_>,
        pattern: &Pattern<'_>,
        configured: &dyn Fn(&str) -> Option<&'c str>,
        place: (String, usize),
        has_config: bool,
    ) -> Option<String> {
        let list = Value::of(node, Reading::Kubernetes).ok().filter(Value::is_seq);
        let text = list.clone().map_or_else(
            || node.text().unwrap_or_default().into_owned(),
            |list| to_flow_yaml(&list.restyled()),
        );
        let fit = pattern.fit(&text, configured);
        let captures = fit.clone().or_else(|| pattern.search(&text)).unwrap_or_default();
        let type_name = node.value_type(Reading::Core).map_or("array", |it| it.name());
        let mut unset = None;
        for (_, name) in pattern
            .names
            .iter()
            .enumerate()
            .filter(|(at, name)| !pattern.names[..*at].contains(name))
        {
            let shown = captures
                .iter()
                .find(|(captured, _)| captured == name)
                .map_or("", |(_, value)| value);
            let setter = self.setters.entry(name.to_string()).or_insert_with(|| Setter {
                value: shown.to_owned(),
                type_name: "str",
                ..Setter::default()
            });
            if setter.type_name == "str" && type_name != "null" {
                setter.type_name = type_name;
            }
            if has_config && !setter.is_configured && setter.uses.is_empty() {
                unset = unset.or(Some(format!("no config sets `{name}`")));
            }
            setter.uses.push(place.clone());
            setter.misfits += usize::from(fit.is_none() && captures.is_empty());
        }
        let has_drifted = match (list, pattern.sole_name().and_then(configured)) {
            (Some(list), Some("")) => !list.is_blank(),
            (Some(list), Some(value)) => {
                parse_list(value).and_then(|tree| Value::of(tree.root()?, Reading::Kubernetes).ok())
                    != Some(list)
            }
            (Some(_), None) => false,
            (None, _) => {
                fit.is_none() && pattern.names.iter().any(|name| configured(name).is_some())
            }
        };
        let wanted = || pattern.fill(configured).unwrap_or_else(|| pattern.source.to_owned());
        has_drifted
            .then(|| {
                format!(
                    "this field has drifted from its setter, which gives `{}`",
                    wanted().trim_end()
                )
            })
            .or(unset)
    }
}
