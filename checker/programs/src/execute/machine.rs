//! One run: which edge is next, and what its statement does.

use vouch_programs::{
    Edge, LocationId, Node, Origin, ProcedureId, Program, Role, Statement, Target, TermId, Terms,
    Value, VariableId, Violation,
};

use super::choices::{Choices, Recorder};
use super::evaluate::{Evaluator, State};
use super::leaps::Leaper;
use super::memory::{Address, Memory};
use super::variables::{Scopes, Slot, Variables};
use super::{End, Execution, Step, UninitialisedRead};

/// These keep a run to some hundreds of megabytes.
const MOST_VALUES: usize = 1 << 22;
const MOST_MEMORY_PARTS: usize = 1 << 20;
/// Going through this many cells takes about as long as a step.
const CELLS_PER_WORK: u64 = 16;

pub(super) struct Machine<'p, 'r> {
    program: &'p Program,
    evaluator: &'r mut Evaluator,
    pub state: State<'r>,
    location: LocationId,
    /// The edges of the open calls.
    pub calls: Vec<&'p Edge>,
    /// What the last store wrote.
    pub stored: Value,
    steps: u64,
    pub leaper: Option<Leaper<'p>>,
    uninitialised: Option<UninitialisedRead>,
    /// Scratch.
    destinations: Vec<LocationId>,
}

impl<'p, 'r> Machine<'p, 'r> {
    pub fn new(
        program: &'p Program,
        scopes: &'r Scopes,
        evaluator: &'r mut Evaluator,
        choices: &'r mut dyn Choices,
        leaper: Option<Leaper<'p>>,
    ) -> Self {
        Machine {
            program,
            evaluator,
            state: State {
                variables: Variables::new(program, scopes),
                memory: Memory::new(program),
                choices: Recorder::new(choices, program.variables.len()),
                read_uninitialised: None,
                arithmetic: 0,
                overflowed: false,
                saturated: false,
            },
            location: program.procedure(program.start).entry,
            calls: Vec::new(),
            stored: Value::Bool(false),
            steps: 0,
            leaper,
            uninitialised: None,
            destinations: Vec::new(),
        }
    }

