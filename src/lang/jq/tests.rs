use super::*;
use crate::yaml;

fn document(text: &str) -> Arc<Document> {
    super::document(yaml::parse(text.to_owned()).unwrap(), None, 0).unwrap()
}

fn edited(code: &str, text: &str) -> Result<String> {
    let edited =
        Filter::compile(code, Vec::new(), None)?.edit(&document(text), Layout::default())?;
    Ok(match edited {
        Edit::Unmatched | Edit::Unchanged => text.to_owned(),
        Edit::Changed(tree) => tree.into_text(),
        Edit::Deleted => String::new(),
    })
}

#[track_caller]
fn edit(code: &str, before: &str, after: &str) {
    assert_eq!(edited(code, before).unwrap(), after);
}

#[track_caller]
fn query(code: &str, text: &str, expected: &[&str]) {
    let filter = Filter::compile(code, Vec::new(), None).unwrap();
    let answers =
        filter.query(Input::Document(&document(text)), Form { is_json: false, has_places: false });
    assert_eq!(answers.unwrap().iter().map(|it| &it.text).collect::<Vec<_>>(), expected);
}

#[track_caller]
fn refused(code: &str, words: &str) {
    let error = edited(code, "a: 1\n").unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
}

#[test]
fn a_key_with_no_name_is_refused_and_never_dropped() {
    for text in ["? [k]\n: 1\n", "<<: {[k]: 1}\n", "b: &b {<<: [{[k]: 1}]}\n<<: *b\n"] {
        let tree = yaml::parse(text.to_owned()).unwrap();
        let error = super::document(tree, None, 0).unwrap_err().to_string();
        assert!(error.contains("a list or map as a key"), "{error}");
    }
}

#[test]
fn a_panic_of_ours_is_a_bug_and_shows_no_value() {
    let error = limits::running::<()>(0, || panic!("hunter2")).unwrap_err();
    assert_eq!(error.code, Code::Bug);
    assert!(error.message.contains("tests.rs:") && !error.message.contains("hunter2"), "{error}");

    let in_library = || Ok(regex::Regex::new("a").unwrap().is_match_at("", 9));
    let error = limits::running(0, in_library).unwrap_err();
    assert_eq!(error.message, "the jq library failed on this filter");
}

#[test]
fn a_field_that_repeats_the_merge_key_below_it_follows_the_anchor() {
    let text = "apiVersion: v1\nkind: K\na: &a {k: 1}\nb:\n  k: 1\n  <<: *a\n";
    edit(".a.k = 2", text, &text.replace("k: 1", "k: 2"));
}

#[test]
fn a_large_float_goes_into_kyaml_as_kubectl_writes_it() {
    let text = |more: &str| format!("---\n{{\n  a: 3.932220278818355e18,\n{more}}}\n");
    edit(".b = .a", &text(""), &text("  b: 3932220278818355000,\n"));
}

#[test]
fn an_edit_changes_one_token() {
    edit(".a.b = 3", "a:\n    b:   1  # c\n\nz: [ x ]\n", "a:\n    b:   3  # c\n\nz: [ x ]\n");
    edit(".a = nan", "{\"a\": 1}\n", "{\"a\": null}\n");
    edit(".l[1] += \"!\"", "l: [a, 'b'] # c\n", "l: [a, 'b!'] # c\n");
    edit(
        ".a = \"on\" | .b = \"1.10\" | .c = 1.10 | .d = 6 / 2",
        "a: x\n",
        "a: \"on\"\nb: \"1.10\"\nc: 1.10\nd: 3\n",
    );
}

