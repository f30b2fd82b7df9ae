//! The built-in types: Kubernetes' own, which `generate.py` writes to `types.txt`, and those of the
//! commonest add-ons, which `generate_addons.py` writes to `addons.txt`.
//!
//! Each line is a name and some words, with tabs between them. The first of `types.txt` lists the
//! minor versions, and a word that holds for only some of them ends in those, as in `@33,34`.
//!
//! | Line | Words |
//! |---|---|
//! | `apps/v1/Deployment` | Its type, its scope, and whether servers have it `on` by default |
//! | `core.v1.Container` | `field:type`, with a `!` after the name of a required one. `*` allows other fields |
//!
//! A type is a name, a plain one such as `int32`, `=A|B` for a choice, `{}type` for a map, or
//! `[key+key]type` for a list. A run parses only the lines that it needs.

use std::fmt;
use std::str::FromStr;
use std::sync::{LazyLock, OnceLock};

use foldhash::HashMap;

use super::Scope;
use super::schema::{Child, Property, Schema, Shape};
use crate::text::{Identity, group_of};

const TEXT: &str = include_str!("types.txt");
const OLDEST: u8 = 30;
const NEWEST: u8 = 37;

/// A release of Kubernetes. One that is newer than the table has the newest types in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Version {
    minor: u8,
}

impl Version {
    /// Those that the table describes.
    pub fn all() -> impl DoubleEndedIterator<Item = Version> {
        (OLDEST..=NEWEST).map(|minor| Version { minor })
    }

    /// The 34 of 1.34.
    pub fn minor(self) -> u8 {
        self.minor
    }

    /// The nearest release that the table describes.
    pub fn known(self) -> Version {
        self.min(Version::default())
    }
}

impl Default for Version {
    fn default() -> Version {
        Version { minor: NEWEST }
    }
}

/// Such as `1.33` or `v1.33.4`. Patch releases do not change types.
impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Version, String> {
        let numbers = text.strip_prefix('v').unwrap_or(text).split('.');
        match numbers.map(str::parse::<u8>).collect::<Result<Vec<u8>, _>>().as_deref() {
            Ok(&[1, minor @ OLDEST..=u8::MAX] | &[1, minor @ OLDEST..=u8::MAX, _]) => {
                Ok(Version { minor })
            }
            _ => Err(format!("`{text}` is not a Kubernetes version from 1.{OLDEST} on")),
        }
    }
}

impl TryFrom<String> for Version {
    type Error = String;

    fn try_from(text: String) -> Result<Version, String> {
        text.parse()
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.minor)
    }
}

#[derive(Debug)]
struct Row {
    name: &'static str,
    words: &'static str,
    /// One for each version.
    schemas: [OnceLock<Box<Schema>>; (NEWEST - OLDEST + 1) as usize],
}

struct Table {
    types: HashMap<&'static str, Row>,
    /// For each kind's name, its `apiVersion`s in order, with the words of each.
    kinds: HashMap<&'static str, Vec<(&'static str, &'static str)>>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| Table::of(TEXT.lines().skip(1)));
static ADDONS: LazyLock<Table> = LazyLock::new(|| Table::of(include_str!("addons.txt").lines()));

impl Table {
    fn of(lines: impl Iterator<Item = &'static str>) -> Table {
        let mut table = Table { types: HashMap::default(), kinds: HashMap::default() };
        for line in lines {
            let (name, words) = line.split_once('\t').unwrap_or((line, ""));
            if let Some((api_version, kind)) = name.rsplit_once('/') {
                table.kinds.entry(kind).or_default().push((api_version, words));
            } else {
                table.types.insert(name, Row { name, words, schemas: Default::default() });
            }
        }
        table
    }

    /// In order of their `apiVersion`.
    fn all_kinds(&self, version: Version) -> Vec<BuiltInKind> {
        let mut kinds = Vec::new();
        for (kind, rows) in &self.kinds {
            kinds.extend(rows.iter().filter_map(|(api_version, words)| {
                BuiltInKind::read(api_version, kind, words, version)
            }));
        }
        kinds.sort_by_key(|it| (it.api_version, it.kind));
        kinds
    }
}

/// The words that hold for `version`.
fn words_for(words: &'static str, version: Version) -> impl Iterator<Item = &'static str> {
    words.split_terminator('\t').filter_map(move |word| match word.split_once('@') {
        None => Some(word),
        Some((word, minors)) => {
            minors.split(',').any(|it| it.parse() == Ok(version.known().minor)).then_some(word)
        }
    })
}

/// A built-in type in one version.
#[derive(Clone, Copy)]
pub struct NamedType {
    row: &'static Row,
    version: Version,
}

pub(super) fn named(name: &str, version: Version) -> Option<NamedType> {
    let row = TABLE.types.get(name).or_else(|| ADDONS.types.get(name))?;
    Some(NamedType { row, version: version.known() })
}

impl NamedType {
    pub fn schema(self) -> &'static Schema {
        self.row.schemas[usize::from(self.version.minor - OLDEST)].get_or_init(|| {
            let words = words_for(self.row.words, self.version);
            let mut properties: Vec<Property> =
                words.filter_map(|word| property(word, self.version)).collect();
            properties.sort_by(|one, other| one.name.cmp(&other.name));
            let allows_others = self.row.words.starts_with('*');
            Box::new(Schema {
                shape: Shape::Object { properties, allows_others },
                name: self.row.name,
            })
        })
    }
}

/// Types refer to each other in circles, so only the name is shown.
impl fmt::Debug for NamedType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.row.name)
    }
}

