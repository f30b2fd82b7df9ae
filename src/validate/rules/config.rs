//! ConfigMaps, Secrets, and other small kinds that hold settings.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::de::IgnoredAny;

use super::check::{Check::*, Judge, Table};
use super::field::Field;
use super::metadata::finalizer_has_domain;
use super::syntax::*;
use crate::validate::Rule;

#[rustfmt::skip]
pub const TABLE: Table = &[
    ("core.v1.ConfigMap", &[With(config_map)]),
    ("core.v1.Secret", &[With(secret)]),
    ("core.v1.Namespace", &[]),
    ("core.v1.NamespaceSpec", &[Each("finalizers", QUALIFIED_NAME), With(namespace_finalizers)]),
    ("coordination.v1.Lease", &[]),
    ("coordination.v1.LeaseSpec", &[AtLeast("leaseDurationSeconds", 1), AtLeast("leaseTransitions", 0)]),
];

const MOST_DATA_BYTES: usize = 1 << 20;

fn config_map(judge: &mut Judge, config_map: Field) {
    let (texts, encoded) = (config_map.get("data"), config_map.get("binaryData"));
    data(judge, texts, encoded);
    let binary = encoded.index();
    texts.for_each_entry(|key, value| {
        if binary.contains_key(key) {
            judge.refuse(Rule::Duplicate, value, "`binaryData` has this key too");
        }
    });
}

fn data(judge: &mut Judge, texts: Field, encoded: Field) {
    let mut size = 0;
    texts.for_each_entry(|key, value| {
        judge.key_syntax(key, value, DATA_KEY);
        size += value.text().len();
    });
    encoded.for_each_entry(|key, value| judge.key_syntax(key, value, DATA_KEY));
    if size > MOST_DATA_BYTES {
        judge.refuse(Rule::Range, texts, "the values come to more than 1 MiB");
    }
}

fn secret(judge: &mut Judge, secret: Field) {
    data(judge, secret.get("stringData"), secret.get("data"));
    let when = "in a Secret of this type";
    match &*secret.get("type").text() {
        "kubernetes.io/tls" => {
            require_key(judge, secret, "tls.crt");
            require_key(judge, secret, "tls.key");
        }
        "kubernetes.io/basic-auth" if entry(secret, "username").is_none() => {
            require_key(judge, secret, "password");
        }
        "kubernetes.io/ssh-auth" => {
            if let Some(key) = require_key(judge, secret, "ssh-privatekey") {
                judge.require_for(key, when);
            }
        }
        "kubernetes.io/dockercfg" => require_json(judge, secret, ".dockercfg"),
        "kubernetes.io/dockerconfigjson" => require_json(judge, secret, ".dockerconfigjson"),
        "kubernetes.io/service-account-token" => {
            let annotations = secret.get("metadata").get("annotations");
            judge.require_for(annotations.get("kubernetes.io/service-account.name"), when);
        }
        _ => {}
    }
}

/// `stringData` overrides `data`. Even a null counts as being there.
fn entry<'t>(secret: Field<'t>, key: &'static str) -> Option<Field<'t>> {
    let places = [secret.get("stringData").get(key), secret.get("data").get(key)];
    places.into_iter().find(|place| place.missing.is_none())
}

fn require_key<'t>(judge: &mut Judge, secret: Field<'t>, key: &'static str) -> Option<Field<'t>> {
    let found = entry(secret, key);
    if found.is_none() {
        let message = format!("a Secret of this type needs `{key}` in `data` or `stringData`");
        judge.refuse(Rule::Required, secret.get("type"), message);
    }
    found
}

fn require_json(judge: &mut Judge, secret: Field, key: &'static str) {
    let Some(value) = require_key(judge, secret, key) else { return };
    // Go also takes bytes as a list of numbers.
    if value.node.is_seq() {
        return;
    }
    let mut json = value.text().into_owned();
    if secret.get("stringData").get(key).missing.is_some() {
        // Bad base64 has a finding of its own.
        let Ok(bytes) = BASE64_STANDARD.decode(json.replace(['\r', '\n'], "")) else { return };
        json = String::from_utf8_lossy(&bytes).into_owned();
    }
    let is_object = json.trim_start().starts_with('{') || json.trim() == "null";
    if !is_object || serde_json::from_str::<IgnoredAny>(&json).is_err() {
        judge.refuse(Rule::Format, value, "this must hold a JSON object");
    }
}

fn namespace_finalizers(judge: &mut Judge, spec: Field) {
    for finalizer in spec.get("finalizers").items() {
        finalizer_has_domain(judge, finalizer);
    }
}
