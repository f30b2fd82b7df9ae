//! apply-replacements.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::config::{place_of, read_section};
use super::embedded::Embedded;
use super::replacement_writer::{
    Dialect, FieldOptions, NEEDS_SCALAR, Writer, literal, with_type_of,
};
use crate::kpt::functions::{Call, Release};
use crate::kpt::krm::{LazyTypes, Resource, types_of};
use crate::kube::fields::check_depth;
use crate::kube::resource_selector::{Matcher, ResourceIndex, ResourceSelector, has_operators};
use crate::kube::secrets;
use crate::text::{Allowance, Code, Report, Result, go_regex};
use crate::yaml::{Node, Path, Segment, Spanned, Value};

const DEFAULT_PATH: &str = "metadata.name";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Replacement {
    source: Option<Spanned<ReplacementSource>>,
    source_value: Option<Spanned<String>>,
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
    select: Option<Spanned<ResourceSelector>>,
    reject: Vec<Spanned<ResourceSelector>>,
    field_paths: Vec<Spanned<String>>,
    /// A common slip for `fieldPaths`, read only to be refused.
    field_path: Option<Spanned<IgnoredAny>>,
    options: FieldOptions,
}

pub fn run(resources: &mut [Resource], call: &mut Call<'_>, release: Release) -> Result<()> {
    let dialect = match release {
        Release::NEWEST => Dialect::Newest,
        _ if release >= Release(0, 1, 2) => Dialect::Strict,
        _ => Dialect::Lenient,
    };
    let warnings = call.configured(|config| {
        if config.text_at(&["kind"]) != "ApplyReplacements" {
            let message = "`functionConfig` must be an `ApplyReplacements`";
            return Err(place_of(config, "kind").error(message));
        }
        let replacements: Vec<Spanned<Replacement>> = read_section(config, "replacements")?;
        let mut replacer = Replacer {
            config,
            dialect,
            index: ResourceIndex::of(resources.iter().map(Resource::identity)),
            types: types_of(resources),
            allowance: Allowance::default(),
            resources,
        };
        for replacement in &replacements {
            replacer.apply(replacement)?;
        }
        Ok(doubtful_rejects(&replacements, config))
    })?;
    if let Some(config) = call.config {
        call.log.results.extend(warnings.into_iter().map(|warning| config.locate(warning)));
    }
    Ok(())
}

/// A `reject` with a kind and a label reads as "both", and means "either".
fn doubtful_rejects(replacements: &[Spanned<Replacement>], config: Node<'_>) -> Vec<Report> {
    let warning = Report::warning(
        "this rejects all that its kind, name or namespace matches, and also all that its \
         `labelSelector` or `annotationSelector` matches",
    );
    let warning = warning.coded(Code::Result).help(
        "to leave out only what matches both, negate the selector in `select`, as in `key!=value`",
    );
    let rejects = replacements.iter().flat_map(|it| &it.targets).flat_map(|it| &it.reject);
    let doubtful = rejects.filter(|it| it.has_identity() && it.has_selectors());
    doubtful.map(|reject| reject.locate(warning.clone(), config)).collect()
}

struct Replacer<'t> {
    resources: &'t mut [Resource],
    /// What errors point into.
    config: Node<'t>,
    dialect: Dialect,
    index: ResourceIndex,
    types: LazyTypes,
    allowance: Allowance,
}

/// One of a target's `fieldPaths`.
struct TargetPath {
    /// `None` for the path of a target that gives none.
    written: Option<Spanned<String>>,
    parsed: Path,
}

