//! What `diff` found, for a terminal, a program and a pull request.

use std::fmt::Write;

use indexmap::IndexMap;

use super::console::counted;
use super::views;
use crate::edit::to_flow_yaml;
use crate::text::{self, Identity, Report};
use crate::workspace::diff::{Cause, Change, ChangeKind, ChangedRoot, Difference, FieldChange};
use crate::yaml::{Reading, Value, to_json_under};

/// Of the resources that share one change.
const MOST_NAMED: usize = 10;
const LONGEST_VALUE: usize = 200;
const MOST_LINES_OF_VALUE: usize = 40;
/// GitHub takes 65,536 characters in a comment.
const LONGEST_MARKDOWN: usize = 60_000;

pub fn text(difference: &Difference) -> String {
    let section = |(cluster, lines): (Option<&str>, String)| match cluster {
        Some(cluster) => format!("Cluster {}\n{lines}", one_line(cluster)),
        None => lines,
    };
    clusters(difference).map(section).collect::<Vec<_>>().join("\n")
}

/// All of the users' text is inside fences, where none of it is markup.
pub fn markdown(difference: &Difference) -> String {
    let mut page = format!("### yamlkeep diff\n\n{}.\n", summary(difference));
    let reports = difference.failures.iter().chain(&difference.gaps);
    let problems: String = reports.map(|it| format!("{it}\n")).collect();
    let sections = clusters(difference).map(|(cluster, lines)| match cluster {
        Some(cluster) => ("diff", format!("@@ Cluster {} @@\n{lines}", one_line(cluster))),
        None => ("diff", lines),
    });
    for (language, mut lines) in [("text", problems)].into_iter().chain(sections) {
        let room = LONGEST_MARKDOWN.saturating_sub(page.len());
        let is_cut = lines.len() > room;
        if is_cut {
            lines.truncate(text::line_start(&lines, lines.floor_char_boundary(room)));
        }
        let longest_run = lines.split(|it| it != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_run.max(2) + 1);
        if !lines.is_empty() {
            _ = write!(page, "\n{fence}{language}\n{lines}{fence}\n");
        }
        if is_cut {
            return page + "\nThe rest does not fit here. `yamlkeep diff` prints all of it.\n";
        }
    }
    page
}

pub fn summary(Difference { roots, gaps, failures, undeployed }: &Difference) -> String {
    let changes = || roots.iter().flat_map(|it| &it.changes);
    let count = |kind| changes().filter(|it| it.kind == kind).count();
    let mut summary = match roots.len() {
        0 if gaps.len() + failures.len() > 0 => "No change in what was compared".to_owned(),
        0 => "No resource changes".to_owned(),
        roots => format!(
            "{} added, {} removed and {} changed, in {}",
            counted(count(ChangeKind::Added), "resource"),
            count(ChangeKind::Removed),
            count(ChangeKind::Changed),
            counted(roots, "root"),
        ),
    };
    let hurts = |it: &&Change| it.hazard.is_some() || it.fields.iter().any(|it| it.is_immutable);
    let roots_of = |reports: &[Report]| reports.iter().map(|it| it.roots.len().max(1)).sum();
    for (count, what) in [
        (changes().filter(hurts).count(), "marked with !"),
        (roots_of(gaps), "not compared"),
        (roots_of(failures), "failed to build"),
    ] {
        if count > 0 {
            _ = write!(summary, "; {count} {what}");
        }
    }
    if !undeployed.is_empty() {
        _ = write!(summary, "; no root reads {}", counted(undeployed.len(), "changed manifest"));
    }
    summary
}

/// Each cluster's changes, with one that several resources share shown once.
fn clusters(difference: &Difference) -> impl Iterator<Item = (Option<&str>, String)> {
    difference.roots.chunk_by(|one, other| one.cluster == other.cluster).map(|roots| {
        let mut by_details: IndexMap<_, Vec<String>> = IndexMap::new();
        for root in roots {
            for change in &root.changes {
                let key = (change.kind as u8, details(change));
                by_details.entry(key).or_default().push(heading(change, root));
            }
        }
        let mut lines = String::new();
        for ((_, details), headings) in by_details {
            lines.extend(headings.iter().take(MOST_NAMED).map(String::as_str));
            if headings.len() > MOST_NAMED {
                _ = writeln!(lines, "  and {} more", headings.len() - MOST_NAMED);
            }
            lines += &details;
        }
        (roots[0].cluster.as_deref(), lines)
    })
}

fn heading(change: &Change, root: &ChangedRoot) -> String {
    let sign = match change.kind {
        ChangeKind::Added => '+',
        ChangeKind::Removed => '-',
        ChangeKind::Changed => '~',
    };
    let Identity { kind, namespace, name, .. } = &change.identity;
    let slash = if namespace.is_empty() { "" } else { "/" };
    one_line(&format!("{sign} {kind} {namespace}{slash}{name}  in {}", root.title)) + "\n"
}

