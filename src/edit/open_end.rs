//! Texts that end inside a block scalar, with no newline.
//!
//! kubectl, like our parser, reads such a scalar as if the newline were there. kustomize and kpt
//! read it without. Once text follows the scalar it has the newline for everyone, so what a cluster
//! gets from kubectl stays the same, and what it gets through the other two does not.

use foldhash::HashSet;

use crate::text::{Code, Report};
use crate::yaml::{self, Node, Tree};

/// The block scalar that a text ends in, if readers disagree about its value.
pub fn scalar<'t>(tree: &'t Tree<'t>) -> Option<Node<'t>> {
    tree.nodes().next_back().filter(|last| last.is_open_ended())
}

/// A file that ends in such a scalar, and is about to be rewritten or printed.
pub struct OpenEnd {
    value: String,
    /// What the user must be told if the scalar gets its newline.
    pub warning: Report,
}

impl OpenEnd {
    pub fn of(text: &str) -> Option<OpenEnd> {
        if text.ends_with('\n') {
            return None;
        }
        let tree = yaml::parse(text).ok()?;
        let last = scalar(&tree)?;
        let message = "the file ended inside this text with no newline, and the text now gets one: \
                kubectl reads the same value, but kustomize and kpt read one more line break";
        let warning = Report::warning(message)
            .over(text, last.span())
            .coded(Code::OpenEnd)
            .help("if the value must not end in a line break, write `|-`");
        Some(OpenEnd { value: last.scalar()?.into_owned(), warning })
    }
}

/// The warnings of those `ends` whose scalar stands in one of `new_texts` with a newline after it.
pub fn warnings(
    ends: impl IntoIterator<Item = OpenEnd>,
    new_texts: impl IntoIterator<Item = impl AsRef<str>>,
) -> Vec<Report> {
    let ends: Vec<OpenEnd> = ends.into_iter().collect();
    if ends.is_empty() {
        return Vec::new();
    }
    let mut closed = HashSet::default();
    for text in new_texts {
        let Ok(tree) = yaml::parse(text.as_ref()) else { continue };
        let is_closed =
            |node: &Node<'_>| node.kind().is_block_scalar() && node.end() < tree.text().len();
        closed.extend(
            tree.nodes().filter(is_closed).filter_map(|it| Some(it.scalar()?.into_owned())),
        );
    }
    ends.into_iter().filter(|end| closed.contains(&end.value)).map(|end| end.warning).collect()
}
