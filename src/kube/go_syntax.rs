//! Good YAML 1.2 that the Go parser in kubectl and kustomize refuses, or reads as other data.

use crate::text::Report;
use crate::yaml::{Kind, Node, Walkable};

/// Each such node below `root`, with a report that has no place yet: an error where Go refuses the
/// text, and a warning where it reads something else.
pub fn misread_by_go(root: Node<'_>) -> impl Iterator<Item = (Node<'_>, Report)> {
    let mut brackets_end = 0;
    let is_json = std::cell::LazyCell::new(move || root.is_json());
    root.descendants().filter_map(move |node| {
        let report = match node.kind() {
            _ if node.anchor().is_some_and(|name| !is_anchor_name(name)) => {
                Report::error("kubectl and kustomize refuse this anchor's name")
                    .help("use only letters, digits, `-` and `_`")
            }
            Kind::FlowMap | Kind::FlowSeq => {
                brackets_end = brackets_end.max(node.end());
                return None;
            }
            Kind::Plain if merges_no_map(node) => {
                Report::error("kubectl and kustomize need a map, or a list of maps, after `<<`")
            }
            Kind::Plain if node.start() < brackets_end => plain_in_brackets(node)?,
            Kind::DoubleQuoted if escapes_slash(node.source()) && !*is_json => {
                Report::error("kubectl and kustomize refuse the escape `\\/`")
                    .help("write `/`, or `\\\\/` to keep the backslash")
            }
            _ => return None,
        };
        Some((node, report))
    })
}

fn is_anchor_name(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
}

fn merges_no_map(node: Node<'_>) -> bool {
    if !node.is_merge_key() || !node.is_key() {
        return false;
    }
    let value = node.tree().node(node.next_id());
    let is_empty_list = value.is_seq() && value.items().next().is_none();
    !is_empty_list && value.merge_sources().next().is_none()
}

fn escapes_slash(source: &str) -> bool {
    source.contains("\\/") && source.replace("\\\\", "").contains("\\/")
}

/// To Go, a `?` is always an indicator here, and a `:` ends a key only before white space.
fn plain_in_brackets(node: Node<'_>) -> Option<Report> {
    let after = node.tree().text().as_bytes()[node.end()..].trim_ascii_start();
    let report = match (node.bytes(), after) {
        ([b'?', ..], _) => Report::warning("kubectl and kustomize read this as a map's key"),
        ([b':', ..], _) => Report::error("in brackets, kubectl and kustomize refuse a leading `:`"),
        (text, _) if text.contains(&b'?') => {
            Report::error("in brackets, kubectl and kustomize refuse a `?`")
        }
        (_, [b':', b',' | b']' | b'}', ..]) => {
            let warning =
                Report::warning("kubectl and kustomize read the `:` as part of this text");
            return Some(warning.help("put a space after the `:`, or quotes around both"));
        }
        (_, [b':', b'[' | b'{', ..]) => {
            return Some(Report::error("kubectl and kustomize need a space after this key's `:`"));
        }
        _ => return None,
    };
    Some(report.help("put it in quotes"))
}
