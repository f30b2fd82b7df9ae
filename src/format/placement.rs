//! The rules that the `placement` option stands for.
//!
//! The option names a tool to imitate. It is looked up here once, and the printer sees only the
//! rules, so this file is the whole list of what the option changes.

use super::options::Placement;

/// Which line a value goes on, and which column a comment goes in.
///
/// Each example shows a rule that is on. With the rule off, that part of the text stays as written.
#[derive(Clone, Copy)]
pub(super) struct PlacementRules {
    /// A value that starts below its `key:` or `-` moves up beside it, where YAML allows that.
    ///
    /// ```yaml
    /// name:
    ///   web
    /// ports:
    ///   -
    ///     port: 80
    /// ```
    /// With `--placement kustomize`, this becomes:
    /// ```yaml
    /// name: web
    /// ports:
    ///   - port: 80
    /// ```
    pub pulls_values_up: bool,

    /// A scalar key of up to this many bytes loses its `?`. With `None`, every key keeps it.
    ///
    /// ```yaml
    /// ? name
    /// : web
    /// ```
    /// With `--placement kustomize`, this becomes:
    /// ```yaml
    /// name: web
    /// ```
    pub longest_key_made_implicit: Option<usize>,

    /// What becomes of a plain or quoted scalar that runs over several lines.
    pub scalar_lines: ScalarLines,

    /// A value of several lines starts below its key if its first line is too long beside it.
    ///
    /// ```yaml
    /// note: shut until
    ///   dawn
    /// opening-hours: |
    ///   none
    /// ```
    /// With `--placement prettier --line-width 14`, this becomes:
    /// ```yaml
    /// note:
    ///   shut until
    ///   dawn
    /// opening-hours:
    ///   |
    ///   none
    /// ```
    pub moves_long_values_down: bool,

    /// A document's content never shares the line of its `---`.
    ///
    /// ```yaml
    /// --- text
    /// ```
    /// With `--placement prettier`, this becomes:
    /// ```yaml
    /// ---
    /// text
    /// ```
    pub moves_root_below_marker: bool,

    /// A block scalar that is a whole document gets one indent.
    ///
    /// ```yaml
    /// --- |
    ///      text
    /// ```
    /// With `--placement kustomize`, this becomes:
    /// ```yaml
    /// --- |
    ///   text
    /// ```
    pub indents_root_block_scalar: bool,

    /// In a block scalar's header, the digit comes before the `+` or `-`.
    ///
    /// ```yaml
    /// note: |-2
    ///     text
    /// ```
    /// With `--placement kustomize`, this becomes:
    /// ```yaml
    /// note: |2-
    ///     text
    /// ```
    pub puts_header_digit_first: bool,

    /// A file that ends inside a `|-` or `>-` scalar gets its final newline, which the `-` keeps out
    /// of the value: `"a: |-\n  x"` becomes `"a: |-\n  x\n"`.
    pub adds_newline_after_stripped_scalar: bool,

    /// A comment on its own line goes in the column of a block. Otherwise it keeps its distance
    /// from the block on its left.
    ///
    /// ```yaml
    /// spec:
    ///   replicas: 1
    ///  # between two blocks
    /// kind: Job
    /// ```
    /// With `--placement kustomize`, this becomes:
    /// ```yaml
    /// spec:
    ///   replicas: 1
    ///   # between two blocks
    /// kind: Job
    /// ```
    pub aligns_comments_with_blocks: bool,

    /// A value with an indented comment below it moves down, and the two line up.
    ///
    /// ```yaml
    /// replicas: 1
    ///     # for now
    /// kind: Job
    /// ```
    /// With `--placement prettier`, this becomes:
    /// ```yaml
    /// replicas:
    ///   1
    ///   # for now
    /// kind: Job
    /// ```
    pub groups_value_with_comment_below: bool,

    /// A comment below a bare `-` moves up beside it. So does a lone comment below the anchor or
    /// tag of a key's block collection, while several comments there all go below it.
    ///
    /// ```yaml
    /// -
    ///   # the first
    ///   name: web
    /// ```
    /// With `--placement prettier`, this becomes:
    /// ```yaml
    /// - # the first
    ///   name: web
    /// ```
    pub pulls_comments_up: bool,

    /// When flow collections are wrapped, a comment after the opening bracket moves to the key.
    ///
    /// ```yaml
    /// ports: [ # public
    ///   80, 443]
    /// ```
    /// With `--placement prettier --flow wrap`, this becomes:
    /// ```yaml
    /// ports: # public
    ///   [80, 443]
    /// ```
    pub moves_comment_out_of_bracket: bool,

    /// An empty list item counts as a dash and a space, and the gap before its comment is added.
    ///
    /// ```yaml
    /// - # nothing
    /// ```
    /// With `--placement prettier --comment-gap 1`, this becomes:
    /// ```yaml
    /// -  # nothing
    /// ```
    pub pads_empty_items: bool,

