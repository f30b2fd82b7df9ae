//! `set`.

use super::Exit;
use super::setter_target::SetterTarget;
use crate::kpt::functions::setters::flux::ImagePolicy;
use crate::kpt::pipeline::{self, Scope};
use crate::text::{Report, Result};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  yamlkeep set my-package replicas=3\n  yamlkeep set . --image-policy ops:shop=example.com/shop:1.5"
)]
pub struct Args {
    #[command(flatten)]
    target: SetterTarget,
    /// Apply the Flux markers of one image policy
    #[arg(long, value_name = "NS:NAME=IMAGE[:TAG][@DIGEST]")]
    image_policy: Vec<ImagePolicy>,
}

pub fn run(Args { target, image_policy }: Args) -> Result<Exit> {
    let pairs = target.pairs()?;
    if pairs.is_empty() && image_policy.is_empty() {
        return Err(Report::error("nothing to set")
            .help("give NAME=VALUE or --image-policy; `yamlkeep setters list` names the setters"));
    }
    target.rewrite("set", Scope::Documents, |resources, summary| {
        if !pairs.is_empty() {
            pipeline::set_setters(resources, &pairs)?;
            summary.tell_all(&pipeline::setter_warnings(target.path(), resources, &pairs));
        }
        pipeline::set_image_policies(resources, &image_policy)
    })
}
