//! Looking things up in a program.

use std::borrow::Cow;

use vouch_programs::{LocationId, Program, Sort, TermId, Terms, Variable, VariableId};

use crate::progress::{Failure, Result};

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

/// With a further global of each sort.
pub fn with_ghosts<'a>(program: &'a Program, sorts: &[Sort]) -> Cow<'a, Program> {
    let mut program = Cow::Borrowed(program);
    for (index, &sort) in sorts.iter().enumerate() {
        let name = format!("$k{index}");
        let source_name = Some(name.clone());
        program.to_mut().variables.push(Variable {
            source_name,
            ..Variable::hidden(name, sort)
        });
    }
    program
}

/// Statements are evaluated among the evidence's terms, so those must include the program's.
pub fn check_terms(program: &Program, terms: &Terms) -> Result<()> {
    let differs = |term: TermId| {
        term.index() >= terms.count() || terms.node(term) != program.terms.node(term)
    };
    match program.used_terms().into_iter().any(differs) {
        true => Err(Failure::Invalid(
            "the facts are about another program".into(),
        )),
        false => Ok(()),
    }
}