    /// No blank line stands between a key, a dash or a `---` and what it introduces.
    ///
    /// ```yaml
    /// spec:
    ///
    ///   replicas: 1
    /// ```
    /// With `--placement kustomize`, this becomes:
    /// ```yaml
    /// spec:
    ///   replicas: 1
    /// ```
    pub drops_blank_lines_before_values: bool,

    /// The blank lines at a document's end are those that Prettier leaves: see
    /// [`super::gaps::document_ends`].
    ///
    /// ```yaml
    /// name: web
    ///
    /// ---
    /// name: db
    /// ```
    /// With `--placement prettier`, this becomes:
    /// ```yaml
    /// name: web
    /// ---
    /// name: db
    /// ```
    pub ends_documents_as_prettier: bool,

    /// A blank line stays below a comment that ends the line of a dash, an anchor or a `---`, even
    /// where `drops_blank_lines_before_values` is on.
    ///
    /// ```yaml
    /// --- # the shop
    ///
    /// name: web
    /// ```
    /// stays as it is.
    pub keeps_blank_line_below_comment: bool,

    /// `# prettier-ignore` above a collection's first entry exempts all of its entries.
    ///
    /// ```yaml
    /// # prettier-ignore
    /// a:   1
    /// b:   2
    /// ```
    /// stays as it is. With the rule off, `b` is tidied.
    pub ignore_comment_covers_collection: bool,
}

/// What becomes of the lines of a plain or quoted scalar after its first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ScalarLines {
    /// They move with the collection that holds the scalar.
    ///
    /// ```yaml
    /// spec:
    ///    note: shut
    ///          until dawn
    ///    kind: Job
    /// ```
    /// This becomes:
    /// ```yaml
    /// spec:
    ///   note: shut
    ///       until dawn
    ///   kind: Job
    /// ```
    Shift,
    /// They all start one indent deeper than the key.
    ///
    /// ```yaml
    /// note: shut
    ///       until dawn
    /// ```
    /// With `--placement prettier`, this becomes:
    /// ```yaml
    /// note: shut
    ///   until dawn
    /// ```
    Align,
    /// They join the first line. A scalar with an empty line in it is aligned instead.
    ///
    /// ```yaml
    /// note: shut
    ///       until dawn
    /// ```
    /// With `--placement kustomize`, this becomes:
    /// ```yaml
    /// note: shut until dawn
    /// ```
    Join,
}

impl PlacementRules {
    pub fn of(placement: Placement) -> PlacementRules {
        match placement {
            Placement::Keep => PlacementRules::AS_WRITTEN,
            Placement::Kustomize => PlacementRules::KUSTOMIZE,
            Placement::Prettier => PlacementRules::PRETTIER,
        }
    }

    /// Every value and comment stays on the line that its author chose.
    pub const AS_WRITTEN: PlacementRules = PlacementRules {
        pulls_values_up: false,
        longest_key_made_implicit: None,
        scalar_lines: ScalarLines::Shift,
        moves_long_values_down: false,
        moves_root_below_marker: false,
        indents_root_block_scalar: false,
        puts_header_digit_first: false,
        adds_newline_after_stripped_scalar: false,
        aligns_comments_with_blocks: false,
        groups_value_with_comment_below: false,
        pulls_comments_up: false,
        moves_comment_out_of_bracket: false,
        pads_empty_items: false,
        drops_blank_lines_before_values: false,
        ends_documents_as_prettier: false,
        keeps_blank_line_below_comment: false,
        ignore_comment_covers_collection: false,
    };

    const KUSTOMIZE: PlacementRules = PlacementRules {
        pulls_values_up: true,
        // Past this length, kustomize's library writes the `?`.
        longest_key_made_implicit: Some(128),
        scalar_lines: ScalarLines::Join,
        indents_root_block_scalar: true,
        puts_header_digit_first: true,
        adds_newline_after_stripped_scalar: true,
        aligns_comments_with_blocks: true,
        drops_blank_lines_before_values: true,
        ..PlacementRules::AS_WRITTEN
    };

    const PRETTIER: PlacementRules = PlacementRules {
        pulls_values_up: true,
        // YAML itself needs the `?` past 1024 characters.
        longest_key_made_implicit: Some(1000),
        scalar_lines: ScalarLines::Align,
        moves_long_values_down: true,
        moves_root_below_marker: true,
        indents_root_block_scalar: true,
        puts_header_digit_first: true,
        adds_newline_after_stripped_scalar: true,
        aligns_comments_with_blocks: true,
        groups_value_with_comment_below: true,
        pulls_comments_up: true,
        moves_comment_out_of_bracket: true,
        pads_empty_items: true,
        drops_blank_lines_before_values: true,
        ends_documents_as_prettier: true,
        keeps_blank_line_below_comment: true,
        ignore_comment_covers_collection: true,
    };
}
