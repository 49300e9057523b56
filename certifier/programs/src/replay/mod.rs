//! Running a program with a counterexample's choices.

mod leaps;
mod memory;

use std::slice::Iter;

use vouch_evidence::programs::Counterexample;
use vouch_programs::{
    Edge, LocationId, Node, Operator, Origin, ProcedureId, Program, Statement, Target, TermId,
    Value, VariableId,
};
use vouch_prover::Options;

use crate::evaluator::Evaluator;
use crate::lookup::{describe, locals};
use crate::progress::{Clock, Failure, MOST_CALLS, MOST_INTEGER_BITS, Result, within_limit};
use leaps::Leaps;
use memory::Memory;

/// Succeeds if the run reaches a violation.
pub fn run(program: &Program, choices: &Counterexample, options: &Options) -> Result<()> {
    let zeros = program.variables.iter().map(|variable| variable.sort);
    let mut run = Run {
        program,
        choices,
        inputs: choices.inputs.iter(),
        branches: choices.branches.iter(),
        havocs: vec![0; program.variables.len()],
        evaluator: Evaluator::new(&program.terms, Value::Bool(false)),
        locals: locals(program),
        variables: zeros.map(Value::zero).collect(),
        calls: Vec::new(),
        saved: Vec::new(),
        memory: Memory::new(program, &choices.memory),
        leaps: Leaps::new(program, &choices.leaps, options),
        clock: Clock::new(&options.limits),
    };
    let mut at = program.procedure(program.start).entry;
    loop {
        at = match &program.location(at).target {
            Some(Target::Violation(_)) => return Ok(()),
            Some(Target::Unmodelled(what)) => {
                let at = describe(program, at);
                let reason = format!("the run reaches what is not modelled at {at}: {what}");
                return Err(Failure::Unchecked(reason));
            }
            None => run.step(at).map_err(|failure| match failure {
                Failure::Invalid(reason) => {
                    Failure::Invalid(format!("at {}, {reason}", describe(program, at)))
                }
                unchecked => unchecked,
            })?,
        };
    }
}

struct Run<'a> {
    program: &'a Program,
    choices: &'a Counterexample,
    inputs: Iter<'a, Value>,
    branches: Iter<'a, LocationId>,
    /// How often each variable has been left uninitialised.
    havocs: Vec<u64>,
    evaluator: Evaluator<'a, Value>,
    locals: Vec<Vec<VariableId>>,
    /// Globals, and the locals of each procedure's latest activation.
    variables: Vec<Value>,
    /// Each open call's procedure, where its result goes, and where it returns to.
    calls: Vec<(ProcedureId, Option<VariableId>, LocationId)>,
    /// What the locals of each open call's procedure held before it.
    saved: Vec<Value>,
    memory: Memory<'a>,
    leaps: Leaps<'a>,
    clock: Clock<'a>,
}

impl<'a> Run<'a> {
    fn step(&mut self, at: LocationId) -> Result<LocationId> {
        let (statement, to) = self.take_edge(at)?;
        self.leaps.follow(statement, to, &mut self.variables)?;
        Ok(to)
    }

    /// Its statement, unless it is a return, and where it leads.
    fn take_edge(&mut self, at: LocationId) -> Result<(Option<&'a Statement>, LocationId)> {
        self.clock.tick()?;
        self.evaluator.forget();
        if let Some(&(procedure, result, to)) = self.calls.last()
            && self.program.procedure(procedure).exit == at
        {
            self.leave(procedure, result);
            return Ok((None, to));
        }
        let edges = &self.program.location(at).edges;
        let (mut first, mut others) = (None, Vec::new());
        for edge in edges {
            let Statement::Assume(condition) = edge.statement else {
                assert_eq!(edges.len(), 1, "a branch has only assumptions");
                return Ok((Some(&edge.statement), self.execute(edge)?));
            };
            if self.value(condition)? == Value::Bool(true)
                && first.get_or_insert(edge).to != edge.to
            {
                others.push(edge);
            }
        }
        let reason = match first {
            None => "the run ends without a violation",
            Some(edge) if others.is_empty() => return Ok((Some(&edge.statement), edge.to)),
            Some(first) => match self.branches.next() {
                Some(&to) => match [first].into_iter().chain(others).find(|it| it.to == to) {
                    Some(edge) => return Ok((Some(&edge.statement), to)),
                    None => "the evidence takes a branch that is not enabled",
                },
                None => "the evidence does not say which branch is taken",
            },
        };
        Err(Failure::Invalid(reason.into()))
    }

