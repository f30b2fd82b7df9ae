//! Flow collections laid out afresh: on one line, or wrapped to the width as Prettier does.
//!
//! A collection with a comment anywhere but between its entries, or with an explicit or complex
//! key, is left to [`super::flow`], which cannot lose anything.

use unicode_width::UnicodeWidthStr;

use super::gaps::has_marker;
use super::options::{BlankLines, CommentGap, Flow, LineWidth, Placement, Switch};
use super::printer::{Place, Printer, Slot, swallows_colon};
use super::scalars::{joined, reindent};
use crate::syntax::{Entry, Kind, Node};
use crate::text::{self, Span};

impl<'t> Printer<'t> {
    /// Writes a flow collection from just after its indicator. Returns false if it cannot.
    pub fn reflow(&mut self, node: Node<'t>, slot: Slot) -> bool {
        let span = node.outer_start()..node.end();
        let comments = self.tree.comments_in(span.clone()).len();
        // Other line breaks would change what an ignore comment covers.
        let is_exempt = self.exemptions.overlaps(span);
        if self.output.is_full() || is_exempt || self.placeable_comments(node) != Some(comments) {
            return false;
        }
        if self.lift_opening_comment(node, slot) {
            return true;
        }
        let start = node.outer_start();
        let line = self.one_line(node);
        if self.options.flow == Flow::Line {
            let Some(line) = line else { return false };
            self.lead_up_to(start, slot, false);
            self.output.replace(node.end(), &line);
            return true;
        }

        let column = self.child_column(slot);
        let fits_beside =
            line.as_ref().is_some_and(|line| self.fits(self.output.column() + 1 + line.width()));
        let has_remark =
            || self.text[node.end()..].trim_start_matches([' ', '\t']).starts_with('#');
        let hangs = self.must_break(node) || has_remark();
        let own_line = match slot.place {
            Place::Root => self.wants_own_line(node, slot),
            Place::Value => {
                !fits_beside && !hangs
                    || self.options.placement == Placement::Prettier
                        && self.has_comment_below(node, slot)
            }
            Place::Item => false,
        };
        let is_below = slot.place == Place::Value
            && !own_line
            && self.may_join(&self.text[self.output.position()..start]);
        if is_below {
            self.output.white(start, 0, 1);
        } else {
            self.lead_up_to(start, slot, own_line);
        }
        let mut written = String::new();
        self.wrapped(&mut written, node, self.output.column(), column, 0);
        self.output.replace(node.end(), &written);
        true
    }

    /// Prettier writes `key: [ # why` as `key: # why`, with the collection below.
    fn lift_opening_comment(&mut self, node: Node<'t>, slot: Slot) -> bool {
        let is_prettier =
            self.options.placement == Placement::Prettier && self.options.flow == Flow::Wrap;
        let opens_with = |comment: &Span| {
            let before = &self.text[self.output.position()..comment.start];
            before.trim_start().trim_end_matches([' ', '\t']).len() == 1
                && !has_marker(&self.text[comment.clone()])
        };
        let first = self.tree.comments_in(node.span()).next();
        let Some(comment) =
            first.filter(|it| is_prettier && slot.place == Place::Value && opens_with(it))
        else {
            return false;
        };
        let column = self.child_column(slot);
        let gap = if let CommentGap::Count(spaces) = self.options.comment_gap { spaces } else { 1 };
        let mut written = " ".repeat(gap) + &self.text[comment.clone()];
        self.lifted_comment = Some(comment.start);
        self.push_break(&mut written, false, column);
        self.wrapped(&mut written, node, column, column, 0);
        self.output.replace(node.end(), &written);
        true
    }

    fn comments_in(&self, span: Span) -> impl Iterator<Item = Span> {
        self.tree.comments_in(span).filter(|comment| Some(comment.start) != self.lifted_comment)
    }

    /// How many comments stand between entries, or `None` if the collection has an odd shape.
    fn placeable_comments(&self, node: Node<'t>) -> Option<usize> {
        if !node.kind().is_collection() {
            return Some(0);
        }
        let mut count = if node.kind() == Kind::FlowPair {
            0
        } else {
            self.tree.comments_in(node.span()).len()
        };
        for entry in node.entries() {
            if entry.key.is_some_and(|key| {
                key.indicator().is_some()
                    || key.kind().is_collection()
                    || key.kind() == Kind::Empty
                    || key.is_multiline()
            }) {
                return None;
            }
            if node.kind() != Kind::FlowPair {
                count -= self.tree.comments_in(entry.start()..entry.end()).len();
            }
            count += self.placeable_comments(entry.value)?;
        }
        Some(count)
    }

    fn must_break(&self, node: Node<'t>) -> bool {
        node.is_multiline()
            && (self.comments_in(node.span()).next().is_some()
                || node.descendants().any(|it| it.kind().is_scalar() && it.is_multiline()))
    }

    /// The node on one line, unless it cannot be or is plainly too long.
    fn one_line(&self, node: Node<'t>) -> Option<String> {
        let limit = match (self.options.flow, self.options.line_width) {
            // No character is narrower than a quarter of its bytes, bar combining marks.
            (Flow::Wrap, LineWidth::Count(width)) if node.descendants().len() > 1 => 4 * width,
            _ => usize::MAX,
        };
        let mut line = String::new();
        (self.comments_in(node.span()).next().is_none()).then_some(())?;
        self.push_line(&mut line, node, limit).map(|()| line)
    }