impl Replacer<'_> {
    fn apply(&mut self, replacement: &Spanned<Replacement>) -> Result<()> {
        let value = self.value_of(replacement)?;
        for target in &replacement.targets {
            let Some(select) = &target.select else {
                return Err(target.error(self.config, "target must specify resources to select"));
            };
            let paths = self.target_paths(target)?;
            let rejects: Vec<Matcher<'_>> =
                target.reject.iter().map(|it| self.matcher(it)).collect::<Result<_>>()?;
            for at in self.matcher(select)?.select(&self.index, |at| self.resources[at].root()) {
                let resource = &self.resources[at];
                if !rejects.iter().any(|it| it.rejects(resource.identity(), resource.root())) {
                    self.resources[at] = self.replace_in(resource, target, &paths, &value)?;
                    self.index.update(at, self.resources[at].identity());
                }
            }
        }
        Ok(())
    }

    fn matcher<'s>(&self, selector: &'s Spanned<ResourceSelector>) -> Result<Matcher<'s>> {
        let matcher = selector.matcher(&self.index, self.dialect == Dialect::Newest);
        matcher.map_err(|error| selector.locate(error, self.config))
    }

    fn value_of(&self, replacement: &Spanned<Replacement>) -> Result<Value> {
        let incomplete = || {
            let message = "replacements must specify a source and at least one target";
            Err(replacement.error(self.config, message))
        };
        match (&replacement.source, &replacement.source_value) {
            _ if replacement.targets.is_empty() => incomplete(),
            (None, None) => incomplete(),
            (Some(source), None) => self.read_source(source),
            (Some(_), Some(text)) => {
                Err(text.error(self.config, "`source` and `sourceValue` are mutually exclusive"))
            }
            (None, Some(text)) if self.dialect == Dialect::Newest => Ok(literal(text)),
            (None, Some(text)) => {
                let error = text.error(self.config, "this release has no `sourceValue`");
                Err(error.help("use the tag `latest`"))
            }
        }
    }

    fn read_source(&self, source: &Spanned<ReplacementSource>) -> Result<Value> {
        let fail = |message: String| Err(source.error(self.config, message));
        let selector = source.selector();
        let field_path =
            if source.field_path.is_empty() { DEFAULT_PATH } else { &source.field_path };
        let shown = format!("{selector}:{field_path}");
        let matcher = selector.matcher(&self.index, false)?;
        let resource = match matcher.select(&self.index, |at| self.resources[at].root())[..] {
            [at] => &self.resources[at],
            [] => return fail(format!("nothing selected by {shown}")),
            _ => return fail(format!("multiple matches for selector {shown}")),
        };

        let path = Path::parse_kustomize(field_path);
        let found = self.find_source(&resource.value()?, &path);
        let Some(value) = found.filter(|value| !counts_as_missing(value)) else {
            return fail(format!(
                "fieldPath `{field_path}` is missing for replacement source {shown}"
            ));
        };
        let FieldOptions { delimiter, index, .. } = &source.options;
        if delimiter.is_empty() {
            return Ok(value);
        }
        let Some(text) = value.text() else { return fail(NEEDS_SCALAR.to_owned()) };
        if let Ok(index) = usize::try_from(*index)
            && let Some(piece) = text.split(delimiter).nth(index)
        {
            return Ok(with_type_of(&value, piece));
        }
        let text = if is_secret_field(resource, &path) { secrets::HIDDEN } else { text };
        fail(format!("options.index {index} is out of bounds for value {text}"))
    }

    fn find_source(&self, data: &Value, path: &Path) -> Option<Value> {
        if let Some(field) = path.find(data).pop() {
            return Some(field.value.clone());
        }
        if self.dialect != Dialect::Newest {
            return None;
        }
        let string = path.find_scalars_on_the_way(data).pop()?;
        self.find_source(&Embedded::read(string.value)?.data, &Path { segments: string.missing })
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
            let parsed = self.parse_path(written, target.options.create);
            check_depth(parsed.segments.len())
                .map_err(|error| written.locate(error, self.config))?;
            paths.push(TargetPath { written: Some(written.clone()), parsed });
        }
        if paths.is_empty() {
            paths.push(TargetPath { written: None, parsed: Path::parse_kustomize(DEFAULT_PATH) });
        }
        Ok(paths)
    }

    fn parse_path(&self, text: &str, creates: bool) -> Path {
        if self.dialect == Dialect::Lenient {
            return Path::parse_kustomize(text);
        }
        // Who asks to create `[name=HOST]` wants that item, and not `HOST_BACKUP`.
        let compile = |filter: &str| {
            let is_name = creates && !has_operators(filter);
            if is_name { None } else { go_regex::compile(filter).ok() }
        };
        Path::parse_kustomize_pattern(text, compile).preferring_exact()
    }

    fn replace_in(
        &self,
        resource: &Resource,
        target: &Spanned<ReplacementTarget>,
        paths: &[TargetPath],
        value: &Value,
    ) -> Result<Resource> {
        let types = self.types.of_document(resource.root());
        let writer = Writer {
            dialect: self.dialect,
            value,
            options: &target.options,
            allowance: &self.allowance,
            types,
            schema: types.schema_at(resource.root()),
        };
        let mut wanted = resource.value()?;
        for TargetPath { written, parsed } in paths {
            let locate = |error: Report| match written {
                Some(written) => written.locate(error, self.config),
                None => target.locate(error, self.config),
            };
            let is_written = writer.write(&mut wanted, parsed).map_err(locate)?;
            if !is_written && self.dialect >= Dialect::Strict {
                let verb = if target.options.create { "find or create" } else { "find" };
                let path = written.as_ref().map_or(DEFAULT_PATH, |written| written);
                let identity = resource.identity();
                let message =
                    format!("unable to {verb} field \"{path}\" in replacement target {identity}");
                return Err(locate(Report::error(message)));
            }
        }
        resource.with_value(&wanted)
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
    let is_value_key = |segment: &Segment| matches!(segment, Segment::Key(key) if secrets::VALUE_KEYS.contains(&&**key));
    path.segments.iter().any(is_value_key) && resource.root().descendants().any(secrets::is_secret)
}
