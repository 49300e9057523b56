//! Whether a program suits the hardware engines.

use vouch_programs::{LocationId, Operator, Program, Role, Sort, Statement};
use vouch_runtime::Reason;

use crate::bounded::machine::Code;

const MANY_CONDITIONS: usize = 25;

/// Whether it is a *control program*: one with many conditions, and no floats.
pub fn is_control(program: &Program) -> bool {
    let edges = program.locations.iter().flat_map(|at| &at.edges);
    let conditions = edges.filter(|edge| matches!(edge.role, Role::Branch(_, true)));
    conditions.count() >= MANY_CONDITIONS && !program.variables.iter().any(|it| it.holds_float)
}

pub fn misfit(what: &str) -> Reason {
    Reason::GaveUp(format!("the program is no circuit, since it {what}"))
}

/// Whether its state can be a fixed number of bits, as far as that shows before its blocks are executed.
pub fn check(code: &Code) -> Result<(), Reason> {
    let (program, terms) = (code.program, &code.program.terms);
    let reached = (0..program.locations.len() as u32)
        .map(LocationId)
        .filter(|&at| code.reaches(at));
    let mut edges = reached.flat_map(|at| &program.location(at).edges);
    let asks_for_leaks = |&term: &_| terms.operator(term) == Some(Operator::Leaked);
    if program.variables.iter().any(|it| it.sort == Sort::Integer) {
        Err(misfit("has unbounded integers"))
    } else if edges.any(|edge| matches!(edge.statement, Statement::Call { .. })) {
        Err(misfit("makes calls"))
    } else if program.uses_heap() && program.used_terms().iter().any(asks_for_leaks) {
        Err(misfit("may leak"))
    } else {
        Ok(())
    }
}
