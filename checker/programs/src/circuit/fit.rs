//! Whether a program suits the hardware engines.

use vouch_programs::{Operator, Program, Role, Sort, Statement};
use vouch_runtime::Reason;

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
pub fn check(program: &Program) -> Result<(), Reason> {
    let terms = &program.terms;
    let asks_for_leaks = |&term: &_| terms.operator(term) == Some(Operator::Leaked);
    if program.variables.iter().any(|it| it.sort == Sort::Integer) {
        Err(misfit("has unbounded integers"))
    } else if makes_calls(program) {
        Err(misfit("makes calls"))
    } else if program.uses_heap() && program.used_terms().iter().any(asks_for_leaks) {
        Err(misfit("may leak"))
    } else {
        Ok(())
    }
}

fn makes_calls(program: &Program) -> bool {
    let mut is_seen = vec![false; program.locations.len()];
    let mut pending = vec![program.procedure(program.start).entry];
    while let Some(at) = pending.pop() {
        if !std::mem::replace(&mut is_seen[at.index()], true) {
            for edge in &program.location(at).edges {
                if let Statement::Call { .. } = edge.statement {
                    return true;
                }
                pending.push(edge.to);
            }
        }
    }
    false
}
