//! The formatter's options, and the one table from which flags, config keys and the schema come.

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeInclusive;

use serde::de::{
    self, Deserialize, DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, Visitor,
};

use crate::text::{Report, Result};
use crate::yaml::{Habits, Node, Spanned};

/// One option, as users name it.
pub struct Setting {
    pub name: &'static str,
    pub help: &'static str,
    pub words: &'static [&'static str],
    pub numbers: Option<RangeInclusive<usize>>,
    /// Returns false if the text is no value of this option.
    set: fn(&mut Options, &str) -> bool,
    get: fn(&Options) -> String,
}

/// Declares an option's type: some words, and perhaps a range of numbers.
macro_rules! choice {
    ($name:ident { $($variant:ident = $word:literal),* } $(or $count:ident in $range:expr)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant,)* $($count(usize))? }

        impl $name {
            const WORDS: &'static [&'static str] = &[$($word),*];
            const NUMBERS: Option<RangeInclusive<usize>> = choice!(@numbers $($range)?);

            pub fn parse(text: &str) -> Option<$name> {
                $(if text == $word { return Some($name::$variant); })*
                $(if let Ok(number) = text.parse() && $range.contains(&number) {
                    return Some($name::$count(number));
                })?
                None
            }

            fn show(self) -> String {
                match self {
                    $($name::$variant => $word.to_owned(),)*
                    $($name::$count(number) => number.to_string())?
                }
            }
        }
    };
    (@numbers) => { None };
    (@numbers $range:expr) => { Some($range) };
}

choice!(Style { Keep = "keep", Prettier = "prettier", Kustomize = "kustomize", Kyaml = "kyaml" });
choice!(Collections { Keep = "keep", Block = "block", Kyaml = "kyaml" });
choice!(Indent { Auto = "auto" } or Count in 1..=16);
choice!(SeqIndent { Auto = "auto", Wide = "wide", Compact = "compact", Keep = "keep" });
choice!(BlankLines { Keep = "keep" } or Count in 0..=1000);
choice!(CommentGap { Keep = "keep" } or Count in 1..=80);
choice!(Quotes { Keep = "keep", Double = "double", Single = "single" });
choice!(Flow { Keep = "keep", Wrap = "wrap", Line = "line" });
choice!(Switch { On = "true", Off = "false" });
choice!(LineWidth { Unlimited = "off" } or Count in 1..=1_000_000);
choice!(Placement { Keep = "keep", Prettier = "prettier", Kustomize = "kustomize" });
choice!(KeyOrder { Keep = "keep", K8s = "k8s", Alpha = "alpha" });
choice!(DocumentStart { Keep = "keep", Always = "always", Never = "never" });
choice!(LineEnding { Auto = "auto", Lf = "lf", CrLf = "crlf" });
choice!(DuplicateKeys { Allow = "allow", Warn = "warn", Error = "error" });
choice!(Templates { Skip = "skip", Parse = "parse" });

