//! `query`, `edit` and the step `yamlkeep/edit`.

use crate::support::oracle;
use crate::support::sandbox::{Sandbox, finish, kptfile, project, resource};

#[test]
fn each_selected_document_of_each_file_is_edited_as_it_was_saved() {
    let stream = |data: &str| {
        format!("# top\n\n{}---\n# only a comment\n---\n{}", resource("a", data), resource("b", ""))
    };
    let saved = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    let sandbox = Sandbox::new(&[
        ("a.yaml", &stream("")),
        ("d/b.yml", &saved(&stream(""))),
        ("t.yaml", "a: {{ .x }}\n"),
    ]);
    let command = "edit --match-name a --arg v 1 '.data.k = $v'";
    assert_eq!(sandbox.run(&format!("{command} --check")).exits(1).stdout, "a.yaml\nd/b.yml\n");
    sandbox.run(command).ok().says(&["t.yaml: info: skipped", "2 files changed"]);
    let wanted = stream("data:\n  k: \"1\"\n");
    assert_eq!([sandbox.read("a.yaml"), sandbox.read("d/b.yml")], [wanted.clone(), saved(&wanted)]);
    sandbox.run(command).ok().says(&["The filter changed nothing."]);
}

#[test]
fn a_failure_in_any_file_writes_none() {
    let sandbox = Sandbox::new(&[("a.yaml", "a: {}\n"), ("b.yaml", "a: {}\n---\na: 1\n")]);
    sandbox.refuses(
        "edit '.a.b = 1' .",
        2,
        &["b.yaml:3:1: error: the filter failed: cannot index", "No file was changed"],
    );
    sandbox.write("b.yaml", "a: [\n");
    sandbox.refuses("edit '.a.b = 1' .", 2, &["b.yaml:"]);
    sandbox.refuses("edit '.a.b = 1' a.yaml missing.yaml", 2, &["missing.yaml"]);
    sandbox.refuses("edit '.a.b = (' a.yaml", 2, &["<filter>:1:9"]);
}

#[test]
fn a_long_stream_is_edited_as_a_short_one_is() {
    let stream = |value: &str| format!("---\na: {value} # {}\n", "c".repeat(1000)).repeat(150);
    let sandbox =
        Sandbox::new(&[("a.yaml", &stream("1")), ("b.yaml", &(stream("1") + "---\na: x\n"))]);
    sandbox.run("edit '.a += 1' a.yaml").ok();
    assert!(sandbox.read("a.yaml") == stream("2"));
    sandbox.refuses("edit '.a += 1' b.yaml", 2, &["b.yaml:302:1"]);
    sandbox.write("b.yaml", stream("1") + "---\nsops: {mac: x}\n");
    sandbox.refuses("edit '.a += 1' b.yaml", 2, &["SOPS"]);
}

#[test]
fn stdin_goes_to_stdout_and_leaves_the_folder_alone() {
    let sandbox = Sandbox::new(&[("a.yaml", "a: 1\n")]);
    for command in ["edit '.a = 2'", "edit '.a = 2' -"] {
        assert_eq!(sandbox.pipe(command, "{\"a\":  1}").ok().stdout, "{\"a\":  2}");
    }
    assert_eq!(sandbox.read("a.yaml"), "a: 1\n");
}

#[test]
fn only_an_empty_file_that_is_named_is_filled() {
    let sandbox = Sandbox::new(&[("a.yaml", "# values")]);
    sandbox.run("edit '.a.b = 1' .").ok().says(&["changed nothing"]);
    sandbox.run("edit '.a.b = 1' a.yaml").ok();
    assert_eq!(sandbox.read("a.yaml"), "# values\na:\n  b: 1\n");
}

#[test]
fn values_from_outside_stay_what_they_are() {
    let filter = ".a = strenv(V) | .b = env.V | .c = $ENV.V | .d = env(N) | .e = $j | .f = load(\"x.yaml\") | .g = $t";
    let sandbox =
        Sandbox::new(&[("a.yaml", "z: 0\n"), ("x.yaml", "k: 0644 # mode\n"), ("f.jq", filter)]);
    sandbox
        .shell("V='a: #b' N=3 yamlkeep edit -f f.jq --argjson j '{\"v\": 1.10}' --arg t -- a.yaml")
        .ok();
    let wanted = "z: 0\na: \"a: #b\"\nb: \"a: #b\"\nc: \"a: #b\"\nd: 3\ne:\n  v: 1.10\nf:\n  k: 0644 # mode\ng: --\n";
    assert_eq!(sandbox.read("a.yaml"), wanted);
    sandbox.refuses("edit '.a = strenv(YAMLKEEP_UNSET)' a.yaml", 2, &["YAMLKEEP_UNSET is not set"]);
    sandbox.shell("V= yamlkeep edit '.a = env(V)' a.yaml").exits(2).says(&["V has no value"]);
    sandbox.refuses("edit --argjson j yes '.a = $j' a.yaml", 2, &["--argjson j", "not JSON"]);
}

