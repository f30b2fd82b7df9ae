//! The forms that names, keys, paths and addresses take.

use std::net::IpAddr;

use crate::text::Report;
use crate::validate::Rule;

pub type Syntax = &'static Form;

pub struct Form {
    pub rule: Rule,
    /// Completes "this is not …".
    pub what: &'static str,
    pub help: &'static str,
    pub test: fn(&str) -> bool,
}

impl Form {
    pub fn allows(&self, text: &str) -> bool {
        (self.test)(text)
    }

    pub fn refusal(&self, subject: &str) -> Report {
        Report::error(format!("{subject} is not {}", self.what)).help(self.help)
    }
}

pub const DNS_LABEL: Syntax = &Form {
    rule: Rule::Name,
    what: "a DNS label",
    help: "use up to 63 lower-case letters, digits and `-`, with a letter or digit at each end",
    test: is_dns_label,
};

pub const LETTER_LABEL: Syntax = &Form {
    rule: Rule::Name,
    what: "a DNS label that starts with a letter",
    help: "use up to 63 lower-case letters, digits and `-`, from a letter to a letter or digit",
    test: |text| is_dns_label(text) && text.starts_with(|it: char| it.is_ascii_lowercase()),
};

pub const SUBDOMAIN: Syntax = &Form {
    rule: Rule::Name,
    what: "a DNS subdomain",
    help: "use up to 253 lower-case letters, digits, `-` and `.`, \
           with a letter or digit at each end and around each dot",
    test: is_subdomain,
};

/// A host's name, which may end in the root's dot.
pub const DOMAIN: Syntax =
    &Form { test: |text| is_subdomain(text.strip_suffix('.').unwrap_or(text)), ..*SUBDOMAIN };

/// A host's name, or `*.` and one.
pub const HOST_PATTERN: Syntax =
    &Form { test: |text| is_subdomain(text.strip_prefix("*.").unwrap_or(text)), ..*SUBDOMAIN };

pub const PATH_SEGMENT: Syntax = &Form {
    rule: Rule::Name,
    what: "a name that can be part of a URL",
    help: "it cannot be `.` or `..`, nor have a `/` or a `%`",
    test: |text| !matches!(text, "." | "..") && !text.contains(['/', '%']),
};

pub const QUALIFIED_NAME: Syntax = &Form {
    rule: Rule::Name,
    what: "a name such as `tier` or `example.com/tier`",
    help: "use up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end; \
           a DNS subdomain and a `/` may come first",
    test: is_qualified_name,
};

pub const ANY_CASE_QUALIFIED_NAME: Syntax =
    &Form { test: |text| in_lower_case(text, is_qualified_name), ..*QUALIFIED_NAME };

pub const LABEL_KEY: Syntax = &Form { rule: Rule::Label, ..*QUALIFIED_NAME };

pub const ANNOTATION_KEY: Syntax = &Form { rule: Rule::Annotation, ..*ANY_CASE_QUALIFIED_NAME };

pub const LABEL_VALUE: Syntax = &Form {
    rule: Rule::Label,
    what: "a value that a label can have",
    help: "use up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end",
    test: |text| text.is_empty() || is_label_word(text),
};

pub const PORT_NAME: Syntax = &Form {
    rule: Rule::Name,
    what: "a port's name",
    help: "use up to 15 lower-case letters, digits and single inner `-`, with at least one letter; \
           a port's number takes no quotes",
    test: |text| {
        let has_letter = text.bytes().any(|it| it.is_ascii_lowercase());
        text.len() <= 15 && is_dns_word(text) && has_letter && !text.contains("--")
    },
};

pub const DATA_KEY: Syntax = &Form {
    rule: Rule::Name,
    what: "one that a ConfigMap or Secret can have",
    help: "use up to 253 letters, digits, `-`, `_` and `.`, and do not start with `..`",
    test: |text| text.len() <= 253 && is_file_name(text),
};

pub const PATH_WITHOUT_PARENT: Syntax = &Form {
    rule: Rule::Format,
    what: "a direct path",
    help: "write it without `..`",
    test: |text| !has_parent_segment(text),
};

pub const INNER_PATH: Syntax = &Form {
    rule: Rule::Format,
    what: "a path that stays inside its folder",
    help: "write it without `..`, and with no `/` at the start",
    test: |text| !text.starts_with('/') && !has_parent_segment(text),
};

/// The kubelet keeps names that start with `..` for itself.
pub const PROJECTED_PATH: Syntax =
    &Form { test: |text| INNER_PATH.allows(text) && !text.starts_with(".."), ..*INNER_PATH };

pub const ABSOLUTE_PATH: Syntax = &Form {
    rule: Rule::Format,
    what: "an absolute path",
    help: "start it with `/`",
    test: |text| text.starts_with('/'),
};

pub const IP: Syntax = &Form {
    rule: Rule::Format,
    what: "an IP address",
    help: "write one such as `192.0.2.1` or `2001:db8::1`",
    test: |text| parse_ip(text).is_some(),
};

pub const CIDR: Syntax = &Form {
    rule: Rule::Format,
    what: "a range of IP addresses",
    help: "write one such as `192.0.2.0/24` or `2001:db8::/64`",
    test: |text| parse_cidr(text).is_some(),
};

fn is_dns_word(text: &str) -> bool {
    let is_allowed = |it: u8| it.is_ascii_lowercase() || it.is_ascii_digit() || it == b'-';
    has_alphanumeric_ends(text) && text.bytes().all(is_allowed)
}

fn is_dns_label(text: &str) -> bool {
    text.len() <= 63 && is_dns_word(text)
}

/// Unlike DNS, Kubernetes does not limit the length of the parts.
pub fn is_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_dns_word)
}

fn is_label_word(text: &str) -> bool {
    text.len() <= 63 && has_alphanumeric_ends(text) && text.bytes().all(is_word_byte)
}

fn is_qualified_name(text: &str) -> bool {
    match text.split_once('/') {
        Some((prefix, name)) => is_subdomain(prefix) && is_label_word(name),
        None => is_label_word(text),
    }
}

pub fn is_file_name(text: &str) -> bool {
    !matches!(text, "" | ".") && !text.starts_with("..") && text.bytes().all(is_word_byte)
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.')
}

fn has_alphanumeric_ends(text: &str) -> bool {
    let is_alphanumeric = |it: char| it.is_ascii_alphanumeric();
    text.starts_with(is_alphanumeric) && text.ends_with(is_alphanumeric)
}

/// Most texts pass as they are, and need no copy.
pub fn in_lower_case(text: &str, test: fn(&str) -> bool) -> bool {
    test(text) || test(&text.to_lowercase())
}

fn has_parent_segment(path: &str) -> bool {
    path.split('/').any(|segment| segment == "..")
}

/// Kubernetes lets numbers have zeros in front, which the standard library does not.
pub fn parse_ip(text: &str) -> Option<IpAddr> {
    if let Ok(address) = text.parse() {
        return Some(address);
    }
    let mut trimmed = String::new();
    for mut part in text.split_inclusive(['.', ':']) {
        while let [b'0', next, ..] = part.as_bytes()
            && next.is_ascii_hexdigit()
        {
            part = &part[1..];
        }
        trimmed.push_str(part);
    }
    trimmed.parse().ok()
}

/// The address, and how many of its bits are fixed.
pub fn parse_cidr(text: &str) -> Option<(IpAddr, u32)> {
    let (address, bits) = text.split_once('/')?;
    let (address, bits) = (parse_ip(address)?, bits.parse().ok()?);
    let most = if address.is_ipv4() { 32 } else { 128 };
    if bits <= most { Some((address, bits)) } else { None }
}