/// Declares [`Options`] and [`SETTINGS`]. A row has an option's name, field, default and help.
macro_rules! settings {
    ($($name:literal, $field:ident: $type:ident = $default:ident $(($count:literal))?, $help:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct Options { $(pub $field: $type),* }

        impl Default for Options {
            fn default() -> Options {
                Options { $($field: $type::$default $(($count))?),* }
            }
        }

        pub const SETTINGS: &[Setting] = &[$(Setting {
            name: $name,
            help: $help,
            words: $type::WORDS,
            numbers: $type::NUMBERS,
            set: |options, text| {
                let Some(value) = $type::parse(text) else { return false };
                options.$field = value;
                true
            },
            get: |options| options.$field.show(),
        }),*];
    };
}

settings! {
    "style", style: Style = Keep, "A set of the options below, which each of them overrides";
    "indent", indent: Indent = Count(2), "Spaces for each level; auto is the file's commonest";
    "seq-indent", seq_indent: SeqIndent = Auto, "Whether a list is indented below its key; auto is the file's commonest";
    "max-blank-lines", max_blank_lines: BlankLines = Count(1), "The longest run of blank lines";
    "comment-gap", comment_gap: CommentGap = Keep, "Spaces before a comment that ends a line";
    "quotes", quotes: Quotes = Keep, "The quote to prefer for scalars that are quoted already";
    "collections", collections: Collections = Keep, "How lists and maps are written: the author's way, by indentation, or as KYAML";
    "flow", flow: Flow = Keep, "Line breaks in [lists] and {maps}: the author's, wrapped to the width, or none";
    "brace-spacing", brace_spacing: Switch = On, "Whether to write { a: 1 } or {a: 1}, unless flow is keep";
    "line-width", line_width: LineWidth = Count(80), "The width that flow collections are wrapped to";
    "placement", placement: Placement = Keep, "Whose rules choose the line of a value and the column of a comment";
    "key-order", key_order: KeyOrder = Keep, "The order of keys: the author's, Kubernetes' usual one, or alphabetical";
    "document-start", document_start: DocumentStart = Keep, "Whether the first document starts with ---";
    "line-ending", line_ending: LineEnding = Auto, "The end of every line; auto is the file's commonest";
    "duplicate-keys", duplicate_keys: DuplicateKeys = Warn, "What to do about a key that occurs twice in a map";
    "templates", templates: Templates = Skip, "Whether Go and Jinja templates are skipped, or parsed as YAML";
}

impl Style {
    /// The options that this style stands for. Prettier takes its indent and width from the user,
    /// often through `.editorconfig`, so its style leaves those two alone.
    pub fn settings(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let settings: &[(&str, &str)] = match self {
            Style::Keep => &[
                ("collections", "keep"),
                ("seq-indent", "auto"),
                ("max-blank-lines", "1"),
                ("comment-gap", "keep"),
                ("quotes", "keep"),
                ("flow", "keep"),
                ("brace-spacing", "true"),
                ("placement", "keep"),
            ],
            Style::Prettier => &[
                ("collections", "keep"),
                ("seq-indent", "wide"),
                ("max-blank-lines", "1"),
                ("comment-gap", "1"),
                ("quotes", "double"),
                ("flow", "wrap"),
                ("brace-spacing", "true"),
                ("placement", "prettier"),
                ("line-ending", "lf"),
            ],
            Style::Kustomize => &[
                ("collections", "keep"),
                ("indent", "2"),
                ("seq-indent", "compact"),
                ("max-blank-lines", "1"),
                ("comment-gap", "1"),
                ("quotes", "keep"),
                ("flow", "line"),
                ("brace-spacing", "false"),
                ("placement", "kustomize"),
                ("line-ending", "lf"),
            ],
            Style::Kyaml => &[
                ("collections", "kyaml"),
                ("indent", "2"),
                ("max-blank-lines", "0"),
                ("comment-gap", "1"),
                ("quotes", "keep"),
                ("flow", "keep"),
                ("placement", "keep"),
            ],
        };
        settings.iter().copied()
    }
}

impl Setting {
    pub fn named(name: &str) -> Result<&'static Setting> {
        SETTINGS.iter().find(|setting| setting.name == name).ok_or_else(|| {
            Report::error(format!("unknown option `{name}`"))
                .suggest(name, SETTINGS.iter().map(|setting| setting.name))
        })
    }

    pub fn get(&self, options: &Options) -> String {
        (self.get)(options)
    }

    /// Such as `auto|N`.
    pub fn value_name(&self) -> String {
        let mut choices = self.words.to_vec();
        if self.numbers.is_some() {
            choices.push("N");
        }
        choices.join("|")
    }

    fn bad_value(&self, value: &str) -> Report {
        let mut choices: Vec<String> = self.words.iter().map(|word| format!("`{word}`")).collect();
        if let Some(numbers) = &self.numbers {
            choices.push(format!("a number from {} to {}", numbers.start(), numbers.end()));
        }
        let message = format!("`{}` takes {}, not `{value}`", self.name, choices.join(" or "));
        Report::error(message).suggest(value, self.words.iter().copied())
    }
}

