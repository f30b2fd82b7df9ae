//! Inputs on which a fuzzer broke a promise or set off the check before writing, and a test of that
//! check itself.

use yamlkeep::kpt::functions::{Call, Stage};
use yamlkeep::kpt::krm::{self, Envelope, Resource};
use yamlkeep::text::Result;
use yamlkeep::yaml::Value;

use crate::support::oracle::Oracle;
use crate::support::sandbox::{Sandbox, resource};
use crate::support::{promises, steps};

/// A test for each text: its documents sort, and it keeps the formatter's promises in every style.
/// `unjudged` is 1 for texts that the oracle may skip, and 0 for the rest.
macro_rules! formats {
    (unjudged: $unjudged:literal; $($name:ident: $text:expr,)*) => {$(
        #[test]
        fn $name() {
            promises::sorted_documents($text);
            Oracle::skipping_at_most($unjudged).prove(stringify!($name), $text, &promises::STYLES);
        }
    )*};
}

formats! {
    unjudged: 0;
    a_key_that_keeps_its_blank_lines_stays_in_place_when_sorted:
        "? |+\n yM\nn:\n\n? +\n\n? +\n\n? +\n\n? +",
    a_comment_does_not_fall_into_an_empty_block_scalar: "y: >\n   \n? v\n\t#\np:\nz: 1",
    an_indented_key_spelt_like_an_end_marker: " ... :",
    an_ignored_block_scalar_keeps_a_last_line_of_spaces: "?\n#prettier-ignore\n    : |+ \n  ",
    a_block_scalar_ends_an_entry_through_nested_explicit_keys:
        "? y+\n: ? |+\n::\n\na:\n\ny:\n\ny:\n\ny:\n",
    an_ignore_comment_on_a_tagged_key_above_a_block_scalar: "?\n ! #prettier-ignore\n : | \n # ",
    an_ignore_comment_keeps_its_reach_when_lines_are_joined:
        "-\n  a: | # yamlkeep: ignore\n  #\n- k:\n    [a] # yamlkeep: ignore\n  #",
    an_ignore_comment_between_a_keys_tag_and_its_block_scalar: "?\n ! #prettier-ignore\n |",
    an_ignore_comment_on_the_header_of_a_block_scalar_key: ": \n?\n > #prettier-ignore\n o",
    a_flow_scalar_continued_by_three_dots: "{o\n...,m }",
    a_flow_key_that_starts_with_three_dashes: "{e\n#\n,---\n|}",
    documents_parted_only_by_end_markers: "...\n...\nkind: \n...\nkind: e\nt:",
    a_leading_end_marker_before_commented_documents: "...\n---\n#\nkind: \n \n---\n#\nkind: r",
    a_comment_after_a_tab_below_an_ignored_value: "a:\n t #prettier-ignore\n\t#",
    a_ytt_comment_above_a_value_when_keys_are_sorted: "apiVersion: \n?:\n#@\n 1\nkind: ",
    an_ignore_comment_that_ends_a_document: "p:\nD:\n #yamlkeep:ignore\n...\np:\ne: ",
    a_comment_after_a_tab_between_keys_that_are_sorted: "p:\n\n::\n\t#\n.:\n...",
    an_indented_scalar_spelt_like_an_end_marker: " ...",
    an_indented_scalar_spelt_like_a_start_marker: " --- ",
    a_scalar_spelt_like_a_start_marker_below_a_real_one: "---\n ---",
    a_scalar_spelt_like_a_start_marker_beside_a_real_one: "--- --- ",
    an_explicit_key_of_two_lines: "? p\n 4",
    a_comment_after_a_tab_below_an_empty_key: ": 1\n\t#",
    a_flow_key_of_two_lines_that_ends_in_a_quote: "- { i\n \"}",
    a_comment_after_an_explicit_key_with_no_value: "? 2- #",
    an_explicit_key_below_its_anchor: "? &a\n M",
    a_comment_below_an_ignored_explicit_key: "?\n w #prettier-ignore\n #",
    an_explicit_key_that_starts_with_three_dashes: "? --- [",
    an_indented_comment_between_a_blank_line_and_an_explicit_key: "r: \ni:\n\n #\n? g",
    a_comment_after_a_flow_key_that_is_a_colon: "{::\n#\n}",
    a_blank_line_before_a_comma_in_a_flow_map: "- {o\n\n ,ne#,e}\n- ",
    a_block_scalar_that_keeps_blank_lines_gains_none_when_sorted: "p: |+\ni: \n\nc: ",
    a_comment_below_an_ignored_list_item: "-\n#yamlkeep:ignore\n x\n #",
    tabs_and_an_ignore_comment_on_marker_lines: "---\t.\t#yamlkeep:ignore\n---\t-\u{feff}",
}

// yaml-rust2 refuses these, so only our own check before writing judges their data.
formats! {
    unjudged: 1;
    an_ignore_comment_reaches_a_value_after_a_tab: "#prettier-ignore\n\t|2\n #",
    a_byte_order_mark_before_each_document: "\n\u{feff}---\nkind: \n\u{feff}---\nkind: O",
    a_quoted_value_of_two_lines_under_an_indented_empty_key: "  : 'a\n  b'",
}

#[test]
fn a_key_that_starts_like_a_marker_stays_out_of_the_margin() {
    assert_eq!(promises::format("   --- a: 1\n", "").unwrap(), "   --- a: 1\n");
}

#[test]
fn a_flow_collection_that_an_ignore_comment_touches_keeps_its_line_breaks() {
    let text = format!("k:\n  [{} c] # yamlkeep: ignore\n", "w".repeat(80));
    assert_eq!(promises::formats_stably(&text, "style=prettier"), text);
}

