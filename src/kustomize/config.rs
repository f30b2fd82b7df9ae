//! Reading kustomize's own files as Go's JSON decoder does, while each part keeps its origin.
//!
//! serde would lose the origins, and has no names that ignore case.

use std::ops::Deref;

use super::data::{raw_text, scalars};
use crate::kube::{Offer, Offers};
use crate::text::{Code, Report, Result};
use crate::yaml::{Data, Meaning, Reading, Segment, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    Strict,
    /// Unknown fields are passed over, and numbers are taken for strings.
    Lenient,
}

pub trait Config: Default {
    const TYPE_NAME: &str = "map";

    /// What an editor may offer at `path` below it.
    fn offers(_path: &[Segment]) -> Offers {
        Offers::default()
    }

    /// `value` is not null.
    fn read_present(value: &Value, strictness: Strictness) -> Result<Self>;

    fn read(value: &Value, strictness: Strictness) -> Result<Self> {
        if value.is_null() { Ok(Self::default()) } else { Self::read_present(value, strictness) }
    }
}

/// Declares a struct that is read from a map. A field `new_tag` has the key `newTag`, in any case.
macro_rules! config {
    ($($(#[$about:meta])* pub struct $name:ident { $($(#[$note:meta])* $field:ident: $kind:ty),* $(,)? })*) => {$(
        $(#[$about])*
        #[derive(Clone, Default)]
        pub struct $name {
            /// The map that this was read from.
            #[allow(dead_code, reason = "not every config is pointed at")]
            pub written: $crate::yaml::Value,
            $($(#[$note])* pub $field: $kind,)*
        }

        impl $name {
            pub const FIELDS: &[&str] = &[$(stringify!($field)),*];
        }

        impl $crate::kustomize::config::Config for $name {
            fn offers(path: &[$crate::yaml::Segment]) -> $crate::kube::Offers {
                let fields = [$((stringify!($field), <$kind>::TYPE_NAME, <$kind>::offers as _)),*];
                $crate::kustomize::config::offers_of_fields(&fields, path)
            }

            fn read_present(
                value: &$crate::yaml::Value,
                strictness: $crate::kustomize::config::Strictness,
            ) -> $crate::text::Result<$name> {
                use $crate::kustomize::config::{check_keys, read_field};
                check_keys(value, $name::FIELDS, strictness)?;
                Ok($name {
                    written: value.clone(),
                    $($field: read_field(value, stringify!($field), strictness)?,)*
                })
            }
        }
    )*};
}
pub(crate) use config;

/// A field's name, that of its type, and the type's [`Config::offers`].
type FieldType = (&'static str, &'static str, fn(&[Segment]) -> Offers);

pub fn offers_of_fields(fields: &[FieldType], path: &[Segment]) -> Offers {
    if let [Segment::Key(key), rest @ ..] = path {
        let field = fields.iter().find(|(field, ..)| is_key_of(field, key));
        return field.map(|(.., offers)| offers(rest)).unwrap_or_default();
    }
    let offer = |&(field, type_name, _): &FieldType| Offer {
        name: key_of(field),
        type_name,
        description: None,
        is_required: false,
    };
    Offers {
        fields: fields.iter().filter(|_| path.is_empty()).map(offer).collect(),
        values: Vec::new(),
    }
}

pub fn check_keys(map: &Value, fields: &[&str], strictness: Strictness) -> Result<()> {
    if !map.is_map() {
        return Err(expected("a map", map));
    }
    match unknown_keys(map, fields).next() {
        Some(error) if strictness == Strictness::Strict => Err(error),
        _ => Ok(()),
    }
}

/// An error for each key of `map` that is none of `fields`.
pub fn unknown_keys(map: &Value, fields: &[&str]) -> impl Iterator<Item = Report> {
    let keys = map.pairs().iter().map(|(key, _)| key);
    keys.filter(|key| !fields.iter().any(|field| is_key_of(field, raw_text(key)))).map(|key| {
        let known: Vec<String> = fields.iter().map(|field| key_of(field)).collect();
        let error = key.error(format!("kustomize has no field `{}` here", raw_text(key)));
        error.coded(Code::Config).suggest(raw_text(key), known.iter().map(String::as_str))
    })
}

/// Of two spellings of one key, that which sorts last counts.
pub fn read_field<T: Config>(map: &Value, field: &str, strictness: Strictness) -> Result<T> {
    let spellings = map.pairs().iter().filter(|(key, _)| is_key_of(field, raw_text(key)));
    match spellings.max_by_key(|(key, _)| raw_text(key)) {
        Some((_, value)) => T::read(value, strictness),
        None => Ok(T::default()),
    }
}

fn is_key_of(field: &str, key: &str) -> bool {
    let letters = field.trim_start_matches("r#").bytes().filter(|byte| *byte != b'_');
    letters.eq(key.bytes().map(|byte| byte.to_ascii_lowercase()))
}

/// How a field's key is usually spelt.
pub fn key_of(field: &str) -> String {
    let mut words = field.trim_start_matches("r#").split('_');
    let mut key = words.next().unwrap_or_default().to_owned();
    for word in words {
        key += &(word[..1].to_uppercase() + &word[1..]);
    }
    key
}

fn expected(what: &str, found: &Value) -> Report {
    found.error(format!("kustomize needs {what} here")).coded(Code::Config)
}

/// A string that knows where it was written. One that was not given is empty.
#[derive(Clone, Debug, Default)]
pub struct Text(pub Value);

impl Text {
    pub fn new(text: &str) -> Text {
        Text(scalars::string(text))
    }

    /// `self`, unless it is empty.
    pub fn or<'t>(&'t self, other: &'t Text) -> &'t Text {
        if self.is_empty() { other } else { self }
    }

    /// Another text from the same place.
    pub fn with(&self, text: &str) -> Text {
        Text(self.0.with_data(scalars::string(text).data().clone()))
    }

    pub fn error(&self, message: impl Into<String>) -> Report {
        self.0.error(message)
    }

    pub fn warning(&self, message: impl Into<String>) -> Report {
        self.0.warning(message)
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        self.0.text().unwrap_or_default()
    }
}

impl std::fmt::Display for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self)
    }
}

impl Config for Text {
    const TYPE_NAME: &str = "string";

    fn read_present(value: &Value, strictness: Strictness) -> Result<Text> {
        let scalar = value.as_scalar().ok_or_else(|| expected("a string", value))?;
        let is_string = matches!(scalar.meaning(Reading::Kubernetes), Meaning::Str(_));
        if !is_string && strictness == Strictness::Strict {
            return Err(expected("a string", value).help("put it in quotes"));
        }
        Ok(Text(value.clone()).with(&scalar.key_name(Reading::Kubernetes)))
    }
}

fn meaning(value: &Value) -> Option<Meaning<'_>> {
    Some(value.as_scalar()?.meaning(Reading::Kubernetes).in_json())
}