    pub fn run(
        mut self,
        limit: u64,
        observer: &mut dyn FnMut(&mut Step<'p, '_, '_>) -> bool,
    ) -> Execution {
        let mut follows_leap = false;
        let end = loop {
            let from = self.location;
            let (edge, is_return) = match self.step(limit) {
                _ if self.state.overflowed => break End::Limit,
                _ if self.state.saturated => {
                    self.location = from;
                    let reason = "undefined behaviour: a float is converted to too narrow a type";
                    break End::Unmodelled(reason.to_owned());
                }
                Ok(taken) => taken,
                Err(end) => break end,
            };
            self.steps += 1;
            let mut step = Step {
                from,
                to: self.location,
                edge,
                is_return,
                follows_leap,
                machine: &mut self,
            };
            if !observer(&mut step) {
                break End::Stopped;
            }
            if let Some(leaper) = &mut self.leaper {
                match leaper.follow(&edge.statement, self.location, &mut self.state.variables) {
                    Ok(has_leapt) => follows_leap = has_leapt,
                    Err(end) => break end,
                }
            }
        };
        Execution {
            end,
            location: self.location,
            steps: self.steps,
            work: self.work(),
            choices: self
                .state
                .choices
                .finish(self.leaper.map_or_else(Vec::new, |it| it.leaps)),
            uninitialised: self.uninitialised,
        }
    }

    pub fn inspect(&mut self, terms: &Terms, term: TermId) -> Value {
        self.evaluator.reset(terms);
        (self.evaluator.evaluate(terms, term, &mut self.state)).clone()
    }

    fn work(&self) -> u64 {
        let leaping = self.leaper.as_ref().map_or(0, |it| it.work);
        self.steps + self.state.memory.visited / CELLS_PER_WORK + self.state.arithmetic + leaping
    }

    /// The edge taken, and whether that was the return from it.
    fn step(&mut self, limit: u64) -> Result<(&'p Edge, bool), End> {
        (self.state.read_uninitialised, self.state.saturated) = (None, false);
        let program = self.program;
        let location = program.location(self.location);
        match &location.target {
            Some(Target::Violation(_))
                if program.earlier_leak_counts
                    && self.state.memory.has_leak(self.state.variables.pointees()) =>
            {
                return Err(End::Violation(Violation::Leak));
            }
            Some(Target::Violation(violation)) => return Err(End::Violation(*violation)),
            Some(Target::Unmodelled(reason)) => return Err(End::Unmodelled(reason.clone())),
            None => {}
        }
        if self.work() >= limit
            || self.state.variables.count() > MOST_VALUES
            || self.state.memory.parts() > MOST_MEMORY_PARTS
        {
            return Err(End::Limit);
        }
        self.evaluator.reset(&program.terms);
        let edge = match location.edges.as_slice() {
            [] => return Ok((self.leave(location.procedure)?, true)),
            [edge] => edge,
            edges => self.choose(edges)?,
        };
        let next = self.take(edge);
        // What the front end assumes of `argc` holds in every compiled run.
        let is_given = || {
            location.edges.len() == 1
                && matches!(
                    (&edge.statement, &edge.role),
                    (Statement::Assume(_), Role::Hidden)
                )
        };
        if let (None, Some(variable)) = (self.uninitialised, self.state.read_uninitialised)
            && !is_given()
        {
            let position = edge.position;
            self.uninitialised = Some(UninitialisedRead { variable, position });
        }
        self.location = next?;
        Ok((edge, false))
    }

    /// An enabled edge if there is one, and otherwise any.
    fn choose(&mut self, edges: &'p [Edge]) -> Result<&'p Edge, End> {
        let mut first = None;
        self.destinations.clear();
        for edge in edges {
            if self.is_enabled(edge) && !self.destinations.contains(&edge.to) {
                self.destinations.push(edge.to);
                first.get_or_insert(edge);
            }
        }
        if self.destinations.len() < 2 {
            return Ok(first.unwrap_or(&edges[0]));
        }
        let chosen = self.state.choices.branch(&self.destinations);
        (edges.iter())
            .find(|edge| Some(edge.to) == chosen && self.is_enabled(edge))
            .ok_or(End::BadChoice)
    }

    fn is_enabled(&mut self, edge: &Edge) -> bool {
        match edge.statement {
            Statement::Assume(condition) => matches!(self.value(condition), Value::Bool(true)),
            _ => true,
        }
    }

    /// Where the edge leads. Every term is evaluated before the state changes.
    fn take(&mut self, edge: &'p Edge) -> Result<LocationId, End> {
        let program = self.program;
        match edge.statement {
            Statement::Assume(_) if !self.is_enabled(edge) => return Err(End::Blocked),
            Statement::Skip | Statement::Assume(_) => {}
            Statement::Assign(variable, term) => self.assign(variable, term),
            Statement::Havoc(variable, ref origin) => self.havoc(variable, origin)?,
            Statement::Allocate {
                pointer,
                size,
                on_heap,
                zeroed,
            } => {
                let size = self.number(size);
                let object = self.state.memory.allocate(size, on_heap, zeroed);
                let value = Value::pointer(program.pointer_bits, object, 0);
                self.state.variables.set(pointer, value);
            }
            Statement::Release(pointer) => {
                let object = self.address(pointer).object;
                if object as usize > program.statics.len() {
                    self.state.memory.release(object);
                }
            }
            Statement::Store { pointer, value } => {
                let address = self.address(pointer);
                self.stored = self.value(value).clone();
                self.state.memory.store(address, &self.stored);
            }
            Statement::Fill {
                pointer,
                byte,
                length,
            } => {
                let address = self.address(pointer);
                let (byte, length) = (self.number(byte), self.number(length));
                self.state.memory.fill(address, byte as u8, length);
            }
            Statement::Copy { to, from, length } => {
                let (to, from) = (self.address(to), self.address(from));
                let length = self.number(length);
                (self.state.memory).copy(to, from, length, &mut self.state.choices);
            }
            Statement::Call {
                procedure,
                ref arguments,
                ..
            } => {
                let callee = program.procedure(procedure);
                let values = self.values(arguments);
                let parameters = callee.parameters.iter().copied().zip(values);
                self.state.variables.enter(procedure, parameters);
                self.calls.push(edge);
                return Ok(callee.entry);
            }
            Statement::External {
                ref function,
                ref arguments,
                result,
            } => self.external(function, arguments, result)?,
        }
        Ok(edge.to)
    }

    fn havoc(&mut self, variable: VariableId, origin: &Origin) -> Result<(), End> {
        let sort = self.program.variable(variable).sort;
        let chosen = self.state.choices.havoc(variable, sort, origin);
        let slot = Slot {
            value: chosen.ok_or(End::BadChoice)?,
            uninitialised: matches!(origin, Origin::Uninitialised).then_some(variable),
        };
        self.state.variables.set(variable, slot);
        Ok(())
    }

    fn external(
        &mut self,
        function: &str,
        arguments: &[TermId],
        result: Option<VariableId>,
    ) -> Result<(), End> {
        let values = self.values(arguments);
        let wanted = result.map(|result| (result, self.program.variable(result).sort));
        let Some(value) = (self.state.choices.source).external(function, &values, wanted) else {
            let reason = format!("a call of the undefined function {function}");
            return Err(End::Unmodelled(reason));
        };
        if let Some(result) = result {
            self.state.variables.set(result, value);
        }
        Ok(())
    }

    fn assign(&mut self, variable: VariableId, term: TermId) {
        let is_temporary = self.program.variable(variable).source_name.is_none();
        let slot = match *self.program.terms.node(term) {
            // A copy that the front end added is no read, since it may never be used.
            Node::Variable(source, _) if is_temporary => self.state.variables.slot(source).clone(),
            _ => self.value(term).clone().into(),
        };
        self.state.variables.set(variable, slot);
    }

    /// At a location without edges: returns, and gives the call's edge.
    fn leave(&mut self, procedure: ProcedureId) -> Result<&'p Edge, End> {
        let callee = self.program.procedure(procedure);
        if self.location != callee.exit {
            return Err(End::Blocked);
        }
        let call = self.calls.pop().ok_or(End::Finished)?;
        let variables = &mut self.state.variables;
        let returned = callee.result.map(|result| variables.slot(result).clone());
        variables.leave(procedure);
        if let (Some(variable), Some(returned)) = (call.statement.assigned(), returned) {
            variables.set(variable, returned);
        }
        self.location = call.to;
        Ok(call)
    }

    fn value(&mut self, term: TermId) -> &Value {
        (self.evaluator).evaluate(&self.program.terms, term, &mut self.state)
    }

    fn values(&mut self, terms: &[TermId]) -> Vec<Value> {
        (terms.iter().map(|&term| self.value(term).clone())).collect()
    }

    fn address(&mut self, pointer: TermId) -> Address {
        Address::of(self.value(pointer))
    }

    fn number(&mut self, term: TermId) -> u64 {
        match *self.value(term) {
            Value::Bits { bits, .. } => bits.try_into().unwrap_or(u64::MAX),
            ref other => unreachable!("{other:?} is no size"),
        }
    }
}
