//! `server`.

use super::Exit;
use crate::cli::server::{self, Ending};
use crate::text::Result;

#[derive(clap::Args)]
#[command(
    after_help = "An editor starts this, and speaks the Language Server Protocol to it.\n\nExample:\n  yamlkeep server"
)]
pub struct Args {
    /// Changes nothing; some editors pass it to every server
    #[arg(long)]
    stdio: bool,
}

pub fn run() -> Result<Exit> {
    // The protocol sets these codes.
    Ok(match server::serve()? {
        Ending::AfterShutdown => Exit::Done,
        Ending::Abrupt => Exit::Findings,
    })
}
