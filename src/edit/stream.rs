//! A file of documents: cutting it into them, and putting it together again once they have changed,
//! come, gone or moved.
//!
//! ```yaml
//! # Before                 # After `rebuild([Kept(1), Kept(0)])`
//! # Copyright              # Copyright
//!
//! # the job                # the role
//! kind: Job                kind: Role
//! ---                      ---
//! # the role               # the job
//! kind: Role               kind: Job
//! ```

use std::borrow::Cow;
use std::collections::BTreeMap;

use rayon::prelude::*;

use super::convert::{Spacing, to_kyaml};
use super::join::{self, JoinStyle};
use crate::text::{self, Report, Result, Span};
use crate::yaml::{self, DocumentBounds, Kind, Node, Tree};

pub struct Stream<'t> {
    tree: &'t Tree<'t>,
    documents: Vec<DocumentText<'t>>,
}

/// One document with all the text that is its own: its `---`, its comments and its `...`. The first
/// has the file's header too, so that together they cover the file.
#[derive(Clone)]
pub struct DocumentText<'t> {
    pub root: Node<'t>,
    pub span: Span,
    pub lines_above: usize,
}

/// One document of a file as it is to be. A number is that of one of the file's own documents.
#[derive(Clone, Copy)]
pub enum Part<'a> {
    Kept(usize),
    Edited(usize, &'a Tree<'static>),
    New(&'a Tree<'static>),
}

impl<'t> Stream<'t> {
    pub fn of(tree: &'t Tree<'t>) -> Stream<'t> {
        let text = tree.text();
        let later_starts = tree.documents().iter().skip(1);
        let ends = later_starts.map(|next| text::line_start(text, next.start)).chain([text.len()]);
        let mut documents = Vec::new();
        let mut start = 0;
        let mut lines_above = 0;
        for (root, end) in tree.roots().zip(ends) {
            documents.push(DocumentText { root, span: start..end, lines_above });
            lines_above += text::count_lines(&text[start..end]);
            start = end;
        }
        Stream { tree, documents }
    }

    pub fn documents(&self) -> &[DocumentText<'t>] {
        &self.documents
    }

    pub fn header(&self) -> &'t str {
        yaml::header(self.tree.text())
    }

    /// Whether a document has more than markers and the file's header. A comment counts.
    pub fn has_content(&self, number: usize) -> bool {
        let header = if number == 0 { self.header().len() } else { 0 };
        let mut lines = self.documents[number].text()[header..].lines();
        lines.any(|line| !matches!(line.trim_matches([' ', '\t']), "" | "---" | "..."))
    }

    /// A new file of `documents`, checked.
    pub fn join<'a>(documents: impl IntoIterator<Item = &'a Tree<'static>>) -> Result<String> {
        let parts: Vec<Part<'_>> = documents.into_iter().map(Part::New).collect();
        Ok(Stream::of(&yaml::parse("")?).rebuild(&parts)?.unwrap_or_default())
    }

    /// As [`Stream::rebuild`], where no document comes, goes or moves. `edits` has an item for each,
    /// which is `None` to keep it.
    pub fn with_edits<'a>(
        &self,
        edits: impl Iterator<Item = Option<&'a Tree<'static>>>,
    ) -> Result<Option<String>> {
        let mut parts = Vec::with_capacity(self.documents.len());
        for (number, edit) in edits.enumerate() {
            parts.push(edit.map_or(Part::Kept(number), |tree| Part::Edited(number, tree)));
        }
        if parts.iter().all(|part| matches!(part, Part::Kept(_))) {
            return Ok(None);
        }
        self.rebuild(&parts)
    }

    /// The file with `parts` as its documents, checked. `None` if no byte changes.
    pub fn rebuild(&self, parts: &[Part<'_>]) -> Result<Option<String>> {
        let restyled = self.new_documents_as_kyaml(parts)?;
        let mut documents = Vec::with_capacity(parts.len());
        for (index, part) in parts.iter().enumerate() {
            documents.push(self.document_of(restyled.get(&index).map_or(*part, Part::New))?);
        }
        let numbers = parts.iter().map(|part| part.number());
        let is_in_place =
            numbers.eq((0..self.documents.len()).map(Some)) && self.keeps_boundaries(parts);
        let (text, header) = if is_in_place && !parts.is_empty() {
            (join::concatenate(documents.iter().map(DocumentText::text)), None)
        } else if is_in_place {
            return Ok(None);
        } else {
            let first = parts.iter().position(|part| part.number() == Some(0));
            // If the first document has been edited, its header may have been too.
            let opening = first.map_or(self.tree, |at| documents[at].root.tree());
            let mut style = JoinStyle::of(opening.text(), self.tree.text());
            // A new file has no habit, and KYAML starts with a marker.
            style.starts_with_marker |=
                self.documents.is_empty() && documents.first().is_some_and(|it| it.root.is_kyaml());
            if let Some(at) = first {
                documents[at].span.start += style.header.len();
            }
            let header = opening.comment_texts_in(0..style.header.len());
            (style.join(documents.iter().map(DocumentText::text)), Some(header))
        };
        if text == self.tree.text() {
            return Ok(None);
        }
        // Each document has been checked by whoever edited it, and nothing reaches past a line of `---`.
        let are_apart = |[one, next]: &[DocumentText<'_>; 2]| {
            one.text().ends_with('\n') && next.text().starts_with("---\n")
        };
        if is_in_place && documents.array_windows().all(are_apart) {
            return Ok(Some(text));
        }
        verify(text, header.into_iter().flatten(), &documents).map(Some)
    }

    /// If this file is KYAML, the new ones among `parts` that had to be made so, by their index.
    fn new_documents_as_kyaml(&self, parts: &[Part<'_>]) -> Result<BTreeMap<usize, Tree<'static>>> {
        let mut restyled = BTreeMap::new();
        let mut roots = self.tree.roots().filter(|root| root.kind() != Kind::Empty);
        let Some(first) = roots.next().filter(|it| it.is_kyaml() && roots.all(Node::is_kyaml))
        else {
            return Ok(restyled);
        };
        let spacing =
            Spacing { max_blank_lines: Some(0), comment_gap: Some(1), ..Spacing::of(first) };
        for (index, part) in parts.iter().enumerate() {
            if let Part::New(tree) = part
                && !tree.root().is_some_and(Node::is_kyaml)
            {
                restyled.extend(to_kyaml(tree, spacing)?.tree.map(|tree| (index, tree)));
            }
        }
        Ok(restyled)
    }

    /// Whether the edited ones among the file's own documents still have the markers between them.
    fn keeps_boundaries(&self, parts: &[Part<'_>]) -> bool {
        // Whether it has a `---`, and whether a directive stands above that.
        let opening =
            |document: &DocumentBounds| document.start_marker.map(|marker| marker > document.start);
        let keeps_markers = |(part, old): (&Part<'_>, &DocumentBounds)| {
            let Part::Edited(number, tree) = *part else { return true };
            let Some(new) = tree.documents().first() else { return false };
            (number == 0 || opening(new) == opening(old))
                && (number + 1 == parts.len()
                    || new.end_marker.is_some() == old.end_marker.is_some())
        };
        parts.iter().zip(self.tree.documents()).all(keeps_markers)
    }

    fn document_of<'a>(&'a self, part: Part<'a>) -> Result<DocumentText<'a>> {
        match part {
            Part::Kept(number) => Ok(self.documents[number].clone()),
            Part::Edited(_, tree) | Part::New(tree) => {
                let root = tree.root().ok_or_else(|| Report::bug("a document has no text"))?;
                Ok(DocumentText { root, span: 0..tree.text().len(), lines_above: 0 })
            }
        }
    }
}

impl<'t> DocumentText<'t> {
    pub fn text(&self) -> &'t str {
        &self.root.tree().text()[self.span.clone()]
    }

    /// The document as a tree of its own.
    pub fn detach(&self) -> Result<Tree<'static>> {
        yaml::parse(self.text().to_owned()).map_err(|error| error.below(self.lines_above))
    }
}

impl Part<'_> {
    fn number(self) -> Option<usize> {
        match self {
            Part::Kept(number) | Part::Edited(number, _) => Some(number),
            Part::New(_) => None,
        }
    }
}

