//! The flags that choose which resources `eval`, `query` and `edit` work on.

use super::arguments::pair;
use crate::kube::{Selection, Selector};

#[derive(clap::Args)]
#[command(next_help_heading = "Selection (each also exists as --exclude-...)")]
pub struct SelectionFlags {
    /// Take only resources of this apiVersion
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
        let text = |flag: &Option<String>| flag.clone().unwrap_or_default();
        let matched = Selector {
            api_version: text(&self.match_api_version),
            kind: text(&self.match_kind),
            namespace: text(&self.match_namespace),
            name: text(&self.match_name),
            labels: self.match_labels.clone(),
            annotations: self.match_annotations.clone(),
        };
        let excluded = Selector {
            api_version: text(&self.exclude_api_version),
            kind: text(&self.exclude_kind),
            namespace: text(&self.exclude_namespace),
            name: text(&self.exclude_name),
            labels: self.exclude_labels.clone(),
            annotations: self.exclude_annotations.clone(),
        };
        Selection { selectors: unless_empty(matched), exclusions: unless_empty(excluded) }
    }
}

fn unless_empty(selector: Selector) -> Vec<Selector> {
    if selector.is_empty() { Vec::new() } else { vec![selector] }
}
