//! What `buildMetadata` can say of a resource: which file it is from, and what has run over it.

use std::path::{Path, PathBuf};

use super::output::{self, Printing};
use crate::host::files;
use crate::text::{Identity, Result, display_path};
use crate::yaml::Value;

pub const ORIGIN: &str = "config.kubernetes.io/origin";
pub const TRANSFORMATIONS: &str = "alpha.config.kubernetes.io/transformations";

pub struct Provenance {
    /// The resource's own file, or that of the config. In a repository, it starts from the top.
    pub file: PathBuf,
    /// A remote repository's address, and the ref that was asked for.
    pub remote: Option<(String, String)>,
    /// The generator or transformer.
    pub configured_by: Option<Identity>,
}

impl Provenance {
    /// As YAML, with local paths from `root`.
    pub fn text(&self, root: &Path) -> Result<String> {
        let file =
            if self.file.is_absolute() { &files::relative(&self.file, root) } else { &self.file };
        let file = Value::string(display_path(file));
        let (repository, reference) = self.remote.clone().unwrap_or_default();
        let remote =
            [("repo", repository), ("ref", reference)].map(|(key, it)| (key, Value::string(it)));
        let Some(by) = &self.configured_by else {
            return lines([("path", file)].into_iter().chain(remote), "");
        };
        let identity = [
            ("apiVersion", &by.api_version),
            ("kind", &by.kind),
            ("name", &by.name),
            ("namespace", &by.namespace),
        ];
        Ok(lines(remote.into_iter().chain([("configuredIn", file)]), "")?
            + "configuredBy:\n"
            + &lines(identity.map(|(key, it)| (key, Value::string(it))), "  ")?)
    }

    pub fn list_text<'p>(
        list: impl Iterator<Item = &'p Provenance>,
        root: &Path,
    ) -> Result<String> {
        let mut text = String::new();
        for provenance in list {
            for (at, line) in provenance.text(root)?.split_inclusive('\n').enumerate() {
                text.extend([if at == 0 { "- " } else { "  " }, line]);
            }
        }
        Ok(text)
    }
}

/// Each entry that has a value, in the order given.
fn lines(entries: impl IntoIterator<Item = (&'static str, Value)>, indent: &str) -> Result<String> {
    let mut text = String::new();
    for entry in entries.into_iter().filter(|(_, value)| !value.is_blank()) {
        text.extend([indent, &output::print(&Value::map([entry]), Printing::default())?.text]);
    }
    Ok(text)
}
