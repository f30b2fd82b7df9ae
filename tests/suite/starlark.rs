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
        r#"ba!b ("\xe9", "b") ("1", "2") [1, 2]"#,
    ]);
}

#[test]
fn an_error_gives_the_line_in_the_yaml_file() {
    package("x = 1\nfail('no', x)").refuses("render", 1, &["s.yaml:7:3", "fail: no 1"]);
    package("x = 1\n\nwhile x:\n  pass").refuses(
        "render",
        1,
        &["s.yaml:8:3", "`while` is not offered", "--no-builtin"],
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
