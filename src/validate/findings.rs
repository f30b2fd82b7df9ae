//! Collecting what is wrong with the resources of one text.

use super::Rule;
use crate::diagnostic::{Code, Report};
use crate::kube::secrets;
use crate::syntax::Node;
use crate::text;
use crate::value::Path;

pub struct Findings<'a> {
    disabled: &'a [Rule],
    found: Vec<Found>,
    /// Whether the resource that is being checked is a Secret.
    is_in_secret: bool,
}

struct Found {
    report: Report,
    /// Lines are counted once, at the end.
    offset: usize,
    is_in_secret: bool,
}

impl<'a> Findings<'a> {
    pub fn new(disabled: &'a [Rule]) -> Findings<'a> {
        Findings { disabled, found: Vec::new(), is_in_secret: false }
    }

    /// Says which resource the next findings are about.
    pub fn enter(&mut self, resource: Node<'_>) {
        self.is_in_secret = secrets::is_secret(resource);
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
            let report = report.coded(Code::Rule(rule.name())).in_field(field);
            self.found.push(Found {
                report,
                offset: place.start(),
                is_in_secret: self.is_in_secret,
            });
        }
    }

    /// One for each field and place: a value of the wrong type breaks other rules as well, and an
    /// anchor's text is checked at each of its uses.
    pub fn into_reports(mut self, text: &str) -> Vec<Report> {
        self.found.sort_by(|a, b| (a.offset, &a.report.field).cmp(&(b.offset, &b.report.field)));
        self.found.dedup_by(|a, b| a.offset == b.offset && a.report.field == b.report.field);
        let (mut line, mut counted) = (1, 0);
        let mut reports = Vec::with_capacity(self.found.len());
        for Found { report, offset, is_in_secret } in self.found {
            line += text::count_lines(&text[counted..offset]);
            counted = offset;
            let report = report.at_line(text, offset, line);
            reports.push(if is_in_secret { report.without_excerpt() } else { report });
        }
        reports
    }
}
