//! The starlark function.

use crate::support::sandbox::{Sandbox, kptfile, resource};

const BODY: &str = "\ndata:  # c\n  z:   'x'\n  mode: 0440\n  0755: [1234567.5, 1234567890123456789012, .inf]\n  l: &l [1.0, on]\n  m: *l\n";

/// The script's first line is line 6 of `s.yaml`.
fn package(script: &str) -> Sandbox {
    let source: String = script.lines().map(|line| format!("  {line}\n")).collect();
    let config = format!(
        "apiVersion: fn.kpt.dev/v1alpha1\nkind: StarlarkRun\nmetadata: {{name: s}}\nparams: {{p: 2}}\nsource: |\n{source}"
    );
    Sandbox::new(&[
        ("Kptfile", &kptfile(&["image: starlark, configPath: s.yaml"])),
        ("s.yaml", &config),
        ("a.yaml", &resource("a", BODY)),
    ])
}

#[test]
fn a_script_changes_only_what_it_sets() {
    let sandbox = package(
        "load('krmfn.star', 'krmfn')\nfor r in ctx.resource_list['items']:\n  if krmfn.match_gvk(r, 'v1', 'ConfigMap'):\n    r['data']['z'] = str(ctx.resource_list['functionConfig']['params']['p'])",
    );
    sandbox.run("render").ok();
    assert_eq!(sandbox.read("a.yaml"), resource("a", &BODY.replace("'x'", "'2'")));
    sandbox.run("render --check").ok();
}

#[test]
fn a_resource_that_moves_takes_its_text_along() {
    let sandbox = package(
        "r = ctx.resource_list['items'][1]\nr['metadata']['annotations']['config.kubernetes.io/path'] = 'd/b.yaml'\nctx.resource_list['items'].append({'apiVersion': 'v1', 'kind': 'K', 'metadata': {'name': 'on'}})",
    );
    sandbox.run("render").ok().says(&["deleted a.yaml", "created d/b.yaml"]);
    assert_eq!(
        [sandbox.read("d/b.yaml"), sandbox.read("k_on.yaml")],
        [resource("a", BODY), "apiVersion: v1\nkind: K\nmetadata:\n  name: \"on\"\n".to_owned()]
    );
}

#[test]
fn the_modules_work() {
    let loads = ["encoding/yaml", "encoding/json", "encoding/base64", "re", "hash", "math"]
        .map(|path| format!("load('{path}.star', '{}')\n", path.rsplit('/').next().unwrap()));
    let prints = r#"print(yaml.dumps({'b': [1], 'a': yaml.loads('on')}).replace('\n', ';'), json.encode(json.decode('{"b": 1.5, "a": null}')))
print(base64.decode(base64.encode('é')), hash.md5('')[:4], hash.sha1('')[:4], hash.sha256('')[:4], math.floor(math.sqrt(10)), ctx.environment)
print(re.sub('(a)', '${1}!', 'bab'), re.split(',', 'é,b'), re.findall('[0-9]', 'a1b2'), re.compile('b').search('éb'))"#;
    package(&(loads.concat() + prints)).run("render").ok().says(&[
        r#"a: true;b:;- 1; {"a":null,"b":1.5}"#,
        "é d41d da39 e3b0 3 {}",
        r#"ba!b ("é", "b") ("1", "2") [2, 3]"#,
    ]);
}

/// Runs `prelude`, and asserts each expression's `repr`.
fn assert_values(prelude: &str, rows: &[(&str, &str)]) {
    let reprs: String = rows.iter().map(|(code, _)| format!("  repr(({code})),\n")).collect();
    let sandbox = package(&format!(
        "{prelude}\nreprs = [\n{reprs}]\nctx.resource_list['items'][1]['reprs'] = reprs"
    ));
    sandbox.run("render").ok();
    let documents = yaml_rust2::YamlLoader::load_from_str(&sandbox.read("a.yaml")).unwrap();
    for (index, (code, expected)) in rows.iter().enumerate() {
        assert_eq!(documents[0]["reprs"][index].as_str(), Some(*expected), "{code}");
    }
}

