//! `build` with entries that are URLs: of local repositories, and of a server on the loopback address.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::{Arc, Mutex};

use yamlkeep::kustomize::load::{Disk, is_remote};
use yamlkeep::kustomize::{Builder, Options};
use yamlkeep::text::Code;

use crate::support::sandbox::{PROGRAM, Run, Sandbox, finish, resource};

const COMPONENT: &str = "kind: Component\nnamePrefix: c-\n";

/// A repository `team/shop.git` with the tag `v1`, and a server.
struct World {
    sandbox: Sandbox,
    /// Such as `http://127.0.0.1:4000`.
    server: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl World {
    fn new() -> World {
        let sandbox = Sandbox::new(&[
            ("team/shop.git/base/kustomization.yaml", "resources: [a.yaml]\n"),
            ("team/shop.git/base/a.yaml", &resource("a", "")),
            ("team/shop.git/prod/kustomization.yaml", "resources: [../base]\nnameSuffix: -p\n"),
            ("team/shop.git/part/kustomization.yaml", COMPONENT),
            ("private.yaml", &resource("private", "")),
        ]);
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::<Mutex<Vec<String>>>::default();
        let (seen, private) = (requests.clone(), sandbox.path("private.yaml"));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<String> = lines.take_while(|it| !it.is_empty()).collect();
                let path = head[0].split([' ', '?']).nth(1).unwrap();
                seen.lock().unwrap().push(path.to_owned());
                let (status, body) = match path {
                    "/w.yaml" | "/team/shop/raw/w" => ("200 OK".to_owned(), resource("w", "")),
                    "/bad.yaml" => ("200 OK".to_owned(), "kind: [\n".to_owned()),
                    "/team/shop.git//base" => ("200 OK".to_owned(), "<html>".to_owned()),
                    "/moved.yaml" => ("302 Found\r\nLocation: /w.yaml".to_owned(), String::new()),
                    "/to-disk.yaml" => (
                        format!("302 Found\r\nLocation: file://{}", private.display()),
                        String::new(),
                    ),
                    _ => ("404 Not Found".to_owned(), String::new()),
                };
                let length = if path == "/huge.yaml" { 1 << 40 } else { body.len() };
                let status = if path == "/huge.yaml" { "200 OK" } else { &status };
                _ = write!(
                    stream,
                    "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
                );
            }
        });
        let world = World { sandbox, server, requests };
        world.commit("team/shop.git");
        world.git("team/shop.git", "tag v1");
        world
    }

    /// Its git can reach nothing but the sandbox, which stands in for two hosts.
    fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = self.sandbox.command(program);
        command.env("XDG_CACHE_HOME", self.sandbox.path("cache")).env("no_proxy", "127.0.0.1");
        command.env("GIT_ALLOW_PROTOCOL", "file").env("GIT_CONFIG_COUNT", "2");
        for (at, host) in [&*format!("{}/", self.server), "git@host.invalid:"].iter().enumerate() {
            command.env(format!("GIT_CONFIG_KEY_{at}"), format!("url.{}.insteadOf", self.url("")));
            command.env(format!("GIT_CONFIG_VALUE_{at}"), host);
        }
        command
    }

    fn git(&self, folder: &str, arguments: &str) -> String {
        let mut git = self.command("git");
        git.args(["-C", folder, "-c", "user.name=a", "-c", "user.email=a@example.com"]);
        finish(git.args(arguments.split(' ')), b"").ok().stdout.trim().to_owned()
    }

    fn commit(&self, folder: &str) -> String {
        self.git(folder, "init --quiet --initial-branch=main");
        self.git(folder, "add --all");
        self.git(folder, "commit --quiet --allow-empty --message=work");
        self.git(folder, "rev-parse HEAD")
    }

    fn url(&self, path: &str) -> String {
        format!("file://{}", self.sandbox.path(path).display())
    }

    fn shop(&self, rest: &str) -> String {
        self.url("team/shop.git") + rest
    }

    fn build(&self, kustomization: &str) -> Run {
        self.sandbox.write("app/kustomization.yaml", kustomization);
        finish(
            self.command(PROGRAM).args(["build", "app", "--load-restrictor=LoadRestrictionsNone"]),
            b"",
        )
    }

    fn include(&self, url: &str) -> Run {
        self.build(&format!("resources:\n- {url}\n"))
    }

    /// Runs `build app` with a git that first runs `script`.
    fn build_with_git(&self, script: &str) -> Run {
        self.sandbox
            .write("bin/git", format!("#!/bin/sh\n{script}\nPATH=${{PATH#*:}} exec git \"$@\"\n"));
        let line = "chmod +x bin/git && PATH=$PWD/bin:$PATH yamlkeep build app";
        finish(self.command("sh").args(["-c", line]).env("LOG", self.sandbox.path("log")), b"")
    }
}

