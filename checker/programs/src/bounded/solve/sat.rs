//! Deciding words of bits with CaDiCaL.

use std::cell::Cell;

use vouch_circuits::Lit;
use vouch_programs::{TermId, Terms};
use vouch_runtime::Cadical;

use super::{Blaster, Effort};
use crate::bounded::words::Valuation;
use crate::bounded::{Halt, Spend};
use crate::solver::linear;
use crate::terms::is_product;

/// No literal of CaDiCaL's is zero.
const UNENCODED: i32 = 0;
const WORK_PER_VARIABLE: u64 = 100;
/// A conflict takes longer in a long unrolling, much of which is propagated again after it.
const WORK_PER_CONFLICT_AND_VARIABLE: u64 = 20;
const MOST_PROPAGATED: u64 = 50_000;
const CLAUSES_PER_REPORT: u64 = 1_000;

/// Only what queries depend on is encoded.
pub struct Sat<'a> {
    spend: Spend<'a>,
    blaster: Blaster,
    solver: Cadical<'a, Halt>,
    /// Per variable of the gates, its literal in the solver.
    encoded: Vec<i32>,
    pub clauses: u64,
    pub conflicts: u64,
    /// Whether linear arithmetic has refuted a query.
    pub by_arithmetic: bool,
}

impl<'a> Sat<'a> {
    pub fn new(spend: Spend<'a>) -> Self {
        Sat {
            spend,
            blaster: Blaster::default(),
            solver: Cadical::new(spend),
            encoded: vec![-Cadical::TRUE],
            clauses: 0,
            conflicts: 0,
            by_arithmetic: false,
        }
    }

    /// Whether the conjuncts can hold together, or `None` if the effort runs out.
    pub fn check(
        &mut self,
        terms: &Terms,
        conjuncts: &[TermId],
        effort: Effort,
    ) -> Result<Option<bool>, Halt> {
        if matches!(effort, Effort::Unlimited) && self.is_refuted_by_arithmetic(terms, conjuncts) {
            self.by_arithmetic = true;
            return Ok(Some(false));
        }
        let mut assumptions = Vec::new();
        for &conjunct in conjuncts {
            let lit = self.blaster.blast(terms, conjunct, self.spend)?[0];
            assumptions.push(self.encode(lit)?);
        }
        let vars = self.solver.var_count();
        (self.spend)(WORK_PER_VARIABLE * vars)?;
        let surcharge = WORK_PER_CONFLICT_AND_VARIABLE * vars.min(MOST_PROPAGATED);
        self.solver.set_conflict_surcharge(surcharge);
        let limit = match effort {
            Effort::Conflicts(conflicts) => Some(conflicts),
            Effort::Unlimited => None,
        };
        let answer = self.solver.solve_within(&assumptions, limit);
        self.conflicts = self.solver.conflicts();
        answer
    }

    /// Only products are worth the try. If `spend` halts this, it halts what follows too.
    fn is_refuted_by_arithmetic(&self, terms: &Terms, conjuncts: &[TermId]) -> bool {
        let (cone, work) = (terms.cone(conjuncts.iter().copied()), Cell::new(0));
        let spend = |more| {
            work.set(work.get() + more);
            (self.spend)(more)
                .ok()
                .filter(|()| work.get() < linear::MOST_WORK)
                .ok_or(())
        };
        cone.iter().any(|&term| is_product(terms, term))
            && linear::refute(terms, [conjuncts, &[], &cone], &spend).is_some()
    }

    /// What the last query found.
    pub fn valuation(&self, terms: &Terms) -> Valuation {
        self.blaster.valuation(terms, |input| {
            let lit = self.literal(input);
            lit != UNENCODED && self.solver.holds(lit)
        })
    }

    fn literal(&self, lit: Lit) -> i32 {
        let positive = self.encoded.get(lit.var()).copied().unwrap_or(UNENCODED);
        if lit.is_negated() {
            -positive
        } else {
            positive
        }
    }

    fn encode(&mut self, root: Lit) -> Result<i32, Halt> {
        let gates = &self.blaster.gates;
        self.encoded.resize(gates.var_count(), UNENCODED);
        let (mut pending, mut reported) = (vec![root.var()], self.clauses);
        while let Some(&var) = pending.last() {
            if self.encoded[var] != UNENCODED {
                pending.pop();
                continue;
            }
            let (choice, both) = (self.blaster.as_choice(var), gates.operands(var));
            let operands: &[Lit] = match (&choice, &both) {
                (Some(choice), _) => choice,
                (_, Some(both)) => both,
                _ => &[],
            };
            if let Some(open) = operands.iter().find(|&&lit| self.literal(lit) == UNENCODED) {
                pending.push(open.var());
                continue;
            }
            let output = self.solver.new_var();
            self.encoded[var] = output;
            let [a, b, c] = [0, 1, 2].map(|at| operands.get(at).map_or(0, |&it| self.literal(it)));
            let clauses: &[&[i32]] = match operands.len() {
                2 => &[&[-output, a], &[-output, b], &[output, -a, -b]],
                3 => &[
                    &[-a, -b, output],
                    &[-a, b, -output],
                    &[a, -c, output],
                    &[a, c, -output],
                ],
                _ => &[],
            };
            for clause in clauses {
                self.solver.add_clause(clause.iter().copied());
            }
            self.clauses += clauses.len() as u64;
            if self.clauses - reported > CLAUSES_PER_REPORT {
                (self.spend)(Cadical::WORK_PER_CLAUSE * (self.clauses - reported))?;
                reported = self.clauses;
            }
        }
        (self.spend)(Cadical::WORK_PER_CLAUSE * (self.clauses - reported))?;
        Ok(self.literal(root))
    }
}
