//! The edges into and out of an inlined call.

use super::{Copier, Instance, MAX_DEPTH};
use crate::{Edge, LocationId, Role, Statement, Value, VariableId};

impl<'p> Copier<'p> {
    /// Inlines the edge if it is a call that should be.
    pub(super) fn enter(&mut self, caller: usize, from: LocationId, call: &'p Edge) -> bool {
        let Statement::Call {
            procedure,
            ref arguments,
            ..
        } = call.statement
        else {
            return false;
        };
        let Instance { host, depth, .. } = self.instances[caller];
        let Some(size) = self
            .inlined_sizes
            .get(&procedure)
            .filter(|&&size| size <= self.budget && depth < MAX_DEPTH)
        else {
            return false;
        };
        self.budget -= size;
        let mut suffix = format!("{}@{}", self.instances[caller].suffix, call.position.line);
        let count = *self
            .suffixes
            .entry(suffix.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1);
        if count > 1 {
            suffix = format!("{suffix}.{count}");
        }
        let instance = self.instances.len();
        self.instances.push(Instance {
            procedure,
            host,
            caller: Some((caller, call)),
            position: self.position(caller, call.position),
            suffix: suffix.into(),
            depth: depth + 1,
        });
        let callee = self.source.procedure(procedure);
        let mut steps = vec![(Statement::Skip, call.role.clone())];
        for (&parameter, &argument) in callee.parameters.iter().zip(arguments) {
            let statement = self.statement(instance, &Statement::Assign(parameter, argument));
            let name = self.source.variable(parameter).source_name.as_ref();
            let role = name.map_or(Role::Hidden, |name| Role::Step(format!("passing {name}")));
            steps.push((statement, role));
        }
        steps.extend(self.zero(instance, &self.resets[&procedure].on_entry.clone()));
        let entry = self.location(instance, callee.entry);
        self.chain(caller, from, steps, call.position, entry);
        true
    }

    pub(super) fn leave(&mut self, instance: usize, from: LocationId, caller: usize, call: &Edge) {
        let procedure = self.instances[instance].procedure;
        let mut steps = Vec::new();
        if let (Some(result), Some(variable)) = (
            self.source.procedure(procedure).result,
            call.statement.assigned(),
        ) {
            let result = self.variable(instance, result);
            let value = self
                .output
                .terms
                .variable(result, self.output.variable(result).sort);
            steps.push((
                Statement::Assign(self.variable(caller, variable), value),
                Role::Hidden,
            ));
        }
        steps.extend(self.zero(instance, &self.resets[&procedure].on_exit.clone()));
        let role = match &call.role {
            Role::Enter(function) => Role::Leave(function.clone()),
            _ => Role::Hidden,
        };
        steps.push((Statement::Skip, role));
        let end = self.location(caller, call.to);
        self.chain(caller, from, steps, call.position, end);
    }

    fn zero(&mut self, instance: usize, variables: &[VariableId]) -> Vec<(Statement, Role)> {
        let zero = |&variable: &VariableId| {
            let zero = Value::zero(self.sort(self.source.variable(variable).sort));
            let zero = self.output.terms.constant(zero);
            (
                Statement::Assign(self.variable(instance, variable), zero),
                Role::Hidden,
            )
        };
        variables.iter().map(zero).collect()
    }
}
