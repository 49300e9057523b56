//! The order in which locations are executed, so that paths meet before they go on.

use vouch_programs::{Component, LocationId, ProcedureId, Program, Statement, VariableId};

use super::memory::Abstinence;
use crate::lookup::locals;

/// A turn of a location. A loop's head has a second one after its body, for the runs that return.
#[derive(Clone, Copy)]
pub struct Turn {
    pub location: LocationId,
    pub is_repeat: bool,
}

/// What is worked out once for a program.
pub struct Layout<'a> {
    pub program: &'a Program,
    pub locals: Vec<Vec<VariableId>>,
    pub(super) abstinence: Abstinence,
    pub turns: Vec<Turn>,
    /// By location, its turn.
    pub first: Vec<usize>,
    /// By loop head, its second turn.
    pub repeat: Vec<Option<usize>>,
    /// By location, the target that every run from there goes straight to.
    pub(super) doom: Vec<Option<LocationId>>,
}

impl<'a> Layout<'a> {
    pub fn new(program: &'a Program) -> Layout<'a> {
        let count = program.locations.len();
        let mut layout = Layout {
            program,
            locals: locals(program),
            abstinence: Abstinence::of(program),
            turns: Vec::new(),
            first: vec![usize::MAX; count],
            repeat: vec![None; count],
            doom: vec![None; count],
        };
        for (procedure, index) in program.procedures.iter().zip(0..) {
            // The exit is last, so that a call has been executed in full when it returns.
            let mut components = program.components(ProcedureId(index));
            components.sort_by_key(|component| *component == Component::Location(procedure.exit));
            layout.place(&components);
            assert!(layout.repeat[procedure.entry.index()].is_none());
            assert!(program.location(procedure.exit).edges.is_empty());
        }
        for &Turn { location: at, .. } in layout.turns.iter().rev() {
            let location = program.location(at);
            layout.doom[at.index()] = match &location.edges[..] {
                _ if location.target.is_some() => Some(at),
                [edge] if matches!(edge.statement, Statement::Skip | Statement::Assign(..)) => {
                    layout.doom[edge.to.index()]
                }
                _ => None,
            };
        }
        layout
    }

    fn place(&mut self, components: &[Component]) {
        for component in components {
            let (&Component::Location(location) | &Component::Loop { head: location, .. }) =
                component;
            self.first[location.index()] = self.turns.len();
            self.turns.push(Turn {
                location,
                is_repeat: false,
            });
            if let Component::Loop { body, .. } = component {
                self.place(body);
                self.repeat[location.index()] = Some(self.turns.len());
                self.turns.push(Turn {
                    location,
                    is_repeat: true,
                });
            }
        }
    }

    /// The turn that an edge leads to. It is always a later one.
    pub fn turn(&self, from: LocationId, to: LocationId) -> usize {
        match self.first[to.index()] {
            later if later > self.first[from.index()] => later,
            _ => self.repeat[to.index()].expect("only a loop's head has edges from behind"),
        }
    }
}
