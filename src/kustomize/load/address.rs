//! The URLs that an entry can be.

use std::time::Duration;

use crate::host::git::Wanted;

const USUAL_TIMEOUT: Duration = Duration::from_secs(27);

/// Whether an entry is a URL, of a file or in a repository, and not a local path.
pub fn is_remote(entry: &str) -> bool {
    is_web(entry) || Address::parse(entry).is_some()
}

/// Whether an entry can be downloaded.
pub fn is_web(entry: &str) -> bool {
    ["http://", "https://"].iter().any(|it| without_prefix(entry, it).is_some())
}

/// A folder of a git repository, such as `https://host/team/repo//deploy?ref=v1`.
pub struct Address {
    pub wanted: Wanted,
    /// From the repository's top.
    pub path: String,
    pub timeout: Duration,
}

impl Address {
    pub fn parse(entry: &str) -> Option<Address> {
        let (entry, query) = entry.split_once('?').unwrap_or((entry, ""));
        let (host, rest) = split_host(entry)?;
        let (repository, path) = split_repository(rest, host == "file://")?;
        let parameter = |name: &str| {
            let mut pairs = url::form_urlencoded::parse(query.as_bytes());
            pairs.find(|(key, _)| key == name).map(|it| it.1).filter(|it| !it.is_empty())
        };
        let is_false = |word: &str| ["0", "f", "F", "false", "False", "FALSE"].contains(&word);
        let wanted = Wanted {
            url: host + repository,
            reference: parameter("ref").or(parameter("version")).unwrap_or_default().into(),
            has_submodules: !parameter("submodules").is_some_and(|it| is_false(&it)),
        };
        let timeout = parameter("timeout").and_then(|it| duration(&it)).filter(|it| !it.is_zero());
        Some(Address {
            wanted,
            path: path.trim_start_matches('/').to_owned(),
            timeout: timeout.unwrap_or(USUAL_TIMEOUT),
        })
    }
}

/// Seconds, or such as `1m30s`.
fn duration(text: &str) -> Option<Duration> {
    if let Ok(seconds) = text.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let (mut rest, mut seconds) = (text, 0.0);
    while !rest.is_empty() {
        let (number, after) = rest.split_at(rest.find(char::is_alphabetic)?);
        let units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0)];
        let (unit, length) = units.into_iter().find(|(unit, _)| after.starts_with(unit))?;
        seconds += number.parse::<f64>().ok()? * length;
        rest = &after[unit.len()..];
    }
    Duration::try_from_secs_f64(seconds).ok()
}

/// The repository's path on its host, and the folder's in it.
fn split_repository(path: &str, is_on_disk: bool) -> Option<(&str, &str)> {
    let segment_end = |from: usize| path[from..].find('/').map_or(path.len(), |at| from + at);
    let end = if let Some(at) = path.find("_git/") {
        segment_end(at + "_git/".len())
    } else if let Some(at) = path.find("//") {
        at
    } else if let Some(at) = path.find(".git") {
        at + ".git".len()
    } else if is_on_disk {
        path.len()
    } else {
        segment_end(path.find('/')? + 1)
    };
    (end > 0).then(|| path.split_at(end))
}

fn without_prefix<'t>(text: &'t str, prefix: &str) -> Option<&'t str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// All that comes before a repository's path, as git is to be given it, and the rest.
fn split_host(entry: &str) -> Option<(String, &str)> {
    let entry = without_prefix(entry, "git::").unwrap_or(entry);
    let mut schemes = ["ssh://", "https://", "http://", "file://"].into_iter();
    let (scheme, rest) =
        schemes.find_map(|it| Some((it, without_prefix(entry, it)?))).unwrap_or(("", entry));
    if scheme == "file://" {
        return Some((scheme.to_owned(), rest));
    }
    let is_user = |name: &str| {
        name.starts_with(|it: char| it.is_ascii_alphabetic())
            && name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-')
    };
    let user_length = rest.find('@').filter(|&at| is_user(&rest[..at])).map_or(0, |at| at + 1);
    let (user, rest) = rest.split_at(user_length);
    if let Some(path) =
        ["github.com/", "github.com:"].iter().find_map(|it| without_prefix(rest, it))
    {
        let is_ssh = scheme == "ssh://" || !user.is_empty();
        let host = if is_ssh { format!("{user}github.com:") } else { "https://github.com/".into() };
        return Some((host, path));
    }
    let end = match (scheme, user) {
        ("", "") => return None,
        ("", _) => rest.find(['/', ':'])?,
        _ => rest.find('/').unwrap_or(rest.len()),
    };
    let (host, path) = rest.split_at(rest.len().min(end + 1));
    Some((format!("{scheme}{user}{host}"), path))
}
