//! The kinds of node.

/// How a node is written. Scalars come before `Alias` and collections after it, which two of the
/// tests below rely on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A key or value with no text, such as the value in `a:`.
    Empty,
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Literal,
    Folded,
    Alias,
    BlockMap,
    FlowMap,
    /// A map of one entry with no braces, as in `[a: b]`.
    FlowPair,
    BlockSeq,
    FlowSeq,
}

impl Kind {
    #[inline]
    pub fn is_scalar(self) -> bool {
        (self as u8) < Kind::Alias as u8
    }

    #[inline]
    pub fn is_collection(self) -> bool {
        (self as u8) > Kind::Alias as u8
    }

    #[inline]
    pub fn is_map(self) -> bool {
        matches!(self, Kind::BlockMap | Kind::FlowMap | Kind::FlowPair)
    }

    #[inline]
    pub fn is_seq(self) -> bool {
        matches!(self, Kind::BlockSeq | Kind::FlowSeq)
    }

    #[inline]
    pub fn is_block_collection(self) -> bool {
        matches!(self, Kind::BlockMap | Kind::BlockSeq)
    }

    #[inline]
    pub fn is_flow_collection(self) -> bool {
        matches!(self, Kind::FlowMap | Kind::FlowPair | Kind::FlowSeq)
    }

    #[inline]
    pub fn is_block_scalar(self) -> bool {
        matches!(self, Kind::Literal | Kind::Folded)
    }

    #[inline]
    pub fn is_quoted(self) -> bool {
        matches!(self, Kind::SingleQuoted | Kind::DoubleQuoted)
    }
}
