//! Incremental SAT.

/// As in DIMACS: variables count from 1, and `-v` is the negation of `v`.
pub type Literal = i32;

/// A set of clauses that grows, and shrinks by scopes.
pub trait ClauseSolver {
    /// Adds a clause to the innermost scope.
    fn add_clause(&mut self, clause: &[Literal]);

    /// Opens a scope.
    fn push(&mut self);

    /// Drops the clauses of the innermost scope. The last model or core stays.
    fn pop(&mut self);

    /// Whether the clauses and the assumptions can hold together. `None` after some thousands of
    /// conflicts, so that the caller may stop; asking again goes on from there.
    fn solve(&mut self, assumptions: &[Literal]) -> Option<bool>;

    /// After `Some(true)`, whether a literal is true. Every variable has a value.
    fn model_has(&self, literal: Literal) -> bool;

    /// After `Some(false)`, whether an assumption is among those that contradict the clauses.
    fn core_has(&self, assumption: Literal) -> bool;
}
