//! What the configs of the catalog's functions have in common.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;

use crate::kube::fields::FieldSpec;
use crate::text::Result;
use crate::yaml::{Node, deserialize};

/// Whether a config is a ConfigMap. Otherwise it must be of one of the function's own `kinds`.
pub(super) fn is_config_map(config: Node<'_>, kinds: &[&str]) -> Result<bool> {
    match &*config.text_at(&["kind"]) {
        "ConfigMap" => Ok(true),
        kind if kinds.contains(&kind) => Ok(false),
        kind => {
            let message =
                format!("`functionConfig` must be a `ConfigMap` or `{}`, not `{kind}`", kinds[0]);
            Err(place_of(config, "kind").error(message))
        }
    }
}

/// Reads the part of a config below `key`, which may be missing.
pub(super) fn read_section<T: DeserializeOwned + Default>(
    config: Node<'_>,
    key: &str,
) -> Result<T> {
    match config.get(key) {
        Some(section) => deserialize(section),
        None => Ok(T::default()),
    }
}

/// Where an error about `key` points: at its value, or else at the map that lacks it.
pub(super) fn place_of<'t>(map: Node<'t>, key: &str) -> Node<'t> {
    map.get(key).unwrap_or(map)
}

/// The config of set-labels and set-annotations.
pub(super) struct PairsConfig {
    pub pairs: BTreeMap<String, String>,
    pub more_fields: Vec<FieldSpec>,
}

impl PairsConfig {
    /// A config of one of `kinds` has its pairs under `pairs_key`.
    pub fn read(
        config: Node<'_>,
        kinds: &[&str],
        pairs_key: &str,
        fields_key: &str,
    ) -> Result<PairsConfig> {
        let pairs_key = if is_config_map(config, kinds)? { "data" } else { pairs_key };
        Ok(PairsConfig {
            pairs: read_section(config, pairs_key)?,
            more_fields: FieldSpec::read_all(config, fields_key)?,
        })
    }
}
