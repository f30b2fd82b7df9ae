//! `server`, through a scripted client and through Neovim.

use std::io::{BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::Message;
use serde_json::{Value as Json, json};

use crate::support::sandbox::{PROGRAM, Sandbox, TILL_CRD, kptfile, project, resource};

const SERVICE: &str = "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\nspec:\n";
const TILL: &str = "apiVersion: example.com/v1\nkind: Till\nmetadata:\n  name: t\n";
/// Only a server that hangs takes so long.
const PATIENCE: Duration = Duration::from_secs(60);

/// An editor with one file in front.
struct Editor {
    sandbox: Sandbox,
    server: Child,
    inbox: Receiver<Json>,
    uri: String,
    text: String,
}

impl Editor {
    fn start(files: &[(&str, &str)]) -> Editor {
        Editor::with_abilities(files, json!({}))
    }

    fn with_abilities(files: &[(&str, &str)], capabilities: Json) -> Editor {
        let mut editor = Editor::before_initializing(files);
        let root = editor.uri_of("");
        editor.ask("initialize", json!({"rootUri": root, "capabilities": capabilities}));
        editor
    }

    fn before_initializing(files: &[(&str, &str)]) -> Editor {
        let sandbox = Sandbox::new(files);
        let mut command = sandbox.command(PROGRAM);
        command.args(["server", "--stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let mut stdout = BufReader::new(server.stdout.take().unwrap());
        let (sender, inbox) = mpsc::channel();
        // An answer with a null id is no `Message`, and comes as a null.
        std::thread::spawn(move || {
            while let Some(message) = Message::read(&mut stdout).transpose() {
                _ = sender.send(json!(message.ok()));
            }
        });
        Editor { sandbox, server, inbox, uri: String::new(), text: String::new() }
    }

    fn uri_of(&self, name: &str) -> String {
        url::Url::from_file_path(self.sandbox.path(name)).unwrap().into()
    }

    fn send(&mut self, body: impl ToString) {
        let (body, stdin) = (body.to_string(), self.server.stdin.as_mut().unwrap());
        write!(stdin, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    fn tell(&mut self, method: &str, params: Json) {
        self.send(json!({"method": method, "params": params}));
    }

    fn wait(&self, is_it: impl Fn(&Json) -> bool) -> Json {
        std::iter::repeat_with(|| self.inbox.recv_timeout(PATIENCE).unwrap()).find(is_it).unwrap()
    }

    fn ask(&mut self, method: &str, params: Json) -> Json {
        self.send(json!({"id": 1, "method": method, "params": params}));
        self.wait(|it| it["id"] == 1)
    }

    /// The result of a request about the file in front.
    fn about(&mut self, method: &str, mut params: Json) -> Json {
        params["textDocument"] = json!({"uri": self.uri});
        let mut answer = self.ask(&format!("textDocument/{method}"), params);
        assert_eq!(answer["error"], Json::Null, "{method} in {:?}", self.text);
        answer["result"].take()
    }

    fn open(&mut self, name: &str, text: &str) -> Vec<String> {
        self.uri = if name.contains(':') { name.to_owned() } else { self.uri_of(name) };
        self.text = text.to_owned();
        self.tell("textDocument/didOpen", json!({"textDocument": {"uri": self.uri, "text": text}}));
        self.findings(&self.uri)
    }

    /// Opens `text` without its `|`, and gives the position of that.
    fn open_at_cursor(&mut self, name: &str, text: &str) -> Json {
        let (before, after) = text.split_once('|').unwrap();
        self.open(name, &[before, after].concat());
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        json!({"position": {"line": before.matches('\n').count(), "character": column}})
    }

    fn change(&mut self, range: Json, text: &str) -> Vec<String> {
        let changes = json!([{"range": range, "text": text}]);
        let params = json!({"textDocument": {"uri": self.uri}, "contentChanges": changes});
        self.tell("textDocument/didChange", params);
        self.findings(&self.uri)
    }

    /// The next diagnostics for `uri`, each as its range and code.
    fn findings(&self, uri: &str) -> Vec<String> {
        let news = self.wait(|it| it["params"]["uri"] == uri);
        let brief = |it: &Json| format!("{} {}", brief(&it["range"]), it["code"].as_str().unwrap());
        news["params"]["diagnostics"].as_array().unwrap().iter().map(brief).collect()
    }

    fn applying(&self, edits: &Json) -> String {
        let mut lines: Vec<Vec<u16>> =
            self.text.split_inclusive('\n').map(|it| it.encode_utf16().collect()).collect();
        lines.push(Vec::new());
        let offset = |position: &Json| {
            let number = |key: &str| position[key].as_u64().unwrap() as usize;
            lines[..number("line")].iter().map(Vec::len).sum::<usize>() + number("character")
        };
        let mut units = lines.concat();
        for edit in edits.as_array().unwrap().iter().rev() {
            let span = offset(&edit["range"]["start"])..offset(&edit["range"]["end"]);
            units.splice(span, edit["newText"].as_str().unwrap().encode_utf16());
        }
        String::from_utf16(&units).unwrap()
    }

    fn formatted(&mut self, name: &str, text: &str) -> String {
        self.open(name, text);
        let edits = self.about("formatting", json!({}));
        self.applying(&edits)
    }

    fn exit_code(mut self) -> Option<i32> {
        self.tell("exit", Json::Null);
        self.server.wait().unwrap().code()
    }
}

fn range(line: u32, column: u32, end_line: u32, end_column: u32) -> Json {
    let position = |line, column| json!({"line": line, "character": column});
    json!({"start": position(line, column), "end": position(end_line, end_column)})
}

fn brief(range: &Json) -> String {
    let (start, end) = (&range["start"], &range["end"]);
    format!("{}:{}-{}", start["line"], start["character"], end["character"])
}

fn each<'j>(list: &'j Json, key: &str) -> Vec<&'j str> {
    list.as_array().unwrap().iter().map(|it| it[key].as_str().unwrap()).collect()
}

#[test]
fn formatting_gives_the_bytes_of_fmt() {
    let mut editor = Editor::start(&[
        (".yamlkeep.yaml", "indent: 4\nexclude: [vendor]\n"),
        ("lf/.yamlkeep.yaml", "line-ending: lf\nkey-order: alpha\nquotes: double\n"),
        ("chart/Chart.yaml", "name: c\n"),
    ]);
    let untidy = "\n🚀:   'é'  \n\n\nb:\n -   c: [1,   2]\n    # note\na:    \"{{ x }}\"";
    let texts = [
        untidy.to_owned(),
        untidy.replace('\n', "\r\n"),
        untidy.replacen('\n', "\r\n", 5),
        format!("\u{feff}a:   1\n{}", untidy.replace("a:", "z:")),
        "a:   {{ .Values.a }}\n".to_owned(),
        "# yamlkeep: ignore-file\na:   1\n".to_owned(),
        String::new(),
    ];
    for name in ["a.yaml", "é [1].yaml", "lf/a.yaml", "vendor/a.yaml", "chart/templates/a.yaml"] {
        for text in &texts {
            let wanted = editor.sandbox.pipe(&format!("fmt --stdin-filename '{name}' -"), text);
            assert_eq!(editor.formatted(name, text), wanted.ok().stdout, "{name}");
        }
    }
    assert_eq!(editor.formatted("untitled:Untitled-1", "a:\n b: 1"), "a:\n    b: 1\n");
    editor.open("a.yaml", "a:   [\n");
    assert_eq!(editor.about("formatting", json!({})), Json::Null);
}

#[test]
fn an_edit_covers_only_what_changes() {
    let mut editor = Editor::start(&[]);
    editor.open("a.yaml", "a: 1\n🚀:   2\nc:\n    d: 3\n");
    let removal = |range| json!({"range": range, "newText": ""});
    let wanted = json!([removal(range(1, 4, 1, 6)), removal(range(3, 2, 3, 4))]);
    assert_eq!(editor.about("formatting", json!({})), wanted);
}

#[test]
fn a_range_grows_only_as_far_as_the_data_needs() {
    let mut editor = Editor::start(&[]);
    editor.open("a.yaml", "a:   1\nb:   2\nc:\n    d: x\n    e: y\nf:   3\n");
    for (range, wanted) in [
        (range(1, 0, 2, 0), "a:   1\nb: 2\nc:\n    d: x\n    e: y\nf:   3\n"),
        (range(3, 5, 3, 6), "a:   1\nb:   2\nc:\n  d: x\n  e: y\nf:   3\n"),
        (range(1, 0, 3, 6), "a:   1\nb: 2\nc:\n  d: x\n  e: y\nf:   3\n"),
        (range(4, 0, 5, 6), "a:   1\nb:   2\nc:\n  d: x\n  e: y\nf: 3\n"),
        (range(5, 0, 99, 0), "a:   1\nb:   2\nc:\n    d: x\n    e: y\nf: 3\n"),
    ] {
        let edits = editor.about("rangeFormatting", json!({"range": range}));
        assert_eq!(editor.applying(&edits), wanted, "{range}");
    }
}

#[test]
fn a_change_on_disk_is_picked_up_with_no_event() {
    let mut editor = Editor::start(&[]);
    assert_eq!(editor.formatted("a.yaml", "a:\n b: 1\n"), "a:\n  b: 1\n");
    editor.sandbox.write(".yamlkeep.yaml", "indent: 3\n");
    let edits = editor.about("formatting", json!({}));
    assert_eq!(editor.applying(&edits), "a:\n   b: 1\n");

    assert!(editor.open("t.yaml", &format!("{TILL}drawers: two\n")).is_empty());
    editor.sandbox.write("crds/till.yaml", TILL_CRD);
    assert_eq!(editor.findings(&editor.uri), ["4:9-12 type"]);
    editor.sandbox.write("crds/till.yaml", TILL_CRD.replace("integer", "string"));
    assert!(editor.change(range(4, 9, 4, 12), "six").is_empty());
    editor.sandbox.write(".yamlkeep.yaml", "indnt: 3\n");
    assert_eq!(editor.findings(&editor.uri), ["0:0-0 config"]);
}

#[test]
fn an_open_crd_beats_the_disk_until_it_is_closed() {
    let mut editor = Editor::start(&[("crd.yaml", TILL_CRD)]);
    assert_eq!(editor.open("t.yaml", &format!("{TILL}drawers: two\n")), ["4:9-12 type"]);
    let till = editor.uri.clone();
    editor.open("crd.yaml", &TILL_CRD.replace("integer", "string"));
    assert!(editor.findings(&till).is_empty());
    editor.tell("textDocument/didClose", json!({"textDocument": {"uri": editor.uri}}));
    assert_eq!(editor.findings(&till), ["4:9-12 type"]);
}

#[test]
fn diagnostics_follow_the_typing_in_either_unit() {
    for (encoding, rocket) in [("utf-16", 2), ("utf-8", 4)] {
        let abilities = json!({"general": {"positionEncodings": [encoding]}});
        let mut editor = Editor::with_abilities(&[], abilities);
        let text = resource("c", "data: {a: 🚀, b: no}\n").replace('\n', "\r\n");
        let (start, end) = (15 + rocket, 17 + rocket);
        assert_eq!(editor.open("a.yaml", &text), [format!("4:{start}-{end} type")]);
        assert!(editor.change(range(4, start, 4, end), "nope").is_empty());
        assert_eq!(editor.change(range(5, 0, 5, 0), "kind: ConfigMap"), ["5:0-4 duplicate-key"]);
        assert_eq!(editor.change(range(5, 0, 9, 9), "x: \"y"), ["5:3-5 syntax"]);
    }
    let mut editor = Editor::start(&[]);
    assert_eq!(editor.open("a.yaml", "\u{feff}{a: 1, a: 2}\n"), ["0:8-9 duplicate-key"]);
}

#[test]
fn a_quick_fix_is_offered_only_where_it_is_certain() {
    let mut editor = Editor::start(&[]);
    for (typed, wanted) in [
        ("  selecter: {a: b}", Some("  selector: {a: b}")),
        ("  'selecter': {a: b}", Some("  'selector': {a: b}")),
        ("  selector: {a: no} # c", Some("  selector: {a: \"no\"} # c")),
        ("  publishNotReadyAddresses: 'true'", Some("  publishNotReadyAddresses: true")),
        ("  type: Nodeport", Some("  type: NodePort")),
        ("  type: \"NodePort", Some("  type: \"NodePort\"")),
        ("  selector: {a: &name b, c: *nmae}", Some("  selector: {a: &name b, c: *name}")),
        ("  type: \"NodePort # c", None),
        ("  prots: []", None),
        ("  targetPort: 80", None),
    ] {
        let service = |line: &str| format!("{SERVICE}{line}\n  ports: [{{port: 80}}]\n");
        assert_eq!(editor.open("a.yaml", &service(typed)).len(), 1, "{typed}");
        let actions = editor.about("codeAction", json!({"range": range(5, 0, 5, 0)}));
        let fixed = actions.get(0).map(|it| editor.applying(&it["edit"]["changes"][&editor.uri]));
        assert_eq!(fixed, wanted.map(service), "{typed}");
    }
}

#[test]
fn completion_works_in_half_typed_text() {
    let crd = TILL_CRD.replace("{type: string}", "{type: string, enum: [big, 'on']}");
    let mut editor = Editor::start(&[("crd.yaml", &crd)]);
    let list = "apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: Secret\n";
    for (head, typed, label, wanted) in [
        (SERVICE, "  sel|\n  type: NodePort\n", "selector", "  selector: \n  type: NodePort\n"),
        (SERVICE, "  |", "ports", "  ports: "),
        (SERVICE, "  ty|p: x\n", "type", "  type: x\n"),
        (SERVICE, "  type: |\n", "NodePort", "  type: NodePort\n"),
        (SERVICE, "  type: \"No|\n", "NodePort", "  type: \"NodePort\"\n"),
        (SERVICE, "  ports:\n  - |\n", "port", "  ports:\n  - port: \n"),
        (SERVICE, "  ports: [{pro|\n", "protocol", "  ports: [{protocol: \n"),
        (SERVICE, "  ports: [{protocol: U|}]\n", "UDP", "  ports: [{protocol: UDP}]\n"),
        (SERVICE, "  ipFamilies:\n  - |\n", "IPv6", "  ipFamilies:\n  - IPv6\n"),
        (SERVICE, "  oops\n  ty|\n  a: [\n", "type", "  oops\n  type: \n  a: [\n"),
        (SERVICE, "  {\n   |\n   ports: [],\n  }", "type", "  {\n   type: \n   ports: [],\n  }"),
        (TILL, "dr|\n---\n[", "drawers", "drawers: \n---\n["),
        (TILL, "model: |\n", "on", "model: \"on\"\n"),
        ("apiVersion: cert-manager.io/v1\n", "kind: I|\n", "Issuer", "kind: Issuer\n"),
        ("apiVersion: cert-manager.io/v1\nkind: Issuer\n", "spec: {a|}", "acme", "spec: {acme: }"),
        (list, "  immutable: |\n", "true", "  immutable: true\n"),
        ("apiVersion: apps/v1\n", "kind: D|\n", "Deployment", "kind: Deployment\n"),
        ("kind: Till\n", "apiVersion: |\n", "example.com/v1", "apiVersion: example.com/v1\n"),
    ] {
        let cursor = editor.open_at_cursor("a.yaml", &[head, typed].concat());
        let items = editor.about("completion", cursor);
        let index = each(&items, "label").iter().position(|it| *it == label).expect(typed);
        assert_eq!(editor.applying(&json!([items[index]["textEdit"]])), [head, wanted].concat());
    }
    for (typed, labels) in [("model: big\n|", &["drawers"][..]), ("# dr|", &[]), ("a: >\n |", &[])]
    {
        let cursor = editor.open_at_cursor("a.yaml", &[TILL, typed].concat());
        assert_eq!(each(&editor.about("completion", cursor), "label"), labels);
    }
}

#[test]
fn symbols_are_a_tree_or_a_list() {
    let text = format!("{SERVICE}  ports:\n  - name: http\n  oops\n---\nplain: 1\n");
    let abilities = json!({"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}});
    let mut editor = Editor::with_abilities(&[], json!({"textDocument": abilities}));
    editor.open("a.yaml", &text);
    let tree = editor.about("documentSymbol", json!({}));
    assert_eq!(each(&tree, "name"), ["Service web", "plain"]);
    assert_eq!(each(&tree[0]["children"][3]["children"][0]["children"], "name"), ["http"]);

    let mut editor = Editor::start(&[]);
    editor.open("a.yaml", "a:\n  b: [c]\n");
    assert_eq!(each(&editor.about("documentSymbol", json!({})), "name"), ["a", "b", "0"]);
}

#[test]
fn a_definition_is_an_anchor_or_a_setters_value() {
    let setters = resource("setters", "data:\n  app: till\n  tag: v1\n");
    let mut editor = Editor::start(&[
        ("Kptfile", &kptfile(&["image: apply-setters, configPath: setters.yaml"])),
        ("setters.yaml", &setters),
        ("sub/Kptfile", &kptfile(&["image: apply-setters, configMap: {own: x}"])),
        ("broken.yaml", "a: [ # kpt-set: ${a}\n"),
    ]);
    let check = |editor: &mut Editor, text: &str, wanted: &[&str]| {
        let cursor = editor.open_at_cursor("sub/a.yaml", text);
        let (found, root) = (editor.about("definition", cursor), editor.uri_of("") + "/");
        let place = |it: &Json| {
            format!("{} {}", it["uri"].as_str().unwrap().replace(&root, ""), brief(&it["range"]))
        };
        assert_eq!(Vec::from_iter(found.as_array().into_iter().flatten().map(place)), wanted);
    };
    check(&mut editor, "a: &x 1\nb: &x 2\nc: *|x\nd: [", &["sub/a.yaml 1:3-5"]);
    check(&mut editor, "a: b # kpt-set: ${app}:${t|ag}\n", &["setters.yaml 6:7-9"]);
    check(
        &mut editor,
        "a: |b # kpt-set: ${app}${own}",
        &["setters.yaml 5:7-11", "sub/Kptfile 8:44-45"],
    );
    check(&mut editor, "a: |b # ${app}\n", &[]);
    editor.open("setters.yaml", &format!("# unsaved\n{setters}"));
    check(&mut editor, "a: |b # kpt-set: ${tag}\n", &["setters.yaml 7:7-9"]);
}

#[test]
fn a_package_above_the_repository_defines_no_setter() {
    let package = kptfile(&["image: apply-setters, configMap: {own: x}"]);
    let mut editor =
        Editor::start(&[("Kptfile", &package), ("repo/.git/HEAD", ""), ("repo/Kptfile", &package)]);
    let cursor = editor.open_at_cursor("repo/a.yaml", "a: |b # kpt-set: ${own}\n");
    let found = editor.about("definition", cursor);
    assert_eq!(each(&found, "uri"), [editor.uri_of("repo/Kptfile")]);
}

#[test]
fn no_text_or_position_brings_an_error() {
    let mut editor = Editor::start(&[]);
    let whole = format!("{SERVICE}  é: &a [\"🚀\", {{b: *a}}] # kpt-set: ${{x}}\r\n--- |\n  ? c\n");
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..150 {
        let mut characters: Vec<char> = whole.chars().collect();
        for _ in 0..3 {
            let index = random.usize(..characters.len());
            characters[index] =
                random.choice(" \n\t\r\0:-[\"é\u{feff}".chars().collect::<Vec<_>>()).unwrap();
        }
        editor.open("a.yaml", &String::from_iter(characters));
        let range = range(random.u32(..10), random.u32(..30), random.u32(..10), u32::MAX);
        for method in
            ["rangeFormatting", "codeAction", "completion", "documentSymbol", "definition"]
        {
            editor.about(method, json!({"position": range["start"], "range": range}));
        }
    }
}

#[test]
fn bad_messages_are_refused_and_the_exit_code_tells_of_a_shutdown() {
    let code = |answer: Json| answer["error"]["code"].as_i64();
    let mut editor = Editor::before_initializing(&[]);
    assert_eq!(code(editor.ask("shutdown", Json::Null)), Some(-32002));
    assert_eq!(editor.exit_code(), Some(1));

    let mut editor = Editor::start(&[]);
    write!(editor.server.stdin.as_mut().unwrap(), "no header\r\n\r\nnoise").unwrap();
    editor.send("{not json");
    editor.wait(Json::is_null);
    editor.tell("textDocument/didChange", json!(7));
    editor.tell("$/unknown", json!({}));
    assert_eq!(code(editor.ask("unknown", json!({}))), Some(-32601));
    assert_eq!(code(editor.ask("textDocument/formatting", json!({}))), Some(-32602));
    assert_eq!(editor.about("formatting", json!({})), Json::Null);
    assert_eq!(code(editor.ask("shutdown", Json::Null)), None);
    assert_eq!(code(editor.ask("shutdown", Json::Null)), Some(-32600));
    assert_eq!(editor.exit_code(), Some(0));
}

#[test]
#[cfg(unix)]
#[ignore = "needs Neovim"]
fn neovim_fixes_and_formats_with_the_manuals_snippet() {
    const USER: &str = r#"
        vim.cmd.edit("a.yaml")
        assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == 1 end), "no finding")
        local finding = vim.diagnostic.get(0)[1]
        vim.api.nvim_win_set_cursor(0, { finding.lnum + 1, finding.col })
        vim.lsp.buf.code_action({ apply = true })
        assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == 0 end), "no fix")
        vim.cmd.write()
    "#;
    let manual = std::fs::read_to_string(project("docs/editors.md")).unwrap();
    let snippet = manual.split("```lua\n").nth(1).unwrap().split("```").next().unwrap();
    for line_end in ["\n", "\r\n"] {
        let saved = |data: &str| resource("c", data).replace('\n', line_end);
        let sandbox = Sandbox::new(&[
            ("init.lua", snippet),
            ("user.lua", USER),
            (".yamlkeep.yaml", "indent: 2\n"),
            ("a.yaml", &saved("\n\n\ndata:\n      {a: 🚀é,   b: no}   # 🚀\n\n")),
        ]);
        sandbox
            .shell("XDG_STATE_HOME=$PWD nvim --headless -n -i NONE -u init.lua -l user.lua")
            .ok();
        assert_eq!(sandbox.read("a.yaml"), saved("\ndata:\n  {a: 🚀é, b: \"no\"}   # 🚀\n"));
    }
}

#[test]
fn half_a_surrogate_pair_is_a_character_like_any_other() {
    let mut editor = Editor::start(&[]);
    editor.open("a.yaml", "a:   1\n");
    let changes = json!([{"text": "[HALF, \\ud83d]:   1\n"}]);
    let params = json!({"textDocument": {"uri": editor.uri}, "contentChanges": changes});
    let change = json!({"method": "textDocument/didChange", "params": params});
    editor.send(change.to_string().replace("HALF", "\\ud83d"));
    let edits =
        editor.about("formatting", json!({"options": {"tabSize": 2, "insertSpaces": true}}));
    assert_eq!(edits[0]["range"]["start"], json!({"line": 0, "character": 13}));
}

#[test]
fn a_long_key_is_not_repeated_whole_for_each_symbol_below_it() {
    let mut editor = Editor::start(&[]);
    editor.open("a.yaml", &format!("{}: [a]\n", "k".repeat(1000)));
    assert_eq!(editor.about("documentSymbol", json!({}))[1]["containerName"], "k".repeat(200));
}

#[test]
fn a_file_that_is_embedded_or_generated_is_not_formatted() {
    let generator = "configMapGenerator:\n- files: [values.yaml]\n";
    let mut editor = Editor::start(&[("kustomization.yaml", generator)]);
    assert_eq!(editor.formatted("values.yaml", "a:   1\n"), "a:   1\n");
    assert_eq!(editor.formatted("a.yaml", "# @generated\na:   1\n"), "# @generated\na:   1\n");
    assert_eq!(editor.formatted("b.yaml", "a:   1\n"), "a: 1\n");
}

#[test]
fn a_patch_and_a_kustomization_get_the_findings_of_their_roots() {
    let kustomization = "resources: [../base]\npatches: [{path: p.yaml}]\n";
    let patch =
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: till}\nspec: {replicas: 2}\n";
    let mut editor = Editor::start(&[
        ("base/kustomization.yaml", "resources: [app.yaml]\n"),
        ("base/app.yaml", crate::support::gitops::DEPLOYMENT),
        ("east/kustomization.yaml", kustomization),
        ("east/p.yaml", patch),
    ]);
    assert_eq!(editor.open("east/p.yaml", patch), [""; 0]);
    assert_eq!(editor.change(range(3, 17, 3, 18), "two"), ["3:17-20 type"]);
    let with_image = format!("{kustomization}images: [{{name: gone, newTag: a}}]\n");
    assert_eq!(editor.open("east/kustomization.yaml", &with_image), ["2:16-20 build"]);
}

#[test]
fn a_kustomizations_fields_are_offered_and_its_entries_lead_to_files() {
    let mut editor = Editor::start(&[("base/kustomization.yaml", "resources: []\n")]);
    let at = editor.open_at_cursor("east/kustomization.yaml", "replicas:\n- name: a\n  c|\n");
    assert_eq!(each(&editor.about("completion", at), "label"), ["count"]);
    let at = editor.open_at_cursor("west/kustomization.yaml", "resources: [../ba|se]\n");
    assert_eq!(
        each(&editor.about("definition", at), "uri"),
        [editor.uri_of("base/kustomization.yaml")]
    );
}

#[test]
fn a_remote_entry_is_never_fetched() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let text = format!("resources: [http://{}/a.yaml]\n", listener.local_addr().unwrap());
    assert_eq!(Editor::start(&[]).open("kustomization.yaml", &text), [""; 0]);
    assert!(listener.accept().is_err());
}
