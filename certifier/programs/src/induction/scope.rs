//! What facts may mention.

use vouch_evidence::programs::Invariants;
use vouch_programs::{Node, Program, Sort};

use crate::lookup::{check_terms, describe};
use crate::progress::{Failure, Result};

/// Of variables, only the globals and those of their own activation.
pub fn check_scope(program: &Program, invariants: &Invariants) -> Result<()> {
    let Invariants { terms, facts, .. } = invariants;
    check_terms(program, terms)?;
    for (&at, facts) in facts {
        let own = program.location(at).procedure;
        if facts.iter().any(|&fact| terms.sort(fact) != Sort::Bool) {
            let at = describe(program, at);
            return Err(Failure::Invalid(format!("at {at}, a fact is not Boolean")));
        }
        let instances = invariants.instances.get(&at).map_or(&[][..], Vec::as_slice);
        if (instances.iter())
            .any(|&(ghost, value)| invariants.ghosts.get(ghost) != Some(&terms.sort(value)))
        {
            let at = describe(program, at);
            return Err(Failure::Invalid(format!(
                "at {at}, an instance has another sort than its ghost"
            )));
        }
        for term in terms.cone(facts.iter().copied().chain(instances.iter().map(|it| it.1))) {
            let (&Node::Variable(id, sort) | &Node::Old(id, sort)) = terms.node(term) else {
                continue;
            };
            let (variable, is_old) = (
                program.variable(id),
                matches!(terms.node(term), Node::Old(..)),
            );
            let fault = match variable.procedure {
                _ if variable.sort != sort => "has another sort",
                Some(owner) if owner != own => "belongs to another procedure",
                Some(_) if is_old && !program.procedure(own).parameters.contains(&id) => {
                    "is not a parameter, and so has no old value"
                }
                _ => continue,
            };
            return Err(Failure::Invalid(format!(
                "at {}, {} {fault}",
                describe(program, at),
                variable.name
            )));
        }
    }
    Ok(())
}
