//! Resolves names, expands calls and checks types, on the way from syntax to a [`Program`].

use std::collections::HashMap;

use vouch_programs::{Sort, Value};
use vouch_source::Error;

use super::operand::{Meaning, Operand, SORTS, signal_member};
use super::syntax::{Block, Declaration, File, Phrase, Process, Statement, Type};
use super::{MOST_NESTING, MOST_PARTS};
use crate::program::{Definition, Program, Role, Signal, Warning, abridged};
use crate::walks::Partition;

#[derive(Clone)]
pub enum Binding<'a> {
    Signal(usize),
    Constant(Value),
    /// With the scope that it is declared in.
    Process(&'a Process<'a>, usize),
}

#[derive(Default)]
struct Scope<'a> {
    parent: Option<usize>,
    names: HashMap<&'a str, Binding<'a>>,
    /// Tells the signals of one call from those of another.
    prefix: String,
}

pub struct Flattener<'a> {
    pub program: Program,
    /// The `init` in a signal's declaration.
    pub initial: HashMap<usize, Value>,
    /// Members are the two sorts and then the signals, so that undeclared signals get theirs too.
    pub sorts: Partition,
    scopes: Vec<Scope<'a>>,
    scope: usize,
    /// The signals that are used with no declaration. `None` if that is an error.
    undeclared: Option<Vec<usize>>,
    calls: HashMap<&'a str, usize>,
    depth: usize,
    parts: usize,
}

fn type_member(declared: Type) -> usize {
    usize::from(declared != Type::Integer)
}

pub fn flatten<'a>(file: &'a File<'a>) -> Result<Program, Error> {
    let mut flattener = Flattener {
        program: Program::default(),
        initial: HashMap::new(),
        sorts: Partition::new(SORTS.len()),
        scopes: vec![Scope::default()],
        scope: 0,
        undeclared: file.is_bare.then(Vec::new),
        calls: HashMap::new(),
        depth: 0,
        parts: 0,
    };
    for declaration in &file.process.interface {
        flattener.declare(declaration, declaration.role)?;
    }
    flattener.block(&file.process.body)?;
    flattener.finish()
}

impl<'a> Flattener<'a> {
    fn finish(mut self) -> Result<Program, Error> {
        let Program {
            signals, warnings, ..
        } = &mut self.program;
        let lists_inputs = signals.iter().any(|signal| signal.role == Role::Input);
        for id in self.undeclared.unwrap_or_default() {
            let signal = &mut signals[id];
            if signal.is_free() && lists_inputs {
                let (text, position) = (&*signal.name, signal.position);
                return Err(Phrase { text, position }.error("is neither an input nor defined"));
            } else if signal.is_free() {
                signal.role = Role::Input;
            }
        }
        for (id, signal) in signals.iter_mut().enumerate() {
            if let Some(&(sort, _)) = SORTS.get(self.sorts.find(signal_member(id))) {
                signal.sort = sort;
            }
            let remark = match (signal.role == Role::Input, &signal.definition) {
                (true, Definition::Free) => continue,
                (true, _) => "is an input, but is also defined; the equation is taken to hold",
                (_, Definition::Free) => "is never defined, so it may have any value",
                (_, Definition::Delay(_, None)) => "has no `init`, so it may start at any value",
                _ => continue,
            };
            warnings.push(Warning {
                position: Some(signal.position),
                text: format!("`{}` {remark}", signal.name),
            });
        }
        warnings.dedup_by(|a, b| a.text == b.text);
        Ok(self.program)
    }

    /// Counts against the limit on size.
    pub fn spend(&mut self, at: Phrase) -> Result<(), Error> {
        self.parts += 1;
        if self.parts > MOST_PARTS {
            let cause = format!("the program expands to more than the limit of {MOST_PARTS} parts");
            return Err(at.position.error(cause));
        }
        Ok(())
    }

    pub fn add_signal(&mut self, phrase: Phrase, role: Role) -> usize {
        let name = match role {
            Role::Expression => abridged(phrase.text),
            _ => self.scopes[self.scope].prefix.clone() + phrase.text,
        };
        self.sorts.grow();
        self.program.signals.push(Signal {
            name,
            role,
            position: phrase.position,
            sort: Sort::Integer,
            is_event: false,
            definition: Definition::Free,
        });
        self.program.signals.len() - 1
    }

    /// Gives `member`, which is written as `phrase`, the sort of `wanted`.
    pub fn agree(&mut self, member: usize, wanted: usize, phrase: Phrase) -> Result<(), Error> {
        let (member, wanted) = (self.sorts.find(member), self.sorts.find(wanted));
        if let (Some((_, is)), Some((_, needed))) = (SORTS.get(member), SORTS.get(wanted))
            && member != wanted
        {
            return Err(phrase.error(format!("is {is}, where {needed} is needed")));
        }
        self.sorts.unite(member, wanted);
        Ok(())
    }

    fn bind(&mut self, name: Phrase<'a>, binding: Binding<'a>) -> Result<(), Error> {
        match self.scopes[self.scope].names.insert(name.text, binding) {
            Some(_) => Err(name.error("is declared twice")),
            None => self.spend(name),
        }
    }

