//! Flow collections written on one line.

use super::flow_scalars::join_lines;
use super::options::{Flow, LineWidth, Switch};
use super::printer::{Printer, swallows_colon};
use crate::yaml::{Entry, Kind, Node};

impl<'t> Printer<'t> {
    /// The node on one line, unless it cannot be or is plainly too long.
    ///
    /// ```yaml
    /// web: {
    ///   ports: [80,443,],
    ///   debug: ,
    /// }
    /// ```
    /// With `--flow line`, this becomes:
    /// ```yaml
    /// web: { ports: [80, 443], debug }
    /// ```
    pub fn one_line(&self, node: Node<'t>) -> Option<String> {
        if self.remaining_comments(node.span()).next().is_some() {
            return None;
        }
        let most_bytes = match (self.options.flow, self.options.line_width) {
            // No character is narrower than a quarter of its bytes, bar combining marks.
            (Flow::Wrap, LineWidth::Count(width)) if node.descendants().len() > 1 => {
                Some(4 * width)
            }
            _ => None,
        };
        let mut line = String::new();
        if self.try_push_line(&mut line, node, most_bytes) { Some(line) } else { None }
    }

    /// Returns false, with a part of the node written, if it needs a line break or too many bytes.
    fn try_push_line(&self, out: &mut String, node: Node<'t>, most_bytes: Option<usize>) -> bool {
        self.push_properties(out, node);
        let pads_braces =
            self.options.brace_spacing == Switch::On && node.children().next().is_some();
        let (opener, closer) = match node.kind() {
            Kind::FlowSeq => ("[", "]"),
            Kind::FlowMap if pads_braces => ("{ ", " }"),
            Kind::FlowMap => ("{", "}"),
            Kind::FlowPair => ("", ""),
            _ => return self.try_push_scalar(out, node),
        };
        out.push_str(opener);
        for (index, entry) in node.entries().enumerate() {
            if index > 0 {
                out.push_str(", ");
            }
            if self.push_key(out, entry, node.kind()) {
                if entry.key.is_some() {
                    out.push(' ');
                }
                if !self.try_push_line(out, entry.value, most_bytes) {
                    return false;
                }
            }
            if most_bytes.is_some_and(|most| out.len() > most) {
                return false;
            }
        }
        out.push_str(closer);
        true
    }

    fn try_push_scalar(&self, out: &mut String, scalar: Node<'t>) -> bool {
        let source = self.requoted(scalar);
        if !scalar.is_multiline() {
            out.push_str(&source);
        } else if self.options.flow == Flow::Line
            && let Some(line) = join_lines(scalar.kind(), &source)
        {
            out.push_str(&line);
        } else {
            return false;
        }
        true
    }

    /// Writes a node's anchor and tag. The space after each also keeps a comma from joining a tag.
    pub fn push_properties(&self, out: &mut String, node: Node<'t>) {
        for property in node.property_spans() {
            out.push_str(&self.text[property]);
            out.push(' ');
        }
    }

    /// Writes an entry's key and colon, if it has a key. Returns whether a value is to follow.
    pub fn push_key(&self, out: &mut String, entry: Entry<'t>, parent: Kind) -> bool {
        let Some(key) = entry.key else { return true };
        self.push_properties(out, key);
        out.push_str(&self.requoted(key));
        // Before a comma, these would be indicators and not text.
        let needs_colon = key.kind() == Kind::Plain && key.source().ends_with([':', '-', '?']);
        let has_value = needs_colon
            || entry.value.kind() != Kind::Empty
            || entry.value.has_properties()
            || parent == Kind::FlowPair;
        if has_value {
            out.push_str(if swallows_colon(key) { " :" } else { ":" });
        }
        has_value
    }
}
