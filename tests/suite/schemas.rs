//! The `schemas` command, against a server on the loopback address.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use sha2::{Digest, Sha256};

use crate::support::sandbox::{PROGRAM, Run, Sandbox, TILL_CRD, finish};

const TILL: &str = "apiVersion: example.com/v1\nkind: Till\nmetadata: {name: a}\ndrawers: many\n";
const SCHEMA: &str = r#"{"properties": {"drawers": {"type": "integer"}}}"#;
const WRONG_TYPE: &str = "error: drawers: this must be a whole number";

struct World {
    sandbox: Sandbox,
    /// Such as `http://127.0.0.1:4000`. It stands for `SERVER` in command lines.
    server: String,
    /// By path, the answer from its status on.
    pages: Arc<Mutex<HashMap<String, String>>>,
    requests: Arc<Mutex<Vec<String>>>,
}

impl World {
    fn new() -> World {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = format!("http://{}", listener.local_addr().unwrap());
        let sandbox = Sandbox::new(&[("till.yaml", TILL), (".git/HEAD", "")]);
        let world = World { sandbox, server, pages: Arc::default(), requests: Arc::default() };
        let (pages, requests) = (world.pages.clone(), world.requests.clone());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<String> = lines.take_while(|it| !it.is_empty()).collect();
                let path = head[0].split([' ', '?']).nth(1).unwrap();
                requests.lock().unwrap().push(path.to_owned());
                let page = pages.lock().unwrap().get(path).cloned();
                _ = write!(stream, "HTTP/1.0 {}", page.as_deref().unwrap_or("404 No\r\n\r\n"));
            }
        });
        world
    }

    fn answer(&self, path: &str, answer: &str) {
        self.pages.lock().unwrap().insert(path.to_owned(), answer.to_owned());
    }

    fn serve(&self, path: &str, body: &str) {
        self.answer(path, &format!("200 OK\r\n\r\n{body}"));
    }

    fn run(&self, arguments: &str) -> Run {
        let mut command = self.sandbox.command(PROGRAM);
        command.env("no_proxy", "127.0.0.1");
        finish(command.args(arguments.replace("SERVER", &self.server).split(' ')), b"")
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, words: &[&str]) {
        let before = self.sandbox.files();
        self.run(arguments).exits(2).says(words);
        assert!(self.sandbox.files() == before, "`{arguments}` changed a file");
    }

    fn write_with_comment(&self, name: &str, kind: &str, path: &str) {
        let comment = format!("---\n# yaml-language-server: $schema={}{path}\n", self.server);
        self.sandbox.write(name, comment + &TILL.replace("Till", kind));
    }

    fn copies(&self) -> Vec<String> {
        self.sandbox.files_in(".yamlkeep/schemas/example.com").into_keys().collect()
    }
}

#[test]
fn a_download_is_recorded_and_then_used_with_no_network() {
    let world = World::new();
    world.serve("/crds.yaml", TILL_CRD);
    world.answer("/latest", "302 Found\r\nLocation: /crds.yaml\r\n\r\n");
    world.run("validate").ok();
    world.run("schemas add SERVER/latest").ok();
    let digest: String = Sha256::digest(TILL_CRD).iter().map(|it| format!("{it:02x}")).collect();
    let index = world.sandbox.read(".yamlkeep/schemas/sources.json");
    let source = format!("{}/latest", world.server);
    assert_eq!(
        index.parse::<serde_json::Value>().unwrap(),
        serde_json::json!([{"subject": "example.com/Till", "source": source, "sha256": digest}])
    );
    let listed = world.run("schemas list").ok().stdout;
    assert!(listed.ends_with(&format!("example.com/Till  CRD   {}  {source}\n", &digest[..12])));

    world.run("validate").exits(1).says(&[WRONG_TYPE, "1 resource checked"]);
    world.sandbox.write("deep/kustomization.yaml", "resources: [till.yaml]\n");
    world.sandbox.write("deep/till.yaml", TILL);
    world.run("validate deep").exits(1).says(&[WRONG_TYPE]);
    world.sandbox.pipe("validate -", TILL).exits(1).says(&[WRONG_TYPE]);
    assert_eq!(*world.requests.lock().unwrap(), ["/latest", "/crds.yaml"]);
}