impl Options {
    /// Sets one option by its name. A style sets the options that it stands for as well.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let setting = Setting::named(name)?;
        let word = match value {
            "True" | "TRUE" => "true",
            "False" | "FALSE" => "false",
            other => other,
        };
        if !(setting.set)(self, word) {
            return Err(setting.bad_value(value));
        }
        if name == "style" {
            for (name, value) in self.style.settings() {
                self.set(name, value)?;
            }
        }
        Ok(())
    }

    /// Sets options that were given together: the style first, wherever it stands among them.
    pub fn with<'a>(
        mut self,
        settings: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Options> {
        let mut settings: Vec<(&str, &str)> = settings.into_iter().collect();
        settings.sort_by_key(|(name, _)| *name != "style");
        for (name, value) in settings {
            self.set(name, value)?;
        }
        Ok(self)
    }

    /// These options with each `auto` replaced by what `habits` show.
    pub fn settled_by(mut self, habits: &Habits) -> Options {
        if self.seq_indent == SeqIndent::Auto {
            // Exempt lists still count, so the winner can only gain by a run: a second one agrees.
            let is_wide = habits.wide_lists() == Some(true);
            self.seq_indent = if is_wide { SeqIndent::Wide } else { SeqIndent::Compact };
        }
        if self.indent == Indent::Auto {
            self.indent = Indent::Count(habits.indent().unwrap_or(2));
        }
        self
    }
}

/// A map in a config that holds options, and beside them the fields of the struct `T`.
///
/// This is what `#[serde(flatten)]` does, but that forgets where each value stands.
#[derive(Default)]
pub struct WithOptions<T> {
    pub fields: T,
    options: Vec<(&'static str, Spanned<String>)>,
}

impl<T> WithOptions<T> {
    /// Each option's name and value, checked. `config` is any node of the text that was read.
    pub fn settings(&self, config: Node<'_>) -> Result<Vec<(String, String)>> {
        let mut settings = Vec::new();
        for (name, text) in &self.options {
            Options::default().set(name, text).map_err(|error| text.locate(error, config))?;
            settings.push((name.to_string(), text.value.clone()));
        }
        Ok(settings)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for WithOptions<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(WithOptionsVisitor(PhantomData))
    }
}

struct WithOptionsVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for WithOptionsVisitor<T> {
    type Value = WithOptions<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map of options")
    }

    fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<WithOptions<T>, M::Error> {
        let mut sieve = OptionSieve { map, field_names: &[], options: Vec::new() };
        let fields = T::deserialize(&mut sieve)?;
        Ok(WithOptions { fields, options: sieve.options })
    }
}

/// Shows a struct only its own entries of `map`, and keeps the options back.
struct OptionSieve<M> {
    map: M,
    field_names: &'static [&'static str],
    options: Vec<(&'static str, Spanned<String>)>,
}

impl<'de, M: MapAccess<'de>> Deserializer<'de> for &mut OptionSieve<M> {
    type Error = M::Error;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        field_names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, M::Error> {
        self.field_names = field_names;
        visitor.visit_map(self)
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, M::Error> {
        visitor.visit_map(self)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

impl<'de, M: MapAccess<'de>> MapAccess<'de> for OptionSieve<M> {
    type Error = M::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, M::Error> {
        while let Some(name) = self.map.next_key_seed(OptionOrField(self.field_names))? {
            if self.field_names.contains(&name) {
                return seed.deserialize(name.into_deserializer()).map(Some);
            }
            self.options.push((name, self.map.next_value()?));
        }
        Ok(None)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, M::Error> {
        self.map.next_value_seed(seed)
    }
}

/// Reads a key, which must name an option or one of these fields.
struct OptionOrField(&'static [&'static str]);

impl<'de> DeserializeSeed<'de> for OptionOrField {
    type Value = &'static str;

    fn deserialize<D: Deserializer<'de>>(self, key: D) -> Result<&'static str, D::Error> {
        let key = String::deserialize(key)?;
        let mut known: Vec<&str> = SETTINGS.iter().map(|setting| setting.name).collect();
        known.extend(self.0);
        match known.iter().find(|name| **name == key) {
            Some(name) => Ok(name),
            // serde takes only a static list. It is small, and a config fails at most once.
            None => Err(de::Error::unknown_field(&key, known.leak())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_option_overrides_the_style_wherever_it_stands() {
        let options =
            Options::default().with([("quotes", "single"), ("style", "prettier")]).unwrap();
        assert_eq!((options.quotes, options.flow), (Quotes::Single, Flow::Wrap));
    }

    #[test]
    fn a_wrong_name_or_value_gets_the_right_one() {
        let error = |name, value| Options::default().set(name, value).unwrap_err().to_string();
        assert!(error("indnet", "2").contains("did you mean `indent`?"));
        assert!(error("indent", "0").contains("`auto` or a number from 1 to 16"));
        assert!(error("seq-indent", "compat").contains("did you mean `compact`?"));
    }
}
