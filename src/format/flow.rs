//! Flow collections with the author's line breaks and padding.

use super::placement::ScalarLines;
use super::printer::{BlockContext, Printer, swallows_colon};
use super::shift::Shift;
use crate::text;
use crate::yaml::{Entry, Kind, Node};

/// What a gap becomes if it has no line break.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Spacing {
    None,
    One,
    /// Padding inside a bracket, or a space whose absence some parser would read differently.
    AsWritten,
}

/// What holds for the outermost flow collection, and so for everything inside it.
#[derive(Clone, Copy)]
struct FlowContext {
    block: BlockContext,
    shift: Shift,
}

impl<'t> Printer<'t> {
    /// Puts one space after each `,` and `:`, and none before.
    ///
    /// ```yaml
    /// ports: [ 80 ,443 ]
    /// labels: {app:    web , tier: , zone: a}
    /// ```
    /// This becomes:
    /// ```yaml
    /// ports: [ 80, 443 ]
    /// labels: {app: web, tier: , zone: a}
    /// ```
    pub fn flow_collection(&mut self, node: Node<'t>, block: BlockContext) {
        self.brackets(node, FlowContext { block, shift: self.shift_of(node, block) });
    }

    fn brackets(&mut self, node: Node<'t>, context: FlowContext) {
        let (closer, parent) = (node.end() - 1, context.block.parent);
        self.output.keep(node.start() + 1);
        let mut spacing = Spacing::AsWritten;
        for entry in node.entries() {
            match entry.key {
                // Later lines that had to move with their block could not be copied.
                _ if self.exemptions.covers(entry.start()) && parent.old == parent.new => {
                    self.flow_gap(entry.start(), spacing, context);
                    self.output.keep(entry.end());
                }
                Some(key) => self.flow_pair(key, entry.value, spacing, context),
                None => self.flow_node(entry.value, spacing, context),
            }
            if let Some(comma) = self.comma_before(closer) {
                self.flow_gap(comma, spacing_before_comma(entry), context);
                self.output.keep(comma + 1);
            }
            spacing = Spacing::One;
        }
        self.flow_gap(closer, Spacing::AsWritten, context);
        self.output.keep(node.end());
    }

    fn flow_pair(
        &mut self,
        key: Node<'t>,
        value: Node<'t>,
        mut spacing: Spacing,
        context: FlowContext,
    ) {
        if let Some(question_mark) = key.indicator() {
            self.flow_gap(question_mark, spacing, context);
            self.output.keep(question_mark + 1);
            spacing = Spacing::One;
        }
        self.flow_node(key, spacing, context);
        if let Some(colon) = value.indicator() {
            let before_colon = if swallows_colon(key) {
                Spacing::One
            } else if key.kind() == Kind::Empty {
                spacing
            } else {
                Spacing::None
            };
            self.flow_gap(colon, before_colon, context);
            self.output.keep(colon + 1);
            self.flow_node(value, Spacing::One, context);
        }
    }

    fn flow_node(&mut self, node: Node<'t>, mut spacing: Spacing, context: FlowContext) {
        for property in node.property_spans() {
            self.flow_gap(property.start, spacing, context);
            self.output.keep(property.end);
            spacing = Spacing::One;
        }
        match node.kind() {
            Kind::Empty => {}
            Kind::FlowPair => {
                for (key, value) in node.pairs() {
                    self.flow_pair(key, value, spacing, context);
                }
            }
            kind => {
                self.flow_gap(node.start(), spacing, context);
                if kind.is_collection() {
                    self.brackets(node, context);
                } else {
                    self.flow_scalar(node, context.block, context.shift, ScalarLines::Shift);
                }
            }
        }
    }

    /// The comma after the entry that has just been written, if it has one.
    fn comma_before(&self, closer: usize) -> Option<usize> {
        let mut at = self.output.position();
        while at < closer {
            match self.text.as_bytes()[at] {
                b' ' | b'\t' | b'\n' => at += 1,
                b'#' => at = text::line_end(self.text, at),
                _ => return Some(at),
            }
        }
        None
    }

    fn flow_gap(&mut self, to: usize, spacing: Spacing, context: FlowContext) {
        loop {
            let part = self.gap_part(to);
            if part.line_breaks > 0 {
                let old = text::column(self.text, part.end);
                let column = match self.text.as_bytes()[part.end] {
                    b']' | b'}' | b'#' => context.shift.column(old),
                    _ => context.shift.content_column(old),
                };
                self.output.whitespace(part.end, self.line_breaks(&part, true), column);
            } else if part.comment.is_some() {
                self.space_before_comment(&part);
            } else if spacing == Spacing::AsWritten {
                self.output.keep(to);
            } else {
                self.output.whitespace(to, 0, usize::from(spacing == Spacing::One));
            }
            let Some(comment) = part.comment else { return };
            self.output.keep(comment.end);
        }
    }
}

/// `{a: , b}` and `[!t , b]` need their space, but `{a , b}` does not.
fn spacing_before_comma(entry: Entry<'_>) -> Spacing {
    let last = entry.value.last_leaf();
    let ends_empty = last.kind() == Kind::Empty && last.end() == entry.end();
    let is_bare_key =
        entry.key.is_some_and(|key| key.kind() != Kind::Empty && key.end() == entry.end());
    if ends_empty && !is_bare_key { Spacing::AsWritten } else { Spacing::None }
}
