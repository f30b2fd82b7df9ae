//! Large streams, cut at `---` and formatted in parallel.
//!
//! Each part is parsed, printed, checked and forgotten while it is still in the cache. The `auto`
//! options need the habits of the whole file, which are not known until the end, so those of the first
//! parts stand in for them. If that guess proves wrong, the work is done again.

use std::collections::BTreeMap;
use std::sync::Mutex;

use rayon::prelude::*;

use super::{Collections, Duplicates, Options, PlaceInFile, open, tidy};
use crate::text::{MAX_SIZE, PARALLEL_FROM, Span, cut_into_parts};
use crate::yaml::{Habits, Tree};

/// The duplicate keys, and the formatted text if it differs. Anything unusual gives `None` and is
/// left to the whole-file path, whose messages have the right lines.
pub(super) fn format_in_parts(
    text: &str,
    options: &Options,
) -> Option<(Duplicates, Option<String>)> {
    if text.len() <= PARALLEL_FROM || options.collections != Collections::Keep {
        return None;
    }
    let parts = cut_into_parts(text);
    if parts.len() == 1 {
        return None;
    }
    let guess = sample_habits(text, &parts, options)?;
    let mut joined = format_parts(text, &parts, options, &guess)?;
    let guessed_right = options.settled_by(&guess) == options.settled_by(&joined.habits)
        && guess.indent() == joined.habits.indent();
    if !guessed_right {
        joined = format_parts(text, &parts, options, &joined.habits)?;
    }
    Some((joined.duplicates, joined.output))
}

/// The habits of the text's first parts.
fn sample_habits(text: &str, parts: &[Span], options: &Options) -> Option<Habits> {
    const SAMPLE_SIZE: usize = 48 << 10;
    let mut habits = Habits::default();
    for span in parts.iter().take_while(|span| span.start < SAMPLE_SIZE) {
        habits.absorb(&Habits::of(&open_part(&text[span.clone()], options)?));
    }
    Some(habits)
}

/// Parses a part, unless it has a fault or a comment whose effect could reach into other parts.
fn open_part<'t>(part: &'t str, options: &Options) -> Option<Tree<'t>> {
    match open(part, options.templates) {
        Ok(Ok(tree)) if tree.exemptions().is_empty() => Some(tree),
        _ => None,
    }
}

fn format_parts<'t>(
    text: &'t str,
    parts: &[Span],
    options: &Options,
    habits: &Habits,
) -> Option<Joiner<'t>> {
    let joiner = Mutex::new(Joiner { source: text, ..Joiner::default() });
    // Taken in order, so that few finished parts wait for an earlier one.
    parts.iter().par_bridge().try_for_each(|span| {
        let tree = open_part(&text[span.clone()], options)?;
        let place = PlaceInFile { starts_file: span.start == 0, ends_file: span.end == text.len() };
        let part = FormattedPart {
            span: span.clone(),
            habits: Habits::of(&tree),
            duplicates: Duplicates::find(&tree, options.duplicate_keys),
            changed: tidy(&tree, options, habits, place).ok()?.map(Tree::into_text),
        };
        let mut joiner = joiner.lock().ok()?;
        joiner.add(part);
        if joiner.is_too_large() { None } else { Some(()) }
    })?;
    joiner.into_inner().ok()
}

struct FormattedPart {
    span: Span,
    habits: Habits,
    duplicates: Duplicates,
    changed: Option<String>,
}

/// Joins parts as they finish. That way the copying overlaps the work, and their memory is reused.
#[derive(Default)]
struct Joiner<'t> {
    source: &'t str,
    /// Where the next part to be joined starts.
    position: usize,
    waiting: BTreeMap<usize, FormattedPart>,
    habits: Habits,
    duplicates: Duplicates,
    /// `None` until some part has changed.
    output: Option<String>,
}

impl Joiner<'_> {
    fn add(&mut self, part: FormattedPart) {
        self.waiting.insert(part.span.start, part);
        while let Some(part) = self.waiting.remove(&self.position) {
            self.habits.absorb(&part.habits);
            self.duplicates.append(part.duplicates, part.span.start);
            self.position = part.span.end;
            if part.changed.is_some() && self.output.is_none() {
                let room = self.source.len() + self.source.len() / 8;
                self.output = Some(String::with_capacity(room) + &self.source[..part.span.start]);
            }
            if let Some(output) = &mut self.output {
                output.push_str(part.changed.as_deref().unwrap_or(&self.source[part.span]));
            }
        }
    }

    fn is_too_large(&self) -> bool {
        self.output.as_ref().is_some_and(|output| output.len() > MAX_SIZE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::{Outcome, format};

    #[test]
    fn parts_give_the_bytes_that_the_whole_would_even_if_the_sample_misleads() {
        let with_list = |indent: &str| format!("---\na:\n{indent}- b   # c\n\n# d\n\n");
        let no_list = "---\na: 1\n\n".repeat(PARALLEL_FROM / 8);
        let untidy = with_list("    ").replace("\n# d", "\n\n# d");
        let text = with_list("") + &no_list + &untidy.repeat(2);
        let options = Options::default();
        let sample = sample_habits(&text, &cut_into_parts(&text), &options).unwrap();
        assert_eq!(sample.wide_lists(), Some(false));

        let expected = with_list("  ") + &no_list + &with_list("  ").repeat(2);
        let formatted = format_in_parts(&text, &options).unwrap().1;
        assert!(formatted.as_deref() == expected.strip_suffix('\n'));
    }

    #[test]
    fn a_late_warning_or_error_has_its_line_in_the_file() {
        let head = "---\na: 1\n".repeat(PARALLEL_FROM / 8);
        let line = Some(2 * (PARALLEL_FROM / 8) + 1);
        let formatted = format(&(head.clone() + "a: 2\n"), &Options::default()).unwrap();
        assert_eq!(formatted.outcome, Outcome::Unchanged);
        assert_eq!(formatted.warnings[0].position.as_ref().map(|at| at.line), line);
        let error = format(&(head + "b: *x\n"), &Options::default()).unwrap_err();
        assert_eq!(error.position.as_ref().map(|at| at.line), line);
    }
}