#[test]
fn a_query_prints_text_json_or_places() {
    let sandbox =
        Sandbox::new(&[("b.yaml", "é: x\n---\nl:\n  - {n: 1.10}\n"), ("a.yaml", "é: 'y'\n")]);
    let printed = |arguments: &str| sandbox.run(&format!("query {arguments}")).ok().stdout;
    assert_eq!(printed("'.[\"é\"] // empty' b.yaml a.yaml"), "x\ny\n");
    assert_eq!(printed(". b.yaml"), "é: x\n---\nl:\n  - {n: 1.10}\n");
    assert_eq!(printed("--json . b.yaml"), "{\"é\":\"x\"}\n{\"l\":[{\"n\":1.10}]}\n");
    assert_eq!(
        printed("--locations '.. | scalars'"),
        "a.yaml:1:4: y\nb.yaml:1:4: x\nb.yaml:4:9: 1.10\n"
    );
    assert_eq!(printed("--locations '.l | length' b.yaml"), "b.yaml:1:1: 0\nb.yaml:3:1: 1\n");
    assert_eq!(printed("--slurp length"), "3\n");
    for (filter, code) in [(".l", 0), (".x", 1), ("empty", 1), ("error", 2)] {
        sandbox.run(&format!("query -e {filter} b.yaml")).exits(code);
    }
}

#[test]
fn a_filter_that_runs_away_is_refused() {
    let sandbox = Sandbox::new(&[("a.yaml", "a: 1\n")]);
    for (filter, cause) in [
        ("def f: 1 + f; try f", "recursion goes too deep"),
        ("def f: [f]; f", "recursion goes too deep"),
        ("reduce range(1000) as $i (.; [.])", "levels deep"),
        ("\"x\" * 1000000000000", "too many operations"),
        (".l[1000000000000] = 1", "too many operations"),
    ] {
        sandbox.refuses(&format!("edit '{filter}' a.yaml"), 2, &["a.yaml:1:1", cause]);
    }
    sandbox.write("f.jq", "[".repeat(30_000) + &"]".repeat(30_000));
    sandbox.refuses("query -f f.jq a.yaml", 2, &["deep"]);
}

#[test]
fn a_file_that_is_left_out_is_an_error_if_named_and_else_counted() {
    let sandbox = Sandbox::new(&[
        ("a.yaml", "a: 1\n"),
        ("t.yaml", "a: {{ .x }}\n"),
        ("v/b.yaml", "a: 1\n"),
        ("v/c.yaml", "a: 1\n"),
        (".yamlkeepignore", "v/\n"),
    ]);
    for command in ["edit '.a = 2' a.yaml t.yaml", "query .a t.yaml"] {
        sandbox.refuses(command, 2, &["t.yaml", "template"]);
    }
    sandbox.pipe("edit '.a = 2' -", "a: {{ .x }}\n").exits(2);
    let notice = "v/b.yaml: info: skipped with 1 more, because the config excludes them";
    sandbox.run("query .a .").ok().says(&[notice]);
    sandbox.run("edit '.a = 2' .").ok().says(&[notice, "1 file changed, 0 unchanged, 3 skipped"]);
}

