//! Literals of an and-inverter graph.

use std::ops::{BitXor, Not};

/// A circuit signal or its negation, coded as in AIGER: twice the variable, plus one if negated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lit(u32);

impl Lit {
    /// The constant 0.
    pub const FALSE: Lit = Lit(0);
    /// The constant 1.
    pub const TRUE: Lit = Lit(1);

    /// The variable itself, not negated.
    #[inline]
    pub const fn positive(var: usize) -> Lit {
        Lit((var as u32) << 1)
    }

    /// The literal with this AIGER code.
    #[inline]
    pub const fn from_code(code: u32) -> Lit {
        Lit(code)
    }

    /// The AIGER code.
    #[inline]
    pub const fn code(self) -> u32 {
        self.0
    }

    /// The variable; 0 for the constants.
    #[inline]
    pub const fn var(self) -> usize {
        (self.0 >> 1) as usize
    }

    /// Whether this is the negation of its variable.
    #[inline]
    pub const fn is_negated(self) -> bool {
        self.0 & 1 == 1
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
