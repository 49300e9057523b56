//! How calls and returns relate the states of a caller and its callee.

use vouch_programs::{LocationId, Node, ProcedureId, Statement, TermId, VariableId};

use super::{Machine, State};

impl<'p> Machine<'p> {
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
        let parameters = &self.program.procedure(procedure).parameters;
        for (&parameter, value) in parameters.iter().zip(arguments) {
            callee.values.insert(self.symbol(parameter), value);
        }
        self.begin(procedure, &mut callee);
        callee
    }

    /// The state at the callee's exit, with unknowns for all that it may have changed.
    pub fn skip_body(&mut self, site: LocationId, entry: &State) -> State {
        let (procedure, mut exit) = (self.call_at(site).0, entry.clone());
        let effects = self.flow.effects[procedure.index()].clone();
        let result = self.program.procedure(procedure).result;
        for variable in effects.globals.into_iter().chain(result) {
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
