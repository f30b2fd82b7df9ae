//! Comments that switch rules off for some lines.
//!
//! ```yaml
//! # yamlkeep: ignore[name] above its first entry, or its `---`: the whole document
//! kind: Job
//! # yamlkeep: ignore[unknown-field, type] the entry below, with all that it holds
//! spec:
//!   parallelism: many # yamlkeep: ignore[type] the entry on this line
//! ```

use std::cmp::Reverse;

use super::Rule;
use crate::text::{self, Code, Positions, Report, Severity, Span};
use crate::yaml::{self, Document, Kind, is_document_marker};

const OPENER: &str = "ignore[";

#[derive(Default)]
pub struct Ignores {
    /// A rule's name, with a first and a last line. Sorted, and for each rule disjoint.
    ranges: Vec<(&'static str, usize, usize)>,
    /// What is wrong with the comments themselves.
    pub faults: Vec<Report>,
}

impl Ignores {
    /// A text that is no YAML has none.
    pub fn in_text(text: &str) -> Ignores {
        let mut ignores = Ignores::default();
        let Some(document) = parse_if_marked(text, 0) else { return ignores };
        ignores.add_those_in(&document);
        // A finding can stand inside a patch that a kustomization has as text.
        for patch in document.tree().nodes().filter(|it| it.kind() == Kind::Literal) {
            if patch.key().is_some_and(|key| key.source() == "patch")
                && let Some(text) = patch.scalar()
                && let Some(inner) = parse_if_marked(&text, document.line_of(patch.start()))
            {
                ignores.add_those_in(&inner);
            }
        }
        ignores.ranges.sort_unstable();
        ignores.ranges.dedup_by(|next, kept| {
            let overlaps = next.0 == kept.0 && next.1 <= kept.2;
            if overlaps {
                kept.2 = kept.2.max(next.2);
            }
            overlaps
        });
        ignores
    }

    pub fn covers(&self, rule: &str, line: usize) -> bool {
        let after = self.ranges.partition_point(|&(name, first, _)| (name, first) <= (rule, line));
        self.ranges[..after].last().is_some_and(|&(name, _, last)| name == rule && line <= last)
    }

    fn add_those_in(&mut self, document: &Document) {
        let (tree, text) = (document.tree(), document.tree().text());
        let entries = tree.nodes().flat_map(|it| it.entries()).map(|it| it.start()..it.end());
        let mut spans: Vec<Span> = tree.roots().map(|it| it.span()).chain(entries).collect();
        spans.sort_unstable_by_key(|it| (it.start, Reverse(it.end)));
        let mut positions = Positions::new(text);
        for comment in tree.comments() {
            let Some(rules) = rules_named_by(&text[comment.clone()]) else { continue };
            let span = meant_by(&comment, &spans, text);
            let end = text[..span.end].trim_end().len().max(span.start);
            for rule in rules {
                match rule {
                    Ok(rule) => self.ranges.push((
                        rule.name(),
                        document.line_of(span.start),
                        document.line_of(end),
                    )),
                    Err(mut fault) => {
                        (fault.code, fault.severity) =
                            (Code::Rule(Rule::Ignore.name()), Severity::Warning);
                        self.faults.push(
                            positions.place(fault, comment.clone()).below(document.lines_above()),
                        );
                    }
                }
            }
        }
    }
}

fn parse_if_marked(text: &str, lines_above: usize) -> Option<Document> {
    if !text.contains(OPENER) {
        return None;
    }
    Some(Document::new(yaml::parse(text.to_owned()).ok()?, None, lines_above))
}

/// `None` for any other comment.
fn rules_named_by(comment: &str) -> Option<Vec<Result<Rule, Report>>> {
    let (_, command) =
        comment.split_once("yamlkeep:").filter(|(before, _)| before.trim_end().ends_with('#'))?;
    let Some((names, _reason)) = command.trim_start().strip_prefix(OPENER)?.split_once(']') else {
        return Some(vec![Err(Report::error("this list of rules has no `]`"))]);
    };
    let rule = |name: &str| {
        let known = Rule::ALL.iter().map(|(_, name, _)| *name);
        name.parse()
            .map_err(|_| Report::error(format!("there is no rule `{name}`")).suggest(name, known))
    };
    Some(names.split(',').map(|name| rule(name.trim())).collect())
}

/// `spans` are those of the documents and entries, each before those that it holds.
fn meant_by(comment: &Span, spans: &[Span], text: &str) -> Span {
    let (above, below) = spans.split_at(spans.partition_point(|it| it.start < comment.start));
    let line_start = text::line_start(text, comment.start);
    let before = &text[line_start..comment.start];
    let meant = if text::is_blank(before) || is_document_marker(before.as_bytes()) {
        below.first()
    } else {
        above.last().filter(|it| it.start >= line_start)
    };
    meant.unwrap_or(comment).clone()
}
