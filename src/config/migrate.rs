//! A first config, from another formatter's or from what a repository's files already do.

use std::path::{Path, PathBuf};

use crate::diagnostic::Result;
use crate::edit::{Layout, to_flow_yaml, to_yaml};
use crate::format::{self, Options, Outcome};
use crate::syntax::{self, Habits};
use crate::value::Value;
use crate::{files, text};

const YAMLFMT_FILES: [&str; 5] =
    [".yamlfmt", "yamlfmt.yml", "yamlfmt.yaml", ".yamlfmt.yaml", ".yamlfmt.yml"];
const PRETTIER_FILES: [&str; 10] = [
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
const SCRIPT_EXTENSIONS: [&str; 6] = ["js", "ts", "mjs", "mts", "cjs", "cts"];

/// So many files show a repository's habits as well as all would.
const MOST_SAMPLES: usize = 1000;

pub struct Draft {
    /// What the config was made from.
    pub basis: String,
    config: Value,
    /// What has no counterpart.
    pub remarks: Vec<String>,
}

impl Draft {
    fn new(basis: &str) -> Draft {
        Draft { basis: basis.to_owned(), config: Value::empty_map(), remarks: Vec::new() }
    }

    pub fn text(&self) -> String {
        to_yaml(&self.config, Layout { indent: 2, wide_lists: true })
    }

    /// Sets an option in `config`, or remarks that the other tool's `key` has no counterpart.
    fn translate(
        &mut self,
        config: &mut Value,
        key: &str,
        value: &Value,
        option: Option<(&str, &str)>,
    ) {
        match option.filter(|(name, text)| Options::default().set(name, text).is_ok()) {
            Some((name, text)) => config.set(&[name], Value::plain(text)),
            None => {
                self.remarks.push(format!("`{key}: {}` has no counterpart", to_flow_yaml(value)))
            }
        }
    }

    fn add_patterns(&mut self, key: &str, patterns: impl IntoIterator<Item = String>) {
        let old = self.config.get(key).map(|list| list.items().to_vec()).unwrap_or_default();
        let all = Value::seq(old.into_iter().chain(patterns.into_iter().map(Value::string)));
        if !all.is_blank() {
            self.config.set(&[key], all);
        }
    }
}

/// `yaml_files` are consulted only if `folder` has no other formatter's config.
pub fn draft(folder: &Path, yaml_files: &[PathBuf]) -> Result<Draft> {
    if let Some(name) = YAMLFMT_FILES.iter().find(|name| folder.join(name).is_file()) {
        let mut draft = from_yamlfmt(name, &read_data(&folder.join(name))?);
        let others = PRETTIER_FILES
            .iter()
            .filter(|name| name.starts_with('.') && folder.join(name).is_file());
        draft.remarks.extend(others.map(|name| format!("{name} is here too, and was not used")));
        return Ok(draft);
    }
    for name in PRETTIER_FILES.iter().filter(|name| folder.join(name).is_file()) {
        let data = read_data(&folder.join(name))?;
        if let Some(config) =
            if name.starts_with("package") { data.get("prettier") } else { Some(&data) }
        {
            return from_prettier(name, config, folder);
        }
    }
    let mut scripts = [".prettierrc", "prettier.config"]
        .iter()
        .flat_map(|stem| SCRIPT_EXTENSIONS.map(|extension| format!("{stem}.{extension}")));
    match scripts.find(|name| folder.join(name).is_file()) {
        Some(name) => from_prettier(&name, &Value::string("a script"), folder),
        None => Ok(from_habits(yaml_files)),
    }
}

/// Reads YAML, JSON with line comments, or TOML's top-level pairs.
fn read_data(path: &Path) -> Result<Value> {
    let source = files::read(path)?;
    let is_toml = path.extension().is_some_and(|extension| extension == "toml");
    let lines =
        source.text().lines().take_while(|line| !is_toml || !line.starts_with('[')).map(|line| {
            match line.split_once('=') {
                Some((key, value)) if is_toml => format!("{}: {}\n", key.trim(), value.trim()),
                _ if line.trim_start().starts_with("//") => "\n".to_owned(),
                _ => format!("{}\n", line.replacen(" // ", " # ", 1).replace('\t', " ")),
            }
        });
    let read = |text: String| syntax::parse(text)?.root().map_or(Ok(Value::empty_map()), Value::of);
    read(lines.collect()).map_err(|error| error.in_file(path))
}

fn fields(map: &Value) -> impl Iterator<Item = (&str, &Value)> {
    map.pairs().iter().map(|(key, value)| (key.text().unwrap_or_default(), value))
}

/// One text, or a list of them.
fn texts(value: &Value) -> Vec<String> {
    value
        .items()
        .iter()
        .chain([value])
        .filter_map(Value::text)
        .filter(|text| !text.is_empty())
        .map(str::to_owned)
        .collect()
}

fn from_yamlfmt(name: &str, source: &Value) -> Draft {
    let mut draft = Draft::new(name);
    let mut config =
        Value::map([("seq-indent", Value::plain("wide")), ("comment-gap", Value::plain(1))]);
    let formatter = source.get("formatter").cloned().unwrap_or_else(Value::empty_map);
    for (key, value) in fields(&formatter).chain(fields(source)) {
        let option = match (key, value.text().unwrap_or_default()) {
            ("indent", count) => ("indent", count),
            ("indentless_arrays", "true") => ("seq-indent", "compact"),
            ("include_document_start", "true") => ("document-start", "always"),
            ("line_ending", ending) => ("line-ending", ending),
            ("retain_line_breaks", "true")
                if formatter.text_at(&["retain_line_breaks_single"]) != "true" =>
            {
                ("max-blank-lines", "keep")
            }
            ("pad_line_comments", count) => ("comment-gap", count),
            ("force_quote_style", quotes @ ("single" | "double")) => ("quotes", quotes),
            // These are off, or ask for what we always do, or are read below.
            (_, "false" | "0") | ("type", "basic") | ("match_type", "standard" | "doublestar") => {
                continue;
            }
            (
                "retain_line_breaks"
                | "retain_line_breaks_single"
                | "scan_folded_as_literal"
                | "drop_merge_tag"
                | "trim_trailing_whitespace"
                | "eof_newline",
                _,
            ) => continue,
            (
                "doublestar" | "gitignore_excludes" | "continue_on_error" | "formatter" | "include"
                | "exclude",
                _,
            ) => continue,
            _ => ("", ""),
        };
        draft.translate(&mut config, key, value, Some(option));
    }
    draft.config = config;
    // yamlfmt's patterns start from the folder that it runs in, unlike gitignore's.
    let anchored = |pattern: String| {
        let bare = pattern.trim_start_matches("./");
        if bare.starts_with(['/', '*']) { bare.to_owned() } else { format!("/{bare}") }
    };
    for key in ["include", "exclude"]
        .into_iter()
        .filter(|_| source.text_at(&["match_type"]) != "gitignore")
    {
        let patterns = source.get(key).map(texts).unwrap_or_default();
        if !patterns.iter().any(|pattern| matches!(&**pattern, "." | "./")) {
            draft.add_patterns(key, patterns.into_iter().map(anchored));
        }
    }
    draft
}

fn from_prettier(name: &str, source: &Value, folder: &Path) -> Result<Draft> {
    let mut draft = Draft::new(name);
    let mut config = Value::map([("style", Value::plain("prettier"))]);
    if name.contains("oxfmt") {
        config.set(&["line-width"], Value::plain(100));
    }
    if !source.is_map() {
        draft.remarks.push("its options are in code, which was not run: copy tabWidth, printWidth and singleQuote by hand".to_owned());
    }
    prettier_options(&mut draft, &mut config, source);
    draft.config = config;
    let ignore_file = Some(folder.join(".prettierignore"))
        .filter(|path| path.is_file())
        .map(|path| files::read(&path))
        .transpose()?;
    let ignored = ignore_file
        .iter()
        .flat_map(|source| source.text().lines())
        .filter(|line| !text::is_blank_or_comment(line));
    draft.add_patterns(
        "exclude",
        ignored
            .map(str::to_owned)
            .chain(source.get("ignorePatterns").map(texts).unwrap_or_default()),
    );

    let mut overrides = Vec::new();
    for item in source.get("overrides").map(Value::items).unwrap_or_default() {
        let listed = |key: &str| item.get(key).map(texts).unwrap_or_default();
        let may_be_yaml = |pattern: &String| {
            pattern.contains("ml")
                || pattern.ends_with('*')
                || !pattern.rsplit('/').next().is_some_and(|name| name.contains('.'))
        };
        let patterns: Vec<String> = listed("files").into_iter().filter(may_be_yaml).collect();
        if patterns.is_empty() {
            continue;
        }
        let excluded = listed("excludeFiles").into_iter().map(|pattern| format!("!{pattern}"));
        let mut config = Value::map([(
            "files",
            Value::seq(patterns.into_iter().chain(excluded).map(Value::string)),
        )]);
        prettier_options(&mut draft, &mut config, item.get("options").unwrap_or(&Value::null()));
        overrides.extend(Some(config).filter(|config| config.pairs().len() > 1));
    }
    if !overrides.is_empty() {
        draft.config.set(&["overrides"], Value::seq(overrides));
    }
    Ok(draft)
}

fn prettier_options(draft: &mut Draft, config: &mut Value, source: &Value) {
    for (key, value) in fields(source) {
        let option = match (key, value.text().unwrap_or_default()) {
            ("printWidth", width) => Some(("line-width", width)),
            ("tabWidth", width) => Some(("indent", width)),
            ("singleQuote", single) => {
                Some(("quotes", if single == "true" { "single" } else { "double" }))
            }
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

/// The indent and list style that most files have, as a named style if those files obey it fully.
fn from_habits(yaml_files: &[PathBuf]) -> Draft {
    let sample = yaml_files.iter().step_by(yaml_files.len() / MOST_SAMPLES + 1);
    let texts: Vec<String> =
        sample.filter_map(|path| files::read(path).ok()).map(text::Source::into_text).collect();
    let habits: Vec<Habits> = texts
        .iter()
        .filter_map(|text| {
            Some(Habits::of(&format::open(text, format::Templates::Skip).ok()?.ok()?))
        })
        .collect();
    let indent = (1..=16)
        .rev()
        .max_by_key(|&indent| {
            (habits.iter().filter(|it| it.indent() == Some(indent)).count(), indent == 2)
        })
        .unwrap_or(2);
    let count = |is_wide: bool| habits.iter().filter(|it| it.wide_lists() == Some(is_wide)).count();
    let (lists, style) = match count(true).cmp(&count(false)) {
        std::cmp::Ordering::Greater => ("wide", "prettier"),
        std::cmp::Ordering::Less => ("compact", "kustomize"),
        std::cmp::Ordering::Equal => ("auto", "keep"),
    };
    let indent = indent.to_string();
    let changed = |settings: &[(&str, &str)]| {
        let options = Options::default().with(settings.iter().copied()).unwrap_or_default();
        texts
            .iter()
            .filter(|text| {
                format::format(text, &options)
                    .is_ok_and(|it| matches!(it.outcome, Outcome::Changed(_)))
            })
            .count()
    };
    let (plain, styled) =
        ([("indent", &*indent), ("seq-indent", lists)], [("style", style), ("indent", &*indent)]);
    // A few files can obey a style by chance.
    let chosen = if habits.len() >= 20 && style != "keep" && changed(&styled) <= changed(&plain) {
        styled
    } else {
        plain
    };
    Draft {
        config: Value::map(chosen.map(|(name, value)| (name, Value::plain(value)))),
        ..Draft::new(&format!("the habits of {} files", habits.len()))
    }
}
