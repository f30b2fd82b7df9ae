//! Finding a package's setters, their uses, and what is amiss with them.

use std::collections::BTreeMap;

use super::config::SetterConfig;
use super::list_text::list_data;
use super::{MARKER, Pattern, marked_fields, takes_list};
use crate::edit::to_flow_yaml;
use crate::kpt::krm::Resource;
use crate::kube::kpt::KPTFILE;
use crate::kube::secrets;
use crate::text::{self, Code, Report, Result, Severity};
use crate::yaml::{Node, Reading, Value};

/// More warnings than this would hide each other.
const MOST_WARNINGS: usize = 200;

#[derive(Debug, Default)]
pub struct Setter {
    /// The config's value, or else the first that a field shows.
    pub value: String,
    /// `str`, `int`, `bool`, `float` or `array`.
    pub type_name: &'static str,
    pub is_configured: bool,
    /// The file and line of each field.
    pub uses: Vec<(String, usize)>,
    /// How many of those fit their pattern.
    pub(super) fitting_uses: usize,
    /// Whether any of them takes the value as text, and not as a list.
    pub is_in_text: bool,
    /// Whether any of them is a Secret's value, or a Secret is the config.
    is_in_secret: bool,
}

impl Setter {
    /// The value, as it may stand in a log.
    pub fn shown_value(&self) -> &str {
        if self.is_in_secret { secrets::HIDDEN } else { &self.value }
    }
}

/// What a warning is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Concern {
    MisspeltMarker,
    UnsetName,
    UnusedSetter,
    Drift,
}

/// All the warnings of one concern, even those that there was no room for.
#[derive(Debug)]
pub struct Tally {
    pub first: Report,
    pub count: usize,
}

#[derive(Debug, Default)]
pub struct Survey {
    pub setters: BTreeMap<String, Setter>,
    pub warnings: Vec<Report>,
    pub tallies: BTreeMap<Concern, Tally>,
}

/// One config's values, and the folder of the package that they apply to.
struct FolderValues {
    folder: String,
    values: BTreeMap<String, String>,
}

/// A marked field, with the configs that apply to it, the strongest first.
struct MarkedField<'a> {
    node: Node<'a>,
    pattern: Pattern<'a>,
    configs: &'a [&'a FolderValues],
}

pub fn survey(resources: &[Resource]) -> Result<Survey> {
    let mut survey = Survey::default();
    let configs = SetterConfig::find_all(resources);
    let by_folder = values_by_folder(resources, &configs)?;
    for (name, value) in by_folder.iter().flat_map(|config| &config.values) {
        let (value, type_name) = match list_data(value) {
            Some(list) => (to_flow_yaml(&list.restyled()), "array"),
            None => (value.clone(), "str"),
        };
        let setter = Setter { value, type_name, is_configured: true, ..Setter::default() };
        survey.setters.insert(name.clone(), setter);
    }
    for resource in resources {
        survey.warn_of_misspelt_markers(resource);
        survey.add_fields(resource, &by_folder);
    }
    survey.check_configs(resources, &configs);
    Ok(survey)
}

/// Deepest first: a parent's pipeline runs last, so later values are the ones in force.
fn values_by_folder(resources: &[Resource], configs: &[SetterConfig]) -> Result<Vec<FolderValues>> {
    let mut by_folder = Vec::new();
    for config in configs {
        let kptfile = resources[config.kptfile].location.full_path();
        by_folder.push(FolderValues {
            folder: kptfile.trim_end_matches(KPTFILE).to_owned(),
            values: config.values(resources)?.into_iter().collect(),
        });
    }
    by_folder.sort_by_key(|config| std::cmp::Reverse(config.folder.matches('/').count()));
    Ok(by_folder)
}

impl Survey {
    fn add_fields(&mut self, resource: &Resource, by_folder: &[FolderValues]) {
        let path = resource.location.full_path();
        let configs: Vec<&FolderValues> =
            by_folder.iter().rev().filter(|config| path.starts_with(&config.folder)).collect();
        for (node, pattern) in marked_fields(resource.root()) {
            let field = MarkedField { node, pattern, configs: &configs };
            let mut concern = field.drift().map(|message| (Concern::Drift, message));
            // A name that no config has is reported once, at its first use.
            if concern.is_none() && !by_folder.is_empty() {
                let new = field.pattern.names.iter().find(|it| !self.setters.contains_key(**it));
                concern = new.map(|name| (Concern::UnsetName, format!("no config sets `{name}`")));
            }
            if let Some((concern, message)) = concern {
                self.warn(concern, resource, || node.key().unwrap_or(node).error(message));
            }
            let place = resource.place(Report::info(""), node);
            let file = place.file.as_deref().unwrap_or(&path);
            self.add_use(&field, file, place.line().unwrap_or(1));
        }
    }

