//! The three versions of anything in a merge.

use std::fmt;
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Ours,
    Theirs,
}

impl Side {
    pub const BOTH: [Side; 2] = [Side::Ours, Side::Theirs];

    pub fn other(self) -> Side {
        if self == Side::Ours { Side::Theirs } else { Side::Ours }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Side::Ours { "ours" } else { "theirs" })
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Sides<T> {
    pub base: T,
    pub ours: T,
    pub theirs: T,
}

impl<T> Sides<T> {
    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Sides<U> {
        Sides { base: change(self.base), ours: change(self.ours), theirs: change(self.theirs) }
    }

    pub fn as_ref(&self) -> Sides<&T> {
        Sides { base: &self.base, ours: &self.ours, theirs: &self.theirs }
    }

    pub fn zip<U>(self, Sides { base, ours, theirs }: Sides<U>) -> Sides<(T, U)> {
        Sides { base: (self.base, base), ours: (self.ours, ours), theirs: (self.theirs, theirs) }
    }

    pub fn all(self) -> [T; 3] {
        [self.base, self.ours, self.theirs]
    }
}

impl<T: PartialEq> Sides<T> {
    /// The side whose version has all the changes. `None` if each made its own.
    pub fn winner(&self) -> Option<Side> {
        if self.theirs == self.base || self.theirs == self.ours {
            Some(Side::Ours)
        } else if self.ours == self.base {
            Some(Side::Theirs)
        } else {
            None
        }
    }

    pub fn merged_or_ours(self) -> T {
        if self.winner() == Some(Side::Theirs) { self.theirs } else { self.ours }
    }
}

impl<T> Sides<Vec<T>> {
    pub fn as_slices(&self) -> Sides<&[T]> {
        self.as_ref().map(Vec::as_slice)
    }
}

impl<T> Sides<Option<T>> {
    pub fn all_some(self) -> Option<Sides<T>> {
        Some(Sides { base: self.base?, ours: self.ours?, theirs: self.theirs? })
    }
}

impl<T, E> Sides<Result<T, E>> {
    pub fn all_ok(self) -> Result<Sides<T>, E> {
        Ok(Sides { ours: self.ours?, theirs: self.theirs?, base: self.base? })
    }
}

impl<T> Index<Side> for Sides<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        if side == Side::Ours { &self.ours } else { &self.theirs }
    }
}

impl<T> IndexMut<Side> for Sides<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        if side == Side::Ours { &mut self.ours } else { &mut self.theirs }
    }
}