#[test]
fn only_urls_are_remote() {
    for url in ["https://a/b", "git@a:b/c", "GitHub.com/a/b", "git::ssh://a/b/c", "file:///a"] {
        assert!(is_remote(url), "{url}");
    }
    for path in ["", "../a", "gitlab.com/a/b", "app@v1/base", "a@b.yaml", "é"] {
        assert!(!is_remote(path), "{path}");
    }
}

#[test]
fn each_spelling_of_an_address_gives_its_folder() {
    let world = World::new();
    for url in [
        world.shop("//base"),
        world.shop("/base?version=v1&timeout=1m30s"),
        format!("git::{}", world.shop("//base?ref=main")),
        format!("{}/team/shop.git//base", world.server),
        format!("{}/team/shop/base?ref=v1", world.server),
        "git@host.invalid:team/shop/base".to_owned(),
    ] {
        assert_eq!(world.include(&url).ok().stdout, resource("a", ""), "{url}");
    }
    let root = finish(world.command(PROGRAM).args(["build", &world.shop("//prod")]), b"");
    assert_eq!(root.ok().stdout, resource("a-p", ""));
}

#[test]
fn a_branch_is_fetched_in_each_run_and_a_commit_only_once() {
    let world = World::new();
    let commit = world.git("team/shop.git", "rev-parse HEAD");
    let pinned = format!("{}/team/shop.git//base?ref={commit}", world.server);
    world.include(&pinned).ok();
    world.include(&world.shop("//base")).ok();
    world.sandbox.write("team/shop.git/base/a.yaml", resource("b", ""));
    world.commit("team/shop.git");
    assert_eq!(world.include(&world.shop("//base")).ok().stdout, resource("b", ""));

    std::fs::remove_dir_all(world.sandbox.path("team")).unwrap();
    world.requests.lock().unwrap().clear();
    assert_eq!(world.include(&pinned).ok().stdout, resource("a", ""));
    assert_eq!(world.requests.lock().unwrap().len(), 0);
    world.include(&world.shop("//base")).exits(2).says(&["kustomization.yaml:2", "cannot fetch"]);
}

#[test]
fn a_repository_that_is_named_often_is_fetched_once() {
    let world = World::new();
    let [base, prod, part] = ["//base", "//prod", "//part"].map(|it| world.shop(it));
    world.sandbox.write(
        "app/kustomization.yaml",
        format!("resources: ['{base}', '{prod}']\ncomponents: ['{part}']\n"),
    );
    let run = world.build_with_git("echo \"$*\" >> $LOG").ok();
    assert_eq!(run.stdout, resource("c-a", "---\n") + &resource("c-a-p", ""));
    assert_eq!(world.sandbox.read("log").matches(" fetch ").count(), 1);
}

#[test]
fn a_git_that_hangs_is_stopped() {
    let world = World::new();
    world
        .sandbox
        .write("app/kustomization.yaml", format!("resources: ['{}']", world.shop("?timeout=50ms")));
    world.build_with_git("sleep 600").exits(2).says(&["git did not finish in 50ms", "timeout="]);
}

#[test]
fn submodules_come_along_unless_the_url_says_no() {
    let world = World::new();
    world.sandbox.write("team/outer.git/kustomization.yaml", "resources: [shop/base]\n");
    world.commit("team/outer.git");
    world.git("team/outer.git", "submodule --quiet add ../shop.git shop");
    world.commit("team/outer.git");
    assert_eq!(world.include(&world.url("team/outer.git")).ok().stdout, resource("a", ""));
    world.include(&world.url("team/outer.git?submodules=false")).exits(2).says(&["no `shop/base`"]);
}

