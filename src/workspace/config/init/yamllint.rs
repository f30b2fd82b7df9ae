//! The files that yamllint's config ignores.

use std::path::Path;

use super::foreign::{self, patterns_in, texts};
use crate::host::files;
use crate::text::Result;

const FILES: [&str; 3] = [".yamllint", ".yamllint.yaml", ".yamllint.yml"];

/// Ends a circle of configs that extend each other.
const MOST_CONFIGS: usize = 8;

pub(super) fn ignored_patterns(folder: &Path) -> Result<Vec<String>> {
    let mut patterns = Vec::new();
    let mut next = FILES.iter().map(|name| folder.join(name)).find(|path| path.is_file());
    for _ in 0..MOST_CONFIGS {
        let Some(path) = next else { break };
        let config = foreign::read(&path)?;
        for lines in texts(&config, "ignore") {
            patterns.extend(patterns_in(&lines));
        }
        // Walks honour `.gitignore` anyway, and a copy of it would go stale.
        for name in texts(&config, "ignore-from-file").iter().filter(|it| *it != ".gitignore") {
            patterns.extend(patterns_in(files::read(&folder.join(name))?.text()));
        }
        next = Some(folder.join(config.text_at(&["extends"]))).filter(|path| path.is_file());
    }
    Ok(patterns)
}
