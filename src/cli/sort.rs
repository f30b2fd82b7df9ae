//! `sort`.

use super::Exit;
use super::rewrite::{Inputs, Rewrite};
use crate::diagnostic::Result;
use crate::format::{self, Formatted, KeyOrder, Options, Outcome};
use crate::sort::{KindOrder, sort_documents, sort_keys};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  yamlkeep sort --keys k8s manifests\n  helm template . | yamlkeep sort -"
)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Order keys as well: in Kubernetes' usual order, or alphabetically
    #[arg(long, value_name = "ORDER", value_parser = ["k8s", "alpha"])]
    keys: Option<String>,
    /// Kinds to put first. This or --last replaces both of kustomize's lists
    #[arg(long, value_name = "KIND,...", value_delimiter = ',', alias = "order-first")]
    first: Vec<String>,
    /// Kinds to put last
    #[arg(long, value_name = "KIND,...", value_delimiter = ',', alias = "order-last")]
    last: Vec<String>,
}

pub fn run(args: Args) -> Result<Exit> {
    let keys = args.keys.as_deref().and_then(KeyOrder::parse).and_then(KeyOrder::order);
    let order = KindOrder::new(args.first, args.last);
    let transform = |text: &str, options: &Options| {
        let outcome = match format::open(text, options.templates)? {
            Err(skip) => Outcome::Skipped(skip),
            Ok(tree) => {
                let keyed = keys.map(|keys| sort_keys(&tree, keys)).transpose()?.flatten();
                let tree = keyed.as_ref().unwrap_or(&tree);
                let sorted = sort_documents(tree, &order)?;
                sorted
                    .or(keyed)
                    .map_or(Outcome::Unchanged, |tree| Outcome::Changed(tree.into_text()))
            }
        };
        Ok(Formatted { outcome, warnings: Vec::new() })
    };
    Rewrite { command: "sort", flags: Vec::new(), sets_line_ends: false, transform: &transform }
        .run(args.inputs)
}
