//! The real program, run in a scratch folder.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const TILL_CRD: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: tills.example.com}
spec:
  group: example.com
  names: {kind: Till, plural: tills}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          model: {type: string}
          drawers: {type: integer}
";

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_yamlkeep");

pub struct Sandbox(tempfile::TempDir);

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A ConfigMap, with `rest` after its name.
pub fn resource(name: &str, rest: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n{rest}")
}

/// A Kptfile whose mutators are `steps`, each in flow style.
pub fn kptfile(steps: &[&str]) -> String {
    let steps: String = steps.iter().map(|step| format!("  - {{{step}}}\n")).collect();
    format!(
        "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: pkg\n  annotations:\n    config.kubernetes.io/local-config: \"true\"\npipeline:\n  mutators:\n{steps}"
    )
}

impl Sandbox {
    pub fn new(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    /// Copies `folder` in, under the name `to`.
    pub fn copy(&self, folder: &Path, to: &str) {
        for entry in walkdir::WalkDir::new(folder)
            .into_iter()
            .map(Result::unwrap)
            .filter(|it| it.file_type().is_file())
        {
            self.write(
                Path::new(to).join(entry.path().strip_prefix(folder).unwrap()),
                std::fs::read(entry.path()).unwrap(),
            );
        }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Every file below `folder`, by its path from there.
    pub fn files_in(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let entries = walkdir::WalkDir::new(self.path(folder))
            .into_iter()
            .map(Result::unwrap)
            .filter(|it| it.file_type().is_file());
        let name = |path: &Path| {
            path.strip_prefix(self.path(folder)).unwrap().to_string_lossy().replace('\\', "/")
        };
        entries.map(|entry| (name(entry.path()), std::fs::read(entry.path()).unwrap())).collect()
    }

    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        self.files_in("")
    }

    /// Runs yamlkeep with arguments that are split as a shell would.
    pub fn run(&self, arguments: &str) -> Run {
        self.pipe(arguments, "")
    }

    pub fn pipe(&self, arguments: &str, stdin: impl AsRef<[u8]>) -> Run {
        finish(self.command(PROGRAM).args(shlex::split(arguments).unwrap()), stdin.as_ref())
    }

    /// Runs a shell script that finds yamlkeep on its `PATH`.
    pub fn shell(&self, script: &str) -> Run {
        finish(self.command("sh").args(["-c", script]), b"")
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let folders = std::iter::once(Path::new(PROGRAM).parent().unwrap().to_owned())
            .chain(std::env::split_paths(&path));
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("PATH", std::env::join_paths(folders).unwrap());
        command
            .env_remove("CLICOLOR_FORCE")
            .env_remove("KPT_IMAGE_PREFIX")
            .env("GIT_CONFIG_GLOBAL", "/dev/null");
        command
    }

    /// Runs yamlkeep, which must fail with `code`, say all of `words`, and change no file.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, code: i32, words: &[&str]) {
        let before = self.files();
        self.run(arguments).exits(code).says(words);
        assert!(self.files() == before, "`{arguments}` changed a file");
    }
}

pub fn finish(command: &mut Command, stdin: &[u8]) -> Run {
    let input = if stdin.is_empty() { Stdio::null() } else { Stdio::piped() };
    let mut child =
        command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let pipe = child.stdin.take();
    let output = std::thread::scope(|scope| {
        scope.spawn(|| pipe.map(|mut pipe| pipe.write_all(stdin)));
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Run { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Run {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn ok(self) -> Run {
        self.exits(0)
    }

    #[track_caller]
    pub fn says(self, words: &[&str]) -> Run {
        words.iter().for_each(|words| {
            assert!(self.stderr.contains(words), "no {words:?} in\n{}", self.stderr)
        });
        self
    }
}
