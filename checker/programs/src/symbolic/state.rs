//! Symbolic states, and what terms are in them.

use rustc_hash::FxHashMap;
use vouch_programs::{
    LocationId, Node, ProcedureId, Program, Sign, Target, TermId, Value, VariableId, Violation,
};

use super::Machine;
use super::algebra::Algebra;
use super::flow::{self, Flow};
use super::memory::{INITIAL, Memories};
use crate::semantics::memory::LayerId;

/// The default is the state before any step.
#[derive(Clone, Default)]
pub struct State {
    /// By *symbol*: the term of a variable or of its old value. A missing one stands for itself.
    pub values: FxHashMap<TermId, TermId>,
    pub memory: LayerId,
}

impl State {
    pub fn get(&self, symbol: TermId) -> TermId {
        self.values.get(&symbol).copied().unwrap_or(symbol)
    }
}

impl<'p> Machine<'p> {
    pub fn new(program: &'p Program) -> Machine<'p> {
        let flow = Flow::of(program);
        Machine {
            program,
            algebra: Algebra::new(program.terms.clone()),
            memories: Memories::new(program, &flow),
            flow,
            choices: FxHashMap::default(),
            blocks: FxHashMap::default(),
            watched: Default::default(),
            settles_flags: false,
            steps: 0,
        }
    }

    pub fn start(&self) -> LocationId {
        self.program.procedure(self.program.start).entry
    }

    pub fn may_leak(&self) -> bool {
        let leak = Some(Target::Violation(Violation::Leak));
        self.flow.uses_heap && self.program.locations.iter().any(|at| at.target == leak)
    }

    pub fn callee(&self, at: LocationId) -> Option<ProcedureId> {
        flow::callee(self.program, at)
    }

    pub fn returns(&self, at: LocationId) -> bool {
        flow::returns(self.program, at)
    }

    pub fn symbol(&mut self, variable: VariableId) -> TermId {
        let sort = self.program.variable(variable).sort;
        self.algebra.terms.variable(variable, sort)
    }

    /// How the source reads a symbol's bits.
    pub fn sign_of(&self, symbol: TermId) -> Sign {
        match *self.algebra.terms.node(symbol) {
            Node::Variable(id, _) if !self.program.variable(id).signed => Sign::Unsigned,
            _ => Sign::Signed,
        }
    }

    /// For what a procedure's summary relates to its start: each symbol with that of its old value.
    pub fn olds(&mut self, procedure: ProcedureId) -> Vec<(TermId, TermId)> {
        if procedure == self.program.start {
            return Vec::new();
        }
        let parameters = self.program.procedure(procedure).parameters.iter();
        let variables = parameters.chain(&self.flow.effects[procedure.index()].globals);
        let symbols = |&variable: &VariableId| {
            let sort = self.program.variable(variable).sort;
            let terms = &mut self.algebra.terms;
            (terms.variable(variable, sort), terms.old(variable, sort))
        };
        variables.map(symbols).collect()
    }

    pub(super) fn starts_at_zero(&self, procedure: ProcedureId, variable: VariableId) -> bool {
        match self.program.variable(variable).procedure {
            None => procedure == self.program.start,
            Some(owner) => {
                owner == procedure && !self.program.procedure(owner).parameters.contains(&variable)
            }
        }
    }

    /// An arbitrary state at a location, of which entries say a little.
    pub fn state_at(&mut self, at: LocationId) -> State {
        let (procedure, mut state) = (self.program.location(at).procedure, State::default());
        if self.program.procedure(procedure).entry == at {
            self.begin(procedure, &mut state);
        }
        if at == self.start() {
            state.memory = INITIAL;
        }
        state
    }

    /// Gives a procedure's locals their zeros, and its old values theirs.
    pub(super) fn begin(&mut self, procedure: ProcedureId, state: &mut State) {
        let entry = self.program.procedure(procedure).entry;
        for (variable, id) in self.program.variables.iter().zip((0..).map(VariableId)) {
            if self.starts_at_zero(procedure, id) && self.flow.tracks(entry, id) {
                let zero = self.algebra.terms.constant(Value::zero(variable.sort));
                state.values.insert(self.symbol(id), zero);
            }
        }
        for (symbol, old) in self.olds(procedure) {
            state.values.insert(old, state.get(symbol));
        }
    }

    pub fn evaluate(&mut self, state: &State, term: TermId) -> TermId {
        self.evaluate_all(state, &[term])[0]
    }

    pub fn evaluate_all(&mut self, state: &State, terms: &[TermId]) -> Vec<TermId> {
        let mut done = FxHashMap::default();
        (terms
            .iter()
            .map(|&term| self.evaluate_with(state, term, &mut done)))
        .collect()
    }

    /// `done` has the values of some parts, and gets those of the others.
    pub fn evaluate_with(
        &mut self,
        state: &State,
        term: TermId,
        done: &mut FxHashMap<TermId, TermId>,
    ) -> TermId {
        let mut step =
            |algebra: &mut Algebra, term, operands: &[TermId]| match algebra.operator(term) {
                Some(read) if read.reads_memory() => {
                    self.memories
                        .read(algebra, state.memory, read, operands.first().copied())
                }
                Some(operator) => algebra.apply(operator, operands),
                None => state.get(term),
            };
        self.algebra.rewrite(term, done, &mut step)
    }

    /// The unknown of a havoc, or the object of an allocation, in the blocks from an arbitrary state.
    pub fn choice(&self, at: LocationId) -> Option<TermId> {
        self.choices.get(&(0, at, 0)).copied()
    }
}
