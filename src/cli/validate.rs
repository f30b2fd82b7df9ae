//! `validate`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::build::RootFlags;
use super::console::counted;
use super::input::{asks_for_stdin, paths_or_current_folder, stdin_name, stdin_path};
use super::mode::OutputFormat;
use super::{Exit, console, views};
use crate::host::files;
use crate::kube::Version;
use crate::kustomize::load::Disk;
use crate::text::{Report, Result};
use crate::validate::{MissingSchemas, Rule};
use crate::workspace::config::{self, Job, Resolver, ValidateSettings};
use crate::workspace::roots::Repository;
use crate::workspace::{self, FileToValidate, Sieve, Validation};
use crate::yaml::Value;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  yamlkeep validate --crds crds/ manifests\n  helm template . | yamlkeep validate --kubernetes-version 1.33 -"
)]
pub struct Args {
    /// Files and folders, or - for stdin [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The release to judge by, from 1.30 on [default: the newest known]
    #[arg(long, value_name = "VERSION")]
    kubernetes_version: Option<Version>,
    /// A file or folder of CRDs, besides those among the inputs
    #[arg(long, value_name = "PATH")]
    crds: Vec<PathBuf>,
    /// A folder of JSON schemas, laid out as for kubeconform
    #[arg(long, value_name = "DIR")]
    schemas: Vec<PathBuf>,
    /// What a kind with no schema gets [default: notice]
    #[arg(long, value_name = "WHAT", value_parser = missing_schemas())]
    missing_schemas: Option<MissingSchemas>,
    /// Rules to switch off, by the codes that findings end in
    #[arg(long, value_name = "RULE,...", value_delimiter = ',', value_parser = rule)]
    disable: Vec<Rule>,
    /// Make each warning an error
    #[arg(long)]
    deny_warnings: bool,
    /// The form of the report on stdout
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    output_format: OutputFormat,
    /// The name of stdin, for config and messages
    #[arg(long, value_name = "PATH")]
    stdin_filename: Option<PathBuf>,
    /// Use this config in place of the nearest .yamlkeep.yaml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    roots: RootFlags,
}

fn missing_schemas() -> impl TypedValueParser<Value = MissingSchemas> {
    PossibleValuesParser::new(["notice", "error"])
        .map(|word| if word == "error" { MissingSchemas::Error } else { MissingSchemas::Notice })
}

fn rule(name: &str) -> Result<Rule, String> {
    name.parse().map_err(|error: Report| error.help.clone().unwrap_or(error.message.clone()))
}

pub fn run(args: Args) -> Result<Exit> {
    let resolver = Arc::new(Resolver::new(args.config.as_deref(), Vec::new())?);
    let (inputs, mut failures) = find_inputs(&args, &resolver)?;
    let flags = ValidateSettings {
        kubernetes_version: args.kubernetes_version,
        crds: args.crds,
        schemas: args.schemas,
        missing_schemas: args.missing_schemas,
        disable: args.disable,
        deny_warnings: args.deny_warnings.then_some(true),
        ..ValidateSettings::default()
    };

    let paths = if args.paths.is_empty() { vec![".".into()] } else { args.paths.clone() };
    let is_piped = inputs.iter().any(|it| it.piped.is_some());
    let repository = (!is_piped)
        .then(|| Repository::around(&paths, args.roots.options(), Disk::default()))
        .transpose()?;
    let mut validation = workspace::validate(&paths, &inputs, repository.as_ref(), &flags)?;
    failures.append(&mut validation.failures);
    validation.failures = failures;
    validation.tell_if_empty(&args.paths, &inputs);
    Sieve { resolver: &resolver, flags: &flags, inputs: &inputs }.sift(&mut validation);
    show(&validation, args.output_format)?;
    Ok(if !validation.failures.is_empty() {
        Exit::Failed
    } else if validation.count_errors() > 0 {
        Exit::Findings
    } else {
        Exit::Done
    })
}

/// The files to validate, and the errors of paths that lead to none.
fn find_inputs(
    args: &Args,
    resolver: &Arc<Resolver>,
) -> Result<(Vec<FileToValidate>, Vec<Report>)> {
    let filename = args.stdin_filename.as_deref();
    if !asks_for_stdin(&args.paths, filename)? {
        let found = config::find_files(
            &paths_or_current_folder(&args.paths, "validate"),
            resolver,
            Job::Validate,
        );
        // A file may be read twice, which a pipe such as `<(helm template .)` cannot be.
        let pipes: Vec<&Path> = args
            .paths
            .iter()
            .map(PathBuf::as_path)
            .filter(|it| !it.is_file() && !it.is_dir())
            .collect();
        let mut inputs = Vec::new();
        for file in found.files {
            let source =
                pipes.contains(&&*file.path).then(|| files::read(&file.path)).transpose()?;
            let piped = source.map(|source| Box::new((file.path.clone(), source)));
            inputs.push(FileToValidate { file, piped });
        }
        return Ok((inputs, found.errors));
    }
    let name = stdin_name(filename);
    let file = resolver.file(stdin_path(filename))?;
    let piped = Some(Box::new((name.to_owned(), files::read_stdin(name)?)));
    let is_excluded = filename.is_some() && file.is_excluded(Job::Validate);
    Ok((if is_excluded { Vec::new() } else { vec![FileToValidate { file, piped }] }, Vec::new()))
}

fn show(validation: &Validation, format: OutputFormat) -> Result<()> {
    let Validation { findings, failures, checked, encrypted, .. } = validation;
    let invalid_files = validation.count_invalid_files();
    let skipped_files = validation.skipped.len();
    let mut notices = validation.notices();
    if !matches!(format, OutputFormat::Text | OutputFormat::Json) {
        notices.extend(validation.skip_notice());
    }
    let reports: Vec<&Report> = findings.iter().chain(failures).chain(&notices).collect();
    for report in &reports {
        console::report(report);
    }
    let unchecked = [
        (validation.count_without_schema(), "resource", "with no schema"),
        (*encrypted, "resource", "encrypted"),
        (validation.count_unchecked_roots(), "root", "that this checkout cannot build"),
    ];
    let unchecked = unchecked
        .iter()
        .filter(|it| it.0 > 0)
        .map(|(count, noun, why)| format!("{} {why}", counted(*count, noun)));
    let unchecked = unchecked.collect::<Vec<_>>().join(", ");
    let unchecked =
        if unchecked.is_empty() { unchecked } else { format!("; not checked: {unchecked}") };
    console::note(&format!(
        "{} checked, {}{unchecked}; files: {invalid_files} invalid, {skipped_files} skipped, {} failed",
        counted(*checked, "resource"),
        counted(validation.count_errors(), "error"),
        failures.len()
    ));
    let counts = [
        ("checked", *checked),
        ("without-schema", validation.count_without_schema()),
        ("encrypted", *encrypted),
        ("unchecked-roots", validation.count_unchecked_roots()),
        ("invalid", invalid_files),
        ("skipped", skipped_files),
        ("failed", failures.len()),
    ];
    let summary = Value::map(counts.map(|(name, count)| (name, Value::plain(count))));
    console::data(views::whole_output(format, reports, summary).as_bytes())
}