    fn execute(&mut self, edge: &Edge) -> Result<LocationId> {
        match edge.statement {
            Statement::Skip | Statement::Assume(_) => {}
            Statement::Assign(variable, term) => {
                self.variables[variable.index()] = self.value(term)?
            }
            Statement::Havoc(variable, ref origin) => {
                self.variables[variable.index()] = self.choice(variable, origin)?;
            }
            Statement::Allocate {
                pointer,
                size,
                on_heap,
                zeroed,
            } => {
                let size = self.value(size)?;
                self.variables[pointer.index()] = self.memory.allocate(&size, on_heap, zeroed)?;
            }
            Statement::Release(pointer) => {
                let pointer = self.value(pointer)?;
                self.memory.release(&pointer);
            }
            Statement::Store { pointer, value } => {
                let (pointer, value) = (self.value(pointer)?, self.value(value)?);
                self.memory.store(&pointer, &value)?;
            }
            Statement::Fill {
                pointer,
                byte,
                length,
            } => {
                let (pointer, byte) = (self.value(pointer)?, self.value(byte)?);
                let length = self.value(length)?;
                self.memory
                    .fill(&pointer, &byte, &length, &mut self.clock)?;
            }
            Statement::Copy { to, from, length } => {
                let (to, from, length) = (self.value(to)?, self.value(from)?, self.value(length)?);
                self.memory.copy(&to, &from, &length, &mut self.clock)?;
            }
            Statement::Call {
                procedure,
                ref arguments,
                result,
            } => {
                self.enter(procedure, arguments)?;
                self.calls.push((procedure, result, edge.to));
                return Ok(self.program.procedure(procedure).entry);
            }
            Statement::External { ref function, .. } => {
                return Err(Failure::Unchecked(format!("{function} is not defined")));
            }
        }
        Ok(edge.to)
    }

    fn enter(&mut self, procedure: ProcedureId, arguments: &[TermId]) -> Result<()> {
        within_limit(self.calls.len() as u64, MOST_CALLS as u64, "open calls")?;
        let arguments = arguments.iter().map(|&term| self.value(term));
        let arguments = arguments.collect::<Result<Vec<Value>>>()?;
        for &local in &self.locals[procedure.index()] {
            let zero = Value::zero(self.program.variable(local).sort);
            (self.saved).push(std::mem::replace(&mut self.variables[local.index()], zero));
        }
        let parameters = &self.program.procedure(procedure).parameters;
        for (parameter, value) in parameters.iter().zip(arguments) {
            self.variables[parameter.index()] = value;
        }
        Ok(())
    }

    fn leave(&mut self, procedure: ProcedureId, result: Option<VariableId>) {
        let returned = self.program.procedure(procedure).result;
        let value = returned.map(|local| self.variables[local.index()].clone());
        for local in self.locals[procedure.index()].iter().rev() {
            self.variables[local.index()] = self.saved.pop().expect("the call saved it");
        }
        if let Some(result) = result {
            self.variables[result.index()] = value.expect("the procedure has a result");
        }
        self.calls.pop();
    }

    fn choice(&mut self, id: VariableId, origin: &Origin) -> Result<Value> {
        let chosen = match origin {
            Origin::Input(_) => self.inputs.next(),
            Origin::Uninitialised | Origin::PassedOver => {
                self.havocs[id.index()] += 1;
                (self.choices.uninitialised).get(&(id, self.havocs[id.index()] - 1))
            }
        };
        let variable = self.program.variable(id);
        let (name, sort) = (&variable.name, variable.sort);
        let reason = match chosen {
            None => return Ok(Value::zero(sort)),
            Some(Value::Pointer { object: 1.., .. }) => {
                format!("the arbitrary pointer {name} cannot point into an object")
            }
            Some(value) if value.sort() == sort => return Ok(value.clone()),
            Some(value) => format!("{name} is {sort:?}, but its value is {:?}", value.sort()),
        };
        Err(Failure::Invalid(reason))
    }

    fn value(&mut self, term: TermId) -> Result<Value> {
        let terms = self.evaluator.terms;
        self.evaluator.evaluate(term, |term, operands| {
            let value = match *terms.node(term) {
                Node::Constant(ref value) => value.clone(),
                Node::Variable(variable, _) => self.variables[variable.index()].clone(),
                Node::Old(..) => unreachable!("only evidence has old values"),
                Node::Apply(Operator::Leaked, _) => {
                    let roots = self.variables.iter().chain(&self.saved);
                    Value::Bool(self.memory.has_leaked(roots, &mut self.clock)?)
                }
                Node::Apply(Operator::HasBlocks, _) => Value::Bool(self.memory.has_blocks()),
                Node::Apply(operator, _) if operator.reads_memory() => {
                    self.memory.read(operator, operands[0])
                }
                Node::Apply(operator, _) => operator.evaluate(operands).expect("the sorts fit"),
            };
            if let Value::Integer(number) = &value {
                within_limit(number.bits(), MOST_INTEGER_BITS, "bits in a number")?;
            }
            Ok(value)
        })
    }
}
