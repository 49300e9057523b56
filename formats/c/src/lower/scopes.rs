//! The lifetimes of locals and temporaries.
//!
//! Each block and each full expression is a scope. Every way into or out of one is a [`Jump`].

use rustc_hash::FxHashMap;
use vouch_programs::{LocationId, ProcedureId, VariableId};

use super::jumps::Jump;
use super::switches::Switch;
use super::{Lowered, Lowering, START, Typed};
use crate::tree::Id;
use crate::types::Type;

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
    pub labels: FxHashMap<Id, LocationId>,
    /// The parameter that points at the variable arguments.
    pub variable_arguments: Option<VariableId>,
    /// Whether this call is the one whose `assigns` clause is being watched.
    pub is_watched: Option<VariableId>,
    /// How many labels have been passed.
    pub labels_passed: usize,
    pub open_loops: usize,
    /// The variables that lead to the blocks from `alloca`, and whether each heads a list.
    pub allocas: Vec<(VariableId, bool)>,
    /// How many `goto`s have been passed.
    pub gotos_passed: usize,
    pub scopes: Vec<Scope>,
    scope: usize,
    pub marks: FxHashMap<LocationId, Mark>,
    pub jumps: Vec<Jump>,
}

#[derive(Default)]
pub struct Scope {
    pub parent: Mark,
    pub depth: usize,
    is_block: bool,
    labels_before: usize,
    pub locals: Vec<Local>,
}

/// A point in a scope, after this many of its locals.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    pub scope: usize,
    pub declared: usize,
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
            labels: FxHashMap::default(),
            variable_arguments: None,
            is_watched: None,
            labels_passed: 0,
            gotos_passed: 0,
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
}

impl Lowering<'_> {
    pub(super) fn destination(&mut self) -> LocationId {
        let location = self.location();
        self.frame.place(location);
        location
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
}
