//! Telling a merge which of a Kptfile's steps are the same.
//!
//! A step with no `name` is known by its function, whatever the registry and version. It is given a
//! name for the length of the merge:
//!
//! ```yaml
//! - image: example.com/set-labels:v2
//!   name: yamlkeep-step-5f0c8a
//! ```

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::fast::FixedState;
use regex::Regex;

use super::yaml_file::YamlFile;
use crate::diagnostic::{Report, Result};
use crate::merge::Sides;
use crate::text::Source;
use crate::value::Value;

const PREFIX: &str = "yamlkeep-step-";

pub fn add_names(kptfiles: Sides<&YamlFile>) -> Result<Sides<Vec<u8>>> {
    let mut values = kptfiles.map(YamlFile::value).all_ok()?;
    for list in ["mutators", "validators"] {
        let steps =
            values.as_ref().map(|it| it.at(&["pipeline", list]).map_or(&[][..], Value::items));
        let Some(names) = names_for(steps) else { continue };
        let Sides { base, ours, theirs } = &mut values;
        for (value, names) in [base, ours, theirs].into_iter().zip(names.all()) {
            let Some(steps) = value.get_mut("pipeline").and_then(|it| it.get_mut(list)) else {
                continue;
            };
            for (step, name) in steps.children_mut().zip(names) {
                if step.is_map() && step.get("name").is_none() {
                    step.set(&["name"], Value::string(name));
                }
            }
        }
    }
    Ok(Sides {
        base: kptfiles.base.with_value(&values.base)?,
        ours: kptfiles.ours.with_value(&values.ours)?,
        theirs: kptfiles.theirs.with_value(&values.theirs)?,
    })
}

/// `None` if two steps of one side cannot be told apart.
fn names_for(steps: Sides<&[Value]>) -> Option<Sides<Vec<String>>> {
    let mut repeated = HashSet::default();
    for steps in steps.all() {
        let mut seen = HashSet::default();
        repeated.extend(unnamed(steps).map(function_of).filter(|it| !seen.insert(*it)));
    }
    let name_of = |step: &Value| {
        let function = function_of(step);
        let config = if repeated.contains(function) { step.text_at(&["configPath"]) } else { "" };
        format!("{PREFIX}{:x}", FixedState::default().hash_one((function, config)))
    };
    let are_distinct = steps.all().into_iter().all(|steps| {
        let mut seen = HashSet::default();
        unnamed(steps).all(|step| seen.insert(name_of(step)))
    });
    are_distinct.then(|| steps.map(|steps| steps.iter().map(name_of).collect()))
}

fn unnamed(steps: &[Value]) -> impl Iterator<Item = &Value> {
    steps.iter().filter(|step| step.get("name").is_none())
}

fn function_of(step: &Value) -> &str {
    let image = step.text_at(&["image"]);
    if image.is_empty() {
        return step.text_at(&["exec"]);
    }
    let last = image.rsplit('/').next().unwrap_or(image);
    last.split([':', '@']).next().unwrap_or(last)
}

/// This goes by the text, because a file with markers cannot be parsed.
pub fn remove_names(merged: Vec<u8>) -> Result<Vec<u8>> {
    let source = Source::decode(merged)?;
    let entry = format!(r#"["']?name["']?: *["']?{PREFIX}[0-9a-f]+["']?"#);
    let with_separator =
        Regex::new(&format!(r"(?m)\n *{entry}$|,\s*{entry}")).map_err(Report::bug)?;
    let text = with_separator.replace_all(source.text(), "");
    if text.contains(PREFIX) {
        return Err(Report::bug("a step would keep a name that it was given for the merge"));
    }
    Ok(source.encode(text.into_owned()))
}
