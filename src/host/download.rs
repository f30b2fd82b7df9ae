//! Files by URL, through the user's own `curl`, which knows their proxies and certificates.

use std::process::Command;
use std::time::Duration;

use super::process;
use crate::text::{Code, MAX_SIZE, Report, Result, without_credentials};

const TIME_LIMIT: Duration = Duration::from_secs(120);
/// `--disable` counts only as the first, and keeps a `.curlrc` from changing the rest.
const OPTIONS: &str = "--disable --silent --show-error --fail --globoff --location --max-redirs 10 \
    --proto =http,https --proto-redir =http,https --connect-timeout 20 --config -";

/// The body of the answer to a GET. Only `http` and `https` are spoken, also after a redirect.
pub fn download(url: &str) -> Result<Vec<u8>> {
    let failure = format!("cannot download `{}`: ", without_credentials(url));
    get(url).map_err(|error| error.coded(Code::Io).prefixed(&failure))
}

fn get(url: &str) -> Result<Vec<u8>> {
    let parsed = url::Url::parse(url).map_err(|error| Report::error(error.to_string()))?;
    if !matches!(parsed.scheme(), "http" | "https") || url.contains(char::is_control) {
        return Err(Report::error("it is no http or https URL"));
    }
    let mut curl = Command::new("curl");
    curl.args(OPTIONS.split(' ')).args(["--max-filesize", &MAX_SIZE.to_string()]);
    // On stdin, the URL is no option, and the list of processes does not show its password.
    let quoted = parsed.as_str().replace('\\', r"\\").replace('"', "\\\"");
    process::output(curl, format!("url = \"{quoted}\"\n"), TIME_LIMIT)
}
