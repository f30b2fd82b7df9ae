//! Collecting what is wrong with the resources of one text.

use std::cmp::Reverse;

use super::Rule;
use crate::text::{Code, Positions, Report, Severity};
use crate::yaml::{Node, NodeId, Path};

pub struct Findings<'a> {
    disabled: &'a [Rule],
    pub(super) found: Vec<Found>,
}

pub(super) struct Found {
    pub rule: Rule,
    /// The key or value that was judged.
    pub about: Option<NodeId>,
    pub report: Report,
    /// Lines are counted once, at the end.
    offset: usize,
}

impl<'a> Findings<'a> {
    pub fn new(disabled: &'a [Rule]) -> Findings<'a> {
        Findings { disabled, found: Vec::new() }
    }

    /// A finding about a value. It points at a scalar itself, and at the key of a collection.
    pub fn add(&mut self, rule: Rule, value: Node<'_>, report: Report) {
        let place =
            if value.kind().is_block_collection() { value.key().unwrap_or(value) } else { value };
        self.keep(rule, Some(value.id()), place.start(), report.in_field(value.path()));
    }

    /// A finding about the key that `value` stands under.
    pub fn add_at_key(&mut self, rule: Rule, value: Node<'_>, report: Report) {
        let key = value.key().unwrap_or(value);
        self.keep(rule, Some(key.id()), key.start(), report.in_field(value.path()));
    }

    /// A finding about a `key` that `map` lacks.
    pub fn add_below(&mut self, rule: Rule, map: Node<'_>, key: &str, report: Report) {
        self.push(rule, map.key().unwrap_or(map), map.path().with_keys(&[key]), report);
    }

    pub(super) fn push(&mut self, rule: Rule, place: Node<'_>, field: Path, report: Report) {
        self.add_at_offset(rule, place.start(), report.in_field(field));
    }

    /// A finding about text that is no value.
    pub fn add_at_offset(&mut self, rule: Rule, offset: usize, report: Report) {
        self.keep(rule, None, offset, report);
    }

    fn keep(&mut self, rule: Rule, about: Option<NodeId>, offset: usize, report: Report) {
        if !self.disabled.contains(&rule) {
            let report = report.coded(Code::Rule(rule.name()));
            self.found.push(Found { rule, about, report, offset });
        }
    }

    /// Makes warnings of what the `rules` have found.
    pub(super) fn soften(&mut self, rules: &[Rule]) {
        for found in self.found.iter_mut().filter(|it| rules.contains(&it.rule)) {
            found.report.severity = Severity::Warning;
        }
    }

    /// One for each field and place: a value of the wrong type breaks other rules as well, and an
    /// anchor's text is checked at each of its uses.
    pub fn into_reports(mut self, text: &str) -> Vec<Report> {
        self.found.sort_by_key(|it| Reverse(it.report.severity));
        self.found.sort_by(|a, b| (a.offset, &a.report.field).cmp(&(b.offset, &b.report.field)));
        self.found.dedup_by(|a, b| a.offset == b.offset && a.report.field == b.report.field);
        let mut positions = Positions::new(text);
        self.found.into_iter().map(|it| positions.place(it.report, it.offset..it.offset)).collect()
    }
}
