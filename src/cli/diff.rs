//! `diff`.

use super::build::RootFlags;
use super::{Exit, console, diff_views};
use crate::text::Result;
use crate::workspace::diff;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  yamlkeep diff
  yamlkeep diff --output-format markdown origin/main...HEAD")]
pub struct Args {
    /// The commit to compare the work tree with; or A..B or A...B, as for git
    #[arg(value_name = "REV", default_value = "HEAD")]
    range: String,
    /// The form of the report on stdout
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    output_format: Format,
    /// Exit 1 if anything changed, or could not be compared
    #[arg(long)]
    exit_code: bool,
    #[command(flatten)]
    roots: RootFlags,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Format {
    Text,
    Json,
    Markdown,
}

pub fn run(args: Args) -> Result<Exit> {
    let difference = diff::diff(&args.range, &args.roots.options())?;
    match args.output_format {
        Format::Text => console::changes(&diff_views::text(&difference))?,
        Format::Json => console::data(diff_views::json(&difference).as_bytes())?,
        Format::Markdown => console::data(diff_views::markdown(&difference).as_bytes())?,
    }
    difference.gaps.iter().chain(&difference.failures).for_each(console::report);
    console::note(&diff_views::summary(&difference));
    Ok(if !difference.failures.is_empty() {
        Exit::Failed
    } else if args.exit_code && difference.roots.len() + difference.gaps.len() > 0 {
        Exit::Findings
    } else {
        Exit::Done
    })
}
