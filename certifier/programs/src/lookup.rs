//! Looking things up in a program.

use vouch_programs::{LocationId, Program, VariableId};

/// The variables of each procedure.
pub fn locals(program: &Program) -> Vec<Vec<VariableId>> {
    let mut locals = vec![Vec::new(); program.procedures.len()];
    for (variable, index) in program.variables.iter().zip(0..) {
        if let Some(procedure) = variable.procedure {
            locals[procedure.index()].push(VariableId(index));
        }
    }
    locals
}

/// A location as evidence names it, and its place in the source.
pub fn describe(program: &Program, id: LocationId) -> String {
    let location = program.location(id);
    let name = (location.name.clone()).unwrap_or_else(|| format!("#{}", id.0));
    let position = location.position;
    match program.files.get(position.file as usize) {
        Some(file) if position.line > 0 => format!("location {name} ({file}:{})", position.line),
        _ => format!("location {name}"),
    }
}
