//! Inserting, removing and reordering the entries of a flow collection, JSON's included.

use super::Slot;
use super::block::{index_of, survivors};
use super::splice::Splicer;
use super::write::{FlowStyle, Lines, as_comment};
use crate::text::{self, Result, Span};
use crate::yaml::{Entry, Kind, Node, Value, starts_like_marker};

/// What lies between two entries, or between an entry and a bracket, without its comma.
struct FlowGap {
    span: Span,
    has_comma: bool,
    /// A comment on the line of what precedes the gap, with the spaces before it.
    trailing: String,
    /// All the rest, which leads up to what follows.
    leading: String,
}

impl FlowGap {
    fn read(source: &str, span: Span) -> FlowGap {
        let mut rest = String::new();
        let mut has_comma = false;
        for (number, line) in source[span.clone()].split_inclusive('\n').enumerate() {
            let (code, comment) = line.split_at(line.find('#').unwrap_or(line.len()));
            has_comma |= code.contains(',');
            // A comma that leads an entry's line is a part of its indentation.
            let leads_entry = number > 0 && !line.ends_with('\n');
            rest.extend([&code.replace(',', if leads_entry { " " } else { "" }), comment]);
        }
        let first_line =
            rest.split('\n').next().filter(|line| line.contains('#')).unwrap_or_default();
        let (trailing, leading) = rest.split_at(first_line.len());
        FlowGap { span, has_comma, trailing: trailing.to_owned(), leading: leading.to_owned() }
    }

    /// The white space that leads up to an entry, without the comments above it.
    fn bare_leading(&self) -> &str {
        if self.leading.contains('#') { self.last_line() } else { &self.leading }
    }

    fn last_line(&self) -> &str {
        &self.leading[self.leading.rfind('\n').unwrap_or(0)..]
    }
}

