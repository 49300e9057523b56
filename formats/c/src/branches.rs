//! Naming a program's branches, and claiming that some are never taken.
//!
//! A name stands for every edge that fits it, and is looked up before anything is pruned or
//! inlined. So a claim may cover more than its author meant, but never less.

use std::collections::BTreeSet;
use std::fmt;

use rustc_hash::FxHashMap;
use vouch_programs::{Edge, Location, LocationId, Program, Role, Statement, Target, Violation};
use vouch_source::printable;
use vouch_source::{Error, Place};

use super::specification::between;
use super::{Options, Specification};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Branch {
    /// The way into this function.
    Entry(String),
    /// One way out of a condition.
    Way {
        function: String,
        line: u32,
        column: u32,
        /// Without blanks. It tells apart the conditions of a macro, or the operands of `&&`.
        condition: String,
        holds: bool,
    },
}

impl Branch {
    /// The name of an edge that leaves `from`, if it is a branch.
    pub fn of(program: &Program, from: &Location, edge: &Edge) -> Option<Branch> {
        let Role::Branch(condition, holds) = &edge.role else {
            return None;
        };
        Some(Branch::Way {
            function: program.procedure(from.procedure).name.clone(),
            line: edge.position.line,
            column: edge.position.column,
            condition: packed(&printable(condition)),
            holds: *holds,
        })
    }

    /// The line of a property file that forbids it.
    pub fn as_property(&self) -> String {
        format!("CHECK( init(main()), LTL(G ! {self}) )\n")
    }

    /// Reads such a line's formula, without blanks.
    pub(super) fn parse(formula: &str) -> Option<Branch> {
        if let Some(function) = between(formula, "G!enter(", "())") {
            return Some(Branch::Entry(function.to_owned()));
        }
        let (place, rest) = between(formula, "G!branch(", ")")?.split_once('"')?;
        let (condition, holds) = rest.rsplit_once("\"is")?;
        let (function, numbers) = place.split_once(':')?;
        let (line, column) = numbers.split_once(':')?;
        Some(Branch::Way {
            function: function.to_owned(),
            line: line.parse().ok()?,
            column: column.parse().ok()?,
            condition: condition.to_owned(),
            holds: holds.parse().ok()?,
        })
    }
}

impl fmt::Display for Branch {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Branch::Entry(function) => write!(out, "enter({function}())"),
            Branch::Way {
                function,
                line,
                column,
                condition,
                holds,
            } => write!(
                out,
                "branch({function}:{line}:{column} \"{condition}\" is {holds})"
            ),
        }
    }
}

pub(super) fn packed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Leads the branches that are claimed to be unreachable to a violation.
pub(super) fn forbid(program: &mut Program, options: &Options) -> Result<(), Error> {
    let Specification::Unreachable(branches) = &options.specification else {
        return Ok(());
    };
    let branches = match options.is_version_1 {
        true => &renamed(program, branches),
        false => branches,
    };
    let mut found: FxHashMap<&Branch, bool> = branches.iter().map(|it| (it, false)).collect();
    let mut is_claimed = |branch: Branch| found.get_mut(&branch).map(|it| *it = true).is_some();
    for from in 0..program.locations.len() {
        for index in 0..program.locations[from].edges.len() {
            let location = &program.locations[from];
            if Branch::of(program, location, &location.edges[index]).is_some_and(&mut is_claimed) {
                lead_to_violation(program, from, index);
            }
        }
    }
    for procedure in program.procedures.clone() {
        if is_claimed(Branch::Entry(procedure.name)) {
            let entry = &mut program.locations[procedure.entry.index()];
            entry.edges = vec![Edge {
                statement: Statement::Skip,
                to: procedure.exit,
                position: entry.position,
                role: Role::Hidden,
            }];
            lead_to_violation(program, procedure.entry.index(), 0);
        }
    }
    match branches.iter().find(|branch| !found[branch]) {
        Some(branch) => {
            let cause = format!("the property names {branch}, which the program does not have");
            Err(Error::new(Place::Whole, printable(&cause)))
        }
        None => Ok(()),
    }
}

/// Version 1 expanded macros with other headers, and counted a condition's brackets in its column.
/// So a name that fits nothing stands for those that differ from it in one of these.
fn renamed(program: &Program, claimed: &[Branch]) -> Vec<Branch> {
    let edges = program
        .locations
        .iter()
        .flat_map(|from| from.edges.iter().map(move |edge| (from, edge)));
    let all = BTreeSet::from_iter(edges.filter_map(|(from, edge)| Branch::of(program, from, edge)));
    let is_like = |a: &Branch, b: &Branch| match (a, b) {
        (
            Branch::Way {
                function,
                line,
                column,
                condition,
                holds,
            },
            Branch::Way {
                function: f,
                line: l,
                column: c,
                condition: text,
                holds: h,
            },
        ) => (function, line, holds) == (f, l, h) && (column == c || condition == text),
        _ => false,
    };
    let meanings = claimed.iter().flat_map(|branch| {
        let like = Vec::from_iter(
            all.iter()
                .filter(|it| !all.contains(branch) && is_like(branch, it)),
        );
        if like.is_empty() { vec![branch] } else { like }
    });
    meanings.cloned().collect()
}

fn lead_to_violation(program: &mut Program, from: usize, index: usize) {
    let to = LocationId(program.locations.len() as u32);
    let location = &mut program.locations[from];
    location.edges[index].to = to;
    let violation = Location {
        name: None,
        procedure: location.procedure,
        position: location.edges[index].position,
        edges: Vec::new(),
        target: Some(Target::Violation(Violation::Error)),
    };
    program.locations.push(violation);
}
