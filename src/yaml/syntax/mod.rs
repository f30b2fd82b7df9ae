//! YAML 1.2 syntax: a parser, and the tree of spans that it builds.
//!
//! The text is the truth and the tree is an index into it. Nothing here knows what a scalar means,
//! nor what anyone wants to do with the document.

mod comments;
mod compare;
mod events;
mod exempt;
mod expansion;
mod foreign;
mod habits;
mod header;
mod node;
mod parser;
mod scalar;
mod scan;
mod tree;

pub use compare::{same_node_head, same_subtree};
pub use events::{events, outline};
pub use exempt::{Exemptions, PRETTIER_IGNORE, may_exempt};
pub use expansion::{EXPANSION_PER_VALUE, Expansion, FREE_EXPANSION};
pub use foreign::{is_marked_as_generated, parse_unless_template};
pub use habits::Habits;
pub use header::{first_token_line, header, opens_with_marker, start_marker_place};
pub use node::{Entry, Node};
pub use parser::{MAX_DEPTH, parse, parse_made};
pub use scalar::{BlockHeader, Chomping, read_escape};
pub use scan::{find_any, is_document_marker, skip_spaces, starts_like_marker};
pub use tree::{DocumentBounds, Kind, NodeId, Tree};
