//! Symbolic execution of loop-free blocks, and the queries that refinement, deduction and the
//! candidate invariants ask about them.
//!
//! A term over the program's variables and memory describes a state. A [`State`] gives the values
//! after some steps as terms over the state before them and over *unknowns*, which stand for the
//! choices made on the way.
//!
//! | Part | Job |
//! |---|---|
//! | `algebra`, `memory` | Terms in a normal form, and the memory that they are read from |
//! | `flow`, `scope` | Cut points, live variables, and what a formula may speak of |
//! | `state`, `calls`, `block` | The [`Machine`], which executes a program on terms |
//! | `prover`, `minimise` | The [`Prover`], which asks the solver and accounts for the work |

mod algebra;
mod block;
mod calls;
mod flow;
mod memory;
mod minimise;
mod prover;
mod scope;
mod state;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_programs::{LocationId, Program, TermId};

pub use algebra::{Algebra, Sum, number_of};
pub use block::{Arrival, Block, Calls, Event};
pub use flow::Flow;
use memory::Memories;
pub use minimise::{Gap, Goal, Standing};
pub use prover::{Facts, Prover};
pub use scope::Scope;
pub use state::State;

/// Executes a program on terms.
pub struct Machine<'p> {
    pub program: &'p Program,
    pub flow: Flow,
    pub algebra: Algebra,
    memories: Memories<'p>,
    /// The unknown or the new object of a step, by its run's number, its location and its edge.
    /// Reusing them makes equal paths equal queries.
    choices: FxHashMap<(u32, LocationId, usize), TermId>,
    blocks: FxHashMap<(LocationId, Calls), Rc<Block>>,
    /// Where a block notes its state.
    pub watched: FxHashSet<LocationId>,
    /// Whether a state is simplified by the unknown truth values that a branch decides.
    pub settles_flags: bool,
    /// The locations executed so far.
    steps: u64,
}