#[test]
fn strings_are_bytes() {
    assert_values(
        "",
        &[
            ("len('né'), 'né!'[3], 'né!'.find('!'), 'né'[1:]", r#"(3, "!", 3, "é")"#),
            (r"'\u00e9' == 'é', len('\\u00e9'), r'\'é'", r#"(True, 6, "\\'é")"#),
            ("list('é'.elems()), list('é'.elem_ords())", r#"(["\xc3", "\xa9"], [195, 169])"#),
            ("list('aé'.codepoints()), list('é'.codepoint_ords())", r#"(["a", "é"], [233])"#),
            ("''.join(['né'[i] for i in range(3)])", r#""né""#),
            ("ord('é'), chr(233), hash('é'), str(bytes('é'))", r#"(233, "é", 233, "é")"#),
            (
                "'éß'.upper(), 'É'.lower(), 'é a'.title(), 'é'.isalpha()",
                r#"("Éß", "é", "É A", True)"#,
            ),
            // The last bytes of these letters are white space as characters.
            ("'à '.strip(), 'à Å'.split(), 'éè'.rstrip('è')", r#"("à", ["à", "Å"], "é")"#),
            ("'é'.replace('', '-', -1), 'é'.count(''), 'aba'.count('a', 1)", r#"("-é-", 2, 1)"#),
            (r"'a\r\nb\n'.splitlines()", r#"["a\r", "b"]"#),
        ],
    );
}

#[test]
fn text_that_is_not_ascii_goes_in_and_out_whole() {
    let sandbox =
        package("d = ctx.resource_list['items'][1]['data']\nd['ü'] += '😀%d' % len(d['ü'])");
    sandbox.write("a.yaml", resource("a", "data:\n  ü: é\n  stay: Å\n"));
    sandbox.run("render").ok();
    assert_eq!(sandbox.read("a.yaml"), resource("a", "data:\n  ü: é😀2\n  stay: Å\n"));
}

#[test]
fn values_are_printed_as_in_go() {
    assert_values(
        "cycle = [1]\ncycle.append(cycle)",
        &[
            ("'%(a)s-%(b)x%%' % {'a': 'id', 'b': 255, 'c': 0}", r#""id-ff%""#),
            ("'%i %d %o %X %c%c' % (3, -3.7, -8, 255, 233, 'é')", r#""3 -3 -10 FF éé""#),
            ("'%e %f %g %G' % (1.5, 2, 1e7, 1e-7)", r#""1.500000e+00 2.000000 1e+07 1E-07""#),
            ("'%r %s' % ('é', [0.1 + 0.2]), 7 % 4", r#"("\"é\" [0.30000000000000004]", 3)"#),
            (
                "1234567.5, 100000.0, 0.0001, float('inf')",
                "(1.2345675e+06, 100000.0, 0.0001, +inf)",
            ),
            ("'{} {!r} {x} {{}}'.format(1e6, 'é', x = (1,))", r#""1e+06 \"é\" (1,) {}""#),
            (r"set(['a']), cycle, '\a\x01\u00a0'", r#"(set(["a"]), [1, [...]], "\a\x01\u00a0")"#),
        ],
    );
    package("print('é', 1e6, sep = '|')\nfail('a', 'é', sep = '-')").refuses(
        "render",
        1,
        &["é|1e+06", "fail: a-é"],
    );
}

#[test]
fn the_dialect_is_upstreams() {
    let script = "\
turns, i = [], 0
while i < 4 and {'a': 1}['a']:  # while: x.upper

  i += 1
  if i == 2: continue
  while True: turns.append(i); break
def countdown(n):
\twhile n:
\t\treturn [n] + countdown(n - 1)
\treturn []
text = {'k': '%s %s'}
text['k'] %= 1e6, 2  # c
list = list('ab'.elems())";
    assert_values(
        script,
        &[
            (
                "turns, countdown(2), text, list",
                r#"([1, 3, 4], [2, 1], {"k": "1e+06 2"}, ["a", "b"])"#,
            ),
            (
                "('a' + 'b').upper()[0].lower(), not 'a'.isupper(), -'a'.count('a')",
                r#"("a", True, -1)"#,
            ),
            (
                "[1, 2].pop(-2), {'a': 1}.pop('a'), sorted(['bb', 'c'], len)",
                r#"(1, 1, ["c", "bb"])"#,
            ),
            (
                "'while x.upper: y %= 1', hasattr('', 'elem_ords')",
                r#"("while x.upper: y %= 1", True)"#,
            ),
        ],
    );
}

#[test]
fn the_modules_give_starlibs_results() {
    let loads = ["encoding/json", "encoding/base64", "encoding/csv", "re"]
        .map(|path| format!("load('{path}.star', '{}')\n", path.rsplit('/').next().unwrap()));
    assert_values(
        &loads.concat(),
        &[
            (r"re.sub(r'\w', 'x', 'aé'), re.findall('.', string = 'é')", r#"("xé", ("é",))"#),
            ("re.split(',', 'a,b,c', 2), re.split('', 'aé')", r#"(("a", "b,c"), ("a", "é"))"#),
            ("re.split(',', ',a,'), re.sub('a', 'b', 'aa', 1)", r#"(("", "a", ""), "bb")"#),
            (r"base64.encode(base64.decode('/w\n==')), base64.encode('é')", r#"("/w==", "w6k=")"#),
            ("json.encode([1.0, '<', 'é<', set([None])])", r#""[1,\"<\",\"é\\u003c\",[null]]""#),
            ("json.decode('{', 0), json.decode('1', default = 0)", "(0, 1)"),
            (
                r#"json.indent('{"b":1.0,"a":[ ]}', indent = ' ')"#,
                r#""{\n \"b\": 1.0,\n \"a\": []\n}""#,
            ),
            (
                r##"csv.read_all('#c\na,"b,""\n"\r\n\n,é', comment = '#')"##,
                r#"[["a", "b,\"\n"], ["", "é"]]"#,
            ),
            (
                "csv.read_all('h;i\\n1; 2', ';', skip = 1, trim_leading_space = True)",
                r#"[["1", "2"]]"#,
            ),
            ("csv.write_all([['a,b', 1, True], [' c']])", r#""\"a,b\",1,true\n\" c\"\n""#),
        ],
    );
    for (text, cause) in
        [(r#"a"b"#, "quote"), (r#""a"b"#, "quote"), (r"a,b\nc", "number of fields")]
    {
        let script = format!("load('encoding/csv.star', 'csv')\ncsv.read_all('{text}')");
        package(&script).refuses("render", 1, &["s.yaml:7:3", cause]);
    }
}

#[test]
fn an_error_gives_the_line_in_the_yaml_file() {
    package("x = 1\nfail('no', x)").refuses("render", 1, &["s.yaml:7:3", "fail: no 1"]);
    package("while False: pass\nwhile True:\n  [].pop()").refuses("render", 1, &["s.yaml:8:5"]);
    package("x = 1\nwhile(x)").refuses("render", 1, &["s.yaml:7:3", "while"]);
    package("load('re.star', 're')\n\nre.findall('(', '')").refuses("render", 1, &["s.yaml:8:3"]);
    package("ctx.resource_list['items'][0]['x'] = 'é'[:1]").refuses(
        "render",
        1,
        &["cut inside a character"],
    );
    package("load('http.star', 'http')").refuses(
        "render",
        1,
        &["s.yaml:6:3", "`http.star` is not offered", "--no-builtin"],
    );
    package("ctx.open_api").refuses(
        "render",
        1,
        &["`ctx.open_api` is not offered", "--no-builtin"],
    );
    package("ctx.resource_list['items'].append(1)").refuses("render", 1, &["not a resource"]);
}

#[test]
fn a_runaway_script_is_stopped() {
    package("def f():\n  f()\nf()").refuses("render", 1, &["stack"]);
    package("l = ctx.resource_list['items']\nl.append(l)").refuses(
        "render",
        1,
        &["contains itself"],
    );
    package("for i in range(2000000000):\n  pass").refuses(
        "render --timeout 1s",
        1,
        &["s.yaml:5", "time limit"],
    );
    #[cfg(target_os = "linux")]
    package("x = [0] * 2000000000").refuses("render", 1, &["s.yaml:5", "memory"]);
}

#[test]
fn a_word_that_kubernetes_takes_for_a_boolean_keeps_its_quotes_or_their_lack() {
    let sandbox = package(
        "for r in ctx.resource_list['items']:\n  if 'from' in r:\n    r['to'] = {'own': 'yes', 'key': r['from'].keys()[0], 'letter': 'N'}\n    r['to'].update(r.pop('from'))\n    r['stay']['set'] = 'no'\n    [[i] * 99 for i in range(9999)]",
    );
    let stay = "stay: {y: n, quoted: 'n', on: off, set: no}\n";
    sandbox.write("a.yaml", resource("a", &format!("{stay}from: {{80: yes, mode: 0644, b: y}}\n")));
    sandbox.run("render").ok();
    let moved =
        "to:\n  own: \"yes\"\n  key: \"80\"\n  letter: \"N\"\n  80: yes\n  mode: 0644\n  b: y\n";
    assert_eq!(sandbox.read("a.yaml"), resource("a", &(stay.replace("no}", "\"no\"}") + moved)));
}

/// Runs `line` for a Secret `r`, whose password `hush-4711` is `v`.
fn fails_on_secret(line: &str) -> String {
    let sandbox = package(&format!(
        "load('encoding/base64.star', 'base64')\nload('encoding/yaml.star', 'yaml')\nload('re.star', 're')\n\
         for r in ctx.resource_list['items']:\n  if r['kind'] == 'Secret':\n    \
         v = base64.decode(r['data']['password'])\n    {line}"
    ));
    let secret = resource("db", "data:\n  password: aHVzaC00NzEx\n").replace("ConfigMap", "Secret");
    sandbox.write("a.yaml", secret);
    sandbox.run("render").exits(1).stderr
}

#[test]
fn an_error_names_the_key_and_the_resource_and_no_value() {
    for (line, message) in [
        ("r.pop('spec')", "Key `\"spec\"` not found in dictionary `v1/Secret/db`\n"),
        ("r['spec']", "Key `\"spec\"` was not found (`r` is v1/Secret/db)\n"),
        ("r['data'].pop('x')", "Key `\"x\"` not found in dictionary `…` (`r` is v1/Secret/db)\n"),
        ("{}[v]", "Key `…` was not found\n"),
        ("int(v)", "Cannot parse `…` as an integer"),
        ("float(v)", "… is not a valid number"),
        ("v.index('zz')", "Substring 'zz' not found in '…'\n"),
        ("[v].index(1)", "Element '1' not found in '…'\n"),
        ("[r].remove(v)", "Element '…' not found in list '…'"),
        ("set([v]).remove(1)", "`1` not found in `…`\n"),
        ("v + 1", "Operation `+` not supported for types `string` and `int`\n"),
        ("range(v)", "Type of parameter"),
        ("ord(v)", "is not a single character string"),
        ("chr(-int(v[5:]))", "chr() parameter value negative integer …"),
        ("[][int(v[5:])]", "Index `…` is out of bound"),
        ("int(v[5:]) // 0", "Floor division by zero …"),
        ("lne(v)", "Variable `lne` not found"),
        ("v % 1", "too many arguments for the format\n"),
        ("'%d' % v", "the format needs a number\n"),
        ("('%(' + v + ')s') % {}", "Key `…` was not found\n"),
        ("v.split(v, v, v)", ""),
        ("dict([v])", ""),
        ("getattr(r, v)", ""),
        ("('{' + v + '}').format()", ""),
        ("re.search('(' + v, '')", "not a valid regular expression, unclosed group\n"),
        ("yaml.loads('*' + v)", "not valid YAML"),
        ("ctx.resource_list['items'].append({'kind': v, 'x': {(1,): v}})", ""),
        ("ctx.resource_list['items'] = r", ""),
    ] {
        let stderr = fails_on_secret(line);
        assert!(stderr.contains(message), "{line}: {stderr}");
        assert!(!["hush", "4711", "aHVz"].iter().any(|it| stderr.contains(it)), "{line}: {stderr}");
    }
}

#[test]
fn what_a_script_chooses_to_say_stays() {
    let stderr = fails_on_secret("print('said', v); fail('bad', v)");
    assert!(
        stderr.contains("said hush-4711") && stderr.contains("fail: bad hush-4711"),
        "{stderr}"
    );
}
