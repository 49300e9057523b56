//! Solver literals and frame levels.

use std::ops::{BitXor, Not};

/// A netlist variable or its negation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lit(pub(crate) u32);

impl Lit {
    /// The constant 0, which is variable 0.
    pub const FALSE: Lit = Lit(0);
    /// The constant 1.
    pub const TRUE: Lit = Lit(1);

    /// The variable itself, not negated.
    #[inline]
    pub const fn positive(var: usize) -> Lit {
        Lit((var as u32) << 1)
    }

    /// The variable.
    #[inline]
    pub const fn var(self) -> usize {
        (self.0 >> 1) as usize
    }

    /// Whether this is the negation of its variable.
    #[inline]
    pub const fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// A position in a table with two entries per variable.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl Not for Lit {
    type Output = Lit;

    #[inline]
    fn not(self) -> Lit {
        Lit(self.0 ^ 1)
    }
}

/// `lit ^ true` is the negation, `lit ^ false` the literal itself.
impl BitXor<bool> for Lit {
    type Output = Lit;

    #[inline]
    fn bitxor(self, negate: bool) -> Lit {
        Lit(self.0 ^ u32::from(negate))
    }
}

/// An IC3 frame. A clause at some level holds in that frame and all lower ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Level(pub u32);

impl Level {
    /// The frame of the initial states.
    pub const INITIAL: Level = Level(0);
    /// The frame of what holds in every step.
    pub const INFINITE: Level = Level(u32::MAX);

    /// The frame above; the infinite frame is its own successor.
    #[inline]
    pub const fn next(self) -> Level {
        Level(self.0.saturating_add(1))
    }

    /// The frame below a finite frame other than the initial one.
    #[inline]
    pub const fn previous(self) -> Level {
        Level(self.0 - 1)
    }

    /// A position in a table of finite frames.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}
