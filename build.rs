//! Links release builds for GNU/Linux statically, at a fixed address.
//!
//! Loading three shared libraries and relocating the program takes longer than all the rest of a
//! run on one file. rustc's own `crt-static` cannot be set from a manifest, so the libraries that
//! it asks for are pointed at their static archives instead. If those are not installed, or
//! `YAMLKEEP_DYNAMIC` is set, the link is the usual one.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Each library that rustc links, and the archives that stand in for it.
const LIBRARIES: [(&str, &[&str]); 3] =
    [("c", &["c", "gcc_eh", "gcc"]), ("gcc_s", &["gcc_eh", "gcc"]), ("m", &["m"])];

/// Older systems have these apart from libc, and newer ones have them empty.
const PARTS_OF_LIBC: [&str; 4] = ["dl", "pthread", "rt", "util"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=YAMLKEEP_DYNAMIC");
    let variable = |name: &str| env::var(name).unwrap_or_default();
    let is_wanted = variable("PROFILE") == "release"
        && variable("TARGET").ends_with("-linux-gnu")
        && variable("TARGET") == variable("HOST")
        && variable("YAMLKEEP_DYNAMIC").is_empty()
        // Whoever chose a linker or its flags knows better.
        && variable("RUSTC_LINKER").is_empty()
        && variable("CARGO_ENCODED_RUSTFLAGS").is_empty();
    let folder = PathBuf::from(variable("OUT_DIR"));
    if is_wanted && write_stand_ins(&folder).is_some() {
        for argument in [&format!("-L{}", folder.display()), "-static", "-no-pie"] {
            println!("cargo::rustc-link-arg-bins={argument}");
        }
    }
}

/// Writes a linker script under each library's name.
fn write_stand_ins(folder: &Path) -> Option<()> {
    let parts = PARTS_OF_LIBC.iter().map(|name| (*name, std::slice::from_ref(name)));
    for (library, archives) in LIBRARIES.into_iter().chain(parts) {
        let paths: Vec<String> =
            archives.iter().map(|name| archive(name)).collect::<Option<_>>()?;
        let script = format!("GROUP ( \"{}\" )\n", paths.join("\" \""));
        fs::write(folder.join(format!("lib{library}.a")), script).ok()?;
    }
    Some(())
}

fn archive(name: &str) -> Option<String> {
    let output = Command::new("cc").arg(format!("-print-file-name=lib{name}.a")).output().ok()?;
    let path = String::from_utf8(output.stdout).ok()?.trim().to_owned();
    (Path::new(&path).is_absolute() && Path::new(&path).is_file()).then_some(path)
}
