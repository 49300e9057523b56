//! Queries about bits and pointers, on our own SAT solver.
//!
//! All queries share one netlist, of which the solver loads only what each one needs. A read of
//! memory is free until a model has two reads that disagree about a cell.

mod memory;
mod pointers;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use vouch_circuits::Lit;
use vouch_programs::{TermId, Terms};
use vouch_runtime::Monitor;
use vouch_sat::{Level, Outcome, Query, Solver};
use vouch_smt::terms::Reply;

use crate::bounded::solve::Blaster;
use memory::{Clash, Reads};

/// Our solver counts work in units of a few nanoseconds.
const WORK_PER_UNIT: u64 = 4;
const WORK_PER_GATE: u64 = 150;
const WORK_PER_TERM: u64 = 300;
/// Beyond this it starts afresh, since most of them are of queries long past.
const MOST_GATES: usize = 2_000_000;

#[derive(Default)]
pub struct BitSolver {
    blaster: Blaster,
    reads: Reads,
    solver: Solver<'static>,
    /// Per variable of the gates, its literal in the solver.
    encoded: Vec<Option<vouch_sat::Lit>>,
    /// By the later read of a clash, the earlier one and the lemma that rules the clash out.
    lemmas: FxHashMap<TermId, Vec<(TermId, Lit)>>,
    pub work: u64,
}

impl BitSolver {
    /// As [`vouch_smt::terms::TermSolver::check`]. `cone` has the formulas' terms, in order.
    pub fn check(
        &mut self,
        terms: &Terms,
        [conjuncts, tracked, cone]: [&[TermId]; 3],
        limit: u64,
        monitor: &Monitor,
    ) -> Reply {
        if self.blaster.gates.var_count() > MOST_GATES {
            *self = BitSolver {
                work: self.work,
                ..BitSolver::default()
            };
        }
        let (mut assumed, deadline) = (Vec::new(), self.work.saturating_add(limit));
        for &formula in conjuncts.iter().chain(tracked) {
            let (reads, before) = (&mut self.reads, self.blaster.gates.var_count());
            let mut own = |gates: &mut _, term, operands: &[&[Lit]]| {
                pointers::translate(gates, reads, terms, term, operands)
            };
            let Ok(bits) = self
                .blaster
                .blast_with(terms, formula, &|_| Ok(()), &mut own)
            else {
                return Reply::Unknown;
            };
            self.work += WORK_PER_GATE * (self.blaster.gates.var_count() - before) as u64;
            assumed.push(self.encode(bits[0]));
        }
        let tracked_lits = assumed[conjuncts.len()..].to_vec();
        let earlier = cone
            .iter()
            .filter_map(|read| self.lemmas.get(read))
            .flatten();
        let relevant = earlier.filter(|(other, _)| cone.binary_search(other).is_ok());
        let mut lemmas = Vec::from_iter(relevant.map(|&(_, lemma)| lemma));
        loop {
            for lemma in lemmas.drain(..) {
                assumed.insert(0, self.encode(lemma));
            }
            match self.solve(&assumed, deadline, monitor) {
                Outcome::Unknown => return Reply::Unknown,
                Outcome::Unsatisfiable(_) => {
                    let used = tracked
                        .iter()
                        .zip(tracked_lits)
                        .filter(|it| self.solver.is_in_core(it.1));
                    return Reply::Core(used.map(|it| *it.0).collect());
                }
                Outcome::Satisfiable => self.work += WORK_PER_TERM * cone.len() as u64,
            }
            let is_set = |leaf: Lit| {
                let lit = self.encoded.get(leaf.var()).copied().flatten();
                lit.is_some_and(|lit| self.solver.is_true(lit)) != leaf.is_negated()
            };
            match self.reads.model(terms, cone, &self.blaster, &is_set) {
                Ok(model) => return Reply::Model(Rc::new(model)),
                Err(clashes) => {
                    lemmas.extend(clashes.into_iter().map(|it| self.rule_out(terms, it)))
                }
            }
        }
    }

    fn rule_out(&mut self, terms: &Terms, clash: Clash) -> Lit {
        let lemma = self.reads.agreement(terms, &mut self.blaster, clash);
        self.lemmas
            .entry(clash.later)
            .or_default()
            .push((clash.earlier, lemma));
        lemma
    }

    fn solve(&mut self, assumed: &[vouch_sat::Lit], deadline: u64, monitor: &Monitor) -> Outcome {
        if self.work > deadline {
            return Outcome::Unknown;
        }
        self.solver.extend();
        let work = &mut self.work;
        let outcome = self
            .solver
            .solve(Query::new(Level::INFINITE, assumed), &mut |units| {
                *work += WORK_PER_UNIT * units;
                *work < deadline && !monitor.is_stopped()
            });
        *work += WORK_PER_UNIT * self.solver.take_work();
        outcome
    }

    fn encode(&mut self, root: Lit) -> vouch_sat::Lit {
        let (blaster, encoded) = (&self.blaster, &mut self.encoded);
        encoded.resize(blaster.gates.var_count(), None);
        encoded[0] = Some(vouch_sat::Lit::FALSE);
        let mut pending = vec![root.var()];
        while let Some(&var) = pending.last() {
            if encoded[var].is_some() {
                pending.pop();
                continue;
            }
            let is_plain = |[select, a, b]: &[Lit; 3]| ![a.var(), b.var()].contains(&select.var());
            let operands = match (
                blaster.as_choice(var).filter(is_plain),
                blaster.gates.operands(var),
            ) {
                (Some(choice), _) => choice.to_vec(),
                (_, both) => Vec::from_iter(both.into_iter().flatten()),
            };
            let image = |lit: &Lit| Some(encoded[lit.var()]? ^ lit.is_negated());
            if let Some(open) = operands.iter().find(|lit| image(lit).is_none()) {
                pending.push(open.var());
                continue;
            }
            let netlist = self.solver.netlist_mut();
            encoded[var] = Some(
                match Vec::from_iter(operands.iter().filter_map(image))[..] {
                    [select, a, b] => {
                        netlist.add_gate([[select, a], [!select, b]], [[select, !a], [!select, !b]])
                    }
                    [a, b] => netlist.add_and(&[a, b]),
                    _ => netlist.add_leaf(),
                },
            );
        }
        encoded[root.var()].expect("it has just been encoded") ^ root.is_negated()
    }
}
