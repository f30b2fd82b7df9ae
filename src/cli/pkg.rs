//! `pkg get`, `update`, `diff`, `init` and `tree`.

use std::path::{Path, PathBuf};

use super::mode::Mode;
use super::summary::Summary;
use super::{Exit, console};
use crate::host::files;
use crate::host::git::Cache;
use crate::kpt::pkg::{
    self, Address, Comparison, DiskChanges, Info, OnConflict, Request, Snapshot, Strategy, Updater,
};
use crate::text::{Code, Report, Result, Severity};
use crate::workspace::FileOutcome;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum PkgCommand {
    /// Copy a package from a git repository
    Get(GetArgs),
    /// Bring upstream's changes into a copy, and keep yours
    Update(UpdateArgs),
    /// Show how a copy and its upstream differ
    Diff(DiffArgs),
    /// Make a folder a package
    Init(InitArgs),
    /// Draw a folder's packages and resources
    #[command(after_help = "Example:\n  yamlkeep pkg tree my-package")]
    Tree {
        #[arg(default_value = ".")]
        dir: PathBuf,
    },
}

pub fn run(command: PkgCommand) -> Result<Exit> {
    match command {
        PkgCommand::Get(args) => get(args),
        PkgCommand::Update(args) => update(args),
        PkgCommand::Diff(args) => diff(args),
        PkgCommand::Init(args) => init(args),
        PkgCommand::Tree { dir } => console::data(pkg::tree(&dir)?.as_bytes()).map(|()| Exit::Done),
    }
}

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  yamlkeep pkg get https://example.com/team/blueprints.git/shop@v1 my-shop"
)]
pub struct GetArgs {
    /// The version is a branch, a tag or a commit [default: the repository's default branch]
    #[arg(value_name = "REPO[.git]/FOLDER[@VERSION]")]
    source: String,
    /// The folder to make. If it exists, the package goes inside it
    #[arg(default_value = ".")]
    destination: PathBuf,
    /// How later updates treat your changes
    #[arg(long, default_value = "resource-merge")]
    strategy: Strategy,
    /// Write each package's name into its package-context.yaml
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_value = "false", default_missing_value = "true")]
    for_deployment: std::primitive::bool,
    #[command(flatten)]
    mode: Mode,
}

fn get(args: GetArgs) -> Result<Exit> {
    args.mode.validate(false)?;
    let address = Address::parse(&args.source)?;
    if args.mode.writes() {
        // A `get` that is still writing there holds the lock.
        let _lock = args.mode.lock(&[&args.destination]);
        pkg::recover_destination(&address, &args.destination)?.iter().for_each(console::report);
    }
    let root = pkg::destination(&address, &args.destination)?;
    let mut cache = Cache::of_user()?;
    let address = address.located(&cache);
    // There is no local work yet. Where a subpackage's stub and its upstream differ, kpt does the same.
    let mut updater = Updater::new(&mut cache, Some(OnConflict::Theirs));
    let mut files = updater.get(&address, args.strategy, &pkg::name_of_folder(&root)?, &root)?;
    if args.for_deployment {
        files = pkg::with_contexts(files)?;
    }
    let _lock = args.mode.lock(&[files::folder_of(&root)]);
    let nothing = Snapshot::new();
    let changes = DiskChanges::new(&root, &nothing, &files)?;
    carry_out(&changes, updater.reports, Summary::new(args.mode, "pkg get"))
}

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  yamlkeep pkg update my-shop@v2\n  yamlkeep pkg update --diff --conflicts mark"
)]
pub struct UpdateArgs {
    /// The version is a branch, a tag or a commit; with none, that is the Kptfile's
    #[arg(value_name = "DIR[@VERSION]", default_value = ".")]
    package: String,
    /// How to treat your changes. One that deletes none is saved for later updates [default: the Kptfile's]
    #[arg(long)]
    strategy: Option<Strategy>,
    /// What to do where both sides changed one thing [default: write nothing, list the conflicts and exit 1]
    #[arg(long, value_name = "HOW")]
    conflicts: Option<OnConflict>,
    #[command(flatten)]
    mode: Mode,
}

