//! The fixes that reports carry, as code actions.

use lsp_types::Range;
use serde_json::{Value as Json, json};

use super::diagnostics::Finding;
use super::line_index::LineIndex;
use crate::edit::to_flow_yaml;
use crate::text::{self, Code, Fix, Span};
use crate::yaml::{self, Kind, Node, Tree, Value, json_string};

struct QuickFix {
    title: String,
    span: Span,
    text: String,
}

/// Those of the findings on the lines of `range`.
pub fn quick_fixes(
    uri: &str,
    lines: &LineIndex<'_>,
    findings: &[Finding],
    range: Range,
) -> Vec<Json> {
    let tree = yaml::parse(lines.text).ok();
    let action = |finding: &Finding| {
        let QuickFix { title, span, text } = match &tree {
            Some(tree) => of_value(tree, finding),
            None => of_syntax(lines.text, finding),
        }?;
        Some(json!({
            "title": title,
            "kind": "quickfix",
            "isPreferred": true,
            "diagnostics": [finding.diagnostic],
            "edit": {"changes": {uri: [lines.edit(span, text)]}},
        }))
    };
    let wanted = range.start.line..=range.end.line;
    let near = findings.iter().filter(|it| wanted.contains(&it.diagnostic.range.start.line));
    near.filter_map(action).collect()
}

fn of_value(tree: &Tree<'_>, finding: &Finding) -> Option<QuickFix> {
    let (fix, span) = (finding.report.fix.as_ref()?, finding.span.clone()?);
    // A tag would overrule the quotes.
    let is_it = |it: &Node<'_>| it.span() == span && it.kind().is_scalar() && it.tag().is_none();
    let node = tree.nodes().find(is_it)?;
    let old = node.scalar()?;
    let (title, text) = match fix {
        Fix::Quote if node.kind() == Kind::Plain => ("Put it in quotes".into(), json_string(&old)),
        Fix::Unquote if node.kind().is_quoted() => ("Remove the quotes".into(), old.into_owned()),
        Fix::Respell { from, to } if *from == old => {
            if node.is_key() && node.parent()?.get(to).is_some() {
                return None;
            }
            let text = match node.kind() {
                Kind::DoubleQuoted => json_string(to),
                Kind::SingleQuoted => format!("'{}'", to.replace('\'', "''")),
                _ => to_flow_yaml(&Value::string(to)),
            };
            (format!("Change to `{to}`"), text)
        }
        _ => return None,
    };
    Some(QuickFix { title, span, text })
}

/// Only a fix that gets the parser past the line is offered.
fn of_syntax(text: &str, finding: &Finding) -> Option<QuickFix> {
    let start = finding.span.as_ref()?.start;
    let rest = text[start..text::line_end(text, start)].trim_end();
    let fix = match (finding.report.code, &finding.report.fix) {
        (Code::UnknownAlias, Some(Fix::Respell { from, to }))
            if rest.strip_prefix('*')?.starts_with(from) =>
        {
            let span = start + 1..start + 1 + from.len();
            QuickFix { title: format!("Change to `*{to}`"), span, text: to.clone() }
        }
        // A comment or a comma may be meant to stand inside the quotes, or after them.
        (Code::Syntax, _) if rest.starts_with(['"', '\'']) && !rest.contains(" #") => {
            if rest.ends_with(',') {
                return None;
            }
            let end = start + rest.len();
            QuickFix { title: "Close the quote".into(), span: end..end, text: rest[..1].to_owned() }
        }
        _ => return None,
    };
    let fixed = text::spliced(text, [(fix.span.clone(), &*fix.text)]);
    let is_past = yaml::parse(fixed).err().is_none_or(|it| it.line() > finding.report.line());
    is_past.then_some(fix)
}
