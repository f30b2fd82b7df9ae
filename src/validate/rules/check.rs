//! The checks that the tables are made of.
//!
//! No message repeats a value, which may be a secret.

use std::hash::Hash;

use foldhash::HashSet;

use super::Subject;
use super::field::Field;
use super::syntax::{LABEL_KEY, LABEL_VALUE, PORT_NAME, Syntax};
use crate::kube::{Schema, Shape};
use crate::text::Report;
use crate::validate::{Findings, Rule};

/// For each type's name, what its values must keep to.
pub type Table = &'static [(&'static str, &'static [Check])];

type Key = &'static str;

pub const INT32_MAX: i64 = i32::MAX as i64;

/// A check of one field passes if that field is not set, unless it says otherwise.
pub enum Check {
    /// The field is set, and to more than `""` or `[]`.
    Required(Key),
    /// The field may be left out, but `""` does not stand for its default.
    NotEmpty(Key),
    /// The text is empty or has this syntax.
    Is(Key, Syntax),
    /// Each item of the list has this syntax.
    Each(Key, Syntax),
    /// The text is empty or one of those that the schema lists. So is each item, if it is a list.
    Choice(Key),
    /// The text is empty or one of these. So is each item, if it is a list.
    Among(Key, &'static [&'static str]),
    AtLeast(Key, i64),
    Between(Key, i64, i64),
    /// A port's number or name.
    Port(Key),
    /// The list has no more items than this.
    MostItems(Key, usize),
    /// No two items of the list have the same text in this field of theirs, unless it is empty.
    Unique(Key, Key),
    /// The map's keys and values are those of labels.
    Labels(Key),
    ExactlyOne(&'static [Key]),
    AtMostOne(&'static [Key]),
    /// A rule that spans fields.
    With(fn(&mut Judge, Field)),
    /// The server does not hold this field to the rules of its type.
    Skip(Key),
    /// The same, for some values or releases.
    SkipIf(Key, fn(&Judge, Field) -> bool),
}

impl Check {
    pub fn apply(&self, judge: &mut Judge, object: Field, schema: &Schema) {
        match *self {
            Check::Required(key) => judge.require(object.get(key)),
            Check::NotEmpty(key) => judge.not_empty(object.get(key)),
            Check::Is(key, syntax) => judge.syntax_if_filled(object.get(key), syntax),
            Check::Each(key, syntax) => {
                for item in object.get(key).items() {
                    judge.syntax(item, syntax);
                }
            }
            Check::Choice(key) => {
                let Some(field) = schema.field(key) else { return };
                if let Shape::Choice(choices) = &field.items().unwrap_or(field).shape {
                    judge.among(object.get(key), choices);
                }
            }
            Check::Among(key, choices) => judge.among(object.get(key), choices),
            Check::AtLeast(key, least) => judge.between(object.get(key), least, i64::MAX),
            Check::Between(key, least, most) => judge.between(object.get(key), least, most),
            Check::Port(key) => judge.port(object.get(key)),
            Check::MostItems(key, most) => {
                if object.get(key).items().count() > most {
                    let message = format!("this list may have at most {most} items");
                    judge.refuse(Rule::Range, object.get(key), message);
                }
            }
            Check::Unique(list, key) => judge.unique(object.get(list).items(), key),
            Check::Labels(key) => judge.labels(object.get(key)),
            Check::ExactlyOne(keys) => judge.exactly_one(object, keys),
            Check::AtMostOne(keys) => judge.at_most_one(object, keys),
            Check::With(rule) => rule(judge, object),
            Check::Skip(_) | Check::SkipIf(..) => {}
        }
    }

    pub fn skips(&self, judge: &Judge, object: Field, name: &str) -> bool {
        match *self {
            Check::Skip(key) => key == name,
            Check::SkipIf(key, applies) => key == name && applies(judge, object),
            _ => false,
        }
    }
}

/// What a rule knows of its resource, and how it reports.
pub struct Judge<'a, 'f> {
    pub subject: &'a Subject<'a, 'a>,
    pub findings: &'a mut Findings<'f>,
}

impl<'a> Judge<'a, '_> {
    pub fn root(&self) -> Field<'a> {
        Field::new(self.subject.root)
    }

    pub fn kind(&self) -> &'a str {
        &self.subject.identity.kind
    }

    /// Whether the release is 1.`minor` or later.
    pub fn is_since(&self, minor: u8) -> bool {
        self.subject.version.minor() >= minor
    }

    pub fn report(&mut self, rule: Rule, field: Field, report: Report) {
        match field.missing {
            Some(key) => self.findings.add_below(rule, field.node, key, report),
            None => self.findings.add(rule, field.node, report),
        }
    }

    pub fn refuse(&mut self, rule: Rule, field: Field, message: impl Into<String>) {
        self.report(rule, field, Report::error(message));
    }

    pub fn require(&mut self, field: Field) {
        self.require_for(field, "");
    }

    /// `when` ends the message, as in "in a ClusterRoleBinding".
    pub fn require_for(&mut self, field: Field, when: &str) {
        if field.is_filled() {
            return;
        }
        let message = match field.missing {
            Some(key) => format!("`{key}` is required {when}"),
            None => format!("this must not be empty {when}"),
        };
        self.refuse(Rule::Required, field, message.trim_end());
    }

    /// `when` ends the message, as in "unless `type` is LoadBalancer".
    pub fn forbid(&mut self, field: Field, when: &str) {
        if field.is_filled() {
            self.refuse(Rule::Forbidden, field, format!("this is not allowed {when}"));
        }
    }

    /// As [`Judge::forbid`], for a flag that may be false.
    pub fn forbid_flag(&mut self, flag: Field, when: &str) {
        if flag.is_true() {
            self.forbid(flag, when);
        }
    }

    pub fn not_empty(&mut self, field: Field) {
        if field.is_set() && !field.is_filled() {
            let error = Report::error("this must not be empty");
            self.report(Rule::Required, field, error.help("give it a value, or remove the field"));
        }
    }

    pub fn syntax(&mut self, field: Field, syntax: Syntax) {
        if !syntax.allows(&field.text()) {
            self.report(syntax.rule, field, syntax.refusal("this"));
        }
    }

    pub fn syntax_if_filled(&mut self, field: Field, syntax: Syntax) {
        if !field.text().is_empty() {
            self.syntax(field, syntax);
        }
    }

    pub fn key_syntax(&mut self, key: &str, value: Field, syntax: Syntax) {
        if !syntax.allows(key) {
            self.findings.add_at_key(syntax.rule, value.node, syntax.refusal("this key"));
        }
    }

    pub fn labels(&mut self, labels: Field) {
        labels.for_each_entry(|key, value| {
            self.key_syntax(key, value, LABEL_KEY);
            // The server overwrites this one with the Namespace's name.
            if !(key == "kubernetes.io/metadata.name" && self.kind() == "Namespace") {
                self.syntax(value, LABEL_VALUE);
            }
        });
    }

    pub fn among(&mut self, field: Field, choices: &[&str]) {
        let is_filled_text = !field.text().is_empty();
        if is_filled_text {
            return self.choice(field, choices);
        }
        for item in field.items() {
            self.choice(item, choices);
        }
    }

    fn choice(&mut self, field: Field, choices: &[&str]) {
        let text = field.text();
        if !choices.contains(&&*text) {
            let error = Report::error(format!("this must be {}", either(choices)));
            self.report(Rule::Enum, field, error.suggest(&text, choices.iter().copied()));
        }
    }

    pub fn between(&mut self, field: Field, least: i64, most: i64) {
        if field.integer().is_none_or(|number| (least..=most).contains(&number)) {
            return;
        }
        let message = match most {
            i64::MAX => format!("this must be at least {least}"),
            _ => format!("this must be from {least} to {most}"),
        };
        self.refuse(Rule::Range, field, message);
    }

    pub fn not_negative(&mut self, quantity: Field) {
        if quantity.millis().is_some_and(|amount| amount < 0.0) {
            self.refuse(Rule::Range, quantity, "this amount must not be negative");
        }
    }

    pub fn positive(&mut self, quantity: Field) {
        if quantity.millis().is_some_and(|amount| amount <= 0.0) {
            self.refuse(Rule::Range, quantity, "this amount must be above zero");
        }
    }

    pub fn port(&mut self, field: Field) {
        if field.integer().is_some() {
            self.between(field, 1, 65535);
        } else if field.is_set() {
            self.syntax(field, PORT_NAME);
        }
    }

    pub fn unique<'t>(&mut self, items: impl Iterator<Item = Field<'t>> + Clone, key: Key) {
        let fields = items.map(|item| item.get(key)).filter(|field| field.is_filled());
        self.distinct(fields.map(|field| (field, field.text())), key);
    }

    /// Reports each field whose identity an earlier one has. `what` says what that is made of.
    pub fn distinct<'t, Id: Eq + Hash>(
        &mut self,
        fields: impl Iterator<Item = (Field<'t>, Id)>,
        what: &str,
    ) {
        let mut fields = fields.peekable();
        let mut seen = HashSet::default();
        while let Some((field, identity)) = fields.next() {
            if seen.contains(&identity) {
                self.refuse(Rule::Duplicate, field, format!("an earlier item has the same {what}"));
            } else if fields.peek().is_some() {
                // The last is not kept, so that a list of one item costs no allocation.
                seen.insert(identity);
            }
        }
    }

    pub fn exactly_one(&mut self, object: Field, keys: &[Key]) {
        if keys.iter().any(|key| object.get(key).is_set()) {
            self.at_most_one(object, keys);
        } else {
            self.refuse(Rule::OneOf, object, format!("this needs {}", either(keys)));
        }
    }

    pub fn at_most_one(&mut self, object: Field, keys: &[Key]) {
        let mut set = keys.iter().filter(|key| object.get(key).is_set());
        if let (Some(first), Some(second)) = (set.next(), set.next()) {
            let error = Report::error(format!("`{first}` and `{second}` exclude each other"));
            self.report(Rule::OneOf, object.get(second), error.help("keep one of them"));
        }
    }
}

/// Such as "`a`, `b` or `c`".
pub fn either(words: &[&str]) -> String {
    match words {
        [] => String::new(),
        [only] => format!("`{only}`"),
        [others @ .., last] => format!("`{}` or `{last}`", others.join("`, `")),
    }
}