fn property(word: &'static str, version: Version) -> Option<Property> {
    let (name, type_name) = word.split_once(':')?;
    Some(Property {
        name: name.trim_end_matches('!').to_owned(),
        schema: child(type_name, version),
        is_required: name.ends_with('!'),
    })
}

fn child(text: &'static str, version: Version) -> Child {
    let shape = match text {
        "any" => Shape::Any,
        "string" => Shape::String,
        "bytes" => Shape::Bytes,
        "time" => Shape::Time,
        "microtime" => Shape::MicroTime,
        "boolean" => Shape::Boolean,
        "int32" => Shape::Int32,
        "int64" => Shape::Int64,
        "number" => Shape::Number,
        "int-or-string" => Shape::IntOrString,
        "quantity" => Shape::Quantity,
        _ if let Some(choices) = text.strip_prefix('=') => {
            Shape::Choice(choices.split('|').collect())
        }
        _ if let Some(values) = text.strip_prefix("{}") => Shape::Map(child(values, version)),
        _ if let Some((keys, items)) = text.strip_prefix('[').and_then(|it| it.split_once(']')) => {
            let keys = keys.split_terminator('+').map(str::to_owned).collect();
            Shape::List { items: child(items, version), keys }
        }
        _ if let Some(named) = named(text, version) => return Child::Named(named),
        _ => Shape::Any,
    };
    shape.into()
}

#[derive(Clone, Copy, Debug)]
pub struct BuiltInKind {
    pub api_version: &'static str,
    pub kind: &'static str,
    pub scope: Scope,
    /// Alpha and most beta APIs are served only by clusters that ask for them.
    pub is_on_by_default: bool,
    named_type: NamedType,
}

impl BuiltInKind {
    fn read(
        api_version: &'static str,
        kind: &'static str,
        words: &'static str,
        version: Version,
    ) -> Option<BuiltInKind> {
        let mut parts = words_for(words, version).next()?.split(':');
        Some(BuiltInKind {
            api_version,
            kind,
            named_type: named(parts.next()?, version)?,
            scope: if parts.next()? == "cluster" { Scope::Cluster } else { Scope::Namespaced },
            is_on_by_default: parts.next()? == "on",
        })
    }

    pub fn group(&self) -> &'static str {
        group_of(self.api_version)
    }

    pub fn schema(&self) -> &'static Schema {
        self.named_type.schema()
    }
}

pub(super) fn kind(api_version: &str, kind: &str, version: Version) -> Option<BuiltInKind> {
    let (kind, rows) = TABLE.kinds.get_key_value(kind)?;
    let (api_version, words) = rows.iter().find(|(known, _)| *known == api_version)?;
    BuiltInKind::read(api_version, kind, words, version)
}

/// Every kind of `version`, in order of their `apiVersion`.
pub(super) fn kinds(version: Version) -> Vec<BuiltInKind> {
    TABLE.all_kinds(version)
}

/// The kinds of Flux, Argo CD, cert-manager, Gateway API and the Prometheus operator, each from one
/// release. A cluster may have another, so they guide checks and completion, and never an edit.
pub fn addon_kinds() -> &'static [BuiltInKind] {
    static KINDS: LazyLock<Vec<BuiltInKind>> =
        LazyLock::new(|| ADDONS.all_kinds(Version::default()));
    &KINDS
}

pub fn addon_kind(identity: &Identity) -> Option<&'static BuiltInKind> {
    addon_kinds()
        .iter()
        .find(|it| it.kind == identity.kind && it.api_version == identity.api_version)
}

pub(super) fn has_group(group: &str) -> bool {
    static GROUPS: LazyLock<foldhash::HashSet<&str>> = LazyLock::new(|| {
        TABLE.kinds.values().flatten().map(|(api_version, _)| group_of(api_version)).collect()
    });
    GROUPS.contains(group)
}

pub(super) fn scope(group: &str, kind: &str) -> Option<Scope> {
    let (_, words) =
        TABLE.kinds.get(kind)?.iter().find(|(api_version, _)| group_of(api_version) == group)?;
    Some(if words.contains(":cluster:") { Scope::Cluster } else { Scope::Namespaced })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_for_the_versions_that_we_offer() {
        let minors: Vec<String> = Version::all().map(|it| it.minor.to_string()).collect();
        assert_eq!(TEXT.lines().next(), Some(&*minors.join("\t")));
    }

    /// A name that is not understood would be read as `any`, and check nothing.
    #[test]
    fn every_type_in_the_table_is_understood() {
        for version in Version::all() {
            let rows = TABLE.types.values().chain(ADDONS.types.values());
            for word in rows.flat_map(|row| words_for(row.words, version)).filter(|it| *it != "*") {
                let property = property(word, version).unwrap();
                let mut schema = &*property.schema;
                while let Shape::List { items: inner, .. } | Shape::Map(inner) = &schema.shape {
                    schema = inner;
                }
                assert_eq!(matches!(schema.shape, Shape::Any), word.ends_with("any"), "{word}");
            }
        }
    }
}
