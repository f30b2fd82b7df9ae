//! apply-replacements.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::config::{place_of, read_section};
use super::resource_selector::ResourceSelector;
use crate::diagnostic::{Report, Result};
use crate::functions::fields::check_depth;
use crate::functions::{Call, Release};
use crate::go_regex;
use crate::krm::{Resource, types_of};
use crate::kube::Types;
use crate::kube::secrets;
use crate::syntax::Node;
use crate::text::Allowance;
use crate::value::{Field, Path, Spanned, Step, Style, Value};

const DEFAULT_PATH: &str = "metadata.name";
const NEEDS_SCALAR: &str = "delimiter option can only be used with scalar nodes";

/// About what a value costs in memory while it is copied, written and checked, besides its text.
const BYTES_PER_VALUE: usize = 256;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Replacement {
    source: Option<Spanned<ReplacementSource>>,
    targets: Vec<Spanned<ReplacementTarget>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ReplacementSource {
    group: String,
    version: String,
    kind: String,
    name: String,
    namespace: String,
    field_path: String,
    options: FieldOptions,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ReplacementTarget {
    select: Option<ResourceSelector>,
    reject: Vec<ResourceSelector>,
    field_paths: Vec<Spanned<String>>,
    /// A common slip for `fieldPaths`, read only to be refused.
    field_path: Option<Spanned<IgnoredAny>>,
    options: FieldOptions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FieldOptions {
    /// If not empty, only the piece at `index` of the text between these is read or replaced.
    delimiter: String,
    index: isize,
    create: bool,
}

pub fn run(resources: &mut [Resource], call: &mut Call<'_>, release: Release) -> Result<()> {
    call.configured(|config| {
        if config.text_at(&["kind"]) != "ApplyReplacements" {
            let message = "`functionConfig` must be an `ApplyReplacements`";
            return Err(place_of(config, "kind").error(message));
        }
        let replacements: Vec<Spanned<Replacement>> = read_section(config, "replacements")?;
        let is_strict = release >= Release(0, 1, 2);
        let replacer = Replacer {
            config,
            is_strict,
            types: types_of(resources),
            allowance: Allowance::default(),
        };
        for replacement in &replacements {
            replacer.apply(resources, replacement)?;
        }
        Ok(())
    })
}

struct Replacer<'t> {
    /// What errors point into.
    config: Node<'t>,
    /// From v0.1.2 on, a target's path may be a pattern, it must be found, and it keeps its type.
    is_strict: bool,
    types: Types,
    allowance: Allowance,
}

/// One of a target's `fieldPaths`.
struct TargetPath {
    /// `None` for the path of a target that gives none.
    written: Option<Spanned<String>>,
    parsed: Path,
}

impl Replacer<'_> {
    fn apply(&self, resources: &mut [Resource], replacement: &Spanned<Replacement>) -> Result<()> {
        let (Some(source), [_, ..]) = (&replacement.source, &replacement.targets[..]) else {
            let message = "replacements must specify a source and at least one target";
            return Err(replacement.error(self.config, message));
        };
        let value = self.source_value(resources, source)?;
        for target in &replacement.targets {
            let Some(select) = &target.select else {
                return Err(target.error(self.config, "target must specify resources to select"));
            };
            let paths = self.target_paths(target)?;
            for resource in resources.iter_mut() {
                if select.selects(resource) && !target.reject.iter().any(|it| it.rejects(resource))
                {
                    *resource = self.replace_in(resource, target, &paths, &value)?;
                }
            }
        }
        Ok(())
    }

    fn source_value(
        &self,
        resources: &[Resource],
        source: &Spanned<ReplacementSource>,
    ) -> Result<Value> {
        let fail = |message: String| Err(source.error(self.config, message));
        let selector = source.selector();
        let field_path =
            if source.field_path.is_empty() { DEFAULT_PATH } else { &source.field_path };
        let shown = format!("{selector}:{field_path}");
        let selected: Vec<&Resource> = resources.iter().filter(|it| selector.selects(it)).collect();
        let resource = match selected[..] {
            [resource] => resource,
            [] => return fail(format!("nothing selected by {shown}")),
            _ => return fail(format!("multiple matches for selector {shown}")),
        };

        let data = resource.value()?;
        let found = Path::parse_kustomize(field_path).find(&data).pop();
        let Some(field) = found.filter(|field| !counts_as_missing(field.value)) else {
            return fail(format!(
                "fieldPath `{field_path}` is missing for replacement source {shown}"
            ));
        };
        let FieldOptions { delimiter, index, .. } = &source.options;
        if delimiter.is_empty() {
            return Ok(field.value.clone());
        }
        let Some(text) = field.value.text() else { return fail(NEEDS_SCALAR.to_owned()) };
        if let Ok(index) = usize::try_from(*index)
            && let Some(piece) = text.split(delimiter).nth(index)
        {
            return Ok(with_type_of(field.value, piece));
        }
        let text = if is_secret_field(resource, &field.path) { secrets::HIDDEN } else { text };
        fail(format!("options.index {index} is out of bounds for value {text}"))
    }

    fn target_paths(&self, target: &Spanned<ReplacementTarget>) -> Result<Vec<TargetPath>> {
        if target.field_paths.is_empty()
            && let Some(slip) = &target.field_path
        {
            let message =
                "a target has `fieldPaths`, a list; without it, `metadata.name` would be replaced";
            return Err(slip.error(self.config, message));
        }
        let mut paths = Vec::new();
        for written in &target.field_paths {
            let parsed = if self.is_strict {
                Path::parse_kustomize_pattern(written, |pattern| go_regex::compile(pattern).ok())
            } else {
                Path::parse_kustomize(written)
            };
            check_depth(parsed.steps.len()).map_err(|error| written.locate(error, self.config))?;
            paths.push(TargetPath { written: Some(written.clone()), parsed });
        }
        if paths.is_empty() {
            paths.push(TargetPath { written: None, parsed: Path::parse_kustomize(DEFAULT_PATH) });
        }
        Ok(paths)
    }

    fn replace_in(
        &self,
        resource: &Resource,
        target: &Spanned<ReplacementTarget>,
        paths: &[TargetPath],
        value: &Value,
    ) -> Result<Resource> {
        let cost = cost_of(value);
        let mut wanted = resource.value()?;
        for TargetPath { written, parsed } in paths {
            let locate = |error: Report| match written {
                Some(written) => written.locate(error, self.config),
                None => target.locate(error, self.config),
            };
            let found = parsed.find_below(&Field::root(&wanted), target.options.create);
            let found: Vec<Path> = found.iter().map(Field::full_path).collect();
            let mut is_replaced = false;
            for path in found {
                let Some(field) = wanted.make(&path) else { continue };
                self.allowance.spend(cost).map_err(|error| locate(error.into()))?;
                let new = self.new_value(field, value, &target.options).map_err(locate)?;
                *field = self.types.of_document(resource.root()).fitted_at(&path, new);
                is_replaced = true;
            }
            if !is_replaced && self.is_strict {
                let path = written.as_ref().map_or(DEFAULT_PATH, |written| written);
                let identity = resource.identity();
                let message =
                    format!("unable to find field \"{path}\" in replacement target {identity}");
                return Err(locate(Report::error(message)));
            }
        }
        resource.with_value(&wanted)
    }

    /// What a target's field becomes.
    ///
    /// ```yaml
    /// # Before         # After, from the number 7     # Up to v0.1.1
    /// tag: old         tag: "7"                       tag: 7
    /// image: a:old     image: a:7                     image: a:7   # delimiter ":", index 1
    /// ```
    fn new_value(&self, old: &Value, source: &Value, options: &FieldOptions) -> Result<Value> {
        let keeps_type = self.is_strict && old.as_scalar().is_some() && !old.is_null();
        if options.delimiter.is_empty() {
            return Ok(match source.text() {
                Some(text) if keeps_type => with_type_of(old, text),
                _ => source.clone(),
            });
        }
        let (Some(old_text), Some(piece)) = (old.text(), source.text()) else {
            return Err(Report::error(NEEDS_SCALAR));
        };
        let mut pieces: Vec<&str> = old_text.split(&options.delimiter).collect();
        match usize::try_from(options.index) {
            Err(_) => pieces.insert(0, piece),
            Ok(index) if index >= pieces.len() => pieces.push(piece),
            Ok(index) => pieces[index] = piece,
        }
        let model = if keeps_type { old } else { source };
        Ok(with_type_of(model, &pieces.join(&options.delimiter)))
    }
}

impl ReplacementSource {
    fn selector(&self) -> ResourceSelector {
        ResourceSelector {
            group: self.group.clone(),
            version: self.version.clone(),
            kind: self.kind.clone(),
            name: self.name.clone(),
            namespace: self.namespace.clone(),
            ..ResourceSelector::default()
        }
    }
}

/// A null or an empty collection is no source, though an empty string is.
fn counts_as_missing(value: &Value) -> bool {
    value.is_null() || value.as_scalar().is_none() && value.is_blank()
}

fn is_secret_field(resource: &Resource, path: &Path) -> bool {
    let is_value_key =
        |step: &Step| matches!(step, Step::Key(key) if secrets::VALUE_KEYS.contains(&&**key));
    path.steps.iter().any(is_value_key) && resource.root().descendants().any(secrets::is_secret)
}

/// `text` with the type of `model`: a string stays one, whatever the new text looks like.
fn with_type_of(model: &Value, text: &str) -> Value {
    let is_string = text.is_empty() || model.is_string();
    Value::scalar(text, if is_string { Style::Any } else { Style::Plain })
}

fn cost_of(value: &Value) -> usize {
    let mut cost = BYTES_PER_VALUE + value.text().map_or(0, str::len);
    for (key, item) in value.entries() {
        cost += key.map_or(0, cost_of) + cost_of(item);
    }
    cost
}