#[test]
fn what_is_untouched_keeps_its_spelling_even_if_it_moves() {
    let odd = "big: 123456789012345678901234567890123456789012\nv: 1.10\nm: 0644\nt: !Ref x\non: yes\n80: ~\nx: &x [1]\ny: *x\n";
    for filter in [
        ".",
        "walk(.)",
        "with_entries(.)",
        "map_values(.)",
        ". * .",
        "to_entries | reverse | from_entries",
    ] {
        edit(filter, odd, odd);
    }
    edit(".n = 1", odd, &format!("{odd}\"n\": 1\n"));
    edit(
        ".l = [.v, .m, .t, .big]",
        odd,
        &format!(
            "{odd}l:\n- 1.10\n- 0644\n- !Ref x\n- 123456789012345678901234567890123456789012\n"
        ),
    );
    edit(".t.k = 2", "t: !Sub\n  k: 1\n  j: 1\n", "t: !Sub\n  k: 2\n  j: 1\n");
}

#[test]
fn a_resource_is_read_as_kubernetes_reads_it() {
    query(".m + 0, .b == true", "m: 0644\nb: yes\n", &["644", "false"]);
    query(".m + 0, .b == true", "apiVersion: v1\nkind: K\nm: 0644\nb: yes\n", &["420", "true"]);
}

#[test]
fn missing_maps_are_made_only_for_a_value() {
    edit(".a.b.c = 1 | .l += [1]", "a:\n", "a:\n  b:\n    c: 1\nl:\n- 1\n");
    edit(".b = .missing", "a: 1\n", "a: 1\nb: null\n");
    for filter in [
        "del(.x.y)",
        "(.x.y[]?.z) = 1",
        "(.x.y | select(. == 1)) = 2",
        "del(.l[5])",
        "select(.a == 2) | .a = 3",
    ] {
        edit(filter, "a: 1\nl: []\n", "a: 1\nl: []\n");
    }
}

#[test]
fn a_deletion_takes_its_comments_and_keeps_the_order() {
    edit("del(.a)", "z: 0\n# about a\na: 1\nb: 2\nc: 3\n", "z: 0\nb: 2\nc: 3\n");
    edit("del(.[0, 1, -1])", "- a\n- b\n- c # kept\n- d\n", "- c # kept\n");
    edit("sort", "- b # second\n- a # first\n", "- a # first\n- b # second\n");
}

#[test]
fn an_edit_through_an_alias_changes_that_one_use() {
    let text = "a: &x\n  k: 1\nb: *x\nc:\n  <<: *x\n";
    edit(".b.k = 2", text, "a: &x\n  k: 1\nb:\n  k: 2\nc:\n  <<: *x\n");
    edit(".c.k = 2", text, "a: &x\n  k: 1\nb: *x\nc:\n  <<: *x\n  k: 2\n");
    edit(".b += [2]", "a: &x\n- 1 # one\nb: *x\n", "a: &x\n- 1 # one\nb:\n- 1\n- 2\n");
    edit("(.a, .b, .c).k = 2", text, &text.replace('1', "2"));
}

#[test]
fn an_edit_of_an_anchored_value_reaches_its_aliases() {
    let text = "s: &s v1 # why\nl: [*s, *s]\na: &a\n  k: 1 # one\n  s: *s\nb: *a\nc: &c\n  <<: *a\n  j: 2\nd:\n  <<: [*c]\n  k: 7\n";
    let check = |code: &str, changes: &[(&str, &str)]| {
        let after = changes.iter().fold(text.to_owned(), |it, (old, new)| it.replace(old, new));
        edit(code, text, &after);
    };
    check(".s = \"v2\"", &[("v1", "v2")]);
    check("(.. | strings) += \"x\"", &[("v1", "v1x")]);
    check(".a.k = 3", &[("k: 1", "k: 3")]);
    check(".a.z = 3", &[("s: *s\n", "s: *s\n  z: 3\n")]);
    check("del(.a.k)", &[("  k: 1 # one\n", "")]);
    check(".a = {q: 1}", &[("k: 1 # one\n  s: *s", "q: 1")]);
    check(".s = \"v2\" | .l[0] = \"v1\"", &[("v1", "v2"), ("[*s,", "[v1,")]);
    check(".s = \"v2\" | del(.l[0])", &[("v1", "v2"), ("*s, ", "")]);
    check(".a.k = 3 | .c.j = 4", &[("k: 1", "k: 3"), ("j: 2", "j: 4")]);
    check(".a.k = 3 | .b.s = 0", &[("k: 1", "k: 3"), ("b: *a", "b:\n  k: 3\n  s: 0")]);
    edit("del(.a)", "a: &a \"${A}\"\nb: *a\n", "b: \"${A}\"\n");
    edit(".a = 2", "a: &a {k: 1}\nb:\n  <<: *a\n", "a: &a 2\nb:\n  k: 1\n");
    query(".a = 2", "a: &a 1\nb: *a\n", &["a: &a 2\nb: *a"]);
}

