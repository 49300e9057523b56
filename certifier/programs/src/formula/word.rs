//! The handle of a formula.

/// Small constants take no room in the graph, so that a concrete loop leaves nothing behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Word {
    Bool(bool),
    /// A width of up to 64, and the bits.
    Bits(u32, u64),
    Node(u32),
}

pub const TRUE: Word = Word::Bool(true);
pub const FALSE: Word = Word::Bool(false);
