//! A program laid out in a line, so that every edge leads forward.
//!
//! The locations are in the order of `Program::components`. An edge back to a loop's head leads to
//! an [`Action::Repeat`] after the loop's body instead.

use rustc_hash::FxHashMap;
use vouch_programs::{
    Component, LocationId, Node, Operator, ProcedureId, Program, Sort, Statement, TermId, Value,
    VariableId,
};

use crate::bounded::words::{FALSE, Word, Words};

/// An index into [`Code::steps`].
pub type Address = u32;

#[derive(Clone, Copy)]
pub enum Operand {
    Constant(Word),
    /// See [`Code::slots`].
    Variable(u32),
    /// What one of the step's operations gave.
    Result(u32),
}

pub enum Action<'p> {
    Statement(&'p Statement, Address),
    /// Each way has its condition among the step's operands.
    Branch(Vec<(Address, LocationId)>),
    /// Starts the next lap of the loop with this index in [`Code::heads`].
    Repeat(usize),
    /// With the slot of the result.
    Return(Option<u32>),
    /// The run has come to this loop head, where a block ends.
    Pause(LocationId),
    /// A target, or a statement that words cannot express.
    Target(LocationId),
    End,
}

pub struct Step<'p> {
    pub operations: Vec<(Operator, [Operand; 3])>,
    /// The values of `Statement::terms`.
    pub operands: Vec<Operand>,
    pub action: Action<'p>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AtLoopHeads {
    GoOn,
    Pause,
}

pub struct Code<'p> {
    pub program: &'p Program,
    /// It has the constants that need terms.
    pub words: Words,
    pub steps: Vec<Step<'p>>,
    /// Per location, if a run can come there.
    pub addresses: Vec<Address>,
    pub heads: Vec<LocationId>,
    /// Per variable, its place in a state: the globals, then the locals of one activation.
    pub slots: Vec<u32>,
    /// Zeros for the globals, and per procedure for its locals.
    pub globals: Vec<Word>,
    pub locals: Vec<Vec<Word>>,
}

/// What stands at an address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Location(LocationId),
    Repeat(LocationId),
    Pause(LocationId),
}

impl<'p> Code<'p> {
    pub fn new(program: &'p Program, at_heads: AtLoopHeads) -> Self {
        let mut code = Code {
            program,
            words: Words::default(),
            steps: Vec::new(),
            addresses: vec![Address::MAX; program.locations.len()],
            heads: Vec::new(),
            slots: vec![0; program.variables.len()],
            globals: Vec::new(),
            locals: vec![Vec::new(); program.procedures.len()],
        };
        code.assign_slots();
        let mut places: Vec<Place> = called(program).into_iter().flatten().collect();
        let head = |&place: &Place| match place {
            Place::Repeat(head) => Some(head),
            _ => None,
        };
        code.heads = places.iter().filter_map(head).collect();
        code.heads.sort_unstable();
        if at_heads == AtLoopHeads::Pause {
            places.extend(code.heads.iter().copied().map(Place::Pause));
        }
        code.add_steps(&places);
        code
    }

    pub fn entry(&self, procedure: ProcedureId) -> Address {
        self.addresses[self.program.procedure(procedure).entry.index()]
    }

    /// The place of a loop's head in [`Code::heads`].
    pub fn index_of(&self, head: LocationId) -> usize {
        self.heads.partition_point(|&other| other < head)
    }

    /// Whether the loop is nothing but a jump to itself.
    pub fn spins(&self, index: usize) -> bool {
        let step = &self.steps[self.addresses[self.heads[index].index()] as usize];
        let next = match &step.action {
            &Action::Statement(Statement::Skip, next) => next,
            Action::Branch(ways) if ways.len() == 1 => ways[0].0,
            _ => return false,
        };
        matches!(self.steps[next as usize].action, Action::Repeat(same) if same == index)
    }

    fn assign_slots(&mut self) {
        let variables = &self.program.variables;
        let globals = variables.iter().filter(|it| it.procedure.is_none()).count();
        for (variable, slot) in variables.iter().zip(&mut self.slots) {
            let (first, zeros) = match variable.procedure {
                Some(procedure) => (globals, &mut self.locals[procedure.index()]),
                None => (0, &mut self.globals),
            };
            *slot = (first + zeros.len()) as u32;
            zeros.push(self.words.constant(Value::zero(variable.sort)));
        }
    }

