//! Writing documents as KYAML.

use super::check;
use super::outline::{Outline, has_comment, is_exempt};
use crate::edit::open_end;
use crate::edit::write::LONGEST_IMPLICIT_KEY;
use crate::text::{self, Positions, Report, Result};
use crate::yaml::{
    self, Audience, Kind, Meaning, Node, Reading, Tree, Type, Value, is_ambiguous, kyaml,
};

pub struct Converted {
    /// Parsed again and compared. `None` if no byte changes.
    pub tree: Option<Tree<'static>>,
    /// One for each document that had to stay as it was.
    pub warnings: Vec<Report>,
}

/// Every document as KYAML, but for those that are empty or ignored.
pub fn to_kyaml(tree: &Tree<'_>, spacing: Spacing) -> Result<Converted> {
    let text = tree.text();
    let mut out = String::with_capacity(text.len() + text.len() / 4);
    let (mut copied, mut warnings) = (0, Vec::new());
    let mut positions = Positions::new(text);
    for (document, root) in tree.documents().iter().zip(tree.roots()) {
        if root.span().is_empty() || is_exempt(document, root) {
            continue;
        }
        let start = outline_start(root);
        let (outline, end) = Outline::of(root, start);
        let respells = root.is_resource();
        let doubt = if respells { None } else { root.descendants().find(|it| is_in_doubt(*it)) };
        let doubt =
            doubt.map(|node| (node, "it is no resource, and parsers disagree about this value"));
        if let Some((node, cause)) = obstacle(&outline).or(doubt) {
            let message = format!("this document is not made KYAML, because {cause}");
            warnings.push(positions.place(Report::warning(message), node.span()));
            continue;
        }
        if document.start_marker.is_none() {
            let preamble = &text[document.start..text::line_start(text, start).max(document.start)];
            let marker = document.start + marker_place(preamble);
            out.extend([&text[copied..marker], "---\n"]);
            copied = marker;
        }
        out.push_str(text[copied..start].trim_end_matches([' ', '\t']));
        out.push_str(if out.ends_with('\n') { "" } else { "\n" });
        Printer { out: &mut out, spacing, respells }.root(&outline)?;
        copied = end;
    }
    out.push_str(&text[copied..]);
    let audience =
        |root: Node<'_>| if root.is_resource() { Audience::Kubernetes } else { Audience::Both };
    Ok(Converted { tree: check::checked(tree, out, audience)?, warnings })
}

/// Whether KYAML's spelling of a scalar would choose among its readers, or lose what its tag says.
fn is_in_doubt(node: Node<'_>) -> bool {
    if open_end::scalar(node.tree()) == Some(node)
        || node.tag().and_then(Type::of_tag) == Some(Type::Float)
    {
        return true;
    }
    if node.kind() != Kind::Plain || node.has_string_tag() || node.is_merge_key() {
        return false;
    }
    match Reading::BOTH.map(|it| it.of_plain(node.source()).in_json()) {
        // YAML 1.1 has dates, and numbers in base sixty.
        [Meaning::Str(_), Meaning::Str(_)] => is_ambiguous(node.source()),
        [core, kubernetes] => core != kubernetes,
    }
}

/// The comments above a root stay above its bracket, unless one of them ignores the first entry.
fn outline_start(root: Node<'_>) -> usize {
    let is_first_exempt = root.tree().exemptions().covers(root.start());
    match root.comments_above_root() {
        Some(comments) if is_first_exempt => comments.start,
        _ => root.outer_start(),
    }
}

/// A new `---` goes below the file's header.
fn marker_place(preamble: &str) -> usize {
    let header = yaml::header(&format!("{preamble}{{")).len();
    header.max(yaml::start_marker_place(preamble))
}

/// What KYAML leaves to the user's options.
#[derive(Clone, Copy)]
pub struct Spacing {
    pub indent: usize,
    /// `None` keeps the author's, here and in `comment_gap`.
    pub max_blank_lines: Option<usize>,
    pub comment_gap: Option<usize>,
}

impl Spacing {
    /// That of a document which is KYAML already.
    pub fn of(root: Node<'_>) -> Spacing {
        let text = root.tree().text();
        let first = root.descendants().take(3).filter_map(|it| it.entries().next());
        let first = first.filter(|entry| entry.starts_line()).map(|entry| entry.start()).next();
        let indent =
            first.map(|start| text::column(text, start)).filter(|it| (1..=16).contains(it));
        Spacing { indent: indent.unwrap_or(2), max_blank_lines: None, comment_gap: None }
    }
}

/// Why a document cannot be written as KYAML, and the node that is in the way.
pub(super) fn obstacle<'t>(outline: &Outline<'t>) -> Option<(Node<'t>, &'static str)> {
    let entry = outline.entry;
    if outline.exempt.is_some_and(|text| text.is_empty() || !entry.nodes().all(fits_in_brackets)) {
        return Some((entry.head(), "this ignored entry cannot stand in brackets as it is"));
    }
    if let Some(key) = entry.key.filter(|key| key.resolve().kind().is_collection()) {
        return Some((key, "this key is a list or a map"));
    }
    outline.children.iter().find_map(obstacle)
}

fn fits_in_brackets(node: Node<'_>) -> bool {
    let is_in_brackets = node.parent().is_some_and(|parent| parent.kind().is_flow_collection());
    let is_explicit_key = node.is_key() && node.indicator().is_some();
    let fits = match node.kind() {
        Kind::Empty => false,
        Kind::Plain => !node.source().contains([',', '[', ']', '{', '}', '?']),
        kind => !kind.is_block_collection() && !kind.is_block_scalar(),
    };
    is_in_brackets || fits && !is_explicit_key
}

