//! One resource as kustomize prints it: sorted, in block style, and with no comments.

mod nodes;

use std::borrow::Cow;
use std::fmt::Write;

use super::{key_order, strings};
use crate::kustomize::data::scalars::{Typed, float_text};
use crate::kustomize::data::{is_flow, json, raw_text};
use crate::text::{Code, MAX_SIZE, Report, Result, ResultTooLarge, push_spaces};
use crate::yaml::{Data, MAX_DEPTH, Meaning, Reading, Style, Value};

/// A longer key is written after a `?`.
const LONGEST_SIMPLE_KEY: usize = 128;

#[derive(Clone, Copy, Default)]
pub struct Printing {
    /// Whether to note which value each part of the text is.
    pub marks_values: bool,
    /// On its way to a folder, kustomize does no harm to `>` scalars or to those in brackets.
    pub is_for_folder: bool,
}

#[derive(Default)]
pub struct Printed {
    pub text: String,
    /// Each key and value with the offset where it starts, the outer before the inner.
    pub marks: Vec<(usize, Value)>,
    pub warnings: Vec<Report>,
}

pub fn print(resource: &Value, printing: Printing) -> Result<Printed> {
    let mut printer = Printer { printed: Printed::default(), printing, depth: 0 };
    printer.printed.text.reserve(resource.origin().map_or(0, |it| it.node().span().len() * 9 / 8));
    printer.value(resource, Spot { indent: 0, in_flow: false, follows_key: false })?;
    printer.end_line();
    Ok(printer.printed)
}

struct Printer {
    printed: Printed,
    printing: Printing,
    depth: usize,
}

#[derive(Clone, Copy)]
struct Spot {
    /// That of a map's keys, or of a scalar's further lines.
    indent: usize,
    in_flow: bool,
    /// If not, a collection starts on the line that has been begun.
    follows_key: bool,
}

impl Printer {
    fn value(&mut self, value: &Value, spot: Spot) -> Result<()> {
        // Most of a large build is CRDs that nothing else looks into, and that need not be remembered.
        if let Some(origin) = value.as_read().filter(|_| !self.printing.marks_values)
            && self.try_node(origin.document(), origin.node(), spot)?
        {
            return Ok(());
        }
        let copy = value.for_one_reading();
        let value = copy.as_ref().unwrap_or(value);
        let is_on_this_line = value.entries().next().is_none();
        if spot.follows_key && is_on_this_line {
            self.printed.text.push(' ');
        }
        if is_on_this_line {
            self.mark(value);
        }
        match value.data() {
            Data::Scalar(_) => return self.scalar(value, spot),
            Data::Seq(_) if is_on_this_line => self.printed.text.push_str("[]"),
            Data::Map(_) if is_on_this_line => self.printed.text.push_str("{}"),
            _ => self.collection(value, spot)?,
        }
        Ok(())
    }

    fn collection(&mut self, value: &Value, spot: Spot) -> Result<()> {
        if self.depth >= MAX_DEPTH {
            let message = format!("the result is nested more than {MAX_DEPTH} levels deep");
            return Err(value.error(message).coded(Code::Limit));
        }
        let in_flow = spot.in_flow || !self.printing.is_for_folder && is_flow(value);
        let inner = self.open(Spot { in_flow, ..spot }, value.is_seq())?;
        self.mark(value);
        for (at, item) in value.items().iter().enumerate() {
            self.start_entry(at, inner);
            self.printed.text.push_str("- ");
            self.value(item, inner)?;
        }
        self.entries(value.pairs(), inner)?;
        self.depth -= 1;
        Ok(())
    }

    /// Goes into a collection, and gives the spot of its values.
    fn open(&mut self, spot: Spot, is_seq: bool) -> Result<Spot> {
        if self.printed.text.len() > MAX_SIZE {
            return Err(ResultTooLarge.into());
        }
        // A list is level with its key.
        let indent = spot.indent - if spot.follows_key && is_seq { 2 } else { 0 };
        if spot.follows_key {
            self.start_line(indent);
        }
        self.depth += 1;
        Ok(Spot { indent: indent + 2, follows_key: false, ..spot })
    }

    fn start_entry(&mut self, at: usize, inner: Spot) {
        if at > 0 {
            self.start_line(inner.indent - 2);
        }
    }

