//! Patterns of paths, as Go has them: `*`, `?` and `[a-z]`, none of which passes a `/`.

use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};

use crate::text::{Report, Result};

pub fn matcher(pattern: &str) -> Result<GlobMatcher> {
    let mut simple = pattern.replace('{', "[{]").replace('}', "[}]");
    while simple.contains("**") {
        simple = simple.replace("**", "*");
    }
    match GlobBuilder::new(&simple).literal_separator(true).build() {
        Ok(glob) => Ok(glob.compile_matcher()),
        Err(error) => Err(Report::error(format!("`{pattern}` is no pattern: {}", error.kind()))),
    }
}

/// The paths that exist and match, in order. Only a name that starts with a dot finds hidden files.
pub fn expand(pattern: &str) -> Result<Vec<String>> {
    let is_pattern = |text: &str| text.contains(['*', '?', '[']);
    if !is_pattern(pattern) {
        return Ok(Vec::from_iter(Path::new(pattern).exists().then(|| pattern.to_owned())));
    }
    let is_hidden = |path: &str| path.rsplit('/').next().is_some_and(|it| it.starts_with('.'));
    // Each ends in a slash, unless it is the current folder.
    let mut found = vec![if pattern.starts_with('/') { "/" } else { "" }.to_owned()];
    for part in pattern.split('/').filter(|it| !matches!(*it, "" | ".")) {
        let matcher = matcher(part)?;
        let mut deeper = Vec::new();
        for folder in &found {
            let mut names = vec![part.to_owned()];
            if is_pattern(part) {
                let entries = Path::new(".").join(folder).read_dir().into_iter().flatten();
                names = entries.filter_map(|it| it.ok()?.file_name().into_string().ok()).collect();
                names.retain(|name| matcher.is_match(name));
                names.sort();
            }
            deeper.extend(names.iter().map(|name| format!("{folder}{name}/")));
        }
        found = deeper;
    }
    let paths = found.iter().map(|path| path.trim_end_matches('/').to_owned());
    Ok(paths
        .filter(|it| Path::new(it).exists() && (is_hidden(pattern) || !is_hidden(it)))
        .collect())
}