fn update(args: UpdateArgs) -> Result<Exit> {
    args.mode.validate(false)?;
    let (root, reference) = package_and_version(&args.package);
    let _lock = args.mode.lock(&[root]);
    if args.mode.writes() {
        pkg::recover(root)?.iter().for_each(console::report);
    }
    let local = pkg::read_package(root)?;
    let mut cache = Cache::of_user()?;
    let mut updater = Updater::new(&mut cache, args.conflicts);
    let updated =
        updater.update(local.clone(), Request { reference, strategy: args.strategy }, root)?;
    let summary = Summary::new(args.mode, "pkg update");
    if args.conflicts.is_none() && updater.reports.iter().any(is_open_conflict) {
        return stop_at_conflicts(updater.reports, root, summary);
    }
    carry_out(&DiskChanges::new(root, &local, &updated)?, updater.reports, summary)
}

fn is_open_conflict(report: &Report) -> bool {
    report.severity == Severity::Error
}

/// The other reports tell of changes that are now not made.
fn stop_at_conflicts(reports: Vec<Report>, root: &Path, mut summary: Summary) -> Result<Exit> {
    for report in reports.into_iter().filter(is_open_conflict) {
        summary.tell_with_exit(report, Exit::Findings);
    }
    let refusal = Report::error("not updated, because of these conflicts")
        .help("go on with --conflicts mark, ours or theirs");
    console::report(&refusal.coded(Code::Conflict).in_file(root));
    summary.finish(false)
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  yamlkeep pkg init shop --description 'The web shop'")]
pub struct InitArgs {
    /// A folder that exists
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// What the package is for
    #[arg(long, value_name = "TEXT", default_value = "sample description")]
    description: String,
    /// Words to find it by
    #[arg(long, value_name = "WORD,...", value_delimiter = ',')]
    keywords: Vec<String>,
    /// A page about it
    #[arg(long, value_name = "URL")]
    site: Option<String>,
    #[command(flatten)]
    mode: Mode,
}

fn init(InitArgs { dir, description, keywords, site, mode }: InitArgs) -> Result<Exit> {
    mode.validate(false)?;
    if !dir.is_dir() {
        return Err(Report::error("there is no such folder")
            .help("make it first")
            .coded(Code::Io)
            .in_file(dir));
    }
    let _lock = mode.lock(&[&dir]);
    let old = pkg::read_folder(&dir, 1)?;
    let new =
        pkg::init(old.clone(), &pkg::name_of_folder(&dir)?, &Info { description, keywords, site });
    carry_out(&DiskChanges::new(&dir, &old, &new)?, Vec::new(), Summary::new(mode, "pkg init"))
}

/// A folder's own name may have an `@` in it.
fn package_and_version(argument: &str) -> (&Path, Option<&str>) {
    let (path, version) =
        if Path::new(argument).is_dir() { (argument, None) } else { pkg::split_version(argument) };
    (Path::new(path), version)
}

fn carry_out(
    on_disk: &DiskChanges<'_>,
    reports: Vec<Report>,
    mut summary: Summary,
) -> Result<Exit> {
    let mode = summary.mode;
    if mode.writes() {
        on_disk.commit()?;
    }
    for report in reports {
        let has_markers = mode.writes() && is_open_conflict(&report);
        summary.tell_with_exit(report, if has_markers { Exit::Findings } else { Exit::Done });
    }
    if mode.diff {
        // These diffs tell of modes too.
        let changes = on_disk.changes.iter().zip(on_disk.diffs());
        summary.add_all(changes.map(|(change, diff)| FileOutcome::with_diff(change, diff)))?;
    } else {
        summary
            .add_all(on_disk.changes.iter().map(|it| FileOutcome::changed(it, mode.action())))?;
    }
    if on_disk.changes.is_empty() {
        console::note("nothing to change");
    }
    summary.finish(false)
}

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  yamlkeep pkg diff my-shop\n  yamlkeep pkg diff my-shop@v2 --diff-type remote"
)]
pub struct DiffArgs {
    /// The version is the target; with none, that is the repository's default branch
    #[arg(value_name = "DIR[@VERSION]", default_value = ".")]
    package: String,
    /// What to compare [default: local, or combined if a version is given]
    #[arg(long, value_name = "TYPE")]
    diff_type: Option<DiffType>,
    /// A program to run on copies of the versions, in place of printing a diff
    #[arg(long, value_name = "PROGRAM", env = "KPT_EXTERNAL_DIFF")]
    diff_tool: Option<String>,
    /// That program's options
    #[arg(
        long,
        value_name = "OPTIONS",
        env = "KPT_EXTERNAL_DIFF_OPTS",
        allow_hyphen_values = true
    )]
    diff_tool_opts: Option<String>,
    /// Keep those copies, and say where they are
    #[arg(long)]
    debug: bool,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq, Eq)]
