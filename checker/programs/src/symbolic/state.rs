//! Symbolic states, and how calls and returns relate them.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_formats::program::{
    LocationId, Node, ProcedureId, Program, Statement, Target, TermId, Value, VariableId, Violation,
};

use super::algebra::Algebra;
use super::block::Block;
use super::flow::{self, Flow};
use super::memory::{Memories, MemoryId};
use crate::solver::FIRST_NEW_OBJECT;

/// The default is the state before any step.
#[derive(Clone, Default)]
pub struct State {
    /// By *symbol*: the term of a variable or of its old value. A missing one stands for itself.
    pub values: FxHashMap<TermId, TermId>,
    pub memory: MemoryId,
}

impl State {
    pub fn get(&self, symbol: TermId) -> TermId {
        self.values.get(&symbol).copied().unwrap_or(symbol)
    }
}

/// The symbols that a formula at a location may use, the most telling first.
pub struct Scope {
    pub symbols: Vec<TermId>,
    members: FxHashSet<TermId>,
}

impl Scope {
    /// The subterms that speak of this scope alone and have at most `limit` nodes as a tree.
    pub fn subterms(&self, algebra: &Algebra, roots: &[TermId], limit: usize) -> Vec<TermId> {
        let mut sizes: FxHashMap<TermId, usize> = FxHashMap::default();
        let mut cone = algebra.terms.cone(roots.iter().copied());
        cone.retain(|&term| {
            let size = match algebra.terms.node(term) {
                Node::Constant(Value::Pointer { object, .. }) if *object >= FIRST_NEW_OBJECT => {
                    None
                }
                Node::Constant(_) => Some(0),
                Node::Variable(..) | Node::Old(..) => self.members.contains(&term).then_some(0),
                Node::Apply(_, operands) => operands.iter().map(|at| sizes.get(at)).sum(),
            };
            let size = size.filter(|&size| size < limit);
            sizes.extend(size.map(|size| (term, size + 1)));
            size.is_some()
        });
        cone
    }

    pub fn admits(&self, algebra: &Algebra, term: TermId) -> bool {
        self.subterms(algebra, &[term], u16::MAX.into()).last() == Some(&term)
    }
}

