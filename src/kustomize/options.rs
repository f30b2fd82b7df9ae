//! What the command line can say about a build.

#[derive(Clone, Default)]
pub struct Options {
    /// Whether a kustomization may name files outside its folder.
    pub is_unrestricted: bool,
    /// Whether resources stay in the order that they were met, unless the root has `sortOptions`.
    pub keeps_order: bool,
    pub adds_managed_by_label: bool,
    /// Whether a remote entry must come from the cache. One that is not there is `Unavailable`.
    pub is_offline: bool,
}

impl Options {
    pub fn inflates_charts(&self) -> bool {
        false
    }
}
