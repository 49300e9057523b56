//! Expanding calls in place, and setting aside what the engines do not model.
//!
//! The copies of a procedure within one caller are never active at once, so they share their
//! variables: `f::x@main` is the `x` of all copies of `f` in `main`. A copied location's name ends
//! with the lines of the calls that lead to it, as in `f:7@30@12`.

mod calls;
mod expand;
mod extras;
mod rename;
mod resets;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{
    Edge, Location, LocationId, Node, Operator, Origin, Position, Procedure, ProcedureId, Program,
    Role, Sort, Statement, Target, TermId, Terms, VariableId,
};
pub use extras::WRITTEN;
use resets::Resets;

/// A procedure with several calls is inlined if it has this many locations at most, counting
/// those that are inlined into it.
const MAX_CALLEE_LOCATIONS: usize = 5_000;
/// What inlining adds to a program in all.
const MAX_INLINED_LOCATIONS: usize = 250_000;
/// Keeps the names short.
const MAX_DEPTH: usize = 64;

impl Program {
    /// The program that engines, certifier and evidence work on. Calls are inlined unless they are
    /// recursive or too large, floats become their bits, external calls lead to [`Target::Unmodelled`], and what
    /// nothing leads to is gone. A program with no calls and no floats stays as it is.
    pub fn for_verification(&self) -> Program {
        let used = self.used_terms();
        let has_leak_checks = (used.iter())
            .any(|&it| matches!(self.terms.node(it), Node::Apply(Operator::Leaked, _)));
        let is_float = |term: &TermId| matches!(self.terms.sort(*term), Sort::Float(_));
        let floats = self
            .terms
            .containing(|it| !self.models_floats && is_float(&it));
        let has_floats = used.iter().any(is_float)
            || self
                .variables
                .iter()
                .any(|it| matches!(it.sort, Sort::Float(_)));
        let has_calls = (self.statements())
            .any(|it| matches!(it, Statement::Call { .. } | Statement::External { .. }));
        if !has_floats && !has_calls {
            return self.clone();
        }
        let mut copier = Copier::new(self);
        copier.floats = Some(floats);
        copier.inlined_sizes = self.inlined_sizes(MAX_CALLEE_LOCATIONS);
        copier.resets = copier.find_resets(has_leak_checks);
        copier.run()
    }

    /// Without the locations, procedures, variables and terms that nothing leads to.
    pub fn pruned(&self) -> Program {
        Copier::new(self).run()
    }
}

/// One copy of a procedure's body.
struct Instance<'p> {
    procedure: ProcedureId,
    /// The procedure that it is part of, in the source and in the output.
    host: (ProcedureId, ProcedureId),
    /// The instance with the call, and the call, if this one is inlined.
    caller: Option<(usize, &'p Edge)>,
    /// Stands in for the positions that the source does not show.
    position: Position,
    suffix: Rc<str>,
    depth: usize,
}

struct Copier<'p> {
    source: &'p Program,
    output: Program,
    /// By term, whether it involves floats that are set aside. `None` if the copy is not for verification.
    floats: Option<Vec<bool>>,
    /// By term, whether it reads a local variable.
    is_local: Vec<bool>,
    /// The number of locations of each procedure that is to be inlined.
    inlined_sizes: FxHashMap<ProcedureId, usize>,
    resets: FxHashMap<ProcedureId, Resets>,
    budget: usize,
    instances: Vec<Instance<'p>>,
    suffixes: FxHashMap<String, u32>,
    procedures: FxHashMap<ProcedureId, ProcedureId>,
    locations: FxHashMap<(usize, LocationId), LocationId>,
    /// By the host in the output, which a global has not.
    variables: FxHashMap<(Option<ProcedureId>, VariableId), VariableId>,
    /// Likewise. One copy of a term without locals serves all hosts.
    terms: FxHashMap<(Option<ProcedureId>, TermId), TermId>,
    /// The locations whose edges are still to be copied.
    pending: Vec<(usize, LocationId)>,
}

impl<'p> Copier<'p> {
    fn new(source: &'p Program) -> Self {
        Copier {
            source,
            output: Program {
                terms: Terms::default(),
                variables: Vec::new(),
                locations: Vec::new(),
                procedures: Vec::new(),
                start: ProcedureId(0),
                statics: source.statics.clone(),
                pointer_bits: source.pointer_bits,
                files: source.files.clone(),
                earlier_leak_counts: source.earlier_leak_counts,
                models_floats: source.models_floats,
                stored_floats: Default::default(),
            },
            floats: None,
            is_local: source
                .terms
                .containing(|term| match *source.terms.node(term) {
                    Node::Variable(it, _) | Node::Old(it, _) => {
                        source.variable(it).procedure.is_some()
                    }
                    _ => false,
                }),
            inlined_sizes: FxHashMap::default(),
            resets: FxHashMap::default(),
            budget: MAX_INLINED_LOCATIONS,
            instances: Vec::new(),
            suffixes: FxHashMap::default(),
            procedures: FxHashMap::default(),
            locations: FxHashMap::default(),
            variables: FxHashMap::default(),
            terms: FxHashMap::default(),
            pending: Vec::new(),
        }
    }

    fn run(mut self) -> Program {
        self.procedure(self.source.start);
        while let Some((instance, location)) = self.pending.pop() {
            self.copy_edges(instance, location);
        }
        self.output.with_extras_last()
    }

