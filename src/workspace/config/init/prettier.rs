//! A config from Prettier's or oxfmt's.

use std::path::Path;

use super::Draft;
use super::foreign::{self, fields, patterns_in, texts};
use crate::host::files;
use crate::text::Result;
use crate::yaml::Value;

pub(super) const FILES: [&str; 10] = [
    "package.json",
    "package.yaml",
    ".prettierrc",
    ".prettierrc.json",
    ".prettierrc.yml",
    ".prettierrc.yaml",
    ".prettierrc.json5",
    ".prettierrc.toml",
    ".oxfmtrc.json",
    ".oxfmtrc.jsonc",
];
const SCRIPT_STEMS: [&str; 2] = [".prettierrc", "prettier.config"];
const SCRIPT_EXTENSIONS: [&str; 6] = ["js", "ts", "mjs", "mts", "cjs", "cts"];

/// `None` if `folder` has no config of either.
pub(super) fn draft(folder: &Path) -> Result<Option<Draft>> {
    let Some((name, source)) = find(folder)? else { return Ok(None) };
    let mut draft = Draft::new(&name);
    let mut config = Value::map([("style", Value::plain("prettier"))]);
    if name.contains("oxfmt") {
        config.set(&["line-width"], Value::plain(100));
    }
    if !source.is_map() {
        let remark = "its options are in code, which was not run: \
                      copy tabWidth, printWidth and singleQuote by hand";
        draft.remarks.push(remark.to_owned());
    }
    translate_options(&mut draft, &mut config, &source);
    draft.config = config;

    let mut excluded = ignored_patterns(folder)?;
    excluded.extend(texts(&source, "ignorePatterns"));
    draft.set_patterns("exclude", excluded);

    let mut overrides = Vec::new();
    for item in source.get("overrides").map(Value::items).unwrap_or_default() {
        overrides.extend(translate_override(&mut draft, item));
    }
    if !overrides.is_empty() {
        draft.config.set(&["overrides"], Value::seq(overrides));
    }
    Ok(Some(draft))
}

/// The config's file name and its data, which for a script is null.
fn find(folder: &Path) -> Result<Option<(String, Value)>> {
    for name in FILES.into_iter().filter(|name| folder.join(name).is_file()) {
        let data = foreign::read(&folder.join(name))?;
        let config = if name.starts_with("package") { data.get("prettier") } else { Some(&data) };
        if let Some(config) = config {
            return Ok(Some((name.to_owned(), config.clone())));
        }
    }
    for stem in SCRIPT_STEMS {
        for extension in SCRIPT_EXTENSIONS {
            let name = format!("{stem}.{extension}");
            if folder.join(&name).is_file() {
                return Ok(Some((name, Value::null())));
            }
        }
    }
    Ok(None)
}

fn translate_options(draft: &mut Draft, config: &mut Value, source: &Value) {
    for (key, value) in fields(source) {
        let option = match (key, value.text().unwrap_or_default()) {
            ("printWidth", width) => Some(("line-width", width)),
            ("tabWidth", width) => Some(("indent", width)),
            ("singleQuote", "true") => Some(("quotes", "single")),
            ("singleQuote", _) => Some(("quotes", "double")),
            ("bracketSpacing", spacing) => Some(("brace-spacing", spacing)),
            ("endOfLine", ending) => Some(("line-ending", ending)),
            ("proseWrap", "always" | "never")
            | ("trailingComma", "none")
            | ("requirePragma" | "insertPragma" | "checkIgnorePragma", "true") => None,
            // The rest are for other languages.
            _ => continue,
        };
        draft.translate(config, key, value, option);
    }
}

fn ignored_patterns(folder: &Path) -> Result<Vec<String>> {
    let path = folder.join(".prettierignore");
    if !path.is_file() {
        return Ok(Vec::new());
    }
    Ok(patterns_in(files::read(&path)?.text()))
}

/// `None` for an override that sets nothing for YAML.
fn translate_override(draft: &mut Draft, item: &Value) -> Option<Value> {
    let mut patterns = texts(item, "files");
    patterns.retain(|pattern| may_match_yaml(pattern));
    if patterns.is_empty() {
        return None;
    }
    for excluded in texts(item, "excludeFiles") {
        patterns.push(format!("!{excluded}"));
    }
    let mut config = Value::map([("files", Value::seq(patterns.into_iter().map(Value::string)))]);
    translate_options(draft, &mut config, item.get("options")?);
    let has_options = config.pairs().len() > 1;
    if has_options { Some(config) } else { None }
}

fn may_match_yaml(pattern: &str) -> bool {
    let has_extension = pattern.rsplit('/').next().is_some_and(|name| name.contains('.'));
    pattern.contains("ml") || pattern.ends_with('*') || !has_extension
}
