//! A config from yamlfmt's.

use std::path::Path;

use super::Draft;
use super::foreign::{self, fields, texts};
use crate::text::Result;
use crate::yaml::Value;

const FILES: [&str; 5] =
    [".yamlfmt", "yamlfmt.yml", "yamlfmt.yaml", ".yamlfmt.yaml", ".yamlfmt.yml"];

/// These ask for what we always do, or are no options of the formatter.
const NEEDLESS_KEYS: [&str; 12] = [
    "retain_line_breaks",
    "retain_line_breaks_single",
    "scan_folded_as_literal",
    "drop_merge_tag",
    "trim_trailing_whitespace",
    "eof_newline",
    "doublestar",
    "gitignore_excludes",
    "continue_on_error",
    "formatter",
    "include",
    "exclude",
];

/// `None` if `folder` has no config of yamlfmt's.
pub(super) fn draft(folder: &Path) -> Result<Option<Draft>> {
    let Some(name) = FILES.iter().find(|name| folder.join(name).is_file()) else { return Ok(None) };
    let source = foreign::read(&folder.join(name))?;
    let mut draft = Draft::new(name);
    draft.config = translate_options(&mut draft, &source);
    if source.text_at(&["match_type"]) != "gitignore" {
        for key in ["include", "exclude"] {
            let patterns = texts(&source, key);
            if !patterns.iter().any(|pattern| pattern == "." || pattern == "./") {
                draft.set_patterns(key, patterns.iter().map(|pattern| anchored(pattern)).collect());
            }
        }
    }
    Ok(Some(draft))
}

fn translate_options(draft: &mut Draft, source: &Value) -> Value {
    let mut config =
        Value::map([("seq-indent", Value::plain("wide")), ("comment-gap", Value::plain(1))]);
    let formatter = source.get("formatter").cloned().unwrap_or_else(Value::empty_map);
    let keeps_one_blank_line = formatter.text_at(&["retain_line_breaks_single"]) == "true";
    for (key, value) in fields(&formatter).chain(fields(source)) {
        let option = match (key, value.text().unwrap_or_default()) {
            ("indent", count) => Some(("indent", count)),
            ("indentless_arrays", "true") => Some(("seq-indent", "compact")),
            ("include_document_start", "true") => Some(("document-start", "always")),
            ("line_ending", ending) => Some(("line-ending", ending)),
            ("retain_line_breaks", "true") if !keeps_one_blank_line => {
                Some(("max-blank-lines", "keep"))
            }
            ("pad_line_comments", count) => Some(("comment-gap", count)),
            ("force_quote_style", quotes @ ("single" | "double")) => Some(("quotes", quotes)),
            // These are off, or are yamlfmt's defaults.
            (_, "false" | "0") | ("type", "basic") | ("match_type", "standard" | "doublestar") => {
                continue;
            }
            _ if NEEDLESS_KEYS.contains(&key) => continue,
            _ => None,
        };
        draft.translate(&mut config, key, value, option);
    }
    config
}

/// yamlfmt's patterns start from the folder that it runs in, unlike gitignore's.
fn anchored(pattern: &str) -> String {
    let bare = pattern.trim_start_matches("./");
    if bare.starts_with(['/', '*']) { bare.to_owned() } else { format!("/{bare}") }
}
