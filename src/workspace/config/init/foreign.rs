//! Reading another tool's config.

use std::path::Path;

use crate::host::files;
use crate::text::{self, Result};
use crate::yaml::{Reading, Value};

/// Reads YAML, JSON with line comments, or TOML's top-level pairs.
pub(super) fn read(path: &Path) -> Result<Value> {
    let source = files::read(path)?;
    let is_toml = path.extension().is_some_and(|extension| extension == "toml");
    let mut yaml = String::new();
    for line in source.text().lines() {
        if is_toml && line.starts_with('[') {
            break;
        }
        if is_toml && let Some((key, value)) = line.split_once('=') {
            yaml += &format!("{}: {}", key.trim(), value.trim());
        } else if !line.trim_start().starts_with("//") {
            yaml += &line.replacen(" // ", " # ", 1).replace('\t', " ");
        }
        yaml.push('\n');
    }
    let value = Value::parse(&yaml, Reading::Core).map_err(|error| error.in_file(path))?;
    Ok(value.unwrap_or_else(Value::empty_map))
}

pub(super) fn fields(map: &Value) -> impl Iterator<Item = (&str, &Value)> {
    map.pairs().iter().map(|(key, value)| (key.text().unwrap_or_default(), value))
}

/// The one text, or the list of them, that `map` has under `key`.
pub(super) fn texts(map: &Value, key: &str) -> Vec<String> {
    let Some(value) = map.get(key) else { return Vec::new() };
    let texts = value.items().iter().chain([value]).filter_map(Value::text);
    texts.filter(|text| !text.is_empty()).map(str::to_owned).collect()
}

/// The patterns in text that has `.gitignore`'s syntax.
pub(super) fn patterns_in(lines: &str) -> Vec<String> {
    lines.lines().filter(|line| !text::is_blank_or_comment(line)).map(str::to_owned).collect()
}
