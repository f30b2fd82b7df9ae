//! New text in flow style, JSON included.

use super::{Writer, writable_key};
use crate::edit::Spacing;
use crate::edit::quoting::{self, ScalarContext, Spelling};
use crate::yaml::{Data, Kind, Reading, Value, json_string, kyaml};

#[derive(Clone, Copy, Default)]
pub struct FlowStyle {
    /// If the document is JSON, the reading under which values are written into it.
    pub json: Option<Reading>,
    /// Set if the document is KYAML.
    pub kyaml: Option<Spacing>,
    /// No spaces after `:` and `,`.
    pub is_tight: bool,
    /// Set if each entry has a line of its own.
    pub lines: Option<Lines>,
}

impl FlowStyle {
    /// How JSON or KYAML spells `key`, if the document is one of them.
    pub fn key(&self, key: &Value) -> Option<String> {
        let name = key.as_scalar()?;
        if self.kyaml.is_some() {
            return Some(kyaml::key(&name.key_name(Reading::Kubernetes)).into_owned());
        }
        Some(json_string(&name.key_name(self.json?)))
    }
}

#[derive(Clone, Copy)]
pub struct Lines {
    /// The indentation of the line that the value starts on.
    pub column: usize,
    pub indent: usize,
}

impl Lines {
    pub fn deeper(self) -> Lines {
        Lines { column: self.column + self.indent, ..self }
    }
}

impl Writer {
    /// Where a node is replaced, its properties have been written already.
    fn tag(&mut self, value: &Value, old: Option<Kind>) {
        if old.is_none()
            && let Some(tag) = &value.notes().tag
        {
            self.text.extend([tag, " "]);
        }
    }

    /// Writes a value where only one line will do.
    pub fn inline(&mut self, value: &Value, old: Option<Kind>, context: ScalarContext) {
        let Some(scalar) = value.as_scalar() else {
            return self.flow_value(value, &FlowStyle::default(), None);
        };
        self.tag(value, old);
        match quoting::spell(scalar, old, context) {
            Spelling::Inline(inline) => self.text.push_str(&inline),
            Spelling::Block(_) => self.text.push_str(&json_string(&scalar.text)),
        }
    }

    /// Writes a value in flow style. Only KYAML has a place for the comments inside it.
    pub fn flow_value(&mut self, value: &Value, style: &FlowStyle, old: Option<Kind>) {
        if style.kyaml.is_some_and(|spacing| self.kyaml_value(value, spacing, old.is_some())) {
            return;
        }
        let (opener, closer) = match value.data() {
            Data::Scalar(_) => {
                let context = style.json.map_or(ScalarContext::Flow, ScalarContext::Json);
                return self.inline(value, old, context);
            }
            Data::Seq(_) => ('[', ']'),
            Data::Map(_) => ('{', '}'),
        };
        self.tag(value, old);
        let inner = FlowStyle { lines: style.lines.map(Lines::deeper), ..*style };
        self.avoid_template(opener);
        self.text.push(opener);
        for (index, (key, item)) in value.entries().enumerate() {
            if index > 0 {
                self.text.push(',');
            }
            match inner.lines {
                Some(lines) => self.new_line(lines.column),
                None if index > 0 && !style.is_tight => self.text.push(' '),
                None => {}
            }
            self.flow_entry(key, item, &inner);
        }
        if !value.is_blank()
            && let Some(lines) = style.lines
        {
            self.new_line(lines.column);
        }
        self.text.push(closer);
    }

    pub fn flow_entry(&mut self, key: Option<&Value>, value: &Value, style: &FlowStyle) {
        let Some(key) = key else { return self.flow_value(value, style, None) };
        if let Some(name) = style.key(key) {
            self.text.push_str(&name);
        } else {
            self.flow_value(&writable_key(key), &FlowStyle::default(), None);
        }
        self.text.push_str(if style.is_tight { ":" } else { ": " });
        self.flow_value(value, style, None);
    }
}
