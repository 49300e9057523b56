//! What there is to cover. As with gcc, that leaves out what a constant or a jump cuts off.

use std::collections::{BTreeMap, BTreeSet};

use vouch_c::{Branch, Specification};
use vouch_program_engines::concolic::{Way, reachable};
use vouch_programs::{Edge, LocationId, Position, Procedure, ProcedureId, Program, Role};

pub struct Outline {
    /// In order.
    pub functions: Vec<ProcedureId>,
    /// Where the steps start that the source shows.
    pub steps: Vec<(LocationId, Position)>,
    /// The ways into functions and out of conditions.
    pub branches: BTreeMap<Branch, Vec<Way>>,
}

impl Outline {
    pub fn of(program: &Program, specification: &Specification, has_driver: bool) -> Outline {
        let functions = tested_functions(program, specification, has_driver);
        let entries = functions.iter().map(|&id| program.procedure(id).entry);
        let (mut steps, mut branches) = (Vec::new(), BTreeMap::<_, Vec<Way>>::new());
        for way @ (from, index) in reachable(program, entries, |_| true) {
            let location = program.location(from);
            if functions.binary_search(&location.procedure).is_err() {
                continue;
            }
            let (edge, function) = (
                &location.edges[index],
                program.procedure(location.procedure),
            );
            if from == function.entry {
                let entry = Branch::Entry(function.name.clone());
                branches.entry(entry).or_default().push(way);
            }
            if !is_written_in(program, function, edge) {
                continue;
            }
            match Branch::of(program, location, edge) {
                Some(_) if location.edges.len() == 1 => continue,
                Some(branch) => branches.entry(branch).or_default().push(way),
                None => {}
            }
            // A switch's last edge is the one that has its line.
            if index + 1 == location.edges.len() {
                steps.push((from, edge.position));
            }
        }
        Outline {
            functions,
            steps,
            branches,
        }
    }
}

/// With a driver, which is file 0, only the functions that it leads to count.
fn tested_functions(
    program: &Program,
    specification: &Specification,
    has_driver: bool,
) -> Vec<ProcedureId> {
    let start = reachable(program, [program.procedure(program.start).entry], |_| true);
    let called: BTreeSet<_> = (start.iter().map(|way| program.location(way.0).procedure)).collect();
    let is_tested = |id: &ProcedureId| {
        let procedure = program.procedure(*id);
        let Position { file, line, .. } = program.location(procedure.entry).position;
        let is_error_function = match specification {
            Specification::UnreachCall(name) => procedure.name == *name,
            _ => matches!(&*procedure.name, "reach_error" | "__VERIFIER_error"),
        };
        line > 0 && !is_error_function && (!has_driver || file > 0 && called.contains(id))
    };
    let all = (0..program.procedures.len() as u32).map(ProcedureId);
    all.filter(is_tested).collect()
}

/// Static objects are initialised in main, from lines that are not its own.
fn is_written_in(program: &Program, function: &Procedure, edge: &Edge) -> bool {
    let [first, last] = [function.entry, function.exit].map(|end| program.location(end).position);
    !matches!(edge.role, Role::Hidden | Role::Lap)
        && edge.position.file == first.file
        && (first.line..=last.line).contains(&edge.position.line)
}
