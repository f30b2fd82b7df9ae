//! A config from what most of a folder's files already do.

use std::cmp::Ordering;

use super::Draft;
use crate::format::{self, Options, Outcome, Templates};
use crate::host::files;
use crate::workspace::config::ConfiguredFile;
use crate::yaml::{Habits, Value};

/// So many files show a repository's habits as well as all would.
const MOST_SAMPLES: usize = 1000;
/// Fewer files than this can obey a style by chance.
const FEWEST_FOR_A_STYLE: usize = 20;

/// The indent and list style that most files have, as a named style if those files obey it fully.
pub(super) fn draft(files: &[ConfiguredFile]) -> Draft {
    let texts = sample(files);
    let trees = texts.iter().filter_map(|text| format::open(text, Templates::Skip).ok()?.ok());
    let habits: Vec<Habits> = trees.map(|tree| Habits::of(&tree)).collect();
    let indent = commonest_indent(&habits).to_string();
    let count = |is_wide: bool| habits.iter().filter(|it| it.wide_lists() == Some(is_wide)).count();
    let (lists, style) = match count(true).cmp(&count(false)) {
        Ordering::Greater => ("wide", "prettier"),
        Ordering::Less => ("compact", "kustomize"),
        Ordering::Equal => ("auto", "keep"),
    };
    let plain = [("indent", &*indent), ("seq-indent", lists)];
    let styled = [("style", style), ("indent", &*indent)];
    let obeys_style = habits.len() >= FEWEST_FOR_A_STYLE
        && style != "keep"
        && count_changed(&texts, styled) <= count_changed(&texts, plain);
    let chosen = if obeys_style { styled } else { plain };

    let mut draft = Draft::new(&format!("the habits of {} files", habits.len()));
    draft.config = Value::map(chosen.map(|(name, value)| (name, Value::plain(value))));
    draft
}

/// The texts of some files, spread evenly over `all`.
fn sample(all: &[ConfiguredFile]) -> Vec<String> {
    let spread = all.iter().step_by(all.len() / MOST_SAMPLES + 1);
    spread.filter_map(|file| Some(files::read(&file.path).ok()?.into_text())).collect()
}

/// On a tie 2 wins, and then the narrowest.
fn commonest_indent(habits: &[Habits]) -> usize {
    let count = |indent: usize| habits.iter().filter(|it| it.indent() == Some(indent)).count();
    (1..=16).rev().max_by_key(|&indent| (count(indent), indent == 2)).unwrap_or(2)
}

fn count_changed(texts: &[String], settings: [(&str, &str); 2]) -> usize {
    let options = Options::default().with(settings).unwrap_or_default();
    let would_change = |text: &&String| {
        format::format(text, &options).is_ok_and(|it| matches!(it.outcome, Outcome::Changed(_)))
    };
    texts.iter().filter(would_change).count()
}
