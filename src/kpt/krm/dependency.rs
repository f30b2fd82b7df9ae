//! The annotation by which one resource says that it depends on others.

pub const DEPENDS_ON: &str = "config.kubernetes.io/depends-on";

/// One entry of `depends-on`: `group/namespaces/namespace/kind/name`, or `group/kind/name`.
pub struct Dependency<T> {
    pub group: T,
    pub namespace: Option<T>,
    pub kind: T,
    pub name: T,
}

impl<T> Dependency<T> {
    /// From the pieces between an entry's slashes.
    pub fn of(mut pieces: Vec<T>, text: impl Fn(&T) -> &str) -> Option<Dependency<T>> {
        let (name, kind) = (pieces.pop()?, pieces.pop()?);
        let namespace = match &pieces[..] {
            [_] => None,
            [_, word, _] if text(word) == "namespaces" => pieces.pop(),
            _ => return None,
        };
        Some(Dependency { group: pieces.swap_remove(0), namespace, kind, name })
    }
}