    fn push_line(&self, out: &mut String, node: Node<'t>, limit: usize) -> Option<()> {
        self.push_properties(out, node);
        let (opener, closer) = match node.kind() {
            Kind::FlowSeq => ("[", "]"),
            Kind::FlowMap
                if self.options.brace_spacing == Switch::On && node.children().next().is_some() =>
            {
                ("{ ", " }")
            }
            Kind::FlowMap => ("{", "}"),
            Kind::FlowPair => ("", ""),
            kind if node.is_multiline() => {
                let may_join = self.options.flow == Flow::Line;
                out.push_str(&joined(kind, &self.requoted(node)).filter(|_| may_join)?);
                return Some(());
            }
            _ => {
                out.push_str(&self.requoted(node));
                return Some(());
            }
        };
        out.push_str(opener);
        for (index, entry) in node.entries().enumerate() {
            out.push_str(if index > 0 { ", " } else { "" });
            if self.push_key(out, entry, node.kind()) {
                out.push_str(if entry.key.is_some() { " " } else { "" });
                self.push_line(out, entry.value, limit)?;
            }
            (out.len() <= limit).then_some(())?;
        }
        out.push_str(closer);
        Some(())
    }

    /// Each with a space after it, which also keeps a comma from joining a tag.
    fn push_properties(&self, out: &mut String, node: Node<'t>) {
        for property in node.property_spans() {
            out.push_str(&self.text[property]);
            out.push(' ');
        }
    }

    /// Writes an entry's key and colon. Returns whether a value is to follow.
    fn push_key(&self, out: &mut String, entry: Entry<'t>, parent: Kind) -> bool {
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

    /// Writes a node that starts at `column`, has its later lines at `indent` or deeper, and has
    /// `suffix` characters after it on its last line.
    fn wrapped(
        &self,
        out: &mut String,
        node: Node<'t>,
        column: usize,
        indent: usize,
        suffix: usize,
    ) {
        let line = self.one_line(node);
        let is_leaf = node.descendants().len() == 1;
        if let Some(line) = line.filter(|line| is_leaf || self.fits(column + line.width() + suffix))
        {
            return out.push_str(&line);
        }
        self.push_properties(out, node);
        match node.kind() {
            Kind::FlowPair => {
                node.entries().for_each(|entry| self.wrapped_entry(out, entry, node.kind(), indent))
            }
            Kind::FlowMap | Kind::FlowSeq => self.exploded(out, node, indent),
            _ => out.push_str(&reindent(&self.requoted(node), true, |_| indent.max(1))),
        }
    }

    fn exploded(&self, out: &mut String, node: Node<'t>, indent: usize) {
        let inner = indent + self.indent;
        out.push_str(&node.source()[..1]);
        let mut previous_end = node.start() + 1;
        for (index, entry) in node.entries().enumerate() {
            let after = self.push_comments(out, previous_end..entry.start(), inner, index > 0);
            self.push_break(out, index > 0 && self.has_blank_line(after..entry.start()), inner);
            self.wrapped_entry(out, entry, node.kind(), inner);
            out.push(',');
            previous_end = entry.end();
        }
        self.push_comments(out, previous_end..node.end(), inner, node.children().next().is_some());
        self.push_break(out, false, indent);
        out.push_str(&self.text[node.end() - 1..node.end()]);
    }

    fn wrapped_entry(&self, out: &mut String, entry: Entry<'t>, parent: Kind, indent: usize) {
        let key_start = out.len();
        if !self.push_key(out, entry, parent) {
            return;
        }
        if entry.key.is_none() {
            return self.wrapped(out, entry.value, indent, indent, 1);
        }
        let (column, deeper) = (indent + out[key_start..].width() + 1, indent + self.indent);
        let stays = !entry.value.kind().is_collection()
            || self.must_break(entry.value)
            || self.one_line(entry.value).is_some_and(|line| self.fits(column + line.width() + 1));
        if stays {
            out.push(' ');
            self.wrapped(out, entry.value, column, deeper, 1);
        } else {
            self.push_break(out, false, deeper);
            self.wrapped(out, entry.value, deeper, deeper, 1);
        }
    }

    /// Writes the comments of a gap between entries. Returns where the last one ends.
    fn push_comments(
        &self,
        out: &mut String,
        gap: Span,
        indent: usize,
        allows_blank: bool,
    ) -> usize {
        let mut end = gap.start;
        for comment in self.comments_in(gap.clone()) {
            let before = &self.text[end..comment.start];
            if before.contains('\n') {
                self.push_break(
                    out,
                    (allows_blank || end > gap.start) && self.has_blank_line(end..comment.start),
                    indent,
                );
            } else if let CommentGap::Count(spaces) = self.options.comment_gap {
                text::push_spaces(out, spaces);
            } else {
                out.push_str(&before[before.trim_end().len()..]);
            }
            out.push_str(&self.text[comment.clone()]);
            end = comment.end;
        }
        end
    }

    fn has_blank_line(&self, gap: Span) -> bool {
        self.options.max_blank_lines != BlankLines::Count(0)
            && text::has_blank_line(&self.text[gap])
    }

    fn push_break(&self, out: &mut String, blank: bool, indent: usize) {
        out.push_str(if blank { "\n\n" } else { "\n" });
        text::push_spaces(out, indent);
    }
}
