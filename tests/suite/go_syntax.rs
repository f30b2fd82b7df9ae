//! YAML that Go's parser refuses or reads in its own way, under `validate` and `build`.

use crate::support::sandbox::{Sandbox, finish};

#[derive(Clone, Copy, PartialEq, Debug)]
enum Go {
    Agrees,
    Differs,
    Refuses,
}

const VALUES: [(&str, Go); 19] = [
    ("[http://a/b?c]", Go::Refuses),
    ("{a: [b], c: d?}", Go::Refuses),
    ("[:80]", Go::Refuses),
    ("{a:[b]}", Go::Refuses),
    ("{<<: a}", Go::Refuses),
    ("{<<: [{a: b}, c]}", Go::Refuses),
    ("&a.b c", Go::Refuses),
    (r#""a\/b""#, Go::Refuses),
    ("[?a]", Go::Differs),
    ("[a:]", Go::Differs),
    ("{a :, b: c}", Go::Differs),
    ("http://a/b?c", Go::Agrees),
    ("\n- [a]\n- :80?", Go::Agrees),
    ("['a?b', a:80]", Go::Agrees),
    (r#"{"a":[b], c: }"#, Go::Agrees),
    ("{<<: [], a: <<}", Go::Agrees),
    ("[<<, a]", Go::Agrees),
    ("&a-b_1 c", Go::Agrees),
    (r#""a\\/b""#, Go::Agrees),
];

fn with(value: &str) -> Sandbox {
    let resource = format!("apiVersion: a.b/v1\nkind: Shelf\nmetadata: {{name: a}}\nx: {value}\n");
    Sandbox::new(&[("a.yaml", &resource)])
}

#[test]
fn validate_and_build_say_where() {
    for (value, go) in VALUES {
        let sandbox = with(value);
        let run = sandbox.run("validate a.yaml").exits(i32::from(go == Go::Refuses));
        assert_eq!(run.stderr.contains("a.yaml:4:"), go != Go::Agrees, "{value}: {}", run.stderr);
        sandbox.write("kustomization.yaml", "resources: [a.yaml]\n");
        let run = sandbox.run("build").exits(if go == Go::Agrees { 0 } else { 2 });
        assert_eq!(run.stderr.contains("a.yaml:4:"), go != Go::Agrees, "{value}: {}", run.stderr);
    }
}

#[test]
#[ignore = "needs kubectl and kustomize"]
fn the_real_programs_refuse_the_same() {
    for (value, go) in VALUES {
        let (sandbox, code) = (with(value), i32::from(go == Go::Refuses));
        let label = ["label", "--local", "-f", "a.yaml", "-o", "json", "a=b"];
        finish(sandbox.command("kubectl").args(label), b"").exits(code);
        sandbox.write("kustomization.yaml", "resources: [a.yaml]\n");
        let theirs = finish(sandbox.command("kustomize").arg("build"), b"").exits(code);
        if go == Go::Agrees {
            assert_eq!(sandbox.run("build").stdout, theirs.stdout, "{value}");
        }
    }
}