/// A test for each pair: the first text takes the second's data.
macro_rules! reconciles {
    ($($name:ident: $original:expr => $edited:expr,)*) => {$(
        #[test]
        fn $name() {
            // The promise is only made for texts that have data.
            assert!(promises::data($original).is_some() && promises::data($edited).is_some());
            assert!(promises::reconciles($original, $edited));
        }
    )*};
}

reconciles! {
    a_new_tag_where_a_directive_redefines_the_primary_handle: "%TAG ! t\n--- l" => "!>\nt",
    a_new_tag_and_comment_where_a_directive_redefines_the_primary_handle:
        "%TAG ! m\n---\nr" => "#\n!f r",
    new_keys_and_values_that_are_only_tags: "" => "? !!str : !1\n? !!str : !!\n? ?",
    a_new_flow_map_with_an_empty_key_and_value: "" => "{:}",
    a_new_block_map_with_an_empty_key: "" => ": r",
    an_indented_root_scalar_becomes_a_commented_list: " r" => "#\n-",
    a_new_tag_whose_handle_only_the_edited_text_declares: "" => "%TAG !e! /\n---\n!e! r",
    data_goes_below_a_header_with_no_final_newline: "#licence" => "N",
    a_flow_map_whose_only_entry_is_an_empty_explicit_key: "{?,}" => "{7,: f}",
    a_new_key_with_a_comment_among_empty_collections:
        "a:\n {}\n3: []\nb:" => "---\na:\n#\nk: []\nb: {}",
    an_entry_is_removed_between_an_explicit_key_and_an_empty_one:
        "? v1\nn: \n: \n" => "? v1\n:\n: ",
    a_new_comment_in_a_flow_list_of_two_lines: "k: [m,\n =]\n" => "k: [r #\n]",
    a_new_tag_with_an_escape: "" => ": !%09",
    documents_are_removed_around_an_end_marker_and_a_tab:
        "x\n---\n-\n...\n\t\n---\n---" => "=\n\nP",
    a_block_scalar_does_not_take_in_the_next_documents_comments:
        "--- |\n$\n--- |\n" => "--- |\n$\n--- #\n#\nP",
    a_new_key_spelt_like_a_merge_keeps_its_tag: "{[{}]}" => "{[{!t <<}]}",
    a_moved_comment_keeps_the_space_before_it: "k: [r,! #\n x]" => "k: [m, ~]",
    a_merge_of_an_anchored_and_tagged_list: "<<: &b !t\n- k:\n*b :" => "{}",
    a_merge_of_a_list_with_an_anchor_inside: "{<<: [&a, {*a}]}" => "{}",
    a_merge_of_a_list_that_is_aliased_elsewhere: "[{<<: &b [{}]}, [[*b]]]" => "{}",
    a_merge_of_a_map_and_its_own_alias: "<<: [&b {}, *b]" => "{}",
    a_merge_of_an_alias_to_an_empty_key: "k: {&b, <<: [*b, {}]}" => "k: {}",
    a_merge_key_with_an_anchor_that_is_used_as_a_key: "{}" => "{&a <<: {}, *a : {}}",
    a_flow_key_is_renamed_to_a_number: r#"{"a":,y}"# => r#"{"a":,3}"#,
    a_no_break_space_after_three_dots_makes_no_end_marker:
        "=\u{a0}\n--- \n--- _\n--- --\n...\u{a0}\n---\n...\nP"
        => "=\u{a0}\n--- --\n...\u{a0}\n---\n...\nP",
    a_key_spelt_like_a_merge_is_quoted_when_its_value_becomes_a_map: "<<: 1" => "'<<': {k: v}",
    an_alias_key_stays_when_its_anchored_number_is_respelt:
        "a: &a 1.2\n*a : g" => "a: 1.20\n1.2: g",
    an_alias_key_beside_an_empty_key_stays_when_its_anchor_changes:
        "a: &a\n: \n*a : g" => "a: 1\n\"\": g",
    an_alias_key_stays_when_its_empty_anchor_gets_a_value: "a: &a\n*a : g" => "a: 1\n\"\": g",
}

#[test]
fn a_setter_that_would_rebind_an_alias_is_refused_as_the_inputs_fault() {
    let text = resource("a", "x: &a 1\nl: # kpt-set: ${v}\n- &a 2\ny: *a\n");
    assert_eq!(steps::runs_soundly(&text, "apply-setters v=$", "[]"), None);
    let sandbox = Sandbox::new(&[("a.yaml", &text)]);
    sandbox.refuses("set v=[]", 2, &["a.yaml:8:4: error: ", "removes this alias's anchor"]);
}

/// Smuggles text past the writer in a tag, so that what is written is not what was meant.
struct Faulty(&'static str);

impl Stage for Faulty {
    fn run(&self, resources: &mut Vec<Resource>, _: &mut Call<'_>) -> Result<()> {
        let mut value = Value::string("new");
        value.notes_mut().tag = Some(self.0.to_owned());
        let edit =
            krm::edit_each(resources, |_, editor, _| editor.set_at(&["data", "k"], value.clone()));
        edit.map(drop)
    }
}

#[test]
fn a_faulty_stage_is_caught_and_its_text_thrown_away() {
    for fault in ["extra", "x\n  added:", "# swallowed", "'"] {
        let original = krm::config_map("ConfigMap", [("k".to_owned(), "old".to_owned())]).unwrap();
        let mut resources = vec![original.clone()];
        let mut call = Call::alone(None, Envelope::Flat);
        let error = Faulty(fault).run(&mut resources, &mut call).unwrap_err();
        assert!(error.to_string().contains("a bug in yamlkeep"), "{error}");
        assert_eq!(resources[0].text(), original.text());
    }
}
