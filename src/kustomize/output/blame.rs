//! From a place in the output to the place in the sources that set it.

use std::fmt::Write;

use super::Printed;
use crate::text::{self, Place};
use crate::yaml::{Kind, Origin, Value};

impl Printed {
    /// The origin of what a finding about `field` points at, which starts at `offset`. A key stands
    /// for its collection, which may be from elsewhere.
    pub fn origin_of_field(
        &self,
        offset: usize,
        field: &str,
        is_about_value: bool,
    ) -> Option<&Origin> {
        let first = self.marks.partition_point(|(start, _)| *start < offset);
        let last = self.marks.partition_point(|(start, _)| *start <= offset).checked_sub(1)?;
        let (_, innermost) = &self.marks[last];
        let is_key = self.text[offset..text::line_end(&self.text, offset)].ends_with(':');
        if first < last && innermost.text().is_none_or(|key| !field.ends_with(key)) {
            // It is a list's item, which starts where its first key does.
            return self.origin_of_mark(last - 1);
        }
        self.origin_of_mark(
            last + usize::from(is_key && is_about_value && last + 1 < self.marks.len()),
        )
    }

    /// A key that kustomize's own bookkeeping made has no origin, and takes that of its content.
    fn origin_of_mark(&self, at: usize) -> Option<&Origin> {
        let (before, from) = self.marks.split_at(at);
        from.iter().take(4).chain(before.iter().rev()).find_map(|(_, value)| value.origin())
    }

    /// The text, with each line after the place that set it.
    pub fn blamed(&self) -> String {
        let lines: Vec<(String, &str)> = text::lines_from(&self.text, 0)
            .filter(|(start, _)| *start < self.text.len())
            .map(|(start, line)| {
                let place = self.place_of_line(start, start + line.len());
                (place.map(|it| it.to_string()).unwrap_or_default(), line)
            })
            .collect();
        let width = lines.iter().map(|(place, _)| place.chars().count()).max().unwrap_or(0);
        let mut blamed = String::new();
        for (place, line) in lines {
            _ = writeln!(blamed, "{place:width$} | {line}");
        }
        blamed
    }

    fn place_of_line(&self, start: usize, end: usize) -> Option<Place> {
        let at = self.marks.partition_point(|(offset, _)| *offset <= end).checked_sub(1)?;
        let (offset, value) = &self.marks[at];
        let mut place = self.origin_of_mark(at)?.place()?;
        if *offset < start && self.text[*offset..].starts_with('|') && is_literal(value) {
            place.line += text::count_lines(&self.text[*offset..start]);
        }
        Some(place)
    }
}

/// Whether its lines are those of its source, one for one.
fn is_literal(value: &Value) -> bool {
    value.as_read().is_some_and(|origin| origin.node().kind() == Kind::Literal)
}
