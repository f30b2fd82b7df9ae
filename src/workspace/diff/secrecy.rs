//! Keeps Secrets' values out of a diff, which ends up in a pull request.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::kube::secrets::{HIDDEN, VALUE_KEYS};
use crate::yaml::Value;

/// A shorter value is in too many others by chance.
const SHORTEST_SOUGHT: usize = 6;
/// SOPS's ciphertext, and a Secret's text, as in `last-applied-configuration`.
const SIGNS: [&str; 4] = ["ENC[", "kind: Secret", r#""kind":"Secret""#, r#""kind": "Secret""#];

/// The values of some Secrets, which a replacement or a var may have copied anywhere.
pub(super) struct Secrets(Vec<String>);

/// A template or a policy may hold a Secret among its own fields. A mere reference to one has no
/// `metadata`.
pub(super) fn holds_secret_values(map: &Value) -> bool {
    map.text_at(&["kind"]) == "Secret"
        && VALUE_KEYS.iter().chain(&["metadata"]).any(|key| map.get(key).is_some())
}

/// A misspelt `stringData`, or a line that has lost its indent, puts values under any key.
pub(super) fn may_hold_values(key: &str) -> bool {
    !matches!(key, "apiVersion" | "kind" | "metadata" | "type" | "immutable")
}

impl Secrets {
    pub fn among<'v>(resources: impl Iterator<Item = &'v Value>) -> Secrets {
        let mut values = Vec::new();
        for secret in resources.filter(|it| holds_secret_values(it)) {
            let maps = VALUE_KEYS.iter().filter_map(|key| secret.get(key));
            for text in maps.flat_map(Value::pairs).filter_map(|(_, value)| value.text()) {
                let decoded = BASE64_STANDARD.decode(text.replace('\n', "")).unwrap_or_default();
                values.extend(String::from_utf8(decoded));
                values.push(text.to_owned());
            }
        }
        values.iter_mut().for_each(|it| *it = it.trim().to_owned());
        values.retain(|it| it.len() >= SHORTEST_SOUGHT);
        // One may be part of another.
        values.sort_unstable_by(|one, other| (other.len(), other).cmp(&(one.len(), one)));
        values.dedup();
        Secrets(values)
    }

    /// `value`, as it may be shown.
    pub fn masked(&self, value: &Value) -> Value {
        if let Some(text) = value.text() {
            if SIGNS.iter().any(|sign| text.contains(sign)) {
                return Value::string(HIDDEN);
            }
            let held = self.0.iter().filter(|secret| text.contains(*secret));
            let masked = held.fold(text.to_owned(), |text, secret| text.replace(secret, HIDDEN));
            return if masked == text { value.clone() } else { Value::string(masked) };
        }
        let mut masked = value.clone();
        masked.children_mut().for_each(|child| *child = self.masked(child));
        if holds_secret_values(value) {
            let keys = value.pairs().iter().filter_map(|(key, _)| key.text());
            keys.filter(|it| may_hold_values(it))
                .for_each(|it| masked.set(&[it], Value::string(HIDDEN)));
        }
        masked
    }
}
