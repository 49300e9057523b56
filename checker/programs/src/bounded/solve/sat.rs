//! Deciding words of bits with CaDiCaL.

use cadical::Callbacks;
use vouch_circuits::Lit;
use vouch_programs::{TermId, Terms};

use super::{Blaster, Effort};
use crate::bounded::words::Valuation;
use crate::bounded::{Halt, Pace};

/// CaDiCaL's literals are non-zero integers.
const TRUE: i32 = 1;
const UNENCODED: i32 = 0;
// CaDiCaL does not tell its work, so that is estimated, as it is for circuits.
const WORK_PER_CLAUSE: u64 = 500;
const WORK_PER_VARIABLE: u64 = 100;
const WORK_PER_POLL: u64 = 7_000;
const WORK_PER_CONFLICT: u64 = 18_000;
/// A conflict takes longer in a long unrolling, much of which is propagated again after it.
const WORK_PER_CONFLICT_AND_VARIABLE: u64 = 20;
const MOST_PROPAGATED: u64 = 50_000;
const CLAUSES_PER_REPORT: u64 = 1_000;

struct Meter<'a> {
    pace: Pace<'a>,
    conflicts: u64,
    reported: u64,
    vars: u64,
    halt: Option<Halt>,
}

impl Callbacks for Meter<'_> {
    fn terminate(&mut self) -> bool {
        let conflicts = self.conflicts - std::mem::replace(&mut self.reported, self.conflicts);
        let each =
            WORK_PER_CONFLICT + WORK_PER_CONFLICT_AND_VARIABLE * self.vars.min(MOST_PROPAGATED);
        let halt = (self.pace)(WORK_PER_POLL + conflicts * each).err();
        self.halt = self.halt.or(halt);
        self.halt.is_some()
    }

    fn max_length(&self) -> i32 {
        i32::MAX
    }

    fn learn(&mut self, _: &[i32]) {
        self.conflicts += 1;
    }
}

/// Only what queries depend on is encoded.
pub struct Sat<'a> {
    pace: Pace<'a>,
    blaster: Blaster,
    solver: cadical::Solver<Meter<'a>>,
    /// Per variable of the gates, its literal in the solver.
    encoded: Vec<i32>,
    vars: i32,
    pub clauses: u64,
    pub conflicts: u64,
}

impl<'a> Sat<'a> {
    pub fn new(pace: Pace<'a>) -> Self {
        let mut solver = cadical::Solver::new();
        solver.add_clause([TRUE]);
        solver.set_callbacks(Some(Meter {
            pace,
            conflicts: 0,
            reported: 0,
            vars: 0,
            halt: None,
        }));
        Sat {
            pace,
            blaster: Blaster::default(),
            solver,
            encoded: vec![-TRUE],
            vars: TRUE,
            clauses: 0,
            conflicts: 0,
        }
    }

    /// Whether the conjuncts can hold together, or `None` if the effort runs out.
    pub fn check(
        &mut self,
        terms: &Terms,
        conjuncts: &[TermId],
        effort: Effort,
    ) -> Result<Option<bool>, Halt> {
        let mut assumptions = Vec::new();
        for &conjunct in conjuncts {
            let lit = self.blaster.blast(terms, conjunct, self.pace)?[0];
            assumptions.push(self.encode(lit)?);
        }
        (self.pace)(WORK_PER_VARIABLE * self.vars as u64)?;
        let limit = match effort {
            Effort::Conflicts(conflicts) => conflicts as i32,
            Effort::Unlimited => -1,
        };
        (self.solver.set_limit("conflicts", limit)).expect("CaDiCaL has this limit");
        self.meter().vars = self.vars as u64;
        let answer = self.solver.solve_with(assumptions);
        self.conflicts = self.meter().conflicts;
        self.meter().halt.map_or(Ok(answer), Err)
    }

    fn meter(&mut self) -> &mut Meter<'a> {
        self.solver.get_callbacks().expect("it was given a meter")
    }

    /// What the last query found.
    pub fn valuation(&self, terms: &Terms) -> Valuation {
        self.blaster.valuation(terms, |input| {
            let lit = self.literal(input);
            lit != UNENCODED && self.solver.value(lit) == Some(true)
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
        self.encoded.resize(gates.count(), UNENCODED);
        let (mut pending, mut reported) = (vec![root.var()], self.clauses);
        while let Some(&var) = pending.last() {
            if self.encoded[var] != UNENCODED {
                pending.pop();
                continue;
            }
            let (choice, both) = (gates.as_choice(var), gates.operands(var));
            let operands: &[Lit] = match (&choice, &both) {
                (Some(choice), _) => choice,
                (_, Some(both)) => both,
                _ => &[],
            };
            if let Some(open) = operands.iter().find(|&&lit| self.literal(lit) == UNENCODED) {
                pending.push(open.var());
                continue;
            }
            self.vars += 1;
            self.encoded[var] = self.vars;
            let output = self.vars;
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
                (self.pace)(WORK_PER_CLAUSE * (self.clauses - reported))?;
                reported = self.clauses;
            }
        }
        (self.pace)(WORK_PER_CLAUSE * (self.clauses - reported))?;
        Ok(self.literal(root))
    }
}
