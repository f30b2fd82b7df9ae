//! Secrets in the clear, in files whose names say that SOPS has encrypted them.

use std::path::Path;

use super::{Findings, Rule};
use crate::kube::{resources_in, secrets};
use crate::text::{Report, regexes};
use crate::yaml::{self, Node, Reading};

const ENDINGS: [&str; 3] = [".sops.yaml", ".sops.yml", ".sops.json"];

/// One finding for each such Secret in `text`, which is that of `file`.
pub fn find(file: &Path, text: &str) -> Vec<Report> {
    let name = file.as_os_str().as_encoded_bytes();
    if !ENDINGS.iter().any(|it| name.ends_with(it.as_bytes())) {
        return Vec::new();
    }
    let Ok(tree) = yaml::parse(text) else { return Vec::new() };
    let mut findings = Findings::new(&[]);
    for secret in tree.roots().flat_map(resources_in).filter(|it| secrets::is_secret(*it)) {
        if let Some(value) = first_in_the_clear(secret) {
            let error = Report::error("this value is not encrypted, though the file is named as if it were")
                .help("run `sops --encrypt --in-place` on the file, and change the secret if it was pushed");
            findings.add_at_key(Rule::PlainSecret, value, error);
        }
    }
    findings.into_reports(text).into_iter().map(Report::without_excerpt).collect()
}

fn first_in_the_clear(secret: Node<'_>) -> Option<Node<'_>> {
    let mut values = Vec::new();
    for section in secrets::VALUE_KEYS {
        let fields = secret.get(section).into_iter().flat_map(|it| it.fields(Reading::Kubernetes));
        values.extend(fields.map(|(key, value)| (section, key, value)));
    }
    let is_encrypted = |value: Node<'_>| value.text().is_some_and(|it| it.starts_with("ENC["));
    // Beside values that it has encrypted, SOPS may have been told to leave some alone.
    let settings = secret.root().get("sops").filter(|_| values.iter().any(|it| is_encrypted(it.2)));
    let is_leak = |(section, key, value): &(&str, _, Node<'_>)| {
        !is_encrypted(*value)
            && value.text().is_some_and(|it| !it.is_empty())
            && settings.is_none_or(|it| would_encrypt(it, [section, AsRef::<str>::as_ref(key)]))
    };
    values.into_iter().find(is_leak).map(|(.., value)| value)
}

/// Whether the `sops` field leaves no doubt that the value below `keys` is to be encrypted.
fn would_encrypt(settings: Node<'_>, keys: [&str; 2]) -> bool {
    let setting = |name| Some(settings.text_at(&[name])).filter(|it| !it.is_empty());
    if let Some(pattern) = setting("encrypted_regex") {
        return keys.iter().any(|key| regexes::matches(key, &pattern));
    }
    setting("unencrypted_suffix")
        .is_some_and(|suffix| !keys.iter().any(|it| it.ends_with(&*suffix)))
}
