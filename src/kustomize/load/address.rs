//! The URLs that an entry can be.

/// Whether an entry is a URL, of a file or in a repository, and not a local path.
pub fn is_remote(entry: &str) -> bool {
    split_host(entry).is_some()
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