#[test]
fn a_deleted_document_leaves_its_file() {
    let text = "# Copyright\n\na: 1\n---\n# two\na: 2\n---\na: 3\n";
    for (filter, wanted) in [
        ("del(select(.a == 1))", "# Copyright\n\n# two\na: 2\n---\na: 3\n"),
        ("select(.a == 2) | del(.)", "# Copyright\n\na: 1\n---\na: 3\n"),
        ("del(select(.a == 3)) | select(.a == 2) |= empty", "# Copyright\n\na: 1\n"),
        ("del(select(.a < 3)) | .a = 4", "# Copyright\n\na: 4\n"),
        ("del(.)", "# Copyright\n\n"),
    ] {
        let sandbox = Sandbox::new(&[("a.yaml", text)]);
        sandbox.run(&format!("edit '{filter}' a.yaml")).ok();
        assert_eq!(sandbox.read("a.yaml"), wanted, "{filter}");
    }
    let step = "image: yamlkeep/edit, configMap: {filter: 'del(select(.data))'}";
    let both = format!("{}---\n{}", resource("a", ""), resource("b", "data: {}\n"));
    let sandbox = Sandbox::new(&[("Kptfile", &kptfile(&[step])), ("a.yaml", &both)]);
    sandbox.run("render").ok();
    assert_eq!(sandbox.read("a.yaml"), resource("a", ""));
}

#[test]
fn a_match_can_be_required() {
    let sandbox = Sandbox::new(&[("a.yaml", "l: [{k: 1}]\n---\nb: false\n")]);
    for (arguments, code) in [
        ("edit 'select(.l).l[0].k = 1'", 0),
        ("edit '(.l[]? | select(.k == 2)).k = 3'", 1),
        ("edit 'select(.c) | .c = 3'", 1),
        ("edit 'del(.c)'", 1),
        ("edit --match-kind K '.c = 3'", 1),
        ("query .l", 0),
        ("query .b", 0),
        ("query .c", 1),
    ] {
        sandbox.run(&format!("{arguments} --require-match a.yaml")).exits(code);
    }
}

#[test]
fn loaded_entries_bring_their_comments_and_quotes() {
    let sandbox = Sandbox::new(&[
        ("a.yaml", "z: 0 # m\nb: 1\nl:\n- x\n"),
        ("m.yaml", "# about a\na: '${A}' # one\nb: 2 # m\nl:\n# about y\n- \"y\"\n"),
        ("j.json", "{\"j\": \"x\"}"),
    ]);
    let filter = r#"load("m.yaml") as $m | . * ($m | del(.l)) + load("j.json") | .l += $m.l"#;
    sandbox.run(&format!("edit '{filter}' a.yaml")).ok();
    let wanted =
        "z: 0 # m\nb: 2 # m\nl:\n- x\n# about y\n- \"y\"\n# about a\na: '${A}' # one\nj: x\n";
    assert_eq!(sandbox.read("a.yaml"), wanted);
    let nested = sandbox.pipe("edit '.m = load(\"m.yaml\")' -", "z: 0\n").ok().stdout;
    assert!(nested.starts_with("z: 0\nm:\n  # about a\n  a: '${A}' # one\n"), "{nested}");
}

#[test]
fn an_empty_collection_is_filled_in_block_style_unless_it_may_be_json() {
    let files = [("a.yaml", "{}\n"), ("b.yml", "# b\n---\n{}\n"), ("c.json", "{}\n")];
    let sandbox = Sandbox::new(&files);
    sandbox.run("edit '.a.b = \"x\"' a.yaml b.yml c.json").ok();
    assert_eq!(
        files.map(|(name, _)| sandbox.read(name)),
        ["a:\n  b: x\n", "# b\n---\na:\n  b: x\n", "{\"a\": {\"b\": \"x\"}}\n"]
    );
}

#[test]
fn a_failure_shows_nothing_of_a_loaded_secret() {
    let secret = "kind: Secret\nstringData:\n  k: hunter2\n";
    let sandbox = Sandbox::new(&[("a.yaml", "a: 1\n"), ("s.yaml", secret)]);
    for failure in [". + 1", "tonumber", "fromjson", "error", ". as $k | \"a\" | test(\"a\"; $k)"] {
        for (secret, path) in [("load(\"s.yaml\")", "a.yaml"), (".", "s.yaml")] {
            let run = sandbox.run(&format!("query '{secret} | .stringData.k | {failure}' {path}"));
            assert!(!run.exits(2).stderr.contains("hunter2"), "{failure}");
        }
    }
}

#[test]
#[ignore = "takes some seconds"]
fn a_filter_that_never_ends_is_refused() {
    for filter in
        ["def f: f; f", "last(range(1e18))", "[repeat(1)]", "reduce range(99) as $i (1; [., .])"]
    {
        Sandbox::new(&[]).refuses(&format!("query -n '{filter}'"), 2, &["too many operations"]);
    }
}

