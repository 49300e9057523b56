//! What a procedure and its callees can change.

use std::collections::BTreeSet;

use vouch_programs::{Program, Statement, VariableId};

#[derive(Clone, Default, PartialEq)]
pub struct Effects {
    /// Globals, and its own locals.
    pub variables: BTreeSet<VariableId>,
    pub memory: bool,
}

pub fn effects(program: &Program) -> Vec<Effects> {
    let mut effects = vec![Effects::default(); program.procedures.len()];
    let mut calls = BTreeSet::new();
    for location in &program.locations {
        let own = &mut effects[location.procedure.index()];
        for edge in &location.edges {
            use Statement::*;
            own.variables.extend(edge.statement.assigned());
            match edge.statement {
                Skip | Assume(_) | Assign(..) | Havoc(..) => {}
                Call { procedure, .. } => drop(calls.insert((location.procedure, procedure))),
                Allocate { .. }
                | Release(_)
                | Store { .. }
                | Fill { .. }
                | Copy { .. }
                | External { .. } => own.memory = true,
            }
        }
    }
    loop {
        let before = effects.clone();
        for (caller, callee) in &calls {
            let (caller, callee) = (&mut effects[caller.index()], &before[callee.index()]);
            let is_global = |id: &&VariableId| program.variable(**id).procedure.is_none();
            caller
                .variables
                .extend(callee.variables.iter().filter(is_global));
            caller.memory |= callee.memory;
        }
        if effects == before {
            return effects;
        }
    }
}