fn details(change: &Change) -> String {
    let mut lines = String::new();
    if change.cause.is_some() {
        _ = writeln!(lines, "  {}", cause_note(&change.cause));
    }
    if let Some(hazard) = change.hazard {
        _ = writeln!(lines, "!   this {hazard}");
    }
    for field in &change.fields {
        lines += &field_lines(field);
        if field.is_immutable {
            lines += "!   the API server will not update this field\n";
        }
    }
    if change.is_chart {
        lines += "    (the chart's own output is not rendered)\n";
    }
    lines
}

fn field_lines(FieldChange { path, before, after, cause, .. }: &FieldChange) -> String {
    let (path, cause) = (one_line(path), cause_note(cause));
    let [old, new] =
        [before, after].map(|it| it.as_ref().and_then(Value::text).unwrap_or_default());
    if !old.trim_end().contains('\n') && !new.trim_end().contains('\n') {
        let change = match [before, after].map(|it| it.as_ref().map(short)) {
            [Some(before), Some(after)] => format!("{before} -> {after}"),
            [None, after] => format!("added {}", after.unwrap_or_default()),
            [Some(before), None] => format!("removed {before}"),
        };
        return format!("    {path}: {change}{cause}\n");
    }
    let [old, new] = [old, new].map(|text| text.split('\n').collect::<Vec<_>>());
    let mut changed = Vec::new();
    for hunk in text::changed_ranges(&old, &new) {
        changed.extend(old[hunk.removed].iter().map(|line| ('-', line)));
        changed.extend(new[hunk.added].iter().map(|line| ('+', line)));
    }
    let mut lines = format!("    {path}:{cause}\n");
    for (sign, line) in changed.iter().take(MOST_LINES_OF_VALUE) {
        _ = writeln!(lines, "{sign}     {}", shortened(one_line(line)));
    }
    if changed.len() > MOST_LINES_OF_VALUE {
        _ = writeln!(lines, "      and {} more lines", changed.len() - MOST_LINES_OF_VALUE);
    }
    lines
}

fn cause_note(cause: &Option<Cause>) -> String {
    match cause {
        Some(Cause { place, is_old: false }) => format!("  # {place}"),
        Some(Cause { place, is_old: true }) => format!("  # was {place}"),
        None => String::new(),
    }
}

fn short(value: &Value) -> String {
    shortened(one_line(&to_flow_yaml(value)))
}

fn shortened(text: String) -> String {
    match text.char_indices().nth(LONGEST_VALUE) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}

fn one_line(text: &str) -> String {
    text::printable(text).replace('\n', "\\n")
}

pub fn json(Difference { roots, gaps, failures, undeployed }: &Difference) -> String {
    let changes =
        roots.iter().flat_map(|root| root.changes.iter().map(move |it| change_json(it, root)));
    let whole = Value::map([
        ("changes", Value::seq(changes)),
        ("not-compared", Value::seq(gaps.iter().map(views::json))),
        ("undeployed", Value::seq(undeployed.iter().map(Value::string))),
        ("failed", Value::seq(failures.iter().map(views::json))),
    ]);
    to_json_under(Reading::Kubernetes, &whole, Some(2)) + "\n"
}

fn change_json(change: &Change, root: &ChangedRoot) -> Value {
    let word = match change.kind {
        ChangeKind::Added => "added",
        ChangeKind::Removed => "removed",
        ChangeKind::Changed => "changed",
    };
    let field = |field: &FieldChange| {
        let sides = [("before", &field.before), ("after", &field.after)];
        let mut entries = vec![("path", Value::string(&field.path))];
        entries.extend(sides.into_iter().filter_map(|(name, value)| Some((name, value.clone()?))));
        entries.push(("immutable", Value::plain(field.is_immutable)));
        entries.push(("source", cause_json(&field.cause)));
        Value::map(entries)
    };
    Value::map([
        ("root", Value::string(&root.name)),
        ("cluster", root.cluster.as_ref().map_or_else(Value::null, Value::string)),
        ("kind", Value::string(&change.identity.kind)),
        ("namespace", Value::string(&change.identity.namespace)),
        ("name", Value::string(&change.identity.name)),
        ("change", Value::string(word)),
        ("fields", Value::seq(change.fields.iter().map(field))),
        ("source", cause_json(&change.cause)),
        ("hazard", change.hazard.map_or_else(Value::null, Value::string)),
        ("chart", Value::plain(change.is_chart)),
    ])
}

fn cause_json(cause: &Option<Cause>) -> Value {
    let Some(Cause { place, is_old }) = cause else { return Value::null() };
    Value::map([
        ("path", Value::string(&place.file)),
        ("line", Value::plain(place.line)),
        ("side", Value::string(if *is_old { "old" } else { "new" })),
    ])
}
