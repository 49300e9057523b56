//! varisat, with a way to stop it.

use std::io::{self, Write};

use rustc_hash::FxHashSet;
use varisat::{ExtendFormula, ProofFormat};
use vouch_circuits::Lit;
use vouch_system::Limits;

use super::cnf::Encoder;
use crate::Options;
use crate::graph::Graph;

/// Why an implication was not proved.
pub enum Unproved {
    /// The nodes that are true in an assignment of the free variables that breaks it.
    Counterexample(FxHashSet<usize>),
    /// A limit was reached or the solver failed.
    Stopped(String),
}

pub struct Solver<'a> {
    encoder: Encoder<'a, varisat::Solver<'a>>,
}

impl<'a> Solver<'a> {
    pub fn new(graph: &'a Graph, readers: &'a [u32], options: &'a Options) -> Solver<'a> {
        let mut solver = varisat::Solver::new();
        if options.check_solver {
            solver.enable_self_checking();
        }
        if options.limits.is_set() {
            solver.write_proof(Tripwire(&options.limits), ProofFormat::Varisat);
        }
        Solver {
            encoder: Encoder::new(graph, readers, solver),
        }
    }

    pub fn assert(&mut self, formula: Lit) {
        for clause in self.encoder.clauses(formula) {
            self.encoder.sink.add_clause(&clause);
        }
    }

    pub fn add_clause(&mut self, lits: &[Lit]) {
        let clause = Vec::from_iter(lits.iter().map(|&lit| self.encoder.literal(lit)));
        self.encoder.sink.add_clause(&clause);
    }

    /// Proves the goals in order, each with the help of those before it. Gives up silently once
    /// `is_refuted` says that the obligation has failed elsewhere.
    pub fn prove_each(
        &mut self,
        goals: &[Lit],
        is_refuted: impl Fn() -> bool,
    ) -> Result<(), Unproved> {
        // Encode first: varisat may rescan its whole formula when clauses arrive between queries.
        let clauses: Vec<_> = goals
            .iter()
            .flat_map(|&goal| self.encoder.clauses(goal))
            .collect();
        clauses
            .iter()
            .take_while(|_| !is_refuted())
            .try_for_each(|clause| self.prove_clause(clause))
    }

    fn prove_clause(&mut self, clause: &[varisat::Lit]) -> Result<(), Unproved> {
        let negated = |lits: &[varisat::Lit]| lits.iter().map(|&lit| !lit).collect::<Vec<_>>();
        let solver = &mut self.encoder.sink;
        solver.assume(&negated(clause));
        match solver.solve() {
            Ok(false) => {
                let proved = negated(solver.failed_core().expect("the query was unsatisfiable"));
                solver.add_clause(&proved);
                Ok(())
            }
            Ok(true) => Err(self.counterexample()),
            Err(varisat::solver::SolverError::ProofIoError { cause }) => {
                Err(Unproved::Stopped(cause.to_string()))
            }
            Err(error) => Err(Unproved::Stopped(format!("the SAT solver failed: {error}"))),
        }
    }

    fn counterexample(&self) -> Unproved {
        let mut values = vec![false; self.encoder.encoded.len()];
        for lit in self.encoder.sink.model().unwrap_or_default() {
            values[lit.index()] = lit.is_positive();
        }
        let is_true =
            |&node: &usize| self.encoder.encoded[node].is_some_and(|lit| values[lit.index()]);
        Unproved::Counterexample((0..values.len()).filter(is_true).collect())
    }
}

/// varisat has no interrupt, but it stops when it cannot write its proof.
struct Tripwire<'a>(&'a Limits);

impl Write for Tripwire<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.exceeded().map_or(Ok(bytes.len()), |limit| {
            Err(io::Error::other(limit.reached()))
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
