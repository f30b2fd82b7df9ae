//! `merge`.

use std::path::{Path, PathBuf};

use super::{Exit, console};
use crate::edit::merge::{Markers, Merger, Side, Sides};
use crate::host::files::{self, Change};
use crate::text::{DecodeError, MAX_SIZE, Report, Result, display_path};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  yamlkeep merge base.yaml ours.yaml theirs.yaml > merged.yaml\n  yamlkeep init --git-merge\n\n\
                  Git does not pass -X ours or -X theirs on to a driver. In their place:\n  \
                  git -c merge.yamlkeep.driver='yamlkeep merge -w --prefer theirs --name %P %O %A %B' merge topic"
)]
pub struct Args {
    /// The version that both sides started from
    base: PathBuf,
    /// The version whose text is the starting point
    ours: PathBuf,
    /// The version whose changes are brought in
    theirs: PathBuf,
    /// Put the result in OURS, and print nothing
    #[arg(short, long)]
    write: bool,
    /// Settle each conflict for this side
    #[arg(long, value_name = "SIDE")]
    prefer: Option<Preference>,
    /// How long the conflict markers are
    #[arg(long, value_name = "N", default_value_t = Markers::USUAL_SIZE as u16, value_parser = clap::value_parser!(u16).range(1..))]
    marker_size: u16,
    /// What the markers call our side [default: OURS]
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    ours_label: Option<String>,
    /// What the markers call their side [default: THEIRS]
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    theirs_label: Option<String>,
    /// The file's name, for messages and to tell a kustomization [default: OURS]
    #[arg(long, value_name = "PATH", allow_hyphen_values = true)]
    name: Option<PathBuf>,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Preference {
    Ours,
    Theirs,
}

pub fn run(args: Args) -> Result<Exit> {
    let paths = Sides { base: &args.base, ours: &args.ours, theirs: &args.theirs };
    let versions = paths.map(|path| read(path)).all_ok()?;
    let name = args.name.as_ref().unwrap_or(&args.ours);
    let preferred = args.prefer.map(|side| match side {
        Preference::Ours => Side::Ours,
        Preference::Theirs => Side::Theirs,
    });
    let markers = Markers {
        size: args.marker_size.into(),
        ours: args.label(Side::Ours),
        theirs: args.label(Side::Theirs),
    };
    let merger = Merger { preference: &|_| preferred, markers: &markers };
    let merged = merger.yaml(name, versions.as_slices()).map_err(|error| error.in_file(name))?;

    for report in merged.reports() {
        console::report(&report.in_file(name));
    }
    let exit = if merged.has_markers() { Exit::Findings } else { Exit::Done };
    if !args.write {
        console::data(&merged.bytes)?;
    } else if merged.bytes != versions.ours {
        let (before, after) = (Some(versions.ours), Some(merged.bytes));
        files::commit(&[Change { path: args.ours, before, after }])?;
    }
    Ok(exit)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let bytes = files::read_bytes(path)?;
    if bytes.len() > MAX_SIZE {
        return Err(Report::from(DecodeError::TooLarge).in_file(path));
    }
    Ok(bytes)
}

impl Args {
    fn label(&self, side: Side) -> String {
        let (label, path) = match side {
            Side::Ours => (&self.ours_label, &self.ours),
            Side::Theirs => (&self.theirs_label, &self.theirs),
        };
        match label.as_deref() {
            // Before 2.44, git has no labels to put in the place of these.
            Some("%X" | "%Y") => side.to_string(),
            Some(label) => label.to_owned(),
            None => display_path(path),
        }
    }
}
