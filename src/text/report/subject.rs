//! The resource that a report is about.

use std::fmt;

use serde::{Deserialize, Serialize};

/// All that a function's result can say of its resource. Other reports leave it empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Subject {
    pub resource: Option<Identity>,
    /// The resource's file, from its package.
    pub path: String,
    /// Which of that file's resources it is.
    pub index: usize,
    pub current_value: String,
    pub proposed_value: String,
    pub tags: Vec<(String, String)>,
}

/// What tells one resource from another. A part that it lacks is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Identity {
    pub api_version: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

impl Identity {
    /// What makes two the same resource. A server holds one object for all the versions of its API.
    pub fn key(&self) -> [&str; 4] {
        [self.group(), &self.kind, &self.namespace, &self.name]
    }

    pub fn group(&self) -> &str {
        group_of(&self.api_version)
    }

    pub fn version(&self) -> &str {
        group_and_version(&self.api_version).1
    }
}

/// Empty for the core group.
pub fn group_of(api_version: &str) -> &str {
    group_and_version(api_version).0
}

pub fn group_and_version(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts: Vec<&str> = vec![&self.api_version, &self.kind, &self.namespace, &self.name];
        parts.retain(|part| !part.is_empty());
        f.write_str(&parts.join("/"))
    }
}