    fn procedure(&mut self, id: ProcedureId) -> ProcedureId {
        if let Some(&copy) = self.procedures.get(&id) {
            return copy;
        }
        let (copy, instance) = (
            ProcedureId(self.output.procedures.len() as u32),
            self.instances.len(),
        );
        self.procedures.insert(id, copy);
        self.instances.push(Instance {
            procedure: id,
            host: (id, copy),
            caller: None,
            position: Position::default(),
            suffix: "".into(),
            depth: 0,
        });
        let source = self.source.procedure(id);
        let result = source.result.filter(|&result| !self.is_set_aside(result));
        let procedure = Procedure {
            name: source.name.clone(),
            parameters: source
                .parameters
                .iter()
                .map(|&it| self.variable(instance, it))
                .collect(),
            result: result.map(|result| self.variable(instance, result)),
            entry: self.location(instance, source.entry),
            exit: self.location(instance, source.exit),
        };
        self.output.procedures.push(procedure);
        copy
    }

    fn position(&self, instance: usize, position: Position) -> Position {
        if position.line == 0 {
            self.instances[instance].position
        } else {
            position
        }
    }

    fn add_location(
        &mut self,
        instance: usize,
        position: Position,
        target: Option<Target>,
    ) -> LocationId {
        self.output.locations.push(Location {
            name: None,
            procedure: self.instances[instance].host.1,
            position: self.position(instance, position),
            edges: Vec::new(),
            target,
        });
        LocationId(self.output.locations.len() as u32 - 1)
    }

    fn location(&mut self, instance: usize, id: LocationId) -> LocationId {
        if let Some(&copy) = self.locations.get(&(instance, id)) {
            return copy;
        }
        let source = self.source.location(id);
        let copy = self.add_location(instance, source.position, source.target.clone());
        let suffix = &self.instances[instance].suffix;
        self.output.locations[copy.index()].name =
            source.name.as_ref().map(|name| format!("{name}{suffix}"));
        self.locations.insert((instance, id), copy);
        self.pending.push((instance, id));
        copy
    }

    /// Edges in a row, with new locations between them.
    fn chain(
        &mut self,
        instance: usize,
        mut from: LocationId,
        steps: Vec<(Statement, Role)>,
        position: Position,
        end: LocationId,
    ) {
        let (count, position) = (steps.len(), self.position(instance, position));
        for (number, (statement, role)) in (1..).zip(steps) {
            let to = if number == count {
                end
            } else {
                self.add_location(instance, position, None)
            };
            let edge = Edge {
                statement,
                to,
                position,
                role,
            };
            self.output.locations[from.index()].edges.push(edge);
            from = to;
        }
    }

    fn copy_edges(&mut self, instance: usize, id: LocationId) {
        let (from, source) = (self.locations[&(instance, id)], self.source.location(id));
        let Instance {
            procedure, caller, ..
        } = self.instances[instance];
        if let Some((caller, call)) = caller.filter(|_| id == self.source.procedure(procedure).exit)
        {
            return self.leave(instance, from, caller, call);
        }
        if let Some((reason, edge)) = source
            .edges
            .iter()
            .find_map(|it| Some((self.unmodelled(&it.statement)?, it)))
        {
            let end = self.add_location(instance, edge.position, Some(Target::Unmodelled(reason)));
            return self.chain(
                instance,
                from,
                vec![(Statement::Skip, Role::Hidden)],
                edge.position,
                end,
            );
        }
        for edge in &source.edges {
            if !self.enter(instance, from, edge) {
                let (statement, to) = (
                    self.statement(instance, &edge.statement),
                    self.location(instance, edge.to),
                );
                self.chain(
                    instance,
                    from,
                    vec![(statement, edge.role.clone())],
                    edge.position,
                    to,
                );
            }
        }
    }

    fn is_set_aside(&self, variable: VariableId) -> bool {
        self.floats.is_some() && !self.source.models_floats && self.is_float(variable)
    }

    fn is_float(&self, variable: VariableId) -> bool {
        matches!(self.source.variable(variable).sort, Sort::Float(_))
    }

    fn sort(&self, sort: Sort) -> Sort {
        match sort {
            Sort::Float(width) if self.floats.is_some() && self.source.models_floats => {
                Sort::Bits(width)
            }
            _ => sort,
        }
    }

    /// Declaring a float or giving it a constant is harmless, since nothing can read it.
    fn unmodelled(&self, statement: &Statement) -> Option<String> {
        let (floats, terms) = (self.floats.as_ref()?, &self.source.terms);
        let uses_floats = match *statement {
            Statement::External { ref function, .. } => {
                return Some(format!(
                    "a call of {function}, which the program does not define"
                ));
            }
            Statement::Havoc(variable, ref origin) => {
                matches!(origin, Origin::Input(_)) && self.is_set_aside(variable)
            }
            Statement::Assign(_, value) if terms.as_constant(value).is_some() => false,
            Statement::Store { pointer, value } if terms.as_constant(value).is_some() => {
                floats[pointer.index()]
            }
            _ => {
                statement
                    .assigned()
                    .is_some_and(|variable| self.is_set_aside(variable))
                    || statement.terms().iter().any(|term| floats[term.index()])
            }
        };
        let reason = "floating-point numbers, in a build that may not round as IEEE 754 does";
        uses_floats.then(|| reason.to_owned())
    }
}