    fn entries(&mut self, pairs: &[(Value, Value)], inner: Spot) -> Result<()> {
        let mut entries: Vec<json::NamedPair<'_>> = Vec::with_capacity(pairs.len());
        for pair in pairs.iter().filter(|(key, _)| raw_text(key) != "<<") {
            entries.push((json::key_name(&pair.0, self.depth == 1)?, pair));
        }
        if entries.is_empty() && !pairs.is_empty() {
            self.printed.text.push_str("{}");
        }
        key_order::sort(&mut entries, &|entry| &entry.0);
        for (at, (name, (key, value))) in entries.iter().enumerate() {
            if let Some((_, (first, _))) = entries[..at].last().filter(|it| it.0 == *name) {
                return Err(json::repeated_key(key, first));
            }
            self.start_entry(at, inner);
            let is_simple =
                name.len() <= LONGEST_SIMPLE_KEY && !name.contains(strings::is_line_break);
            if is_simple {
                self.mark(key);
                self.string(key, name, None)?;
                self.printed.text.push(':');
            } else {
                self.printed.text.push_str("? ");
                self.mark(key);
                self.string(key, name, Some(inner.indent))?;
                self.start_line(inner.indent - 2);
                self.printed.text.push_str(": ");
            }
            self.value(value, Spot { follows_key: is_simple, ..inner })?;
        }
        Ok(())
    }

    fn scalar(&mut self, value: &Value, spot: Spot) -> Result<()> {
        let text = raw_text(value);
        if value.notes().tag.is_none() && strings::is_bare_word(text) {
            self.printed.text.push_str(text);
            return Ok(());
        }
        let is_folded = value.as_scalar().is_some_and(|it| it.style == Style::Folded);
        let typed = Typed::of(value, spot.in_flow || is_folded && self.printing.is_for_folder)?;
        let out = &mut self.printed.text;
        _ = match typed {
            Typed::Null => write!(out, "null"),
            Typed::Bool(value) => write!(out, "{value}"),
            Typed::Int(number) => write!(out, "{number}"),
            Typed::Float(number) => write!(out, "{}", number_text(number)),
            Typed::Str(text) => {
                if let Cow::Owned(changed) = &text {
                    self.printed.warnings.extend(warn_of_change(value, changed));
                }
                return self.string(value, &text, Some(spot.indent));
            }
        };
        Ok(())
    }

    fn string(&mut self, value: &Value, text: &str, indent: Option<usize>) -> Result<()> {
        if strings::is_bare_word(text) {
            self.printed.text.push_str(text);
            return Ok(());
        }
        let text = strings::after_json(text).map_err(|refused| {
            value
                .error(format!("kustomize cannot print the character U+{:04X}", u32::from(refused)))
        })?;
        strings::write(&mut self.printed.text, &text, indent);
        Ok(())
    }

    fn mark(&mut self, value: &Value) {
        if self.printing.marks_values {
            self.printed.marks.push((self.printed.text.len(), value.clone()));
        }
    }

    /// A literal block may have ended it already.
    fn end_line(&mut self) {
        if !self.printed.text.ends_with(strings::is_line_break) {
            self.printed.text.push('\n');
        }
    }

    fn start_line(&mut self, indent: usize) {
        self.end_line();
        push_spaces(&mut self.printed.text, indent);
    }
}

/// A whole float becomes an integer on its way through JSON, if it fits one.
pub(super) fn number_text(number: f64) -> String {
    match Reading::Kubernetes.of_plain(&number.to_string()) {
        Meaning::Int(whole) => whole.to_string(),
        _ => float_text(number),
    }
}

fn warn_of_change(value: &Value, printed: &str) -> Option<Report> {
    let scalar = value.as_scalar().filter(|it| it.text != printed)?;
    match scalar.style {
        Style::Folded => Some(
            value
                .warning("kustomize changes the line breaks in this `>` text")
                .help("write it with `|`"),
        ),
        Style::Plain if value.notes().tag.as_deref() != Some("!!binary") => Some(
            value
                .warning("kustomize rewrites this as a time, in the form of RFC 3339")
                .help("quote it"),
        ),
        _ => None,
    }
}
