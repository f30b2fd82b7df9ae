//! What a copy describes.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::{Report, Result};

/// Written `example.com/v1/Till`, or `example.com/Till` for all versions, as a CRD has them.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Subject {
    pub group: String,
    pub version: Option<String>,
    pub kind: String,
}

impl Subject {
    /// The parts come from downloads and manifests, and must not lead out of the store.
    pub fn new(group: &str, version: Option<&str>, kind: &str) -> Result<Subject> {
        let subject =
            Subject { group: group.into(), version: version.map(Into::into), kind: kind.into() };
        let is_name = |part: &str| {
            part.starts_with(|it: char| it.is_ascii_alphanumeric())
                && part.chars().all(|it| it.is_ascii_alphanumeric() || "-.".contains(it))
        };
        if ![group, kind].into_iter().chain(version).all(is_name) {
            return Err(Report::error(format!("`{subject}` is no custom resource's kind")));
        }
        Ok(subject)
    }

    /// Of a URL or a path that ends in `GROUP/KIND_VERSION.json`, as those of most catalogues do.
    pub(super) fn named_by(location: &str) -> Option<Subject> {
        let mut parts = location.split(['?', '#']).next()?.strip_suffix(".json")?.rsplit('/');
        let ((kind, version), group) = (parts.next()?.split_once('_')?, parts.next()?);
        // What follows `//` is a host.
        let is_group =
            group.contains('.') && (parts.next() != Some("") || !location.contains("://"));
        let is_version = version.strip_prefix('v')?.starts_with(|it: char| it.is_ascii_digit());
        Subject::new(group, Some(version), kind).ok().filter(|_| is_group && is_version)
    }

    pub(super) fn in_all_versions(&self) -> Subject {
        Subject { version: None, ..self.clone() }
    }

    pub(super) fn file_name(&self) -> String {
        let Subject { group, version, kind } = self;
        match version {
            Some(version) => format!("{group}/{kind}_{version}.json"),
            None => format!("{group}/{kind}.crd"),
        }
        .to_lowercase()
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.version {
            Some(version) => write!(f, "{}/{version}/{}", self.group, self.kind),
            None => write!(f, "{}/{}", self.group, self.kind),
        }
    }
}

impl From<Subject> for String {
    fn from(subject: Subject) -> String {
        subject.to_string()
    }
}

impl TryFrom<String> for Subject {
    type Error = String;

    fn try_from(text: String) -> Result<Subject, String> {
        let subject = match text.split('/').collect::<Vec<_>>()[..] {
            [group, version, kind] => Subject::new(group, Some(version), kind).ok(),
            [group, kind] => Subject::new(group, None, kind).ok(),
            _ => None,
        };
        subject.ok_or_else(|| "expected a kind such as `example.com/v1/Till`".to_owned())
    }
}
