//! SystemVerilog's concurrent assertions as monitors in a word-level system.
//!
//! This crate is trusted. Numbers such as 16.9 and F.5 are clauses of IEEE 1800-2017, whose Annex F
//! gives the meaning that is followed here.
//!
//! 1. `derived` rewrites the operators of [`syntax`] to a few basic ones, which are in `sequence`
//!    and `obligation`.
//! 2. `step` says what an obligation asks of this step, and which obligations it leaves for the
//!    next. For sequences, those are Antimirov's partial derivatives.
//! 3. `automaton` follows that from the start of an attempt, until no new state comes up.
//! 4. `monitor` gives each state a register, which is 1 while some attempt is in that state.
//!
//! Annex F has two special letters: ⊤ satisfies every Boolean, even `0`, and ⊥ satisfies none. An
//! attempt has *failed* once it would not hold if only ⊤ followed, and has *passed* once it would
//! hold if only ⊥ did. Terms are kept so that all but the constants hold on ⊤ and none does on ⊥.
//! So an attempt fails just when it is left with false, and passes just when it is left with true.

mod automaton;
mod derived;
mod logic;
mod monitor;
mod obligation;
mod sequence;
mod step;
pub mod syntax;
mod vacuity;

pub use monitor::{Monitor, Move, Statement, end_points};
use vouch_words::{Builder, Operand};

/// The most local variables in one assertion.
pub const MAX_LOCALS: usize = Locals::BITS as usize;
/// The most states of one monitor.
pub const MAX_STATES: usize = 100_000;
/// The most clocks in one assertion, since each set of them that may tick together is a case.
pub const MAX_CLOCKS: usize = 6;

const TRUE: Operand = Builder::TRUE;
const FALSE: Operand = Builder::FALSE;

/// A set of local variables, with one bit for each.
pub type Locals = u64;

/// The system that monitors are built into. `role` is a word for the name of a new leaf.
pub trait Netlist {
    /// Its graph.
    fn builder(&mut self) -> &mut Builder;
    /// A new state, which is yet to be defined.
    fn register(&mut self, role: &str, width: usize) -> Operand;
    /// A new input of one bit.
    fn choice(&mut self, role: &str) -> Operand;
    /// A copy of `root` with the second of each pair in place of the first, which is a leaf.
    fn substitute(&mut self, root: Operand, pairs: &[(Operand, Operand)]) -> Operand;
}

/// What the numbers in an assertion's [`syntax`] stand for.
#[derive(Clone, Debug, Default)]
pub struct Bindings {
    /// Its Booleans, of one bit each, and what it assigns to local variables.
    pub values: Vec<Value>,
    /// Its clocks.
    pub clocks: Vec<Clock>,
    /// The leaf that stands for each local variable in the values.
    pub locals: Vec<Operand>,
}

/// A sampled value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value {
    /// Its node.
    pub node: Operand,
    /// The local variables that it depends on.
    pub reads: Locals,
}

/// A clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Clock {
    /// Whether it ticks in this step.
    pub tick: Operand,
    /// Whether only those endless runs count in which it goes on ticking.
    pub is_fair: bool,
}

/// Why an assertion has no monitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The monitor would be too large, most likely because of this.
    #[error("{0} makes the monitor of this property too large")]
    TooLarge(&'static str),
    /// It is not modelled, for this reason.
    #[error("{0}")]
    Unsupported(&'static str),
}

type Result<T> = std::result::Result<T, Error>;

impl Value {
    const TRUE: Value = Value {
        node: TRUE,
        reads: 0,
    };

    fn negated(self) -> Value {
        let node = !self.node;
        Value { node, ..self }
    }
}

impl Clock {
    /// `@(1)`.
    const EACH_STEP: Clock = Clock {
        tick: TRUE,
        is_fair: true,
    };
}
