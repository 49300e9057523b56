//! Where a run gets its inputs.

use std::collections::BTreeMap;
use std::slice;

use rustc_hash::FxHashMap;
use vouch_programs::{Operator, Sort, Value, VariableId};

use super::externals::{self, External};
use super::symbols::Values;
use crate::execute::{Choices, RandomChoices};

/// In steps. Most runs get about a millisecond, so that many are made.
pub const SHORT_RUN: u64 = 1 << 15;
/// Inputs from the model checker are known to lead somewhere new, so they get about a second.
pub const LISTED_RUN: u64 = 1 << 25;

/// The most bytes in an object whose size is computed.
pub fn largest_size(on_heap: bool) -> i128 {
    if on_heap { 1 << 28 } else { 1 << 20 }
}

/// All that determines a run.
#[derive(Clone, Default)]
pub struct Plan {
    /// The first inputs, in order. The model checker gives a float as its bits.
    pub listed: Vec<Value>,
    pub values: Values,
    /// The seed for all other inputs, which are zero without one.
    pub seed: Option<u64>,
    /// Whether what is uninitialised is random too.
    pub draws_uninitialised: bool,
    /// The work at which the run is cut off.
    pub limit: u64,
}

/// A run's uninitialised values, in a form that holds for the inlined program too.
#[derive(Clone, Debug, Default)]
pub struct Garbage {
    /// Those that are not zero, by how many came before.
    pub variables: BTreeMap<u64, Value>,
    pub memory: BTreeMap<(u32, u64), u8>,
}

pub struct Supply<'a> {
    plan: &'a Plan,
    listed: slice::Iter<'a, Value>,
    random_choices: &'a mut RandomChoices,
    reads: FxHashMap<VariableId, u32>,
    declarations: u64,
    pub garbage: Garbage,
}

impl<'a> Supply<'a> {
    pub fn new(plan: &'a Plan, random_choices: &'a mut RandomChoices) -> Self {
        random_choices.start_run_from(plan.seed.unwrap_or(0));
        Supply {
            plan,
            listed: plan.listed.iter(),
            random_choices,
            reads: FxHashMap::default(),
            declarations: 0,
            garbage: Garbage::default(),
        }
    }

    fn value(&mut self, variable: VariableId, sort: Sort, is_drawn: bool) -> Value {
        let earlier = self.reads.entry(variable).or_default();
        let planned = self.plan.values.get(&(variable, *earlier));
        *earlier = earlier.saturating_add(1);
        // It draws in any case, so that a planned value does not shift the later ones.
        let drawn = is_drawn.then(|| self.random_choices.input(variable, sort));
        (planned.cloned().or(drawn)).unwrap_or_else(|| Value::zero(sort))
    }
}

impl Choices for Supply<'_> {
    fn input(&mut self, variable: VariableId, sort: Sort) -> Value {
        let value = self.value(variable, sort, self.plan.seed.is_some());
        match (self.listed.next(), sort) {
            (Some(bits @ Value::Bits { .. }), Sort::Float(_)) => reinterpreted(bits),
            (listed, _) => listed.cloned().unwrap_or(value),
        }
    }

    fn uninitialised(&mut self, variable: VariableId, _: u64, sort: Sort) -> Value {
        let value = self.value(variable, sort, self.plan.draws_uninitialised);
        if value != Value::zero(sort) {
            (self.garbage.variables).insert(self.declarations, value.clone());
        }
        self.declarations += 1;
        value
    }

    fn byte(&mut self, object: u32, offset: u64) -> u8 {
        match self.plan.draws_uninitialised {
            true => self.random_choices.byte(object, offset),
            false => 0,
        }
    }

    fn external(
        &mut self,
        function: &str,
        arguments: &[Value],
        result: Option<(VariableId, Sort)>,
    ) -> Option<Value> {
        match (External::of(function), result) {
            (External::Refused, _) | (External::Prints, Some(_)) => None,
            (_, None) => Some(Value::Bool(false)),
            (External::Computed, Some((_, sort))) => externals::compute(function, arguments, sort),
            (External::Stub, Some((_, sort @ Sort::Pointer(_)))) => Some(Value::zero(sort)),
            (External::Stub, Some((variable, sort))) => Some(self.input(variable, sort)),
        }
    }
}

/// Gives a test's values to the program that evidence is about.
pub struct Repeat<'a> {
    pub inputs: &'a mut dyn Iterator<Item = Value>,
    pub garbage: &'a Garbage,
    pub declarations: u64,
}

impl Choices for Repeat<'_> {
    fn input(&mut self, _: VariableId, sort: Sort) -> Value {
        (self.inputs.next()).map_or_else(|| Value::zero(sort), without_float)
    }

    fn uninitialised(&mut self, _: VariableId, _: u64, sort: Sort) -> Value {
        let listed = self.garbage.variables.get(&self.declarations);
        self.declarations += 1;
        (listed.cloned()).map_or_else(|| Value::zero(sort), without_float)
    }

    fn byte(&mut self, object: u32, offset: u64) -> u8 {
        (self.garbage.memory.get(&(object, offset))).map_or(0, |&byte| byte)
    }
}

/// In the program that evidence is about, a float is its bits.
fn without_float(value: Value) -> Value {
    match value {
        Value::Float { .. } => reinterpreted(&value),
        other => other,
    }
}

fn reinterpreted(value: &Value) -> Value {
    (Operator::Reinterpret.evaluate(&[value])).expect("it is a float or its bits")
}