#[test]
fn a_step_edits_all_but_the_kptfile_and_sees_only_its_config() {
    let package = |filter: &str| {
        let step = format!("image: yamlkeep/edit, configMap: {{filter: '{filter}', team: 7}}");
        Sandbox::new(&[("Kptfile", &kptfile(&[&step])), ("a.yaml", &resource("a", ""))])
    };
    let sandbox = package(".data.team = $team");
    assert_eq!(sandbox.run("render --check").exits(1).stdout, "a.yaml\n");
    sandbox.run("render").ok();
    assert_eq!(sandbox.read("a.yaml"), resource("a", "data:\n  team: \"7\"\n"));
    package(".a = load(\"a.yaml\")").refuses("render", 1, &["a.yaml:1:1", "neither files"]);
    package(".a = (").refuses("render", 1, &["Kptfile:9", "column 7 of the filter"]);
}

const JQ_INPUT: &str = r#"{"a": 1, "s": "héllo, wörld", "n": null, "l": [3, 1, 2, 1], "m": {"z": 1, "b": {"c": [1]}},
  "env": [{"name": "A", "value": "1"}, {"name": "B", "value": null}]}"#;

const JQ_FILTERS: &str = r#"
.x.y[2].z = 1
.l[6] = 1
.l[-1] = 9, .l[1:3] = [7], (.l[1:] |= map(. + 1))
.l[1:], .l[:-1], .l[5:9], .s[1:4], .s[-5:], .n[1:], .l[1.7], .l[-9]
del(.m.z), del(.l[0, 2]), del(.l[-1, 0]), del(.x.y), del(.l[1:3]), del(.l[] | select(. == 1)), del(.. | nulls)
delpaths([["m", "b", "c"], ["a"]]), setpath(["x", 0]; 1), getpath(["x", "y"]), pick(.m.b, .a)
.a += 1, .x += [1], .n //= 5, .m.z |= . * 2, .l -= [1], (.l[] |= select(. > 1))
.m + {b: 1}, .m * {b: {d: 1}}, null + 1, "a" * 3, 7 / 2, 6 / 2, 7 % 2, -.a, "a,b" / ","
.env | from_entries, map(.name), INDEX(.name), (map(.value) | join("-")), group_by(.value == null)
.m | to_entries, keys, keys_unsorted, with_entries(.key |= ascii_upcase), [paths], [paths(scalars)], length
.l | sort, unique, reverse, min, max, add, flatten, index(1), rindex(1), indices(1), indices([1, 2]), first, last, any, all
.l | @csv, @tsv, @json, @sh, @base64, tostring, (tojson | fromjson), has(1), has(9), contains([1]), inside([1, 2, 3])
.s | length, utf8bytelength, split(", "), test("w.r"), sub("l+"; "L"), gsub("[lo]"; ""), ltrimstr("hé"), rtrimstr("ld"), explode[1], @uri
.s | capture("(?<x>l+)"), [scan("l.")], startswith("h"), contains("wö"), (.a? // "none")
[.[] | type], [.. | numbers], (.a | IN(1, 2)), ("a" | in({a: 1})), ("12" | tonumber)
[null, true, false, 0, "a", [], {}, {a: 1}, [0]] | sort, map(isempty(values))
walk(if type == "number" then . + 1 else . end), reduce .l[] as $x (0; . + $x), [limit(2; .l[])], [foreach .l[] as $x (0; . + $x)]
[[1, 2], [3]] | transpose, flatten, (map(length) | add)
try error("x") catch ., (try (1 / 0) catch "no"), [.l[] | try (if . > 2 then error else . end)], (infinite > 1e300), (nan | isnan)
del(.l[0:2], .l[1]), del(.l[1:3], .l[0:2]), del(.l[1:][-1]), del(.m, .m.z), del(.n.a), del(.l[-9]), del(.)
(first(.l[] | select(. == 1)) = 9), (first(.env[]).name |= "C"), last(.l[]), infinite, nan, first(range(3; 9)), [first(empty)], del(first(.l[]))
("007", "+1", ".5", "1.10", "1e2" | tonumber + 0), ("nope", "", " 1", null | try tonumber catch "no")
5.5 % 2, .l[1.2:2.5], ("YQ" | @base64d), ("xax" | trimstr("x")), input_filename, (try ([{}] | from_entries) catch "no")
reduce .l[] as $x (.; .m.b.c += [$x] | .m["k\($x)"] = .m.b), (.m.z = 2 | [., (.m.z = 3), (try (.m |= error) catch .)])
["a\"b", 1, null, true] | @csv, @tsv
(.l[0, 2] |= empty), ((.l[] | select(. == 1), select(. == 2)) += 1), (.l[] |= (., 0)), (.x.y |= empty), (.l[:2] |= empty), (. |= empty)
((.. | objects) |= . + {k: {}}), ((.a, .n, .x) //= 7), ((try .l.a) = 1), (.l | map_values(., 0)), [(.a, .n) = (1, 2)]
"ab\n" | [match("$", "(?<x>z)?(a*)b", "(?:(b)|(a))+", "(?<=(a))b"; "g")], ((null, "i", "p", "s") as $f | test("b.", "B\\Z", "b\\z"; $f))
.s | (.[2:8] | gsub("l*"; "-"), [splits("")]), [gsub("(?<x>[ol])"; .x * 2, "")], [scan("(x)?(\\w+)")], test(["H", "i"]), split(", *"; null), sub("x"; "y")
"${a}-b" | test("\\${a}"), test("^[\\w-.$]+"), test("[]$]"), test("[[a&&]"), [match("a*"; "gn").offset], test("a } # c"; "x")
"#;

#[test]
#[ignore = "needs jq"]
fn filters_give_what_jq_gives() {
    let sandbox = Sandbox::new(&[("a.json", JQ_INPUT)]);
    for filter in JQ_FILTERS.trim().lines() {
        let theirs = finish(sandbox.command("jq").args(["-c", filter, "a.json"]), b"").ok();
        let ours =
            finish(sandbox.command("yamlkeep").args(["query", "--json", filter, "a.json"]), b"")
                .ok();
        assert_eq!(ours.stdout, theirs.stdout, "{filter}");
    }
}

/// The manual's table: each row's two commands, and the file that they run on.
fn rows_from_yq() -> (Vec<[String; 2]>, String) {
    let manual = std::fs::read_to_string(project("docs/editing.md")).unwrap();
    let row = |line: &str| {
        let (theirs, ours) =
            line.strip_prefix("| `yq ")?.strip_suffix("` |")?.split_once("` | `")?;
        Some([format!("yq {theirs}"), ours.to_owned()].map(|it| it.replace("\\|", "|")))
    };
    let file = manual.split_once("file=app.yaml\n").unwrap().1.split_once("```").unwrap().0;
    (manual.lines().filter_map(row).collect(), file.to_owned())
}

#[test]
#[cfg(unix)]
#[ignore = "needs yq"]
fn each_row_of_the_manuals_table_gives_yqs_data() {
    let (rows, file) = rows_from_yq();
    assert!(rows.len() > 10);
    for commands in rows {
        let [theirs, ours] = commands.each_ref().map(|command| {
            let sandbox =
                Sandbox::new(&[("app.yaml", &file), ("more.yaml", "spec: {paused: true}\n")]);
            let printed = sandbox.shell(&format!("TAG=7 {command}")).ok().stdout;
            [oracle::data(&printed), oracle::data(&sandbox.read("app.yaml"))]
        });
        assert_eq!(ours, theirs, "{commands:?}");
        assert_ne!(ours, [serde_json::Value::Null, oracle::data(&file)], "{commands:?}");
    }
}

#[test]
fn a_variables_bare_name_never_hides_a_function() {
    let sandbox = Sandbox::new(&[("a.yaml", "type: [1]\n")]);
    let query = |filter: &str| {
        sandbox.shell(&format!("type=x path=y V=z yamlkeep query -c '{filter}' a.yaml"))
    };
    for (filter, wanted) in [
        (r#"["env(length)", length]"#, r#"["env(length)",1]"#),
        ("length # strenv(length)", "1"),
        ("[strenv(type), .type, {type: 1}]", r#"["x",[1],{"type":1}]"#),
        ("[strenv(path), path(.a)]", r#"["y",["a"]]"#),
        (r#""<\(strenv( V ))>""#, r#""<z>""#),
        (r#"def get(name): strenv(name); get("V")"#, r#""z""#),
    ] {
        assert_eq!(query(filter).ok().stdout, format!("{wanted}\n"), "{filter}");
    }
    query("[strenv(type), type]").exits(2).says(&["<filter>:1:9", "in quotes: `\"type\"`"]);
}