/// Executes a program on terms.
pub struct Machine<'p> {
    pub program: &'p Program,
    pub flow: Flow,
    pub algebra: Algebra,
    pub(super) memories: Memories<'p>,
    /// The unknown or the new object of a step, by its run's number, its location and its edge.
    /// Reusing them makes equal paths equal queries.
    pub(super) choices: FxHashMap<(u32, LocationId, usize), TermId>,
    pub(super) blocks: FxHashMap<(LocationId, super::Calls), Rc<Block>>,
    /// The locations executed so far.
    pub(super) steps: u64,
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

    /// For what a procedure's summary relates to its start: each symbol with that of its old value.
    pub fn olds(&mut self, procedure: ProcedureId) -> Vec<(TermId, TermId)> {
        if procedure == self.program.start {
            return Vec::new();
        }
        let parameters = self.program.procedure(procedure).parameters.iter();
        let variables = parameters.chain(&self.flow.effects[procedure.index()].globals);
        let symbols = |&variable: &VariableId| {
            let (sort, terms) = (
                self.program.variable(variable).sort,
                &mut self.algebra.terms,
            );
            (terms.variable(variable, sort), terms.old(variable, sort))
        };
        variables.map(symbols).collect()
    }

    /// What is live, and at a loop head also what was live at the heads before it.
    pub fn scope(&mut self, at: LocationId) -> Scope {
        let (program, flow) = (self.program, &self.flow);
        let procedure = program.location(at).procedure;
        let is_entry = program.procedure(procedure).entry == at;
        let mut variables = flow.live[at.index()].clone();
        if is_entry {
            variables.retain(|&variable| !self.starts_at_zero(procedure, variable));
        }
        if flow.is_head[at.index()] {
            let earlier = flow.points.iter().rev().filter(|&&head| {
                flow.is_head[head.index()]
                    && flow.ranks[head.index()] < flow.ranks[at.index()]
                    && program.location(head).procedure == procedure
            });
            variables.extend(earlier.flat_map(|head| &flow.live[head.index()]));
        }
        let mut symbols: Vec<TermId> = variables.iter().map(|&id| self.symbol(id)).collect();
        if !is_entry {
            symbols.splice(0..0, self.olds(procedure).into_iter().map(|(_, old)| old));
        }
        let mut members = FxHashSet::default();
        symbols.retain(|&symbol| members.insert(symbol));
        Scope { symbols, members }
    }

    fn starts_at_zero(&self, procedure: ProcedureId, variable: VariableId) -> bool {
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
            state.memory = MemoryId::INITIAL;
        }
        state
    }

    fn begin(&mut self, procedure: ProcedureId, state: &mut State) {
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
        let mut step =
            |algebra: &mut Algebra, term, operands: &[TermId]| match algebra.operator(term) {
                Some(read) if read.reads_memory() => {
                    self.memories
                        .read(algebra, state.memory, read, operands.first().copied())
                }
                Some(operator) => algebra.apply(operator, operands),
                None => state.get(term),
            };
        let mut done = FxHashMap::default();
        let evaluate = |&term: &TermId| self.algebra.rewrite(term, &mut done, &mut step);
        terms.iter().map(evaluate).collect()
    }

    fn call_at(&self, site: LocationId) -> (ProcedureId, &'p [TermId], Option<VariableId>) {
        match &self.program.location(site).edges[0].statement {
            Statement::Call {
                procedure,
                arguments,
                result,
            } => (*procedure, arguments, *result),
            _ => unreachable!("the location is a call"),
        }
    }

    /// The state at the callee's entry.
    pub fn enter(&mut self, site: LocationId, caller: &State) -> State {
        let (procedure, arguments, _) = self.call_at(site);
        let mut callee = caller.clone();
        let arguments = self.evaluate_all(caller, arguments);
        for (&parameter, value) in self
            .program
            .procedure(procedure)
            .parameters
            .iter()
            .zip(arguments)
        {
            callee.values.insert(self.symbol(parameter), value);
        }
        self.begin(procedure, &mut callee);
        callee
    }

    /// The state at the callee's exit, with unknowns for all that it may have changed.
    pub fn skip_body(&mut self, site: LocationId, entry: &State) -> State {
        let (procedure, mut exit) = (self.call_at(site).0, entry.clone());
        let effects = self.flow.effects[procedure.index()].clone();
        for variable in effects
            .globals
            .into_iter()
            .chain(self.program.procedure(procedure).result)
        {
            let unknown = self.algebra.unknown(self.program.variable(variable).sort);
            exit.values.insert(self.symbol(variable), unknown);
        }
        if effects.memory {
            exit.memory = self.memories.opaque();
        }
        exit
    }

    /// The caller's state once the callee has returned from this state at its exit.
    pub fn resume(&mut self, site: LocationId, mut caller: State, exit: &State) -> State {
        let (procedure, _, receiver) = self.call_at(site);
        for global in self.flow.effects[procedure.index()].globals.clone() {
            let symbol = self.symbol(global);
            caller.values.insert(symbol, exit.get(symbol));
        }
        if let (Some(receiver), Some(result)) = (receiver, self.program.procedure(procedure).result)
        {
            let value = exit.get(self.symbol(result));
            caller.values.insert(self.symbol(receiver), value);
        }
        caller.memory = exit.memory;
        caller
    }

    /// A state that the call may have been made in, and what ties it to this state of the callee.
    pub fn caller_of(&mut self, site: LocationId, callee: &State) -> (State, Vec<TermId>) {
        let procedure = self.call_at(site).0;
        let effects = self.flow.effects[procedure.index()].clone();
        let mut caller = callee.clone();
        for symbol in self.scope(site).symbols {
            let survives = matches!(*self.algebra.terms.node(symbol), Node::Variable(id, _)
                if self.program.variable(id).procedure.is_none() && !effects.globals.contains(&id));
            if !survives {
                let unknown = self.algebra.unknown(self.algebra.terms.sort(symbol));
                caller.values.insert(symbol, unknown);
            }
        }
        if effects.memory {
            caller.memory = self.memories.opaque();
        }
        let entry = self.enter(site, &caller);
        let olds = self.olds(procedure).into_iter();
        let ties = olds.map(|(_, old)| self.algebra.equal(entry.get(old), callee.get(old)));
        (caller, ties.collect())
    }
}
