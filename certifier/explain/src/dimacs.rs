//! Exporting obligations for other solvers.

use std::fs;
use std::path::Path;

use varisat::{CnfFormula, ExtendFormula};
use vouch_certify_circuits::Obligation;
use vouch_prover::{Encoder, Graph};
use vouch_source::{Error, Place};
use vouch_system::write_atomically;

/// Writes `NAME.cnf` for each obligation, unsatisfiable exactly when it is valid. The formulas
/// are hashed, but owe nothing else to the prover.
pub fn export(graph: &Graph, obligations: &[Obligation], folder: &Path) -> Result<(), Error> {
    fs::create_dir_all(folder).map_err(|error| {
        Error::new(Place::Whole, format!("cannot create the folder: {error}"))
            .in_file(folder.display())
    })?;
    for Obligation {
        name,
        hypotheses,
        goals,
        ..
    } in obligations
    {
        let goals = goals.iter().map(|&(_, goal)| goal);
        let readers = graph.readers(hypotheses.iter().copied().chain(goals.clone()));
        let mut encoder = Encoder::new(graph, &readers, CnfFormula::new());
        for &hypothesis in hypotheses {
            let holds = encoder.literal(hypothesis);
            encoder.sink.add_clause(&[holds]);
        }
        let some_goal_fails: Vec<_> = goals.map(|goal| encoder.literal(!goal)).collect();
        encoder.sink.add_clause(&some_goal_fails);
        write_atomically(&folder.join(format!("{name}.cnf")), |mut out| {
            writeln!(
                out,
                "c unsatisfiable if and only if the obligation {name} holds"
            )?;
            varisat::dimacs::write_dimacs(&mut out, &encoder.sink)
        })?;
    }
    Ok(())
}
