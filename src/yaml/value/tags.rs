//! Tags. Those of the core schema, such as `!!str`, only give a type. Any other is part of the data.

use super::{Data, Type, Value};
use crate::yaml::syntax::Node;

const STANDARD_PREFIX: &str = "tag:yaml.org,2002:";

impl Node<'_> {
    /// A tag that is not one of the core schema's, spelt so that it needs no directive.
    #[inline]
    pub fn custom_tag(self) -> Option<String> {
        let (tag, written) = (self.full_tag()?, self.tag()?);
        if is_core_tag(&tag) {
            return None;
        }
        let is_standard = written
            .strip_prefix("!!")
            .is_some_and(|name| tag.strip_prefix(STANDARD_PREFIX) == Some(name));
        let is_local = *written == tag && !written[1..].contains('!');
        if written.starts_with("!<") || is_standard || is_local {
            Some(written.to_owned())
        } else {
            Some(format!("!<{}>", percent_encode(&tag)))
        }
    }

    /// Whether the node's tag only restates a type.
    pub fn has_core_tag(self) -> bool {
        self.full_tag().is_some_and(|tag| is_core_tag(&tag))
    }

    /// Whether the author has tagged the node as a string.
    pub fn has_string_tag(self) -> bool {
        self.full_tag().is_some_and(|tag| Type::of_tag(&tag) == Some(Type::Str))
    }
}

impl Value {
    /// Spells every tag in full, so that no `%TAG` directive can give it another meaning.
    pub fn spell_out_tags(&mut self) {
        if let Some(tag) = self.notes().tag.as_deref().map(verbatim) {
            self.notes_mut().tag = Some(tag);
        }
        match self.data_mut() {
            Data::Scalar(_) => {}
            Data::Seq(items) => items.iter_mut().for_each(Value::spell_out_tags),
            Data::Map(pairs) => {
                for (key, value) in pairs {
                    key.spell_out_tags();
                    value.spell_out_tags();
                }
            }
        }
    }
}

pub fn same_tag(one: Option<&str>, other: Option<&str>) -> bool {
    one == other || one.map(verbatim) == other.map(verbatim)
}

fn is_core_tag(tag: &str) -> bool {
    Type::of_tag(tag).is_some()
        || matches!(tag.strip_prefix(STANDARD_PREFIX), Some("map" | "seq" | "merge"))
}

/// `!!set` as `!<tag:yaml.org,2002:set>`, and `!Ref` as `!<!Ref>`.
fn verbatim(tag: &str) -> String {
    match tag.strip_prefix("!!") {
        _ if tag.starts_with("!<") => tag.to_owned(),
        Some(name) => format!("!<{STANDARD_PREFIX}{}>", percent_encode(name)),
        None => format!("!<{}>", percent_encode(tag)),
    }
}

fn percent_encode(tag: &str) -> String {
    let mut encoded = String::with_capacity(tag.len());
    for byte in tag.bytes() {
        if byte.is_ascii_alphanumeric() || b"-#;/?:@&=+$,_.!~*'()[]".contains(&byte) {
            encoded.push(char::from(byte));
        } else {
            encoded += &format!("%{byte:02X}");
        }
    }
    encoded
}
