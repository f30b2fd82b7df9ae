//! apply-replacements.

use super::label_selector::LabelSelector;
use super::or_default;

use crate::diagnostic::Result;
use crate::functions::{Call, Release, go_regex};
use crate::krm::{Resource, check_path_length, flag_field, list_field, text_field};
use crate::syntax::Node;
use crate::text::Allowance;
use crate::value::{Field, Meaning, Path, Reading, Style, Value};

const IDENTITY_KEYS: [&str; 5] = ["group", "version", "kind", "name", "namespace"];

/// About what a value costs in memory while it is copied, written and checked, besides its text.
const BYTES_PER_VALUE: usize = 256;

pub fn run(resources: &mut [Resource], call: &mut Call<'_>, release: Release) -> Result<()> {
    call.configured(|config| {
        if config.text_at(&["kind"]) != "ApplyReplacements" {
            return Err(config
                .get("kind")
                .unwrap_or(config)
                .error("`functionConfig` must be an `ApplyReplacements`"));
        }
        let allowance = Allowance::default();
        list_field(config, "replacements")?.try_for_each(|replacement| {
            replace(resources, replacement, release >= Release(0, 1, 2), &allowance)
        })
    })
}

/// Errors point into the config. `is_strict` selects the behaviour of v0.1.2 and later.
fn replace(
    resources: &mut [Resource],
    replacement: Node<'_>,
    is_strict: bool,
    allowance: &Allowance,
) -> Result<()> {
    let parts = replacement
        .get("source")
        .zip(replacement.get("targets").filter(|targets| targets.items().next().is_some()));
    let (source, targets) = parts.ok_or_else(|| {
        replacement.error("replacements must specify a source and at least one target")
    })?;
    let value = source_value(resources, source)?;
    let cost = cost_of(&value);
    for target in targets.items() {
        let select = Select::read(
            target
                .get("select")
                .ok_or_else(|| target.error("target must specify resources to select"))?,
        )?;
        let rejects: Vec<Select> =
            list_field(target, "reject")?.map(Select::read).collect::<Result<_>>()?;
        let options = Options::read(target)?;
        let mut paths: Vec<(Node<'_>, String)> = list_field(target, "fieldPaths")?
            .map(|node| (node, node.text().unwrap_or_default().into_owned()))
            .collect();
        if let Some(slip) = target.get("fieldPath").filter(|_| paths.is_empty()) {
            return Err(slip.error(
                "a target has `fieldPaths`, a list; without it, `metadata.name` would be replaced",
            ));
        }
        if paths.is_empty() {
            paths.push((target, "metadata.name".to_owned()));
        }
        let parse = |text: &str| {
            if is_strict {
                Path::parse_kustomize_pattern(text, |pattern| go_regex::compile(pattern).ok())
            } else {
                Path::parse_kustomize(text)
            }
        };
        let parsed: Vec<Path> = paths.iter().map(|(_, text)| parse(text)).collect();
        paths
            .iter()
            .zip(&parsed)
            .try_for_each(|((node, _), path)| check_path_length(*node, path.steps.len()))?;
        for resource in resources
            .iter_mut()
            .filter(|it| select.selects(it) && !rejects.iter().any(|reject| reject.rejects(it)))
        {
            let mut wanted = resource.value()?;
            for ((node, text), path) in paths.iter().zip(&parsed) {
                let found = path.find_below(&Field::root(&wanted), options.create);
                let (found, mut is_found): (Vec<Path>, _) =
                    (found.iter().map(Field::full_path).collect(), false);
                for path in found {
                    let Some(field) = wanted.make(&path) else { continue };
                    allowance.spend(cost).map_err(|error| node.error(error.to_string()))?;
                    options
                        .assign(field, &value, is_strict)
                        .map_err(|message| node.error(message))?;
                    is_found = true;
                }
                if !is_found && is_strict {
                    return Err(node.error(format!(
                        "unable to find field \"{text}\" in replacement target {}",
                        resource.identity()
                    )));
                }
            }
            *resource = resource.with_value(&wanted)?;
        }
    }
    Ok(())
}

fn cost_of(value: &Value) -> usize {
    let inner = value.entries().flat_map(|(key, item)| key.into_iter().chain([item]));
    BYTES_PER_VALUE + value.text().map_or(0, str::len) + inner.map(cost_of).sum::<usize>()
}

fn source_value(resources: &[Resource], source: Node<'_>) -> Result<Value> {
    let select = Select::identity(source)?;
    let field_path = Some(text_field(source, "fieldPath")?)
        .filter(|path| !path.is_empty())
        .unwrap_or_else(|| "metadata.name".to_owned());
    let shown = format!("{select}:{field_path}");
    let resource = match resources
        .iter()
        .filter(|resource| select.selects(resource))
        .collect::<Vec<_>>()[..]
    {
        [resource] => resource,
        [] => return Err(source.error(format!("nothing selected by {shown}"))),
        _ => return Err(source.error(format!("multiple matches for selector {shown}"))),
    };
    let whole = resource.value()?;
    let found = Path::parse_kustomize(&field_path)
        .find(&whole)
        .pop()
        .map(|field| field.value)
        .filter(|value| !value.is_blank() || value.as_scalar().is_some() && !value.is_null());
    let mut value = found
        .ok_or_else(|| {
            source.error(format!(
                "fieldPath `{field_path}` is missing for replacement source {shown}"
            ))
        })?
        .clone();
    let Options { delimiter, index, .. } = Options::read(source)?;
    if !delimiter.is_empty() {
        let scalar = value.as_scalar().ok_or_else(|| source.error(NEEDS_SCALAR))?;
        let piece =
            usize::try_from(index).ok().and_then(|index| scalar.text.split(&delimiter).nth(index));
        let piece = piece.ok_or_else(|| {
            source
                .error(format!("options.index {index} is out of bounds for value {}", scalar.text))
        })?;
        value = retyped(&value, piece.to_owned());
    }
    Ok(value)
}

const NEEDS_SCALAR: &str = "delimiter option can only be used with scalar nodes";

/// `text` with the type of `model`: a string stays one, whatever the new text looks like.
fn retyped(model: &Value, text: String) -> Value {
    let is_string = text.is_empty()
        || model
            .as_scalar()
            .is_some_and(|scalar| matches!(scalar.meaning(Reading::Core), Meaning::Str(_)));
    Value::scalar(text, if is_string { Style::Any } else { Style::Plain })
}

struct Options {
    delimiter: String,
    index: isize,
    create: bool,
}

impl Options {
    fn read(owner: Node<'_>) -> Result<Options> {
        let Some(options) = owner.get("options") else {
            return Ok(Options { delimiter: String::new(), index: 0, create: false });
        };
        let index = match &*text_field(options, "index")? {
            "" => 0,
            index => index.parse().map_err(|_| {
                options.error(format!("`index` must be a whole number, not `{index}`"))
            })?,
        };
        Ok(Options {
            delimiter: text_field(options, "delimiter")?,
            index,
            create: flag_field(options, "create")?,
        })
    }

    /// From v0.1.2 on, a scalar keeps its own type. Before, it takes the source's.
    fn assign(
        &self,
        field: &mut Value,
        source: &Value,
        keeps_type: bool,
    ) -> Result<(), &'static str> {
        let text = match (field.text(), source.text()) {
            (_, text) if self.delimiter.is_empty() => text.map(str::to_owned),
            (Some(old), Some(new)) => {
                let mut pieces: Vec<&str> = old.split(&self.delimiter).collect();
                match usize::try_from(self.index) {
                    Err(_) => pieces.insert(0, new),
                    Ok(index) if index >= pieces.len() => pieces.push(new),
                    Ok(index) => pieces[index] = new,
                }
                Some(pieces.join(&self.delimiter))
            }
            _ => return Err(NEEDS_SCALAR),
        };
        *field = match text {
            Some(text) if keeps_type && field.as_scalar().is_some() && !field.is_null() => {
                retyped(field, text)
            }
            Some(text) if !self.delimiter.is_empty() => retyped(source, text),
            _ => source.clone(),
        };
        Ok(())
    }
}