impl Config for bool {
    const TYPE_NAME: &str = "boolean";

    fn offers(_: &[Segment]) -> Offers {
        Offers { fields: Vec::new(), values: vec![Value::plain(true), Value::plain(false)] }
    }

    fn read_present(value: &Value, _: Strictness) -> Result<bool> {
        match meaning(value) {
            Some(Meaning::Bool(flag)) => Ok(flag),
            _ => Err(expected("`true` or `false`", value)),
        }
    }
}

impl Config for i64 {
    const TYPE_NAME: &str = "integer";

    fn read_present(value: &Value, _: Strictness) -> Result<i64> {
        let number = match meaning(value) {
            Some(Meaning::Int(number)) => i64::try_from(number).ok(),
            _ => None,
        };
        number.ok_or_else(|| expected("a whole number", value))
    }
}

impl<T: Config> Config for Option<T> {
    const TYPE_NAME: &str = T::TYPE_NAME;

    fn offers(path: &[Segment]) -> Offers {
        T::offers(path)
    }

    fn read_present(value: &Value, strictness: Strictness) -> Result<Option<T>> {
        T::read_present(value, strictness).map(Some)
    }
}

impl<T: Config> Config for Vec<T> {
    const TYPE_NAME: &str = "list";

    fn offers(path: &[Segment]) -> Offers {
        if let [Segment::Index(_), rest @ ..] = path { T::offers(rest) } else { Offers::default() }
    }

    fn read_present(value: &Value, strictness: Strictness) -> Result<Vec<T>> {
        let Data::Seq(items) = value.data() else { return Err(expected("a list", value)) };
        items.iter().map(|item| T::read(item, strictness)).collect()
    }
}

/// Any map, as it is written.
impl Config for Value {
    fn read_present(value: &Value, _: Strictness) -> Result<Value> {
        if value.is_map() { Ok(value.clone()) } else { Err(expected("a map", value)) }
    }
}

/// A map of strings, such as labels.
#[derive(Clone, Default)]
pub struct Pairs(pub Vec<(Text, Text)>);

impl Config for Pairs {
    fn read_present(value: &Value, strictness: Strictness) -> Result<Pairs> {
        let Data::Map(pairs) = value.data() else { return Err(expected("a map", value)) };
        let mut texts = Vec::new();
        for (key, value) in pairs {
            let text = if value.is_null() {
                Text(key.clone()).with("")
            } else {
                Text::read(value, strictness)?
            };
            texts.push((Text::read_present(key, Strictness::Lenient)?, text));
        }
        Ok(Pairs(texts))
    }
}