#[test]
fn copies_are_neither_formatted_nor_validated() {
    let world = World::new();
    world.sandbox.write(".yamlkeep.yaml", "include: ['*.yaml', '*.json', '*.crd']\nstyle: kyaml\n");
    world.sandbox.pipe("schemas add -", TILL_CRD).ok();
    let before = world.sandbox.files_in(".yamlkeep");
    world.run("fmt .").ok();
    assert!(world.sandbox.files_in(".yamlkeep") == before);
    world.run("validate .").says(&["1 resource checked"]);
}

#[test]
fn a_clusters_list_is_copied_without_what_the_cluster_added() {
    let world = World::new();
    let item = TILL_CRD.replace("{name: tills.example.com}", "{name: tills.example.com, uid: x1}");
    let item = (item + "status: {storedVersions: [v1]}").replace('\n', "\n  ");
    let list =
        format!("\u{feff}apiVersion: v1\nkind: List\nitems:\n- {item}\n").replace('\n', "\r\n");
    world.sandbox.pipe("schemas add -", list).ok();
    let from_cluster = world.sandbox.read(".yamlkeep/schemas/example.com/till.crd");
    world.run("schemas update").ok().says(&["not updated, because it came from a pipe"]);

    world.sandbox.write("vendor/crd.txt", TILL_CRD);
    let mut in_folder = world.sandbox.command(PROGRAM);
    in_folder.current_dir(world.sandbox.path("vendor"));
    finish(in_folder.args(["schemas", "add", "crd.txt"]), b"").ok();
    assert_eq!(world.sandbox.read(".yamlkeep/schemas/example.com/till.crd"), from_cluster);
    assert!(world.run("schemas list").stdout.ends_with("  vendor/crd.txt\n"));
}

#[test]
fn a_json_schema_needs_a_kind() {
    let world = World::new();
    world.serve("/any.json", SCHEMA);
    world.refuses("schemas add SERVER/any.json", &["does not say which kind", "--kind"]);
    world.refuses("schemas add SERVER/any.json --kind ../v1/Till", &["expected a kind"]);
    world.run("schemas add SERVER/any.json --kind example.com/v1/Till").ok();
    world.run("validate").exits(1).says(&[WRONG_TYPE]);

    world.serve("/example.com/safe_v2.json", SCHEMA);
    world.serve("/own", "properties: {apiVersion: {enum: [example.com/v1]}, kind: {const: Shelf}}");
    world.run("schemas add SERVER/example.com/safe_v2.json SERVER/own").ok();
    assert_eq!(world.copies(), ["safe_v2.json", "shelf_v1.json", "till_v1.json"]);
    world.run("schemas update --check").ok();
}

