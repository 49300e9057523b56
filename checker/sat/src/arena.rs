//! Clauses, side by side in one allocation.

use crate::lit::{Level, Lit};

/// A clause's position in the arena.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClauseRef(pub u32);

impl ClauseRef {
    /// The reason of a decision or an assumption.
    pub const NONE: ClauseRef = ClauseRef(u32::MAX >> 1);
}

/// Where a clause came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Definition,
    Lemma,
    Learnt,
    /// The query's own clause, or one learnt from it.
    Temporary,
}

/// The words before a clause's literals: its note, its level, and its length with its kind.
pub const HEADER: usize = 3;
pub const KIND_BITS: u32 = 2;

#[derive(Debug, Default)]
pub struct Arena {
    pub words: Vec<Lit>,
    /// Words that belong to deleted clauses.
    pub garbage: usize,
}

impl Arena {
    pub fn add(&mut self, lits: &[Lit], kind: Kind, level: Level, note: u32) -> ClauseRef {
        let start = self.words.len();
        assert!(
            start < ClauseRef::NONE.0 as usize,
            "the clauses exceed 8 GiB"
        );
        let shape = (lits.len() as u32) << KIND_BITS | kind as u32;
        self.words.extend([Lit(note), Lit(level.0), Lit(shape)]);
        self.words.extend_from_slice(lits);
        ClauseRef(start as u32)
    }

    /// A lemma's identifier, a definition's gate, or when a learnt clause was last used.
    #[inline]
    pub fn note(&self, clause: ClauseRef) -> u32 {
        self.words[clause.0 as usize].0
    }

    #[inline]
    pub fn set_note(&mut self, clause: ClauseRef, note: u32) {
        self.words[clause.0 as usize].0 = note;
    }

    #[inline]
    pub fn level(&self, clause: ClauseRef) -> Level {
        Level(self.words[clause.0 as usize + 1].0)
    }

    #[inline]
    pub fn kind(&self, clause: ClauseRef) -> Kind {
        match self.words[clause.0 as usize + 2].0 & ((1 << KIND_BITS) - 1) {
            0 => Kind::Definition,
            1 => Kind::Lemma,
            2 => Kind::Learnt,
            _ => Kind::Temporary,
        }
    }

    #[inline]
    pub fn lits(&self, clause: ClauseRef) -> &[Lit] {
        let start = clause.0 as usize + HEADER;
        let length = self.words[start - 1].0 >> KIND_BITS;
        &self.words[start..start + length as usize]
    }

    pub fn free(&mut self, clause: ClauseRef) {
        self.garbage += HEADER + self.lits(clause).len();
    }
}
