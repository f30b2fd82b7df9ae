//! The manual's recipe for kubectl, against a real API server on the loopback address.

use std::net::TcpListener;
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::repository::package_for_cluster;
use crate::support::sandbox::{Sandbox, project};

struct Cluster {
    home: Sandbox,
    servers: Vec<Child>,
}

impl Cluster {
    fn start() -> Cluster {
        let listeners = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [client, peer, port] = listeners.map(|it| it.local_addr().unwrap().port());
        let config = format!(
            "clusters: [{{name: c, cluster: {{server: 'https://127.0.0.1:{port}', insecure-skip-tls-verify: true}}}}]\n\
             users: [{{name: u, user: {{token: test}}}}]\n\
             contexts: [{{name: x, context: {{cluster: c, user: u}}}}]\n\
             current-context: x\n"
        );
        let home =
            Sandbox::new(&[("config", &config), ("tokens", "test,admin,1,system:masters\n")]);
        home.shell("openssl genrsa -out key 2048").ok();
        let etcd = format!("http://127.0.0.1:{client}");
        let mut cluster = Cluster { home, servers: Vec::new() };
        cluster.spawn(&format!(
            "etcd --data-dir=etcd --listen-client-urls={etcd} --advertise-client-urls={etcd} \
             --listen-peer-urls=http://127.0.0.1:{peer} --unsafe-no-fsync"
        ));
        cluster.spawn(&format!(
            "kube-apiserver --etcd-servers={etcd} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 \
             --secure-port={port} --cert-dir=certs --token-auth-file=tokens --service-account-issuer=test \
             --service-account-key-file=key --service-account-signing-key-file=key \
             --service-cluster-ip-range=10.96.0.0/16 --endpoint-reconciler-type=none"
        ));
        let is_ready = || {
            std::thread::sleep(Duration::from_millis(500));
            cluster.home.shell(&cluster.script("kubectl get --raw /readyz")).code == Some(0)
        };
        assert!((0..240).any(|_| is_ready()), "the API server did not start");
        cluster
    }

    fn spawn(&mut self, command: &str) {
        let words: Vec<&str> = command.split(' ').collect();
        let mut server = self.home.command(words[0]);
        server.args(&words[1..]).stdout(Stdio::null()).stderr(Stdio::null());
        self.servers.push(server.spawn().unwrap_or_else(|error| panic!("{}: {error}", words[0])));
    }

    fn script(&self, commands: &str) -> String {
        let home = self.home.path("");
        format!("export HOME='{0}' KUBECONFIG='{0}/config'; {commands}", home.display())
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        for server in &mut self.servers {
            _ = server.kill();
            _ = server.wait();
        }
    }
}

#[test]
#[ignore = "needs etcd, kube-apiserver, kubectl and openssl"]
fn the_manuals_recipe_applies_a_package() {
    let manual = std::fs::read_to_string(project("docs/pipelines.md")).unwrap();
    let recipe = manual.lines().find(|line| line.ends_with("| kubectl apply -f -")).unwrap();
    let (cluster, sandbox) = (Cluster::start(), Sandbox::new(&[]));
    sandbox.copy(&package_for_cluster().path(""), "my-package");
    assert_eq!(
        sandbox.shell(&cluster.script(recipe)).ok().stdout,
        "namespace/shop created\nconfigmap/b created\nconfigmap/a created\n"
    );
    // The same server refuses the package as it stands.
    sandbox
        .shell(&cluster.script(&recipe.replace("-o apply", "-o unwrap")))
        .exits(1)
        .says(&["Kptfile"]);
}
