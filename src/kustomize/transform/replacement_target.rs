//! Writing a replacement's value to the fields that one path names in one resource.

use crate::edit::Layout;
use crate::edit::reconcile::reconcile;
use crate::format::{self, Outcome};
use crate::kustomize::config::Text;
use crate::kustomize::data::scalars::{self, Typed};
use crate::kustomize::data::{insert, json, lookup, raw_text, with_children};
use crate::kustomize::kustomization::FieldOptions;
use crate::kustomize::resource::Overwritten;
use crate::kustomize::selector::{compile, is_dotted, matches_dotted};
use crate::text::{Report, Result};
use crate::yaml::{self, Data, ItemFilter, Path, Reading, Segment, Style, Value};

pub struct Writer<'w> {
    value: &'w Value,
    path: &'w Text,
    options: &'w FieldOptions,
    warnings: &'w mut Vec<Report>,
    pub overwritten: Overwritten,
    fields_found: usize,
    is_in_text: bool,
}

impl<'w> Writer<'w> {
    pub fn new(
        value: &'w Value,
        path: &'w Text,
        options: &'w FieldOptions,
        warnings: &'w mut Vec<Report>,
    ) -> Writer<'w> {
        Writer {
            value,
            path,
            options,
            warnings,
            overwritten: Overwritten::default(),
            fields_found: 0,
            is_in_text: false,
        }
    }

    pub fn write(&mut self, resource: &Value) -> Result<Value> {
        if self.path.is_empty() {
            return Err(self.path.error("a field's path cannot be empty"));
        }
        let segments = Path::parse_kustomize_pattern(self.path, |_| None).segments;
        let is_text = |value: &Value| value.as_scalar().is_some() && !value.is_blank();
        // Only a text that the path names exactly is written back.
        let text_depth = (1..segments.len())
            .find(|&depth| lookup(resource, &segments[..depth]).is_some_and(is_text));
        let changed = self.below(resource, &segments, text_depth)?;
        if self.fields_found == 0 {
            let error = self.path.error(format!("there is no field `{}`", self.path));
            return Err(if self.options.create {
                error
            } else {
                error.help("`options: {create: true}` makes it")
            });
        }
        Ok(changed.unwrap_or_else(|| resource.clone()))
    }

    fn below(
        &mut self,
        value: &Value,
        segments: &[Segment],
        text_depth: Option<usize>,
    ) -> Result<Option<Value>> {
        let Some((segment, rest)) = segments.split_first() else {
            return self.field(value).map(Some);
        };
        if value.as_scalar().is_some() && !value.is_blank() {
            let text = self.in_text(value, segments)?;
            if text_depth != Some(0) {
                self.warnings.push(
                    self.path.warning(
                        "kustomize drops a change inside a text that is found by a pattern",
                    ),
                );
            }
            return Ok(Some(text).filter(|_| text_depth == Some(0)));
        }
        let text_depth = text_depth.and_then(|depth| depth.checked_sub(1));
        match segment {
            Segment::Key(key) if value.is_map() => {
                let made = self.options.create.then(|| self.made_for(rest));
                let Some(old) = value.get(key).or(made.as_ref()) else { return Ok(None) };
                let Some(new) = self.below(old, rest, text_depth)? else { return Ok(None) };
                let mut map = value.clone();
                insert(&mut map, Value::plain(key).caused_by(&self.path.0), new);
                Ok(Some(map))
            }
            Segment::Key(_) if value.is_null() && !self.options.create => Ok(None),
            // kustomize makes the item, and loses it.
            _ if value.is_null() && !matches!(segment, Segment::Key(_)) => {
                self.fields_found += usize::from(self.options.create);
                Ok(None)
            }
            Segment::KeyOrIndex(_) | Segment::AnyItem | Segment::Matching(_) if value.is_seq() => {
                let (list, chosen) = self.chosen_items(value, segment, rest)?;
                let mut chosen = chosen.into_iter();
                with_children(&list, |_, item| {
                    if chosen.next() == Some(true) {
                        self.below(item, rest, text_depth)
                    } else {
                        Ok(None)
                    }
                })
            }
            _ => Err(self
                .path
                .error("this path does not fit the resource")
                .related_to(value.place(), "it cannot go on from here")),
        }
    }

    /// The list with the item that has to be made, if any, and which of its items `segment` names.
    fn chosen_items(
        &mut self,
        list: &Value,
        segment: &Segment,
        rest: &[Segment],
    ) -> Result<(Value, Vec<bool>)> {
        let items = list.items();
        let (mut chosen, made) = match segment {
            Segment::Matching(filter) => {
                let text = scalars::untagged(&filter.text).caused_by(&self.path.0);
                let made = if filter.field.is_empty() {
                    text
                } else {
                    Value::map([(&filter.field, text)]).caused_by(&self.path.0)
                };
                (self.matching(items, filter)?, Some(made))
            }
            Segment::KeyOrIndex(digits) => {
                let index = digits.parse().unwrap_or(usize::MAX);
                (
                    (0..items.len()).map(|at| at == index).collect(),
                    (index == items.len()).then(|| self.made_for(rest)),
                )
            }
            _ => (vec![true; items.len()], None),
        };
        let mut list = list.clone();
        if let Some(made) = made.filter(|_| self.options.create && !chosen.contains(&true))
            && let Data::Seq(items) = list.data_mut()
        {
            items.push(made);
            chosen.push(true);
        }
        Ok((list, chosen))
    }

    /// The filter's text is a regular expression, for any part of the field as YAML would print it.
    fn matching(&mut self, items: &[Value], filter: &ItemFilter) -> Result<Vec<bool>> {
        let regex =
            if is_dotted(&filter.text) { None } else { Some(compile(&filter.text, self.path)?) };
        let length = filter.text.chars().count();
        let mut chosen = Vec::new();
        for item in items {
            let field = if filter.field.is_empty() { Some(item) } else { item.get(&filter.field) };
            let Some((field, scalar)) = field.and_then(|it| Some((it, it.as_scalar()?))) else {
                chosen.push(false);
                continue;
            };
            let printed = match scalar.style {
                Style::Double => format!("\"{}\"", scalar.text),
                Style::Single => format!("'{}'", scalar.text),
                _ => scalar.text.to_string(),
            };
            let fits_at = |at: usize| {
                matches_dotted(
                    &filter.text,
                    &printed[at..].chars().take(length).collect::<String>(),
                )
            };
            let is_match = regex.as_ref().map_or_else(
                || printed.char_indices().any(|(at, _)| fits_at(at)),
                |it| it.is_match(&printed),
            );
            if is_match && regex.is_none() && scalar.text != filter.text {
                let message = format!(
                    "to kustomize, `[{}={}]` matches `{}` too",
                    filter.field, filter.text, scalar.text
                );
                let warning =
                    self.path.warning(message).related_to(field.place(), "it is changed here");
                self.warnings
                    .push(warning.help(format!("write `[{}=^{}$]`", filter.field, filter.text)));
            }
            chosen.push(is_match);
        }
        Ok(chosen)
    }

    /// What `create` puts where the `rest` of the path is to go on from.
    fn made_for(&self, rest: &[Segment]) -> Value {
        let made = match rest.first() {
            Some(Segment::Key(_)) => Value::empty_map(),
            Some(_) => Value::seq([]),
            None if self.value.as_scalar().is_some() => scalars::untagged(""),
            None => Value::empty_map(),
        };
        made.caused_by(&self.path.0)
    }

    fn field(&mut self, old: &Value) -> Result<Value> {
        self.fields_found += 1;
        let delimiter = if self.is_in_text { "" } else { &self.options.delimiter };
        if old.as_scalar().is_none() {
            if !delimiter.is_empty() {
                return Err(self.options.delimiter.error("a `delimiter` is only for a scalar"));
            }
            return unshared(self.value);
        }
        let mut text = raw_text(self.value).to_owned();
        if !delimiter.is_empty() {
            let mut parts: Vec<&str> = raw_text(old).split(delimiter).collect();
            match usize::try_from(self.options.index) {
                Err(_) => parts.insert(0, &text),
                Ok(at) if at < parts.len() => parts[at] = &text,
                Ok(_) => parts.push(&text),
            }
            text = parts.join(delimiter);
        }
        let new = scalars::in_type_of(old, &text).caused_by(self.value);
        let is_string = |value| matches!(Typed::of(value, false), Ok(Typed::Str(_)));
        if self.value.as_scalar().is_none() {
            self.warnings.push(self.path.warning(
                "kustomize cannot put a map or a list in the place of a scalar, and empties it",
            ));
        } else if raw_text(old).is_empty()
            && is_string(self.value)
            && !is_string(&new)
            && !self.path.starts_with("metadata.annotations.")
        {
            let warning = self.path.warning(
                "kustomize makes this field with no quotes, so the value is no longer a string",
            );
            self.warnings.push(warning.help("give the resource the field, with any string in it"));
        }
        Ok(self.overwritten.note(old, new))
    }

    /// Goes on inside a string that holds YAML or JSON, and gives the string as kustomize rewrites it.
    fn in_text(&mut self, string: &Value, segments: &[Segment]) -> Result<Value> {
        let unreadable = |_| {
            self.path
                .error("this path goes into a text that is no YAML or JSON")
                .related_to(string.place(), "the text is here")
        };
        let text = raw_text(string);
        let tree = yaml::parse(text).map_err(unreadable)?;
        let root = tree
            .root()
            .filter(|it| it.is_map() || it.is_seq())
            .ok_or_else(|| unreadable(Report::error("")))?;
        let old = Value::of(root, Reading::Core).map_err(unreadable)?;
        let was_in_text = std::mem::replace(&mut self.is_in_text, true);
        let new = self.below(&old, segments, None)?.unwrap_or(old);
        self.is_in_text = was_in_text;
        let rewritten = if text.trim_start().starts_with(['{', '[']) {
            json::to_text(&new, text.contains('\n') && text.contains("  "))?
        } else {
            let edited =
                reconcile(&tree, &without_tags(&new)?, Layout::default()).map_err(unreadable)?;
            in_kustomize_style(edited.as_ref().map_or(text, |it| it.text())).map_err(unreadable)?
        };
        Ok(scalars::in_type_of(string, &rewritten).caused_by(self.value))
    }
}

/// A copy that has no node in common with a label that several places share.
fn unshared(value: &Value) -> Result<Value> {
    if value.as_read().is_some() {
        return Ok(value.clone());
    }
    let copy = with_children(value, |_, child| unshared(child).map(Some))?;
    Ok(copy.unwrap_or_else(|| value.with_data(value.data().clone())))
}

fn without_tags(value: &Value) -> Result<Value> {
    let mut value = with_children(value, |_, child| without_tags(child).map(Some))?
        .unwrap_or_else(|| value.clone());
    if value.notes().tag.as_ref().is_some_and(|tag| tag == "?" || tag.starts_with("!!")) {
        value.notes_mut().tag = None;
    }
    Ok(value)
}

fn in_kustomize_style(text: &str) -> Result<String> {
    let options = format::Options::default().with([("style", "kustomize")])?;
    Ok(match format::format(text, &options)?.outcome {
        Outcome::Changed(formatted) => formatted.trim().to_owned(),
        _ => text.trim().to_owned(),
    })
}
