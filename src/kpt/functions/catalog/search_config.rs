//! The config of search-replace: what it looks for, and what it puts there.

use globset::{GlobBuilder, GlobSet};
use regex::Regex;
use serde::Deserialize;

use crate::kube::fields::check_depth;
use crate::text::{Result, go_regex};
use crate::yaml::{Node, Path, Reading, Spanned, deserialize, json_string};

/// In the order of upstream's message.
const KEYS: [&str; 6] =
    ["by-value", "by-file-path", "by-value-regex", "by-path", "put-value", "put-comment"];

/// An empty text is one that was not given.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Config {
    by_value: String,
    by_file_path: Spanned<String>,
    by_value_regex: Spanned<String>,
    by_path: Spanned<String>,
    put_value: String,
    put_comment: String,
}

pub(super) struct Search {
    pub value: Option<ValueMatcher>,
    pub path: Option<Path>,
    pub files: Option<GlobSet>,
    pub put_value: Option<String>,
    pub put_comment: Option<String>,
    /// A plain path with a value to put and none to match is set whether it exists or not.
    pub path_to_create: Option<String>,
}

pub(super) enum ValueMatcher {
    Equal(String),
    Regex(Regex),
}

impl Search {
    pub fn read(data: Node<'_>) -> Result<Search> {
        refuse_unknown_keys(data)?;
        let config: Config = deserialize(data)?;
        let value = config.value_matcher(data)?;
        let files = config.file_matcher(data)?;
        let Config { by_path, put_value, put_comment, .. } = config;
        check_depth(by_path.split('.').count()).map_err(|error| by_path.locate(error, data))?;
        let creates = value.is_none() && !put_value.is_empty() && !by_path.contains(['*', '[']);
        let path = given(by_path.value);
        Ok(Search {
            value,
            path: path.as_deref().map(Path::parse_search),
            files,
            put_value: given(put_value),
            put_comment: given(put_comment),
            path_to_create: if creates { path } else { None },
        })
    }
}

impl Config {
    fn value_matcher(&self, data: Node<'_>) -> Result<Option<ValueMatcher>> {
        if self.by_value_regex.is_empty() {
            return Ok(given(self.by_value.clone()).map(ValueMatcher::Equal));
        }
        let regex = go_regex::compile(&self.by_value_regex).map_err(|error| {
            self.by_value_regex.error(data, format!("`by-value-regex` is invalid: {error}"))
        })?;
        if !self.by_value.is_empty() {
            return Err(data.error(r#"only one of ["by-value", "by-value-regex"] can be provided"#));
        }
        Ok(Some(ValueMatcher::Regex(regex)))
    }

    fn file_matcher(&self, data: Node<'_>) -> Result<Option<GlobSet>> {
        if self.by_file_path.is_empty() {
            return Ok(None);
        }
        let invalid = |error: globset::Error| {
            self.by_file_path.error(data, format!("`by-file-path` is invalid: {}", error.kind()))
        };
        let glob = GlobBuilder::new(&self.by_file_path).literal_separator(true).build();
        // Unlike a single matcher, a set has an error for a pattern that is too large to compile.
        Ok(Some(GlobSet::new([glob.map_err(invalid)?]).map_err(invalid)?))
    }
}

/// As `deny_unknown_fields` would, but in upstream's words.
fn refuse_unknown_keys(data: Node<'_>) -> Result<()> {
    for (key, value) in data.fields(Reading::Core) {
        if !KEYS.contains(&&*key) {
            let known = KEYS.map(json_string).join(" ");
            let message =
                format!("invalid matcher {}, must be one of [{known}]", json_string(&key));
            return Err(value.key().unwrap_or(value).error(message).suggest(&key, KEYS));
        }
    }
    Ok(())
}

fn given(text: String) -> Option<String> {
    if text.is_empty() { None } else { Some(text) }
}
