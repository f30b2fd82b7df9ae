//! Keeping the lines that have come to follow a block scalar from becoming part of it.
//!
//! ```yaml
//! # Spliced, after `a` has become a block     # Guarded
//! a: |                                        a: |
//!   text                                        text
//!     # a comment                             # a comment
//! b: 1                                        b: 1
//! ```

use crate::text;
use crate::yaml::{BlockHeader, Chomping, Node};

/// Where a block scalar ends in the new text.
#[derive(Clone, Copy)]
pub struct BlockScalarEnd {
    pub offset: usize,
    pub content_column: usize,
    /// The column from which a comment would be content. With no text yet, any deeper line is.
    pub comment_limit: usize,
    pub keeps_blank_lines: bool,
    /// Whether the text may end here with no newline, as it did before.
    pub may_end_text: bool,
}

impl BlockScalarEnd {
    /// The end of a scalar of the old text, whose copy ends at `offset`.
    pub fn of_copied(scalar: Node<'_>, offset: usize) -> BlockScalarEnd {
        let source = scalar.tree().text();
        let header = BlockHeader::read(scalar.source());
        let comment_limit = if header.indent.is_none() && scalar.block_lines().all(text::is_blank) {
            scalar.parent().map_or(0, |parent| parent.column() + 1)
        } else {
            scalar.content_indent()
        };
        BlockScalarEnd {
            offset,
            content_column: scalar.content_indent(),
            comment_limit,
            keeps_blank_lines: header.chomping == Chomping::Keep,
            may_end_text: text::line_end(source, scalar.end()) == source.len(),
        }
    }
}

/// Removes or empties the blank lines that each scalar would take in, and moves a comment left.
pub fn guard_block_scalars(text: String, scalars: &[BlockScalarEnd]) -> String {
    if scalars.is_empty() {
        return text;
    }
    let mut guarded = String::with_capacity(text.len() + 1);
    let mut copied = 0;
    for scalar in scalars {
        if scalar.offset == text.len() && !scalar.may_end_text {
            return guarded + &text[copied..] + "\n";
        }
        let first_line = (scalar.offset + 1).min(text.len());
        for (start, line) in text::lines_from(&text, first_line) {
            let indentation = text::indentation(line);
            let has_tab = line[indentation..].starts_with('\t');
            if !text::is_blank(line) {
                let is_too_deep = has_tab || indentation >= scalar.comment_limit;
                if is_too_deep && text::is_blank_or_comment(line) {
                    guarded.push_str(&text[copied..start]);
                    text::push_spaces(&mut guarded, scalar.comment_limit.saturating_sub(2));
                    copied = start + line.len() - line.trim_start().len();
                }
                break;
            }
            if scalar.keeps_blank_lines {
                guarded.push_str(&text[copied..start]);
                copied = (start + line.len() + 1).min(text.len());
            } else if has_tab || indentation > scalar.content_column {
                guarded.push_str(&text[copied..start]);
                copied = start + line.len();
            }
        }
    }
    guarded + &text[copied..]
}