#[test]
fn a_moved_value_keeps_its_quotes_and_comments() {
    let text = "m:\n  z: 0\n  # about a\n  a: \"${A}\" # one\nl:\n- x\n# about y\n- 'y' # two\nt:\n  k: 1\nu:\n- w\n";
    let without_a = text.replace("  # about a\n  a: \"${A}\" # one\n", "");
    let with = |text: &str, entry: &str| text.replace("k: 1\n", &format!("k: 1\n{entry}"));
    edit(".t.b = .m.a | del(.m.a)", text, &with(&without_a, "  # about a\n  b: \"${A}\" # one\n"));
    edit(".t.b = .m.a", text, &with(text, "  b: \"${A}\"\n"));
    edit(".t += .m", text, &with(text, "  z: 0\n  # about a\n  a: \"${A}\" # one\n"));
    edit(".u += .l", text, &format!("{text}- x\n# about y\n- 'y' # two\n"));
    edit(".b = .a | .c = .a", "a: \"x\"\nb: p\nc: 'q'\n", "a: \"x\"\nb: \"x\"\nc: 'x'\n");
}

#[test]
fn a_fragment_never_replaces_its_document() {
    let resource = "apiVersion: v1\nkind: K\nspec:\n  l: [{k: 1}]\n  ref: {apiVersion: v1, kind: R}\n  y2: 'a: 1'\n";
    for text in [resource, &resource[15..]] {
        for filter in [
            ".spec",
            ".spec | .a = 1",
            ".spec | . = {a: 1}",
            ".spec.missing | .a = 1",
            ".spec.missing",
            ".spec.l | map(.k = 2)",
            ".spec | with_entries(.)",
            ".spec.ref | .name = 1",
            "{name: 1} + .spec.ref",
            ".spec.y2 | fromyaml",
            "{l: .spec.l}",
            "keys",
        ] {
            let error = edited(filter, text).unwrap_err().to_string();
            assert!(error.contains("would replace the whole document"), "{filter}: {error}");
        }
    }
    assert!(edited(".[0].l | map(. + 1)", "- l: [1, 2]\n").is_err());
    let help = |filter: &str| edited(filter, resource).unwrap_err().help.clone().unwrap();
    assert!(
        help(".spec.l[] | select(.k) | .k = 2").contains("`(.spec.l[] | select(.k)) |= (.k = 2)`")
    );
    assert!(help(".spec[] | del(.k?)").contains("`(.spec[]) |= (del(.k?))`"));

    edit("{apiVersion, kind}", resource, "apiVersion: v1\nkind: K\n");
    edit("select(.kind) | . = .spec.ref", resource, "apiVersion: v1\nkind: R\n");
    edit("{top: .}", "a: 1\n", "top:\n  a: 1\n");
    edit("map(. + 1)", "- 1\n", "- 2\n");
}

#[test]
fn an_update_finds_all_its_paths_first() {
    edit(".[3, 0, 1] |= empty", "[a, b, c, d]\n", "[c]\n");
    edit("(.[0], .[1]) |= select(. == \"b\")", "[a, b, c]\n", "[b, c]\n");
    edit("(.[] | select(. == 1), select(. == 2)) += 1", "[1, 2]\n", "[2, 3]\n");
    edit("(.[] | select(. == 1), select(. == 2)) = 2", "[1, 3]\n", "[2, 3]\n");
    edit("def f: .[0, 1] |= empty; map(f)", "[[a, b, c]]\n", "[[c]]\n");
    edit(".[] |= (., 0)", "[1, 2]\n", "[1, 2]\n");
    edit(".x.y |= empty", "a: 1\n", "a: 1\n");
}

