//! Large streams, cut at `---` and formatted in parallel.
//!
//! Each part is parsed, printed, checked and forgotten while it is still in the cache. The `auto`
//! options need the habits of the whole file, which are not known until the end, so the first part's
//! stand in for them. If that guess proves wrong, the work is done again.

use std::collections::BTreeMap;
use std::sync::Mutex;

use rayon::prelude::*;

use super::{Options, Place, Survey, open, tidy};
use crate::syntax::{Habits, Tree};
use crate::text::{MAX_SIZE, Span, large_buffer};

const PART_SIZE: usize = 48 << 10;

/// Below this, threads and a second parse of the first part cost more than they save.
const LEAST_SIZE: usize = 256 << 10;

/// The survey, and the formatted text if it differs. Anything unusual gives `None` and is left to
/// the whole-file path, whose messages have the right lines.
pub(super) fn format_in_parts(text: &str, options: &Options) -> Option<(Survey, Option<String>)> {
    let spans = Some(text)
        .filter(|text| text.len() > LEAST_SIZE)
        .map(cut)
        .filter(|spans| spans.len() > 1)?;
    let open_part = |span: &Span| {
        open(&text[span.clone()], options.templates)
            .ok()?
            .ok()
            .filter(|tree| tree.exemptions().is_empty())
    };
    let format_all = |habits: &Habits| {
        let joiner = Mutex::new(Joiner { source: text, ..Joiner::default() });
        // Taken in order, so that few finished parts wait for an earlier one.
        spans.iter().par_bridge().try_for_each(|span| {
            let tree = open_part(span)?;
            let survey = Survey::of(&tree, options);
            let place = Place { starts_file: span.start == 0, ends_file: span.end == text.len() };
            let changed = tidy(&tree, options, habits, place).ok()?.map(Tree::into_text);
            let mut joiner = joiner.lock().ok()?;
            joiner.add(Finished { span: span.clone(), survey, changed });
            joiner.output.as_ref().is_none_or(|output| output.len() <= MAX_SIZE).then_some(())
        })?;
        joiner.into_inner().ok().map(|joiner| (joiner.survey, joiner.output))
    };
    let guess = Habits::of(&open_part(&spans[0])?);
    let (survey, output) = format_all(&guess)?;
    let outcome = |habits: &Habits| (options.settled_by(habits), habits.indent());
    if outcome(&guess) == outcome(&survey.habits) {
        Some((survey, output))
    } else {
        format_all(&survey.habits)
    }
}

struct Finished {
    span: Span,
    survey: Survey,
    changed: Option<String>,
}

/// Joins parts as they finish. That way the copying overlaps the work, and their memory is reused.
#[derive(Default)]
struct Joiner<'t> {
    source: &'t str,
    /// Where the next part to be joined starts.
    position: usize,
    waiting: BTreeMap<usize, Finished>,
    survey: Survey,
    /// `None` until some part has changed.
    output: Option<String>,
}

impl Joiner<'_> {
    fn add(&mut self, part: Finished) {
        self.waiting.insert(part.span.start, part);
        while let Some(Finished { span, survey, changed }) = self.waiting.remove(&self.position) {
            self.survey.absorb(survey, span.start);
            self.position = span.end;
            if changed.is_some() && self.output.is_none() {
                let room = self.source.len() + self.source.len() / 8;
                self.output = Some(
                    String::from_utf8(large_buffer(room)).unwrap_or_default()
                        + &self.source[..span.start],
                );
            }
            if let Some(output) = &mut self.output {
                output.push_str(changed.as_deref().unwrap_or(&self.source[span]));
            }
        }
    }
}

fn cut(text: &str) -> Vec<Span> {
    let (mut spans, mut start) = (Vec::new(), 0);
    while let Some(rest) = text.as_bytes().get(start + PART_SIZE..)
        && let Some(at) = memchr::memmem::find(rest, b"\n---\n")
    {
        spans.push(start..start + PART_SIZE + at + 1);
        start += PART_SIZE + at + 1;
    }
    spans.push(start..text.len());
    spans
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::{Outcome, format};

    #[test]
    fn parts_give_the_bytes_that_the_whole_would_even_if_the_first_misleads() {
        let (wide, compact) =
            ("---\na:\n    - b   # c\n\n\n# d\n\n", "---\na:\n- b   # c\n\n# d\n\n");
        let count = LEAST_SIZE / compact.len();
        let text = compact.repeat(count / 2) + &wide.repeat(count);
        let expected = "---\na:\n  - b   # c\n\n# d\n\n".repeat(count / 2 + count);
        let formatted = format_in_parts(&text, &Options::default()).unwrap().1;
        assert!(formatted.as_deref() == expected.strip_suffix('\n'));
    }

    #[test]
    fn a_late_warning_or_error_has_its_line_in_the_file() {
        let head = "---\na: 1\n".repeat(LEAST_SIZE / 8);
        let line = Some(2 * (LEAST_SIZE / 8) + 1);
        let formatted = format(&(head.clone() + "a: 2\n"), &Options::default()).unwrap();
        assert_eq!(formatted.outcome, Outcome::Unchanged);
        assert_eq!(formatted.warnings[0].position.as_ref().map(|at| at.line), line);
        let error = format(&(head + "b: *x\n"), &Options::default()).unwrap_err();
        assert_eq!(error.position.as_ref().map(|at| at.line), line);
    }
}