impl<'t> Splicer<'_, 't> {
    /// The style of new text inside the flow collection `node`, or in its place.
    pub fn flow_style_near(&mut self, node: Node<'t>) -> FlowStyle {
        let root = node.root();
        let style = self.document_style(root);
        if style.json.is_none() {
            return style;
        }
        let first_pair = root.descendants().take(3).find_map(|it| it.pairs().next());
        let is_tight = first_pair.is_some_and(|(key, value)| value.start() == key.end() + 1);
        FlowStyle { is_tight, lines: json_lines(node), ..style }
    }

    /// A comment on an entry's line moves with it, and the commas are put right:
    ///
    /// ```yaml
    /// # Before         # After [Keep(b), New(c), Keep(a)]
    /// [                [
    ///   a,  # one        b,
    ///   b                c,
    /// ]                  a  # one
    ///                  ]
    /// ```
    pub fn flow_entries(&mut self, collection: Node<'t>, slots: &[Slot<'t>]) -> Result<()> {
        let entries: Vec<Entry<'t>> = collection.entries().collect();
        let gaps = gaps_around(collection, &entries);
        let first = &gaps[0];
        let last = &gaps[entries.len()];
        let mut style = self.flow_style_near(collection);
        style.lines = style.lines.map(Lines::deeper);
        let usual_leading = match &gaps[1..entries.len()] {
            // One blank line in KYAML parts two groups, and is no habit.
            [.., between] if style.kyaml.is_some() => between.last_line(),
            [.., between] => between.bare_leading(),
            [] if first.leading.contains('\n') => first.bare_leading(),
            [] if style.is_tight => "",
            [] => " ",
        };
        self.drop_flow_entries(&entries, &gaps, slots);

        self.out.text.extend([if collection.kind().is_map() { "{" } else { "[" }, &first.trailing]);
        // The old index of the entry that was written last, unless it is a new one.
        let mut previous: Option<usize> = None;
        let mut after_comment = !first.trailing.is_empty();
        // The line comment of the entry that was written last, if that is a new one.
        let mut new_comment = None;
        for (position, slot) in slots.iter().enumerate() {
            let index = slot.kept().as_ref().map(index_of);
            if let Some(previous) = previous
                && index == Some(previous + 1)
            {
                // Those that were neighbours keep the very text between them.
                self.out.text.push_str(&self.source[gaps[previous + 1].span.clone()]);
            } else {
                if position > 0 {
                    after_comment = self.end_flow_entry(previous.map(|it| &gaps[it + 1]), true)
                        | self.end_line_with(new_comment.take());
                }
                let leading = match index {
                    Some(index) if gaps[index].leading.contains('#') => &gaps[index].leading,
                    _ if position == 0 => first.bare_leading(),
                    Some(index) if index > 0 => &gaps[index].leading,
                    _ => usual_leading,
                };
                self.push_leading(leading, after_comment, entries[0]);
            }
            match slot {
                Slot::Keep(entry) => {
                    // In column 0, a plain `---` would be a marker.
                    let is_marker = starts_like_marker(&self.source[entry.start()..]);
                    if is_marker && self.out.text.ends_with('\n') {
                        self.out.text.push(' ');
                    }
                    self.out.avoid_template(char::from(self.source.as_bytes()[entry.start()]));
                    self.copy_entry(*entry, entry.start()..entry.end())?;
                }
                Slot::New(key, value) => {
                    if style.kyaml.is_some() {
                        self.comments_above_new_entry(value);
                        new_comment = value.notes().line.as_deref();
                    }
                    self.out.flow_entry(key.as_ref(), value, &style);
                }
            }
            previous = index;
        }
        let after_comment = self
            .end_flow_entry(previous.map(|index| &gaps[index + 1]), last.has_comma)
            | self.end_line_with(new_comment);
        self.push_leading(&last.leading, after_comment, entries[0]);
        self.out.text.push(if collection.kind().is_map() { '}' } else { ']' });
        Ok(())
    }

    fn comments_above_new_entry(&mut self, value: &Value) {
        let comments = &value.notes().above;
        if comments.is_empty() {
            return;
        }
        let line = &self.out.text[text::line_start(&self.out.text, self.out.text.len())..];
        let mut column = text::indentation(line);
        if !text::is_blank(line) {
            column += 2;
            self.out.text.truncate(self.out.text.trim_end().len());
            self.out.new_line(column);
        }
        self.out.comment_lines(comments, column);
    }

    /// Returns whether there was a comment to write.
    fn end_line_with(&mut self, comment: Option<&str>) -> bool {
        let Some(comment) = comment else { return false };
        self.out.comment(&format!(" {}", as_comment(comment)));
        true
    }

    /// Notes the comments that go with the entries that are removed.
    fn drop_flow_entries(&mut self, entries: &[Entry<'t>], gaps: &[FlowGap], slots: &[Slot<'t>]) {
        let stays = survivors(entries.len(), slots);
        let past_trailing = |gap: &FlowGap| {
            if gap.trailing.is_empty() {
                gap.span.start
            } else {
                text::line_end(self.source, gap.span.start)
            }
        };
        for (index, stays) in stays.into_iter().enumerate() {
            if !stays {
                let span = past_trailing(&gaps[index])..past_trailing(&gaps[index + 1]);
                self.dropped.push(span);
            }
        }
    }

    /// Writes what follows an entry on its line. Returns whether that ends in a comment.
    fn end_flow_entry(&mut self, gap: Option<&FlowGap>, comma: bool) -> bool {
        // `a:` and `!tag` would take in a comma or bracket that touched them.
        let is_open = |gap: &FlowGap| {
            self.source[gap.span.start..].starts_with(' ') && self.is_empty_node_at(gap.span.start)
        };
        // White space after a last line of `---` would make a marker of it.
        let comma = comma || self.out.text.ends_with("\n---") || self.out.text.ends_with("\n...");
        let trailing = gap.map_or("", |gap| gap.trailing.as_str());
        let space = if gap.is_some_and(is_open) { " " } else { "" };
        self.out.text.extend([space, if comma { "," } else { "" }, trailing]);
        !trailing.is_empty()
    }

    /// After a comment, whatever comes must start a line, and lines up with the `first` entry.
    fn push_leading(&mut self, leading: &str, after_comment: bool, first: Entry<'t>) {
        if after_comment && !leading.contains('\n') {
            self.out.new_line(text::column(self.source, first.start()).max(1));
        } else {
            self.out.text.push_str(leading);
        }
    }
}

/// The gap before each entry, and the one after the last.
fn gaps_around(collection: Node<'_>, entries: &[Entry<'_>]) -> Vec<FlowGap> {
    let source = collection.tree().text();
    let bracket = usize::from(collection.kind() != Kind::FlowPair);
    let mut gaps = Vec::with_capacity(entries.len() + 1);
    let mut start = collection.start() + bracket;
    for entry in entries {
        gaps.push(FlowGap::read(source, start..entry.start()));
        start = entry.end();
    }
    gaps.push(FlowGap::read(source, start..collection.end() - bracket));
    gaps
}

/// JSON that has a line for each entry goes on that way, by the indent of the nearest collection that
/// has entries.
fn json_lines(node: Node<'_>) -> Option<Lines> {
    let source = node.tree().text();
    let indentation =
        |offset: usize| text::indentation(&source[text::line_start(source, offset)..]);
    let model =
        [node].into_iter().chain(node.ancestors()).find(|it| it.children().next().is_some())?;
    let first = model.entries().next()?;
    if !first.starts_line() {
        return None;
    }
    match indentation(first.start()).saturating_sub(indentation(model.start())) {
        0 => None,
        indent => Some(Lines { column: indentation(node.start()), indent }),
    }
}
