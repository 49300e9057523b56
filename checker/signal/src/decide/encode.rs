//! Instants as formulas.
//!
//! A cycle is active exactly if some nodes *wait*, each with an active edge from a waiting node.
//! That takes one variable for each node, however many cycles there are.
//!
//! A waiting signal has no value, so its equation does not apply, and a `when` that reads it may
//! go either way. Otherwise `x := x + 1`, on the cycle or anywhere behind it, would rule out the
//! very instant in which the program hangs.

use vouch_programs::{Operator, Sort, TermId, Terms, Value, VariableId};

use crate::program::{ClockOperator, Definition, Relation};
use crate::{Fact, Graph, Node, Program};

/// What the delays hold before the first instant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Anywhere,
    Initially,
}

/// Both lists have an entry for every signal.
pub struct Instant {
    pub present: Vec<TermId>,
    /// Only those that can influence a clock are constrained.
    pub value: Vec<TermId>,
    /// Whether a delay that can influence a clock is present. If not, the instant is idle.
    pub ticks: TermId,
}

#[derive(Default)]
pub struct Run {
    pub conjuncts: Vec<TermId>,
    pub instants: Vec<Instant>,
    /// The delays whose first value is the solver's choice.
    pub assumed: Vec<usize>,
}

pub struct Encoder<'a> {
    pub program: &'a Program,
    pub graph: &'a Graph,
    pub terms: Terms,
    variables: u32,
    /// For each signal, whether its value can influence a clock, now or later.
    matters: Vec<bool>,
    /// Nodes of which every cycle has one. The solver may have to refute each, so fewer is faster.
    cyclic: Vec<usize>,
}

