//! The lifetimes of locals and temporaries.
//!
//! Each block and each full expression is a scope. Every way into or out of one is a [`Jump`],
//! whose edges are made when the whole function is known.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::switches::Switch;
use super::{Lowered, Lowering, START, Typed};
use crate::program::c::types::Type;
use crate::program::{
    LocationId, Origin, Position, ProcedureId, Sort, Statement, TermId, VariableId,
};

/// The function that is being lowered.
pub struct Frame {
    pub procedure: ProcedureId,
    pub function: String,
    /// Whether this is a function's code, and not an initialiser of what has static storage.
    pub is_code: bool,
    pub result: Type,
    pub return_to: LocationId,
    pub break_to: Option<LocationId>,
    pub continue_to: Option<LocationId>,
    pub switch: Option<Switch>,
    /// Each label's location, and where it was first mentioned.
    pub labels: BTreeMap<String, (LocationId, Position)>,
    /// How many labels have been passed.
    pub labels_passed: usize,
    pub open_loops: usize,
    /// The variables that lead to the blocks from `alloca`, and whether each heads a list.
    pub allocas: Vec<(VariableId, bool)>,
    scopes: Vec<Scope>,
    scope: usize,
    marks: FxHashMap<LocationId, Mark>,
    jumps: Vec<Jump>,
}

#[derive(Default)]
struct Scope {
    parent: Mark,
    depth: usize,
    is_block: bool,
    labels_before: usize,
    locals: Vec<Local>,
}

/// A point in a scope, after this many of its locals.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    scope: usize,
    declared: usize,
}

#[derive(Clone, Copy)]
pub enum Local {
    /// If a jump passes its declaration, it is arbitrary from the start of its scope.
    Variable {
        id: VariableId,
        is_passed: bool,
    },
    Temporary(VariableId),
    /// It lives from the start of its scope.
    Object {
        pointer: VariableId,
        size: u64,
    },
    /// An array of variable length, which lives from its declaration.
    Array(VariableId),
    /// The length of such an array's type is computed here.
    Length,
}

struct Jump {
    from: LocationId,
    mark: Mark,
    to: LocationId,
    at: Position,
}

impl Frame {
    /// `function` is empty at file scope.
    pub fn startup(function: &str) -> Frame {
        Frame {
            is_code: false,
            ..Frame::new(START, function)
        }
    }

    pub fn new(procedure: ProcedureId, function: &str) -> Frame {
        Frame {
            procedure,
            function: function.to_owned(),
            is_code: true,
            result: Type::Void,
            return_to: LocationId(0),
            break_to: None,
            continue_to: None,
            switch: None,
            labels: BTreeMap::new(),
            labels_passed: 0,
            open_loops: 0,
            allocas: Vec::new(),
            scopes: vec![Scope::default()],
            scope: 0,
            marks: FxHashMap::default(),
            jumps: Vec::new(),
        }
    }

    /// Whether this is the function's own block, which is within the scope of its parameters.
    pub fn is_top_level(&self) -> bool {
        self.scopes[self.scope].depth <= 2
    }

    /// Whether a `goto` may come back to here without leaving the scope.
    pub fn may_repeat(&self) -> bool {
        self.labels_passed > self.scopes[self.scope].labels_before
    }

    pub fn mark(&self) -> Mark {
        let (scope, declared) = (self.scope, self.scopes[self.scope].locals.len());
        Mark { scope, declared }
    }

    /// Makes a location one that can be jumped to, at this point of the current scope.
    pub fn place(&mut self, location: LocationId) {
        self.marks.insert(location, self.mark());
    }

    pub fn is_placed(&self, location: LocationId) -> bool {
        self.marks.contains_key(&location)
    }

    pub fn declare(&mut self, local: Local) {
        self.scopes[self.scope].locals.push(local);
    }

    /// Declares in the innermost block, even from within an expression.
    pub fn declare_in_block(&mut self, local: Local) {
        let mut scope = self.scope;
        while scope > 0 && !self.scopes[scope].is_block {
            scope = self.scopes[scope].parent.scope;
        }
        self.scopes[scope].locals.push(local);
    }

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
    pub(super) fn destination(&mut self) -> LocationId {
        let location = self.location();
        self.frame.place(location);
        location
    }

    pub(super) fn jump_from(&mut self, from: LocationId, mark: Mark, to: LocationId) {
        let at = self.at;
        self.frame.jumps.push(Jump { from, mark, to, at });
    }

    /// What follows is not reached from here.
    pub(super) fn jump(&mut self, to: LocationId) {
        self.jump_from(self.cursor, self.frame.mark(), to);
        self.cursor = self.location();
    }