    fn add_steps(&mut self, places: &[Place]) {
        let addresses: FxHashMap<Place, Address> = places.iter().copied().zip(0..).collect();
        // Backwards, so that it is known where the steps that do nothing lead.
        let mut onward: Vec<Address> = (0..places.len() as Address).collect();
        for (at, &place) in places.iter().enumerate().rev() {
            let destination = |to: LocationId| match addresses[&Place::Location(to)] {
                _ if addresses.contains_key(&Place::Pause(to)) => addresses[&Place::Pause(to)],
                forward if forward as usize > at => onward[forward as usize],
                _ => addresses[&Place::Repeat(to)],
            };
            let step = match place {
                Place::Location(location) => {
                    self.addresses[location.index()] = at as Address;
                    self.translate(location, destination)
                }
                Place::Repeat(head) => Step::only(Action::Repeat(self.index_of(head))),
                Place::Pause(head) => Step::only(Action::Pause(head)),
            };
            match (&step.action, &step.operands[..]) {
                (&Action::Statement(Statement::Skip, next), _) => onward[at] = next,
                (Action::Branch(ways), [Operand::Constant(Word::Bool(true))]) => {
                    onward[at] = ways[0].0;
                }
                _ => {}
            }
            self.steps.push(step);
        }
        self.steps.reverse();
    }

    fn translate(&mut self, id: LocationId, address: impl Fn(LocationId) -> Address) -> Step<'p> {
        let program = self.program;
        let location = program.location(id);
        let procedure = program.procedure(location.procedure);
        let action = match &location.edges[..] {
            _ if location.target.is_some() => Action::Target(id),
            [] if id == procedure.exit && location.procedure != program.start => {
                Action::Return(procedure.result.map(|result| self.slot(result)))
            }
            [] => Action::End,
            [edge] if !matches!(edge.statement, Statement::Assume(_)) => match edge.statement {
                Statement::External { .. } => Action::Target(id),
                _ => Action::Statement(&edge.statement, address(edge.to)),
            },
            edges => Action::Branch(edges.iter().map(|it| (address(it.to), it.to)).collect()),
        };
        let roots = location.edges.iter().flat_map(|it| it.statement.terms());
        (self.compile(&roots.collect::<Vec<_>>(), action))
            .unwrap_or_else(|| Step::only(Action::Target(id)))
    }

    /// `None` if it computes with floats.
    fn compile(&mut self, roots: &[TermId], action: Action<'p>) -> Option<Step<'p>> {
        let terms = &self.program.terms;
        let is_float = |&term: &TermId| matches!(terms.sort(term), Sort::Float(_));
        let mut step = Step::only(action);
        let mut operands = FxHashMap::default();
        for term in terms.cone(roots.iter().copied()) {
            let operand = match terms.node(term) {
                Node::Constant(value) => Operand::Constant(self.words.constant(value.clone())),
                &Node::Variable(variable, _) => Operand::Variable(self.slot(variable)),
                Node::Old(..) => return None,
                Node::Apply(Operator::Convert(..), _) => return None,
                Node::Apply(_, inner) if inner.iter().any(is_float) => return None,
                Node::Apply(operator, inner) => {
                    let operand = |at| inner.get(at).map(|term: &TermId| operands[term]);
                    let inner = [0, 1, 2].map(|at| operand(at).unwrap_or(Operand::Constant(FALSE)));
                    step.operations.push((*operator, inner));
                    Operand::Result(step.operations.len() as u32 - 1)
                }
            };
            operands.insert(term, operand);
        }
        step.operands
            .extend(roots.iter().map(|root| operands[root]));
        Some(step)
    }

    pub fn slot(&self, variable: VariableId) -> u32 {
        self.slots[variable.index()]
    }
}

impl<'p> Step<'p> {
    fn only(action: Action<'p>) -> Self {
        Step {
            operations: Vec::new(),
            operands: Vec::new(),
            action,
        }
    }
}

/// The places of each procedure that the start leads to. The exit is last, to be met only once.
fn called(program: &Program) -> Vec<Vec<Place>> {
    let mut procedures = vec![Vec::new(); program.procedures.len()];
    let mut pending = vec![program.start];
    while let Some(procedure) = pending.pop() {
        let places = &mut procedures[procedure.index()];
        if !places.is_empty() {
            continue;
        }
        lay_out(&program.components(procedure), places);
        places.sort_by_key(|&place| place == Place::Location(program.procedure(procedure).exit));
        for place in places {
            if let &mut Place::Location(location) = place {
                let edges = program.location(location).edges.iter();
                pending.extend(edges.filter_map(|edge| match edge.statement {
                    Statement::Call { procedure, .. } => Some(procedure),
                    _ => None,
                }));
            }
        }
    }
    procedures
}

fn lay_out(components: &[Component], places: &mut Vec<Place>) {
    for component in components {
        match *component {
            Component::Location(location) => places.push(Place::Location(location)),
            Component::Loop { head, ref body } => {
                places.push(Place::Location(head));
                lay_out(body, places);
                places.push(Place::Repeat(head));
            }
        }
    }
}