#[test]
fn regular_expressions_are_jqs() {
    let text = r#""é 1\n""#;
    query(
        r#"sub("1$"; "2"), sub("[$1]\\Z"; "3"), gsub("\\w"; "x")"#,
        text,
        &["é 2\n", "é 3\n", "x x\n"],
    );
    query(r#"[scan("(v)?(\\d)")] | tojson"#, text, &[r#"[[null,"1"]]"#]);
    query(r#"capture("(?<v>v)?(?<n>\\d)") | tojson"#, text, &[r#"{"v":null,"n":"1"}"#]);
    query(r#"match("(?<=é )1").offset, gsub("b*"; "-")"#, text, &["2", "-é- -1-\n-"]);
}

#[test]
fn a_renamed_key_keeps_its_place_and_comments() {
    let text = "z: 0\n# about a\na: 1 # one\nb: # two\n  c: 1\n";
    edit(
        ".d = .a | del(.a) | .e = 5",
        text,
        "z: 0\n# about a\nd: 1 # one\nb: # two\n  c: 1\ne: 5\n",
    );
    edit(
        "with_entries(.key |= \"x-\" + .)",
        text,
        "x-z: 0\n# about a\nx-a: 1 # one\nx-b: # two\n  c: 1\n",
    );
    edit(".d = .b | del(.b) | .d.c = 2", text, "z: 0\n# about a\na: 1 # one\nd: # two\n  c: 2\n");
}

#[test]
fn a_copy_takes_its_inner_comments_and_no_marker_of_its_place() {
    edit(".b = .a", "a: 1 # kpt-set: ${a}\nb: 2\n", "a: 1 # kpt-set: ${a}\nb: 1\n");
    edit(
        ".n.a = .a | del(.a)",
        "a:\n  k: 1 # why\nn:\n  j: 1\n",
        "n:\n  j: 1\n  a:\n    k: 1 # why\n",
    );
}

#[test]
fn a_piece_of_the_input_is_printed_as_its_own_text() {
    let text = "# top\na:\n    # about\n    b:   [1,  2] # two\n    s: |\n      x\nl:\n- k: 0x10 # hex\n  q: 'x'\nr: &r {a: 1}\nu:\n  v: *r\n";
    query(".a", text, &["# about\nb:   [1,  2] # two\ns: |\n  x"]);
    query(
        ".l[0], .l[0].k, .l[0].q, .a.s, .a.b, .nothing",
        text,
        &["k: 0x10 # hex\nq: 'x'", "0x10", "x", "x\n", "[1,  2]", "null"],
    );
    query(".u, .u.v", text, &["v:\n  a: 1", "{a: 1}"]);
    query(".l[0] | .k += 1", text, &["k: 17 # hex\nq: 'x'"]);
    query("{k: .l[0].k, n: [1]}", text, &["k: 0x10\n\"n\":\n- 1"]);
    query(".", text, &[text.trim_end()]);
}

#[test]
fn a_result_that_cannot_be_meant_is_refused() {
    refused(".a = (1, 2)", "more than one result");
    refused(".a == 3", "would replace the whole document");
    refused(".a.b = 1", "cannot index 1 with \"b\"");
    refused(".a = env.HOME", "neither files nor the environment");
    refused(".a = (\"/w==\" | @base64d)", "not UTF-8");
    let error =
        edited(".data.k + 1", "kind: Secret\ndata: {k: hunter2}\n").unwrap_err().to_string();
    assert!(!error.contains("hunter2"), "{error}");
}

#[test]
fn a_fault_in_the_filter_is_pointed_at() {
    refused(".a = (1", "1:8: error: expected closing parenthesis");
    refused(".a |\n  selct(.)", "2:3: error: there is no filter `selct`");
    refused(".a = $x", "1:6: error: there is no variable `$x`");
    refused(".a = ", "1:6: error: expected term");
    refused("select", "does not take 0 argument(s)");
}

#[test]
fn an_item_keeps_its_own_comments_among_items_like_it() {
    for shared in ["", "x: &x 1\nz: *x\n"] {
        let check = |code: &str, before: &str, after: &str| {
            edit(code, &format!("{shared}l:\n{before}"), &format!("{shared}l:\n{after}"));
        };
        check("del(.l[0])", "- a # 1\n- a # 2\n- b\n", "- a # 2\n- b\n");
        check(".l |= unique", "- b # 1\n- a # 2\n- b # 3\n", "- a # 2\n- b # 1\n");
        check(".l[] += 1", "- 1 # a\n- 2 # b\n", "- 2 # a\n- 3 # b\n");
        check(".l = [\"b\", \"c\"]", "- a # A\n- b # B\n", "- b # B\n- c\n");
        check(".l[0] = .l[1]", "- a # A\n- b # B\n", "- b # A\n- b # B\n");
        check(".l |= map(. + 1)", "- 1 # a\n- 2 # b\n", "- 2 # a\n- 3 # b\n");
        check(
            ".l |= map(with_entries(.key += \"x\"))",
            "- a: 1 # A\n  b: 2\n",
            "- ax: 1 # A\n  bx: 2\n",
        );
        check(".l |= [{k: .[0].k}] + .", "# A\n- k: 1\n", "- k: 1\n# A\n- k: 1\n");
        let items = "# one\n- v: 1 # 1\n  k: x\n# two\n- v: 2 # 2\n  k: x\n";
        check("del(.l[0]) | .l[0].v = 5", items, "# two\n- v: 5 # 2\n  k: x\n");
        check(
            ".l |= map(select(.v > 1) | .w = .v | del(.v))",
            items,
            "# two\n- w: 2 # 2\n  k: x\n",
        );
    }
}

#[test]
fn a_key_is_found_as_it_is_written_and_is_a_string() {
    let resource = |data: &str| format!("apiVersion: v1\nkind: K\ndata:\n  k: 1\n{data}");
    for filter in [".data.on = \"b\"", ".data += {on: \"b\"}"] {
        edit(filter, &resource("  on: a\n"), &resource("  on: b\n"));
    }
    edit("del(.data.on)", &resource("  on: a\n"), &resource(""));
    query(".data | .on, .true, .yes", &resource("  on: a\n"), &["a", "a", "null"]);
    edit(".l = (.p | keys)", "p: {80: a}\n", "p: {80: a}\nl:\n- \"80\"\n");
}

#[test]
fn a_printed_piece_has_the_comments_at_both_its_ends() {
    let text = "a: # key\n\n  # head\n\n  b: 1\n  # foot\n# next\nl:\n- k: 1\n  # end\n- 2\n";
    query(".a, .l[0]", text, &["# head\n\nb: 1\n# foot", "k: 1\n# end"]);
}

/// Copying the map for each key would pass the limit on operations.
#[test]
fn many_keys_come_and_go_without_a_copy_for_each() {
    let filter =
        "reduce range(30000) as $i (.; .l[0].m[\"k\\($i)\"] = $i) | del(.l[0].m[] | select(. > 0))";
    edit(filter, "l:\n- m:\n    a: 0\n", "l:\n- m:\n    a: 0\n    k0: 0\n");
}

#[test]
fn paths_name_places_in_the_value_as_it_was() {
    edit("del(.[0:2], .[1])", "[a, b, c, d]\n", "[c, d]\n");
    edit("first(.[] | select(. > 1)) = 0", "[1, 2, 3]\n", "[1, 0, 3]\n");
    query("first(.[] | tonumber?)", "[x, '2']", &["2"]);
    refused("delpaths([[\"a\", \"b\"]])", "cannot index 1 with \"b\"");
    refused(".a = ([{nme: 1}] | from_entries)", "has no key");
}

#[test]
fn a_key_with_no_text_can_be_renamed() {
    edit(".[0] |= with_entries(.key += \"k\")", "[?]\n", "[{k: null}]\n");
}