impl<'a> Encoder<'a> {
    pub fn new(program: &'a Program, graph: &'a Graph) -> Encoder<'a> {
        Encoder {
            program,
            graph,
            terms: Terms::default(),
            variables: 0,
            matters: influence(program),
            cyclic: graph.restricted(|_| true).feedback_nodes(),
        }
    }

    pub fn has_cycles(&self) -> bool {
        !self.cyclic.is_empty()
    }

    /// One instant, from any state, in which every equation holds.
    pub fn complete_instant(&mut self) -> Run {
        let mut run = Run::default();
        self.extend(&mut run, Start::Anywhere);
        self.constrain(&mut run, &[]);
        run
    }

    /// Complete instants, and then one in which some node waits.
    pub fn deadlocking_run(&mut self, start: Start, instants: usize) -> Run {
        let mut run = Run::default();
        for _ in 1..instants {
            self.extend(&mut run, start);
            self.constrain(&mut run, &[]);
            // Idle instants come first, or the solver would try every way of spreading them.
            if let [.., before, now] = &run.instants[..] {
                run.conjuncts.push(self.implies(before.ticks, now.ticks));
            }
        }
        self.extend(&mut run, start);
        let waits = self.waiting(&mut run);
        self.constrain(&mut run, &waits);
        run
    }

    /// Adds the variables of an instant. A delay's value is what it holds, even while it is absent.
    fn extend(&mut self, run: &mut Run, start: Start) {
        let (mut present, mut value) = (Vec::new(), Vec::new());
        for (id, signal) in self.program.signals.iter().enumerate() {
            let shared = present.get(self.graph.clocks.class[id]).copied();
            present.push(shared.unwrap_or_else(|| self.variable(Sort::Bool)));
            value.push(match (&signal.definition, run.instants.last()) {
                (Definition::Constant(constant), _) => self.terms.constant(constant.clone()),
                (Definition::Delay(_, Some(initial)), None)
                    if start == Start::Initially || !self.matters[id] =>
                {
                    self.terms.constant(initial.clone())
                }
                (Definition::Free, _) if signal.is_event => self.terms.constant(Value::Bool(true)),
                _ if !self.matters[id] => self.terms.constant(Value::zero(signal.sort)),
                (Definition::Delay(..), None) => {
                    run.assumed.push(id);
                    self.variable(signal.sort)
                }
                (&Definition::Delay(x, _), Some(last)) => {
                    let operands = [last.present[x], last.value[x], last.value[id]];
                    self.terms.apply(Operator::IfThenElse, &operands)
                }
                _ => self.variable(signal.sort),
            });
        }
        let is_state = |&id: &usize| {
            self.matters[id] && matches!(self.program.signals[id].definition, Definition::Delay(..))
        };
        let delays: Vec<TermId> = (0..present.len())
            .filter(is_state)
            .map(|id| present[id])
            .collect();
        let ticks = any(&mut self.terms, &delays);
        run.instants.push(Instant {
            present,
            value,
            ticks,
        });
    }

    /// Makes some node wait in the last instant. Gives the variable of each node that can.
    fn waiting(&mut self, run: &mut Run) -> Vec<Option<TermId>> {
        let now = run.instants.last().expect("it was just extended");
        let (_, can_wait) = self.graph.restricted(|_| true).schedule();
        let waits: Vec<Option<TermId>> = (can_wait.iter())
            .map(|can_wait| can_wait.then(|| self.variable(Sort::Bool)))
            .collect();
        let mut causes = vec![Vec::new(); waits.len()];
        for edge in &self.graph.edges {
            if let Some(mut cause) = waits[edge.from.index()] {
                for &fact in &edge.condition {
                    let holds = match fact {
                        Fact::Present(id) => now.present[id],
                        Fact::Absent(id) => self.not(now.present[id]),
                        Fact::True(id) => self.and(now.present[id], now.value[id]),
                    };
                    cause = self.and(cause, holds);
                }
                causes[edge.to.index()].push(cause);
            }
        }
        for (&node_waits, causes) in waits.iter().zip(causes) {
            if let Some(node_waits) = node_waits {
                let has_cause = any(&mut self.terms, &causes);
                run.conjuncts.push(self.implies(node_waits, has_cause));
            }
        }
        let cyclic: Vec<TermId> = self.cyclic.iter().filter_map(|&node| waits[node]).collect();
        run.conjuncts.push(any(&mut self.terms, &cyclic));
        waits
    }

    /// Adds the equations of the last instant.
    fn constrain(&mut self, run: &mut Run, waits: &[Option<TermId>]) {
        let now = run.instants.last().expect("it was just extended");
        let present = &now.present;
        let waits = |id: usize| waits.get(Node::Value(id).index()).copied().flatten();
        for (y, signal) in self.program.signals.iter().enumerate() {
            let clock = match signal.definition {
                Definition::When(x, b) => {
                    let both = self.and(present[x], present[b]);
                    let condition = waits(b).map_or(now.value[b], |waits| {
                        let operands = [waits, self.variable(Sort::Bool), now.value[b]];
                        self.terms.apply(Operator::IfThenElse, &operands)
                    });
                    Some(self.and(both, condition))
                }
                Definition::Default(x, z) | Definition::Clocks(ClockOperator::Union, x, z) => {
                    Some(self.or(present[x], present[z]))
                }
                Definition::Clocks(ClockOperator::Intersection, x, z) => {
                    Some(self.and(present[x], present[z]))
                }
                Definition::Clocks(ClockOperator::Difference, x, z) => {
                    let absent = self.not(present[z]);
                    Some(self.and(present[x], absent))
                }
                _ => None,
            };
            run.conjuncts
                .extend(clock.map(|clock| self.equal(present[y], clock)));
            if self.matters[y]
                && let Some(value) = self.value(&signal.definition, now)
            {
                let equation = self.equal(now.value[y], value);
                let equation = waits(y).map_or(equation, |waits| self.or(waits, equation));
                run.conjuncts.push(self.implies(present[y], equation));
            }
        }
        for &(relation, a, b) in &self.program.relations {
            let consequence = match relation {
                Relation::Same => continue,
                Relation::Within => present[b],
                Relation::Apart => self.not(present[b]),
            };
            run.conjuncts.push(self.implies(present[a], consequence));
        }
    }

    fn value(&mut self, definition: &Definition, now: &Instant) -> Option<TermId> {
        Some(match *definition {
            Definition::Free | Definition::Constant(_) | Definition::Delay(..) => return None,
            Definition::Copy(x) | Definition::When(x, _) => now.value[x],
            Definition::Function(function, ref operands) => {
                let operands: Vec<TermId> = operands.iter().map(|&x| now.value[x]).collect();
                let result = self.terms.apply(function.operator, &operands);
                match function.is_negated {
                    true => self.not(result),
                    false => result,
                }
            }
            Definition::Default(x, z) => {
                let operands = [now.present[x], now.value[x], now.value[z]];
                self.terms.apply(Operator::IfThenElse, &operands)
            }
            Definition::ClockOf(_) | Definition::Clocks(..) => {
                self.terms.constant(Value::Bool(true))
            }
        })
    }

    fn variable(&mut self, sort: Sort) -> TermId {
        self.variables += 1;
        self.terms.variable(VariableId(self.variables), sort)
    }

    fn not(&mut self, a: TermId) -> TermId {
        self.terms.apply(Operator::Not, &[a])
    }

    fn and(&mut self, a: TermId, b: TermId) -> TermId {
        self.terms.apply(Operator::And, &[a, b])
    }

    fn or(&mut self, a: TermId, b: TermId) -> TermId {
        self.terms.apply(Operator::Or, &[a, b])
    }

    fn equal(&mut self, a: TermId, b: TermId) -> TermId {
        self.terms.apply(Operator::Equal, &[a, b])
    }

    fn implies(&mut self, a: TermId, b: TermId) -> TermId {
        let not_a = self.not(a);
        self.or(not_a, b)
    }
}

/// A disjunction of logarithmic depth.
pub fn any(terms: &mut Terms, choices: &[TermId]) -> TermId {
    match choices {
        [] => terms.constant(Value::Bool(false)),
        [only] => *only,
        _ => {
            let (left, right) = choices.split_at(choices.len() / 2);
            let halves = [any(terms, left), any(terms, right)];
            terms.apply(Operator::Or, &halves)
        }
    }
}

/// For each signal, whether the condition of some `when` is computed from it.
fn influence(program: &Program) -> Vec<bool> {
    let conditions = (program.signals.iter()).filter_map(|signal| match signal.definition {
        Definition::When(_, condition) => Some(condition),
        _ => None,
    });
    let mut pending: Vec<usize> = conditions.collect();
    let mut matters = vec![false; program.signals.len()];
    while let Some(id) = pending.pop() {
        if std::mem::replace(&mut matters[id], true) {
            continue;
        }
        match &program.signals[id].definition {
            Definition::Copy(x) | Definition::Delay(x, _) | Definition::When(x, _) => {
                pending.push(*x);
            }
            Definition::Function(_, operands) => pending.extend(operands),
            Definition::Default(x, z) => pending.extend([x, z]),
            _ => {}
        }
    }
    matters
}