#[test]
fn a_fault_in_a_repository_is_named_by_its_url() {
    let world = World::new();
    let private = world.sandbox.path("private.yaml");
    for (name, entry) in [
        ("cycle", &*world.shop("//cycle")),
        ("file", private.to_str().unwrap()),
        ("link", "link.yaml"),
        ("folder", "../.."),
    ] {
        world.sandbox.write(
            format!("team/shop.git/{name}/kustomization.yaml"),
            format!("resources: ['{entry}']"),
        );
    }
    std::os::unix::fs::symlink(&private, world.sandbox.path("team/shop.git/link/link.yaml"))
        .unwrap();
    world.commit("team/shop.git");
    for (rest, words) in [
        ("//cycle", "a cycle"),
        ("//file", "outside this kustomization's folder"),
        ("//link?ref=main", "shop.git//link/kustomization.yaml?ref=main:1"),
        ("//folder", "outside its repository"),
        ("//..", "outside its repository"),
        ("//none", "has no folder `none`"),
        ("//base/a.yaml", "is a file"),
        ("?ref=v9", "v9"),
        ("?ref=--upload-pack=touch%20made", "is no ref"),
    ] {
        let run = world.include(&world.shop(rest)).exits(2).says(&[words]);
        assert!(!run.stderr.contains("checkouts"), "{}", run.stderr);
    }
}

#[test]
fn a_file_is_downloaded_once_wherever_it_is_named() {
    let world = World::new();
    let url = format!("{}/moved.yaml", world.server);
    let run = world.build(&format!("resources: ['{url}']\npatches: [{{path: '{url}'}}]\n"));
    assert_eq!(run.ok().stdout, resource("w", ""));
    assert_eq!(*world.requests.lock().unwrap(), ["/moved.yaml", "/w.yaml"]);
    let run = world.include(&format!("{}/team/shop/raw/w?ref=main", world.server));
    assert_eq!(run.ok().stdout, resource("w", ""));
}

#[test]
fn a_failed_download_says_why_and_shows_no_credentials() {
    let world = World::new();
    let server = world.server.replace("://", "://me:hunter2@");
    for (path, words) in [
        ("none.yaml", "404"),
        ("bad.yaml", "bad.yaml?token=***:"),
        ("huge.yaml", "size"),
        ("to-disk.yaml", "\"file\""),
        ("team/none/base", "cannot fetch"),
    ] {
        let run = world.include(&format!("{server}/{path}?token=hunter2")).exits(2).says(&[words]);
        assert!(!run.stderr.contains("hunter2"), "{}", run.stderr);
    }
}

/// The cache's place is a variable, so this test starts itself again with that set.
#[test]
fn a_build_that_is_offline_has_only_the_cache() {
    if std::env::var_os("IS_OFFLINE_HALF").is_some() {
        let builder = Builder::new(Options::offline(), Disk::default()).unwrap();
        assert_eq!(builder.build("app".as_ref()).unwrap().resources.len(), 3);
        for root in ["new-file", "new-ref"] {
            assert_eq!(builder.build(root.as_ref()).err().unwrap().code, Code::Unavailable);
        }
        return;
    }
    let world = World::new();
    let (server, prod) = (&world.server, world.shop("//prod"));
    world
        .build(&format!("resources: ['{server}/w.yaml', '{server}/team/shop.git//base', '{prod}']"))
        .ok();
    world
        .sandbox
        .write("new-file/kustomization.yaml", format!("resources: ['{server}/moved.yaml']"));
    world.sandbox.write("new-ref/kustomization.yaml", format!("resources: ['{prod}?ref=v1']"));
    world.requests.lock().unwrap().clear();
    let mut again = world.command(std::env::current_exe().unwrap());
    again.arg("a_build_that_is_offline_has_only_the_cache").env("IS_OFFLINE_HALF", "1");
    assert!(finish(&mut again, b"").ok().stdout.contains("1 passed"));
    assert_eq!(world.requests.lock().unwrap().len(), 0);
}

#[test]
#[ignore = "needs kustomize"]
fn remote_entries_and_their_origins_are_as_in_kustomize() {
    let world = World::new();
    let server = &world.server;
    for url in [
        world.shop("//prod?ref=v1"),
        format!("{server}/team/shop.git//base"),
        format!("{server}/team/shop/base?version=main"),
        format!("{server}/w.yaml"),
        format!("{server}/team/shop/raw/w?ref=main"),
        "git@host.invalid:team/shop/base".to_owned(),
    ] {
        let ours = world.build(&format!(
            "resources: ['{url}']\ncomponents: ['{}']\nbuildMetadata: [originAnnotations, transformerAnnotations]",
            world.shop("//part")
        ));
        let theirs = finish(world.command("kustomize").args(["build", "app"]), b"");
        assert_eq!(ours.ok().stdout, theirs.ok().stdout, "{url}");
    }
}
