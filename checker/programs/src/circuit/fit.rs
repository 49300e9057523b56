//! Whether a program's state at its loop heads is a fixed number of bits.

use rustc_hash::{FxHashMap, FxHashSet};
use vouch_programs::{LocationId, Node, Sort, Statement, VariableId};

use crate::bounded::machine::Code;

/// What the program does that a circuit cannot.
pub fn obstacle(code: &Code) -> Option<&'static str> {
    let (program, terms) = (code.program, &code.program.terms);
    if program.variables.iter().any(|it| it.sort == Sort::Integer) {
        return Some("has unbounded integers");
    }
    let mut sources: FxHashMap<LocationId, Vec<_>> = FxHashMap::default();
    let mut live: Vec<(LocationId, VariableId)> = Vec::new();
    for (location, from) in program.locations.iter().zip((0..).map(LocationId)) {
        for edge in location.edges.iter().filter(|_| code.reaches(from)) {
            match edge.statement {
                Statement::Call { .. } => return Some("makes calls"),
                Statement::Allocate { .. } => return Some("allocates memory"),
                Statement::Store { value, .. } if matches!(terms.sort(value), Sort::Pointer(_)) => {
                    return Some("stores pointers");
                }
                _ => {}
            }
            (sources.entry(edge.to).or_default()).push((from, edge.statement.assigned()));
            for term in terms.cone(edge.statement.terms()) {
                if let Node::Variable(variable, Sort::Pointer(_) | Sort::Float(_)) =
                    *terms.node(term)
                {
                    live.push((from, variable));
                }
            }
        }
    }
    let mut seen = FxHashSet::default();
    while let Some((location, variable)) = live.pop() {
        if code.heads.binary_search(&location).is_ok() {
            return Some("keeps a pointer or a float across a loop");
        } else if seen.insert((location, variable)) {
            let keeping = sources.get(&location).into_iter().flatten();
            let keeping = keeping.filter(|(_, assigned)| *assigned != Some(variable));
            live.extend(keeping.map(|&(from, _)| (from, variable)));
        }
    }
    None
}
