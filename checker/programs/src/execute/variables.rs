//! The variables of all activations. Each has one slot, which a call saves and a return restores.

use std::mem;

use vouch_formats::program::{ProcedureId, Program, Value, VariableId};

/// Which variables belong where.
pub(super) struct Scopes {
    /// By procedure.
    locals: Vec<Vec<VariableId>>,
    globals: Vec<VariableId>,
}

impl Scopes {
    pub fn of(program: &Program) -> Scopes {
        let mut locals = vec![Vec::new(); program.procedures.len()];
        let mut globals = Vec::new();
        for (variable, id) in program.variables.iter().zip((0..).map(VariableId)) {
            match variable.procedure {
                Some(procedure) => locals[procedure.index()].push(id),
                None => globals.push(id),
            }
        }
        Scopes { locals, globals }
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

pub(super) struct Variables<'r> {
    scopes: &'r Scopes,
    slots: Vec<Slot>,
    /// What the open calls have displaced.
    saved: Vec<Slot>,
    /// The parameters and globals as each open call found them.
    old: Vec<(VariableId, Value)>,
    /// Where each open call's part of `old` begins.
    old_starts: Vec<usize>,
}

impl<'r> Variables<'r> {
    pub fn new(program: &Program, scopes: &'r Scopes) -> Self {
        let zeros = (program.variables.iter()).map(|variable| Value::zero(variable.sort).into());
        Variables {
            scopes,
            slots: zeros.collect(),
            saved: Vec::new(),
            old: Vec::new(),
            old_starts: Vec::new(),
        }
    }

    pub fn slot(&self, variable: VariableId) -> &Slot {
        &self.slots[variable.index()]
    }

    pub fn get(&self, variable: VariableId) -> &Value {
        &self.slot(variable).value
    }

    pub fn set(&mut self, variable: VariableId, slot: impl Into<Slot>) {
        self.slots[variable.index()] = slot.into();
    }

    pub fn old(&self, variable: VariableId) -> Value {
        let innermost = &self.old[self.old_starts.last().copied().unwrap_or(0)..];
        match innermost.iter().find(|(id, _)| *id == variable) {
            Some((_, value)) => value.clone(),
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
        for (parameter, value) in parameters {
            self.old.push((parameter, value.clone()));
            self.set(parameter, value);
        }
        for &global in &self.scopes.globals {
            self.old.push((global, self.get(global).clone()));
        }
    }

    pub fn leave(&mut self, procedure: ProcedureId) {
        let locals = &self.scopes.locals[procedure.index()];
        let saved = self.saved.drain(self.saved.len() - locals.len()..);
        for (local, slot) in locals.iter().zip(saved) {
            self.slots[local.index()] = slot;
        }
        self.old.truncate(self.old_starts.pop().unwrap_or(0));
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
