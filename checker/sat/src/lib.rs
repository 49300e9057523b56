//! The SAT solver inside Vouch; internal, with no stable interface.
//!
//! A CDCL solver for IC3's millions of small queries about one [`Netlist`]. It differs from a
//! general solver in four ways:
//!
//! - **One solver serves every frame.** Each lemma and learnt clause carries the highest [`Level`]
//!   at which it holds, so the netlist's clauses exist once, learning is shared, and a refutation
//!   tells how far it can be pushed (`frames`).
//! - **Propagation stays in the query's cone** (`cone`), and the gates that no query has needed
//!   lately have no clauses at all (`definitions`).
//! - **Models are partial.** The search ends as soon as the assumptions are justified by inputs
//!   and latches, and the latches left open can take their reset values (`justify`).
//! - **The temporary clause needs no activation variable.** What is learnt from it is marked, and
//!   deleted with it.
//!
//! Debug builds check its invariants as it runs (`audit`).

mod arena;
mod buckets;
mod cone;
mod lit;
mod netlist;
mod solver;
mod trail;
mod watches;

pub use lit::{Level, Lit};
pub use netlist::Netlist;
pub use solver::{Outcome, Query, Solver};
