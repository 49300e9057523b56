//! Queries about a program's terms.
//!
//! Variables need not be the program's. Operators that read memory all read one arbitrary memory.
//! Floats are not supported.

use std::rc::Rc;

use vouch_programs::{TermId, Terms, Value};

/// How many bits of a pointer name its object.
pub const OBJECT_BITS: u32 = 24;
/// Tags and the program's variables point below this, so objects from here up are new to them.
pub const FIRST_NEW_OBJECT: u32 = 1 << (OBJECT_BITS - 1);
/// Variables from this number up are not the program's, and may point at any object.
pub const FIRST_UNKNOWN: u32 = 1 << 31;

/// What a query found.
#[derive(Clone)]
pub enum Reply {
    /// The formulas can hold together.
    Model(Rc<dyn Model>),
    /// They cannot. These are the tracked ones that it takes to show that, in their order.
    Core(Vec<TermId>),
    /// The limit was reached, or the query was interrupted.
    Unknown,
}

/// Values under which a query's formulas hold.
pub trait Model {
    /// The value of any term. `None` for a float, and after an interrupt.
    fn value(&self, terms: &Terms, term: TermId) -> Option<Value>;
}

/// Serves one [`Terms`], which may grow between queries. Work is counted in about nanoseconds.
pub trait TermSolver {
    /// Checks both lists of formulas together, with at most `limit` work. Each call stands alone.
    fn check(
        &mut self,
        terms: &Terms,
        conjuncts: &[TermId],
        tracked: &[TermId],
        limit: u64,
    ) -> Reply;

    /// The work of the queries since the last call.
    fn take_work(&mut self) -> u64;

    /// SMT-LIB commands that declare and assert the formulas.
    fn to_smtlib(&mut self, terms: &Terms, formulas: &[TermId]) -> String;

    /// Stops the solver from deriving bounds along chains of comparisons, which it does anew after
    /// each decision. It holds until a query is cut short.
    fn skip_bound_propagation(&mut self);
}
