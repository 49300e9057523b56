//! The current assignment, in the order in which it was made.

use crate::arena::ClauseRef;
use crate::lit::{Level, Lit};

/// Bits of a literal's value.
pub const TRUE: u8 = 1;
pub const FALSE: u8 = 2;
/// The literal was true when last assigned: phase saving at no extra memory access.
pub const SAVED: u8 = 4;

/// The decision depth of what the frame alone implies.
pub const FACTS: u32 = 0;
/// The decision depth that all assumptions share, so that no backjump undoes them.
pub const ASSUMPTIONS: u32 = 1;

#[derive(Clone, Copy, Debug, Default)]
pub struct Cause {
    pub depth: u32,
    /// The implying clause; for a fact, the level up to which it holds.
    pub source: u32,
}

impl Cause {
    #[inline]
    pub fn reason(self) -> ClauseRef {
        ClauseRef(self.source)
    }

    #[inline]
    pub fn level(self) -> Level {
        Level(self.source)
    }
}

#[derive(Debug)]
pub struct Trail {
    /// Per literal.
    pub values: Vec<u8>,
    /// Per variable.
    pub causes: Vec<Cause>,
    pub lits: Vec<Lit>,
    /// How many of `lits` have been propagated.
    pub propagated: usize,
    pub depth: u32,
}

impl Trail {
    pub fn new(vars: usize) -> Trail {
        Trail {
            values: [0, SAVED].repeat(vars),
            causes: vec![Cause::default(); vars],
            lits: Vec::with_capacity(vars),
            propagated: 0,
            depth: FACTS,
        }
    }

    pub fn extend(&mut self, vars: usize) {
        (self.values).extend([0, SAVED].repeat(vars - self.causes.len()));
        self.causes.resize(vars, Cause::default());
    }

    #[inline]
    pub fn is_true(&self, lit: Lit) -> bool {
        self.values[lit.index()] & TRUE != 0
    }

    #[inline]
    pub fn is_false(&self, lit: Lit) -> bool {
        self.values[lit.index()] & FALSE != 0
    }

    #[inline]
    pub fn is_open(&self, lit: Lit) -> bool {
        self.values[lit.index()] & (TRUE | FALSE) == 0
    }

    /// The variable with its current value, or else its last one.
    #[inline]
    pub fn phase(&self, var: usize) -> Lit {
        let lit = Lit::positive(var);
        lit ^ (self.values[lit.index()] & SAVED == 0)
    }

    #[inline]
    pub fn assign(&mut self, lit: Lit, source: u32) {
        debug_assert!(self.is_open(lit), "a variable is assigned once");
        self.values[lit.index()] = TRUE | SAVED;
        self.values[(!lit).index()] = FALSE;
        self.causes[lit.var()] = Cause {
            depth: self.depth,
            source,
        };
        self.lits.push(lit);
    }

    pub fn truncate(&mut self, length: usize) {
        let pairs = self.values.as_chunks_mut::<2>().0;
        for lit in self.lits.drain(length..) {
            let pair = &mut pairs[lit.var()];
            *pair = (u16::from_ne_bytes(*pair) & u16::from_ne_bytes([SAVED; 2])).to_ne_bytes();
        }
        self.propagated = self.propagated.min(length);
    }
}
