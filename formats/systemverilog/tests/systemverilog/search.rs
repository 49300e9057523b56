//! A bounded search for runs that break a property.

use varisat::{ExtendFormula, Lit as Literal, Solver};
use vouch_circuits::{Circuit, Lit, PropertyId};

pub struct Search<'a> {
    circuit: &'a Circuit,
    solver: Solver<'a>,
    /// For each step, the literal of each variable.
    steps: Vec<Vec<Literal>>,
    /// For each step, whether the constraints hold up to it.
    is_allowed: Vec<Literal>,
}

impl<'a> Search<'a> {
    pub fn new(circuit: &'a Circuit, count: usize) -> Search<'a> {
        let mut solver = Solver::new();
        let step = |_| solver.new_lit_iter(circuit.var_count()).collect();
        let steps = (0..count).map(step).collect();
        let mut search = Search {
            circuit,
            solver,
            steps,
            is_allowed: Vec::new(),
        };
        for step in 0..count {
            search.solver.add_clause(&[search.at(step, Lit::TRUE)]);
            for (index, operands) in circuit.gates.iter().enumerate() {
                let gate = search.at(step, circuit.gate_lit(index));
                let [a, b] = operands.map(|lit| search.at(step, lit));
                for clause in [&[!gate, a][..], &[!gate, b], &[gate, !a, !b]] {
                    search.solver.add_clause(clause);
                }
            }
            for (index, latch) in circuit.latches.iter().enumerate() {
                let value = match step {
                    0 => search.at(0, latch.reset),
                    _ => search.at(step - 1, latch.next),
                };
                let own = search.at(step, circuit.latch_lit(index));
                search.equate_if(search.at(0, Lit::TRUE), own, value);
            }
            let constraints = circuit.constraints.iter().map(|&lit| search.at(step, lit));
            let needs = Vec::from_iter(constraints.chain(search.is_allowed.last().copied()));
            let is_allowed = search.implying(&needs);
            search.is_allowed.push(is_allowed);
        }
        search
    }

    pub fn fails(&mut self, property: PropertyId) -> bool {
        let way = |step| match property {
            PropertyId::Bad(index) => self.implying(&[
                self.is_allowed[step],
                self.at(step, self.circuit.bads[index]),
            ]),
            PropertyId::Justice(index) => self.fair_loop(step, &self.circuit.justice[index]),
            _ => unreachable!("a design has no other properties"),
        };
        let ways = Vec::from_iter((0..crate::STEPS).map(way));
        let goal = self.solver.new_lit();
        self.solver.add_clause(&[&ways[..], &[!goal]].concat());
        self.solver.assume(&[goal]);
        self.solver.solve().unwrap()
    }

    /// The last step leads back to `start`, and each condition holds on the way.
    fn fair_loop(&mut self, start: usize, justice: &[Lit]) -> Literal {
        let last = self.steps.len() - 1;
        let closes = self.implying(&[self.is_allowed[last]]);
        for (index, latch) in self.circuit.latches.iter().enumerate() {
            let own = self.at(start, self.circuit.latch_lit(index));
            self.equate_if(closes, own, self.at(last, latch.next));
        }
        for &lit in justice.iter().chain(&self.circuit.fairness) {
            let somewhere = (start..=last).map(|step| self.at(step, lit));
            self.solver
                .add_clause(&Vec::from_iter(somewhere.chain([!closes])));
        }
        closes
    }

    fn at(&self, step: usize, lit: Lit) -> Literal {
        self.steps[step][lit.var()] ^ lit.is_negated()
    }

    fn implying(&mut self, all: &[Literal]) -> Literal {
        let new = self.solver.new_lit();
        (all.iter()).for_each(|&each| self.solver.add_clause(&[!new, each]));
        new
    }

    fn equate_if(&mut self, condition: Literal, a: Literal, b: Literal) {
        self.solver.add_clause(&[!condition, !a, b]);
        self.solver.add_clause(&[!condition, a, !b]);
    }
}
