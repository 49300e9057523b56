//! Where a run gets what the program leaves open, and the record of what it got.

use std::slice;

use rustc_hash::FxHashMap;
use vouch_evidence::programs::{Counterexample, Leap};
use vouch_programs::{LocationId, Origin, Sort, Value, VariableId};

/// A pointer that is chosen must point into object 0.
pub trait Choices {
    fn input(&mut self, variable: VariableId, sort: Sort) -> Value;

    /// The value of the variable after `earlier` other such havocs of it.
    fn uninitialised(&mut self, _variable: VariableId, _earlier: u64, sort: Sort) -> Value {
        Value::zero(sort)
    }

    /// An arbitrary byte that an object starts with. It is asked for once, when it is needed.
    fn byte(&mut self, _object: u32, _offset: u64) -> u8 {
        0
    }

    /// One of several locations that enabled edges lead to.
    fn branch(&mut self, among: &[LocationId]) -> Option<LocationId> {
        among.first().copied()
    }

    /// Whether the run leaps over laps that only count. An observer does not see their steps.
    fn leaps(&self) -> bool {
        false
    }

    /// Stands in for a function that the program does not define; `None` ends the run. Any value
    /// will do if there is no `result`. A counterexample does not record it.
    fn external(
        &mut self,
        _function: &str,
        _arguments: &[Value],
        _result: Option<(VariableId, Sort)>,
    ) -> Option<Value> {
        None
    }
}

/// The choices that a counterexample lists.
pub struct Replay<'a> {
    counterexample: &'a Counterexample,
    inputs: slice::Iter<'a, Value>,
    branches: slice::Iter<'a, LocationId>,
}

impl<'a> Replay<'a> {
    pub fn new(counterexample: &'a Counterexample) -> Self {
        Replay {
            counterexample,
            inputs: counterexample.inputs.iter(),
            branches: counterexample.branches.iter(),
        }
    }
}

impl Choices for Replay<'_> {
    fn input(&mut self, _: VariableId, sort: Sort) -> Value {
        (self.inputs.next().cloned()).unwrap_or_else(|| Value::zero(sort))
    }

    fn uninitialised(&mut self, variable: VariableId, earlier: u64, sort: Sort) -> Value {
        let listed = self.counterexample.uninitialised.get(&(variable, earlier));
        listed.cloned().unwrap_or_else(|| Value::zero(sort))
    }

    fn byte(&mut self, object: u32, offset: u64) -> u8 {
        let listed = self.counterexample.memory.get(&(object, offset));
        listed.copied().unwrap_or(0)
    }

    fn branch(&mut self, _: &[LocationId]) -> Option<LocationId> {
        self.branches.next().copied()
    }

    /// The same choices give the same leaps.
    fn leaps(&self) -> bool {
        !self.counterexample.leaps.is_empty()
    }
}

/// Asks a source, checks the answers and keeps them.
pub(super) struct Recorder<'r> {
    pub source: &'r mut dyn Choices,
    inputs: Vec<Value>,
    uninitialised: Vec<((VariableId, u64), Value)>,
    /// By variable, how many uninitialised havocs it has had.
    havocs: Vec<u64>,
    bytes: FxHashMap<(u32, u64), u8>,
    branches: Vec<LocationId>,
}

impl<'r> Recorder<'r> {
    pub fn new(source: &'r mut dyn Choices, variables: usize) -> Self {
        Recorder {
            source,
            inputs: Vec::new(),
            uninitialised: Vec::new(),
            havocs: vec![0; variables],
            bytes: FxHashMap::default(),
            branches: Vec::new(),
        }
    }

    pub fn havoc(&mut self, variable: VariableId, sort: Sort, origin: &Origin) -> Option<Value> {
        let value = match origin {
            Origin::Input(_) => {
                let value = self.source.input(variable, sort);
                self.inputs.push(value.clone());
                value
            }
            Origin::Uninitialised | Origin::PassedOver => {
                let earlier = self.havocs[variable.index()];
                self.havocs[variable.index()] += 1;
                let value = self.source.uninitialised(variable, earlier, sort);
                if value != Value::zero(sort) {
                    (self.uninitialised).push(((variable, earlier), value.clone()));
                }
                value
            }
        };
        let forges_pointer = matches!(value, Value::Pointer { object: 1.., .. });
        (value.sort() == sort && !forges_pointer).then_some(value)
    }

    pub fn byte(&mut self, object: u32, offset: u64) -> u8 {
        let chosen = self.bytes.entry((object, offset));
        *chosen.or_insert_with(|| self.source.byte(object, offset))
    }

    pub fn branch(&mut self, among: &[LocationId]) -> Option<LocationId> {
        let chosen = self.source.branch(among)?;
        self.branches.push(chosen);
        Some(chosen)
    }

    pub fn finish(self, leaps: Vec<Leap>) -> Counterexample {
        let bytes = self.bytes.into_iter().filter(|&(_, byte)| byte != 0);
        Counterexample {
            inputs: self.inputs,
            uninitialised: self.uninitialised.into_iter().collect(),
            memory: bytes.collect(),
            branches: self.branches,
            leaps,
        }
    }
}
