//! `query`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::filter_flags::{FilterFlags, Inputs};
use super::{Exit, console};
use crate::host::files;
use crate::lang::jq::{Answer, Filter, Form, Input};
use crate::text::{Report, Result, Severity, Source};
use crate::workspace::config::Job;
use crate::workspace::{FilesToFilter, FilteredFile};
use crate::yaml::Document;

/// So many files are read at once. More would hold memory, and keep the first results waiting.
const BATCH: usize = 512;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  yamlkeep query .spec.replicas app.yaml\n  yamlkeep query --locations '.. | .image? // empty' manifests"
)]
pub struct Args {
    /// Print each result as JSON, on one line
    #[arg(long, short = 'c')]
    json: bool,
    /// Put path:line:column before each result
    #[arg(long)]
    locations: bool,
    /// Exit 1 if the last result is false or null, or there is none
    #[arg(short, long)]
    exit_status: bool,
    /// Exit 1 if no result is other than null
    #[arg(long)]
    require_match: bool,
    /// Run the filter once, on a list of all the documents
    #[arg(short, long)]
    slurp: bool,
    /// Run the filter once, on null, and read nothing
    #[arg(short, long, conflicts_with = "slurp")]
    null_input: bool,
    /// jq's flag for what is always done
    #[arg(short = 'r', long = "raw-output", hide = true, conflicts_with = "json")]
    _raw_output: bool,
    #[command(flatten)]
    flags: FilterFlags,
}

type FileDocuments = Result<Vec<Arc<Document>>>;

struct QueryRun<'a> {
    args: &'a Args,
    filter: Filter,
    /// For `--slurp`.
    gathered: Vec<Arc<Document>>,
    has_failed: bool,
    has_matched: bool,
    /// The result that was printed last.
    last: Option<Answer>,
}

pub fn run(args: Args) -> Result<Exit> {
    let filter = args.flags.compile()?;
    let mut run = QueryRun {
        args: &args,
        filter,
        gathered: Vec::new(),
        has_failed: false,
        has_matched: false,
        last: None,
    };
    if args.null_input {
        run.print(vec![run.answers(Input::Null)])?;
    } else {
        match args.flags.inputs()? {
            Inputs::Stdin(name, source) => run.take(vec![run.documents(name, &source, true)])?,
            Inputs::Paths(paths) => run.take_files(&paths)?,
        }
    }
    // An answer about some of the documents would pass for one about all.
    if args.slurp && !run.has_failed {
        run.print(vec![run.answers(Input::All(&run.gathered))])?;
    }
    Ok(if run.has_failed {
        Exit::Failed
    } else if args.require_match && !run.has_matched {
        console::report(&Report::error("the filter matched nothing"));
        Exit::Findings
    } else if args.exit_status && !run.last.is_some_and(|last| last.is_true) {
        Exit::Findings
    } else {
        Exit::Done
    })
}

impl QueryRun<'_> {
    /// The error for a template in a folder is only a notice.
    fn documents(&self, name: &Path, source: &Source, is_named: bool) -> FileDocuments {
        let selection = &self.args.flags.selection.selection();
        let file = FilteredFile { name, source, selection, is_named };
        file.documents()?.map_err(|skip| Report::skipped(name, skip))
    }

    fn take_files(&mut self, paths: &[PathBuf]) -> Result<()> {
        let found = FilesToFilter::find(paths, Job::Query)?;
        found.errors.iter().chain(&found.notice_of_excluded()).for_each(|report| self.tell(report));
        let named: HashSet<&PathBuf> = paths.iter().collect();
        for batch in found.files.chunks(BATCH) {
            let read =
                |path: &PathBuf| self.documents(path, &files::read(path)?, named.contains(path));
            self.take(batch.par_iter().map(read).collect())?;
        }
        Ok(())
    }

    fn take(&mut self, files: Vec<FileDocuments>) -> Result<()> {
        for file in files {
            match file {
                Ok(documents) => self.gathered.extend(documents),
                Err(report) => self.tell(&report),
            }
        }
        if self.args.slurp {
            return Ok(());
        }
        let documents = std::mem::take(&mut self.gathered);
        self.print(documents.into_par_iter().map(|it| self.answers(Input::Document(&it))).collect())
    }

    fn answers(&self, input: Input<'_>) -> Result<Vec<Answer>> {
        self.filter.query(input, Form { is_json: self.args.json, has_places: self.args.locations })
    }

    fn print(&mut self, outcomes: Vec<Result<Vec<Answer>>>) -> Result<()> {
        let mut out = String::new();
        for outcome in outcomes {
            for answer in outcome.inspect_err(|error| self.tell(error)).unwrap_or_default() {
                if let Some(place) = &answer.place {
                    out.extend([&**place, if answer.text.contains('\n') { ":\n" } else { ": " }]);
                } else if self
                    .last
                    .as_ref()
                    .is_some_and(|last| last.is_document || answer.is_document)
                {
                    out.push_str("---\n");
                }
                out.extend([&answer.text, "\n"]);
                self.has_matched |= !answer.is_null;
                self.last = Some(answer);
            }
        }
        console::data(out.as_bytes())
    }

    fn tell(&mut self, report: &Report) {
        self.has_failed |= report.severity == Severity::Error;
        console::report(report);
    }
}
