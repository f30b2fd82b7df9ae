//! What `fmt` and `sort` share: rewriting each file by itself, with its own options.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::input::{asks_for_stdin, paths_or_current_folder, stdin_name, stdin_path};
use super::mode::Mode;
use super::progress::Bar;
use super::summary::Summary;
use super::{Exit, console, threads};
use crate::format::{NewContent, Outcome, Rewrite};
use crate::host::embedded::EmbeddedFiles;
use crate::host::files;
use crate::text::Result;
use crate::workspace::config::{self, FoundFiles, Resolver, Settings};
use crate::workspace::{FileOutcome, Rewriter};

/// Below this size, one input is done before threads would have started.
const SMALL_INPUT: usize = 128 << 10;

#[derive(clap::Args)]
pub struct InputFlags {
    /// Files and folders, or - for stdin to stdout [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    mode: Mode,
    /// The name of stdin, for config and messages
    #[arg(long, value_name = "PATH", alias = "stdin-filepath")]
    stdin_filename: Option<PathBuf>,
    /// Use this config in place of the nearest .yamlkeep.yaml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub fn run(
    command: &'static str,
    rewrite: Rewrite,
    flags: Settings,
    inputs: InputFlags,
) -> Result<Exit> {
    let InputFlags { paths, mode, stdin_filename, config } = inputs;
    let resolver = Arc::new(Resolver::new(config.as_deref(), flags)?);
    let reads_stdin = asks_for_stdin(&paths, stdin_filename.as_deref())?;
    mode.validate(reads_stdin && mode.writes())?;
    let paths = if reads_stdin {
        Vec::from_iter(stdin_filename.clone())
    } else {
        paths_or_current_folder(&paths, command)
    };
    let embedded = EmbeddedFiles::among(&paths);
    let rewriter = Rewriter { rewrite, resolver, embedded, is_piped: reads_stdin };
    let mut summary = Summary::new(mode, command);
    if reads_stdin {
        rewrite_stdin(&rewriter, stdin_filename.as_deref(), &mut summary)?;
        return summary.finish(false);
    }
    rewrite_paths(&rewriter, &paths, &mut summary)?;
    summary.finish(true)
}

fn rewrite_paths(rewriter: &Rewriter, paths: &[PathBuf], summary: &mut Summary) -> Result<()> {
    let mode = summary.mode;
    let _lock = mode.lock(paths);
    // The other threads get ready while this one walks.
    threads::start();
    rewriter.embedded.search_ahead();
    let FoundFiles { files, excluded, errors } =
        config::find_files(paths, &rewriter.resolver, rewriter.job());
    if files.is_empty() && excluded.is_empty() && errors.is_empty() {
        summary.fail_empty_check("every YAML file there is ignored or excluded, or there is none");
    }
    summary.add_all(excluded.iter().map(|path| FileOutcome::excluded(path)))?;
    summary.add_all(errors.into_iter().map(FileOutcome::failed))?;
    let bar = Bar::new(files.len());
    let outcomes = FileOutcome::carry_out_each(&files, mode.action(), |file| {
        bar.advance();
        let source = files::read(&file.path)?;
        let rewritten = rewriter.rewrite(&source, file, &file.path)?.joined(&source);
        Ok(FileOutcome::plan(&file.path, source, rewritten, mode.action()))
    });
    drop(bar);
    summary.add_all(outcomes?)
}

fn rewrite_stdin(
    rewriter: &Rewriter,
    filename: Option<&Path>,
    summary: &mut Summary,
) -> Result<()> {
    let name = stdin_name(filename);
    let file = rewriter.resolver.file(stdin_path(filename))?;
    let bytes = files::read_stdin_bytes(name)?;
    if filename.is_some() && file.is_excluded(rewriter.job()) {
        summary.add_all([FileOutcome::excluded(name)])?;
        return if summary.mode.writes() { console::data(&bytes) } else { Ok(()) };
    }
    if bytes.is_empty() && filename.is_none() {
        summary.fail_empty_check("stdin is empty");
    }
    if bytes.len() > SMALL_INPUT {
        threads::start();
    }
    let rewrite_piped = || {
        let source = files::decode(bytes, name)?;
        let rewritten = rewriter.rewrite(&source, &file, name)?;
        if summary.mode.writes()
            && let Outcome::Changed(NewContent::Splices(splices)) = &rewritten.bytes
        {
            summary.tell_all(&rewritten.warnings);
            return console::data_in_pieces(&splices.pieces(source.text()));
        }
        let rewritten = rewritten.joined(&source);
        summary.add_piped(name, source, rewritten)
    };
    if let Err(error) = rewrite_piped() {
        summary.add_all([FileOutcome::failed(error)])?;
    }
    Ok(())
}
