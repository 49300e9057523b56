//! The variables of all activations. Each has one slot, which a call saves and a return restores.
//!
//! What a global was when a call began is kept only once the call changes it, so a call does not
//! pay for the globals that it leaves alone.

use std::mem;

use vouch_programs::{ProcedureId, Program, Value, VariableId};

/// The [`Variables::kept_at`] of a local, which no depth reaches.
const LOCAL: usize = usize::MAX;

/// The locals of each procedure.
pub(super) struct Scopes {
    locals: Vec<Vec<VariableId>>,
}

impl Scopes {
    pub fn of(program: &Program) -> Scopes {
        let mut locals = vec![Vec::new(); program.procedures.len()];
        for (variable, id) in program.variables.iter().zip((0..).map(VariableId)) {
            if let Some(procedure) = variable.procedure {
                locals[procedure.index()].push(id);
            }
        }
        Scopes { locals }
    }
}

#[derive(Clone)]
pub(super) struct Slot {
    pub value: Value,
    /// The uninitialised variable that the value comes from.
    pub uninitialised: Option<VariableId>,
}

impl From<Value> for Slot {
    fn from(value: Value) -> Slot {
        Slot {
            value,
            uninitialised: None,
        }
    }
}

/// A variable as a call found it.
struct Old {
    variable: VariableId,
    value: Value,
    /// What [`Variables::kept_at`] said before.
    kept_at: usize,
}

pub(super) struct Variables<'r> {
    scopes: &'r Scopes,
    slots: Vec<Slot>,
    /// What the open calls have displaced.
    saved: Vec<Slot>,
    /// For each open call, its parameters and the globals that it has changed.
    old: Vec<Old>,
    /// Where each open call's part of `old` begins.
    old_starts: Vec<usize>,
    /// For each global, the depth of the innermost call whose part of `old` has it, or else 0.
    kept_at: Vec<usize>,
}

impl<'r> Variables<'r> {
    pub fn new(program: &Program, scopes: &'r Scopes) -> Self {
        let zeros = (program.variables.iter()).map(|variable| Value::zero(variable.sort).into());
        let kept_at = (program.variables.iter()).map(|it| it.procedure.map_or(0, |_| LOCAL));
        Variables {
            scopes,
            slots: zeros.collect(),
            saved: Vec::new(),
            old: Vec::new(),
            old_starts: Vec::new(),
            kept_at: kept_at.collect(),
        }
    }

    pub fn slot(&self, variable: VariableId) -> &Slot {
        &self.slots[variable.index()]
    }

    pub fn get(&self, variable: VariableId) -> &Value {
        &self.slot(variable).value
    }

    pub fn set(&mut self, variable: VariableId, slot: impl Into<Slot>) {
        let before = mem::replace(&mut self.slots[variable.index()], slot.into());
        let (kept_at, depth) = (&mut self.kept_at[variable.index()], self.old_starts.len());
        if *kept_at < depth {
            self.old.push(Old {
                variable,
                value: before.value,
                kept_at: mem::replace(kept_at, depth),
            });
        }
    }

    /// A parameter or a global as the innermost call found it. Anything else is zero.
    pub fn old(&self, variable: VariableId) -> Value {
        if self.kept_at[variable.index()] < self.old_starts.len() {
            return self.get(variable).clone();
        }
        let innermost = &self.old[self.old_starts.last().copied().unwrap_or(0)..];
        match innermost.iter().find(|old| old.variable == variable) {
            Some(old) => old.value.clone(),
            None => Value::zero(self.get(variable).sort()),
        }
    }

    pub fn enter(
        &mut self,
        procedure: ProcedureId,
        parameters: impl Iterator<Item = (VariableId, Value)>,
    ) {
        for local in &self.scopes.locals[procedure.index()] {
            let slot = &mut self.slots[local.index()];
            let zero = Value::zero(slot.value.sort());
            self.saved.push(mem::replace(slot, zero.into()));
        }
        self.old_starts.push(self.old.len());
        for (variable, value) in parameters {
            self.set(variable, value.clone());
            self.old.push(Old {
                variable,
                value,
                kept_at: LOCAL,
            });
        }
    }

    pub fn leave(&mut self, procedure: ProcedureId) {
        let locals = &self.scopes.locals[procedure.index()];
        let saved = self.saved.drain(self.saved.len() - locals.len()..);
        for (local, slot) in locals.iter().zip(saved) {
            self.slots[local.index()] = slot;
        }
        // The caller has changed what the callee has, and may not have kept it yet.
        let start = self.old_starts.pop().unwrap_or(0);
        let depth = self.old_starts.len();
        let is_dropped = |old: &mut Old| {
            self.kept_at[old.variable.index()] = old.kept_at.max(depth);
            old.kept_at >= depth
        };
        self.old.extract_if(start.., is_dropped).for_each(drop);
    }

    /// How many values are held.
    pub fn count(&self) -> usize {
        self.slots.len() + self.saved.len() + self.old.len() + self.old_starts.len()
    }

    /// The objects that the variables of all activations point into.
    pub fn pointees(&self) -> impl Iterator<Item = u32> {
        (self.slots.iter().chain(&self.saved)).filter_map(|slot| match slot.value {
            Value::Pointer { object, .. } => Some(object),
            _ => None,
        })
    }
}