/// Checks that the documents and every comment survived being joined.
fn verify<'a>(
    text: String,
    header: impl Iterator<Item = &'a str>,
    documents: &[DocumentText<'a>],
) -> Result<String> {
    let text = text::within_limit(text)?;
    let parts = parse_in_parts(&text)?;
    let roots: Vec<Node<'_>> = parts.iter().flat_map(Tree::roots).collect();
    let is_same = |(old, new): (&DocumentText<'_>, &Node<'_>)| yaml::same_subtree(old.root, *new);
    // A text too short to be cut is not worth waking other threads for.
    let has_same_data = if parts.len() > 1 {
        documents.par_iter().zip(&roots).all(is_same)
    } else {
        documents.iter().zip(&roots).all(is_same)
    };
    if roots.len() != documents.len() || !has_same_data {
        return Err(Report::bug("joining its documents would change one"));
    }
    let own = documents.iter().flat_map(|it| it.root.tree().comment_texts_in(it.span.clone()));
    if !header.chain(own).eq(parts.iter().flat_map(Tree::comment_texts)) {
        return Err(Report::bug("joining its documents would change a comment"));
    }
    drop(parts);
    Ok(text)
}

/// A long stream is parsed in parallel, unless a cut has parted a directive from its document.
fn parse_in_parts(text: &str) -> Result<Vec<Tree<'_>>> {
    let parse = |span: Span| yaml::parse(&text[span]);
    if text.len() > text::PARALLEL_FROM
        && let Ok(parts) = text::cut_into_parts(text).into_par_iter().map(parse).collect()
    {
        return Ok(parts);
    }
    Ok(vec![yaml::parse_made(text.to_owned())?])
}

/// A document's text without its directives and markers, to be nested in another.
pub fn without_markers<'t>(tree: &'t Tree<'t>) -> Cow<'t, str> {
    let text = tree.text();
    let mut bare = String::new();
    let mut copied = 0;
    for marker in tree.markers() {
        bare.push_str(&text[copied..marker.start]);
        let rest = text[marker.end..].trim_start_matches([' ', '\t']);
        copied = text.len() - rest.strip_prefix('\n').unwrap_or(rest).len();
    }
    if bare.is_empty() {
        Cow::Borrowed(&text[copied..])
    } else {
        Cow::Owned(bare + &text[copied..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_stream_is_checked_to_its_end_with_or_without_directives() {
        for (document, between) in
            [("a: 1 # c\n", "---\n"), ("%TAG !e! x\n---\na: !e!b 1 # c\n", "...\n")]
        {
            let tree = yaml::parse(document).unwrap();
            let count = text::PARALLEL_FROM / document.len() + 1;
            let joined = Stream::join(vec![&tree; count]).unwrap();
            assert!(joined == vec![document; count].join(between));

            let documents = vec![Stream::of(&tree).documents[0].clone(); count];
            for (last_words, fault) in [("2 # c\n", "change one"), ("1 # d\n", "change a comment")]
            {
                let wrong = joined.strip_suffix("1 # c\n").unwrap().to_owned() + last_words;
                let error = verify(wrong, std::iter::empty(), &documents).unwrap_err();
                assert!(error.message.contains(fault), "{error}");
            }
        }
    }
}
