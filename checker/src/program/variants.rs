//! Variations of a program with contracts, each of which answers one question about it.

use vouch_acsl::Contracts;
use vouch_programs::{
    Location, LocationId, Operator, Program, Sign, Statement, Target, Value, Violation,
};

/// The runs whose arguments point at no more bytes. They make the same choices as the program's.
pub fn with_small_objects(original: &Program, bytes: u128) -> Option<Program> {
    let mut program = original.clone();
    for (index, location) in original.locations.iter().enumerate() {
        if let [edge] = &location.edges[..]
            && let Statement::Allocate { pointer, size, .. } = edge.statement
            && Contracts::makes_arguments(&original.variable(pointer).name)
            && original.terms.as_constant(size).is_none()
        {
            let most = program
                .terms
                .constant(Value::bits(program.pointer_bits, bytes));
            let is_small = program
                .terms
                .apply(Operator::LessOrEqual(Sign::Unsigned), &[size, most]);
            let to = LocationId(program.locations.len() as u32);
            let guard = &mut program.locations[index].edges[0];
            (guard.statement, guard.to) = (Statement::Assume(is_small), to);
            program.locations.push(Location {
                name: None,
                ..location.clone()
            });
        }
    }
    (program.locations.len() > original.locations.len()).then_some(program)
}

/// The program that is unsafe if some arguments satisfy this function's preconditions.
pub fn up_to_call(program: &Program, contracts: &Contracts, index: usize) -> Program {
    let mut program = program.clone();
    for location in &mut program.locations {
        let name = location.name.as_deref().unwrap_or_default();
        let allowed = contracts.allows(name);
        if allowed.is_some() || Contracts::begins_main(name) {
            location.edges.clear();
            location.target =
                (allowed == Some(index)).then_some(Target::Violation(Violation::Error));
        }
    }
    program
}
