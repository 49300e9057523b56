//! How the parts of an unrolling report their work, and learn that they must end.

/// Why work ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Stopped,
    TooLarge,
    LargeProduct,
    /// Integers need Z3.
    NoSolver,
}

/// Is told of the work done, and may block or halt.
pub type Spend<'a> = &'a dyn Fn(u64) -> Result<(), Halt>;

/// How hard a query may try.
#[derive(Clone, Copy)]
pub enum Effort {
    Conflicts(u32),
    Unlimited,
}
