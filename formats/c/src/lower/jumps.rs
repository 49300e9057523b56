//! The ways into and out of scopes. Their edges are made when the whole function is known.

use std::mem;

use vouch_programs::{LocationId, Position, Role, Sort, Statement};

use super::scopes::{Frame, Local, Mark};
use super::{Lowered, Lowering, START};

pub struct Jump {
    from: LocationId,
    mark: Mark,
    to: LocationId,
    at: Position,
}

/// The locals of a scope that need an edge, each with its index, so that no jump looks at the rest.
#[derive(Default)]
struct Duties {
    on_entry: Vec<Local>,
    /// For a jump that stays within the scope.
    arrays: Vec<(usize, Local)>,
    /// Those and the other objects.
    objects: Vec<(usize, Local)>,
    /// Those and the variables that could keep a lost block within reach.
    pointers: Vec<(usize, Local)>,
}

impl Frame {
    /// The points where a jump leaves scopes, from the inside out, and those where it enters
    /// scopes. Both end with a point in the scope that it stays within.
    fn route(&self, jump: &Jump) -> [Vec<Mark>; 2] {
        let mut ends = [jump.mark, self.marks[&jump.to]];
        let mut route = ends.map(|end| vec![end]);
        while ends[0].scope != ends[1].scope {
            let [from, to] = ends.map(|end| self.scopes[end.scope].depth);
            let deeper = usize::from(to > from);
            ends[deeper] = self.scopes[ends[deeper].scope].parent;
            route[deeper].push(ends[deeper]);
        }
        route
    }
}

impl Lowering<'_> {
    pub(super) fn jump_from(&mut self, from: LocationId, mark: Mark, to: LocationId) {
        let at = self.at;
        self.frame.jumps.push(Jump { from, mark, to, at });
    }

    /// What follows is not reached from here.
    pub(super) fn jump(&mut self, to: LocationId) {
        self.jump_from(self.cursor, self.frame.mark(), to);
        self.cursor = self.location();
    }

    /// Makes the edges of all the function's jumps.
    pub(super) fn resolve_jumps(&mut self) -> Lowered {
        let jumps = mem::take(&mut self.frame.jumps);
        self.note_passed_declarations(&jumps);
        let duties = Vec::from_iter(self.frame.scopes.iter().map(|it| self.duties(&it.locals)));
        for jump in &jumps {
            (self.cursor, self.at) = (jump.from, jump.at);
            self.check_size()?;
            let [left, entered] = self.frame.route(jump);
            let (returns, is_start) = (
                jump.to == self.frame.return_to,
                self.frame.procedure == START,
            );
            // Nothing sees the locals once the run has ended, unless it looks for leaks.
            if !returns || !is_start || self.tracks_leaks() {
                // The end of an activation takes its variables with it.
                let clears = self.tracks_leaks() && (!returns || is_start);
                for mark in left {
                    self.leave(
                        &duties[mark.scope],
                        mark,
                        entered[entered.len() - 1],
                        clears,
                    );
                }
            }
            for mark in entered.iter().rev().skip(1) {
                self.enter(&duties[mark.scope]);
            }
            self.link(jump.to);
        }
        Ok(())
    }

    fn note_passed_declarations(&mut self, jumps: &[Jump]) {
        let mut passed = Vec::new();
        for jump in jumps {
            let [left, entered] = self.frame.route(jump);
            let common = left[left.len() - 1];
            for Mark { scope, declared } in entered {
                let first = if scope == common.scope {
                    common.declared
                } else {
                    0
                };
                passed.extend((first < declared).then_some((scope, first, declared)));
            }
        }
        passed.sort_unstable();
        let mut noted = vec![0; self.frame.scopes.len()];
        for (scope, first, end) in passed {
            for index in first.max(noted[scope])..end {
                match &mut self.frame.scopes[scope].locals[index] {
                    Local::Variable { is_passed, .. } => *is_passed = true,
                    &mut Local::Object { pointer, .. } => {
                        let pointer = self.read_variable(pointer);
                        self.note_unset(pointer);
                    }
                    // clang refuses a jump past an array of variable length.
                    Local::Temporary(_) | Local::Array(_) => {}
                }
                noted[scope] = index + 1;
            }
        }
    }

    fn duties(&self, locals: &[Local]) -> Duties {
        let mut duties = Duties::default();
        for (index, &local) in locals.iter().enumerate() {
            let is_array = matches!(local, Local::Array(_));
            let is_object = matches!(local, Local::Object { .. });
            let is_pointer = matches!(local, Local::Variable { id, .. } | Local::Temporary(id)
                if matches!(self.program.variable(id).sort, Sort::Pointer(_)));
            let is_passed = matches!(local, Local::Variable { is_passed, .. } if is_passed);
            (duties.on_entry).extend((is_object || is_passed).then_some(local));
            let entry = |is_wanted: bool| is_wanted.then_some((index, local));
            duties.arrays.extend(entry(is_array));
            duties.objects.extend(entry(is_array || is_object));
            (duties.pointers).extend(entry(is_array || is_object || is_pointer));
        }
        duties
    }

    /// From `mark` to the end of its scope, or else to `common` within it.
    fn leave(&mut self, duties: &Duties, mark: Mark, common: Mark, clears: bool) {
        let (locals, first) = match (mark.scope == common.scope, clears) {
            (true, _) => (&duties.arrays, common.declared),
            (false, false) => (&duties.objects, 0),
            (false, true) => (&duties.pointers, 0),
        };
        for &(index, local) in locals.iter().rev().take_while(|it| it.0 >= first) {
            let statement = match local {
                Local::Array(pointer) if index < mark.declared => {
                    Statement::Release(self.read_variable(pointer))
                }
                Local::Object { pointer, .. } => Statement::Release(self.read_variable(pointer)),
                Local::Variable { id, .. } | Local::Temporary(id) => {
                    Statement::Assign(id, self.null())
                }
                Local::Array(_) => continue,
            };
            self.hide(statement);
        }
    }

    fn enter(&mut self, duties: &Duties) {
        for &local in &duties.on_entry {
            match local {
                Local::Variable { id, .. } => self.leave_unset(id, Role::Hidden),
                Local::Object { pointer, size } => {
                    let size = self.word(size);
                    self.create(pointer, size);
                }
                _ => {}
            }
        }
    }
}