    fn change_scope(&mut self, scope: usize) {
        let mark = self.frame.mark();
        self.frame.scope = scope;
        let to = self.destination();
        self.jump_from(self.cursor, mark, to);
        self.cursor = to;
    }

    fn scoped<T>(
        &mut self,
        is_block: bool,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        let parent = self.frame.mark();
        self.frame.scopes.push(Scope {
            parent,
            depth: self.frame.scopes[parent.scope].depth + 1,
            is_block,
            labels_before: self.frame.labels_passed,
            locals: Vec::new(),
        });
        self.change_scope(self.frame.scopes.len() - 1);
        let result = lower(self)?;
        self.change_scope(parent.scope);
        Ok(result)
    }

    pub(super) fn block<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        self.names.enter();
        let result = self.scoped(true, lower)?;
        self.names.leave();
        Ok(result)
    }

    pub(super) fn full_expression<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        self.scoped(false, lower)
    }

    /// A copy that lasts as long as the scope at `mark`.
    pub(super) fn save_in(&mut self, mark: Mark, value: Typed) -> Lowered<Typed> {
        let inner = std::mem::replace(&mut self.frame.scope, mark.scope);
        let copy = self.save(value)?;
        self.frame.scope = inner;
        Ok(copy)
    }

    pub(super) fn allocate_local(&mut self, pointer: VariableId, size: TermId) {
        self.hide(Statement::Allocate {
            pointer,
            size,
            on_heap: false,
            zeroed: false,
        });
    }

    /// Makes the edges of all the function's jumps.
    pub(super) fn resolve_jumps(&mut self) -> Lowered {
        let jumps = std::mem::take(&mut self.frame.jumps);
        for jump in &jumps {
            self.at = jump.at;
            self.note_passed_declarations(jump)?;
        }
        for jump in &jumps {
            (self.cursor, self.at) = (jump.from, jump.at);
            self.check_size()?;
            let [left, entered] = self.frame.route(jump);
            // Nothing sees the locals once the run has ended, unless it looks for leaks.
            if jump.to != self.frame.return_to
                || self.frame.procedure != START
                || self.tracks_leaks()
            {
                self.leave(&left, entered[entered.len() - 1], jump.to);
            }
            for mark in entered.iter().rev().skip(1) {
                self.enter(mark.scope);
            }
            self.link(jump.to);
        }
        Ok(())
    }

    fn note_passed_declarations(&mut self, jump: &Jump) -> Lowered {
        let [left, entered] = self.frame.route(jump);
        let common = left[left.len() - 1];
        for mark in entered {
            let first = if mark.scope == common.scope {
                common.declared
            } else {
                0
            };
            for index in first..mark.declared {
                match &mut self.frame.scopes[mark.scope].locals[index] {
                    Local::Variable { is_passed, .. } => *is_passed = true,
                    Local::Array(_) | Local::Length => {
                        return self
                            .invalid("a jump leads into the scope of an array of variable length");
                    }
                    Local::Temporary(_) | Local::Object { .. } => {}
                }
            }
        }
        Ok(())
    }

    fn leave(&mut self, left: &[Mark], common: Mark, to: LocationId) {
        // The end of an activation takes its variables with it.
        let clears =
            self.tracks_leaks() && (to != self.frame.return_to || self.frame.procedure == START);
        for mark in left {
            let is_left = mark.scope != common.scope;
            let all = self.frame.scopes[mark.scope].locals.len();
            for index in (if is_left {
                0..all
            } else {
                common.declared..mark.declared
            })
            .rev()
            {
                let pointer = match self.frame.scopes[mark.scope].locals[index] {
                    Local::Array(pointer) if index < mark.declared => pointer,
                    Local::Object { pointer, .. } if is_left => pointer,
                    Local::Variable { id, .. } | Local::Temporary(id) if is_left && clears => {
                        if matches!(self.program.variable(id).sort, Sort::Pointer(_)) {
                            let null = self.null();
                            self.hide(Statement::Assign(id, null));
                        }
                        continue;
                    }
                    _ => continue,
                };
                let pointer = self.read_variable(pointer);
                self.hide(Statement::Release(pointer));
            }
        }
    }

    fn enter(&mut self, scope: usize) {
        for local in self.frame.scopes[scope].locals.clone() {
            match local {
                Local::Variable {
                    id,
                    is_passed: true,
                } => {
                    self.hide(Statement::Havoc(id, Origin::Uninitialised));
                }
                Local::Object { pointer, size } => {
                    let size = self.word(size);
                    self.allocate_local(pointer, size);
                }
                _ => {}
            }
        }
    }
}
