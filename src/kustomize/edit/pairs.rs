//! Labels and annotations.

use indexmap::IndexMap;

use super::draft::{Draft, field, field_mut, items_mut, pairs_mut};
use crate::kustomize::config::{Config, Strictness};
use crate::kustomize::kustomization::Labels;
use crate::text::{Report, Result};
use crate::yaml::{Reading, Value};

/// The map that pairs go to.
#[derive(Clone, Copy)]
pub enum Place {
    CommonAnnotations,
    CommonLabels,
    /// The first entry of `labels` that leaves selectors alone, and treats templates so.
    Labels {
        includes_templates: bool,
    },
}

impl Place {
    fn key(self) -> &'static str {
        match self {
            Place::CommonAnnotations => "commonAnnotations",
            Place::CommonLabels => "commonLabels",
            Place::Labels { .. } => "labels",
        }
    }
}

impl Draft {
    /// Each argument is `KEY:VALUE`.
    pub fn add_pairs(&mut self, place: Place, arguments: &[String], replaces: bool) -> Result<()> {
        let new: IndexMap<_, _> = arguments.iter().map(|it| pair(it)).collect::<Result<_>>()?;
        for (key, text) in new {
            let pairs = pairs_mut(self.map_at(place)?);
            match pairs.iter_mut().find(|(name, _)| is_named(name, key)) {
                Some((_, old)) if replaces => *old = Value::string(text),
                Some((name, _)) => {
                    let error = name.error(format!("`{key}` is in `{}` already", place.key()));
                    return Err(error.help("`--force` replaces it"));
                }
                None => pairs.push((Value::string(key), Value::string(text))),
            }
        }
        Ok(())
    }

    pub fn remove_pairs(&mut self, place: Place, keys: &[String], may_lack: bool) -> Result<()> {
        for key in keys {
            let pairs = field(&self.root, place.key()).map_or(&[][..], Value::pairs);
            if pairs.iter().any(|(name, _)| is_named(name, key)) {
                pairs_mut(self.map_at(place)?).retain(|(name, _)| !is_named(name, key));
            } else if !may_lack {
                return Err(self.error(format!("there is no `{key}` in `{}`", place.key())));
            }
        }
        Ok(())
    }

    fn map_at(&mut self, place: Place) -> Result<&mut Value> {
        let Place::Labels { includes_templates } = place else {
            return Ok(field_mut(&mut self.root, place.key()));
        };
        let entries = items_mut(&mut self.root, place.key());
        let read = Vec::<Labels>::read(&Value::seq(entries.clone()), Strictness::Strict)?;
        let fits =
            |it: &Labels| !it.include_selectors && it.include_templates == includes_templates;
        let at = read.iter().position(fits).unwrap_or_else(|| {
            let flag = includes_templates.then(|| ("includeTemplates", Value::plain(true)));
            entries.push(Value::map(flag));
            read.len()
        });
        Ok(field_mut(&mut entries[at], "pairs"))
    }
}

/// To kustomize, the key `on` is named `true`.
fn is_named(key: &Value, name: &str) -> bool {
    key.as_scalar().is_some_and(|it| it.key_name(Reading::Kubernetes) == name)
}

fn pair(argument: &str) -> Result<(&str, &str)> {
    let (key, text) = argument.split_once(':').unwrap_or((argument, ""));
    if key.is_empty() {
        return Err(Report::error(format!("`{argument}` is not `KEY:VALUE`")));
    }
    Ok((key, text.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(text)))
}
