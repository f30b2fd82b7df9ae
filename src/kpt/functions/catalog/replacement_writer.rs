//! How apply-replacements puts a value into the fields that a path names.

use serde::Deserialize;

use super::embedded::Embedded;
use crate::kube::resource_selector::has_operators;
use crate::kube::{DocumentTypes, Schema, Shape};
use crate::text::{Allowance, Report, Result};
use crate::yaml::{Field, ItemFilter, Path, Segment, Style, Value};

pub(super) const NEEDS_SCALAR: &str = "delimiter option can only be used with scalar nodes";

/// About what a value costs in memory while it is copied, written and checked, besides its text.
const BYTES_PER_VALUE: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Dialect {
    /// Up to v0.1.1: a path names one field, which may be missing, and takes the source's type.
    Lenient,
    /// v0.1.2: a path may be a pattern, it must be found, and its field keeps its type.
    Strict,
    /// Also `sourceValue`, patterns in selectors, and paths into strings.
    Newest,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct FieldOptions {
    /// If not empty, only the piece at `index` of the text between these is read or replaced.
    pub delimiter: String,
    pub index: isize,
    pub create: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Writer<'a> {
    pub dialect: Dialect,
    pub value: &'a Value,
    pub options: &'a FieldOptions,
    pub allowance: &'a Allowance,
    pub types: DocumentTypes<'a>,
    /// The schema of the document's root.
    pub schema: Option<&'a Schema>,
}

impl Writer<'_> {
    /// Says whether `path` named any field.
    pub fn write(self, document: &mut Value, path: &Path) -> Result<bool> {
        let path = &exact_where_possible(path, document);
        let mut found = path.find_below(&Field::root(&*document), self.options.create);
        found.retain(|field| !field.missing.iter().any(is_pattern));
        let found: Vec<Path> = found.iter().map(Field::full_path).collect();
        let mut is_written =
            self.dialect == Dialect::Newest && self.write_in_strings(document, path)?;
        for path in found {
            let Some(field) = document.make(&path) else { continue };
            self.allowance.spend(cost_of(self.value))?;
            let new = self.new_value(field)?;
            *field = self.fitted(new, field, &path)?;
            is_written = true;
        }
        Ok(is_written)
    }

    fn write_in_strings(self, document: &mut Value, path: &Path) -> Result<bool> {
        let strings = path.find_scalars_on_the_way(&*document).into_iter();
        let strings: Vec<(Path, Path)> =
            strings.map(|it| (it.path, Path { segments: it.missing })).collect();
        let inner_writer = Writer { types: DocumentTypes::default(), schema: None, ..self };
        let mut is_written = false;
        for (outer, inner) in strings {
            if let Some(string) = document.make(&outer)
                && let Some(mut embedded) = Embedded::read(string)
                && inner_writer.write(&mut embedded.data, &inner)?
            {
                *string = string.with_data(embedded.into_string()?.data().clone());
                is_written = true;
            }
        }
        Ok(is_written)
    }

    /// What a target's field becomes.
    ///
    /// ```yaml
    /// # Before         # After, from the number 7     # Up to v0.1.1
    /// tag: old         tag: "7"                       tag: 7
    /// image: a:old     image: a:7                     image: a:7   # delimiter ":", index 1
    /// ```
    fn new_value(self, old: &Value) -> Result<Value> {
        let Writer { value: source, options, .. } = self;
        let keeps_type =
            self.dialect >= Dialect::Strict && old.as_scalar().is_some() && !old.is_null();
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

    /// `new` with the type that Kubernetes wants at `path`, if that is known.
    fn fitted(self, new: Value, old: &Value, path: &Path) -> Result<Value> {
        let may_retype = match self.dialect {
            Dialect::Lenient => false,
            Dialect::Strict => !old.is_string(),
            Dialect::Newest => true,
        };
        if may_retype
            && new.is_string()
            && let Some(text) = new.text()
            && let Some(schema) = self.schema.and_then(|root| root.at(path))
        {
            match schema.shape {
                // As a string, `8080` would be the name of a port.
                Shape::IntOrString => return Ok(literal(text)),
                Shape::Boolean | Shape::Int32 | Shape::Int64 | Shape::Number => {
                    let retyped = literal(text);
                    // One placeholder may take the place of another.
                    if retyped.is_string() && !old.is_string() && !old.is_null() {
                        return Err(Report::error(format!("`{path}` cannot hold text")));
                    }
                    return Ok(retyped);
                }
                _ => {}
            }
        }
        Ok(self.types.fitted_at(path, new))
    }
}

/// A filter that some item matches exactly is no pattern, in any list that it reaches. So
/// `containers.*.env.[name=HOST]` leaves one container's `HOST_BACKUP` if another has a `HOST`.
fn exact_where_possible(path: &Path, document: &Value) -> Path {
    let mut segments = Vec::new();
    for segment in &path.segments {
        let mut segment = segment.clone();
        if let Segment::Matching(filter) = &segment
            && filter.regex.is_some()
        {
            let exact =
                Segment::Matching(Box::new(ItemFilter { regex: None, ..(**filter).clone() }));
            if !(Path { segments: segments.clone() }).with(exact.clone()).find(document).is_empty()
            {
                segment = exact;
            }
        }
        segments.push(segment);
    }
    Path { segments }
}

/// No item can be made from `[name=web-.*]`.
fn is_pattern(segment: &Segment) -> bool {
    matches!(segment, Segment::Matching(filter) if filter.regex.is_some() && has_operators(&filter.text))
}

/// Text that has no type of its own. It is a number or a boolean only if that loses nothing, which
/// it would for `1.10`, `007` or `no`.
pub(super) fn literal(text: &str) -> Value {
    let is_exact = matches!(text, "true" | "false")
        || text.parse::<i64>().is_ok_and(|number| number.to_string() == text)
        || text.contains('.') && text.parse::<f64>().is_ok_and(|number| number.to_string() == text);
    if is_exact { Value::plain(text) } else { Value::string(text) }
}

/// `text` with the type of `model`: a string stays one, whatever the new text looks like.
pub(super) fn with_type_of(model: &Value, text: &str) -> Value {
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
