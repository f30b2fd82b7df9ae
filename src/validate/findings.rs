//! Collecting what is wrong with the resources of one text.

use super::Rule;
use crate::diagnostic::{Code, Report};
use crate::syntax::Node;
use crate::text;
use crate::value::Path;

pub struct Findings<'a> {
    disabled: &'a [Rule],
    /// Each with its offset. Lines are counted once, at the end.
    found: Vec<(usize, Report)>,
}

impl<'a> Findings<'a> {
    pub fn new(disabled: &'a [Rule]) -> Findings<'a> {
        Findings { disabled, found: Vec::new() }
    }

    /// A finding about a value. It points at a scalar itself, and at the key of a collection.
    pub fn add(&mut self, rule: Rule, value: Node<'_>, report: Report) {
        let place =
            if value.kind().is_block_collection() { value.key().unwrap_or(value) } else { value };
        self.push(rule, place, value.path(), report);
    }

    /// A finding about the key that `value` stands under.
    pub fn add_at_key(&mut self, rule: Rule, value: Node<'_>, report: Report) {
        self.push(rule, value.key().unwrap_or(value), value.path(), report);
    }

    /// A finding about a field that `map` lacks, perhaps some `keys` deep.
    pub fn add_below(&mut self, rule: Rule, map: Node<'_>, keys: &[&str], report: Report) {
        self.push(rule, map.key().unwrap_or(map), map.path().with_keys(keys), report);
    }

    fn push(&mut self, rule: Rule, place: Node<'_>, field: Path, report: Report) {
        if !self.disabled.contains(&rule) {
            self.found.push((place.start(), report.coded(Code::Rule(rule.name())).in_field(field)));
        }
    }

    /// One for each field and place: a value of the wrong type breaks other rules as well, and an
    /// anchor's text is checked at each of its uses.
    pub fn into_reports(mut self, text: &str) -> Vec<Report> {
        self.found.sort_by(|(one, a), (other, b)| (one, &a.field).cmp(&(other, &b.field)));
        self.found.dedup_by(|(later, a), (first, b)| later == first && a.field == b.field);
        let (mut line, mut counted) = (1, 0);
        let mut reports = Vec::with_capacity(self.found.len());
        for (offset, report) in self.found {
            line += text::count_lines(&text[counted..offset]);
            counted = offset;
            reports.push(report.at_line(text, offset, line));
        }
        reports
    }
}
