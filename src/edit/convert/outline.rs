//! A node's entries with the comments around each, apart from whether brackets or indentation hold them.
//!
//! ```yaml
//! # above              # above
//! a: # opening         a: { # opening
//!   b: 1 # closing       b: 1, # closing
//!   # below              # below
//!                      }, # closing
//! ```

use crate::text;
use crate::yaml::{DocumentBounds, Entry, Kind, Node, Tree};

/// Comments that other programs look for at a collection, which in brackets is after its end.
const MARKER_PREFIXES: [&str; 3] = ["kpt-set:", "kpt-merge:", "{\"$"];

/// An entry, or a root.
pub(super) struct Outline<'t> {
    pub entry: Entry<'t>,
    /// Whole lines. A blank one is empty.
    pub above: Vec<&'t str>,
    /// This and `closing` end a line, and have the spaces before them.
    pub opening: Option<&'t str>,
    pub children: Vec<Outline<'t>>,
    pub below: Vec<&'t str>,
    pub closing: Option<&'t str>,
    /// If an ignore comment covers the entry, its text. It has no `children` then.
    pub exempt: Option<&'t str>,
}

impl<'t> Outline<'t> {
    /// The outline of `node` with the comments from `start` on, and where the last of it ends.
    pub fn of(node: Node<'t>, start: usize) -> (Outline<'t>, usize) {
        let mut reader = Reader { tree: node.tree(), position: start };
        let mut outline = Outline::new(Entry { key: None, value: node }, Vec::new());
        reader.value(&mut outline, 0);
        (outline, reader.position)
    }

    fn new(entry: Entry<'t>, above: Vec<&'t str>) -> Outline<'t> {
        let (children, below) = (Vec::new(), Vec::new());
        Outline { entry, above, opening: None, children, below, closing: None, exempt: None }
    }
}

/// Whether an ignore comment covers a whole document.
pub(super) fn is_exempt(document: &DocumentBounds, root: Node<'_>) -> bool {
    let exemptions = root.tree().exemptions();
    document.start_marker.is_some_and(|marker| exemptions.covers(marker))
        || !root.kind().is_block_collection() && exemptions.covers(root.outer_start())
}

pub(super) fn is_marker(comment: &str) -> bool {
    let words = comment.trim_start_matches(['#', ' ', '\t']);
    MARKER_PREFIXES.iter().any(|prefix| words.starts_with(prefix))
}

pub(super) fn has_comment(lines: &[&str]) -> bool {
    lines.iter().any(|line| !line.is_empty())
}

/// Hands out each comment once, in the order of the text.
struct Reader<'t> {
    tree: &'t Tree<'t>,
    position: usize,
}

impl<'t> Reader<'t> {
    fn entry(&mut self, entry: Entry<'t>, column: usize) -> Outline<'t> {
        let mut outline = Outline::new(entry, self.lines_before(entry.start()));
        if self.tree.exemptions().covers(entry.start()) {
            let start = entry.head().outer_start().min(entry.end());
            outline.above.extend(self.comments_before(start));
            outline.exempt = Some(&self.tree.text()[start..entry.end()]);
            outline.closing = self.comment_after(entry.end());
        } else {
            self.value(&mut outline, column);
        }
        outline
    }

    /// `outer_column` is that of the block collection around the entry.
    fn value(&mut self, outline: &mut Outline<'t>, outer_column: usize) {
        let node = outline.entry.value;
        if node.kind().is_block_collection() {
            if let Some(site) = node.comment_site() {
                outline.above.extend(self.comments_before(site));
                outline.opening = self.comment_after(site);
            }
            outline.closing = outline.opening.take_if(|comment| is_marker(comment));
            let column = node.column();
            outline.children = self.entries(node, column);
            outline.below = self.lines_at_least_at(column.max(outer_column + 1));
            return;
        }
        outline.above.extend(self.comments_before(node.start().min(outline.entry.end())));
        if node.kind() == Kind::FlowPair {
            outline.children = self.entries(node, 0);
        } else if node.kind().is_collection() {
            outline.opening = self.comment_after(node.start() + 1);
            outline.children = self.entries(node, 0);
            outline.below = self.lines_before(node.end() - 1);
            while outline.below.pop_if(|line| line.is_empty()).is_some() {}
            outline.closing = self.comment_after(node.end());
        } else if node.kind().is_block_scalar() {
            outline.closing = node.comment_site().and_then(|site| self.comment_after(site));
            self.position = self.position.max(node.end());
        } else {
            outline.closing = self.comment_after(outline.entry.end());
        }
    }

    fn entries(&mut self, collection: Node<'t>, column: usize) -> Vec<Outline<'t>> {
        let mut children: Vec<Outline<'t>> =
            collection.entries().map(|entry| self.entry(entry, column)).collect();
        if let Some(first) = children.first_mut() {
            let blank = first.above.iter().take_while(|line| line.is_empty()).count();
            first.above.drain(..blank);
        }
        children
    }

    /// The comments and blank lines up to `end`.
    fn lines_before(&mut self, end: usize) -> Vec<&'t str> {
        let mut lines = Vec::new();
        for comment in self.tree.comments_in(self.position..end) {
            self.blank_lines_before(comment.start, &mut lines);
            self.position = comment.end;
            lines.push(&self.tree.text()[comment]);
        }
        self.blank_lines_before(end, &mut lines);
        lines
    }

    fn comments_before(&mut self, end: usize) -> Vec<&'t str> {
        let mut lines = self.lines_before(end);
        lines.retain(|line| !line.is_empty());
        lines
    }

    fn blank_lines_before(&mut self, end: usize, lines: &mut Vec<&'t str>) {
        let Some(gap) = self.tree.text().get(self.position..end) else { return };
        let whole_lines = gap.split_inclusive('\n').skip(1).filter(|line| line.ends_with('\n'));
        lines.extend(whole_lines.filter(|line| line.trim().is_empty()).map(|_| ""));
        self.position = end;
    }

    /// The lines of comment that come next, as long as they are indented to `column`.
    fn lines_at_least_at(&mut self, column: usize) -> Vec<&'t str> {
        let text = self.tree.text();
        let mut end = self.position;
        for comment in self.tree.comments_in(end..text.len()) {
            let is_next = text[end..comment.start].trim_start().is_empty();
            if !is_next || text::column(text, comment.start) < column {
                break;
            }
            end = comment.end;
        }
        // An ignore comment stays with the entry that it covers, however deep it stands.
        let exemptions = self.tree.exemptions();
        if end > self.position && !exemptions.is_empty() {
            let next = text::lines_from(text, end).find(|(_, it)| !text::is_blank_or_comment(it));
            if next.is_some_and(|(start, line)| exemptions.covers(start + text::indentation(line)))
            {
                return Vec::new();
            }
        }
        self.lines_before(end)
    }

    /// The comment that follows `offset` on its line, with no more than a comma between.
    fn comment_after(&mut self, offset: usize) -> Option<&'t str> {
        let text = self.tree.text();
        self.position = self.position.max(offset);
        let rest = &text[self.position..];
        let gap = rest.trim_start_matches([' ', '\t']).strip_prefix(',').unwrap_or(rest);
        let start = text.len() - gap.trim_start_matches([' ', '\t']).len();
        let comment = self.tree.comments_in(start..start + 1).next()?;
        self.position = comment.end;
        Some(&text[text.len() - gap.len()..comment.end])
    }
}
