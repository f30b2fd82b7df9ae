//! `sort`.

use super::Exit;
use super::rewrite::{self, InputFlags};
use crate::format::{KeyOrder, Rewrite};
use crate::kube::KindOrder;
use crate::text::Result;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  yamlkeep sort --keys k8s manifests\n  helm template . | yamlkeep sort -"
)]
pub struct Args {
    #[command(flatten)]
    inputs: InputFlags,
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
    let kinds = KindOrder::new(args.first, args.last);
    rewrite::run("sort", Rewrite::Sort { keys, kinds }, Vec::new(), args.inputs)
}
