//! The versions of the catalog's functions.

/// A function's version. Comparing with `<` picks the behaviour of older ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(pub u64, pub u64, pub u64);

impl Release {
    /// What `latest`, `unstable` and no tag mean.
    pub const NEWEST: Release = Release(u64::MAX, 0, 0);
}

impl std::fmt::Display for Release {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "v{}.{}.{}", self.0, self.1, self.2)
    }
}
