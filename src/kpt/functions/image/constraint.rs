//! A range of versions in a step's `tag`, in Masterminds' syntax, which kpt uses.

use semver::{Version, VersionReq};

/// The alternatives, of which a version must meet one.
pub(super) struct Constraint(Vec<VersionReq>);

impl Constraint {
    /// `None` for a single version too, which is a plain tag.
    pub fn parse(text: &str) -> Option<Constraint> {
        if text.is_empty() || lenient_version(text).is_some() {
            return None;
        }
        let alternatives = text.split("||").map(|it| VersionReq::parse(&in_cargo_syntax(it)).ok());
        Some(Constraint(alternatives.collect::<Option<_>>()?))
    }

    /// The tag of the highest version that is allowed. Builds of single commits do not count.
    pub fn best(&self, tags: impl IntoIterator<Item = String>) -> Option<String> {
        let mut allowed = Vec::new();
        for tag in tags {
            if !tag.contains("-git-")
                && let Some(version) = lenient_version(&tag)
                && self.0.iter().any(|alternative| alternative.matches(&version))
            {
                allowed.push((version, tag));
            }
        }
        allowed.into_iter().max().map(|(_, tag)| tag)
    }
}

/// Such as `v1`, `0.4` and `v0.4.1-rc1`.
fn lenient_version(tag: &str) -> Option<Version> {
    let bare = tag.strip_prefix('v').unwrap_or(tag);
    let (numbers, rest) = bare.split_at(bare.find(['-', '+']).unwrap_or(bare.len()));
    let missing = 2usize.checked_sub(numbers.matches('.').count())?;
    Version::parse(&format!("{numbers}{}{rest}", ".0".repeat(missing))).ok()
}

/// `>= v0.2 <0.4` becomes `>=0.2, <0.4`, `1 - 2` becomes `>=1, <=2`, and `1.2` becomes `=1.2`.
fn in_cargo_syntax(alternative: &str) -> String {
    let text = match alternative.split_once(" - ") {
        Some((low, high)) => format!(">={} <={}", low.trim(), high.trim()),
        None => alternative.to_owned(),
    };
    let mut terms = Vec::new();
    // It may stand apart from its version.
    let mut operator = "";
    for word in text.split([' ', ',']) {
        let version = word.trim_start_matches(['<', '>', '=', '~', '^']);
        if version.len() < word.len() {
            operator = &word[..word.len() - version.len()];
        }
        if version.is_empty() {
            continue;
        }
        if operator.is_empty() && !version.contains(['x', 'X', '*']) {
            operator = "=";
        }
        terms.push(format!("{operator}{}", version.strip_prefix('v').unwrap_or(version)));
        operator = "";
    }
    terms.join(", ")
}