pub(super) struct Printer<'o> {
    pub out: &'o mut String,
    pub spacing: Spacing,
    /// Whether numbers and keys are spelt as kubectl would. Other readers tell `3.10` from `3.1`,
    /// `1.0` from `1`, and the key `200` from `"200"`.
    pub respells: bool,
}

impl Printer<'_> {
    pub fn root(&mut self, root: &Outline<'_>) -> Result<()> {
        self.out.extend(root.above.iter().flat_map(|line| [line, "\n"]));
        self.value(root, 0)?;
        self.line_comment(root.closing);
        Ok(())
    }

    /// Writes an entry's value, on a line that is indented to `column`.
    pub fn value(&mut self, outline: &Outline<'_>, column: usize) -> Result<()> {
        let node = outline.entry.value;
        self.properties(node);
        if !node.kind().is_collection() {
            return self.scalar(node, column);
        }
        self.out.push(if node.kind().is_map() { '{' } else { '[' });
        if is_cuddled(outline) {
            for (index, inner) in outline.children.iter().enumerate() {
                self.out.push_str(if index > 0 { ", " } else { "" });
                self.value(inner, column)?;
            }
        } else {
            self.line_comment(outline.opening);
            for inner in &outline.children {
                self.entry(inner, column + self.spacing.indent)?;
            }
            self.lines(&outline.below, column + self.spacing.indent);
            self.new_line(column);
        }
        self.out.push(if node.kind().is_map() { '}' } else { ']' });
        Ok(())
    }

    fn entry(&mut self, outline: &Outline<'_>, column: usize) -> Result<()> {
        self.lines(&outline.above, column);
        self.new_line(column);
        if let Some(exempt) = outline.exempt {
            self.out.push_str(exempt);
            if outline.entry.value.kind() == Kind::Empty {
                self.out.push(' ');
            }
        } else {
            if let Some(key) = outline.entry.key {
                self.key(key);
            }
            self.value(outline, column)?;
        }
        self.out.push(',');
        self.line_comment(outline.closing);
        Ok(())
    }

    fn key(&mut self, key: Node<'_>) {
        let name = key.key_name(Reading::Kubernetes).unwrap_or_default();
        let spelt = if key.is_merge_key() { "<<".into() } else { kyaml::key(&name) };
        if spelt.len() >= LONGEST_IMPLICIT_KEY {
            self.out.push_str("? ");
        }
        self.properties(key);
        // An alias of this key may be a value, to which its type matters.
        let type_matters = key.anchor().is_some() || (!self.respells && key.kind() == Kind::Plain);
        let keeps_type = type_matters && key.tag().is_none() && is_typed(key);
        if key.kind() == Kind::Alias {
            self.out.extend([key.source(), " "]);
        } else {
            self.out.push_str(if keeps_type { key.source() } else { &spelt });
        }
        self.out.push_str(": ");
    }

    fn scalar(&mut self, node: Node<'_>, column: usize) -> Result<()> {
        // What a tag makes of `1` or of no text, only its own program knows.
        if node.kind() == Kind::Alias || node.custom_tag().is_some() && is_typed(node) {
            self.out.push_str(node.source());
        } else if let Some(scalar) = Value::of(node, Reading::Kubernetes)?.as_scalar() {
            let meaning = scalar.meaning(Reading::Kubernetes);
            let is_number = matches!(meaning, Meaning::Int(_) | Meaning::Float(_));
            if is_number && !self.respells && node.kind() == Kind::Plain && node.tag().is_none() {
                self.out.push_str(node.source());
            } else {
                self.out.push_str(&kyaml::scalar(meaning, column + self.spacing.indent));
            }
        }
        Ok(())
    }

    /// A tag that only names a type says nothing that the spelling does not.
    fn properties(&mut self, node: Node<'_>) {
        for span in node.property_spans() {
            let property = &node.tree().text()[span];
            if property.starts_with('&') || !node.has_core_tag() {
                self.out.extend([property, " "]);
            }
        }
    }

    fn lines(&mut self, lines: &[&str], column: usize) {
        let mut blank_lines = 0;
        for line in lines {
            blank_lines = if line.is_empty() { blank_lines + 1 } else { 0 };
            if self.spacing.max_blank_lines.is_none_or(|most| blank_lines <= most) {
                self.new_line(if line.is_empty() { 0 } else { column });
                self.out.push_str(line);
            }
        }
    }

    fn line_comment(&mut self, comment: Option<&str>) {
        let Some(comment) = comment else { return };
        if self.spacing.comment_gap.is_none() && !comment.starts_with('#') {
            return self.out.push_str(comment);
        }
        text::push_spaces(self.out, self.spacing.comment_gap.unwrap_or(1));
        self.out.push_str(comment.trim_start());
    }

    fn new_line(&mut self, column: usize) {
        self.out.push('\n');
        text::push_spaces(self.out, column);
    }
}

/// Whether a scalar has no quotes and is no string to Kubernetes.
fn is_typed(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::Plain | Kind::Empty)
        && !matches!(Reading::Kubernetes.of_plain(node.source()), Meaning::Str(_))
}

/// A list of collections shares their lines, as in `[{` and `}, {`, unless a comment is in the way.
fn is_cuddled(collection: &Outline<'_>) -> bool {
    let can_cuddle = |outline: &Outline<'_>| {
        outline.entry.key.is_none()
            && outline.entry.value.kind().is_collection()
            && outline.exempt.is_none()
            && outline.closing.is_none()
            && !has_comment(&outline.above)
    };
    collection.opening.is_none()
        && !has_comment(&collection.below)
        && collection.children.iter().all(can_cuddle)
}