enum DiffType {
    /// Your changes since the last fetch
    Local,
    /// Upstream's changes from the last fetch to the target
    Remote,
    /// Your copy against the target
    Combined,
    /// Both local and remote
    #[value(name = "3way")]
    ThreeWay,
}

fn diff(args: DiffArgs) -> Result<Exit> {
    let (root, version) = package_and_version(&args.package);
    let usual = if version.is_some() { DiffType::Combined } else { DiffType::Local };
    let kind = args.diff_type.unwrap_or(usual);
    let target = (kind != DiffType::Local).then(|| version.unwrap_or_default());
    let files = pkg::read_package(root)?;
    let Comparison { local, original, target, original_ref, target_ref } =
        Updater::new(&mut Cache::of_user()?, None).compare(&files, target, root)?;

    if [&args.diff_tool, &args.diff_tool_opts].into_iter().flatten().any(|it| !it.is_empty()) {
        let local = (format!("local-{original_ref}"), &local);
        let original = (format!("remote-{original_ref}"), &original);
        let target = (format!("target-{target_ref}"), &target);
        return match kind {
            DiffType::Local => run_tool(&args, &[local, original]),
            DiffType::Remote => run_tool(&args, &[original, target]),
            DiffType::Combined => run_tool(&args, &[local, target]),
            DiffType::ThreeWay => run_tool(&args, &[local, original, target]),
        };
    }
    let print = |old, new| Comparison::diffs(old, new).iter().try_for_each(|it| console::diff(it));
    match kind {
        DiffType::Local => print(&original, &local)?,
        DiffType::Remote => print(&original, &target)?,
        DiffType::Combined => print(&target, &local)?,
        DiffType::ThreeWay => {
            console::data(b"# local changes\n")?;
            print(&original, &local)?;
            console::data(b"# upstream changes\n")?;
            print(&original, &target)?;
        }
    }
    Ok(Exit::Done)
}

/// Runs the user's diff tool on a folder for each of `versions`, named and ordered as kpt has them.
fn run_tool(args: &DiffArgs, versions: &[(String, &Snapshot)]) -> Result<Exit> {
    let program = args.diff_tool.as_deref().filter(|it| !it.is_empty()).unwrap_or("diff");
    let options = shlex::split(args.diff_tool_opts.as_deref().unwrap_or_default())
        .ok_or_else(|| Report::error("--diff-tool-opts has a quote that is not closed"))?;
    let copies = tempfile::Builder::new().prefix("yamlkeep-").disable_cleanup(args.debug).tempdir();
    let copies = copies.map_err(|it| files::io_error("write to it", &std::env::temp_dir(), &it))?;
    if args.debug {
        console::note(&format!("the versions stay in {}", copies.path().display()));
    }
    pkg::run_diff_tool(program, &options, versions, copies.path()).map(|()| Exit::Done)
}
