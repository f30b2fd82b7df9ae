//! `isURL`, `url` and a URL's parts. A URL is a map here, from each of its methods to the answer.

use std::collections::HashMap;
use std::sync::Arc;

use kube_cel::cel::extractors::This;
use kube_cel::cel::objects::Key;
use kube_cel::cel::{Context, ResolveResult, Value as CelValue};

use super::failure::{refused, unsupported};
use crate::text::{go_url, regexes};

const METHODS: [&str; 6] =
    ["getScheme", "getHost", "getHostname", "getPort", "getEscapedPath", "getQuery"];

pub(super) fn register(context: &mut Context<'_>) {
    context.add_function("isURL", |text: Arc<String>| go_url::parse(&text).is_some());
    context.add_function("url", url);
    for method in METHODS {
        context.add_function(method, move |This(url): This<CelValue>| -> ResolveResult {
            let CelValue::Map(answers) = url else { return Err(unsupported(method)) };
            answers.map.get(&Key::from(method)).cloned().ok_or_else(|| unsupported(method))
        });
    }
}

fn url(text: Arc<String>) -> ResolveResult {
    let before_fragment = text.split('#').next().unwrap_or_default();
    let url = go_url::parse(&text).and(go_url::parse(before_fragment));
    let url = url.ok_or_else(|| refused("needs a URL"))?;
    let (name, port) = match url.host.rsplit_once(':') {
        Some((name, port)) if !port.ends_with(']') => (name, port),
        _ => (url.host, ""),
    };
    let scheme = url.scheme.to_lowercase();
    let mut answers = HashMap::from([
        // Two URLs are equal only if all of this is.
        ("rest", &text[scheme.len()..]),
        ("getScheme", scheme.as_str()),
        ("getHost", url.host),
        ("getHostname", name.trim_matches(['[', ']'])),
        ("getPort", port),
    ]);
    // Go would escape any other character, and we do not.
    if regexes::matches(url.path, r"^[\w/.~%:@+=,-]*$") {
        answers.insert("getEscapedPath", url.path);
    }
    Ok(answers.into())
}