    fn find(&self, name: &str) -> Option<Binding<'a>> {
        let mut scopes = std::iter::successors(Some(self.scope), |&at| self.scopes[at].parent);
        scopes.find_map(|at| self.scopes[at].names.get(name).cloned())
    }

    pub fn look_up(&mut self, name: Phrase<'a>) -> Result<Binding<'a>, Error> {
        if let Some(binding) = self.find(name.text) {
            return Ok(binding);
        }
        let id = self.add_signal(name, Role::Local);
        let undeclared = self.undeclared.as_mut();
        let missing = || name.error("is not declared");
        undeclared.ok_or_else(missing)?.push(id);
        self.scopes[0].names.insert(name.text, Binding::Signal(id));
        Ok(Binding::Signal(id))
    }

    fn declare(&mut self, declaration: &'a Declaration<'a>, role: Role) -> Result<usize, Error> {
        let id = self.add_signal(declaration.name, role);
        if let Some(declared) = declaration.declared {
            self.program.signals[id].is_event = declared == Type::Event;
            self.sorts.unite(signal_member(id), type_member(declared));
        }
        if let Some(expression) = &declaration.value {
            let initial = self.expression(expression)?;
            self.agree(initial.member(), signal_member(id), initial.phrase)?;
            self.initial.insert(id, initial.constant()?);
        }
        self.bind(declaration.name, Binding::Signal(id))?;
        Ok(id)
    }

    fn bind_constant(
        &mut self,
        declaration: &Declaration<'a>,
        value: Operand,
    ) -> Result<(), Error> {
        if let Some(declared) = declaration.declared {
            self.agree(value.member(), type_member(declared), value.phrase)?;
        }
        self.bind(declaration.name, Binding::Constant(value.constant()?))
    }

    /// Enters a new scope, and gives the one to return to.
    fn enter(&mut self, parent: usize, prefix: String) -> usize {
        self.scopes.push(Scope {
            parent: Some(parent),
            names: HashMap::new(),
            prefix,
        });
        self.depth += 1;
        std::mem::replace(&mut self.scope, self.scopes.len() - 1)
    }

    fn leave(&mut self, outer: usize) {
        self.scopes.pop();
        self.depth -= 1;
        self.scope = outer;
    }

    /// Declares in the current scope, so that a local cannot hide a signal of the interface.
    fn block(&mut self, block: &'a Block<'a>) -> Result<(), Error> {
        self.parts += 1;
        for declaration in &block.constants {
            let missing = || declaration.name.error("needs a value");
            let value = self.expression(declaration.value.as_ref().ok_or_else(missing)?)?;
            self.bind_constant(declaration, value)?;
        }
        for declaration in &block.locals {
            self.declare(declaration, Role::Local)?;
        }
        for (name, process) in &block.processes {
            self.bind(*name, Binding::Process(process, self.scope))?;
        }
        for statement in &block.statements {
            match statement {
                Statement::Define(targets, expression) => self.define(targets, expression)?,
                Statement::Relate(symbol, sides) => {
                    let sides = sides.iter().map(|side| self.expression(side));
                    let sides = sides.collect::<Result<Vec<_>, _>>()?;
                    self.relate(symbol, &sides)?;
                }
                Statement::Block(inner) => {
                    let outer = self.enter(self.scope, self.scopes[self.scope].prefix.clone());
                    self.block(inner)?;
                    self.leave(outer);
                }
            }
        }
        Ok(())
    }

    /// Expands a call, and gives its outputs.
    pub fn call(
        &mut self,
        name: &'a str,
        arguments: Vec<Operand<'a>>,
        phrase: Phrase<'a>,
    ) -> Result<Vec<Operand<'a>>, Error> {
        let fail = |cause: String| Err(phrase.position.error(cause));
        let Some(Binding::Process(process, home)) = self.find(name) else {
            return fail(format!("no process `{name}` is declared after `where`"));
        };
        let is_input = |declaration: &&Declaration| declaration.role == Role::Input;
        let (inputs, outputs): (Vec<_>, Vec<_>) = process.interface.iter().partition(is_input);
        if inputs.len() != arguments.len() {
            let (wanted, given) = (inputs.len(), arguments.len());
            return fail(format!(
                "`{name}` has {wanted} input(s), but is given {given}"
            ));
        }
        if self.depth >= MOST_NESTING {
            return fail(format!(
                "calls are recursive, or nested deeper than {MOST_NESTING}"
            ));
        }
        let prefix = match self.calls.entry(name).and_modify(|n| *n += 1).or_insert(1) {
            1 => format!("{name}."),
            number => format!("{name}#{number}."),
        };
        let outer = self.enter(home, prefix);
        for (input, argument) in inputs.into_iter().zip(arguments) {
            if let Meaning::Constant(_) = argument.meaning {
                self.bind_constant(input, argument)?;
            } else {
                let id = self.declare(input, Role::Local)?;
                self.program.signals[id].position = phrase.position;
                self.assign(id, &argument)?;
            }
        }
        let mut results = Vec::new();
        for output in outputs {
            let id = self.declare(output, Role::Local)?;
            results.push(self.named(id, phrase));
        }
        self.block(&process.body)?;
        self.leave(outer);
        Ok(results)
    }
}
