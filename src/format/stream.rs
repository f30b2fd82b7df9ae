//! Large streams, cut at `---` and formatted in parallel.
//!
//! The skimmer passes the documents that are plainly tidy. The rest are parsed, printed, checked and
//! forgotten while they are still in the cache, and only what changed is kept. The `auto` options need
//! the habits of the whole file, which are not known until the end, so those of a sample stand in for
//! them. If that guess proves wrong, the work is done again.

use rayon::prelude::*;

use super::skim::Skimmer;
use super::{Collections, Duplicates, Indent, Options, PlaceInFile, Splices, open, tidy};
use crate::text::{Allowance, MAX_SIZE, PARALLEL_FROM, Span, cut_into_parts, next_start_marker};
use crate::yaml::{Habits, Tree};

/// The duplicate keys, and what changes. Anything unusual gives `None` and is left to the whole-file
/// path, whose messages have the right lines.
pub(super) fn format_in_parts(text: &str, options: &Options) -> Option<(Duplicates, Splices)> {
    if text.len() <= PARALLEL_FROM || options.collections != Collections::Keep {
        return None;
    }
    let parts = cut_into_parts(text);
    if parts.len() == 1 {
        return None;
    }
    let guess = sample_habits(text, &parts, options)?;
    let mut found = format_parts(text, &parts, options, &guess)?;
    let guessed_right = options.settled_by(&guess) == options.settled_by(&found.habits)
        && guess.indent() == found.habits.indent();
    if !guessed_right {
        found = format_parts(text, &parts, options, &found.habits)?;
    }
    let size: usize = found.splices.pieces(text).iter().map(|piece| piece.len()).sum();
    (size <= MAX_SIZE).then_some((found.duplicates, found.splices))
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

fn format_parts(text: &str, parts: &[Span], options: &Options, habits: &Habits) -> Option<Found> {
    let stream = Stream { text, options, habits, new_text: Allowance::default() };
    let found = parts.par_iter().map(|part| stream.format_part(part.clone()));
    found.try_reduce(Found::default, |earlier, later| Some(earlier.followed_by(later)))
}

struct Stream<'t> {
    text: &'t str,
    options: &'t Options,
    /// Those of the whole text, or the guess at them.
    habits: &'t Habits,
    new_text: Allowance,
}

impl<'t> Stream<'t> {
    fn format_part(&self, part: Span) -> Option<Found> {
        let mut found = Found::default();
        let Some(mut skimmer) = self.skimmer() else {
            self.print(part, &mut found)?;
            return Some(found);
        };
        let mut start = part.start;
        while start < part.end {
            if let Some((end, habits)) = skimmer.tidy_document(start) {
                found.habits.absorb(&habits);
                start = end;
            } else {
                let end = next_start_marker(self.text, start).unwrap_or(part.end);
                self.print(start..end, &mut found)?;
                start = end;
            }
        }
        Some(found)
    }

    fn skimmer(&self) -> Option<Skimmer<'t>> {
        let options = self.options.settled_by(self.habits);
        // When a file gets a new indent, a scalar's later lines may move in any of its documents.
        if self.habits.indent().is_some_and(|old| options.indent != Indent::Count(old)) {
            return None;
        }
        Skimmer::new(self.text, &options)
    }

    fn print(&self, span: Span, found: &mut Found) -> Option<()> {
        let tree = open_part(&self.text[span.clone()], self.options)?;
        found.habits.absorb(&Habits::of(&tree));
        found.duplicates.append(Duplicates::find(&tree, self.options.duplicate_keys), span.start);
        let place =
            PlaceInFile { starts_file: span.start == 0, ends_file: span.end == self.text.len() };
        if let Some(changed) = tidy(&tree, self.options, self.habits, place).ok()? {
            self.new_text.spend(changed.text().len()).ok()?;
            found.splices.push(span, changed.into_text());
        }
        Some(())
    }
}

/// What some documents in a row have, with its places in the whole text.
#[derive(Default)]
struct Found {
    habits: Habits,
    duplicates: Duplicates,
    splices: Splices,
}

impl Found {
    fn followed_by(mut self, later: Found) -> Found {
        self.habits.absorb(&later.habits);
        self.duplicates.append(later.duplicates, 0);
        self.splices.append(later.splices);
        self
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
        let formatted = format_in_parts(&text, &options).unwrap().1.apply(&text);
        assert!(formatted + "\n" == expected);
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
