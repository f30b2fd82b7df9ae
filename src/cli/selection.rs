//! The flags that choose which resources `eval` sends to its function.

use super::pair;
use crate::krm::{Identity, Selection, Selector};

#[derive(clap::Args)]
#[command(next_help_heading = "Selection (each also exists as --exclude-...)")]
pub struct SelectionFlags {
    /// Send only resources of this apiVersion
    #[arg(long, value_name = "TEXT")]
    match_api_version: Option<String>,
    /// ... of this kind
    #[arg(long, value_name = "TEXT")]
    match_kind: Option<String>,
    /// ... of this name
    #[arg(long, value_name = "TEXT")]
    match_name: Option<String>,
    /// ... in this namespace
    #[arg(long, value_name = "TEXT")]
    match_namespace: Option<String>,
    /// ... with this label
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    match_labels: Vec<(String, String)>,
    /// ... with this annotation
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    match_annotations: Vec<(String, String)>,
    #[arg(long, hide = true)]
    exclude_api_version: Option<String>,
    #[arg(long, hide = true)]
    exclude_kind: Option<String>,
    #[arg(long, hide = true)]
    exclude_name: Option<String>,
    #[arg(long, hide = true)]
    exclude_namespace: Option<String>,
    #[arg(long, hide = true, value_parser = pair)]
    exclude_labels: Vec<(String, String)>,
    #[arg(long, hide = true, value_parser = pair)]
    exclude_annotations: Vec<(String, String)>,
}

impl SelectionFlags {
    pub fn selection(&self) -> Selection {
        let selector = |identity: [&Option<String>; 4],
                        labels: &[(String, String)],
                        annotations: &[(String, String)]| {
            let [api_version, kind, name, namespace] =
                identity.map(|text| text.clone().unwrap_or_default());
            let selector = Selector {
                identity: Identity { api_version, kind, namespace, name },
                labels: labels.to_vec(),
                annotations: annotations.to_vec(),
            };
            Vec::from_iter(Some(selector).filter(|selector| !selector.is_empty()))
        };
        Selection {
            selectors: selector(
                [
                    &self.match_api_version,
                    &self.match_kind,
                    &self.match_name,
                    &self.match_namespace,
                ],
                &self.match_labels,
                &self.match_annotations,
            ),
            exclusions: selector(
                [
                    &self.exclude_api_version,
                    &self.exclude_kind,
                    &self.exclude_name,
                    &self.exclude_namespace,
                ],
                &self.exclude_labels,
                &self.exclude_annotations,
            ),
        }
    }
}
