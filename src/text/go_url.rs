//! URLs as the server reads them, with Go's `ParseRequestURI`. Rust's url crate follows browsers,
//! which take other texts and rewrite what they take.

use super::regexes;

/// Any part may be empty.
#[derive(Default)]
pub struct Url<'a> {
    pub scheme: &'a str,
    /// With its port.
    pub host: &'a str,
    pub path: &'a str,
}

const SCHEME: &str = "^[A-Za-z][A-Za-z0-9+.-]*:";
const USER: &str = r"^([\w.:~!$&'()*+,;=@-]|%[[:xdigit:]]{2})*$";
const HOST: &str =
    r"^(\[[^ ]*\](:\d*)?|[^\[ #\\^`{|}][^ #\\^`{|}]*:\d*|([^\[ #\\^`{|}:][^ #\\^`{|}:]*)?|:\d*)$";
const WELL_ESCAPED: &str = "^([^%]|%[[:xdigit:]]{2})*$";

/// Takes an absolute URL, an absolute path, or `*`.
pub fn parse(text: &str) -> Option<Url<'_>> {
    if text.contains(|it: char| it.is_ascii_control()) {
        return None;
    }
    let mut url = Url::default();
    let mut rest = text.split('?').next()?;
    if regexes::matches(rest, SCHEME) {
        (url.scheme, rest) = rest.split_once(':')?;
        // Nothing is asked of the likes of `mailto:someone`.
        if !rest.starts_with('/') {
            return Some(url);
        }
        if let Some(after) = rest.strip_prefix("//") {
            let (authority, path) = after.split_at(after.find('/').unwrap_or(after.len()));
            let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
            if !regexes::matches(user, USER) || !regexes::matches(host, HOST) {
                return None;
            }
            (url.host, rest) = (host, path);
        }
    } else if !rest.starts_with('/') && text != "*" {
        return None;
    }
    url.path = rest;
    if [url.host, url.path].iter().all(|part| regexes::matches(part, WELL_ESCAPED)) {
        Some(url)
    } else {
        None
    }
}