#[derive(Default)]
struct Select {
    /// In the order of [`IDENTITY_KEYS`]. An empty one matches anything.
    identity: [String; 5],
    labels: LabelSelector,
    annotations: LabelSelector,
}

impl Select {
    fn identity(node: Node<'_>) -> Result<Select> {
        let mut select = Select::default();
        for (field, key) in select.identity.iter_mut().zip(IDENTITY_KEYS) {
            *field = text_field(node, key)?;
        }
        Ok(select)
    }

    fn read(node: Node<'_>) -> Result<Select> {
        let selector = |key: &str| {
            let text = text_field(node, key)?;
            LabelSelector::parse(&text).ok_or_else(|| {
                node.get(key).unwrap_or(node).error(format!("`{text}` is not a label selector"))
            })
        };
        Ok(Select {
            labels: selector("labelSelector")?,
            annotations: selector("annotationSelector")?,
            ..Select::identity(node)?
        })
    }

    fn fits_identity(&self, resource: &Resource) -> bool {
        let it = resource.identity();
        let found = [it.group(), it.version(), &it.kind, &it.name, or_default(&it.namespace)];
        self.identity.iter().zip(found).all(|(wanted, found)| wanted.is_empty() || wanted == found)
    }

    fn fits_selectors(&self, resource: &Resource) -> bool {
        self.labels.matches(resource.root().at(&["metadata", "labels"]))
            && self.annotations.matches(resource.root().at(&["metadata", "annotations"]))
    }

    fn selects(&self, resource: &Resource) -> bool {
        self.fits_identity(resource) && self.fits_selectors(resource)
    }

    fn rejects(&self, resource: &Resource) -> bool {
        self.identity.iter().any(|field| !field.is_empty()) && self.fits_identity(resource)
            || !(self.labels.is_empty() && self.annotations.is_empty())
                && self.fits_selectors(resource)
    }
}

impl std::fmt::Display for Select {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let part = |at: usize, blank: &'static str| {
            if self.identity[at].is_empty() { blank } else { &self.identity[at] }
        };
        write!(
            f,
            "{}.{}.{}/{}.{}",
            part(2, "[noKind]"),
            part(1, "[noVer]"),
            part(0, "[noGrp]"),
            part(3, "[noName]"),
            part(4, "[noNs]")
        )
    }
}
