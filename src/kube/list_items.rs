//! What tells a list's items apart, so that an item is known again after an edit.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use crate::yaml::Walkable;

/// Fields that tend to name a list's items where no schema says which do, the most telling first.
pub const IDENTITY_FIELDS: [&str; 11] = [
    "name",
    "mountPath",
    "containerPort",
    "port",
    "key",
    "id",
    "path",
    "ip",
    "host",
    "type",
    "image",
];

/// A hash that two items share if `keys` name them alike. `None` if `item` lacks the first key; later
/// ones may be left out.
pub fn item_identity<'t>(item: impl Walkable<'t>, keys: &[impl AsRef<str>]) -> Option<u64> {
    let (first, others) = keys.split_first()?;
    let mut identity = FixedState::default().hash_one(item.text_below(&[first.as_ref()])?);
    for key in others.iter().map(AsRef::as_ref) {
        let text = item.text_below(&[key]).unwrap_or_default();
        // The server fills this one in before it compares ports.
        let text = if key == "protocol" && text.is_empty() { "TCP" } else { &text };
        identity = FixedState::default().hash_one((identity, text));
    }
    Some(identity)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::{Reading, Value, parse};

    fn port(text: &str) -> Option<u64> {
        let (tree, keys) = (parse(text).unwrap(), ["port", "protocol"]);
        let node = tree.root().unwrap();
        let of_value = item_identity(&Value::of(node, Reading::Kubernetes).unwrap(), &keys);
        assert_eq!(item_identity(node, &keys), of_value);
        of_value
    }

    #[test]
    fn a_port_is_its_number_and_its_protocol_which_is_tcp_by_default() {
        let tcp = port("{port: 53, protocol: TCP}");
        for same in ["{port: 53, name: a}", "{port: 53, protocol: ~}", "{<<: {port: 53}}"] {
            assert_eq!(port(same), tcp, "{same}");
        }
        assert_ne!(port("{port: 53, protocol: UDP}"), tcp);
        assert_ne!(port("{port: 54}"), tcp);
        assert_eq!([port("{protocol: TCP}"), port("53")], [None, None]);
    }
}