    /// Counts a field for each setter that it names.
    fn add_use(&mut self, field: &MarkedField<'_>, file: &str, line: usize) {
        let MarkedField { node, pattern, .. } = field;
        let text = field.text();
        let captures =
            pattern.fit(&text, |name| field.configured(name)).or_else(|| pattern.search(&text));
        let type_name = node.value_type(Reading::Core).map_or("array", |it| it.name());
        for (at, name) in pattern.names.iter().enumerate() {
            if pattern.names[..at].contains(name) {
                continue;
            }
            let setter = self.setters.entry(name.to_string()).or_insert_with(|| {
                let capture = captures.iter().flatten().find(|(captured, _)| captured == name);
                let value = capture.map_or("", |(_, value)| value).to_owned();
                Setter { value, type_name: "str", ..Setter::default() }
            });
            if setter.type_name == "str" && type_name != "null" {
                setter.type_name = type_name;
            }
            setter.uses.push((file.to_owned(), line));
            if captures.is_some() {
                setter.fitting_uses += 1;
            }
            setter.is_in_text |= !takes_list(*node, pattern);
            setter.is_in_secret |= secrets::is_secret_value(*node);
        }
    }

    /// Comments that look meant as markers, and that kpt does not take for any.
    fn warn_of_misspelt_markers(&mut self, resource: &Resource) {
        let source = resource.text();
        for span in resource.tree().comments() {
            let comment = &source[span.clone()];
            let is_misspelt = comment.trim_start_matches(['#', ' ']).starts_with("kpt-set")
                && !comment.starts_with(MARKER);
            let before = &source[text::line_start(source, span.start)..span.start];
            if is_misspelt && !text::is_blank(before) {
                self.warn(Concern::MisspeltMarker, resource, || {
                    Report::warning("this is no marker, so it does nothing")
                        .help(format!("it must start with exactly `{MARKER}`"))
                        .at(source, span.start)
                });
            }
        }
    }

    /// Warns of the setters that no marker uses, and notes those that a Secret configures.
    fn check_configs(&mut self, resources: &[Resource], configs: &[SetterConfig]) {
        for config in configs {
            let (Some(holder), Some(data)) = (config.holder, config.data(resources)) else {
                continue;
            };
            let is_secret = secrets::is_secret_value(data);
            for (name, value) in data.fields(Reading::Core) {
                let Some(setter) = self.setters.get_mut(&*name) else { continue };
                setter.is_in_secret |= is_secret;
                if setter.uses.is_empty() {
                    let message = format!("no marker uses the setter `{name}`");
                    let report = || value.key().unwrap_or(value).error(message);
                    self.warn(Concern::UnusedSetter, &resources[holder], report);
                }
            }
        }
    }

    /// The report is made only if it will be kept, since finding its line takes time.
    fn warn(&mut self, concern: Concern, resource: &Resource, report: impl FnOnce() -> Report) {
        let has_room = self.warnings.len() < MOST_WARNINGS;
        if let Some(tally) = self.tallies.get_mut(&concern) {
            tally.count += 1;
            if !has_room {
                return;
            }
        }
        let warning =
            resource.locate(report().coded(Code::Setter).with_severity(Severity::Warning));
        self.tallies.entry(concern).or_insert_with(|| Tally { first: warning.clone(), count: 1 });
        if has_room {
            self.warnings.push(warning);
        }
    }
}

impl MarkedField<'_> {
    fn configured(&self, name: &str) -> Option<&str> {
        self.configs.iter().find_map(|config| config.values.get(name)).map(String::as_str)
    }

    fn list(&self) -> Option<Value> {
        if self.node.is_seq() { Value::of(self.node, Reading::Kubernetes).ok() } else { None }
    }

    fn text(&self) -> String {
        match self.list() {
            Some(list) => to_flow_yaml(&list.restyled()),
            None => self.node.text().unwrap_or_default().into_owned(),
        }
    }

    /// The warning to give if the next render would change this field.
    fn drift(&self) -> Option<String> {
        const DRIFTED: &str = "this field has drifted from its setter";
        if !self.has_drifted() {
            return None;
        }
        if secrets::is_secret_value(self.node) {
            return Some(DRIFTED.to_owned());
        }
        let wanted = self.pattern.fill(|name| self.configured(name));
        let wanted = wanted.as_deref().unwrap_or(self.pattern.source);
        Some(format!("{DRIFTED}, which gives `{}`", wanted.trim_end()))
    }

    fn has_drifted(&self) -> bool {
        let configured = |name: &str| self.configured(name);
        let Some(list) = self.list() else {
            return self.pattern.names.iter().any(|name| configured(name).is_some())
                && self.pattern.fit(&self.text(), configured).is_none();
        };
        match self.pattern.sole_name().and_then(configured) {
            None => false,
            Some("") => !list.is_blank(),
            Some(value) => list_data(value) != Some(list),
        }
    }
}
