//! Passwords and tokens in URLs, which no message may show.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// `text`, with `***` for what a web address in it has before its `@`, or as a token in its query.
pub fn without_credentials(text: &str) -> Cow<'_, str> {
    static CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| {
        let user = r"((?:https?|oci)://)[^/\s]+(@)";
        let token =
            r"([?&][a-z_-]*(?:token|key|secret|password|credential|sig|signature)=)[^&\s`']+";
        Regex::new(&format!("(?i){user}|{token}")).expect("the pattern is valid")
    });
    if text.contains("://") { CREDENTIAL.replace_all(text, "${1}${3}***${2}") } else { text.into() }
}