#[test]
fn a_failed_add_writes_nothing() {
    let world = World::new();
    world.serve("/good", TILL_CRD);
    let page = |body: &str| format!("200 OK\r\n\r\n{body}");
    for (answer, cause) in [
        ("404 No\r\n\r\n".to_owned(), "404"),
        ("500 No\r\n\r\n".to_owned(), "500"),
        ("302 Found\r\nLocation: /bad\r\n\r\n".to_owned(), "redirects"),
        ("200 OK\r\nContent-Length: 1099511627776\r\n\r\n".to_owned(), "file size"),
        ("200 OK\r\nContent-Length: 100\r\n\r\n{".to_owned(), "cannot download"),
        (page("<!DOCTYPE html>\n<p>a: b: c"), "this is a web page"),
        (page(""), "neither a JSON schema nor"),
        (page(r#"{"message": "Not Found"}"#), "neither a JSON schema nor"),
        (page(r#"{"properties": {"a": {"type": 3}}}"#), "the JSON schema is invalid"),
        (page(r#"{"$ref": "other.json"}"#), "whole in one file"),
        (page(&TILL_CRD.replace("Namespaced", "Wide")), "the CRD is invalid"),
        (
            page(&TILL_CRD.replace("group: example.com", "group: ../up")),
            "no custom resource's kind",
        ),
    ] {
        world.answer("/bad", &answer);
        world.refuses("schemas add SERVER/good SERVER/bad", &[cause]);
    }
    assert!(!world.sandbox.path(".yamlkeep").exists());
}

#[test]
fn update_follows_each_source_or_changes_nothing() {
    let world = World::new();
    let crd = |kind| TILL_CRD.replace("Till", kind) + "---\n";
    world.serve("/all", &(crd("Till") + &crd("Safe") + &crd("Cart")));
    world.serve("/cart", &crd("Cart").replace("model", "wheels"));
    world.run("schemas add SERVER/all SERVER/cart").ok();
    world.run("schemas update --check").ok();

    world.serve("/all", &(crd("Till").replace("integer", "string") + &crd("Shelf") + &crd("Cart")));
    world.run("schemas update --check").exits(1);
    world.answer("/cart", "500 No\r\n\r\n");
    world.refuses("schemas update", &["500"]);
    world.refuses("schemas update shop", &["no source has `shop`"]);
    world.run("schemas update /all").ok();
    assert_eq!(world.copies(), ["cart.crd", "shelf.crd", "till.crd"]);
    assert!(world.sandbox.read(".yamlkeep/schemas/example.com/cart.crd").contains("wheels"));
    world.run("validate").ok();
}

#[test]
fn a_token_is_not_recorded() {
    let world = World::new();
    world.serve("/crds", TILL_CRD);
    world.run("schemas add SERVER/crds?token=opensesame").ok();
    assert!(!world.sandbox.read(".yamlkeep/schemas/sources.json").contains("opensesame"));
    world.run("schemas update").ok().says(&["its credentials were not recorded"]);
}

#[test]
fn comments_give_each_kind_the_schema_that_is_meant_for_all_of_it() {
    let world = World::new();
    world.refuses("schemas add --from-comments", &["no custom resource has"]);
    world.serve("/example.com/till_v1.json", SCHEMA);
    world.write_with_comment("a.yaml", "Till", "/example.com/till_v1.json");
    world.write_with_comment("b.yaml", "Till", "/one-chart.json");
    world.write_with_comment("c.yaml", "Till", "/one-chart.json");
    world.write_with_comment("pasted.yaml", "Safe", "/example.com/till_v1.json");
    world.write_with_comment("dead.yaml", "Cart", "/gone.json");
    let own =
        "# yaml-language-server: $schema=shelf.json\n".to_owned() + &TILL.replace("Till", "Shelf");
    world.sandbox.write("own/shelf.yaml", own);
    world.sandbox.write("own/shelf.json", SCHEMA);

    world.refuses("schemas add --from-comments", &["dead.yaml:2:1: error", "--keep-going"]);
    let run = world.run("schemas add --from-comments --keep-going").ok();
    run.says(&["dead.yaml:2:1: warning", "pasted.yaml:2:1: warning"]);
    assert_eq!(world.copies(), ["shelf_v1.json", "till_v1.json"]);
    assert!(!world.requests.lock().unwrap().contains(&"/one-chart.json".to_owned()));
    world.run("validate till.yaml").exits(1).says(&[WRONG_TYPE]);
}

#[test]
fn a_copy_beats_a_built_in_table() {
    let world = World::new();
    let flux = |text: &str| {
        text.replace("example.com", "source.toolkit.fluxcd.io").replace("Till", "Bucket")
    };
    world.sandbox.write("till.yaml", flux(&TILL.replace("many", "2")));
    for (arguments, copy) in [
        ("schemas add - --kind source.toolkit.fluxcd.io/v1/Bucket", SCHEMA.to_owned()),
        ("schemas add -", flux(TILL_CRD)),
    ] {
        world.sandbox.pipe(arguments, copy).ok();
        world.run("validate --deny-warnings").ok().says(&["1 resource checked"]);
    }
}
